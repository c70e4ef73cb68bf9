package bpm

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// SetDeadline changes when an open task is due. No API changes the deadline of a request as a whole.
//
// Fluig API: SOAP setDueDate
func (s *Service) SetDeadline(ctx context.Context, id int, due time.Time, branch Branch) (Outcome, error) {
	if due = due.Truncate(time.Second); due.IsZero() {
		return Outcome{}, fluig.Errorf(fluig.ErrInvalid, "the new deadline is missing")
	}
	if _, err := s.toCodes(ctx, &branch.Holder); err != nil {
		return Outcome{}, err
	}
	before, err := s.openSnapshot(ctx, id, "change the deadline of")
	if err != nil {
		return Outcome{}, err
	}
	step, err := branch.pick(before.Request, Step.isForPeople)
	switch {
	case err != nil:
		return Outcome{}, err
	case !step.isForPeople():
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "request %d is in state %s, which the server performs by itself", id, step.State)
	case step.Deadline.Equal(due):
		return before.outcome(nil), nil
	}
	// current returns the same task in a later reading.
	current := func(snap snapshot) (Task, bool) {
		i := slices.IndexFunc(snap.tasks, func(t Task) bool {
			return t.Movement == step.Movement && t.Assignee.Code == step.Assignee.Code && t.Status != TaskTransferred
		})
		if i < 0 {
			return Task{}, false
		}
		return snap.tasks[i], true
	}
	change := deadlineChange(before.Request, step, due)
	if err := s.client.ProposeIfUnchanged(ctx, change, func(ctx context.Context) (bool, error) {
		now, err := s.snapshot(ctx, id)
		task, _ := current(now)
		return task.Status == TaskOpen && task.Deadline.Equal(step.Deadline.Time), err
	}); err != nil {
		return Outcome{}, err
	}
	said, sendErr := s.sendDeadline(ctx, id, step, due.In(step.Since.Location()))
	after, err := s.settle(ctx, "changing the deadline of", id, sendErr, func(after snapshot) bool {
		task, found := current(after)
		return found && !task.Deadline.Equal(step.Deadline.Time)
	})
	switch task, _ := current(after); {
	case errors.Is(err, fluig.ErrNotDone):
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "the deadline of request %d did not change; Fluig says: %s", id, said)
	case err != nil:
		return Outcome{}, err
	case !task.Deadline.Equal(due):
		return Outcome{}, fluig.Errorf(fluig.ErrPartial, "request %d is now due%s, not%s", id, since(" on ", task.Deadline), since(" on ", fluig.Time{Time: due})).
			WithHint("the server may read the date in another time zone than it shows; shift it by the difference")
	}
	outcome := after.outcome(sendErr)
	outcome.Warnings = append(outcome.Warnings, change.Warnings...)
	return outcome, nil
}

func (s Step) isForPeople() bool { return s.Assignee.isPerson() || s.Assignee.IsPool() }

func deadlineChange(r Request, step Step, due time.Time) fluig.Change {
	change := fluig.Change{Action: "reschedule", Kind: fluig.KindRequest, ID: strconv.Itoa(r.ID), Details: map[string]any{"process": r.ProcessID, "at": step.String()},
		Before: "no deadline\n", After: since("due on ", fluig.Time{Time: due}) + "\n"}
	if !step.Deadline.IsZero() {
		change.Before = since("due on ", step.Deadline) + "\n"
	}
	if due.Before(time.Now()) {
		change.Warnings = []string{"the new deadline is in the past, so the task is overdue"}
	}
	return change
}

// sendDeadline returns a sentence that has the same shape after a success and a failure. due is on the server's clock.
func (s *Service) sendDeadline(ctx context.Context, id int, step Step, due time.Time) (said string, err error) {
	var answer struct {
		Result string `xml:"result"`
	}
	hour, minute, second := due.Clock()
	err = s.engine(ctx, fluig.Write, "setDueDate", &answer, soap.Value("processInstanceId", id), soap.Value("userId", step.Assignee.Code),
		soap.Value("threadSequence", step.Thread), soap.Value("newDueDate", due.Format(time.DateOnly)), soap.Value("timeInSecods", hour*3600+minute*60+second))
	return servertext.Clean(answer.Result), err
}
