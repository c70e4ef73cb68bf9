package undo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// cardState holds the cells that are not blank. Rows go by position, since the server renumbers them.
type cardState struct {
	Values map[string]string   `json:"values"`
	Rows   []map[string]string `json:"rows"`
}

func cards() handler {
	return kind[cardState]{get: getCard, put: putCard, explains: explainsCard}
}

func cardIDs(it *item) (formID, cardID int) {
	formKey, cardKey := it.pair()
	return number(formKey), number(cardKey)
}

func getCard(ctx context.Context, s *server, it *item) (*cardState, error) {
	formID, cardID := cardIDs(it)
	card, err := s.forms.Card(ctx, formID, cardID)
	return stateOf(card), err
}

func stateOf(card form.Card) *cardState {
	state, numbers := &cardState{Values: map[string]string{}}, rowNumbers(card)
	for range numbers {
		state.Rows = append(state.Rows, map[string]string{})
	}
	copyFilled(state.Values, card.Values)
	for _, row := range card.Rows {
		position, _ := slices.BinarySearch(numbers, row.Number)
		copyFilled(state.Rows[position], row.Values)
	}
	return state
}

func copyFilled(into, values map[string]string) {
	for field, value := range values {
		if value != "" {
			into[field] = value
		}
	}
}

func rowNumbers(card form.Card) (numbers []int) {
	for _, row := range card.Rows {
		numbers = append(numbers, row.Number)
	}
	return slices.Compact(numbers)
}

// cells numbers the rows as numbers says, and any further ones by position.
func (c *cardState) cells(numbers []int) map[string]string {
	cells := map[string]string{}
	maps.Copy(cells, c.Values)
	for i, row := range c.Rows {
		n := i + 1
		if i < len(numbers) {
			n = numbers[i]
		}
		for field, value := range row {
			cells[form.Cell(field, n)] = value
		}
	}
	return cells
}

func putCard(ctx context.Context, s *server, it *item, want, now *cardState) (shortfall, error) {
	formID, cardID := cardIDs(it)
	if want == nil {
		return exactly(s.forms.DeleteCard(ctx, formID, cardID))
	}
	if now == nil {
		id, err := recreateCard(ctx, s, it, want)
		return shortfall{Recreated, fmt.Sprintf("its values are now in card %d; references to card %d were not updated", id, cardID)}, err
	}
	card, err := matchRowCount(ctx, s, formID, cardID, want.Rows)
	if err != nil {
		return shortfall{}, err
	}
	// The writes so far added or removed only the last rows. Any other change is someone else's.
	kept := min(len(now.Rows), len(want.Rows))
	if held := stateOf(card); len(held.Rows) < kept || !maps.Equal(held.Values, now.Values) || !slices.EqualFunc(held.Rows[:kept], now.Rows[:kept], maps.Equal) {
		return shortfall{}, errChangedMeanwhile
	}
	cells, present := want.cells(rowNumbers(card)), card.Cells()
	for cell := range present {
		if _, filled := cells[cell]; !filled {
			cells[cell] = ""
		}
	}
	if maps.DeleteFunc(cells, func(cell, value string) bool { return present[cell] == value }); len(cells) == 0 {
		return shortfall{}, nil
	}
	return exactly(s.forms.UpdateCard(ctx, formID, cardID, cells))
}

// recreateCard returns the new id. After an interruption it finds the card, and adds the rows that it lacks.
func recreateCard(ctx context.Context, s *server, it *item, want *cardState) (int, error) {
	formID, _ := cardIDs(it)
	id, err := s.undoing.createOnce(it, creation{
		ids: func(onlyAlike bool) (ids []int, _ error) {
			for card, err := range s.forms.Cards(ctx, formID, form.CardListOptions{PageSize: 1000}) {
				if err != nil {
					return nil, err
				}
				if !onlyAlike || want.matches(card) {
					ids = append(ids, card.ID)
				}
			}
			return ids, nil
		},
		create: func() (int, error) {
			card, err := s.forms.CreateCard(ctx, formID, want.cells(nil))
			return card.ID, err
		},
	})
	if err != nil || len(want.Rows) == 0 {
		return id, err
	}
	card, err := s.forms.Card(ctx, formID, id)
	rows := slices.DeleteFunc(slices.Clone(want.Rows), func(row map[string]string) bool { return len(row) == 0 })
	if held := len(rowNumbers(card)); held < len(rows) && err == nil {
		_, err = s.forms.AddRows(ctx, formID, id, rows[held:])
	}
	if err != nil {
		err = fmt.Errorf("it is now card %d, but its child rows may not all be back: %w", id, err)
	}
	return id, err
}

// matches compares the top-level values. A list may leave fields out.
func (c *cardState) matches(card form.Card) bool {
	for field, stored := range card.Values {
		if want, filled := c.Values[field]; filled && !servertext.StoredAs(plainText(want), plainText(stored)) {
			return false
		}
	}
	return true
}

func matchRowCount(ctx context.Context, s *server, formID, cardID int, rows []map[string]string) (form.Card, error) {
	card, err := s.forms.Card(ctx, formID, cardID)
	numbers := rowNumbers(card)
	if err != nil || len(numbers) == len(rows) {
		return card, err
	}
	for i := len(numbers) - 1; i >= len(rows) && err == nil; i-- {
		_, err = s.forms.DeleteRow(ctx, formID, cardID, numbers[i])
	}
	for i := len(numbers); i < len(rows) && err == nil; i++ {
		_, err = s.forms.AddRow(ctx, formID, cardID, rows[i])
	}
	if err != nil {
		return card, err
	}
	return s.forms.Card(ctx, formID, cardID)
}

// explainsCard requires every value to be an old one, or one that a write sent.
func explainsCard(it *item, before, now *cardState) bool {
	var old map[string]string
	if before != nil {
		old = before.cells(nil)
	}
	for cell, value := range now.cells(nil) {
		sent := func(w write) bool { return strings.Contains(w.After, fmt.Sprintf(": %q\n", value)) }
		if old[cell] != value && !slices.ContainsFunc(it.Writes, sent) {
			return false
		}
	}
	return true
}
