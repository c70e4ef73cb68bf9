package manager

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
)

const (
	cursorFile = "home/.cursor/mcp.json"
	codexFile  = "home/.codex/config.toml"
	secret     = "s3cr3t-value"
)

func TestBadInputChangesNothing(t *testing.T) {
	m := newMachine(t)
	for phrase, call := range map[string]func() (Result, error){
		"not a name":       func() (Result, error) { return m.add("../My_Server", tool(), agreed("cursor")) },
		"reserved":         func() (Result, error) { return m.add("servers", tool(), agreed("cursor")) },
		"no client":        func() (Result, error) { return m.add("x", tool(), agreed()) },
		"unknown client":   func() (Result, error) { return m.add("x", tool(), agreed("cursor", "emacs")) },
		"unknown scope":    func() (Result, error) { return m.add("x", tool(), agreed("cursor").in("user")) },
		"literal secret":   func() (Result, error) { return m.add("x", tool("--token", secret), agreed("cursor")) },
		"no single":        func() (Result, error) { return m.add("x", Definition{}, agreed("cursor")) },
		"must start with":  func() (Result, error) { return m.add("x", Definition{URL: "mcp.example.com"}, agreed("cursor")) },
		"a kind of consen": func() (Result, error) { return m.remove("x", Options{Consent: Consent{Allow: []string{"host"}}}) },
	} {
		wantText(t, m.refuses(fluig.ErrInvalid, phrase, call).Error(), "!"+secret)
	}
	_ = m.refuses(fluig.ErrNotFound, `no server "x"`, func() (Result, error) { return m.remove("x", Options{}) })
	_ = m.refuses(fluig.ErrUnsupported, "no project scope", func() (Result, error) { return m.add("x", tool(), agreed("hermes").in(agent.Project)) })
	// One client that cannot take it stops all of them.
	_ = m.refuses(fluig.ErrUnsupported, "Claude Desktop", func() (Result, error) { return m.add("x", remote(), agreed("cursor", "claude-desktop")) })
	_, err := New(System{Getenv: func(string) string { return "" }, Project: m.root})
	testkit.WantError(t, err, fluig.ErrConfig, "absolute")
}

func TestAFileThatDoesNotParseIsLeftAlone(t *testing.T) {
	for _, a := range agent.All() {
		m := newMachine(t)
		m.did("added")(m.add("x", tool(), agreed(a.ID)))
		m.write(m.fileOf(a.ID, agent.Global), "{ \"password\": \""+secret+"\" [")
		wantText(t, m.refuses(fluig.ErrConfig, "does not parse", func() (Result, error) { return m.add("y", tool(), agreed(a.ID).forced()) }).Error(), "!"+secret)
		_ = m.refuses(fluig.ErrConfig, "does not parse", func() (Result, error) { return m.remove("x", Options{}.forced()) })
		_ = m.refuses(fluig.ErrConfig, "that can be read", func() (Result, error) { return m.remove("y", Options{}) })
		wantEqual(t, m.entry("x").State, Failed)
	}
}

func TestSomeoneElsesEntryNeedsForce(t *testing.T) {
	m := newMachine(t)
	m.write(cursorFile, `{"mcpServers": {"x": {"command": "theirs", "envFile": "a"}, "My.Notes": {"command": "n"}}}`)
	for _, call := range []func() (Result, error){
		func() (Result, error) { return m.add("x", tool(), agreed("cursor")) },
		func() (Result, error) { return m.remove("x", Options{}) },
		func() (Result, error) { return m.Disable(t.Context(), "x", Options{}) },
		func() (Result, error) { return m.Edit(t.Context(), "x", Patch{Set: tool()}, agreed()) },
	} {
		_ = m.refuses(fluig.ErrConflict, "not registered by this program", call)
	}
	_ = m.refuses(fluig.ErrConflict, "same names", func() (Result, error) { return m.add("my-notes", tool(), agreed("cursor")) })

	// Force without a client is for our own entries.
	m.did("added")(m.add("x", tool(), agreed("codex")))
	wantText(t, fmt.Sprint(m.did("removed")(m.remove("x", Options{}.forced())).Warnings), "left alone")

	m.did("updated")(m.add("x", tool(), agreed("cursor").forced()))
	m.did("removed")(m.remove("My.Notes", Options{}.forced()))
	wantEqual(t, m.text(cursorFile), `{"mcpServers": {"x": {"command": "tool", "envFile": "a", "type": "stdio"}}}`)
}

func TestDrift(t *testing.T) {
	m := newMachine(t)
	m.did("added")(m.add("x", tool("one"), agreed("codex")))
	written := m.text(codexFile)
	m.replace(codexFile, `"one"`, `"two"`)
	wantText(t, fmt.Sprint(m.entry("x").Findings, m.entry("x").Registered.Args), "drift differs", "[one]")
	_ = m.refuses(fluig.ErrConflict, "differs from the registry", func() (Result, error) { return m.add("x", tool("one"), agreed("codex")) })
	m.did("updated")(m.Edit(t.Context(), "x", Patch{}, agreed().forced()))
	wantEqual(t, m.text(codexFile), written)

	// Switching off is always possible, and switching on is not.
	m.replace(codexFile, `"one"`, `"two"`)
	m.did("disabled")(m.Disable(t.Context(), "x", Options{}))
	_ = m.refuses(fluig.ErrConflict, "differs", func() (Result, error) { return m.Enable(t.Context(), "x", agreed()) })
	m.did("imported")(m.Import(t.Context(), "x", Options{}))
	m.replace(codexFile, "enabled = false", "")
	wantText(t, fmt.Sprint(m.entry("x").Findings), "switched on or off")

	m.write(codexFile, "# the client dropped it\n")
	wantText(t, fmt.Sprint(m.entry("x").Findings), "not in the client")
	_ = m.refuses(fluig.ErrNotFound, "only in the registry", func() (Result, error) { return m.Import(t.Context(), "x", Options{}) })
	m.did("enabled")(m.Enable(t.Context(), "x", agreed()))
	wantText(t, m.text(codexFile), "dropped it", `"two"`)
}

func TestEditKeepsWhatItIsNotGiven(t *testing.T) {
	m := newMachine(t)
	m.did("added")(m.add("x", Definition{Command: "tool", Args: []string{"a"}, Env: map[string]string{"A": "1", "B": "2"}}, agreed("codex")))
	m.did("added")(m.add("x", Definition{}, agreed("vscode")))
	m.replace(codexFile, `args = ["a"]`, "# why\nargs = [\"a\"] # this\nenabled_tools = [\"t\"]")
	patch := Patch{Set: Definition{Env: map[string]string{"C": "${C}"}, Dir: "sub"}, Unset: []string{"A", "typo"}}
	wantText(t, fmt.Sprint(m.did("updated updated")(m.Edit(t.Context(), "x", patch, agreed())).Warnings), `"typo"`, `!"A"`)
	want := Definition{Command: "tool", Args: []string{"a"}, Dir: m.path("project/sub"), Env: map[string]string{"B": "2", "C": "${C}"}}
	wantEqual(t, m.entry("x", "codex").Definition.Equal(want) && m.entry("x", "vscode").Definition.Equal(want), true)
	wantText(t, m.text(codexFile), "# why\nargs = [\"a\"] # this\nenabled_tools")

	m.did("updated")(m.Edit(t.Context(), "x", Patch{Set: remote()}, agreed("codex")))
	m.did("updated")(m.Edit(t.Context(), "x", Patch{Set: Definition{Headers: map[string]string{"authorization": "${WHOLE}"}}}, agreed("codex")))
	wantText(t, m.text(codexFile), "WHOLE", "!TOKEN", "!command", "!env_vars", "!cwd", "enabled_tools")
}

func TestDisableWithoutASwitchKeepsUnknownFields(t *testing.T) {
	m := newMachine(t)
	m.write(cursorFile, `{"mcpServers": {"x": {"command": "tool", "limits": {"n": 12345678901234567890, "on": null}}}}`)
	m.did("imported")(m.Import(t.Context(), "", Options{}))
	m.did("disabled")(m.Disable(t.Context(), "x", Options{}))
	wantEqual(t, m.text(cursorFile), `{"mcpServers": {}}`)
	m.did("updated")(m.Edit(t.Context(), "x", Patch{Set: tool("later")}, Options{})) // it is off, so it needs no consent
	m.did("unchanged")(m.add("x", tool("later"), agreed("cursor")))
	wantEqual(t, m.text(cursorFile), `{"mcpServers": {}}`)
	m.did("enabled")(m.Enable(t.Context(), "x", agreed()))
	wantText(t, m.text(cursorFile), "later", `"n": 12345678901234567890`, `"on": null`)

	m.replace(cursorFile, `"on": null`, `"clientSecret": "`+secret+`"`)
	_ = m.refuses(fluig.ErrUnsupported, "literal secret", func() (Result, error) { return m.Disable(t.Context(), "x", Options{}) })
}

func TestImport(t *testing.T) {
	m := newMachine(t)
	m.write(cursorFile, `{"mcpServers": {
		"Good_One": {"command": "tool", "env": {"A": "${env:A}"}},
		"leaky": {"command": "tool", "env": {"API_KEY": "`+secret+`"}},
		"old": {"type": "sse", "url": "https://mcp.example.com/sse"}}}`)
	m.write(codexFile, "broken = ")
	before := m.text(cursorFile)
	result, err := m.Import(t.Context(), "", Options{})
	testkit.WantError(t, err, fluig.ErrPartial, "3 of 4")
	wantEqual(t, actionsOf(result), "imported failed incompatible failed")
	wantEqual(t, m.text(cursorFile), before)
	wantEqual(t, m.entry("Good_One").Origin, "import")
	m.did("unchanged")(m.Import(t.Context(), "Good_One", Options{}))
	wantText(t, fmt.Sprint(result)+m.text(m.registryPath)+m.dump("state"), "!"+secret)

	// The way out that the hint gives.
	m.did("updated")(m.Edit(t.Context(), "leaky", Patch{Set: Definition{Env: map[string]string{"API_KEY": "${API_KEY}"}}}, agreed("cursor").forced()))
	wantText(t, m.dump("home"), "!"+secret, "${env:API_KEY}")
}

func TestDryRunWritesNothingAndMasksNeighbours(t *testing.T) {
	m := newMachine(t)
	m.write(cursorFile, `{"mcpServers": {"a": {"command": "a", "args": ["--token", "`+secret+`"]}}}`)
	before := m.dump(".")
	result := m.did("added")(m.add("x", remote(), Options{Selection: Selection{Clients: []string{"cursor"}}, DryRun: true}))
	wantEqual(t, m.dump("."), before)
	wantText(t, result.Diff, `+{"mcpServers"`, "Bearer ${env:TOKEN}", "***", "!"+secret, "registry.toml")
	wantEqual(t, fmt.Sprint(result.Needs), "[--allow host:mcp.example.com]")
}

func TestAConcurrentChangeIsKept(t *testing.T) {
	m := newMachine(t)
	m.write(codexFile, "# saved first, so it has to be put back\n")
	m.write(cursorFile, "{}")
	m.sys.Ask = func(context.Context, string) bool { m.write(cursorFile, `{"theirs": 1}`); return true }
	_, err := m.add("x", tool(), Options{Selection: Selection{Clients: []string{"codex", "cursor"}}})
	testkit.WantError(t, err, fluig.ErrConflict, "changed by another program")
	wantEqual(t, m.dump("home"), "== "+m.path(codexFile)+"\n# saved first, so it has to be put back\n== "+m.path(cursorFile)+"\n"+`{"theirs": 1}`)
}

func TestParallelAddsAllLand(t *testing.T) {
	m := newMachine(t)
	m.sys.Show = nil
	var adds sync.WaitGroup
	for i := range 8 {
		adds.Go(func() {
			if _, err := m.add(fmt.Sprint("s", i), tool(), agreed("cursor")); err != nil {
				t.Error(err)
			}
		})
	}
	adds.Wait()
	for i := range 8 {
		wantEqual(t, m.entry(fmt.Sprint("s", i)).Origin, "add")
	}
}

func TestLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	m := newMachine(t)
	m.write("dotfiles/claude.json", "{}\n")
	testkit.NoError(t, os.Chmod(m.path("dotfiles/claude.json"), 0o640))
	testkit.NoError(t, os.Symlink("../dotfiles/claude.json", m.path("home/.claude.json")))
	backup := m.did("added")(m.add("x", tool(), agreed("claude-code"))).Changes[0].Backup
	wantText(t, m.text("dotfiles/claude.json"), "tool")
	for path, want := range map[string]string{m.path("dotfiles/claude.json"): "-rw-r-----", backup: "-rw-------", m.registryPath: "-rw-------"} {
		info, err := os.Lstat(path)
		testkit.NoError(t, err)
		wantEqual(t, info.Mode().String(), want)
	}
	add := func() (Result, error) { return m.add("y", tool(), agreed("claude-code")) }
	testkit.NoError(t, os.Chmod(m.path("dotfiles/claude.json"), 0o400))
	_ = m.refuses(fluig.ErrConfig, "read-only", add)
	testkit.NoError(t, os.Remove(m.path("dotfiles/claude.json")))
	_ = m.refuses(fluig.ErrConfig, "cannot be followed", add)
}

func TestRemoveAsksAboutDataSeparately(t *testing.T) {
	m := newMachine(t)
	dir := m.store.serverDir("x")
	m.did("added")(m.add("x", tool(), agreed("cursor")))
	wantText(t, fmt.Sprint(m.did("removed")(m.remove("x", agreed())).Warnings), "--purge")
	m.did("purged")(m.Remove(t.Context(), "x", RemoveOptions{Purge: true, Options: Options{DryRun: true}}))
	wantEqual(t, exists(dir), true)
	m.did("purged")(m.Remove(t.Context(), "x", RemoveOptions{Purge: true}))
	wantEqual(t, exists(dir), false)

	for answer, actions := range map[bool]string{false: "removed", true: "removed purged"} {
		m.did("added added")(m.add("x", tool(), agreed("cursor", "codex")))
		questions := m.answer(answer)
		m.did("removed")(m.remove("x", agreed("codex"))) // still in use, so no question yet
		m.did(actions)(m.remove("x", agreed()))
		wantEqual(t, len(*questions), 1)
		wantEqual(t, exists(dir), !answer)
	}
}
