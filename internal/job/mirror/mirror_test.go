package mirror_test

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/job/mirror"
)

type (
	tree     = map[string]string
	outcomes = map[string]mirror.Status
)

// world is an empty GED folder and a local one.
type world struct {
	*testkit.Kit
	mirror.Mirror
	t      *testing.T
	ged    *ged.Service
	folder int
	seen   int
}

func newWorld(t *testing.T, opts ...fluigtest.Option) *world {
	t.Parallel()
	k := testkit.Start(t, opts...)
	files, err := sandbox.New(t.TempDir(), "")
	testkit.NoError(t, err)
	return &world{
		Kit: k, t: t, ged: ged.New(k.Client), folder: k.Server.AddFolder(ged.RootID, "Espelho"),
		Mirror: mirror.Mirror{Client: k.Client, Files: files, Dir: "copy", StateDir: t.TempDir(), Concurrency: 4},
	}
}

func (w *world) pull(want outcomes) *mirror.Report {
	w.t.Helper()
	report, err := w.Pull(w.t.Context(), w.folder)
	return w.check(report, err, want)
}

func (w *world) push(want outcomes) *mirror.Report {
	w.t.Helper()
	report, err := w.Push(w.t.Context(), w.folder)
	return w.check(report, err, want)
}

// check also wants an error exactly when something was left in conflict or failed.
func (w *world) check(report *mirror.Report, err error, want outcomes) *mirror.Report {
	w.t.Helper()
	if report == nil {
		w.t.Fatal(err)
	}
	got := outcomes{}
	for _, item := range report.Items {
		got[item.Path] = item.Status
	}
	partial := report.Counts[mirror.Conflict]+report.Counts[mirror.Failed] > 0 && !w.DryRun
	if !maps.Equal(got, want) || partial != (err != nil) {
		w.t.Fatalf("got %+v and error %v, want %v", report.Items, err, want)
	}
	return report
}

func (w *world) add(name, content string) int {
	return w.Server.AddFile(w.folder, name, []byte(content))
}

func (w *world) editOnServer(id int, content string) {
	w.t.Helper()
	doc, err := w.ged.Describe(w.t.Context(), id)
	testkit.NoError(w.t, err)
	_, err = w.ged.Replace(w.t.Context(), doc, []byte(content))
	testkit.NoError(w.t, err)
}

func (w *world) deleteOnServer(id int) {
	w.t.Helper()
	_, err := w.ged.Delete(w.t.Context(), id, ged.DeleteOptions{})
	testkit.NoError(w.t, err)
}

func (w *world) path(name string) string { return w.Files.Abs(filepath.Join(w.Dir, name)) }

func (w *world) write(files tree) {
	w.t.Helper()
	for name, content := range files {
		testkit.NoError(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
		testkit.NoError(w.t, os.WriteFile(w.path(name), []byte(content), 0o600))
	}
}

func (w *world) wantLocal(want tree) { w.t.Helper(); w.wantTree(os.DirFS(w.path(".")), want) }

func (w *world) wantServer(want tree) {
	w.t.Helper()
	w.wantTree(ged.FS(w.t.Context(), w.Kit.Client, w.folder), want)
}

func (w *world) wantTree(files fs.FS, want tree) {
	w.t.Helper()
	got := tree{}
	testkit.NoError(w.t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		got[name] = string(content)
		return err
	}))
	if !maps.Equal(got, want) {
		w.t.Fatalf("the files are %q, want %q", got, want)
	}
}

// transfers counts the downloads and writes since it was last called.
func (w *world) transfers() (n int) {
	requests := w.Server.Requests()
	for _, r := range requests[w.seen:] {
		if r.Write || strings.HasSuffix(r.Path, "/stream") || strings.HasSuffix(r.Path, "/download") {
			n++
		}
	}
	w.seen = len(requests)
	return n
}

func (w *world) wantIdle(run func(outcomes) *mirror.Report, want outcomes) {
	w.t.Helper()
	w.transfers()
	if run(want); w.transfers() != 0 {
		w.t.Fatal("a run with nothing to do transferred files")
	}
}

func (w *world) wantBackup(item mirror.Item, want string) {
	w.t.Helper()
	file, err := os.Open(item.Backup)
	testkit.NoError(w.t, err)
	defer file.Close()
	if got, _ := io.ReadAll(file); string(got) != want {
		w.t.Fatalf("the backup holds %q, want %q", got, want)
	}
}

func (w *world) ledger() string {
	w.t.Helper()
	names, _ := filepath.Glob(filepath.Join(w.StateDir, "mirror", "*.jsonl"))
	if len(names) != 1 {
		w.t.Fatalf("the ledgers are %q", names)
	}
	return names[0]
}
