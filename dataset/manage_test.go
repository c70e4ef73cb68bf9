package dataset_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// withDataset has ds_x at its second version.
func withDataset(t *testing.T, opts ...fluigtest.Option) *fixture {
	f := newFixture(t, opts...)
	f.server.AddDataset("ds_x", scriptReturning("one"))
	f.server.AddDataset("ds_x", scriptReturning("two"))
	return f
}

func (f *fixture) firstGenerated() string {
	f.t.Helper()
	generated, err := fluig.Collect(f.List(f.t.Context(), dataset.ListOptions{Types: []dataset.Type{dataset.Generated}}))
	if err != nil || len(generated) == 0 {
		f.t.Fatalf("no generated dataset: %v", err)
	}
	return generated[0].ID
}

func (f *fixture) saveX(source string, opts dataset.SaveOptions) (dataset.Receipt, error) {
	return f.Save(f.t.Context(), "ds_x", source, opts)
}

var datasetWrites = map[string]func(context.Context, *dataset.Service) (dataset.Receipt, error){
	"create": func(ctx context.Context, s *dataset.Service) (dataset.Receipt, error) {
		return s.Save(ctx, "ds_novo", scriptReturning("ação → <b>"), dataset.SaveOptions{})
	},
	"update": func(ctx context.Context, s *dataset.Service) (dataset.Receipt, error) {
		return s.Save(ctx, "ds_x", scriptReturning("three"), dataset.SaveOptions{Description: "Três"})
	},
	"restore": func(ctx context.Context, s *dataset.Service) (dataset.Receipt, error) {
		return s.Restore(ctx, "ds_x", 1, dataset.RestoreOptions{})
	},
	"disable": func(ctx context.Context, s *dataset.Service) (dataset.Receipt, error) {
		return s.SetActive(ctx, "ds_x", false)
	},
	"delete": func(ctx context.Context, s *dataset.Service) (dataset.Receipt, error) { return s.Delete(ctx, "ds_x") },
}

func TestReadsGolden(t *testing.T) {
	ctx := t.Context()
	for name, read := range map[string]func(*fixture) (any, error){
		"list": func(f *fixture) (any, error) {
			return fluig.Collect(f.List(ctx, dataset.ListOptions{Search: "ds_x", Types: []dataset.Type{dataset.Custom, dataset.Generated}, Sources: true, Dependencies: true}))
		},
		"list_soap": func(f *fixture) (any, error) {
			f.reply(listRoute, http.StatusNotFound, "")
			return fluig.Collect(f.List(ctx, dataset.ListOptions{Search: "DS_X", Sources: true}))
		},
		"get":       func(f *fixture) (any, error) { return f.Read(ctx, "ds_x") },
		"structure": func(f *fixture) (any, error) { return f.Structure(ctx, "ds_fornecedores") },
		"history":   func(f *fixture) (any, error) { return fluig.Collect(f.History(ctx, "ds_x", dataset.HistoryOptions{})) },
		"draft":     func(f *fixture) (any, error) { return f.HasDraft(ctx, "ds_x") },
	} {
		t.Run(name, func(t *testing.T) {
			f := withDataset(t)
			result, err := read(f)
			if err != nil {
				t.Fatal(err)
			}
			f.kit.Golden(t, name, result)
		})
	}
}

func TestWritesGolden(t *testing.T) {
	for name, write := range datasetWrites {
		t.Run(name, func(t *testing.T) {
			f := withDataset(t)
			var proposed fluig.Change
			client := f.client.OnChange(func(_ context.Context, c fluig.Change) error { proposed = c; return nil })
			receipt, err := write(t.Context(), dataset.New(client))
			if err != nil {
				t.Fatal(err)
			}
			f.kit.Golden(t, name, map[string]any{"proposed": proposed, "receipt": receipt})
		})
	}
}

func TestWritesAreSentOnceAndReportedTruly(t *testing.T) {
	for name, write := range datasetWrites {
		for fault, code := range map[fluigtest.FaultKind]fluig.Code{fluigtest.LostAnswer: "", fluigtest.Malformed: "", fluigtest.LostRequest: fluig.ErrUnknownOutcome} {
			f := withDataset(t)
			before := f.server.Snapshot()
			f.server.Inject(fluigtest.Fault{Kind: fault, Match: func(r fluigtest.Request) bool { return r.Write }})
			_, err := write(t.Context(), f.Service)
			if changed := f.server.Snapshot() != before; fluig.CodeOf(err) != code || changed != (err == nil) || len(f.server.Writes()) != 1 {
				t.Errorf("%s with %s: %v; changed %v by %v", name, fault, err, changed, f.server.Writes())
			}
		}
		f := withDataset(t)
		dryRun := errors.New("dry run")
		_, err := write(t.Context(), dataset.New(f.client.OnChange(func(context.Context, fluig.Change) error { return dryRun })))
		if !errors.Is(err, dryRun) || len(f.server.Writes()) > 0 {
			t.Errorf("%s in a dry run: %v, %v", name, err, f.server.Writes())
		}
	}
}

func TestSaveKeepsWhatWasNotAsked(t *testing.T) {
	f := withDataset(t)
	f.reply(loadRoute, http.StatusOK, `{"content":{"datasetPK":{"companyId":1,"datasetId":"ds_x"},"datasetImpl":"stale","datasetDescription":"stale","future":[9007199254740993]}}`)
	if _, err := f.saveX(scriptReturning("three"), dataset.SaveOptions{}); err != nil {
		t.Fatal(err)
	}
	for _, kept := range []string{`"future":[9007199254740993]`, `"datasetDescription":"ds_x"`} {
		if sent := f.kit.Transcript(); !strings.Contains(sent, kept) {
			t.Errorf("%s is not in\n%s", kept, sent)
		}
	}
	if rows, err := column(f.Run(t.Context(), "ds_x", dataset.Query{}), "a"); rows != "three" {
		t.Errorf("the saved script gave %q, %v", rows, err)
	}
	if receipt, err := f.saveX(scriptReturning("three"), dataset.SaveOptions{}); receipt.Outcome != dataset.Unchanged || len(f.server.Writes()) != 1 {
		t.Errorf("saving it again: %+v, %v, %v", receipt, err, f.server.Writes())
	}
}

func TestDrafts(t *testing.T) {
	f := withDataset(t)
	f.server.AddDatasetDraft("ds_x", scriptReturning("draft"))
	if info, err := f.Read(t.Context(), "ds_x"); !info.Draft || info.Source != scriptReturning("two") {
		t.Errorf("got %+v, %v", info, err)
	}
	_, err := f.saveX(scriptReturning("three"), dataset.SaveOptions{})
	testkit.WantError(t, err, fluig.ErrConflict, "draft")
	_, err = f.Restore(t.Context(), "ds_x", 1, dataset.RestoreOptions{})
	testkit.WantError(t, err, fluig.ErrConflict, "draft")
	receipt, _ := f.saveX(scriptReturning("two"), dataset.SaveOptions{})
	wantWarning(t, receipt.Warnings, "was not changed")
	if writes := f.server.Writes(); len(writes) > 0 {
		t.Fatalf("sent %v", writes)
	}

	receipt, err = f.Restore(t.Context(), "ds_x", 1, dataset.RestoreOptions{DiscardDraft: true})
	if wantWarning(t, receipt.Warnings, "discards"); receipt.Version != 3 {
		t.Errorf("got %+v, %v", receipt, err)
	}
	f.server.AddDatasetDraft("ds_x", scriptReturning("draft"))
	f.server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Route: editRoute})
	_, err = f.saveX(scriptReturning("one"), dataset.SaveOptions{DiscardDraft: true})
	testkit.WantError(t, err, fluig.ErrUnknownOutcome)
	if receipt, err = f.saveX(scriptReturning("one"), dataset.SaveOptions{DiscardDraft: true}); receipt.Outcome != dataset.Updated {
		t.Errorf("got %+v, %v", receipt, err)
	}
}

func TestDraftCheckAnswers(t *testing.T) {
	for _, tt := range []struct {
		status int
		body   string
		draft  bool
		code   fluig.Code
	}{
		{200, `{"draft":true}`, true, ""}, {202, `{"status":"DRAFT"}`, true, ""}, {202, ``, false, ""}, {404, ``, false, ""},
		{200, `no`, false, fluig.ErrBadAnswer}, {500, ``, false, fluig.ErrServer},
	} {
		f := withDataset(t)
		f.reply("/dataset/api/v2/dataset-history/restore/validation", tt.status, tt.body)
		if draft, err := f.HasDraft(t.Context(), "ds_x"); draft != tt.draft || fluig.CodeOf(err) != tt.code {
			t.Errorf("%d %s: got %v, %v", tt.status, tt.body, draft, err)
		}
	}
}

func TestRefusedBeforeWriting(t *testing.T) {
	f, ctx := withDataset(t), t.Context()
	errOf := func(_ any, err error) error { return err }
	save := func(id, source string) error { return errOf(f.Save(ctx, id, source, dataset.SaveOptions{})) }
	history := func(id string, opts dataset.HistoryOptions) error {
		return errOf(fluig.Collect(f.History(ctx, id, opts)))
	}
	testkit.WantError(t, save("ds_x", " \n"), fluig.ErrInvalid, "empty")
	testkit.WantError(t, save("ds_x", "// S\xe3o"), fluig.ErrInvalid, "UTF-8")
	testkit.WantError(t, save("ds_x ", "x"), fluig.ErrInvalid, "cannot be a dataset id")
	testkit.WantError(t, save("", "x"), fluig.ErrInvalid, "id is empty")
	testkit.WantError(t, save("colleague", "x"), fluig.ErrInvalid, "BUILTIN")
	testkit.WantError(t, errOf(f.Delete(ctx, f.firstGenerated())), fluig.ErrInvalid, "GENERATED")
	testkit.WantError(t, errOf(f.Convert(ctx, "colleague")), fluig.ErrInvalid, "only a GENERATED")
	testkit.WantError(t, errOf(f.Restore(ctx, "ds_x", 0, dataset.RestoreOptions{})), fluig.ErrInvalid, "count from 1")
	testkit.WantError(t, errOf(f.Restore(ctx, "ds_x", 9, dataset.RestoreOptions{})), fluig.ErrNotFound, "no version 9")
	testkit.WantError(t, history("ds_x", dataset.HistoryOptions{Order: "date"}), fluig.ErrInvalid, `"date"`)
	for _, err := range []error{
		errOf(f.Read(ctx, "ds_nada")), errOf(f.Structure(ctx, "ds_nada")), errOf(f.HasDraft(ctx, "ds_nada")), errOf(f.Delete(ctx, "ds_nada")),
		errOf(f.SetActive(ctx, "ds_nada", true)), errOf(f.Convert(ctx, "ds_nada")), history("ds_nada", dataset.HistoryOptions{}),
	} {
		testkit.WantError(t, err, fluig.ErrNotFound, `no dataset "ds_nada"`)
	}

	f.server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: listRoute})
	testkit.WantError(t, save("ds_x", "x"), fluig.ErrServer) // a failed read does not mean "create it"
	f.reply(loadRoute, http.StatusOK, `{"content":null}`)
	testkit.WantError(t, save("ds_x", "x"), fluig.ErrBadAnswer, "no script")
	f.reply(listRoute, http.StatusOK, `{"items":[{"datasetId":"ds_x","type":"CUSTOM","datasetImpl":"x"}]}`)
	testkit.WantError(t, save("DS_X", "x"), fluig.ErrConflict, "only in case")
	if writes := f.server.Writes(); len(writes) > 0 {
		t.Errorf("sent %v", writes)
	}
}

func TestSaveIsNotTakenOnTrust(t *testing.T) {
	f := withDataset(t)
	_, err := f.saveX("function createDataset( {", dataset.SaveOptions{})
	testkit.WantError(t, err, fluig.ErrRefused, "compilar")

	f.reply(editRoute, http.StatusOK, `{"content":"OK"}`, `{"content":"Sem licença"}`)
	_, err = f.saveX(scriptReturning("three"), dataset.SaveOptions{})
	testkit.WantError(t, err, fluig.ErrNotDone, "does not show the change")
	_, err = f.saveX(scriptReturning("three"), dataset.SaveOptions{})
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "Sem licença")
}

func TestStates(t *testing.T) {
	f, ctx := withDataset(t, fluigtest.WithDatasetRemoval()), t.Context()
	want := func(outcome dataset.Outcome) func(dataset.Receipt, error) {
		return func(receipt dataset.Receipt, err error) {
			t.Helper()
			if err != nil || receipt.Outcome != outcome {
				t.Errorf("got %+v, %v, want %s", receipt, err, outcome)
			}
		}
	}
	want(dataset.Unchanged)(f.SetActive(ctx, "ds_x", true))
	want(dataset.Deactivated)(f.SetActive(ctx, "ds_x", false))
	receipt, _ := f.saveX(scriptReturning("three"), dataset.SaveOptions{})
	wantWarning(t, receipt.Warnings, "disabled")
	f.reply(listRoute+"/enable/", http.StatusNotFound, "") // only the v1 route is left
	want(dataset.Activated)(f.SetActive(ctx, "ds_x", true))
	want(dataset.Removed)(f.Delete(ctx, "ds_x"))
	generated := f.firstGenerated()
	want(dataset.Converted)(f.Convert(ctx, generated))
	want(dataset.Unchanged)(f.Convert(ctx, generated))

	f = withDataset(t)
	want(dataset.Deactivated)(f.Delete(ctx, "ds_x"))
	want(dataset.Deactivated)(f.Delete(ctx, "ds_x")) // already disabled
	f.reply(listRoute, http.StatusNotFound, "")
	_, err := f.SetActive(ctx, "ds_x", true)
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "does not say")
}
