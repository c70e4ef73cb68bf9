package undo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Options adjusts [Restore].
type Options struct {
	DryRun bool
	Force  bool     // overwrite what has changed since
	Envs   []string // see [Store.Of]
}

// step is one item on its way back.
type step struct {
	Result
	item *item
	now  json.RawMessage
	err  error // of reading it
}

// Restore puts back what an entry's call replaced, last write first. It writes
// nothing if any item cannot be read or, without Force, has changed since. An
// item that then fails does not stop the rest: see [Report.Err].
func Restore(ctx context.Context, client *fluig.Client, id string, opts Options) (Report, error) {
	unlock, err := client.Lock(ctx, "undo")
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	config := client.Config()
	e, err := Open(config.StateDir).Of(opts.Envs).loadFor(config.Host, id)
	if err == nil {
		err = checkCompany(ctx, client, e)
	}
	if err != nil {
		return Report{}, err
	}
	server := newServer(client)
	steps := plan(ctx, server, e, opts.Force)
	if err := refusal(steps); err != nil {
		return Report{}, err
	}
	if !opts.DryRun {
		return run(ctx, server, e, steps), nil
	}
	for _, s := range steps {
		if s.Outcome == Planned {
			s.describe()
			s.foreseeRelease(ctx, server)
		}
		keepNeeded(steps, s)
	}
	return newReport(id, steps), nil
}

// checkCompany matters because one host can serve several tenants, with the same ids in each.
func checkCompany(ctx context.Context, client *fluig.Client, e *entry) error {
	i := slices.IndexFunc(e.items, func(it *item) bool { return it.Company != 0 })
	if i < 0 {
		return nil
	}
	company, err := client.Company(ctx)
	if err == nil && company != e.items[i].Company {
		return fluig.Errorf(fluig.ErrInvalid, "entry %s belongs to company %d, not to %d", e.id, e.items[i].Company, company).
			WithHint("it was made on the environment %s", e.Env)
	}
	return err
}

func plan(ctx context.Context, server *server, e *entry, force bool) []*step {
	items := e.touched()
	slices.Reverse(items)
	steps := make([]*step, len(items))
	inParallel(items, func(i int, it *item) {
		s := &step{item: it}
		s.Outcome, s.Note = s.decide(ctx, server, force)
		s.Kind, s.ID, steps[i] = it.Kind, it.Key, s
	})
	return steps
}

func (s *step) decide(ctx context.Context, server *server, force bool) (Outcome, string) {
	it, h := s.item, handlerOf(s.item)
	if it.Irreversible != "" {
		return Irreversible, it.Irreversible
	}
	if it.New && !it.located {
		var id string
		switch id, s.err = h.locate(ctx, server, it); {
		case errors.Is(s.err, errUnknownID):
			s.err = nil
			return Failed, errUnknownID.Error()
		case s.err != nil:
			return Failed, s.err.Error()
		case id == "":
			return Unchanged, ""
		}
		it.Key = id
	}
	if s.now, s.err = h.read(ctx, server, it); s.err != nil {
		return Failed, s.err.Error()
	}
	switch digest := h.digest(s.now); {
	case h.same(it.Before, s.now):
		return Unchanged, ""
	case it.left != nil && it.left.Digest == digest:
		return it.left.Outcome, it.left.Note
	case force:
		return Planned, ""
	case it.after != "" && it.after != digest:
		return ChangedSince, "it is no longer as that call left it"
	case !h.explained(it, s.now):
		return ChangedSince, "what it holds is not known to come from that call"
	}
	return Planned, ""
}

// doubtUnseen is for a call with a write of unknown outcome, which may yet take effect.
func doubtUnseen(steps []*step) {
	for _, s := range steps {
		if s.Outcome == Unchanged && s.item.after == "" {
			s.Outcome, s.Note = Failed, "it does not show the write, but the server may still be working on it"
		}
	}
}

func refusal(steps []*step) error {
	var changed []Result
	for _, s := range steps {
		if s.err != nil {
			return fluig.Errorf(cmp.Or(fluig.CodeOf(s.err), fluig.ErrServer), "nothing was undone, because %s could not be read: %w", s.item, s.err)
		}
		if s.Outcome == ChangedSince {
			changed = append(changed, s.Result)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return fluig.Errorf(fluig.ErrConflict, "nothing was undone, because the server has changed: %s", firstFew(changed)).
		WithHint("undo the later entries first, or see with %s and %s what would be overwritten", hint.Arg("force"), hint.Arg("dry-run"))
}

func run(ctx context.Context, server *server, e *entry, steps []*step) Report {
	for _, s := range steps {
		if s.Outcome == Planned {
			s.take(ctx, server, e)
		}
		keepNeeded(steps, s)
	}
	return newReport(e.id, steps)
}

func (s *step) take(ctx context.Context, server *server, e *entry) {
	if err := s.restore(ctx, server); err != nil {
		s.Outcome, s.Note = Failed, err.Error()
	} else if s.Outcome == Deactivated || s.Outcome == Recreated {
		// Without this, a second undo would create it once more.
		if err := e.add(record{Number: s.item.number, Left: &remainder{handlerOf(s.item).digest(s.now), s.Outcome, s.Note}}); err != nil {
			s.Note += "; do not undo it again, as noting that failed: " + err.Error()
		}
	}
}

// restore reads first, as an earlier step may have changed the item, and again afterwards as proof.
func (s *step) restore(ctx context.Context, server *server) (err error) {
	it, h := s.item, handlerOf(s.item)
	if s.now, err = h.read(ctx, server, it); err != nil {
		return err
	}
	var near shortfall
	if !h.same(it.Before, s.now) {
		if near, err = h.restore(ctx, server, it, s.now); err != nil {
			return err
		}
		if s.now, err = h.read(ctx, server, it); err != nil {
			return fmt.Errorf("it was written, but reading it back failed: %w", err)
		}
	}
	switch same := h.same(it.Before, s.now); {
	case same && it.Before == nil:
		s.Outcome = Removed
	case same:
		s.Outcome = Restored
	case near.outcome != "":
		s.Outcome, s.Note = near.outcome, near.note
	default:
		return fmt.Errorf("it was written, but still differs in %s", strings.Join(slices.Sorted(maps.Keys(s.differences())), ", "))
	}
	return nil
}

// differences gives the present and the stored content of each file that differs.
func (s *step) differences() map[string][2][]byte {
	pairs := map[string][2][]byte{}
	for side, state := range []json.RawMessage{s.now, s.item.Before} {
		files, _ := handlerOf(s.item).files(state) // both have been decoded before
		for _, file := range files {
			pair := pairs[file.Path]
			pair[side] = file.Content
			pairs[file.Path] = pair
		}
	}
	maps.DeleteFunc(pairs, func(_ string, pair [2][]byte) bool { return bytes.Equal(pair[0], pair[1]) })
	return pairs
}

func (s *step) describe() {
	switch {
	case s.item.Before == nil:
		s.Note = "would be removed, or else deactivated"
		return
	case s.now == nil:
		s.Note = "would be brought back"
		return
	}
	s.Note = "would be put back"
	pairs := s.differences()
	for _, path := range slices.Sorted(maps.Keys(pairs)) {
		if now, stored := pairs[path][0], pairs[path][1]; utf8.Valid(now) && utf8.Valid(stored) {
			s.Diff += udiff.Unified("server/"+path, "stored/"+path, string(now), string(stored))
		} else {
			s.Diff += "binary file " + path + " differs\n"
		}
	}
}
