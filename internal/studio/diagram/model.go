// Package diagram converts a process between Studio's .process, the .ecm30.xml that servers import,
// and our .process.yaml. It also lays a process out and draws it. It works offline.
//
// Every format is read into one [Process]. The tables in fields.go say what each format calls a setting.
package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

// Limits on a process. The largest real one has a tenth of these.
const (
	maxSteps      = 2000
	maxLinks      = 4000
	maxCoordinate = 1_000_000
)

var errTooLarge = &Problem{Message: fmt.Sprintf("the process has more than %d shapes or %d links", maxSteps, maxLinks)}

// Process is a process definition with its drawing.
type Process struct {
	ID   string
	Name string
	// Form is a form id of one server, or a name that a deploy resolves. It is empty without a form.
	Form string
	// Stem is the file name without its ending. Script files are named after it.
	Stem    string
	Steps   []*Step
	Scripts []processxml.Event
	// Warnings is what converts, but is probably a mistake.
	Warnings []Problem

	version  int
	settings settings
	lists    lists
	links    []*link
	lanes    []*lane
	notes    []*Step
	comments []string // of a YAML source, outside its steps
	lost     error    // what the XML that it was read from has, and the model cannot hold
}

// Step is a state of the process. Inside this package it also stands for an annotation.
type Step struct {
	Key    string // its name in YAML; empty when read from another format
	Number int
	Name   string
	Line   int // where the source has it

	typ      *stepType
	settings settings
	lists    lists
	branches []*branch
	host     *Step // the task whose failure an error event catches
	jump     *Step // where a link event continues
	lane     *lane
	box      box
	placed   bool
	comments []string
}

// Kind is the YAML key that declares the step, such as "task".
func (s *Step) Kind() string { return s.typ.key }

// studioID is the id of the element in a diagram. It is also the event id of the step's script.
func (s *Step) studioID() string { return s.typ.prefix + strconv.Itoa(s.Number) }

// link is an arrow, or the dotted line from an annotation.
type link struct {
	number   int
	from, to *Step // from is nil in a leftover that Studio forgot to delete
	settings settings
	bends    []point
	routed   bool
}

func (l *link) fromNote() bool { return l.from != nil && l.from.typ == noteType }

// branch is one condition of a gateway.
type branch struct {
	to       *Step // nil when no link leads to its target
	settings settings
	rules    []settings
}

// lane is a swim lane or a pool.
type lane struct {
	key, name, color string
	number, parent   int
	pool, placed     bool
	box              box
}

// Problem is something wrong with a source. The readers return it as an error.
type Problem struct {
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return p.Message
	}
	return fmt.Sprintf("line %d: %s", p.Line, p.Message)
}

// firstProblem lets a reader go on after a problem, and report the first one at the end.
type firstProblem struct{ err error }

func (f *firstProblem) fail(line int, format string, args ...any) {
	if f.err == nil {
		f.err = &Problem{line, fmt.Sprintf(format, args...)}
	}
}

func (p *Process) warn(line int, format string, args ...any) {
	p.Warnings = append(p.Warnings, Problem{line, fmt.Sprintf(format, args...)})
}

func (p *Process) checkSize() error {
	if len(p.Steps)+len(p.notes)+len(p.lanes) > maxSteps || len(p.links) > maxLinks {
		return errTooLarge
	}
	return nil
}

// Step returns the step with that state number, or nil.
func (p *Process) Step(number int) *Step {
	return first(p.Steps, func(s *Step) bool { return s.Number == number })
}

func (p *Process) shapes() []*Step { return slices.Concat(p.Steps, p.notes) }

func (p *Process) stem() string { return cmp.Or(p.Stem, p.ID) }

func (p *Process) linksFrom(s *Step) []*link {
	return filter(p.links, func(l *link) bool { return l.from == s })
}

func (p *Process) linksTo(s *Step) []*link {
	return filter(p.links, func(l *link) bool { return l.to == s })
}

func (p *Process) linkBetween(from, to *Step) *link {
	return first(p.links, func(l *link) bool { return l.from == from && l.to == to })
}

func (p *Process) errorEvents(task *Step) []*Step {
	return filter(p.Steps, func(s *Step) bool { return s.host == task })
}

// poolAround gives the number of the pool that a lane belongs to. Studio goes by position alone.
func (p *Process) poolAround(l *lane) int {
	pool := first(p.lanes, func(o *lane) bool {
		return o.pool && o.box.x < l.box.x && l.box.x < o.box.right() && o.box.y <= l.box.y && l.box.y < o.box.bottom()
	})
	if l.pool || pool == nil {
		return 0
	}
	return pool.number
}

// laneAround returns the lane in which a step is drawn, else its pool, else nil.
func (p *Process) laneAround(s *Step) *lane {
	around := filter(p.lanes, func(l *lane) bool { return l.placed && l.box.contains(s.outline().center()) })
	return cmp.Or(first(around, func(l *lane) bool { return !l.pool }), first(around, func(*lane) bool { return true }))
}

func first[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
