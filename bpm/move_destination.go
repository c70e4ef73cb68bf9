package bpm

import (
	"context"
	"errors"
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// checkDestination lists the next states when none was chosen. It also refuses a wrong one before
// a take, which cannot be undone, and in a dry run. Otherwise the server decides.
func (m *move) checkDestination(ctx context.Context) error {
	if m.SaveOnly && m.To == 0 {
		m.To = m.step.State.Sequence
	}
	needed := m.takes() || (m.To == 0 && m.bySOAP())
	if m.SaveOnly || (!needed && !m.client.Config().ReadOnly) {
		return nil
	}
	ways, err := m.destinations(ctx, m.before.Request, m.step.Thread)
	if m.To == 0 && len(ways) > 1 && m.bySOAP() && !m.SendOptions.bySOAP() {
		ways = m.forwardOnly(ctx, ways)
	}
	switch {
	case !needed && errors.Is(err, fluig.ErrUnsupported):
	case err != nil:
		return err
	case m.To == 0 && len(ways) == 1:
		m.To = ways[0].Sequence
	case len(ways) > 0 && !slices.ContainsFunc(ways, m.goesTo) && (m.To != 0 || m.bySOAP()):
		return m.wrongDestination(ways)
	}
	return nil
}

// forwardOnly returns the single way forward, which a REST move would choose by itself. Otherwise it returns ways.
func (m *move) forwardOnly(ctx context.Context, ways []StateRef) []StateRef {
	if forward := m.forward(ctx, ways); len(forward) == 1 {
		return forward
	}
	return ways
}

// forward leaves out the return flows. It returns nothing if the definition cannot be read.
func (m *move) forward(ctx context.Context, ways []StateRef) []StateRef {
	def, err := m.Export(ctx, m.before.ProcessID, m.before.Version)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(ways), func(way StateRef) bool {
		return !slices.ContainsFunc(def.Links, func(l processxml.Link) bool { return l.From == m.step.State.Sequence && l.To == way.Sequence })
	})
}

func (m *move) goesTo(way StateRef) bool { return way.Sequence == m.To }

func (m *move) wrongDestination(ways []StateRef) error {
	return fluig.Errorf(fluig.ErrInvalid, "from state %s, request %d can go to: %s", m.step.State, m.before.ID, joinText(ways, ", ")).
		WithHint("give one of these numbers as %s", hint.Arg("to").InGo("SendOptions.To"))
}
