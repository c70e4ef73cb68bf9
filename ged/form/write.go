package form

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// cardLocks bounds the lock files: cards whose ids differ by a multiple share one.
const cardLocks = 64

func checkCells(cells map[string]string) error {
	if len(cells) == 0 {
		return fluig.Errorf(fluig.ErrInvalid, "there are no values to write")
	}
	for name, value := range cells {
		if strings.TrimSpace(name) == "" || !utf8.ValidString(name+value) {
			return fluig.Errorf(fluig.ErrInvalid, "field %q has a blank name, or is not valid UTF-8", name)
		}
	}
	return nil
}

// cardChange has the id "form/card". A card that does not exist yet is "form/new".
func cardChange(action string, before, after Card) fluig.Change {
	id := "new"
	if before.ID != 0 {
		id = strconv.Itoa(before.ID)
	}
	return fluig.Change{Action: action, Kind: fluig.KindCard, ID: fmt.Sprintf("%d/%s", before.FormID, id), Before: cellText(before.Cells()), After: cellText(after.Cells())}
}

func write(method, path string, cells map[string]string) fluig.Request {
	req := fluig.Request{Effect: fluig.Write, Method: method, Path: path}
	if cells != nil {
		sent := maps.Clone(cells)
		maps.DeleteFunc(sent, func(cell, _ string) bool {
			_, row := SplitCell(cell) // a card's own field may be called version
			return servertext.IsAnonymizationColumn(cell) || (row > 0 && servertext.IsControlColumn(cell))
		})
		req.JSON = toWire(sent)
	}
	return req
}

// CreateCard adds a card. Cells named by [Cell] become child rows, in the order
// of their numbers. The form's events may run, as for [Service.UpdateCard].
// Like every card write, it first applies [Service.CheckCells].
// With [fluig.ErrPartial] the card exists, and its id is returned.
//
// Fluig API: POST /ecm-forms/api/v2/cardindex/{formId}/cards
func (s *Service) CreateCard(ctx context.Context, formID int, cells map[string]string) (Card, error) {
	if err := cmp.Or(wire.CheckID("form", formID), checkCells(cells)); err != nil {
		return Card{}, err
	}
	// Reading the form proves that it is one, and makes a dry run fail as the write would.
	if _, err := s.CardPage(ctx, formID, CardListOptions{PageSize: 1}, 1); err != nil {
		return Card{}, err
	}
	cells, warnings, err := s.CheckCells(ctx, formID, cells, nil)
	if err != nil {
		return Card{}, err
	}
	card, err := s.createCard(ctx, formID, cells, warnings)
	card.Warnings = append(warnings, card.Warnings...)
	return card, err
}

func (s *Service) createCard(ctx context.Context, formID int, cells map[string]string, warnings []string) (Card, error) {
	want := Card{FormID: formID}.with(cells)
	for i := range want.Rows {
		want.Rows[i].Number = i + 1
	}
	change := cardChange("create", Card{FormID: formID}, want)
	change.Warnings = warnings
	if err := s.client.Propose(ctx, change); err != nil {
		return Card{}, err
	}
	card, err := s.postCard(ctx, want)
	s.client.Created(change, wire.NewID(strconv.Itoa(formID)+"/", card.ID), err)
	if err != nil {
		return card, err
	}
	if len(card.Rows) > 0 || len(want.Rows) == 0 {
		return s.checkCard(ctx, want, card)
	}
	// The create route is not known to store child rows, but an update is.
	withRows := card
	withRows.Rows = want.Rows
	after, err := s.send(ctx, "adding the child rows to", card, withRows, wholeCard(withRows))
	if err != nil {
		return card, fluig.Errorf(fluig.ErrPartial, "card %d was created, but adding its child rows failed: %s", card.ID, err.Error())
	}
	return s.checkCard(ctx, want, after)
}

func (s *Service) postCard(ctx context.Context, want Card) (Card, error) {
	var answer wireCard
	req := write(http.MethodPost, cardsPath(want.FormID), want.Cells())
	sendErr := s.client.JSON(ctx, req, &answer)
	if sendErr == nil && answer.CardID == 0 {
		sendErr = s.client.BadAnswer(req, errors.New("no cardId"))
	}
	card, similar := Card{ID: int(answer.CardID), FormID: want.FormID}, 0
	err := fluig.Settle(ctx, fmt.Sprintf("creating a card of form %d", want.FormID), sendErr, func(ctx context.Context) (bool, error) {
		if sendErr != nil {
			var err error
			similar, err = s.newestLike(ctx, want)
			return similar != 0, err
		}
		stored, err := s.Card(ctx, want.FormID, card.ID)
		if err != nil {
			return false, fmt.Errorf("card %d: %w", card.ID, err)
		}
		card = stored
		return true, nil
	})
	if fluig.CodeOf(err) == fluig.ErrServer && fluig.CodeOf(sendErr) == fluig.ErrUnknownOutcome && s.mayRewrite(ctx, want.FormID) {
		return card, fluig.Errorf(fluig.ErrUnknownOutcome, "creating a card of form %d: %w; no card has these values, but the form's inputFields event may have changed them", want.FormID, sendErr).
			WithHint("look at the newest cards before creating another")
	}
	if err == nil && similar != 0 { // it may be older than this call
		err = fluig.Errorf(fluig.ErrUnknownOutcome, "creating a card of form %d: %w; card %d has these values, and may be the new one", want.FormID, sendErr, similar).
			WithHint("look at it before creating another")
	}
	return card, err
}

// newestLike returns the id of the newest card that has want's top-level values, or 0.
func (s *Service) newestLike(ctx context.Context, want Card) (id int, _ error) {
	for card, err := range s.Cards(ctx, want.FormID, CardListOptions{}) {
		if err != nil {
			return 0, err
		}
		known := maps.Clone(want.Values)
		maps.DeleteFunc(known, func(field, value string) bool {
			stored, found := lookup(card.Values, field)
			return !found || servertext.StoredAs(value, stored)
		})
		if len(valueDifferences(known, card.Values, 0)) == 0 {
			id = max(id, card.ID)
		}
	}
	return id, nil
}

// withCard runs change on the current content of a card, while no other caller on this machine changes it.
func (s *Service) withCard(ctx context.Context, formID, cardID int, change func(Card) (Card, error)) (Card, error) {
	unlock, err := s.client.Lock(ctx, "card "+strconv.Itoa(cardID%cardLocks))
	if err != nil {
		return Card{}, err
	}
	defer unlock()
	card, err := s.Card(ctx, formID, cardID)
	if err != nil {
		return Card{}, err
	}
	return change(card)
}

// proposeOver proposes a change, which is a conflict if the card is no longer as it was read.
func (s *Service) proposeOver(ctx context.Context, before Card, change fluig.Change) error {
	return s.client.ProposeIfUnchanged(ctx, change, func(ctx context.Context) (bool, error) {
		now, err := s.Card(ctx, before.FormID, before.ID)
		return sameCard(before, now), err
	})
}

func sameCard(a, b Card) bool {
	return a.Version == b.Version && len(a.Rows) == len(b.Rows) && maps.Equal(a.Cells(), b.Cells())
}

// send makes one write to an existing card, and returns the card as it then is.
func (s *Service) send(ctx context.Context, doing string, before, want Card, req fluig.Request) (after Card, err error) {
	sendErr := s.client.JSON(ctx, req, nil)
	want.Values = changedValues(before, want)
	err = fluig.Settle(ctx, fmt.Sprintf("%s card %d", doing, before.ID), sendErr, func(ctx context.Context) (_ bool, err error) {
		if after, err = s.Card(ctx, before.FormID, before.ID); err != nil || sameCard(before, after) {
			return false, err
		}
		if lacks := differences(want, after); sendErr != nil && len(lacks) > 0 { // the change may be someone else's
			return false, fmt.Errorf("the card has changed, but %s", lacks[0])
		}
		return true, nil
	})
	return after, err
}

// changedValues returns the top-level fields in which want differs.
func changedValues(before, want Card) map[string]string {
	values := copyOf(want.Values)
	maps.DeleteFunc(values, func(field, value string) bool { old, found := before.Values[field]; return found && old == value })
	return values
}

// UpdateCard changes the given cells, which may be those of existing child rows,
// and keeps everything else. It sends the whole card and checks it afterwards: Fluig erases
// the rows that are left out, and the form's events see only what is sent. A refusal by validateForm
// is [fluig.ErrRefused], and a value that inputFields rewrote is in the card's Warnings.
//
// Fluig API: PUT /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}
func (s *Service) UpdateCard(ctx context.Context, formID, cardID int, cells map[string]string) (Card, error) {
	if err := checkCells(cells); err != nil {
		return Card{}, err
	}
	return s.withCard(ctx, formID, cardID, func(before Card) (Card, error) {
		want := before.with(cells)
		if i := slices.IndexFunc(want.Rows, func(r Row) bool { return !before.hasRow(r.Number) }); i >= 0 {
			return Card{}, noRow(before, want.Rows[i].Number)
		}
		return s.updateCard(ctx, before, cells)
	})
}

func cardUpdate(before, want Card) fluig.Change {
	change := cardChange("update", before, want)
	for _, field := range slices.Sorted(maps.Keys(want.Values)) {
		if _, known := before.Values[field]; !known {
			change.Warnings = append(change.Warnings, fmt.Sprintf("the card has no field %q, so the server may drop it", field))
		}
	}
	return change
}

func wholeCard(card Card) fluig.Request {
	card.Rows = mergedRows(card.Rows)
	return write(http.MethodPut, cardPath(card.FormID, card.ID), card.Cells())
}

// updateCard turns a card that was just read into want.
func (s *Service) updateCard(ctx context.Context, before Card, cells map[string]string) (Card, error) {
	cells, warnings, err := s.CheckCells(ctx, before.FormID, cells, before.Cells())
	if err != nil {
		return Card{}, err
	}
	want := before.with(cells)
	if maps.Equal(want.Cells(), before.Cells()) {
		return before, nil
	}
	change := cardUpdate(before, want)
	change.Warnings = append(change.Warnings, warnings...)
	if err := s.proposeOver(ctx, before, change); err != nil {
		return Card{}, err
	}
	after, err := s.send(ctx, "updating", before, want, wholeCard(want))
	if err != nil {
		return Card{}, err
	}
	after, err = s.checkCard(ctx, want, after)
	after.Warnings = append(warnings, after.Warnings...)
	return after, err
}

// DeleteCard deletes a card and returns what it held. It first proves that the
// card is the form's, because Fluig would delete any document with that id.
//
// Fluig API: DELETE /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}
func (s *Service) DeleteCard(ctx context.Context, formID, cardID int) (Card, error) {
	card, err := s.withCard(ctx, formID, cardID, func(card Card) (Card, error) {
		if err := s.proposeOver(ctx, card, cardChange("delete", card, Card{})); err != nil {
			return Card{}, err
		}
		sendErr := s.client.JSON(ctx, write(http.MethodDelete, cardPath(formID, cardID), nil), nil)
		return card, fluig.Settle(ctx, fmt.Sprintf("deleting card %d", cardID), sendErr, func(ctx context.Context) (bool, error) {
			_, err := s.Card(ctx, formID, cardID)
			// A missing card gives 500. That proves the deletion only if the server accepted it.
			if errors.Is(err, fluig.ErrNotFound) || (sendErr == nil && fluig.StatusOf(err) == http.StatusInternalServerError) {
				return true, nil
			}
			return false, err
		})
	})
	if fluig.CodeOf(err) == fluig.ErrNotFound {
		err = fluig.Errorf(fluig.ErrNotFound, "%w; nothing was deleted", err)
	}
	return card, err
}
