package parallel_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

func TestFinishWaitsForAFunctionThatStarted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		ended := false
		finish := parallel.AfterFunc(ctx, func() {
			time.Sleep(time.Hour)
			ended = true
		})
		cancel()
		if finish(); !ended {
			t.Error("finish returned while the function ran")
		}
	})
}

func TestFinishKeepsAFunctionFromStarting(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		finish := parallel.AfterFunc(ctx, func() { t.Error("the function ran after finish") })
		finish()
		cancel()
		finish()
		synctest.Wait()
	})
}

func TestFinishResumesThePanicOfTheFunction(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	finish := parallel.AfterFunc(ctx, crash)
	cancel()
	if caught := parallel.Catch(finish); caught == nil || parallel.Cause(caught) != "boom" {
		t.Fatalf("caught %v", caught)
	}
}
