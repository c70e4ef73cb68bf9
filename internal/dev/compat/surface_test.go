package compat_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/op"
)

const surfaceFile = "testdata/surface.txt"

// surface holds facts, one word each, about subjects such as "command dataset run".
// A fact that starts with "!" is a demand on the caller: it may go, but no new one may come.
// Any other fact is an offer, which must stay.
type surface map[string]map[string]bool

func (s surface) add(subject string, facts ...string) {
	if s[subject] == nil {
		s[subject] = map[string]bool{}
	}
	for _, fact := range facts {
		s[subject][strings.ReplaceAll(fact, " ", "_")] = true
	}
}

func (s surface) String() string {
	var text strings.Builder
	for _, subject := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&text, "%s\t%s\n", subject, strings.Join(slices.Sorted(maps.Keys(s[subject])), " "))
	}
	return text.String()
}

func parseSurface(text string) surface {
	s := surface{}
	for line := range strings.Lines(text) {
		subject, facts, _ := strings.Cut(strings.TrimSpace(line), "\t")
		s.add(subject, strings.Fields(facts)...)
	}
	return s
}

// breaks lists what a user of the released surface s would miss in today's.
func (s surface) breaks(today surface) (found []string) {
	for subject, released := range s {
		if today[subject] == nil {
			found = append(found, subject+" is gone")
			continue
		}
		for fact := range released {
			if fact[0] != '!' && !today[subject][fact] {
				found = append(found, subject+" lost "+fact)
			}
		}
		for fact := range today[subject] {
			if fact[0] == '!' && !released[fact] {
				found = append(found, subject+" now demands "+fact[1:])
			}
		}
	}
	slices.Sort(found)
	return found
}

func TestSurface(t *testing.T) {
	today := surface{}
	today.addCommands("command", cli.Tree())
	for _, o := range catalog.All() {
		today.addOperation(o)
	}
	today.addPrintedResults(t)
	if *record != "" {
		testkit.NoError(t, os.WriteFile(surfaceFile, []byte(today.String()), 0o644))
	}
	released, err := os.ReadFile(surfaceFile)
	testkit.NoError(t, err)
	for _, broken := range parseSurface(string(released)).breaks(today) {
		t.Error(broken)
	}
}

func TestBreaks(t *testing.T) {
	released := parseSurface("command a\t--x --y= !env\ncommand b\t\ntool c\tid:string\n")
	today := parseSurface("command a\t--y= --new\ncommand d\t!id\ntool c\tid:string !id\n")
	want := []string{"command a lost --x", "command b is gone", "tool c now demands id"}
	if got := released.breaks(today); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// addCommands writes a switch as --name, a flag with a value as --name=, and one that repeats also as --name=...
func (s surface) addCommands(path string, parent *urfave.Command) {
	for _, cmd := range parent.Commands {
		subject := path + " " + cmd.Name
		s.add(subject)
		for _, flag := range cmd.Flags {
			for _, name := range flag.Names() {
				if !flag.(urfave.DocGenerationFlag).TakesValue() {
					s.add(subject, "--"+name)
					continue
				}
				s.add(subject, "--"+name+"=")
				if many, ok := flag.(urfave.DocGenerationMultiValueFlag); ok && many.IsMultiValueFlag() {
					s.add(subject, "--"+name+"=...")
				}
			}
		}
		s.addCommands(subject, cmd)
	}
}

func (s surface) addOperation(o *op.Op) {
	command, position := "command "+o.Command, 0
	for _, f := range o.Fields() {
		name := "--" + f.Flag
		if f.Arg != "" {
			position++
			name = fmt.Sprintf("argument%d", position)
			s.add(command, name+":"+f.Name)
		}
		if f.Required {
			s.add(command, "!"+f.Name)
		}
		values := f.Words
		if values == nil {
			values = scalarOf(f).Enum
		}
		for _, value := range values {
			s.add(command, name+"="+value)
		}
	}
	for _, format := range o.Formats {
		s.add(command, "--format="+format)
	}
	s.addType("result "+o.Tool, "", o.Result, nil)
	if o.Exposure == op.ShellOnly {
		return
	}
	tool := "tool " + o.Tool
	s.add(tool, "toolset="+o.Toolset)
	s.add(tool, map[op.Exposure][]string{op.Default: {"toolset=default"}, op.Core: {"toolset=default", "toolset=core"}}[o.Exposure]...)
	s.add(tool, map[op.Confirm][]string{
		op.ConfirmInProduction: {"!confirm-in-production"},
		op.ConfirmAlways:       {"!confirm-in-production", "!confirm"},
		op.ConfirmOrPreview:    {"!confirm-in-production", "!confirm"},
	}[o.Writes]...)
	s.addArguments(tool, "", o.ToolFields())
}

func scalarOf(f op.Field) op.Field {
	if f.Item != nil {
		return *f.Item
	}
	return f
}

func (s surface) addArguments(tool, prefix string, fields []op.Field) {
	types := map[op.Kind]string{op.String: "string", op.Bool: "boolean", op.Integer: "integer", op.Identifier: "id",
		op.Number: "number", op.List: "list", op.Struct: "object", op.TextMap: "object", op.AnyObject: "object"}
	for _, f := range fields {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			s.add(tool, prefix+name+":"+types[f.Kind])
		}
		// What a new argument demands inside itself binds no released caller.
		if f.Required && prefix == "" {
			s.add(tool, "!"+f.Name)
		}
		for _, value := range scalarOf(f).Enum {
			s.add(tool, prefix+f.Name+"="+value)
		}
		s.addArguments(tool, prefix+f.Name+".", scalarOf(f).Members)
	}
}

// addType adds the JSON keys that a Go type declares, even those that a result leaves out when they are empty.
func (s surface) addType(subject, path string, t reflect.Type, outer []reflect.Type) {
	if t.Implements(reflect.TypeFor[json.Marshaler]()) || slices.Contains(outer, t) {
		return
	}
	outer = append(outer, t)
	if kind := t.Kind(); kind == reflect.Pointer {
		s.addType(subject, path, t.Elem(), outer)
	} else if kind == reflect.Slice || kind == reflect.Map {
		s.addType(subject, path+"[]", t.Elem(), outer)
	}
	if t.Kind() != reflect.Struct || t.Name() == "Rows" { // rows are encoded by their columns
		return
	}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			s.addType(subject, path, field.Type, outer)
		case name != "-" && field.IsExported():
			if name == "" {
				name = field.Name
			}
			s.add(subject, path+"."+name)
			s.addType(subject, path+"."+name, field.Type, outer)
		}
	}
}

// addPrintedResults adds the keys in the catalog's golden files, which its own tests keep true.
// They cover the results that no Go type declares, and the keys that the pipeline adds.
func (s surface) addPrintedResults(t *testing.T) {
	files, err := filepath.Glob("../../catalog/testdata/golden/*.golden")
	testkit.NoError(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		testkit.NoError(t, err)
		_, printed, _ := strings.Cut(string(text), "--- result\n")
		var result any
		testkit.NoError(t, json.Unmarshal([]byte(printed), &result))
		name, _, _ := strings.Cut(filepath.Base(file), ".")
		keys := keysOf("", result)
		// Whether a call has something to warn about is no promise.
		s.add("result fluig_"+name, slices.DeleteFunc(keys, func(key string) bool { return key == ".warnings" })...)
	}
}

// keysOf lists the path of every key in decoded JSON.
func keysOf(path string, value any) (keys []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			keys = append(keys, keysOf(path+"[]", item)...)
		}
	case map[string]any:
		for name, member := range value {
			keys = append(append(keys, path+"."+name), keysOf(path+"."+name, member)...)
		}
	}
	return keys
}
