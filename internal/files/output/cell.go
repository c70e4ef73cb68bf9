package output

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Text returns the cell that holds s.
func Text(s string) jsontext.Value {
	cell, _ := jsontext.AppendQuote(nil, s) // invalid UTF-8 becomes U+FFFD
	return cell
}

func isNull(cell jsontext.Value) bool { return len(cell) == 0 || cell[0] == 'n' }

// cellAt treats the cells that a short row lacks as null.
func cellAt(row []jsontext.Value, i int) jsontext.Value {
	if i < len(row) {
		return row[i]
	}
	return nil
}

// appendText appends a string's content, nothing for null, and the JSON of anything else.
func appendText(dst []byte, cell jsontext.Value) []byte {
	switch {
	case isNull(cell):
		return dst
	case cell[0] != '"':
		return appendJSON(dst, cell)
	case bytes.IndexByte(cell, '\\') < 0:
		return append(dst, cell[1:len(cell)-1]...)
	}
	dst, _ = jsontext.AppendUnquote(dst, cell) // half a surrogate pair becomes U+FFFD
	return dst
}

// TextOf returns a string's content, "" for null, and the JSON of anything else.
func TextOf(cell jsontext.Value) string { return string(plainText(cell)) }

// appendJSON appends a cell on one line.
func appendJSON(dst []byte, cell jsontext.Value) []byte {
	if len(cell) == 0 {
		return append(dst, "null"...)
	}
	if cell[0] == '{' || cell[0] == '[' {
		cell = cell.Clone()
		_ = cell.Compact() // on failure the cell stays as it was
	}
	return append(dst, cell...)
}

// plainText is a cell's text. It may share the cell's bytes.
func plainText(cell jsontext.Value) []byte {
	if len(cell) > 1 && cell[0] == '"' && bytes.IndexByte(cell, '\\') < 0 {
		return cell[1 : len(cell)-1]
	}
	return appendText(nil, cell)
}
