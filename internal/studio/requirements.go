package studio

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
)

// What a process can need besides artifacts.
const (
	group Kind = "group"
	role  Kind = "role"
	user  Kind = "user"
)

func needsOf(definition *processxml.Definition) (needs []Ref) {
	r := definition.Requirements()
	add := func(kind Kind, ids []string) {
		for _, id := range ids {
			needs = append(needs, Ref{kind, id})
		}
	}
	add(group, r.Groups)
	add(role, r.Roles)
	add(user, r.Users)
	add(Mechanism, r.Mechanisms)
	add(Process, r.Subprocesses)
	return needs
}

// needs returns the processes of the plan, and what they name.
func (p *Plan) needs() (pairs []*pair, needs []Ref) {
	for _, step := range p.Steps {
		if step.Kind == Process && !slices.Contains(pairs, step.pair) {
			pairs, needs = append(pairs, step.pair), append(needs, needsOf(step.pair.shape())...)
		}
	}
	slices.SortFunc(needs, func(a, b Ref) int { return strings.Compare(a.String(), b.String()) })
	return pairs, slices.Compact(needs)
}

// lookUp answers, for each thing, nil, [fluig.ErrNotFound] or [fluig.ErrForbidden].
func (s *Server) lookUp(ctx context.Context, needs []Ref) ([]error, error) {
	answers := make([]error, len(needs))
	return answers, inParallel(ctx, needs, func(ctx context.Context, i int, need Ref) error {
		answers[i] = s.has(ctx, need)
		if errors.Is(answers[i], fluig.ErrNotFound) || errors.Is(answers[i], fluig.ErrForbidden) {
			return nil
		}
		return about(need, answers[i])
	})
}

// verify looks on the target for what the processes name. Fluig checks only groups, and
// only at the release; the rest would fail in somebody's request.
func (processes) verify(ctx context.Context, p *Plan) error {
	pairs, needs := p.needs()
	needs = slices.DeleteFunc(needs, p.provides)
	answers, err := p.server.lookUp(ctx, needs)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		for _, need := range needsOf(pair.shape()) {
			if i := slices.Index(needs, need); i >= 0 && answers[i] != nil {
				p.lacks(pair, need, answers[i])
			}
		}
	}
	return nil
}

// shape is the definition that the process will have, apart from its scripts and form.
func (p *pair) shape() *processxml.Definition {
	if p.source.process.definition != nil {
		return p.source.process.definition
	}
	return p.target.process.definition
}

func (p *Plan) provides(need Ref) bool {
	return p.skipped[need] || slices.ContainsFunc(p.Steps, func(step *Step) bool { return step.Ref == need })
}

func (p *Plan) lacks(pair *pair, need Ref, answer error) {
	// If the version in use lacks the same thing, that must not block a fix. A missing group does, because Fluig refuses the release.
	old := need.Kind != group && pair.target != nil && len(pair.target.process.released) > 0 &&
		slices.Contains(needsOf(pair.target.process.definition), need)
	switch unseen := errors.Is(answer, fluig.ErrForbidden); {
	case unseen && (old || p.opts.Force):
		p.warn("%s needs the %s, which this user may not look up", pair.Ref, need)
	case unseen:
		p.obstruct("%s needs the %s, which this user may not look up; deploy as an administrator, or pass --force", pair.Ref, need)
	case old:
		p.warn("%s needs the %s, which %s lacks", pair.Ref, need, p.Target)
	case p.past != nil && (need.Kind == group || need.Kind == role):
		p.obstruct("%s needs the %s, which %s lacks; to have it created, add %q = \"DESCRIPTION\" under [%ss] in fluig.toml", pair.Ref, need, p.Target, need.ID, need.Kind)
	case need.Kind == Process:
		p.obstruct("%s needs the subprocess %s, of which %s has no version in use; deploy it too", pair.Ref, need.ID, p.Target)
	default:
		p.obstruct("%s needs the %s, which %s lacks", pair.Ref, need, p.Target)
	}
}

// has returns [fluig.ErrNotFound] if a process could not use the thing here.
func (s *Server) has(ctx context.Context, need Ref) (err error) {
	switch need.Kind {
	case group, role:
		_, err = s.teams(need.Kind).Get(ctx, need.ID)
	case Mechanism:
		_, err = s.admin.Mechanism(ctx, need.ID)
	case Process:
		versions, err := s.processes.Versions(ctx, need.ID)
		if err == nil && versions.InUse().Number == 0 {
			return fluig.ErrNotFound
		}
		return err
	default:
		for u, err := range s.admin.Users(ctx, admin.UserListOptions{Code: need.ID}) {
			if err != nil || u.Code == need.ID {
				return err
			}
		}
		return fluig.ErrNotFound
	}
	return err
}
