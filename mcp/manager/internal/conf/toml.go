package conf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlSyntax struct{}

// statement is a table header or an assignment.
type statement struct {
	path               []string // from the root
	section            int      // how many keys of path come from the header
	from, to           int      // its whole lines
	valueFrom, valueTo int      // zero for a header
}

func (s statement) isHeader() bool { return s.valueTo == 0 }

func (tomlSyntax) decode(text string) (Table, error) {
	root := Table{}
	err := toml.Unmarshal([]byte(text), &root)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		return nil, fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return root, err
}

// statements lists a document that is known to parse.
func statements(text string) []statement {
	var (
		parser unstable.Parser
		header []string
		all    []statement
	)
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		var names []string
		var end int
		for key := node.Key(); key.Next(); {
			names = append(names, string(key.Node().Data))
			end = int(key.Node().Raw.Offset + key.Node().Raw.Length)
		}
		s := statement{from: lineStart(text, end)}
		if node.Kind == unstable.KeyValue {
			s.valueFrom = len(text) - len(strings.TrimLeft(text[end:], " \t="))
			s.valueTo = int(node.Raw.Offset + node.Raw.Length)
			s.path, end = slices.Concat(header, names), s.valueTo
		} else {
			s.path, header = names, names
		}
		s.section, s.to = len(header), nextLine(text, end)
		all = append(all, s)
	}
	return all
}

// assignment finds the one assignment that holds path, maybe inside an inline table.
func assignment(all []statement, path []string) (statement, bool) {
	i := slices.IndexFunc(all, func(s statement) bool { return !s.isHeader() && hasPrefix(path, s.path) })
	if i < 0 {
		return statement{}, false
	}
	return all[i], true
}

func (t tomlSyntax) reassign(text string, s statement, path []string, value any) (string, error) {
	root, err := t.decode(text)
	if err != nil {
		return "", err
	}
	whole := inline(with(Get(root, s.path...), path[len(s.path):], value), tomlLabel)
	if len(path) > len(s.path) && holdsComment(t, "v = ", text[s.valueFrom:s.valueTo]) {
		return "", fmt.Errorf("%s is an inline table with comments; write it as a [table]", dotted(s.path))
	}
	return splice(text, s.valueFrom, s.valueTo, whole), nil
}

// holdsComment reports whether an inline value has more # marks than its strings account for.
func holdsComment(s syntax, label, value string) bool {
	before, _ := s.decode(label + value + "\n")
	return strings.Count(value, "#") > strings.Count(fmt.Sprint(before), "#")
}

func (t tomlSyntax) insert(text string, path []string, value any) (string, error) {
	all := statements(text)
	if s, found := assignment(all, path); found {
		return t.reassign(text, s, path, value)
	}
	if table := AsTable(value); table != nil && len(path) <= 2 {
		return appendTables(text, path, table), nil
	}
	parent := path[:len(path)-1]
	for _, s := range slices.Backward(all) {
		if s.section <= len(parent) && hasPrefix(s.path, parent) {
			line := indentAt(text, s.from) + tomlPath(path[s.section:]) + " = " + inline(value, tomlLabel) + "\n"
			return splice(text, s.to, s.to, line), nil
		}
	}
	if len(parent) == 0 {
		return splice(text, 0, 0, tomlLabel(path[0])+inline(value, tomlLabel)+"\n"), nil
	}
	return appendTable(text, parent, Table{path[len(parent)]: value}), nil
}

// appendTables gives each table of a top-level collection its own header.
func appendTables(text string, path []string, table Table) string {
	names := keys(table)
	if len(path) > 1 || len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return AsTable(table[name]) == nil }) {
		return appendTable(text, path, table)
	}
	for _, name := range names {
		text = appendTable(text, child(path, name), AsTable(table[name]))
	}
	return text
}

func appendTable(text string, path []string, table Table) string {
	block := "[" + tomlPath(path) + "]\n"
	if text != "" {
		block = "\n" + block
	}
	for _, key := range keys(table) {
		block += tomlLabel(key) + inline(table[key], tomlLabel) + "\n"
	}
	return splice(text, len(text), len(text), block)
}

func (t tomlSyntax) replace(text string, path []string, value any) (string, error) {
	if s, found := assignment(statements(text), path); found {
		return t.reassign(text, s, path, value)
	}
	text, err := t.remove(text, path)
	if err != nil {
		return "", err
	}
	return t.insert(text, path, value)
}

func (t tomlSyntax) remove(text string, path []string) (string, error) {
	all := statements(text)
	if s, found := assignment(all, path); found && len(s.path) < len(path) {
		return t.reassign(text, s, path, nil)
	}
	for _, s := range slices.Backward(all) {
		if !hasPrefix(s.path, path) {
			continue
		}
		if s.isHeader() && s.from > 0 {
			if above := lineStart(text, s.from-1); strings.TrimSpace(text[above:s.from]) == "" {
				s.from = above
			}
		}
		text = splice(text, s.from, s.to, "")
	}
	return text, nil
}

func tomlLabel(key string) string { return tomlPath([]string{key}) + " = " }

func tomlPath(path []string) string {
	parts := slices.Clone(path)
	for i, key := range parts {
		if !isWord(key) {
			parts[i] = quote(key)
		}
	}
	return strings.Join(parts, ".")
}
