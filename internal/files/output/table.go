package output

import (
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mattn/go-runewidth"
)

const (
	sampleRows = 1000 // rows that decide the widths; later ones stream
	gap        = "  "
	narrowest  = 8 // a column is not squeezed below this
)

// tableWriter prints aligned columns.
type tableWriter struct {
	batch
	columns  int
	maxWidth int
	sample   [][]string
	widths   []int // nil until the sample is printed
	room     []int // where each column's cells are cut; nil for never
}

func newTableWriter(w io.Writer, columns []string, maxWidth int) *tableWriter {
	header := make([]string, len(columns))
	for i, name := range columns {
		header[i] = oneLine(name)
	}
	return &tableWriter{batch: batch{w: w}, columns: len(columns), maxWidth: maxWidth, sample: [][]string{header}}
}

func (t *tableWriter) WriteRow(row []jsontext.Value) error {
	cells := make([]string, t.columns)
	for i := range cells {
		cells[i] = oneLine(display(cellAt(row, i)))
	}
	if t.widths != nil {
		t.appendLine(cells)
	} else if t.sample = append(t.sample, cells); len(t.sample) > sampleRows {
		t.appendSample()
	}
	return t.endRow()
}

func (t *tableWriter) Close() error {
	if t.widths == nil {
		t.appendSample()
	}
	return t.flush()
}

func (t *tableWriter) Abort() { _ = t.Close() } // the caller has the error that matters

func (t *tableWriter) appendSample() {
	t.widths = make([]int, t.columns)
	for _, cells := range t.sample {
		for i, cell := range cells {
			t.widths[i] = max(t.widths[i], runewidth.StringWidth(cell))
		}
	}
	t.squeeze()
	for _, cells := range t.sample {
		t.appendLine(cells)
	}
	t.sample = nil
}

// squeeze narrows the widest columns until the table fits, or none can give more.
func (t *tableWriter) squeeze() {
	if t.maxWidth <= 0 || t.columns == 0 {
		return
	}
	t.room = slices.Repeat([]int{t.maxWidth}, t.columns)
	excess := len(gap)*(t.columns-1) - t.maxWidth
	for i := range t.widths {
		t.widths[i] = min(t.widths[i], t.maxWidth)
		excess += t.widths[i]
	}
	// A long header gives way before any value does.
	for i := range t.widths {
		needed := narrowest
		for _, cells := range t.sample[1:] {
			needed = max(needed, runewidth.StringWidth(cells[i]))
		}
		if spare := min(t.widths[i]-needed, excess); spare > 0 {
			t.widths[i], excess = t.widths[i]-spare, excess-spare
			t.room[i] = t.widths[i]
		}
	}
	for ; excess > 0 && slices.Max(t.widths) > narrowest; excess-- {
		widest := slices.Index(t.widths, slices.Max(t.widths))
		t.widths[widest]--
		t.room[widest] = t.widths[widest]
	}
}

func (t *tableWriter) appendLine(cells []string) {
	if len(cells) == 0 {
		return
	}
	var line strings.Builder
	for i, cell := range cells {
		if t.room != nil {
			cell = runewidth.Truncate(cell, t.room[i], "…")
		}
		line.WriteString(runewidth.FillRight(cell, t.widths[i]))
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
		return text(cell)
	}
	var texts []string
	for _, item := range children(cell) {
		texts = append(texts, text(item.value))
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
