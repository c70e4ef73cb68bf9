package parallel

import (
	"context"
	"sync"
)

// AfterFunc is [context.AfterFunc] for an f that must not outlive its caller:
// finish keeps f from starting or, if it has started, waits for it.
func AfterFunc(ctx context.Context, f func()) (finish func()) {
	ended := make(chan *Panic, 1)
	stop := context.AfterFunc(ctx, func() { ended <- Catch(f) })
	return sync.OnceFunc(func() {
		if !stop() {
			(<-ended).Resume()
		}
	})
}
