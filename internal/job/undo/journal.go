package undo

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

const maxInFlight = 8

// How long work goes on after the caller has given up. An entry that is not closed in time still works.
const (
	closeGrace    = 3 * time.Second
	rollbackGrace = 2 * time.Minute
)

// Journal records the writes of one call. Record and Created are safe for
// concurrent use; Close and Rollback are for when no write is in flight.
type Journal struct {
	store   Store
	client  *fluig.Client
	server  *server
	command string

	mu       sync.Mutex
	entry    *entry // nil until the first change
	targets  map[string]*target
	creating map[string][]int // the New items that await an id, by kind and name
}

// target is locked while its content is being stored, which happens once an entry.
type target struct {
	sync.Mutex
	item *item
}

// NewJournal returns a journal for client's server. It touches nothing until a change is recorded.
func NewJournal(client *fluig.Client, command string) *Journal {
	server := newServer(client.ReadOnly())
	server.recording = true
	return &Journal{store: Open(client.Config().StateDir), client: client, server: server, command: command}
}

// Record stores what change would replace. If it fails, the write must not be sent.
func (j *Journal) Record(ctx context.Context, change fluig.Change) error {
	items, err := itemsOf(ctx, j.server, change)
	for _, it := range items {
		if err == nil {
			err = j.record(ctx, it)
		}
	}
	if err == nil {
		return nil
	}
	failure := fluig.Errorf(cmp.Or(fluig.CodeOf(err), fluig.ErrConfig), "did not %s, because what is there could not be backed up first: %w", change, err)
	if fluig.CodeOf(err) == "" {
		failure.Hint = "free some disk space, or set FLUIG_STATE_DIR to a folder that you can write to"
	}
	return failure
}

func (j *Journal) record(ctx context.Context, it *item) (err error) {
	if it.Irreversible != "" {
		return j.add(it, record{Item: it})
	}
	if it.Company, err = j.client.Company(ctx); err != nil {
		return err
	}
	if it.New {
		return j.add(it, record{Item: it})
	}
	t := j.target(it.String())
	t.Lock()
	defer t.Unlock()
	if t.item != nil {
		return j.add(it, record{Number: t.item.number, Write: &it.Writes[0]})
	}
	if it.Before, err = handlerOf(it).read(ctx, j.server, it); err != nil {
		return err
	}
	if err = j.add(it, record{Item: it}); err == nil {
		t.item = it
	}
	return err
}

func (j *Journal) target(name string) *target {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.targets == nil {
		j.targets = map[string]*target{}
	}
	if j.targets[name] == nil {
		j.targets[name] = &target{}
	}
	return j.targets[name]
}

// add waits for the disk only when content is at stake, and then outside the lock.
func (j *Journal) add(it *item, r record) error {
	e, err := j.append(r)
	if err != nil || it.Before == nil {
		return err
	}
	return e.sync()
}

func (j *Journal) append(r record) (*entry, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.entry == nil {
		e, err := j.store.create(j.client.Config(), j.command)
		if err != nil {
			return nil, err
		}
		j.entry, j.creating = e, map[string][]int{}
	}
	if r.Item != nil {
		r.Number = len(j.entry.items)
	}
	err := j.entry.add(r)
	if err == nil && r.Item != nil && r.Item.New {
		j.creating[r.Item.String()] = append(j.creating[r.Item.String()], r.Number)
	}
	return j.entry, err
}

// Created notes the id that the server gave to something. See [fluig.Client.OnCreate].
func (j *Journal) Created(change fluig.Change, id string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	name := change.Kind + " " + change.ID
	waiting := j.creating[name]
	if len(waiting) == 0 {
		return
	}
	j.creating[name] = waiting[1:]
	// An item that misses this is reported as one whose id was never learnt.
	if id != "" {
		_ = j.entry.add(record{Number: waiting[0], ID: id})
	} else if !mayHaveWritten(err) {
		_ = j.entry.add(record{Number: waiting[0], Untouched: true})
	}
}

func mayHaveWritten(err error) bool {
	return err == nil || errors.Is(err, fluig.ErrUnknownOutcome) || errors.Is(err, fluig.ErrPartial)
}

// Close notes what the server now holds and ends the entry; a later change begins
// another. outcome is the call's error. The summary is zero if nothing changed.
func (j *Journal) Close(ctx context.Context, outcome error) Summary {
	ctx, cancel := outlive(ctx, closeGrace)
	defer cancel()
	if e := j.close(ctx, outcome); e != nil {
		return e.summary()
	}
	return Summary{}
}

func (j *Journal) close(ctx context.Context, outcome error) *entry {
	j.mu.Lock()
	e := j.entry
	j.entry, j.targets, j.creating = nil, nil, nil
	j.mu.Unlock()
	if e == nil {
		return nil
	}
	facts := make([][]record, len(e.items))
	inParallel(e.items, func(i int, it *item) { facts[i] = j.settle(ctx, *it, outcome, len(e.items) == 1) })
	for _, r := range slices.Concat(facts...) {
		_ = e.add(r) // an item without it is treated as that of a call that was killed
	}
	if len(e.touched()) == 0 {
		_ = os.Remove(e.path)
		return nil
	}
	return e
}

// settle returns what can be learnt of an item now that its writes are over.
func (j *Journal) settle(ctx context.Context, it item, outcome error, alone bool) (facts []record) {
	untouched := []record{{Number: it.number, Untouched: true}}
	if errors.Is(outcome, fluig.ErrUnknownOutcome) { // the server may still be working on it
		untouched = nil
	}
	switch {
	case it.Irreversible != "" && alone && !mayHaveWritten(outcome):
		return untouched
	case it.Irreversible != "" || it.untouched:
		return nil
	case it.New && !it.located:
		id, err := handlerOf(&it).locate(ctx, j.server, &it)
		if err != nil {
			return nil
		} else if id == "" {
			return untouched
		}
		it.Key, facts = id, []record{{Number: it.number, ID: id}}
	}
	now, err := handlerOf(&it).read(ctx, j.server, &it)
	switch {
	case err != nil:
		return facts
	case string(now) == string(it.Before):
		return untouched
	}
	return append(facts, record{Number: it.number, After: handlerOf(&it).digest(now)})
}

// outlive returns a context that ends some time after ctx does.
func outlive(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() { stop(); cancel() }
}

func inParallel(items []*item, do func(int, *item)) {
	parallel.Each(maxInFlight, len(items), func(i int) { do(i, items[i]) })
}
