package export_test

import (
	"bytes"
	"encoding/csv"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/job/export"
)

const purchaseForm, supplierForm = 21, 22

// world is a stand-in and a folder. Exports use client; a test changes the server through Kit.Client.
type world struct {
	*testkit.Kit
	t      *testing.T
	dir    string
	client *fluig.Client
	opts   export.Options
	cursor string
	engine *bpm.Service
	forms  *form.Service

	mu    sync.Mutex
	paths []string
	// onAnswer sees each answer before the export does, and returns the body to pass on.
	onAnswer func(r *http.Request, body string) string
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Kit: testkit.Start(t), t: t, dir: t.TempDir(), opts: export.Options{Children: true, History: true, Concurrency: 2}}
	w.engine, w.forms = bpm.New(w.Client), form.New(w.Client)
	w.connect(w.Config)
	return w
}

func (w *world) connect(config fluig.Config) {
	config.StateDir = w.t.TempDir()
	client, err := fluig.New(config, fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			answer, err := next.RoundTrip(r)
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.paths = append(w.paths, r.URL.Path); err != nil || w.onAnswer == nil {
				return answer, err
			}
			body, err := io.ReadAll(answer.Body)
			_ = answer.Body.Close()
			answer.Body, answer.ContentLength = io.NopCloser(strings.NewReader(w.onAnswer(r, string(body)))), -1
			return answer, err
		})
	}))
	testkit.NoError(w.t, err)
	w.client = client.ReadOnly()
}

// after runs change once, when the first answer from a path with that ending has been made.
func (w *world) after(ending string, change func()) {
	once := sync.OnceFunc(change)
	w.onAnswer = func(r *http.Request, body string) string {
		if strings.HasSuffix(r.URL.Path, ending) {
			once()
		}
		return body
	}
}

func (w *world) calls(part string) (n int) {
	for _, path := range w.paths {
		if strings.Contains(path, part) {
			n++
		}
	}
	return n
}

func (w *world) run(path string, read func(export.Options) (*export.Export, error)) (export.Report, error) {
	files, err := sandbox.New(w.dir, w.dir)
	testkit.NoError(w.t, err)
	target := export.Target{Files: files, Path: path, Cursor: w.cursor, Output: output.Options{Format: output.Format(filepath.Ext(path)[1:])}}
	opts := w.opts
	if opts.From, err = target.Start(); err != nil {
		return export.Report{}, err
	}
	tables, err := read(opts)
	if err != nil {
		return export.Report{}, err
	}
	defer tables.Close()
	return tables.Save(w.t.Context(), target)
}

func purchases() bpm.RequestListOptions {
	return bpm.RequestListOptions{Filter: bpm.Filter{ProcessIDs: []string{"compras"}}}
}

func (w *world) tryRequests(path string, list bpm.RequestListOptions) (export.Report, error) {
	return w.run(path, func(opts export.Options) (*export.Export, error) {
		return export.Requests(w.t.Context(), w.client, list, opts)
	})
}

func (w *world) requests(path string, list bpm.RequestListOptions) export.Report {
	w.t.Helper()
	report, err := w.tryRequests(path, list)
	testkit.NoError(w.t, err)
	return report
}

func (w *world) tryCards(path string, formID int) (export.Report, error) {
	return w.run(path, func(opts export.Options) (*export.Export, error) {
		return export.Cards(w.t.Context(), w.client, formID, "", opts)
	})
}

func (w *world) cards(path string, formID int) export.Report {
	w.t.Helper()
	report, err := w.tryCards(path, formID)
	testkit.NoError(w.t, err)
	return report
}

func (w *world) cancel(ids ...int) {
	for _, id := range ids {
		if _, err := w.engine.Cancel(w.t.Context(), id, "teste"); err != nil {
			w.t.Error(err)
		}
	}
}

func (w *world) savePage(formID int, name, controls string) {
	w.t.Helper()
	page := form.File{Name: name, Content: []byte(`<html><body><form name="form">` + controls + `</form></body></html>`)}
	_, err := w.forms.Save(w.t.Context(), formID, form.Edit{Files: []form.File{page}, Descriptor: new("")}, form.SaveOptions{})
	testkit.NoError(w.t, err)
}

func (w *world) addCard(formID int, cells map[string]string) int {
	w.t.Helper()
	card, err := w.forms.CreateCard(w.t.Context(), formID, cells)
	testkit.NoError(w.t, err)
	return card.ID
}

func (w *world) read(path string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, path))
	testkit.NoError(w.t, err)
	return string(data)
}

func (w *world) write(path, content string) {
	testkit.NoError(w.t, os.WriteFile(filepath.Join(w.dir, path), []byte(content), 0o600))
}

func (w *world) files() string {
	entries, _ := os.ReadDir(w.dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

// column returns one column of a CSV file, with a space between its cells.
func (w *world) column(path, name string) string {
	w.t.Helper()
	rows, err := csv.NewReader(bytes.NewBufferString(w.read(path))).ReadAll()
	testkit.NoError(w.t, err)
	at := slices.Index(rows[0], name)
	if at < 0 {
		w.t.Fatalf("%s has no column %s: %q", path, name, rows[0])
	}
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[at])
	}
	return strings.Join(cells, " ")
}

func (w *world) ids(path string) string { return w.column(path, "processInstanceId") }

// numbers spells first to last as [world.column] does, without those in except.
func numbers(first, last int, except ...int) string {
	var all []string
	for n := first; n <= last; n++ {
		if !slices.Contains(except, n) {
			all = append(all, strconv.Itoa(n))
		}
	}
	return strings.Join(all, " ")
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s:\n got %v\nwant %v", what, got, wanted)
	}
}

func wantWarning(t *testing.T, report export.Report, part string) {
	t.Helper()
	if len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], part) {
		t.Errorf("the warnings are %q, want one with %q", report.Warnings, part)
	}
}
