package explore

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// nowhere stands for the target of a gateway at which nothing holds.
const nowhere = 0

const evaluationsPerGateway = 600

func (x *explorer) isTaken(from, to int) bool {
	return !slices.ContainsFunc(x.process.Version.Model().Links, func(link procxml.Link) bool {
		return link.From == from && (link.To == to || to == nowhere) && !x.Coverage.Links[link.Sequence]
	})
}

// aimAtLinks looks at the gateways and service tasks that a move passed, for their other links.
func (m *move) aimAtLinks(v variant, after *situation) {
	passed := after.request.Activities
	if m.from.request != nil {
		passed = passed[len(m.from.request.Activities)-1:]
	}
	model := m.process.Version.Model()
	for _, a := range passed {
		state := model.State(a.State)
		if event := model.ErrorEvent(a.State); event != nil && !m.isTaken(event.Sequence, nowhere) && m.isNew(fmt.Sprint("outage ", a.State)) {
			outage := v.with(nil)
			outage.Outage = true
			m.urgent = append(m.urgent, outage)
		}
		if len(state.Conditions) > 0 && !m.action.isWait {
			m.solve(v, state, after.request, after.card, false)
		}
	}
}

// solve queues values for each way out of a gateway. With all, it takes also the ways that are not new.
func (m *move) solve(v variant, gateway *procxml.State, request *workflow.Request, card map[string]string, all bool) {
	if !m.isNew(fmt.Sprint("gateway ", gateway.Sequence, all)) || !all && m.isTaken(gateway.Sequence, nowhere) && m.varied[fmt.Sprint("gateway ", gateway.Sequence)] {
		return
	}
	m.varied[fmt.Sprint("gateway ", gateway.Sequence)] = true
	if request == nil {
		request = &workflow.Request{ProcessID: m.process.ID, Version: m.process.Version.Number, FormID: m.process.Version.FormID, Requester: store.AdminCode}
	}
	m.world.Restore(m.from.snapshot)
	solutions := m.solutions(gateway, request, card)
	for _, target := range slices.Sorted(maps.Keys(solutions)) {
		for _, changes := range solutions[target] {
			if target == nowhere {
				m.later = append(m.later, v.with(changes))
			} else if all || !m.isTaken(gateway.Sequence, target) || m.leadsToNew(target) {
				m.urgent = append(m.urgent, v.with(changes))
			}
		}
	}
}

// leadsToNew reports whether a state is a gateway that still has a new link.
func (x *explorer) leadsToNew(state int) bool {
	s := x.process.Version.Model().State(state)
	return s != nil && len(s.Conditions) > 0 && !x.isTaken(state, nowhere)
}

// solutions finds, for each target, a few changes to the card that lead there. It changes one field more at each level.
func (x *explorer) solutions(gateway *procxml.State, request *workflow.Request, card map[string]string) map[int][]map[string]string {
	const perTarget = 2
	decide, literals := x.world.Engine().Decider(request, gateway), literalsOf(gateway)
	watcher := x.world.Stubs.Error
	x.world.Stubs.Error = nil // only a whole move shows that a crash can happen
	defer func() { x.world.Stubs.Error = watcher }()
	found, seen, readSets := map[int][]map[string]string{}, map[string]bool{}, map[string]bool{}
	queue := []map[string]string{{}}
	for n := 0; len(queue) > 0 && n < evaluationsPerGateway; n++ {
		changes, trial := queue[0], maps.Clone(card)
		queue = queue[1:]
		maps.Copy(trial, changes)
		x.allReads = nil
		targets, err := decide(trial)
		if refusal, ok := errors.AsType[*workflow.Refusal](err); ok && refusal.Code == workflow.NoBranch && x.canBeTyped(x.allReads, trial) {
			targets = []int{nowhere}
		} else if script.IsFatal(err) {
			break
		}
		for _, target := range targets {
			if len(found[target]) < perTarget {
				found[target] = append(found[target], changes)
			}
		}
		var next []map[string]string
		for _, cell := range distinct(x.allReads) {
			candidates := x.values.known(cell)
			if c := x.values.controls[keyOf(cell)]; !c.IsClosed() && !x.values.assigns[keyOf(cell)] {
				candidates = distinct(candidates, []string{"", x.values.usual(cell), "0", "1000000"}, literals[:min(len(literals), 12)])
			}
			for _, value := range candidates {
				other := maps.Clone(changes)
				if other[cell] = value; value != trial[cell] && !seen[fmt.Sprint(other)] {
					seen[fmt.Sprint(other)], next = true, append(next, other)
				}
			}
		}
		// A change that made the conditions read other fields got further into one of them.
		if key := fmt.Sprint(x.allReads, targets); !readSets[key] {
			readSets[key], queue = true, slices.Concat(next, queue)
		} else {
			queue = append(queue, next...)
		}
	}
	return found
}

func (x *explorer) canBeTyped(cells []string, card map[string]string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !x.values.canBeTyped(cell, card[cell]) })
}
