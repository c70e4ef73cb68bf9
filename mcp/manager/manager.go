// Package manager registers MCP servers in the configuration of agents such as
// OpenCode, Claude Code and Codex, tests them, and keeps a record of both.
//
// A registry says what was registered where. The agents' own files are edited
// in place, and keep their comments, order and unknown fields.
package manager

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// Definition says how to start or reach a server: a Command with Args, Dir and
// Env, or a URL with Headers. Any text but the command may refer to an
// environment variable as ${NAME}.
type Definition = server.Definition

// System is what a [Manager] sees of the machine and of the person at it.
type System struct {
	Getenv  func(string) string // locates the home directory and each client's files
	Project string              // absolute directory of the project scope
	// Show, if set, gets the description of a server that is about to be activated.
	Show func(text string)
	// Ask, if set, is asked for each consent that the call did not give.
	Ask func(ctx context.Context, question string) bool
}

// Manager manages the servers of one user, as seen from one project.
type Manager struct {
	sys          System
	host         agent.Host
	registryPath string
	store        store
}

// New returns a manager. It reads no file.
func New(sys System) (*Manager, error) { return newFor(runtime.GOOS, sys) }

func newFor(goos string, sys System) (*Manager, error) {
	homeVariable := "HOME"
	if goos == "windows" {
		homeVariable = "USERPROFILE"
	}
	home := sys.Getenv(homeVariable)
	if !filepath.IsAbs(home) || !filepath.IsAbs(sys.Project) {
		return nil, fluig.Errorf(fluig.ErrConfig, "%s and the project must be absolute paths, since they locate the agents' files", homeVariable)
	}
	stateDir := strings.TrimSpace(sys.Getenv("FLUIG_STATE_DIR"))
	if stateDir == "" {
		var err error
		if stateDir, err = state.Dir(sys.Getenv); err != nil {
			return nil, fluig.Errorf(fluig.ErrConfig, "%w", err).WithHint("set FLUIG_STATE_DIR")
		}
	}
	m := &Manager{sys: sys, host: agent.Host{OS: goos, Home: filepath.Clean(home), Project: filepath.Clean(sys.Project), Getenv: sys.Getenv}}
	// Clients know a project by its real path.
	for _, dir := range []*string{&m.host.Project, &m.host.Home} {
		if resolved, err := filepath.EvalSymlinks(*dir); err == nil {
			*dir = resolved
		}
	}
	m.registryPath = filepath.Join(m.host.ConfigHome(), "fluig", "mcp", "registry.toml")
	m.store = store{m.abs(filepath.Join(stateDir, "mcp"))}
	return m, nil
}

func (m *Manager) abs(path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "${") {
		return path
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		return filepath.Join(m.host.Home, rest)
	}
	return filepath.Join(m.host.Project, path)
}

// Clients lists the names that a [Selection] takes. "opencode" picks the version that its file is written for.
func Clients() []string {
	names := []string{agent.OpenCode}
	for _, a := range agent.All() {
		names = append(names, a.ID)
	}
	return names
}

// Selection narrows a call to some clients and one scope. The zero value matches everything.
type Selection struct {
	Clients []string
	Scope   string // "global", "project", or Claude Code's "local"
}

func (s Selection) validate() error {
	for _, client := range s.Clients {
		if !slices.Contains(Clients(), client) {
			return fluig.Errorf(fluig.ErrInvalid, "unknown client %q", client).WithHint("the clients are: %s", strings.Join(Clients(), ", "))
		}
	}
	if s.Scope != "" && !slices.Contains(agent.Scopes(), agent.Scope(s.Scope)) {
		return fluig.Errorf(fluig.ErrInvalid, "unknown scope %q", s.Scope).WithHint("use global, project, or local for Claude Code")
	}
	return nil
}

func (s Selection) has(a *agent.Adapter, scope agent.Scope) bool {
	named := slices.ContainsFunc(s.Clients, func(client string) bool { return familyOf(client) == a.Family })
	return (named || len(s.Clients) == 0) && cmp.Or(agent.Scope(s.Scope), scope) == scope
}

func familyOf(client string) string {
	if a := agent.ByID(client); a != nil {
		return a.Family
	}
	return client
}

// State is what is known of a server.
type State string

// The states. The last five come from [Manager.Test].
const (
	Defined      State = "defined" // registered, and not tested in its present form
	Disabled     State = "disabled"
	Connecting   State = "connecting" // a test is running
	Ready        State = "ready"
	AuthRequired State = "auth_required"
	Failed       State = "failed"
	Incompatible State = "incompatible" // the client cannot use the entry, or the server speaks another protocol
)

// Place names one entry in one client.
type Place struct {
	Name   string `json:"name"`
	Client string `json:"client"`
	Scope  string `json:"scope"`
	File   string `json:"file,omitempty"`
}

// validateName holds a new name to what every client accepts.
func validateName(name string) error {
	isOdd := func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	if name == "" || len(name) > 64 || name[0] < 'a' || strings.ContainsFunc(name, isOdd) {
		return fluig.Errorf(fluig.ErrInvalid, "%q is not a name that every client accepts", name).
			WithHint("use up to 64 lower-case letters, digits and hyphens, starting with a letter")
	}
	if slices.Contains([]string{"servers", "timeout", "workspace", "claude-in-chrome", "computer-use"}, name) {
		return fluig.Errorf(fluig.ErrInvalid, "the name %q is reserved by OpenCode or Claude Code", name)
	}
	return nil
}

// normalised is a name as clients put it in front of a tool's.
func normalised(name string) string {
	return strings.Map(func(r rune) rune {
		if (r < 'a' || r > 'z') && (r < '0' || r > '9') {
			return '_'
		}
		return r
	}, strings.ToLower(name))
}
