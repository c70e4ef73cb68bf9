package undo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

const maxInFlight = 8

// How long work goes on after the caller has given up. An entry can be undone even if it was not closed.
const (
	closeGrace    = 3 * time.Second
	rollbackGrace = 2 * time.Minute
)

// Journal records the writes of one call. Writes may be concurrent, but none
// may be in flight during Close and Rollback.
type Journal struct {
	store   Store
	client  *fluig.Client
	server  *server
	command string

	mu       sync.Mutex
	entry    *entry // nil until the first change
	targets  map[string]*target
	creating map[string][]int   // the New items that await an id, by kind and name
	begunBy  map[string][]*item // the items that the latest change of each description added
}

// target is locked while its content is being stored, which happens once for each entry.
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

// Attach returns client with the journal on its hooks. A caller that replaces
// the change hook must call [Journal.Record] from its own.
func (j *Journal) Attach(client *fluig.Client) *fluig.Client {
	return client.OnChange(j.Record).OnCreate(j.Created).OnAbandon(j.abandon)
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
		j.remember(change, items)
		return nil
	}
	failure := fluig.Errorf(cmp.Or(fluig.CodeOf(err), fluig.ErrConfig), "did not %s, because what is there could not be backed up first: %w", change, err)
	if fluig.CodeOf(err) == "" {
		failure.Hint = "free some disk space, or set FLUIG_STATE_DIR to a folder that you can write to"
	}
	return failure
}

func (j *Journal) remember(change fluig.Change, items []*item) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.entry != nil {
		j.begunBy[change.String()] = slices.DeleteFunc(items, func(it *item) bool { return j.entry.items[it.number] != it })
	}
}

// abandon forgets a change that was not sent. Otherwise the work of whoever caused
// the conflict would look like this call's, and an undo would remove it.
func (j *Journal) abandon(change fluig.Change) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, it := range j.begunBy[change.String()] {
		if len(it.Writes) > 1 { // another write relies on this backup
			continue
		}
		delete(j.targets, it.String())
		it.untouched = true
		_ = j.entry.add(record{Number: it.number, Untouched: true}) // without it, the item is treated as that of a killed call
	}
	delete(j.begunBy, change.String())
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
	if it.Before, err = j.backUp(ctx, *it); err != nil {
		return err
	}
	if err = j.add(it, record{Item: it}); err == nil {
		t.item = it
	}
	return err
}

// backUp reads what an item holds, and puts its large files on the entry's shelf.
func (j *Journal) backUp(ctx context.Context, it item) (json.RawMessage, error) {
	j.mu.Lock()
	e, err := j.begin()
	j.mu.Unlock()
	if err != nil {
		return nil, err
	}
	it.shelf, it.backingUp = e.shelf, true
	return handlerOf(&it).read(ctx, j.server, &it)
}

// begin returns the entry, which it creates if there is none. The caller holds the lock.
func (j *Journal) begin() (*entry, error) {
	if j.entry == nil {
		e, err := j.store.create(j.client.Config(), j.command)
		if err != nil {
			return nil, err
		}
		j.entry, j.creating, j.begunBy = e, map[string][]int{}, map[string][]*item{}
	}
	return j.entry, nil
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

// add waits for the disk only if the record holds content, and does so outside the lock.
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
	if _, err := j.begin(); err != nil {
		return nil, err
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
	// If this cannot be written, an undo says that the id is unknown.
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
	j.entry, j.targets, j.creating, j.begunBy = nil, nil, nil, nil
	j.mu.Unlock()
	if e == nil {
		return nil
	}
	facts := make([][]record, len(e.items))
	inParallel(e.items, func(i int, it *item) { facts[i] = j.settle(ctx, *it, outcome, len(e.items) == 1) })
	inDoubt := map[string]bool{} // a write to these may still land, so what they hold now is not final
	for i, it := range e.items {
		if len(facts[i]) == 0 && !it.untouched && errors.Is(outcome, fluig.ErrUnknownOutcome) {
			inDoubt[it.String()] = true
		}
	}
	for _, r := range slices.Concat(facts...) {
		if r.After != "" && inDoubt[e.items[r.Number].String()] {
			continue
		}
		_ = e.add(r) // without it, the item is treated as that of a killed call
	}
	if len(e.touched()) == 0 {
		removeEntry(e.path)
		return nil
	}
	return e
}

// settle reads an item after its writes, and returns the records to add.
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
	case handlerOf(&it).isStrict() && !handlerOf(&it).explained(&it, now): // someone else has changed it already
		return facts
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
