package state

import (
	"context"
	"strings"
	"sync"
)

// Memory is a state folder that lasts as long as the process. No real path has its name.
// [Load], [Save], [WriteFile], [Remove] and [Lock] work in it.
const Memory = "\x00memory"

var memoryFiles, memoryLocks sync.Map // by path: []byte, and chan struct{}

func inMemory(path string) bool { return strings.HasPrefix(path, Memory) }

func lockInMemory(ctx context.Context, path string) (unlock func(), err error) {
	stored, _ := memoryLocks.LoadOrStore(path, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		return sync.OnceFunc(func() { <-lock }), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
