package studio

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Leftover is an artifact that is live on the target, although the project has renamed or deleted it.
type Leftover struct {
	Ref
	Note string `json:"note"` // why this deploy does not remove it
}

// remover is a kind whose artifacts can be removed, and brought back by an undo.
type remover interface {
	remove(ctx context.Context, s *Server, id string) error
}

// indexOnly returns the artifacts that some files would make up. It reads no script.
func (p *Project) indexOnly(disk Files, manifest *layout.Manifest, files []string) []*artifact {
	other := &Project{files: disk, opts: p.opts, root: p.root, manifest: manifest, values: p.values}
	for _, k := range kinds {
		folders := layout.Selection(k.folders())
		k.index(other, slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !folders.Includes(name) }))
	}
	return other.artifacts
}

// deletedFiles reads the last version of a file, since a diagram or a .metadata says which artifact it was.
type deletedFiles struct {
	Files
	read func(name string) ([]byte, error)
}

func (d deletedFiles) ReadFile(name string) ([]byte, error) { return d.read(name) }

// gone returns the selected artifacts that the project once had, by git or by this working copy's deploys.
func (h *past) gone(ctx context.Context) ([]*artifact, error) {
	p := h.project
	if len(p.selection) > 0 && !slices.ContainsFunc(p.selection, p.isFolder) {
		return nil, nil
	}
	names := map[string]bool{}
	for _, v := range h.git(ctx).Versions {
		names[v.Path] = true
	}
	missing := slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool { return p.listed[name] || p.ignores(name) })
	manifests, err := h.everyManifest(ctx)
	if err != nil {
		return nil, err
	}
	merged := layout.NewManifest()
	for _, manifest := range slices.Backward(manifests) {
		maps.Copy(merged.Forms, manifest.Forms)
		maps.Copy(merged.Processes, manifest.Processes)
	}
	candidates := p.indexOnly(deletedFiles{p.files, func(name string) (last []byte, err error) {
		_, err = h.git(ctx).Find(ctx, func(old string) bool { return p.pathOf(old) == name }, func(_ string, data []byte) bool {
			last = data
			return true
		})
		return last, err
	}}, merged, missing)
	for _, known := range h.baseline.memory.artifacts {
		if len(known.Paths) > 0 && known.Kind.position() >= 0 {
			a := &artifact{Ref: known.Ref, paths: known.Paths}
			if a.Kind == Form {
				a.form = &formDetails{dataset: a.ID}
			}
			candidates = append(candidates, a)
		}
	}
	sortArtifacts(candidates)
	seen := map[Ref]bool{}
	for _, a := range slices.Concat(p.artifacts, p.indexOnly(p.files, p.manifest, p.ignored)) {
		seen[a.folded()] = true
	}
	return slices.DeleteFunc(candidates, func(a *artifact) bool {
		if seen[a.folded()] || !p.selection.Includes(a.paths...) || p.ignores(a.paths[0]) || a.Kind == Widget && !p.wantsWidgets() {
			return true
		}
		seen[a.folded()] = true
		return false
	}), nil
}

func (p *Project) isFolder(name string) bool {
	info, err := p.files.Stat(p.pathOf(name))
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir()
}

// planLeftovers lists what is gone from the project and still live. With Prune, it plans the removals, after all other steps.
func (p *Plan) planLeftovers(ctx context.Context, gone []*artifact) error {
	if len(gone) == 0 {
		return nil
	}
	listed, err := p.server.list(ctx, slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return len(ofKind(k.name(), gone)) == 0 }), gone, false)
	if errors.Is(err, fluig.ErrForbidden) && !p.opts.Prune {
		p.warn("cannot tell whether %s still has what the project deleted: %v", p.Target, err)
		return nil
	} else if err != nil {
		return err
	}
	for _, a := range gone {
		live := listed.find(a.Ref)
		if live == nil || live.inactive || slices.ContainsFunc(p.pairs, func(other *pair) bool { return other.target != nil && other.target.Ref == a.Ref }) {
			continue
		}
		note, err := p.planRemoval(ctx, &pair{source: a, target: live, Change: Change{Ref: a.Ref, Status: Removed}})
		if err != nil {
			return err
		}
		if note != "" {
			p.Leftovers = append(p.Leftovers, Leftover{a.Ref, note})
		}
	}
	return nil
}

// planRemoval returns the reason why the artifact stays, or "" if it goes.
func (p *Plan) planRemoval(ctx context.Context, pair *pair) (string, error) {
	k, removable := pair.source.kind().(remover)
	if !removable {
		return "a deploy never removes a " + string(pair.Kind), nil
	}
	script := pair.target.scripts[0]
	pair.Details = []Detail{{Area: areaScript, Item: pair.source.paths[0], Status: Removed, name: script.name, before: script.data, values: p.past.project.values}}
	from, err := p.past.ofPart(ctx, pair, pair.Details[0])
	switch user := p.userOf(pair.Ref); {
	case err != nil:
		return "", err
	case pair.target.draft:
		return "it has a draft", nil
	case from != originOurs && !p.mayOverwrite(pair.source):
		return "someone changed it there, so a prune leaves it", nil
	case user != nil:
		return user.String() + " still names it, so a prune leaves it", nil
	case !p.opts.Prune:
		return "a prune would remove it", nil
	}
	pair.Details[0].before = nil // its markers are gone with its file, so an old secret could not be masked
	p.Steps = append(p.Steps, &Step{Ref: pair.Ref, Action: Delete, pair: pair, run: func(ctx context.Context) ([]string, error) {
		return nil, k.remove(ctx, p.server, pair.ID)
	}})
	return "", nil
}

// userOf returns an artifact of the project that has the id in quotes, or assigns tasks with it.
func (p *Plan) userOf(ref Ref) *artifact {
	for _, listed := range p.past.project.artifacts {
		a := p.past.project.load(listed)
		names := func(file part) bool {
			return bytes.Contains(file.data, []byte(`"`+ref.ID+`"`)) || bytes.Contains(file.data, []byte(`'`+ref.ID+`'`))
		}
		if slices.ContainsFunc(slices.Concat(a.scripts, a.files), names) ||
			a.process != nil && a.process.definition != nil && slices.Contains(needsOf(a.process.definition), ref) {
			return a
		}
	}
	return nil
}

// pruneParts removes from a form or process the files and scripts that the project once had in it.
func (p *Plan) pruneParts(ctx context.Context, pair *pair) error {
	if !p.opts.Prune || p.past == nil || pair.source.form == nil && (pair.source.process == nil || p.opts.ScriptsOnly) {
		return nil
	}
	for i, d := range pair.Details {
		// A file that is ignored or cannot be read is still in the project.
		if d.Status != OnlyOnTarget || p.past.project.listed[d.Item] || slices.Contains(pair.source.unread, d.name) ||
			slices.ContainsFunc(p.past.project.ignored, namedAs(d.Item)) {
			continue
		}
		from, err := p.past.ofPart(ctx, pair, d)
		if err != nil {
			return err
		}
		if from == originOurs {
			pair.Details[i].Status = Removed
			if pair.Details[i].before = nil; d.Area == areaScript { // a blank script clears the server's
				pair.source.scripts = overlay(pair.source.scripts, []part{{name: d.name}})
			}
		}
	}
	return nil
}
