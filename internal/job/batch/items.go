package batch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
	"github.com/go-fluig/go-fluig/internal/files/table"
)

const (
	errorColumn = "_error" // added to the rows that failed, and never read
	maxProblems = 20
)

// Number reads a cell that holds an id or a state. "1.000" is refused, because it could be one or a thousand.
func Number(cell string) (int, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(cell), 10, 32)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%.40q is not a positive number in plain digits", cell)
	}
	return int(n), nil
}

// problems gathers all that is wrong with the input, so that one edit can fix it.
type problems []string

func (p *problems) addf(row int, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if row > 0 {
		text = fmt.Sprintf("row %d: %s", row, text)
	}
	*p = append(*p, text)
}

func (p problems) err(source string) *fluig.Error {
	shown := p[:min(len(p), maxProblems):min(len(p), maxProblems)]
	if len(p) > maxProblems {
		shown = append(shown, fmt.Sprintf("and %d more", len(p)-maxProblems))
	}
	return invalid("nothing was sent, because %s has %s:\n  %s", source, plural(len(p), "problem"), strings.Join(shown, "\n  "))
}

// makeItems checks every row, and turns it into an item.
func (b *batch) makeItems(ctx context.Context) error {
	var bad problems
	c := b.sortColumns(&bad)
	if len(bad) > 0 {
		return bad.err(b.opts.source()).WithHint("%s", b.columnHint())
	}
	listed := map[string]bool{}
	for _, row := range b.table.Rows {
		item := b.makeItem(row, c, &bad)
		if !c.listing || !listed[item.key] { // a list of tasks can have a request twice
			b.items, listed[item.key] = append(b.items, item), true
		}
	}
	targeted := slices.DeleteFunc(slices.Clone(b.items), func(item *Item) bool { return item.Target == 0 && !b.creates() })
	if err := b.Kind.locate(ctx, targeted, func(item *Item, err error) { bad.addf(item.Row, "%v", err) }); err != nil {
		return err
	}
	rowProblems := len(bad)
	var badValues problems
	if err := b.fillFields(ctx, c.fields, &bad, &badValues); err != nil {
		return err
	}
	if len(bad) > rowProblems {
		return bad.err(b.opts.source()).WithHint("%s", b.columnHint())
	}
	bad = append(bad, badValues...)
	for _, item := range b.items {
		if err := b.Check(item); err != nil {
			bad.addf(item.Row, "%v", err)
		}
	}
	if len(bad) > 0 {
		return bad.err(b.opts.source())
	}
	return nil
}

func (b *batch) makeItem(row table.Row, c columns, bad *problems) *Item {
	item := &Item{Row: row.Number, cells: row.Cells, form: formUnknown, Fields: map[string]string{}, Options: map[string]string{}}
	var identity [][2]string
	if c.id != "" {
		var err error
		if item.Target, err = Number(row.Cells[c.id]); err != nil {
			bad.addf(row.Number, "%s: %v", c.id, err)
		}
		identity = append(identity, [2]string{"#", strconv.Itoa(item.Target)})
	}
	for option, column := range c.options {
		if cell := row.Cells[column]; !table.IsBlank(cell) {
			item.Options[option], identity = cell, append(identity, [2]string{option, cell})
		}
	}
	for _, column := range c.fields {
		identity = append(identity, [2]string{fold(column), row.Cells[column]})
	}
	if b.creates() && !slices.ContainsFunc(identity, func(cell [2]string) bool { return !table.IsBlank(cell[1]) }) {
		bad.addf(row.Number, "it has values only in columns that are left out")
	}
	for _, cell := range identity {
		if err := b.host.CheckText(cell[0], cell[1]); err != nil {
			bad.addf(row.Number, "%v", err)
		}
	}
	item.identify(identity)
	return item
}

// fillFields gives each item its fields, under the names that its form has for them.
func (b *batch) fillFields(ctx context.Context, columns []string, bad, badValues *problems) error {
	if len(columns)+len(b.Fields) == 0 {
		return nil
	}
	byForm := map[int][]*Item{}
	for _, item := range b.items {
		byForm[item.form] = append(byForm[item.form], item)
	}
	for _, id := range slices.Sorted(maps.Keys(byForm)) {
		fields, err := b.layout(ctx, id)
		if err != nil {
			return err
		}
		if fields == nil && !b.Unchecked {
			b.warnf("the form cannot be read, so the names of the fields were not checked; Fluig drops a field that the form lacks")
		}
		taken := map[string]string{}
		for _, column := range columns {
			field, err := fields.spell(b.meaning(column))
			used := slices.ContainsFunc(byForm[id], func(item *Item) bool { return !table.IsBlank(item.cells[column]) })
			switch {
			case err != nil && servertext.IsAnonymizationColumn(column): // an export has them
			case err != nil && fields.childTable(b.meaning(column)) != "":
				bad.addf(b.firstRow(column), "column %q %v; for a child row on each line, add %s", column, err, hint.Arg("group-by COLUMN"))
			case err != nil && (used || len(byForm) == 1):
				bad.addf(b.firstRow(column), "column %q %v", column, err)
			case err != nil: // it is for the rows of another form
			case taken[field] != "":
				bad.addf(b.firstRow(column), "columns %q and %q are both the field %s", taken[field], column, field)
			default:
				taken[field] = column
				b.fillField(byForm[id], column, field)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(b.Fields)) {
			field, err := fields.spell(name)
			if err != nil {
				bad.addf(0, "%s %v", hint.Arg("field "+name), err)
			}
			for _, item := range byForm[id] {
				if table.IsBlank(item.Fields[field]) {
					item.Fields[field] = b.Fields[name]
				}
			}
		}
		b.checkValues(fields, byForm[id], badValues)
	}
	return nil
}

// fillField leaves out a blank cell that would make an empty child row, or erase a value by accident.
// A creation sends its other blank cells, so that a lookup can tell it from a row that fills them.
func (b *batch) fillField(items []*Item, column, field string) {
	_, childRow := form.SplitCell(field)
	for _, item := range items {
		switch cell, given := item.cells[column]; {
		case !table.IsBlank(cell):
			item.Fields[field] = cell
		case b.creates() && childRow == 0, b.ClearBlank && given:
			item.Fields[field] = ""
		}
	}
}
