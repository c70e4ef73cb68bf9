package table

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func readLines(name, text string, keepNested bool) (t Table, err error) {
	seen, number := map[string]bool{}, 0
	for line := range strings.Lines(text) {
		if number++; IsBlank(line) {
			continue
		}
		if len(line) > MaxRowBytes {
			return t, tooLong(name, number)
		}
		if value := jsontext.Value(line); !value.IsValid() || value.Kind() != '{' {
			return t, invalid("%s, row %d is not one JSON object with each name once", name, number).WithHint("give one object a line, as --format jsonl prints them")
		}
		row, blank := Row{number, map[string]string{}}, true
		decoder := jsontext.NewDecoder(strings.NewReader(line))
		_, _ = decoder.ReadToken() // the line is valid, so no read fails
		for decoder.PeekKind() == '"' {
			token, _ := decoder.ReadToken()
			column := token.String()
			if !seen[column] {
				seen[column], t.Columns = true, append(t.Columns, column)
			}
			if len(row.Cells) == MaxColumns {
				return t, tooWide(name, number)
			}
			switch decoder.PeekKind() {
			case '{', '[':
				if !keepNested {
					return t, invalid("%s, row %d: %q is an object or an array", name, number, column).WithHint("give a cell of child row N as field___N")
				}
				value, _ := decoder.ReadValue()
				if row.Cells[column], blank = string(value), false; !slices.Contains(t.Nested, column) {
					t.Nested = append(t.Nested, column)
				}
			case 'n':
				_ = decoder.SkipValue()
			default:
				token, _ = decoder.ReadToken()
				row.Cells[column] = token.String() // a number keeps its spelling
				blank = blank && IsBlank(row.Cells[column])
			}
		}
		if !blank {
			t.Rows = append(t.Rows, row)
		}
		if err := checkSize(name, len(t.Rows), len(t.Columns)); err != nil {
			return t, err
		}
	}
	return t, nil
}
