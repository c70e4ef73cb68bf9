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
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

const (
	defaultConcurrency = 2
	// maxOutages is how many items in a row may find the server failing before the batch stops.
	maxOutages = 10
)

// sender is the sending part of a run.
type sender struct {
	*batch
	stop  context.CancelCauseFunc
	total int

	mu                        sync.Mutex
	finished, outages, newest int
}

// sendAll returns why it stopped early, if it did. Items in flight finish even then.
func (b *batch) sendAll(ctx context.Context, todo []*Item) error {
	inFlight := context.WithoutCancel(ctx)
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		inFlight, cancel = context.WithDeadline(inFlight, deadline)
		defer cancel()
	}
	defer parallel.AfterFunc(ctx, func() { b.host.Note("stopping once the items in flight are over; interrupt again to leave at once") })()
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
		proposed := 0
		client := s.host.Client.OnAbandon(func(fluig.Change) { sent = sent && proposed > 1 }).OnChange(func(ctx context.Context, change fluig.Change) error {
			proposed++
			if err := s.host.Client.Propose(ctx, change); err != nil || sent {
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
		e.Code, e.Message, e.Mark = codeOf(err), err.Error(), mark
		if e.Status == Failed {
			e.Message = joined(e.Message, hint.Of(err).Shell())
		}
	}
	if unsaved := s.record(item, e); unsaved != nil {
		s.stop(unsaved)
	}
	s.count(e, err)
}

// codeOf keeps the code of a crash that Fluig itself reported, which the lookup needs.
func codeOf(err error) fluig.Code {
	if failure, ok := errors.AsType[*fluig.Error](err); ok && failure.Code == fluig.ErrUnknownOutcome && fluig.CodeOf(failure.Err) == fluig.ErrServer {
		return fluig.ErrServer
	}
	return fluig.CodeOf(err)
}

// statusAfter counts a write that was sent as not done only if the error proves it.
func statusAfter(err error, sent bool) Status {
	if err == nil {
		return Done
	}
	switch fluig.CodeOf(err) {
	case fluig.ErrPartial:
		return Partial
	case fluig.ErrInvalid, fluig.ErrRefused, fluig.ErrForbidden, fluig.ErrNotFound, fluig.ErrConflict, fluig.ErrUnsupported, fluig.ErrNotDone:
		return Failed
	case fluig.ErrAuth, fluig.ErrLoginBlocked, fluig.ErrConfig, fluig.ErrNetwork, fluig.ErrUnavailable, fluig.ErrBlocked:
		return Pending // a write that has left never fails with these
	case "", fluig.ErrUnknownOutcome, fluig.ErrServer, fluig.ErrTimeout, fluig.ErrCanceled, fluig.ErrWebPage, fluig.ErrBadAnswer, fluig.ErrTooLarge:
		if !sent {
			return Pending
		}
	}
	if !sent { // a guard of the host refused it
		return Failed
	}
	return Unknown
}

func stopsAll(err error) bool {
	return slices.ContainsFunc([]error{fluig.ErrAuth, fluig.ErrLoginBlocked, fluig.ErrConfig}, func(code error) bool { return errors.Is(err, code) })
}

func (s *sender) count(e entry, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished++
	s.host.Progress(s.finished, s.total)
	if s.outages++; e.Status != Pending && e.Status != Unknown {
		s.outages = 0
	}
	if e.Status == Done {
		s.newest = max(s.newest, e.ID)
	}
	switch {
	case stopsAll(err):
		s.stop(err)
	case s.outages >= maxOutages:
		s.stop(fmt.Errorf("%d items in a row found the server failing: %w", maxOutages, err))
	}
}
