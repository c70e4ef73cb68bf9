package studio

import (
	"context"
	"slices"
)

// Difference is the result of [Diff].
type Difference struct {
	Source    string   `json:"source"`
	Target    string   `json:"target"`
	Changes   []Change `json:"changes"`
	Unchanged int      `json:"unchanged"`
	Warnings  []string `json:"warnings,omitempty"`
}

// pair is an artifact on both sides.
type pair struct {
	source, target *artifact // target is nil if the server lacks it
	form           *artifact // for a process: its form on the target, if that is known to be there
	// unmatched says why the target cannot be told. Only the comparison of two whole servers goes on past that.
	unmatched error
	Change
}

// comparison is a source laid beside a target.
type comparison struct {
	pairs  []*pair
	listed *inventory
}

// Diff compares source with target. Whatever cannot be read is an error. A project is usually
// one of many on its server, so the target's other artifacts count only against a whole server.
func Diff(ctx context.Context, source Source, target *Server) (*Difference, error) {
	artifacts, err := source.read(ctx)
	if err != nil {
		return nil, err
	}
	server, fromServer := source.(*serverSource)
	everything := fromServer && len(server.names) == 0
	kinds := kindsOf(artifacts)
	if everything {
		kinds = kindsInOrder()
	}
	c, err := target.compare(ctx, source, artifacts, kinds)
	if err != nil {
		return nil, err
	}
	d := &Difference{Source: source.label(), Target: target.env, Changes: []Change{}}
	paired := map[*artifact]bool{}
	for _, p := range c.pairs {
		paired[p.target] = true
		switch {
		case p.unmatched != nil:
			d.Changes, d.Warnings = append(d.Changes, Change{Ref: p.Ref, Status: NotCompared}), append(d.Warnings, p.unmatched.Error())
		case p.Status == "":
			d.Unchanged++
		default:
			d.Changes = append(d.Changes, p.withDiffs(d.Target, d.Source))
		}
		if p.target != nil && p.target.draft {
			d.Warnings = append(d.Warnings, p.String()+" has a draft in "+target.env+"; the comparison is with what is published")
		}
	}
	for _, a := range c.listed.artifacts {
		if !paired[a] && everything {
			d.Changes = append(d.Changes, Change{Ref: a.Ref, Status: OnlyOnTarget})
		}
	}
	slices.SortStableFunc(d.Changes, func(a, b Change) int { return a.compare(b.Ref) })
	return d, nil
}

// kindsOf includes forms with processes, which refer to them.
func kindsOf(artifacts []*artifact) []Kind {
	return slices.DeleteFunc(kindsInOrder(), func(kind Kind) bool {
		return !slices.ContainsFunc(artifacts, func(a *artifact) bool { return a.Kind == kind || kind == Form && a.Kind == Process })
	})
}

// compare reads from s the counterparts of the artifacts, and nothing else in full.
func (s *Server) compare(ctx context.Context, source Source, artifacts []*artifact, kinds []Kind) (*comparison, error) {
	wanted := artifacts
	if server, ok := source.(*serverSource); ok && len(server.names) == 0 {
		wanted = nil
	}
	listed, err := s.list(ctx, kinds, wanted)
	if err != nil {
		return nil, err
	}
	if err := s.addUnlisted(ctx, listed, s.recordedIDs(artifacts)); err != nil {
		return nil, err
	}
	c := &comparison{listed: listed}
	for _, a := range artifacts {
		c.pairs = append(c.pairs, &pair{source: a})
	}
	// Forms come second, as a process may reveal one that the list leaves out.
	for _, forms := range []bool{false, true} {
		var targets []*artifact
		for _, p := range c.pairs {
			if (p.source.Kind == Form) != forms {
				continue
			}
			if p.target, p.unmatched = listed.counterpart(p.source); p.unmatched != nil && wanted != nil {
				return nil, p.unmatched
			}
			if p.target != nil {
				targets = append(targets, p.target)
			}
		}
		if err := s.fill(ctx, listed, targets); err != nil {
			return nil, err
		}
	}
	for _, p := range c.pairs {
		if err := p.findForm(source, listed); err != nil && wanted != nil {
			return nil, err
		}
		p.Change = compare(p.target, p.source)
	}
	return c, nil
}

// findForm remaps a process's form to the target.
func (p *pair) findForm(source Source, listed *inventory) (err error) {
	if p.source.Kind != Process || p.source.process.form == "" {
		return nil
	}
	id := p.source.process.form
	form := source.formByID(id)
	if form == nil {
		form = &artifact{Ref: Ref{Form, id}, form: &formDetails{dataset: id}}
	}
	if p.form, err = listed.counterpart(form); err != nil {
		return err
	}
	if p.form != nil && p.target != nil && p.target.process.definition.FormID == p.form.form.id {
		p.target.process.form = id
	}
	return nil
}
