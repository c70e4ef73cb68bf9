package studio

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Limits on one file. The largest real ones are a tenth of these.
const (
	maxScriptSize = 4 << 20
	maxFileSize   = 32 << 20
)

// Files is the only way a project reaches the disk. The sandbox implements it.
type Files interface {
	layout.Tree
	Abs(name string) string
	ReadFile(name string) ([]byte, error)
	// WriteFile replaces a file at once, creating its folders.
	WriteFile(name string, data []byte) error
	Remove(name string) error
}

// Options says which part of a project to open and how to read it.
type Options struct {
	Paths    []string // files and folders to narrow to; the first also locates the root
	Encoding string   // of the scripts, if not UTF-8
	// FluigVersion decides which JavaScript is allowed. It wins over the target's version and over fluig.toml.
	FluigVersion string
	Strict       bool   // raise the rules that a strict check makes errors
	Baseline     string // file of accepted findings, instead of the one that fluig.toml names
	// ScriptsOnly leaves out the definitions and pictures of processes.
	ScriptsOnly bool
	// Env picks the settings of fluig.toml for one environment. It is blank when no server is involved.
	Env    string
	Getenv func(string) string // for the values that come from variables
}

// Project is a Studio project on disk.
type Project struct {
	files     Files
	opts      Options
	root      string
	selection layout.Selection
	manifest  *layout.Manifest
	// hasManifest is false for a project that only Studio has touched.
	hasManifest    bool
	manifestAsRead []byte // as we would write it, to see whether a pull changed it

	artifacts []*artifact // all of them, in deploy order; contents are read on demand
	strays    []Finding   // about files that belong to no artifact

	values  *values
	listed  map[string]bool // every file in the folders of the kinds
	leftOut []string        // the folders of widgets and layouts that were not asked for
	ignored []string        // those that fluig.toml leaves out
}

// Open finds the project that the paths are in and lists what it holds. The project may be empty.
func Open(files Files, opts Options) (*Project, error) {
	root, selection, err := layout.Locate(files, kindFolders(), opts.Paths)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%w", err).WithHint("run the command once for each project")
	}
	if info, err := files.Stat(root); err == nil && !info.IsDir() {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is not under a project's datasets, forms, workflow, events, mechanisms or wcm", root).
			WithHint("run this in the folder that holds those, and give the path from there")
	}
	p := &Project{files: files, opts: opts, root: root, selection: selection}
	if err := p.readManifest(); err != nil {
		return nil, err
	}
	p.values = newValues(p.manifest, opts.Env, opts.Getenv)
	if err := p.indexFiles(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Project) readManifest() error {
	p.manifest = layout.NewManifest()
	data, err := p.readFile(layout.ManifestFile, maxScriptSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	p.hasManifest = true
	text, err := textfile.Decode(layout.ManifestFile, data, "")
	if err == nil {
		var manifest *layout.Manifest
		if manifest, err = layout.ParseManifest(text); err == nil {
			p.manifest = manifest
			p.manifestAsRead, err = manifest.Marshal()
			return err
		}
	}
	p.strays = append(p.strays, fault(layout.ManifestFile, ruleManifest, err))
	return nil
}

func (p *Project) readFile(name string, limit int) ([]byte, error) {
	data, err := p.files.ReadFile(path.Join(p.root, name))
	if len(data) > limit {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is larger than %d MiB", name, limit>>20)
	}
	return data, err
}

func (p *Project) readScript(name string) ([]byte, error) {
	data, err := p.readFile(name, maxScriptSize)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(name, data, p.encodingOf(name))
	return []byte(text), err
}

func (p *Project) encodingOf(name string) string {
	return cmp.Or(p.manifest.EncodingOf(name), p.opts.Encoding)
}

// selected returns the chosen artifacts with their contents. A file that cannot be read becomes a fault.
func (p *Project) selected() ([]*artifact, error) {
	if err := p.checkSelection(); err != nil {
		return nil, err
	}
	var chosen []*artifact
	for _, a := range p.artifacts {
		if p.selection.Includes(a.paths...) {
			chosen = append(chosen, p.load(a))
		}
	}
	return chosen, nil
}

func (p *Project) load(listed *artifact) *artifact {
	a := *listed
	a.faults = slices.Clone(a.faults)
	a.scripts = a.readParts(a.scripts, p.readScript)
	a.files = a.readParts(a.files, func(name string) ([]byte, error) { return p.readFile(name, maxFileSize) })
	p.values.fill(&a)
	a.kind().load(p, &a)
	p.values.fill(&a) // the kind may have added parts
	return &a
}

// readParts keeps one of two parts that have the same name and content.
func (a *artifact) readParts(listed []part, read func(name string) ([]byte, error)) []part {
	var parts []part
	for _, file := range listed {
		var err error
		if file.data, err = read(file.path); err != nil && layout.Within(file.path, layout.LiteralsDir) {
			// Old translations are often in ISO-8859-1, and must not stop the rest of the process.
			unread := fault(file.path, ruleUnused, err)
			a.unread = append(a.unread, file.name)
			a.faults = append(a.faults, warning(file.path, unread.Line, ruleUnused, "not deployed: "+unread.Message+", or under [encodings] in "+layout.ManifestFile))
			continue
		} else if err != nil {
			a.faults = append(a.faults, fault(file.path, ruleUnreadable, err))
		}
		if twin, found := findPart(parts, file.name); !found {
			parts = append(parts, file)
		} else if !sameFile(twin.data, file.data) {
			message := fmt.Sprintf("a form has no subfolders on the server, so this file would replace %s; rename one of them", twin.path)
			a.faults = append(a.faults, failure(file.path, 1, ruleDuplicate, message))
		}
	}
	return overlay(nil, parts)
}

func listedParts(files []layout.File) []part {
	parts := make([]part, len(files))
	for i, file := range files {
		parts[i] = part{name: file.Name, path: file.Path}
	}
	return parts
}
