package output

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-fluig/go-fluig/fluig"
)

// What a sheet can hold.
const (
	MaxSheetRows   = 1 << 20 // the header included
	maxSheetCols   = 1 << 14
	maxCellLength  = 1<<15 - 1
	maxSheetName   = 31
	sheetNamespace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	xmlHeader      = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
)

// Workbook streams an XLSX file, one sheet after another. Only Close makes it a file that opens.
type Workbook struct {
	out     *bufio.Writer
	archive *zip.Writer
	sheets  []string
}

// NewWorkbook starts an XLSX file.
func NewWorkbook(w io.Writer) *Workbook {
	b := &Workbook{out: bufio.NewWriterSize(w, 64<<10)}
	b.archive = zip.NewWriter(b.out)
	var deflater *flate.Writer
	// Compressing is most of the work. The default level takes three times as long, for a file a quarter smaller.
	b.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (_ io.WriteCloser, err error) {
		if deflater == nil {
			deflater, err = flate.NewWriter(w, flate.BestSpeed)
		} else {
			deflater.Reset(w)
		}
		return deflater, err
	})
	return b
}

// Add prints result as [Write] does, into a new sheet. A name that XLSX does not allow, or that
// is taken, is changed to a similar one.
func (b *Workbook) Add(name string, result any, opts Options) error {
	opts.Format, opts.book, opts.sheet = XLSX, b, name
	return Write(io.Discard, result, opts)
}

func (b *Workbook) create(name string) (io.Writer, error) {
	// One date for every part gives the same bytes for the same rows.
	return b.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
}

func (b *Workbook) newSheet(name string, columns []string, opts Options) (*sheet, error) {
	if len(columns) > maxSheetCols {
		return nil, fluig.Errorf(fluig.ErrInvalid, "an XLSX sheet holds at most %d columns, not %d: use --format csv", maxSheetCols, len(columns))
	}
	name = b.freeName(name)
	b.sheets = append(b.sheets, name)
	w, err := b.create(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(b.sheets)))
	return newSheet(w, name, columns, opts), err
}

func (b *Workbook) freeName(name string) string {
	base := []rune(strings.Map(func(r rune) rune {
		if r < ' ' || utf16.RuneLen(r) != 1 || r > 0xFFFD || strings.ContainsRune(`:\/?*[]'`, r) {
			return '_'
		}
		return r
	}, name))
	taken := map[string]bool{"": true}
	for _, name := range b.sheets {
		taken[strings.ToLower(name)] = true
	}
	for n, suffix := 2, ""; ; n, suffix = n+1, "_"+strconv.Itoa(n) {
		name = string(base[:min(len(base), maxSheetName-len(suffix))]) + suffix
		if !taken[strings.ToLower(name)] {
			return name
		}
	}
}

// Close completes the file. It does not close the destination.
func (b *Workbook) Close() error {
	const (
		packages  = "http://schemas.openxmlformats.org/package/2006/"
		relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		override  = `<Override PartName="/xl/%s.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.%s+xml"/>`
		link      = `<Relationship Id="rId%d" Type="` + relations + `/%s" Target="%s.xml"/>`
	)
	types := fmt.Sprintf(override+override, "workbook", "sheet.main", "styles", "styles")
	links, sheets := fmt.Sprintf(link, len(b.sheets)+1, "styles", "styles"), ""
	for i, name := range b.sheets {
		part := fmt.Sprint("worksheets/sheet", i+1)
		types += fmt.Sprintf(override, part, "worksheet")
		links += fmt.Sprintf(link, i+1, "worksheet", part)
		sheets += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, html.EscapeString(name), i+1)
	}
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + packages + `content-types"><Default Extension="xml" ContentType="application/xml"/>` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` + types + `</Types>`},
		{"_rels/.rels", `<Relationships xmlns="` + packages + `relationships">` + fmt.Sprintf(link, 1, "officeDocument", "xl/workbook") + `</Relationships>`},
		{"xl/workbook.xml", `<workbook ` + sheetNamespace + ` xmlns:r="` + relations + `"><bookViews><workbookView/></bookViews><sheets>` + sheets + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", `<Relationships xmlns="` + packages + `relationships">` + links + `</Relationships>`},
		{"xl/styles.xml", styleSheet},
	} {
		w, err := b.create(part[0])
		if err == nil {
			_, err = io.WriteString(w, xmlHeader+part[1])
		}
		if err != nil {
			return err
		}
	}
	if err := b.archive.Close(); err != nil {
		return err
	}
	return b.out.Flush()
}

// The start of a cell in each style of [styleSheet]. Its number formats are built in, so they follow the reader's language.
const (
	plainCell  = `<c`
	headerCell = `<c s="1"`
	dateCell   = `<c s="2"`
	clockCell  = `<c s="3"`
	centsCell  = `<c s="4"`
)

const styleSheet = `<styleSheet ` + sheetNamespace + `>` +
	`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
	`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
	`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
	`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
	`<cellXfs count="5"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
	`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>` +
	`<xf numFmtId="14" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
	`<xf numFmtId="22" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>` +
	`<xf numFmtId="4" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>` +
	`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`

// singleSheet is a workbook that ends with its only sheet.
type singleSheet struct {
	*sheet
	book *Workbook
}

func newSheetWriter(w io.Writer, columns []string, opts Options) (RowWriter, error) {
	if opts.book != nil {
		return opts.book.newSheet(opts.sheet, columns, opts)
	}
	book := NewWorkbook(w)
	rows, err := book.newSheet("Data", columns, opts)
	return singleSheet{rows, book}, err
}

func (s singleSheet) Close() error {
	if err := s.sheet.Close(); err != nil {
		return err
	}
	return s.book.Close()
}
