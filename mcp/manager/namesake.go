package manager

import (
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
)

// namesakes returns the client's entries of the same name in its other scopes.
func (v *view) namesakes(s *slot) []*slot {
	sel := Selection{Clients: []string{s.Adapter.ID}}
	slots := v.slots(sel)
	if s.Scope == agent.Global {
		slots = append(slots, v.slotsElsewhere(sel, slots)...)
	}
	return filter(slots, func(other *slot) bool { return other.name == s.name && other.Scope != s.Scope && other.entry != nil })
}

// checkLayers refuses what a client that merges scopes would turn into an entry with both a command and a URL.
func (p *plan) checkLayers(s *slot, def Definition) error {
	if !s.Adapter.Merges {
		return nil
	}
	for _, other := range p.namesakes(s) {
		if theirs, _ := other.definition(); theirs.Command+theirs.URL != "" && theirs.Transport() != def.Transport() {
			return incompatible(s.Adapter, fmt.Errorf("it merges entries of one name, and the one in %s uses %s", other.File, theirs.Transport())).
				WithHint("choose another name")
		}
	}
	return nil
}

// warnAround tells what else bears on an entry that is being changed.
func (p *plan) warnAround(s *slot) {
	for _, other := range p.namesakes(s) {
		winner := s
		if outranks(other, s) {
			winner = other
		}
		p.warn("%s has %q in more than one scope; while it is there, the one in %s wins", s.Adapter.Title, s.name, winner.File)
	}
	for _, fault := range fileFaults(s) {
		p.warn("%s", fault)
	}
}

func outranks(a, b *slot) bool {
	return slices.Index(agent.Scopes(), a.Scope) > slices.Index(agent.Scopes(), b.Scope)
}

// fileFaults lists what may make the client refuse the whole file.
func fileFaults(s *slot) (faults []string) {
	if s.file == nil || len(s.file.Before) == 0 {
		return nil
	}
	if s.Adapter.Format == conf.JSON && conf.HasBOM(s.file.Before) {
		faults = append(faults, fmt.Sprintf("%s starts with a byte order mark, which some clients refuse; save it as UTF-8 without one", s.File))
	}
	if s.Adapter.StrictJSON && !conf.IsStrictJSON(s.file.Before) {
		faults = append(faults, fmt.Sprintf("%s has comments or trailing commas, which %s may refuse", s.File, s.Adapter.Title))
	}
	return faults
}
