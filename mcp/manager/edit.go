package manager

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// Patch is a change to a definition.
type Patch struct {
	// Set replaces what it holds. A Command comes with its Args; Env and Headers are merged by name.
	Set   Definition
	Unset []string // variables and headers to take out
}

func (patch Patch) apply(def Definition) Definition {
	switch set := patch.Set; {
	case set.Command != "":
		def = Definition{Command: set.Command, Args: set.Args, Dir: def.Dir, Env: def.Env, URL: set.URL}
	case set.URL != "":
		def = Definition{URL: set.URL, Headers: def.Headers}
	}
	if patch.Set.Dir != "" {
		def.Dir = patch.Set.Dir
	}
	def.Env = merged(def.Env, patch.Set.Env, patch.Unset, func(a, b string) bool { return a == b })
	def.Headers = merged(def.Headers, patch.Set.Headers, patch.Unset, strings.EqualFold)
	return def
}

func merged(old, set map[string]string, unset []string, same func(a, b string) bool) map[string]string {
	gone := slices.AppendSeq(slices.Clone(unset), maps.Keys(set))
	table := map[string]string{}
	for name, value := range old {
		if !slices.ContainsFunc(gone, func(other string) bool { return same(name, other) }) {
			table[name] = value
		}
	}
	maps.Copy(table, set)
	return table
}

// Edit changes a server in the selected clients. An empty patch writes the registry's version again.
func (m *Manager) Edit(ctx context.Context, name string, patch Patch, opts Options) (Result, error) {
	patch.Set = m.anchored(patch.Set)
	return m.changeEach(ctx, "edit", name, opts, func(p *plan, s *slot) error {
		def, err := p.editable(s)
		if err != nil {
			return err
		}
		for _, gone := range patch.Unset {
			if (Patch{Unset: []string{gone}}).apply(def).Equal(def) {
				p.warn("%s has no variable or header %q", s, gone)
			}
		}
		return p.put(s, m.withFullPath(s, patch.apply(def)), p.isOff(s), "import")
	})
}

// Enable switches a server on, or puts it back in a client that has no switch.
func (m *Manager) Enable(ctx context.Context, name string, opts Options) (Result, error) {
	return m.changeEach(ctx, "enable", name, opts, func(p *plan, s *slot) error {
		def, err := p.editable(s)
		if err != nil {
			return err
		}
		return p.put(s, def, false, "import")
	})
}

// Disable switches a server off. Where the client has no switch, the entry is
// taken out of its file and the registry keeps it.
func (m *Manager) Disable(ctx context.Context, name string, opts Options) (Result, error) {
	return m.changeEach(ctx, "disable", name, opts, func(p *plan, s *slot) error {
		if s.entry != nil && s.Adapter.HasSwitch() && (s.record != nil || opts.Force) {
			return p.switchOff(s)
		}
		def, err := p.editable(s)
		if err != nil {
			return err
		}
		return p.put(s, def, true, "import")
	})
}

// switchOff touches only the switch, so it works whatever has become of the entry.
func (p *plan) switchOff(s *slot) error {
	change := Change{Place: s.place(), Action: unchanged}
	if !p.isOff(s) {
		change.Action, change.Next = string(Disabled), s.Adapter.Reload
	}
	p.result.Changes = append(p.result.Changes, change)
	if err := p.setSwitchFile(s, true); err != nil {
		return err
	}
	if err := p.write(s, s.Adapter.Switched(s.entry, true), 0); err != nil || s.record == nil {
		return err
	}
	s.record.Disabled = true
	return p.registry.put(s.record)
}

func (m *Manager) changeEach(ctx context.Context, verb, name string, opts Options, step func(*plan, *slot) error) (Result, error) {
	return m.change(ctx, verb, name, opts, func(p *plan) error { return p.each(name, step) })
}

// each runs step on the slots of a name. Where some are ours, the others are
// left alone, unless their client is named along with Force.
func (p *plan) each(name string, step func(*plan, *slot) error) error {
	slots, err := p.find(name, p.opts.Selection)
	if err != nil {
		return err
	}
	onlyOurs := slices.ContainsFunc(slots, func(s *slot) bool { return s.record != nil }) && (!p.opts.Force || len(p.opts.Clients) == 0)
	for _, s := range slots {
		if onlyOurs && s.record == nil {
			p.warn("%s was not registered by this program, and was left alone", s)
		} else if err := step(p, s); err != nil {
			return err
		}
	}
	return nil
}

// editable returns the definition that a change starts from: the registry's, or a forced entry's own.
func (p *plan) editable(s *slot) (Definition, error) {
	if err := p.mayReplace(s); err != nil {
		return Definition{}, err
	}
	if s.record != nil {
		return s.record.Definition, nil
	}
	def, err := s.definition()
	if err != nil {
		return def, fluig.Errorf(fluig.ErrUnsupported, "%s: %w", s, err).WithHint("replace it whole with `fluig mcp add --force`")
	}
	return def, nil
}
