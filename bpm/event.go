package bpm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// Event returns one script of a version. Version 0 is the latest.
func (s *Service) Event(ctx context.Context, processID string, version int, eventID string) (processxml.Event, error) {
	def, err := s.Export(ctx, processID, version)
	if err != nil {
		return processxml.Event{}, err
	}
	event, ok := def.Event(eventID)
	if !ok {
		return event, errNoEvent(def, eventID)
	}
	return event, nil
}

func errNoEvent(def *processxml.Definition, eventID string) error {
	err := fluig.Errorf(fluig.ErrNotFound, "%s has no event %s", versionName(def.ID, def.Version), eventID)
	if len(def.Events) > 0 {
		err.Hint = "it has " + strings.Join(eventIDs(def.Events), ", ")
	}
	return err
}

func eventIDs(events []processxml.Event) []string {
	ids := make([]string, len(events))
	for i, e := range events {
		ids[i] = e.ID
	}
	return ids
}

// EventAction is what a write did to one script.
type EventAction string

// What can happen to a script.
const (
	EventCreated   EventAction = "created"
	EventUpdated   EventAction = "updated"
	EventUnchanged EventAction = "unchanged"
)

// EventChange is the outcome for one script.
type EventChange struct {
	ID     string      `json:"eventId"`
	Action EventAction `json:"action"`
}

// eventEdit is a set of scripts compared with the version that they go into.
type eventEdit struct {
	actions  []EventChange
	changed  []processxml.Event
	warnings []string
}

func planEvents(def *processxml.Definition, events []processxml.Event) (eventEdit, error) {
	var edit eventEdit
	if len(events) == 0 {
		return edit, fluig.Errorf(fluig.ErrInvalid, "no event was given")
	}
	if _, err := def.WithEvents(events...); err != nil {
		return edit, invalid(err)
	}
	for _, e := range events {
		action := EventUpdated
		switch old, exists := def.Event(e.ID); {
		case processxml.SameScript(old.Code, e.Code) && !repairs(old.Code, e.Code):
			action = EventUnchanged
		case !exists:
			action = EventCreated
			if err := edit.checkNewID(def, e.ID); err != nil {
				return edit, err
			}
		}
		edit.actions = append(edit.actions, EventChange{e.ID, action})
		if action != EventUnchanged {
			edit.changed = append(edit.changed, e)
		}
	}
	edit.warnings = append(edit.warnings, storageWarnings(edit.changed)...)
	return edit, nil
}

// repairs reports that code restores a dash or a curly quote which Studio turned into "?",
// though the database can hold it.
func repairs(stored, code string) bool {
	storable := func(text string) (n int) {
		for _, r := range text {
			if r > unicode.MaxLatin1 && servertext.Storable(r) {
				n++
			}
		}
		return n
	}
	return storable(code) > storable(stored)
}

// checkNewID catches typos, which would otherwise add a script that never runs.
func (e *eventEdit) checkNewID(def *processxml.Definition, id string) error {
	if i := slices.IndexFunc(def.Events, func(old processxml.Event) bool { return strings.EqualFold(old.ID, id) }); i >= 0 {
		return fluig.Errorf(fluig.ErrInvalid, "event %s differs from the existing %s only in letter case", id, def.Events[i].ID).
			WithHint("write it as %s", def.Events[i].ID)
	}
	if !processxml.KnownEvent(id) {
		e.warnings = append(e.warnings, fmt.Sprintf("%s is not an event that Fluig calls; it can only hold shared functions", id))
	}
	return nil
}

// SetEventsOptions adjusts [Service.SetEvents].
type SetEventsOptions struct {
	// Base is the version to start from; 0 is the latest. To release on top of a draft, name it:
	// its other changes go live too.
	Base    int
	Release bool
}

// EventsPublication is the result of [Service.SetEvents].
type EventsPublication struct {
	Publication
	Base   int           `json:"baseVersion"`
	Events []EventChange `json:"events"`
}

// SetEvents makes a new version that differs from the base only in the given scripts. Running
// requests stay on their own version, and [Service.Withdraw] undoes it. If no script differs,
// nothing is imported. Errors are as for [Service.Import].
func (s *Service) SetEvents(ctx context.Context, processID string, events []processxml.Event, opts SetEventsOptions) (EventsPublication, error) {
	unlock, err := s.lockProcess(ctx, processID)
	if err != nil {
		return EventsPublication{}, err
	}
	defer unlock()
	p, base, err := s.prepareBase(ctx, processID, opts)
	if err != nil {
		return EventsPublication{}, err
	}
	edit, err := planEvents(p.base, events)
	if err != nil {
		return EventsPublication{}, err
	}
	if p.def, err = p.base.WithEvents(edit.changed...); err != nil {
		return EventsPublication{}, invalid(err)
	}
	p.Warnings = append(p.Warnings, edit.warnings...)
	if len(edit.changed) > 0 || base.Number < p.before.InUse().Number {
		err = s.importVersion(ctx, p, p.base)
	} else {
		err = s.keepBase(ctx, p, base)
	}
	return EventsPublication{p.Publication, base.Number, edit.actions}, err
}

func (s *Service) prepareBase(ctx context.Context, processID string, opts SetEventsOptions) (*publish, Version, error) {
	versions, err := s.Versions(ctx, processID)
	if err != nil {
		return nil, Version{}, err
	}
	base, err := versions.resolve(opts.Base)
	if err != nil {
		return nil, base, err
	}
	p := &publish{Publication: Publication{ProcessID: processID}, opts: PublishOptions{Release: opts.Release}, before: versions}
	switch inUse := versions.InUse().Number; {
	case base.Number < inUse:
		p.warn("the base is version %d, so the changes made up to version %d are rolled back", base.Number, inUse)
	case base.Draft && inUse != 0 && opts.Base == 0 && opts.Release:
		return nil, base, fluig.Errorf(fluig.ErrConflict, "%s is a draft, whose other changes would go live too", versionName(processID, base.Number)).
			WithHint("name the version to start from: %d is in use, %d includes the draft", inUse, base.Number)
	case base.Draft && inUse != 0:
		p.warn("the base is draft %d, so its other changes are included", base.Number)
	}
	if p.base, err = s.Export(ctx, processID, base.Number); err != nil {
		return nil, base, err
	}
	p.FormID = p.base.FormID
	return p, base, nil
}

// keepBase finishes a SetEvents whose base already has the scripts.
func (s *Service) keepBase(ctx context.Context, p *publish, base Version) error {
	p.Version, p.Released = base.Number, !base.Draft
	if !p.opts.Release || !base.Draft {
		return nil
	}
	if err := s.proposeRelease(ctx, p.before, base); err != nil {
		return err
	}
	_, err := s.release(ctx, p.ProcessID, base.Number)
	p.Released = err == nil
	return err
}
