package form_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// putBare updates a card as a client without protections would.
func putBare(t *testing.T, k *testkit.Kit, formID, cardID int, values cells) {
	t.Helper()
	var list []cells
	for field, value := range values {
		list = append(list, cells{"fieldId": field, "value": value})
	}
	testkit.NoError(t, k.Client.JSON(t.Context(), fluig.Request{
		Effect: fluig.Write, Method: http.MethodPut, Path: fluig.Path("/ecm-forms/api/v2/cardindex/%v/cards/%v", formID, cardID),
		JSON: map[string][]cells{"values": list},
	}, nil))
}

func card(t *testing.T, s *form.Service, formID, cardID int) form.Card {
	t.Helper()
	found, err := s.Card(t.Context(), formID, cardID)
	testkit.NoError(t, err)
	return found
}

func TestUpdateKeepsTheRowsThatABareUpdateErases(t *testing.T) {
	k, s := start(t)
	rows := cells{}
	for row := 1; row <= 150; row++ {
		rows[form.Cell("tableid", row*2)], rows[form.Cell("produto", row*2)] = "itens", fmt.Sprint("item ", row)
	}
	putBare(t, k, purchases, purchaseCard, rows)
	want := card(t, s, purchases, purchaseCard).Cells()
	want["valor"] = "9"

	got, err := s.UpdateCard(t.Context(), purchases, purchaseCard, cells{"valor": "9"})
	if err != nil || len(got.Rows) != 150 || got.Rows[149].Number != 300 || !maps.Equal(got.Cells(), want) {
		t.Fatalf("got %d rows, %v", len(got.Rows), err)
	}

	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/childrens", Skip: 1})
	writes := len(k.Server.Writes())
	if _, err := s.UpdateCard(t.Context(), purchases, purchaseCard, cells{"valor": "10"}); err == nil || len(k.Server.Writes()) != writes {
		t.Errorf("with a page of rows unread, got %v", err)
	}

	putBare(t, k, purchases, purchaseCard, cells{"valor": "11"})
	if left := card(t, s, purchases, purchaseCard).Rows; len(left) != 0 {
		t.Errorf("a bare update left %d rows, so this test proves nothing", len(left))
	}
}

func TestRowsLostByTheServerAreReported(t *testing.T) {
	k, s := start(t)
	// The table leaves the form between the last read and the write, so the server drops its rows.
	racing := form.New(k.Intercepted(func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if req.Method == http.MethodPut {
			save(t, s, form.Edit{Files: []form.File{file("compras.html", `<form><input name="valor">`)}})
		}
		return next.RoundTrip(req)
	}))
	_, err := racing.UpdateCard(t.Context(), purchases, purchaseCard, cells{"valor": "1"})
	testkit.WantError(t, err, fluig.ErrPartial, "0 child rows instead of 2")
}

func TestRowsAreGroupedByTable(t *testing.T) {
	k, s := start(t)
	saved, err := s.Create(t.Context(), newForm())
	testkit.NoError(t, err)
	created, err := s.CreateCard(t.Context(), saved.ID, cells{"nome": "x"})
	testkit.NoError(t, err)
	putBare(t, k, saved.ID, created.ID, cells{"tableid___1": "itens", "produto___1": "Cola", "vencimento___1": "01/02", "tableid___2": "parcelas", "vencimento___2": "01/03"})
	updated, err := s.UpdateCard(t.Context(), saved.ID, created.ID, cells{"nota": "y"})
	testkit.NoError(t, err)
	layout, err := s.Layout(t.Context(), saved.ID)
	testkit.NoError(t, err)

	want := map[string][]form.Row{
		"itens":    {{Number: 1, Table: "itens", Values: cells{"produto": "Cola"}}},
		"parcelas": {{Number: 1, Table: "parcelas", Values: cells{"vencimento": "01/02"}}, {Number: 2, Table: "parcelas", Values: cells{"vencimento": "01/03"}}},
	}
	if got := layout.Tables(updated.Rows); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestCardWritesGoThroughTheFormsEvents(t *testing.T) {
	k, s := start(t)
	ctx := t.Context()
	save(t, s, form.Edit{Events: []form.Event{
		{ID: "inputFields", Code: `function inputFields(form) { form.setValue("fornecedor", String(form.getValue("fornecedor")).toUpperCase()); }`},
		{ID: "validateForm", Code: `function validateForm(form) {
			if (!form.getValue("valor") || form.getValue("valor") == "") throw "<b>Informe:<br>- Valor</b>";
			if (form.getChildrenIndexes("itens").length == 0) throw "Informe um item.";
		}`},
	}})
	k.Forget()
	got, err := s.UpdateCard(ctx, purchases, purchaseCard, cells{"fornecedor": "Tintas Sul"})
	if err != nil || !strings.Contains(fmt.Sprint(got.Warnings), `fornecedor is "TINTAS SUL" instead of "Tintas Sul"`) {
		t.Errorf("a rewritten value gave %v, %v", got.Warnings, err)
	}
	if text := k.Transcript() + fmt.Sprint(got); regexp.MustCompile(`(?i)anonymization|tableid|masterid`).MatchString(text) {
		t.Errorf("a control column was sent or shown: %s", text)
	}
	testkit.NoError(t, errorOf(s.UpdateRow(ctx, purchases, purchaseCard, 1, cells{"quantidade": "1"})))
	testkit.NoError(t, errorOf(s.AddRow(ctx, purchases, purchaseCard, cells{"produto": "Cola"})))
	testkit.NoError(t, errorOf(s.CreateCard(ctx, purchases, cells{"fornecedor": "A", "valor": "1", "produto___4": "Cola"})))
	testkit.WantError(t, errorOf(s.UpdateCard(ctx, purchases, purchaseCard, cells{"valor": ""})), fluig.ErrRefused, "Informe: - Valor")
}

func TestAFieldThatTheServerDropsIsNoSuccess(t *testing.T) {
	_, s := start(t)
	s = s.Unchecked()
	testkit.WantError(t, errorOf(s.UpdateCard(t.Context(), suppliers, supplierCard, cells{"cidad": "Natal"})), fluig.ErrPartial, "cidad")
	created, err := s.CreateCard(t.Context(), suppliers, cells{"nome": "x", "cidad": "Natal"})
	testkit.WantError(t, err, fluig.ErrPartial, "cidad")
	if card(t, s, suppliers, created.ID).Values["nome"] != "x" {
		t.Error("the error came without the card")
	}
}

func TestCreateCardWhenAWriteFails(t *testing.T) {
	for want, fault := range map[fluig.Code]fluigtest.Fault{
		fluig.ErrServer:         {Kind: fluigtest.ServerError, Match: isWrite},
		fluig.ErrUnknownOutcome: {Kind: fluigtest.LostAnswer, Match: isWrite},
		fluig.ErrPartial:        {Kind: fluigtest.LostRequest, Match: isWrite, Skip: 1},
	} {
		t.Run(string(want), func(t *testing.T) {
			k, s := start(t)
			k.Server.Inject(fault)
			testkit.WantError(t, errorOf(s.CreateCard(t.Context(), purchases, cells{"valor": "único", "produto___1": "a"})), want)
			if writes := k.Server.Writes(); len(writes) != fault.Skip+1 {
				t.Errorf("sent %v", writes)
			}
		})
	}
}

func TestSplitCellUndoesCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		field, row := rapid.StringMatching(`[a-z_0-9]{1,9}`).Draw(t, "field"), rapid.IntRange(1, 1e6).Draw(t, "row")
		if gotField, gotRow := form.SplitCell(form.Cell(field, row)); gotField != field || gotRow != row {
			t.Fatalf("got %q, %d", gotField, gotRow)
		}
	})
	for _, name := range []string{"a__1", "a___0", "a___01", "a___+1", "___1", "a___b"} {
		if field, row := form.SplitCell(name); field != name || row != 0 {
			t.Errorf("%s split into %q, %d", name, field, row)
		}
	}
}

func TestPagesThatRepeatARowAreAnError(t *testing.T) {
	k, _ := start(t)
	rows := func(from, to int) (list []string) {
		for row := from; row <= to; row++ {
			list = append(list, fmt.Sprintf(`{"values":[{"fieldId":"rowId","value":"%d"}]}`, row))
		}
		return list
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/childrens"):
			fmt.Fprintf(w, `{"items":[%s],"hasNext":false}`, strings.Join(append(rows(1, 100), rows(7, 7)...), ","))
		case strings.HasSuffix(r.URL.Path, "/cards/26"):
			fmt.Fprintf(w, `{"cardId":26,"parentDocumentId":21,"children":[%s]}`, strings.Join(rows(1, 100), ","))
		default:
			k.Server.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	k.Config.Host = server.URL
	testkit.WantError(t, errorOf(form.New(k.NewClient(k.Config)).Card(t.Context(), purchases, purchaseCard)), fluig.ErrBadAnswer, "twice")
}
