package dataset_test

import (
	"fmt"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestScan(t *testing.T) {
	type Key struct {
		ID int64 `dataset:"metadata#id"`
	}
	type item struct {
		Key
		Name    string
		Active  bool
		Count   uint8
		Price   *float64
		Note    *string
		Updated fluig.Time
		Local   string `dataset:"-"`
	}
	f := newFixture(t)
	f.reply(searchRoute, http.StatusOK, `{"columns":["metadata#id","NAME","active","count","price","note","updated"],"values":[
		{"metadata#id":9007199254740993,"NAME":1.50,"active":"true","count":"7.0","price":"2.5","note":"","updated":1000},
		{"metadata#id":"008","active":false,"count":"","price":"","note":null}]}`)
	got, err := fluig.Collect(dataset.Scan[item](f.Run(t.Context(), "ds", dataset.Query{})))
	if err != nil {
		t.Fatal(err)
	}
	want := []item{{Key: Key{9007199254740993}, Name: "1.50", Active: true, Count: 7, Price: new(2.5), Note: new("")}, {Key: Key{8}}}
	if err := want[0].Updated.UnmarshalText([]byte("1970-01-01T00:00:01Z")); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestScanRefuses(t *testing.T) {
	f := newFixture(t)
	f.reply(searchRoute, http.StatusOK, `{"columns":["a","b"],"values":[{"a":"1.000","b":300}]}`)
	rows, err := fluig.Collect(f.Run(t.Context(), "ds", dataset.Query{}).Rows())
	if err != nil {
		t.Fatal(err)
	}
	for message, dst := range map[string]any{
		`cannot hold "1.000"`:      &struct{ A int }{},
		"out of range":             &struct{ B int8 }{},
		`no column "C"`:            &struct{ C string }{},
		"not a type that Scan":     &struct{ A []int }{},
		"needs a pointer":          struct{}{},
		"into structs, not string": new(""),
	} {
		testkit.WantError(t, rows[0].Scan(dst), fluig.ErrInvalid, message)
	}
	if _, found := rows[0].Value("c"); found {
		t.Error("found a column that is not there")
	}
}

func TestScanBrazilianValues(t *testing.T) {
	type item struct {
		Valor float64
		Total int `dataset:"qtd,br"`
		Dia   time.Time
		Hora  *fluig.Time
	}
	scan := func(rows string) ([]item, error) {
		f := newFixture(t)
		f.reply(searchRoute, http.StatusOK, `{"columns":["valor","qtd","dia","hora"],"values":[`+rows+`]}`)
		return fluig.Collect(dataset.Scan[item](f.Run(t.Context(), "ds", dataset.Query{})))
	}
	got, err := scan(`{"valor":"1.234,56","qtd":"1.000","dia":"31/12/2026","hora":"01/02/2026 08:30"},{"valor":"-R$ 0,50","qtd":1200,"dia":"2026-01-02"}`)
	testkit.NoError(t, err)
	const want = "1234.56 1000 2026-12-31T00:00:00-03:00 2026-02-01T08:30:00-03:00 -0.5 1200 2026-01-02T00:00:00-03:00"
	if text := fmt.Sprintf("%v %v %s %s %v %v %s", got[0].Valor, got[0].Total, got[0].Dia.Format(time.RFC3339), got[0].Hora.Format(time.RFC3339),
		got[1].Valor, got[1].Total, got[1].Dia.Format(time.RFC3339)); text != want {
		t.Errorf("got %s", text)
	}
	for _, rows := range []string{`{"valor":"1,234"}`, `{"valor":"1.234"},{"valor":"5,50"}`, `{"valor":"5,50"},{"valor":"1.234"}`,
		`{"valor":"1,234.56"}`, `{"qtd":"1,5"}`, `{"qtd":"1.5"}`, `{"dia":"12/31/2026"}`} {
		_, err := scan(rows)
		testkit.WantError(t, err, fluig.ErrInvalid, "cannot hold")
	}
}
