package parallel

import (
	"context"
	"iter"
)

// Ahead reads a sequence on another goroutine, up to n items before its consumer, so that the next
// page is fetched while this one is used. The context given to open ends when the consumer stops.
func Ahead[T any](ctx context.Context, n int, open func(context.Context) iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		type step struct {
			item T
			err  error
		}
		steps, stopped := make(chan step, n), make(chan struct{})
		ctx, cancel := context.WithCancel(ctx)
		reader := NewGroup()
		reader.Go(func() error {
			defer close(steps)
			for item, err := range open(ctx) {
				select {
				case steps <- step{item, err}:
				case <-stopped: // not ctx.Done: the error that follows a cancellation must arrive
					return nil
				}
			}
			return nil
		})
		defer func() {
			close(stopped)
			cancel()
			_ = reader.Wait() // it only resumes a panic
		}()
		for next := range steps {
			if !yield(next.item, next.err) {
				return
			}
		}
	}
}
