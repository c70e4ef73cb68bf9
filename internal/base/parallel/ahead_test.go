package parallel_test

import (
	"context"
	"iter"
	"testing"
	"testing/synctest"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

func TestAheadReadsWhileItsConsumerWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		read, ended := 0, false
		for _, err := range parallel.Ahead(t.Context(), 5, func(context.Context) iter.Seq2[int, error] {
			return func(yield func(int, error) bool) {
				for more := true; more; {
					read++
					more = yield(read, nil)
				}
				ended = true
			}
		}) {
			if synctest.Wait(); err != nil || read != 1+5+1 {
				t.Errorf("%d were read while the first was used", read)
			}
			break
		}
		if !ended {
			t.Error("the reader outlived the loop")
		}
	})
}
