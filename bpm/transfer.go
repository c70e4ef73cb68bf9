package bpm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// TransferOptions says whose task to transfer. The zero value takes the only person who holds one.
type TransferOptions struct {
	Branch // its Holder may be a login
	// WithRequester also makes the receiver the requester, if the holder is that now.
	WithRequester bool
}

// Transfer hands a person's open tasks in one request to another user, named by code or login.
// The receiver must satisfy the assignment of the state. Fluig answers OK even when nothing moved,
// so the request is read back, and a task that stayed is [fluig.ErrRefused].
//
// Fluig API: POST /api/public/2.0/tasks/transfer
func (s *Service) Transfer(ctx context.Context, id int, to string, opts TransferOptions) (Outcome, error) {
	receiver, err := s.receiver(ctx, to)
	if err != nil {
		return Outcome{}, err
	}
	if _, err := s.toCodes(ctx, &opts.Holder); err != nil {
		return Outcome{}, err
	}
	return s.transfer(ctx, id, receiver, opts)
}

func (s *Service) receiver(ctx context.Context, name string) (User, error) {
	if user := (User{Code: name}); user.IsPool() || user.IsSystem() {
		return User{}, fluig.Errorf(fluig.ErrInvalid, "a task can only be handed to a person: no API is known that puts one in a pool")
	}
	person, err := s.FindUser(ctx, name)
	if err == nil && !person.Active {
		err = fluig.Errorf(fluig.ErrRefused, "%s is inactive, and could not act on a task", person.user())
	}
	return person.user(), err
}

// transfer is one request's change of hands.
type transfer struct {
	*Service
	before        snapshot
	from, to      User
	steps         []Step // all those of from: the route cannot name a branch
	withRequester bool
}

func (s *Service) transfer(ctx context.Context, id int, to User, opts TransferOptions) (Outcome, error) {
	before, err := s.openSnapshot(ctx, id, "transfer")
	if err != nil {
		return Outcome{}, err
	}
	t := transfer{Service: s, before: before, to: to}
	if t.from, err = opts.pickHolder(before.Request); err != nil {
		return Outcome{}, err
	}
	if t.from.Code == to.Code {
		return Outcome{}, fluig.Errorf(fluig.ErrRefused, "the task of request %d is already with %s", id, to)
	}
	t.steps = slices.DeleteFunc(slices.Clone(before.Steps), func(step Step) bool { return step.Assignee.Code != t.from.Code })
	t.withRequester = opts.WithRequester && before.Requester.Code == t.from.Code
	if err := s.client.Propose(ctx, t.change()); err != nil {
		return Outcome{}, err
	}
	report, sendErr := t.send(ctx)
	after, err := s.settle(ctx, "transferring", id, sendErr, func(after snapshot) bool { return t.moved(after) > 0 || t.changedRequester(after) })
	switch {
	case errors.Is(err, fluig.ErrNotDone):
		return Outcome{}, t.explain(ctx, fluig.ErrRefused, "the task stayed with "+t.from.String(), report)
	case err != nil:
		return Outcome{}, err
	case t.moved(after) == 0:
		return Outcome{}, t.explain(ctx, fluig.ErrPartial, fmt.Sprintf("%s is now the requester, but the task stayed with %s", to, t.from), report)
	case t.moved(after) < len(t.steps):
		return Outcome{}, t.explain(ctx, fluig.ErrPartial, fmt.Sprintf("only %d of the %d tasks went to %s", t.moved(after), len(t.steps), to), report)
	}
	outcome := after.outcome(sendErr)
	if t.withRequester && !t.changedRequester(after) {
		outcome.Warnings = append(outcome.Warnings, "the requester is still "+after.Requester.String())
	}
	return outcome, nil
}

// pickHolder returns the only person among the steps that b names.
func (b Branch) pickHolder(r Request) (User, error) {
	var holders []User
	for _, step := range r.Steps {
		if b.matches(step) && step.Assignee.isPerson() && !slices.Contains(holders, step.Assignee) {
			holders = append(holders, step.Assignee)
		}
	}
	switch {
	case len(holders) == 1:
		return holders[0], nil
	case len(holders) > 1:
		return User{}, fluig.Errorf(fluig.ErrInvalid, "request %d is with several people: %s", r.ID, joinText(holders, ", ")).
			WithHint("name one with %s", hint.Arg("holder").InGo("Branch.Holder"))
	}
	step, err := b.pickThread(r)
	if err != nil {
		return User{}, err
	}
	return User{}, fluig.Errorf(fluig.ErrRefused, "request %d is in %s, and only a person's task can be transferred", r.ID, step).
		WithHint("see the ways out: %s", whyCommand(r.ID))
}

func (t transfer) change() fluig.Change {
	change := fluig.Change{Action: "transfer", Kind: fluig.KindRequest, ID: strconv.Itoa(t.before.ID),
		Details: map[string]any{"process": t.before.ProcessID, "from": joinText(t.steps, "; "), "to": t.to.String()}}
	if len(t.steps) > 1 {
		change.Warnings = append(change.Warnings, "Fluig transfers all the tasks that one person has in a request")
	}
	if t.withRequester {
		change.Warnings = append(change.Warnings, fmt.Sprintf("%s also becomes the requester, instead of %s", t.to, t.from))
	}
	return change
}

// send gives every member, because the default of an absent one is unknown. The report is localised text.
func (t transfer) send(ctx context.Context) (report string, err error) {
	var answer struct{ Content any }
	err = t.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: "/api/public/2.0/tasks/transfer", Accept: "*/*", JSON: map[string]any{
		"userFrom": t.from.Code, "userTo": t.to.Code, "transferPendingWorkflow": true, "transferOpenWorkflow": t.withRequester,
		"instanceIdInitial": t.before.ID, "instanceIdFinal": t.before.ID, "documentIdInitial": 0, "documentIdFinal": 0,
		"transferActiveDocuments": false, "transferMyDocumentsInApproval": false, "transferApprovers": false,
		"transferApprovals": false, "transferDocumentSecurity": false,
	}}, &answer)
	report, _ = answer.Content.(string)
	return servertext.Clean(report), err
}

// moved counts the steps that left the holder and reached the receiver, who may already have completed them.
func (t transfer) moved(after snapshot) (count int) {
	for _, step := range t.steps {
		has := func(user User, statuses ...TaskStatus) bool {
			return slices.ContainsFunc(after.tasks, func(task Task) bool {
				return task.Movement == step.Movement && task.Assignee.Code == user.Code && slices.Contains(statuses, task.Status)
			})
		}
		if !has(t.from, TaskOpen) && has(t.to, TaskOpen, TaskCompleted, TaskPendingConsensus) {
			count++
		}
	}
	return count
}

func (t transfer) changedRequester(after snapshot) bool {
	return t.withRequester && after.Requester.Code == t.to.Code
}

// explain adds the assignment of the state, which is the usual reason and which the report may not give.
func (t transfer) explain(ctx context.Context, code fluig.Code, what, report string) error {
	def, _ := t.Export(ctx, t.before.ProcessID, t.before.Version) // not every user may
	state := t.steps[0].State
	assignment := assignmentOf(def, state.Sequence)
	message := fmt.Sprintf("request %d: %s", t.before.ID, what)
	if assignment.Mechanism != "" {
		message += fmt.Sprintf("; state %s is assigned by %s", state, assignment)
	}
	if report != "" {
		message += "; Fluig reports: " + strings.TrimSuffix(report, ".")
	}
	failure, move := fluig.Errorf(code, "%s", message), hint.Command("request move", t.before.ID, "--as-manager").InGo("Service.Move with AsManager")
	switch {
	case goesToRequester(def, assignment) && !t.withRequester && t.before.Requester.Code == t.from.Code:
		return failure.WithHint("this state goes to the requester, so add %s", hint.Arg("with-requester").InGo("TransferOptions.WithRequester"))
	case assignment.User != "" || assignment.BaseActivity != "":
		return failure.WithHint("Fluig does not transfer a task that the diagram gives to one person; a manager of the process can complete it: %s", move)
	case assignment.FormField != "":
		return failure.WithHint("first put %s in the form field %s", t.to.Code, assignment.FormField)
	}
	return failure.WithHint("the receiver must be one of those that the state can be assigned to, and a script of the process may refuse a transfer")
}
