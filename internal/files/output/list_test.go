package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

type person struct {
	Code string `json:"code"`
	Name string `json:"name,omitempty"`
}

type job struct {
	ID     int               `json:"processInstanceId"`
	People []person          `json:"people,omitempty"`
	Owner  *person           `json:"owner,omitempty"`
	Start  *time.Time        `json:"startDate,omitempty"`
	Fields map[string]string `json:"fields,omitempty"`
}

type jobs struct {
	Items   []job `json:"items"`
	HasNext bool  `json:"hasNext"`
	stream  *Stream
}

func (j *jobs) Stream() *Stream { return j.stream }

// streamed yields the items, calling after once each is taken, and only then knows HasNext.
func streamed(items []job, failure error, after func()) *jobs {
	j := &jobs{}
	j.stream = &Stream{Row: reflect.TypeFor[job](), Open: len(items) > 0 && items[len(items)-1].Fields != nil, Items: func(yield func(any, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
			after()
		}
		if j.HasNext = true; failure != nil {
			yield(nil, failure)
		}
	}}
	return j
}

func TestListsPrintAlikeHeldOrStreamed(t *testing.T) {
	const header = "processInstanceId,people,owner.code,owner.name,startDate,people.code,people.name"
	some := []job{{ID: 1, People: []person{{"a", "Ana"}, {Code: "b"}}}, {ID: 2, Owner: &person{"c", "Cris"}, Fields: map[string]string{"uf": "SP"}}}
	for _, c := range []struct {
		items []job
		opts  Options
		want  string
	}{
		{[]job{}, Options{Format: CSV}, header + "\n"},
		{[]job{{ID: 1}}, Options{Format: CSV}, header + "\n1,,,,,,\n"},
		{some, Options{Format: CSV}, header + ",fields.uf\n1,Ana | b,,,,a | b,Ana | ,\n2,,c,Cris,,,,SP\n"},
		{some, Options{Format: CSV, Chosen: []string{"FIELDS.UF", "request", "owner"}}, "fields.uf,processInstanceId,owner.code,owner.name\n,1,,\nSP,2,c,Cris\n"},
		{some, Options{Format: JSONL, Chosen: []string{"people"}}, `{"people":[{"code":"a","name":"Ana"},{"code":"b"}]}` + "\n" + `{"people":null}` + "\n"},
		{some, Options{JQ: "[.items[], .hasNext]", Chosen: []string{"owner.code"}}, `[{"owner.code":null},{"owner.code":"c"},true]` + "\n"},
		{some, Options{JQEach: ".processInstanceId, .owner.name // empty"}, "1\n2\nCris\n"},
		{some, Options{JQEach: "select(.owner) | {id: .processInstanceId, uf: .fields.uf}", Format: CSV}, "id,uf\n2,SP\n"},
		{some, Options{JQEach: ".processInstanceId", Format: JSON}, "[\n  1,\n  2\n]\n"},
		{[]job{}, Options{}, "{\n  \"items\": [],\n  \"hasNext\": true\n}\n"},
		{some, Options{}, render(t, jobs{Items: some, HasNext: true}, Options{})},
	} {
		c.opts.List = "items"
		for _, result := range []*jobs{{Items: c.items, HasNext: true}, streamed(c.items, nil, func() {})} {
			if got := render(t, result, c.opts); got != c.want {
				t.Errorf("%+v, streamed %t: got\n%s\nwant\n%s", c.opts, result.stream != nil, got, c.want)
			}
		}
	}
	if err := Write(new(bytes.Buffer), jobs{}, Options{List: "items", Chosen: []string{"nobody"}}); err == nil {
		t.Error("an unknown column was accepted")
	}
}

func TestStreamPrintsBeforeItEndsAndNeverLooksWhole(t *testing.T) {
	cut := errors.New("cut")
	many := make([]job, 3000)
	for i := range many {
		many[i].Owner = &person{Name: strings.Repeat("x", 200)}
	}
	for _, opts := range []Options{{}, {Format: JSONL}, {Format: CSV}, {Format: Table}, {JQEach: "."}} {
		var out bytes.Buffer
		early := 0
		opts.List = "items"
		err := Write(&out, streamed(many, cut, func() { early = out.Len() }), opts)
		if !errors.Is(err, cut) || early == 0 || json.Valid(out.Bytes()) {
			t.Errorf("%+v: error %v, %d bytes before the end", opts, err, early)
		}
	}
}

func TestSpoolReturnsItsLines(t *testing.T) {
	var spool Spool
	defer spool.Close()
	want := []string{"", "a", strings.Repeat("b", batchSize), "c"}
	for _, line := range want {
		if err := spool.WriteLine([]byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for line, err := range spool.Lines() {
		got = append(got, string(line))
		if err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(got, want) || spool.file == nil {
		t.Errorf("got %d lines", len(got))
	}
}

func TestTerminalTable(t *testing.T) {
	start := time.Date(time.Now().Year(), 3, 11, 9, 30, 0, 0, time.Local).UTC()
	list := jobs{Items: []job{{ID: 1234567890123, Start: &start, Owner: &person{"Pool:Group:Compras e suprimentos", "Maria Aparecida dos Santos Oliveira"}}}}
	for width, want := range map[int]string{
		100: "Request        Owner code                        Owner                                Started\n" +
			"1234567890123  Pool:Group:Compras e suprimentos  Maria Aparecida dos Santos Oliveira  11 Mar 09:30\n",
		72: "Request        Owner code                        Owner\n1234567890123  Pool:Group:Compras e suprimentos  Maria Aparecida dos Sa…\n",
		20: "Request\n1234567890123\nno room for owner.code, owner.name: choose with --columns, or use --format csv",
	} {
		note := ""
		got := render(t, list, Options{Terminal: true, Width: width, List: "items", Spare: []string{"startDate"},
			Columns: []string{"processInstanceId", "owner.code", "owner.name", "startDate"}, Note: func(text string) { note = text }})
		if got+note != want {
			t.Errorf("at %d: got\n%s%s\nwant\n%s", width, got, note, want)
		}
	}
}

func TestLargeJQInputPointsToEach(t *testing.T) {
	for size, want := range map[int]int{100: 0, largeJQInput: 1} {
		notes := 0
		doc := watchedBuffer{note: func(string) { notes++ }}
		for range 3 {
			_, _ = doc.Write(make([]byte, size/2))
		}
		if notes != want {
			t.Errorf("%d notes for %d bytes", notes, size)
		}
	}
}

func TestDecodeAgreesWithEncodingJSON(t *testing.T) {
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		texts := rapid.StringOf(rapid.RuneFrom([]rune("a\"\\{}[],: é\n")))
		kinds := []*rapid.Generator[any]{texts.AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil), rapid.Map(rapid.Int(), func(n int) any { return json.Number(fmt.Sprint(n)) })}
		if depth > 0 {
			kinds = append(kinds, rapid.SliceOfN(value(depth-1), 0, 3).AsAny(), rapid.MapOfN(texts, value(depth-1), 0, 3).AsAny())
		}
		return rapid.OneOf(kinds...)
	}
	rapid.Check(t, func(t *rapid.T) {
		doc, _ := json.MarshalIndent(value(3).Draw(t, "value"), "", rapid.SampledFrom([]string{"", " "}).Draw(t, "indent"))
		if again, _ := json.Marshal(decode(doc)); string(again) != string(appendJSON(nil, jsontext.Value(doc))) {
			t.Fatalf("%s became %s", doc, again)
		}
	})
}
