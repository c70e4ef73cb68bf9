package output

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
)

// sheet writes the XML of one worksheet. Texts are inline, as a table of shared ones would grow with the rows.
type sheet struct {
	sampler
	out     batch
	name    string
	columns []string
	opts    Options
	types   []columnType
	rows    int
	maxRows int
	scratch []byte

	escapedCells int    // that hold a character which XML does not allow
	firstEscaped string // where the first is
}

func newSheet(w io.Writer, name string, columns []string, opts Options) *sheet {
	s := &sheet{out: batch{w: w}, name: name, columns: columns, opts: opts, maxRows: MaxSheetRows}
	s.start, s.write = s.appendHead, s.writeCells
	return s
}

func (s *sheet) appendHead(sample [][]jsontext.Value) {
	s.types = inferTypes(s.columns, sample, s.opts)
	head := []byte(xmlHeader + `<worksheet ` + sheetNamespace + `><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`)
	if len(s.columns) > 0 {
		head = append(head, `<cols>`...)
		for i := range s.columns {
			head = fmt.Appendf(head, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, s.width(i, sample))
		}
		head = append(head, `</cols>`...)
	}
	s.rows, s.out.buf = 1, append(head, `<sheetData><row r="1">`...)
	for i, name := range s.columns {
		s.appendText(headerCell, i, []byte(name))
	}
	s.out.buf = append(s.out.buf, `</row>`...)
}

// width fits the header and nearly all of the sample. One long text does not widen its column.
func (s *sheet) width(place int, sample [][]jsontext.Value) int {
	const least, most, padding = 8, 60, 3
	lengths := []int{0}
	for _, row := range sample {
		lengths = append(lengths, utf8.RuneCount(plainText(cellAt(row, place))))
	}
	slices.Sort(lengths)
	length := lengths[len(lengths)-1-len(lengths)/50]
	switch kind := s.types[place]; {
	case kind.clock:
		length = len("31/12/2026 23:59:00")
	case kind.cents: // a number that does not fit shows as ###
		length = lengths[len(lengths)-1] * 4 / 3
	}
	return min(max(length, utf8.RuneCountInString(s.columns[place]), least)+padding, most)
}

func (s *sheet) writeCells(row []jsontext.Value) error {
	if s.rows == s.maxRows {
		return fluig.Errorf(fluig.ErrInvalid, "an XLSX sheet holds at most %d rows, and %q has more: use --format csv, or ask for fewer rows", s.maxRows, s.name)
	}
	s.rows++
	s.out.buf = append(strconv.AppendInt(append(s.out.buf, `<row r="`...), int64(s.rows), 10), `">`...)
	for i, cell := range row { // a cell without an address follows the one before
		switch {
		case isNull(cell):
			s.out.buf = append(s.out.buf, `<c/>`...)
			continue
		case cell[0] == 't':
			s.out.buf = append(s.out.buf, `<c t="b"><v>1</v></c>`...)
			continue
		case cell[0] == 'f':
			s.out.buf = append(s.out.buf, `<c t="b"><v>0</v></c>`...)
			continue
		case cell[0] >= '-' && cell[0] <= '9' && isExact(cell):
			s.appendNumber(plainCell, cell)
			continue
		}
		s.scratch = appendText(s.scratch[:0], cell)
		if len(s.scratch) > maxCellLength && len(utf16.Encode(bytes.Runes(s.scratch))) > maxCellLength {
			return fluig.Errorf(fluig.ErrInvalid, "an XLSX cell holds at most %d characters, and column %q has more in row %d: use --format csv, or leave that column out",
				maxCellLength, s.columns[i], s.rows)
		}
		if s.types[i] == (columnType{}) || !s.appendTyped(s.types[i], string(s.scratch)) {
			s.appendText(plainCell, i, s.scratch)
		}
	}
	s.out.buf = append(s.out.buf, `</row>`...)
	return s.out.endRow()
}

// isExact reports whether a spreadsheet keeps every digit of a JSON number. Any other is written as text.
func isExact(number []byte) bool {
	if len(number) <= exactDigits && bytes.IndexByte(number, 'e') < 0 && bytes.IndexByte(number, 'E') < 0 {
		return true
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(string(number)), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "-0")
	value, err := strconv.ParseFloat(string(number), 64)
	return err == nil && len(digits) <= exactDigits && (value != 0 || digits == "")
}

func (s *sheet) appendNumber(style string, number []byte) {
	s.out.buf = append(append(append(append(s.out.buf, style...), `><v>`...), number...), `</v></c>`...)
}

// appendTyped reports false for a text that does not fit its column's type.
func (s *sheet) appendTyped(kind columnType, text string) bool {
	if strings.TrimSpace(text) == "" {
		s.out.buf = append(s.out.buf, `<c/>`...)
		return true
	}
	if !kind.date {
		number, ok := parseNumber(text, kind.decimalMark)
		if ok && kind.cents {
			s.appendNumber(centsCell, []byte(number))
		} else if ok {
			s.appendNumber(plainCell, []byte(number))
		}
		return ok
	}
	t, clock, ok := parseDate(text)
	if !ok {
		return false
	}
	const unixEpoch = 25569 // in a spreadsheet's days
	style, days := dateCell, unixEpoch+float64(t.UnixMilli())/float64(24*time.Hour.Milliseconds())
	if clock || kind.clock {
		style = clockCell
	}
	s.appendNumber(style, strconv.AppendFloat(nil, days, 'f', -1, 64))
	return true
}

// needsCare marks the bytes that start a character which is not simply copied into XML.
var needsCare = func() (table [256]bool) {
	for b := range table {
		table[b] = b < ' ' || b >= utf8.RuneSelf || strings.IndexByte("&<>_", byte(b)) >= 0
	}
	return table
}()

func (s *sheet) appendText(style string, place int, text []byte) {
	out := append(append(s.out.buf, style...), ` t="inlineStr"><is><t`...)
	if len(text) > 0 && (text[0] <= ' ' || text[len(text)-1] <= ' ' || bytes.IndexByte(text, '\n') >= 0) {
		out = append(out, ` xml:space="preserve"`...)
	}
	out = append(out, '>')
	copied, escaped := 0, false
	for i := 0; i < len(text); i++ {
		if !needsCare[text[i]] {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		spelled := spellInXML(r, size, text[i:])
		if spelled != "" {
			out, copied = append(append(out, text[copied:i]...), spelled...), i+size
			escaped = escaped || spelled[0] == '_' && r != '_'
		}
		i += size - 1
	}
	s.out.buf = append(append(out, text[copied:]...), `</t></is></c>`...)
	if escaped {
		if s.escapedCells++; s.escapedCells == 1 {
			s.firstEscaped = fmt.Sprintf("row %d, column %q", s.rows, s.columns[place])
		}
	}
}

// spellInXML returns what stands for the character at the start of text, or "" if it stands for itself.
func spellInXML(r rune, size int, text []byte) string {
	switch {
	case r == '&':
		return "&amp;"
	case r == '<':
		return "&lt;"
	case r == '>':
		return "&gt;"
	case r == '\r': // a parser would make it a line feed
		return "&#13;"
	case r == '\n' || r == '\t':
		return ""
	case r == utf8.RuneError && size == 1:
		return "\uFFFD"
	case r < ' ' || r == 0xFFFE || r == 0xFFFF, r == '_' && looksEscaped(text):
		return fmt.Sprintf("_x%04X_", r)
	}
	return ""
}

// looksEscaped reports text that starts as _x0041_ does, which a spreadsheet would read as "A".
// What ends it is not checked, as that may itself become an escape.
func looksEscaped(text []byte) bool {
	return len(text) > 6 && text[1] == 'x' && len(bytes.Trim(text[2:6], "0123456789abcdefABCDEF")) == 0
}

func (s *sheet) Close() error {
	if err := s.drain(); err != nil {
		return err
	}
	if s.escapedCells > 0 {
		s.opts.note(fmt.Sprintf("sheet %q has control characters, which XLSX cannot hold, in %d of its cells, first in %s: "+
			"they are written as codes such as _x001B_, which some programs show as they are", s.name, s.escapedCells, s.firstEscaped))
	}
	s.out.buf = append(s.out.buf, `</sheetData></worksheet>`...)
	return s.out.Close()
}

func (*sheet) Abort() {}
