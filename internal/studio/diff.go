package studio

import (
	"context"
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Difference is the result of [Diff].
type Difference struct {
	Source    string   `json:"source"`
	Target    string   `json:"target"`
	Changes   []Change `json:"changes"`
	Unchanged int      `json:"unchanged"`
	Warnings  []string `json:"warnings,omitempty"`

	drawn map[Ref][2]*processxml.Definition // each changed process, before and after
}

// pair is one artifact as the source has it and as the target has it.
type pair struct {
	source, target *artifact // target is nil if the server lacks it
	form           *artifact // for a process: its form on the target, if that is known to be there
	// unmatched says why it is not known which artifact on the target is this one, or is its form.
	unmatched  error
	origin     origin // of what a deploy would replace
	staysDraft bool   // the deploy does not put it in use
	Change
}

// comparison pairs each artifact of a source with its version on the target.
type comparison struct {
	pairs  []*pair
	listed *inventory
}

// Diff compares source with target. A failed read is an error. A form file that a server has
// lost gives [fluig.ErrPartial], with the result. A project is usually one of many on its server,
// so the target's other artifacts count only against a whole server.
func Diff(ctx context.Context, source Source, target *Server) (*Difference, error) {
	artifacts, err := source.read(ctx)
	if err != nil {
		return nil, err
	}
	c, err := target.compare(ctx, source, artifacts)
	if err != nil {
		return nil, err
	}
	d := &Difference{Source: source.label(), Target: target.env, Changes: []Change{}, drawn: map[Ref][2]*processxml.Definition{}}
	if project, onDisk := source.(*Project); onDisk && project.leftOutNote() != "" {
		d.Warnings = append(d.Warnings, project.leftOutNote())
	}
	paired := map[*artifact]bool{}
	for _, p := range c.pairs {
		paired[p.target] = true
		switch {
		case p.unmatched != nil && !isWholeServer(source):
			return nil, p.unmatched
		case p.unmatched != nil:
			d.Changes, d.Warnings = append(d.Changes, Change{Ref: p.Ref, Status: NotCompared}), append(d.Warnings, p.unmatched.Error())
		case p.Status == "":
			d.Unchanged++
		default:
			d.Changes = append(d.Changes, p.withDiffs(d.Target, d.Source))
			d.drawn[p.Ref] = p.definitions()
		}
		if warning := p.undeployedDrawing(target.env); warning != "" {
			d.Warnings = append(d.Warnings, warning)
		}
		if p.target != nil && p.target.draft {
			d.Warnings = append(d.Warnings, p.String()+" has a draft in "+target.env+"; the diff uses the published version")
		}
	}
	for _, a := range c.listed.artifacts {
		if !paired[a] && isWholeServer(source) {
			d.Changes = append(d.Changes, Change{Ref: a.Ref, Status: OnlyOnTarget})
		}
	}
	slices.SortStableFunc(d.Changes, func(a, b Change) int { return a.compare(b.Ref) })
	return d, lostError(lostFiles(source.label(), artifacts), lostFiles(target.env, c.listed.artifacts))
}

// compare reads from s the counterparts of the artifacts, and nothing else in full.
func (s *Server) compare(ctx context.Context, source Source, artifacts []*artifact) (*comparison, error) {
	whole := isWholeServer(source)
	if project, onDisk := source.(*Project); onDisk {
		s.client.Conceal(project.values.secrets()...)
	}
	needed := kindsWhere(func(k kind) bool { return whole && !k.optIn() || len(ofKind(k.name(), artifacts)) > 0 })
	listed, err := s.list(ctx, needed, artifacts, whole)
	if err != nil {
		return nil, err
	}
	c := &comparison{listed: listed}
	for _, a := range artifacts {
		c.pairs = append(c.pairs, &pair{source: a})
	}
	// Backwards, because a process may reveal a form that the list leaves out.
	for _, k := range slices.Backward(needed) {
		var targets []*artifact
		for _, p := range c.pairs {
			if p.source.Kind != k.name() {
				continue
			}
			if p.target, p.unmatched = k.counterpart(listed, p.source); p.target != nil {
				targets = append(targets, p.target)
			}
		}
		if err := k.read(ctx, s, listed, targets); err != nil {
			return nil, err
		}
	}
	for _, p := range c.pairs {
		if err := p.source.kind().bind(p, source, listed); p.unmatched == nil && !whole {
			p.unmatched = err
		}
		p.Change = compare(p.target, p.source)
	}
	return c, nil
}

func isWholeServer(source Source) bool {
	server, ok := source.(*serverSource)
	return ok && len(server.names) == 0
}

// lostFiles names the form files that a server lists and cannot give.
func lostFiles(env string, artifacts []*artifact) (names []string) {
	for _, a := range artifacts {
		for _, file := range a.files {
			if file.lost {
				names = append(names, a.label(file, false)+" in "+env)
			}
		}
	}
	return names
}

func lostError(lists ...[]string) error {
	if names := slices.Concat(lists...); len(names) > 0 {
		return fluig.Errorf(fluig.ErrPartial, "the server has lost the content of %s", listSome(names)).
			WithHint("send each file again, with %s or %s", hint.Command("deploy").InGo("Project.Deploy"), hint.Command("form save").InGo("form.Service.Save"))
	}
	return nil
}
