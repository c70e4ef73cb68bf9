package output

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mattn/go-runewidth"
)

const (
	sampleRows = 1000 // rows that decide the widths; later ones stream
	gap        = "  "

	nameRoom      = 22 // a spare column is left out before a text gets less than this
	narrowest     = 16 // any column is left out before a text gets less than this
	shortestTitle = 12
	longestWord   = 48 // a longer value may be cut even if it has no space
)

// tableWriter prints aligned columns.
type tableWriter struct {
	batch
	opts    Options
	columns []*tableColumn
	now     time.Time
	sample  [][]string
	started bool
	leftOut []string
}

type tableColumn struct {
	name, title string
	place       int
	width       int
	valueWidth  int
	whole       bool // its values are never cut
	forPeople   bool // it has a heading and short dates
}

func newTableWriter(w io.Writer, columns []string, opts Options) *tableWriter {
	t := &tableWriter{batch: batch{w: w}, opts: opts, now: time.Now()}
	for i, name := range columns {
		t.columns = append(t.columns, &tableColumn{name: name, title: oneLine(name), place: i})
	}
	// Scripts read the table in a pipe, and a form's or a dataset's columns have the names that users gave them.
	for _, c := range t.columns {
		if c.forPeople = opts.Terminal && slices.Contains(opts.ownColumns, c.name); c.forPeople {
			c.title = oneLine(Heading(c.name))
		}
	}
	return t
}

func (t *tableWriter) WriteRow(row []jsontext.Value) error {
	cells := make([]string, len(row))
	for _, c := range t.columns {
		if c.place >= len(row) {
			break
		}
		if cells[c.place] = oneLine(display(row[c.place])); c.forPeople {
			cells[c.place] = shortTime(cells[c.place], t.now)
		}
	}
	if t.started {
		t.appendLine(cells)
	} else if t.sample = append(t.sample, cells); len(t.sample) == sampleRows {
		t.start()
	}
	return t.endRow()
}

func (t *tableWriter) Close() error {
	if !t.started {
		t.start()
	}
	err := t.flush()
	if err == nil && len(t.leftOut) > 0 {
		t.opts.note(fmt.Sprintf("no room for %s: choose with --columns, or use --format csv", strings.Join(t.leftOut, ", ")))
	}
	return err
}

func (t *tableWriter) Abort() { _ = t.Close() } // the caller has the error that matters

func (t *tableWriter) start() {
	titles := make([]string, len(t.columns))
	for i, c := range t.columns {
		t.measure(c)
		titles[i] = c.title
	}
	if t.opts.Width > 0 {
		t.fit()
		for _, c := range t.columns {
			titles[c.place] = runewidth.Truncate(c.title, c.width, "…")
		}
	}
	t.appendLine(titles)
	for _, cells := range t.sample {
		t.appendLine(cells)
	}
	t.started, t.sample = true, nil
}

// measure also decides whether the column may be cut. An id, a number or a date that is cut is useless.
func (t *tableWriter) measure(c *tableColumn) {
	isText := false
	for _, cells := range t.sample {
		if c.place < len(cells) {
			cell := cells[c.place]
			c.valueWidth = max(c.valueWidth, runewidth.StringWidth(cell))
			isText = isText || strings.Contains(cell, " ") && (len(cell) > len(time.DateTime) || strings.Count(cell, ":") == 0 || cell[0] > '9')
		}
	}
	c.width = max(c.valueWidth, runewidth.StringWidth(c.title))
	// A column named "code" may hold a script.
	c.whole = isIdentifier(c.name) && (!isText || c.name != "code") || !isText && c.valueWidth <= longestWord
}

// excess is how much the table is too wide if its texts get at most that room.
func (t *tableWriter) excess(room int) int {
	excess := -len(gap) - t.opts.Width
	for _, c := range t.columns {
		excess += len(gap) + c.narrowed(room)
	}
	return excess
}

// narrowed lets a long name give way before any value does. Our own headings are short, and stay.
func (c *tableColumn) narrowed(room int) int {
	title := shortestTitle
	if c.forPeople {
		title = runewidth.StringWidth(c.title)
	}
	if c.whole {
		room = c.valueWidth
	}
	return min(c.width, max(min(c.valueWidth, room), title))
}

// fit leaves columns out, unless the user chose them, and then narrows the widest texts.
func (t *tableWriter) fit() {
	for _, name := range t.opts.Spare {
		if t.opts.Chosen == nil && t.excess(nameRoom) > 0 {
			t.columns = slices.DeleteFunc(t.columns, func(c *tableColumn) bool { return c.name == name })
		}
	}
	for t.opts.Chosen == nil && len(t.columns) > 1 && t.excess(narrowest) > 0 {
		last := len(t.columns) - 1
		t.leftOut, t.columns = slices.Insert(t.leftOut, 0, t.columns[last].name), t.columns[:last]
	}
	room := t.opts.Width
	for room > narrowest && t.excess(room) > 0 {
		room--
	}
	spare := -t.excess(room)
	for _, c := range t.columns {
		least := c.narrowed(room)
		c.width = min(c.width, least+max(spare, 0))
		spare -= c.width - least
	}
	if len(t.columns) > 0 { // a later row may use the room that is left
		t.columns[len(t.columns)-1].width += max(spare, 0)
	}
}

func (t *tableWriter) appendLine(cells []string) {
	if len(t.columns) == 0 {
		return
	}
	var line strings.Builder
	for _, c := range t.columns {
		cell := ""
		if c.place < len(cells) {
			cell = cells[c.place]
		}
		if t.opts.Width > 0 && !c.whole {
			cell = runewidth.Truncate(cell, c.width, "…")
		}
		line.WriteString(runewidth.FillRight(cell, c.width))
		line.WriteString(gap)
	}
	t.buf = append(append(t.buf, strings.TrimRight(line.String(), " ")...), '\n')
}

// writePairs prints a record as a name and a value a line. Nothing is cut.
func writePairs(w io.Writer, record []member) error {
	width := 0
	for _, m := range record {
		width = max(width, runewidth.StringWidth(oneLine(m.name)))
	}
	out := batch{w: w}
	for _, m := range record {
		label := oneLine(m.name)
		for line := range strings.SplitSeq(strings.TrimRight(Clean(display(m.value)), "\n"), "\n") {
			line = runewidth.FillRight(label, width) + gap + line
			out.buf = append(append(out.buf, strings.TrimRight(line, " ")...), '\n')
			label = ""
		}
	}
	return out.Close()
}

// display is a cell's text for people, who read a list better without its JSON.
func display(cell jsontext.Value) string {
	if cell.Kind() != '[' {
		return TextOf(cell)
	}
	var texts []string
	for _, item := range children(cell) {
		texts = append(texts, label(item.value))
	}
	return strings.Join(texts, ", ")
}

func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, Clean(s))
}
