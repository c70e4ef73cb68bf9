package agent

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
)

// HasSwitch reports whether an entry can be turned off while it stays in its file.
func (a *Adapter) HasSwitch() bool { return a.hasFlag() || a.ID == geminiID }

func (a *Adapter) hasFlag() bool { return a.dialect.flag != "" }

// IsOff reports whether the entry's own switch is off.
func (a *Adapter) IsOff(entry conf.Table) bool {
	if value := entry[a.dialect.flag]; a.Format == conf.YAML && value != nil {
		return slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(fmt.Sprint(value)))
	}
	return a.hasFlag() && entry[a.dialect.flag] == (a.dialect.flag == "disabled")
}

// Switched returns the entry with its own switch set.
func (a *Adapter) Switched(entry conf.Table, off bool) conf.Table {
	if !a.hasFlag() || a.IsOff(entry) == off {
		return entry
	}
	entry = maps.Clone(entry)
	delete(entry, a.dialect.flag)
	if off {
		entry[a.dialect.flag] = a.dialect.flag == "disabled"
	}
	return entry
}

// SwitchFile returns the file in which the client turns servers off by name, if it has one.
func (a *Adapter) SwitchFile(h Host) string {
	if a.ID != geminiID {
		return ""
	}
	return filepath.Join(h.dir("GEMINI_CLI_HOME"), ".gemini", "mcp-server-enablement.json")
}

// SwitchPath returns the keys of the boolean that a switch file holds for a server.
func SwitchPath(name string) []string { return []string{strings.ToLower(name), "enabled"} }

// SettingsFile returns the file that [Adapter.BlockedBy] reads.
func (a *Adapter) SettingsFile(h Host) string {
	file := a.Files(h, Global)[0]
	if a.ID == copilotID {
		return filepath.Join(filepath.Dir(file), "settings.json")
	}
	return file
}

// BlockedBy names the list in the client's settings that keeps a server off, if there is one.
func (a *Adapter) BlockedBy(h Host, global conf.Table, name string) string {
	names := func(path ...string) []any { list, _ := conf.Get(global, path...).([]any); return list }
	switch {
	case a.ID == claudeCodeID && slices.Contains(names("projects", claudeProjectKey(h, global), "disabledMcpServers"), any(name)),
		a.ID == copilotID && slices.Contains(names("disabledMcpServers"), any(name)):
		return "disabledMcpServers"
	case a.ID == geminiID && slices.Contains(names("mcp", "excluded"), any(name)):
		return "mcp.excluded"
	case a.ID == geminiID && len(names("mcp", "allowed")) > 0 && !slices.Contains(names("mcp", "allowed"), any(name)):
		return "mcp.allowed"
	}
	return ""
}
