package batch

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// listedColumns are what our lists and exports of requests and tasks print besides the number and the form's fields.
const listedColumns = `processId processDescription processVersion status slaStatus requester requesterName assignee assigneeName
	startDate endDate deadlineDate durationSeconds formId formRecordId cardId parentRequestId currentSteps step holder stepDeadline
	movementSequence transferSequence threadSequence state stateSequence stateName stateSlaStatus stateStartDate stateDeadlineDate`

const requestColumn = "processInstanceId"

// columns sorts a table's columns by what they hold.
type columns struct {
	id      string
	options map[string]string // column by option
	fields  []string
	listing bool // the table is one of our own lists of requests or tasks
}

// meaning returns the name that the user mapped a column to, or else the column's own.
func (b *batch) meaning(column string) string {
	name, row := form.SplitCell(strings.TrimSpace(column))
	for from, to := range b.opts.Map {
		if fold(from) == fold(column) {
			return to
		} else if row > 0 && fold(from) == fold(name) {
			return form.Cell(to, row)
		}
	}
	return column
}

// option returns the one of Job.Options that a column names, if any. The _ is needed only where it could be a form field.
func (b *batch) option(column string) string {
	column = b.meaning(column)
	if i := slices.IndexFunc(b.Options, alike(column)); i >= 0 && (b.NoFields || strings.HasPrefix(column, "_") == strings.HasPrefix(b.Options[i], "_")) {
		return b.Options[i]
	}
	return ""
}

func (b *batch) isID(column string) bool {
	return slices.ContainsFunc(b.IDColumns, alike(b.meaning(column)))
}

func (b *batch) ignores(column string) bool {
	name, _ := form.SplitCell(column)
	return strings.EqualFold(column, errorColumn) || slices.ContainsFunc(b.opts.Ignore, alike(column)) || slices.Contains(b.linkColumns, column) ||
		b.hasChildLines && slices.ContainsFunc(b.opts.Ignore, alike(name))
}

// describes reports whether a column of one of our lists only describes the request, and so is nothing to write.
func (b *batch) describes(column string, isListing bool) bool {
	root, _, _ := strings.Cut(column, ".")
	isListed := slices.Contains(strings.Fields(listedColumns), root)
	if b.NoFields {
		return b.option(column) == "" && (isListing || isListed && slices.Contains(b.table.Columns, requestColumn))
	}
	return isListing && isListed && b.meaning(column) == column
}

func (b *batch) sortColumns(bad *problems) (c columns) {
	c.options = map[string]string{}
	names := slices.DeleteFunc(slices.Clone(b.table.Columns), b.ignores)
	c.listing = slices.Contains(b.IDColumns, requestColumn) &&
		!slices.ContainsFunc([]string{requestColumn, "processId", "processVersion"}, func(name string) bool { return !slices.Contains(names, name) })
	for _, id := range b.IDColumns {
		if i := slices.IndexFunc(names, func(name string) bool { return alike(id)(b.meaning(name)) }); i >= 0 && c.id == "" {
			c.id = names[i]
			names = slices.Delete(names, i, i+1)
		}
	}
	if c.id == "" && !b.creates() {
		bad.addf(b.table.HeaderRow, "there is no column named %s", strings.Join(b.IDColumns[:2], " or "))
	}
	for _, name := range names {
		switch option := b.option(name); {
		case b.describes(name, c.listing):
		case slices.Contains(b.table.Nested, name):
			bad.addf(b.firstRow(name), "%q is an object or an array; give a cell of child row N as field___N", name)
		case option != "" && c.options[option] != "":
			bad.addf(b.table.HeaderRow, "columns %q and %q are both %s", c.options[option], name, option)
		case option != "":
			c.options[option] = name
		case b.NoFields:
			bad.addf(b.table.HeaderRow, "column %q is unknown", name)
		default:
			c.fields = append(c.fields, name)
		}
	}
	for _, from := range slices.Sorted(maps.Keys(b.opts.Map)) {
		if !slices.ContainsFunc(b.table.Columns, func(column string) bool {
			name, _ := form.SplitCell(column)
			return alike(from)(column) || alike(from)(name)
		}) {
			bad.addf(0, "%s names %q, which is not a column", hint.Arg("map"), from)
		}
	}
	return c
}

// firstRow returns the row that first names a column.
func (b *batch) firstRow(column string) int {
	for _, row := range b.table.Rows {
		if _, given := row.Cells[column]; given && b.table.HeaderRow == 0 {
			return row.Number
		}
	}
	return b.table.HeaderRow
}

func (b *batch) columnHint() hint.Text {
	names := slices.Concat(b.IDColumns[:min(len(b.IDColumns), 1)], b.Options)
	for _, id := range slices.Sorted(maps.Keys(b.layouts)) {
		if l := b.layouts[id]; l != nil {
			names = append(names, l.rules.Names()...)
		}
	}
	if len(b.layouts) == 0 && !b.NoFields {
		names = append(names, "the form's fields")
	}
	return hint.Format("say what a column is with %s, or leave it out with %s; the columns may be: %s",
		hint.Arg("map COLUMN=FIELD"), hint.Arg("ignore-column NAME"), strings.Join(names, ", "))
}
