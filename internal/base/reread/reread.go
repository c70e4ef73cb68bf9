// Package reread helps with the reads that come just before and just after a write.
package reread

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"
)

// Same returns a check that read still gives before.
func Same[T any](before T, read func(context.Context) (T, error)) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		now, err := read(ctx)
		return err == nil && reflect.DeepEqual(before, now), err
	}
}

// Patience is how long a write whose answer was lost is looked for.
const Patience = 5 * time.Second

// MaxWriteTime is how long we assume that a server can go on with a write after its client has gone.
const MaxWriteTime = 10 * time.Minute

var hurried atomic.Bool

// Hurry makes [Until] try three times with no pause. It is for this module's tests.
func Hurry() { hurried.Store(true) }

// Until calls settled, with growing pauses, until it returns true, [Patience] is over or ctx ends.
func Until(ctx context.Context, settled func() bool) {
	deadline := time.Now().Add(Patience)
	for try, pause := 1, 100*time.Millisecond; !settled() && ctx.Err() == nil; try, pause = try+1, pause*2 {
		left := time.Until(deadline)
		switch {
		case left <= 0, hurried.Load() && try == 3:
			return
		case hurried.Load():
			continue
		}
		select {
		case <-time.After(min(pause, left)):
		case <-ctx.Done():
			return
		}
	}
}
