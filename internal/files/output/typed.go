package output

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig/period"
)

const (
	exactDigits = 15      // of a number, that a spreadsheet keeps
	codeDigits  = 10      // from which a whole number is taken for a code, such as a CPF or a phone
	sampleBytes = 4 << 20 // ends a sample of large rows early
)

// columnType is what all the texts of a column stand for. The zero value leaves them as text.
type columnType struct {
	decimalMark byte // of a number
	cents       bool // every number has two decimals
	date, clock bool
}

// inferTypes judges each column by a sample. One text that does not fit keeps the whole column as text.
func inferTypes(columns []string, sample [][]jsontext.Value, opts Options) []columnType {
	types := make([]columnType, len(columns))
	if !opts.Typed {
		return types
	}
	kept, _ := findColumns(columns, opts.KeepText) // Rows.write has checked the names
	for place, name := range columns {
		if isIdentifier(name) || slices.Contains(kept, place) {
			continue
		}
		var texts []string
		for _, row := range sample {
			if cell := cellAt(row, place); cell.Kind() == '"' && !slices.Contains([]string{"", "-"}, strings.TrimSpace(TextOf(cell))) {
				texts = append(texts, TextOf(cell))
			}
		}
		types[place] = inferType(texts)
	}
	return types
}

func inferType(texts []string) columnType {
	date, point, comma, plain, cents := columnType{date: true}, true, true, true, true
	for _, text := range texts {
		if date.date {
			_, clock, ok := parseDate(text)
			date = columnType{date: ok, clock: date.clock || clock}
		}
		_, isPoint := parseNumber(text, '.')
		_, isComma := parseNumber(text, ',')
		text = strings.TrimSpace(text)
		mark := strings.LastIndexAny(text, ".,")
		point, comma, plain, cents = point && isPoint, comma && isComma, plain && mark < 0, cents && mark >= 0 && mark == len(text)-3
	}
	switch {
	case len(texts) == 0:
	case date.date:
		return date
	case point && (plain || !comma):
		return columnType{decimalMark: '.', cents: cents}
	case comma && !point:
		return columnType{decimalMark: ',', cents: cents}
	}
	return columnType{} // also 1.234, which is a thousand in Brazil and one elsewhere
}

// parseNumber returns an amount such as "R$ 1.234,56" as a JSON number. A leading zero marks a code.
func parseNumber(text string, decimalMark byte) (number string, ok bool) {
	text, negative := strings.CutPrefix(strings.TrimSpace(text), "-")
	text = strings.TrimSpace(strings.TrimPrefix(text, "R$"))
	if !negative {
		text, negative = strings.CutPrefix(text, "-")
	}
	whole, fraction, hasFraction := strings.Cut(text, string(decimalMark))
	groupMark := string('.' + ',' - decimalMark)
	if head, rest, grouped := strings.Cut(whole, groupMark); grouped {
		for group := range strings.SplitSeq(rest, groupMark) {
			if len(group) != 3 || head == "" || len(head) > 3 {
				return "", false
			}
		}
		whole = strings.ReplaceAll(whole, groupMark, "")
	} else if len(whole) >= codeDigits && !hasFraction {
		return "", false
	}
	if !isDigits(whole) || hasFraction && !isDigits(fraction) || whole[0] == '0' && len(whole) > 1 || len(whole)+len(strings.TrimRight(fraction, "0")) > exactDigits {
		return "", false
	}
	if number = whole; hasFraction {
		number += "." + fraction
	}
	if negative {
		number = "-" + number
	}
	return number, true
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// parseDate returns a date as a clock would show it. One with an offset is moved to São Paulo, as the period filters are.
func parseDate(text string) (t time.Time, clock, ok bool) {
	if text = strings.TrimSpace(text); len(text) < len(time.DateOnly) {
		return t, false, false
	}
	var layouts []string
	switch {
	case text[2] == '/':
		layouts = []string{"02/01/2006", "02/01/2006 15:04:05", "02/01/2006 15:04"}
	case text[4] != '-':
	case len(text) == len(time.DateOnly):
		layouts = []string{time.DateOnly}
	case text[10] == ' ':
		layouts = []string{time.DateTime, "2006-01-02 15:04"}
	default:
		layouts = []string{time.RFC3339, "2006-01-02T15:04:05-0700", "2006-01-02T15:04:05", "2006-01-02T15:04"}
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil && t.Year() > 1900 { // spreadsheets disagree on earlier days
			if strings.Contains(layout, "07") {
				_, offset := t.In(period.Zone()).Zone()
				t = t.UTC().Add(time.Duration(offset) * time.Second)
			}
			return t, len(text) > len(time.DateOnly), true
		}
	}
	return t, false, false
}

// sampler holds the first rows of a table, so that start can see them before any is written.
type sampler struct {
	start func(sample [][]jsontext.Value)
	write func(row []jsontext.Value) error

	sample  [][]jsontext.Value
	size    int
	started bool
}

func (s *sampler) WriteRow(row []jsontext.Value) error {
	if s.started {
		return s.write(row)
	}
	kept := make([]jsontext.Value, len(row))
	for i, cell := range row {
		kept[i], s.size = cell.Clone(), s.size+len(cell)+24
	}
	if s.sample = append(s.sample, kept); len(s.sample) < sampleRows && s.size < sampleBytes {
		return nil
	}
	return s.drain()
}

func (s *sampler) drain() (err error) {
	if s.started {
		return nil
	}
	s.started = true
	s.start(s.sample)
	for i := 0; i < len(s.sample) && err == nil; i++ {
		err = s.write(s.sample[i])
	}
	s.sample = nil
	return err
}

// typedCSV spells all the numbers of a table in one way, and all its dates in one that spreadsheets read.
type typedCSV struct {
	sampler
	out          *csvWriter
	decimalComma bool
	types        []columnType
	cells        []jsontext.Value
}

func newTypedCSV(w io.Writer, columns []string, opts Options) *typedCSV {
	t := &typedCSV{out: newCSVWriter(w, columns, opts), decimalComma: opts.DecimalComma}
	t.write, t.start = t.writeTyped, func(sample [][]jsontext.Value) { t.types = inferTypes(columns, sample, opts) }
	return t
}

func (t *typedCSV) writeTyped(row []jsontext.Value) error {
	t.cells = append(t.cells[:0], row...)
	for i, cell := range row {
		switch kind := t.types[i]; {
		case cell.Kind() != '"':
		case kind.decimalMark != 0:
			if number, ok := parseNumber(TextOf(cell), kind.decimalMark); ok {
				cell = jsontext.Value(number)
			}
		case kind.date:
			if date, clock, ok := parseDate(TextOf(cell)); ok && clock {
				cell = Text(date.Format(time.DateTime))
			} else if ok {
				cell = Text(date.Format(time.DateOnly))
			}
		}
		if cell.Kind() == '0' && t.decimalComma && bytes.IndexByte(cell, '.') >= 0 {
			cell = Text(strings.Replace(string(cell), ".", ",", 1))
		}
		t.cells[i] = cell
	}
	return t.out.WriteRow(t.cells)
}

func (t *typedCSV) Close() error {
	if err := t.drain(); err != nil {
		return err
	}
	return t.out.Close()
}

func (t *typedCSV) Abort() {
	if t.drain() == nil {
		t.out.Abort()
	}
}
