package parallel

import (
	"fmt"
	"runtime/debug"
)

// Panic is a panic on its way from one goroutine to another.
type Panic struct {
	value any
	stack []byte
}

// Error includes the first goroutine's stack, which the second's does not show.
func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.value, p.stack) }

// Catch calls do, and returns its panic or nil.
func Catch(do func()) (caught *Panic) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Panic:
			caught = value
		default:
			caught = &Panic{value, debug.Stack()}
		}
	}()
	do()
	return nil
}

// Resume panics on the calling goroutine, unless p is nil.
func (p *Panic) Resume() {
	if p != nil {
		panic(p)
	}
}

// Cause returns the value first given to panic, for what recover returned.
func Cause(recovered any) any {
	if p, carried := recovered.(*Panic); carried {
		return p.value
	}
	return recovered
}
