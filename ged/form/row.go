package form

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
)

const refillTimeout = 30 * time.Second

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
//
// Fluig API: POST /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}/children
func (s *Service) AddRow(ctx context.Context, formID, cardID int, values map[string]string) (Card, error) {
	return s.withCard(ctx, formID, cardID, func(before Card) (Card, error) {
		cells, err := rowCells(values, before.nextRow())
		if err != nil {
			return Card{}, err
		}
		want := before.with(cells)
		if err := s.proposeOver(ctx, before, cardUpdate(before, want)); err != nil {
			return Card{}, err
		}
		after, err := s.appendRow(ctx, before, want.Rows[len(want.Rows)-1].Values)
		if err != nil {
			return Card{}, err
		}
		return after, checkCard(want, after)
	})
}

func (c Card) nextRow() int {
	if len(c.Rows) == 0 {
		return 1
	}
	return c.Rows[len(c.Rows)-1].Number + 1
}

func (s *Service) appendRow(ctx context.Context, card Card, values map[string]string) (Card, error) {
	want := card
	want.Rows = append(slices.Clip(card.Rows), Row{Number: card.nextRow(), Values: values})
	return s.send(ctx, "adding a row to", card, want, write(http.MethodPost, cardPath(card.FormID, card.ID)+"/children", values))
}

// UpdateRow changes fields of one child row and returns the card. If the server
// blanks top-level fields on the way, as has been reported, it writes them back.
//
// Fluig API: PUT /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}/children/{row}
func (s *Service) UpdateRow(ctx context.Context, formID, cardID, number int, values map[string]string) (Card, error) {
	cells, err := rowCells(values, number)
	if err != nil {
		return Card{}, err
	}
	return s.withCard(ctx, formID, cardID, func(before Card) (Card, error) {
		if !before.hasRow(number) {
			return Card{}, noRow(before, number)
		}
		want := before.with(cells)
		if maps.Equal(want.Cells(), before.Cells()) {
			return before, nil
		}
		if err := s.proposeOver(ctx, before, cardUpdate(before, want)); err != nil {
			return Card{}, err
		}
		after, err := s.send(ctx, "updating a row of", before, want, write(http.MethodPut, rowPath(before, number), cells))
		if err == nil {
			after, err = s.refill(ctx, before, after)
		}
		if err != nil {
			return Card{}, err
		}
		return after, checkCard(want, after)
	})
}

// refill writes back the top-level fields that went blank, even if the caller has given up meanwhile.
func (s *Service) refill(ctx context.Context, before, after Card) (Card, error) {
	lost := maps.Clone(before.Values)
	maps.DeleteFunc(lost, func(field, value string) bool { return value == "" || after.Values[field] != "" })
	if len(lost) == 0 {
		return after, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refillTimeout)
	defer cancel()
	after, err := s.put(ctx, after, after.with(lost))
	if err != nil {
		return Card{}, fluig.Errorf(fluig.ErrPartial, "the server blanked fields of card %d, and writing them back failed: %s", before.ID, err.Error()).
			WithHint("they held %q", lost)
	}
	return after, nil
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
		change.Warnings = []string{"row " + strconv.Itoa(number) + " goes from every child table of the card, and later rows may be renumbered"}
		if err := s.proposeOver(ctx, before, change); err != nil {
			return Card{}, err
		}
		after, err := s.send(ctx, "deleting a row of", before, want, write(http.MethodDelete, rowPath(before, number), nil))
		if err != nil {
			return Card{}, err
		}
		return after, checkCard(want, after)
	})
	return removed, err
}
