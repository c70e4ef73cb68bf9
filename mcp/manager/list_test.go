package manager

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
)

func TestListFlagsWhatIsWrong(t *testing.T) {
	m := newMachine(t)
	m.write(cursorFile, "\ufeff"+`{"mcpServers": { // a comment
		"my-db": {"command": "db"}, "shared": {"command": "a"}, "empty": {},
		"leaky": {"url": "https://h.example/?api_key=`+secret+`", "headers": {"Authorization": "Bearer `+secret+`"}}}}`)
	m.write("project/.cursor/mcp.json", `{"mcpServers": {"My_DB": {"command": "db"}, "shared": {"command": "b"}}}`)
	m.write("home/.claude.json", fmt.Sprintf(`{"mcpServers": {"my_db": {"command": "db"}, "untyped": {"url": "https://h.example"}}, "projects": {%q: {"disabledMcpServers": ["my_db"]}}}`, m.path("project")))
	m.write("home/.gemini/settings.json", `{"mcp": {"allowed": ["a"]}, "mcpServers": {"unlisted": {"httpUrl": "https://h.example"}}}`)
	m.write(m.fileOf("vscode", "global"), `{"servers": {"asks": {"command": "a", "env": {"KEY": "${command:key}"}}}}`)
	m.write(codexFile, "[mcp_servers")

	listing, err := m.List(ListOptions{})
	testkit.NoError(t, err)
	var got strings.Builder
	for _, e := range listing.Servers {
		fmt.Fprint(&got, e.Name, " ", e.Client, " ", e.Scope, " ", e.State)
		for _, finding := range e.Findings {
			got.WriteString(" " + finding.Kind)
		}
		got.WriteString("\n")
	}
	wantEqual(t, got.String(), `My_DB cursor project defined collision
asks vscode global defined
empty cursor global incompatible
leaky cursor global defined secret
my-db cursor global defined collision
my_db claude-code global disabled
shared cursor global defined
shared cursor project defined shadow
unlisted gemini global disabled
untyped claude-code global incompatible
`)
	wantText(t, fmt.Sprint(listing), "!"+secret, "api_key=***", "byte order mark", "has comments", "config.toml does not parse")

	listing, err = m.List(ListOptions{Name: "shared", Selection: Selection{Scope: "project"}})
	testkit.NoError(t, err)
	wantText(t, fmt.Sprint(listing.Servers), "shadows the global entry")
}

func TestOtherProjects(t *testing.T) {
	m := newMachine(t)
	m.did("added")(m.add("x", tool(), agreed("claude-code").in(agent.Local)))
	m.host.Project = m.path("bin")
	for all, want := range map[bool]int{false: 0, true: 1} {
		listing, err := m.List(ListOptions{All: all})
		testkit.NoError(t, err)
		wantEqual(t, len(listing.Servers), want)
		wantText(t, fmt.Sprint(listing), "!drift")
	}
	err := m.refuses(fluig.ErrNotFound, "no server", func() (Result, error) { return m.remove("x", Options{}) })
	wantText(t, op.FailureOf(err).Hint, "--project "+m.path("project"))
}
