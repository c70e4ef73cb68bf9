// Package table reads the rows of a user's CSV, XLSX or JSON Lines file, with every value as text.
package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
)

// What a file may hold.
const (
	MaxBytes    = 64 << 20
	MaxUnzipped = 128 << 20 // of an XLSX file
	MaxRows     = 100_000
	MaxColumns  = 2_000
	MaxCells    = 5_000_000
	MaxRowBytes = 2 << 20 // of a text file
)

// headerSearch is how many rows that are not blank may hold the header.
const headerSearch = 20

// Options say how to read. The zero value works.
type Options struct {
	Encoding string // of a text file; see textfile.Decode
	Sheet    string // of a workbook
	// English displays a workbook's numbers and dates as Excel does in the United States, not in Brazil.
	English bool
	// Known, if set, recognises a column's name, which tells the header from a title.
	Known func(name string) bool
	// FirstSheet reads the first of several sheets with data, and KeepNested takes an object or
	// an array as a cell. Without them these are errors. The [Table] says where they applied.
	FirstSheet, KeepNested bool
}

// Table is a file's content.
type Table struct {
	Columns   []string
	HeaderRow int // 0 in JSON Lines
	Rows      []Row
	Delimiter rune // of a CSV file
	Warnings  []string

	Sheet       string   // of a workbook
	OtherSheets []string // those with data that were not read
	Nested      []string // the columns in which some cell is JSON text
}

// Row is one that is not blank.
type Row struct {
	Number int               // of the sheet's row, or of the line on which it starts
	Cells  map[string]string // by column; only JSON Lines leaves some out
}

// record is a row before the header is known.
type record struct {
	number int
	cells  []string
}

// Read tells the format by the content. name is for messages.
func Read(name string, data []byte, opts Options) (Table, error) {
	switch {
	case len(data) > MaxBytes:
		return Table{}, tooLarge(name, MaxBytes>>20, "MiB")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(name, data, opts)
	case bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")):
		return Table{}, invalid("%s is an old XLS workbook, or has a password", name).WithHint("save it as XLSX, without a password")
	case opts.Sheet != "":
		return Table{}, invalid("%s is not a workbook, so it has no sheet %q", name, opts.Sheet)
	}
	if err := checkLineLengths(name, data); err != nil {
		return Table{}, err
	}
	text, err := textfile.Decode(name, data, opts.Encoding)
	if err != nil {
		return Table{}, err
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	start := strings.TrimSpace(text)
	if rest, isArray := strings.CutPrefix(start, "["); isArray && strings.HasPrefix(strings.TrimSpace(rest), "{") {
		return Table{}, invalid("%s is a JSON array", name).WithHint("give one object a line, as --format jsonl prints them")
	}
	if lines, isList := listAsLines(start); isList {
		return readLines(name, lines, opts.KeepNested)
	}
	if strings.HasPrefix(start, "{") || start != "" && strings.HasSuffix(strings.ToLower(name), ".jsonl") {
		return readLines(name, text, opts.KeepNested)
	}
	return readCSV(name, text, opts)
}

func invalid(format string, args ...any) *fluig.Error {
	return fluig.Errorf(fluig.ErrInvalid, format, args...)
}

func tooLarge(name string, limit int, unit string) error {
	return invalid("%s has more than %d %s", name, limit, unit).WithHint("split it into smaller files")
}

// checkLineLengths spares decoding a file with a line that is too long in any encoding.
func checkLineLengths(name string, data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(line) > 4*MaxRowBytes && bytes.IndexByte(line[:4*MaxRowBytes], '\r') < 0 {
			return tooLong(name, number)
		}
	}
	return nil
}

func tooLong(name string, row int) error {
	return invalid("%s, row %d is longer than %d MiB", name, row, MaxRowBytes>>20).
		WithHint("give each row its own line, and close every quote")
}

func tooWide(name string, row int) error {
	return invalid("%s, row %d has more than %d columns", name, row, MaxColumns).
		WithHint("give each row its own line, and leave out the columns that you do not need")
}

// checkSize refuses a table past a limit.
func checkSize(name string, rows, columns int) error {
	switch {
	case rows > MaxRows:
		return tooLarge(name, MaxRows, "rows")
	case columns > MaxColumns:
		return tooLarge(name, MaxColumns, "columns")
	case rows*columns > MaxCells:
		return tooLarge(name, MaxCells, "cells")
	}
	return nil
}

// IsBlank reports whether a cell shows nothing.
func IsBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

func count(cells []string, counts func(string) bool) (n int) {
	for _, cell := range cells {
		if counts != nil && counts(strings.TrimSpace(cell)) {
			n++
		}
	}
	return n
}

func filled(cells []string) int { return count(cells, func(cell string) bool { return cell != "" }) }

// findHeader returns the index of the row with the most known names, or else
// of the first that is wide enough not to be a title.
func findHeader(records []record, known func(string) bool) int {
	records = records[:min(len(records), headerSearch)]
	header, mostKnown, widest := 0, 0, 0
	for i, r := range records {
		if n := count(r.cells, known); n > mostKnown {
			header, mostKnown = i, n
		}
		widest = max(widest, filled(r.cells))
	}
	if mostKnown > 0 {
		return header
	}
	isNumber := func(cell string) bool { return cell != "" && unicode.IsDigit(rune(cell[0])) }
	return max(0, slices.IndexFunc(records, func(r record) bool { return 2*filled(r.cells) > widest && count(r.cells, isNumber) == 0 }))
}

func fromRecords(name string, records []record, known func(string) bool) (t Table, err error) {
	if len(records) == 0 {
		return t, invalid("%s is empty", name)
	}
	at := findHeader(records, known)
	header := records[at]
	t.HeaderRow = header.number
	if at > 0 {
		t.Warnings = []string{fmt.Sprintf("%s: the header is row %d, and what is above it was left out", name, header.number)}
	}
	if err := checkSize(name, len(records)-at-1, len(header.cells)); err != nil {
		return t, err
	}
	names := make([]string, len(header.cells))
	for i, cell := range header.cells {
		if names[i] = strings.TrimSpace(cell); slices.Contains(t.Columns, names[i]) {
			return t, invalid("%s, row %d: there are two columns named %q", name, header.number, names[i])
		} else if names[i] != "" {
			t.Columns = append(t.Columns, names[i])
		}
	}
	for _, r := range records[at+1:] {
		if len(t.Columns) > 1 && slices.Equal(r.cells, header.cells) {
			return t, invalid("%s, row %d repeats the header", name, r.number).WithHint("delete that row")
		}
		row := Row{r.number, make(map[string]string, len(t.Columns))}
		for _, column := range t.Columns {
			row.Cells[column] = ""
		}
		for i, cell := range r.cells {
			if i < len(names) && names[i] != "" {
				row.Cells[names[i]] = cell
			} else if !IsBlank(cell) {
				return t, invalid("%s, row %d: %.40q is in column %d, which has no name in the header (row %d)", name, r.number, cell, i+1, header.number).
					WithHint("name the column; in CSV, put quotes around a value that holds the separator")
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t, nil
}
