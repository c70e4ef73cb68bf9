package undo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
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

// step is the undoing of one item.
type step struct {
	Result
	item    *item
	now     json.RawMessage
	resumed bool  // an earlier undo stopped halfway through this thing
	err     error // of reading it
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
		return (&restoration{client: client, entry: e, force: opts.Force}).run(ctx, steps), nil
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
	// One thing can be several items: a version is imported, and then released.
	// The earliest of them that an undo has written to shows how far that undo got.
	reached := map[string]*item{}
	for _, it := range items {
		if it.progress != "" {
			reached[it.String()] = it
		}
	}
	for i, it := range items {
		steps[i] = &step{item: it}
		if last := reached[it.String()]; last != nil && last.number < it.number {
			steps[i].Outcome = Unchanged
		} else if last != nil {
			steps[i].resumed = last != it || last.progress == begun
		}
	}
	inParallel(items, func(i int, it *item) {
		s := steps[i]
		if s.Outcome == "" {
			s.Outcome, s.Note = s.decide(ctx, server, force)
		}
		s.Kind, s.ID = it.Kind, it.Key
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
	case force, it.after == digest && !h.isStrict():
		return Planned, ""
	case it.after != "" && it.after != digest && !s.resumed:
		return ChangedSince, "it is no longer as that call left it"
	case !h.explained(it, s.now):
		return ChangedSince, "it differs from what that call sent, so someone else may have changed it"
	}
	return Planned, ""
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

// differences gives the present and the stored content of each file that differs.
func (s *step) differences() map[string][2][]byte {
	pairs := map[string][2][]byte{}
	for side, state := range []json.RawMessage{s.now, s.item.Before} {
		for _, file := range s.item.shown(state) {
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
			s.Diff += "binary file " + path + " differs\n" // or one too large to show
		}
	}
}
