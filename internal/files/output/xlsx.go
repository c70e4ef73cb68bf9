package output

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/xuri/excelize/v2"

	"github.com/go-fluig/go-fluig/fluig"
)

// exactDigits is how many digits of a number a spreadsheet keeps.
const exactDigits = 15

// Workbook prints an XLSX file whose sheets may be filled in any interleaving.
// Nothing reaches the destination before Close.
type Workbook struct {
	sheets []*sheet
	// Closures hold the excelize file. As a field of anything that is put in an
	// interface it would keep the formula engine, over 3 MiB, in the binary.
	open          func(*sheet) error
	save, discard func() error
}

// NewWorkbook starts an XLSX file. End it with Close or Abort.
func NewWorkbook(w io.Writer) *Workbook {
	file, b := excelize.NewFile(), &Workbook{}
	b.save, b.discard = func() error { return file.Write(w) }, file.Close
	b.open = func(s *sheet) (err error) {
		if len(b.sheets) == 0 {
			err = file.SetSheetName(file.GetSheetName(0), s.name)
		} else {
			_, err = file.NewSheet(s.name)
		}
		if err != nil {
			return err
		}
		stream, err := file.NewStreamWriter(s.name)
		if err != nil {
			return err
		}
		s.setRow, s.flush = stream.SetRow, stream.Flush
		return stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	}
	return b
}

// Sheet adds a sheet with a header row. A name that XLSX does not allow, or
// that is taken, is changed to a similar one. Ending a sheet is optional.
func (b *Workbook) Sheet(name string, columns []string) (RowWriter, error) {
	if len(columns) > excelize.MaxColumns {
		return nil, fluig.Errorf(fluig.ErrInvalid, "an XLSX sheet holds at most %d columns, not %d: use --format csv", excelize.MaxColumns, len(columns))
	}
	s := &sheet{name: b.freeName(name), columns: columns, maxRows: excelize.TotalRows}
	if err := b.open(s); err != nil {
		return nil, fmt.Errorf("add sheet %q: %w", name, err)
	}
	b.sheets = append(b.sheets, s)
	return s, s.writeHeader()
}

func (b *Workbook) freeName(name string) string {
	base := []rune(strings.Map(func(r rune) rune {
		if r < ' ' || r > 0xFFFD || strings.ContainsRune(`:\/?*[]'`, r) {
			return '_'
		}
		return r
	}, name))
	taken := map[string]bool{"": true}
	for _, s := range b.sheets {
		taken[strings.ToLower(s.name)] = true
	}
	for n, suffix := 2, ""; ; n, suffix = n+1, "_"+strconv.Itoa(n) {
		name = string(base[:min(len(base), excelize.MaxSheetNameLength-len(suffix))]) + suffix
		if !taken[strings.ToLower(name)] {
			return name
		}
	}
}

// Close writes the file. It does not close the destination.
func (b *Workbook) Close() error {
	defer b.Abort()
	for _, s := range b.sheets {
		if err := s.flush(); err != nil {
			return err
		}
	}
	return b.save()
}

// Abort removes the temporary files of large sheets. It is harmless after Close.
func (b *Workbook) Abort() { _ = b.discard() }

type sheet struct {
	name    string
	columns []string
	setRow  func(cell string, values []any, opts ...excelize.RowOpts) error
	flush   func() error
	rows    int
	maxRows int
	values  []any
}

func (s *sheet) writeHeader() error {
	header := make([]jsontext.Value, len(s.columns))
	for i, name := range s.columns {
		header[i] = Text(name)
	}
	return s.WriteRow(header)
}

func (s *sheet) WriteRow(row []jsontext.Value) error {
	if s.rows == s.maxRows {
		return fluig.Errorf(fluig.ErrInvalid, "an XLSX sheet holds at most %d rows, and %q has more: use --format csv, or ask for fewer rows", s.maxRows, s.name)
	}
	s.rows++
	s.values = s.values[:0]
	for i, column := range s.columns {
		value := sheetValue(cellAt(row, i))
		if text, ok := value.(string); ok && overflowsCell(text) {
			return fluig.Errorf(fluig.ErrInvalid, "an XLSX cell holds at most %d characters, and column %q has more in row %d: use --format csv, or leave that column out",
				excelize.TotalCellChars, column, s.rows)
		}
		s.values = append(s.values, value)
	}
	return s.setRow("A"+strconv.Itoa(s.rows), s.values)
}

func (*sheet) Close() error { return nil }

func (*sheet) Abort() {}

func overflowsCell(text string) bool {
	return len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars
}

// sheetValue keeps strings as text, and so too the numbers that a spreadsheet would round.
func sheetValue(cell jsontext.Value) any {
	switch cell.Kind() {
	case 0, 'n':
		return nil
	case 't', 'f':
		return cell.Kind() == 't'
	case '0':
		mantissa, _, _ := strings.Cut(strings.ToLower(string(cell)), "e")
		whole, fraction, _ := strings.Cut(mantissa, ".")
		digits := strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "-0")
		number, err := strconv.ParseFloat(string(cell), 64)
		if err == nil && len(digits) <= exactDigits && (number != 0 || digits == "") {
			return number
		}
	}
	return text(cell)
}

// singleSheet is a workbook that ends with its only sheet.
type singleSheet struct {
	RowWriter
	book *Workbook
}

func newSingleSheet(w io.Writer, columns []string) (RowWriter, error) {
	book := NewWorkbook(w)
	rows, err := book.Sheet("Data", columns)
	if err != nil {
		book.Abort()
		return nil, err
	}
	return singleSheet{rows, book}, nil
}

func (s singleSheet) Close() error { return s.book.Close() }

func (s singleSheet) Abort() { s.book.Abort() }
