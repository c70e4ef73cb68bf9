// Package java lets a goja script use Java values as it would on Rhino.
//
// In Go, a Java value is nil, a string, an int (Integer), an int64 (Long), a float64 (Double), a bool, an [Object],
// or a JavaScript object. A script sees the exported methods of an Object, with the first letter in lower case
// and ID written Id. A getter is also a property. Go types stand for Java's in a signature:
//
//	string                     String; a null argument is empty
//	int, int64, float64, bool  the primitives, which reach the script as JavaScript values
//	any                        Object; numbers reach the script boxed
//	time.Time                  java.util.Date; a JavaScript date is accepted
//	a slice                    an array
//	goja.Value                 no conversion
//	*VM, as first parameter    the engine that calls; the script does not pass it
//	error, as last result      an exception
package java

import (
	"fmt"
	"reflect"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

// Object is an instance of a Java class. Its Go type must be comparable, as === compares it.
type Object interface{ JavaClass() string }

// Complete is an [Object] whose members are all known, so that a call to any other is the script's mistake.
// On any other object such a call is [Unsupported].
type Complete interface {
	// Lacks names the members that exist in Java and not here, separated by spaces.
	Lacks() string
}

// Dynamic is an [Object] with members that are not Go methods.
type Dynamic interface {
	// Member returns nil for an unknown name.
	Member(vm *VM, name string) goja.Value
}

// Assignable is a [Dynamic] whose properties can be set.
type Assignable interface{ SetMember(name string, value any) }

// VM is a JavaScript engine with Java in it.
type VM struct {
	*goja.Runtime
	options    Options
	classes    map[string]goja.Value
	prototypes map[string]*goja.Object
	imports    []string
	files      map[string]*buffer // scripts reach no disk
}

// Options are what a [VM] takes from its host.
type Options struct {
	Now func() time.Time
	// Modern makes JSON.stringify accept Java values, as Rhino does since 1.7.14.
	Modern bool
	// Global returns a global of the host, or nil. It is called when a script first names it.
	Global func(name string) any
	// Class returns a class of the host, or nil.
	Class func(name string) *Class
}

// Zone is the server's time zone. Brazil has had no daylight saving time since 2019.
var Zone = time.FixedZone("BRT", -3*60*60)

// New returns an engine. Its globals are made when they are first used.
func New(options Options) *VM {
	vm := &VM{Runtime: goja.New(), options: options, classes: map[string]goja.Value{}, prototypes: map[string]*goja.Object{}}
	vm.SetParserOptions(parser.WithDisableSourceMaps) // they would read local files
	vm.SetMaxCallStackSize(1000)
	vm.SetTimeSource(options.Now)
	vm.installGlobals()
	return vm
}

// Wrap turns a Java value into what a script sees.
func (vm *VM) Wrap(value any) goja.Value {
	switch v := value.(type) {
	case nil:
		return goja.Null()
	case goja.Value:
		return v
	case string:
		return vm.wrapObject(&text{s: v}, "String")
	case int, int64, float64, bool:
		return vm.wrapObject(box{v}, "Object")
	case time.Time:
		return vm.Wrap(NewDate(v))
	case *array:
		return vm.wrapObject(v, "Array")
	case *xmlList:
		return vm.wrapXML(v, false)
	case Object:
		return vm.wrapObject(v, "Object")
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Func:
		return vm.function(nil, "function", v)
	case v.Kind() == reflect.Slice:
		return vm.Wrap(arrayOf(v))
	}
	panic(fmt.Sprintf("java: a %T is not a Java value", value))
}

func (vm *VM) wrapObject(v Object, prototype string) goja.Value {
	o := vm.NewDynamicObject(wrapper{vm, v})
	_ = o.SetPrototype(vm.prototype(prototype)) // fails only on a cycle
	return o
}

// prototype returns what Java objects inherit. As on Rhino, a String or an array falls back on JavaScript's methods.
func (vm *VM) prototype(of string) *goja.Object {
	p := vm.prototypes[of]
	if p != nil {
		return p
	}
	p = vm.NewObject()
	if of != "Object" {
		_ = p.SetPrototype(vm.builtIn(of))
	} else {
		_ = p.SetSymbol(goja.SymIterator, vm.iterate)
	}
	_ = p.SetSymbol(goja.SymToPrimitive, vm.toPrimitive)
	vm.prototypes[of] = p
	return p
}

// builtIn returns String.prototype or Array.prototype, even if a script has replaced the global.
func (vm *VM) builtIn(name string) *goja.Object {
	if name == "String" {
		return vm.ToValue("").ToObject(vm.Runtime).Prototype()
	}
	return vm.NewArray().Prototype()
}

func (vm *VM) toPrimitive(call goja.FunctionCall) goja.Value {
	value := Unwrap(call.This)
	if call.Argument(0).String() != "string" {
		switch v := value.(type) {
		case int, int64, float64, bool:
			return vm.ToValue(v)
		case interface{ DoubleValue() float64 }:
			return vm.ToValue(v.DoubleValue())
		}
	}
	return vm.ToValue(Text(value))
}

func (vm *VM) iterate(call goja.FunctionCall) goja.Value {
	items, _ := Items(Unwrap(call.This))
	wrapped := make([]any, len(items))
	for i, item := range items {
		wrapped[i] = vm.Wrap(item)
	}
	list := vm.NewArray(wrapped...)
	values, _ := goja.AssertFunction(list.GetSymbol(goja.SymIterator))
	return must(values(list))
}

// must passes on what a script threw.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var wrapperType, xmlWrapperType = reflect.TypeFor[wrapper](), reflect.TypeFor[xmlWrapper]()

// Unwrap converts a value as Rhino does for a parameter of type Object: a number is a Double, and undefined is text.
func Unwrap(value goja.Value) any {
	o, isObject := value.(*goja.Object)
	switch {
	case value == nil || goja.IsNull(value):
		return nil
	case isObject && o.ExportType() == xmlWrapperType:
		return o.Export().(xmlWrapper).list
	case isObject && o.ExportType() == wrapperType:
		return unbox(o.Export().(wrapper).object)
	case isObject:
		return o
	case goja.IsNumber(value):
		return value.ToFloat()
	case value.ExportType() == reflect.TypeFor[bool]():
		return value.ToBoolean()
	}
	return value.String()
}

func unbox(object Object) any {
	switch v := object.(type) {
	case *text:
		return v.s
	case box:
		return v.value
	}
	return object
}

// Text is Java's String.valueOf.
func Text(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return v
	case float64:
		return doubleText(v)
	case fmt.Stringer:
		return v.String()
	case Object:
		return v.JavaClass() + "@1b6d3586"
	}
	return fmt.Sprint(value)
}
