package explore

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// wrongFormat matches the crashes of text that is not in the format that a script expects, as invented text seldom is.
var wrongFormat = lazy.Regexp(`ParseException|NumberFormatException|StringIndexOutOfBounds|ArrayIndexOutOfBounds|^SyntaxError`)

// crash is a failure of a script that is no deliberate throw.
type crash struct {
	world.Problem
	at         script.Position
	reads      []string
	isDoubtful bool
	seenAgain  bool
}

// isCertain reports whether no value of a field, and no answer of another system, could cause the crash.
func (c *crash) isCertain() bool {
	return c.Kind == string(script.Syntax) || strings.HasPrefix(c.Message, "ReferenceError")
}

func lastValues(reads []string, card map[string]string) map[string]string {
	const most = 3
	values := map[string]string{}
	for _, cell := range slices.Backward(reads) {
		if len(values) < most {
			values[cell] = card[cell]
		}
	}
	return values
}

func (x *explorer) problemOf(e *script.Error) world.Problem {
	p := world.Problem{Kind: string(e.Kind), Message: e.Message, Event: e.Event}
	if p.File, p.Line = x.world.Project.Locate(e.Position); e.Event == "condition" && p.Line == 0 {
		_, place, _ := strings.Cut(e.File, ".gateway")
		p.Event = "gateway " + strings.Replace(place, ".condition", ", condition ", 1)
	}
	return p
}

func (x *explorer) noteFailure(e *script.Error) {
	x.lastFail, x.lastAsked = x.reads, x.world.Invented[min(x.invented, len(x.world.Invented)):]
	switch {
	case e.Kind == script.Unsupported:
		addOnce(&x.Unsupported, x.problemOf(e))
	case e.Kind == script.Thrown || x.world.Outage:
	default:
		isDoubtful := len(x.lastAsked) > 0 || len(x.allReads) > 0 && wrongFormat().MatchString(e.Message)
		for _, c := range x.crashes {
			if c.at.File == e.File && c.at.Line == e.Line {
				c.seenAgain = true
				return
			}
		}
		x.crashes = append(x.crashes, &crash{Problem: x.problemOf(e), at: e.Position, reads: x.reads, isDoubtful: isDoubtful})
	}
}

func addOnce(list *[]world.Problem, p world.Problem) {
	if !slices.ContainsFunc(*list, func(other world.Problem) bool {
		return other.Message == p.Message && other.File == p.File && other.State == p.State
	}) {
		*list = append(*list, p)
	}
}

func (x *explorer) reportCrashes() {
	for _, c := range x.crashes {
		if c.isDoubtful && !c.isCertain() {
			x.Doubtful = append(x.Doubtful, c.Problem)
		} else {
			x.Errors = append(x.Errors, c.Problem)
		}
	}
}

// answer decides what to try after a refusal, and reports it if it is a fault of the diagram.
func (m *move) answer(v variant, card map[string]string, err error, failed failure) {
	model := m.process.Version.Model()
	refusal, isRefusal := errors.AsType[*workflow.Refusal](err)
	cause, isScript := errors.AsType[*script.Error](err)
	_, isRule := errors.AsType[workflow.BrokenRule](err)
	asked := m.world.Invented[min(m.invented, len(m.world.Invented)):]
	if !isScript {
		failed = failure{m.reads, m.world.Invented, err.Error()}
	}
	switch {
	case isScript && cause.Kind == script.Unsupported:
		addOnce(&m.Unsupported, m.problemOf(cause))
		return
	case isRule:
		failed = failure{text: "an attachment rule is not met"}
	case isRefusal && refusal.Code == workflow.NoBranch:
		gateway := model.State(refusal.State)
		if reads := m.readsOf(gateway, card); m.canBeTyped(reads, card) && !v.Outage && len(asked) == 0 {
			addOnce(&m.Errors, world.Problem{Kind: "no-branch", File: m.process.Path, State: refusal.State, Fields: lastValues(reads, card),
				Message: "no condition holds in the gateway " + world.Label(model, refusal.State)})
		}
		if !m.action.isWait {
			m.solve(v, gateway, m.from.request, card, true)
		}
	case isRefusal && refusal.Code == workflow.NoAssignee:
		problem := world.Problem{Kind: "no-assignee", File: m.process.Path, State: refusal.State, Message: "nobody can take " + world.Label(model, refusal.State)}
		rule := model.State(refusal.State).Assignment
		if setting := rule.Setting("FormField", "BaseActivity"); rule.Mechanism != "" {
			problem.Message += ", which is assigned by " + strings.TrimSpace(rule.Mechanism+" "+setting)
		}
		// A script may have filled the field, or resolved the mechanism, from an invented answer.
		field := m.values.cell(rule.Setting("FormField"))
		if isOwn := rule.Setting("BaseActivity") != "" || rule.Setting("FormField") != "" && field == ""; isOwn || len(m.world.Invented)+len(v.changes) == 0 {
			addOnce(&m.Errors, problem)
		}
	case isRefusal && refusal.Code == "BPMProcessStateNotFoundException":
		addOnce(&m.Errors, world.Problem{Kind: "broken", File: m.process.Path, Message: "a link or a condition after " + world.Label(model, m.state) + " leads nowhere"})
	case isRefusal && failed.text == "":
		failed.text = refusal.Code
	}
	m.getPast(v, card, failed)
}

// readsOf lists the fields that a gateway's conditions read in a card.
func (m *move) readsOf(gateway *procxml.State, card map[string]string) []string {
	defer func(reads []string) { m.allReads = reads }(m.allReads)
	m.allReads = nil
	request := &workflow.Request{ProcessID: m.process.ID, Version: m.process.Version.Number, FormID: m.process.Version.FormID}
	watcher := m.world.Stubs.Error
	m.world.Stubs.Error = nil
	_, _ = m.world.Engine().Decider(request, gateway)(maps.Collect(maps.All(card))) // only its reads matter
	m.world.Stubs.Error = watcher
	return distinct(m.allReads)
}
