package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

func (forms) plan(ctx context.Context, p *Plan, step *Step) ([]*Step, error) {
	if !step.pair.needsWrite() {
		return nil, nil
	}
	return []*Step{step}, p.planForm(ctx, step)
}

func (p *Plan) planForm(ctx context.Context, step *Step) error {
	source, target := step.pair.source, step.pair.target
	if source.mainFile() == "" && (target == nil || target.form.main == "") {
		p.obstruct("%s has no HTML file, or several; name its page in %s: main = \"FILE\" under [forms.%q]", source.Ref, layout.ManifestFile, source.form.dir)
	}
	if target == nil {
		return p.placeForm(ctx, step)
	}
	for _, file := range target.files {
		if _, inSource := findPart(source.files, file.name); file.lost && !inSource {
			p.obstruct("%s has lost the file %s of %s, and the project lacks it; add the file, or remove it with fluig form save", p.Target, file.name, source.Ref)
		}
	}
	// Developers start a form by copying the folder of another, with its .metadata.
	if source.form.fromMetadata && !sharePage(source, target) {
		p.obstruct("the .metadata of %s points to form %d (%q), which has none of its pages; %s", source.paths[0], target.form.id, target.name, identifyHint(source))
	}
	p.checkUnconfirmed(step.pair)
	step.FormID, step.Note = target.form.id, fmt.Sprintf("form %d, as a new version", target.form.id)
	if p.opts.KeepVersion {
		step.Note = fmt.Sprintf("form %d, over version %d", target.form.id, target.form.version)
	}
	if slices.ContainsFunc(p.Steps, func(other *Step) bool { return other.FormID == step.FormID }) {
		p.obstruct("%s is form %d in %s, and so is another folder; keep one of them", source.Ref, step.FormID, p.Target)
	}
	return nil
}

// placeForm picks the document folder of a new form.
func (p *Plan) placeForm(ctx context.Context, step *Step) (err error) {
	source := step.pair.source
	step.Storage = cmp.Or(source.form.storage, p.opts.FormStorage, layout.StorageTables)
	if from, promoted := p.source.(*serverSource); promoted && p.opts.FormFolder == "" {
		if err := from.server.findFolders(ctx, []*artifact{source}); err != nil {
			return err
		}
	}
	switch parent := source.form.places[p.Target].Parent; {
	case strings.Trim(p.opts.FormFolder, "0123456789") != "":
		step.folder, err = p.findFolder(ctx, path.Join("/", p.opts.FormFolder), true)
	case p.opts.FormFolder != "":
		step.folder, err = p.findFolder(ctx, p.opts.FormFolder, false)
	case parent != 0:
		step.folder, err = p.findFolder(ctx, strconv.Itoa(parent), false)
	case source.form.folder != "":
		step.folder, err = p.findFolder(ctx, path.Join("/", source.form.folder), true)
	default:
		err = fluig.Errorf(fluig.ErrNotFound, "fluig.toml names none")
	}
	if errors.Is(err, fluig.ErrNotFound) {
		p.obstruct("%s is new in %s, and needs a document folder (%s); name one with --form-folder", source.Ref, p.Target, err)
		return nil
	}
	if err == nil {
		step.Note = step.folder.String()
	}
	return err
}

func (forms) apply(ctx context.Context, p *Plan, step *Step) ([]string, error) {
	saved, err := p.saveForm(ctx, step)
	step.FormID, step.Version = saved.ID, saved.Version
	return saved.Warnings, err
}

// unchanged reads the form by its id, since the list may leave it out. Creating a form checks that its name is free.
func (forms) unchanged(ctx context.Context, s *Server, step *Step) (bool, error) {
	target := step.pair.target
	if target == nil {
		return true, nil
	}
	now := &artifact{Ref: target.Ref, form: &formDetails{id: target.form.id}}
	err := s.readForm(ctx, now)
	return now.fingerprint() == target.fingerprint(), err
}

// saveForm sends only the parts that differ, so that the rest keep their bytes.
func (p *Plan) saveForm(ctx context.Context, step *Step) (form.Saved, error) {
	source, target := step.pair.source, step.pair.target
	edit := form.Edit{Title: source.name, Main: source.mainFile()}
	for _, d := range step.pair.Details {
		switch {
		case d.Status == OnlyOnTarget:
		case d.Area == areaFile && d.Status == Removed:
			edit.RemoveFiles = append(edit.RemoveFiles, d.name)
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
	return p.server.forms.Create(ctx, form.Form{Info: info, Main: edit.Main, Files: edit.Files, Events: edit.Events,
		SharedTable: step.Storage == layout.StorageShared})
}
