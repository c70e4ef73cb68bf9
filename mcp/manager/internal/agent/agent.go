// Package agent knows where each MCP client keeps its servers and how it writes one.
package agent

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
)

// Scope says which projects an entry applies to.
type Scope string

// The scopes.
const (
	Global  Scope = "global"
	Project Scope = "project"
	Local   Scope = "local" // one project, kept in the user's own file; Claude Code only
)

// Scopes lists the scopes, from the lowest precedence to the highest.
func Scopes() []Scope { return []Scope{Global, Project, Local} }

// Host is the machine whose clients are configured.
type Host struct {
	OS      string // as runtime.GOOS
	Home    string
	Project string
	Getenv  func(string) string
}

// Adapter describes one client.
type Adapter struct {
	ID     string
	Family string // the same for versions that share their files
	Title  string
	Format conf.Format
	Reload string // what makes the client notice a change

	CapsTools  bool // it refuses or drops tools beyond a low count
	Merges     bool // entries of one name in two scopes are merged key by key
	StrictJSON bool // comments are not known to be accepted
	SparseEnv  bool // servers inherit almost no variables
	NoPath     bool // it does not have the shell's PATH

	keys     []string // the table of servers
	files    func(Host, Scope) []string
	binaries []string
	dialect  dialect
}

// Location is a table of servers in a file.
type Location struct {
	Adapter *Adapter
	Scope   Scope
	File    string
	Keys    []string
}

// Path returns the keys of a server's entry.
func (l Location) Path(name string) []string { return append(slices.Clip(l.Keys), name) }

// Entries returns the servers that the document holds at l.
func (l Location) Entries(root conf.Table) map[string]conf.Table {
	entries := map[string]conf.Table{}
	if l.Adapter.ID == OpenCodeV2 && !hasNestedServers(root) {
		return entries
	}
	for name, value := range conf.AsTable(conf.Get(root, l.Keys...)) {
		isSetting := l.Adapter.ID == OpenCodeV1 && (name == "timeout" || name == "servers" && hasNestedServers(root))
		if entry := conf.AsTable(value); entry != nil && !isSetting {
			entries[name] = entry
		}
	}
	return entries
}

// ByID returns an adapter, or nil.
func ByID(id string) *Adapter {
	for _, a := range All() {
		if a.ID == id {
			return a
		}
	}
	return nil
}

// Files returns the files that the client reads in a scope, the preferred one first. It is
// empty when the client has no such scope.
func (a *Adapter) Files(h Host, scope Scope) []string {
	files := a.files(h, scope)
	// In the home directory, a project's file may be the global one.
	if scope == Project {
		global := a.files(h, Global)
		files = slices.DeleteFunc(files, func(file string) bool { return slices.Contains(global, file) })
	}
	return files
}

// At returns the table of servers in one of the client's files.
func (a *Adapter) At(h Host, scope Scope, file string, root conf.Table) Location {
	if scope == Local {
		return Location{a, scope, file, []string{"projects", claudeProjectKey(h, root), "mcpServers"}}
	}
	return Location{a, scope, file, a.keys}
}

// Installed reports whether the client has left its settings here or is on the PATH.
func (a *Adapter) Installed(h Host) bool {
	for _, file := range a.files(h, Global) {
		// The home directory proves nothing, and ~/.gemini is shared by two clients.
		dir := filepath.Dir(file)
		if exists(file) || dir != h.Home && filepath.Base(dir) != ".gemini" && exists(dir) {
			return true
		}
	}
	for _, dir := range filepath.SplitList(h.Getenv("PATH")) {
		for _, name := range a.binaries {
			if name = filepath.Join(dir, name); exists(name) || exists(name+".exe") || exists(name+".cmd") {
				return true
			}
		}
	}
	return false
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
