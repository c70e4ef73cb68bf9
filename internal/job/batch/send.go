package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/time/rate"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	defaultConcurrency = 2
	// maxTroubles is how many items in a row may meet a failing server before the batch stops.
	maxTroubles = 10
)

// sender is the sending part of a run.
type sender struct {
	*batch
	stop  context.CancelCauseFunc
	total int

	mu                         sync.Mutex
	finished, troubles, newest int
}

// sendAll returns why it stopped early, if it did. Items in flight finish even then.
func (b *batch) sendAll(ctx context.Context, todo []*Item) error {
	inFlight := context.WithoutCancel(ctx)
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		inFlight, cancel = context.WithDeadline(inFlight, deadline)
		defer cancel()
	}
	defer parallel.AfterFunc(ctx, func() { b.call.Notef("stopping once the items in flight are over; interrupt again to leave at once") })()
	going, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &sender{batch: b, stop: stop, total: len(todo)}
	limiter := rate.NewLimiter(cmp.Or(rate.Limit(b.opts.Rate), rate.Inf), 1)
	group := parallel.NewGroup()
	group.SetLimit(cmp.Or(b.opts.Concurrency, defaultConcurrency))
	for _, lane := range b.lanes() {
		group.Go(func() error {
			for i, item := range lane {
				switch {
				case item.status() != Pending:
				case i > 0 && !b.creates() && lane[i-1].status() != Done:
					item.waits = fmt.Sprintf("it comes after row %d, which is not done", lane[i-1].Row)
				case going.Err() == nil && limiter.Wait(going) == nil && going.Err() == nil:
					s.send(inFlight, item)
				}
			}
			return nil
		})
	}
	_ = group.Wait() // a failure stops the batch through its context
	return context.Cause(going)
}

// lanes groups the items that must go one at a time, in the file's order: those of one
// request or card, and creations that the server could not tell apart after a lost answer.
func (b *batch) lanes() (lanes [][]*Item) {
	index := map[string]int{}
	for _, item := range b.items {
		key := strconv.Itoa(item.Target)
		if b.creates() {
			key = digest(mainFields(item.Fields))
		}
		if _, known := index[key]; !known {
			index[key], lanes = len(lanes), append(lanes, nil)
		}
		lanes[index[key]] = append(lanes[index[key]], item)
	}
	return lanes
}

func mainFields(fields map[string]string) map[string]string {
	main := maps.Clone(fields)
	maps.DeleteFunc(main, func(name, _ string) bool { _, row := form.SplitCell(name); return row > 0 })
	return main
}

func (s *sender) send(ctx context.Context, item *Item) {
	s.mu.Lock()
	newest := s.newest
	s.mu.Unlock()
	var (
		e    entry
		sent bool
	)
	mark, err := s.Kind.mark(ctx, item, newest)
	if err == nil {
		client := s.call.Client.OnChange(func(ctx context.Context, change fluig.Change) error {
			if err := s.call.Client.Propose(ctx, change); err != nil || sent {
				return err
			}
			if err := cmp.Or(s.record(item, entry{Status: Unknown, Mark: mark}), s.journal.sync()); err != nil {
				return err
			}
			sent = true
			return nil
		})
		e.ID, e.Warnings, err = s.Send(ctx, client, item)
	}
	if e.Status = statusAfter(err, sent); err != nil {
		failure := op.FailureOf(err)
		e.Code, e.Message, e.Mark = failure.Code, failure.Message, mark
		if e.Status == Failed && failure.Hint != "" {
			e.Message += "; " + failure.Hint
		}
	}
	if unsaved := s.record(item, e); unsaved != nil {
		s.stop(unsaved)
	}
	s.count(e, err)
}

// statusAfter takes a write that was sent for not done only on an answer that proves it.
func statusAfter(err error, sent bool) Status {
	if err == nil {
		return Done
	}
	switch fluig.CodeOf(err) {
	case fluig.ErrPartial:
		return Partial
	case fluig.ErrInvalid, fluig.ErrRefused, fluig.ErrForbidden, fluig.ErrNotFound, fluig.ErrConflict, fluig.ErrUnsupported, fluig.ErrNotDone, op.ErrTruncated:
		return Failed
	case fluig.ErrAuth, fluig.ErrLoginBlocked, fluig.ErrConfig, fluig.ErrNetwork, fluig.ErrUnavailable, fluig.ErrBlocked:
		return Pending
	}
	if sent {
		return Unknown
	}
	return Pending
}

func stopsAll(err error) bool {
	return slices.ContainsFunc([]error{fluig.ErrAuth, fluig.ErrLoginBlocked, fluig.ErrConfig}, func(code error) bool { return errors.Is(err, code) })
}

func (s *sender) count(e entry, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished++
	s.call.Progress(op.Progress{Label: "items", Done: int64(s.finished), Total: int64(s.total)})
	if s.troubles++; e.Status != Pending && e.Status != Unknown {
		s.troubles = 0
	}
	if e.Status == Done {
		s.newest = max(s.newest, e.ID)
	}
	switch {
	case stopsAll(err):
		s.stop(err)
	case s.troubles >= maxTroubles:
		s.stop(fmt.Errorf("%d items in a row met a failing server: %w", maxTroubles, err))
	}
}
