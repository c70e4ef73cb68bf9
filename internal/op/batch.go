package op

import (
	"context"
	"fmt"
)

// batchInput is the input of an operation that can also write many items.
type batchInput interface {
	IsBatch() bool
	// Count returns the items, or 0 if that takes a request.
	Count(*Call) int
}

func (p *pass) isBatch() bool {
	input, ok := p.input.(batchInput)
	return ok && input.IsBatch()
}

// subject names what needs confirmation.
func (p *pass) subject() string {
	if !p.isBatch() {
		return p.name()
	}
	if count := p.input.(batchInput).Count(&p.call); count > 1 {
		return fmt.Sprintf("%s of %d rows", p.name(), count)
	}
	return p.name() + " as a batch"
}

// Approve shows a batch's plan to the person at the terminal, unless the call came
// confirmed. The handler asks, so that what it sends is what was shown. Until then it cannot write.
func (c *Call) Approve(ctx context.Context, plan func() (any, error)) error {
	if !c.unapproved {
		return nil
	}
	shown, err := plan()
	if err == nil {
		err = c.req.Approve(ctx, c.Env, shown)
	}
	c.unapproved = err != nil
	return err
}
