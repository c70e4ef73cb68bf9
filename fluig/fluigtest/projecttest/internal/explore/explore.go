// Package explore drives a process along every link that it can, with invented values and answers.
package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
)

// The numbers of attempts bound the time, and give the same result on any machine.
const (
	attemptsPerMove    = 200
	attemptsPerProcess = 4000
)

// action is a start, a move, or a wait for the server's next job.
type action struct {
	world.Step
	wait   time.Duration
	isWait bool
	answers
}

// answers says how other systems answer.
type answers struct {
	Outage   bool               `json:"outage,omitempty"`   // service tasks cannot reach them
	Datasets map[string]*string `json:"datasets,omitempty"` // see [world.World.Cells]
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

	reads     []string // by the event that is running
	allReads  []string
	invented  int // answers, when that event began
	crashes   []*crash
	lastFail  []string        // the reads of the last event that failed
	lastAsked []string        // the datasets that were invented for that event
	passing   map[int]variant // by state, the last one that got past the scripts
	varied    map[string]bool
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
	x.seen, x.passing, x.varied = map[string]bool{}, map[int]variant{}, map[string]bool{}
	x.world.Lenient = true
	x.world.Scripts.Hooks.Enter = func(script.Position) { x.reads, x.invented = nil, len(x.world.Invented) }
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
				moved = x.search(s, a.State, action{isWait: true, wait: max(next.Sub(x.world.Now()), 0), answers: s.lastAnswers(a.Attempts > 0)})
			}
		}
		for _, next := range model.Next(a.State) {
			if !a.IsWith(workflow.Auto) {
				moved = x.search(s, a.State, action{Step: world.Step{From: stateName(a.State), To: stateName(next)}, answers: s.lastAnswers(false)}) || moved
			}
		}
		if moved {
			return
		}
	}
}

// lastAnswers keeps other systems as they were in the last action.
func (s *situation) lastAnswers(outage bool) answers {
	last := s.actions[len(s.actions)-1]
	return answers{outage && last.Outage, last.Datasets}
}

func stateName(number int) world.StateName { return world.StateName(strconv.Itoa(number)) }

// play takes an action from a situation. On success it returns the new situation.
func (x *explorer) play(s *situation, a action) (_ *situation, err error) {
	w := x.world
	w.Restore(s.snapshot)
	x.attempts++
	x.reads, x.allReads, x.lastFail, x.lastAsked, x.invented = nil, nil, nil, nil, 0
	w.Outage, w.Cells = a.Outage, a.Datasets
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
