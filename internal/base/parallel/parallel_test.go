package parallel_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

func crash() { panic("boom") }

func TestPanicReachesTheCallerThroughNestedGroups(t *testing.T) {
	t.Parallel()
	var siblingEnded atomic.Bool
	caught := parallel.Catch(func() {
		group, ctx := parallel.WithContext(t.Context())
		started := make(chan struct{})
		group.Go(func() error {
			close(started)
			<-ctx.Done()
			siblingEnded.Store(true)
			return ctx.Err()
		})
		<-started
		group.Go(func() error {
			parallel.Each(2, 1, func(int) { crash() })
			return nil
		})
		_ = group.Wait()
	})
	if caught == nil || parallel.Cause(caught) != "boom" || !strings.Contains(caught.Error(), "parallel_test.crash") {
		t.Fatalf("caught %v, want the first value and its stack", caught)
	}
	if !siblingEnded.Load() {
		t.Error("Wait did not wait for the other task")
	}
}

func TestNothingStartsAfterAPanic(t *testing.T) {
	t.Parallel()
	started := 0
	caught := parallel.Catch(func() {
		parallel.Each(1, 10, func(i int) {
			if started++; i == 2 {
				crash()
			}
		})
	})
	if caught == nil || started != 3 {
		t.Errorf("caught %v after %d tasks, want a panic after 3", caught, started)
	}
}

func TestAnErrorStaysAnError(t *testing.T) {
	t.Parallel()
	failure, ran := errors.New("failed"), false
	group := parallel.NewGroup()
	group.SetLimit(1)
	group.Go(func() error { return failure })
	group.Go(func() error { ran = true; return nil })
	if err := group.Wait(); !errors.Is(err, failure) || !ran {
		t.Errorf("Wait returned %v and the next task ran: %t", err, ran)
	}
}
