package bpm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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

func (c Cause) rank() int {
	return slices.Index([]Cause{CauseServiceError, CauseStalled, CauseInactiveAssignee, CauseEmptyPool, CauseOverdue, CauseInPool, CauseWithUser, CauseAutomatic}, c)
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

func (s StepDiagnosis) cause(failure *ServiceError, now time.Time) Cause {
	nobody := s.People != nil && s.People.Active == 0
	switch {
	case failure != nil && failure.holds == s.Movement:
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

func (d *Diagnosis) writeVerdict(end fluig.Time) {
	switch {
	case d.Status == RequestCanceled:
		d.Cause, d.Verdict = CauseCanceled, fmt.Sprintf("Request %d is not stuck: it was canceled%s.", d.ID, since(" on ", end))
	case d.Status != RequestOpen:
		d.Cause, d.Verdict = CauseFinished, fmt.Sprintf("Request %d is not stuck: it finished%s.", d.ID, since(" on ", end))
	case len(d.Steps) == 0:
		d.Cause, d.Verdict = CauseNoStep, fmt.Sprintf("Request %d is stuck: it is open, but the server shows no current step.", d.ID)
		d.NextStep = fmt.Sprintf("Read the engine's log: fluig request error-log %d", d.ID)
	default:
		worst := slices.MinFunc(d.Steps, func(a, b StepDiagnosis) int { return a.Cause.rank() - b.Cause.rank() })
		var situation string
		situation, d.NextStep = d.advise(worst)
		d.Cause, d.Verdict = worst.Cause, fmt.Sprintf("Request %d %s", d.ID, situation)
	}
}

func (d *Diagnosis) advise(s StepDiagnosis) (situation, next string) {
	where := "in state " + s.State.String() + since(" since ", s.Since)
	branch := fmt.Sprint(d.ID)
	if s.Thread != 0 {
		branch += fmt.Sprint(" --thread ", s.Thread)
	}
	if s.needsDestination() {
		branch += " --to STATE"
	}
	asManager := "a manager of the process can move it: fluig request move " + branch + " --as-manager"
	act := "The assignee can move it: fluig request move " + branch
	if s.Assignee.IsPool() {
		act = "A member of the pool can take and move it: fluig request move " + branch + " --take"
	}
	switch s.Cause {
	case CauseServiceError:
		failed, message := d.ServiceError.State, cmp.Or(d.ServiceError.Message, "its message could not be read.")
		fix := fmt.Sprintf("Fix the cause of the error in script servicetask%d of version %d. ", failed.Sequence, d.Version)
		if failed.Sequence == s.State.Sequence {
			return fmt.Sprintf("is stuck %s: this service task failed: %s", where, message),
				fix + "Then run the task again from the portal. To skip it, " + asManager
		}
		back := fmt.Sprintf("fluig request move %s --to %d", strings.TrimSuffix(branch, " --to STATE"), failed.Sequence)
		if s.Assignee.IsPool() {
			back += " --take"
		}
		return fmt.Sprintf("is stuck %s: service task %s failed: %s", where, failed, message), fix + "Then send the request back to that task: " + back
	case CauseStalled:
		return fmt.Sprintf("is stuck %s: the server does this step in seconds, and does not try again after a failure.", where),
			fmt.Sprintf("A script of the next state may have failed; read the engine's log: fluig request error-log %d. After fixing the cause, %s", d.ID, asManager)
	case CauseInactiveAssignee:
		return fmt.Sprintf("is stuck %s: its assignee, %s, is inactive.", where, s.Assignee),
			"Transfer the task in the portal or reactivate the user, or " + asManager
	case CauseEmptyPool:
		return fmt.Sprintf("is stuck %s: %s has no active member to take it.", where, s.Assignee), "Add an active user to that group or role, or " + asManager
	case CauseOverdue:
		return fmt.Sprintf("is overdue %s, with %s%s.", where, s.Assignee, since("; it was due on ", s.Deadline)), act
	case CauseInPool:
		return fmt.Sprintf("waits %s for a member of %s to take it.", where, s.Assignee), act
	case CauseWithUser:
		return fmt.Sprintf("waits %s for %s.", where, s.Assignee), act
	}
	return fmt.Sprintf("waits %s, which the server performs by itself.", where),
		fmt.Sprintf("Wait. If it has been too long, read the engine's log: fluig request error-log %d", d.ID)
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
