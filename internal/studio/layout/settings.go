package layout

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/unicode/norm"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Patterns are paths from the project's root, in which * stands for part of a name and ** for any folders.
// As in Git, a folder stands for all that it holds, and a pattern with no slash matches at any depth.
// Letter case does not matter, so that a project means the same on every system.
type Patterns []string

// Match reports whether any pattern matches a file or one of its folders.
func (patterns Patterns) Match(name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matchParts(patternParts(pattern), pathParts(name)) })
}

func pathParts(name string) []string {
	return strings.Split(strings.ToLower(norm.NFC.String(name)), "/")
}

func patternParts(pattern string) []string {
	pattern = path.Clean(strings.ReplaceAll(pattern, `\`, "/"))
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	// Brackets are common in real file names, so they are plain text.
	return pathParts(strings.ReplaceAll(strings.TrimPrefix(pattern, "/"), "[", `\[`))
}

func matchParts(pattern, name []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case pattern[0] == "**" && matchParts(pattern[1:], name):
		return true
	case len(name) == 0:
		return false
	case pattern[0] == "**":
		return matchParts(pattern, name[1:])
	}
	matched, _ := path.Match(pattern[0], name[0]) // it fails only on brackets
	return matched && matchParts(pattern[1:], name[1:])
}

// settingsOf ignores letter case, as the names of environments do.
func (m *Manifest) settingsOf(env string) EnvSettings {
	for name, settings := range m.Env {
		if strings.EqualFold(name, env) {
			return settings
		}
	}
	return EnvSettings{}
}

// EnvNames returns, sorted, the environments that have settings of their own.
func (m *Manifest) EnvNames() []string { return slices.Sorted(maps.Keys(m.Env)) }

// Ignored returns the patterns of the files that are left out in an environment. env may be blank.
func (m *Manifest) Ignored(env string) Patterns {
	return slices.Concat(m.Ignore, m.settingsOf(env).Ignore)
}

// EncodingOf returns the encoding of a script, or "" if none is set. The longest pattern wins.
func (m *Manifest) EncodingOf(name string) string {
	best := ""
	for pattern := range m.Encodings {
		if cmp.Or(cmp.Compare(len(pattern), len(best)), cmp.Compare(pattern, best)) > 0 && (Patterns{pattern}).Match(name) {
			best = pattern
		}
	}
	return m.Encodings[best]
}

// Vars holds, by name, either a value or the table {from_env = "VARIABLE"}.
type Vars map[string]any

// Var is the text that replaces a marker, or the environment variable that holds it.
type Var struct{ Value, FromEnv string }

func parseVar(setting any) (Var, bool) {
	switch value := setting.(type) {
	case string, int64, bool:
		return Var{Value: fmt.Sprint(value)}, true
	case map[string]any:
		name, _ := value["from_env"].(string)
		return Var{FromEnv: name}, name != "" && len(value) == 1
	}
	return Var{}, false
}

// Var returns what a name stands for in an environment. env may be blank.
func (m *Manifest) Var(env, name string) (Var, bool) {
	if v, ok := parseVar(m.settingsOf(env).Vars[name]); ok {
		return v, true
	}
	return parseVar(m.Vars[name])
}

// VarNames returns, sorted, every name that is declared for any environment.
func (m *Manifest) VarNames() []string {
	names := slices.Collect(maps.Keys(m.Vars))
	for _, settings := range m.Env {
		names = slices.AppendSeq(names, maps.Keys(settings.Vars))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var varName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)

// validator keeps the fault that is nearest to the top of the file.
type validator struct {
	*Manifest
	first *ManifestError
}

func (v *validator) refuse(message string, keys ...string) {
	if line := v.Line(keys...); v.first == nil || line < v.first.Line {
		v.first = &ManifestError{line, strings.Join(keys, ".") + " " + message}
	}
}

func (v *validator) oneOf(value string, allowed []string, keys ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		v.refuse(fmt.Sprintf("is %q, and must be one of: %s", value, strings.Join(allowed, ", ")), keys...)
	}
}

func (v *validator) patterns(patterns Patterns, keys ...string) {
	for _, pattern := range patterns {
		if parts := patternParts(pattern); strings.HasPrefix(pattern, "!") || slices.Contains(parts, ".") || slices.Contains(parts, "..") {
			v.refuse(fmt.Sprintf(`has %q, which is not a path in the project, such as "datasets/old/**"`, pattern), keys...)
		}
	}
}

func (v *validator) vars(vars Vars, table ...string) {
	for name, setting := range vars {
		keys := append(slices.Clone(table), name)
		if !varName().MatchString(name) {
			v.refuse("needs a name made of letters, digits and _", keys...)
		} else if parsed, ok := parseVar(setting); !ok {
			v.refuse(`must be a text in quotes, or { from_env = "VARIABLE" }`, keys...)
		} else if strings.HasPrefix(strings.ToUpper(parsed.FromEnv), "FLUIG_") {
			v.refuse("may not read a variable that starts with FLUIG_, because those hold your credentials", keys...)
		}
	}
}

func (m *Manifest) validate() *ManifestError {
	v := validator{Manifest: m}
	v.oneOf(m.FluigVersion, []string{"1.6", "1.7", "1.8", "2.0"}, "fluig_version")
	v.patterns(m.Ignore, "ignore")
	v.vars(m.Vars, "vars")
	seen := map[string]bool{}
	for env, settings := range m.Env {
		v.patterns(settings.Ignore, "env", env, "ignore")
		v.vars(settings.Vars, "env", env, "vars")
		if seen[strings.ToLower(env)] {
			v.refuse("is given twice, in different letter case", "env", env)
		}
		seen[strings.ToLower(env)] = true
	}
	for pattern, name := range m.Encodings {
		v.patterns(Patterns{pattern}, "encodings", pattern)
		if _, err := htmlindex.Get(name); err != nil {
			v.refuse(fmt.Sprintf(`is %q, which is not an encoding, such as "windows-1252"`, name), "encodings", pattern)
		}
	}
	for folder, settings := range m.Forms {
		v.oneOf(settings.Storage, []string{StorageTables, StorageShared}, "forms", folder, "storage")
	}
	for id, settings := range m.Processes {
		v.oneOf(settings.Source, []string{SourceXML, SourceDiagram, SourceYAML}, "processes", id, "source")
	}
	return v.first
}
