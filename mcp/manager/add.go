package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
)

// AddOptions are the settings of [Manager.Add]. Clients is required, and Scope defaults to global.
type AddOptions struct {
	Options
	Disabled bool // register it switched off
}

// Add registers a server in every selected client, or in none. With an empty
// def it copies the definition that the name has in other clients.
func (m *Manager) Add(ctx context.Context, name string, def Definition, opts AddOptions) (Result, error) {
	if err := validateName(name); err != nil {
		return Result{}, err
	}
	if len(opts.Clients) == 0 {
		return Result{}, fluig.Errorf(fluig.ErrInvalid, "no client is named").WithHint("add --client with one of: %s", strings.Join(Clients(), ", "))
	}
	return m.change(ctx, "add", name, opts.Options, func(p *plan) (err error) {
		if def.Equal(Definition{}) {
			if def, err = p.registered(name); err != nil {
				return err
			}
		}
		for _, client := range appendNew(nil, opts.Clients...) {
			s, err := p.claim(name, client)
			if err != nil {
				return err
			}
			if err := p.put(s, m.withFullPath(s, m.anchored(def)), opts.Disabled || s.record != nil && p.isOff(s), "add"); err != nil {
				return err
			}
		}
		return nil
	})
}

// registered returns the one definition that the registry has for a name.
func (p *plan) registered(name string) (Definition, error) {
	records := filter(p.registry.records(), func(r *record) bool { return r.Name == name })
	if portable := filter(records, func(r *record) bool { return r.Client != agent.ClaudeDesktop }); len(portable) > 0 {
		records = portable // that client has the command by its full path
	}
	if len(records) == 0 || slices.ContainsFunc(records, func(r *record) bool { return !r.Equal(records[0].Definition) }) {
		return Definition{}, fluig.Errorf(fluig.ErrInvalid, "the registry has no single definition of %q to copy", name).
			WithHint("give the command after --, or --url")
	}
	return records[0].Definition, nil
}

// anchored makes relative paths absolute, since a client starts servers in a directory of its own.
func (m *Manager) anchored(def Definition) Definition {
	if def.Dir != "" {
		def.Dir = m.abs(def.Dir)
	}
	if isPath(def.Command) {
		def.Command = m.abs(def.Command)
	}
	return def
}

// claim returns the slot that a server gets in a client, and clears the name's other slots in that scope.
func (p *plan) claim(name, client string) (*slot, error) {
	scope := cmp.Or(agent.Scope(p.opts.Scope), agent.Global)
	adapter := cmp.Or(agent.ByID(client), agent.ByID(agent.OpenCodeV2))
	paths := adapter.Files(p.host, scope)
	if len(paths) == 0 {
		return nil, incompatible(adapter, fmt.Errorf("it has no %s scope here", scope)).WithHint("use --scope global")
	}
	if _, err := os.Stat(p.host.Project); scope != agent.Global && err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the project: %w", err)
	}
	path, err := p.preferredFile(adapter, paths)
	if err != nil {
		return nil, err
	}
	var same []*slot
	for _, s := range p.slots(Selection{Clients: []string{client}}) {
		if s.name == name && s.Scope == scope {
			same = append(same, s)
		} else if s.name != name && normalised(s.name) == normalised(name) && !p.opts.Force {
			return nil, fluig.Errorf(fluig.ErrConflict, "%q and %s would give their tools the same names", name, s).WithHint("choose another name, or add --force")
		}
	}
	for _, s := range same {
		if err := p.mayReplace(s); err != nil {
			return nil, err
		}
	}
	// An entry stays where it is, in its own shape, unless another version is asked for.
	keep := slices.IndexFunc(same, func(s *slot) bool { return client == agent.OpenCode || s.Adapter == adapter })
	for i, s := range same {
		if i != keep {
			if err := p.drop(s); err != nil {
				return nil, err
			}
		}
	}
	if keep >= 0 {
		return same[keep], nil
	}
	if client == agent.OpenCode {
		adapter = agent.OpenCodeVersion(p.files[path].Root())
	}
	s := p.empty(adapter, scope, p.host.Project, path)
	s.name = name
	if adapter.ID == agent.OpenCodeV2 && agent.HasServerNamedServers(s.file.Root()) {
		return nil, incompatible(adapter, errors.New(`its file has a V1 server called "servers"`)).WithHint("use --client %s", agent.OpenCodeV1)
	}
	return &s, nil
}

// preferredFile returns the first of a client's files that exists, else the first. All must be readable.
func (p *plan) preferredFile(a *agent.Adapter, paths []string) (string, error) {
	var existing []string
	for _, path := range paths {
		file, err := p.open(path, a.Format)
		if err != nil {
			return "", err
		}
		if file.Existed {
			existing = append(existing, path)
		}
	}
	if len(existing) > 1 && a.ID == agent.ClaudeDesktop {
		p.warn("%s may read any of %s; a new entry goes in the first", a.Title, strings.Join(existing, ", "))
	}
	return append(existing, paths...)[0], nil
}
