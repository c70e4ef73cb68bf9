package catalog

import (
	"cmp"
	"context"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
)

// patience is how long to wait when the caller did not say. Agents' clients give up on a call after a minute.
func patience(c *op.Call) time.Duration {
	if c.Shell {
		return 10 * time.Minute
	}
	return 45 * time.Second
}

type waitLimit struct {
	Seconds int `json:"seconds,omitempty" min:"1" max:"604800" help:"Longest wait; 45 for agents and 600 in the shell if absent"`
}

func (w waitLimit) limit(c *op.Call) time.Duration {
	return cmp.Or(time.Duration(w.Seconds)*time.Second, patience(c))
}

type waitInput struct {
	oneRequest
	States []int `json:"stateSequence,omitempty" flag:"state" min:"1" help:"Wait until it is in one of these states"`
	End    bool  `json:"untilEnd,omitempty" help:"Wait until it is finished"`
	waitLimit
}

var _ = define(op.Spec{
	Tool: "fluig_request_wait", Command: "request wait", Toolset: "bpm",
	Summary: "Wait for a request's service tasks, a state or its end",
	Notes: "Without a state or the end, it waits for the service tasks that run after a move's answer. " +
		"It fails if one of them is stuck, or if the request closes elsewhere.",
	Example: "fluig request wait 109 --env demo\nfluig request wait 101 --until-end --seconds 60 --env demo", Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in waitInput) (outcomeReport, error) {
	ctx, cancel := context.WithTimeout(ctx, in.limit(c))
	defer cancel()
	return reportOutcome(bpm.New(c.Client).Wait(ctx, in.ID, bpm.WaitOptions{States: in.States, End: in.End}))
})

// waitIfAsked follows a start or a move. The write was done, so a failure of the wait must not invite a repeat.
func (in sendInput) waitIfAsked(ctx context.Context, c *op.Call) func(bpm.Outcome, error) (bpm.Outcome, error) {
	return func(sent bpm.Outcome, err error) (bpm.Outcome, error) {
		if err != nil || !in.Wait {
			return sent, err
		}
		ctx, cancel := context.WithTimeout(ctx, patience(c))
		defer cancel()
		now, err := bpm.New(c.Client).Wait(ctx, sent.ID, bpm.WaitOptions{})
		if now.ID != 0 {
			sent.Status, sent.Steps, sent.Warnings = now.Status, now.Steps, append(sent.Warnings, now.Warnings...)
		}
		if err != nil {
			return sent, op.WithResult(fluig.Errorf(fluig.ErrPartial, "request %d was sent, but: %w", sent.ID, err).
				WithHint("do not send it again; see where it is: %s", hint.Command("request why", sent.ID)))
		}
		return sent, nil
	}
}
