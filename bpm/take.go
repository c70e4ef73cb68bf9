package bpm

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

const takeWarning = "the task is taken from its pool, and no API can put it back"

// Branch picks one of a request's current steps. Parallel branches and joint activities
// have several. The zero value picks the only step that the caller can act on.
type Branch struct {
	From     int    // state that the request must be in
	Thread   int    // number of the parallel branch
	Movement int    // movementSequence
	Holder   string // code of the current assignee
}

func (b Branch) matches(s Step) bool {
	return (b.From == 0 || b.From == s.State.Sequence) && (b.Thread == 0 || b.Thread == s.Thread) &&
		(b.Movement == 0 || b.Movement == s.Movement) && (b.Holder == "" || b.Holder == s.Assignee.Code)
}

// pick returns the step that b names. Among several, it prefers the only eligible one.
func (b Branch) pick(r Request, eligible func(Step) bool) (Step, error) {
	steps := slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return !b.matches(s) })
	if slices.ContainsFunc(steps, eligible) {
		steps = slices.DeleteFunc(steps, func(s Step) bool { return !eligible(s) })
	}
	switch {
	case len(r.Steps) == 0:
		return Step{}, fluig.Errorf(fluig.ErrRefused, "request %d has no open task", r.ID)
	case len(steps) == 0:
		return Step{}, fluig.Errorf(fluig.ErrConflict, "request %d is not at the step given; it is in %s", r.ID, joinText(r.Steps, "; "))
	case len(steps) > 1 && steps[0].Movement == steps[len(steps)-1].Movement:
		return Step{}, fluig.Errorf(fluig.ErrInvalid, "request %d is in a joint activity: %s", r.ID, joinText(steps, "; ")).
			WithHint("name the holder of the task as assignee in %s", hint.Command("request move-rest", r.ID).InGo("Branch.Holder"))
	case len(steps) > 1:
		return Step{}, fluig.Errorf(fluig.ErrInvalid, "request %d has several open tasks: %s", r.ID, joinText(steps, "; ")).
			WithHint("choose one with %s or %s", hint.Arg("thread").InGo("Branch.Thread"), hint.Arg("from-state").InGo("Branch.From"))
	}
	return steps[0], nil
}

// Take assigns a pool's task to the caller, who must be a member. No API can return it to the pool.
//
// Fluig API: SOAP takeProcessTask
func (s *Service) Take(ctx context.Context, id int, branch Branch) (Outcome, error) {
	before, err := s.openSnapshot(ctx, id, "take")
	if err != nil {
		return Outcome{}, err
	}
	step, err := branch.pick(before.Request, func(s Step) bool { return s.Assignee.IsPool() })
	if err != nil {
		return Outcome{}, err
	}
	if !step.Assignee.IsPool() {
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "request %d is in %s; only a task in a pool can be taken", id, step)
	}
	change := fluig.Change{Action: "take", Kind: fluig.KindRequest, ID: strconv.Itoa(id), Warnings: []string{takeWarning},
		Details: map[string]any{"process": before.ProcessID, "from": step.String()}}
	if err := s.client.Propose(ctx, change); err != nil {
		return Outcome{}, err
	}
	_, outcome, err := s.take(ctx, id, step)
	return outcome, err
}

func (s *Service) take(ctx context.Context, id int, step Step) (snapshot, Outcome, error) {
	me, err := s.client.Identity(ctx)
	if err != nil {
		return snapshot{}, Outcome{}, err
	}
	sendErr := s.sendForOK(ctx, "takeProcessTask", asCaller(), soap.Value("processInstanceId", id), soap.Value("threadSequence", step.Thread))
	after, err := s.settle(ctx, "taking", id, sendErr, func(after snapshot) bool {
		return slices.ContainsFunc(after.tasks, func(t Task) bool {
			return t.Movement == step.Movement && t.Assignee.Code == me.Code && t.Status != TaskTransferred
		})
	})
	if err != nil {
		return snapshot{}, Outcome{}, err
	}
	return after, after.outcome(sendErr), nil
}

// Cancel closes an open request permanently. Only its requester or a manager of the process may;
// being an administrator is not enough.
//
// Fluig API: SOAP cancelInstance
func (s *Service) Cancel(ctx context.Context, id int, reason string) (Outcome, error) {
	if strings.TrimSpace(reason) == "" {
		return Outcome{}, fluig.Errorf(fluig.ErrInvalid, "canceling a request needs a reason")
	}
	before, err := s.openSnapshot(ctx, id, "cancel")
	if err != nil {
		return Outcome{}, err
	}
	change := fluig.Change{Action: "cancel", Kind: fluig.KindRequest, ID: strconv.Itoa(id), Warnings: []string{"a canceled request cannot be reopened"},
		Details: map[string]any{"process": before.ProcessID, "requester": before.Requester.String(), "from": joinText(before.Steps, "; "), "reason": reason}}
	if err := s.client.Propose(ctx, change); err != nil {
		return Outcome{}, err
	}
	sendErr := s.sendForOK(ctx, "cancelInstance", soap.Value("processInstanceId", id), asCaller(), soap.Value("cancelText", reason))
	after, err := s.settle(ctx, "canceling", id, sendErr, func(after snapshot) bool { return after.Status == RequestCanceled })
	if err != nil {
		return Outcome{}, err
	}
	return after.outcome(sendErr), nil
}
