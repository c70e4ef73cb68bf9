package studio

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
)

func (s *Server) teams(kind Kind) admin.Teams {
	if kind == group {
		return s.admin.Groups()
	}
	return s.admin.Roles()
}

// planTeams creates first the groups and roles that fluig.toml declares and the target lacks. One that
// exists is never changed. A deploy of some paths creates only those that its processes need.
func (p *Plan) planTeams(ctx context.Context, project *Project) error {
	declared := map[Kind]map[string]string{group: project.manifest.Groups, role: project.manifest.Roles}
	_, needs := p.needs()
	var wanted []Ref
	for _, kind := range []Kind{group, role} {
		for _, code := range slices.Sorted(maps.Keys(declared[kind])) {
			if ref := (Ref{kind, code}); len(project.selection) == 0 || slices.Contains(needs, ref) {
				wanted = append(wanted, ref)
			}
		}
	}
	answers, err := p.server.lookUp(ctx, wanted)
	if err != nil {
		return err
	}
	var steps []*Step
	for i, ref := range wanted {
		if errors.Is(answers[i], fluig.ErrForbidden) {
			p.warn("cannot tell whether %s has the %s, because this user may not look it up", p.Target, ref)
		} else if answers[i] != nil {
			steps = append(steps, &Step{
				Ref: ref, Action: Create, Note: "with no members", pair: &pair{Change: Change{Ref: ref, Status: Added}},
				run: func(ctx context.Context) ([]string, error) {
					_, err := p.server.teams(ref.Kind).Create(ctx, ref.ID, declared[ref.Kind][ref.ID])
					return nil, err
				},
			})
		}
	}
	p.Steps = slices.Insert(p.Steps, 0, steps...)
	return nil
}
