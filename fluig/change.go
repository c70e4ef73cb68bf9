package fluig

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"
)

// Change describes a write that has passed its checks and is about to be sent.
type Change struct {
	Action string     // "create", "update" or "delete", or a verb such as "move" or "release"
	Kind   ChangeKind // what it acts on, such as [KindDataset]
	ID     string     // which one

	Before, After string         // its text, when a diff says it best
	Details       map[string]any // other facts that a person would review
	Warnings      []string
}

func (c Change) String() string { return c.Action + " " + c.Kind + " " + c.ID }

// OnChange returns a client that shares c's session and calls hook before each
// write of the service packages, instead of any hook that c has. If hook
// fails, the write is not sent. Dry runs and backups are built on it.
func (c *Client) OnChange(hook func(context.Context, Change) error) *Client {
	derived := *c
	derived.onChange = hook
	return &derived
}

// Propose announces a write. A service calls it after its reads and checks,
// and sends the write only if it returns nil.
func (c *Client) Propose(ctx context.Context, change Change) error {
	if c.onChange != nil {
		if err := c.onChange(ctx, change); err != nil {
			return err
		}
	}
	if c.readOnly {
		return c.inEnv(readOnlyError(change.String()))
	}
	return nil
}

// OnCreate returns a client that shares c's session and calls hook after each
// creation whose id the server chooses: a form, card, document, folder or job.
// hook gets the proposed change, the id if it was learnt, and the write's error.
func (c *Client) OnCreate(hook func(change Change, id string, err error)) *Client {
	derived := *c
	derived.onCreate = hook
	return &derived
}

// Created announces the outcome of a creation. See [Client.OnCreate].
func (c *Client) Created(change Change, id string, err error) {
	if c.onCreate != nil {
		c.onCreate(change, id, err)
	}
}

// How long a read-back may take after the caller's own time ran out.
const settleGrace = 15 * time.Second

// Settle decides the outcome of a write by reading back. sendErr is what
// sending it returned, and applied reports whether the server shows the change.
// The result is nil, the server's own refusal, [ErrNotDone] or [ErrUnknownOutcome].
// what names the write, as in "saving dataset ds_x".
func Settle(ctx context.Context, what string, sendErr error, applied func(context.Context) (bool, error)) error {
	if sendErr != nil && CodeOf(sendErr) != ErrUnknownOutcome {
		return sendErr
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), settleGrace)
		defer cancel()
	}
	const lookFirst = "look at the server before sending it again"
	switch done, err := applied(ctx); {
	case err != nil && sendErr == nil:
		return Errorf(ErrUnknownOutcome, "%s: the server accepted it, but reading back failed: %s", what, err.Error()).WithHint(lookFirst)
	case err != nil:
		return Errorf(ErrUnknownOutcome, "%s: %w; reading back failed too: %s", what, sendErr, err.Error()).WithHint(lookFirst)
	case done:
		return nil
	case sendErr == nil:
		return Errorf(ErrNotDone, "%s: the server accepted it, but reading back does not show the change", what)
	case mayStillRun(sendErr):
		return Errorf(ErrUnknownOutcome, "%s: %w; it does not show yet, but the server may still be working on it", what, sendErr).WithHint(lookFirst)
	}
	lost, _ := errors.AsType[*Error](sendErr)
	return Errorf(ErrNotDone, "%s: reading back shows that it was not done (%v)", what, cmp.Or[error](lost.Err, lost)).WithHint("it is safe to try again")
}

// mayStillRun reports that we or a gateway stopped waiting, which does not stop the server.
func mayStillRun(err error) bool {
	status := StatusOf(err)
	return errors.Is(err, ErrTimeout) || errors.Is(err, ErrCanceled) || status == http.StatusGatewayTimeout || status == http.StatusBadGateway
}
