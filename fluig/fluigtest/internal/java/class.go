package java

import (
	"reflect"
	"strings"
	"unicode"

	"github.com/dop251/goja"
)

// Class is a Java class as a script names it.
type Class struct {
	New    any     // a Go function; nil if the class has no constructor here
	Static Members // functions and constants
}

// Members holds Go functions and Java values by name. An int or a string is a JavaScript value.
type Members map[string]any

// library lists the classes of this package. Each file adds its own.
var library = map[string]func(name string) *Class{}

// define adds classes, whose names are separated by spaces.
func define(names string, build func(name string) *Class) bool {
	for name := range strings.FieldsSeq(names) {
		library[name] = build
	}
	return true
}

func (vm *VM) findClass(name string) *Class {
	if build := library[name]; build != nil {
		return build(name)
	}
	if strings.HasPrefix(name, "java") && strings.HasSuffix(name, "Exception") {
		return exceptionClass(name)
	}
	return vm.options.Class(name)
}

// path is a package or a class. An unknown class fails only when it is used.
type path struct {
	vm    *VM
	name  string
	class *Class // nil for a package
}

func (p path) JavaClass() string { return p.name }

func (vm *VM) resolve(name string) goja.Value {
	if known := vm.classes[name]; known != nil {
		return known
	}
	p, last := path{vm, name, vm.findClass(name)}, name[strings.LastIndex(name, ".")+1:]
	if p.class == nil && last != "" && unicode.IsUpper(rune(last[0])) {
		p.class = &Class{}
	}
	// A constructor that inherits from the path gets its members on demand.
	value := vm.ToValue(p.construct).(*goja.Object)
	_ = value.Delete("name")
	_ = value.SetPrototype(vm.NewDynamicObject(p))
	_ = value.SetSymbol(goja.SymHasInstance, func(call goja.FunctionCall) goja.Value { return vm.ToValue(isInstance(call.Argument(0), name)) })
	_ = value.SetSymbol(goja.SymToPrimitive, func() string { return name })
	vm.classes[name] = value
	return value
}

func isInstance(value goja.Value, class string) bool {
	o, ok := value.(*goja.Object)
	if !ok || o.ExportType() != wrapperType {
		return false
	}
	object := o.Export().(wrapper).object
	parents := "java.lang.Object "
	switch object.(type) {
	case *list:
		parents += "java.util.List java.util.Collection"
	case *hashMap:
		parents += "java.util.Map"
	case *date:
		parents += "java.util.Date"
	case *exception:
		parents += "java.lang.Exception java.lang.Throwable"
	case box, *decimal:
		if object.JavaClass() != "java.lang.Boolean" {
			parents += "java.lang.Number"
		}
	}
	return object.JavaClass() == class || hasWord(parents, class)
}

func (p path) construct(call goja.ConstructorCall) *goja.Object {
	if p.class == nil || p.class.New == nil {
		defer p.vm.translate()
		panic(Unsupported(p.name))
	}
	return p.vm.invoke(p, "<init>", reflect.ValueOf(p.class.New), call.Arguments).(*goja.Object)
}

func (p path) Get(name string) goja.Value {
	if p.class == nil {
		return p.vm.resolve(strings.TrimPrefix(p.name+"."+name, "."))
	}
	switch member := p.class.Static[name].(type) {
	case nil:
	case int, int64, float64:
		return p.vm.ToValue(member)
	default:
		if f := reflect.ValueOf(member); f.Kind() == reflect.Func {
			return p.vm.function(p, name, f)
		}
		return p.vm.Wrap(member)
	}
	if p.vm.findClass(p.name+"."+name) != nil {
		return p.vm.resolve(p.name + "." + name)
	}
	defer p.vm.translate()
	panic(Unsupported(p.name + "." + name))
}

func (path) Set(string, goja.Value) bool { return true }
func (path) Has(string) bool             { return false }
func (path) Delete(string) bool          { return true }
func (path) Keys() []string              { return nil }

// classInfo is what getClass returns.
type classInfo string

func (classInfo) JavaClass() string       { return "java.lang.Class" }
func (c classInfo) String() string        { return "class " + string(c) }
func (c classInfo) GetName() string       { return string(c) }
func (c classInfo) GetSimpleName() string { return string(c[strings.LastIndex(string(c), ".")+1:]) }

// Enum is a constant of a Java enumeration.
type Enum struct{ Class, Value string }

// JavaClass names the enumeration.
func (e Enum) JavaClass() string { return e.Class }

func (e Enum) String() string { return e.Value }

// Name returns the name of the constant.
func (e Enum) Name() string { return e.Value }

// Enums returns the constants of a class. Their names are separated by spaces.
func Enums(class, names string) Members {
	members := Members{}
	for name := range strings.FieldsSeq(names) {
		members[name] = Enum{class, name}
	}
	return members
}

// service is an object that has only the members of a table.
type service struct {
	class   string
	members Members
}

// NewObject returns an object with the given members. Any other is [Unsupported].
func NewObject(class string, members Members) Object { return &service{class, members} }

func (s *service) JavaClass() string { return s.class }

func (s *service) Member(vm *VM, name string) goja.Value {
	member, ok := s.members[name]
	if f := reflect.ValueOf(member); f.Kind() == reflect.Func {
		return vm.function(s, name, f)
	} else if ok {
		return vm.Wrap(member)
	}
	return nil
}

// Ignore is a method that takes any arguments and does nothing.
func Ignore(...goja.Value) {}
