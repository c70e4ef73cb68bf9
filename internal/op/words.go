package op

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/files/output"
)

// FromWords turns what was typed for a field, a word for each time that its
// flag was given, into its JSON value.
func (f Field) FromWords(words []string) (any, error) {
	switch f.Kind {
	case List:
		if f.Item.Kind == Integer || len(f.Item.Enum) > 0 { // no such value holds a comma
			words = strings.Split(strings.ReplaceAll(strings.Join(words, ","), ", ", ","), ",")
		}
		items := make([]any, len(words))
		for i, word := range words {
			var err error
			if items[i], err = f.Item.fromWord(word, f.Label()); err != nil {
				return nil, err
			}
		}
		return items, nil
	case TextMap, AnyObject:
		return f.objectFromWords(words)
	default:
	}
	return f.fromWord(words[0], f.Label())
}

func (f Field) fromWord(word, label string) (any, error) {
	if f.Kind == Bool {
		return word == "true", nil
	}
	switch {
	case f.On != "" && word == "true":
		return f.On, nil
	case f.On != "":
		return f.Default, nil
	case f.Words != nil:
		i := slices.IndexFunc(f.Words, func(own string) bool { return strings.EqualFold(own, word) })
		if i < 0 {
			return nil, invalid("%s is %q; use one of %s", label, word, strings.Join(f.Words, ", "))
		}
		return f.Enum[i], nil
	case f.Kind < Struct:
		return word, nil
	}
	data := []byte(word)
	if parser, ok := reflect.New(f.goType).Interface().(interface{ ParseFlag(string) error }); ok && !strings.HasPrefix(word, "{") {
		if err := parser.ParseFlag(word); err != nil {
			return nil, err
		}
		data, _ = output.Marshal(parser)
	}
	var object Args
	if err := unmarshalExact(data, &object); err != nil {
		return nil, invalid("%s takes a JSON object: %w", label, err)
	}
	return object, nil
}

func (f Field) objectFromWords(words []string) (any, error) {
	if len(words) == 1 && strings.HasPrefix(words[0], "{") {
		return f.fromWord(words[0], f.Label())
	}
	object := Args{}
	for _, word := range words {
		name, value, ok := strings.Cut(word, "=")
		if _, twice := object[name]; !ok || name == "" || twice {
			return nil, invalid("%s takes name=value once for each name, or one JSON object; got %q", f.Label(), word)
		}
		object[name] = value
	}
	return object, nil
}

// CommandLine returns the words after "fluig" that make the same call as args.
// Arguments that only agents have are left out.
func (o *Op) CommandLine(args Args) []string {
	var positional, flags []string
	for _, f := range o.Fields() {
		value := args[f.Name]
		for _, word := range f.toWords(value) {
			switch {
			case f.Arg != "":
				positional = append(positional, word)
			case f.Flag == "", f.On != "" && word != f.On:
			case value == true, f.On != "":
				flags = append(flags, "--"+f.Flag)
			case f.Kind == Bool || word == "" || strings.HasPrefix(word, "-"):
				flags = append(flags, "--"+f.Flag+"="+word)
			default:
				flags = append(flags, "--"+f.Flag, word)
			}
		}
	}
	if slices.ContainsFunc(positional, func(word string) bool { return len(word) > 1 && word[0] == '-' }) {
		return slices.Concat(strings.Fields(o.Command), flags, []string{"--"}, positional)
	}
	return slices.Concat(strings.Fields(o.Command), positional, flags)
}

func (f Field) toWords(value any) (words []string) {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		for _, item := range value {
			words = append(words, Field{}.toWords(item)...)
		}
		return words
	case Args:
		if f.Kind == TextMap {
			for _, name := range slices.Sorted(maps.Keys(value)) {
				text, _ := scalarText(value[name])
				words = append(words, name+"="+text)
			}
			return words
		}
	case string:
		if i := slices.Index(f.Enum, value); i >= 0 && f.Words != nil {
			value = f.Words[i]
		}
		return []string{value}
	}
	data, _ := output.Marshal(value)
	return []string{string(data)}
}
