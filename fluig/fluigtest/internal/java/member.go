package java

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"
)

// wrapper shows an [Object] to a script. Two wrappers of one object are equal.
type wrapper struct {
	vm     *VM
	object Object
}

var methodTables sync.Map // from a Go type to the index of each method, by its Java name

func methodOf(object any, name string) (reflect.Value, bool) {
	t := reflect.TypeOf(object)
	table, ok := methodTables.Load(t)
	if !ok {
		indexes := map[string]int{}
		for method := range t.Methods() {
			if !hasWord("JavaClass Lacks Member SetMember String Error", method.Name) {
				indexes[strings.ReplaceAll(lowerFirst(method.Name), "ID", "Id")] = method.Index
			}
		}
		table, _ = methodTables.LoadOrStore(t, indexes)
	}
	if i, ok := table.(map[string]int)[name]; ok {
		return reflect.ValueOf(object).Method(i), true
	}
	return reflect.Value{}, false
}

func hasWord(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func lowerFirst(s string) string { return strings.ToLower(s[:min(1, len(s))]) + s[min(1, len(s)):] }
func upperFirst(s string) string { return strings.ToUpper(s[:min(1, len(s))]) + s[min(1, len(s)):] }

func (w wrapper) Get(name string) goja.Value {
	if member := w.member(name); member != nil {
		return member
	}
	complete, isComplete := w.object.(Complete)
	// Scripts and the engine read these names to learn what kind of value they hold.
	isProbe := hasWord("length then valueOf constructor hasOwnProperty message name stack lineNumber", name) || strings.HasPrefix(name, "_")
	if isComplete && !hasWord(complete.Lacks(), name) || !isComplete && isProbe {
		return nil
	}
	lacking := Unsupported(w.object.JavaClass() + "." + name)
	// A script that wants a value here, and not a method, must fail by name too.
	member := w.vm.Wrap(func(...goja.Value) { panic(lacking) }).(*goja.Object)
	_ = member.SetSymbol(goja.SymToPrimitive, member)
	return member
}

func (w wrapper) member(name string) goja.Value {
	vm, object := w.vm, w.object
	if method, ok := methodOf(object, name); ok {
		return vm.function(object, name, method)
	}
	if table, ok := object.(*service); ok && table.members[name] != nil {
		return table.Member(vm, name)
	}
	switch name {
	case "toString":
		return vm.Wrap(func() string { return Text(object) })
	case "equals":
		return vm.Wrap(func(other any) bool { return equal(unbox(object), other) })
	case "getClass":
		return vm.Wrap(func() any { return classInfo(object.JavaClass()) })
	case "toJSON":
		return vm.Wrap(func(...goja.Value) goja.Value { return vm.toJSON(object) })
	}
	for _, prefix := range [...]string{"get", "is"} {
		if getter, ok := methodOf(object, prefix+upperFirst(name)); ok && accepts(getter.Type(), 0) {
			return vm.invoke(object, name, getter, nil)
		}
	}
	if dynamic, ok := object.(Dynamic); ok {
		return dynamic.Member(vm, name)
	}
	return nil
}

func (w wrapper) Set(name string, value goja.Value) bool {
	if setter, ok := methodOf(w.object, "set"+upperFirst(name)); ok {
		w.vm.invoke(w.object, name, setter, []goja.Value{value})
	} else if target, ok := w.object.(Assignable); ok {
		defer w.vm.translate()
		target.SetMember(name, Unwrap(value))
	} else {
		panic(w.vm.noMember(w.object, name))
	}
	return true
}

func (w wrapper) Has(name string) bool {
	if i, err := strconv.Atoi(name); err == nil {
		items, _ := Items(w.object)
		return i >= 0 && i < len(items)
	}
	_, isMethod := methodOf(w.object, name)
	return isMethod
}

func (wrapper) Delete(string) bool { return true }

func (w wrapper) Keys() []string {
	items, _ := Items(w.object)
	keys := make([]string, len(items))
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	return keys
}

func (vm *VM) noMember(object Object, name string) *goja.Object {
	return vm.NewError("InternalError", fmt.Sprintf("Java class %q has no public instance field or method named %q.", object.JavaClass(), name))
}

func (vm *VM) function(owner Object, name string, f reflect.Value) goja.Value {
	return vm.ToValue(func(call goja.FunctionCall) goja.Value { return vm.invoke(owner, name, f, call.Arguments) })
}

var vmType, valueType, anyType, timeType = reflect.TypeFor[*VM](), reflect.TypeFor[goja.Value](), reflect.TypeFor[any](), reflect.TypeFor[time.Time]()

func takesVM(f reflect.Type) bool { return f.NumIn() > 0 && f.In(0) == vmType }

func accepts(f reflect.Type, count int) bool {
	if takesVM(f) {
		count++
	}
	return count == f.NumIn() || f.IsVariadic() && count >= f.NumIn()-1
}

// invoke calls a Go function with a script's arguments. The owner is nil for a global function.
func (vm *VM) invoke(owner Object, name string, f reflect.Value, args []goja.Value) goja.Value {
	defer vm.translate()
	t := f.Type()
	if !accepts(t, len(args)) {
		vm.noOverload(owner, name, args)
	}
	in := make([]reflect.Value, 0, len(args)+1)
	if takesVM(t) {
		in = append(in, reflect.ValueOf(vm))
	}
	for _, arg := range args {
		want := t.In(min(len(in), t.NumIn()-1))
		if t.IsVariadic() && len(in) >= t.NumIn()-1 {
			want = want.Elem()
		}
		value, ok := vm.convert(arg, want)
		if !ok {
			vm.noOverload(owner, name, args)
		}
		in = append(in, value)
	}
	out := f.Call(in)
	if last := len(out) - 1; last >= 0 && t.Out(last) == reflect.TypeFor[error]() {
		if err, failed := out[last].Interface().(error); failed {
			panic(asThrowable(err))
		}
		out = out[:last]
	}
	if len(out) == 0 {
		return goja.Undefined()
	}
	return vm.result(out[0])
}

func (vm *VM) result(out reflect.Value) goja.Value {
	switch v := out.Interface().(type) {
	case int, int64, float64, bool:
		if out.Kind() != reflect.Interface {
			return vm.ToValue(v)
		}
	}
	if out.Kind() == reflect.Pointer && out.IsNil() {
		return goja.Null()
	}
	return vm.Wrap(out.Interface())
}

// noOverload blames the script only if the class is known in full.
func (vm *VM) noOverload(owner Object, name string, args []goja.Value) {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = typeName(arg)
	}
	signature := name + "(" + strings.Join(types, ",") + ")"
	if owner != nil {
		signature = owner.JavaClass() + "." + signature
		if _, complete := owner.(Complete); !complete {
			panic(Unsupported(signature))
		}
	}
	panic(vm.NewError("InternalError", "Can't find method "+signature+"."))
}

func typeName(value goja.Value) string {
	switch v := Unwrap(value).(type) {
	case nil:
		return "null"
	case Object:
		return v.JavaClass()
	case *goja.Object:
		return "object"
	case string:
		return "string"
	case bool:
		return "boolean"
	}
	return "number"
}

func (vm *VM) convert(arg goja.Value, want reflect.Type) (reflect.Value, bool) {
	out := reflect.New(want).Elem()
	value, kind := Unwrap(arg), want.Kind()
	switch {
	case want == valueType:
		out.Set(reflect.ValueOf(arg))
	case value == nil && (kind == reflect.Pointer || want == timeType):
		Raise("java.lang.NullPointerException", "an argument is null")
	case value == nil:
		return out, kind == reflect.String || kind == reflect.Interface || kind == reflect.Slice
	case want == anyType:
		out.Set(reflect.ValueOf(value))
	case kind == reflect.String:
		out.SetString(arg.String())
	case kind == reflect.Bool:
		flag, ok := value.(bool)
		out.SetBool(flag)
		return out, ok
	case out.CanInt(), out.CanFloat(), out.CanUint():
		number := arg.ToFloat()
		if number != number && !out.CanFloat() {
			panic(vm.NewError("InternalError", fmt.Sprintf("Cannot convert %s to java.lang.Integer", arg)))
		}
		if out.CanUint() {
			return reflect.ValueOf(int64(number)).Convert(want), true
		}
		return reflect.ValueOf(number).Convert(want), true
	case want == timeType:
		moment, ok := Time(value)
		return reflect.ValueOf(moment), ok
	case kind == reflect.Slice:
		return vm.convertItems(arg, want)
	default:
		return reflect.ValueOf(value), reflect.TypeOf(value).AssignableTo(want)
	}
	return out, true
}

// convertItems takes a JavaScript array, a Java array or a list.
func (vm *VM) convertItems(arg goja.Value, want reflect.Type) (reflect.Value, bool) {
	items, ok := Items(Unwrap(arg))
	out := reflect.MakeSlice(want, len(items), len(items))
	for i := range items {
		item, converted := vm.convert(arg.(*goja.Object).GetIdx(int64(i)), want.Elem())
		if !converted {
			return out, false
		}
		out.Index(i).Set(item)
	}
	return out, ok
}

// Fatal is an error that ends a script at once. No catch or finally runs, so a script cannot hide it.
type Fatal interface {
	error
	IsFatal() bool
}

// Unsupported names something that exists on a server and not here. Code that a script calls may panic with it.
type Unsupported string

func (u Unsupported) Error() string { return "the stand-in does not support " + string(u) }

// IsFatal is true.
func (Unsupported) IsFatal() bool { return true }

// Stop is the panic that carries a [Fatal] out of the engine, which must not be used again.
type Stop struct {
	Cause Fatal
	Stack []goja.StackFrame
}

func asThrowable(err error) any {
	if fatal, ok := errors.AsType[Fatal](err); ok && fatal.IsFatal() {
		return fatal
	}
	class, message, ok := strings.Cut(err.Error(), ": ")
	if !ok || !strings.HasSuffix(class, "Exception") || strings.Contains(class, " ") {
		class, message = "java.lang.Exception", err.Error()
	}
	return &exception{class: class, message: message}
}

// internalError is the panic for Rhino's InternalError, in code that has no engine at hand.
type internalError string

// translate, when deferred, turns the panics of Java code into those that the engine knows.
func (vm *VM) translate() {
	switch p := recover().(type) {
	case nil:
	case *exception:
		thrown := vm.NewError("JavaException", p.String())
		_ = thrown.Set("javaException", vm.Wrap(p))
		panic(thrown)
	case internalError:
		panic(vm.NewError("InternalError", string(p)))
	case Fatal:
		panic(&Stop{p, vm.CaptureCallStack(0, nil)})
	default:
		panic(p)
	}
}

// NewError makes a JavaScript error with a name such as InternalError.
func (vm *VM) NewError(name, message string) *goja.Object {
	e := vm.NewTypeError("%s", message)
	_ = e.SetPrototype(e.Prototype().Prototype())
	_ = e.Set("name", name)
	return e
}
