package bpm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

// maxMessages bounds the requests whose service task messages a triage reads.
const maxMessages = 1000

type versionKey struct {
	process string
	number  int
}

// readDefinitions keeps only the diagram's logic: scripts and pictures of many versions would fill the memory.
func (t *triage) readDefinitions(ctx context.Context) {
	var keys []versionKey
	t.defs = map[versionKey]*processxml.Definition{}
	for _, r := range t.requests {
		key := versionKey{r.ProcessID, r.Version}
		if _, seen := t.defs[key]; !seen {
			t.defs[key], keys = nil, append(keys, key)
		}
	}
	defs, errs := make([]*processxml.Definition, len(keys)), make([]error, len(keys))
	read := func(i int) {
		def, err := t.Export(ctx, keys[i].process, keys[i].number)
		if errs[i] = err; err == nil {
			defs[i] = &processxml.Definition{States: def.States, Links: def.Links, Conditions: def.Conditions}
		}
	}
	if len(keys) == 0 {
		return
	}
	if read(0); errors.Is(errs[0], fluig.ErrForbidden) {
		t.noteUnread("the diagrams, so service tasks that left by an error event are not shown", errs[0])
		return
	}
	parallel.Each(parallelQueries, len(keys)-1, func(i int) { read(i + 1) })
	for i, key := range keys {
		t.defs[key] = defs[i]
		t.noteUnread(versionName(key.process, key.number)+", so its service tasks that left by an error event are not shown", errs[i])
	}
}

// correctionStates are the first tasks that an error event leads to.
func correctionStates(def *processxml.Definition) map[int]bool {
	found := map[int]bool{}
	if def == nil {
		return found
	}
	var passed []int
	for _, state := range def.States {
		if state.AttachedTo != 0 {
			passed = append(passed, state.Sequence)
		}
	}
	for i := 0; i < len(passed); i++ {
		for _, link := range def.Links {
			if link.From != passed[i] || slices.Contains(passed, link.To) {
				continue
			}
			if next, _ := def.State(link.To); next.Kind == processxml.KindTask || next.Kind == processxml.KindStart {
				found[link.To] = true
			} else {
				passed = append(passed, link.To)
			}
		}
	}
	return found
}

// readFailures reads the history only of requests in a correction task, and messages only where a service task is in doubt.
func (t *triage) readFailures(ctx context.Context) map[int]serviceErrors {
	corrections := map[versionKey]map[int]bool{}
	for key, def := range t.defs {
		corrections[key] = correctionStates(def)
	}
	var running, correcting []int
	histories := map[int][]Activity{}
	for _, r := range t.requests {
		for _, step := range r.Steps {
			if step.State.BPMNType == serviceTask {
				running = append(running, r.ID)
				histories[r.ID] = append(histories[r.ID], Activity{Movement: step.Movement, Thread: step.Thread, State: step.State, Active: true, Start: step.Since})
			} else if corrections[versionKey{r.ProcessID, r.Version}][step.State.Sequence] {
				correcting = append(correcting, r.ID)
			}
		}
	}
	whole, err := t.Histories(ctx, slices.Compact(correcting))
	t.noteUnread("the history of requests in a correction task, so their failed service tasks are not shown", err)
	for id, history := range whole {
		histories[id] = history
	}
	ids := slices.Compact(slices.Concat(running, correcting))
	if len(running) > maxMessages {
		t.warnings = append(t.warnings, fmt.Sprintf("could not read the messages of more than %d service tasks, so the others count as stalled, not failed", maxMessages))
	}
	messages, err := t.taskMessages(ctx, ids[:min(len(ids), maxMessages)])
	t.noteUnread("the messages of service tasks, so a failed one may count as stalled", err)
	failures := map[int]serviceErrors{}
	for id, history := range histories {
		for i := range history {
			history[i].Comment = messages[[2]int{id, history[i].Movement}]
		}
		failures[id] = snapshot{}.serviceErrors(history, t.defs[versionKey{t.byID[id].ProcessID, t.byID[id].Version}])
	}
	return failures
}

// taskMessages returns what the tasks of many requests say, by request and movement.
func (s *Service) taskMessages(ctx context.Context, ids []int) (map[[2]int]string, error) {
	const request, movement, observation = "processTaskPK.processInstanceId", "processTaskPK.movementSequence", "taskObservation"
	messages := map[[2]int]string{}
	for chunk := range slices.Chunk(ids, idsPerQuery) {
		query := dataset.Query{Fields: []string{request, movement, observation}, Post: true}
		for _, id := range chunk {
			query.Constraints = append(query.Constraints, dataset.Constraint{Field: request, Initial: strconv.Itoa(id), Type: dataset.Should})
		}
		for row, err := range dataset.New(s.client).Run(ctx, "processTask", query).Rows() {
			if err != nil {
				return nil, err
			}
			id, _ := strconv.Atoi(row.Text(request)) // 0 is no request
			number, _ := strconv.Atoi(row.Text(movement))
			if text := row.Text(observation); text != "" {
				messages[[2]int{id, number}] = text
			}
		}
	}
	return messages, nil
}
