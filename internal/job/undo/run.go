package undo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// restoration is the writing part of an undo or a rollback. It notes its progress
// in the entry, so that another run can go on from where it stopped.
type restoration struct {
	client   *fluig.Client
	entry    *entry
	force    bool
	rollback bool            // it goes on even if its progress cannot be stored
	written  map[string]bool // the families that this run has written to
	newest   map[string]int  // the highest id known in each form or process
}

var errChangedMeanwhile = errors.New("someone changed it during the undo")

func (r *restoration) run(ctx context.Context, steps []*step) Report {
	r.written = map[string]bool{}
	for _, s := range steps {
		if s.Outcome == Planned {
			r.take(ctx, s)
		}
		if s.Outcome == Removed {
			settleUnseenWrites(steps, s)
		}
		if err := r.logUndone(s); err != nil {
			s.Note = strings.TrimPrefix(s.Note+"; a batch may still count it as done: "+err.Error(), "; ")
		}
		keepNeeded(steps, s)
	}
	return newReport(r.entry.id, steps)
}

func (r *restoration) take(ctx context.Context, s *step) {
	err := r.restore(ctx, s)
	if err != nil && !mayHaveWritten(err) && s.hasMoved(ctx, newServer(r.client)) {
		err = r.restore(ctx, s) // a late write of the call itself, such as a release, may have just landed
	}
	switch {
	case errors.Is(err, errChangedMeanwhile):
		s.Outcome, s.Note = ChangedSince, err.Error()
		return
	case errors.Is(err, fluig.ErrUnknownOutcome):
		s.Outcome, s.Note = Unknown, err.Error()
		return
	case err != nil:
		s.Outcome, s.Note = Failed, err.Error()
		return
	case s.Outcome == Deactivated || s.Outcome == Recreated:
		// If this is lost, the next undo finds out the same by reading.
		_ = r.entry.add(record{Number: s.item.number, Left: &remainder{handlerOf(s.item).digest(s.now), s.Outcome, s.Note}})
	}
	if s.item.progress == begun || s.Outcome == Removed {
		_ = r.entry.add(record{Number: s.item.number, Progress: finished})
	}
}

// note stores progress before the write that it describes.
func (r *restoration) note(it *item, progress record) error {
	progress.Number = it.number
	err := r.entry.add(progress)
	if err == nil && progress.Replica != nil {
		err = r.entry.sync()
	}
	if err != nil && !r.rollback {
		return fluig.Errorf(fluig.ErrConfig, "cannot store the progress of the undo: %w", err)
	}
	return r.entry.apply(progress)
}

// family is the same for items of which restoring one can change another: the
// versions of a process, a group and its members, or a document and its content.
func (it *item) family() string {
	if it.Kind == fluig.KindProcessVersion || it.Kind == fluig.KindGroupMember || it.Kind == fluig.KindRoleMember {
		parent, _ := it.pair()
		return parent
	}
	return it.Key
}

// mayHaveMoved reports that an item can have changed since the plan without anyone
// else's help: by an earlier step, or by a write of the call that was still running.
func (r *restoration) mayHaveMoved(it *item) bool { return r.written[it.family()] || it.after == "" }

// hasMoved reports that the item no longer holds what was last read.
func (s *step) hasMoved(ctx context.Context, server *server) bool {
	now, err := handlerOf(s.item).read(ctx, server, s.item)
	return err == nil && !s.holds(now)
}

func (s *step) holds(state json.RawMessage) bool {
	return handlerOf(s.item).digest(state) == handlerOf(s.item).digest(s.now)
}

// restore reads the item again, because an earlier step or another person may have
// changed it since the plan. It also reads it afterwards, as proof.
func (r *restoration) restore(ctx context.Context, s *step) error {
	it, h, server := s.item, handlerOf(s.item), r.serverFor(s)
	now, err := h.read(ctx, server, it)
	if err != nil {
		return err
	}
	moved := !s.holds(now)
	s.now = now
	var short shortfall
	if !h.same(it.Before, now) {
		if moved && !r.force && (!r.mayHaveMoved(it) || !h.explained(it, now)) {
			return errChangedMeanwhile
		}
		if short, err = h.restore(ctx, server, it, now); err != nil {
			return err
		}
		if s.now, err = h.read(ctx, server, it); err != nil {
			return fluig.Errorf(fluig.ErrPartial, "it was written, but reading it back failed: %w", err)
		}
	}
	switch same := h.same(it.Before, s.now); {
	case same && it.Before == nil:
		s.Outcome = Removed
	case same:
		s.Outcome = Restored
	case short.outcome != "":
		s.Outcome, s.Note = short.outcome, short.note
	default:
		return fluig.Errorf(fluig.ErrPartial, "it was written, but still differs in %s", strings.Join(slices.Sorted(maps.Keys(s.differences())), ", "))
	}
	return nil
}

// serverFor returns services that, before their first write, check that the item is
// still as the step read it. From then on each write compares for itself.
func (r *restoration) serverFor(s *step) *server {
	var services *server
	checked := false
	services = newServer(r.client.OnChange(func(ctx context.Context, change fluig.Change) error {
		if !checked {
			now, err := handlerOf(s.item).read(ctx, services, s.item)
			if err == nil && !s.holds(now) {
				err = fmt.Errorf("did not %s: %w", change, errChangedMeanwhile)
			}
			if err == nil {
				err = r.note(s.item, record{Progress: begun})
			}
			if err != nil {
				return err
			}
			checked, r.written[s.item.family()] = true, true
		}
		return r.client.Propose(ctx, change)
	}))
	services.undoing = r
	return services
}
