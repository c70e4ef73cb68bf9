package answer

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxStrays bounds the names remembered from rows that disagree with their columns.
const maxStrays = 1000

// rowScanner turns objects into cells by position.
//
// A server writes the members of every row in one order, though not that of
// the columns. So the bytes between two values are compared with those of the
// row before, and a name is parsed and looked up only when they differ.
type rowScanner struct {
	columns  []string
	position map[string]int
	strays   []string // members that no column names
	cells    []jsontext.Value
	layout   []gap

	unreadable string // the column whose value stopped the scan
}

// gap is the text from the end of one value to the start of the next.
type gap struct {
	text   []byte
	column int // of the value that follows; -1 for none
	// The first 16 bytes of text, for comparing without a call.
	words, masks [2]uint64
}

func newGap(text []byte, column int) gap {
	var padded, mask [16]byte
	for i := range copy(padded[:], text) {
		mask[i] = 0xFF
	}
	return gap{text, column, wordsOf(&padded), wordsOf(&mask)}
}

func wordsOf(b *[16]byte) [2]uint64 {
	return [2]uint64{binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])}
}

func newRowScanner(columns []string) *rowScanner {
	s := &rowScanner{columns: make([]string, 0, len(columns)), position: make(map[string]int, len(columns))}
	for _, name := range columns {
		if _, repeated := s.position[name]; !repeated {
			s.position[name] = len(s.columns)
			s.columns = append(s.columns, name)
		}
	}
	s.cells = make([]jsontext.Value, len(s.columns))
	return s
}

// scan fills s.cells from the object at b[i].
func (s *rowScanner) scan(b []byte, i int) int {
	if i = skipSpace(b, i); i >= len(b) {
		return short
	}
	if b[i] != '{' {
		return malformed
	}
	i++
	clear(s.cells)
	for n := 0; ; n++ {
		// Near the end of b, and where a gap is new, it is parsed in full.
		var known *gap
		if n < len(s.layout) && i+16 <= len(b) {
			g, next := &s.layout[n], b[i:i+16]
			differs := (binary.LittleEndian.Uint64(next)^g.words[0])&g.masks[0] | (binary.LittleEndian.Uint64(next[8:])^g.words[1])&g.masks[1]
			if differs == 0 && (len(g.text) <= 16 || bytes.HasPrefix(b[i:], g.text)) {
				known, i = g, i+len(g.text)
			}
		}
		if known == nil {
			var more bool
			if i, more = s.learn(b, i, n); !more {
				return i
			}
			known = &s.layout[n]
		}
		var end int
		if i < len(b) && b[i] == '"' {
			end = scanString(b, i)
		} else {
			i = skipSpace(b, i)
			end = scanValue(b, i)
		}
		if end < 0 {
			if end == malformed && known.column >= 0 {
				s.unreadable = s.columns[known.column]
			}
			return end
		}
		if known.column >= 0 {
			cell := b[i:end:end]
			if cell[0] == 'n' {
				cell = nil
			}
			s.cells[known.column] = cell
		}
		i = end
	}
}

// learn scans the gap before member n and remembers it, unless the object ends there.
func (s *rowScanner) learn(b []byte, start, n int) (end int, more bool) {
	if end, more = scanSeparator(b, start, '}', n == 0); !more {
		return end, false
	}
	name, end := scanName(b, end)
	if end < 0 {
		return end, false
	}
	if n == len(s.layout) {
		s.layout = append(s.layout, gap{})
	}
	s.layout[n] = newGap(append(s.layout[n].text[:0], b[start:end]...), s.columnOf(name))
	return end, true
}

func (s *rowScanner) columnOf(quoted []byte) int {
	if raw := quoted[1 : len(quoted)-1]; !slices.Contains(raw, '\\') {
		if column, known := s.position[string(raw)]; known {
			return column
		}
	}
	name := unquote(quoted)
	column, known := s.position[name]
	if known {
		return column
	}
	column = slices.IndexFunc(s.columns, func(c string) bool { return strings.EqualFold(c, name) })
	if len(s.strays) < maxStrays {
		s.position[name] = column
		if column < 0 {
			s.strays = append(s.strays, name)
		}
	}
	return column
}
