package script

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"github.com/go-fluig/go-fluig/internal/js"
)

// Env is what the scripts of one server share. Its callers do the locking.
type Env struct {
	Host    Host
	Hooks   Hooks
	Company int
	Voyager bool          // Fluig 2.0
	Limit   time.Duration // of one event, with all that it calls

	watch    *watch // nil while no script runs
	reported *Error
}

// Source is the code of one file. File is the id of a dataset or a mechanism, PROCESS.event, or FORM/event.
type Source struct{ File, Code string }

// Scope is on whose behalf a script runs.
type Scope struct {
	User    string  // ignored when there is a Request
	Request Request // nil outside a process
}

// Runtime is one JavaScript scope. Its engine starts, and its sources load, when it is first used.
type Runtime struct {
	env     *Env
	scope   Scope
	sources []Source
	form    *form // in form events

	vm       *java.VM
	at       Position // of what the server called
	broken   *Error   // the engine cannot be used again
	cleanups []func()
}

// NewRuntime returns a scope that the sources share.
func (e *Env) NewRuntime(scope Scope, sources ...Source) *Runtime {
	return &Runtime{env: e, scope: scope, sources: sources}
}

// Call runs an event, if a source defines it, and returns its result as data of the kind that JSON holds.
// Strings, numbers and booleans are passed as JavaScript values, a []string or []int as a List, and a
// map[string]any as a Map, whose changes are copied back. The error is an [*Error].
func (r *Runtime) Call(event string, args ...any) (result any, err error) {
	err = r.run(Position{Event: event}, func() {
		values := make([]any, len(args))
		for i, arg := range args {
			switch arg := arg.(type) {
			case []string:
				values[i] = java.NewList(arg)
			case []int:
				values[i] = java.NewList(arg)
			case map[string]any:
				values[i] = java.NewMap(arg)
				defer func() { maps.Copy(arg, java.ToData(values[i]).(map[string]any)) }()
			case string, int, bool:
				values[i] = r.vm.ToValue(arg)
			default:
				values[i] = arg
			}
		}
		if value := r.call(event, values...); !goja.IsUndefined(value) {
			result = java.ToData(java.Unwrap(value))
		}
	})
	return result, err
}

// CallWithData runs any function. Its arguments are JavaScript values made from data of the kind that JSON holds.
func (r *Runtime) CallWithData(function string, args []any) (found bool, result any, err error) {
	err = r.run(Position{Event: function}, func() {
		values := slices.Clone(args)
		for i, arg := range args {
			if _, isJava := arg.(java.Object); !isJava {
				text, _ := json.Marshal(arg) // it came from JSON
				values[i] = r.load(Source{Code: "(" + string(text) + ")"})
			}
		}
		found = r.defines(function)
		if value := r.call(function, values...); !goja.IsUndefined(value) {
			result = java.ToData(java.Unwrap(value))
		}
	})
	return found, result, err
}

// Holds evaluates a condition, which may call the functions of the sources.
func (r *Runtime) Holds(condition Source) (holds bool, err error) {
	err = r.run(Position{File: condition.File, Event: "condition"}, func() {
		value := r.load(condition)
		flag, isBoolean := java.Unwrap(value).(bool)
		holds = flag || !isBoolean && value.ToBoolean()
	})
	return holds, err
}

func (r *Runtime) defines(function string) bool {
	_, ok := goja.AssertFunction(r.vm.Get(function))
	return ok
}

// call returns undefined if there is no such function. It runs inside [Runtime.run].
func (r *Runtime) call(function string, args ...any) goja.Value {
	f, ok := goja.AssertFunction(r.vm.Get(function))
	if !ok {
		return goja.Undefined()
	}
	values := make([]goja.Value, len(args))
	for i, arg := range args {
		values[i] = r.vm.Wrap(arg)
	}
	result, err := f(goja.Undefined(), values...)
	if err != nil {
		panic(err)
	}
	return result
}

func (r *Runtime) load(source Source) goja.Value {
	program, err := compile(source)
	if bad, ok := errors.AsType[*js.SyntaxError](err); ok {
		panic(&Error{Kind: Syntax, Message: bad.Message, Position: Position{source.File, bad.Line, r.at.Event}})
	}
	value, err := r.vm.Run(program)
	if err != nil {
		panic(err)
	}
	return value
}

// run calls f within the limits, after the sources have loaded. Failures leave f as panics.
func (r *Runtime) run(at Position, f func()) error {
	if r.broken != nil {
		return r.broken
	}
	env, loaded := r.env, r.vm != nil
	if !loaded {
		r.vm = java.New(java.Options{Now: env.Host.Now, Modern: env.Voyager, Global: r.global, Class: r.class})
	}
	if len(r.sources) == 1 {
		at.File = cmp.Or(at.File, r.sources[0].File)
	}
	r.at = Position{File: cmp.Or(at.File, at.Event), Event: at.Event}
	if env.watch == nil {
		if env.Hooks.Enter != nil {
			env.Hooks.Enter(r.at)
		}
		env.watch = startWatch(env.Limit)
	}
	depth := env.watch.enter(r.vm)
	defer r.finish()
	cause := r.protect(func() {
		if depth > maxDepth {
			panic(&Error{Kind: Crash, Message: "scripts call each other too deeply", Position: r.at})
		}
		for i := 0; !loaded && i < len(r.sources); i++ {
			if !strings.HasSuffix(r.sources[i].File, translationSuffix) {
				r.load(r.sources[i])
			}
		}
		loaded = true
		f()
	})
	if cause == nil {
		return nil
	}
	failure := r.explain(cause)
	if failure.IsFatal() || !loaded || failure.Kind == Syntax {
		r.broken = failure
	}
	if env.Hooks.Error != nil && env.reported != failure {
		env.reported = failure
		env.Hooks.Error(failure)
	}
	return failure
}

// protect runs f as a function of the engine, and returns what it threw or panicked with.
func (r *Runtime) protect(f func()) (cause any) {
	defer func() {
		if p := recover(); p != nil {
			cause = p
		}
	}()
	call, _ := goja.AssertFunction(r.vm.Wrap(f))
	if _, err := call(goja.Undefined()); err != nil {
		return err
	}
	return nil
}

// finish releases what the script left open.
func (r *Runtime) finish() {
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	if r.cleanups = nil; r.env.watch.leave() == 0 {
		r.env.watch = nil
	}
}

func (r *Runtime) userCode() string {
	if r.scope.Request != nil {
		return r.scope.Request.Context().User
	}
	return r.scope.User
}

// programs is shared by every server of the process, so that a script is compiled once however many tests run it.
var programs struct {
	sync.Mutex
	bySource map[Source]*java.Program
	size     int
}

func compile(source Source) (*java.Program, error) {
	const maxSize = 16 << 20 // of the sources
	programs.Lock()
	program := programs.bySource[source]
	programs.Unlock()
	if program != nil {
		return program, nil
	}
	program, err := java.Compile(source.File, source.Code)
	if err != nil {
		return nil, err
	}
	programs.Lock()
	defer programs.Unlock()
	if programs.size += len(source.Code); programs.bySource == nil || programs.size > maxSize {
		programs.bySource, programs.size = map[Source]*java.Program{}, len(source.Code)
	}
	programs.bySource[source] = program
	return program, nil
}
