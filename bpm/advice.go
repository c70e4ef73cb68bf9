package bpm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Advice is one way to get a request moving.
type Advice struct {
	Text string
	// Command holds the words after "fluig". USER, DATE and STATE stand for what a person must choose.
	Command []string
}

// String gives the text and then the command.
func (a Advice) String() string { return a.Text + ": " + a.CommandLine() }

var plainWord = lazy.Regexp(`^[\pL\pN_.:@/=-]+$`)

// CommandLine returns the command as a shell takes it.
func (a Advice) CommandLine() string {
	line := "fluig"
	for _, word := range a.Command {
		if !plainWord().MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}

// situation is all that is known about one step. failure and def may be nil.
type situation struct {
	StepDiagnosis
	request Request
	failure *ServiceError
	def     *processxml.Definition
}

func (s situation) verdict() string {
	id, where := s.request.ID, "in state "+s.State.String()+since(" since ", s.Since)
	switch s.Cause {
	case CauseNoStep:
		return fmt.Sprintf("Request %d is stuck: %s", id, s.problem())
	case CauseOverdue:
		return fmt.Sprintf("Request %d is overdue %s, with %s%s.", id, where, s.Assignee, since("; it was due on ", s.Deadline))
	case CauseInPool:
		return fmt.Sprintf("Request %d waits %s for a member of %s to take it.", id, where, s.Assignee)
	case CauseWithUser:
		return fmt.Sprintf("Request %d waits %s for %s.", id, where, s.Assignee)
	case CauseAutomatic:
		return fmt.Sprintf("Request %d waits %s, which the server performs by itself.", id, where)
	default:
		return fmt.Sprintf("Request %d is stuck %s: %s", id, where, s.problem())
	}
}

func (s situation) problem() string {
	switch s.Cause {
	case CauseServiceError:
		message := cmp.Or(s.failure.Message, "its message was not read.")
		if s.failure.Movement == s.Movement {
			return "this service task failed: " + message
		}
		return fmt.Sprintf("service task %s failed: %s", s.failure.State, message)
	case CauseStalled:
		return "the server does this step in seconds, and does not try again after a failure."
	case CauseInactiveAssignee:
		return fmt.Sprintf("its assignee, %s, is inactive.", s.Assignee)
	case CauseEmptyPool:
		return fmt.Sprintf("%s has no active member to take it.", s.Assignee)
	case CauseNoStep:
		return "it is open, but the server shows no current step."
	default:
		return "it is past its deadline" + since(" of ", s.Deadline) + "."
	}
}

// on builds a command on this request and, if the command takes one, this branch.
func (s situation) on(verb string, more ...string) []string {
	words := []string{"request", verb, strconv.Itoa(s.request.ID)}
	if s.Thread != 0 && verb != "error-log" {
		words = append(words, "--thread", strconv.Itoa(s.Thread))
	}
	if (verb == "move" || verb == "skip") && s.needsDestination() {
		words = append(words, "--to", "STATE")
	}
	return append(words, more...)
}

// advice lists the ways out, the usual one first.
func (s situation) advice() []Advice {
	asManager := Advice{"A manager of the process can complete the task instead", s.on("move", "--as-manager")}
	act := Advice{"The assignee can move it", s.on("move")}
	if s.Assignee.IsPool() {
		act = Advice{"A member of the pool can take and move it", s.on("move", "--take")}
	}
	switch s.Cause {
	case CauseServiceError:
		return s.adviseOnFailure(act)
	case CauseStalled:
		return []Advice{
			{"Check whether the step did its work; a script of the next state may have failed. A manager of the process can then push the request on, without running the step again", s.on("skip")},
			{"The engine's log may have the cause", s.on("error-log")},
		}
	case CauseInactiveAssignee:
		return s.adviseOnLeaver(asManager)
	case CauseEmptyPool:
		source, team := teamOf(s.Assignee.Code)
		return []Advice{{"Add an active user to that " + source.noun, []string{source.noun, "add", team, "USER"}}, asManager}
	case CauseOverdue:
		return []Advice{{"Remind " + s.Assignee.String() + ". If the date no longer holds, set a new one", s.on("deadline", "--due", "DATE")}, act}
	case CauseInPool, CauseWithUser:
		return []Advice{act}
	case CauseAutomatic:
		return []Advice{{"Wait. If it has been too long, read the engine's log", s.on("error-log")}}
	default:
		return []Advice{{"Read the engine's log", s.on("error-log")}}
	}
}

func (s situation) adviseOnFailure(act Advice) []Advice {
	fix := fmt.Sprintf("Fix the cause of the error in script servicetask%d of version %d", s.failure.State.Sequence, s.request.Version)
	switch {
	case s.failure.Movement == s.Movement:
		return []Advice{{fix + ". No API runs a service task again where it stands. If the server has no attempts left, " +
			"do its work by other means; a manager of the process can then skip it", s.on("skip")}}
	case s.def != nil && wayBack(s.Next, s.failure) == 0:
		act.Text = fix + ". The diagram has no way back to that task. " + act.Text
		return []Advice{act}
	}
	return []Advice{{fix + ", then run that task again", s.on("retry")}}
}

// wayBack returns the state to move to so that a failed task runs again: the task, or a gateway before it. It is 0 if there is none.
func wayBack(ways []Way, failure *ServiceError) (to int) {
	for _, way := range ways {
		if way.State.Sequence == failure.State.Sequence && (to == 0 || way.Via == 0) {
			to = cmp.Or(way.Via, way.State.Sequence)
		}
	}
	return to
}

func (s situation) adviseOnLeaver(asManager Advice) []Advice {
	transfer := Advice{"Hand the task to someone else", s.on("transfer", "--to", "USER")}
	switch assignment := assignmentOf(s.def, s.State.Sequence); {
	case goesToRequester(s.def, assignment) && s.request.Requester.Code == s.Assignee.Code:
		return []Advice{{"This state goes to the requester, so hand over the request with its task", append(transfer.Command, "--with-requester")}, asManager}
	case assignment.User != "" || assignment.BaseActivity != "":
		asManager.Text = "Fluig does not transfer a task that the diagram gives to one person. " + asManager.Text
		return []Advice{asManager, {"An administrator can activate that user again", []string{"user", "activate", cmp.Or(s.Assignee.Login, s.Assignee.Code)}}}
	case assignment.FormField != "":
		transfer.Text = fmt.Sprintf("Put the new user's code in the form field %s, then hand the task to them", assignment.FormField)
	}
	return []Advice{transfer, asManager}
}

func assignmentOf(def *processxml.Definition, sequence int) processxml.Assignment {
	if def == nil {
		return processxml.Assignment{}
	}
	state, _ := def.State(sequence)
	return state.Assignment
}

// goesToRequester reports an assignment to whoever performed the start.
func goesToRequester(def *processxml.Definition, a processxml.Assignment) bool {
	return def != nil && slices.ContainsFunc(def.States, func(s processxml.State) bool {
		return s.Kind == processxml.KindStart && strconv.Itoa(s.Sequence) == a.BaseActivity
	})
}
