package studio

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// pathOf names a file of the project from where the command was run.
func (p *Project) pathOf(name string) string { return path.Join(p.root, name) }

func (p *Project) ignores(name string) bool { return p.manifest.Ignored(p.opts.Env).Match(name) }

// indexFiles finds the artifacts, and reports each file that belongs to none.
func (p *Project) indexFiles() error {
	var all []string
	p.listed = map[string]bool{}
	for _, k := range kinds {
		names, err := layout.FilesUnder(p.files, p.root, k.folders()...)
		if err != nil {
			return err
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			ignored := p.ignores(name)
			if p.listed[name] = true; ignored {
				p.ignored = append(p.ignored, name)
			}
			return ignored
		})
		k.index(p, names)
		all = append(all, names...)
	}
	sortArtifacts(p.artifacts)
	p.flagDuplicates()
	p.flagUnused(all)
	p.flagOtherFolders()
	return nil
}

// flagDuplicates looks only at what is selected, since teams keep a copy for each server.
// It ignores letter case, as Windows and most Fluig databases do.
func (p *Project) flagDuplicates() {
	earlier := map[Ref][]*artifact{}
	for _, a := range p.artifacts {
		if !p.selection.Includes(a.paths...) {
			continue
		}
		if i := slices.IndexFunc(earlier[a.folded()], func(other *artifact) bool { return !p.neverTogether(a, other) }); i >= 0 {
			other := earlier[a.folded()][i]
			for _, pair := range [][2]*artifact{{a, other}, {other, a}} {
				message := fmt.Sprintf("%s is also defined by %s; keep one of them, or list the other under ignore in %s", pair[0].Ref, pair[1].paths[0], layout.ManifestFile)
				pair[0].faults = append(pair[0].faults, failure(pair[0].paths[0], 1, ruleDuplicate, message))
			}
		}
		earlier[a.folded()] = append(earlier[a.folded()], a)
	}
}

// neverTogether reports, when no server is involved, whether every environment of fluig.toml ignores one of the two.
func (p *Project) neverTogether(a, b *artifact) bool {
	envs := p.manifest.EnvNames()
	return p.opts.Env == "" && len(envs) > 0 && !slices.ContainsFunc(envs, func(env string) bool {
		ignored := p.manifest.Ignored(env)
		return !ignored.Match(a.paths[0]) && !ignored.Match(b.paths[0])
	})
}

func (p *Project) flagUnused(files []string) {
	held := map[string]bool{}
	for _, a := range p.artifacts {
		for _, name := range a.paths {
			held[name] = a.form == nil // a form holds only the files that it lists
		}
		for _, file := range slices.Concat(a.scripts, a.files) {
			held[file.path] = true
		}
	}
	for _, f := range p.strays {
		held[f.File] = true
	}
	for _, name := range files {
		// Studio also keeps caches and previews beside the definitions.
		accounted := layout.IsStray(path.Base(name)) || layout.Within(name, layout.ResourcesDir)
		for dir := name; dir != "." && !accounted; dir = path.Dir(dir) {
			accounted = held[dir]
		}
		if !accounted {
			p.ignore(name, "a project has no use for this file here; move it, or list it under ignore in "+layout.ManifestFile)
		}
	}
}

// flagOtherFolders reports the folders that look like part of a Studio project and are not read.
func (p *Project) flagOtherFolders() {
	folders := kindFolders()
	var visit func(dir string)
	visit = func(dir string) {
		entries, _ := p.files.ReadDir(p.pathOf(dir)) // if this fails, so has the listing of its files
		for _, e := range entries {
			name := path.Join(dir, e.Name())
			lower := strings.ToLower(name)
			_, missing := p.files.Stat(p.pathOf(lower))
			switch known := layout.Selection(folders).Includes(lower); {
			case slices.Contains(folders, name), p.ignores(name), layout.IsStray(e.Name()):
			case known && missing != nil:
				p.ignore(name, "the folder must be named "+lower)
			case known && !slices.Contains(folders, lower):
				visit(lower)
			case !known && (dir != "" || lower == "reports") && !p.isEmptyFolder(name):
				p.ignore(name, "fluig does not deploy this; list it under ignore in "+layout.ManifestFile)
			}
		}
	}
	visit("")
}

func (p *Project) isEmptyFolder(name string) bool {
	files, err := layout.FilesUnder(p.files, p.root, name)
	return err == nil && !slices.ContainsFunc(files, func(file string) bool { return !layout.IsStray(path.Base(file)) && !p.ignores(file) })
}

// checkSelection refuses a path that selects nothing, even if the others select something.
func (p *Project) checkSelection() error {
	for _, name := range p.selection {
		_, err := p.files.Stat(p.pathOf(name))
		one := layout.Selection{name}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fluig.Errorf(fluig.ErrNotFound, "%s does not exist", p.pathOf(name))
		case err != nil:
			return err
		case !p.ignores(name) && slices.ContainsFunc(p.artifacts, func(a *artifact) bool { return one.Includes(a.paths...) }):
		case len(p.ignored) > 0 && one.Includes(p.ignored...):
			return fluig.Errorf(fluig.ErrNotFound, "%s selects nothing, because %s ignores it", p.pathOf(name), layout.ManifestFile)
		case len(p.artifacts) > 0:
			return fluig.Errorf(fluig.ErrNotFound, "no dataset, form, process, event, mechanism or widget is in %s", p.pathOf(name))
		}
	}
	if len(p.artifacts) > 0 || slices.ContainsFunc(p.strays, Finding.isError) {
		return nil
	}
	if len(p.leftOut) > 0 {
		return fluig.Errorf(fluig.ErrNotFound, "the project has only widgets and layouts, which are left out unless asked for").WithHint(enableWidgets)
	}
	if len(p.ignored) > 0 {
		return fluig.Errorf(fluig.ErrNotFound, "%s ignores every file of the project", p.pathOf(layout.ManifestFile))
	}
	advice := "run this in the folder that holds datasets, forms and workflow, or pass that folder; fluig pull starts a project"
	if roots := layout.RootsBelow(p.files, kindFolders(), p.root); len(roots) > 0 {
		advice = "pass the folder of one: " + strings.Join(roots[:min(len(roots), 10)], ", ")
	}
	return fluig.Errorf(fluig.ErrNotFound, "no Fluig project is in %q", p.root).WithHint("%s", advice)
}
