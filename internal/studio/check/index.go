// Package check finds the bugs in a Fluig project without running it.
//
// An [Index] holds what the whole project declares: its datasets, the fields of its forms and the
// states of its processes. Each rule in the table of rules.go looks at one artifact, with that index at hand.
package check

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

// Kind is a type of artifact, or of something that an artifact names.
type Kind string

// The kinds of artifact whose scripts run on the server.
const (
	Dataset   Kind = "dataset"
	Mechanism Kind = "mechanism"
	Event     Kind = "event"
	Form      Kind = "form"
	Process   Kind = "process"
)

// Artifact is a dataset, a form, a process or another thing that is deployed as a whole.
type Artifact struct {
	Kind    Kind
	ID      string
	Scripts []Source // those that run on the server
	Files   []Source // pages and browser scripts, in any encoding
	Main    string   // name of a form's main page, if known

	Definition *processxml.Definition // of a process, if known
	Diagram    Source                 // the file that Definition was read from
	StateLines map[int]int            // the line of each state in that file, if known
	Form       string                 // id of the form that a process uses

	// Unsent means that a deploy leaves Definition behind, so its errors are warnings unless the check is strict.
	Unsent bool
	// Partial means that the artifact may have more scripts than these.
	Partial bool
	// Context means that the artifact is only there for the others, and is not checked itself.
	Context bool
}

// Source is the text of a script or of another file.
type Source struct {
	Name string // the id of a script, or the name of a file
	File string // where findings point
	Text string
	// Embedded means that the script is inside File, so its lines are not those of the file.
	Embedded bool
	// Raw, if set, reads the file as it is on disk, before it was decoded.
	Raw func() []byte
}

// Index is what a project declares.
type Index struct {
	artifacts []*Artifact
	datasets  map[string][]string // ids, by their lower case
	forms     map[string]func() *page
	processes map[string][]*Artifact // by the id of their form
	isBuilt   func() bool            // the scripts are sources, to which a build step adds code
}

// NewIndex indexes artifacts. The pages of a form are read when a rule first needs them.
func NewIndex(artifacts []*Artifact) *Index {
	x := &Index{artifacts: artifacts, datasets: map[string][]string{}, forms: map[string]func() *page{}, processes: map[string][]*Artifact{}}
	x.isBuilt = sync.OnceValue(func() bool { return hasBuildStep(artifacts) })
	for _, a := range artifacts {
		if a.Kind == Dataset || a.Kind == Form { // a form is a dataset too
			x.datasets[strings.ToLower(a.ID)] = append(x.datasets[strings.ToLower(a.ID)], a.ID)
		}
		if _, twice := x.forms[a.ID]; a.Kind == Form && twice {
			x.forms[a.ID] = func() *page { return nil } // a process could mean either one
		} else if a.Kind == Form {
			x.forms[a.ID] = sync.OnceValue(func() *page { return readPages(a) })
		}
		if a.Kind == Process && a.Form != "" {
			x.processes[a.Form] = append(x.processes[a.Form], a)
		}
	}
	return x
}

// Check runs every rule, and gives each finding its default level. See [Levels.Apply].
func (x *Index) Check(dialect Dialect) []Finding {
	return eachUnit(x, func(u *unit) (findings []Finding) {
		u.dialect = dialect
		for _, rule := range rules {
			if rule.run != nil {
				rule.run(u, reporter(rule, &findings))
			}
		}
		for i, f := range findings {
			if u.Unsent && f.File == u.Diagram.File && f.IsError() {
				findings[i].Severity, findings[i].strict = Warning, true
			}
		}
		return findings
	})
}

// eachUnit parses one artifact at a time on each core, so memory does not grow with the project.
func eachUnit[T any](x *Index, visit func(*unit) []T) []T {
	results := make([][]T, len(x.artifacts))
	parallel.Each(runtime.GOMAXPROCS(0), len(x.artifacts), func(i int) {
		if a := x.artifacts[i]; !a.Context {
			results[i] = visit(newUnit(x, a))
		}
	})
	return slices.Concat(results...)
}

// Script checks one script, with no project around it. Its findings point to file.
func Script(kind Kind, name, file, text string, dialect Dialect) []Finding {
	a := &Artifact{Kind: kind, ID: name, Scripts: []Source{{Name: name, File: file, Text: text}}, Partial: kind == Form || kind == Process}
	return Sorted(NewIndex([]*Artifact{a}).Check(dialect))
}

// page returns the fields of the artifact's form. It is nil if they are not known.
func (u *unit) page() *page {
	id := u.Form
	if u.Kind == Form {
		id = u.ID
	}
	if read := u.index.forms[id]; read != nil {
		return read()
	}
	return nil
}

// definitions returns the processes in which the artifact's scripts run. It is nil unless all are known.
func (u *unit) definitions() (all []*processxml.Definition) {
	var processes []*Artifact
	switch u.Kind {
	case Process:
		processes = []*Artifact{u.Artifact}
	case Form:
		processes = u.index.processes[u.ID]
	default:
	}
	for _, p := range processes {
		if p.Definition == nil {
			return nil
		}
		all = append(all, p.Definition)
	}
	return all
}
