package manager

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// Entry is a server as one client has it. Secrets are masked.
type Entry struct {
	Place
	State      State       `json:"state"`
	Detail     string      `json:"detail,omitempty"` // why it is in that state
	TestedAt   time.Time   `json:"testedAt,omitzero"`
	Origin     string      `json:"origin,omitempty"` // install, add or import; empty if it is not in the registry
	Transport  string      `json:"transport"`
	Target     string      `json:"target"` // the command line or the URL
	Definition Definition  `json:"definition"`
	Registered *Definition `json:"registered,omitempty"` // the registry's version, when it differs
	Findings   []Finding   `json:"findings,omitempty"`
}

// Finding is something wrong with an entry.
type Finding struct {
	Kind    string `json:"kind"` // collision, shadow, drift, secret or allowlist
	Message string `json:"message"`
}

// Listing is what the clients hold. Its warnings name the files that are unreadable or at risk.
type Listing struct {
	Servers  []Entry  `json:"servers"`
	Warnings []string `json:"warnings,omitempty"`
}

// ListOptions are the settings of [Manager.List].
type ListOptions struct {
	Selection
	Name string // only this server, which must exist
	All  bool   // also the registry's entries in other projects
}

// List returns the servers in the clients' files and in the registry. It starts nothing.
func (m *Manager) List(opts ListOptions) (Listing, error) {
	v, err := m.read(opts.Selection)
	if err != nil {
		return Listing{}, err
	}
	slots := v.slots(opts.Selection)
	if opts.All {
		slots = append(slots, v.slotsElsewhere(opts.Selection, slots)...)
	}
	if opts.Name != "" {
		if slots = filter(slots, func(s *slot) bool { return s.name == opts.Name }); len(slots) == 0 {
			_, err := v.find(opts.Name, opts.Selection)
			return Listing{}, err
		}
	}
	// A scope that is not listed still shadows or collides.
	neighbours := v.slots(Selection{Clients: opts.Clients})
	listing := Listing{Servers: []Entry{}}
	for _, s := range slots {
		listing.Servers = append(listing.Servers, v.describe(s, neighbours))
		listing.Warnings = appendNew(listing.Warnings, fileFaults(s)...)
	}
	for _, fault := range v.faults() {
		listing.Warnings = append(listing.Warnings, fault.Error())
	}
	slices.SortStableFunc(listing.Servers, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return listing, nil
}

func (v *view) describe(s *slot, neighbours []*slot) Entry {
	def, _ := s.definition()
	e := Entry{Place: s.place(), Transport: def.Transport(), Definition: server.Masked(def)}
	e.Target = e.Definition.Target()
	if e.State, e.Detail = v.standing(s); e.State == Defined {
		last := v.store.lastTest(s.name, def)
		e.State, e.Detail, e.TestedAt = cmp.Or(last.State, Defined), cmp.Or(e.Detail, last.Detail), last.At
	}
	flag := func(kind, format string, args ...any) {
		e.Findings = append(e.Findings, Finding{kind, fmt.Sprintf(format, args...)})
	}
	if s.record != nil {
		e.Origin = s.record.Origin
	}
	if drift := v.drift(s); drift != "" {
		flag("drift", "%s", drift)
	}
	if s.drifted() {
		e.Registered = new(server.Masked(s.record.Definition))
	}
	if secrets := append(server.Find("", s.entry), server.Secrets(def)...); len(secrets) > 0 {
		flag("secret", "a literal secret in %s", server.Places(secrets))
	}
	if allow := v.registry.Allow; allow != (allowlist{}) {
		if err := v.enforce(v.reviewOf(def)); err != nil {
			flag("allowlist", "%v", err)
		}
	}
	for _, other := range neighbours {
		if kind, message := clash(s, other); kind != "" {
			flag(kind, "%s", message)
		}
	}
	return e
}

// standing is the state that the files alone give.
func (v *view) standing(s *slot) (State, string) {
	def, err := s.definition()
	switch {
	case s.file == nil:
		return Failed, v.unreadable[s.File].Error()
	case v.isOff(s):
		return Disabled, ""
	case s.entry == nil:
		return Failed, "it is missing from " + s.File
	case v.blockedBy(s) != "":
		return Disabled, v.blockedBy(s)
	case errors.Is(err, agent.ErrUnusable):
		return Incompatible, err.Error()
	case err != nil:
		return Defined, err.Error()
	}
	if err := s.Adapter.CheckValues(def, v.sys.Getenv); err != nil {
		return Incompatible, err.Error()
	}
	return Defined, ""
}

func (v *view) drift(s *slot) string {
	switch {
	case s.record == nil || s.file == nil:
		return ""
	case s.entry == nil && (!s.record.Disabled || s.Adapter.HasSwitch()):
		return "in the registry but not in the client; `fluig mcp edit " + s.name + "` writes it again"
	case s.drifted():
		return "differs from the registry; `fluig mcp import " + s.name + "` keeps this version, `fluig mcp edit " + s.name + " --force` restores the other"
	case v.isOff(s) != s.record.Disabled:
		return "was switched on or off outside the registry"
	}
	return ""
}

// clash says how another entry of the same client gets in the way of s.
func clash(s, other *slot) (kind, message string) {
	isSelf := s.name == other.name && s.Adapter == other.Adapter && s.Scope == other.Scope && s.File == other.File
	apart := s.project != other.project && s.project != "" && other.project != ""
	switch {
	case isSelf || apart || s.entry == nil || other.entry == nil || s.Adapter.Family != other.Adapter.Family:
	case s.name != other.name && normalised(s.name) == normalised(other.name):
		return "collision", fmt.Sprintf("its tools get the same names as those of %q in %s", other.name, other.File)
	case s.name != other.name:
	case s.Scope == other.Scope:
		return "collision", fmt.Sprintf("it is also defined for %s in %s", other.Adapter.Title, other.File)
	case outranks(s, other):
		return "shadow", fmt.Sprintf("it shadows the %s entry in %s", other.Scope, other.File)
	}
	return "", ""
}
