package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

func (d *adopter) adoptForms(ctx context.Context, server *Server) (err error) {
	var listed *inventory
	taken := map[string]bool{} // dataset names, in lower case
	if server != nil {
		if listed, err = server.list(ctx, []kind{forms{}}, d.all, true); err != nil {
			return err
		}
		for _, a := range listed.artifacts {
			taken[strings.ToLower(a.ID)] = true
		}
	}
	for _, a := range d.all {
		taken[strings.ToLower(a.ID)] = taken[strings.ToLower(a.ID)] || a.Kind == Dataset || a.form != nil && a.form.dataset != ""
	}
	for _, a := range ofKind(Form, d.all) {
		settings := d.manifest.Forms[a.form.dir]
		if settings.Main == "" && a.mainFile() == "" {
			if settings.Main = a.likelyMain(); settings.Main == "" {
				d.ask(a.paths[0], "no file is clearly its page; write main = \"FILE\" under [forms.%q]", a.form.dir)
			}
		}
		if settings.Dataset == "" && len(settings.Env) == 0 || settings.Unconfirmed && server != nil {
			if err := d.identify(ctx, server, listed, a, &settings, taken); err != nil {
				return err
			}
		}
		settings.Folder = cmp.Or(settings.Folder, d.folder)
		d.manifest.Forms[a.form.dir] = settings
	}
	return nil
}

// identify gives a form its dataset name: the one on the server, the one that Studio recorded, or a new one.
func (d *adopter) identify(ctx context.Context, server *Server, listed *inventory, a *artifact, settings *layout.FormSettings, taken map[string]bool) error {
	if server != nil {
		found, similar, err := d.findOnServer(ctx, server, listed, a)
		switch {
		case err != nil:
			return err
		case found != nil:
			for id, process := range d.manifest.Processes {
				if process.Form != "" && process.Form == settings.Dataset {
					process.Form = cmp.Or(found.form.dataset, a.form.dir)
					d.manifest.Processes[id] = process
				}
			}
			settings.Dataset, settings.Unconfirmed, settings.Env = found.form.dataset, false, maps.Clone(settings.Env)
			settings.Place(server.env, layout.FormPlace{ID: found.form.id})
			d.choose(a.paths[0], "it is form %d in %s, %q, with the dataset %q", found.form.id, server.env, found.name, found.form.dataset)
			return nil
		case len(similar) > 0:
			d.ask(a.paths[0], "in %s it may be %s; write its dataset, or a new name, as dataset = \"NAME\" under [forms.%q]", server.env, listSome(similar), a.form.dir)
			return nil
		case settings.Dataset != "":
			return nil
		}
	}
	settings.Unconfirmed = true
	if a.form.dataset != "" && d.ownsRecordedName(a) {
		settings.Dataset = a.form.dataset
		d.choose(a.paths[0], "its dataset is %s, as Studio recorded", settings.Dataset)
		return nil
	}
	base := "ds_" + cmp.Or(slug(folderTitle(a.form.dir)), "form")
	base = base[:min(len(base), 40)]
	settings.Dataset = base
	for n := 2; taken[settings.Dataset]; n++ {
		settings.Dataset = fmt.Sprint(base, "_", n)
	}
	taken[settings.Dataset] = true
	d.choose(a.paths[0], "it is a new form, with the dataset %s, in %s; if a server already has it, run this again with --env", settings.Dataset, cmp.Or(settings.Folder, d.folder))
	return nil
}

// ownsRecordedName is false for a folder that was copied from another, with its .metadata.
func (d *adopter) ownsRecordedName(a *artifact) bool {
	rivals := slices.DeleteFunc(slices.Clone(d.all), func(other *artifact) bool {
		return other.Kind != Form && other.Kind != Dataset || !strings.EqualFold(other.ID, a.ID)
	})
	if len(rivals) > 1 {
		rivals = slices.DeleteFunc(rivals, func(other *artifact) bool {
			return other.form != nil && d.manifest.Forms[other.form.dir].Dataset == "" &&
				!slices.ContainsFunc(other.form.publications, func(p layout.Publication) bool {
					return p.ID == folderNumber(other.form.dir) || slug(p.Title) == slug(folderTitle(other.form.dir))
				})
		})
	}
	return len(rivals) == 1 && rivals[0] == a
}

// findOnServer accepts a server's form only on two signs, such as its number and its title. It names those with one.
func (d *adopter) findOnServer(ctx context.Context, server *Server, listed *inventory, a *artifact) (found *artifact, similar []string, _ error) {
	bound, err := d.boundOnServer(ctx, server, a)
	if err == nil {
		err = server.addUnlisted(ctx, listed, append(bound, folderNumber(a.form.dir)))
	}
	if err != nil {
		return nil, nil, err
	}
	title, _ := a.firstSettings()
	var sure []*artifact
	for _, remote := range listed.artifacts {
		recorded := slices.ContainsFunc(a.form.publications, func(p layout.Publication) bool {
			return p.Dataset != "" && strings.EqualFold(p.Dataset, remote.form.dataset)
		})
		sameTitle := slug(remote.name) == slug(title) || slug(remote.name) == slug(folderTitle(a.form.dir))
		isBound, sameNumber := slices.Contains(bound, remote.form.id), remote.form.id == folderNumber(a.form.dir)
		if !recorded && !sameTitle && !isBound && !strings.EqualFold(remote.form.dataset, cmp.Or(a.form.dataset, "/")) {
			continue
		}
		if err := (forms{}).read(ctx, server, listed, []*artifact{remote}); err != nil {
			return nil, nil, err
		}
		mine, _ := findPart(a.files, a.likelyMain())
		theirs, _ := findPart(remote.files, mine.name)
		samePage := len(mine.data) > 0 && sameFile(mine.data, theirs.data)
		if sameNumber && sameTitle || samePage || sharePage(a, remote) && (isBound || recorded && d.ownsRecordedName(a)) {
			sure = append(sure, remote)
		}
		similar = append(similar, fmt.Sprintf("form %d (%q, dataset %q)", remote.form.id, remote.name, remote.form.dataset))
	}
	claimed := func(remote *artifact) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(d.manifest.Forms)), func(s layout.FormSettings) bool { return s.Env[server.env].ID == remote.form.id })
	}
	if len(sure) == 1 && !claimed(sure[0]) {
		return sure[0], nil, nil
	}
	return nil, similar, nil
}

// boundOnServer lists the forms that the server gives to the processes which use a here.
func (d *adopter) boundOnServer(ctx context.Context, server *Server, a *artifact) (ids []int, _ error) {
	for _, process := range ofKind(Process, d.all) {
		if process.process.anyDefinition() == nil {
			continue
		}
		if form, _ := d.likelyForm(process, d.all); form != a {
			continue
		}
		versions, err := server.processes.Versions(ctx, process.ID)
		if err != nil && !errors.Is(err, fluig.ErrNotFound) {
			return nil, err
		}
		ids = append(ids, versions.InUse().FormID)
	}
	return ids, nil
}

// checkUnconfirmed keeps a dataset name that was chosen with no server from replacing somebody's form.
func (p *Plan) checkUnconfirmed(pair *pair) {
	source, target := pair.source, pair.target
	if !source.form.unconfirmed || p.mayOverwrite(source) {
		return
	}
	if !sharePage(source, target) || source.form.isProposed() && pair.origin == originUnknown {
		p.obstruct("%s was given the dataset %s with no server to ask, and %s has a form with that dataset (%d, %q); run fluig init --env %[3]s, or choose another name in %[6]s",
			source.paths[0], source.ID, p.Target, target.form.id, target.name, layout.ManifestFile)
	}
}

// isProposed reports whether the form's dataset name was invented, and no server has confirmed it.
func (f *formDetails) isProposed() bool {
	return f.unconfirmed && !slices.ContainsFunc(f.publications, func(p layout.Publication) bool { return p.Dataset == f.dataset })
}
