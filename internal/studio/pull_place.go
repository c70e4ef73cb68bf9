package studio

import (
	"fmt"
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
	ignored := map[Ref]bool{}
	for _, a := range u.indexOnly(u.files, u.manifest, u.ignored) {
		ignored[a.folded()] = true
	}
	var places []place
	for _, remote := range listed.artifacts {
		pl := place{remote: remote, local: locals[remote]}
		if pl.isNew = pl.local == nil; pl.isNew {
			pl.local = remote.kind().place(u, remote)
		}
		if !pl.isSelected(u.selection) || pl.isNew && (ignored[remote.folded()] || u.ignores(pl.local.paths[0])) {
			continue
		}
		if pl.local.ID == "" {
			u.unnamed = append(u.unnamed, fmt.Sprintf("%s %q", remote.Kind, remote.ID))
			continue
		}
		if i := slices.IndexFunc(pl.local.faults, func(f Finding) bool { return f.Rule == ruleDuplicate }); i >= 0 {
			return nil, &CheckError{Report: u.report(pl.local.faults[i:i+1], 0)}
		}
		places = append(places, pl)
	}
	return places, nil
}

// isSelected also counts the path of a process's script that the project does not have yet.
func (pl place) isSelected(selection layout.Selection) bool {
	a := pl.local
	return selection.Includes(a.paths...) || a.process != nil && slices.ContainsFunc(selection, func(name string) bool {
		return strings.HasPrefix(name, layout.ScriptsDir+"/"+a.process.files.Stem+".") || strings.HasPrefix(name, layout.LiteralsDir+"/"+a.process.files.Stem+"_")
	})
}

func (u *puller) localsByRemote(listed *inventory) (map[*artifact]*artifact, error) {
	locals := map[*artifact]*artifact{}
	for _, a := range u.artifacts {
		if a.Kind == Form && !a.form.identified() {
			continue
		}
		remote, err := a.kind().counterpart(listed, a)
		if err != nil && u.selection.Includes(a.paths...) {
			return nil, err
		}
		if other := locals[remote]; remote != nil && other != nil && other.ID != a.ID {
			return nil, fluig.Errorf(fluig.ErrConflict, "%s and %s are the same form in %s", other.paths[0], a.paths[0], listed.env).WithHint("keep one of them")
		}
		if remote != nil && (locals[remote] == nil || u.selection.Includes(a.paths...)) { // of two copies, the selected one
			locals[remote] = a
		}
	}
	return locals, nil
}

// claim reserves a path, ignoring letter case as Windows does.
func (u *puller) claim(name string) bool {
	taken := u.claimed[strings.ToLower(name)]
	u.claimed[strings.ToLower(name)] = true
	return !taken
}

// usableName reports whether a name from a server is a file name on every system, and one that a scan finds again.
func usableName(name string) bool { return ged.SafeName(name) == name && !layout.IsStray(name) }
