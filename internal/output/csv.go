package output

import (
	"bytes"
	"cmp"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// csvWriter prints RFC 4180 with LF line ends. It works on raw cells, where
// encoding/csv would need a string allocated for each.
type csvWriter struct {
	batch
	width     int
	delimiter []byte
	special   [256]bool // bytes that keep a cell off the fast path
	scratch   []byte
}

func newCSVWriter(w io.Writer, columns []string, opts Options) *csvWriter {
	c := &csvWriter{batch: batch{w: w}, width: len(columns), delimiter: []byte(string(cmp.Or(opts.Delimiter, ',')))}
	c.special['\\'], c.special[c.delimiter[0]] = true, true
	if opts.BOM {
		c.buf = append(c.buf, "\uFEFF"...)
	}
	header := make([]jsontext.Value, len(columns))
	for i, name := range columns {
		header[i] = Text(name)
	}
	c.appendRow(header)
	return c
}

func (c *csvWriter) WriteRow(row []jsontext.Value) error {
	c.appendRow(row)
	return c.endRow()
}

func (c *csvWriter) appendRow(row []jsontext.Value) {
	if c.width == 0 {
		return
	}
	buf := c.buf
	for i := range c.width {
		if i > 0 {
			buf = append(buf, c.delimiter...)
		}
		buf = c.appendCell(buf, cellAt(row, i))
	}
	if len(buf) == len(c.buf) {
		buf = append(buf, `""`...) // readers skip a blank line
	}
	c.buf = append(buf, '\n')
}

func (c *csvWriter) appendCell(dst []byte, cell jsontext.Value) []byte {
	if len(cell) > 2 && cell[0] == '"' && cell[1] >= '0' && cell[1] != '=' && cell[1] != '@' {
		if content := cell[1 : len(cell)-1]; c.isPlain(content) {
			return append(dst, content...)
		}
	}
	c.scratch = appendText(c.scratch[:0], cell)
	quoted := bytes.ContainsAny(c.scratch, "\"\r\n") || bytes.Contains(c.scratch, c.delimiter)
	if quoted {
		dst = append(dst, '"')
	}
	if looksLikeFormula(c.scratch) {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(dst, c.scratch...)
	}
	for _, b := range c.scratch {
		if b == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, b)
	}
	return append(dst, '"')
}

func (c *csvWriter) isPlain(content []byte) bool {
	for _, b := range content {
		if c.special[b] {
			return false
		}
	}
	return true
}

// looksLikeFormula reports whether a spreadsheet might evaluate the text.
// A sign before a number, written with either decimal mark, is harmless.
func looksLikeFormula(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	if len(text) == 0 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		return !isUnsignedNumber(text[1:])
	}
	return false
}

func isUnsignedNumber(text []byte) bool {
	rest := bytes.TrimLeft(text, "0123456789.,")
	if len(rest) == 0 {
		return true
	}
	if len(rest) == len(text) || rest[0] != 'e' && rest[0] != 'E' {
		return false
	}
	exponent := bytes.TrimLeft(rest[1:], "+-")
	return len(exponent) > 0 && len(bytes.TrimLeft(exponent, "0123456789")) == 0
}
