package conf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Table is a decoded mapping. Its values are tables, []any, strings, numbers and booleans.
type Table = map[string]any

// AsTable returns value when it is a table, else nil.
func AsTable(value any) Table {
	table, _ := value.(Table)
	return table
}

// Get returns the value at path, or nil.
func Get(value any, path ...string) any {
	for _, key := range path {
		value = AsTable(value)[key]
	}
	return value
}

// Depth counts the leading keys of path that exist.
func Depth(root Table, path []string) int {
	for i, key := range path {
		value, found := root[key]
		if !found {
			return i
		}
		root = AsTable(value)
	}
	return len(path)
}

// Equal compares decoded values. Numbers compare by value, whatever their Go type.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Table:
		b, ok := b.(Table)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case string:
		return a == b
	}
	_, isText := b.(string)
	return !isText && fmt.Sprint(a) == fmt.Sprint(b)
}

func isEmpty(value any) bool {
	table, ok := value.(Table)
	return value == nil || ok && len(table) == 0
}

// without copies root, leaving out path and the parents that this empties.
func without(root Table, path []string) Table {
	out := Table{}
	maps.Copy(out, root)
	delete(out, path[0])
	if len(path) > 1 {
		if rest := without(AsTable(root[path[0]]), path[1:]); len(rest) > 0 {
			out[path[0]] = rest
		}
	}
	return out
}

// with copies root, with value at path. A nil value deletes.
func with(root any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	out := Table{}
	maps.Copy(out, AsTable(root))
	if out[path[0]] = with(out[path[0]], path[1:], value); out[path[0]] == nil {
		delete(out, path[0])
	}
	return out
}

func nest(path []string, value any) any { return with(nil, path, value) }

func child(path []string, key string) []string { return append(slices.Clip(path), key) }

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// keys orders a table for reading: what a server is comes before its settings.
func keys(table Table) []string {
	rising := []string{"serverUrl", "url", "args", "command", "transport", "type", "scope", "client", "name"}
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(slices.Index(rising, b)-slices.Index(rising, a), strings.Compare(a, b))
	})
}

// quote writes a string with the escapes that JSON, TOML and YAML share.
func quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r < ' ' || r >= 0x7f && r <= 0x9f || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String() + `"`
}

// inline writes value on one line; label writes a key and its separator.
func inline(value any, label func(string) string) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return quote(value)
	case []any:
		for _, item := range value {
			parts = append(parts, inline(item, label))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Table:
		if len(value) == 0 {
			return "{}"
		}
		for _, key := range keys(value) {
			parts = append(parts, label(key)+inline(value[key], label))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return fmt.Sprint(value)
}

// isWord reports whether key holds only ASCII letters, digits, hyphens and underscores.
func isWord(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}
