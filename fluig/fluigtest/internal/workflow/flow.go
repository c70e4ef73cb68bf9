package workflow

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// maxSteps is the number of automatic steps in one move, which stops a loop.
const maxSteps = 200

// leave completes an activity and sends its thread on. Several ways each get a new thread.
func (r *run) leave(a *Activity, by string, ways ...arrival) {
	a.close(TaskCompleted, by, r.now)
	for _, at := range ways {
		if task := a.Current(); task != nil {
			task.Target = at.state
		}
		if at.thread, at.previous = a.Thread, a.Movement; len(ways) > 1 {
			at.thread, r.automatic = r.freeThread(), true
		}
		r.pending = append(r.pending, at)
	}
}

func (r *run) exits(state int) (ways []arrival) {
	for _, next := range r.model.Next(state) {
		ways = append(ways, arrival{state: next})
	}
	return ways
}

// moveOn completes an activity that the server itself held, with the events of leaving a state.
func (r *run) moveOn(a *Activity, ways []arrival) error {
	if r.from, r.thread, r.automatic = a.State, a.Thread, true; len(ways) > 0 {
		r.to = ways[0].state
	}
	if err := r.event("beforeStateLeave", a.State); err != nil {
		return err
	}
	r.leave(a, Auto, ways...)
	return r.event("afterStateLeave", a.State)
}

func (r *run) freeThread() int {
	thread := 1
	for r.request.InThread(thread) != nil || slices.ContainsFunc(r.pending, func(at arrival) bool { return at.thread == thread }) {
		thread++
	}
	return thread
}

// advance follows every thread until it waits for someone or ends.
func (r *run) advance() error {
	for steps := 0; len(r.pending) > 0; steps++ {
		if steps == maxSteps {
			return refuse(http.StatusInternalServerError, "java.lang.StackOverflowError", "")
		}
		at := r.pending[0]
		r.pending = r.pending[1:]
		if err := r.enter(at); err != nil {
			return err
		}
	}
	if len(r.request.Current()) == 0 {
		if r.request.End = r.now; r.request.Status == Open {
			r.request.Status = Finalized
			if err := r.event("afterProcessFinish", r.request.Number); err != nil {
				return err
			}
		}
	}
	if !r.isNew {
		if err := r.sendData(); err != nil {
			return err
		}
	}
	if r.request.Status != Open {
		return nil
	}
	return r.notify("TPLNEW_TASK", r.outcome.Assignees)
}

func (r *run) sendData() error {
	const fields, facts = 30, 10
	return r.event("beforeSendData", make([]any, fields), make([]any, facts))
}

// notify runs the event that comes before the server's own mail. That mail goes nowhere.
func (r *run) notify(template string, receivers []string) error {
	return r.event("onNotify", []string{r.model.Description}, receivers, template, map[string]any{})
}

func (r *run) enter(at arrival) error {
	state, err := r.state(at.state)
	if err != nil {
		return err
	}
	if err := r.event("beforeStateEntry", state.Sequence); err != nil {
		return err
	}
	r.outcome.State = state
	a := r.open(state, at)
	switch kind := state.Kind; {
	case kind.IsHuman():
		err = r.createTasks(state, a, at)
	case kind == procxml.SubProcess:
		return r.enterSubprocess(state, a)
	case !kind.IsEnd() && !kind.Passes() && kind != procxml.Join:
		r.assign(a, Auto)
	}
	if err == nil {
		err = r.event("afterStateEntry", state.Sequence)
	}
	if err != nil {
		return err
	}
	return r.perform(state, a)
}

// perform does what a state does by itself, once it has been entered.
func (r *run) perform(state *procxml.State, a *Activity) error {
	switch kind := state.Kind; {
	case kind.IsHuman(), kind == procxml.Timer, kind == procxml.Conditional, kind.RunsScript() && state.Deferred:
	case kind.IsEnd():
		r.end(kind, a)
	case kind == procxml.Join:
		r.join(a)
	case kind.Passes():
		r.leave(a, Auto, r.exits(a.State)...)
	case kind == procxml.ExclusiveGateway || kind == procxml.InclusiveGateway:
		ways, err := r.branches(state)
		r.leave(a, Auto, ways...)
		return err
	case kind == procxml.MailTask:
		if send := r.Host.Hooks().Mail; send != nil {
			to := state.Mail.Receiver
			if inField := r.field(to); inField != "" {
				to = inField
			}
			send(script.Mail{To: strings.Split(to, ";"), Subject: state.Mail.Subject, Body: state.Mail.Content})
		}
		return r.moveOn(a, r.exits(a.State))
	case kind.RunsScript():
		return r.serveNow(state, a)
	default:
		return r.unsupported(state)
	}
	return nil
}

func (r *run) createTasks(state *procxml.State, a *Activity, at arrival) error {
	assignees, isGuess, err := r.assignees(state, at)
	if err != nil {
		return err
	}
	for _, assignee := range assignees {
		r.assign(a, assignee)
		a.Current().IsGuess = isGuess
		r.outcome.Assignees = append(r.outcome.Assignees, assignee)
		if err := r.events([]string{"beforeTaskCreate", "afterTaskCreate"}, assignee); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) end(kind procxml.Kind, a *Activity) {
	r.leave(a, Auto)
	if kind != procxml.CancelEnd && kind != procxml.TerminateEnd {
		return
	}
	r.pending = nil
	for _, other := range r.request.Current() {
		other.close(TaskCanceled, Auto, r.now)
	}
	if kind == procxml.CancelEnd {
		r.request.Status = Canceled
	}
}

// join lets a thread through when no other can still arrive.
func (r *run) join(a *Activity) {
	a.End = r.now
	var others []int
	for _, other := range r.request.Current() {
		others = append(others, other.State)
	}
	for _, at := range r.pending {
		others = append(others, at.state)
	}
	if r.reaches(others, a.State) {
		return
	}
	if len(others) == 0 {
		a.Thread = 0
	}
	r.automatic = true
	r.leave(a, Auto, r.exits(a.State)...)
}

func (r *run) reaches(from []int, target int) bool {
	seen := slices.Clone(from)
	for i := 0; i < len(seen); i++ {
		for _, next := range r.model.Next(seen[i]) {
			if !slices.Contains(seen, next) {
				seen = append(seen, next)
			}
		}
	}
	return slices.Contains(seen, target)
}
