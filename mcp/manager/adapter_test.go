package manager

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
)

func handEdited(t testing.TB, client string) string {
	data, err := os.ReadFile(filepath.Join("testdata", "edited", client))
	testkit.NoError(t, err)
	return string(data)
}

func TestEveryAdapterGivesBackAHandEditedFile(t *testing.T) {
	savedAs := map[string]func(string) string{
		"as is":         func(text string) string { return text },
		"CRLF with BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no last line":  strings.TrimSpace,
	}
	for _, a := range agent.All() {
		for how, save := range savedAs {
			t.Run(a.ID+" "+how, func(t *testing.T) {
				t.Parallel()
				m, original := newMachine(t), save(handEdited(t, a.ID))
				for _, scope := range agent.Scopes() {
					if files := a.Files(m.host, scope); len(files) > 0 {
						m.write(files[0], original)
						roundTrip(m, agreed(a.Family).in(scope), a.ID, files[0])
					}
				}
			})
		}
	}
}

func roundTrip(m *machine, opts Options, client, file string) {
	t, original, def := m.t, m.text(file), tool(`C:\a "b"`, "# é")
	change := m.did("added")(m.add("new", def, opts)).Changes[0]
	wantEqual(t, change.Place, Place{"new", client, opts.Scope, file})
	wantEqual(t, m.text(change.Backup), original)
	added, everything := m.text(file), m.dump(".")
	wantEqual(t, m.entry("new").Definition.Equal(def) && change.Next != "", true)

	m.did("unchanged")(m.add("new", def, Options{Selection: opts.Selection}))
	wantEqual(t, m.dump("."), everything)

	m.did("disabled")(m.Disable(t.Context(), "new", opts))
	m.did("unchanged")(m.Disable(t.Context(), "new", opts))
	wantEqual(t, fmt.Sprint(m.entry("new").State, m.entry("new").Findings), "disabled[]")
	m.did("enabled")(m.Enable(t.Context(), "new", opts))
	wantEqual(t, m.text(file), added)

	m.did("removed")(m.remove("new", opts))
	wantEqual(t, m.text(file), original)
}

func TestWhatEachClientIsGiven(t *testing.T) {
	for _, a := range agent.All() {
		t.Run(a.ID, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			var refusals, added []string
			for _, s := range []struct {
				name string
				def  Definition
			}{
				{"plain", Definition{Command: "tool", Args: []string{"serve"}, Env: map[string]string{"MODE": "1"}}},
				{"passed", Definition{Command: "tool", Env: map[string]string{"PASS": "${PASS}"}}},
				{"renamed", Definition{Command: "tool", Env: map[string]string{"PASS": "${OTHER}"}}},
				{"dollar", tool("$5 or $five")},
				{"placed", Definition{Command: "tool", Dir: "${WORK}"}},
				{"open", Definition{URL: "https://mcp.example.com/mcp"}},
				{"guarded", remote()},
			} {
				if _, err := m.add(s.name, s.def, agreed(a.ID)); err != nil {
					testkit.WantError(t, err, fluig.ErrUnsupported)
					refusals = append(refusals, s.name+": "+err.Error()+"\n")
					continue
				}
				wantEqual(t, m.entry(s.name).Definition.Equal(s.def), true)
				added = append(added, s.name)
			}
			m.did("disabled")(m.Disable(t.Context(), "plain", Options{}))
			files := m.text(m.fileOf(a.ID, agent.Global)) + m.text(m.path("home/.gemini/mcp-server-enablement.json"))
			goldie.New(t, goldie.WithFixtureDir("testdata/golden")).Assert(t, a.ID, []byte(files+strings.Join(refusals, "")))

			// The files that we made go with their last entry.
			for _, name := range added {
				m.did("removed")(m.remove(name, Options{}))
			}
			wantEqual(t, m.dump("home"), "== "+m.registryPath+"\nversion = 1\n")
		})
	}
}

func TestWhereEachSystemKeepsItsFiles(t *testing.T) {
	for _, c := range []struct{ goos, client, variable, present, want string }{
		{"linux", "opencode", "", "home/.config/opencode/opencode.jsonc", "home/.config/opencode/opencode.jsonc"},
		{"linux", "opencode", "XDG_CONFIG_HOME", "", "moved/opencode/opencode.json"},
		{"linux", "claude-code", "CLAUDE_CONFIG_DIR", "", "moved/.claude.json"},
		{"linux", "codex", "CODEX_HOME", "", "moved/config.toml"},
		{"linux", "gemini", "GEMINI_CLI_HOME", "", "moved/.gemini/settings.json"},
		{"linux", "hermes", "", "", "home/.hermes/config.yaml"},
		{"linux", "antigravity", "", "", "home/.gemini/config/mcp_config.json"},
		{"linux", "vscode", "", "home/.config/Code - Insiders/User/settings.json", "home/.config/Code - Insiders/User/mcp.json"},
		{"darwin", "claude-desktop", "", "", "home/Library/Application Support/Claude/claude_desktop_config.json"},
		{"windows", "vscode", "APPDATA", "", "moved/Code/User/mcp.json"},
		{"windows", "hermes", "", "", "home/AppData/Local/hermes/config.yaml"},
		{"windows", "hermes", "HERMES_HOME", "", "moved/config.yaml"},
		{"windows", "claude-desktop", "", "", "home/AppData/Roaming/Claude/claude_desktop_config.json"},
		{"windows", "claude-desktop", "LOCALAPPDATA", "moved/Packages/Claude_x/f", "moved/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json"},
	} {
		m := newMachineOn(t, c.goos)
		m.vars[c.variable] = m.path("moved")
		if c.present != "" {
			m.write(c.present, "{}")
		}
		wantEqual(t, m.did("added")(m.add("x", tool(), agreed(c.client))).Changes[0].File, m.path(c.want))
		wantText(t, m.text(c.want), `"tool"`)
	}
}

func TestWindowsSpellings(t *testing.T) {
	m := newMachineOn(t, "windows")
	key := strings.ToUpper(filepath.ToSlash(m.path("project")))
	m.write("home/.claude.json", fmt.Sprintf(`{"projects": {%q: {}}}`, key))
	m.write("bin/tool", "the shell's shim")
	m.write("bin/tool.cmd", "")
	result := m.did("added")(m.add("x", tool(), agreed("claude-code").in(agent.Local)))
	wantEqual(t, strings.Count(strings.ToUpper(m.text("home/.claude.json")), key), 1)
	wantText(t, fmt.Sprint(result.Warnings), "tool.cmd is a batch file")
}

func TestOpenCodeShapes(t *testing.T) {
	const file = "home/.config/opencode/opencode.json"
	for text, want := range map[string]string{
		`{"theme": "dark"}`:                                         agent.OpenCodeV2,
		`{"mcp": {"timeout": {"a": 1}}}`:                            agent.OpenCodeV2,
		`{"mcp": {"a": {}, "servers": {}}}`:                         agent.OpenCodeV2,
		`{"mcp": {"a": {"enabled": false}}}`:                        agent.OpenCodeV1,
		`{"mcp": {"servers": {"type": "local", "command": ["x"]}}}`: agent.OpenCodeV1,
	} {
		m := newMachine(t)
		m.write(file, text)
		wantEqual(t, m.did("added")(m.add("x", tool(), agreed("opencode"))).Changes[0].Client, want)
	}

	m := newMachine(t)
	m.write(file, `{"mcp": {"servers": {"type": "local", "command": ["x"]}}}`)
	_ = m.refuses(fluig.ErrUnsupported, `called "servers"`, func() (Result, error) { return m.add("x", tool(), agreed(agent.OpenCodeV2)) })

	// A name is never left in both shapes, and is removed from both.
	const both = `{"mcp": {"x": {"type": "local", "command": ["flat"]}, "servers": {"x": {"type": "local", "command": ["nested"]}}}}`
	m.write(file, both)
	m.did("removed updated")(m.add("x", tool(), agreed("opencode").forced()))
	m.did("removed added")(m.add("x", tool(), agreed(agent.OpenCodeV1)))
	m.did("updated")(m.add("x", tool("more"), agreed("opencode")))
	wantEqual(t, m.entry("x").Client, agent.OpenCodeV1)
	m.write(file, both)
	m.did("removed removed")(m.remove("x", agreed("opencode").forced()))
	wantText(t, m.text(file), "!flat", "!nested")
}

func TestClientsThatMergeScopes(t *testing.T) {
	for _, client := range []string{"codex", agent.OpenCodeV1} {
		m := newMachine(t)
		m.did("added")(m.add("x", remote(), agreed(client).in(agent.Project)))
		m.host.Project = m.path("bin") // the clash is in a project that we are not in
		_ = m.refuses(fluig.ErrUnsupported, "merges entries", func() (Result, error) { return m.add("x", tool(), agreed(client)) })
		wantText(t, fmt.Sprint(m.did("added")(m.add("x", remote(), agreed(client))).Warnings), "more than one scope")
	}
}

func TestAPasswordThatAClientWouldAlter(t *testing.T) {
	def := Definition{Command: "tool", Env: map[string]string{"PASS": "${PASS}"}}
	for client, password := range map[string]string{"gemini": secret + "$word", "vscode": secret + "$$word", agent.OpenCodeV1: secret + `\n`} {
		m := newMachine(t)
		m.did("added")(m.add("earlier", def, agreed(client)))
		m.vars["PASS"] = password
		err := m.refuses(fluig.ErrUnsupported, "alters a value", func() (Result, error) { return m.add("x", def, agreed(client)) })
		wantText(t, err.Error(), "PASS", "!"+secret)
		wantEqual(t, m.entry("earlier").State, Incompatible)
		m.did("added")(m.add("x", def, agreed("claude-code")))
	}
}

// FuzzAddThenRemove checks that whatever a client's file holds, an accepted entry reads back and leaves its neighbours alone.
func FuzzAddThenRemove(f *testing.F) {
	for i, a := range agent.All() {
		f.Add(uint8(i), handEdited(f, a.ID), `a "b" \c ${D}`)
		f.Add(uint8(i), handEdited(f, a.ID), "# plain")
	}
	f.Fuzz(func(t *testing.T, client uint8, text, arg string) {
		m, a := newMachine(t), agent.All()[int(client)%len(agent.All())]
		file := m.fileOf(a.ID, agent.Global)
		m.write(file, text)
		before, err := m.List(ListOptions{})
		testkit.NoError(t, err)
		if _, err := m.add("new", tool(arg), agreed(a.Family)); err != nil {
			wantEqual(t, m.text(file), text)
			return
		}
		wantEqual(t, m.entry("new").Definition.Equal(tool(arg)), true)
		if _, err := m.remove("new", Options{}); err == nil {
			after, _ := m.List(ListOptions{})
			wantEqual(t, fmt.Sprint(after.Servers), fmt.Sprint(before.Servers))
		}
	})
}
