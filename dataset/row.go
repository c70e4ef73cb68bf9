package dataset

import (
	"github.com/go-json-experiment/json/jsontext"
)

// Row is one row of a result. Column names are matched without regard to case.
type Row struct {
	columns []string
	cells   []jsontext.Value
}

// Columns returns the names of the row's cells, in order.
func (r Row) Columns() []string { return r.columns }

// Value returns a cell as JSON, nil for null, and whether there is such a column.
func (r Row) Value(column string) (jsontext.Value, bool) {
	if i := indexFold(r.columns, column); i >= 0 && i < len(r.cells) {
		return r.cells[i], true
	}
	return nil, false
}

// Text returns a cell as text, a number with the digits that the server sent.
// Null, and a column that does not exist, give "".
func (r Row) Text(column string) string {
	cell, _ := r.Value(column)
	return cellText(cell)
}

// MarshalJSON writes an object whose members are in column order.
func (r Row) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, cell := range r.cells {
		if i > 0 {
			out = append(out, ',')
		}
		if cell == nil {
			cell = jsontext.Value("null")
		}
		out, _ = jsontext.AppendQuote(out, r.columns[i]) // the decoder checked that it is UTF-8
		out = append(append(out, ':'), cell...)
	}
	return append(out, '}'), nil
}

func cellText(cell jsontext.Value) string {
	if cell.Kind() != '"' {
		return string(cell)
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), cell) // half a surrogate pair becomes U+FFFD
	return string(text)
}

// cloneCells copies a row in two allocations.
func cloneCells(cells []jsontext.Value) []jsontext.Value {
	size := 0
	for _, cell := range cells {
		size += len(cell)
	}
	data, clone := make([]byte, 0, size), make([]jsontext.Value, len(cells))
	for i, cell := range cells {
		if cell != nil {
			start := len(data)
			data = append(data, cell...)
			clone[i] = data[start:len(data):len(data)]
		}
	}
	return clone
}
