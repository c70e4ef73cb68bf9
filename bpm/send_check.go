package bpm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

func assigneeOption() hint.Name { return hint.Arg("assignee").InGo("SendOptions.Assignees") }

// isOutage reports a failure that may pass, and so must not turn a check off.
// Any other failure of a check's own read may be a right that the write does not need.
func isOutage(err error) bool {
	return slices.Contains([]fluig.Code{fluig.ErrNetwork, fluig.ErrTimeout, fluig.ErrCanceled, fluig.ErrUnavailable}, fluig.CodeOf(err))
}

// isDryRun reports a client that will not send the write, so that reads which only describe it are worth their time.
func (s *Service) isDryRun() bool { return s.client.Config().ReadOnly }

// checkStart gives the fields of opts the form's spelling, and finds where the request would go.
func (s *Service) checkStart(ctx context.Context, processID string, opts *SendOptions) (to target, warnings []string, err error) {
	checksFields := len(opts.Fields) > 0 && !opts.Unchecked
	needsTarget := !opts.SaveOnly && (len(opts.Assignees) > 0 || s.isDryRun())
	if !checksFields && !needsTarget {
		return to, nil, nil
	}
	versions, err := s.Versions(ctx, processID)
	inUse := versions.InUse()
	switch {
	case isOutage(err):
		return to, nil, err
	case inUse.Number == 0 && checksFields:
		return to, []string{"the process cannot be read, so the fields were not checked; Fluig drops a field that the form lacks"}, nil
	case inUse.Number == 0:
		return to, nil, nil
	case checksFields && inUse.FormID == 0:
		return to, nil, fluig.Errorf(fluig.ErrInvalid, "process %s has no form, so it takes no fields", processID).
			WithHint("leave them out, or send them anyway with %s", hint.Arg("unchecked").InGo("SendOptions.Unchecked"))
	case checksFields:
		if opts.Fields, warnings, err = form.New(s.client).CheckCells(ctx, inUse.FormID, opts.Fields, nil); err != nil {
			return to, nil, err
		}
	}
	if !needsTarget {
		return to, warnings, nil
	}
	next := opts.To
	if next == 0 && s.isDryRun() {
		next = s.firstState(ctx, processID, inUse.Number)
	}
	if to, err = s.target(ctx, processID, inUse.Number, next); err == nil {
		err = to.checkOptions(*opts)
	}
	return to, warnings, err
}

// firstState returns the only state after the start, or 0. Not every user may export a process.
func (s *Service) firstState(ctx context.Context, processID string, version int) (first int) {
	def, err := s.Export(ctx, processID, version)
	if err != nil {
		return 0
	}
	for _, link := range def.Links {
		if from, _ := def.State(link.From); from.Kind == processxml.KindStart && first != 0 {
			return 0
		} else if from.Kind == processxml.KindStart {
			first = link.To
		}
	}
	return first
}

// checkFields gives the fields the form's spelling, and reads the card that they go into.
func (m *move) checkFields(ctx context.Context) error {
	if len(m.Fields) == 0 || m.Unchecked || m.before.CardID == 0 {
		return m.readCard(ctx)
	}
	card, err := m.editCard(ctx, m.before.Request, nil)
	if err != nil {
		return err
	}
	m.Fields, m.warnings, err = form.New(m.client).CheckCells(ctx, m.before.FormID, m.Fields, card.before)
	m.card = cardEdit{card.before, m.Fields}
	return err
}

// checkTarget finds where the request would go, if an option depends on that or a person will see it.
func (m *move) checkTarget(ctx context.Context) (err error) {
	if m.SaveOnly || (len(m.Assignees) == 0 && m.SubprocessTo == 0 && !m.isDryRun()) {
		return nil
	}
	next := m.To
	if next == 0 {
		ways, err := m.destinations(ctx, m.before.Request, m.step.Thread)
		if isOutage(err) {
			return err
		}
		forward := ways
		if len(ways) > 1 {
			forward = m.forward(ctx, ways)
		}
		if len(forward) > 1 && m.isDryRun() { // the server would refuse the move
			return m.wrongDestination(ways)
		}
		if len(forward) == 1 {
			next = forward[0].Sequence
		}
	}
	if m.to, err = m.target(ctx, m.before.ProcessID, m.before.Version, next); err != nil {
		return err
	}
	m.to.inBranch = len(m.before.Steps) > 1
	return m.to.checkOptions(m.SendOptions)
}

// target is the state that a start or move goes to. The zero value is an unknown one.
type target struct {
	StateRef
	ends     bool
	mayEndAt []StateRef // through gateways alone
	inBranch bool       // the request has other open tasks
}

func (s *Service) target(ctx context.Context, processID string, version, sequence int) (target, error) {
	if sequence == 0 {
		return target{}, nil
	}
	states, err := s.States(ctx, processID, version, StateListOptions{})
	if isOutage(err) {
		return target{}, err
	}
	to := target{StateRef: StateRef{Sequence: sequence}}
	for reached, i := []int{sequence}, 0; i < len(reached); i++ {
		at := slices.IndexFunc(states, func(state State) bool { return state.Sequence == reached[i] })
		if at < 0 {
			continue
		}
		state := states[at]
		ends := state.Type == "END" || strings.HasPrefix(state.BPMNType, "END_EVENT")
		if i == 0 {
			to.Name, to.ends = state.Name, ends
		} else if ends {
			to.mayEndAt = append(to.mayEndAt, StateRef{Sequence: state.Sequence, Name: state.Name})
		}
		for _, next := range state.Targets {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return to, nil
}

// checkOptions refuses the options that Fluig would drop without a word.
func (t target) checkOptions(o SendOptions) error {
	switch {
	case t.ends && len(o.Assignees) > 0:
		return fluig.Errorf(fluig.ErrInvalid, "the next state is %s, an end, so no task would go to %s", t.StateRef, joinText(o.Assignees, ", ")).
			WithHint("to hand the task over, use %s; to end the request, leave out %s", hint.Command("request transfer").InGo("Service.Transfer"), assigneeOption())
	case t.ends && o.SubprocessTo != 0:
		return fluig.Errorf(fluig.ErrInvalid, "the next state is %s, an end, so no subprocess would start", t.StateRef).WithHint("leave out the subprocess state")
	}
	return nil
}

// describe adds the target to what a person reviews.
func (t target) describe(change *fluig.Change) {
	if t.Sequence == 0 {
		return
	}
	change.Details["target"] = "state " + t.String()
	switch {
	case t.ends && t.inBranch:
		change.Warnings = append(change.Warnings, "this goes to an end while other tasks are open, and may end the whole request")
	case t.ends:
		change.Details["endsRequest"] = true
		change.Warnings = append(change.Warnings, "this ends the request, which cannot be reopened")
	case len(t.mayEndAt) > 0:
		change.Warnings = append(change.Warnings, "the gateway may end the request, at state "+joinText(t.mayEndAt, " or "))
	}
}

// droppedAssignees warns when a gateway or a script gave the request to nobody who was named.
func droppedAssignees(o SendOptions, outcome Outcome) []string {
	holds := func(step Step) bool {
		return step.Assignee.IsSystem() || slices.Contains(o.Assignees, step.Assignee.Code)
	}
	if len(o.Assignees) == 0 || slices.ContainsFunc(outcome.Steps, holds) {
		return nil
	}
	return []string{fmt.Sprintf("no open task of the request is with %s, who was named as assignee", joinText(o.Assignees, " or "))}
}
