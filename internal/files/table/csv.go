package table

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/files/output"
)

const delimiters = ";\t,|"

func readCSV(name, text string, opts Options) (Table, error) {
	delimiter, text := cutSeparatorLine(text)
	if delimiter == 0 {
		delimiter = findDelimiter(text, opts.Known)
	}
	records, err := parseCSV(name, text, delimiter, isSpacedOut(text, delimiter, opts.Known), MaxRows+headerSearch+1)
	if err != nil {
		return Table{}, err
	}
	t, err := fromRecords(name, records, opts.Known)
	if err != nil {
		return Table{}, err
	}
	for _, r := range records {
		if r.number > t.HeaderRow && len(r.cells) == 1 && len(t.Columns) > 1 {
			return Table{}, invalid("%s, row %d has no %q, though the header has %d columns", name, r.number, delimiter, len(t.Columns)).
				WithHint("delete it if it is a note or a total, or else complete it")
		}
	}
	t.Delimiter = delimiter
	return t, nil
}

// cutSeparatorLine empties Excel's first line, sep=X, so that the others keep their numbers.
func cutSeparatorLine(text string) (rune, string) {
	line, _, _ := strings.Cut(text, "\n")
	const prefix = "sep="
	if bare := strings.ToLower(strings.TrimPrefix(line, `"`)); strings.HasPrefix(bare, prefix) && len(bare) > len(prefix) {
		if delimiter := rune(bare[len(prefix)]); strings.ContainsRune(delimiters, delimiter) {
			return delimiter, text[len(line):]
		}
	}
	return 0, text
}

// findDelimiter prefers the one that gives most known names, then most rows as wide as their header.
func findDelimiter(text string, known func(string) bool) (best rune) {
	var bestScore []int
	for _, delimiter := range delimiters {
		score := []int{0, 0}
		if records, _ := parseCSV("", text, delimiter, false, 2*headerSearch); len(records) > 0 { // the whole file's parse reports errors
			records = records[findHeader(records, known):]
			score[0] = count(records[0].cells, known)
			for _, r := range records {
				if len(r.cells) > 1 && len(r.cells) == len(records[0].cells) {
					score[1]++
				}
			}
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = delimiter, score
		}
	}
	return best
}

// isSpacedOut reports a header with a space after each separator, which is then no part of the values.
func isSpacedOut(text string, delimiter rune, known func(string) bool) bool {
	records, _ := parseCSV("", text, delimiter, false, headerSearch) // the whole file's parse reports errors
	if len(records) == 0 || delimiter == '\t' {
		return false
	}
	names := records[findHeader(records, known)].cells
	return len(names) > 1 && !strings.HasPrefix(names[0], " ") &&
		!slices.ContainsFunc(names[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
}

// rowSource stops the CSV reader in a row that is too long, which it would otherwise read and split whole.
type rowSource struct {
	text           string
	read, rowStart int
	stopped        bool
}

func (s *rowSource) Read(p []byte) (int, error) {
	if s.read == len(s.text) {
		return 0, io.EOF
	}
	if s.read-s.rowStart > MaxRowBytes {
		if s.skipBlankLines(); s.read-s.rowStart > MaxRowBytes {
			s.stopped = true
			return 0, io.ErrShortBuffer
		}
	}
	n := copy(p, s.text[s.read:])
	s.read += n
	return n, nil
}

// skipBlankLines moves the row's start as the CSV reader does.
func (s *rowSource) skipBlankLines() {
	s.rowStart = s.read - len(strings.TrimLeft(s.text[s.rowStart:s.read], "\r\n"))
}

func (s *rowSource) rowNumber() int {
	s.skipBlankLines()
	return 1 + strings.Count(s.text[:s.rowStart], "\n")
}

// parseCSV returns at most limit rows that are not blank, and with an error those before it.
func parseCSV(name, text string, delimiter rune, spacedOut bool, limit int) (records []record, err error) {
	source := &rowSource{text: text}
	reader := csv.NewReader(source)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, spacedOut
	for total := 0; len(records) < limit; {
		source.rowStart = int(reader.InputOffset())
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if source.stopped {
			return records, tooLong(name, source.rowNumber())
		}
		if len(cells) > MaxColumns {
			return records, tooWide(name, source.rowNumber())
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return records, invalid("%s, row %d: %w", name, bad.StartLine, bad.Err).
				WithHint(`put quotes around a value that holds one, and double it, as in "5"" disk"`)
		} else if err != nil {
			return records, err
		}
		if filled(cells) == 0 {
			continue
		}
		if total += len(cells); total > MaxCells+MaxColumns {
			return records, tooLarge(name, MaxCells, "cells")
		}
		for i, cell := range cells {
			cells[i] = output.Unguard(cell)
		}
		line, _ := reader.FieldPos(0)
		records = append(records, record{line, cells})
	}
	return records, nil
}
