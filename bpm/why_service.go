package bpm

import (
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// ServiceError is a failed run of a service task.
type ServiceError struct {
	State    StateRef   `json:"state"`
	Movement int        `json:"movementSequence"`
	Message  string     `json:"message"`
	Since    fluig.Time `json:"startDate"`
	// holds is the movement in which the failure left the request.
	holds int
}

// lastServiceError goes by the shape of the history, as messages are localised and a success leaves
// one too: a service task failed if it has a message and still waits, or if it left by an error event.
func (snap snapshot) lastServiceError(history []Activity) *ServiceError {
	const errorEvent = "INTERMEDIATE_EVENT_ERROR"
	for i, a := range slices.Backward(history) {
		// Timers, gateways and subprocesses belong to the system too, and may carry a message.
		if a.State.BPMNType != "TASK_SERVICE" && (a.State.BPMNType != "" || !slices.ContainsFunc(a.Assignees, User.IsSystem)) {
			continue
		}
		failure := &ServiceError{State: a.State, Movement: a.Movement, Message: servertext.Clean(a.Comment), Since: a.Start, holds: a.Movement}
		if a.Active && a.Comment != "" {
			return failure
		}
		later := slices.DeleteFunc(slices.Clone(history[i+1:]), func(b Activity) bool { return b.Thread != a.Thread })
		caught := slices.ContainsFunc(snap.tasks, func(t Task) bool { return t.Movement == a.Movement && t.State.BPMNType == errorEvent })
		if !caught && (len(later) == 0 || later[0].State.BPMNType != errorEvent) {
			continue
		}
		if next := slices.IndexFunc(later, func(b Activity) bool { return len(b.Assignees) > 0 && !b.Assignees[0].IsSystem() }); next >= 0 {
			failure.holds = later[next].Movement
		}
		return failure
	}
	return nil
}
