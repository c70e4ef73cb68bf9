package manager

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// The refusals of the two guards. The command's other guards use the same codes.
const (
	ErrUnconfirmed fluig.Code = "CONFIRMATION_REQUIRED" // a consent is missing
	ErrNotAllowed  fluig.Code = "NOT_ALLOWED"           // the registry's allowlist leaves the server out
)

// Consent is what the user has agreed to beforehand. No kind implies another.
type Consent struct {
	Run   bool     // running the command
	Allow []string // "download", "path", and "host:NAME" for each host
}

const runFlag = "--yes"

func (c Consent) validate() error {
	for _, kind := range c.Allow {
		if host, isHost := strings.CutPrefix(kind, "host:"); kind != "download" && kind != "path" && (!isHost || host == "") {
			return fluig.Errorf(fluig.ErrInvalid, "%q is not a kind of consent", kind).WithHint("use download, path, or host:NAME for each host")
		}
	}
	return nil
}

// need is one thing to agree to, by a flag or by an answer.
type need struct{ flag, question string }

func (c Consent) missing(needs []need) []need {
	return filter(needs, func(n need) bool {
		given := slices.ContainsFunc(c.Allow, func(kind string) bool { return strings.EqualFold("--allow "+kind, n.flag) })
		return !given && (n.flag != runFlag || !c.Run)
	})
}

func flagsOf(needs []need) (flags []string) {
	for _, n := range needs {
		flags = appendNew(flags, n.flag)
	}
	return flags
}

func (m *Manager) obtain(ctx context.Context, given Consent, needs []need) error {
	missing := given.missing(needs)
	if len(missing) > 0 && m.sys.Ask == nil {
		return fluig.Errorf(ErrUnconfirmed, "this needs your consent, so nothing was done").WithHint("if you agree, add %s", strings.Join(flagsOf(missing), " "))
	}
	for _, n := range missing {
		if !m.sys.Ask(ctx, n.question) {
			return fluig.Errorf(ErrUnconfirmed, "not agreed, so nothing was done")
		}
	}
	return nil
}

// activation is a definition that a client, or a test, is about to run or call.
type activation struct {
	slot *slot
	def  Definition
}

// grouped gathers the activations that have the same definition.
func grouped(all []activation) (groups [][]activation) {
	for _, a := range all {
		if i := slices.IndexFunc(groups, func(g []activation) bool { return g[0].def.Equal(a.def) }); i >= 0 {
			groups[i] = append(groups[i], a)
		} else {
			groups = append(groups, []activation{a})
		}
	}
	return groups
}

// review shows what is about to be activated, holds it to the allowlist, and returns the consent that it needs.
func (v *view) review(all []activation, warn func(string, ...any)) (needs []need, err error) {
	for _, group := range grouped(all) {
		var clients []string
		for _, a := range group {
			clients = appendNew(clients, a.slot.Adapter.Title)
		}
		r := v.reviewOf(group[0].def)
		if err := v.enforce(r); err != nil {
			return nil, err
		}
		if v.sys.Show != nil {
			v.sys.Show(fmt.Sprintf("%s, for %s:\n%s", group[0].slot.name, strings.Join(clients, ", "), r.describe(v.sys.Getenv)))
		}
		for _, warning := range r.warnings() {
			warn("%s", warning)
		}
		needs = appendNew(needs, r.needs()...)
	}
	return needs, nil
}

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
	for _, path := range server.SensitivePaths(expanded, m.host.Home) {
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
