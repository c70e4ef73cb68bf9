package manager

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
)

func (m *machine) install(opts InstallOptions, environ ...string) (Result, error) {
	opts.Executable, opts.Environ = m.path("opt/fluig"), environ
	return m.Install(m.t.Context(), opts)
}

const host = "FLUIG_HOST=https://mcp.example.com"

func TestInstallInTheAgentsFound(t *testing.T) {
	m := newMachine(t)
	_ = m.refuses(fluig.ErrNotFound, "no agent", func() (Result, error) { return m.install(InstallOptions{}) })

	m.program("bin/opencode")
	m.write(cursorFile, "{}")
	m.write("home/.gemini/oauth_creds.json", "{}") // proves neither of the two clients that use the folder
	m.write(filepath.Join(filepath.Dir(m.fileOf(agent.ClaudeDesktop, agent.Global)), "config.json"), "{}")
	m.vars["HERMES_HOME"] = m.path("home/.hermes")
	m.write("home/.hermes/config.yaml", "a: [")
	opts := InstallOptions{Options: agreed(), ReadOnly: true, Demo: true}
	result, err := m.install(opts, host, "FLUIG_PASS="+secret)
	testkit.WantError(t, err, fluig.ErrPartial, "2 of 4")
	wantEqual(t, actionsOf(result), "added incompatible added failed")
	wantText(t, result.Changes[1].Detail, "FLUIG_PASS_CMD")
	wantText(t, fmt.Sprint(result)+m.shown.String()+m.dump("."), "!"+secret, "{env:FLUIG_PASS}", "!claude_desktop_config")
	wantEqual(t, m.entry("fluig", "opencode").Definition.Command, m.path("opt/fluig"))
	wantEqual(t, strings.Join(m.entry("fluig", "opencode").Definition.Args, " "), "mcp serve --read-only --demo")
	wantEqual(t, strings.Join(m.entry("fluig", "cursor").Definition.Args, " "), "mcp serve --toolsets=core --read-only --demo")

	m.write("home/.hermes/config.yaml", "")
	opts.ReadOnly = false
	result = m.did("updated added updated added")(m.install(opts, host, "FLUIG_PASS_CMD=pass show fluig"))
	wantText(t, fmt.Sprint(result.Warnings), "stays read-only")
	wantText(t, m.entry("fluig", "cursor").Target, "--read-only")
	m.did("unchanged unchanged unchanged unchanged")(m.install(opts, host, "FLUIG_PASS_CMD=pass show fluig"))
	opts.Writable = true
	m.did("updated unchanged updated unchanged")(m.install(opts, host, "FLUIG_PASS_CMD=pass show fluig"))
	wantText(t, m.entry("fluig", "cursor").Target, "!--read-only")
}

func TestInstallNeverWritesACredential(t *testing.T) {
	m := newMachine(t)
	environ := []string{host, "FLUIG_USER=me", "FLUIG_READONLY_PROD=1", "FLUIG_CA_FILE=ca.pem", "FLUIG_EMPTY=", "FLUIG_UNKNOWN=" + secret, "OTHER=" + secret}
	references := strings.Fields(`FLUIG_PASS FLUIG_PASS_ID FLUIG_JWT_PROD FLUIG_RM_PASS FLUIG_OAUTH_TOKEN FLUIG_OAUTH_CONSUMER_KEY_DEV_ENV
		FLUIG_PASS_CMD_PROD DBUS_SESSION_BUS_ADDRESS`)
	want := Definition{Env: map[string]string{
		"FLUIG_HOST": "https://mcp.example.com", "FLUIG_USER": "me", "FLUIG_READONLY_PROD": "1",
		"FLUIG_CA_FILE": m.path("project/ca.pem"), "FLUIG_STATE_DIR": m.path("state"),
	}}
	for _, name := range references {
		environ, want.Env[name] = append(environ, name+"=echo "+secret), "${"+name+"}"
	}
	m.vars["XDG_STATE_HOME"] = m.path("xdg")
	opts := InstallOptions{Options: agreed("codex")}
	opts.Allow = append(opts.Allow, "path")
	m.did("added")(m.install(opts, environ...))
	wantEqual(t, fmt.Sprint(m.entry("fluig").Definition.Env), fmt.Sprint(want.Env))
	wantText(t, m.dump("."), "!"+secret)
}

func TestInstallFromABareShellKeepsTheSettings(t *testing.T) {
	m := newMachine(t)
	opts := InstallOptions{Options: agreed("vscode"), Name: "erp", Toolsets: []string{"all"}}
	wantText(t, fmt.Sprint(m.did("added")(m.install(opts)).Warnings), "no environment", "caps the number")

	withFile := opts
	withFile.EnvFile = m.path("home/settings")
	m.did("updated")(m.install(withFile, "FLUIG_USER=me"))
	m.did("updated")(m.Edit(t.Context(), "erp", Patch{Set: Definition{Env: map[string]string{"TZ": "UTC"}}}, agreed()))
	m.did("unchanged")(m.install(opts))
	wantText(t, m.entry("erp").Target, "--env-file", "--toolsets=all")

	m.did("updated")(m.install(opts, host))
	wantEqual(t, fmt.Sprint(m.entry("erp").Definition.Env), "map[FLUIG_HOST:https://mcp.example.com TZ:UTC]")
	wantText(t, m.entry("erp").Target, "!--env-file")
}
