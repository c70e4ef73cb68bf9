package export_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func childTable(name, field string) string {
	return `<table tablename="` + name + `"><tr><td><input name="` + field + `"></td></tr></table>`
}

func TestChildTablesPastAPageAndSplit(t *testing.T) {
	w := newWorld(t)
	w.savePage(supplierForm, "fornecedores.html", `<input name="nome"><input name="CardID">`+childTable("../a", "rowId")+childTable("..\\a", "fone"))
	cells := map[string]string{"nome": "=1+1", "CardID": "meu", "fone___2": "555"}
	for row := 1; row <= 150; row++ {
		cells[form.Cell("rowId", row)] = strconv.Itoa(row + 1000)
	}
	w.addCard(supplierForm, cells)
	report := w.cards("f.csv", supplierForm)
	want(t, "files", len(strings.Fields(w.files())), 3)
	want(t, "names", w.column("f.csv", "nome"), "Papelaria Exemplo Móveis Modelo Informática Fictícia '=1+1")
	want(t, "field named like a column", w.column("f.csv", "form.CardID"), "   meu")
	want(t, "long table", w.column(report.Tables[1].File, "form.rowId"), numbers(1001, 1150))
	want(t, "short table", w.column(report.Tables[2].File, "rowId")+" "+w.column(report.Tables[2].File, "fone"), "2 555")
}

func TestAFieldOfOnlyALateCardGetsAColumn(t *testing.T) {
	w := newWorld(t)
	w.onAnswer = func(_ *http.Request, body string) string {
		return strings.Replace(body, `{"fieldId":"codigo","value":"003"}`, `{"fieldId":"antigo","value":"x"}`, 1)
	}
	w.cards("f.csv", supplierForm)
	want(t, "cards", w.read("f.csv"), `cardId,cardVersion,antigo,cidade,codigo,nome
23,1000,,São Paulo,001,Papelaria Exemplo
24,1000,,Joinville,002,Móveis Modelo
25,1000,x,Recife,,Informática Fictícia
`)
	want(t, "calls for a form that never had tables", w.calls("/cards"), 1)
}

func TestAChildTableOfOnlyAnOldVersion(t *testing.T) {
	w := newWorld(t)
	w.savePage(purchaseForm, "compras.html", `<input name="valor">`)
	w.savePage(purchaseForm, "compras.html", `<input name="valor"><input name="novo">`)
	w.onAnswer = func(_ *http.Request, body string) string { // the stand-in shows cards by the newest version
		return strings.NewReplacer(`"tableId","value":""`, `"tableId","value":"itens"`, `"documentid___1"`, `"produto___1"`).Replace(body)
	}
	w.requests("c.csv", only(101))
	want(t, "child rows", w.read("c.itens.csv"), "processInstanceId,rowId,produto\n101,1,34\n")
}

func TestACardDeletedBetweenPagesHidesNoOther(t *testing.T) {
	w := newWorld(t)
	testkit.NoError(t, w.Server.AddRequests(520))
	w.opts.Children = false
	w.cards("before.csv", purchaseForm)
	w.after("/cards", func() {
		if _, err := w.forms.DeleteCard(t.Context(), purchaseForm, 26); err != nil {
			t.Error(err)
		}
	})
	report := w.cards("f.csv", purchaseForm)
	want(t, "rows", report.Tables[0].Rows, 530)
	for line := range strings.Lines(w.read("before.csv")) {
		want(t, "times of "+line, strings.Count("\n"+w.read("f.csv"), "\n"+line), 1)
	}
}

func TestAListThatNeverSettlesIsAnError(t *testing.T) {
	w, id := newWorld(t), 10_000
	w.onAnswer = func(r *http.Request, body string) string {
		if !strings.HasSuffix(r.URL.Path, "/cards") {
			return body
		}
		var items []string
		for range 100 {
			id--
			items = append(items, fmt.Sprintf(`{"cardId":%d,"values":[{"fieldId":"nome","value":"x"}]}`, id))
		}
		return `{"items":[` + strings.Join(items, ",") + `]}`
	}
	_, err := w.tryCards("f.csv", supplierForm)
	testkit.WantError(t, err, fluig.ErrConflict, "missed")
	want(t, "files", w.files(), "")
}

func TestAFormWhosePageCannotBeRead(t *testing.T) {
	w := newWorld(t)
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "ECMCardIndexService", Times: fluigtest.Always})
	wantWarning(t, w.requests("c.csv", only(101)), "page of form 21 could not be read")
	want(t, "child rows", w.column("c.itens.csv", "produto"), "Item de catálogo Frete")
}

func TestCardsContinue(t *testing.T) {
	w := newWorld(t)
	w.cursor = "cursor"
	w.cards("1.csv", purchaseForm)
	want(t, "unchanged", w.cards("2.csv", purchaseForm).Tables[0].Rows, 0)

	_, err := w.forms.AddRow(t.Context(), purchaseForm, 35, map[string]string{"produto": "Cabo"}) // makes no new version
	testkit.NoError(t, err)
	_, err = w.forms.DeleteCard(t.Context(), purchaseForm, 26)
	testkit.NoError(t, err)
	added := w.addCard(purchaseForm, map[string]string{"valor": "1"})
	wantWarning(t, w.cards("3.csv", purchaseForm), "no longer match: 26")
	want(t, "changed", w.column("3.csv", "cardId"), fmt.Sprint(35, added))
	want(t, "their rows", w.column("3.itens.csv", "produto"), "Item de catálogo Frete Cabo")
}
