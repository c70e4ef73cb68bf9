package op

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// Field is one argument, read from the tags of an input struct. Embedded
// structs are flattened.
//
//	json:"name"         its name for agents; required unless omitempty
//	help:"..."          one line for both audiences
//	arg:"name"          positional on the command line; a slice takes the rest
//	flag:"name"         its flag, if not the name in kebab case; "-" for none
//	tool:"-"            offered on the command line only
//	shell:"optional"    required of agents only
//	alias:"a,b"         other JSON names that are accepted
//	enum:"a,b"  default:"100"  min:"1"  max:"1000"
//	words:"x,y"         how the command line spells the values of enum
//	on:"a"              the flag is a switch that gives this value
//	blank:"ok"          what an empty value means: ok, keep or refuse; see blank.go
//	path:"read"         a sandbox path, checked first: read, write or dir
//	file:"file"         text that the command line may take from --file F, or - for standard input
//
// Types are strings, booleans, numbers, [ID], pointers to those, slices,
// structs, map[string]string (--flag name=value), and json.RawMessage or
// map[string]any for an object of any shape. A struct given as a flag is JSON,
// or whatever its method ParseFlag(string) error reads.
type Field struct {
	Name, Help       string
	Kind             Kind
	Required         bool
	requiredOfAgents bool // though the command line need not
	Arg, Flag, File  string
	ShellOnly        bool
	TellsAbsent      bool // false or 0 is not the same as no value
	Enum, Aliases    []string
	Words            []string
	On               string
	Default          string
	Min, Max         string
	Path             string
	Item             *Field  // of a List
	Members          []Field // of a Struct

	goType   reflect.Type
	blank    string
	rowsFile bool // the pipeline's own destino
}

// Kind is the shape of a [Field].
type Kind int

// The kinds.
const (
	String Kind = iota
	Bool
	Integer
	Identifier
	Number
	List
	Struct
	TextMap
	AnyObject
)

func fieldsOf(t reflect.Type) []Field {
	fields := make([]Field, 0, t.NumField())
	for i := range t.NumField() {
		sf := t.Field(i)
		name, options, _ := strings.Cut(sf.Tag.Get("json"), ",")
		if sf.Anonymous && name == "" {
			for _, f := range fieldsOf(sf.Type) {
				f.ShellOnly = f.ShellOnly || sf.Tag.Get("tool") == "-"
				fields = append(fields, f)
			}
			continue
		}
		if name == "" || name == "-" {
			continue
		}
		f, tag := shapeOf(sf.Type), sf.Tag.Get
		f.Name, f.Help, f.Required = name, tag("help"), !strings.HasPrefix(options, "omit")
		f.Arg, f.Flag, f.File, f.ShellOnly = tag("arg"), tag("flag"), tag("file"), tag("tool") == "-"
		f.Default, f.Aliases, f.Path = tag("default"), commaList(tag("alias")), tag("path")
		f.On, f.blank = tag("on"), tag("blank")
		if words := tag("words"); words != "" {
			f.Words = commaList(words)
		}
		if tag("shell") == "optional" {
			f.Required, f.requiredOfAgents = false, true
		}
		if f.Flag == "" && f.Arg == "" {
			f.Flag = kebab(name)
		}
		f.Flag = strings.TrimPrefix(f.Flag, "-")
		scalar := &f
		if f.Item != nil {
			scalar = f.Item
		}
		scalar.Enum, scalar.Min, scalar.Max = commaList(tag("enum")), tag("min"), tag("max")
		fields = append(fields, f)
	}
	return fields
}

func shapeOf(t reflect.Type) Field {
	isPointer := t.Kind() == reflect.Pointer
	if isPointer {
		t = t.Elem()
	}
	f := Field{goType: t, TellsAbsent: isPointer}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[ID]():
		f.Kind = Identifier
	case t == reflect.TypeFor[json.RawMessage]():
		f.Kind = AnyObject
	case kind == reflect.String:
		f.Kind = String
	case kind == reflect.Bool:
		f.Kind = Bool
	case kind == reflect.Int || kind == reflect.Int64:
		f.Kind = Integer
	case kind == reflect.Float64:
		f.Kind = Number
	case kind == reflect.Slice:
		f.Kind, f.Item = List, new(shapeOf(t.Elem()))
	case kind == reflect.Struct:
		f.Kind, f.Members = Struct, fieldsOf(t)
	case kind == reflect.Map && t.Elem().Kind() == reflect.String:
		f.Kind = TextMap
	case kind == reflect.Map:
		f.Kind = AnyObject
	default:
		panic("op: an input cannot hold a " + t.String())
	}
	return f
}

func commaList(tag string) []string {
	return strings.FieldsFunc(tag, func(r rune) bool { return r == ',' })
}

func kebab(name string) string {
	var out strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			out.WriteByte('-')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

func fieldNamed(fields []Field, name string) (Field, bool) {
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name || slices.Contains(f.Aliases, name) })
	if i < 0 {
		i = slices.IndexFunc(fields, func(f Field) bool { return f.commonName() == name })
	}
	if i < 0 {
		return Field{}, false
	}
	return fields[i], true
}

// Label is how the command line names the field.
func (f Field) Label() string {
	switch {
	case f.Arg != "":
		return strings.ToUpper(f.Arg)
	case f.File != "":
		return "--" + f.File
	case f.Flag != "":
		return "--" + f.Flag
	}
	return f.Name
}
