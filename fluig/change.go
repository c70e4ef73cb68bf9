package fluig

import (
	"context"
	"slices"
)

// Change describes a write that has passed its checks and is about to be sent.
type Change struct {
	Action string     // "create", "update" or "delete", or a verb such as "move" or "release"
	Kind   ChangeKind // what it acts on, such as [KindDataset]
	ID     string     // which one

	Before, After string         // its text, if the change can be shown as a diff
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

// ProposeIfUnchanged is [Client.Propose] for a write that replaces something.
// Fluig has no conditional write, so after the hook it calls unchanged, which
// reads again and reports whether the server still holds what the write is
// based on. If it does not, the result is [ErrConflict].
func (c *Client) ProposeIfUnchanged(ctx context.Context, change Change, unchanged func(context.Context) (bool, error)) error {
	if err := c.Propose(ctx, change); err != nil {
		return err
	}
	same, err := unchanged(ctx)
	if err == nil && same {
		return nil
	}
	for _, hook := range c.onAbandon {
		hook(change)
	}
	if err != nil && CodeOf(err) != ErrNotFound {
		return err
	}
	return c.inEnv(Errorf(ErrConflict, "did not %s: someone else has just changed it, and nothing was sent", change).
		WithHint("look at their change; if yours is still right, try again"))
}

// OnAbandon returns a client that shares c's session and calls hook, after any
// that c has, when a change passed the hook of [Client.OnChange] but is not
// sent after all. See [Client.ProposeIfUnchanged].
func (c *Client) OnAbandon(hook func(Change)) *Client {
	derived := *c
	derived.onAbandon = append(slices.Clip(c.onAbandon), hook)
	return &derived
}

// OnCreate returns a client that shares c's session and calls hook after each
// creation whose id the server chooses: a form, card, document, folder or job.
// hook gets the proposed change, the id if it is known, and the write's error.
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
