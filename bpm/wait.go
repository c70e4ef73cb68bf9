package bpm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

const (
	firstWaitPause = 100 * time.Millisecond
	maxFailedReads = 5 // in a row
)

// WaitOptions says what [Service.Wait] waits for. The zero value waits for the service tasks and
// gateways that the server runs by itself, often some seconds after it has answered a move.
type WaitOptions struct {
	// States waits until the request is in one of these states, or has passed one since a person last moved it.
	States []int
	// End waits until the request is finished. With States, whichever comes first ends the wait.
	End bool
	// Interval is the longest pause between two reads; 3 seconds if zero.
	Interval time.Duration
}

// Wait reads a request again and again until it is where opts asks, or ctx ends. It only reads,
// and outlasts a short outage. With any error but a failed first read, the outcome says where the request was last seen.
//
// The error is [fluig.ErrRefused] if the request can no longer get there: it was canceled, it ended
// elsewhere or, with zero options, a service task failed for good or has stalled. A service task
// that left by its error event is a warning, because the process has a path for that.
//
// Fluig API: GET /process-management/api/v2/requests/{id} and .../tasks
func (s *Service) Wait(ctx context.Context, id int, opts WaitOptions) (Outcome, error) {
	snap, err := s.snapshot(ctx, id)
	if err != nil {
		return Outcome{}, err
	}
	w := waiter{Service: s, WaitOptions: opts, snap: snap, since: snap.lastMoveByPerson()}
	if err := w.checkStates(ctx); err != nil {
		return Outcome{}, err
	}
	err = w.poll(ctx)
	outcome := w.snap.outcome(nil)
	if err == nil {
		outcome.Warnings = w.caughtFailure(ctx)
	}
	return outcome, err
}

// waiter is one call of [Service.Wait].
type waiter struct {
	*Service
	WaitOptions
	snap  snapshot
	since int // movements up to this one came before the wait
}

func (snap snapshot) lastMoveByPerson() (movement int) {
	for _, t := range snap.tasks {
		if t.Status == TaskCompleted && !t.Assignee.IsSystem() {
			movement = max(movement, t.Movement)
		}
	}
	return movement
}

// checkStates refuses a mistyped state, which would be waited for in vain.
func (w *waiter) checkStates(ctx context.Context) error {
	if len(w.WaitOptions.States) == 0 || w.hasReachedState() {
		return nil
	}
	states, _ := w.Service.States(ctx, w.snap.ProcessID, w.snap.Version, StateListOptions{}) // not every user may list them
	for _, wanted := range w.WaitOptions.States {
		if len(states) > 0 && !slices.ContainsFunc(states, func(s State) bool { return s.Sequence == wanted }) {
			return fluig.Errorf(fluig.ErrInvalid, "%s has no state %d", versionName(w.snap.ProcessID, w.snap.Version), wanted)
		}
	}
	return nil
}

func (w *waiter) poll(ctx context.Context) error {
	longest := cmp.Or(w.Interval, 3*time.Second)
	for pause, failed := min(firstWaitPause, longest), 0; ; pause = min(2*pause, longest) {
		if over, err := w.isOver(ctx); over {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
		snap, err := w.snapshot(ctx, w.snap.ID)
		switch {
		case err == nil:
			w.snap, failed = snap, 0
		case ctx.Err() != nil:
			return fluig.Errorf(fluig.CodeOf(ctx.Err()), "stopped waiting for request %d, which is still in %s", w.snap.ID, joinText(w.snap.Steps, "; ")).
				WithHint("see what holds it: %s", whyCommand(w.snap.ID))
		case failed == maxFailedReads || !isOutage(err):
			return err
		default:
			failed++
		}
	}
}

func whyCommand(id int) hint.Name { return hint.Command("request why", id).InGo("Service.Why") }

func (w *waiter) hasReachedState() bool {
	wanted := w.WaitOptions.States
	return slices.ContainsFunc(w.snap.Steps, func(s Step) bool { return slices.Contains(wanted, s.State.Sequence) }) ||
		slices.ContainsFunc(w.snap.activities, func(a Activity) bool { return a.Movement > w.since && slices.Contains(wanted, a.State.Sequence) })
}

func (w *waiter) isOver(ctx context.Context) (bool, error) {
	r, forServer := w.snap.Request, len(w.WaitOptions.States) == 0 && !w.End
	switch {
	case w.hasReachedState(), r.Status == RequestFinalized && w.End, r.Status != RequestOpen && forServer:
		return true, nil
	case r.Status != RequestOpen:
		return true, fluig.Errorf(fluig.ErrRefused, "request %d is %s, so it will not get where it was waited for", r.ID, strings.ToLower(string(r.Status)))
	case !forServer:
		return false, nil
	}
	running := slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return !s.isQuick() })
	if len(running) == 0 {
		return len(r.Steps) > 0, nil // the two reads of a snapshot can miss a step that is just changing
	}
	err := w.stuckAmong(ctx, running)
	return err != nil, err
}

// stuckAmong reports a step that the server will not finish. A read that fails only makes the wait longer.
func (w *waiter) stuckAmong(ctx context.Context, running []Step) error {
	comments, _ := w.comments(ctx, w.snap.ID)
	failures := w.snap.serviceErrors(w.snap.history(comments), nil)
	for _, step := range running {
		var problem string
		switch failure, stalled := failures.holding(step.Movement), step.isStalled(time.Now()); {
		case failure != nil && (stalled || w.isTriedOnce(ctx, step)):
			problem = "failed: " + failure.Message
		case stalled:
			problem = "should take seconds, and has been open" + since(" since ", step.Since)
		default:
			continue
		}
		return fluig.Errorf(fluig.ErrRefused, "request %d is stuck: state %s %s", w.snap.ID, step.State, problem).WithHint("see what to do: %s", whyCommand(w.snap.ID))
	}
	return nil
}

func (w *waiter) isTriedOnce(ctx context.Context, step Step) bool {
	states, _ := w.Service.States(ctx, w.snap.ProcessID, w.snap.Version, StateListOptions{Sequence: step.State.Sequence})
	return len(states) == 1 && states[0].Attempts <= 1
}

// caughtFailure warns of a service task that left by its error event since a person last moved the request.
func (w *waiter) caughtFailure(ctx context.Context) []string {
	if !slices.ContainsFunc(w.snap.activities, func(a Activity) bool { return a.Movement > w.since && a.mayBeServiceTask() && !a.Active }) {
		return nil
	}
	var def *processxml.Definition
	comments, err := w.comments(ctx, w.snap.ID)
	if err == nil {
		def, err = w.Export(ctx, w.snap.ProcessID, w.snap.Version)
	}
	if failure := w.snap.serviceErrors(w.snap.history(comments), def).latest(); failure != nil && failure.Movement > w.since {
		return []string{fmt.Sprintf("service task %s failed: %s", failure.State, failure.Message)}
	}
	if err != nil {
		return []string{"could not check whether a service task left by its error event: " + err.Error()}
	}
	return nil
}
