package studio

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig/admin"
)

// Mechanism is a custom assignment mechanism.
const Mechanism Kind = "mechanism"

type mechanisms struct{ scriptKind }

func (k mechanisms) index(p *Project, files []string) { k.indexWith(p, files, p.manifest.Mechanisms) }

func (k mechanisms) list(ctx context.Context, s *Server, _ []*artifact, _ bool) (found []*artifact, _ error) {
	mechanisms, err := s.admin.Mechanisms(ctx)
	for _, m := range mechanisms {
		a := k.listed(m.ID, m.Code)
		a.name, a.description = m.Name, m.Description
		found = append(found, a)
	}
	return found, err
}

func (mechanisms) apply(ctx context.Context, p *Plan, step *Step) ([]string, error) {
	a := step.pair.source
	saved, err := p.server.admin.SaveMechanism(ctx, admin.Mechanism{ID: a.ID, Name: a.name, Description: a.description, Code: a.code()})
	return saved.Warnings, err
}

func (k mechanisms) pull(u *puller, pl place) error {
	u.pullScriptSettings(pl, u.manifest.Mechanisms)
	return k.scriptKind.pull(u, pl)
}

func (mechanisms) remove(ctx context.Context, s *Server, id string) error {
	_, err := s.admin.DeleteMechanism(ctx, id)
	return err
}
