package manager

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// review is what running or calling a server involves, with secrets masked.
type review struct {
	def        Definition
	executable string
	notFound   error
	downloads  []server.Download
	paths      []string
	hosts      []string
}

func (m *Manager) reviewOf(def Definition) review {
	def = m.asClientSees(def)
	// A variable may hide a host, a path or a package.
	expanded := server.Expand(def, func(name string) string { return cmp.Or(m.sys.Getenv(name), server.Ref(name)) })
	secrets := server.Secrets(expanded)
	for _, name := range filter(server.Variables(def), server.IsSecretName) {
		secrets = append(secrets, server.Secret{Value: m.sys.Getenv(name)})
	}
	r := review{def: server.Masked(def), hosts: server.Hosts(expanded)}
	if def.URL != "" {
		return r
	}
	r.executable, r.notFound = m.resolve(expanded)
	for _, d := range server.Downloads(expanded) {
		d.Package, d.Origin = server.Redact(d.Package, secrets), server.Redact(d.Origin, secrets)
		r.downloads = append(r.downloads, d)
	}
	stateDir, configDir := m.store.path(".."), filepath.Dir(filepath.Dir(m.registryPath))
	// Our own server is told where these are, which gives it nothing new.
	given := Definition{Args: expanded.Args, Dir: expanded.Dir, Env: maps.Clone(expanded.Env)}
	maps.DeleteFunc(given.Env, func(name, value string) bool {
		return name == "FLUIG_STATE_DIR" && m.abs(value) == stateDir || name == "XDG_CONFIG_HOME" && value == filepath.Dir(configDir)
	})
	for _, path := range server.SensitivePaths(given, m.host.Home, stateDir, configDir) {
		r.paths = append(r.paths, server.Redact(path, secrets))
	}
	return r
}

func (r review) needs() (needs []need) {
	if r.def.Command != "" {
		needs = append(needs, need{runFlag, fmt.Sprintf("Run %s?", oneLine(cmp.Or(r.executable, r.def.Command)))})
	}
	for _, d := range r.downloads {
		needs = append(needs, need{"--allow download", fmt.Sprintf("Let it download %s from %s?", oneLine(d.Package), oneLine(d.Origin))})
	}
	for _, path := range r.paths {
		needs = append(needs, need{"--allow path", fmt.Sprintf("Give it the sensitive path %s?", oneLine(path))})
	}
	for _, host := range r.hosts {
		needs = append(needs, need{"--allow host:" + host, fmt.Sprintf("Let it reach the host %s?", host)})
	}
	return needs
}

func (r review) describe(getenv func(string) string) string {
	var text strings.Builder
	line := func(label, value string) { fmt.Fprintf(&text, "  %-10s %s\n", label, oneLine(value)) }
	if r.def.URL != "" {
		line("url", r.def.URL)
	} else {
		line("command", Definition{Command: cmp.Or(r.executable, r.def.Command), Args: r.def.Args}.Target())
		line("directory", cmp.Or(r.def.Dir, "the client's own"))
	}
	for _, name := range slices.Sorted(maps.Keys(r.def.Env)) {
		line("variable", name+"="+r.def.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(r.def.Headers)) {
		line("header", name+": "+r.def.Headers[name])
	}
	if unset := unsetVariables(r.def, getenv); len(unset) > 0 {
		line("not set", strings.Join(unset, ", "))
	}
	for _, d := range r.downloads {
		if !d.Pinned {
			d.Origin += ", NOT PINNED"
		}
		line("downloads", d.Package+" from "+d.Origin)
	}
	for _, path := range r.paths {
		line("sensitive", path)
	}
	for _, host := range r.hosts {
		line("host", host)
	}
	return text.String()
}

func (r review) warnings() (warnings []string) {
	if r.notFound != nil {
		warnings = append(warnings, r.notFound.Error())
	}
	if lower := strings.ToLower(r.executable); strings.HasSuffix(lower, ".cmd") || strings.HasSuffix(lower, ".bat") {
		warnings = append(warnings, r.executable+" is a batch file, which some clients cannot start; use the .exe, or put `cmd /c` before it")
	}
	for _, d := range r.downloads {
		if !d.Pinned {
			warnings = append(warnings, d.Package+" is not pinned to one version, so each start may run new code")
		}
	}
	if strings.HasPrefix(r.def.URL, "http:") && len(r.def.Headers) > 0 && !slices.ContainsFunc(r.hosts, isLoopback) {
		warnings = append(warnings, "the URL is not https, so its headers travel in the clear")
	}
	return warnings
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func unsetVariables(def Definition, getenv func(string) string) []string {
	return filter(server.Variables(def), func(name string) bool { return getenv(name) == "" })
}

// oneLine keeps a value from posing as further lines of a review.
func oneLine(text string) string {
	if strings.ContainsAny(text, "\r\n") {
		return strconv.Quote(text)
	}
	return text
}
