package export

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

// inlineRowLimit is the size of Fluig's pages of child rows, and so where a list might cut them.
const inlineRowLimit = 100

// shape is what is known of a form before its cards are read.
type shape struct {
	layout    form.Layout // nil when the form's page is out of reach
	hasTables bool        // in some version, or nobody can tell
}

// formReader adds what forms hold to an export.
type formReader struct {
	*Export
	service  *form.Service
	datasets *dataset.Service
	shapes   map[int]shape
	sources  map[int]*bulkSource
}

func (e *Export) newFormReader(client *fluig.Client) formReader {
	return formReader{e, form.New(client), dataset.New(client), map[int]shape{}, map[int]*bulkSource{}}
}

// learn reads a form once, and gives its fields columns even if no card fills them.
func (f formReader) learn(ctx context.Context, formID int) error {
	if _, known := f.shapes[formID]; known || formID == 0 {
		return nil
	}
	layout, err := f.service.Layout(ctx, formID)
	if err != nil && !outOfReach(err) {
		return err
	}
	if err != nil {
		f.warnf("the page of form %d could not be read, so only the cards' own fields have columns, and a child row may hold fields of several tables: %v", formID, err)
	}
	s := shape{layout, err != nil}
	for field, table := range layout {
		switch s.hasTables = s.hasTables || table != ""; {
		case table == "":
			f.main.declare(field)
		case f.opts.Children:
			f.child(table).declare(field)
		}
	}
	if !s.hasTables && f.opts.Children {
		if s.hasTables, err = f.service.MayHaveRows(ctx, formID); err != nil && !outOfReach(err) {
			return err
		}
	}
	f.shapes[formID] = s
	return nil
}

// outOfReach tells a form's page that this user or credential cannot get from a failure on the way.
// The cards may still be readable, so the export goes on without it.
func outOfReach(err error) bool {
	return slices.Contains([]fluig.Code{fluig.ErrUnsupported, fluig.ErrForbidden, fluig.ErrNotFound, fluig.ErrRefused, fluig.ErrServer}, fluig.CodeOf(err))
}

// record is a card as a list gave it, and then whole.
type record struct {
	form.Card
	listed map[string]string // the values that the list gave, once the card has been read by itself
	gone   bool              // the server no longer has the card
}

// complete reads the cards for which the list is not enough. No list is known to expand child rows.
func (f formReader) complete(ctx context.Context, records []record) error {
	for _, r := range records {
		if err := f.learn(ctx, r.FormID); err != nil {
			return err
		}
	}
	lacking := map[int][]*record{}
	for i := range records {
		r := &records[i]
		s := f.shapes[r.FormID]
		hasRows := r.takeInlineRows(s.layout)
		if r.ID != 0 && (len(r.Values) == 0 || !hasRows && s.hasTables && f.opts.Children) {
			lacking[r.FormID] = append(lacking[r.FormID], r)
		}
	}
	for _, formID := range slices.Sorted(maps.Keys(lacking)) {
		left, err := f.readInBulk(ctx, formID, lacking[formID])
		if err == nil {
			err = f.readEach(ctx, left)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readEach makes a call for each card.
func (f formReader) readEach(ctx context.Context, records []*record) error {
	group, ctx := parallel.WithContext(ctx)
	group.SetLimit(max(f.opts.Concurrency, 1))
	for _, r := range records {
		group.Go(func() error {
			card, err := f.service.Card(ctx, r.FormID, r.ID)
			switch r.gone = errors.Is(err, fluig.ErrNotFound); {
			case r.gone:
				return nil
			case errors.Is(err, fluig.ErrForbidden), errors.Is(err, fluig.ErrServer):
				return fluig.Errorf(fluig.CodeOf(err), "reading card %d of form %d: %w", r.ID, r.FormID, err).
					WithHint("check that this user can open the card, or leave child tables out with %s", hint.Arg("no-children"))
			case err != nil:
				return err
			}
			r.listed, r.Card = r.Values, card
			for field, value := range r.listed { // either read may know a field that the other lacks
				if _, known := card.Values[field]; !known {
					r.Values[field] = value
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// takeInlineRows moves field___N cells from the values to rows. It reports whether they can stand for all the rows.
func (r *record) takeInlineRows(layout form.Layout) bool {
	var rows map[int]form.Row
	placed := true
	for cell, value := range r.Values {
		field, number := form.SplitCell(cell)
		if table, known := layout[cell]; number == 0 || known && table == "" {
			continue
		}
		if rows == nil {
			rows = map[int]form.Row{}
		}
		row, seen := rows[number]
		if !seen {
			row = form.Row{Number: number, Table: layout[field], Values: map[string]string{}}
		}
		// A row's own table is the one that keeps it when it is blank.
		row.Table, row.Values[field] = min(row.Table, layout[field]), value
		rows[number], placed = row, placed && layout[field] != ""
		delete(r.Values, cell)
	}
	for _, number := range slices.Sorted(maps.Keys(rows)) {
		r.Rows = append(r.Rows, rows[number])
	}
	return placed && len(rows) > 0 && len(rows) < inlineRowLimit
}

// addRows puts a card's child rows in their tables, under key.
func (f formReader) addRows(key int, card form.Card) error {
	if !f.opts.Children || len(card.Rows) == 0 {
		return nil
	}
	for name, rows := range f.shapes[card.FormID].layout.Tables(card.Rows) {
		for _, row := range rows {
			if err := f.child(name).add([]jsontext.Value{number(key), number(row.Number)}, row.Values); err != nil {
				return err
			}
		}
	}
	return nil
}
