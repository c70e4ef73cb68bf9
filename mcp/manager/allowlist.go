package manager

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// allowlist limits what may be activated. A list that is absent sets no limit; an empty one allows nothing.
type allowlist struct {
	Executables *[]string `toml:"executables"` // names on the PATH, or paths
	Hosts       *[]string `toml:"hosts"`       // names, or *.domain
}

// enforce refuses what the allowlist leaves out, whatever consent was given.
func (v *view) enforce(r review) error {
	refuse := func(what, list string) error {
		return fluig.Errorf(ErrNotAllowed, "%s is not in the allowlist", what).WithHint("add it to allow.%s in %s", list, v.registryPath)
	}
	allow := v.registry.Allow
	if allow.Executables != nil && r.def.Command != "" && !slices.ContainsFunc(*allow.Executables, func(allowed string) bool { return v.isExecutable(r, allowed) }) {
		return refuse("the executable "+cmp.Or(r.executable, r.def.Command), "executables")
	}
	for _, host := range r.hosts {
		if allow.Hosts != nil && !slices.ContainsFunc(*allow.Hosts, func(allowed string) bool { return isHost(host, strings.ToLower(allowed)) }) {
			return refuse("the host "+host, "hosts")
		}
	}
	return nil
}

// isExecutable compares files, so that a program elsewhere cannot pass under an allowed name.
func (m *Manager) isExecutable(r review, allowed string) bool {
	if isPath(allowed) && !filepath.IsAbs(allowed) && !strings.HasPrefix(allowed, "~") {
		return false // it would mean another file in each project
	}
	if r.notFound != nil {
		return r.def.Command == allowed && searchPath(r.def) == ""
	}
	path, _ := m.resolve(m.anchored(Definition{Command: allowed}))
	return path == r.executable || sameFile(path, r.executable) && filepath.Base(path) == filepath.Base(r.executable)
}

func isHost(host, allowed string) bool {
	domain, isWildcard := strings.CutPrefix(allowed, "*.")
	return host == allowed || isWildcard && strings.HasSuffix(host, "."+domain)
}

func isPath(command string) bool { return strings.ContainsAny(command, `/\`) }

// searchPath returns the PATH that a definition sets for itself, if any.
func searchPath(def Definition) string {
	for name, value := range def.Env {
		if strings.EqualFold(name, "PATH") {
			return value
		}
	}
	return ""
}

// resolve finds the file that a command would run. exec.LookPath would search this process's PATH instead.
func (m *Manager) resolve(def Definition) (string, error) {
	candidates, where := []string{def.Command}, ""
	if !isPath(def.Command) {
		candidates, where = nil, " on the PATH"
		for _, dir := range filter(filepath.SplitList(cmp.Or(searchPath(def), m.sys.Getenv("PATH"))), filepath.IsAbs) {
			candidates = append(candidates, filepath.Join(dir, def.Command))
		}
	} else if !filepath.IsAbs(def.Command) {
		candidates[0] = filepath.Join(m.abs(def.Dir), def.Command)
	}
	extensions := []string{""}
	if m.host.OS == "windows" {
		known := strings.Split(strings.ToLower(cmp.Or(m.sys.Getenv("PATHEXT"), ".COM;.EXE;.BAT;.CMD")), ";")
		if extension := strings.ToLower(filepath.Ext(def.Command)); extension == "" || !slices.Contains(known, extension) {
			extensions = known
		}
	}
	for _, candidate := range candidates {
		for _, extension := range extensions {
			if info, err := os.Stat(candidate + extension); err == nil && info.Mode().IsRegular() && (m.host.OS == "windows" || info.Mode()&0o111 != 0) {
				return candidate + extension, nil
			}
		}
	}
	return "", fmt.Errorf("no executable %s was found%s; install it, or give its full path", def.Command, where)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
