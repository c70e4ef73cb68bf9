package bpm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// pairs is SOAP's list of keys and values. A value may be missing.
type pairs []struct {
	Cells []string `xml:"item"`
}

func (p pairs) values() map[string]string {
	values := make(map[string]string, len(p))
	for _, pair := range p {
		if len(pair.Cells) > 0 {
			values[pair.Cells[0]] = strings.Join(pair.Cells[1:], "")
		}
	}
	return values
}

func pairsPart(name string, values map[string]string) soap.Part {
	var items []soap.Part
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items = append(items, soap.List("item", key, values[key]))
	}
	return soap.Group(name, items...)
}

// Card returns every field of a request's form. A cell of child row N has the key field___N.
//
// Fluig API: SOAP getInstanceCardData
func (s *Service) Card(ctx context.Context, id int) (map[string]string, error) {
	answer, err := s.readRequest(ctx, id, "formFields") // SOAP may answer an unknown request with an empty card
	if err != nil {
		return nil, err
	}
	return s.wholeCard(ctx, answer.request(nil))
}

// CardValue returns one field of a request's form, or [fluig.ErrNotFound] if the card lacks it.
func (s *Service) CardValue(ctx context.Context, id int, field string) (string, error) {
	card, err := s.Card(ctx, id)
	if err != nil {
		return "", err
	}
	value, ok := card[field]
	if !ok {
		return "", fluig.Errorf(fluig.ErrNotFound, "the form of request %d has no field %q", id, field).
			WithHint("it has: %s", strings.Join(slices.Sorted(maps.Keys(card)), ", "))
	}
	return value, nil
}

// wholeCard reads the card with its child rows, which the request's own REST answer may lack.
// It uses SOAP, which needs no permission on the form, unless the credential cannot.
func (s *Service) wholeCard(ctx context.Context, r Request) (map[string]string, error) {
	if r.CardID == 0 {
		return map[string]string{}, nil
	}
	var answer struct {
		Pairs pairs `xml:"CardData>item"`
	}
	err := s.engine(ctx, fluig.Read, "getInstanceCardData", &answer, asCaller(), soap.Value("processInstanceId", r.ID))
	if errors.Is(err, fluig.ErrUnsupported) {
		card, err := form.New(s.client).Card(ctx, r.FormID, r.CardID)
		if err != nil {
			return nil, err
		}
		return card.Cells(), nil
	}
	if err != nil {
		return nil, err
	}
	card := answer.Pairs.values()
	maps.DeleteFunc(card, func(name, value string) bool { return value == "" && servertext.IsAnonymizationColumn(name) })
	if refusal := refusalIn(card); refusal != nil && len(card) == 1 {
		return nil, refusal
	}
	if len(card) == 0 && len(r.Fields) > 0 {
		return nil, fluig.Errorf(fluig.ErrBadAnswer, "the server gave an empty card for request %d, which has fields", r.ID)
	}
	return card, nil
}

// refusalIn finds the failure inside a normal SOAP answer: ERROR on a start, "ERROR:" on a move.
func refusalIn(values map[string]string) error {
	for key, message := range values {
		if strings.HasPrefix(key, "ERROR") {
			return fluig.Errorf(fluig.ErrRefused, "%s", servertext.Clean(strings.TrimLeft(key[len("ERROR"):]+" "+message, ": ")))
		}
	}
	return nil
}

// cardEdit is a card as it was read, and the changes to make to it.
type cardEdit struct{ before, changes map[string]string }

func (s *Service) editCard(ctx context.Context, r Request, changes map[string]string) (cardEdit, error) {
	if r.CardID == 0 && len(changes) > 0 {
		return cardEdit{}, fluig.Errorf(fluig.ErrInvalid, "request %d has no form, so it takes no fields", r.ID)
	}
	card, err := s.wholeCard(ctx, r)
	if err != nil {
		return cardEdit{}, err
	}
	for name, value := range r.Fields { // a field that only the REST read lists must be sent too
		if _, ok := card[name]; !ok {
			card[name] = value
		}
	}
	maps.DeleteFunc(card, func(name, _ string) bool {
		_, isField := r.Fields[name] // the form may have its own field called version, and SOAP would blank it
		return servertext.IsAnonymizationColumn(name) || (servertext.IsControlColumn(name) && (!isField || isChildCell(name)))
	})
	for name := range changes {
		if _, ok := card[name]; ok {
			continue
		}
		for existing := range card {
			if strings.EqualFold(existing, name) {
				return cardEdit{}, fluig.Errorf(fluig.ErrInvalid, "the form of request %d has no field %q", r.ID, name).WithHint("write it as %q", existing)
			}
		}
	}
	return cardEdit{card, changes}, nil
}

// whole is what to send. The form's events see only what is sent, and SOAP blanks the rest.
func (e cardEdit) whole() map[string]string {
	card := maps.Clone(e.before)
	maps.Copy(card, e.changes)
	return card
}

// describe adds the changed fields to the change that a dry run shows.
func (e cardEdit) describe(change *fluig.Change) {
	for _, name := range slices.Sorted(maps.Keys(e.changes)) {
		if old, ok := e.before[name]; ok {
			change.Before += fmt.Sprintf("%s = %q\n", name, old)
		} else {
			change.Warnings = append(change.Warnings, fmt.Sprintf("the card has no field %q yet; Fluig drops a field that the form lacks", name))
		}
		change.After += fmt.Sprintf("%s = %q\n", name, e.changes[name])
	}
}

// differences compares the card after a move with what was sent. A process script or the form's inputFields may cause any difference.
func (e cardEdit) differences(after map[string]string) (warnings []string) {
	sent := e.whole()
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		_, changed := e.changes[name]
		switch {
		case changed && after[name] != sent[name]:
			warnings = append(warnings, fmt.Sprintf("field %s was sent as %q, but holds %q", name, sent[name], after[name]))
		case after[name] == "" && sent[name] != "":
			warnings = append(warnings, fmt.Sprintf("field %s was sent unchanged as %q, but is now empty", name, sent[name]))
		}
	}
	return warnings
}
