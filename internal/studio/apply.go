package studio

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/ged/form"
)

// Apply writes the steps in order, each read back, and stops at the first that fails.
// Rolling back is the caller's job, since its client is what stored the previous contents.
func (p *Plan) Apply(ctx context.Context) error {
	for i, step := range p.Steps {
		p.server.report("deploying to "+p.Target, i, len(p.Steps))
		warnings, err := p.apply(ctx, step)
		if err != nil {
			step.Failed = true
			return fmt.Errorf("step %d of %d, %s %s: %w", i+1, len(p.Steps), step.Action, step.Ref, err)
		}
		step.Done = true
		for _, warning := range warnings {
			p.warn("%s: %s", step.Ref, warning)
		}
	}
	p.Applied = true
	if err := p.remember(); err != nil {
		p.warn("a later pull may take these files for local changes: %v", err)
	}
	return nil
}

func (p *Plan) apply(ctx context.Context, step *Step) (warnings []string, _ error) {
	source := step.pair.source
	switch {
	case step.Kind == Dataset:
		return p.saveDataset(ctx, step.pair)
	case step.Kind == Mechanism:
		saved, err := p.server.admin.SaveMechanism(ctx, admin.Mechanism{ID: source.ID, Name: source.name, Description: source.description, Code: source.code()})
		return saved.Warnings, err
	case step.Kind == Event:
		saved, err := p.server.admin.SaveGlobalEvent(ctx, admin.GlobalEvent{ID: source.ID, Code: source.code()})
		return saved.Warnings, err
	case step.Kind == Form:
		saved, err := p.saveForm(ctx, step)
		step.FormID, step.Version = saved.ID, saved.Version
		return saved.Warnings, err
	case step.Action == Release:
		if imported := p.writes(step.Ref); imported != nil {
			step.Version = imported.Version
		}
		_, err := p.server.processes.Release(ctx, step.ID, step.Version)
		return nil, err
	}
	return p.importProcess(ctx, step)
}

func (p *Plan) saveDataset(ctx context.Context, pair *pair) (warnings []string, err error) {
	source, datasets := pair.source, p.server.datasets
	var saved dataset.Receipt
	if slices.ContainsFunc(pair.Details, func(d Detail) bool { return d.Item != settingState }) {
		if saved, err = datasets.Save(ctx, source.ID, source.code(), dataset.SaveOptions{Description: source.description}); err != nil {
			return nil, err
		}
	}
	switch {
	case pair.target == nil && source.inactive:
		_, err = datasets.SetActive(ctx, source.ID, false)
	case pair.target != nil && pair.target.inactive && !source.inactive:
		_, err = datasets.SetActive(ctx, source.ID, true)
		return nil, err // the save's warning that it is disabled no longer holds
	}
	return saved.Warnings, err
}

// saveForm sends only the parts that differ, so that the rest keep their bytes.
func (p *Plan) saveForm(ctx context.Context, step *Step) (form.Saved, error) {
	source, target := step.pair.source, step.pair.target
	edit := form.Edit{Title: source.name, Main: source.mainFile()}
	for _, d := range step.pair.Details {
		switch {
		case d.Status == OnlyOnTarget:
		case d.Area == areaFile:
			edit.Files = append(edit.Files, form.File{Name: d.name, Content: d.after})
		case d.Area == areaScript && isBlank(part{data: d.after}):
			edit.RemoveEvents = append(edit.RemoveEvents, d.name)
		case d.Area == areaScript:
			edit.Events = append(edit.Events, form.Event{ID: d.name, Code: string(d.after)})
		}
	}
	if target != nil {
		if source.form.descriptor != "" {
			edit.Descriptor = &source.form.descriptor
		}
		return p.server.forms.Save(ctx, target.form.id, edit, form.SaveOptions{KeepVersion: p.opts.KeepVersion})
	}
	if err := p.server.makeFolder(ctx, step.folder); err != nil {
		return form.Saved{}, err
	}
	info := form.Info{Dataset: source.form.dataset, ParentID: step.folder.id}
	info.Title, info.Descriptor = source.firstSettings()
	return p.server.forms.Create(ctx, form.Form{Info: info, Main: edit.Main, Files: edit.Files, Events: edit.Events})
}

// importProcess uses the route that adds a version. Studio's would overwrite a draft.
func (p *Plan) importProcess(ctx context.Context, step *Step) (warnings []string, _ error) {
	formID := step.pair.formID()
	if created := p.newForm(step.pair.source.process.form); formID == 0 && created != nil {
		formID = created.FormID
	}
	definition, err := step.pair.definition(formID)
	if err == nil {
		definition, err = definition.WithoutDatabaseIDs() // they may be those of another server's rows
	}
	if err != nil {
		return nil, err
	}
	made, err := p.server.processes.Import(ctx, definition, bpm.PublishOptions{ProcessID: step.ID, Create: step.Action == Create, FormID: definition.FormID})
	step.Version, step.FormID = made.Version, made.FormID
	if err != nil || definition.Diagram == "" {
		return made.Warnings, err
	}
	// This writes only if the import dropped the picture.
	_, err = p.server.processes.SetDiagram(ctx, step.ID, made.Version, []byte(definition.Diagram))
	return made.Warnings, err
}

// remember notes that the project and the target now agree, which a later pull needs to know.
func (p *Plan) remember() error {
	project, onDisk := p.source.(*Project)
	if !onDisk {
		return nil
	}
	known, err := project.baseline(p.server)
	if err != nil {
		return err
	}
	for _, pair := range p.pairs {
		if pair.Kind != Process || !p.opts.NoRelease { // a pull reads the version in use
			known.deployed(pair.source)
		}
	}
	return known.save()
}

// Vet shows check each script and file that the plan would send.
func (p *Plan) Vet(check func(name, text string) error) error {
	for _, step := range p.Steps {
		for _, d := range step.Details {
			if err := check(d.Item, string(d.after)); err != nil {
				return err
			}
		}
	}
	return nil
}
