package bpm

import (
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const serviceTask = "TASK_SERVICE"

// ServiceError is a failed run of a service task.
type ServiceError struct {
	State    StateRef   `json:"state"`
	Movement int        `json:"movementSequence"`
	Message  string     `json:"message"`
	Since    fluig.Time `json:"startDate"`
	// holds is the movement in which the failure left the request.
	holds int
}

// serviceErrors are failed runs, newest first.
type serviceErrors []*ServiceError

func (all serviceErrors) latest() *ServiceError {
	if len(all) == 0 {
		return nil
	}
	return all[0]
}

// holding returns the failure that left the request in a movement, or nil.
func (all serviceErrors) holding(movement int) *ServiceError {
	if i := slices.IndexFunc(all, func(e *ServiceError) bool { return e.holds == movement }); i >= 0 {
		return all[i]
	}
	return nil
}

// serviceErrors does not read the messages, because they are localised and a success leaves one
// too. A service task failed if it has a message and still waits, or if it left by its error event.
// def may be nil.
func (snap snapshot) serviceErrors(history []Activity, def *processxml.Definition) (found serviceErrors) {
	const errorEvent = "INTERMEDIATE_EVENT_ERROR"
	for i, a := range slices.Backward(history) {
		if !a.mayBeServiceTask() {
			continue
		}
		failure := &ServiceError{State: a.State, Movement: a.Movement, Message: servertext.Clean(a.Comment), Since: a.Start, holds: a.Movement}
		if a.Active && a.Comment != "" {
			found = append(found, failure)
			continue
		}
		later := slices.DeleteFunc(slices.Clone(history[i+1:]), func(b Activity) bool { return b.Thread != a.Thread })
		caught := slices.ContainsFunc(snap.tasks, func(t Task) bool { return t.Movement == a.Movement && t.State.BPMNType == errorEvent })
		if len(later) > 0 && !a.Active {
			caught = caught || later[0].State.BPMNType == errorEvent || isErrorPath(def, a.State.Sequence, later[0].State.Sequence)
		}
		if !caught {
			continue
		}
		if next := slices.IndexFunc(later, func(b Activity) bool { return len(b.Assignees) > 0 && !b.Assignees[0].IsSystem() }); next >= 0 {
			failure.holds = later[next].Movement
		}
		found = append(found, failure)
	}
	return found
}

// mayBeServiceTask goes by the type when there is one: timers, gateways and subprocesses belong to the system too.
func (a Activity) mayBeServiceTask() bool {
	return a.State.BPMNType == serviceTask || (a.State.BPMNType == "" && slices.ContainsFunc(a.Assignees, User.IsSystem))
}

// isErrorPath reports whether a service task leads to a state only through its error event. Fluig
// records no movement on that event, so the model is the only way to tell a failure from a success.
func isErrorPath(def *processxml.Definition, task, next int) bool {
	if def == nil {
		return false
	}
	byError := false
	for _, link := range def.Links {
		if link.To != next {
			continue
		}
		if link.From == task {
			return false
		}
		from, _ := def.State(link.From)
		byError = byError || from.AttachedTo == task
	}
	return byError
}
