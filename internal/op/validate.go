package op

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig"
)

// Args are a call's arguments as decoded JSON, with exact numbers.
type Args = map[string]any

// ParseArgs decodes a JSON object. Nothing and null are no arguments.
func ParseArgs(data []byte) (Args, error) {
	var args Args
	if len(data) > 0 {
		if err := unmarshalExact(data, &args); err != nil {
			return nil, fluig.Errorf(fluig.ErrInvalid, "the arguments are not a JSON object: %w", err)
		}
	}
	if args == nil {
		args = Args{}
	}
	return args, nil
}

func invalid(format string, args ...any) error {
	return fluig.Errorf(fluig.ErrInvalid, format, args...)
}

// normalize checks args against fields, and returns them under their own names,
// in their own types and with defaults. encoding/json alone would accept
// "CONFIRM" for confirm, and skip a mistyped name.
func normalize(fields []Field, args Args, label func(Field) string) (Args, error) {
	out := Args{}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		f, known := fieldNamed(fields, name)
		if !known {
			return nil, unknownArgument(name, fields)
		}
		if args[name] == nil {
			continue
		}
		if _, twice := out[f.Name]; twice {
			return nil, invalid("%s is given twice, under two names", label(f))
		}
		value, err := f.convert(args[name], label(f))
		if err != nil {
			return nil, err
		}
		out[f.Name] = value
	}
	for _, f := range fields {
		if f.Required && isBlank(out[f.Name]) {
			return nil, fluig.Errorf(fluig.ErrInvalid, "%s is required", label(f)).WithHint("%s", f.Help)
		}
		if _, given := out[f.Name]; !given && f.Default != "" {
			out[f.Name] = f.defaultValue()
		}
	}
	return out, nil
}

func unknownArgument(name string, fields []Field) error {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return fluig.Errorf(fluig.ErrInvalid, "unknown argument %q", name).WithHint("the arguments are: %s", strings.Join(names, ", "))
}

func isBlank(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	}
	return value == nil
}

func (f Field) defaultValue() any {
	switch f.Kind {
	case Bool:
		return f.Default == "true"
	case Integer, Identifier, Number:
		return json.Number(f.Default)
	default:
	}
	return f.Default
}

func (f Field) convert(value any, label string) (any, error) {
	switch f.Kind {
	case String:
		return f.convertString(value, label)
	case Bool:
		if _, ok := value.(bool); !ok {
			return nil, invalid("%s must be true or false, without quotes", label)
		}
		return value, nil
	case Integer, Identifier, Number:
		return f.convertNumber(value, label)
	case List:
		return f.convertList(value, label)
	default:
	}
	object, ok := value.(Args)
	switch {
	case !ok:
		return nil, invalid("%s must be an object", label)
	case f.Kind == Struct:
		return normalize(f.Members, object, func(member Field) string { return label + "." + member.Name })
	case f.Kind == TextMap:
		return convertTextMap(object, label)
	}
	return object, nil
}

// scalarText spells a number or boolean as it was written.
func scalarText(value any) (string, bool) {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

func (f Field) convertString(value any, label string) (any, error) {
	text, ok := scalarText(value)
	if !ok {
		return nil, invalid("%s must be text", label)
	}
	if !utf8.ValidString(text) {
		return nil, invalid("%s is not valid UTF-8", label)
	}
	if len(f.Enum) == 0 {
		return text, nil
	}
	i := slices.IndexFunc(f.Enum, func(option string) bool { return strings.EqualFold(option, text) })
	if i < 0 {
		return nil, invalid("%s is %q; use one of %s", label, text, strings.Join(f.Enum, ", "))
	}
	return f.Enum[i], nil
}

func (f Field) convertNumber(value any, label string) (any, error) {
	text, _ := scalarText(value)
	text = strings.TrimSpace(text)
	if first, _ := utf8.DecodeRuneInString(text); f.isForm() && (unicode.IsLetter(first) || first == '_') {
		return formDataset(text), nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, invalid("%s must be a number, not %q", label, text)
	}
	if f.Kind == Identifier && number < 1 {
		return nil, invalid("%s must be a positive id, not %s", label, text)
	}
	if least, err := strconv.ParseFloat(f.Min, 64); err == nil && number < least {
		return nil, invalid("%s must be at least %s, not %s", label, f.Min, text)
	}
	if most, err := strconv.ParseFloat(f.Max, 64); err == nil && number > most {
		return nil, invalid("%s must be at most %s, not %s", label, f.Max, text)
	}
	if f.Kind == Number {
		return number, nil
	}
	// Only ".0" is let through: "1.000" is a thousand in Brazil.
	whole, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	if err != nil {
		return nil, invalid("%s must be a whole number in plain digits, not %s", label, text)
	}
	return json.Number(strconv.FormatInt(whole, 10)), nil
}

func (f Field) convertList(value any, label string) (any, error) {
	if _, isOne := scalarText(value); isOne && (strings.HasSuffix(f.Name, "Id") || f.Name == "processVersion") { // other tools take one under that name
		value = []any{value}
	}
	items, ok := value.([]any)
	if !ok {
		return nil, invalid("%s must be an array", label)
	}
	out := make([]any, len(items))
	for i, item := range items {
		itemLabel := label
		if label == f.Name { // a flag has no index
			itemLabel = fmt.Sprintf("%s[%d]", label, i)
		}
		var err error
		if out[i], err = f.Item.convert(item, itemLabel); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func convertTextMap(object Args, label string) (any, error) {
	texts, err := Texts(object, label)
	out := Args{}
	for name, text := range texts {
		out[name] = text
	}
	return out, err
}

// Texts spells each member of an object as it was written, and refuses one that is null or nested.
func Texts(object Args, label string) (map[string]string, error) {
	out := map[string]string{}
	for name, value := range object {
		text, ok := scalarText(value)
		if !ok || !utf8.ValidString(text) {
			return nil, invalid("%s.%s must be UTF-8 text, a number or a boolean; \"\" clears a field", label, name)
		}
		out[name] = text
	}
	return out, nil
}
