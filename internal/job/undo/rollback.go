package undo

import (
	"context"
	"errors"

	"github.com/go-fluig/go-fluig/fluig"
)

// Rollback ends the entry and puts back all of it that it can, last write first,
// even if ctx has ended. outcome is the failure that calls for it.
func (j *Journal) Rollback(ctx context.Context, outcome error) Report {
	ctx, cancel := outlive(ctx, rollbackGrace)
	defer cancel()
	e := j.close(ctx, outcome)
	if e == nil {
		return newReport("", nil)
	}
	own := NewJournal(j.client, "rollback of "+e.id)
	client := own.Attach(j.client).OnChange(func(ctx context.Context, change fluig.Change) error {
		_ = own.Record(ctx, change) // it overwrites only this call's own writes, and a full disk must not stop that
		return nil
	})
	steps := plan(ctx, newServer(client), e, false)
	if errors.Is(outcome, fluig.ErrUnknownOutcome) {
		markUnseenWrites(steps)
	}
	report := (&restoration{client: client, entry: e, rollback: true}).run(ctx, steps)
	own.Close(ctx, report.Err())
	return report
}

// markUnseenWrites is for a call with a write of unknown outcome, which may still take effect.
func markUnseenWrites(steps []*step) {
	for _, s := range steps {
		if s.Outcome == Unchanged && s.item.after == "" {
			s.Outcome, s.Note = Unknown, "it does not show the write, but the server may still be working on it"
		}
	}
}

// settleUnseenWrites ends the doubt about a write to something that has now been removed,
// such as the release of a draft that is gone.
func settleUnseenWrites(steps []*step, removed *step) {
	for _, s := range steps {
		if s.Outcome == Unknown && s.Kind == removed.Kind && s.ID == removed.ID {
			s.Outcome, s.Note = Unchanged, ""
		}
	}
}
