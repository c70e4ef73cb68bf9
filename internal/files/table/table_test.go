package table_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/table"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "6")
	os.Exit(m.Run())
}

func known(name string) bool {
	return slices.Contains([]string{"codigo", "valor", "data"}, strings.ToLower(name))
}

// show gives each row's number and its cells in the order of the columns.
func show(t table.Table) (text string) {
	for _, row := range t.Rows {
		text += fmt.Sprint(row.Number)
		for _, column := range t.Columns {
			if cell, given := row.Cells[column]; given {
				text += fmt.Sprintf(" %s=%s", column, cell)
			}
		}
		text += "\n"
	}
	return text
}

func wantRefusal(t *testing.T, data []byte, opts table.Options, phrase string) {
	t.Helper()
	if _, err := table.Read("f", data, opts); fluig.CodeOf(err) != fluig.ErrInvalid || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want a refusal with %q", err, phrase)
	}
}

func TestTextFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, text, want string }{
		{"semicolons", "codigo;valor\n007;1.234,56\n", "2 codigo=007 valor=1.234,56\n"},
		{"commas", "codigo,valor\n007,\"1.234,56\"\n", "2 codigo=007 valor=1.234,56\n"},
		{"a space after each separator", "codigo, valor\n007, \" 1,5\"\n", "2 codigo=007 valor= 1,5\n"},
		{"tabs", "codigo\tvalor\n007\t1,5; 2\n", "2 codigo=007 valor=1,5; 2\n"},
		{"as Excel saves", "\uFEFFsep=;\r\nPedidos, de março;;\r\n;;\r\n Codigo ;VALOR;\r\n007;1,50;\r\n\r\n;;\r\n8;;\r\n", "5 Codigo=007 VALOR=1,50\n8 Codigo=8 VALOR=\n"},
		{"one column of amounts", "valor\n1.234,56\n2,00\n", "2 valor=1.234,56\n3 valor=2,00\n"},
		{"carriage returns", "codigo;data\r1;31/12/2026\r", "2 codigo=1 data=31/12/2026\n"},
		{"spaces and line breaks stay", "codigo;valor\n\" a\nb\"; c \n1;2", "2 codigo= a\nb valor= c \n4 codigo=1 valor=2\n"},
		{"a guarded formula", "codigo;valor\n'=1+1;'d'água\n", "2 codigo==1+1 valor='d'água\n"},
		{"UTF-16", "\xff\xfev\x00a\x00l\x00o\x00r\x00\n\x00\xe7\x00", "2 valor=ç\n"},
		{"JSON Lines", "{\"valor\":1.50,\"codigo\":\"'=1\"}\r\n\n{\"data\":true,\"valor\":null}\n{}\n", "1 valor=1.50 codigo='=1\n3 data=true\n"},
	} {
		for _, opts := range []table.Options{{Known: known}, {}} {
			if got, err := table.Read("f", []byte(c.text), opts); err != nil || show(got) != c.want {
				t.Errorf("%s: got %q, %v; want %q", c.name, show(got), err, c.want)
			}
		}
	}
}

func TestKnownNamesFindTheHeader(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"Pedidos\n\nvalor\n1,5\n", "Pedidos;março\nGerado por;Compras\nvalor;\n1,5;\n"} {
		if got, err := table.Read("f", []byte(text), table.Options{Known: known}); err != nil || show(got) != "4 valor=1,5\n" || len(got.Warnings) != 1 {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for text, phrase := range map[string]string{
		" \n;;\n":                           "is empty",
		"codigo,valor\n1,2,50\n":            `row 2: "50" is in column 3`,
		"codigo;valor\n1;\"2\n3;4\n":        "row 2: extraneous or missing",
		"codigo;codigo\n1;2\n":              "two columns",
		"codigo;valor\n1;2\nTotal: 1\n":     "row 3 has no ';'",
		"codigo;valor\n1;2\ncodigo;valor\n": "row 3 repeats the header",
		"codigo\nA\xe7o\n":                  "line 2: not valid UTF-8",
		"[ {\"a\":1} ]":                     "JSON array",
		"{\"a\":1}\n{\"a\":[1]}":            `row 2: "a" is an object or an array`,
		"{\"a\":1,\"a\":2}":                 "row 1 is not one JSON object",
		"\xD0\xCF\x11\xE0":                  "old XLS",
		"PK\x03\x04":                        "not a whole XLSX",
	} {
		wantRefusal(t, []byte(text), table.Options{Known: known}, phrase)
	}
	wantRefusal(t, []byte("valor\n1\n"), table.Options{Sheet: "a"}, "not a workbook")
}

func TestLimits(t *testing.T) {
	t.Parallel()
	if got, err := table.Read("f", []byte("valor\n"+strings.Repeat("1\n", table.MaxRows)), table.Options{}); err != nil || len(got.Rows) != table.MaxRows {
		t.Errorf("got %d rows, %v", len(got.Rows), err)
	}
	wantRefusal(t, []byte("valor\n"+strings.Repeat("1\n", table.MaxRows+1)), table.Options{}, "more than 100000 rows")
	wantRefusal(t, []byte(strings.Repeat("{\"a\":1}\n", table.MaxRows+1)), table.Options{}, "more than 100000 rows")
	wantRefusal(t, []byte(strings.Repeat("a;", table.MaxColumns)+"a\n"), table.Options{}, "more than 2000 columns")
	long := strings.Repeat("x", table.MaxRowBytes+8192)
	for text, phrase := range map[string]string{
		"valor\n\n" + long: "row 3 is longer than 2 MiB",
		"valor\n\"" + strings.ReplaceAll(long, "xx", "x\n") + `"`: "row 2 is longer than 2 MiB",
		`{"valor":"` + long + `"}`:                                "row 1 is longer than 2 MiB",
		"codigo;valor\n1" + strings.Repeat(";", table.MaxColumns): "row 2 has more than 2000 columns",
	} {
		wantRefusal(t, []byte(text), table.Options{Known: known}, phrase)
	}
	wantRefusal(t, edited(t, workbook(t, func(f *excelize.File) {
		_ = f.SetSheetCol("Sheet1", "A1", &[]any{"valor", 1})
	}), "A2", ">"+strings.Repeat("<v>1</v></c><c>", 150_000)), table.Options{}, "row 2 has more than 2000 columns")
	wantRefusal(t, make([]byte, table.MaxBytes+1), table.Options{}, "more than 64 MiB")

	var large bytes.Buffer
	archive := zip.NewWriter(&large)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: table.MaxUnzipped + 1})
	_ = archive.Close()
	wantRefusal(t, large.Bytes(), table.Options{}, "128 MiB when unzipped")
}

func workbook(t *testing.T, fill func(*excelize.File)) []byte {
	file := excelize.NewFile()
	fill(file)
	data, err := file.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestWorkbookCellsArriveAsDisplayed(t *testing.T) {
	t.Parallel()
	cells := []struct {
		value           any
		style           excelize.Style
		brazil, english string
	}{
		{1234.56, excelize.Style{NumFmt: 4}, "1.234,56", "1,234.56"},
		{1234.5, excelize.Style{CustomNumFmt: new(`"R$" #,##0.00`)}, "R$ 1.234,50", "R$ 1,234.50"},
		{0.5, excelize.Style{}, "0,5", "0.5"},
		{0.125, excelize.Style{NumFmt: 10}, "12,50%", "12.50%"},
		{7, excelize.Style{CustomNumFmt: new("00000")}, "00007", "00007"},
		{12345678000195, excelize.Style{}, "12345678000195", "12345678000195"},
		{1234567890, excelize.Style{CustomNumFmt: new(`000\.000\.000\-00`)}, "012.345.678-90", "012.345.678-90"},
		{46387, excelize.Style{NumFmt: 14}, "31/12/2026", "12/31/2026"},
		{"1.01", excelize.Style{}, "1.01", "1.01"},
		{"#1", excelize.Style{}, "#1", "#1"},
	}
	data := workbook(t, func(f *excelize.File) {
		_ = f.SetCellValue("Sheet1", "A1", "Pedidos")
		_ = f.SetSheetRow("Sheet1", "B3", &[]string{"valor", "codigo"})
		for i, c := range cells {
			cell := fmt.Sprint("B", i+4)
			style, _ := f.NewStyle(&c.style)
			_, _ = f.SetCellValue("Sheet1", cell, c.value), f.SetCellStyle("Sheet1", cell, cell, style)
		}
		_ = f.SetRowVisible("Sheet1", 5, false)
	})
	for _, english := range []bool{false, true} {
		got, err := table.Read("f", data, table.Options{English: english})
		if err != nil || len(got.Rows) != len(cells) || !strings.Contains(fmt.Sprint(got.Warnings), "there are 1") {
			t.Fatalf("got %+v, %v", got, err)
		}
		for i, c := range cells {
			if want := map[bool]string{false: c.brazil, true: c.english}[english]; got.Rows[i].Cells["valor"] != want || got.Rows[i].Number != i+4 {
				t.Errorf("got %+v, want %s", got.Rows[i], want)
			}
		}
	}
}

func TestWorkbookRefusals(t *testing.T) {
	t.Parallel()
	two := workbook(t, func(f *excelize.File) {
		_, _ = f.NewSheet("Abril")
		_, _ = f.SetSheetCol("Sheet1", "A1", &[]string{"valor", "1"}), f.SetSheetCol("Abril", "A1", &[]string{"valor", "2"})
	})
	wantRefusal(t, two, table.Options{}, "several sheets")
	wantRefusal(t, two, table.Options{Sheet: "Maio"}, `no sheet "Maio"`)
	if got, err := table.Read("f", two, table.Options{Sheet: "abril"}); err != nil || show(got) != "2 valor=2\n" {
		t.Errorf("got %q, %v", show(got), err)
	}
	for _, cell := range []string{"A2", "B2"} {
		wantRefusal(t, edited(t, workbook(t, func(f *excelize.File) {
			_, _ = f.SetSheetRow("Sheet1", "A1", &[]string{"valor", "codigo"}), f.SetSheetRow("Sheet1", "A2", &[]int{1, 2})
		}), cell, `><f>1+1</f>`), table.Options{}, cell+" was never calculated")
	}
	wantRefusal(t, edited(t, workbook(t, func(f *excelize.File) {
		_ = f.SetSheetCol("Sheet1", "A1", &[]any{"valor", 1})
	}), "A2", ` t="e"><v>#N/A</v>`), table.Options{}, "A2 shows the error #N/A")
}

// edited replaces what follows a cell's address in the XML of the first sheet.
func edited(t *testing.T, data []byte, cell, content string) []byte {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, file := range archive.File {
		var text bytes.Buffer
		r, _ := file.Open()
		_, _ = text.ReadFrom(r)
		w, _ := writer.Create(file.Name)
		if before, rest, found := strings.Cut(text.String(), `<c r="`+cell+`"`); found {
			fmt.Fprint(w, before, `<c r="`+cell+`"`, content, rest[strings.Index(rest, "</c>"):])
		} else {
			_, _ = text.WriteTo(w)
		}
	}
	_ = writer.Close()
	return out.Bytes()
}

// What the product writes, such as a file of failed rows, it reads back unchanged.
func TestOutputReadsBack(t *testing.T) {
	t.Parallel()
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("'=+-@ \t\n\";,|.01aç{#")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		columns := []string{"codigo", "valor", "data"}[:rapid.IntRange(1, 3).Draw(t, "columns")]
		opts := rapid.SampledFrom([]output.Options{{Format: output.CSV}, {Format: output.CSV, Delimiter: ';', BOM: true},
			{Format: output.CSV, Delimiter: '\t'}, {Format: output.JSONL}, {Format: output.XLSX}}).Draw(t, "format")
		if len(columns) == 1 && opts.Format == output.CSV { // its separator cannot be seen, and is taken for a semicolon
			opts.Delimiter = ';'
		}
		var (
			data bytes.Buffer
			want []map[string]string
		)
		writer, _ := output.NewRowWriter(&data, columns, opts)
		for _, cells := range rapid.SliceOfN(rapid.SliceOfN(cell, len(columns), len(columns)), 1, 5).Draw(t, "rows") {
			row, values := map[string]string{}, []jsontext.Value{}
			for i, text := range cells {
				row[columns[i]], values = text, append(values, output.Text(text))
			}
			if _ = writer.WriteRow(values); !table.IsBlank(strings.Join(cells, "")) {
				want = append(want, row)
			}
		}
		_ = writer.Close()
		got, err := table.Read("f", data.Bytes(), table.Options{Known: known})
		if err != nil || !slices.EqualFunc(got.Rows, want, func(a table.Row, b map[string]string) bool { return maps.Equal(a.Cells, b) }) {
			t.Fatalf("got %+v, %v; want %q", got.Rows, err, want)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"sep=;\nvalor;data\n1;\"2\"\n", "{\"valor\":1}\n", "t\n\ncodigo,valor\n'=1,2"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := table.Read("f", data, table.Options{Known: known})
		if err != nil && fluig.CodeOf(err) != fluig.ErrInvalid {
			t.Fatalf("%v is not a refusal", err)
		}
		if !slices.IsSortedFunc(got.Rows, func(a, b table.Row) int { return a.Number - b.Number }) {
			t.Fatalf("the rows are out of order: %+v", got.Rows)
		}
	})
}
