package export_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/job/export"
)

func only(ids ...int) bpm.RequestListOptions {
	list := purchases()
	list.RequestIDs = ids
	return list
}

func TestRequestTables(t *testing.T) {
	w := newWorld(t)
	w.client, w.AnyOrder = w.Client, true
	w.requests("c.csv", only(103, 107))
	tables := map[string][]string{}
	for name := range strings.FieldsSeq(w.files()) {
		tables[name] = strings.Split(w.read(name), "\n")
	}
	w.Golden(t, "requests", tables)
}

func TestWorkbookHasASheetForEachTable(t *testing.T) {
	w := newWorld(t)
	w.requests("c.xlsx", purchases())
	book, err := excelize.OpenFile(filepath.Join(w.dir, "c.xlsx"))
	testkit.NoError(t, err)
	defer book.Close()
	want(t, "files", w.files(), "c.xlsx")
	want(t, "sheets", strings.Join(book.GetSheetList(), " "), "requests history itens")
	rows, _ := book.GetRows("itens")
	want(t, "last child row", strings.Join(rows[18], ","), "109,2,Frete,1")
}

func TestSheetLimit(t *testing.T) {
	w := newWorld(t)
	want(t, "limit", export.Target{Output: output.Options{Format: output.XLSX}}.MaxRows(), 1_048_575)
	want(t, "limit of CSV", export.Target{Output: output.Options{Format: output.CSV}}.MaxRows(), 0)
	w.opts.History, w.opts.MaxRows = false, 17
	_, err := w.tryRequests("c.xlsx", purchases())
	testkit.WantError(t, err, fluig.ErrInvalid, "at most 17 rows", `"itens"`)
	want(t, "files", w.files(), "")
	w.opts.MaxRows = 18
	w.requests("c.xlsx", purchases())
}

func TestRequestWithoutAForm(t *testing.T) {
	w := newWorld(t)
	list := purchases()
	list.ProcessIDs = append(list.ProcessIDs, "Pedido de férias")
	report := w.requests("c.csv", list)
	want(t, "requests", w.ids("c.csv"), numbers(101, 110))
	want(t, "approvals", w.column("c.csv", "aprovado"), "sim   sim sim sim sim   ")
	want(t, "warnings", len(report.Warnings), 0)
}

func TestEmptyExportReplacesEveryFile(t *testing.T) {
	w := newWorld(t)
	w.requests("c.csv", purchases())
	header, _, _ := strings.Cut(w.read("c.csv"), "\n")
	w.requests("c.csv", only(999))
	want(t, "requests", w.read("c.csv"), header+"\n")
	want(t, "child rows", w.read("c.itens.csv"), "processInstanceId,rowId,produto,quantidade\n")

	w.opts.History = false
	wantWarning(t, w.requests("c.csv", only(101)), "c.history.csv is not from this run")
}

func TestRequestsThatChangeBetweenPages(t *testing.T) {
	w := newWorld(t)
	testkit.NoError(t, w.Server.AddRequests(600))
	w.after("/requests", func() {
		w.cancel(111, 112, 700)
		_ = w.Server.AddRequests(2)
	})
	list := purchases()
	list.Status, w.opts.Children = []bpm.RequestStatus{bpm.RequestOpen}, false
	w.requests("c.csv", list)
	want(t, "requests", w.ids("c.csv"), numbers(102, 712, 103, 110, 700))
	want(t, "calls for requests", w.calls("/requests")-w.calls("/requests/"), 2)
	want(t, "calls for history", w.calls("v2/activities"), 7)
	want(t, "calls for cards", w.calls("/cards"), 0)
}

func TestAMoveBetweenPagesOfHistoryRepeatsNoStep(t *testing.T) {
	w := newWorld(t)
	w.onAnswer = func(r *http.Request, body string) string {
		if !strings.HasSuffix(r.URL.Path, "v2/activities") {
			return body
		}
		if r.URL.Query().Get("page") == "1" {
			return strings.Replace(body, `"hasNext":false`, `"hasNext":true`, 1)
		}
		return `{"items":[{"processInstanceId":109,"movementSequence":2,"tasks":[{"assignee":{"code":"Pool:Group:Compras"}}]}]}`
	}
	w.requests("c.csv", only(109))
	want(t, "holders", w.column("c.history.csv", "assignee"), "00001 Pool:Group:Compras")
}

func TestHistoryThatTheServerWithholds(t *testing.T) {
	w := newWorld(t)
	items := ""
	w.onAnswer = func(r *http.Request, body string) string {
		if strings.HasSuffix(r.URL.Path, "v2/activities") {
			return `{"items":[` + items + `]}`
		}
		return body
	}
	testkit.NoError(t, w.Server.AddRequests(3))
	wantWarning(t, w.requests("c.csv", purchases()), "no history for these requests: 101, 102, 103, 104, 105, 106, 107, 108, 109, 111 and 2 more")
	items = `{"processInstanceId":7,"movementSequence":1}`
	_, err := w.tryRequests("c.csv", purchases())
	testkit.WantError(t, err, fluig.ErrBadAnswer, "other requests")
}

func TestChildCellsInTheList(t *testing.T) {
	w := newWorld(t)
	cells := `{"field":"produto___7","value":"Da lista"},{"field":"so_nesta_versao","value":"a\tb\nc"},`
	w.onAnswer = func(_ *http.Request, body string) string {
		return strings.ReplaceAll(body, `"formFields":[`, `"formFields":[`+cells)
	}
	w.requests("c.csv", only(101))
	want(t, "child rows", w.read("c.itens.csv"), "processInstanceId,rowId,produto,quantidade\n101,7,Da lista,\n")
	want(t, "calls for cards", w.calls("/cards"), 0)

	cells += `{"field":"de_outra_tabela___1","value":"x"},`
	w.requests("c.csv", only(101))
	want(t, "child rows of the card", w.column("c.itens.csv", "produto"), "Item de catálogo Frete")
	want(t, "field that only the list has", w.column("c.csv", "so_nesta_versao"), "a\tb\nc")
}

func TestRequestWhoseCardIsGone(t *testing.T) {
	w := newWorld(t)
	_, err := w.forms.DeleteCard(t.Context(), purchaseForm, 34)
	testkit.NoError(t, err)
	wantWarning(t, w.requests("c.csv", only(101, 102)), "may be missing: 101")
	want(t, "requests", w.ids("c.csv"), "101 102")
	want(t, "child rows", w.ids("c.itens.csv"), "102 102")
}

func TestAFailureChangesNoFile(t *testing.T) {
	w := newWorld(t)
	w.cursor = "cursor"
	w.write("c.csv", "old")
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/cards/36"})
	_, err := w.tryRequests("c.csv", purchases())
	testkit.WantError(t, err, fluig.ErrServer, "card 36")

	testkit.NoError(t, os.Mkdir(filepath.Join(w.dir, "c.itens.csv"), 0o700)) // the last table cannot be written
	_, err = w.tryRequests("c.csv", purchases())
	testkit.WantError(t, err, fluig.ErrInvalid, "is a folder")
	want(t, "files", w.files(), "c.csv c.itens.csv")
	want(t, "main file", w.read("c.csv"), "old")
}

func TestMainRows(t *testing.T) {
	w := newWorld(t)
	var text strings.Builder
	show := func(formID int) error {
		rows := export.MainRows(func() (*export.Export, error) {
			return export.Cards(t.Context(), w.client, formID, "cidade eq 'Recife'", export.Options{})
		})
		return output.Write(&text, rows, output.Options{Format: output.JSON})
	}
	testkit.WantError(t, show(999), fluig.ErrNotFound)
	testkit.NoError(t, show(supplierForm))
	want(t, "rows", text.String(), `{"columns":["cardId","cardVersion","cidade","codigo","nome"],"values":[
{"cardId":25,"cardVersion":1000,"cidade":"Recife","codigo":"003","nome":"Informática Fictícia"}
],"total":1}
`)
}
