package studio

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// place is where a server's artifact goes.
type place struct {
	remote *artifact
	local  *artifact // as the project lists it; for a new one, only its paths
	isNew  bool
}

// places finds the selected artifacts of a server, and a place in the project for each.
func (u *puller) places(listed *inventory) ([]place, error) {
	locals, err := u.localsByRemote(listed)
	if err != nil {
		return nil, err
	}
	for _, a := range u.artifacts {
		for _, name := range a.paths {
			u.claim(name)
		}
	}
	var places []place
	for _, remote := range listed.artifacts {
		pl := place{remote: remote, local: locals[remote]}
		if pl.isNew = pl.local == nil; pl.isNew {
			pl.local = u.newPlace(remote)
		}
		if !u.selection.Includes(pl.local.paths...) && (remote.Kind != Process || !u.selectsScriptOf(pl.local)) {
			continue
		}
		if pl.local.ID == "" {
			u.unnamed = append(u.unnamed, fmt.Sprintf("%s %q", remote.Kind, remote.ID))
			continue
		}
		if i := slices.IndexFunc(pl.local.faults, func(f Finding) bool { return f.Rule == ruleDuplicate }); i >= 0 {
			return nil, &CheckError{u.report(pl.local.faults[i:i+1], 0)}
		}
		places = append(places, pl)
	}
	return places, nil
}

func (u *puller) selectsScriptOf(process *artifact) bool {
	return slices.ContainsFunc(u.selection, func(name string) bool {
		return strings.HasPrefix(name, layout.ScriptsDir+"/"+process.process.files.Stem+".")
	})
}

func (u *puller) localsByRemote(listed *inventory) (map[*artifact]*artifact, error) {
	locals := map[*artifact]*artifact{}
	for _, a := range u.artifacts {
		if a.Kind == Form && !a.form.identified() {
			continue
		}
		remote, err := listed.counterpart(a)
		if err != nil && u.selection.Includes(a.paths...) {
			return nil, err
		}
		if other := locals[remote]; remote != nil && other != nil && other.ID != a.ID {
			return nil, fluig.Errorf(fluig.ErrConflict, "%s and %s are the same form in %s", other.paths[0], a.paths[0], listed.env).WithHint("keep one of them")
		}
		if remote != nil {
			locals[remote] = a
		}
	}
	return locals, nil
}

// newPlace names the files of an artifact that the project lacks. Its id is blank if no name will do.
func (u *puller) newPlace(remote *artifact) *artifact {
	a := &artifact{Ref: remote.Ref}
	switch remote.Kind {
	case Form:
		return u.newFormPlace(remote)
	case Process:
		stem := strings.TrimLeft(ged.SafeName(remote.ID), ".")
		for stem == "" || !u.claim(layout.ResourcesDir+"/"+stem+layout.DefinitionSuffix) {
			stem += "_"
		}
		a.process = &processDetails{files: layout.ProcessFiles{Stem: stem}}
		a.paths = []string{a.process.definitionPath(), a.process.picturePath(), layout.ScriptsDir + "/" + stem}
	default:
		// The file's name is the id, so it cannot be altered to suit the disk.
		name := scriptDir(remote.Kind) + "/" + remote.ID + ".js"
		for _, selected := range u.selection {
			if layout.Within(selected, scriptDir(remote.Kind)) && path.Base(selected) == remote.ID+".js" {
				name = selected
			}
		}
		if a.paths = []string{name}; !usableName(remote.ID+".js") || !u.claim(name) {
			a.ID, a.paths = "", []string{scriptDir(remote.Kind) + "/" + ged.SafeName(remote.ID+".js")}
		}
		a.scripts = []part{{name: remote.ID, path: name}}
	}
	return a
}

// newFormPlace reuses a folder of that name which no other form has claimed. That picks no form on a server,
// and the pull still wants the files to agree.
func (u *puller) newFormPlace(remote *artifact) *artifact {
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

// claim reserves a path, ignoring letter case as Windows does.
func (u *puller) claim(name string) bool {
	taken := u.claimed[strings.ToLower(name)]
	u.claimed[strings.ToLower(name)] = true
	return !taken
}

// usableName reports whether a name from a server is a file name on every system, and one that a scan finds again.
func usableName(name string) bool { return ged.SafeName(name) == name && !layout.IsStray(name) }

func (d *processDetails) definitionPath() string {
	return cmp.Or(d.files.Definition, layout.ResourcesDir+"/"+d.files.Stem+layout.DefinitionSuffix)
}

func (d *processDetails) picturePath() string {
	return cmp.Or(d.files.Picture, layout.ResourcesDir+"/"+d.files.Stem+layout.PictureSuffix)
}
