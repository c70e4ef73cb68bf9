package output

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// member is a member of an object or, without a name, an item of an array.
type member struct {
	name  string
	value jsontext.Value
}

// children returns what a valid object or array holds, in order.
func children(doc jsontext.Value) []member {
	dec := jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := dec.ReadToken(); err != nil {
		return nil
	}
	var members []member
	for {
		var m member
		value, err := dec.ReadValue()
		if err == nil && doc.Kind() == '{' {
			m.name = text(value)
			value, err = dec.ReadValue()
		}
		if err != nil { // the closing bracket is not a value
			return members
		}
		m.value = value.Clone()
		members = append(members, m)
	}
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
		return append(dst, member{cmp.Or(path, "value"), doc})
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

// listOf returns the rows of doc, if it has any place for them.
func listOf(doc jsontext.Value, name string) (items []member, ok bool) {
	if list := lookup(doc, name); list != nil {
		doc = list
	}
	switch doc.Kind() {
	case '[':
		return children(doc), true
	case 'n':
		return nil, true
	}
	return nil, false
}

// writeDocument prints a marshalled result in a format that has rows.
func writeDocument(w io.Writer, doc jsontext.Value, opts Options) error {
	items, isList := listOf(doc, opts.List)
	if !isList {
		if opts.Format == Table {
			return writeRecord(w, doc, opts)
		}
		items = []member{{value: doc}}
	}
	if opts.Format != JSONL {
		return tabulate(items, opts).write(w, opts)
	}
	out := batch{w: w}
	for _, item := range items {
		out.buf = append(append(out.buf, item.value...), '\n')
	}
	return out.Close()
}

func writeRecord(w io.Writer, doc jsontext.Value, opts Options) error {
	switch {
	case doc.Kind() != '{':
		_, err := io.WriteString(w, strings.TrimSuffix(Clean(text(doc)), "\n")+"\n")
		return err
	case opts.List != "": // Columns describes the rows of a list that this result lacks
		return writePairs(w, flatten(nil, "", doc))
	}
	return writePairs(w, pick(doc, opts.Columns))
}

// tabulate lays items out under the union of their members, in order of appearance.
func tabulate(items []member, opts Options) *Rows {
	var columns, shown []string
	if opts.Format == Table || len(items) == 0 {
		shown = opts.Columns
		columns = slices.Clone(shown)
	}
	position := map[string]int{}
	for i, name := range columns {
		position[name] = i
	}
	rows := make([][]jsontext.Value, len(items))
	for i, item := range items {
		row := make([]jsontext.Value, len(columns))
		for _, m := range pick(item.value, shown) {
			if _, known := position[m.name]; !known {
				position[m.name] = len(columns)
				columns, row = append(columns, m.name), append(row, nil)
			}
			row[position[m.name]] = m.value
		}
		rows[i] = row
	}
	return &Rows{
		Columns: func() []string { return columns },
		All: func(yield func([]jsontext.Value, error) bool) {
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
		},
	}
}
