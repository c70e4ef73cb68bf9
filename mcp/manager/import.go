package manager

import (
	"context"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// Import records entries that are already in the clients, without touching their
// files. It takes the named server, or with an empty name all that it can.
func (m *Manager) Import(ctx context.Context, name string, opts Options) (Result, error) {
	return m.change(ctx, "import", name, opts, func(p *plan) (err error) {
		slots := p.slots(opts.Selection)
		if name != "" {
			if slots, err = p.find(name, opts.Selection); err != nil {
				return err
			}
		}
		for _, s := range filter(slots, func(s *slot) bool { return s.entry != nil }) {
			if err := p.adopt(s); err != nil {
				p.skip(s.place(), err)
			}
		}
		if name != "" && len(p.result.Changes) == 0 {
			return fluig.Errorf(fluig.ErrNotFound, "%q is only in the registry", name).WithHint("`fluig mcp enable %s` writes it to the client", name)
		}
		for _, path := range slices.Sorted(maps.Keys(p.unreadable)) {
			if name == "" {
				p.skip(Place{File: path}, p.unreadable[path])
			}
		}
		return nil
	})
}

func (p *plan) adopt(s *slot) error {
	def, err := s.definition()
	if secrets := server.Secrets(def); len(secrets) > 0 {
		return fluig.Errorf(fluig.ErrInvalid, "%s has a literal secret in %s, and the registry holds no credentials", s, server.Places(secrets)).
			WithHint("make it a reference with `fluig mcp edit %s --client %s --force` and --var NAME or --bearer NAME", s.name, s.Adapter.ID)
	}
	if err == nil {
		err = server.Validate(def)
	}
	if err != nil {
		return fluig.Errorf(fluig.ErrUnsupported, "%s: %w", s, err)
	}
	r, change := p.recordOf(s, "import"), Change{Place: s.place(), Action: "imported", reaches: reachOf(def)}
	if s.record != nil && !s.drifted() && r.Disabled == p.isOff(s) {
		change.Action = unchanged
	}
	r.Definition, r.Disabled, r.Extras = def, p.isOff(s), ""
	if err := p.registry.put(r); err != nil {
		return err
	}
	p.result.Changes = append(p.result.Changes, change)
	return nil
}
