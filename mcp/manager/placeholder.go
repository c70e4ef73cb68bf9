package manager

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-fluig/go-fluig/internal/files/envfile"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// asClientSees gives the client's own placeholders their values. What the client would ask
// the person for, ${input:api-key}, comes from the variable MCP_INPUT_API_KEY.
func (m *Manager) asClientSees(def Definition) Definition {
	return server.MapPlaceholders(def, func(name string) string {
		switch name {
		case "workspaceFolder":
			return m.host.Project
		case "workspaceFolderBasename":
			return filepath.Base(m.host.Project)
		case "userHome":
			return m.host.Home
		case "pathSeparator", "/":
			return string(filepath.Separator)
		}
		return server.Ref("MCP_" + strings.ToUpper(normalised(name)))
	})
}

// loadedValues holds the values of the entries' envFile settings. Definitions refer to them
// as to variables, so they are reviewed and redacted in the same way, and never shown.
type loadedValues map[string]string

// with returns a manager whose variables include the loaded ones.
func (m *Manager) with(loaded loadedValues) *Manager {
	local := *m
	local.sys.Getenv = func(name string) string {
		if value, ok := loaded[name]; ok {
			return value
		}
		return m.sys.Getenv(name)
	}
	return &local
}

// loadEnvFile adds to def the variables of the entry's envFile. The entry's own variables win.
func (m *Manager) loadEnvFile(s *slot, def Definition, loaded loadedValues) (Definition, error) {
	named, err := s.Adapter.EnvFile(s.entry)
	if named == "" || def.URL != "" || err != nil {
		return def, err
	}
	path := m.abs(server.Expand(m.asClientSees(Definition{Dir: named}), m.sys.Getenv).Dir)
	data, err := os.ReadFile(path)
	if err != nil {
		return def, fmt.Errorf("its envFile: %w", err)
	}
	text, err := textfile.Decode(path, data, "")
	if err != nil {
		return def, err
	}
	variables, err := envfile.Parse(text)
	if err != nil {
		return def, fmt.Errorf("%s, %w", path, err)
	}
	env := map[string]string{}
	for _, v := range variables {
		name := "ENVFILE_" + strings.ToUpper(normalised(v.Name))
		for loaded[name] != "" && loaded[name] != v.Value {
			name += "_"
		}
		if env[v.Name] = ""; v.Value != "" {
			loaded[name], env[v.Name] = v.Value, server.Ref(name)
		}
	}
	maps.Copy(env, def.Env)
	def.Env = env
	return def, nil
}

// withFullPath finds the command now, for a client that has no PATH to find it with.
func (m *Manager) withFullPath(s *slot, def Definition) Definition {
	if s.Adapter.NoPath && def.Command != "" && !isPath(def.Command) {
		if path, err := m.resolve(def); err == nil { // the review warns of one that is missing
			def.Command = path
		}
	}
	return def
}
