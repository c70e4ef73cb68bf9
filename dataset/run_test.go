package dataset_test

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func where(t *testing.T, texts ...string) []dataset.Filter {
	t.Helper()
	var filters []dataset.Filter
	for _, text := range texts {
		filter, err := dataset.ParseFilter(text)
		if err != nil {
			t.Fatal(err)
		}
		filters = append(filters, filter)
	}
	return filters
}

// column joins one column of every row, and returns the error that ended them.
func column(result *dataset.Result, name string) (string, error) {
	var cells []string
	for row, err := range result.Rows() {
		if err != nil {
			return strings.Join(cells, " "), err
		}
		cells = append(cells, row.Text(name))
	}
	return strings.Join(cells, " "), nil
}

// tableOf is an answer with one column, "a".
func tableOf(cells ...string) string {
	rows := make([]string, len(cells))
	for i, cell := range cells {
		rows[i] = fmt.Sprintf(`{"a":%q}`, cell)
	}
	return `{"columns":["a"],"values":[` + strings.Join(rows, ",") + `]}`
}

func TestRunGolden(t *testing.T) {
	login := []string{"login"}
	for name, tt := range map[string]struct {
		id    string
		query dataset.Query
	}{
		"run_all":     {"ds_fornecedores", dataset.Query{}},
		"run_filters": {"colleague", dataset.Query{Fields: []string{"login", "colleagueName"}, Filters: where(t, "mail ends .example", "active!=false", "login between a and d"), Order: "login", Descending: true}},
		"run_any":     {"colleague", dataset.Query{Fields: login, Filters: where(t, "login starts ana", "colleagueName contains Araújo"), Any: true, Order: "login", Limit: 5}},
		"run_raw":     {"colleague", dataset.Query{Fields: login, Constraints: []dataset.Constraint{{Field: "login", Initial: "%a.%", Like: true, Type: "must_not"}, dataset.SQLLimit(2)}}},
		"run_empty":   {"colleague", dataset.Query{Fields: login, Filters: where(t, "mail!="), Order: "login", Descending: true, Limit: 2}},
		"run_pages":   {"colleague", dataset.Query{Fields: login, Order: "login", PageSize: 4}},
		"run_ignored": {"ds_produtos", dataset.Query{Fields: []string{"PRECO", "codigo", "cor"}, Filters: where(t, "descricao starts Chapa"), Limit: 2}},
		"run_phantom": {"ds_fornecedores", dataset.Query{Filters: where(t, "uf=AC")}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			result := f.Run(t.Context(), tt.id, tt.query)
			rows, err := fluig.Collect(result.Rows())
			if err != nil {
				t.Fatal(err)
			}
			f.kit.Golden(t, name, map[string]any{"columns": result.Columns(), "rows": rows, "warnings": result.Warnings(), "phantom": result.Phantom()})
		})
	}
}

func TestRunReturnsEveryRow(t *testing.T) {
	f := newFixture(t)
	for _, tt := range []struct {
		query          dataset.Query
		rows, requests int
	}{
		{dataset.Query{}, 750, 1},
		{dataset.Query{Post: true}, 750, 1},
		{dataset.Query{Post: true, Limit: 7}, 7, 1}, // the script ignores sqlLimit
		{dataset.Query{PageSize: 400}, 750, 2},
		{dataset.Query{PageSize: 375}, 750, 3}, // the third page is a phantom
		{dataset.Query{PageSize: 100, Limit: 200}, 200, 2},
		{dataset.Query{PageSize: 100, Limit: 150}, 150, 2},
	} {
		f.kit.Forget()
		result := f.Run(t.Context(), "ds_produtos", tt.query)
		rows, err := fluig.Collect(result.Rows())
		if err != nil || len(rows) != tt.rows || f.runs() != tt.requests {
			t.Fatalf("%+v: %d rows in %d requests, %v", tt.query, len(rows), f.runs(), err)
		}
		for i, row := range rows {
			if row.Text("codigo") != fmt.Sprintf("P%04d", i+1) {
				t.Fatalf("%+v: row %d is %s", tt.query, i+1, row.Text("codigo"))
			}
		}
		wantWarning(t, result.Warnings(), "")
	}
}

func TestRunStreams(t *testing.T) {
	f := newFixture(t)
	f.routes.HandleFunc(searchRoute, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `{"columns":["a"],"values":[`+strings.Repeat(`{"a":12345678901234567890.10},`, 100))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done() // the answer never ends
	})
	for row, err := range f.Run(t.Context(), "ds", dataset.Query{}).Rows() {
		if err != nil || row.Text("A") != "12345678901234567890.10" {
			t.Errorf("got %q, %v", row.Text("A"), err)
		}
		break
	}
}

func TestRunAnswers(t *testing.T) {
	paged, posted := dataset.Query{PageSize: 2}, dataset.Query{Post: true}
	for name, tt := range map[string]struct {
		query   dataset.Query
		bodies  []string
		rows    string
		code    fluig.Code
		message string // of the error, else of a warning
	}{
		"values before columns":  {bodies: []string{`{"values":[{"a":"1"}],"columns":["a"]}`}, rows: "1"},
		"cut between rows":       {bodies: []string{`{"columns":["a"],"values":[{"a":"1"},`}, rows: "1", code: fluig.ErrBadAnswer, message: "cut short"},
		"empty body":             {bodies: []string{``}, code: fluig.ErrBadAnswer, message: "cut short"},
		"not JSON":               {bodies: []string{`OK`}, code: fluig.ErrBadAnswer, message: "not the JSON"},
		"other JSON":             {bodies: []string{`{"items":[]}`}, code: fluig.ErrBadAnswer, message: "no table"},
		"stray member":           {bodies: []string{`{"columns":["a"],"values":[{"a":"1","b":2}]}`}, rows: "1", message: `under "b"`},
		"blank first row":        {bodies: []string{tableOf("", "2")}, rows: " 2"},
		"limit ignored":          {query: dataset.Query{Limit: 2}, bodies: []string{tableOf("1", "2", "3")}, rows: "1 2"},
		"fields ignored":         {query: dataset.Query{Fields: []string{"a"}}, bodies: []string{`{"columns":["b","a"],"values":[{"a":1,"b":2}]}`}, rows: "1", message: "ignored the list of fields"},
		"no such field":          {query: dataset.Query{Fields: []string{"b"}}, bodies: []string{tableOf("1")}, code: fluig.ErrInvalid, message: `no column "b": it returned "a"`},
		"refusal after rows":     {query: posted, bodies: []string{`{"content":` + tableOf("1") + `,"message":{"message":"Falhou"}}`}, rows: "1", code: fluig.ErrRefused, message: "Falhou"},
		"posted and maybe cut":   {query: posted, bodies: []string{tableOf(make([]string, 300)...)}, rows: strings.Repeat(" ", 299), message: "exactly 300"},
		"page size ignored":      {query: paged, bodies: []string{tableOf("1", "2", "3", "4", "5")}, rows: "1 2 3 4 5", message: "ignores the page size"},
		"answers capped at page": {query: paged, bodies: []string{tableOf("1", "2"), tableOf("3", "4"), tableOf()}, rows: "1 2 3 4"},
		"blank last row":         {query: paged, bodies: []string{tableOf("1", "2", ""), tableOf("")}, rows: "1 2 "},
		"page repeated":          {query: paged, bodies: []string{tableOf("1", "2", "3")}, rows: "1 2", code: fluig.ErrBadAnswer, message: "repeated a page"},
		"rows moved":             {query: paged, bodies: []string{tableOf("1", "2", "3"), tableOf("4")}, rows: "1 2", code: fluig.ErrBadAnswer, message: "moved"},
		"page grew":              {query: paged, bodies: []string{tableOf("1", "2", "3"), tableOf("3", "4", "5", "6")}, rows: "1 2", code: fluig.ErrBadAnswer, message: "more rows"},
		"columns changed":        {query: paged, bodies: []string{tableOf("1", "2", "3"), `{"columns":["b"],"values":[]}`}, rows: "1 2", code: fluig.ErrBadAnswer, message: "columns changed"},
		"gone between pages":     {query: paged, bodies: []string{tableOf("1", "2", "3"), `{"columns":null,"values":null}`}, rows: "1 2", code: fluig.ErrBadAnswer, message: "disappeared"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.reply(searchRoute, http.StatusOK, tt.bodies...)
			f.reply(postRoute, http.StatusOK, tt.bodies...)
			result := f.Run(t.Context(), "ds", tt.query)
			rows, err := column(result, "a")
			if rows != tt.rows || result.Phantom() {
				t.Errorf("got rows %q, phantom %v", rows, result.Phantom())
			}
			if tt.code != "" {
				testkit.WantError(t, err, tt.code, tt.message)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			wantWarning(t, result.Warnings(), tt.message)
		})
	}
}

func TestRunExplainsNull(t *testing.T) {
	f := newFixture(t)
	run := func(id string, q dataset.Query) error { _, err := column(f.Run(t.Context(), id, q), "a"); return err }
	f.server.AddDataset("ds_null", "function createDataset() { return null; }")
	if _, err := f.SetActive(t.Context(), "ds_produtos", false); err != nil {
		t.Fatal(err)
	}
	testkit.WantError(t, run("ds_nada", dataset.Query{}), fluig.ErrNotFound, `no dataset "ds_nada"`)
	testkit.WantError(t, run("ds_nada", dataset.Query{Post: true}), fluig.ErrNotFound, `no dataset "ds_nada"`)
	testkit.WantError(t, run("ds_produtos", dataset.Query{}), fluig.ErrRefused, "disabled")
	testkit.WantError(t, run("colleague", dataset.Query{Order: "idade"}), fluig.ErrInvalid, `"idade"`)
	testkit.WantError(t, run("ds_null", dataset.Query{}), fluig.ErrServer, "exists but gave no table")
	testkit.WantError(t, run("ds_null", dataset.Query{Filters: where(t, "a=1")}), fluig.ErrServer, "its script failed")

	f.server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: listRoute})
	testkit.WantError(t, run("ds_nada", dataset.Query{}), fluig.ErrServer, "checking whether it exists failed")
	f.reply(listRoute, http.StatusForbidden, `{}`)
	testkit.WantError(t, run("ds_nada", dataset.Query{}), fluig.ErrNotFound, "no active dataset")
}

func TestRunIsNotRepeatedOnceStarted(t *testing.T) {
	for _, tt := range []struct {
		fault fluigtest.FaultKind
		query dataset.Query
		code  fluig.Code
	}{
		{fluigtest.CutBody, dataset.Query{}, fluig.ErrNetwork},
		{fluigtest.LostAnswer, dataset.Query{}, fluig.ErrNetwork},
		{fluigtest.Malformed, dataset.Query{}, fluig.ErrBadAnswer},
		{fluigtest.HTMLPage, dataset.Query{}, fluig.ErrWebPage},
		{fluigtest.CutBody, dataset.Query{Writes: true}, fluig.ErrUnknownOutcome},
		{fluigtest.Malformed, dataset.Query{Writes: true}, fluig.ErrUnknownOutcome},
	} {
		f := newFixture(t)
		f.server.Inject(fluigtest.Fault{Kind: tt.fault, Route: "dataset"})
		_, err := column(f.Run(t.Context(), "ds_produtos", tt.query), "codigo")
		if testkit.WantError(t, err, tt.code); f.runs() != 1 {
			t.Errorf("%s: sent %q", tt.fault, f.kit.Transcript())
		}
	}
}

func TestRunRefusesBadQueries(t *testing.T) {
	f := newFixture(t)
	for message, q := range map[string]dataset.Query{
		"field name is empty": {Fields: []string{" "}},
		"from 0 to":           {Limit: -1},
		"one column":          {Order: "a,b"},
		"needs a column":      {Descending: true},
		`"like" is not`:       {Filters: []dataset.Filter{{Field: "a", Op: "like", Value: "x"}}},
		"only between":        {Filters: []dataset.Filter{{Field: "a", Op: dataset.Equals, Value: "1", To: "2"}}},
		"names no field":      {Constraints: []dataset.Constraint{{Initial: "1"}}},
		`"MUSTNOT"`:           {Constraints: []dataset.Constraint{{Field: "a", Initial: "1", Type: "mustnot"}}},
		"does not page":       {Filters: where(t, "a="+strings.Repeat("x", 4000)), PageSize: 10},
	} {
		_, err := column(f.Run(t.Context(), "colleague", q), "a")
		testkit.WantError(t, err, fluig.ErrInvalid, message)
	}
	_, err := column(f.Run(t.Context(), " ", dataset.Query{}), "a")
	testkit.WantError(t, err, fluig.ErrInvalid, "id is empty")
	_, err = column(dataset.New(f.client.ReadOnly()).Run(t.Context(), "colleague", dataset.Query{Writes: true}), "a")
	testkit.WantError(t, err, fluig.ErrReadOnly)
	if requests := f.server.Requests(); len(requests) > 0 {
		t.Errorf("sent %v", requests)
	}
}

func TestIgnoredFilterWarning(t *testing.T) {
	for i, tt := range []struct {
		cell    string
		filters []string
		any     bool
		warns   bool
	}{
		{"RJ", []string{"a=SP"}, false, true},
		{"SÃO ", []string{"a=sao"}, false, false},
		{"7.0", []string{"a=07"}, false, false},
		{"true", []string{"a=1"}, false, false},
		{"SP", []string{"a!=SP"}, false, true},
		{"sp", []string{"a!=SP"}, false, false},
		{"João (filho)", []string{"a contains O (F_L"}, false, false},
		{"Maria", []string{"a starts ria"}, false, true},
		{"9", []string{"a between 2 and 10"}, false, false},
		{"11", []string{"a between 2 and 10"}, false, true},
		{"2026-01-31 08:00", []string{"a between 2026-01-01 and 2026-01-31"}, false, false},
		{"15/01/2026", []string{"a between 2026-01-01 and 2026-01-31"}, false, true},
		{"20/12/2025", []string{"a between 01/01/2026 and 31/01/2026"}, false, true},
		{"x", []string{"parameter between 01/01/2026 and 31/01/2026"}, false, true},
		{"15/01/2026", []string{"a=15/01/2026"}, false, false},
		{"2026-01-15", []string{"a=15/01/2026"}, false, false},
		{"2026-02-01", []string{"a between 2026-01-01 and 2026-01-31"}, false, true},
		{"RJ", []string{"a=SP", "a=RJ"}, true, false},
		{"MG", []string{"a=SP", "a=RJ"}, true, true},
		{"MG", []string{"parameter=SP"}, false, false},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			f := newFixture(t)
			f.reply(searchRoute, http.StatusOK, tableOf(tt.cell))
			result := f.Run(t.Context(), "ds", dataset.Query{Filters: where(t, tt.filters...), Any: tt.any})
			if rows, err := column(result, "a"); err != nil || rows != tt.cell || (len(result.Warnings()) > 0) != tt.warns {
				t.Errorf("%q under %q: rows %q, %v, warnings %q", tt.cell, tt.filters, rows, err, result.Warnings())
			}
		})
	}
}

func TestIgnoredOrderWarning(t *testing.T) {
	for _, tt := range []struct {
		cells      string
		descending bool
		warning    string
	}{
		{"Ana|Bia|Bia", false, ""},
		{"Ana|Bia", true, "ignore the order by \"A\": row 2"},
		{"2|9|10", false, ""},
		{"10|2|9", false, ""},
		{"2|10|2|1", false, "row 3"},
		{"Água|bola|Casa", false, ""},
		{"Casa|bola|Água", false, ""},
		{"Dalva|D'Ávila|de Sá", false, ""},
		{"b||a|", true, ""},
		{"01/02/2026 08:00|31/01/2026 09:00", false, `the order by "A" may be wrong`},
	} {
		f := newFixture(t)
		f.reply(searchRoute, http.StatusOK, tableOf(strings.Split(tt.cells, "|")...))
		result := f.Run(t.Context(), "ds", dataset.Query{Order: "A", Descending: tt.descending})
		_, err := column(result, "a")
		testkit.NoError(t, err)
		wantWarning(t, result.Warnings(), tt.warning)
	}
}

func TestExactly300RowsMayBeACut(t *testing.T) {
	for rows, warning := range map[int]string{299: "", 300: "exactly 300 rows", 301: ""} {
		f := newFixture(t)
		f.reply(searchRoute, http.StatusOK, tableOf(strings.Split(strings.Repeat("|x", rows)[1:], "|")...))
		result := f.Run(t.Context(), "ds", dataset.Query{})
		_, err := column(result, "a")
		testkit.NoError(t, err)
		wantWarning(t, result.Warnings(), warning)
	}
}

func TestFailedRunNamesItsLikelyCause(t *testing.T) {
	f := newFixture(t)
	f.reply(postRoute, http.StatusOK, "{\"content\":{\"columns\":[\"a\",\"obs\"],\"values\":[{\"a\":\"1\",\"obs\":\"A\xe7\xe3o\"}]}}")
	_, err := column(f.Run(t.Context(), "ds", dataset.Query{Post: true}), "a")
	testkit.WantError(t, err, fluig.ErrBadAnswer, `column "obs"`)

	f.reply(searchRoute, http.StatusInternalServerError, `{"code":"java.sql.SQLException"}`)
	_, err = column(f.Run(t.Context(), "ds", dataset.Query{Filters: where(t, "nome=D'Ávila")}), "a")
	if failed, ok := errors.AsType[*fluig.Error](err); !ok || !strings.Contains(failed.Hint, `"nome" holds a '`) {
		t.Errorf("got %#v", err)
	}
}
