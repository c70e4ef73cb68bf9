package form_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// Documents of the stand-in.
const (
	formsFolder  = 20
	purchases    = 21
	suppliers    = 22
	supplierCard = 23
	purchaseCard = 26
	logo         = 31
	unknown      = 9999
)

const twoTables = `<form><input name="nome">
<table tablename="itens"><tr><td><table><tr><td><input name="produto"></td></tr></table></td></tr></table>
<table tablename="parcelas"><tr><td><input name="vencimento"></td></tr></table><textarea name="nota"></textarea></form>`

type cells = map[string]string

func start(t *testing.T, opts ...fluigtest.Option) (*testkit.Kit, *form.Service) {
	t.Parallel()
	k := testkit.Start(t, opts...)
	return k, form.New(k.Client)
}

func errorOf[T any](_ T, err error) error { return err }

func file(name, content string) form.File { return form.File{Name: name, Content: []byte(content)} }

func newForm() form.Form {
	return form.Form{
		Info:   form.Info{Title: "Pedidos & cia", ParentID: formsFolder, Dataset: "ds_pedidos", Descriptor: "nome"},
		Files:  []form.File{file("pedido.html", twoTables)},
		Events: []form.Event{{ID: "validateForm", Code: "if (1 < 2) {\r\n}"}},
	}
}

func read(t *testing.T, s *form.Service, id int) form.Form {
	t.Helper()
	f, err := s.Read(t.Context(), id)
	testkit.NoError(t, err)
	return f
}

// calls are well-formed, and each has a golden file that both generations must match.
var calls = map[string]func(*testing.T, *form.Service) (any, error){
	"list":    func(t *testing.T, s *form.Service) (any, error) { return s.List(t.Context()) },
	"read":    func(t *testing.T, s *form.Service) (any, error) { return s.Read(t.Context(), purchases) },
	"outline": func(t *testing.T, s *form.Service) (any, error) { return s.Outline(t.Context(), suppliers) },
	"events":  func(t *testing.T, s *form.Service) (any, error) { return s.Events(t.Context(), suppliers) },
	"fields":  func(t *testing.T, s *form.Service) (any, error) { return s.Fields(t.Context(), purchases) },
	"layout":  func(t *testing.T, s *form.Service) (any, error) { return s.Layout(t.Context(), purchases) },
	"card":    func(t *testing.T, s *form.Service) (any, error) { return s.Card(t.Context(), purchases, purchaseCard) },
	"cards": func(t *testing.T, s *form.Service) (any, error) {
		return fluig.Collect(s.Cards(t.Context(), suppliers, form.CardListOptions{Filter: "cidade ne 'Recife'", PageSize: 1}))
	},
	"view_url": func(t *testing.T, s *form.Service) (any, error) {
		address, err := s.ViewURL(t.Context(), form.View{ProcessID: "compras", Request: 108, Editable: new(false)})
		_, query, _ := strings.Cut(address, "?")
		return query, err
	},
	"write_create": func(t *testing.T, s *form.Service) (any, error) { return s.Create(t.Context(), newForm()) },
	"write_import": func(t *testing.T, s *form.Service) (any, error) {
		return s.Import(t.Context(), form.Form{Info: newForm().Info}, zipOf(t, "a.html", "<form></form>"))
	},
	"write_save": func(t *testing.T, s *form.Service) (any, error) {
		return s.Save(t.Context(), purchases, form.Edit{Files: []form.File{file("app.js", "//")}}, form.SaveOptions{})
	},
	"write_overwrite": func(t *testing.T, s *form.Service) (any, error) {
		return s.Save(t.Context(), suppliers, form.Edit{Title: "Parceiros"}, form.SaveOptions{KeepVersion: true})
	},
	"write_delete": func(t *testing.T, s *form.Service) (any, error) {
		return s.Delete(t.Context(), suppliers, form.DeleteOptions{WithCards: true})
	},
	"write_card_update": func(t *testing.T, s *form.Service) (any, error) {
		return s.UpdateCard(t.Context(), purchases, purchaseCard, cells{"VALOR": "1,00", "quantidade___2": "3"})
	},
	"write_card_delete": func(t *testing.T, s *form.Service) (any, error) {
		return s.DeleteCard(t.Context(), suppliers, supplierCard)
	},
	"write_row_add": func(t *testing.T, s *form.Service) (any, error) {
		return s.AddRow(t.Context(), purchases, purchaseCard, cells{"produto": "Clipes"})
	},
	"write_row_delete": func(t *testing.T, s *form.Service) (any, error) {
		return s.DeleteRow(t.Context(), purchases, purchaseCard, 1)
	},
	"row_update": func(t *testing.T, s *form.Service) (any, error) {
		return s.UpdateRow(t.Context(), purchases, purchaseCard, 2, cells{"quantidade": "7"})
	},
	"card_create": func(t *testing.T, s *form.Service) (any, error) {
		return s.CreateCard(t.Context(), purchases, cells{"valor": "0012", "produto___5": "Cola", "produto___9": "Fita"})
	},
}

func TestGolden(t *testing.T) {
	for _, generation := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		for name, call := range calls {
			t.Run(name+"/"+string(generation), func(t *testing.T) {
				k, s := start(t, fluigtest.WithGeneration(generation))
				k.AnyOrder = !strings.Contains(name, "card") && !strings.Contains(name, "row")
				k.Mask(fmt.Sprintf(`\b%d\b`, k.Server.AddFolder(32, "Última")+1), "NEW")
				k.Mask(`(?s)PK\x03\x04.*--BOUNDARY--`, "ZIP\n--BOUNDARY--")
				result, err := call(t, s)
				testkit.NoError(t, err)
				k.Golden(t, name, result)
			})
		}
	}
}

func isWrite(r fluigtest.Request) bool { return r.Write }

func TestWritesAreSentOnceAndSettled(t *testing.T) {
	for name, call := range calls {
		if !strings.HasPrefix(name, "write_") {
			continue
		}
		for kind, want := range map[fluigtest.FaultKind]fluig.Code{fluigtest.LostAnswer: "", fluigtest.Malformed: "", fluigtest.LostRequest: fluig.ErrUnknownOutcome} {
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				k, s := start(t)
				before := k.Server.Snapshot()
				testkit.WantError(t, errorOf(call(t, form.New(k.Client.ReadOnly()))), fluig.ErrReadOnly)

				k.Server.Inject(fluigtest.Fault{Kind: kind, Match: isWrite})
				_, err := call(t, s)
				if changed := k.Server.Snapshot() != before; fluig.CodeOf(err) != want || changed != (err == nil) || len(k.Server.Writes()) != 1 {
					t.Errorf("got %v after %v; changed: %t", err, k.Server.Writes(), changed)
				}
			})
		}
	}
}

func TestAFailedReadIsNeverEmptyOrMissing(t *testing.T) {
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			k, s := start(t)
			k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always})
			if _, err := call(t, s); err == nil || fluig.CodeOf(err) == fluig.ErrNotFound || len(k.Server.Writes()) > 0 {
				t.Errorf("got %v after %v", err, k.Server.Writes())
			}
		})
	}
}

func TestAMissingFormIsNotFoundWhateverItsListsAnswer(t *testing.T) {
	for _, route := range []string{"getAttachmentsList", "getCustomizationEvents"} {
		t.Run(route, func(t *testing.T) {
			k, s := start(t)
			k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: route, Times: fluigtest.Always})
			testkit.WantError(t, errorOf(s.Read(t.Context(), 9999)), fluig.ErrNotFound)
		})
	}
}

func TestRefusalsSendNoWrite(t *testing.T) {
	k, s := start(t)
	ctx := t.Context()
	save := func(edit form.Edit) error { return errorOf(s.Save(ctx, purchases, edit, form.SaveOptions{})) }
	create := func(change func(*form.Form)) error {
		f := newForm()
		change(&f)
		return errorOf(s.Create(ctx, f))
	}
	page := file("a.html", "<form>")
	for _, c := range []struct {
		err    error
		code   fluig.Code
		phrase string
	}{
		{errorOf(s.Get(ctx, 0)), fluig.ErrInvalid, "not a form id"},
		{errorOf(s.Read(ctx, logo)), fluig.ErrNotFound, "no form 31"},
		{errorOf(s.Events(ctx, unknown)), fluig.ErrNotFound, "no form"},
		{errorOf(s.File(ctx, purchases, 0, "x.js")), fluig.ErrNotFound, "x.js"},
		{errorOf(s.File(ctx, purchases, 2000, "logo.png")), fluig.ErrNotFound, "version 2000"},
		{errorOf(s.ViewURL(ctx, form.View{DocumentID: purchases})), fluig.ErrInvalid, "either"},
		{errorOf(s.CardPage(ctx, purchases, form.CardListOptions{}, 0)), fluig.ErrInvalid, "start at 1"},
		{errorOf(fluig.Collect(s.Cards(ctx, -1, form.CardListOptions{}))), fluig.ErrInvalid, "not a form id"},
		{save(form.Edit{RemoveFiles: []string{"compras.html"}}), fluig.ErrInvalid, "no HTML"},
		{save(form.Edit{RemoveEvents: []string{"x"}}), fluig.ErrInvalid, "cannot remove"},
		{save(form.Edit{Files: []form.File{file("compras.html", "<p>")}}), fluig.ErrInvalid, "<form>"},
		{save(form.Edit{Files: []form.File{page, page}}), fluig.ErrInvalid, "twice"},
		{save(form.Edit{Files: []form.File{file("../a.js", "")}}), fluig.ErrInvalid, "cannot name"},
		{save(form.Edit{Main: "x.html"}), fluig.ErrInvalid, "not among"},
		{save(form.Edit{Events: []form.Event{{ID: "e", Code: "\xe7"}}}), fluig.ErrInvalid, "UTF-8"},
		{create(func(f *form.Form) { f.Files = append(f.Files, page) }), fluig.ErrInvalid, "several HTML"},
		{create(func(f *form.Form) { f.Dataset = "DS_COMPRAS" }), fluig.ErrConflict, "form 21"},
		{create(func(f *form.Form) { f.Dataset = "" }), fluig.ErrInvalid, "dataset name"},
		{create(func(f *form.Form) { f.Title = " " }), fluig.ErrInvalid, "title"},
		{create(func(f *form.Form) { f.ParentID = unknown }), fluig.ErrNotFound, "9999"},
		{errorOf(s.Delete(ctx, logo, form.DeleteOptions{WithCards: true})), fluig.ErrNotFound, "no form"},
		{errorOf(s.Delete(ctx, suppliers, form.DeleteOptions{})), fluig.ErrConflict, "has cards"},
		{errorOf(s.Delete(ctx, suppliers, form.DeleteOptions{Dataset: "x", WithCards: true})), fluig.ErrConflict, "dataset"},
		// The server would destroy each of these.
		{errorOf(s.DeleteCard(ctx, purchases, logo)), fluig.ErrNotFound, "nothing was deleted"},
		{errorOf(s.DeleteCard(ctx, purchases, supplierCard)), fluig.ErrNotFound, "nothing was deleted"},
		{errorOf(s.DeleteCard(ctx, purchases, purchases)), fluig.ErrNotFound, "nothing was deleted"},
		{errorOf(s.Card(ctx, purchases, unknown)), fluig.ErrNotFound, "no card"},
		{errorOf(s.CreateCard(ctx, purchases, nil)), fluig.ErrInvalid, "no values"},
		{errorOf(s.CreateCard(ctx, logo, cells{"a": "b"})), fluig.ErrNotFound, "31"},
		{errorOf(s.UpdateCard(ctx, purchases, purchaseCard, cells{" ": "x"})), fluig.ErrInvalid, "blank"},
		{errorOf(s.UpdateCard(ctx, purchases, purchaseCard, cells{"produto___3": "x"})), fluig.ErrNotFound, "no child row 3"},
		{errorOf(s.UpdateRow(ctx, purchases, purchaseCard, 1, cells{"produto___2": "x"})), fluig.ErrInvalid, "another row"},
		{errorOf(s.UpdateRow(ctx, purchases, purchaseCard, 3, cells{"produto": "x"})), fluig.ErrNotFound, "no child row"},
		{errorOf(s.DeleteRow(ctx, purchases, purchaseCard, 3)), fluig.ErrNotFound, "no child row"},
	} {
		testkit.WantError(t, c.err, c.code, c.phrase)
	}
	// Nor is anything sent for what the server already has.
	testkit.NoError(t, save(form.Edit{Title: "Solicitação de compra"}))
	testkit.NoError(t, errorOf(s.UpdateCard(ctx, purchases, purchaseCard, cells{"aprovado": "sim"})))
	testkit.NoError(t, errorOf(s.UpdateRow(ctx, purchases, purchaseCard, 1, cells{"quantidade": "10"})))
	if writes := k.Server.Writes(); len(writes) > 0 {
		t.Errorf("sent %v", writes)
	}
}

func TestMayHaveRowsLooksAtOldVersions(t *testing.T) {
	t.Parallel()
	service := form.New(testkit.Start(t).Client)
	for id, name := range map[int]string{21: "compras.html", 22: "fornecedores.html"} {
		plain := form.File{Name: name, Content: []byte(`<form><input name="fornecedor"><input name="nome"></form>`)}
		_, err := service.Save(t.Context(), id, form.Edit{Files: []form.File{plain}}, form.SaveOptions{})
		testkit.NoError(t, err)
		got, err := service.MayHaveRows(t.Context(), id)
		if testkit.NoError(t, err); got != (id == 21) {
			t.Errorf("form %d: got %t", id, got)
		}
	}
}
