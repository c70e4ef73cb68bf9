package java

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"
)

// hashMap is every Map.
type hashMap struct {
	class  string
	keys   []any // in the order of insertion
	values map[any]any
}

func newMap(class string) *hashMap { return &hashMap{class: class, values: map[any]any{}} }

// NewMap returns a HashMap.
func NewMap[T any](entries map[string]T) Object {
	m := newMap("java.util.HashMap")
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		m.Put(key, entries[key])
	}
	return m
}

// Entries returns the content of a Map, or of a JavaScript object.
func Entries(value any) (map[string]any, bool) {
	entries := map[string]any{}
	switch v := value.(type) {
	case *hashMap:
		for key, item := range v.values {
			entries[Text(key)] = item
		}
	case *goja.Object:
		for _, key := range v.Keys() {
			entries[key] = Unwrap(v.Get(key))
		}
	default:
		return entries, false
	}
	return entries, true
}

var _ = define("java.util.HashMap java.util.LinkedHashMap java.util.TreeMap java.util.Hashtable java.util.Properties", func(name string) *Class {
	return &Class{New: func(initial ...any) *hashMap {
		m := newMap(name)
		if other, ok := optional(initial, nil).(*hashMap); ok {
			m.PutAll(other)
		}
		return m
	}}
})

func (m *hashMap) JavaClass() string { return m.class }
func (m *hashMap) String() string    { return nestedText(m, 0) }
func (*hashMap) Lacks() string {
	return "compute computeIfAbsent computeIfPresent merge replace replaceAll clone keys elements load store firstKey lastKey hashCode"
}

// order returns the keys as Java walks them. A HashMap goes by hash, so a script that expects another order fails here too.
func (m *hashMap) order() []any {
	keys := slices.Clone(m.keys)
	switch m.class {
	case "java.util.TreeMap":
		slices.SortFunc(keys, compare)
	case "java.util.HashMap":
		buckets := uint32(16)
		for len(keys)*4 > int(buckets)*3 {
			buckets *= 2
		}
		bucket := map[any]uint32{}
		for _, key := range keys {
			hash := uint32((&text{s: Text(key)}).HashCode())
			if n, ok := key.(int); ok {
				hash = uint32(n)
			}
			bucket[key] = (hash ^ hash>>16) % buckets
		}
		slices.SortStableFunc(keys, func(a, b any) int { return cmp.Compare(bucket[a], bucket[b]) })
	}
	return keys
}

func (m *hashMap) Size() int                    { return len(m.keys) }
func (m *hashMap) IsEmpty() bool                { return len(m.keys) == 0 }
func (m *hashMap) Clear()                       { *m = *newMap(m.class) }
func (m *hashMap) Get(key any) any              { return m.values[key] }
func (m *hashMap) ContainsKey(key any) bool     { _, ok := m.values[key]; return ok }
func (m *hashMap) ContainsValue(value any) bool { return m.Values().Contains(value) }
func (m *hashMap) KeySet() *list                { return &list{"java.util.HashMap$KeySet", m.order()} }
func (m *hashMap) Values() *list {
	return &list{"java.util.HashMap$Values", convertAll(m.order(), m.Get)}
}
func (m *hashMap) SetProperty(key, value string) { m.Put(key, value) }

func (m *hashMap) GetProperty(key string, fallback ...any) any {
	return m.GetOrDefault(key, optional(fallback, nil))
}

func (m *hashMap) GetOrDefault(key, fallback any) any {
	if m.ContainsKey(key) {
		return m.values[key]
	}
	return fallback
}

func (m *hashMap) Put(key, value any) any {
	old, existed := m.values[key]
	if !existed {
		m.keys = append(m.keys, key)
	}
	m.values[key] = value
	return old
}

func (m *hashMap) PutIfAbsent(key, value any) any { return m.Put(key, m.GetOrDefault(key, value)) }

func (m *hashMap) PutAll(other *hashMap) {
	for _, key := range other.order() {
		m.Put(key, other.values[key])
	}
}

func (m *hashMap) Remove(key any) any {
	old := m.values[key]
	delete(m.values, key)
	m.keys = slices.DeleteFunc(m.keys, func(other any) bool { return other == key })
	return old
}

func (m *hashMap) EntrySet() *list {
	return &list{"java.util.HashMap$EntrySet", convertAll(m.order(), func(key any) any { return entry{m, key} })}
}

func (m *hashMap) ForEach(vm *VM, action goja.Value) {
	for _, key := range m.order() {
		vm.callBack(action, vm.Wrap(key), vm.Wrap(m.values[key]))
	}
}

type entry struct {
	owner *hashMap
	key   any
}

func (entry) JavaClass() string        { return "java.util.Map$Entry" }
func (e entry) String() string         { return Text(e.key) + "=" + Text(e.GetValue()) }
func (e entry) GetKey() any            { return e.key }
func (e entry) GetValue() any          { return e.owner.values[e.key] }
func (e entry) SetValue(value any) any { return e.owner.Put(e.key, value) }

// bean is an object that has only getters and setters.
type bean struct {
	class      string
	properties map[string]any
}

// NewBean returns an object with a getter and a setter for any name. A property that was not set is null.
// Numbers and booleans are primitives.
func NewBean(class string, properties map[string]any) Object {
	b := &bean{class, map[string]any{}}
	maps.Copy(b.properties, properties)
	return b
}

// Property reads a property of a bean. Letter case is ignored, as generated classes change it.
func Property(of any, name string) any {
	if b, ok := of.(*bean); ok {
		return b.properties[b.key(name)]
	}
	return nil
}

func (b *bean) key(name string) string {
	if _, ok := b.properties[name]; !ok {
		for key := range b.properties {
			if strings.EqualFold(key, name) {
				return key
			}
		}
	}
	return name
}

func (b *bean) JavaClass() string                { return b.class }
func (*bean) Lacks() string                      { return "" }
func (b *bean) SetMember(name string, value any) { b.properties[b.key(name)] = value }

func (b *bean) Member(vm *VM, name string) goja.Value {
	if value, ok := b.properties[b.key(name)]; ok {
		return vm.Primitive(value)
	}
	if property, ok := strings.CutPrefix(name, "set"); ok {
		return vm.Wrap(func(value any) { b.SetMember(lowerFirst(property), value) })
	}
	for _, prefix := range [...]string{"get", "is"} {
		if property, ok := strings.CutPrefix(name, prefix); ok {
			return vm.Wrap(func() goja.Value { return vm.Primitive(Property(b, property)) })
		}
	}
	return nil
}

// Primitive is [VM.Wrap] with numbers and booleans as JavaScript values.
func (vm *VM) Primitive(value any) goja.Value {
	if _, isText := value.(string); isScalar(value) && !isText {
		return vm.ToValue(value)
	}
	return vm.Wrap(value)
}
