package manager

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestAClientsOwnPlaceholders(t *testing.T) {
	const file = "project/.vscode/mcp.json"
	m := newMachine(t)
	def := fake(t, "good")
	m.write(file, fmt.Sprintf(`{"servers": {"x": {"type": "stdio", "command": %q, "envFile": "${workspaceFolder}/.env",
		"args": ["fake", "good", "${workspaceFolder}/started", "${userHome}/notes", "${input:api-key}"]}}}`, def.Command))
	m.write("project/.env", "PHRASE="+secret+"\r\n")
	trial := func() (Report, error) { return m.Test(t.Context(), "x", TestOptions{Consent: agreed().Consent}) }

	_, err := trial()
	testkit.WantError(t, err, fluig.ErrAuth, "MCP_INPUT_API_KEY is not set")
	m.vars["MCP_INPUT_API_KEY"] = "typed"
	_, err = trial()
	testkit.NoError(t, err)
	wantEqual(t, m.text("project/started"), m.path("home")+"/notes|typed|"+secret)
	wantEqual(t, m.entry("x").State, Ready)
	wantText(t, m.shown.String()+m.dump("state"), "PHRASE=${ENVFILE_PHRASE}", "!"+secret)

	m.did("imported")(m.Import(t.Context(), "x", Options{}))
	m.did("disabled")(m.Disable(t.Context(), "x", Options{}))
	m.did("enabled")(m.Enable(t.Context(), "x", agreed()))
	wantText(t, m.text(file), "${workspaceFolder}/started", "${userHome}/notes", "${input:api-key}", "${workspaceFolder}/.env")
	_ = m.refuses(fluig.ErrUnsupported, "placeholder", func() (Result, error) { return m.add("x", Definition{}, agreed("codex")) })
}

func TestClaudeDesktopGetsAFullPath(t *testing.T) {
	m := newMachineOn(t, "windows")
	m.write("bin/tool.exe", "")
	m.did("added added")(m.add("x", tool(), agreed("claude-desktop", "cursor")))
	m.did("added")(m.add("x", Definition{}, agreed("codex")))
	wantEqual(t, m.entry("x", "claude-desktop").Definition.Command, m.path("bin/tool.exe"))
	wantEqual(t, m.entry("x", "codex").Definition.Command, "tool")
}

func TestHermes(t *testing.T) {
	m := newMachineOn(t, "linux")
	m.write("home/.hermes/active_profile", "work\n")
	m.write("home/.hermes/profiles/work/config.yaml", "mcp_servers:\n  x:\n    command: tool\n    cwd: /srv\n    args: ['${env:A}']\n    enabled: no\n")
	entry := m.entry("x")
	wantEqual(t, fmt.Sprint(entry.State, entry.Definition.Args, entry.Definition.Dir), "disabled[${A}]/srv")
	m.did("added")(m.install(InstallOptions{Options: agreed("hermes"), Demo: true}, "DBUS_SESSION_BUS_ADDRESS=unix:path=/bus"))
	wantText(t, m.text("home/.hermes/profiles/work/config.yaml"), "${DBUS_SESSION_BUS_ADDRESS}")
}

func TestAntigravityBeforeItsMigration(t *testing.T) {
	m := newMachine(t)
	m.write("home/.gemini/antigravity/mcp_config.json", "{}")
	wantEqual(t, m.did("added")(m.add("x", tool(), agreed("antigravity"))).Changes[0].File, m.path("home/.gemini/antigravity/mcp_config.json"))
	m.write("home/.gemini/config/.migrated", "")
	wantEqual(t, m.did("added")(m.add("y", tool(), agreed("antigravity"))).Changes[0].File, m.path("home/.gemini/config/mcp_config.json"))
}

func TestCopilot(t *testing.T) {
	m := newMachine(t)
	_ = m.refuses(fluig.ErrUnsupported, "name of a variable", func() (Result, error) {
		return m.add("x", Definition{Command: "tool", Env: map[string]string{"ROLE": "USER"}}, agreed("copilot"))
	})
	m.did("added")(m.add("x", tool(), agreed("copilot")))
	m.write("home/.copilot/settings.json", `{"disabledMcpServers": ["x"]}`)
	wantEqual(t, m.entry("x").State, Disabled)
}

func TestOurOwnAndWindowsFoldersAreSensitive(t *testing.T) {
	m := newMachine(t)
	for _, path := range []string{"%APPDATA%", `%LocalAppData%\fluig\sessions`, m.path("home/AppData/Roaming"), m.path("state"), m.path("home/.config/fluig")} {
		_ = m.refuses(ErrUnconfirmed, "consent", func() (Result, error) { return m.add("x", tool(path), agreed("cursor")) })
	}
	m.did("added")(m.add("x", tool(`%LocalAppData%\Temp\work`), agreed("cursor")))
}

func TestABatchFileGetsItsArgumentsWhole(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("only Windows runs batch files")
	}
	m := newMachine(t)
	m.write("bin/launch.cmd", fmt.Sprintf("@\"%s\" %%*\r\n", fake(t, "good").Command))
	m.did("added")(m.add("x", Definition{Command: "launch", Args: []string{"fake", "good", m.path("started"), "files-server@^1.2.3", `C:\P&D`, `a b\`}}, agreed("cursor")))
	_, err := m.Test(t.Context(), "x", TestOptions{Consent: agreed().Consent})
	testkit.NoError(t, err)
	wantEqual(t, m.text("started"), `files-server@^1.2.3|C:\P&D|a b\|`)

	m.did("added")(m.add("y", Definition{Command: filepath.Join(m.path("bin"), "launch.cmd"), Args: []string{"%USERNAME%"}}, agreed("cursor")))
	_, err = m.Test(t.Context(), "y", TestOptions{Consent: agreed().Consent})
	testkit.WantError(t, err, fluig.ErrServer, "cmd.exe would change")
}
