package java

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"

	"github.com/dop251/goja"
)

// generatedArray is a list in the answer of a stub. It also serves as an array, and as a generated class with getItem.
const generatedArray = "generated.Array"

// FromData turns data of the kind that JSON holds into Java values. An object becomes a bean.
func FromData(data any) any {
	switch v := data.(type) {
	case []any:
		return &list{generatedArray, convertAll(v, FromData)}
	case map[string]any:
		b := &bean{"generated.Object", map[string]any{}}
		for key, value := range v {
			b.properties[key] = FromData(value)
		}
		return b
	case json.Number:
		n, _ := v.Float64()
		return n
	}
	return data
}

// Data is an [Object] that says what [ToData] makes of it.
type Data interface{ AsData() any }

// ToData turns a Java value into nil, a string, a number, a bool, []any or map[string]any.
func ToData(value any) any { return toData(value, 0) }

func toData(value any, depth int) any {
	checkDepth(depth)
	if b, ok := value.(*bean); ok {
		value = NewMap(b.properties)
	} else if j, ok := value.(*jsonObject); ok {
		value = j.entries
	} else if j, ok := value.(*jsonArray); ok {
		value = j.items
	} else if data, ok := value.(Data); ok {
		return toData(data.AsData(), depth+1)
	} else if slice, ok := value.([]any); ok {
		value = NewList(slice)
	}
	if moment, ok := Time(value); ok {
		return moment.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	if items, ok := Items(value); ok {
		return convertAll(items, func(item any) any { return toData(item, depth+1) })
	}
	if o, ok := value.(*goja.Object); ok && o.ClassName() == "Number" {
		value = o.ToFloat()
	} else if ok && o.ClassName() != "Object" {
		return o.String()
	}
	if entries, ok := Entries(value); ok {
		for key, item := range entries {
			entries[key] = toData(item, depth+1)
		}
		return entries
	}
	switch v := value.(type) {
	case nil, string, int, int64, bool:
		return value
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		return v
	case *decimal:
		return v.DoubleValue()
	}
	return Text(value)
}

// JSON writes a Java value. The keys of an object are sorted.
func JSON(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(ToData(value)) // ToData leaves nothing that it could refuse
	return strings.TrimSpace(out.String())
}

// toJSON is what JSON.stringify calls on a Java value. Older Rhino walks its members, and fails on the first array.
func (vm *VM) toJSON(object Object) goja.Value {
	if !vm.options.Modern {
		panic(vm.NewError("InternalError", `Java class "`+object.JavaClass()+`" has no public instance field or method named "toJSON". `+
			`JSON.stringify does not take Java values before Fluig 2.0: convert them with String(value).`))
	}
	return vm.ToValue(ToData(unbox(object)))
}

// parseJSON reads org.json's input, with objects and arrays in its classes.
func parseJSON(source string) any {
	var data any
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	if err := decoder.Decode(&data); err != nil {
		Raise("org.json.JSONException", err.Error())
	}
	return jsonValue(data)
}

func jsonValue(data any) any {
	switch v := data.(type) {
	case []any:
		return &jsonArray{&list{"java.util.ArrayList", convertAll(v, jsonValue)}}
	case map[string]any:
		for key, value := range v {
			v[key] = jsonValue(value)
		}
		return &jsonObject{NewMap(v).(*hashMap)}
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return int(n)
		}
		return FromData(v)
	}
	return data
}

func parseAs[T Object](args []any, empty string) T {
	source, isText := optional(args, any(empty)).(string)
	if !isText {
		source = JSON(args[0])
	}
	return jsonAs[T](parseJSON(source))
}

func jsonAs[T Object](value any) T {
	typed, ok := value.(T)
	if !ok {
		Raise("org.json.JSONException", "the value is not a "+typed.JavaClass())
	}
	return typed
}

func jsonNumber(value any) float64 { return toDecimal(value).DoubleValue() }

var _ = define("org.json.JSONObject", func(string) *Class {
	return &Class{New: func(args ...any) *jsonObject { return parseAs[*jsonObject](args, "{}") }}
})

var _ = define("org.json.JSONArray", func(string) *Class {
	return &Class{New: func(args ...any) *jsonArray { return parseAs[*jsonArray](args, "[]") }}
})

var _ = define("org.json.XML", func(string) *Class {
	return &Class{Static: Members{"toJSONObject": func(source string) any { return parseJSON(JSON(xmlData(parseDocument(source)))) }}}
})

// xmlData turns an element into a map in which a repeated name holds a list. Text that is a number becomes one.
func xmlData(element *node) any {
	m := newMap("java.util.HashMap")
	for _, child := range append(append([]*node{}, element.attributes...), element.children...) {
		name, value := child.name, any(strings.TrimSpace(child.value))
		if child.kind == elementNode {
			value = xmlData(child)
		} else if value == "" && child.kind == textNode {
			continue
		} else if child.kind == textNode {
			name = "content"
		}
		if s, ok := value.(string); ok && json.Valid([]byte(s)) && !strings.ContainsAny(s, `{["`) {
			value = parseJSON(s)
		}
		if many, ok := m.Get(name).(*list); ok {
			many.Add(value)
		} else if m.ContainsKey(name) {
			m.Put(name, NewList([]any{m.Get(name), value}))
		} else {
			m.Put(name, value)
		}
	}
	if m.IsEmpty() || m.Size() == 1 && m.ContainsKey("content") {
		return m.GetOrDefault("content", "")
	}
	return m
}

type jsonObject struct{ entries *hashMap }

func (*jsonObject) JavaClass() string                       { return "org.json.JSONObject" }
func (o *jsonObject) String() string                        { return JSON(o) }
func (o *jsonObject) ToString(...int) string                { return JSON(o) }
func (o *jsonObject) Has(key string) bool                   { return o.entries.ContainsKey(key) }
func (o *jsonObject) IsNull(key string) bool                { return o.Opt(key) == nil }
func (o *jsonObject) Opt(key string) any                    { return o.entries.Get(key) }
func (o *jsonObject) Length() int                           { return o.entries.Size() }
func (o *jsonObject) Keys() *iterator                       { return o.KeySet().Iterator() }
func (o *jsonObject) KeySet() *list                         { return o.entries.KeySet() }
func (o *jsonObject) Remove(key string) any                 { return o.entries.Remove(key) }
func (o *jsonObject) Put(key string, value any) *jsonObject { o.entries.Put(key, value); return o }
func (o *jsonObject) GetString(key string) string           { return Text(o.Get(key)) }
func (o *jsonObject) GetInt(key string) int                 { return int(o.GetDouble(key)) }
func (o *jsonObject) GetLong(key string) int                { return o.GetInt(key) }
func (o *jsonObject) GetDouble(key string) float64          { return jsonNumber(o.Get(key)) }
func (o *jsonObject) GetBoolean(key string) bool            { return o.GetString(key) == "true" }
func (o *jsonObject) GetJSONObject(key string) *jsonObject  { return jsonAs[*jsonObject](o.Get(key)) }
func (o *jsonObject) GetJSONArray(key string) *jsonArray    { return jsonAs[*jsonArray](o.Get(key)) }

func (o *jsonObject) OptString(key string, fallback ...string) string {
	if o.IsNull(key) {
		return optional(fallback, "")
	}
	return o.GetString(key)
}

func (o *jsonObject) Get(key string) any {
	if !o.Has(key) {
		Raise("org.json.JSONException", `JSONObject["`+key+`"] not found.`)
	}
	return o.Opt(key)
}

type jsonArray struct{ items *list }

func (*jsonArray) JavaClass() string                 { return "org.json.JSONArray" }
func (a *jsonArray) String() string                  { return JSON(a) }
func (a *jsonArray) Length() int                     { return a.items.Size() }
func (a *jsonArray) Get(i int) any                   { return a.items.Get(i) }
func (a *jsonArray) Put(value any) *jsonArray        { a.items.Add(value); return a }
func (a *jsonArray) GetString(i int) string          { return Text(a.Get(i)) }
func (a *jsonArray) GetInt(i int) int                { return int(jsonNumber(a.Get(i))) }
func (a *jsonArray) GetJSONObject(i int) *jsonObject { return jsonAs[*jsonObject](a.Get(i)) }
func (a *jsonArray) GetJSONArray(i int) *jsonArray   { return jsonAs[*jsonArray](a.Get(i)) }

// Scalar is [ToData] with a collection or an object as its text.
func Scalar(value any) any {
	if _, isList := Items(value); isList {
		return Text(value)
	} else if o, ok := value.(*goja.Object); ok && o.ClassName() == "Object" {
		return o.String()
	}
	data := ToData(value)
	if data != nil && !isScalar(data) {
		return Text(value)
	}
	return data
}
