package admin

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const (
	mechanismAPI = legacyAPI + "/mechanism"

	// The server's keys spell it Mecanism, and its routes Mechanism.
	mechanismKey  = "attributionMecanismPK"
	mechanismID   = "attributionMecanismId"
	mechanismCode = "attributionMecanismDescription"
)

// Mechanism is a custom assignment mechanism. Its code defines resolve(process,
// colleague), which returns a Java list of user codes.
type Mechanism struct {
	ID          string `json:"mechanismId"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Code        string `json:"code"`
}

// mechanismEntry is a mechanism as the server lists it. An update sends it back whole.
type mechanismEntry map[string]any

func (e mechanismEntry) mechanism() Mechanism {
	text := func(value any) string { s, _ := value.(string); return s }
	key, _ := e[mechanismKey].(map[string]any)
	return Mechanism{text(key[mechanismID]), text(e["name"]), text(e["description"]), text(e[mechanismCode])}
}

func (s *Service) readMechanisms(ctx context.Context) (map[string]mechanismEntry, error) {
	req := fluig.Request{Effect: fluig.Read, Path: mechanismAPI + "/getCustomAttributionMechanismList"}
	var entries []mechanismEntry
	if err := s.client.JSON(ctx, req, &entries); err != nil {
		return nil, err
	}
	byID := map[string]mechanismEntry{}
	for _, entry := range entries {
		byID[entry.mechanism().ID] = entry
	}
	if _, ok := byID[""]; ok {
		return nil, s.client.BadAnswer(req, errors.New("a mechanism lacks its id"))
	}
	return byID, nil
}

// Mechanisms lists the custom mechanisms by id, with their code.
//
// Fluig API: GET /ecm/api/rest/ecm/mechanism/getCustomAttributionMechanismList
func (s *Service) Mechanisms(ctx context.Context) ([]Mechanism, error) {
	entries, err := s.readMechanisms(ctx)
	if err != nil {
		return nil, err
	}
	mechanisms := []Mechanism{}
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		mechanisms = append(mechanisms, entries[id].mechanism())
	}
	return mechanisms, nil
}

// Mechanism returns one custom mechanism, or [fluig.ErrNotFound].
func (s *Service) Mechanism(ctx context.Context, id string) (Mechanism, error) {
	entries, err := s.readMechanisms(ctx)
	if err == nil && entries[id] == nil {
		err = notFound(fluig.KindMechanism, id, nil)
	}
	return entries[id].mechanism(), err
}

// SaveMechanism creates or updates a mechanism. An empty name or description
// keeps the current one, which for a new mechanism is its id.
//
// Fluig API: POST /ecm/api/rest/ecm/mechanism/createAttributionMechanism or updateAttributionMechanism
func (s *Service) SaveMechanism(ctx context.Context, m Mechanism) (Saved, error) {
	save, err := newSaved(fluig.KindMechanism, m.ID, m.Code)
	if err != nil {
		return save, err
	}
	entries, err := s.readMechanisms(ctx)
	if err == nil {
		err = checkSpelling(fluig.KindMechanism, m.ID, entries)
	}
	if err != nil {
		return save, err
	}
	entry, route := entries[m.ID], "/updateAttributionMechanism"
	old := entry.mechanism()
	if save.Created = entry == nil; save.Created {
		route = "/createAttributionMechanism"
		if entry, err = s.newMechanismEntry(ctx, m.ID); err != nil {
			return save, err
		}
	}
	m.Name, m.Description = cmp.Or(m.Name, entry.mechanism().Name), cmp.Or(m.Description, entry.mechanism().Description)
	if m.storedAs(old) {
		return save, nil
	}
	entry["name"], entry["description"], entry[mechanismCode] = m.Name, m.Description, m.Code
	save.Previous = old.Code
	change := save.change(fluig.KindMechanism, m.Code)
	change.Details = map[string]any{"name": m.Name, "description": m.Description}
	if !save.Created {
		change.Details["previousName"], change.Details["previousDescription"] = old.Name, old.Description
	}
	err = s.write(ctx, change, fluig.Request{Method: http.MethodPost, Path: mechanismAPI + route, JSON: entry}, s.mechanismIsStill(m.ID, old), func(ctx context.Context) (bool, error) {
		entries, err := s.readMechanisms(ctx)
		return m.storedAs(entries[m.ID].mechanism()), err
	})
	save.Changed = err == nil
	return save, err
}

// mechanismIsStill takes a zero before for one that did not exist.
func (s *Service) mechanismIsStill(id string, before Mechanism) check {
	return func(ctx context.Context) (bool, error) {
		entries, err := s.readMechanisms(ctx)
		return entries[id].mechanism() == before, err
	}
}

func (m Mechanism) storedAs(stored Mechanism) bool {
	return servertext.StoredAs(m.Code, stored.Code) && servertext.StoredAs(m.Name, stored.Name) && servertext.StoredAs(m.Description, stored.Description)
}

func (s *Service) newMechanismEntry(ctx context.Context, id string) (mechanismEntry, error) {
	company, err := s.client.Company(ctx)
	return mechanismEntry{
		mechanismKey: map[string]any{"companyId": company, mechanismID: id},
		"name":       id, "description": id, "assignmentType": 1, "preSelectionClass": nil, "configurationClass": "",
		"controlClass": "com.datasul.technology.webdesk.workflow.assignment.customization.CustomAssignmentImpl",
	}, err
}

// DeleteMechanism deletes a mechanism and returns it, as the server keeps no copy.
//
// Fluig API: DELETE /ecm/api/rest/ecm/mechanism/deleteAttributionMechanism
func (s *Service) DeleteMechanism(ctx context.Context, id string) (Mechanism, error) {
	m, err := s.Mechanism(ctx, id)
	if err != nil {
		return m, err
	}
	change := fluig.Change{
		Action: "delete", Kind: fluig.KindMechanism, ID: id, Before: m.Code,
		Details:  map[string]any{"previousName": m.Name, "previousDescription": m.Description},
		Warnings: []string{"processes that use this mechanism can no longer assign those tasks"},
	}
	req := fluig.Request{Method: http.MethodDelete, Path: mechanismAPI + "/deleteAttributionMechanism", Query: url.Values{"mechanismId": {id}}}
	return m, s.write(ctx, change, req, s.mechanismIsStill(id, m), func(ctx context.Context) (bool, error) {
		entries, err := s.readMechanisms(ctx)
		return entries[id] == nil, err
	})
}
