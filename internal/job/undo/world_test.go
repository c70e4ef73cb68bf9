package undo_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

type write func(context.Context, *fluig.Client) error

type world struct {
	*testkit.Kit
	t     *testing.T
	store undo.Store
}

func start(t *testing.T, opts ...fluigtest.Option) *world {
	t.Helper()
	t.Parallel()
	k := testkit.Start(t, opts...)
	return &world{k, t, undo.Open(k.Config.StateDir)}
}

func (w *world) journal() (*undo.Journal, *fluig.Client) {
	j := undo.NewJournal(w.Client, "test")
	return j, j.Attach(w.Client)
}

// call makes the writes as one call, and returns its entry.
func (w *world) call(writes ...write) string {
	w.t.Helper()
	j, client := w.journal()
	w.do(client, writes...)
	return j.Close(w.t.Context(), nil).ID
}

// killed is a call that never gets to close its entry.
func (w *world) killed(writes ...write) string {
	w.t.Helper()
	_, client := w.journal()
	w.do(client, writes...)
	return w.entries()[0].ID
}

// behind writes as somebody else would.
func (w *world) behind(writes ...write) { w.t.Helper(); w.do(w.Client, writes...) }

func (w *world) do(client *fluig.Client, writes ...write) {
	w.t.Helper()
	for _, write := range writes {
		testkit.NoError(w.t, write(w.t.Context(), client))
	}
}

func (w *world) try(id string, opts undo.Options) (report undo.Report, redo string, err error) {
	j, client := w.journal()
	report, err = undo.Restore(w.t.Context(), client, id, opts)
	return report, j.Close(w.t.Context(), err).ID, err
}

// undo wants the given outcomes, in any order, or else that nothing differs. It returns the undo's own entry.
func (w *world) undo(id string, differs ...undo.Outcome) string {
	w.t.Helper()
	report, redo, err := w.try(id, undo.Options{})
	testkit.NoError(w.t, err)
	var got []undo.Outcome
	for _, result := range report.Differs {
		got = append(got, result.Outcome)
	}
	if !slices.Equal(got, differs) {
		w.t.Fatalf("want %q to differ, got:\n%s", differs, report.Prose(""))
	}
	return redo
}

func (w *world) wantRefusal(id string, code fluig.Code, phrases ...string) {
	w.t.Helper()
	sent := len(w.Server.Writes())
	_, _, err := w.try(id, undo.Options{})
	testkit.WantError(w.t, err, code, phrases...)
	if writes := w.Server.Writes()[sent:]; len(writes) > 0 {
		w.t.Fatalf("a refused undo wrote %v", writes)
	}
}

func (w *world) entries() []undo.Summary {
	w.t.Helper()
	list, err := w.store.List("", 1000)
	testkit.NoError(w.t, err)
	return list.Entries
}

func (w *world) path(id string) string { return filepath.Join(w.Config.StateDir, "undo", id+".jsonl") }

// stored returns the entry's file whose path ends in name.
func (w *world) stored(id, name string) string {
	w.t.Helper()
	files, err := w.store.Files("", id)
	testkit.NoError(w.t, err)
	for _, file := range files {
		if strings.HasSuffix(file.Path, name) {
			return string(file.Content)
		}
	}
	w.t.Fatalf("entry %s has no %s", id, name)
	return ""
}

// view reads part of the server as text, without the undo package.
type view func(context.Context, *fluig.Client) (any, error)

func (w *world) see(v view) string {
	w.t.Helper()
	value, err := v(w.t.Context(), w.Client)
	if fluig.CodeOf(err) == fluig.ErrNotFound {
		return "missing"
	}
	testkit.NoError(w.t, err)
	text, err := json.Marshal(value)
	testkit.NoError(w.t, err)
	return string(text)
}

func (w *world) wantView(v view, want string) {
	w.t.Helper()
	if got := w.see(v); got != want {
		w.t.Fatalf("the server shows\n%s\nwant\n%s", got, want)
	}
}

func only[T any](_ T, err error) error { return err }

func script(mark string) string { return "function createDataset() { return '" + mark + "'; }\n" }

func saveDataset(id, mark string) write {
	return func(ctx context.Context, c *fluig.Client) error {
		return only(dataset.New(c).Save(ctx, id, script(mark), dataset.SaveOptions{DiscardDraft: true}))
	}
}

func seeDataset(id string) view {
	return func(ctx context.Context, c *fluig.Client) (any, error) {
		info, err := dataset.New(c).Read(ctx, id)
		return []any{info.Source, info.Description, info.Active}, err
	}
}

func taskSave(mark string) []processxml.Event {
	return []processxml.Event{{ID: "beforeTaskSave", Code: "function beforeTaskSave() { log.info('" + mark + "'); }\n"}}
}

func publishScript(mark string, release bool) write {
	return func(ctx context.Context, c *fluig.Client) error {
		return only(bpm.New(c).SetEvents(ctx, "compras", taskSave(mark), bpm.SetEventsOptions{Release: release}))
	}
}

func seeProcess(id string) view {
	return func(ctx context.Context, c *fluig.Client) (any, error) {
		versions, err := bpm.New(c).Versions(ctx, id)
		var seen []any
		for _, v := range versions {
			def, err := bpm.New(c).Export(ctx, id, v.Number)
			if err != nil {
				return nil, err
			}
			seen = append(seen, v.Number, v.Draft, v.InUse, def, strings.TrimSpace(def.Diagram))
		}
		return seen, err
	}
}
