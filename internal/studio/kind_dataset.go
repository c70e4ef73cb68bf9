package studio

import (
	"context"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
)

// Dataset is a custom dataset.
const Dataset Kind = "dataset"

type datasets struct{ scriptKind }

// fewDatasets is how many ids are asked for by name, which must fit in a URL. Beyond it, all are listed.
const fewDatasets = 20

func (k datasets) index(p *Project, files []string) { k.indexWith(p, files, p.manifest.Datasets) }

func (k datasets) list(ctx context.Context, s *Server, known []*artifact, all bool) (found []*artifact, _ error) {
	opts := dataset.ListOptions{Types: []dataset.Type{dataset.Custom}, Sources: true}
	if !all && len(known) <= fewDatasets {
		for _, a := range known {
			opts.IDs = append(opts.IDs, a.ID)
		}
	}
	for info, err := range s.datasets.List(ctx, opts) {
		if err != nil {
			return nil, err
		}
		if info.Type == dataset.Custom && !info.Scratch() {
			a := k.listed(info.ID, info.Source)
			a.description, a.draft, a.inactive = info.Description, info.Draft, !info.Active
			found = append(found, a)
		}
	}
	return found, nil
}

func (datasets) compare(c *Change, target, source *artifact) {
	if target.inactive && !source.inactive { // Fluig may only disable a dataset that is deleted
		c.setting(settingState, "disabled", "enabled")
	} else if disables(target, source) {
		c.setting(settingState, "enabled", "disabled")
	}
}

// disables reports whether a deploy disables the dataset. Only fluig.toml disables one that exists; a promotion does not.
func disables(target, source *artifact) bool {
	return source.inactive && (target == nil || !target.inactive && len(source.paths) > 0)
}

func (datasets) remove(ctx context.Context, s *Server, id string) error {
	_, err := s.datasets.Delete(ctx, id)
	return err
}

// verify refuses a new dataset or form whose dataset name is taken. That also finds a
// form which Fluig's list leaves out, and which would otherwise be created a second time.
func (datasets) verify(ctx context.Context, p *Plan) error {
	created := map[string]Ref{}
	for _, step := range p.Steps {
		if step.Action != Create || step.Kind != Dataset && step.Kind != Form {
			continue
		}
		if other, twice := created[strings.ToLower(step.ID)]; twice {
			p.obstruct("%s and %s would share one dataset name", other, step.Ref)
		}
		created[strings.ToLower(step.ID)] = step.Ref
	}
	if len(created) == 0 {
		return nil
	}
	// The whole list, as a filter by id may mind letter case.
	for info, err := range p.server.datasets.List(ctx, dataset.ListOptions{}) {
		if err != nil {
			return err
		}
		switch ref, taken := created[strings.ToLower(info.ID)]; {
		case taken && ref.Kind == Form && info.Type != dataset.Custom:
			p.obstruct("%s has the dataset %s but lists no such form, as happens when the form has approvers; in fluig.toml, put id = NUMBER under [forms.FOLDER.env.%s]",
				p.Target, info.ID, p.Target)
		case taken:
			p.obstruct("%s cannot be created, because %s has the %s dataset %s", ref, p.Target, info.Type, info.ID)
		}
	}
	return nil
}

func (datasets) apply(ctx context.Context, p *Plan, step *Step) (warnings []string, err error) {
	pair, source, datasets := step.pair, step.pair.source, p.server.datasets
	var saved dataset.Receipt
	if slices.ContainsFunc(pair.Details, func(d Detail) bool { return d.Item != settingState }) {
		if saved, err = datasets.Save(ctx, source.ID, source.code(), dataset.SaveOptions{Description: source.description}); err != nil {
			return nil, err
		}
	}
	switch {
	case disables(pair.target, source):
		_, err = datasets.SetActive(ctx, source.ID, false)
	case pair.target != nil && pair.target.inactive && !source.inactive:
		_, err = datasets.SetActive(ctx, source.ID, true)
		return nil, err // the save's warning that it is disabled no longer holds
	}
	return saved.Warnings, err
}

func (k datasets) pull(u *puller, pl place) error {
	u.pullScriptSettings(pl, u.manifest.Datasets)
	return k.scriptKind.pull(u, pl)
}
