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
	client := j.client.OnCreate(own.Created).OnChange(func(ctx context.Context, change fluig.Change) error {
		_ = own.Record(ctx, change) // it overwrites only this call's own writes, and a full disk must not stop that
		return nil
	})
	server := newServer(client)
	steps := plan(ctx, server, e, false)
	if errors.Is(outcome, fluig.ErrUnknownOutcome) {
		doubtUnseen(steps)
	}
	report := run(ctx, server, e, steps)
	own.Close(ctx, nil)
	return report
}
