package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector keeps memory near what is in use while that is mostly the content of files. Go lets the
// heap double between collections, but a collection costs only as much as the part that holds pointers.
// It runs again after each collection.
func paceCollector() {
	const leastGrowth = 8 << 20
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		live, pointers := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		debug.SetGCPercent(int(min(100, 1+100*(2*pointers+leastGrowth)/(live+1))))
		paceCollector()
	}, struct{}{})
}
