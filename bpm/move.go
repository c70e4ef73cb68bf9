package bpm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// cardLocks bounds the lock files that moves leave behind.
const cardLocks = 256

// MoveOptions says which task to complete, and how.
type MoveOptions struct {
	SendOptions
	Branch
	// Take first takes the task if it is in a pool.
	Take bool
	// AsManager moves someone else's task, as manager of the process.
	AsManager bool
}

// Move completes a task. Fields that opts does not name keep their values, as do child rows: the
// card is read and sent back whole. If someone changes the card meanwhile, the result is
// [fluig.ErrConflict]. The move is sent once, and proved by reading the request back.
// When an assignee must be chosen, nothing moves and the error's cause is a [*ChoiceError].
//
// The task of another person is moved as that person's substitute, which the server may refuse.
// The form's inputFields and validateForm events run.
//
// Fluig API: POST /process-management/api/v2/requests/{id}/move, or SOAP saveAndSendTask or saveAndSendTaskByReplacement
func (s *Service) Move(ctx context.Context, id int, opts MoveOptions) (outcome Outcome, err error) {
	m := move{Service: s, MoveOptions: opts}
	if m.SendOptions, err = s.prepare(ctx, opts.SendOptions); err != nil {
		return Outcome{}, err
	}
	// Without the lock, moves in two branches would each send back the other's old values.
	unlock, err := s.client.Lock(ctx, "request-card-"+strconv.Itoa(id%cardLocks))
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()
	if err := m.plan(ctx, id); err != nil {
		return Outcome{}, err
	}
	if err := s.client.ProposeIfUnchanged(ctx, m.change(), m.isUnchanged); err != nil {
		return Outcome{}, err
	}
	if !m.takes() {
		return m.run(ctx)
	}
	if m.before, _, err = s.take(ctx, id, m.step); err != nil {
		return Outcome{}, err
	}
	m.step.Assignee = User{Code: m.me}
	if err = m.readCard(ctx); err == nil { // taking runs scripts, which may write to the card
		outcome, err = m.run(ctx)
	}
	if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.Code != fluig.ErrUnknownOutcome {
		err = fluig.Errorf(fluig.ErrPartial, "the task of request %d is now yours, but was not moved: %w", id, err).WithHint("%s", hint.Of(err))
	}
	return outcome, err
}

// move is one call of [Service.Move].
type move struct {
	*Service
	MoveOptions
	me             string
	before         snapshot
	step           Step
	to             target
	card           cardEdit
	lastAttachment int
	warnings       []string
}

// bySOAP adds the moves that only SOAP is known to do: a manager's and a substitute's.
// SOAP cannot name a holder or a subprocess state, and does not take OAuth keys.
func (m *move) bySOAP() bool {
	switch {
	case m.SendOptions.bySOAP():
		return true
	case m.SubprocessTo != 0, m.client.Config().OAuth != fluig.OAuthKeys{}, m.Holder != "" && !m.step.Assignee.IsSystem():
		return false
	}
	return m.AsManager || m.asSubstitute()
}

func (m *move) asSubstitute() bool {
	return !m.AsManager && !m.step.Assignee.IsPool() && m.step.Assignee.Code != m.me
}

// needsCard reports a move that could lose fields, or could not set them, without the whole card.
func (m *move) needsCard() bool {
	return len(m.Fields) > 0 || m.SendOptions.bySOAP() || (m.bySOAP() && !m.AsManager)
}

// sendsCard is true whenever the card could be read, because the form's events see only what is
// sent. The exception is a manager's SOAP move without fields, which is known to work with no card.
func (m *move) sendsCard() bool {
	return m.needsCard() || (len(m.card.before) > 0 && !m.bySOAP())
}

func (m *move) takes() bool { return m.MoveOptions.Take && m.step.Assignee.IsPool() }

func (m *move) plan(ctx context.Context, id int) error {
	me, err := m.client.Identity(ctx)
	if err != nil {
		return err
	}
	m.me = me.Code
	if m.before, err = m.openSnapshot(ctx, id, "move"); err != nil {
		return err
	}
	if m.step, err = m.pick(m.before.Request, m.isForCaller); err != nil {
		return err
	}
	if err := m.checkHolder(); err != nil {
		return err
	}
	if err := m.checkDestination(ctx); err != nil {
		return err
	}
	if err := m.checkTarget(ctx); err != nil {
		return err
	}
	if len(m.Files) > 0 {
		attachments, err := m.Attachments(ctx, id)
		if err != nil {
			return err
		}
		for _, a := range attachments {
			m.lastAttachment = max(m.lastAttachment, a.Sequence)
		}
	}
	return m.checkFields(ctx)
}

// isForCaller picks among several steps.
func (m *move) isForCaller(step Step) bool {
	return m.AsManager || step.Assignee.Code == m.me || (step.Assignee.IsPool() && m.MoveOptions.Take)
}

// checkHolder refuses a task that no person holds. Whether the caller may act for a person is for the server to judge.
func (m *move) checkHolder() error {
	id, step := m.before.ID, m.step
	switch {
	case m.isForCaller(step):
	case step.Assignee.IsPool():
		return fluig.Errorf(fluig.ErrRefused, "request %d waits in state %s for a member of %s to take it", id, step.State, step.Assignee).
			WithHint("add %s to take the task and move it", hint.Arg("take").InGo("MoveOptions.Take"))
	case step.Assignee.IsSystem() || step.Assignee.Code == "":
		return fluig.Errorf(fluig.ErrRefused, "request %d is in state %s, which the server performs by itself", id, step.State).
			WithHint("see whether it is stuck: %s. If it is, a manager of the process can add %s", hint.Command("request why", id).InGo("Service.Why"), asManagerOption())
	}
	return nil
}

func asManagerOption() hint.Name { return hint.Arg("as-manager").InGo("MoveOptions.AsManager") }

func (m *move) readCard(ctx context.Context) (err error) {
	m.card, err = m.editCard(ctx, m.before.Request, m.Fields)
	unreadable := []fluig.Code{fluig.ErrForbidden, fluig.ErrRefused, fluig.ErrNotFound, fluig.ErrBadAnswer}
	if m.needsCard() || !slices.Contains(unreadable, fluig.CodeOf(err)) {
		return err
	}
	m.warnings = []string{"the card could not be read, so the move carries no fields: " + err.Error()}
	return nil
}

// isUnchanged compares what the move would overwrite. REST names the movement, so the server
// refuses a task that is over. SOAP does not, and would complete the next one.
func (m *move) isUnchanged(ctx context.Context) (bool, error) {
	if m.takes() { // the card is read again after a take
		return true, nil
	}
	request := m.before.Request
	if m.bySOAP() {
		now, err := m.snapshot(ctx, request.ID)
		if err != nil || !slices.ContainsFunc(now.Steps, m.isOwnStep) {
			return false, err
		}
	}
	if !m.sendsCard() {
		return true, nil
	}
	now, err := m.editCard(ctx, request, m.Fields)
	return maps.Equal(now.before, m.card.before), err
}

func (m *move) isOwnStep(s Step) bool {
	return s.Movement == m.step.Movement && s.Assignee.Code == m.step.Assignee.Code
}

func (m *move) change() fluig.Change {
	change := m.SendOptions.change("move", fluig.KindRequest, strconv.Itoa(m.before.ID))
	change.Details["process"], change.Details["from"] = m.before.ProcessID, m.step.String()
	change.Details["movement"] = m.step.Movement // tells this task from a later one in the same state
	m.to.describe(&change)
	if m.AsManager {
		change.Details["asManager"] = true
	}
	if m.takes() {
		change.Warnings = append(change.Warnings, takeWarning)
	}
	if m.step.isQuick() && m.step.State.BPMNType == serviceTask {
		change.Warnings = append(change.Warnings, fmt.Sprintf("this skips service task %s: its script is not run again, so whatever it did not finish stays undone", m.step.State))
	}
	if m.asSubstitute() {
		change.Warnings = append(change.Warnings, "the task is with "+m.step.Assignee.String()+", so the server must accept you as a substitute")
	}
	change.Warnings = append(change.Warnings, m.warnings...)
	m.card.describe(&change)
	return change
}

func (m *move) run(ctx context.Context) (Outcome, error) {
	answer, sendErr := m.transmit(ctx)
	if errors.Is(sendErr, fluig.ErrUnknownOutcome) && m.SaveOnly {
		return Outcome{}, fluig.Errorf(fluig.ErrUnknownOutcome, "saving request %d: %w", m.before.ID, sendErr).WithHint("look at its card and attachments before sending it again")
	}
	after, err := m.settle(ctx, "moving", m.before.ID, sendErr, func(after snapshot) bool {
		if m.SaveOnly {
			return sendErr == nil
		}
		return m.completed(after)
	})
	switch {
	case errors.Is(err, fluig.ErrNotDone) && answer.ToShowPossibleAssignees:
		return Outcome{}, answer.choice()
	case err != nil:
		return Outcome{}, m.explain(ctx, err)
	}
	outcome := after.outcome(sendErr)
	outcome.Warnings = slices.Concat(outcome.Warnings, m.warnings, droppedAssignees(m.SendOptions, outcome))
	if len(m.Fields) > 0 || (m.bySOAP() && len(m.card.before) > 0) {
		if card, err := m.wholeCard(ctx, after.Request); err != nil {
			outcome.Warnings = append(outcome.Warnings, "the card could not be read back: "+err.Error())
		} else {
			outcome.Warnings = append(outcome.Warnings, m.card.differences(card)...)
		}
	}
	outcome.Warnings = append(outcome.Warnings, m.missingFiles(ctx, after.ID, m.Files, m.lastAttachment)...)
	return outcome, nil
}

func (m *move) transmit(ctx context.Context) (sendAnswer, error) {
	id := m.before.ID
	var card map[string]string
	if m.sendsCard() {
		card = m.card.whole()
	}
	if m.bySOAP() {
		operation, user, last := "saveAndSendTask", asCaller(), []soap.Part{soap.Value("threadSequence", m.step.Thread)}
		if m.asSubstitute() {
			operation, user = "saveAndSendTaskByReplacement", soap.Value("userId", m.step.Assignee.Code)
			last = append(last, soap.Value("replacementId", soap.UserCode))
		}
		shared := m.soapParts(user, filesPart(m.Files, id, m.lastAttachment), card, m.AsManager)
		return m.sendSOAP(ctx, operation, slices.Concat([]soap.Part{soap.Value("processInstanceId", id)}, shared, last)...)
	}
	// With the movement named, a request that arrives late cannot complete the next task by mistake.
	body := m.body(card)
	body.Movement, body.Holder, body.AsManager = m.step.Movement, m.step.Assignee.Code, m.AsManager
	return m.sendREST(ctx, requestPath(id)+"/move", body)
}

// completed does not count a task that was canceled or handed to someone else meanwhile.
func (m *move) completed(after snapshot) bool {
	if slices.ContainsFunc(after.Steps, m.isOwnStep) {
		return false
	}
	return m.step.Assignee.Code == "" || slices.ContainsFunc(after.tasks, func(t Task) bool {
		return t.Movement == m.step.Movement && (t.Status == TaskCompleted || t.Status == TaskPendingConsensus) &&
			(m.AsManager || t.Assignee.Code == m.step.Assignee.Code || t.Assignee.Code == m.me)
	})
}

// explain adds to a refusal the facts that the server does not give.
func (m *move) explain(ctx context.Context, err error) error {
	if errors.Is(err, fluig.ErrNotFound) { // the request exists, so this is about the task
		return fluig.Errorf(fluig.ErrRefused, "request %d has no task of yours in state %s: %w (sent as %s)", m.before.ID, m.step.State, err, m.caller(ctx)).
			WithHint("see who holds it now: %s", hint.Command("request why", m.before.ID).InGo("Service.Why"))
	}
	err = m.explainAttachmentRules(ctx, err, m.before.ProcessID, m.before.Version, m.step.State.Sequence)
	failed, _ := errors.AsType[*fluig.Error](err)
	if failed == nil || failed.Code != fluig.ErrRefused || failed.Hint != "" {
		return err
	}
	if m.asSubstitute() { // the text is localised, so it cannot tell a missing right from a script's refusal
		return fluig.Errorf(fluig.ErrRefused, "request %d is in %s, and the server refused the move by a substitute: %w", m.before.ID, m.step, err).
			WithHint("a substitute must be registered for today; a manager of the process can add %s", asManagerOption())
	}
	ways, _ := m.destinations(ctx, m.before.Request, m.step.Thread) // only for the hint
	if !m.SaveOnly && len(ways) > 0 && !slices.ContainsFunc(ways, m.goesTo) && (m.To != 0 || len(ways) > 1) {
		failed.Hint = "from state " + m.step.State.String() + " it can go to: " + joinText(ways, ", ")
	}
	return err
}
