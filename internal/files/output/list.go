package output

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Streamer is a result whose items may be fetched while they are printed. Its own list is then
// empty, and its other members are read after the last item.
type Streamer interface {
	// Stream returns nil if the result holds its items.
	Stream() *Stream
}

// Stream is the items of a [Streamer].
type Stream struct {
	Items iter.Seq2[any, error] // an error ends the sequence
	Row   reflect.Type          // of a row; it declares the columns
	Flat  func(item any) any    // makes the row of an item, if that is not the item itself
	// Open says that a row may have more members than its type declares. The columns
	// are then known only at the end, so the rows of a table wait in a temporary file.
	Open bool
}

// list is any sequence of JSON values that are printed as rows.
type list struct {
	items iter.Seq2[jsontext.Value, error] // each is valid only until the next
	row   reflect.Type                     // nil if unknown
	open  bool                             // as in Stream
	held  bool                             // items can be read twice
	whole any                              // the result around the items; nil if there is none
}

func streamOf(result any) *Stream {
	if streamer, ok := result.(Streamer); ok {
		return streamer.Stream()
	}
	return nil
}

func (s *Stream) list(whole any, flat bool) list {
	return list{row: s.Row, open: s.Open, whole: whole, items: func(yield func(jsontext.Value, error) bool) {
		var doc bytes.Buffer
		encoder := json.NewEncoder(&doc)
		encoder.SetEscapeHTML(false)
		for item, err := range s.Items {
			if doc.Reset(); err == nil && flat && s.Flat != nil {
				item = s.Flat(item)
			}
			if err == nil {
				err = encoder.Encode(item)
			}
			if !yield(bytes.TrimSpace(doc.Bytes()), err) || err != nil {
				return
			}
		}
	}}
}

// rowsOf returns the rows of a result, or its JSON if it has no place for rows.
func rowsOf(result any, name string) (rows list, record jsontext.Value, err error) {
	if stream := streamOf(result); stream != nil {
		return stream.list(result, true), nil, nil
	}
	flat := result
	if nested, ok := result.(Flattener); ok {
		flat = nested.Flat()
	}
	var doc jsontext.Value
	if doc, err = Marshal(flat); err != nil {
		return rows, nil, err
	}
	items := doc
	if member := lookup(doc, name); member != nil {
		items = member
	}
	if kind := items.Kind(); kind != '[' && kind != 'n' {
		return rows, doc, nil
	}
	return list{row: rowType(reflect.ValueOf(flat), name), open: true, held: true, whole: result, items: func(yield func(jsontext.Value, error) bool) {
		for _, item := range parts(items) {
			if !yield(item, nil) {
				return
			}
		}
	}}, nil, nil
}

// Wrapper is a result that adds members to another, whose type then declares the columns.
type Wrapper interface{ Wrapped() any }

// rowType finds the type of the items in a slice, or in the member of a result that has that name.
func rowType(v reflect.Value, name string) reflect.Type {
	v = concrete(v)
	if v.IsValid() && v.CanInterface() {
		if wrapper, ok := v.Interface().(Wrapper); ok {
			return rowType(reflect.ValueOf(wrapper.Wrapped()), name)
		}
	}
	switch v.Kind() {
	case reflect.Slice:
		if encodesItself(v.Type()) {
			return nil
		}
		if v.Len() > 0 && concrete(v.Index(0)).IsValid() && v.CanInterface() {
			first := concrete(v.Index(0))
			if wrapper, ok := first.Interface().(Wrapper); ok {
				return reflect.TypeOf(wrapper.Wrapped())
			}
			return first.Type()
		}
		return v.Type().Elem()
	case reflect.Map:
		if v.Type().Key() == reflect.TypeFor[string]() {
			return rowType(v.MapIndex(reflect.ValueOf(name)), name)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if own, ok := jsonName(field); ok && (own == name || own == "") {
				if found := rowType(value, name); found != nil {
					return found
				}
			}
		}
	default:
	}
	return nil
}

func concrete(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}

func (l list) write(w io.Writer, opts Options) error {
	switch {
	case opts.Format != JSON && opts.Format != JSONL:
		return l.writeTable(w, opts)
	case opts.Chosen != nil:
		return l.withLayout(opts, func(l list, columns *layout) error {
			columns.keepsLists = true
			l.items = l.rows(columns).objects()
			opts.Chosen = nil
			return l.write(w, opts)
		})
	case opts.Format == JSON:
		return l.writeJSON(w, opts.List)
	}
	out := batch{w: w}
	for item, err := range l.items {
		if err == nil {
			out.buf = append(append(out.buf, item...), '\n')
			err = out.endRow()
		}
		if err != nil {
			out.Abort()
			return err
		}
	}
	return out.Close()
}

// writeJSON indents as if the result had been encoded whole. After a failure, what it printed is not valid JSON.
func (l list) writeJSON(w io.Writer, name string) error {
	out, margin := bytes.NewBufferString("["), ""
	if l.whole != nil && name != "" {
		out, margin = bytes.NewBufferString("{\n  "+string(Text(name))+": ["), "  "
	}
	before, end, itemMargin := "\n", "]", margin+"  "
	for item, err := range l.items {
		if err == nil {
			out.WriteString(before)
			out.WriteString(itemMargin)
			err = json.Indent(out, item, itemMargin, "  ")
		}
		if before = ",\n"; err == nil && out.Len() >= batchSize {
			_, err = out.WriteTo(w)
		}
		if err != nil {
			return err
		}
	}
	if before != "\n" {
		end = "\n" + margin + end
	}
	if out.WriteString(end); margin != "" {
		whole, err := Marshal(l.whole)
		if err != nil {
			return err
		}
		for _, m := range children(whole) {
			if m.name != name && m.name != "" {
				out.WriteString(",\n  " + string(Text(m.name)) + ": ")
				_ = json.Indent(out, m.value, margin, "  ") // it was just encoded
			}
		}
		out.WriteString("\n}")
	}
	_, err := w.Write(append(out.Bytes(), '\n'))
	return err
}

func (l list) writeTable(w io.Writer, opts Options) error {
	if opts.ownColumns = opts.Columns; l.row != nil {
		declared := newLayout(opts.Columns...)
		declared.declare(l.row)
		opts.ownColumns = declared.columns
	}
	return l.withLayout(opts, func(l list, columns *layout) error {
		columns.keepsLists = opts.Format == Table
		return l.rows(columns).write(w, opts)
	})
}

// withLayout settles the columns to print, and calls use with them and the list to read.
func (l list) withLayout(opts Options, use func(list, *layout) error) error {
	all := newLayout()
	if l.row != nil {
		all.declare(l.row)
	}
	isShort := func() bool {
		return opts.Format == Table && opts.Chosen == nil &&
			slices.ContainsFunc(opts.Columns, func(name string) bool { _, known := all.index[name]; return known })
	}
	if l.open && !isShort() {
		var spool Spool
		defer spool.Close()
		path := make([]byte, 0, 256)
		for item, err := range l.items {
			if err == nil && !l.held {
				err = spool.WriteLine(item)
			}
			if err != nil {
				return err
			}
			all.learn(path, item, false)
		}
		if !l.held {
			l.items = spool.Lines()
		}
	}
	switch {
	case len(all.columns) == 0 && opts.Chosen != nil:
		return use(l, newLayout(opts.Chosen...))
	case len(all.columns) == 0 || isShort():
		return use(l, newLayout(opts.Columns...))
	case opts.Chosen == nil:
		return use(l, all)
	}
	places, err := findColumns(all.columns, opts.Chosen)
	if err != nil {
		return err
	}
	return use(l, newLayout(at(all.columns, places)...))
}

func (l list) rows(columns *layout) *Rows {
	return &Rows{Columns: func() []string { return columns.columns }, All: func(yield func([]jsontext.Value, error) bool) {
		row, path := make([]jsontext.Value, len(columns.columns)), make([]byte, 0, 256)
		for item, err := range l.items {
			if clear(row); err == nil {
				columns.fill(row, path, item)
			}
			if !yield(row, err) {
				return
			}
		}
	}}
}
