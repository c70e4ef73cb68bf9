package form

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
)

// rowPageSize is the server's default. An answer with this many rows may be incomplete.
const rowPageSize = 100

// Card is one record of a form.
type Card struct {
	ID      int               `json:"cardId"`
	FormID  int               `json:"documentId"`
	Version int               `json:"version"`
	Company int               `json:"companyId"`
	Active  bool              `json:"activeVersion"`
	Values  map[string]string `json:"values"`         // top-level fields; one that was never filled is ""
	Rows    []Row             `json:"rows,omitempty"` // by number; only [Service.Card] reads them

	// Warnings come with the card that a write returns, such as a value that the form's inputFields event rewrote.
	Warnings []string `json:"warnings,omitempty"`
}

// Row is a card's child row. It can hold fields of several tables: see [Layout.Tables].
type Row struct {
	Number int               `json:"rowId"`
	Table  string            `json:"tableId"`
	Values map[string]string `json:"values"` // without the ___N suffix
}

// Cell is the name of a child field in a flat map: field___N.
func Cell(field string, row int) string { return field + "___" + strconv.Itoa(row) }

// SplitCell undoes [Cell]. The row is 0 for a top-level field.
func SplitCell(cell string) (field string, row int) {
	if i := strings.LastIndex(cell, "___"); i > 0 {
		if row, err := strconv.Atoi(cell[i+3:]); err == nil && row > 0 && Cell(cell[:i], row) == cell {
			return cell[:i], row
		}
	}
	return cell, 0
}

// Cells returns the whole card as one flat map, with child fields named by [Cell].
func (c Card) Cells() map[string]string {
	cells := map[string]string{}
	maps.Copy(cells, c.Values)
	for _, row := range c.Rows {
		for field, value := range row.Values {
			cells[Cell(field, row.Number)] = value
		}
	}
	return cells
}

// CardListOptions narrows a list of cards. The zero value matches every active card.
type CardListOptions struct {
	// Filter is Fluig's $filter, such as "city eq 'Recife' and name eq '%Ltda%'".
	Filter   string `url:"$filter,omitempty"`
	Inactive bool   `url:"listInactive,omitempty"` // include inactive cards
	PageSize int    `url:"pageSize,omitempty"`
}

func cardsPath(formID int) string { return fluig.Path(api+"/%v/cards", formID) }

func cardPath(formID, cardID int) string { return fluig.Path(api+"/%v/cards/%v", formID, cardID) }

// Cards yields a form's cards without their child rows, fetching pages as the loop advances.
//
// Fluig API: GET /ecm-forms/api/v2/cardindex/{formId}/cards
func (s *Service) Cards(ctx context.Context, formID int, opts CardListOptions) iter.Seq2[Card, error] {
	return func(yield func(Card, error) bool) {
		if err := wire.CheckID("form", formID); err != nil {
			yield(Card{}, err)
			return
		}
		for item, err := range fluig.Pages[wireCard](ctx, s.client, cardsPath(formID), opts) {
			if !yield(item.card(), err) {
				return
			}
		}
	}
}

// CardPage returns one page of [Service.Cards], counted from 1.
func (s *Service) CardPage(ctx context.Context, formID int, opts CardListOptions, number int) (fluig.Page[Card], error) {
	page := fluig.Page[Card]{Items: []Card{}}
	if err := wire.CheckID("form", formID); err != nil {
		return page, err
	}
	if number < 1 || opts.PageSize < 0 {
		return page, fluig.Errorf(fluig.ErrInvalid, "the page and its size start at 1")
	}
	answer, err := fluig.GetPage[wireCard](ctx, s.client, cardsPath(formID), opts, number)
	for _, item := range answer.Items {
		page.Items = append(page.Items, item.card())
	}
	page.HasNext = answer.HasNext
	return page, err
}

// Card returns a card with all its child rows. A document that is not a card of that form is [fluig.ErrNotFound].
//
// Fluig API: GET /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}, and /childrens
func (s *Service) Card(ctx context.Context, formID, cardID int) (Card, error) {
	if err := cmp.Or(wire.CheckID("form", formID), wire.CheckID("card", cardID)); err != nil {
		return Card{}, err
	}
	var answer wireCard
	req := fluig.Request{Effect: fluig.Read, Path: cardPath(formID, cardID), Query: url.Values{"expand": {"children"}}}
	if err := s.client.JSON(ctx, req, &answer); err != nil {
		return Card{}, s.explainCardError(ctx, formID, cardID, err)
	}
	card := answer.card()
	if card.ID != cardID || card.FormID != formID {
		return Card{}, notACard(formID, cardID)
	}
	if len(answer.Children) >= rowPageSize {
		paged, err := fluig.Collect(fluig.Pages[wireValues](ctx, s.client, req.Path+"/childrens", nil))
		if err != nil {
			return Card{}, err
		}
		// Pages alone could miss a row, as their order is not promised.
		if len(paged) > len(answer.Children) {
			answer.Children = paged
		}
	}
	for _, child := range answer.Children {
		row, err := child.row()
		if err != nil {
			return Card{}, s.client.BadAnswer(req, err)
		}
		card.Rows = append(card.Rows, row)
	}
	slices.SortStableFunc(card.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Table, b.Table)) })
	// A repeated row may hide a missing one, which an update would then erase.
	if distinct := slices.CompactFunc(slices.Clone(card.Rows), func(a, b Row) bool { return a.Number == b.Number && a.Table == b.Table }); len(distinct) != len(card.Rows) {
		return Card{}, s.client.BadAnswer(req, errors.New("a child row came twice, so another may be missing"))
	}
	return card, nil
}

func notACard(formID, cardID int) error {
	return fluig.Errorf(fluig.ErrNotFound, "form %d has no card %d", formID, cardID)
}

// explainCardError turns the 400 for another form's card, and the 500 for an unknown id, into "not found".
func (s *Service) explainCardError(ctx context.Context, formID, cardID int, err error) error {
	switch fluig.StatusOf(err) {
	case http.StatusBadRequest:
		return notACard(formID, cardID)
	case http.StatusInternalServerError:
		if _, docErr := s.documents.Get(ctx, cardID); errors.Is(docErr, fluig.ErrNotFound) {
			return notACard(formID, cardID)
		}
	}
	return err
}
