package script

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Kind says whose fault an [Error] is.
type Kind string

// The kinds of error. The last three are fatal: no catch sees them, and the engine must not swallow them.
const (
	Thrown      Kind = "thrown"      // a throw in the script
	Crash       Kind = "crash"       // such as a TypeError, or a Java exception that nothing caught
	Syntax      Kind = "syntax"      // the script does not compile
	Unsupported Kind = "unsupported" // the stand-in lacks something
	NoStub      Kind = "no-stub"     // a call to another system had no stub
	Limit       Kind = "limit"       // too much time or memory
)

// Position is a place in a script.
type Position struct {
	File  string // see [Source]
	Line  int    // from 1; 0 when unknown
	Event string // the function that the server called
}

// Error is a script's failure.
type Error struct {
	Kind    Kind
	Message string // for a throw, the value thrown
	Position
	// Call is the [DatasetCall], [RESTCall], [SOAPCall], [SQLCall] or [ProcessCall] that had no stub.
	Call any
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// IsFatal tells whether the error says nothing of what a real server would do.
func (e *Error) IsFatal() bool { return e.Kind == Unsupported || e.Kind == NoStub || e.Kind == Limit }

// IsFatal tells whether err holds a fatal [Error].
func IsFatal(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.IsFatal()
}

func (r *Runtime) position(stack []goja.StackFrame) Position {
	for _, frame := range stack {
		if at := frame.Position(); at.Line > 0 && at.Filename != java.InternalFile && at.Filename != "<eval>" {
			return Position{at.Filename, at.Line, r.at.Event}
		}
	}
	return r.at
}

// explain takes what the engine returned, or a panic.
func (r *Runtime) explain(cause any) *Error {
	switch cause := cause.(type) {
	case *Error:
		return cause
	case *java.Stop:
		return r.explainFatal(cause.Cause, cause.Stack)
	case java.Fatal:
		return r.explainFatal(cause, nil)
	case *goja.InterruptedError:
		return &Error{Kind: Limit, Message: fmt.Sprint(cause.Value()), Position: r.position(cause.Stack())}
	case *goja.StackOverflowError:
		return &Error{Kind: Crash, Message: "too much recursion", Position: r.position(cause.Stack())}
	case *goja.Exception:
		return r.explainThrow(cause)
	}
	return &Error{Kind: Unsupported, Message: fmt.Sprint("the stand-in failed: ", cause), Position: r.at}
}

func (r *Runtime) explainFatal(cause error, stack []goja.StackFrame) *Error {
	if inner, ok := errors.AsType[*Error](cause); ok {
		return inner
	}
	failure := &Error{Kind: Unsupported, Message: cause.Error(), Position: r.position(stack)}
	if missing, ok := errors.AsType[missingStub](cause); ok {
		failure.Kind, failure.Call = NoStub, missing.call
	} else if errors.Is(cause, java.TooLarge{}) {
		failure.Kind = Limit
	}
	return failure
}

var undefinedClass = lazy.Regexp(`^ReferenceError: ([A-Z][a-z]\w*) is not defined$`)

func (r *Runtime) explainThrow(thrown *goja.Exception) *Error {
	failure := &Error{Kind: Thrown, Position: r.position(thrown.Stack())}
	// A value's own toString may throw or never end, so it runs inside the engine.
	cause := r.protect(func() {
		failure.Message = thrown.Value().String()
		if e, ok := thrown.Value().(*goja.Object); ok && e.ClassName() == "Error" && !strings.HasPrefix(failure.Message, "Error") {
			failure.Kind, failure.Message = Crash, strings.TrimPrefix(failure.Message, "JavaException: ")
		}
	})
	if _, threwAgain := cause.(*goja.Exception); threwAgain {
		failure.Message = "the script threw a value that has no text"
	} else if cause != nil {
		return r.explain(cause)
	}
	if class := undefinedClass().FindStringSubmatch(failure.Message); class != nil && len(r.vm.Imports()) > 0 && class[1] != "Exception" {
		failure.Kind, failure.Message = Unsupported, java.Unsupported("the imported class "+class[1]).Error()
	}
	return failure
}
