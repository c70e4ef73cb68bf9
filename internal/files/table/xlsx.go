package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"
)

// englishNumber is how the library displays an amount. A mask with literal dots, such as a CPF's, does not match.
var englishNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\d.,]*(\d{1,3}(,\d{3})+|\d*)(\.\d+)?(E[+-]\d+)?[^\d.,]*$`)
})

type workbook struct {
	*excelize.File
	name    string
	english bool
}

func readWorkbook(name string, data []byte, opts Options) (Table, error) {
	book, err := openWorkbook(name, data, opts.English)
	if err != nil {
		return Table{}, err
	}
	defer book.Close()
	var (
		records []record
		hidden  int
		used    []string
	)
	for _, sheet := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(sheet); !strings.EqualFold(sheet, opts.Sheet) && (opts.Sheet != "" || !visible) {
			continue
		}
		found, foundHidden, err := book.records(sheet)
		if err != nil {
			return Table{}, err
		}
		if len(found) > 0 {
			records, hidden, used = found, foundHidden, append(used, sheet)
		}
		if len(used) > 1 {
			return Table{}, invalid("%s has several sheets with data", name).WithHint("choose one with --sheet: %s", strings.Join(book.GetSheetList(), ", "))
		}
	}
	if len(used) == 0 && opts.Sheet != "" {
		return Table{}, invalid("%s has no sheet %q with data", name, opts.Sheet).WithHint("its sheets are: %s", strings.Join(book.GetSheetList(), ", "))
	}
	t, err := fromRecords(name, records, opts.Known)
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
		if file.UncompressedSize64 > MaxRowBytes && strings.HasPrefix(file.Name, "xl/worksheets/") {
			if err := checkRowWidths(name, file); err != nil {
				return workbook{}, err
			}
		}
	}
	opts := excelize.Options{UnzipSizeLimit: MaxUnzipped, UnzipXMLSizeLimit: MaxUnzipped, ShortDatePattern: "dd/mm/yyyy"}
	if english {
		opts.ShortDatePattern = "m/d/yyyy"
	}
	file, err := excelize.OpenReader(bytes.NewReader(data), opts)
	if err != nil {
		return workbook{}, invalid("%s is not an XLSX workbook: %w", name, err)
	}
	return workbook{file, name, english}, nil
}

// checkRowWidths refuses a row that no spreadsheet can have, which the library would parse whole.
func checkRowWidths(name string, sheet *zip.File) error {
	content, err := sheet.Open()
	if err != nil {
		return invalid("%s is not a whole XLSX workbook: %w", name, err)
	}
	defer content.Close()
	tags := bufio.NewReaderSize(content, 64<<10)
	for row, cells := 0, 0; ; {
		switch tag, err := tags.ReadSlice('<'); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return invalid("%s is not a whole XLSX workbook: %w", name, err)
		case bytes.HasPrefix(tag, []byte("row ")), bytes.HasPrefix(tag, []byte("row>")):
			row, cells = row+1, 0
		case len(tag) > 1 && tag[0] == 'c' && (tag[1] == ' ' || tag[1] == '>' || tag[1] == '/'):
			if cells++; cells > excelize.MaxColumns {
				return tooWide(name, row)
			}
		}
	}
}

func (b workbook) records(sheet string) (records []record, hidden int, err error) {
	rows, err := b.Rows(sheet)
	if err != nil {
		return nil, 0, invalid("%s: %w", b.name, err)
	}
	defer rows.Close()
	for number, total := 1, 0; rows.Next(); number++ {
		isHidden := rows.GetRowOpts().Hidden
		cells, err := rows.Columns()
		if err != nil {
			return nil, 0, invalid("%s, row %d: %w", b.name, number, err)
		}
		if total += len(cells); total > MaxCells+MaxColumns {
			return nil, 0, tooLarge(b.name, MaxCells, "cells")
		}
		if filled(cells) == 0 {
			continue
		}
		if records = append(records, record{number, cells}); len(records) > MaxRows+headerSearch {
			return nil, 0, tooLarge(b.name, MaxRows, "rows")
		}
		if isHidden {
			hidden++
		}
	}
	if err := rows.Error(); err != nil {
		return nil, 0, invalid("%s: %w", b.name, err)
	}
	for _, r := range records { // after the limits, as this loads the sheet whole
		for i := range r.cells {
			if r.cells[i], err = b.displayed(sheet, i+1, r.number, r.cells[i]); err != nil {
				return nil, 0, err
			}
		}
	}
	return records, hidden, nil
}

// displayed gives a number the marks of the user's Excel, and refuses a formula that has no result.
func (b workbook) displayed(sheet string, column, row int, text string) (string, error) {
	mayBeAmount := !b.english && strings.ContainsAny(text, ".,") && englishNumber().MatchString(text)
	if !mayBeAmount && text != "" && text[0] != '#' {
		return text, nil
	}
	cell, _ := excelize.CoordinatesToCellName(column, row) // GetCellType refuses a bad one
	kind, err := b.GetCellType(sheet, cell)
	numeric := kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber
	switch {
	case err != nil:
		return "", invalid("%s, row %d: %w", b.name, row, err)
	case kind == excelize.CellTypeError:
		return "", invalid("%s, row %d: cell %s shows the error %s", b.name, row, cell, text)
	case numeric && mayBeAmount:
		return strings.NewReplacer(".", ",", ",", ".").Replace(text), nil
	case numeric && text == "":
		if formula, _ := b.GetCellFormula(sheet, cell); formula != "" {
			return "", invalid("%s, row %d: the formula in %s was never calculated", b.name, row, cell).WithHint("open the workbook in Excel and save it")
		}
	}
	return text, nil
}
