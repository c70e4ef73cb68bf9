package bpm

import (
	"context"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// RetryOptions adjusts [Service.Retry].
type RetryOptions struct {
	Branch
	Fields    map[string]string // form fields to correct first
	Comment   string
	AsManager bool // the correction task is someone else's, and the caller manages the process
	// Wait, unless zero, is how long to wait for a task that runs after the move's answer.
	Wait time.Duration
}

// Retry sends a request back from its correction task to the service task that failed, whose
// script then runs again in full. It takes the correction task if that is in a pool.
// If the task is seen to fail again, the error is [fluig.ErrPartial].
//
// A service task without an error event has no correction task, and no API runs it again: see [Service.Skip].
func (s *Service) Retry(ctx context.Context, id int, opts RetryOptions) (Outcome, error) {
	snap, err := s.openSnapshot(ctx, id, "retry")
	if err != nil {
		return Outcome{}, err
	}
	def, err := s.Export(ctx, snap.ProcessID, snap.Version)
	if err != nil {
		return Outcome{}, err
	}
	failures := snap.serviceErrors(snap.history(nil), def)
	step, err := opts.pick(snap.Request, func(s Step) bool { return failures.holding(s.Movement) != nil })
	if err != nil {
		return Outcome{}, err
	}
	failure := failures.holding(step.Movement)
	switch {
	case step.isQuick():
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "request %d is still in state %s, and no API runs a service task again where it stands", id, step.State).
			WithHint("to go on without running its script, use %s", hint.Command("request skip", id).InGo("Service.Skip"))
	case failure == nil:
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "request %d is in %s, and did not get there by the failure of a service task", id, step).
			WithHint("see what holds it: %s", whyCommand(id))
	}
	to := wayBack(waysFrom(def, step.State.Sequence), failure)
	if to == 0 {
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "the diagram has no way from state %s back to service task %s", step.State, failure.State).
			WithHint("see where it can go: %s", whyCommand(id))
	}
	outcome, err := s.Move(ctx, id, MoveOptions{
		SendOptions: SendOptions{To: to, Fields: opts.Fields, Comment: opts.Comment},
		Branch:      Branch{Movement: step.Movement, Holder: opts.Holder}, Take: !opts.AsManager, AsManager: opts.AsManager,
	})
	if err != nil {
		return outcome, err
	}
	return s.followRetry(ctx, outcome, step, def, opts.Wait)
}

func (s *Service) followRetry(ctx context.Context, outcome Outcome, left Step, def *processxml.Definition, wait time.Duration) (Outcome, error) {
	id := outcome.ID
	if wait > 0 {
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		if _, err := s.Wait(waiting, id, WaitOptions{}); err != nil {
			return outcome, fluig.Errorf(fluig.ErrPartial, "the request was sent back, but: %w", err).WithHint("see where it is: %s", whyCommand(id))
		}
	}
	after, err := s.snapshot(ctx, id)
	if err != nil {
		outcome.Warnings = append(outcome.Warnings, "could not check whether the task failed again: "+err.Error())
		return outcome, nil //nolint:nilerr // the move was done
	}
	outcome.Status, outcome.Steps = after.Status, after.Steps
	history := after.history(nil)
	if again := after.serviceErrors(history, def).latest(); again != nil && again.Movement > left.Movement {
		comments, _ := s.comments(ctx, id) // only for the message
		again = after.serviceErrors(after.history(comments), def).latest()
		return outcome, fluig.Errorf(fluig.ErrPartial, "request %d was sent back, and service task %s failed again: %s", id, again.State, again.Message).
			WithHint("fix the cause before the next try")
	}
	ran := func(a Activity) bool { return a.Movement > left.Movement && a.mayBeServiceTask() }
	if !slices.ContainsFunc(history, ran) && !slices.ContainsFunc(after.Steps, Step.isQuick) {
		return outcome, fluig.Errorf(fluig.ErrPartial, "request %d was moved, but a gateway did not send it to the service task", id).WithHint("see where it is: %s", whyCommand(id))
	}
	return outcome, nil
}

// SkipOptions adjusts [Service.Skip].
type SkipOptions struct {
	Branch
	To      int // next state; needed if there are several
	Comment string
}

// Skip pushes a request past a service task or gateway that has failed or stalled. The task's script
// does not run again. The caller must manage the process. A step that may only be queued is refused.
//
// Fluig API: SOAP saveAndSendTask, as manager
func (s *Service) Skip(ctx context.Context, id int, opts SkipOptions) (Outcome, error) {
	snap, err := s.openSnapshot(ctx, id, "skip a step of")
	if err != nil {
		return Outcome{}, err
	}
	step, err := opts.pick(snap.Request, Step.isQuick)
	if err != nil {
		return Outcome{}, err
	}
	if !step.isQuick() {
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "request %d is in %s, which is no service task", id, step).WithHint("see what holds it: %s", whyCommand(id))
	}
	if !step.isStalled(time.Now()) {
		comments, err := s.comments(ctx, id)
		if err != nil {
			return Outcome{}, err
		}
		if comments[step.Movement] == "" {
			return Outcome{}, fluig.Errorf(fluig.ErrRefused, "request %d reached state %s under %d minutes ago, so the server may still run it", id, step.State, int(stalledAfter.Minutes())).
				WithHint("wait for it: %s", hint.Command("request wait", id).InGo("Service.Wait"))
		}
	}
	return s.Move(ctx, id, MoveOptions{SendOptions: SendOptions{To: opts.To, Comment: opts.Comment}, Branch: Branch{Movement: step.Movement}, AsManager: true})
}
