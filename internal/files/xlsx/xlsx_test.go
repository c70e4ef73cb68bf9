package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

func TestFormats(t *testing.T) {
	const accounting = `_-"R$"\ * #,##0.00_-;\-"R$"\ * #,##0.00_-;_-"R$"\ * "-"??_-;_-@_-`
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"", 0.30000000000000004, "0.3"}, {"General", 12345678000195, "12345678000195"}, {"@", -1.5, "-1.5"}, {"", 1e21, "1E+21"},
		{"0.00", 1.005, "1.01"}, {"0.00", -0.001, "0.00"}, {"#,##0.00", -1234567.895, "-1,234,567.90"}, {"#.##", 7, "7"}, {"#.##", 0.5, "0.5"},
		{"0.0%", 0.1255, "12.6%"}, {"0.00E+00", 99.999, "1.00E+02"}, {`#,##0.0,,"M"`, 2500000, "2.5M"}, {"# ?/?", 0.5, "0.5"}, {";;;", 7, "7"},
		{accounting, 0, " R$ 0.00 "}, {accounting, -12, "-R$ 12.00 "}, {`[$R$-416]\ #,##0.00;[Red](0)`, -3, "(3)"},
		{`00"."000"."000"/"0000"-"00`, 1234567000195, "01.234.567/0001-95"}, {`[<=99999999]0000\-0000;\(00\)\ 0000\-0000`, 1134567890, "(11) 3456-7890"},
		{"DD/MM/YYYY HH:MM:SS", 46387.999999, "01/01/2027 00:00:00"}, {`[$-416]d\ "de"\ mmmm;@`, 46082, "1 de março"}, {"h:mm AM/PM", 0.5, "12:00 PM"},
		{"[h]:mm", 1.5, "36:00"}, {"mm:ss.0", 61.5 / 86400, "01:01.5"}, {"dd/mm/yyyy", 0, "00/01/1900"}, {"dd/mm/yyyy", 1e10, "10000000000"},
	} {
		if got := parseFormat(c.code).show(c.value, (&Book{}).dayZero()); got != c.want {
			t.Errorf("%v as %s: got %q, want %q", c.value, c.code, got, c.want)
		}
	}
}

func TestAnyFormatShowsAnyNumber(t *testing.T) {
	pieces := strings.Fields(`0 # ? . , % E+ ; " \ _ * [ ] [h] [<0] [$-416] y mmm m d h s AM/PM / @ İ ç General`)
	rapid.Check(t, func(t *rapid.T) {
		code := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 9).Draw(t, "code"), "")
		if text := parseFormat(code).show(rapid.Float64().Draw(t, "value"), (&Book{}).dayZero()); len(text) > 1000 {
			t.Fatalf("%d bytes", len(text))
		}
	})
}

func cellsOf(t *testing.T, data []byte) (text string) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	book, err := Open(archive, "dd/mm/yyyy")
	if err != nil {
		t.Fatal(err)
	}
	for cell, err := range book.Cells(book.Sheets[0]) {
		if err != nil {
			return text + err.Error()
		}
		text += fmt.Sprintf("%s=%s ", cell.Address(), cell.Text)
	}
	return text
}

func TestAgreesWithAnotherReader(t *testing.T) {
	file, want := excelize.NewFile(), ""
	for i, id := range []int{0, 1, 2, 3, 4, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 22, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 49} {
		style, _ := file.NewStyle(&excelize.Style{NumFmt: id})
		for column, value := range []float64{7, 46387.75, 1234.5625} {
			cell, _ := excelize.CoordinatesToCellName(26+column, i+1)
			_, _ = file.SetCellValue("Sheet1", cell, value), file.SetCellStyle("Sheet1", cell, cell, style)
		}
	}
	data, _ := file.WriteToBuffer()
	file, _ = excelize.OpenReader(bytes.NewReader(data.Bytes()), excelize.Options{ShortDatePattern: "dd/mm/yyyy"})
	rows, _ := file.GetRows("Sheet1")
	for i, row := range rows {
		want += fmt.Sprintf("Z%d=%s AA%[1]d=%[3]s AB%[1]d=%[4]s ", i+1, row[25], row[26], row[27])
	}
	if got := cellsOf(t, data.Bytes()); got != want || len(rows) == 0 {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Other programs use prefixes, whole paths, runs of text, ISO dates and the calendar of 1904.
func TestWorkbookOfAnotherProgram(t *testing.T) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"_rels/.rels":           `<R><Relationship Id="a" Type="x/officeDocument" Target="/b/Book.xml"/></R>`,
		"b/book.xml":            `<x:workbook xmlns:x="x" xmlns:r="r"><x:workbookPr date1904="1"/><x:sheets><x:sheet name="Um" r:id="s"/></x:sheets></x:workbook>`,
		"b/_rels/book.xml.rels": `<R><Relationship Id="s" Type="x/worksheet" Target="../s.xml"/><Relationship Id="t" Type="x/sharedStrings" Target="t.xml"/><Relationship Id="u" Type="x/styles" Target="u.xml"/></R>`,
		"b/t.xml":               `<sst><si><r><t>a_x000D_</t></r> <r><t>_x005F_x0041_</t></r><rPh><t>no</t></rPh></si></sst>`,
		"b/u.xml":               `<s><cellXfs><xf/><xf numFmtId="14"/></cellXfs></s>`,
		"s.xml": `<x:w xmlns:x="x"><x:row><x:c t="s"><x:v>0</x:v></x:c><x:c/><x:c s="1"><x:v>1</x:v></x:c></x:row><x:row r="4"><x:c r="B4" t="d" s="1"><x:v>2026-12-31T00:00:00</x:v></x:c>` +
			`<x:c t="b"><x:v>1</x:v></x:c><x:c t="str"><x:f>""</x:f><x:v/></x:c><x:c t="s"><x:v>1</x:v></x:c></x:row></x:w>`,
	} {
		w, _ := archive.Create(name)
		fmt.Fprint(w, content)
	}
	_ = archive.Close()
	want := "A1=a\r_x0041_ C1=02/01/1904 B4=31/12/2026 C4=TRUE s.xml: cell E4 names a text that the workbook lacks"
	if got := cellsOf(t, data.Bytes()); got != want {
		t.Errorf("got %q", got)
	}
}
