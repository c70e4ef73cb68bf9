package studio

import (
	"context"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/rm"
)

// warnUnknownNames looks for the datasets and services that the scripts to be sent name, in the plan and on the target.
// It only warns, since a script may never reach that line, and not every user may list them.
func (p *Plan) warnUnknownNames(ctx context.Context) {
	var sent []*check.Artifact
	for _, step := range p.Steps {
		a := &check.Artifact{Kind: check.Kind(step.Kind), ID: step.ID, Partial: true}
		for _, d := range step.Details {
			if d.Area == areaScript && len(d.after) > 0 && !strings.HasSuffix(d.Item, ".properties") {
				a.Scripts = append(a.Scripts, check.Source{Name: d.name, File: d.Item, Text: string(d.values.masked(d.after, d.template))})
			}
		}
		if len(a.Scripts) > 0 {
			sent = append(sent, a)
		}
	}
	needs := slices.DeleteFunc(check.NewIndex(sent).Needs(), func(need check.Need) bool {
		return strings.Contains(need.Name, "@@") || need.Kind == check.Dataset && (p.provides(Ref{Dataset, need.Name}) || p.provides(Ref{Form, need.Name}))
	})
	for _, kind := range []check.Kind{check.Dataset, check.Service} {
		if !slices.ContainsFunc(needs, func(need check.Need) bool { return need.Kind == kind }) {
			continue
		}
		known, err := p.server.namesOf(ctx, kind)
		if err != nil {
			p.warn("cannot tell whether %s has each %s that the scripts name: %v", p.Target, kind, err)
			continue
		}
		for _, need := range needs {
			if name := strings.ToLower(need.Name); need.Kind == kind && !known[name] {
				known[name] = true // one warning is enough
				p.warn("%s:%d names the %s %s, which neither this deploy nor %s has", need.File, need.Line, kind, need.Name, p.Target)
			}
		}
	}
}

// namesOf returns, in lower case, the names of the server's datasets or services.
func (s *Server) namesOf(ctx context.Context, kind check.Kind) (map[string]bool, error) {
	names := map[string]bool{}
	if kind == check.Service {
		services, _, err := rm.New(s.client.ReadOnly()).Registrations(ctx)
		for _, service := range services {
			names[strings.ToLower(service.Name)] = true
		}
		return names, err
	}
	for info, err := range s.datasets.List(ctx, dataset.ListOptions{}) {
		if err != nil {
			return nil, err
		}
		names[strings.ToLower(info.ID)] = true
	}
	return names, nil
}
