package studio

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig/admin"
)

// Event is a global event.
const Event Kind = "event"

type events struct{ scriptKind }

func (k events) index(p *Project, files []string) { k.indexWith(p, files, nil) }

func (k events) list(ctx context.Context, s *Server, _ []*artifact, _ bool) (found []*artifact, _ error) {
	events, err := s.admin.GlobalEvents(ctx)
	for _, e := range events {
		if a := k.listed(e.ID, e.Code); !isBlank(a.scripts[0]) {
			found = append(found, a)
		}
	}
	return found, err
}

func (events) apply(ctx context.Context, p *Plan, step *Step) ([]string, error) {
	saved, err := p.server.admin.SaveGlobalEvent(ctx, admin.GlobalEvent{ID: step.ID, Code: step.pair.source.code()})
	return saved.Warnings, err
}

func (events) remove(ctx context.Context, s *Server, id string) error {
	_, err := s.admin.DeleteGlobalEvent(ctx, id)
	return err
}
