package output

import (
	"bytes"
	"cmp"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// member is a member of an object or, without a name, an item of an array.
type member struct {
	name  string
	value jsontext.Value
}

// parts yields what a valid object or array holds, in order and without copying. An array's items have no name.
func parts(doc jsontext.Value) iter.Seq2[[]byte, jsontext.Value] {
	return func(yield func([]byte, jsontext.Value) bool) {
		if len(doc) == 0 || doc[0] != '{' && doc[0] != '[' {
			return
		}
		for value, rest := cutValue(doc[1:]); len(value) > 0; value, rest = cutValue(rest) {
			var name []byte
			if doc[0] == '{' {
				name = plainText(value)
				value, rest = cutValue(rest)
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

// cutValue returns the next value of valid JSON, or nothing at a closing bracket.
func cutValue(doc []byte) (value jsontext.Value, rest []byte) {
	for len(doc) > 0 && (doc[0] <= ' ' || doc[0] == ',' || doc[0] == ':') {
		doc = doc[1:]
	}
	for i, depth := 0, 0; i < len(doc); i++ {
		switch b := doc[i]; {
		case b == '"':
			for i++; doc[i] != '"'; i++ {
				if doc[i] == '\\' {
					i++
				}
			}
		case b == '{' || b == '[':
			depth++
		case depth == 0 && (b == '}' || b == ']' || b == ',' || b <= ' '):
			return doc[:i], doc[i:]
		case b == '}' || b == ']':
			depth--
		default:
			continue
		}
		if depth == 0 {
			return doc[:i+1], doc[i+1:]
		}
	}
	return doc, nil
}

// children is [parts] as a slice.
func children(doc jsontext.Value) (members []member) {
	for name, value := range parts(doc) {
		members = append(members, member{string(name), value})
	}
	return members
}

// lookup returns the value at a dotted path, or nil. A name may itself hold dots.
func lookup(doc jsontext.Value, path string) jsontext.Value {
	if doc.Kind() != '{' {
		return nil
	}
	for _, m := range children(doc) {
		if m.name == path {
			return m.value
		}
		if rest, ok := strings.CutPrefix(path, m.name+"."); ok {
			if value := lookup(m.value, rest); value != nil {
				return value
			}
		}
	}
	return nil
}

// flatten appends every member of doc, those of nested objects under dotted names.
func flatten(dst []member, path string, doc jsontext.Value) []member {
	if doc.Kind() != '{' {
		return append(dst, member{cmp.Or(path, valueColumn), doc})
	}
	if path != "" {
		path += "."
	}
	for _, m := range children(doc) {
		dst = flatten(dst, path+m.name, m.value)
	}
	return dst
}

// pick returns the members of doc at paths, or all of them when it has none of those.
func pick(doc jsontext.Value, paths []string) []member {
	var record []member
	for _, path := range paths {
		if value := lookup(doc, path); value != nil {
			record = append(record, member{path, value})
		}
	}
	if record == nil {
		return flatten(nil, "", doc)
	}
	return record
}

// writeRecord prints a result that is not a list.
func writeRecord(w io.Writer, doc jsontext.Value, opts Options) error {
	record := flatten(nil, "", doc)
	if opts.Format == Table && opts.List == "" && opts.Chosen == nil { // with a List, Columns describes rows that this result lacks
		record = pick(doc, opts.Columns)
	}
	names, row := make([]string, len(record)), make([]jsontext.Value, len(record))
	for i, m := range record {
		names[i], row[i] = m.name, m.value
	}
	if opts.Chosen != nil {
		places, err := findColumns(names, opts.Chosen)
		if err != nil {
			return err
		}
		record, names, row = at(record, places), at(names, places), at(row, places)
		doc = newMemberNames(names).appendObject(nil, row)
	}
	switch {
	case opts.Format == JSON || opts.Format == JSONL:
		return writeJSON(w, bytes.Clone(doc), opts.Format == JSON)
	case opts.Format != Table:
		rows := Rows{Columns: func() []string { return names }, All: func(yield func([]jsontext.Value, error) bool) { yield(row, nil) }}
		return rows.write(w, opts)
	case doc.Kind() != '{':
		_, err := io.WriteString(w, strings.TrimSuffix(Clean(TextOf(doc)), "\n")+"\n")
		return err
	}
	return writePairs(w, record)
}
