package dataset_test

import (
	"net/http"
	"reflect"
	"testing"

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
