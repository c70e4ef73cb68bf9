// Package explore drives a process along every link that it can, with invented values and answers.
package explore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
)

// The numbers of attempts bound the time, and give the same result on any machine.
const (
	attemptsPerMove    = 120
	attemptsPerProcess = 4000
)

// action is a start, a move, or a wait for the server's next job.
type action struct {
	world.Step
	wait   time.Duration
	isWait bool
	outage bool // service tasks cannot reach other systems
}

// situation is a request at rest, and how it got there. Its request is nil before the start.
type situation struct {
	snapshot world.Snapshot
	request  *workflow.Request
	card     map[string]string
	actions  []action
	before   *situation
}

// Result is what was found in one process.
type Result struct {
	world.Survey
	Coverage world.Coverage
	process  *world.Process
	paths    []*situation // those that took a new link
}

type explorer struct {
	Result
	ctx      context.Context
	world    *world.World
	values   *values
	queue    []*situation
	seen     map[string]bool
	attempts int

	reads    []string // by the event that is running
	allReads []string
	invented int // answers, when that event began
	crashes  []*crash
	lastFail []string                  // the reads of the last event that failed
	passing  map[int]map[string]string // by state, the changes with which a move got past the scripts
	varied   map[string]bool
}

// Process explores one process.
func Process(ctx context.Context, project *world.Project, process *world.Process) Result {
	x := &explorer{Result: Result{process: process, Coverage: world.NewCoverage()}, ctx: ctx}
	if process.Version == nil {
		x.Survey = process.Survey(x.Coverage)
		x.Errors = append(x.Errors, world.Problem{Kind: "broken", Message: process.Fault.Error(), File: process.Path})
		return x.Result
	}
	x.world, x.values = project.NewWorld(), newValues(project, process)
	x.seen, x.passing, x.varied = map[string]bool{}, map[int]map[string]string{}, map[string]bool{}
	x.world.Lenient = true
	x.world.Scripts.Hooks.Enter = func(script.Position) { x.reads, x.invented = nil, x.world.Invented }
	x.world.Scripts.Hooks.Field = func(name string) {
		if cell := x.values.cell(name); cell != "" {
			x.reads, x.allReads = append(x.reads, cell), append(x.allReads, cell)
		}
	}
	x.world.Stubs.Error = x.noteFailure
	for x.queue = []*situation{{snapshot: x.world.Save()}}; len(x.queue) > 0; x.queue = x.queue[1:] {
		x.leave(x.queue[0])
	}
	found := x.Survey
	x.Survey = process.Survey(x.Coverage)
	x.Errors, x.Unsupported, x.Refusals = append(x.Errors, found.Errors...), append(x.Unsupported, found.Unsupported...), found.Refusals
	x.reportCrashes()
	return x.Result
}

// leave tries every way out of a situation. Of parallel tasks it moves only the first that can move, as their order adds no link.
func (x *explorer) leave(s *situation) {
	model := x.process.Version.Model()
	if s.request == nil {
		for _, next := range model.Next(model.Start().Sequence) {
			x.search(s, model.Start().Sequence, action{Step: world.Step{To: stateName(next)}})
		}
		return
	}
	for _, a := range s.request.Current() {
		moved := false
		if a.IsWith(workflow.Auto) {
			x.world.Restore(s.snapshot)
			if next := x.world.Engine().NextJob(); !next.IsZero() {
				moved = x.search(s, a.State, action{isWait: true, wait: max(next.Sub(x.world.Now()), 0), outage: a.Attempts > 0})
			}
		}
		for _, next := range model.Next(a.State) {
			if !a.IsWith(workflow.Auto) {
				moved = x.search(s, a.State, action{Step: world.Step{From: stateName(a.State), To: stateName(next)}}) || moved
			}
		}
		if moved {
			return
		}
	}
}

func stateName(number int) world.StateName { return world.StateName(strconv.Itoa(number)) }

// play takes an action from a situation. On success it returns the new situation.
func (x *explorer) play(s *situation, a action) (_ *situation, err error) {
	w := x.world
	w.Restore(s.snapshot)
	x.attempts++
	x.reads, x.allReads, x.lastFail, w.Outage = nil, nil, nil, a.outage
	number := 0
	switch {
	case s.request == nil:
		number, err = w.Start(x.process.ID, a.Step)
	case a.isWait:
		number, err = s.request.Number, w.Wait(a.wait)
	default:
		number, err = s.request.Number, w.Move(s.request.Number, a.Step)
	}
	if err != nil {
		return nil, err
	}
	request, _ := w.BPM.Request(number)
	next := &situation{w.Save(), request, w.GED.CardValues(request.CardID), append(slices.Clone(s.actions), a), s}
	if x.Coverage.Add(request, w.Model(request)) {
		x.paths = append(x.paths, next)
	}
	var places []string
	for _, open := range request.Current() {
		places = append(places, fmt.Sprint(open.State, open.Attempts, len(open.Holders()), open.Stuck))
	}
	if key := fmt.Sprint(slices.Sorted(slices.Values(places))); !x.seen[key] && len(places) > 0 {
		x.seen[key], x.queue = true, append(x.queue, next)
	}
	return next, errors.Join(w.Stuck...)
}

// variant is one attempt at a move: the changes to the usual values.
type variant struct {
	changes map[string]string
	outage  bool
	noFiles bool
	// doubts is a crash that these changes may show to be the fault of an invented value.
	doubts *crash
}

func (v variant) with(changes map[string]string) variant {
	all := maps.Clone(changes)
	for cell, value := range v.changes {
		if _, changed := all[cell]; !changed {
			all[cell] = value
		}
	}
	return variant{changes: all, outage: v.outage, noFiles: v.noFiles}
}

// move is the search for values with which one action takes each link that it can.
type move struct {
	*explorer
	from    *situation
	state   int
	action  action
	usual   map[string]string
	urgent  []variant // those that should take a new link, or get past a refusal
	later   []variant // those that only run other branches of scripts
	tried   map[string]bool
	refusal string
	moved   bool
}

// search reports whether the action worked with any values.
func (x *explorer) search(s *situation, state int, a action) bool {
	m := &move{explorer: x, from: s, state: state, action: a, usual: x.values.fill(s.card), tried: map[string]bool{}}
	m.urgent = []variant{{changes: x.passing[state], outage: a.outage}}
	if x.passing[state] != nil {
		m.urgent = append(m.urgent, variant{outage: a.outage})
	}
	for n := 0; n < attemptsPerMove && x.attempts < attemptsPerProcess && x.ctx.Err() == nil; {
		queue := &m.urgent
		if len(m.urgent) == 0 {
			if queue = &m.later; len(m.later) == 0 || x.attempts > attemptsPerProcess/2 {
				break
			}
		}
		v := (*queue)[0]
		if *queue = (*queue)[1:]; m.isNew(fmt.Sprint(v.changes, v.outage, v.noFiles)) {
			n++
			m.try(v)
		}
	}
	if text := world.Label(x.process.Version.Model(), state) + ": " + m.refusal; !m.moved && m.refusal != "" && !slices.Contains(x.Refusals, text) {
		x.Refusals = append(x.Refusals, text)
	}
	return m.moved
}

func (m *move) isNew(key string) bool {
	defer func() { m.tried[key] = true }()
	return !m.tried[key]
}

func (m *move) try(v variant) {
	a, known := m.action, len(m.crashes)
	if a.outage = v.outage; !a.isWait {
		a.Fields, a.Comment = maps.Clone(m.usual), "Explored."
		maps.Copy(a.Fields, v.changes)
		a.Files = m.files(v)
	}
	card := maps.Clone(a.Fields)
	for cell, value := range m.from.card {
		if _, sent := card[cell]; !sent && card != nil {
			card[cell] = value
		}
	}
	if v.doubts != nil {
		v.doubts.seenAgain = false
	}
	next, err := m.play(m.from, a)
	reads, lastFail, lastReads := distinct(m.allReads), m.lastFail, m.reads
	if v.doubts != nil && !v.doubts.seenAgain && (err == nil || len(m.crashes) > known) {
		v.doubts.isDoubtful = true
	}
	for _, c := range m.crashes[known:] {
		c.noteValues(card)
		m.mutate(v, card, c.reads, c)
	}
	if next != nil {
		if !m.moved && !v.outage {
			m.passing[m.state] = v.changes
		}
		m.moved = true
		m.aimAtLinks(v, next)
		m.vary(v, card, reads)
	}
	if failed := m.world.Failures; err == nil && !v.outage && len(failed) > 0 && m.isNew(failed[len(failed)-1].Error()) {
		m.mutate(v, card, lastFail, nil) // a service task may pass with other values
	}
	if err != nil {
		m.answer(v, card, err, lastFail, lastReads)
	}
}

// files returns what the attachment rules of the state ask for, or else one file, as many scripts demand one.
func (m *move) files(v variant) (names []string) {
	if v.noFiles {
		return nil
	}
	rules := m.process.Version.Model().State(m.state).AttachmentRules
	for _, rule := range rules {
		for n := 0; n <= rule.Amount && !rule.Holds(names); n++ {
			names = append(names, fmt.Sprint(rule.Name, len(names)+1, ".pdf"))
		}
	}
	if len(rules) == 0 {
		names = []string{"document.pdf"}
	}
	return names
}

// mutate tries other values in the fields that a failing script read, the last one first.
func (m *move) mutate(v variant, card map[string]string, reads []string, doubts *crash) {
	const lastFields = 3
	reads = slices.Clone(reads)
	slices.Reverse(reads)
	var first, rest []variant
	for i, cell := range distinct(reads) {
		candidates, list := m.values.known(cell), &rest
		if i < lastFields {
			candidates, list = m.values.others(cell), &first
		}
		for _, value := range candidates {
			if other := v.with(map[string]string{cell: value}); value != card[cell] && !m.action.isWait {
				if !slices.Contains(m.values.known(cell), card[cell]) {
					other.doubts = doubts
				}
				*list = append(*list, other)
			}
		}
	}
	if doubts != nil && m.moved {
		m.later = slices.Concat(first, m.later)
		return
	}
	m.urgent = slices.Concat(first, rest, m.urgent)
}

// vary tries once each value that the scripts of this state give a meaning to.
func (m *move) vary(v variant, card map[string]string, reads []string) {
	for _, cell := range reads {
		for _, value := range m.values.known(cell) {
			if key := fmt.Sprint(m.state, m.action.To, cell, "=", value); value != card[cell] && !m.varied[key] && !v.outage && !m.action.isWait {
				m.varied[key], m.later = true, append(m.later, v.with(map[string]string{cell: value}))
			}
		}
	}
}
