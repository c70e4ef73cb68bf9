package check

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/js"
)

// statePattern finds where a state is declared: in a definition's XML, in a .process file, or in YAML.
var statePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s:<processStatePK>.*?<sequence>(\d+)<)|<bpmn2:Bpmn\w*(?:Event|Task|Gateway|SubProcess)\s(?:[^>]*?\s)?id="\D*(\d+)"`)
})

// atState points to a state in the diagram's file. State 0 is the file itself.
func (u *unit) atState(sequence int) place {
	at := place{file: u.Diagram.File, line: 1}
	state, exists := u.Definition.State(sequence)
	if !exists {
		return at
	}
	if u.StateLines != nil {
		u.stateLines = u.StateLines
	}
	if u.stateLines == nil {
		u.stateLines = map[int]int{}
		text := u.Diagram.Text
		if u.Diagram.Raw != nil {
			text = string(u.Diagram.Raw())
		}
		lines := js.LinesOf(text)
		for _, match := range statePattern().FindAllStringSubmatchIndex(text, -1) {
			end := max(match[3], match[5])
			number, _ := strconv.Atoi(text[max(match[2], match[4]):end])
			u.stateLines[number] = lines.At(match[0])
		}
	}
	at.line, at.label, at.text = max(1, u.stateLines[sequence]), stateName(state), fmt.Sprint("state ", sequence)
	return at
}

func (u *unit) atCondition(c processxml.Condition) place {
	at := u.atState(c.Gateway)
	at.label = strings.TrimPrefix(fmt.Sprintf("%s, condition %d", at.label, c.Order), ", ")
	return at
}

func stateName(s processxml.State) string {
	if name := strings.Join(strings.Fields(s.Name), " "); name != "" {
		return fmt.Sprintf("state %d (%s)", s.Sequence, name)
	}
	return fmt.Sprint("state ", s.Sequence)
}

// graph is how a request can move through a process.
type graph struct {
	starts  []int
	exits   map[int][]int // by links, forwards or back
	reached map[int]bool
}

func (u *unit) graph() *graph {
	if u.moves != nil {
		return u.moves
	}
	g := &graph{exits: map[int][]int{}, reached: map[int]bool{}}
	errorEvents := map[int][]int{}
	for _, s := range u.Definition.States {
		if s.Kind == processxml.KindStart {
			g.starts = append(g.starts, s.Sequence)
		}
		errorEvents[s.AttachedTo] = append(errorEvents[s.AttachedTo], s.Sequence)
	}
	delete(errorEvents, 0)
	for _, link := range u.Definition.Links {
		if g.exits[link.From] = append(g.exits[link.From], link.To); link.CanReturn && link.From != 0 {
			g.exits[link.To] = append(g.exits[link.To], link.From)
		}
	}
	for pending := append([]int{}, g.starts...); len(pending) > 0; pending = pending[1:] {
		if state := pending[0]; !g.reached[state] && state != 0 {
			g.reached[state], pending = true, append(append(pending, g.exits[state]...), errorEvents[state]...)
		}
	}
	u.moves = g
	return g
}

// eachDiagram runs a rule on a process that has a definition.
func eachDiagram(run func(*unit, *processxml.Definition, report)) func(*unit, report) {
	return func(u *unit, found report) {
		if u.Definition != nil {
			run(u, u.Definition, found)
		}
	}
}

// use is a place in a diagram that names something.
type use struct {
	kind      Kind
	name, how string
	text      string
	at        func() place
}

// diagramUses visits all that the assignments, conditions, deadlines and subprocesses name.
func (u *unit) diagramUses(visit func(use)) {
	var assignment func(a processxml.Assignment, how string, at func() place)
	assignment = func(a processxml.Assignment, how string, at func() place) {
		named := []use{{kind: Group, name: a.Group}, {kind: Role, name: a.Role}, {kind: User, name: a.User}, {kind: Field, name: a.FormField}}
		if a.Custom() {
			named = append(named, use{kind: Mechanism, name: a.Mechanism})
		}
		for _, n := range named {
			if n.name != "" {
				visit(use{n.kind, n.name, how, a.String(), at})
			}
		}
		for _, part := range a.Parts {
			assignment(part, how, at)
		}
	}
	assignment(u.Definition.Manager, "manager", func() place { return u.atState(0) })
	for _, s := range u.Definition.States {
		at := func() place { return u.atState(s.Sequence) }
		assignment(s.Assignment, "assignment", at)
		if s.Kind == processxml.KindSubprocess && s.Subprocess != "" {
			visit(use{Process, s.Subprocess, "subprocess", s.Subprocess, at})
		}
		if s.Deadline.Field != "" {
			visit(use{Field, s.Deadline.Field, "deadline", s.Deadline.Field, at})
		}
	}
	for _, c := range u.Definition.Conditions {
		at := func() place { return u.atCondition(c) }
		assignment(c.Assignment, "assignment", at)
		for _, rule := range c.Rules {
			visit(use{Field, rule.Field, "condition", rule.String(), at})
		}
	}
	for _, s := range u.scripts {
		for _, r := range s.references() {
			if s.condition != nil {
				visit(use{r.kind, r.name, "condition", s.Text, func() place { return s.atOffset(0) }})
			}
		}
	}
}
