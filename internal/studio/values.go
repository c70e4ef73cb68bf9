package studio

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// A shorter value could be an ordinary word, so it is recognised only where a marker was.
const (
	minSecretLength = 5
	minValueLength  = 8
)

// values replaces the markers @@NAME@@ with what fluig.toml gives them in one environment.
// A value that comes from an environment variable is a secret.
type values struct {
	manifest *layout.Manifest
	env      string // blank when no server is involved
	getenv   func(string) string
	names    []string
	markers  *regexp.Regexp // nil if no name is declared
}

func newValues(manifest *layout.Manifest, env string, getenv func(string) string) *values {
	v := &values{manifest: manifest, env: env, getenv: getenv, names: manifest.VarNames()}
	if len(v.names) > 0 {
		v.markers = regexp.MustCompile("@@(" + strings.Join(v.names, "|") + ")@@") // the names were validated
	}
	return v
}

func marker(name string) string { return "@@" + name + "@@" }

func (v *values) hasMarkers(data []byte) bool {
	return v.markers != nil && !isBinary(data) && v.markers.Match(data)
}

func (v *values) isSecret(name string) bool {
	setting, _ := v.manifest.Var(v.env, name)
	return setting.FromEnv != ""
}

func (v *values) value(name string) (string, error) {
	setting, declared := v.manifest.Var(v.env, name)
	switch {
	case !declared:
		return "", fmt.Errorf("%s has no value for %s; give it one in %s, under [env.%s.vars]", marker(name), v.env, layout.ManifestFile, v.env)
	case setting.FromEnv == "":
		return setting.Value, nil
	case v.getenv == nil || v.getenv(setting.FromEnv) == "":
		return "", fmt.Errorf("%s comes from the environment variable %s, which is not set (an agent reads FLUIG_VAR_%[2]s)", marker(name), setting.FromEnv)
	}
	return v.getenv(setting.FromEnv), nil
}

// sample is a value that is good enough for a check, which needs no secret and no particular server.
func (v *values) sample(name string) string {
	for _, env := range append([]string{v.env}, v.manifest.EnvNames()...) {
		if setting, declared := v.manifest.Var(env, name); declared && setting.FromEnv == "" {
			return setting.Value
		} else if declared {
			break
		}
	}
	return marker(name)
}

// replace puts in place of each marker what value returns, spelled so that it stays text there.
func (v *values) replace(file string, template []byte, value func(name string, line int) string) []byte {
	var out []byte
	done := 0
	for _, at := range v.markers.FindAllSubmatchIndex(template, -1) {
		before := template[:at[0]]
		text := value(string(template[at[2]:at[3]]), 1+bytes.Count(before, []byte("\n")))
		out, done = append(append(out, template[done:at[0]]...), escaperAt(file, before)(text)...), at[1]
	}
	return append(out, template[done:]...)
}

// fill replaces the markers in the parts of a.
func (v *values) fill(a *artifact) {
	a.values = v
	for _, group := range []struct {
		parts  []part
		script bool
	}{{a.scripts, true}, {a.files, false}} {
		for i, p := range group.parts {
			if p.template != nil || !v.hasMarkers(p.data) {
				continue
			}
			file := a.label(p, group.script)
			p.template = p.data
			p.sample = v.replace(file, p.template, func(name string, _ int) string { return v.sample(name) })
			p.data = v.replace(file, p.template, func(name string, line int) string {
				text, problem := v.needed(file, name)
				if problem.Message != "" {
					problem.File, problem.Line = cmp.Or(p.path, a.paths[0]), line
					a.faults = append(a.faults, problem)
				}
				return text
			})
			group.parts[i] = p
		}
	}
	if a.process == nil || a.process.definition == nil {
		return
	}
	for _, c := range a.process.definition.Conditions {
		if v.hasMarkers([]byte(c.String())) {
			a.faults = append(a.faults, failure(a.process.origin(), 1, ruleManifest,
				fmt.Sprintf("a condition of gateway %d has a marker, which is replaced only in scripts; call a function of a process script instead", c.Gateway)))
		}
	}
}

// needed returns the value that a file needs. With no server, it only warns of the environments that lack one.
func (v *values) needed(file, name string) (string, Finding) {
	if v.env != "" {
		text, err := v.value(name)
		if err != nil {
			return marker(name), failure("", 0, ruleManifest, err.Error())
		}
		return text, Finding{}
	}
	lacking := slices.DeleteFunc(v.manifest.EnvNames(), func(env string) bool {
		_, declared := v.manifest.Var(env, name)
		return declared || v.manifest.Ignored(env).Match(file)
	})
	if len(lacking) > 0 {
		return v.sample(name), warning("", 0, ruleManifest, marker(name)+" has no value for "+listSome(lacking))
	}
	return v.sample(name), Finding{}
}

// spellings returns the ways in which a value can stand in a file, or none if it is shorter than least.
func (v *values) spellings(name string, least int) []string {
	text, err := v.value(name)
	if err != nil || len(text) < least {
		return nil
	}
	return []string{escapeHandler(text), escapeScript(text), escapeMarkup(text), escapeStyle(text), escapeProperty(text), text}
}

// secrets returns every spelling of every secret, also as the base64 in which files travel.
func (v *values) secrets() (all []string) {
	for _, name := range v.names {
		if !v.isSecret(name) {
			continue
		}
		for _, text := range v.spellings(name, minSecretLength) {
			all = append(all, text)
			for skipped := range 3 {
				rest := text[skipped:]
				all = append(all, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
			}
		}
	}
	return all
}
