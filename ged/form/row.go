package form

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
)

func rowPath(card Card, number int) string {
	return cardPath(card.FormID, card.ID) + "/children/" + strconv.Itoa(number)
}

func noRow(card Card, number int) error {
	return fluig.Errorf(fluig.ErrNotFound, "card %d has no child row %d", card.ID, number).WithHint("read the card for its row numbers, or add a row")
}

// rowCells names values as cells of one row. It takes plain names, and those that already have that row's suffix.
func rowCells(values map[string]string, number int) (map[string]string, error) {
	cells := map[string]string{}
	for name, value := range values {
		field, row := SplitCell(name)
		if _, twice := cells[Cell(field, number)]; twice || (row != 0 && row != number) {
			return nil, fluig.Errorf(fluig.ErrInvalid, "%s is given twice, or names another row than %d", name, number).WithHint("give each field once, with no ___N suffix")
		}
		cells[Cell(field, number)] = value
	}
	return cells, checkCells(values)
}

// AddRow appends a child row and returns the card. The fields say which table it goes to.
// It sends the whole card, as [Service.UpdateCard] does, so that the form's events see all of it.
//
// Fluig API: PUT /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}
func (s *Service) AddRow(ctx context.Context, formID, cardID int, values map[string]string) (Card, error) {
	return s.AddRows(ctx, formID, cardID, []map[string]string{values})
}

// AddRows is [Service.AddRow] for several rows, in one write.
//
// Fluig API: PUT /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}
func (s *Service) AddRows(ctx context.Context, formID, cardID int, rows []map[string]string) (Card, error) {
	return s.withCard(ctx, formID, cardID, func(before Card) (Card, error) {
		all := map[string]string{}
		for i, values := range rows {
			cells, err := rowCells(values, before.nextRow()+i)
			if err != nil {
				return Card{}, err
			}
			maps.Copy(all, cells)
		}
		return s.updateCard(ctx, before, all)
	})
}

func (c Card) nextRow() int {
	if len(c.Rows) == 0 {
		return 1
	}
	return c.Rows[len(c.Rows)-1].Number + 1
}

// UpdateRow changes fields of one child row and returns the card. It sends the whole card, as
// [Service.UpdateCard] does: the route for one row has been seen to blank the card's own fields.
//
// Fluig API: PUT /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}
func (s *Service) UpdateRow(ctx context.Context, formID, cardID, number int, values map[string]string) (Card, error) {
	cells, err := rowCells(values, number)
	if err != nil {
		return Card{}, err
	}
	return s.withCard(ctx, formID, cardID, func(before Card) (Card, error) {
		if !before.hasRow(number) {
			return Card{}, noRow(before, number)
		}
		return s.updateCard(ctx, before, cells)
	})
}

// DeleteRow removes the row of that number from every child table of the card,
// and returns what it held. Later rows may be renumbered.
//
// Fluig API: DELETE /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}/children/{row}
func (s *Service) DeleteRow(ctx context.Context, formID, cardID, number int) (removed Row, err error) {
	isTarget := func(r Row) bool { return r.Number == number }
	_, err = s.withCard(ctx, formID, cardID, func(before Card) (Card, error) {
		rows := mergedRows(before.Rows)
		i := slices.IndexFunc(rows, isTarget)
		if i < 0 {
			return Card{}, noRow(before, number)
		}
		removed = rows[i]
		want := before
		want.Rows = slices.DeleteFunc(slices.Clone(before.Rows), isTarget)
		change := cardChange("update", before, want)
		change.Warnings = []string{"row " + strconv.Itoa(number) + " is removed from every child table of the card, and later rows may be renumbered"}
		if err := s.proposeOver(ctx, before, change); err != nil {
			return Card{}, err
		}
		after, err := s.send(ctx, "deleting a row of", before, want, write(http.MethodDelete, rowPath(before, number), nil))
		if err != nil {
			return Card{}, err
		}
		return s.checkCard(ctx, want, after)
	})
	return removed, err
}
