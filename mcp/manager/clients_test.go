package manager

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
)

const awkwardArgument = `a "b" \c é`

// realClient is an agent's own program, on a machine where the manager has registered three servers:
// "own", a global command; "web", a URL in the project; and "off", which is disabled.
type realClient struct {
	*machine
	program string
	own     Definition
	web     *guardedServer
}

// TestRealClients needs FLUIG_TEST_CLIENTS, a list like PATH of CLIENT=PROGRAM. .ci/clients sets it.
func TestRealClients(t *testing.T) {
	programs := strings.FieldsFunc(os.Getenv("FLUIG_TEST_CLIENTS"), func(r rune) bool { return r == filepath.ListSeparator })
	if len(programs) == 0 {
		t.Skip("run .ci/clients")
	}
	checks := map[string]func(*realClient){
		agent.OpenCodeV2: checkOpenCodeV2, agent.OpenCodeV1: checkOpenCodeV1, "claude-code": checkClaudeCode, "codex": checkCodex, "gemini": checkGemini,
		"copilot": checkCopilot,
	}
	for _, pair := range programs {
		client, program, _ := strings.Cut(pair, "=")
		if checks[client] == nil {
			t.Fatalf("FLUIG_TEST_CLIENTS holds %q, which is not CLIENT=PROGRAM", pair)
		}
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			checks[client](newRealClient(t, client, program))
		})
	}
}

func newRealClient(t *testing.T, client, program string) *realClient {
	c := &realClient{machine: newMachine(t), program: program, web: startGuarded(t, "Bearer")}
	nowhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(nowhere.Close)
	for _, variable := range strings.Fields(`NO_COLOR=1 DO_NOT_TRACK=1 DISABLE_TELEMETRY=1 DISABLE_AUTOUPDATER=1 CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
		OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 npm_config_offline=true
		COPILOT_AUTO_UPDATE=false COPILOT_OFFLINE=true GEMINI_CLI_TRUST_WORKSPACE=true GEMINI_CLI_NO_RELAUNCH=true NO_PROXY=127.0.0.1,localhost TOKEN=` + secret) {
		name, value, _ := strings.Cut(variable, "=")
		c.vars[name] = value
	}
	c.vars["HTTP_PROXY"], c.vars["HTTPS_PROXY"], c.vars["PATH"] = nowhere.URL, nowhere.URL, os.Getenv("PATH")
	// Whatever characters the manager lets through for this client must reach the server intact.
	for _, piece := range []string{"open sésame #%&'`", "$word${X}", `"\n`} {
		if agent.ByID(client).CheckValues(tool("${V}"), func(string) string { return piece }) == nil {
			c.vars["PHRASE"] += piece
		}
	}

	// What a user who trusts the project, and wants no telemetry or updates, would have.
	project := c.path("project")
	c.write(c.fileOf(client, agent.Global), map[string]string{
		agent.OpenCodeV2: "{\n  // mine\n}\n",
		agent.OpenCodeV1: "{\n  // mine\n}\n",
		"claude-code":    fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, project),
		"codex":          fmt.Sprintf("check_for_update_on_startup = false # mine\n[analytics]\nenabled = false\n[projects.%q]\ntrust_level = 'trusted'\n", project),
		"gemini":         "{\n  // mine\n  \"privacy\": {\"usageStatisticsEnabled\": false}, \"general\": {\"enableAutoUpdate\": false}\n}\n",
	}[client])
	c.write("home/.copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, project))
	c.write("project/.claude/settings.local.json", `{"enabledMcpjsonServers": ["web"]}`)

	c.own = fake(t, "good", c.path("own-started"), awkwardArgument)
	c.own.Env["PHRASE"] = "${PHRASE}"
	c.did("added")(c.add("own", c.own, agreed(client)))
	c.did("added")(c.add("web", c.web.Definition, agreed(client).in(agent.Project)))
	c.did("added")(c.add("off", fake(t, "good", c.path("off-started")), agreed(client)))
	c.did("disabled")(c.Disable(t.Context(), "off", Options{}))
	return c
}

// run returns what the client prints, without colours.
func (c *realClient) run(args ...string) (stdout, all string) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.program, args...)
	for name, value := range c.vars {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var out, diagnostics bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.path("project"), &out, &diagnostics, 5*time.Second
	if err := cmd.Run(); err != nil {
		c.t.Fatalf("%s: %v\n%s%s", args, err, &out, &diagnostics)
	}
	all = regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(out.String()+diagnostics.String(), "")
	c.t.Logf("%s\n%s", args, all)
	return out.String(), all
}

func (c *realClient) runJSON(args ...string) (documents []conf.Table) {
	c.t.Helper()
	stdout, _ := c.run(args...)
	testkit.NoError(c.t, json.Unmarshal([]byte(stdout), &documents))
	return documents
}

// wantConnected checks that the client itself reached the enabled servers, with their references resolved.
func (c *realClient) wantConnected() {
	c.t.Helper()
	wantEqual(c.t, c.text("own-started"), awkwardArgument+"|"+c.vars["PHRASE"])
	wantEqual(c.t, c.web.served.Load() > 0 && c.web.refused.Load() == 0, true)
	wantEqual(c.t, exists(c.path("off-started")), false)
	// Whatever the client rewrote, it is not drift.
	wantEqual(c.t, len(c.entry("own").Findings)+len(c.entry("web").Findings)+len(c.entry("off").Findings), 0)
}

func checkOpenCodeV2(c *realClient) {
	servers := conf.Table{}
	for _, document := range c.runJSON("debug", "config", "--standalone") {
		for name, entry := range conf.AsTable(conf.Get(document, "info", "mcp", "servers")) {
			servers[name] = entry
		}
	}
	wantEqual(c.t, fmt.Sprint(conf.Get(servers, "own", "command")), fmt.Sprint(append([]string{c.own.Command}, c.own.Args...)))
	wantEqual(c.t, conf.Get(servers, "own", "environment", "PHRASE"), any(c.vars["PHRASE"]))
	wantEqual(c.t, conf.Get(servers, "web", "url"), any(c.web.URL))
	wantEqual(c.t, conf.Get(servers, "web", "headers", "Authorization") != nil, true) // the client masks its value
	wantEqual(c.t, conf.Get(servers, "off", "disabled"), any(true))
}

func checkOpenCodeV1(c *realClient) {
	_, text := c.run("mcp", "list")
	wantText(c.t, text, "own connected", "web connected", "off disabled")
	c.wantConnected()
}

func checkClaudeCode(c *realClient) {
	c.did("added")(c.add("mine", fake(c.t, "good", c.path("local-started"), "local"), agreed("claude-code").in(agent.Local)))
	_, text := c.run("mcp", "list")
	wantText(c.t, text, "own: ", "web: ", "mine: ", "!off: ")
	wantText(c.t, c.text("local-started"), "local")
	c.wantConnected()
}

func checkCodex(c *realClient) {
	servers := conf.Table{}
	for _, entry := range c.runJSON("mcp", "list", "--json") {
		servers[fmt.Sprint(entry["name"])] = entry
	}
	wantEqual(c.t, conf.Get(servers, "own", "transport", "command"), any(c.own.Command))
	wantEqual(c.t, fmt.Sprint(conf.Get(servers, "own", "transport", "args")), fmt.Sprint(c.own.Args))
	wantEqual(c.t, fmt.Sprint(conf.Get(servers, "own", "transport", "env_vars")), "[PHRASE]")
	wantEqual(c.t, conf.Get(servers, "web", "transport", "url"), any(c.web.URL))
	wantEqual(c.t, conf.Get(servers, "web", "transport", "bearer_token_env_var"), any("TOKEN"))
	wantEqual(c.t, fmt.Sprint(conf.Get(servers, "own", "enabled"), conf.Get(servers, "off", "enabled")), "true false")
}

func checkCopilot(c *realClient) {
	stdout, _ := c.run("mcp", "list", "--json")
	var listing conf.Table
	testkit.NoError(c.t, json.Unmarshal([]byte(stdout), &listing))
	servers := conf.AsTable(listing["mcpServers"])
	wantEqual(c.t, conf.Get(servers, "own", "command"), any(c.own.Command))
	wantEqual(c.t, fmt.Sprint(conf.Get(servers, "own", "args")), fmt.Sprint(c.own.Args))
	wantEqual(c.t, conf.Get(servers, "web", "url"), any(c.web.URL))
	wantEqual(c.t, conf.Get(servers, "web", "headers", "Authorization") != nil && servers["off"] == nil, true)
}

func checkGemini(c *realClient) {
	_, text := c.run("mcp", "list")
	wantText(c.t, text, "(stdio) - Connected", "(http) - Connected", "(stdio) - Disabled")
	c.wantConnected()
}
