package studio

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/go-fluig/go-fluig/internal/base/state"
)

const filledVersion = 1

// Promotion is [Server.Source] for a deploy. project, which may be nil, is opened for the
// environment of s, and says which values belong to it.
func (s *Server) Promotion(project *Project, names []string) Source {
	return &serverSource{server: s, names: names, project: project}
}

// filledPath holds, for each artifact that this machine deployed to a server, the markers that it replaced.
func (s *Server) filledPath() string {
	config := s.client.Config()
	return filepath.Join(config.StateDir, "projects", "values-"+shortHash([]byte(config.Host))+".json")
}

func filledKey(ref Ref, area, name string) string { return ref.String() + " " + area + " " + name }

// noteFilled lets a later promotion notice the values, wherever it is run from.
func (p *Plan) noteFilled() error {
	filled, err := state.Load[map[string][]string](p.server.filledPath(), filledVersion)
	if err != nil {
		return err
	}
	if filled == nil {
		filled = map[string][]string{}
	}
	changed := false
	for _, pair := range p.pairs {
		for area, parts := range map[string][]part{areaScript: pair.source.scripts, areaFile: pair.source.files} {
			for _, file := range parts {
				key, names := filledKey(pair.Ref, area, file.name), pair.source.values.namesIn(file.template)
				if !slices.Equal(filled[key], names) {
					filled[key], changed = names, true
				}
			}
		}
	}
	if !changed {
		return nil
	}
	return state.Save(p.server.filledPath(), filledVersion, filled)
}

// checkPromotedValues stops one server's value, such as the address of its ERP, from reaching another.
func (p *Plan) checkPromotedValues(from *serverSource) error {
	filled, err := state.Load[map[string][]string](from.server.filledPath(), filledVersion)
	if err != nil {
		return err
	}
	for _, step := range p.Steps {
		for i, d := range step.pair.Details {
			if len(d.after) == 0 {
				continue
			}
			names := filled[filledKey(step.Ref, d.Area, d.name)]
			if from.project != nil {
				step.pair.Details[i].values = from.project.values
				names = from.project.valuesCarried(step.Ref, d, names, p.Target)
			}
			switch {
			case len(names) == 0:
			case p.opts.Force:
				p.warn("%s takes to %s the value that %s has in %s", d.Item, p.Target, listSome(names), p.Source)
			case step.Action != Release:
				p.obstruct("%s holds the value that %s has in %s; deploy it from its project, or pass --force to take that value to %s",
					d.Item, listSome(names), p.Source, p.Target)
			}
		}
	}
	return nil
}

// valuesCarried returns the names that have another value in the target, and whose value is in the promoted text.
// filled are those that a deploy is known to have put there.
func (p *Project) valuesCarried(ref Ref, d Detail, filled []string, target string) []string {
	names, there := slices.Clone(filled), newValues(p.manifest, target, p.opts.Getenv)
	if i := slices.IndexFunc(p.artifacts, func(a *artifact) bool { return a.Ref == ref }); i >= 0 && p.values.markers != nil {
		a := p.load(p.artifacts[i])
		local, _ := findPart(slices.Concat(a.scripts, a.files), d.name)
		names = append(names, p.values.namesIn(local.template)...)
	}
	for _, name := range p.values.names {
		if slices.ContainsFunc(p.values.spellings(name, minValueLength), func(text string) bool { return bytes.Contains(d.after, []byte(text)) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		// One variable can hold another secret in each pipeline.
		here, lacksHere := p.values.value(name)
		other, lacksThere := there.value(name)
		return lacksHere == nil && lacksThere == nil && here == other && !p.values.isSecret(name)
	})
}
