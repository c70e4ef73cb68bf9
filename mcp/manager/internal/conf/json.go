package conf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

const jsonSpace = " \t\r\n"

type jsonSyntax struct{}

// IsStrictJSON reports whether data is JSON with no comment or trailing comma.
func IsStrictJSON(data []byte) bool { return json.Valid([]byte(unframed(data))) }

func (jsonSyntax) decode(text string) (Table, error) {
	standard := []byte(text)
	if !json.Valid(standard) {
		var err error
		if standard, err = hujson.Standardize(standard); err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	if AsTable(root) == nil {
		return nil, errors.New("the top level is not an object")
	}
	return AsTable(root), nil
}

// jsonFind returns the value at path, the object that holds it and its place there.
func jsonFind(text string, path []string) (value, parent *hujson.Value, index int, err error) {
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, nil, 0, err
	}
	value = &root
	for depth, key := range path {
		parent, value = value, nil
		members := jsonMembers(parent)
		for i := range members {
			if name, _ := members[i].Name.Value.(hujson.Literal); name.String() != key {
				continue
			}
			if value != nil {
				return nil, nil, 0, fmt.Errorf("%s appears twice; keep one", dotted(path[:depth+1]))
			}
			value, index = &members[i].Value, i
		}
		if value == nil {
			return nil, nil, 0, fmt.Errorf("%s is missing", dotted(path[:depth+1]))
		}
	}
	return value, parent, index, nil
}

func jsonMembers(value *hujson.Value) []hujson.ObjectMember {
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func (s jsonSyntax) insert(text string, path []string, value any) (string, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}" + lineEnd(text)
	}
	parentPath, key := path[:len(path)-1], path[len(path)-1]
	parent, _, _, err := jsonFind(text, parentPath)
	if err != nil {
		return "", err
	}
	if parent.Value.Kind() != '{' {
		return s.replace(text, parentPath, Table{key: value})
	}
	open, brace := parent.StartOffset+1, parent.EndOffset-1
	outer, unit := indentAt(text, open), jsonIndentUnit(text)
	if open == brace {
		return splice(text, open-1, brace+1, jsonBlock(Table{key: value}, outer, unit)), nil
	}
	members := jsonMembers(parent)
	member := " " + jsonLabel(key) + inline(value, jsonLabel)
	if strings.Contains(text[open:brace], "\n") {
		indent := outer + unit
		if len(members) > 0 && lineStart(text, members[0].Name.StartOffset) > open {
			indent = indentAt(text, members[0].Name.StartOffset)
		}
		member = "\n" + indent + jsonLabel(key) + jsonBlock(value, indent, unit)
	}
	at := len(strings.TrimRight(text[:brace], jsonSpace))
	if len(members) == 0 {
		return splice(text, at, at, member), nil
	}
	last := members[len(members)-1].Value
	if hasTrailingComma := last.AfterExtra != nil; hasTrailingComma {
		return splice(text, at, at, member+","), nil
	}
	return splice(splice(text, at, at, member), last.EndOffset, last.EndOffset, ","), nil
}

func (jsonSyntax) replace(text string, path []string, value any) (string, error) {
	old, _, _, err := jsonFind(text, path)
	if err != nil {
		return "", err
	}
	block := jsonBlock(value, indentAt(text, old.StartOffset), jsonIndentUnit(text))
	return splice(text, old.StartOffset, old.EndOffset, block), nil
}

func (jsonSyntax) remove(text string, path []string) (string, error) {
	value, parent, index, err := jsonFind(text, path)
	if err != nil {
		return "", err
	}
	members := jsonMembers(parent)
	from, to := members[index].Name.StartOffset, value.EndOffset
	open, brace := parent.StartOffset+1, parent.EndOffset-1
	if strings.Trim(text[open:from]+text[to:brace], jsonSpace+",") == "" {
		return splice(text, open, brace, ""), nil
	}
	commaAfter := func(v hujson.Value) int { return v.EndOffset + len(v.AfterExtra) }
	ownsComma := index < len(members)-1 || value.AfterExtra != nil
	if ownsComma {
		text = splice(text, commaAfter(*value), commaAfter(*value)+1, "")
	}
	// A line break before the member may end a comment, so it goes only with a whole line.
	before := len(strings.TrimRight(text[:from], jsonSpace))
	switch line := lineStart(text, from); {
	case line <= before:
		from = before
	case strings.TrimSpace(text[to:nextLine(text, to)]) == "":
		from = len(strings.TrimSuffix(text[:line-1], "\r"))
	}
	text = splice(text, from, to, "")
	if !ownsComma && index > 0 {
		comma := commaAfter(members[index-1].Value)
		text = splice(text, comma, comma+1, "")
	}
	return text, nil
}

// jsonIndentUnit returns the indentation of the first indented key.
func jsonIndentUnit(text string) string {
	unit := ""
	for line := range strings.Lines(text) {
		if unit = indentAt(line, 0); unit != "" && strings.HasPrefix(line[len(unit):], `"`) {
			break
		}
	}
	return cmp.Or(unit, "  ")
}

func jsonLabel(key string) string { return quote(key) + ": " }

func jsonBlock(value any, indent, unit string) string {
	table := AsTable(value)
	if len(table) == 0 {
		return inline(value, jsonLabel)
	}
	var lines []string
	for _, key := range keys(table) {
		lines = append(lines, indent+unit+jsonLabel(key)+jsonBlock(table[key], indent+unit, unit))
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n" + indent + "}"
}
