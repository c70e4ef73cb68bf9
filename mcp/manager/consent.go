package manager

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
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
