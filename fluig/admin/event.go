package admin

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/reread"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const (
	eventAPI  = legacyAPI + "/globalevent"
	eventLock = "global-events"
)

// GlobalEvent is a tenant-wide script. Its id is the name of its function, such as afterCreateUser.
type GlobalEvent struct {
	ID   string `json:"eventId"`
	Code string `json:"code"`
}

// eventList keeps each entry as it was received, because a save must send them all back.
type eventList struct {
	entries []map[string]any
	code    map[string]string // by id
}

func eventID(entry map[string]any) string {
	key, _ := entry["globalEventPK"].(map[string]any)
	id, _ := key["eventId"].(string)
	return id
}

func (s *Service) readEvents(ctx context.Context) (eventList, error) {
	req := fluig.Request{Effect: fluig.Read, Path: eventAPI + "/getEventList"}
	list := eventList{code: map[string]string{}}
	if err := s.client.JSON(ctx, req, &list.entries); err != nil {
		return list, err
	}
	for _, entry := range list.entries {
		source, hasSource := entry["eventDescription"]
		code, isText := source.(string)
		if eventID(entry) == "" || !hasSource || (!isText && source != nil) {
			return list, s.client.BadAnswer(req, errors.New("an event lacks its id or its code"))
		}
		list.code[eventID(entry)] = code
	}
	return list, nil
}

// GlobalEvents lists the global events by id, with their code.
//
// Fluig API: GET /ecm/api/rest/ecm/globalevent/getEventList
func (s *Service) GlobalEvents(ctx context.Context) ([]GlobalEvent, error) {
	list, err := s.readEvents(ctx)
	if err != nil {
		return nil, err
	}
	events := []GlobalEvent{}
	for _, id := range slices.Sorted(maps.Keys(list.code)) {
		events = append(events, GlobalEvent{id, list.code[id]})
	}
	return events, nil
}

// GlobalEvent returns one global event, or [fluig.ErrNotFound].
func (s *Service) GlobalEvent(ctx context.Context, id string) (GlobalEvent, error) {
	if err := required("the id of the "+fluig.KindGlobalEvent, id); err != nil {
		return GlobalEvent{}, err
	}
	list, err := s.readEvents(ctx)
	if err != nil {
		return GlobalEvent{}, err
	}
	code, ok := list.code[id]
	if !ok {
		return GlobalEvent{}, notFound(fluig.KindGlobalEvent, id, nil)
	}
	return GlobalEvent{id, code}, nil
}

// SaveGlobalEvent creates or replaces one event and keeps the others. The
// server only takes the whole list, so the save stops if the list cannot be
// read, and with [fluig.ErrConflict] if it changes meanwhile.
//
// Fluig API: POST /ecm/api/rest/ecm/globalevent/saveEventList
func (s *Service) SaveGlobalEvent(ctx context.Context, event GlobalEvent) (Saved, error) {
	save, err := newSaved(fluig.KindGlobalEvent, event.ID, event.Code)
	if err != nil {
		return save, err
	}
	unlock, err := s.client.Lock(ctx, eventLock)
	if err != nil {
		return save, err
	}
	defer unlock()
	before, err := s.readEvents(ctx)
	if err == nil {
		err = checkSpelling(fluig.KindGlobalEvent, event.ID, before.code)
	}
	if err != nil {
		return save, err
	}
	previous, exists := before.code[event.ID]
	if exists && servertext.StoredAs(event.Code, previous) {
		return save, nil
	}
	save.Created, save.Previous = !exists, previous
	req, err := s.eventSaveRequest(ctx, before, event)
	if err != nil {
		return save, err
	}
	err = s.client.ProposeIfUnchanged(ctx, save.change(fluig.KindGlobalEvent, event.Code), func(ctx context.Context) (bool, error) {
		now, err := s.readEvents(ctx)
		return maps.Equal(before.code, now.code), err
	})
	if err != nil {
		return save, err
	}
	var after eventList
	err = fluig.Settle(ctx, "saving global event "+event.ID, s.client.JSON(ctx, req, nil), func(ctx context.Context) (done bool, err error) {
		after, err = s.readEvents(ctx)
		return servertext.StoredAs(event.Code, after.code[event.ID]), err
	})
	if save.Changed = err == nil; err != nil {
		return save, err
	}
	return save, checkOthersKept(before, after, event.ID)
}

func (s *Service) eventSaveRequest(ctx context.Context, list eventList, event GlobalEvent) (fluig.Request, error) {
	entries := slices.Clone(list.entries)
	i := slices.IndexFunc(entries, func(entry map[string]any) bool { return eventID(entry) == event.ID })
	if i < 0 {
		company, err := s.client.Company(ctx)
		if err != nil {
			return fluig.Request{}, err
		}
		i, entries = len(entries), append(entries, map[string]any{"globalEventPK": map[string]any{"companyId": company, "eventId": event.ID}})
	}
	entries[i] = maps.Clone(entries[i])
	entries[i]["eventDescription"] = event.Code
	// The body is JSON, but the route is known to work only when it is labelled as a form.
	return fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: eventAPI + "/saveEventList", JSON: entries, ContentType: formType}, nil
}

// checkOthersKept quotes the code of any other event that a write changed, as the server keeps no history of it.
func checkOthersKept(before, after eventList, written string) error {
	var harmed []GlobalEvent
	for _, id := range slices.Sorted(maps.Keys(before.code)) {
		if code, ok := after.code[id]; id != written && (!ok || !servertext.StoredAs(before.code[id], code)) {
			harmed = append(harmed, GlobalEvent{id, before.code[id]})
		}
	}
	if harmed == nil {
		return nil
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(harmed) // strings always encode
	return fluig.Errorf(fluig.ErrPartial, "global event %s was written, but other events changed or disappeared at the same time; their code was %s",
		written, strings.TrimSpace(quoted.String())).WithHint("ask who else was editing, and save them again if it was not intended")
}

// DeleteGlobalEvent deletes one event and returns it, as the server keeps no
// copy. The event is also returned beside an error that came after it was read.
//
// Fluig API: DELETE /ecm/api/rest/ecm/globalevent/deleteGlobalEvent
func (s *Service) DeleteGlobalEvent(ctx context.Context, id string) (GlobalEvent, error) {
	unlock, err := s.client.Lock(ctx, eventLock)
	if err != nil {
		return GlobalEvent{}, err
	}
	defer unlock()
	event, err := s.GlobalEvent(ctx, id)
	if err != nil {
		return event, err
	}
	req := fluig.Request{Method: http.MethodDelete, Path: eventAPI + "/deleteGlobalEvent", Query: url.Values{"eventName": {id}}}
	unchanged := reread.Same(event, func(ctx context.Context) (GlobalEvent, error) { return s.GlobalEvent(ctx, id) })
	return event, s.write(ctx, fluig.Change{Action: "delete", Kind: fluig.KindGlobalEvent, ID: id, Before: event.Code}, req, unchanged, func(ctx context.Context) (bool, error) {
		list, err := s.readEvents(ctx)
		_, listed := list.code[id]
		return !listed, err
	})
}
