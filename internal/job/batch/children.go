package batch

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/table"
)

// rowIDColumn numbers the child rows in an export.
const rowIDColumn = "rowId"

// merger turns lines that each hold a child row into cells of their item's one row, named column___N.
type merger struct {
	*batch
	form   *layout
	bad    problems
	counts map[childPlace]int // the highest number so far
	known  map[string]bool    // the columns of the table
}

// childPlace is a child table of one item.
type childPlace struct {
	item  int
	table string
}

// mergeChildRows applies --group-by, and adds the child rows of other sheets and files.
func (b *batch) mergeChildRows(fields *layout) error {
	if b.opts.GroupBy == "" && len(b.opts.ChildRows)+len(b.table.OtherSheets) == 0 {
		return nil
	}
	if !fields.hasChildTables() && len(b.table.OtherSheets) > 0 {
		return b.severalSheets()
	} else if !fields.hasChildTables() {
		return invalid("child rows on lines of their own need a form with child tables, which this command does not have or cannot read").
			WithHint("they work with request start, card create and card update, without %s; elsewhere use columns named field___N", hint.Arg("unchecked"))
	}
	b.hasChildLines = true
	m := &merger{batch: b, form: fields, counts: map[childPlace]int{}, known: map[string]bool{}}
	for _, column := range b.table.Columns {
		m.known[column] = true
	}
	if b.opts.GroupBy != "" {
		if err := m.group(); err != nil {
			return err
		}
	}
	var others []Options
	for _, sheet := range b.table.OtherSheets {
		others = append(others, Options{Input: b.opts.Input, Sheet: sheet, Locale: b.opts.Locale})
	}
	for _, file := range b.opts.ChildRows {
		others = append(others, Options{Input: file, Locale: b.opts.Locale})
	}
	for _, other := range others {
		if err := m.join(other); err != nil {
			return err
		}
	}
	if len(m.bad) > 0 {
		return m.bad.err(b.opts.source())
	}
	return nil
}

func (b *batch) severalSheets() error {
	return invalid("%s has several sheets with data, and not all of the others hold child rows of the first", b.opts.source()).
		WithHint("choose one with %s: %s", hint.Arg("sheet"), strings.Join(append([]string{b.table.Sheet}, b.table.OtherSheets...), ", "))
}

// childColumns maps each column that is a field of a child table to that table.
func (m *merger) childColumns(t table.Table) map[string]string {
	tables := map[string]string{}
	for _, column := range t.Columns {
		if child := m.form.childTable(m.meaning(column)); child != "" && !m.ignores(column) && m.option(column) == "" {
			tables[column] = child
		}
	}
	return tables
}

// link leaves out a column that only ties lines together.
func (m *merger) link(column string) {
	if _, err := m.form.spell(m.meaning(column)); err != nil && !m.isID(column) && m.option(column) == "" {
		m.linkColumns = append(m.linkColumns, column)
	}
}

// group makes one row of the lines that have the same key. A blank key repeats the one above, as a merged cell does.
func (m *merger) group() error {
	lines := m.table
	at := slices.IndexFunc(lines.Columns, alike(m.opts.GroupBy))
	if at < 0 {
		return invalid("%s has no column %q to group by", m.opts.source(), m.opts.GroupBy).WithHint("its columns are: %s", strings.Join(lines.Columns, ", "))
	}
	key, children := lines.Columns[at], m.childColumns(lines)
	if len(children) == 0 || children[key] != "" {
		return invalid("to group by %q, it must be outside the child tables, and another column of %s must be in one", key, m.opts.source())
	}
	own := slices.DeleteFunc(slices.Clone(lines.Columns), func(column string) bool { return children[column] != "" || alike(rowIDColumn)(column) })
	m.link(key)
	m.table.Columns, m.table.Rows, m.lines, m.lineColumns = slices.Clone(own), nil, map[int][]table.Row{}, lines.Columns
	byKey, current := map[string]table.Row{}, ""
	for _, line := range lines.Rows {
		if !table.IsBlank(line.Cells[key]) {
			current = strings.TrimSpace(line.Cells[key])
		} else if current == "" {
			m.bad.addf(line.Number, "%q is blank", key)
			continue
		}
		row, started := byKey[current]
		if !started {
			row = table.Row{Number: line.Number, Cells: map[string]string{}}
			byKey[current], m.table.Rows = row, append(m.table.Rows, row)
		}
		for _, column := range own {
			switch cell, given := line.Cells[column]; {
			case given && table.IsBlank(row.Cells[column]):
				row.Cells[column] = cell
			case !table.IsBlank(cell) && strings.TrimSpace(cell) != strings.TrimSpace(row.Cells[column]) && !m.ignores(column):
				m.bad.addf(line.Number, "%q is %.40q, but %.40q on an earlier line of %s %s", column, cell, row.Cells[column], key, current)
			}
		}
		m.lines[row.Number] = append(m.lines[row.Number], line)
		m.addChild(row, line, lines, children, "")
	}
	return nil
}

// join adds the child rows of another sheet or file. The one column that both have says whose they are.
func (m *merger) join(from Options) error {
	isSheet := from.Sheet != ""
	if isSheet && strings.EqualFold(from.Sheet, "history") && slices.Contains(m.table.Columns, requestColumn) { // of our own export
		return nil
	}
	lines, err := from.read(m.host, func(name string) bool { return m.form.childTable(m.meaning(name)) != "" || m.known[name] })
	if err != nil {
		return err
	}
	name, children := from.Input, m.childColumns(lines)
	if isSheet {
		name = "sheet " + from.Sheet
	}
	rest := slices.DeleteFunc(slices.Clone(lines.Columns), func(column string) bool {
		isKey := slices.ContainsFunc(m.table.Columns, alike(column))
		return children[column] != "" || alike(rowIDColumn)(column) || m.ignores(column) && !isKey
	})
	at := -1
	if len(rest) == 1 {
		at = slices.IndexFunc(m.table.Columns, alike(rest[0]))
	}
	switch {
	case isSheet && len(children) == 0:
		return m.severalSheets()
	case len(lines.OtherSheets) > 0:
		return invalid("%s has several sheets with data", name)
	case at < 0 || len(children) == 0:
		return invalid("%s must have fields of a child table, and one more column that the main table has too; its other columns are: %q", name, rest).
			WithHint("say what a column is with %s, or leave it out with %s", hint.Arg("map COLUMN=FIELD"), hint.Arg("ignore-column NAME"))
	}
	key, byKey := m.table.Columns[at], map[string]table.Row{}
	for _, row := range m.table.Rows {
		value := strings.TrimSpace(row.Cells[key])
		if first, twice := byKey[value]; twice && value != "" {
			m.bad.addf(row.Number, "%s %s is also in row %d, so %s cannot tell them apart", key, value, first.Number, name)
		}
		byKey[value] = row
	}
	m.link(key)
	m.lines, m.warnings = nil, append(m.warnings, lines.Warnings...)
	for _, line := range lines.Rows {
		value := strings.TrimSpace(line.Cells[rest[0]])
		if row, found := byKey[value]; found && value != "" {
			m.addChild(row, line, lines, children, name+", ")
		} else {
			m.bad.addf(0, "%s, row %d: the main table has no %s %.40q", name, line.Number, key, value)
		}
	}
	return nil
}

// addChild copies a line's child cells into its item's row. where names the line's sheet or file in a message.
func (m *merger) addChild(row, line table.Row, from table.Table, children map[string]string, where string) {
	numbers := map[string]int{} // by child table
	for _, column := range slices.Sorted(maps.Keys(children)) {
		if !table.IsBlank(line.Cells[column]) {
			numbers[children[column]] = m.counts[childPlace{row.Number, children[column]}] + 1
		}
	}
	// An update must name the row that it changes. A new card numbers its own.
	if !m.creates() && len(numbers) > 0 {
		cell := ""
		if at := slices.IndexFunc(from.Columns, alike(rowIDColumn)); at >= 0 {
			cell = line.Cells[from.Columns[at]]
		}
		number, err := Number(cell)
		if err != nil {
			m.bad.addf(0, "%srow %d: an update needs the child row's number in a column %s, as an export has it", where, line.Number, rowIDColumn)
			return
		}
		for child := range numbers {
			numbers[child] = number
		}
	}
	for _, column := range from.Columns {
		cell, given := line.Cells[column]
		number := numbers[children[column]]
		if number == 0 || !given {
			continue
		}
		name := form.Cell(column, number)
		if !table.IsBlank(row.Cells[name]) {
			m.bad.addf(0, "%srow %d: %q of child row %d is given twice", where, line.Number, column, number)
		}
		if row.Cells[name], m.counts[childPlace{row.Number, children[column]}] = cell, number; !m.known[name] {
			m.known[name], m.table.Columns = true, append(m.table.Columns, name)
		}
	}
}
