package script

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

const (
	maxDepth      = 16 // of scripts that run other scripts
	maxHeapGrowth = 512 << 20
	watchInterval = 10 * time.Millisecond
)

// watch stops a script, and those that it called, when they take too long or too much memory.
type watch struct {
	limit    time.Duration
	deadline time.Time

	mu       sync.Mutex
	timer    *time.Timer
	running  []*java.VM
	heap     uint64 // the least seen; 0 until a script has run for an interval
	exceeded string
	ended    bool
}

func startWatch(limit time.Duration) *watch {
	w := &watch{limit: limit, deadline: time.Now().Add(limit)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(min(watchInterval, limit), w.check)
	return w
}

func (w *watch) enter(vm *java.VM) (depth int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running = append(w.running, vm); w.exceeded != "" {
		vm.Interrupt(w.exceeded)
	}
	return len(w.running)
}

func (w *watch) leave() (depth int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	depth = len(w.running) - 1
	w.running[depth].ClearInterrupt()
	if w.running = w.running[:depth]; depth == 0 {
		w.ended = true
		w.timer.Stop()
	}
	return depth
}

func (w *watch) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.ended:
		return
	case !time.Now().Before(w.deadline):
		w.exceeded = fmt.Sprintf("the script was stopped after %s", w.limit)
	case w.heapGrew():
		w.exceeded = java.TooLarge{}.Error()
	default:
		w.timer.Reset(min(watchInterval, time.Until(w.deadline)))
		return
	}
	for _, vm := range w.running {
		vm.Interrupt(w.exceeded)
	}
}

// heapGrew looks at the whole process, as Go does not count memory by goroutine. Garbage does not count.
func (w *watch) heapGrew() bool {
	size := heapSize()
	if w.heap == 0 || size < w.heap {
		w.heap = size
	}
	if size-w.heap <= maxHeapGrowth {
		return false
	}
	runtime.GC()
	return heapSize() > w.heap+maxHeapGrowth
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
