package dataset_test

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestParseFilter(t *testing.T) {
	for text, want := range map[string][4]string{
		"uf=SP":                         {"uf", "eq", "SP"},
		" uf = 'SP' ":                   {"uf", "eq", "SP"},
		"uf==SP":                        {"uf", "eq", "SP"},
		"uf=":                           {"uf", "eq", ""},
		`note=" a "`:                    {"note", "eq", " a "},
		"url=a?b=c contains d":          {"url", "eq", "a?b=c contains d"},
		"metadata#active!=false":        {"metadata#active", "ne", "false"},
		"uf <> SP":                      {"uf", "ne", "SP"},
		"nome~D'Ávila":                  {"nome", "contains", "D'Ávila"},
		"Razão Social CONTAINS a=b":     {"Razão Social", "contains", "a=b"},
		"nome starts with Ana":          {"nome", "starts", "Ana"},
		"nome^=Ana":                     {"nome", "starts", "Ana"},
		"mail ends .br":                 {"mail", "ends", ".br"},
		"mail$=.br":                     {"mail", "ends", ".br"},
		"n between 1.5..2.5":            {"n", "between", "1.5", "2.5"},
		"n between 'a and b' AND 'c d'": {"n", "between", "a and b", "c d"},
	} {
		got, err := dataset.ParseFilter(text)
		if err != nil || [4]string{got.Field, string(got.Op), got.Value, got.To} != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"uf": "no comparison", "=SP": "no field", "total>10": `no ">"`, "total<=10": `no "<"`, "total=>1": `no "=>"`,
		"nome not contains a": `no "not"`, "nome~": "needs some text", "n between 1": "both ends", "n between '' and 2": "both ends",
	} {
		_, err := dataset.ParseFilter(text)
		testkit.WantError(t, err, fluig.ErrInvalid, want)
	}
}

func TestQuotedValuesSurviveParsing(t *testing.T) {
	spellings := map[string]dataset.Op{
		"=": dataset.Equals, " != ": dataset.NotEquals, "~": dataset.Contains, " contains ": dataset.Contains,
		"^=": dataset.Starts, " starts ": dataset.Starts, "$=": dataset.Ends, " ENDS ": dataset.Ends, " between ": dataset.Between,
	}
	values := rapid.OneOf(rapid.StringN(1, -1, -1), rapid.StringMatching(`(=|~|!=| and |\.\.| between |'| |a)+`))
	rapid.Check(t, func(t *rapid.T) {
		field, value := rapid.StringMatching(`[a-zA-Zçã][\w.#]*`).Draw(t, "field"), values.Draw(t, "value")
		for spelling, op := range spellings {
			want := dataset.Filter{Field: field, Op: op, Value: value}
			text := field + spelling + `"` + value + `"`
			if op == dataset.Between {
				want.Value, want.To = strings.ReplaceAll(value, `"`, "x"), value
				text = field + spelling + `"` + want.Value + `" and "` + value + `"`
			}
			if got, err := dataset.ParseFilter(text); err != nil || got != want {
				t.Fatalf("%s: got %+v, %v", text, got, err)
			}
		}
	})
}

func FuzzParseFilter(f *testing.F) {
	for _, seed := range []string{"uf=SP", "a between '1' and \"2\"", "nome starts with São", "a!=", "a between '"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := dataset.ParseFilter(text)
		if err != nil {
			if !errors.Is(err, fluig.ErrInvalid) {
				t.Fatalf("%q: %v", text, err)
			}
			return
		}
		if got.Field == "" || !strings.HasPrefix(strings.TrimSpace(text), got.Field) || !strings.Contains(text, got.Value) || !strings.Contains(text, got.To) {
			t.Fatalf("%q: %+v holds text that was not given", text, got)
		}
	})
}
