package manager

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// RemoveOptions are the settings of [Manager.Remove].
type RemoveOptions struct {
	Options
	Purge bool // also delete its logs, test results and backups, without asking
}

// Remove takes a server's definition out of the selected clients and the registry.
// What was stored about it goes only with Purge, or on a yes to a question of its own.
func (m *Manager) Remove(ctx context.Context, name string, opts RemoveOptions) (Result, error) {
	dir, stillUsed := m.store.serverDir(name), false
	result, err := m.change(ctx, "remove", name, opts.Options, func(p *plan) error {
		err := p.each(name, func(p *plan, s *slot) error {
			if err := p.mayReplace(s); err != nil {
				return err
			}
			return p.drop(s)
		})
		stillUsed = slices.ContainsFunc(p.registry.records(), func(r *record) bool { return r.Name == name })
		if opts.Purge && fluig.CodeOf(err) == fluig.ErrNotFound && !stillUsed && exists(dir) {
			return nil // an earlier removal left the data
		}
		return err
	})
	if err != nil || !exists(dir) || stillUsed && !opts.Purge {
		return result, err
	}
	const what = "logs, test results and backups of the clients' files, which may hold credentials"
	if !opts.Purge && (opts.DryRun || m.sys.Ask == nil || !m.sys.Ask(ctx, fmt.Sprintf("%s has its %s. Delete them too?", dir, what))) {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s still has its %s; `fluig mcp remove %s --purge` deletes them", dir, what, name))
		return result, nil
	}
	return m.purge(name, result)
}

func (m *Manager) purge(name string, result Result) (Result, error) {
	place := Place{Name: name, File: m.store.serverDir(name)}
	if !result.DryRun {
		if err := os.RemoveAll(place.File); err != nil {
			return result, fluig.Errorf(fluig.ErrPartial, "the definition is gone, but not all of its data: %w", err)
		}
		if err := m.audit(Event{Command: "remove", Place: place, Outcome: "purged"}); err != nil {
			result.Warnings = append(result.Warnings, err.Error())
		}
	}
	for i := range result.Changes {
		result.Changes[i].Backup = ""
	}
	result.Changes = append(result.Changes, Change{Place: place, Action: "purged"})
	return result, nil
}
