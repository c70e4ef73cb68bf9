// Package conf edits JSON, TOML and YAML configuration by splicing bytes, so
// comments, order and unknown fields stay as their author left them.
package conf

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const bom = "\ufeff"

// Format is the syntax of a file.
type Format int

// The formats that agents use. JSON may hold comments and trailing commas.
const (
	JSON Format = iota
	TOML
	YAML
)

// syntax splices text that ends in a line break. The parent of each path exists.
type syntax interface {
	decode(text string) (Table, error)
	insert(text string, path []string, value any) (string, error)
	replace(text string, path []string, value any) (string, error)
	remove(text string, path []string) (string, error)
}

func (f Format) syntax() syntax {
	return [...]syntax{jsonSyntax{}, tomlSyntax{}, yamlSyntax{}}[f]
}

// Decode parses a document. A blank one is an empty table.
func (f Format) Decode(data []byte) (Table, error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("the text is not UTF-8; save it as UTF-8")
	}
	text := unframed(data)
	if strings.TrimSpace(text) == "" {
		return Table{}, nil
	}
	return f.syntax().decode(text)
}

// Set makes path hold value, or removes it when value is nil. It touches only
// the keys that differ, and fails unless the result reads back as intended.
func (f Format) Set(data []byte, path []string, value any) ([]byte, error) {
	before, err := f.Decode(data)
	if err != nil {
		return nil, err
	}
	if Equal(Get(before, path...), value) {
		return data, nil
	}
	text, err := f.patch(unframed(data), before, path, value)
	if err != nil {
		return nil, err
	}
	edited := framedLike(data, text)
	after, err := f.Decode(edited)
	if err != nil || !Equal(Get(after, path...), value) || !Equal(without(before, path), without(after, path)) {
		return nil, fmt.Errorf("%s is laid out in a way that cannot be edited safely; write it with one key on each line", dotted(path))
	}
	return edited, nil
}

// Prune removes the empty tables of path below its first keep keys, unless they hold a comment.
func (f Format) Prune(data []byte, path []string, keep int) []byte {
	for n := len(path); n > max(keep, 0); n-- {
		root, err := f.Decode(data)
		if err != nil || !isEmpty(Get(root, path[:n]...)) {
			break
		}
		if Depth(root, path) < n {
			continue
		}
		pruned, err := f.syntax().remove(unframed(data), path[:n])
		if err != nil || commentMarks(pruned) != commentMarks(string(data)) {
			break
		}
		data = framedLike(data, pruned)
	}
	return data
}

func (f Format) patch(text string, root Table, path []string, value any) (string, error) {
	depth := Depth(root, path)
	if depth < len(path) {
		if parent := Get(root, path[:depth]...); parent != nil && AsTable(parent) == nil {
			return "", fmt.Errorf("%s is not a table of settings; correct or remove it", dotted(path[:depth]))
		}
		return f.syntax().insert(text, path[:depth+1], nest(path[depth+1:], value))
	}
	if value == nil {
		return f.syntax().remove(text, path)
	}
	old, wanted := AsTable(Get(root, path...)), AsTable(value)
	if old == nil || wanted == nil {
		return f.syntax().replace(text, path, value)
	}
	// New keys come first, so that a table never vanishes half way.
	gone := slices.DeleteFunc(keys(old), func(key string) bool { _, stays := wanted[key]; return stays })
	for _, key := range append(keys(wanted), gone...) {
		if Equal(old[key], wanted[key]) {
			continue
		}
		var err error
		if text, err = f.patch(text, root, child(path, key), wanted[key]); err != nil {
			return "", err
		}
	}
	return text, nil
}

// HasBOM reports whether data starts with a byte order mark.
func HasBOM(data []byte) bool { return bytes.HasPrefix(data, []byte(bom)) }

// framedLike gives edited the byte order mark and last line of the original.
func framedLike(original []byte, edited string) []byte {
	text, hadBOM := strings.CutPrefix(string(original), bom)
	if text != "" && !strings.HasSuffix(text, "\n") {
		edited = strings.TrimSuffix(edited, lineEnd(text))
	}
	if hadBOM {
		edited = bom + edited
	}
	return []byte(edited)
}

func commentMarks(text string) int {
	return strings.Count(text, "#") + strings.Count(text, "//") + strings.Count(text, "/*")
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// unframed drops the byte order mark and ends the last line.
func unframed(data []byte) string {
	text := strings.TrimPrefix(string(data), bom)
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + lineEnd(text)
}

// splice replaces text[from:to] by insert, in the line ends of text.
func splice(text string, from, to int, insert string) string {
	return text[:from] + strings.ReplaceAll(insert, "\n", lineEnd(text)) + text[to:]
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func nextLine(text string, at int) int { return at + strings.IndexByte(text[at:], '\n') + 1 }

// indentAt returns the leading space of the line that holds at.
func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func dotted(path []string) string { return fmt.Sprintf("%q", strings.Join(path, ".")) }
