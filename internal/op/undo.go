package op

import (
	"context"
	"errors"
	"maps"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

// write runs the handler on a client that backs up whatever it is about to change.
func (p *pass) write(ctx context.Context, call *Call) (any, error) {
	call.journal = undo.NewJournal(p.client, p.Op.Command)
	call.Client = call.journal.Attach(p.client).OnChange(func(ctx context.Context, change fluig.Change) error {
		if call.unapproved {
			return fluig.Errorf(ErrUnconfirmed, "%s was not confirmed", change)
		}
		if err := CheckWhole(change.Kind+" "+change.ID, change.After); err != nil {
			return err
		}
		return call.journal.Record(ctx, change)
	})
	result, err := p.Op.run(undo.NewContext(ctx, call.journal), call, p.input)
	entry := call.journal.Close(ctx, err)
	if entry.ID == "" {
		return result, err
	}
	if _, complete := errors.AsType[withResult](err); err != nil && !complete {
		return nil, withUndoHint(err, entry)
	}
	members := map[string]any{"undoId": entry.ID}
	if !entry.Reversible {
		members["reversible"] = false
	} else if _, prose := result.(Prose); prose {
		call.Notef("to undo this: fluig undo %s --env %s", entry.ID, call.Env)
	}
	return withMembers(result, members), err
}

func withUndoHint(err error, entry undo.Summary) error {
	if !entry.Reversible {
		return err
	}
	failure, format := FailureOf(err), "%swhat was there before is in undo entry %s"
	if failure.Hint != "" {
		format = "%s; what was there before is in undo entry %s"
	}
	return fluig.Errorf(failure.Code, "%w", err).WithHint(format, hint.Of(err), entry.ID)
}

func withMembers(result any, members map[string]any) any {
	if !isStream(result) {
		return Extended{result, members}
	}
	rows := *result.(*output.Rows)
	rows.Summary = func() map[string]any {
		maps.Copy(members, Remarks(result))
		return members
	}
	return &rows
}

// Checkpoint ends the undo entry of the writes so far and returns its id, or ""
// if they changed nothing. Later writes go to a new entry. No write may be in flight.
func (c *Call) Checkpoint(ctx context.Context) string {
	if c.journal == nil {
		return ""
	}
	return c.journal.Close(ctx, nil).ID
}
