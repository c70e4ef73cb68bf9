package output

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
)

const (
	valueColumn = "value" // holds an item that is not an object
	itemsJoint  = " | "   // between the items of a list in one cell
)

// layout turns the items of a list into rows. A column is named by the dotted path of its member.
// The members of a nested list's items have columns too, whose cells join the values.
type layout struct {
	columns []string
	index   map[string]int
	// keepsLists leaves a nested list as JSON, for a format that can hold one.
	keepsLists bool
}

func newLayout(columns ...string) *layout {
	l := &layout{index: map[string]int{}}
	for _, name := range columns {
		l.add(name)
	}
	return l
}

func (l *layout) add(name string) {
	if _, known := l.index[name]; !known {
		l.index[name], l.columns = len(l.columns), append(l.columns, name)
	}
}

// declare adds the columns that a Go type has, even those that JSON leaves out when they are empty.
// That keeps a list's columns the same whatever its rows. Those of nested lists come last.
func (l *layout) declare(item reflect.Type) {
	var last []string
	var visit func(path string, t reflect.Type, outer []reflect.Type, inList bool)
	visit = func(path string, t reflect.Type, outer []reflect.Type, inList bool) {
		t = pointedTo(t)
		switch kind := t.Kind(); {
		case path == "" && (kind == reflect.Interface || encodesItself(t)), kind == reflect.Map && !encodesItself(t):
			return // only the items can tell
		case kind == reflect.Struct && !encodesItself(t) && !slices.Contains(outer, t):
			for field := range t.Fields() {
				if name, ok := jsonName(field); ok {
					visit(strings.Trim(path+"."+name, "."), field.Type, append(outer, t), inList)
				}
			}
			return
		case inList:
			last = append(last, path)
			return
		}
		l.add(cmp.Or(path, valueColumn))
		if t.Kind() == reflect.Slice && path != "" && pointedTo(t.Elem()).Kind() == reflect.Struct {
			visit(path, t.Elem(), outer, true)
		}
	}
	visit("", item, nil, false)
	for _, name := range last {
		l.add(name)
	}
}

func pointedTo(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// jsonName is empty for an embedded struct, whose members are those of the outer one.
func jsonName(field reflect.StructField) (name string, encoded bool) {
	name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
	if name == "" && field.Anonymous && pointedTo(field.Type).Kind() == reflect.Struct {
		return "", true
	}
	return cmp.Or(name, field.Name), name != "-" && field.IsExported()
}

func extend(path, name []byte) []byte {
	if len(path) > 0 {
		path = append(path, '.')
	}
	return append(path, name...)
}

// learn adds the columns that an item has and its type does not declare, such as a form's fields.
func (l *layout) learn(path []byte, doc jsontext.Value, inList bool) {
	if doc.Kind() == '{' {
		for name, value := range parts(doc) {
			l.learn(extend(path, name), value, inList)
		}
		return
	}
	if _, known := l.index[string(path)]; !known && (len(path) == 0 || !isNull(doc) || len(l.under(string(path))) == 0) {
		l.add(cmp.Or(string(path), valueColumn))
	}
	for _, item := range parts(doc) {
		if item.Kind() == '{' && !inList && len(path) > 0 {
			l.learn(path, item, true)
		}
	}
}

// under returns the places of the columns inside a member.
func (l *layout) under(path string) (places []int) {
	for i, name := range l.columns {
		if len(name) > len(path) && name[len(path)] == '.' && strings.HasPrefix(name, path) {
			places = append(places, i)
		}
	}
	return places
}

// fill puts the members of doc in their cells of row.
func (l *layout) fill(row []jsontext.Value, path []byte, doc jsontext.Value) {
	place, wanted := l.index[string(path)]
	if len(path) == 0 && doc.Kind() != '{' {
		place, wanted = l.index[valueColumn]
	}
	if wanted {
		row[place] = doc
	}
	switch doc.Kind() {
	case '{':
		l.fillMembers(row, path, doc)
	case '[':
		items := children(doc)
		if wanted && !l.keepsLists {
			row[place] = joinCells(len(items), func(i int) string { return label(items[i].value) })
		}
		l.fillFromList(row, path, items)
	default:
	}
}

func (l *layout) fillMembers(row []jsontext.Value, path []byte, object jsontext.Value) {
	for name, value := range parts(object) {
		l.fill(row, extend(path, name), value)
	}
}

func (l *layout) fillFromList(row []jsontext.Value, path []byte, items []member) {
	switch {
	case len(path) == 0 || len(items) == 0 || items[0].value.Kind() != '{':
		return
	case len(items) == 1: // its numbers stay numbers
		l.fillMembers(row, path, items[0].value)
		return
	}
	rows := make([][]jsontext.Value, len(items))
	for i, item := range items {
		rows[i] = make([]jsontext.Value, len(row))
		l.fillMembers(rows[i], path, item.value)
	}
	for _, place := range l.under(string(path)) {
		row[place] = joinCells(len(rows), func(i int) string { return TextOf(rows[i][place]) })
	}
}

// joinCells keeps the place of an empty text, so that the cells of one list line up.
func joinCells(n int, textOf func(i int) string) jsontext.Value {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = textOf(i)
	}
	if strings.Join(texts, "") == "" {
		return nil
	}
	return Text(strings.Join(texts, itemsJoint))
}

// label is a short text for an item of a nested list: its names, or else all its values.
func label(item jsontext.Value) string {
	if item.Kind() != '{' {
		return TextOf(item)
	}
	var names, values []string
	for _, m := range flatten(nil, "", item) {
		if value := TextOf(m.value); value != "" && strings.HasSuffix(strings.ToLower(m.name), "name") {
			names = append(names, value)
		} else if value != "" {
			values = append(values, value)
		}
	}
	if names == nil {
		return strings.Join(values, " ")
	}
	return strings.Join(names, ", ")
}

// findColumns returns the places of the chosen columns. A column is named by its path, in any
// letter case, or by its heading. The path of an object stands for all its members.
func findColumns(columns, chosen []string) (places []int, err error) {
	for _, want := range chosen {
		var found []int
		for _, matches := range []func(string) bool{
			func(name string) bool { return name == want },
			func(name string) bool { return strings.EqualFold(name, want) },
			func(name string) bool { return strings.HasPrefix(name, want+".") },
			func(name string) bool { return strings.EqualFold(Heading(name), want) },
		} {
			for i, name := range columns {
				if matches(name) {
					found = append(found, i)
				}
			}
			if found != nil {
				break
			}
		}
		if found == nil {
			return nil, fluig.Errorf(fluig.ErrInvalid, "there is no column %q", want).WithHint("the columns are: %s", strings.Join(columns, ", "))
		}
		for _, place := range found {
			if !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	return places, nil
}

func at[T any](all []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = all[place]
	}
	return picked
}
