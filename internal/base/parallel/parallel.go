// Package parallel runs work on other goroutines, and raises a panic there
// again on the goroutine that waits for it. Left where it began, a panic
// cannot be recovered by the caller, and would end a whole server.
package parallel

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Group is an [errgroup.Group] whose Wait resumes the first panic of its tasks.
type Group struct {
	tasks  *errgroup.Group
	caught atomic.Pointer[Panic]
}

var errPanicked = errors.New("a task that ran beside this one crashed")

// NewGroup returns a group whose tasks go on when one of them returns an error.
func NewGroup() *Group { return &Group{tasks: new(errgroup.Group)} }

// WithContext returns a group, and a context that ends at the first error or panic, or with Wait.
func WithContext(ctx context.Context) (*Group, context.Context) {
	tasks, ctx := errgroup.WithContext(ctx)
	return &Group{tasks: tasks}, ctx
}

// SetLimit makes Go wait while n tasks are running.
func (g *Group) SetLimit(n int) { g.tasks.SetLimit(n) }

// Go runs task on a goroutine of its own. After a panic, no further task starts.
func (g *Group) Go(task func() error) {
	g.tasks.Go(func() (err error) {
		if g.caught.Load() != nil {
			return errPanicked
		}
		if caught := Catch(func() { err = task() }); caught != nil {
			g.caught.CompareAndSwap(nil, caught)
			return errPanicked
		}
		return err
	})
}

// Wait waits for every task, and then resumes the first panic or returns the first error.
func (g *Group) Wait() error {
	err := g.tasks.Wait()
	g.caught.Load().Resume()
	return err
}

// Each calls do for 0 to n-1, at most limit at a time.
func Each(limit, n int, do func(i int)) {
	group := NewGroup()
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = group.Wait() // no task returns an error
}
