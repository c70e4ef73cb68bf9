package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// stream builds Rows from JSON arrays, ending with failure if it is not nil.
func stream(columns []string, failure error, rows ...string) *Rows {
	return &Rows{
		Columns: func() []string { return columns },
		All: func(yield func([]jsontext.Value, error) bool) {
			for _, row := range rows {
				var cells []jsontext.Value
				for _, item := range children(jsontext.Value(row)) {
					cells = append(cells, item.value)
				}
				if !yield(cells, nil) {
					return
				}
			}
			if failure != nil {
				yield(nil, failure)
			}
		},
	}
}

func render(t *testing.T, result any, opts Options) string {
	t.Helper()
	var buf bytes.Buffer
	if err := Write(&buf, result, opts); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

func TestWrite(t *testing.T) {
	rows := stream([]string{"id", "name"}, nil, `[9007199254740993,"São \"P\"; x"]`, `[-1.50]`)
	rows.Summary = func() map[string]any { return map[string]any{"warnings": []string{"<w>"}} }
	list := json.RawMessage(`{"total":2,"items":[{"z":1,"state":{"name":"Início"},"tags":["a","b"]},{"z":2,"late":true}]}`)
	record := json.RawMessage(`{"id":"a<b","code":"one\r\ntwo","owner":{"login":"ana"}}`)
	hostile := stream([]string{"a"}, nil, `["\u001b[2J`+"\u009b\u202e"+`"]`)
	const spelled = `\u001b[2J\u009b\u202e`

	for _, tt := range []struct {
		name   string
		result any
		opts   Options
		want   string
	}{
		{"rows as JSON", rows, Options{}, `{"columns":["id","name"],"values":[` + "\n" + `{"id":9007199254740993,"name":"São \"P\"; x"},` + "\n" + `{"id":-1.50,"name":null}` + "\n" + `],"total":2,"warnings":["<w>"]}` + "\n"},
		{"rows as lines", rows, Options{Format: JSONL}, `{"id":9007199254740993,"name":"São \"P\"; x"}` + "\n" + `{"id":-1.50,"name":null}` + "\n"},
		{"rows for Excel", rows, Options{Format: CSV, Delimiter: ';', BOM: true}, "\uFEFFid;name\n9007199254740993;\"São \"\"P\"\"; x\"\n-1.50;\n"},
		{"rows as a table", rows, Options{Terminal: true}, "id                name\n9007199254740993  São \"P\"; x\n-1.50\n"},
		{"narrow table", rows, Options{Terminal: true, Width: 28}, "id                name\n9007199254740993  São \"P\"; x\n-1.50\n"},
		{"a header is cut before a value", stream([]string{"processInstanceId", "name"}, nil, `[1,"Pedido de férias anuais"]`), Options{Terminal: true, Width: 37}, "processInst…  name\n1             Pedido de férias anuais\n"},
		{"rows through jq", rows, Options{JQ: ".values[0].id, .values[0].name, .warnings"}, "9007199254740993\nSão \"P\"; x\n[\"<w>\"]\n"},
		{"jq halts", rows, Options{JQ: ".total, halt, 1"}, "2\n"},
		{"no rows as JSON", stream([]string{"a"}, nil), Options{}, `{"columns":["a"],"values":[],"total":0}` + "\n"},
		{"no rows as CSV", stream([]string{"a"}, nil), Options{Format: CSV}, "a\n"},
		{"nested cell on one line", stream([]string{"a"}, nil, "[{\n\"b\": 1}]"), Options{Format: JSONL}, `{"a":{"b":1}}` + "\n"},
		{"list as a table", list, Options{Format: Table, List: "items", Columns: []string{"state.name", "tags", "z"}}, "state.name  tags  z\nInício      a, b  1\n                  2\n"},
		{"list as CSV", list, Options{Format: CSV, List: "items", Columns: []string{"z"}}, "z,state.name,tags,late\n1,Início,a | b,\n2,,,true\n"},
		{"list as lines", list, Options{Format: JSONL, List: "items"}, `{"z":1,"state":{"name":"Início"},"tags":["a","b"]}` + "\n" + `{"z":2,"late":true}` + "\n"},
		{"nil list", map[string][]any{"items": nil}, Options{Format: CSV, List: "items", Columns: []string{"z"}}, "z\n"},
		{"array of strings", []string{"a", "b"}, Options{Format: Table}, "value\na\nb\n"},
		{"record as JSON", map[string]string{"id": "a<b"}, Options{}, "{\n  \"id\": \"a<b\"\n}\n"},
		{"record as pairs", record, Options{Format: Table}, "id           a<b\ncode         one\n             two\nowner.login  ana\n"},
		{"record narrowed", record, Options{Format: Table, Columns: []string{"owner.login"}}, "owner.login  ana\n"},
		{"record in place of a list", map[string]int{"a": 1, "b": 2}, Options{Format: Table, List: "items", Columns: []string{"a"}}, "a  1\nb  2\n"},
		{"record as CSV", record, Options{Format: CSV}, "id,code,owner.login\na<b,\"one\r\ntwo\",ana\n"},
		{"bare text", "hello", Options{Format: Table}, "hello\n"},
		{"controls in a piped table", hostile, Options{Format: Table}, "a\n" + spelled + "\n"},
		{"controls in CSV", hostile, Options{Format: CSV, Terminal: true}, "a\n" + spelled + "\n"},
		{"controls in lines", hostile, Options{Format: JSONL, Terminal: true}, `{"a":"` + spelled + "\"}\n"},
		{"controls through jq", hostile, Options{JQ: ".values[].a", Terminal: true}, spelled + "\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := render(t, tt.result, tt.opts); got != tt.want {
				t.Errorf("got\n%s\nwant\n%s", got, tt.want)
			}
		})
	}
}

func TestFailedStream(t *testing.T) {
	cut := errors.New("cut")
	for _, opts := range []Options{{Format: Table}, {Format: JSON}, {Format: JSONL}, {Format: CSV}, {Format: XLSX}, {JQ: "."}} {
		var early, late bytes.Buffer
		if err := Write(&early, stream([]string{"a"}, cut), opts); !errors.Is(err, cut) || early.Len() > 0 {
			t.Errorf("%+v, before any row: error %v, output %q", opts, err, &early)
		}
		if err := Write(&late, stream([]string{"a"}, cut, `[1]`), opts); !errors.Is(err, cut) {
			t.Errorf("%+v, after a row: error %v", opts, err)
		}
		if opts.Format == JSON && json.Valid(late.Bytes()) || opts.Format == XLSX && late.Len() > 0 {
			t.Errorf("%+v: %q passes for a whole answer", opts, &late)
		}
	}
}

func TestTableStreamsPastItsSample(t *testing.T) {
	var rows []string
	for i := range sampleRows * 11 {
		rows = append(rows, fmt.Sprintf(`[%d,"x"]`, i))
	}
	got := render(t, stream([]string{"n", "s"}, nil, rows...), Options{Format: Table, Width: 80})
	if strings.Count(got, "\n") != len(rows)+1 || !strings.HasSuffix(got, "\n10999  x\n") {
		t.Errorf("%d lines, ending %q", strings.Count(got, "\n"), got[len(got)-30:])
	}
}

func TestRefusals(t *testing.T) {
	for want, opts := range map[string]Options{
		`unknown format "xml"`: {Format: "xml"},
		"--out":                {Format: XLSX, Terminal: true},
		"cannot separate":      {Format: CSV, Delimiter: '"'},
		"unexpected":           {JQ: ".a |"},
		"not defined":          {JQ: "nothing(1)"},
		"drop one":             {JQ: ".", Format: CSV},
	} {
		if err := opts.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
	var buf bytes.Buffer
	if err := Write(&buf, 1, Options{JQ: ".a"}); err == nil {
		t.Error("a jq error was dropped")
	}
	if err := Write(&buf, stream([]string{"a"}, nil, `[1,2]`), Options{}); err == nil {
		t.Error("a cell without a column was dropped")
	}
}
