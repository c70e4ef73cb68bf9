package output

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

func TestCSVFormulas(t *testing.T) {
	for cell, want := range map[string]string{
		`"=1+1"`: `'=1+1`, `"@SUM(A1)"`: `'@SUM(A1)`, `"+A1"`: `'+A1`, `"-2+3"`: `'-2+3`, `"-e1"`: `'-e1`,
		`"\t=1"`: "'\t=1", `"\u003d1"`: `'=1`, `"=a;b"`: `"'=a;b"`,
		`-12.5`: `-12.5`, `-1e-7`: `-1e-7`, `"-1.234,56"`: `-1.234,56`, `"-"`: `-`, `"007"`: `007`, `"a=b"`: `a=b`, `""`: `""`,
	} {
		got := render(t, stream([]string{"=h"}, nil, "["+cell+"]"), Options{Format: CSV, Delimiter: ';'})
		if got != "'=h\n"+want+"\n" {
			t.Errorf("%s: got %q, want %q", cell, got, want)
		}
	}
}

func TestCSVReadsBack(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("abcdefgh1é,;|§\t\"\\\n=-@ "))))
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 4).Draw(t, "width")
		want := rapid.SliceOfN(rapid.SliceOfN(texts, width, width), 1, 4).Draw(t, "rows")
		delimiter := rapid.SampledFrom([]rune(",;|\t§")).Draw(t, "delimiter")

		var buf bytes.Buffer
		out, err := NewRowWriter(&buf, want[0], Options{Format: CSV, Delimiter: delimiter})
		if err != nil {
			t.Fatal(err)
		}
		for _, texts := range want[1:] {
			var row []jsontext.Value
			for _, text := range texts {
				row = append(row, Text(text))
			}
			if err := out.WriteRow(row); err != nil {
				t.Fatal(err)
			}
		}
		if err := out.Close(); err != nil {
			t.Fatal(err)
		}

		for _, texts := range want {
			for i, text := range texts {
				if looksLikeFormula([]byte(text)) {
					text = "'" + text
				}
				texts[i] = strings.ReplaceAll(text, "\r\n", "\n") // as encoding/csv reads it
			}
		}
		reader := csv.NewReader(&buf)
		reader.Comma = delimiter
		if got, err := reader.ReadAll(); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}

func TestTerminalGetsNoControlsAndTheSameJSON(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		want := rapid.String().Draw(rt, "text") + rapid.SampledFrom([]string{"", "\x1b", "\r", "\x7f", "\u009b"}).Draw(rt, "control")
		for _, format := range []Format{Table, JSON, JSONL, CSV} {
			got := render(t, map[string]string{"a": want}, Options{Format: format, Terminal: true})
			if strings.ContainsFunc(got, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 }) {
				rt.Fatalf("%s: control code in %q", format, got)
			}
			var back map[string]string
			if format == JSON && (json.Unmarshal([]byte(got), &back) != nil || back["a"] != want) {
				rt.Fatalf("%q does not read back as %q", got, want)
			}
		}
	})
}

func openWorkbook(t *testing.T, content string) *excelize.File {
	t.Helper()
	file, err := excelize.OpenReader(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestXLSXCells(t *testing.T) {
	const text, number = excelize.CellTypeInlineString, excelize.CellTypeUnset
	for _, tt := range []struct {
		cell, want string
		kind       excelize.CellType
	}{
		{`"007"`, "007", text}, {`"=1+1"`, "=1+1", text}, {`" <São> & \n"`, " <São> & \n", text}, {`"_x0041_"`, "_x0041_", text},
		{`-12.50`, "-12.50", number}, {`0`, "0", number}, {`123456789012345`, "123456789012345", number},
		{`9007199254740993`, "9007199254740993", text}, {`1e999`, "1e999", text}, {`1e-999`, "1e-999", text},
		{`true`, "1", excelize.CellTypeBool}, {`null`, "", excelize.CellTypeUnset},
	} {
		file := openWorkbook(t, render(t, stream([]string{"a"}, nil, "["+tt.cell+"]"), Options{Format: XLSX}))
		got, _ := file.GetCellValue("Data", "A2", excelize.Options{RawCellValue: true})
		kind, _ := file.GetCellType("Data", "A2")
		formula, _ := file.GetCellFormula("Data", "A2")
		if got != tt.want || kind != tt.kind || formula != "" {
			t.Errorf("%s: got %q of type %d, formula %q", tt.cell, got, kind, formula)
		}
	}
}

func TestWorkbookNamesSheets(t *testing.T) {
	var buf bytes.Buffer
	book := NewWorkbook(&buf)
	long := strings.Repeat("ç", 40)
	for i, name := range []string{"items/2026", long, strings.ToUpper(long)} {
		if err := book.Add(name, stream([]string{"n"}, nil, [][]string{{`["a"]`, `["d"]`}, {`["b"]`}, {`["c"]`}}[i]...), Options{}); err != nil {
			t.Fatal(err)
		}
	}
	if err := book.Close(); err != nil {
		t.Fatal(err)
	}

	file := openWorkbook(t, buf.String())
	got := map[string][][]string{}
	for _, name := range file.GetSheetList() {
		got[name], _ = file.GetRows(name)
	}
	want := map[string][][]string{
		"items_2026":                   {{"n"}, {"a"}, {"d"}},
		strings.Repeat("ç", 31):        {{"n"}, {"b"}},
		strings.Repeat("Ç", 29) + "_2": {{"n"}, {"c"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestXLSXLimits(t *testing.T) {
	rows := newSheet(io.Discard, "Data", []string{"note"}, Options{})
	if rows.maxRows = 3; rows.drain() != nil {
		t.Fatal("the header was refused")
	}
	for _, step := range []struct{ text, want string }{
		{strings.Repeat("é", excelize.TotalCellChars), ""},
		{strings.Repeat("😀", excelize.TotalCellChars/2+1), `column "note" has more in row 3`},
		{"", "at most 3 rows"},
	} {
		err := rows.WriteRow([]jsontext.Value{Text(step.text)})
		if (err == nil) != (step.want == "") || err != nil && !strings.Contains(err.Error(), step.want) {
			t.Errorf("got %v, want %q", err, step.want)
		}
	}
	if _, err := NewRowWriter(io.Discard, make([]string, excelize.MaxColumns+1), Options{Format: XLSX}); err == nil {
		t.Error("too many columns were accepted")
	}
}

func TestXLSXKeepsEveryText(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"_x", "0041", "_", "\x1b", "\r", "\n", " ", "<&>", "é", "\uFFFF"})).Draw(t, "parts"), "")
	}))
	rapid.Check(t, func(rt *rapid.T) {
		want, notes := "."+texts.Draw(rt, "text"), 0
		file := openWorkbook(t, render(t, map[string]string{"a": want}, Options{Format: XLSX, Note: func(string) { notes++ }}))
		unholdable := strings.ContainsFunc(want, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r", r) || r == 0xFFFE || r == 0xFFFF })
		if got, _ := file.GetCellValue("Data", "A2"); got != want || unholdable != (notes == 1) {
			rt.Fatalf("got %q and %d notes, want %q", got, notes, want)
		}
	})
}

func TestTypedCells(t *testing.T) {
	for _, c := range []struct{ column, cells, csv, raw string }{
		{"valor", `"1.234,56" "-0,50" "R$ 12,00" ""`, "1234,56 -0,50 12,00 \"\"", "1234.56 -0.50 12.00 "},
		{"valor", `"1,234.56" 2.5 "7"`, "1234,56 2,5 7", "1234.56 2.5 7"},
		{"dia", `"31/12/2026" "2026-03-01" "-"`, "2026-12-31 2026-03-01 -", "46387 46082 -"},
		{"hora", `"2026-03-01T15:00:00Z" "01/03/2026 18:00"`, "2026-03-01 12:00:00 2026-03-01 18:00:00", "46082.5 46082.75"},
		{"ambiguous", `"1.234" "2.500"`, "1.234 2.500", "1.234 2.500"},
		{"zeros", `"10" "007"`, "10 007", "10 007"},
		{"long", `"1.5" "12345678000195"`, "1.5 12345678000195", "1.5 12345678000195"},
		{"american", `"01/02/2026" "12/31/2026"`, "01/02/2026 12/31/2026", "01/02/2026 12/31/2026"},
		{"codigo", `"1.10"`, "1.10", "1.10"},
		{"kept", `"1.10"`, "1.10", "1.10"},
	} {
		var rows []string
		for _, cell := range children(jsontext.Value("[" + c.cells + "]")) {
			rows = append(rows, "["+string(cell.value)+"]")
		}
		opts := Options{Format: CSV, Typed: true, DecimalComma: true}
		if c.column == "kept" {
			opts.KeepText = []string{"KEPT"}
		}
		if got := strings.ReplaceAll(render(t, stream([]string{c.column}, nil, rows...), opts), "\n", " "); got != c.column+" "+c.csv+" " {
			t.Errorf("CSV: got %q, want %q", got, c.csv)
		}
		opts.Format = XLSX
		file := openWorkbook(t, render(t, stream([]string{c.column}, nil, rows...), opts))
		var got []string
		for i := range rows {
			value, _ := file.GetCellValue("Data", fmt.Sprint("A", i+2), excelize.Options{RawCellValue: true})
			got = append(got, value)
		}
		if panes, _ := file.GetPanes("Data"); strings.Join(got, " ") != c.raw || !panes.Freeze {
			t.Errorf("XLSX: got %q, want %q; frozen: %t", got, c.raw, panes.Freeze)
		}
	}
}
