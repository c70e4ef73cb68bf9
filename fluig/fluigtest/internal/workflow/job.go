package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// serviceDelay is how long a deferred service task waits for the server's job.
const serviceDelay = 20 * time.Second

func isAutomatic(link procxml.Link) bool { return link.IsAutomatic }

// dueAt returns when a job of the server next acts on an activity. It is zero if none will.
func (e Engine) dueAt(request *Request, a *Activity) time.Time {
	model := e.VersionOf(request, a.Version).Model()
	switch state := model.State(a.State); {
	case a.Stuck:
	case state.Kind == procxml.Timer || state.Kind == procxml.Conditional:
		return state.Schedule.After(cmp.Or(a.Tried, a.Start).In(Zone()))
	case state.Kind.RunsScript() && state.Deferred && a.Attempts > 0:
		return a.Tried.Add(cmp.Or(state.RetryEvery, time.Minute))
	case state.Kind.RunsScript() && state.Deferred && e.Prompt:
		return a.Start
	case state.Kind.RunsScript() && state.Deferred:
		return a.Start.Add(serviceDelay)
	case state.Kind.IsHuman() && model.Exit(a.State, isAutomatic) != 0:
		return a.Deadline
	}
	return time.Time{}
}

// nextJob returns the activity of a request whose job comes first, or nil.
func (e Engine) nextJob(request *Request) (next *Activity, at time.Time) {
	for _, a := range request.Current() {
		if due := e.dueAt(request, a); !due.IsZero() && (next == nil || due.Before(at)) {
			next, at = a, due
		}
	}
	return next, at
}

func (e Engine) schedule(request *Request) {
	if a, _ := e.nextJob(request); a != nil && !slices.Contains(e.Deferred, request.Number) {
		e.Deferred = append(slices.Clip(e.Deferred), request.Number)
	}
}

// NextJob returns when the server next has something to do. It is zero if it never will.
func (e Engine) NextJob() (first time.Time) {
	for _, number := range e.Deferred {
		request, _ := e.Request(number) // requests are never removed
		if a, at := e.nextJob(request); a != nil && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	return first
}

// RunJobs runs the service tasks, timers and deadlines that are due. It returns why any of them is now stuck.
func (e Engine) RunJobs() (stuck []error) {
	for i, runs := 0, 0; i < len(e.Deferred); {
		request, _ := e.Request(e.Deferred[i])
		switch a, at := e.nextJob(request); {
		case a == nil:
			e.Deferred, runs = slices.Delete(slices.Clone(e.Deferred), i, i+1), 0
		case at.After(e.Host.Now()) || runs == maxSteps: // a loop of service tasks goes on at the next call
			i, runs = i+1, 0
		default:
			runs++
			if err := e.runJob(request, a); err != nil {
				request = request.Clone()
				request.Activities[a.Movement-1].Stuck = true
				e.Put(request)
				stuck = append(stuck, err)
			}
		}
	}
	return stuck
}

func (e Engine) runJob(request *Request, waiting *Activity) error {
	state, move := e.StateOf(request, waiting), Move{User: Auto, Guess: e.Prompt}
	if state.Kind == procxml.Conditional {
		move.User = lastMover(request)
	}
	var failure error // of the service task's own script
	_, err := e.transact(request, move, func(r *run) error {
		a, ways := r.own(waiting), r.exits(waiting.State)
		switch {
		case state.Kind.RunsScript():
			if failure = r.serve(state, a); failure != nil {
				return failure
			}
		case state.Kind == procxml.Conditional:
			holds, err := r.ask("intermediateconditional" + strconv.Itoa(a.State))
			if a.Tried = r.now; holds != true || err != nil {
				return onlyFatal(err)
			}
		case state.Kind.IsHuman():
			ways = []arrival{{state: r.model.Exit(a.State, isAutomatic)}}
		}
		if err := r.moveOn(a, ways); err != nil {
			return err
		}
		return r.advance()
	})
	if failure == nil || script.IsFatal(failure) {
		return err
	}
	_, err = e.transact(request, move, func(r *run) error { return r.failAttempt(state, r.own(waiting), failure) })
	return err
}

func onlyFatal(err error) error {
	if script.IsFatal(err) {
		return err
	}
	return nil
}

func lastMover(request *Request) string {
	for _, a := range slices.Backward(request.Activities) {
		if task := a.Current(); task != nil && task.CompletedBy != "" && task.CompletedBy != Auto {
			return task.CompletedBy
		}
	}
	return request.Requester
}

// serve runs the script of a service, script or business rule task.
func (r *run) serve(state *procxml.State, a *Activity) error {
	r.from, r.thread = a.State, a.Thread
	if next := r.model.Next(a.State); len(next) > 0 {
		r.to = next[0]
	}
	var previous any
	if a.Attempts > 0 && r.request.Failure != nil {
		previous = r.request.Failure.Message
	}
	for _, s := range r.version.Scripts {
		if kind, found := strings.CutSuffix(s.Event, "task"+strconv.Itoa(state.Sequence)); found && kind != "" {
			return r.event(s.Event, a.Attempts+1, previous)
		}
	}
	return nil
}

// serveNow runs a task inside the move. Unless the diagram says that it is immediate, a failure leaves the request there.
func (r *run) serveNow(state *procxml.State, a *Activity) error {
	err := r.serve(state, a)
	switch {
	case err == nil:
		return r.moveOn(a, r.exits(a.State))
	case state.Immediate || state.Kind == procxml.ScriptTask || script.IsFatal(err):
		return err
	}
	a.Current().Observation = "Falha na execução do serviço. Erro: " + err.Error()
	r.leaveByError(a, err.Error())
	return nil
}

// failAttempt records a failure, after its own transaction was rolled back.
func (r *run) failAttempt(state *procxml.State, a *Activity, failure error) error {
	a.Attempts, a.Tried = a.Attempts+1, r.now
	message := failure.Error()
	if cause, ok := errors.AsType[*script.Error](failure); ok {
		message += fmt.Sprintf(" (#%d)", cause.Line)
	}
	note := fmt.Sprintf("Atividade de serviço executada com falha: Tentativa: %d - Erro %s - Tempo de Execução 0 s", a.Attempts, message)
	a.Current().Observation = strings.TrimPrefix(a.Current().Observation+"\n"+note, "\n")
	if a.Attempts < state.Attempts {
		r.request.Failure = &Failure{State: a.State, Message: message, At: r.now}
		return nil
	}
	if r.leaveByError(a, message); a.Active() {
		a.Stuck = true
		return nil
	}
	return r.advance()
}

// leaveByError follows the task's error event, if it has one. The event itself makes no movement.
func (r *run) leaveByError(a *Activity, message string) {
	r.request.Failure = &Failure{State: a.State, Message: message, At: r.now}
	if event := r.model.ErrorEvent(a.State); event != nil {
		a.Failed, r.automatic = true, true
		r.leave(a, Auto, r.exits(event.Sequence)...)
	}
}
