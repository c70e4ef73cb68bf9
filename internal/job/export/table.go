package export

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/files/output"
)

// table keeps rows in a spool: a line each, with a tab between cells.
// Cells are JSON, which holds neither character.
type table struct {
	name    string
	fixed   []string       // our own columns
	fields  map[string]int // the form's, by their position after those
	rows    int
	maxRows int

	spool  output.Spool
	values []*string // reused by add, as line is
	line   []byte
}

func newTable(name string, maxRows int, fixed ...string) *table {
	return &table{name: name, fixed: fixed, fields: map[string]int{}, maxRows: maxRows}
}

func (t *table) declare(field string) {
	if _, known := t.fields[field]; !known {
		t.fields[field], t.values = len(t.fields), append(t.values, nil)
	}
}

// add takes a cell for each fixed column. A field that values lacks is null.
func (t *table) add(cells []jsontext.Value, values map[string]string) error {
	if t.rows++; t.maxRows > 0 && t.rows > t.maxRows {
		return fluig.Errorf(fluig.ErrInvalid, "an XLSX sheet holds at most %d rows under its header, and %q has more", t.maxRows, t.name).
			WithHint("export to a .csv file, or a shorter period at a time")
	}
	clear(t.values)
	for field, value := range values {
		t.declare(field)
		t.values[t.fields[field]] = &value
	}
	line := t.line[:0]
	for _, cell := range cells {
		line = append(append(line, cell...), '\t')
	}
	for _, value := range t.values {
		if value != nil {
			line, _ = jsontext.AppendQuote(line, *value) // invalid UTF-8 becomes U+FFFD
		}
		line = append(line, '\t')
	}
	t.line = line
	return t.spool.WriteLine(line[:len(line)-1])
}

// columns puts the fields in alphabetical order, which does not depend on the rows that came first.
func (t *table) columns() []string {
	columns := slices.Clone(t.fixed)
	for _, name := range t.sortedFields() {
		if slices.ContainsFunc(t.fixed, func(own string) bool { return strings.EqualFold(own, name) }) {
			for taken := true; taken; _, taken = t.fields[name] {
				name = "form." + name
			}
		}
		columns = append(columns, name)
	}
	return columns
}

func (t *table) sortedFields() []string { return slices.Sorted(maps.Keys(t.fields)) }

// all yields the rows in the order of [table.columns].
func (t *table) all() iter.Seq2[[]jsontext.Value, error] {
	return func(yield func([]jsontext.Value, error) bool) {
		row := make([]jsontext.Value, len(t.fixed)+len(t.fields))
		places := make([]int, len(row))
		for i := range t.fixed {
			places[i] = i
		}
		for i, name := range t.sortedFields() {
			places[len(t.fixed)+t.fields[name]] = len(t.fixed) + i
		}
		for line, err := range t.spool.Lines() {
			if err != nil {
				yield(nil, err)
				return
			}
			clear(row)
			i := 0
			for cell := range bytes.SplitSeq(line, []byte{'\t'}) {
				row[places[i]], i = cell, i+1
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

func number(n int) jsontext.Value { return strconv.AppendInt(nil, int64(n), 10) }

func optionalNumber(n int) jsontext.Value {
	if n == 0 {
		return nil
	}
	return number(n)
}

func boolean(b bool) jsontext.Value { return strconv.AppendBool(nil, b) }

func optionalText[T ~string](text T) jsontext.Value {
	if text == "" {
		return nil
	}
	return output.Text(string(text))
}

// instant uses the clock of the period filters, whatever zone the server answers in.
func instant(t fluig.Time) jsontext.Value {
	if t.IsZero() {
		return nil
	}
	return output.Text(t.In(period.Zone()).Format(time.RFC3339))
}

func seconds(start, end fluig.Time) jsontext.Value {
	if start.IsZero() || end.IsZero() {
		return nil
	}
	return number(int(end.Sub(start.Time).Seconds()))
}

// joined lists one text of each item in a single cell.
func joined[T any](items []T, text func(T) string) jsontext.Value {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return optionalText(strings.Join(texts, " | "))
}
