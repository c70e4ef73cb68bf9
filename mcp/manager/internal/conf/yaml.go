package conf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// yamlSyntax finds block mappings by indentation, and rewrites a flow mapping whole.
type yamlSyntax struct{}

// block is a key with the lines of its value.
type block struct {
	indent    int // -1 for the document
	from      int
	valueFrom int // just after the colon
	body      int // the next line
	to        int // after its last line of content
	tail      int // after the indented comments that follow
}

func (yamlSyntax) decode(text string) (root Table, err error) {
	defer func() {
		// The library panics on some malformed tags.
		if recover() != nil {
			root, err = nil, errors.New("the text is not valid YAML")
		}
	}()
	var document any
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\r\n", "\n")), &document); err != nil {
		// The source excerpt is left out because it may hold a secret.
		return nil, errors.New(strings.TrimSpace(yaml.FormatError(err, false, false)))
	}
	if document == nil {
		return Table{}, nil
	}
	if AsTable(document) == nil {
		return nil, errors.New("the top level is not a mapping")
	}
	return AsTable(document), nil
}

func yamlIsContent(line string) bool {
	trimmed := strings.TrimSpace(line)
	return trimmed != "" && trimmed[0] != '#' && !strings.HasPrefix(line, "---") && line[0] != '%'
}

// childIndent returns the indentation of the keys inside b.
func (b block) childIndent(text string) int {
	for line := range strings.Lines(text[b.body:b.to]) {
		if yamlIsContent(line) {
			return len(indentAt(line, 0))
		}
	}
	if b.indent < 0 {
		return 0
	}
	return b.indent + 2
}

func (b block) child(text, key string) (block, bool) {
	indent := b.childIndent(text)
	for at := b.body; at < b.to; at = nextLine(text, at) {
		if len(indentAt(text, at)) != indent {
			continue
		}
		for _, spelling := range []string{key, quote(key), "'" + key + "'"} {
			rest, isKey := strings.CutPrefix(text[at+indent:], spelling)
			rest, hasColon := strings.CutPrefix(strings.TrimLeft(rest, " "), ":")
			if isKey && hasColon && strings.IndexAny(rest, " \t\r\n") == 0 {
				return blockAt(text, at, len(text)-len(rest)), true
			}
		}
	}
	return block{}, false
}

func blockAt(text string, from, valueFrom int) block {
	body := nextLine(text, from)
	b := block{indent: len(indentAt(text, from)), from: from, valueFrom: valueFrom, body: body, to: body, tail: body}
	at := body
	for line := range strings.Lines(text[body:]) {
		at += len(line)
		indent := len(indentAt(line, 0))
		inside := indent > b.indent || indent == b.indent && strings.IndexAny(line[indent:], "]}") == 0 ||
			indent == b.indent && strings.HasPrefix(line[indent:], "- ")
		switch {
		case yamlIsContent(line) && !inside:
			return b
		case yamlIsContent(line):
			b.to, b.tail = at, at
		case inside && strings.TrimSpace(line) != "":
			b.tail = at
		}
	}
	return b
}

// holdsInline reports whether the value of b is a scalar, an alias or in flow style.
func (b block) holdsInline(text string) bool {
	if b.indent < 0 {
		return false
	}
	for line := range strings.Lines(text[b.valueFrom:b.to]) {
		words := strings.Fields(line)
		if len(words) > 0 && words[0][0] == '&' {
			words = words[1:]
		}
		if len(words) > 0 && words[0][0] != '#' {
			return strings.HasPrefix(text[b.valueFrom:], line) || words[0][0] == '{'
		}
	}
	return false
}

// yamlFind descends path while it is written in block style, and says how far it got.
func yamlFind(text string, path []string) (block, int) {
	b := block{indent: -1, to: len(text), tail: len(text)}
	for depth, key := range path {
		next, found := b.child(text, key)
		if !found || b.holdsInline(text) {
			return b, depth
		}
		b = next
	}
	return b, len(path)
}

func (y yamlSyntax) insert(text string, path []string, value any) (string, error) {
	b, depth := yamlFind(text, path)
	if depth != len(path)-1 || b.holdsInline(text) {
		return y.replace(text, path, value)
	}
	return splice(text, b.tail, b.tail, yamlBlock(path[depth], value, b.childIndent(text))), nil
}

func (y yamlSyntax) replace(text string, path []string, value any) (string, error) {
	b, depth := yamlFind(text, path)
	if depth == 0 {
		return "", errors.New("the document is not a block mapping; write it with one key on each line")
	}
	root, err := y.decode(text)
	if err != nil {
		return "", err
	}
	end := y.valueEnd(text, b)
	if depth < len(path) && holdsComment(y, "v:", text[b.valueFrom:end]) {
		return "", fmt.Errorf("%s is a flow mapping with comments; write it with one key on each line", dotted(path[:depth]))
	}
	whole := with(Get(root, path[:depth]...), path[depth:], value)
	return splice(text, b.valueFrom, end, " "+inline(whole, yamlLabel)), nil
}

// valueEnd returns where the value of b stops, before any comment on its last line.
func (y yamlSyntax) valueEnd(text string, b block) int {
	end := max(b.valueFrom, len(strings.TrimRight(text[:b.to], " \t\r\n")))
	whole, _ := y.decode(text[b.from:b.to])
	for at := max(b.valueFrom, lineStart(text, end)); at < end; at++ {
		if !strings.HasPrefix(text[at:], " #") {
			continue
		}
		if cut, err := y.decode(text[b.from:at] + "\n"); err == nil && Equal(cut, whole) {
			return len(strings.TrimRight(text[:at], " \t"))
		}
	}
	return end
}

func (y yamlSyntax) remove(text string, path []string) (string, error) {
	b, depth := yamlFind(text, path)
	if depth < len(path) {
		return y.replace(text, path, nil)
	}
	return splice(text, b.from, b.to, ""), nil
}

// yamlLabel quotes the keys that some YAML version reads as a number or a boolean.
func yamlLabel(key string) string {
	special := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	if !isWord(key) || key[0] < 'A' || slices.Contains(special, strings.ToLower(key)) {
		key = quote(key)
	}
	return key + ": "
}

func yamlBlock(key string, value any, indent int) string {
	text := strings.Repeat(" ", indent) + yamlLabel(key)
	table := AsTable(value)
	if len(table) == 0 {
		return text + inline(value, yamlLabel) + "\n"
	}
	text = strings.TrimSuffix(text, " ") + "\n"
	for _, name := range keys(table) {
		text += yamlBlock(name, table[name], indent+2)
	}
	return text
}
