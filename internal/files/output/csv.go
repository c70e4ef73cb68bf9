package output

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// csvWriter prints RFC 4180 with LF line ends. It works on raw cells, where
// encoding/csv would need a string allocated for each.
type csvWriter struct {
	batch
	width     int
	delimiter []byte
	scratch   []byte
}

func newCSVWriter(w io.Writer, columns []string, opts Options) *csvWriter {
	if opts.DecimalComma {
		opts.Delimiter = cmp.Or(opts.Delimiter, ';')
	}
	c := &csvWriter{batch: batch{w, make([]byte, 0, 4<<10)}, width: len(columns), delimiter: []byte(string(cmp.Or(opts.Delimiter, ',')))}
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
	start := len(c.buf)
	for i := 0; i < c.width; i++ {
		if i < len(row) && len(c.delimiter) == 1 {
			n, cells := copyPlain(c.buf[len(c.buf):cap(c.buf)], row[i:min(len(row), c.width)], c.delimiter[0])
			if c.buf, i = c.buf[:len(c.buf)+n], i+cells; i == c.width {
				break
			}
		}
		c.buf = append(c.appendCell(c.buf, cellAt(row, i)), c.delimiter...)
	}
	if c.buf = c.buf[:len(c.buf)-len(c.delimiter)]; len(c.buf) == start {
		c.buf = append(c.buf, `""`...) // readers skip a blank line
	}
	c.buf = append(c.buf, '\n')
}

// copyPlain copies cells to dst, each followed by the delimiter, up to the first
// that needs more than copying or does not fit. It returns how many bytes and
// cells that was. An export spends much of its time here, so it makes no calls
// and checks eight bytes at a time.
func copyPlain(dst []byte, cells []jsontext.Value, delimiter byte) (int, int) {
	n := 0
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	delimiters := ones * uint64(delimiter)
	special := func(word uint64) bool {
		x, y := word^ones*'\\', word^delimiters // a match leaves a zero byte
		return ((x-ones)&^x|(y-ones)&^y)&highs != 0
	}
	for copied, cell := range cells {
		text, harmless := literalText(cell)
		if !harmless || n+len(text) >= len(dst) {
			return n, copied
		}
		out := dst[n : n+len(text)]
		if len(text) < 8 {
			for i, b := range text {
				if out[i] = b; b == '\\' || b == delimiter {
					return n, copied
				}
			}
		}
		for end := 8; end-8 < len(text) && len(text) >= 8; end += 8 {
			end := min(end, len(text)) // the last word overlaps the one before
			word := binary.LittleEndian.Uint64(text[end-8 : end])
			if binary.LittleEndian.PutUint64(out[end-8:end], word); special(word) {
				return n, copied
			}
		}
		dst[n+len(text)] = delimiter
		n += len(text) + 1
	}
	return n, len(cells)
}

// literalText returns a cell's text with any escapes still in it. It is harmless
// if the first byte shows that it is neither a formula nor a nested value.
func literalText(cell jsontext.Value) (text []byte, harmless bool) {
	switch {
	case len(cell) == 0:
		return nil, true
	case cell[0] == '"':
		first := cell[1]
		return cell[1 : len(cell)-1], first >= '0' && first != '=' && first != '@' || first == '"'
	}
	return cell, cell[0] >= '-' && cell[0] <= '9' || cell[0] == 't' || cell[0] == 'f'
}

func (c *csvWriter) appendCell(dst []byte, cell jsontext.Value) []byte {
	c.scratch = appendText(c.scratch[:0], cell)
	quoted := bytes.Contains(c.scratch, c.delimiter) || bytes.ContainsAny(c.scratch, "\"\r\n")
	if quoted {
		dst = append(dst, '"')
	}
	if looksLikeFormula(c.scratch) {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(dst, c.scratch...)
	}
	for part := range bytes.SplitAfterSeq(c.scratch, []byte{'"'}) {
		dst = append(append(dst, part...), '"') // doubles a quote, or closes the cell
	}
	return dst
}

// Unguard returns the value of a CSV cell, without the apostrophe that kept it from being a formula.
func Unguard(cell string) string {
	if cell != "" && cell[0] == '\'' && looksLikeFormula([]byte(cell)) {
		return cell[1:]
	}
	return cell
}

// looksLikeFormula reports whether a spreadsheet might evaluate the text, were it not for
// its leading apostrophes: one more is added to those too, so that [Unguard] loses none.
// A sign before a number, written with either decimal mark, is harmless.
func looksLikeFormula(text []byte) bool {
	text = bytes.TrimLeft(bytes.TrimLeft(text, "'"), " \t\r\n")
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
