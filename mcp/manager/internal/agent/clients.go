package agent

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
)

// The clients that callers treat apart.
const (
	OpenCode      = "opencode"
	OpenCodeV2    = "opencode-v2"
	OpenCodeV1    = "opencode-v1"
	ClaudeDesktop = "claude-desktop"
	claudeCodeID  = "claude-code"
	geminiID      = "gemini"
	copilotID     = "copilot"
)

// All returns every adapter.
var All = sync.OnceValue(func() []*Adapter {
	all := []*Adapter{
		openCodeV2(), openCodeV1(), claudeCode(), claudeDesktop(), codex(),
		cursor(), vsCode(), gemini(), antigravity(), hermes(), copilot(),
	}
	for _, a := range all {
		a.Family = cmp.Or(a.Family, a.ID)
		if a.keys == nil {
			a.keys = []string{"mcpServers"}
		}
	}
	return all
})

func openCodeV2() *Adapter {
	return &Adapter{
		ID: OpenCodeV2, Family: OpenCode, Title: "OpenCode V2", Reload: "run `opencode service restart`",
		keys: []string{"mcp", "servers"}, files: openCodeFiles, binaries: []string{"opencode", "opencode2"},
		dialect: dialect{
			stdioType: "local", httpType: "remote", commandList: true, env: "environment", dir: true,
			url: "url", reference: "{env:%s}", flag: "disabled", oauthByDefault: true,
		},
	}
}

func openCodeV1() *Adapter {
	a := openCodeV2()
	a.ID, a.Title, a.Reload, a.Merges = OpenCodeV1, "OpenCode V1", "restart it", true
	a.keys, a.dialect.flag, a.dialect.dir = []string{"mcp"}, "enabled", false
	a.dialect.alters = []string{`"`, `\`, "\n"} // it pastes values into the file's text before parsing
	return a
}

func openCodeFiles(h Host, scope Scope) []string {
	both := func(dir string) []string {
		return []string{filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc")}
	}
	return map[Scope][]string{
		Global:  both(filepath.Join(h.ConfigHome(), "opencode")),
		Project: append(both(h.Project), both(filepath.Join(h.Project, ".opencode"))...),
	}[scope]
}

// hasNestedServers tells V2's table of servers from a V1 server that is named "servers".
func hasNestedServers(root conf.Table) bool {
	servers := conf.AsTable(conf.Get(root, "mcp", "servers"))
	isScalar := func(key string) bool { return servers[key] != nil && conf.AsTable(servers[key]) == nil }
	return servers != nil && !isScalar("type") && !isScalar("enabled")
}

// HasServerNamedServers reports whether a V1 entry sits where V2's table belongs.
func HasServerNamedServers(root conf.Table) bool {
	return conf.AsTable(conf.Get(root, "mcp", "servers")) != nil && !hasNestedServers(root)
}

// OpenCodeVersion picks the shape for a new entry: V1 only where the file has nothing but V1 servers.
func OpenCodeVersion(root conf.Table) *Adapter {
	v1 := ByID(OpenCodeV1)
	if hasNestedServers(root) || root["permissions"] != nil || len(Location{Adapter: v1, Keys: v1.keys}.Entries(root)) == 0 {
		return ByID(OpenCodeV2)
	}
	return v1
}

func claudeCode() *Adapter {
	return &Adapter{
		ID: claudeCodeID, Title: "Claude Code", StrictJSON: true, binaries: []string{"claude"},
		Reload: "restart it, and approve a project's server when asked",
		files: func(h Host, scope Scope) []string {
			if scope == Project {
				return []string{filepath.Join(h.Project, ".mcp.json")}
			}
			return []string{filepath.Join(h.dir("CLAUDE_CONFIG_DIR"), ".claude.json")}
		},
		dialect: dialect{stdioType: "stdio", httpType: "http", urlNeedsType: true, env: "env", url: "url", reference: "${%s}"},
	}
}

// claudeProjectKey finds the project's record, which Windows may hold under several spellings.
func claudeProjectKey(h Host, root conf.Table) string {
	if h.OS != "windows" {
		return h.Project
	}
	slashed := func(dir string) string { return strings.ReplaceAll(dir, `\`, "/") }
	// Sorting puts the spelling with forward slashes, which Claude Code reads, first.
	for _, key := range slices.Sorted(maps.Keys(conf.AsTable(root["projects"]))) {
		if strings.EqualFold(slashed(key), slashed(h.Project)) {
			return key
		}
	}
	return slashed(h.Project)
}

func claudeDesktop() *Adapter {
	const name = "claude_desktop_config.json"
	return &Adapter{
		ID: ClaudeDesktop, Title: "Claude Desktop", StrictJSON: true, SparseEnv: true, NoPath: true,
		Reload: "quit it fully and open it again; while it runs it may undo the edit",
		files: func(h Host, scope Scope) []string {
			if scope != Global {
				return nil
			}
			var files []string
			if h.OS == "windows" {
				// A Store install reads a private copy of %APPDATA%.
				packages, _ := filepath.Glob(filepath.Join(h.localAppData(), "Packages", "Claude_*"))
				for _, dir := range packages {
					files = append(files, filepath.Join(dir, "LocalCache", "Roaming", "Claude", name))
				}
			}
			return append(files, filepath.Join(h.appConfig(), "Claude", name))
		},
		dialect: dialect{env: "env"},
	}
}

func codex() *Adapter {
	return &Adapter{
		ID: "codex", Title: "Codex", Format: conf.TOML, Merges: true, SparseEnv: true, binaries: []string{"codex"},
		Reload: "restart it; it reads a project's file only when the project is trusted",
		keys:   []string{"mcp_servers"},
		files: func(h Host, scope Scope) []string {
			return h.pick(scope, filepath.Join(h.dir("CODEX_HOME", ".codex"), "config.toml"), ".codex/config.toml")
		},
		dialect: dialect{env: "env", dir: true, url: "url", flag: "enabled", byName: true},
	}
}

// editorPlaceholders are those that Cursor has from VS Code.
func editorPlaceholders() []string {
	return []string{"workspaceFolder", "workspaceFolderBasename", "userHome", "pathSeparator", "/"}
}

func cursor() *Adapter {
	return &Adapter{
		ID: "cursor", Title: "Cursor", CapsTools: true, StrictJSON: true, binaries: []string{"cursor", "cursor-agent"},
		Reload: "restart it",
		files: func(h Host, scope Scope) []string {
			return h.pick(scope, filepath.Join(h.Home, ".cursor", "mcp.json"), ".cursor/mcp.json")
		},
		dialect: dialect{stdioType: "stdio", env: "env", url: "url", reference: "${env:%s}", placeholders: editorPlaceholders(), envFile: true},
	}
}

func vsCode() *Adapter {
	return &Adapter{
		ID: "vscode", Title: "VS Code", CapsTools: true, binaries: []string{"code", "code-insiders"},
		Reload: "no restart is needed; the next chat message applies it",
		keys:   []string{"servers"},
		files: func(h Host, scope Scope) []string {
			profile := filepath.Join(h.appConfig(), "Code", "User")
			if insiders := filepath.Join(h.appConfig(), "Code - Insiders", "User"); !exists(profile) && exists(insiders) {
				profile = insiders
			}
			return h.pick(scope, filepath.Join(profile, "mcp.json"), ".vscode/mcp.json")
		},
		dialect: dialect{
			stdioType: "stdio", httpType: "http", env: "env", dir: true, url: "url", reference: "${env:%s}",
			placeholders: append(editorPlaceholders(), "input:"), envFile: true,
			alters: []string{"$$", "$&", "$`", "$'"}, // the patterns of JavaScript's replaceAll
		},
	}
}

// copilot leaves a project's .mcp.json, which it reads too, to the adapter of Claude Code.
func copilot() *Adapter {
	return &Adapter{
		ID: copilotID, Title: "GitHub Copilot CLI", StrictJSON: true, binaries: []string{"copilot"},
		Reload: "restart it; it reads a project's file only in a trusted folder",
		files: func(h Host, scope Scope) []string {
			return h.pick(scope, filepath.Join(h.dir("COPILOT_HOME", ".copilot"), "mcp-config.json"), ".github/mcp.json")
		},
		dialect: dialect{
			stdioType: "stdio", otherStdioType: "local", httpType: "http", env: "env", dir: true, url: "url",
			reference: "${%s}", bareDollar: true, valuesAreNames: true,
		},
	}
}

func gemini() *Adapter {
	return &Adapter{
		ID: geminiID, Title: "Gemini CLI", binaries: []string{"gemini"},
		Reload: "restart it; it starts servers only in a trusted folder",
		files: func(h Host, scope Scope) []string {
			return h.pick(scope, filepath.Join(h.dir("GEMINI_CLI_HOME"), ".gemini", "settings.json"), ".gemini/settings.json")
		},
		dialect: dialect{httpType: "http", env: "env", dir: true, url: "url", oldURL: "httpUrl", reference: "${%s}", bareDollar: true, alters: []string{"$"}},
	}
}

func antigravity() *Adapter {
	return &Adapter{
		ID: "antigravity", Title: "Antigravity", CapsTools: true, StrictJSON: true, binaries: []string{"antigravity", "agy"},
		Reload: "restart it",
		files: func(h Host, scope Scope) []string {
			dir := filepath.Join(h.Home, ".gemini", "config")
			// Releases before 2.0 have a folder of their own, and 2.0 leaves this mark when it has moved from there.
			if old := filepath.Join(h.Home, ".gemini", "antigravity"); exists(old) && !exists(filepath.Join(dir, ".migrated")) {
				dir = old
			}
			return h.pick(scope, filepath.Join(dir, "mcp_config.json"), ".agents/mcp_config.json")
		},
		dialect: dialect{env: "env", dir: true, url: "serverUrl", flag: "disabled"},
	}
}

func hermes() *Adapter {
	return &Adapter{
		ID: "hermes", Title: "Hermes", Format: conf.YAML, SparseEnv: true, binaries: []string{"hermes"},
		Reload: "run /reload-mcp; no restart is needed",
		keys:   []string{"mcp_servers"},
		files: func(h Host, scope Scope) []string {
			dir := h.dir("HERMES_HOME", ".hermes")
			if h.OS == "windows" && h.Getenv("HERMES_HOME") == "" {
				dir = filepath.Join(h.localAppData(), "hermes")
			}
			active, _ := os.ReadFile(filepath.Join(dir, "active_profile")) // most users have no profiles
			if profile := strings.TrimSpace(string(active)); profile != "default" && filepath.IsLocal(profile) {
				dir = filepath.Join(dir, "profiles", profile)
			}
			return h.pick(scope, filepath.Join(dir, "config.yaml"), "")
		},
		dialect: dialect{env: "env", dir: true, url: "url", reference: "${%s}", otherReference: "${env:%s}", flag: "enabled"},
	}
}

// dir returns the directory that a variable names, else one under the home directory.
func (h Host) dir(variable string, underHome ...string) string {
	return cmp.Or(h.Getenv(variable), filepath.Join(h.Home, filepath.Join(underHome...)))
}

// ConfigHome is XDG_CONFIG_HOME, or its default.
func (h Host) ConfigHome() string { return h.dir("XDG_CONFIG_HOME", ".config") }

func (h Host) localAppData() string { return h.dir("LOCALAPPDATA", "AppData", "Local") }

// appConfig is where desktop applications keep their settings.
func (h Host) appConfig() string {
	switch h.OS {
	case "windows":
		return h.dir("APPDATA", "AppData", "Roaming")
	case "darwin":
		return filepath.Join(h.Home, "Library", "Application Support")
	}
	return h.ConfigHome()
}

func (h Host) pick(scope Scope, global, inProject string) []string {
	switch {
	case scope == Global:
		return []string{global}
	case scope == Project && inProject != "":
		return []string{filepath.Join(h.Project, filepath.FromSlash(inProject))}
	}
	return nil
}
