package workflow

import (
	"errors"
	"net/http"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// maxDepth stops a process that starts itself.
const maxDepth = 16

func (r *run) nested() Engine {
	e := r.Engine
	e.depth++
	return e
}

// stubbedProcess asks the hooks whether they take the place of a process.
func (r *run) stubbedProcess(id string, fields map[string]string) (result map[string]string, stubbed bool, err error) {
	if r.depth == maxDepth {
		return nil, false, refuse(http.StatusInternalServerError, "java.lang.StackOverflowError", "")
	}
	hook, call := r.Host.Hooks().Process, script.ProcessCall{ID: id, Fields: fields, Exists: r.Processes[id] != nil}
	if hook == nil {
		return nil, false, nil
	}
	if result, err = hook(call); !errors.Is(err, script.ErrNoStub) {
		return result, true, err
	} else if call.Exists {
		return nil, false, nil
	}
	return nil, false, &script.Error{Kind: script.NoStub, Message: "process " + id + " needs a stub", Call: call, Position: script.Position{File: r.request.ProcessID}}
}

func (r *run) enterSubprocess(state *procxml.State, a *Activity) error {
	r.assign(a, Auto)
	fields := map[string]string{}
	for _, m := range state.FieldMaps {
		if m.ToChild {
			fields[m.Child] = r.field(m.Parent)
		}
	}
	result, ended, err := r.stubbedProcess(state.SubProcess, fields)
	if err != nil {
		return thrown(err)
	}
	if !ended {
		child, err := r.startChild(state, fields)
		if err != nil {
			return err
		}
		a.Child, ended, result = child.Number, child.Status != Open, r.Host.Card(child.CardID)
		if err := r.event("subProcessCreated", child.Number); err != nil {
			return err
		}
	}
	if err := r.event("afterStateEntry", state.Sequence); err != nil || !ended {
		return err
	}
	return r.leaveSubprocess(state, a, result)
}

func (r *run) startChild(state *procxml.State, fields map[string]string) (*Request, error) {
	move := Move{User: r.move.User, Card: fields, SaveOnly: !state.SendsOn, Guess: true, parent: r.request.Number}
	if move.User == Auto {
		move.User = r.request.Requester
	}
	if state.CopiesFiles {
		move.documents = scripted{r}.Attachments()
	}
	outcome, err := r.nested().Start(state.SubProcess, move)
	return outcome.Request, err
}

func (r *run) leaveSubprocess(state *procxml.State, a *Activity, childCard map[string]string) error {
	for _, m := range state.FieldMaps {
		if value, has := childCard[m.Child]; has && m.ToParent {
			r.card[m.Parent] = value
		}
	}
	return r.moveOn(a, r.exits(a.State))
}

// tellFamily follows the end of a request: its parent goes on, and a cancellation takes the children that the diagram says.
func (r *run) tellFamily() error {
	for _, a := range r.request.Activities {
		child, _ := r.Request(a.Child)
		if child != nil && child.Status == Open && r.request.Status == Canceled && r.StateOf(r.request, a).CancelsChild {
			if err := r.nested().cancel(child, r.move.User, r.move.Comment); err != nil {
				return err
			}
		}
	}
	parent, _ := r.Request(r.request.Parent)
	if parent == nil {
		return nil
	}
	for _, waiting := range parent.Current() {
		if waiting.Child == r.request.Number {
			_, err := r.nested().transact(parent, Move{User: r.move.User, Guess: r.move.Guess}, func(p *run) error {
				if err := p.leaveSubprocess(p.StateOf(parent, waiting), p.own(waiting), r.card); err != nil {
					return err
				}
				return p.advance()
			})
			return err
		}
	}
	return nil
}
