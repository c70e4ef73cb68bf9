package studio_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

// The files of examples/project.
const (
	leaveTypes  = "datasets/hr/ds_leave_types.js"
	formDir     = "forms/Vacation request"
	page        = formDir + "/vacation.html"
	validation  = formDir + "/events/validateForm.js"
	diagram     = "workflow/diagrams/Vacation request.process"
	definition  = "workflow/.resources/Vacation request.ecm30.xml"
	picture     = "workflow/.resources/Vacation request.processimage.svg"
	stateScript = "workflow/scripts/Vacation request.beforeStateEntry.js"
	manifest    = "fluig.toml"
)

const emptyDataset = "function createDataset() { return DatasetBuilder.newDataset(); }\n"

// TestMain lets a test run the command as a process of its own, to kill it.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_FLUIG") != "" {
		os.Exit(cli.Main())
	}
	_ = flag.Set("rapid.seed", "6")
	m.Run()
}

// world is a machine whose teste is the seeded stand-in, and whose prod is an empty one with other ids.
type world struct {
	*shell.World
	t     *testing.T
	prod  *testkit.Kit
	front string // address of the handler in front of prod
}

func start(t *testing.T, opts ...fluigtest.Option) *world {
	t.Helper()
	w := &world{World: shell.Start(t), t: t, prod: testkit.Start(t, append(opts, fluigtest.WithEmptyCompany(), fluigtest.WithIDOffset(5000))...)}
	w.AddEnv("_PROD", w.prod.Server)
	return w
}

// sample starts in a copy of examples/project.
func sample(t *testing.T, opts ...fluigtest.Option) *world {
	t.Helper()
	w := start(t, opts...)
	testkit.NoError(t, os.CopyFS(w.Dir, os.DirFS("../../examples/project")))
	return w
}

// deployed starts with the sample in prod.
func deployed(t *testing.T) *world {
	t.Helper()
	w := sample(t)
	w.deploy()
	return w
}

// before puts a handler in front of prod.
func (w *world) before(handle func(rw http.ResponseWriter, r *http.Request, prod http.Handler)) {
	front := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { handle(rw, r, w.prod.Server) }))
	w.t.Cleanup(front.Close)
	w.front = front.URL
	w.Setenv("FLUIG_HOST_PROD", w.front)
}

type report struct {
	Steps []struct {
		Action, Kind, ID, Note string
		Version, FormID        int
	}
	Warnings []string
	UndoID   string
	Rollback struct{ Differs []struct{ Kind, ID string } }
}

func (r report) String() string {
	var steps []string
	for _, s := range r.Steps {
		steps = append(steps, s.Action+" "+s.Kind+" "+s.ID)
	}
	return strings.Join(steps, ", ")
}

func deployArgs(args ...string) []string {
	return append([]string{"deploy", "--env", "prod", "--yes"}, args...)
}

func (w *world) deploy(args ...string) (r report) {
	w.t.Helper()
	w.JSON(&r, deployArgs(args...)...)
	return r
}

// wantSteps deploys, and compares what was done.
func (w *world) wantSteps(want string, args ...string) report {
	w.t.Helper()
	r := w.deploy(args...)
	equal(w.t, r.String(), want)
	return r
}

// wantRefusal wants a deploy to fail before its first write.
func (w *world) wantRefusal(status int, args []string, phrases ...string) {
	w.t.Helper()
	writes := len(w.prod.Server.Writes())
	holds(w.t, w.Want(status, deployArgs(args...)...).Stderr, phrases...)
	equal(w.t, len(w.prod.Server.Writes()), writes)
}

// wantSettled wants no difference, and a deploy that writes nothing.
func (w *world) wantSettled(args ...string) {
	w.t.Helper()
	w.Want(0, append([]string{"diff", "--env", "prod", "--exit-code"}, args...)...)
	writes := len(w.prod.Server.Writes())
	w.wantSteps("", args...)
	equal(w.t, len(w.prod.Server.Writes()), writes)
}

func (w *world) edit(name, old, replacement string) {
	w.t.Helper()
	text := w.ReadFile(name)
	holds(w.t, text, old)
	w.WriteFile(name, strings.ReplaceAll(text, old, replacement))
}

func (w *world) remove(names ...string) {
	for _, name := range names {
		testkit.NoError(w.t, os.RemoveAll(filepath.Join(w.Dir, name)))
	}
}

// forget makes the next command run as in CI, with no state folder.
func (w *world) forget() { w.Setenv("FLUIG_STATE_DIR", w.t.TempDir()) }

func (w *world) exists(name string) bool {
	_, err := os.Stat(filepath.Join(w.Dir, name))
	return err == nil
}

func (w *world) form(datasetName string) form.Form {
	w.t.Helper()
	forms := form.New(w.prod.Client)
	for _, info := range must(forms.List(w.t.Context())) {
		if info.Dataset == datasetName {
			return must(forms.Read(w.t.Context(), info.ID))
		}
	}
	w.t.Fatalf("prod has no form %s", datasetName)
	return form.Form{}
}

func (w *world) versions(processID string) bpm.Versions {
	return must(bpm.New(w.prod.Client).Versions(w.t.Context(), processID))
}

// contents reads prod without the package under test, by the names that a rollback uses.
// It leaves out what cannot go back: the version numbers of forms, and the history of datasets.
func (w *world) contents() map[string]string {
	ctx, client, all := w.t.Context(), w.prod.Client, map[string]string{}
	for _, d := range must(fluig.Collect(dataset.New(client).List(ctx, dataset.ListOptions{Types: []dataset.Type{dataset.Custom}, Sources: true}))) {
		all["dataset "+d.ID] = fmt.Sprint(d.Source, d.Description, d.Active)
	}
	for _, m := range must(admin.New(client).Mechanisms(ctx)) {
		all["mechanism "+m.ID] = fmt.Sprint(m)
	}
	for _, e := range must(admin.New(client).GlobalEvents(ctx)) {
		all["global event "+e.ID] = e.Code
	}
	for _, info := range must(form.New(client).List(ctx)) {
		f := must(form.New(client).Read(ctx, info.ID))
		f.Version = 0
		all["form "+strconv.Itoa(f.ID)] = string(must(json.Marshal(f)))
	}
	for _, p := range must(fluig.Collect(bpm.New(client).Processes(ctx, bpm.ProcessListOptions{}))) {
		versions := w.versions(p.ID)
		all["process "+p.ID] = fmt.Sprint(versions) + string(must(bpm.New(client).Export(ctx, p.ID, versions.InUse().Number)).Bytes())
	}
	return all
}

func differing(a, b map[string]string) []string {
	names := slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return a[name] == b[name] })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

func holds(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in:\n%s", phrase, text)
		}
	}
}
