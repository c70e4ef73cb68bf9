package studio

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// TestsDir is the folder of a project's tests, whose names end in TestSuffix.
const (
	TestsDir   = "tests"
	TestSuffix = ".test.js"
)

// Contents is a whole project, as a test loads it. Paths start where the command was run.
type Contents struct {
	Root          string
	Items         []Item // in deploy order; of two with one id, only the first
	Groups, Roles []string
	IsFluig2      bool
	Tests         []File // the selected ones

	project *Project
}

// Item is an artifact with its contents.
type Item struct {
	Ref
	Path     string
	Selected bool
	Fault    *Finding // why it cannot be loaded
	Scripts  []File

	Title, Main string // of a form
	Files       []File

	Definition *processxml.Definition // of a process; nil if the project has only its scripts
	Form       string                 // the id of its form, if the project has that
}

// File is a script, a test or a file of a form.
type File struct {
	Name, Path string
	Data       []byte
}

// ReadContents reads the whole project that the paths are in. The paths select its tests and processes.
func ReadContents(files Files, opts Options) (*Contents, error) {
	root, selection, err := layout.Locate(files, append(kindFolders(), TestsDir), opts.Paths)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%w", err)
	}
	opts.Paths = []string{root}
	p, err := Open(files, opts)
	if err == nil && len(p.leftOut) == 0 {
		err = p.checkSelection()
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.strays, Finding.isError) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%w", &CheckError{Report: p.report(p.strays, 0)})
	}
	c := &Contents{Root: root, project: p, IsFluig2: check.DialectOf(cmp.Or(opts.FluigVersion, p.manifest.FluigVersion)) != check.ES5}
	for code := range p.manifest.Groups {
		c.Groups = append(c.Groups, code)
	}
	for code := range p.manifest.Roles {
		c.Roles = append(c.Roles, code)
	}
	all := p.loadAll()
	for i, a := range all {
		if i == 0 || all[i-1].Ref != a.Ref {
			c.Items = append(c.Items, p.item(a, all, selection))
		}
	}
	return c, c.readTests(selection)
}

// loadAll reads every artifact that runs on a server.
func (p *Project) loadAll() (all []*artifact) {
	for _, a := range p.artifacts {
		if a.widget == nil {
			all = append(all, p.load(a))
		}
	}
	return all
}

func (p *Project) item(a *artifact, all []*artifact, selection layout.Selection) Item {
	item := Item{Ref: a.Ref, Path: p.pathOf(a.paths[0]), Selected: selection.Includes(a.paths...)}
	faults := a.faults
	switch {
	case a.form != nil:
		item.Title, _ = a.firstSettings()
		item.Main = a.likelyMain()
	case a.process != nil:
		if item.Definition = a.process.anyDefinition(); item.Definition != nil {
			item.Path = p.pathOf(a.process.origin())
			if form, _ := p.likelyForm(a, all); form != nil {
				item.Form = form.ID
			}
		} else if d := a.process.drawing; d != nil && d.err != nil {
			faults = append(faults, d.fault())
		}
	}
	files := func(parts []part) (list []File) {
		for _, file := range parts {
			list = append(list, File{file.name, p.pathOf(file.path), file.data})
			if file.path == "" {
				list[len(list)-1].Path = item.Path
			}
		}
		return list
	}
	item.Scripts, item.Files = files(a.scripts), files(a.files)
	if i := slices.IndexFunc(faults, func(f Finding) bool { return f.isError() && f.Rule != ruleDuplicate }); i >= 0 {
		item.Fault = new(faults[i])
		item.Fault.File = p.pathOf(item.Fault.File)
	}
	return item
}

// anyDefinition is the one that a deploy sends, or else the one that the diagram builds.
func (d *processDetails) anyDefinition() *processxml.Definition {
	if d.definition == nil && d.drawing != nil {
		return d.drawing.built
	}
	return d.definition
}

func (c *Contents) readTests(selection layout.Selection) error {
	p := c.project
	names, err := layout.FilesUnder(p.files, p.root, TestsDir)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(strings.ToLower(name), TestSuffix) })
	for _, name := range selection {
		one := layout.Selection{name}
		if !one.Includes(names...) && !slices.ContainsFunc(p.artifacts, func(a *artifact) bool { return one.Includes(a.paths...) }) {
			return fluig.Errorf(fluig.ErrNotFound, "%s holds no test and no process", p.pathOf(name)).WithHint("tests are %s/**/*%s", TestsDir, TestSuffix)
		}
	}
	for _, name := range names {
		if !selection.Includes(name) {
			continue
		}
		data, err := p.readFile(name, maxScriptSize)
		if err != nil {
			return err
		}
		text, err := textfile.Decode(p.pathOf(name), data, p.encodingOf(name))
		if err != nil {
			return err
		}
		c.Tests = append(c.Tests, File{name, p.pathOf(name), []byte(text)})
	}
	return nil
}

// Watch notes the project's files and tests as they are now. Any save counts.
func (c *Contents) Watch() (*Watcher, error) {
	w := &Watcher{project: c.project, pending: map[string]bool{}, withTests: true}
	var err error
	w.seen, err = w.stamps()
	return w, err
}
