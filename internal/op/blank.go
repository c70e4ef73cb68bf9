package op

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// The values of the tag "blank". Without the tag, a write refuses an empty value from the command line,
// where it is usually an unset variable, and an agent's empty value counts as absent.
const (
	blankIsHarmless = "ok"     // the command line may give it too
	blankIsValue    = "keep"   // it reaches the handler, from every frontend
	blankWidens     = "refuse" // a write refuses it from every frontend, also as a value in a map
)

// tidy reads what a model meant: JSON text for an array or object, one value for a list,
// and nothing at all for a blank in an optional argument.
func tidy(fields []Field, args Args, writes bool) Args {
	out := Args{}
	for name, value := range args {
		f, known := fieldNamed(fields, name)
		if !known {
			out[name] = value // normalize refuses it
			continue
		}
		value = f.reshape(value, writes)
		if f.Required || f.isKeptBlank(value) || (writes && f.widens()) || !f.isFiller(value) {
			out[name] = value
		}
	}
	return out
}

func (f Field) reshape(value any, writes bool) any {
	if text, ok := value.(string); ok && f.Kind >= List {
		var decoded any
		if text = strings.TrimSpace(text); strings.IndexAny(text, "[{") == 0 && unmarshalExact([]byte(text), &decoded) == nil {
			if _, isList := decoded.([]any); isList || f.Kind != List || f.Item.Kind != String {
				value = decoded
			}
		}
	}
	items, isList := value.([]any)
	object, isObject := value.(Args)
	switch {
	case f.Kind == Struct && isObject:
		return tidy(f.Members, object, writes)
	case f.Kind != List, value == nil, value == "":
		return value
	case !isList:
		items = []any{value}
	}
	shaped := make([]any, len(items))
	for i, item := range items {
		shaped[i] = f.Item.reshape(item, writes)
	}
	return shaped
}

// KeepsBlank reports that an empty value is a value, and not the same as leaving the argument out.
func (f Field) KeepsBlank() bool { return f.blank == blankIsValue }

// isKeptBlank is true only for the blank of the field's own type: "" is not an empty list.
func (f Field) isKeptBlank(value any) bool {
	items, isList := value.([]any)
	if f.Kind == List {
		return f.blank == blankIsValue && isList && (len(items) == 0 || f.Item.Kind == String)
	}
	return f.Kind == String && f.blank == blankIsValue
}

// widens reports that leaving the argument out selects more, as no paths select a whole project.
func (f Field) widens() bool { return f.blank == blankWidens || (f.Kind == List && f.Arg != "") }

// isFiller reports a value that says nothing. Zero is one only where it is not a valid number.
func (f Field) isFiller(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case string:
		return value == "" || (f.Kind != String && strings.TrimSpace(value) == "")
	case json.Number:
		return value == "0" && (f.Kind == Identifier || (f.Min != "" && f.Min != "0" && f.Min[0] != '-'))
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return f.Item == nil || !f.Item.isFiller(item) })
	case Args:
		for name, member := range value {
			if of, known := fieldNamed(f.Members, name); !known || !of.isFiller(member) {
				return false
			}
		}
		return true
	}
	return false
}

// refuseBlanks keeps an empty value from widening a write or turning one of its checks off.
func (p *pass) refuseBlanks(args Args, label func(Field) string) error {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		f, known := fieldNamed(p.fields, name)
		// A read too can overwrite local files, as pull does.
		strict := (f.widens() && (p.Op.Writes != "" || p.call.Shell)) || (p.Op.Writes != "" && p.call.Shell && f.blank == "" && !f.Required)
		if !known || !strict || !f.holdsBlank(args[name]) {
			continue
		}
		next := "give it a value, or leave it out if you mean no limit"
		if p.call.Shell {
			next = "is a shell variable unset? Give it a value, or leave it out"
		}
		return fluig.Errorf(fluig.ErrInvalid, "%s has an empty value, so nothing was done", label(f)).WithHint("%s", next)
	}
	return nil
}

func (f Field) holdsBlank(value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case []any:
		return len(value) == 0 || slices.ContainsFunc(value, isBlank)
	case Args:
		return f.blank == blankWidens && (len(value) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(value)), isBlank))
	}
	return isBlank(value)
}
