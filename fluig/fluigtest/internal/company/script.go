package company

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// script is one run of server-side JavaScript. It is used under the state lock.
type script struct {
	server *Company
	user   *store.User
	// vm shows Go methods and fields with their first letter in lower case. A Go
	// function that returns an error throws it.
	vm     *goja.Runtime
	values map[string]any // what getValue returns, such as WKNumState
	logs   *[]string

	deadline time.Time // shared with the datasets that it calls
	depth    int
	cleanups []func()
}

// ScriptError is a script that did not compile, threw, or ran for too long.
type ScriptError struct {
	Script  string // dataset or event
	Line    int    // from 1; 0 when unknown
	Message string // for a throw, the value thrown
}

func (e *ScriptError) Error() string {
	if e.Line == 0 {
		return e.Script + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Script, e.Line, e.Message)
}

// NewScript starts an engine that runs as u. Its time limit starts now.
func (s *Company) NewScript(u *store.User) *script {
	sc := &script{
		server:   s,
		user:     u,
		vm:       goja.New(),
		values:   map[string]any{"WKCompany": store.CompanyID, "WKUser": u.Code},
		logs:     new([]string),
		deadline: time.Now().Add(s.Config.ScriptLimit),
	}
	sc.vm.SetFieldNameMapper(goja.UncapFieldNameMapper())
	sc.vm.SetParserOptions(parser.WithDisableSourceMaps) // they would read local files
	sc.vm.SetMaxCallStackSize(1000)
	sc.set("getValue", func(name string) any { return sc.values[name] })
	sc.set("log", sc.logger())
	prepareScript(sc)
	return sc
}

// set defines a global, such as hAPI.
func (sc *script) set(name string, value any) {
	_ = sc.vm.Set(name, value) // fails only on a frozen global object
}

func (sc *script) logger() kit.Object {
	logger := kit.Object{}
	for _, level := range []string{"debug", "dir", "info", "warn", "error", "fatal"} {
		logger[level] = func(text string) {
			const maxLines = 10000 // a loop that logs must not fill the memory
			if len(*sc.logs) < maxLines {
				*sc.logs = append(*sc.logs, strings.ToUpper(level)+" "+text)
			}
		}
	}
	return logger
}

// load runs the top level of a source. Errors are a *scriptError.
func (sc *script) load(name, source string) error {
	program, err := CompileScript(name, source)
	if err != nil {
		return err
	}
	_, err = sc.guard(name, func() (goja.Value, error) { return sc.vm.RunProgram(program) })
	return err
}

// has reports whether a loaded source defines a function.
func (sc *script) has(function string) bool {
	_, ok := goja.AssertFunction(sc.vm.Get(function))
	return ok
}

// call runs a function of a loaded source. Errors are a *scriptError.
func (sc *script) call(function string, args ...any) (goja.Value, error) {
	fn, ok := goja.AssertFunction(sc.vm.Get(function))
	if !ok {
		return nil, &ScriptError{Script: function, Message: "the script defines no function " + function}
	}
	values := make([]goja.Value, len(args))
	for i, arg := range args {
		values[i] = sc.vm.ToValue(arg)
	}
	return sc.guard(function, func() (goja.Value, error) { return fn(goja.Undefined(), values...) })
}

// eval returns the value of an expression, such as a gateway's condition.
func (sc *script) eval(name, expression string) (goja.Value, error) {
	return sc.guard(name, func() (goja.Value, error) { return sc.vm.RunScript(name, expression) })
}

// guard applies the time limit and releases what the script left open.
func (sc *script) guard(name string, run func() (goja.Value, error)) (goja.Value, error) {
	timer := time.AfterFunc(time.Until(sc.deadline), func() { sc.vm.Interrupt("time limit") })
	defer func() {
		timer.Stop()
		for _, cleanup := range sc.cleanups {
			cleanup()
		}
		sc.cleanups = nil
	}()
	value, err := run()
	if err != nil {
		return nil, sc.explain(name, err)
	}
	return value, nil
}

func (sc *script) explain(name string, err error) *ScriptError {
	out := &ScriptError{Script: name}
	var stack []goja.StackFrame
	if stopped, ok := errors.AsType[*goja.InterruptedError](err); ok {
		out.Message, stack = fmt.Sprintf("the script was stopped after %s", sc.server.Config.ScriptLimit), stopped.Stack()
	} else if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		out.Message, stack = "too much recursion", overflow.Stack()
	} else if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		text, err := sc.text(thrown.Value())
		if _, again := errors.AsType[*goja.Exception](err); again {
			text = "the script threw a value that has no text"
		} else if err != nil {
			return sc.explain(name, err)
		}
		out.Message, stack = strings.TrimPrefix(text, "GoError: "), thrown.Stack()
	} else {
		out.Message = err.Error()
	}
	for _, frame := range stack {
		if at := frame.Position(); at.Line > 0 && at.Filename != preludeName {
			out.Script, out.Line = at.Filename, at.Line
			break
		}
	}
	return out
}

// text converts inside the engine, as a value's own toString may throw or never end.
func (sc *script) text(value goja.Value) (text string, err error) {
	convert, _ := goja.AssertFunction(sc.vm.ToValue(func() { text = value.String() }))
	_, err = convert(goja.Undefined())
	return text, err
}

const preludeName = "<server>"

// forEachIn matches the head of Rhino's "for each (x in list)".
var forEachIn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bfor(\s+)each(\s*\(\s*(?:(?:var|let|const)\s+)?[\w$]+\s+)in\b`)
})

// CompileScript checks a source as the server does on a save.
func CompileScript(name, source string) (*goja.Program, error) {
	source = forEachIn().ReplaceAllString(source, "for${1}${2}of")
	tree, err := parser.ParseFile(nil, name, source, 0, parser.WithDisableSourceMaps)
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		return nil, &ScriptError{Script: name, Line: list[0].File.Position(list[0].Offset).Line, Message: list[0].Message}
	}
	var program *goja.Program
	if err == nil {
		program, err = goja.CompileAST(tree, false)
	}
	if bad, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && bad.File != nil {
		return nil, &ScriptError{Script: name, Line: bad.File.Position(bad.Offset).Line, Message: bad.Message}
	}
	if err != nil {
		return nil, &ScriptError{Script: name, Message: err.Error()}
	}
	return program, nil
}
