package batch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
)

const cardsPerPage = 1000

// onCards is what the kinds that write to a form's cards share.
type onCards struct {
	forms  *form.Service
	formID int
}

func (k onCards) form(ctx context.Context) (int, error) {
	_, err := k.forms.CardPage(ctx, k.formID, form.CardListOptions{PageSize: 1}, 1) // proves that it is a form
	return k.formID, err
}

func (k onCards) locate(_ context.Context, items []*Item, _ func(*Item, error)) error {
	for _, item := range items {
		item.form = k.formID
	}
	return nil
}

func (k onCards) undoKey(id int) string { return fmt.Sprintf("%d/%d", k.formID, id) }

// Holds reports whether a card has the given cells, whose names a database may have in another case.
func Holds(card form.Card, cells map[string]string) bool {
	stored := map[string]string{}
	for name, value := range card.Cells() {
		stored[strings.ToLower(name)] = value
	}
	for name, value := range cells {
		if strings.TrimSpace(stored[strings.ToLower(name)]) != strings.TrimSpace(value) {
			return false
		}
	}
	return true
}

type creations struct {
	onCards
	newest newestMark
}

// CardCreations is the kind that adds cards to a form.
func CardCreations(client *fluig.Client, formID int) Kind {
	return &creations{onCards: onCards{form.New(client), formID}}
}

// mark reads every card once in each run, because the list has no known order.
func (k *creations) mark(ctx context.Context, _ *Item, newest int) ([]int, error) {
	return k.newest.get(newest, func() (highest int, _ error) {
		for card, err := range k.forms.Cards(ctx, k.formID, form.CardListOptions{PageSize: cardsPerPage}) {
			if err != nil {
				return 0, err
			}
			highest = max(highest, card.ID)
		}
		return highest, nil
	})
}

func (k *creations) find(ctx context.Context, item *Item, mark []int) (finding, error) {
	found, main, after := finding{incomplete: map[int]string{}}, mainFields(item.Fields), slices.Max(append(mark, 0))
	for card, err := range k.forms.Cards(ctx, k.formID, form.CardListOptions{PageSize: cardsPerPage}) {
		switch {
		case err != nil:
			return finding{}, err
		case card.ID <= after:
		case Holds(card, main):
			found.same = append(found.same, card.ID)
		default:
			found.other = append(found.other, card.ID)
		}
	}
	for _, id := range found.same { // child rows may take a second write
		card, err := k.forms.Card(ctx, k.formID, id)
		if err != nil {
			return finding{}, err
		}
		if want := childRows(item.Fields); len(card.Rows) < want {
			found.incomplete[id] = fmt.Sprintf("card %d was created with only %d of its %d child rows", id, len(card.Rows), want)
		}
	}
	return found, nil
}

func childRows(cells map[string]string) int {
	rows := map[int]bool{}
	for name := range maps.Keys(cells) {
		if _, row := form.SplitCell(name); row > 0 {
			rows[row] = true
		}
	}
	return len(rows)
}

type updates struct{ onCards }

// CardUpdates is the kind that changes a form's cards.
func CardUpdates(client *fluig.Client, formID int) Kind {
	return updates{onCards{form.New(client), formID}}
}

func (k updates) mark(ctx context.Context, item *Item, _ int) ([]int, error) {
	card, err := k.forms.Card(ctx, k.formID, item.Target)
	return []int{card.Version, len(card.Rows)}, err
}

func (k updates) find(ctx context.Context, item *Item, mark []int) (finding, error) {
	card, err := k.forms.Card(ctx, k.formID, item.Target)
	switch {
	case err != nil:
		return finding{}, err
	case Holds(card, item.Fields) && len(mark) == 2 && len(card.Rows) < mark[1]:
		return finding{same: []int{card.ID}, incomplete: map[int]string{card.ID: fmt.Sprintf("card %d was written, but has lost child rows", card.ID)}}, nil
	case Holds(card, item.Fields):
		return finding{same: []int{card.ID}}, nil
	case slices.Equal(mark, []int{card.Version, len(card.Rows)}):
		return finding{}, nil
	}
	return finding{unclear: "the card has changed, and does not hold these values"}, nil
}
