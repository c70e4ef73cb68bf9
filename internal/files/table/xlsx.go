package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/internal/files/xlsx"
)

// englishNumber is how package xlsx displays an amount. A mask with literal dots, such as a CPF's, does not match.
var englishNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\d.,]*(\d{1,3}(,\d{3})+|\d*)(\.\d+)?(E[+-]\d+)?[^\d.,]*$`)
})

type workbook struct {
	*xlsx.Book
	name    string
	english bool
}

func readWorkbook(name string, data []byte, opts Options) (Table, error) {
	book, err := openWorkbook(name, data, opts.English)
	if err != nil {
		return Table{}, err
	}
	var (
		records []record
		hidden  int
		used    []string
	)
	for _, sheet := range book.Sheets {
		if !strings.EqualFold(sheet.Name, opts.Sheet) && (opts.Sheet != "" || sheet.Hidden) {
			continue
		}
		found, foundHidden, err := book.records(sheet)
		if err != nil {
			return Table{}, err
		}
		if len(found) == 0 {
			continue
		}
		if used = append(used, sheet.Name); len(used) == 1 {
			records, hidden = found, foundHidden
		} else if !opts.FirstSheet {
			return Table{}, invalid("%s has several sheets with data", name).WithHint("choose one with --sheet: %s", book.sheetNames())
		}
	}
	if len(used) == 0 && opts.Sheet != "" {
		return Table{}, invalid("%s has no sheet %q with data", name, opts.Sheet).WithHint("its sheets are: %s", book.sheetNames())
	}
	t, err := fromRecords(name, records, opts.Known)
	if len(used) > 0 {
		t.Sheet, t.OtherSheets = used[0], used[1:]
	}
	if hidden > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%s: hidden or filtered rows count like any other, and there are %d", name, hidden))
	}
	return t, err
}

func openWorkbook(name string, data []byte, english bool) (workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return workbook{}, invalid("%s is not a whole XLSX workbook: %w", name, err)
	}
	var size uint64
	for _, file := range archive.File { // reading fails on a file that is longer than it says
		if size += min(file.UncompressedSize64, MaxUnzipped+1); size > MaxUnzipped {
			return workbook{}, tooLarge(name, MaxUnzipped>>20, "MiB when unzipped")
		}
	}
	shortDate := "dd/mm/yyyy"
	if english {
		shortDate = "m/d/yyyy"
	}
	book, err := xlsx.Open(archive, shortDate)
	if err != nil {
		return workbook{}, invalid("%s is not an XLSX workbook: %w", name, err)
	}
	return workbook{book, name, english}, nil
}

func (b workbook) sheetNames() string {
	var names []string
	for _, sheet := range b.Sheets {
		names = append(names, sheet.Name)
	}
	return strings.Join(names, ", ")
}

func (b workbook) records(sheet xlsx.Sheet) (records []record, hidden int, _ error) {
	total := 0
	for cell, err := range b.Cells(sheet) {
		if err != nil {
			return nil, 0, invalid("%s: %w", b.name, err)
		}
		text, err := b.displayed(cell)
		switch {
		case err != nil:
			return nil, 0, err
		case cell.Column > MaxColumns:
			return nil, 0, tooWide(b.name, cell.Row)
		case len(records) > 0 && records[len(records)-1].number == cell.Row:
		case IsBlank(text):
			continue
		case len(records) == MaxRows+headerSearch:
			return nil, 0, tooLarge(b.name, MaxRows, "rows")
		default:
			if records = append(records, record{number: cell.Row}); cell.Hidden {
				hidden++
			}
		}
		row := &records[len(records)-1]
		added := max(cell.Column-len(row.cells), 0)
		if total += max(added, 1); total > MaxCells+MaxColumns {
			return nil, 0, tooLarge(b.name, MaxCells, "cells")
		}
		row.cells = append(row.cells, make([]string, added)...)
		row.cells[cell.Column-1] = text
	}
	return records, hidden, nil
}

// displayed gives a number the marks of the user's Excel, and refuses a formula that has no result.
func (b workbook) displayed(cell xlsx.Cell) (string, error) {
	switch {
	case cell.Kind == xlsx.Error:
		return "", invalid("%s, row %d: cell %s shows the error %s", b.name, cell.Row, cell.Address(), cell.Text)
	case cell.Kind == xlsx.Uncalculated:
		return "", invalid("%s, row %d: the formula in %s was never calculated", b.name, cell.Row, cell.Address()).WithHint("open the workbook in Excel and save it")
	case cell.Kind == xlsx.Number && !b.english && strings.ContainsAny(cell.Text, ".,") && englishNumber().MatchString(cell.Text):
		return strings.Map(swapMarks, cell.Text), nil
	}
	return cell.Text, nil
}

func swapMarks(r rune) rune {
	if r == '.' || r == ',' {
		return '.' + ',' - r
	}
	return r
}
