package world

import (
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

// Coverage holds the states and links that requests of one process have taken, by their numbers.
type Coverage struct{ States, Links map[int]bool }

// NewCoverage returns one with nothing taken.
func NewCoverage() Coverage { return Coverage{map[int]bool{}, map[int]bool{}} }

// Add notes the way of a request, and reports whether any of its links is new.
func (c Coverage) Add(request *workflow.Request, model *procxml.Model) bool {
	before := len(c.Links)
	for _, a := range request.Activities {
		c.States[a.State] = true
	}
	for _, link := range request.LinksTaken(model) {
		c.Links[link.Sequence], c.States[link.From] = true, true
	}
	return len(c.Links) > before
}

// Problem is something that stops a process.
type Problem struct {
	// Kind is crash, syntax, limit, no-branch, no-assignee, broken or unsupported.
	Kind    string `json:"kind"`
	Message string `json:"message"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Event   string `json:"event,omitempty"`
	State   int    `json:"state,omitempty"`
	// Fields holds the values that were last read.
	Fields map[string]string `json:"fields,omitempty"`
}

// Survey is how much of a process was run, and what went wrong in it.
type Survey struct {
	ID          string    `json:"id"`
	States      int       `json:"states"`
	StatesTaken int       `json:"statesTaken"`
	Links       int       `json:"links"`
	LinksTaken  int       `json:"linksTaken"`
	NotTaken    []string  `json:"notTaken"`
	Errors      []Problem `json:"errors"`
	Unsupported []Problem `json:"unsupported"`
	// Doubtful holds crashes that may come from an invented value or answer.
	Doubtful []Problem `json:"doubtful,omitempty"`
	// Refusals holds what scripts threw where no way on was found.
	Refusals []string `json:"refusals,omitempty"`
}

// Survey counts what was taken.
func (p *Process) Survey(c Coverage) Survey {
	s := Survey{ID: p.ID, NotTaken: []string{}, Errors: []Problem{}, Unsupported: []Problem{}}
	if p.Version == nil {
		if p.Definition != nil {
			s.States, s.Links = len(p.Definition.States), len(p.Definition.Links)
		}
		return s
	}
	model := p.Version.Model()
	s.States, s.StatesTaken = len(model.States), len(c.States)
	for _, link := range model.Links {
		if model.State(link.From) == nil {
			continue // a leftover that no diagram shows
		}
		if s.Links++; c.Links[link.Sequence] {
			s.LinksTaken++
		} else {
			s.NotTaken = append(s.NotTaken, Label(model, link.From)+" -> "+Label(model, link.To))
		}
	}
	return s
}

// Draw marks on the diagram what was taken, and what was not.
func (p *Process) Draw(c Coverage) ([]byte, error) {
	drawing, err := diagram.FromDefinition(p.Definition)
	if err != nil {
		return nil, err
	}
	mark := map[bool]diagram.Mark{true: diagram.Green, false: diagram.Red}
	marks := diagram.Marks{States: map[int]diagram.Mark{}, Links: map[int]diagram.Mark{},
		Legend: []diagram.LegendItem{{Text: "Taken", Mark: diagram.Green}, {Text: "Not taken", Mark: diagram.Red}}}
	for _, state := range p.Definition.States {
		marks.States[state.Sequence] = mark[c.States[state.Sequence]]
	}
	for _, link := range p.Definition.Links {
		marks.Links[link.Sequence] = mark[c.Links[link.Sequence]]
	}
	return drawing.SVG(marks), nil
}
