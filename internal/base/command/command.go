// Package command marks, in a context, when one command or tool call began.
// A client can serve many of them, and some of its rules hold for just one.
package command

import (
	"context"
	"time"
)

type startKey struct{}

// Begin marks the start of a command, unless ctx is already inside one.
func Begin(ctx context.Context) context.Context {
	if ctx.Value(startKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, startKey{}, time.Now())
}

// Start returns when the command began. Outside any command, that is now.
func Start(ctx context.Context) time.Time {
	if start, ok := ctx.Value(startKey{}).(time.Time); ok {
		return start
	}
	return time.Now()
}
