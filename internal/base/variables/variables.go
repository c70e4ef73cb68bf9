// Package variables knows which environments there are: those of FLUIG_ variables, in a list
// such as os.Environ gives, and those that the user saved.
package variables

import (
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

const (
	prefix   = "FLUIG_"
	readOnly = "FLUIG_READONLY"
)

// values leaves out the blank ones. A later entry wins.
func values(environ []string) map[string]string {
	set := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		if len(name) > len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
			set[name] = strings.TrimSpace(value)
		}
	}
	maps.DeleteFunc(set, func(_, value string) bool { return value == "" })
	return set
}

// Names lists the FLUIG_ variables that are set, in any letter case.
func Names(environ []string) []string { return slices.Sorted(maps.Keys(values(environ))) }

// Suffix returns what ends the names of an environment's variables.
func Suffix(env string) string { return "_" + strings.ToUpper(strings.ReplaceAll(env, "-", "_")) }

// NamesHost reports whether a variable gives the host of an environment.
func NamesHost(env string, getenv func(string) string) bool {
	return strings.TrimSpace(getenv("FLUIG_HOST"+Suffix(env))) != "" || env == "teste" && strings.TrimSpace(getenv("FLUIG_HOST")) != ""
}

// Getenv returns a reader of the list. A later entry wins.
func Getenv(environ []string) func(string) string {
	return func(name string) string {
		for _, variable := range slices.Backward(environ) {
			key, value, _ := strings.Cut(variable, "=")
			if key == name || (runtime.GOOS == "windows" && strings.EqualFold(key, name)) {
				return value
			}
		}
		return ""
	}
}

// Environments lists those that are saved or have a host variable.
func Environments(environ []string) []string {
	saved, _ := LoadSaved(Getenv(environ)) // using one of them reports a damaged file
	names := slices.Collect(maps.Keys(saved))
	for _, variable := range Names(environ) {
		if suffix, named := strings.CutPrefix(variable, "FLUIG_HOST_"); named && suffix != "DEMO" {
			names = append(names, strings.ToLower(suffix))
		} else if variable == "FLUIG_HOST" {
			names = append(names, "teste")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// MistypedReadOnly returns a variable that looks like FLUIG_READONLY, is not turned off,
// and would have no effect. It returns "" if there is none.
func MistypedReadOnly(environ []string) string {
	set, envs := values(environ), append(Environments(environ), "teste", "prod", "demo")
	for _, name := range slices.Sorted(maps.Keys(set)) {
		off := slices.Contains([]string{"0", "false", "no", "off"}, strings.ToLower(set[name]))
		if !off && isMistypedReadOnly(name, envs) {
			return name
		}
	}
	return ""
}

func isMistypedReadOnly(name string, envs []string) bool {
	if name == readOnly {
		return false
	}
	if suffix, found := strings.CutPrefix(name, readOnly+"_"); found {
		if slices.ContainsFunc(envs, func(env string) bool { return Suffix(env) == "_"+suffix }) {
			return false
		}
		// A name unlike all of these may be that of an environment whose variables are not loaded now.
		suffix = strings.ToLower(suffix)
		return slices.ContainsFunc(envs, func(env string) bool {
			return strings.HasPrefix(suffix, env) || strings.HasPrefix(env, suffix) || spelling.Distance(suffix, env) <= (len(env)+1)/3
		})
	}
	words := strings.FieldsFunc(name[len(prefix):], func(r rune) bool { return r == '_' || r == '-' })
	for i := range words {
		if spelling.Distance(words[i], "readonly") <= 2 || (i > 0 && spelling.Distance(words[i-1]+words[i], "readonly") <= 2) {
			return true
		}
	}
	return strings.Contains(strings.ToUpper(name), "READONLY")
}
