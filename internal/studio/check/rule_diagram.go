package check

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

var noStart = &Rule{
	Name: "no-start", Level: Error,
	Finds: "A process with no start event.",
	Why:   "The release is refused.",
	Fix:   "Add a start event, and link it to the first task.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		if len(u.graph().starts) == 0 {
			found(u.atState(0), "process %s has no start event, so Fluig refuses to release it; add one", d.ID)
		}
	}),
}

var noEnd = &Rule{
	Name: "no-end", Level: Error,
	Finds: "A process with no end event.",
	Why:   "The release is refused.",
	Fix:   "Add an end event, and link the last task to it.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		if !slices.ContainsFunc(d.States, mayEnd) {
			found(u.atState(0), "process %s has no end event, so Fluig refuses to release it; add one", d.ID)
		}
	}),
}

// mayEnd allows for processes that were not drawn in Studio, whose ends look like tasks.
func mayEnd(s processxml.State) bool {
	return s.Kind == processxml.KindEnd || s.Kind == processxml.KindTask && s.BPMNType == ""
}

var deadEnd = &Rule{
	Name: "dead-end", Level: Error,
	Finds: "A state that a request can enter and never leave.",
	Why:   "The request stays there until someone cancels it.",
	Fix:   "Draw a link from it.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		g := u.graph()
		for _, s := range d.States {
			if g.reached[s.Sequence] && len(g.exits[s.Sequence]) == 0 && !mayEnd(s) {
				// A link that has lost its source may be this state's.
				found(u.atState(s.Sequence), "no link leaves it, so a request that gets here is stuck; draw one").mildIf(len(g.exits[0]) > 0)
			}
		}
	}),
}

var unreachable = &Rule{
	Name: "unreachable", Level: Warning,
	Finds: "A state to which no path leads from the start.",
	Why:   "No request gets there by the diagram's links.",
	Fix:   "Link it, or remove it.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		g := u.graph()
		for _, s := range d.States {
			if len(g.starts) > 0 && !g.reached[s.Sequence] {
				found(u.atState(s.Sequence), "no path leads to it from the start, so no request gets here; link it or remove it")
			}
		}
	}),
}

var gatewayNoConditions = &Rule{
	Name: "gateway-no-conditions", Level: Error,
	Finds: "An exclusive or inclusive gateway with no condition.",
	Why:   "Fluig cannot choose a branch, and refuses the move. It needs one condition even with a default link.",
	Fix:   "Give each branch a condition; the last can be `true`.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		for _, s := range d.States {
			if (s.BPMNType == "GATEWAY_EXCLUSIVE" || s.BPMNType == "GATEWAY_INCLUSIVE") &&
				!slices.ContainsFunc(d.Conditions, func(c processxml.Condition) bool { return c.Gateway == s.Sequence }) {
				found(u.atState(s.Sequence), "the gateway has no condition, so Fluig cannot choose a branch; give each branch one").mildIf(!u.graph().reached[s.Sequence])
			}
		}
	}),
}

var conditionSyntax = &Rule{
	Name: "condition-syntax", Level: Error,
	Finds: "A gateway's condition that is not JavaScript.",
	Why:   "The process is released, and the move fails when a request reaches the condition.",
	Fix:   "Correct the expression.",
	run: func(u *unit, found report) {
		for _, s := range u.broken {
			if s.condition != nil {
				found(s.atOffset(0), "%.80q does not parse (%s), so a move that reaches it fails; correct it", s.Text, s.fault.Message).mildIf(!u.evaluates(*s.condition))
			}
		}
	},
}

// evaluates reports whether a request can get to a condition.
func (u *unit) evaluates(c processxml.Condition) bool {
	gateway, _ := u.Definition.State(c.Gateway)
	return u.graph().reached[c.Gateway] && (gateway.BPMNType != "GATEWAY_EXCLUSIVE" || !slices.ContainsFunc(u.Definition.Conditions, func(earlier processxml.Condition) bool {
		return earlier.Gateway == c.Gateway && earlier.Order < c.Order && strings.TrimSpace(earlier.Expression) == "true"
	}))
}

var brokenLink = &Rule{
	Name: "broken-link", Level: Error,
	Finds: "A link or a condition that leads to no state. It is a warning where no request can take it.",
	Why:   "The process may be released, and a request that takes that way has nowhere to go.",
	Fix:   "Choose the target again, or remove the link or condition.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		g := u.graph()
		exists := func(sequence int) bool { _, ok := d.State(sequence); return ok }
		for _, link := range d.Links {
			if !exists(link.To) {
				found(u.atState(link.From), "link %d leads to state %d, which does not exist, so a request has nowhere to go; draw it again", link.Sequence, link.To).mildIf(!g.reached[link.From])
			} else if link.From != 0 && !exists(link.From) {
				found(u.atState(link.To), "link %d comes from state %d, which does not exist; remove it", link.Sequence, link.From).mildIf(true)
			}
		}
		for _, c := range d.Conditions {
			expression := strings.TrimSpace(c.Expression)
			neverTrue := len(c.Rules) == 0 && (expression == "" || expression == "false") || !u.evaluates(c)
			switch {
			case c.To == 0:
				found(u.atCondition(c), "its target is missing or has no link from the gateway, so a request that meets it has nowhere to go; choose the target again").mildIf(neverTrue)
			case !exists(c.To):
				found(u.atCondition(c), "it leads to state %d, which does not exist, so a request that meets it has nowhere to go; choose the target again", c.To).mildIf(neverTrue)
			case !slices.Contains(g.exits[c.Gateway], c.To):
				found(u.atCondition(c), "it leads to state %d, but no link goes there from the gateway; draw one", c.To).mildIf(true)
			}
		}
	}),
}

var noErrorEvent = &Rule{
	Name: "no-error-event", Level: Error,
	Finds: "A deferred service task with no error event attached.",
	Why:   "The release is refused.",
	Fix:   "Attach an error event, or make the task run at once.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		for _, s := range d.States {
			if s.Deferred && s.BPMNType == "TASK_SERVICE" && !slices.ContainsFunc(d.States, func(e processxml.State) bool { return e.AttachedTo == s.Sequence }) {
				found(u.atState(s.Sequence), "a deferred service task needs an error event, or Fluig refuses the release; attach one")
			}
		}
	}),
}

var emptyAssignment = &Rule{
	Name: "empty-assignment", Level: Warning, Strict: true,
	Finds: "A task assigned by role, group, user, field or executor that does not say which.",
	Why:   "The release is refused, or the task finds nobody.",
	Fix:   "Complete the assignment, or remove it.",
	run: eachDiagram(func(u *unit, d *processxml.Definition, found report) {
		needTarget := []string{"Papel", "Pool Papel", "Grupo", "Pool Grupo", "Usuário", "Campo Formulário", "Executor Atividade"}
		for _, s := range d.States {
			if a := s.Assignment; s.Kind == processxml.KindTask && slices.Contains(needTarget, a.Mechanism) && a.Role+a.Group+a.User+a.FormField+a.BaseActivity == "" {
				found(u.atState(s.Sequence), "it is assigned by %q but does not say to whom, so the release is refused or the task finds nobody; complete the assignment", a.Mechanism)
			}
		}
	}),
}

const maxIDLength = 50

var invalidID = &Rule{
	Name: "invalid-id", Level: Error,
	Finds: "A process or process script whose id is over 50 characters, or a dataset id that a server cannot store.",
	Why:   "It does not fit the server's database.",
	Fix:   "Rename it.",
	run: func(u *unit, found report) {
		if u.Kind == Dataset && len(u.scripts) > 0 && (u.ID != strings.TrimSpace(u.ID) || servertext.StorageWarning(u.ID) != "") {
			found(u.scripts[0].atOffset(0), "%q cannot be a dataset id; rename the file with letters, digits and _", u.ID)
		}
		if length := utf8.RuneCountInString(u.ID); u.Definition != nil && length > maxIDLength {
			found(u.atState(0), "the process id has %d characters, and Fluig stores %d; shorten it", length, maxIDLength)
		}
		for _, s := range u.scripts {
			if length := utf8.RuneCountInString(s.Name); u.Kind == Process && length > maxIDLength {
				found(s.atOffset(0), "the script's id has %d characters, and Fluig stores %d; rename the file", length, maxIDLength)
			}
		}
	},
}
