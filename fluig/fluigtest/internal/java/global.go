package java

import (
	_ "embed"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/internal/js"
)

// maxLength bounds the strings and arrays that one call can make, as a call cannot be interrupted.
const maxLength = 1 << 26

// A regular expression that backtracks cannot be interrupted, and goja has no setting of its own for that.
func init() { regexp2.DefaultMatchTimeout = min(regexp2.DefaultMatchTimeout, 10*time.Second) }

// TooLarge is the [Fatal] for a script that needs too much memory.
type TooLarge struct{}

func (TooLarge) Error() string { return "the script was stopped because it used too much memory" }

// IsFatal is true.
func (TooLarge) IsFatal() bool { return true }

func checkLength(n float64) {
	if n > maxLength {
		panic(TooLarge{})
	}
}

// InternalFile is the file name, in a stack trace, of the JavaScript in this package.
const InternalFile = "<server>"

//go:embed date.js
var dateSource string

var (
	rhinoPrelude = sync.OnceValue(func() *goja.Program { return goja.MustCompile(InternalFile, js.Prelude, false) })
	datePrelude  = sync.OnceValue(func() *goja.Program { return goja.MustCompile(InternalFile, dateSource, false) })
)

// globals is the prototype of the global object. It makes each global when a script first names it.
type globals struct {
	vm   *VM
	made map[string]goja.Value
	date goja.Value // goja's own, which works in the time zone of this machine
}

func (vm *VM) installGlobals() {
	global := vm.GlobalObject()
	lazy := &globals{vm: vm, made: map[string]goja.Value{}, date: global.Get("Date")}
	_ = global.Delete("Date")
	must(vm.RunProgram(rhinoPrelude()))
	_ = global.SetPrototype(vm.NewDynamicObject(lazy))

	stringMethods, arrayMethods := vm.builtIn("String"), vm.builtIn("Array")
	vm.hide(stringMethods, "equals", func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(call.This.String() == call.Argument(0).String())
	})
	vm.hide(stringMethods, "equalsIgnoreCase", func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(strings.EqualFold(call.This.String(), call.Argument(0).String()))
	})
	firstArgument := func(call goja.FunctionCall) float64 { return call.Argument(0).ToFloat() }
	length := func(call goja.FunctionCall) float64 {
		if n := call.This.ToObject(vm.Runtime).Get("length"); n != nil && goja.IsNumber(n) {
			return n.ToFloat()
		}
		return 1
	}
	vm.limit(stringMethods, "repeat", func(call goja.FunctionCall) float64 { return length(call) * firstArgument(call) })
	vm.limit(stringMethods, "padStart", firstArgument)
	vm.limit(stringMethods, "padEnd", firstArgument)
	vm.limit(arrayMethods, "fill", length)
	vm.limit(arrayMethods, "join", length)
}

func (vm *VM) hide(owner *goja.Object, name string, method func(goja.FunctionCall) goja.Value) {
	_ = owner.DefineDataProperty(name, vm.ToValue(method), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// limit makes a built-in method refuse to build a huge value.
func (vm *VM) limit(owner *goja.Object, name string, size func(goja.FunctionCall) float64) {
	original := owner.Get(name)
	vm.hide(owner, name, func(call goja.FunctionCall) goja.Value {
		defer vm.translate()
		checkLength(size(call))
		return original.Export().(func(goja.FunctionCall) goja.Value)(call)
	})
}

func (g *globals) Get(name string) goja.Value {
	value := g.made[name]
	if value == nil {
		if value = g.build(name); value != nil {
			g.made[name] = value
		}
	}
	return value
}

func (g *globals) build(name string) goja.Value {
	vm := g.vm
	switch name {
	case helpers:
		return vm.helpers()
	case "Date":
		inZone, _ := goja.AssertFunction(must(vm.RunProgram(datePrelude())))
		return must(inZone(nil, g.date))
	case "XML", "XMLList":
		return vm.xmlConstructor(name == "XMLList")
	case "Namespace":
		return vm.ToValue(vm.newNamespace)
	case "Packages":
		return vm.resolve("")
	case "java", "javax", "org", "com", "net", "edu":
		return vm.resolve(name)
	case "importPackage":
		return vm.Wrap(func(packages ...string) { vm.imports = append(vm.imports, packages...) })
	case "importClass":
		return vm.Wrap(func(class string) { g.made[classInfo(class).GetSimpleName()] = vm.resolve(class) })
	case "JavaImporter", "JavaAdapter", "QName":
		return vm.resolve(name)
	}
	if value := vm.options.Global(name); value != nil {
		return vm.Wrap(value)
	}
	for _, imported := range vm.imports {
		// Every name that ends in Exception passes for a class, but Exception itself is only in java.lang.
		if class := imported + "." + name; vm.findClass(class) != nil && (name != "Exception" || imported == "java.lang") {
			return vm.resolve(class)
		}
	}
	return nil
}

// Imports lists the packages given to importPackage. A name that is not defined may be a class of theirs.
func (vm *VM) Imports() []string { return vm.imports }

func (g *globals) Has(name string) bool { return g.Get(name) != nil }

func (g *globals) Set(name string, value goja.Value) bool { g.made[name] = value; return true }
func (*globals) Delete(string) bool                       { return true }
func (*globals) Keys() []string                           { return nil }
