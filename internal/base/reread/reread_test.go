package reread

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestUntilPausesLongerEachTimeAndEndsWithARead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tries []int64
		start := time.Now()
		Until(t.Context(), func() bool { tries = append(tries, time.Since(start).Milliseconds()); return false })
		if want := []int64{0, 100, 300, 700, 1500, 3100, 5000}; !slices.Equal(tries, want) {
			t.Errorf("tried after %v ms, want %v", tries, want)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		start = time.Now()
		if Until(ctx, func() bool { return false }); time.Since(start) != 200*time.Millisecond {
			t.Errorf("it went on for %v", time.Since(start))
		}
	})
}
