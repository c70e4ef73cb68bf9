package studio

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

func (p *Plan) planForm(ctx context.Context, step *Step) error {
	source, target := step.pair.source, step.pair.target
	if source.mainFile() == "" && (target == nil || target.form.main == "") {
		p.obstruct("%s has no HTML file, or several; name its page in %s: main = \"FILE\" under [forms.%q]", source.Ref, layout.ManifestFile, source.form.dir)
	}
	if target == nil {
		return p.placeForm(ctx, step)
	}
	// Developers start a form by copying the folder of another, with its .metadata.
	if source.form.fromMetadata && !sharePage(source, target) {
		p.obstruct("the .metadata of %s points to form %d (%q), which has none of its pages; %s", source.paths[0], target.form.id, target.name, identifyHint(source))
	}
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
	if from, promoted := p.source.(*serverSource); promoted && p.opts.FormFolder == "" {
		if err := from.server.findFolders(ctx, []*artifact{source}); err != nil {
			return err
		}
	}
	switch parent := source.form.places[p.Target].Parent; {
	case p.opts.FormFolder != "":
		step.folder, err = p.findFolder(ctx, p.opts.FormFolder, false)
	case parent != 0:
		step.folder, err = p.findFolder(ctx, strconv.Itoa(parent), false)
	case source.form.folder != "":
		step.folder, err = p.findFolder(ctx, path.Join("/", source.form.folder), true)
	default:
		err = fluig.Errorf(fluig.ErrNotFound, "none is recorded")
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
