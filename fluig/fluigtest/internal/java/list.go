package java

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

func convertAll[T, V any](items []T, convert func(T) V) []V {
	out := make([]V, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func texts(items []any) []string { return convertAll(items, Text) }

// Items returns the elements of a list, a set, a Java array or a JavaScript array.
func Items(value any) ([]any, bool) {
	switch v := value.(type) {
	case *list:
		return v.items, true
	case *array:
		return v.items, true
	case *goja.Object:
		if v.ClassName() == "Array" {
			length := v.Get("length").ToFloat()
			checkLength(length * 16)
			items := make([]any, int(length))
			for i := range items {
				items[i] = Unwrap(v.GetIdx(int64(i)))
			}
			return items, true
		}
	}
	return nil, false
}

// equal is Java's equals, for which the Integer 2 is not the Double 2.
func equal(a, b any) bool {
	if left, ok := a.(Object); ok {
		switch left.(type) {
		case *list, *hashMap, *date, *decimal:
			right, ok := b.(Object)
			return ok && left.JavaClass() == right.JavaClass() && Text(a) == Text(b)
		}
	}
	return a == b
}

func compare(a, b any) int {
	if left, right := number(a), number(b); !math.IsNaN(left + right) {
		return cmp.Compare(left, right)
	}
	return cmp.Compare(Text(a), Text(b))
}

const byteArray = "[B"

// array is a Java array.
type array struct {
	class string
	items []any
}

func arrayOf(slice reflect.Value) *array {
	a := &array{"[Ljava.lang.Object;", make([]any, slice.Len())}
	for i := range a.items {
		switch item := slice.Index(i).Interface().(type) {
		case byte:
			a.items[i] = int(int8(item))
		case uint16:
			a.items[i] = int(item)
		default:
			a.items[i] = item
		}
	}
	switch slice.Interface().(type) {
	case []byte:
		a.class = byteArray
	case []uint16:
		a.class = "[C"
	case []string:
		a.class = "[Ljava.lang.String;"
	}
	return a
}

func (a *array) bytes() []byte {
	return convertAll(a.items, func(item any) byte { return byte(int(number(item))) })
}

func (a *array) JavaClass() string { return a.class }
func (*array) Lacks() string       { return "" }

func (a *array) Member(vm *VM, name string) goja.Value {
	switch i, err := strconv.Atoi(name); {
	case name == "length":
		return vm.ToValue(len(a.items))
	case err != nil && vm.builtIn("Array").Get(name) == nil:
		panic(vm.noMember(a, name))
	case err != nil || i < 0 || i >= len(a.items):
		return nil
	case len(a.class) == 2: // of a primitive type
		return vm.ToValue(a.items[i])
	default:
		return vm.Wrap(a.items[i])
	}
}

func (a *array) SetMember(name string, value any) {
	if i, err := strconv.Atoi(name); err == nil {
		if i < 0 || i >= len(a.items) {
			panic(internalError(fmt.Sprintf("Array index %d is out of bounds [0..%d].", i, len(a.items)-1)))
		}
		a.items[i] = value
	}
}

func checkIndex(i, length int) {
	if i < 0 || i >= length {
		Raise("java.lang.IndexOutOfBoundsException", fmt.Sprintf("Index %d out of bounds for length %d", i, length))
	}
}

// list is every List and Set.
type list struct {
	class string
	items []any
}

// NewList returns an ArrayList.
func NewList[T any](items []T) Object {
	return &list{"java.util.ArrayList", convertAll(items, func(item T) any { return item })}
}

var _ = define("java.util.ArrayList java.util.LinkedList java.util.Vector java.util.HashSet java.util.LinkedHashSet java.util.TreeSet", func(name string) *Class {
	return &Class{New: func(initial ...any) *list {
		l := &list{class: name}
		l.AddAll(optional(initial, nil))
		return l
	}}
})

var _ = define("java.util.Arrays", func(string) *Class {
	return &Class{Static: Members{
		"toString": func(items []any) string { return Text(NewList(items)) },
		"asList": func(items ...any) Object {
			if inner, ok := Items(optional(items, nil)); ok && len(items) == 1 {
				items = inner
			}
			return NewList(items)
		},
	}}
})

var _ = define("java.util.Collections", func(string) *Class {
	return &Class{Static: Members{
		"sort":          func(l *list) { slices.SortStableFunc(l.items, compare) },
		"reverse":       func(l *list) { slices.Reverse(l.items) },
		"emptyList":     func() Object { return NewList[any](nil) },
		"singletonList": func(item any) Object { return NewList([]any{item}) },
	}}
})

func (l *list) JavaClass() string { return l.class }
func (*list) Lacks() string {
	return "stream sort removeIf replaceAll listIterator lastIndexOf retainAll clone first last getFirst getLast addFirst addLast addElement elementAt hashCode"
}

func (l *list) String() string { return nestedText(l, 0) }

func nestedText(item any, depth int) string {
	checkDepth(depth)
	switch v := item.(type) {
	case *list:
		return "[" + strings.Join(convertAll(v.items, func(inner any) string { return nestedText(inner, depth+1) }), ", ") + "]"
	case *hashMap:
		return "{" + strings.Join(convertAll(v.order(), func(key any) string { return Text(key) + "=" + nestedText(v.values[key], depth+1) }), ", ") + "}"
	}
	return Text(item)
}

// checkDepth stops at a collection that holds itself.
func checkDepth(depth int) {
	if depth > 200 {
		Raise("java.lang.StackOverflowError", "")
	}
}

func (l *list) Member(vm *VM, name string) goja.Value {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(l.items) {
		return vm.Wrap(l.items[i])
	} else if name == "length" {
		return vm.ToValue(len(l.items))
	} else if name == "getItem" && l.class == generatedArray {
		return vm.Wrap(func(i ...int) any {
			if len(i) > 0 {
				return l.Get(i[0])
			}
			return l
		})
	}
	return nil
}

func (l *list) Size() int              { return len(l.items) }
func (l *list) IsEmpty() bool          { return len(l.items) == 0 }
func (l *list) Clear()                 { l.items = nil }
func (l *list) Contains(item any) bool { return l.IndexOf(item) >= 0 }
func (l *list) ToArray(...any) []any   { return l.items }
func (l *list) Iterator() *iterator    { return &iterator{list: l} }
func (l *list) Get(i int) any          { checkIndex(i, len(l.items)); return l.items[i] }

func (l *list) IndexOf(item any) int {
	return slices.IndexFunc(l.items, func(other any) bool { return equal(other, item) })
}

func (l *list) Set(i int, item any) any {
	old := l.Get(i)
	l.items[i] = item
	return old
}

// Add appends an item, or with two arguments inserts the second at the first.
func (l *list) Add(item any, inserted ...any) bool {
	at := len(l.items)
	switch {
	case len(inserted) > 0:
		at, item = int(number(item)), inserted[0]
		checkIndex(at, len(l.items)+1)
	case strings.HasSuffix(l.class, "Set") && l.Contains(item):
		return false
	case strings.HasSuffix(l.class, "TreeSet"):
		at, _ = slices.BinarySearchFunc(l.items, item, compare)
	}
	l.items = slices.Insert(l.items, at, item)
	return true
}

func (l *list) AddAll(other any) bool {
	items, _ := Items(other)
	checkLength(float64(len(l.items)+len(items)) * 16)
	for _, item := range slices.Clone(items) {
		l.Add(item)
	}
	return len(items) > 0
}

// Remove takes a JavaScript number as a position, and anything else as an item.
func (l *list) Remove(vm *VM, item any) any {
	if position, ok := item.(float64); ok && !strings.HasSuffix(l.class, "Set") {
		old := l.Get(int(position))
		l.items = slices.Delete(l.items, int(position), int(position)+1)
		return old
	}
	i := l.IndexOf(item)
	if i >= 0 {
		l.items = slices.Delete(l.items, i, i+1)
	}
	return vm.ToValue(i >= 0)
}

func (l *list) RemoveAll(other *list) {
	l.items = slices.DeleteFunc(slices.Clone(l.items), other.Contains)
}

func (l *list) ContainsAll(other *list) bool {
	return !slices.ContainsFunc(other.items, func(item any) bool { return !l.Contains(item) })
}

func (l *list) SubList(from, to int) Object {
	checkIndex(to, len(l.items)+1)
	checkIndex(from, to+1)
	return NewList(l.items[from:to])
}

func (l *list) ForEach(vm *VM, action goja.Value) {
	for _, item := range slices.Clone(l.items) {
		vm.callBack(action, vm.Wrap(item))
	}
}

func (vm *VM) callBack(action goja.Value, args ...goja.Value) {
	f, ok := goja.AssertFunction(action)
	if !ok {
		panic(vm.NewTypeError("%s is not a function", action))
	}
	must(f(goja.Undefined(), args...))
}

type iterator struct {
	list *list
	next int
}

func (*iterator) JavaClass() string { return "java.util.Iterator" }
func (i *iterator) HasNext() bool   { return i.next < len(i.list.items) }

func (i *iterator) Next() any {
	if !i.HasNext() {
		Raise("java.util.NoSuchElementException", "")
	}
	i.next++
	return i.list.items[i.next-1]
}

func (i *iterator) Remove() {
	i.next--
	i.list.Get(i.next)
	i.list.items = slices.Delete(i.list.items, i.next, i.next+1)
}

// At returns an item, or throws as a List does.
func At[T any](items []T, i int) T {
	checkIndex(i, len(items))
	return items[i]
}
