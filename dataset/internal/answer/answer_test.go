package answer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// table is a Sink that keeps everything, a null cell as "".
type table struct {
	columns []string
	rows    [][]string
}

func (t *table) Columns(names []string) error { t.columns = names; return nil }

func (t *table) Row(cells []jsontext.Value) error {
	row := []string{}
	for _, cell := range cells {
		row = append(row, string(cell))
	}
	t.rows = append(t.rows, row)
	return nil
}

func TestDecode(t *testing.T) {
	for _, tt := range []struct{ name, body, want string }{
		{"plain", `{"columns":["a","b"],"values":[{"b":1.50,"a":"x"},{"a":null},{}]}`, `[a b] [["x" 1.50] [ ] [ ]] found`},
		{"values first", `{"values":[{"b":1,"a":2}],"columns":["a","b"]}`, `[a b] [[2 1]] found`},
		{"no columns", `{"columns":null,"values":[{"b":1},{"a":2}]}`, `[b a] [[1 ] [ 2]] found`},
		{"wrapped", `{"message":null,"content":{"x":[1],"columns":["a"],"values":[{"a":{"b":[]}}]}}`, `[a] [[{"b":[]}]] found`},
		{"no rows", `{"columns":["a"],"values":[]}`, `[a] [] found`},
		{"no rows or columns", `{"columns":[],"values":[]}`, `[] [] found`},
		{"null rows", `{"values":null,"columns":["a"]}`, `[a] [] found`},
		{"names in another case or escaped", `{"columns":["é","B","B"],"values":[{"\u00e9":1,"b":2}]}`, `[é B] [[1 2]] found`},
		{"stray member", `{"columns":["a"],"values":[{"a":1,"z":2},{"z":3}]}`, `[a] [[1] []] found strays[z]`},
		{"missing", `{"columns":null,"values":null}`, `[] [] null`},
		{"missing, wrapped", `{"content":{},"message":null}`, `[] [] null`},
		{"refusal", `{"content":null,"message":{"message":"no"}}`, `[] [] {"message":"no"}`},
		{"something else", `{"columns":["a"]}`, `[] []`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var got table
			summary, err := Decode(iotest.OneByteReader(strings.NewReader(tt.body)), &got)
			if err != nil {
				t.Fatal(err)
			}
			text := fmt.Sprint(got.columns, got.rows)
			if summary.Found {
				text += " found"
			}
			if summary.Null {
				text += " null"
			}
			if summary.Strays != nil {
				text += fmt.Sprint(" strays", summary.Strays)
			}
			if text = strings.TrimSpace(text + " " + string(summary.Message)); text != tt.want {
				t.Errorf("got  %s\nwant %s", text, tt.want)
			}
		})
	}
}

func TestDecodeRefuses(t *testing.T) {
	const head = `{"columns":["a"],"values":`
	for _, body := range []string{
		`<html>`, `[]`, `{"columns":[1]}`, head + `7}`, head + `[[1]]}`, head + `[{"a":1},]}`, head + `[{"a":1,}]}`,
		head + `[{"a":01}]}`, head + `[{"a":"\x"}]}`, head + "[{\"a\":\"S\xe3o\"}]}", head + `[]}{}`, head + `[],"values":[]}`,
	} {
		if _, err := Decode(strings.NewReader(body), &table{}); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	const body = `{"columns":["a","b"],"values":[{"a":"ã€\n\u00e9","b":-1.5e+3},{"a":true,"b":[null]}]}`
	for n := range len(body) {
		if _, err := Decode(strings.NewReader(body[:n]), &table{}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut after %s: got %v", body[:n], err)
		}
	}
	reset := errors.New("connection reset")
	if _, err := Decode(io.MultiReader(strings.NewReader(body), iotest.ErrReader(reset)), &table{}); !errors.Is(err, reset) {
		t.Errorf("failure after the last brace: got %v", err)
	}
}

func TestLargeValuesBeforeColumns(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	cell := `"` + strings.Repeat("x", 3*windowSize) + `"`
	count := 2*spoolMemory/len(cell) + 1
	body := `{"values":[` + strings.Repeat(`{"a":`+cell+`},`, count) + `{"a":1}],"columns":["a"]}`

	var got table
	if _, err := Decode(strings.NewReader(body), &got); err != nil {
		t.Fatal(err)
	}
	if len(got.rows) != count+1 || got.rows[count-1][0] != cell || got.rows[count][0] != "1" {
		t.Errorf("got %d rows, want %d intact", len(got.rows), count+1)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

// pieces returns at most size bytes a read.
type pieces struct {
	r    io.Reader
	size int
}

func (p pieces) Read(b []byte) (int, error) { return p.r.Read(b[:min(len(b), p.size)]) }

func TestAnyTableInAnyLayout(t *testing.T) {
	quote := func(s string) string { text, _ := json.Marshal(s); return string(text) }
	cells := rapid.OneOf(
		rapid.Map(rapid.String(), quote),
		rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,5})?([eE][+-]?[0-9]{1,3})?`),
		rapid.SampledFrom([]string{"", "true", "false", `[1, {"a":"]"}]`, `"\ud83d"`}),
	)
	rapid.Check(t, func(t *rapid.T) {
		space := func() string { return rapid.SampledFrom([]string{"", "", "", " ", "\r\n\t"}).Draw(t, "space") }
		want := table{columns: rapid.SliceOfNDistinct(rapid.String(), 1, 5, rapid.ID).Draw(t, "columns")}
		var rows []string
		for range rapid.IntRange(0, 6).Draw(t, "rows") {
			var row, members []string
			for _, name := range want.columns {
				cell := cells.Draw(t, "cell")
				row = append(row, cell)
				if cell == "" && rapid.Bool().Draw(t, "absent") {
					continue
				} else if cell == "" {
					cell = "null"
				}
				members = append(members, space()+quote(name)+space()+":"+space()+cell+space())
			}
			want.rows = append(want.rows, row)
			rows = append(rows, space()+"{"+strings.Join(rapid.Permutation(members).Draw(t, "order"), ",")+"}"+space())
		}
		columns, _ := json.Marshal(want.columns)
		parts := []string{`"columns":` + string(columns), `"values":[` + strings.Join(rows, ",") + "]", `"other":1`}
		body := "{" + strings.Join(rapid.Permutation(parts).Draw(t, "parts"), ",") + "}" + space()

		var got table
		_, err := Decode(pieces{strings.NewReader(body), rapid.IntRange(1, 200).Draw(t, "read size")}, &got)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngot %q, %v\nwant %q", body, got, err, want)
		}
	})
}

// agreeWithJSONText checks that the scanner accepts a cell exactly when jsontext does.
func agreeWithJSONText(t interface{ Fatalf(string, ...any) }, text []byte) {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	want := utf8.Valid(text) && jsontext.Value(text).IsValid(lenient...)

	padded := append(bytes.Clone(text), ' ')
	end := scanValue(padded, skipSpace(padded, 0))
	if got := end >= 0 && skipSpace(padded, end) == len(padded); got != want {
		t.Fatalf("cell %q: accepted %v, jsontext %v", text, got, want)
	}

	var whole, bytewise table
	_, err := Decode(bytes.NewReader(text), &whole)
	if err == nil && !want {
		t.Fatalf("answer %q: accepted, but it is not JSON", text)
	}
	_, bytewiseErr := Decode(iotest.OneByteReader(bytes.NewReader(text)), &bytewise)
	if (err == nil) != (bytewiseErr == nil) || !reflect.DeepEqual(whole, bytewise) {
		t.Fatalf("answer %q depends on how it is read: %v, %v", text, err, bytewiseErr)
	}
}

func TestScannerAgreesWithJSONText(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		`"`, `"`, `\`, `\u`, `00e9`, `d83d`, "n", "abcdefg", "é", "€", "\xc3", "\xed\xa0\x80", "\x1f", "\x7f", "#", "!", " ",
		"-", "+", "0", "12", ".", "e", "null", "tru", "true", "[", "]", "{", "}", ",", ":",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(fragments, 0, 6).Draw(t, "text"), "")
		for _, frame := range []string{`%s`, `"%s"`, `"%s and some more"`, `{"columns":["a"],"values":[{"a":1},{"a":%s}]}`} {
			agreeWithJSONText(t, fmt.Appendf(nil, frame, text))
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"columns":["a","b"],"values":[{"a":"São\n\u00e9","b":-1.5e3},{"b":null,"a":[true]}]}`))
	f.Add([]byte(`{"content":{"values":[{"a":1}],"columns":["a"]},"message":null}`))
	f.Add([]byte(`"a string longer than one word, with ã and \" in it"`))
	f.Add([]byte(`-0.10E+2`))
	f.Fuzz(func(t *testing.T, text []byte) { agreeWithJSONText(t, text) })
}

type discard struct{}

func (discard) Columns([]string) error     { return nil }
func (discard) Row([]jsontext.Value) error { return nil }

func sample(rows int) []byte {
	const row = `{"id":1234567,"name":"Comércio de Peças São João Ltda","uf":"SP","active":true,"note":null,"email":"compras@example.com"}`
	return []byte(`{"columns":["id","name","uf","active","note","email"],"values":[` + strings.Repeat(row+",", rows) + row + "]}")
}

func TestRowsCostNoAllocation(t *testing.T) {
	allocations := func(rows int) float64 {
		body := sample(rows)
		return testing.AllocsPerRun(3, func() { _, _ = Decode(bytes.NewReader(body), discard{}) })
	}
	if few, many := allocations(1), allocations(20_000); many > few+5 {
		t.Errorf("%v allocations for one row, %v for 20,000", few, many)
	}
}

func BenchmarkDecode(b *testing.B) {
	body := sample(100_000)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if _, err := Decode(bytes.NewReader(body), discard{}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkJSONText does the least that a decoder built on jsontext would: it reads each name and
// cell, and neither finds the cell's column nor keeps it.
func BenchmarkJSONText(b *testing.B) {
	body := sample(100_000)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		// Hiding the reader's type makes it stream, as it must from a server.
		decoder := jsontext.NewDecoder(struct{ io.Reader }{bytes.NewReader(body)}, jsontext.AllowDuplicateNames(true))
		var err error
		for err == nil {
			if decoder.PeekKind() == '"' {
				_, err = decoder.ReadValue()
			} else {
				_, err = decoder.ReadToken()
			}
		}
		if !errors.Is(err, io.EOF) {
			b.Fatal(err)
		}
	}
}
