package manager

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
)

// machine is a user's home and project, of a test's own.
type machine struct {
	*Manager
	t     *testing.T
	root  string
	vars  map[string]string
	shown strings.Builder
}

func newMachine(t *testing.T) *machine { return newMachineOn(t, runtime.GOOS) }

func newMachineOn(t *testing.T, goos string) *machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.NoError(t, err)
	m := &machine{t: t, root: root}
	m.vars = map[string]string{
		"HOME": m.path("home"), "USERPROFILE": m.path("home"), "FLUIG_STATE_DIR": m.path("state"), "USER": "tester",
		"PATH": m.path("bin"), "SYSTEMROOT": os.Getenv("SYSTEMROOT"),
	}
	for _, dir := range []string{"home", "project", "bin"} {
		testkit.NoError(t, os.Mkdir(m.path(dir), 0o755))
	}
	m.Manager, err = newFor(goos, System{
		Getenv: func(name string) string { return m.vars[name] }, Project: m.path("project"),
		Show: func(text string) { m.shown.WriteString(text) },
	})
	testkit.NoError(t, err)
	return m
}

func (m *machine) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.root, filepath.FromSlash(name))
}

func (m *machine) fileOf(client string, scope agent.Scope) string {
	return agent.ByID(client).Files(m.host, scope)[0]
}

func (m *machine) write(name, text string) {
	m.t.Helper()
	testkit.NoError(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	testkit.NoError(m.t, os.WriteFile(m.path(name), []byte(text), 0o755))
}

// text returns a file, or "" if there is none.
func (m *machine) text(name string) string {
	data, _ := os.ReadFile(m.path(name))
	return string(data)
}

// replace edits a file as its owner might.
func (m *machine) replace(name, old, replacement string) {
	m.t.Helper()
	wantText(m.t, m.text(name), old)
	m.write(name, strings.Replace(m.text(name), old, replacement, 1))
}

// dump returns the names and contents of every file under dir.
func (m *machine) dump(dir string) string {
	var all strings.Builder
	_ = filepath.WalkDir(m.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.WriteString("== " + path + "\n" + m.text(path))
		}
		return nil
	})
	return all.String()
}

// agreed returns options with every consent that these tests' servers need.
func agreed(clients ...string) Options {
	return Options{Selection: Selection{Clients: clients}, Consent: Consent{Run: true, Allow: []string{"host:mcp.example.com", "host:127.0.0.1"}}}
}

func (o Options) in(scope agent.Scope) Options { o.Scope = string(scope); return o }

func (o Options) forced() Options { o.Force = true; return o }

func (m *machine) add(name string, def Definition, opts Options) (Result, error) {
	return m.Add(m.t.Context(), name, def, AddOptions{Options: opts})
}

func (m *machine) remove(name string, opts Options) (Result, error) {
	return m.Remove(m.t.Context(), name, RemoveOptions{Options: opts})
}

// did checks that a call succeeded with these actions.
func (m *machine) did(actions string) func(Result, error) Result {
	return func(result Result, err error) Result {
		m.t.Helper()
		testkit.NoError(m.t, err)
		if got := actionsOf(result); got != actions {
			m.t.Fatalf("actions are %q, want %q: %+v", got, actions, result)
		}
		return result
	}
}

// refuses checks that call fails in that way, and leaves the home and the project as they were.
func (m *machine) refuses(code fluig.Code, phrase string, call func() (Result, error)) error {
	m.t.Helper()
	before := m.dump("home") + m.dump("project")
	_, err := call()
	testkit.WantError(m.t, err, code, phrase)
	wantEqual(m.t, m.dump("home")+m.dump("project"), before)
	return err
}

func actionsOf(result Result) string {
	var actions []string
	for _, change := range result.Changes {
		actions = append(actions, change.Action)
	}
	return strings.Join(actions, " ")
}

func (m *machine) entry(name string, clients ...string) Entry {
	m.t.Helper()
	listing, err := m.List(ListOptions{Name: name, Selection: Selection{Clients: clients}})
	testkit.NoError(m.t, err)
	wantEqual(m.t, len(listing.Servers), 1)
	return listing.Servers[0]
}

// answer makes the person at the terminal give these answers, and returns the questions asked.
func (m *machine) answer(answers ...bool) *[]string {
	var questions []string
	m.sys.Ask = func(_ context.Context, question string) bool {
		questions = append(questions, question)
		return answers[len(questions)-1]
	}
	return &questions
}

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got\n%v\nwant\n%v", got, want)
	}
}

// wantText checks that text holds each phrase, and none of those that start with "!".
func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if phrase, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == unwanted {
			t.Fatalf("holding %q is %v in\n%s", phrase, unwanted, text)
		}
	}
}

func tool(args ...string) Definition { return Definition{Command: "tool", Args: args} }

func remote() Definition {
	return Definition{URL: "https://mcp.example.com/mcp", Headers: map[string]string{"Authorization": "Bearer ${TOKEN}"}}
}
