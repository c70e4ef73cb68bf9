package compat_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

var record = flag.String("record", "", "rewrite testdata, with the released program in this `folder`")

const storedDir = "testdata/stored"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fluig": func() { os.Exit(cli.Main()) }})
}

// TestStoredKeys has today's program store what the release stored, and looks for each of the release's keys.
// A key that only changed its name would be read as empty, and most formats would not complain.
func TestStoredKeys(t *testing.T) {
	runScript(t, "testdata/store.txtar", func(env *testscript.Env, _ machine) error {
		if *record != "" {
			env.Setenv("PATH", *record+string(os.PathListSeparator)+env.Getenv("PATH"))
		}
		return nil
	}, func(ts *testscript.TestScript, m machine) {
		today, err := readTree(m.dir, m.replacer(true))
		ts.Check(err)
		if *record != "" {
			ts.Check(errors.Join(os.RemoveAll(storedDir), writeTree(storedDir, today)))
		}
		released, err := readTree(storedDir, strings.NewReplacer())
		ts.Check(err)
		if lost := storedKeys(released).breaks(storedKeys(today)); len(lost) > 0 {
			ts.Fatalf("a stored format changed:\n%s", strings.Join(lost, "\n"))
		}
	})
}

// TestStoredFilesOpen goes on working with the files that the release left.
func TestStoredFilesOpen(t *testing.T) {
	runScript(t, "testdata/open.txtar", func(_ *testscript.Env, m machine) error {
		files, err := readTree(storedDir, m.replacer(false))
		return errors.Join(err, writeTree(m.dir, files))
	}, nil)
}

// TestDemoDataSurvives changes the release's demo data, and so has all of it read and saved again.
func TestDemoDataSurvives(t *testing.T) {
	const name = "state/demo/state.jsonl"
	released, err := os.ReadFile(filepath.Join(storedDir, name))
	testkit.NoError(t, err)
	w := shell.Start(t)
	w.WriteFile(name, string(released))
	w.Setenv("FLUIG_STATE_DIR", filepath.Join(w.Dir, "state"))
	w.Want(0, "role", "create", "nova", "--env", "demo")
	saved := w.ReadFile(name)
	if saved == string(released) {
		t.Fatal("the data was not saved")
	}
	before, after := surface{}, surface{}
	before.add("the demo data", valuesOf("", decodeAll(released)[1].(map[string]any)["State"])...)
	after.add("the demo data", valuesOf("", decodeAll([]byte(saved))[1].(map[string]any)["State"])...)
	for _, lost := range before.breaks(after) {
		t.Errorf("%.200s", lost)
	}
}

// TestTokenFile serves with a file that has every key that the release read.
func TestTokenFile(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(storedDir, "tokens.toml"))
	testkit.NoError(t, err)
	w := shell.Start(t)
	w.WriteFile("tokens.toml", string(text))
	reports, developers := strings.Repeat("r", 32), strings.Repeat("d", 32)
	w.Setenv("DEVELOPERS_TOKEN", developers)
	server := w.Listen("mcp", "serve", "--http", "0", "--token-file", "tokens.toml")
	for token, want := range map[string][3]bool{reports: {true, false, false}, developers: {true, true, true}} {
		page, err := server.Agent(token, nil).ListTools(t.Context(), nil)
		testkit.NoError(t, err)
		offered := map[string]bool{}
		for _, tool := range page.Tools {
			offered[tool.Name] = true
		}
		if got := [3]bool{offered["fluig_dataset_list"], offered["fluig_dataset_save"], offered["fluig_form_list"]}; got != want {
			t.Errorf("the token %.1s may list datasets, save them and list forms: %v, want %v", token, got, want)
		}
	}
	if reply := server.Agent(reports, nil).Call("fluig_dataset_list", map[string]any{"env": "teste"}); reply.Code == "" {
		t.Error("a token for prod reached teste")
	}
}

// machine is what differs between the run that stored the files and the run that opens them.
type machine struct {
	dir, host string
	server    *fluigtest.Server
}

// replacer puts placeholders in the place of the machine's own values, or the reverse.
// Some files are named by a digest of those values. How it is made is part of their format.
func (m machine) replacer(hide bool) *strings.Replacer {
	digest := func(format string, args ...any) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, format, args...)))[:24]
	}
	var pairs []string
	for placeholder, value := range map[string]string{
		"{{dir}}":     m.dir,
		"{{lockout}}": digest("%s\x00%s", m.host, fluigtest.Login),
		"{{project}}": digest("%s/project\x00demo", m.dir),
		"{{mirror}}":  digest(`"http://stand-in.invalid" 0 "ged 27" "%s/mirror"`, m.dir),
		"{{batch}}":   digest(`["%s/rows.csv",""]`, m.dir)[:12],
	} {
		if hide {
			placeholder, value = value, placeholder
		}
		pairs = append(pairs, placeholder, value)
	}
	return strings.NewReplacer(pairs...)
}

// runScript runs a script whose environment teste is a stand-in. Its command "logins N" counts the
// logins there, and "finish" calls finish.
func runScript(t *testing.T, file string, setup func(*testscript.Env, machine) error, finish func(*testscript.TestScript, machine)) {
	if runtime.GOOS == "windows" {
		t.Skip("the files were stored with Unix paths")
	}
	m := machine{server: fluigtest.New(fluigtest.WithEmptyCompany())}
	listener := httptest.NewServer(m.server)
	t.Cleanup(listener.Close)
	m.host = listener.Listener.Addr().String()
	testscript.Run(t, testscript.Params{
		Files: []string{file},
		Setup: func(env *testscript.Env) error {
			m.dir = env.WorkDir
			env.Vars = append(env.Vars, "HOME="+m.dir+"/home", "USER=tester", "FLUIG_STATE_DIR="+m.dir+"/state", "GORACE=atexit_sleep_ms=0",
				"FLUIG_HOST="+listener.URL, "FLUIG_USER="+fluigtest.Login, "FLUIG_PASS=not-the-password")
			return setup(env, m)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"finish": func(ts *testscript.TestScript, _ bool, _ []string) { finish(ts, m) },
			"logins": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := fmt.Sprint(m.server.Logins()); got != args[0] {
					ts.Fatalf("%s logins, want %s", got, args[0])
				}
			},
			"undo": undoByCommand,
		},
	})
}

// undoByCommand undoes the newest entry of the command that args name.
func undoByCommand(ts *testscript.TestScript, mustFail bool, args []string) {
	ts.Check(ts.Exec("fluig", "undo", "--list", "--limit", "100", "--jq", fmt.Sprintf("first(.items[] | select(.command == %q)).undoId", strings.Join(args, " "))))
	if err := ts.Exec("fluig", "undo", strings.TrimSpace(ts.ReadFile("stdout")), "--env", "demo", "--yes"); (err != nil) != mustFail {
		ts.Fatalf("the undo ended with error %v", err)
	}
}

// readTree leaves out locks, and the files that no later run depends on.
func readTree(dir string, replace *strings.Replacer) (map[string]string, error) {
	files, tree := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, ".lock") || strings.Contains(name, "/backups/") || strings.Contains(name, "/sessions/") || strings.HasPrefix(name, "scratch/") {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[replace.Replace(name)] = replace.Replace(string(content))
		return err
	})
	return files, err
}

func writeTree(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// storedKeys gives the keys of the JSON files, by format. TOML files refuse a key that they do not know.
func storedKeys(files map[string]string) surface {
	keys := surface{}
	for name, content := range files {
		format := name
		if parts := strings.Split(name, "/"); parts[0] == "state" {
			format = "state/" + parts[1]
		}
		if format == "state/demo" { // see TestDemoDataSurvives
			continue
		}
		for _, line := range decodeAll([]byte(content)) {
			keys.add(format, keysOf("", line)...)
		}
	}
	return keys
}

// decodeAll returns the JSON values in data, or nil if it holds anything else.
func decodeAll(data []byte) (values []any) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			return nil
		}
		values = append(values, value)
	}
}

// valuesOf lists path=value for each value in decoded JSON that is not empty.
func valuesOf(path string, value any) (values []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			values = append(values, valuesOf(path+"[]", item)...)
		}
	case map[string]any:
		for name, member := range value {
			values = append(values, valuesOf(path+"."+name, member)...)
		}
	default:
		if !slices.Contains([]any{nil, "", false, 0.0}, value) {
			values = append(values, fmt.Sprintf("%s=%v", path, value))
		}
	}
	return values
}
