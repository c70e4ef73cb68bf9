package bpm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
)

// Cause is why a request is where it is. Values are stable.
type Cause string

// The causes. With the first five, a request does not move until someone acts.
const (
	CauseServiceError     Cause = "service_error"
	CauseStalled          Cause = "stalled" // a step that the server does in seconds is still open, and is never tried again
	CauseInactiveAssignee Cause = "inactive_assignee"
	CauseEmptyPool        Cause = "empty_pool"
	CauseNoStep           Cause = "no_step" // open, but in no state
	CauseOverdue          Cause = "overdue"
	CauseInPool           Cause = "in_pool"
	CauseWithUser         Cause = "with_user"
	CauseAutomatic        Cause = "automatic" // a timer, a signal, a subprocess, a join or a deferred service task
	CauseFinished         Cause = "finished"
	CauseCanceled         Cause = "canceled"
)

// IsStuck reports a cause with which a request does not move until someone repairs something.
func (c Cause) IsStuck() bool { return c.rank() >= 0 && c.rank() <= CauseNoStep.rank() }

func (c Cause) rank() int {
	return slices.Index([]Cause{CauseServiceError, CauseStalled, CauseInactiveAssignee, CauseEmptyPool, CauseNoStep, CauseOverdue, CauseInPool, CauseWithUser, CauseAutomatic}, c)
}

// stalledAfter is far longer than the seconds that a deferred service task waits for the server's job.
const stalledAfter = 15 * time.Minute

// isQuick reports a step that the server does in seconds. Timers, signals, joins and subprocesses may wait for any time.
func (s Step) isQuick() bool {
	quick := []string{"TASK_SERVICE", "TASK_SCRIPT", "TASK_MAIL", "TASK_BUSINESS_RULE", "GATEWAY_EXCLUSIVE", "GATEWAY_INCLUSIVE"}
	return (s.Assignee.IsSystem() || s.Assignee.Code == "") && slices.Contains(quick, s.State.BPMNType)
}

func (s Step) isStalled(now time.Time) bool {
	return s.Assignee.IsSystem() && s.isQuick() && !s.Since.IsZero() && now.Sub(s.Since.Time) > stalledAfter
}

// judge sets the delay and the cause. failure is the one that left the request in this step, if any.
func (s *StepDiagnosis) judge(failure *ServiceError, now time.Time) {
	if !s.Deadline.IsZero() && now.After(s.Deadline.Time) {
		s.LateMinutes = int(now.Sub(s.Deadline.Time).Minutes())
	}
	s.Cause = s.cause(failure, now)
}

func (s StepDiagnosis) cause(failure *ServiceError, now time.Time) Cause {
	nobody := s.People != nil && s.People.Active == 0
	switch {
	case failure != nil:
		return CauseServiceError
	case s.isStalled(now):
		return CauseStalled
	case s.Assignee.Code == "" || s.Assignee.IsSystem():
		return CauseAutomatic
	case nobody && s.Assignee.IsPool():
		return CauseEmptyPool
	case nobody:
		return CauseInactiveAssignee
	case s.SLA == SLAExpired || s.LateMinutes > 0:
		return CauseOverdue
	case s.Assignee.IsPool():
		return CauseInPool
	}
	return CauseWithUser
}

func (d *Diagnosis) writeVerdict(r Request, failures serviceErrors, def *processxml.Definition) {
	switch {
	case d.Status == RequestCanceled:
		d.Cause, d.Verdict = CauseCanceled, fmt.Sprintf("Request %d is not stuck: it was canceled%s.", d.ID, since(" on ", r.End))
	case d.Status != RequestOpen:
		d.Cause, d.Verdict = CauseFinished, fmt.Sprintf("Request %d is not stuck: it finished%s.", d.ID, since(" on ", r.End))
	default:
		worst := StepDiagnosis{Cause: CauseNoStep}
		if len(d.Steps) > 0 {
			worst = slices.MinFunc(d.Steps, func(a, b StepDiagnosis) int { return a.Cause.rank() - b.Cause.rank() })
		}
		s := situation{worst, r, failures.holding(worst.Movement), def}
		d.Cause, d.Verdict, d.Advice = worst.Cause, s.verdict(), s.advice()
		d.NextStep = joinText(d.Advice, "\n")
	}
}

// needsDestination reports several ways forward. The branches of one gateway are one way.
func (s StepDiagnosis) needsDestination() bool {
	forward := map[int]bool{}
	for _, way := range s.Next {
		if !way.Return {
			forward[cmp.Or(way.Via, way.State.Sequence)] = true
		}
	}
	return len(forward) > 1
}

func since(words string, t fluig.Time) string {
	if t.IsZero() {
		return ""
	}
	return words + t.In(period.Zone()).Format("2006-01-02 15:04")
}
