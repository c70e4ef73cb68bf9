package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Form is a form, with its files and events.
const Form Kind = "form"

type forms struct{ defaults }

type formDetails struct {
	dataset, descriptor, main string
	folder                    string // path of the document folder
	storage                   string

	id, version, parent int // on a server

	dir          string // in a project: the folder's name under forms
	places       map[string]layout.FormPlace
	publications []layout.Publication
	fromMetadata bool // only .metadata says which form it is
	unconfirmed  bool
}

func (forms) name() Kind                       { return Form }
func (forms) folders() []string                { return []string{layout.FormsDir} }
func (forms) index(p *Project, files []string) { p.indexForms(layout.Forms(files)) }

func (forms) fileName(a *artifact, name string, script bool) string {
	if script {
		name = "events/" + name + ".js"
	}
	return layout.FormsDir + "/" + a.name + "/" + name
}

func (forms) settings(a *artifact) map[string]string {
	return map[string]string{"title": a.name, "descriptor": a.form.descriptor, "main": a.form.main}
}

func (forms) fingerprint(a *artifact) string {
	f := a.form
	return fmt.Sprintf(" %q %q %q %d %d", f.descriptor, f.main, f.folder, f.id, f.version)
}

func (forms) list(ctx context.Context, s *Server, known []*artifact, _ bool) ([]*artifact, error) {
	infos, err := s.forms.List(ctx)
	if err != nil {
		return nil, err
	}
	listed := newInventory(s.env, nil)
	for _, info := range infos {
		listed.add(formArtifact(info))
	}
	var recorded []int
	for _, a := range known {
		recorded = append(recorded, a.form.places[s.env].ID)
	}
	err = s.addUnlisted(ctx, listed, recorded)
	return listed.artifacts, err
}

func formArtifact(info form.Info) *artifact {
	return &artifact{
		Ref: Ref{Form, cmp.Or(info.Dataset, fmt.Sprintf("%d - %s", info.ID, info.Title))}, name: info.Title,
		form: &formDetails{
			dataset: info.Dataset, descriptor: info.Descriptor, id: info.ID, version: info.Version, parent: info.ParentID,
			// A server that is a copy of this one has the form under the same id and title.
			publications: []layout.Publication{{ID: info.ID, Title: info.Title, Dataset: info.Dataset}},
		},
	}
}

// addUnlisted looks for forms by id, since Fluig's list leaves out those that have approvers.
func (s *Server) addUnlisted(ctx context.Context, listed *inventory, ids []int) error {
	slices.Sort(ids)
	ids = slices.DeleteFunc(slices.Compact(ids), func(id int) bool { return id <= 0 || listed.forms[id] != nil })
	found := make([]form.Info, len(ids))
	err := inParallel(ctx, ids, func(ctx context.Context, i, id int) (err error) {
		if found[i], err = s.forms.Get(ctx, id); errors.Is(err, fluig.ErrNotFound) {
			return nil
		}
		return err
	})
	for _, info := range found {
		if info.ID != 0 {
			listed.add(formArtifact(info))
		}
	}
	sortArtifacts(listed.artifacts)
	return err
}

func (forms) read(ctx context.Context, s *Server, _ *inventory, artifacts []*artifact) error {
	return s.readEach(ctx, slices.DeleteFunc(artifacts, func(a *artifact) bool { return a.files != nil }), s.readForm)
}

func (s *Server) readForm(ctx context.Context, a *artifact) error {
	f, lost, err := s.forms.ReadAvailable(ctx, a.form.id)
	if err != nil {
		return err
	}
	a.name, a.form.descriptor, a.form.main, a.form.version = f.Title, f.Descriptor, f.Main, f.Version
	for _, file := range f.Files {
		a.files = append(a.files, part{name: file.Name, data: file.Content, lost: slices.Contains(lost, file.Name)})
	}
	for _, event := range f.Events {
		a.scripts = append(a.scripts, part{name: event.ID, data: []byte(event.Code)})
	}
	return nil
}

// counterpart trusts a recorded id only if the form there has the expected dataset name. A title never picks a form.
func (forms) counterpart(inv *inventory, a *artifact) (*artifact, error) {
	want := a.form
	if found := inv.forms[want.places[inv.env].ID]; found != nil {
		if !strings.EqualFold(found.form.dataset, want.dataset) {
			return nil, fluig.Errorf(fluig.ErrConflict, "%s gives %s the id %d in %s, but that is %q, with the dataset %q",
				layout.ManifestFile, a.Ref, found.form.id, inv.env, found.name, found.form.dataset).
				WithHint("correct the dataset or remove the id under [forms.%q]", want.dir)
		}
		return found, nil
	}
	var candidates []*artifact
	switch {
	case want.dataset != "":
		candidates = slices.DeleteFunc(slices.Clone(inv.byRef[a.folded()]), func(f *artifact) bool { return f.form.dataset == "" })
		if len(candidates) == 0 {
			return nil, nil
		}
		if len(candidates) > 1 {
			candidates = slices.DeleteFunc(candidates, func(f *artifact) bool { return !want.publishedAs(f) })
		}
	case want.dir != "" && !want.identified():
		return nil, fluig.Errorf(fluig.ErrInvalid, "nothing says which form %s is, and a folder's name may match the wrong one", a.paths[0]).
			WithHint("%s", identifyHint(a))
	default:
		for _, publication := range want.publications {
			if f := inv.forms[publication.ID]; f != nil && want.publishedAs(f) && !slices.Contains(candidates, f) {
				candidates = append(candidates, f)
			}
		}
	}
	if len(candidates) != 1 {
		return nil, fluig.Errorf(fluig.ErrConflict, "cannot tell which form in %s is %s: it needs a dataset name that no other form has, or an id", inv.env, a.Ref).
			WithHint("in a project, put id = NUMBER under [forms.%q.env.%s] in %s", cmp.Or(want.dir, a.name), inv.env, layout.ManifestFile)
	}
	return candidates[0], nil
}

// publishedAs reports whether Studio recorded a server's form under the same id, title and dataset.
func (f *formDetails) publishedAs(other *artifact) bool {
	return slices.ContainsFunc(f.publications, func(p layout.Publication) bool {
		return p.ID == other.form.id && p.Title == other.name && strings.EqualFold(p.Dataset, other.form.dataset)
	})
}

func (forms) compare(c *Change, target, source *artifact) {
	c.setting("descriptor", target.form.descriptor, source.form.descriptor)
	if target.form.main != "" { // not every server says
		c.setting("main file", target.form.main, source.mainFile())
	}
}

// place reuses a folder that has the form's name and belongs to no other form. This is safe: it writes
// nothing to a server, and the pull still refuses if the files differ.
func (forms) place(u *puller, remote *artifact) *artifact {
	title := strings.TrimLeft(ged.SafeName(remote.name), ".")
	numbered := fmt.Sprintf("%d - %s", remote.form.id, title)
	for _, a := range u.artifacts {
		if a.Kind == Form && !a.form.identified() && (a.form.dir == title || a.form.dir == numbered) && u.claim(a.paths[0]+"/") {
			return a
		}
	}
	dir := cmp.Or(title, numbered+"form")
	for !u.claim(layout.FormsDir + "/" + dir) {
		dir, numbered = numbered, numbered+"_"
	}
	return &artifact{Ref: remote.Ref, paths: []string{layout.FormsDir + "/" + dir}, form: &formDetails{dir: dir}}
}

func (forms) pull(u *puller, pl place) error {
	local, remote := pl.local, pl.remote
	if (pl.isNew || local.form.fromMetadata) && len(local.files) > 0 && !sharePage(local, remote) {
		return fluig.Errorf(fluig.ErrConflict, "%s seems to be %s in %s, but has none of its pages", path.Join(u.root, local.paths[0]), remote.Ref, u.server.env).
			WithHint("rename the folder, or %s", identifyHint(local))
	}
	settings := u.manifest.Forms[local.form.dir]
	settings.Dataset, settings.Folder = remote.form.dataset, cmp.Or(settings.Folder, remote.form.folder)
	settings.Title = u.setting(remote.Ref, "title", settings.Title, remote.name)
	settings.Descriptor = u.setting(remote.Ref, "descriptor", settings.Descriptor, remote.form.descriptor)
	if usableName(remote.form.main) {
		settings.Main = u.setting(remote.Ref, "main", settings.Main, remote.form.main)
	}
	settings.Env, settings.Unconfirmed = maps.Clone(settings.Env), false
	settings.Place(u.server.env, layout.FormPlace{ID: remote.form.id, Parent: remote.form.parent})
	u.manifest.Forms[local.form.dir] = settings
	if remote.form.dataset == "" {
		u.formIDs[remote.ID] = local.form.dir
	}
	if err := u.pullParts(pl, local.files, remote.files, func(name string) string { return local.paths[0] + "/" + name }, false); err != nil {
		return err
	}
	return u.pullParts(pl, local.scripts, remote.scripts, func(name string) string { return local.paths[0] + "/events/" + name + ".js" }, true)
}
