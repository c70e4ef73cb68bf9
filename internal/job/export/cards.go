package export

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

const (
	cardPageSize = 500
	// shortestPage is the server's default, so the least that a full page is taken to hold.
	shortestPage = 100
	maxPasses    = 5
)

// Cards reads the active cards of a form that match filter. With a cursor it still reads them all,
// as Fluig lists no date of change, and keeps those that are new or differ.
func Cards(ctx context.Context, client *fluig.Client, formID int, filter string, opts Options) (*Export, error) {
	opts.EachCard = opts.EachCard || opts.From != nil // a card's digest must not depend on how it was read
	e := newExport(opts, "cards", "cardId", "cardVersion")
	return e.finish(e.newFormReader(client).readCards(ctx, client, formID, filter))
}

func (f formReader) readCards(ctx context.Context, client *fluig.Client, formID int, filter string) error {
	if f.opts.From != nil {
		scope, err := newScope(ctx, client, "form", formID, map[string]any{"filter": filter, "no-children": !f.opts.Children})
		if err != nil {
			return err
		}
		if err := f.opts.From.check(scope); err != nil {
			return err
		}
		f.next = &Cursor{Version: cursorVersion, Scope: scope, Cards: map[int]string{}}
	}
	if err := f.learn(ctx, formID); err != nil {
		return err
	}
	err := inBatches(f.everyCard(ctx, formID, filter), f.opts.Progress, func(batch []record) error { return f.addCards(ctx, batch) })
	if err == nil && f.next != nil {
		for _, id := range slices.Sorted(maps.Keys(f.opts.From.Cards)) {
			if f.next.Cards[id] == "" {
				f.noteGap("these cards were exported before, and are now deleted or no longer match", id)
			}
		}
	}
	return err
}

// everyCard yields each card once. The route pages by position in no promised order, so a deletion
// shifts a card onto a page already read. A list of several pages is therefore read again, cut at
// other places, until a pass finds no card but those created since the first.
func (f formReader) everyCard(ctx context.Context, formID int, filter string) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		seen, newest := map[int]bool{}, 0
		for pass := range maxPasses {
			list := form.CardListOptions{Filter: filter, PageSize: cardPageSize - 37*pass}
			missed := false
			for card, err := range f.service.Cards(ctx, formID, list) {
				if err == nil && seen[card.ID] {
					continue
				}
				if pass == 0 {
					newest = max(newest, card.ID)
				}
				card.FormID, seen[card.ID], missed = formID, true, missed || card.ID <= newest
				if !yield(record{Card: card}, err) {
					return
				}
			}
			if !missed || len(seen) < shortestPage {
				return
			}
		}
		yield(record{}, fluig.Errorf(fluig.ErrConflict, "each of %d readings of form %d found cards that the others missed", maxPasses, formID).
			WithHint("export when fewer cards are being deleted, or in parts with %s", hint.Arg("filter")))
	}
}

func (f formReader) addCards(ctx context.Context, batch []record) error {
	if err := f.complete(ctx, batch); err != nil {
		return err
	}
	for _, r := range batch {
		if r.gone {
			f.noteGap("these cards were listed and then could not be found, so their child rows are missing", r.ID)
		}
		if f.next != nil {
			if f.next.Cards[r.ID] = digest(r.Card); f.next.Cards[r.ID] == f.opts.From.Cards[r.ID] {
				continue
			}
		}
		if err := f.main.add([]jsontext.Value{number(r.ID), number(r.Version)}, r.Values); err != nil {
			return err
		}
		if err := f.addRows(r.ID, r.Card); err != nil {
			return err
		}
	}
	return nil
}

// digest covers the content, because not every edit is known to make a new version.
func digest(card form.Card) string {
	content, _ := json.Marshal([]any{card.Version, card.Cells()})
	sum := sha256.Sum256(content)
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}
