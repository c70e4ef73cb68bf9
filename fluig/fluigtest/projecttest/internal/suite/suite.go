// Package suite runs the test files of a project.
package suite

import (
	"context"
	_ "embed" // for api.js
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// The states of a test. Unsupported counts as a failure that is not the project's.
const (
	Passed      = "passed"
	Failed      = "failed"
	Unsupported = "unsupported"
	Skipped     = "skipped"
)

const (
	localLimit  = 30 * time.Second
	remoteLimit = 10 * time.Minute
	shownLog    = 50
)

// Result is how one test went.
type Result struct {
	File     string   `json:"file"`
	Name     string   `json:"name"`
	Status   string   `json:"status"`
	Seconds  float64  `json:"seconds"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message,omitempty"`
	Expected string   `json:"expected,omitempty"`
	Got      string   `json:"got,omitempty"`
	Paths    []string `json:"paths,omitempty"` // of its requests, after a failure
	Log      []string `json:"log,omitempty"`   // after a failure
	// Warnings holds the crashes that the server would hide.
	Warnings []string `json:"warnings,omitempty"`

	NeedsStandIn bool `json:"-"`
}

//go:embed api.js
var apiSource string

var api = sync.OnceValue(func() *goja.Program { return goja.MustCompile("api.js", apiSource, true) })

// Runner runs test files. Remote, if set, takes the place of the stand-in.
type Runner struct {
	Project *world.Project
	Remote  *Remote
	// Wanted picks the tests to run.
	Wanted func(file, name string) bool
	// Ended, if set, sees the world of each test.
	Ended func(*world.World)
}

// file is one test file, in an engine of its own.
type file struct {
	Runner
	ctx      context.Context
	path     string
	vm       *goja.Runtime
	internal *goja.Object

	world        *world.World // of the test that is running
	server       server
	needsStandIn bool
	stop         error // ends the test, whatever it catches
}

// Run runs the tests of one file, in order.
func (r Runner) Run(ctx context.Context, source studio.File) (results []Result) {
	f := &file{Runner: r, ctx: ctx, path: source.Path, vm: goja.New()}
	f.vm.SetParserOptions(parser.WithDisableSourceMaps) // they would read local files
	f.vm.SetMaxCallStackSize(1000)
	f.vm.SetTimeSource(func() time.Time {
		if f.world == nil || f.Remote != nil {
			return time.Now()
		}
		return f.world.Now()
	})
	var tests []struct {
		Name string
		Skip bool
	}
	loaded := f.attempt("(loading the file)", func() error {
		setUp, _ := f.vm.RunProgram(api()) // it only defines a function
		install, _ := goja.AssertFunction(setUp)
		internal, err := install(goja.Undefined(), f.vm.GlobalObject(), f.vm.ToValue(f.host))
		if err != nil {
			return err
		}
		f.internal = internal.ToObject(f.vm)
		if _, err := f.vm.RunScript(source.Path, string(source.Data)); err != nil {
			return err
		}
		list, err := f.call("list")
		if err == nil && json.Unmarshal([]byte(list.String()), &tests) == nil && len(tests) == 0 {
			err = errors.New("the file has no test")
		}
		return err
	})
	if loaded.Status != Passed {
		return []Result{loaded}
	}
	for i, test := range tests {
		switch {
		case ctx.Err() != nil || !r.Wanted(f.path, test.Name):
		case test.Skip:
			results = append(results, Result{File: f.path, Name: test.Name, Status: Skipped})
		default:
			results = append(results, f.runTest(i, test.Name))
		}
	}
	return results
}

func (f *file) call(name string, args ...any) (goja.Value, error) {
	function, _ := goja.AssertFunction(f.internal.Get(name))
	return function(goja.Undefined(), kit.Map(args, f.vm.ToValue)...)
}

func (f *file) runTest(index int, name string) Result {
	f.world, f.needsStandIn = f.Project.NewWorld(), false
	if f.server, f.world.Stubs = f.world, f.stubs(); f.Remote != nil {
		f.server = f.Remote
	}
	result := f.attempt(name, func() error {
		_, err := f.call("run", index)
		return err
	})
	if result.NeedsStandIn = f.needsStandIn; result.Status == Failed || result.Status == Unsupported {
		result.Paths, result.Log = f.paths(), f.world.Log[max(0, len(f.world.Log)-shownLog):]
	}
	for _, failure := range f.world.Failures {
		text := f.Project.Describe(failure)
		if failure.Kind == script.Crash && !strings.Contains(result.Message, text) && !slices.Contains(result.Warnings, "a script crashed: "+text) {
			result.Warnings = append(result.Warnings, "a script crashed: "+text)
		}
	}
	for _, err := range f.world.Stuck {
		if !script.IsFatal(err) {
			result.Warnings = append(result.Warnings, "a request is stuck, because its job could not move it on: "+f.explain(err))
		}
	}
	if f.Ended != nil {
		f.Ended(f.world)
	}
	return result
}

func (f *file) paths() (paths []string) {
	for _, number := range f.server.Opened() {
		view, err := f.server.View(number)
		process, unknown := f.Project.Process(view.Process)
		if err == nil && unknown == nil {
			states := kit.Map(view.Path, func(state int) string { return world.Label(process.Version.Model(), state) })
			paths = append(paths, fmt.Sprintf("request %d of %s (%s): %s", number, view.Process, view.Status, strings.Join(states, " -> ")))
		}
	}
	return paths
}

// attempt runs JavaScript within the time limit, and says how it went.
func (f *file) attempt(name string, run func() error) Result {
	limit := localLimit
	if f.Remote != nil {
		limit = remoteLimit
	}
	ctx, cancel := context.WithTimeoutCause(f.ctx, limit, fmt.Errorf("the test was stopped after %s", limit))
	defer cancel()
	defer context.AfterFunc(ctx, func() { f.vm.Interrupt(context.Cause(ctx)) })()
	f.stop = nil
	f.vm.ClearInterrupt()
	started := time.Now()
	err := run()
	result := Result{File: f.path, Name: name, Status: Passed, Seconds: time.Since(started).Round(100 * time.Microsecond).Seconds()}
	if err == nil && f.stop == nil {
		return result
	}
	result.Status = Failed
	var stack []goja.StackFrame
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		stack, result.Message = interrupted.Stack(), fmt.Sprint(interrupted.Value())
	} else if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		stack = thrown.Stack()
		result.read(thrown.Value())
	} else if err != nil {
		result.Message = err.Error()
	}
	for _, frame := range stack {
		if at := frame.Position(); at.Filename == f.path && result.Line == 0 {
			result.Line = at.Line
		}
	}
	if failure, ok := errors.AsType[*script.Error](f.stop); ok && failure.Kind == script.Unsupported {
		result.Status = Unsupported
	} else if errors.Is(f.stop, errNeedsStandIn) {
		result.Status = Skipped
	}
	if f.stop != nil {
		result.Message = f.explain(f.stop)
	}
	return result
}

func (r *Result) read(thrown goja.Value) {
	object, isObject := thrown.(*goja.Object)
	if !isObject || object.ClassName() != "Error" {
		r.Message = fmt.Sprint("the test threw ", thrown.Export())
		return
	}
	text := func(name string) string {
		if value := object.Get(name); value != nil {
			return value.String()
		}
		return ""
	}
	if r.Message, r.Expected, r.Got = text("message"), text("expected"), text("got"); text("name") != "Error" {
		r.Message = text("name") + ": " + r.Message
	}
}
