package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"

	"github.com/go-fluig/go-fluig/fluig"
)

// largeJQInput is the size of JSON from which --jq needs over 100 MiB.
const largeJQInput = 16 << 20

// filter is a compiled jq expression.
type filter struct {
	flag string
	code *gojq.Code
}

func (o Options) filter() (f filter, err error) {
	expr := o.JQ
	if f.flag = "--jq"; o.JQEach != "" {
		f.flag, expr = "--jq-each", o.JQEach
	}
	query, err := gojq.Parse(expr)
	if err == nil {
		f.code, err = gojq.Compile(query)
	}
	if err != nil {
		return f, fluig.Errorf(fluig.ErrInvalid, "bad %s expression: %w", f.flag, err)
	}
	return f, nil
}

// run yields the results for each input in turn. An error, or jq's halt, ends them.
func (f filter) run(inputs iter.Seq2[any, error]) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		for input, err := range inputs {
			if err != nil {
				yield(nil, err)
				return
			}
			results := f.code.Run(input)
			for result, ok := results.Next(); ok; result, ok = results.Next() {
				if halt, ok := result.(*gojq.HaltError); ok && halt.Value() == nil && halt.ExitCode() == 0 {
					return
				}
				if err, failed := result.(error); failed {
					yield(nil, fluig.Errorf(fluig.ErrInvalid, "%s: %w", f.flag, err))
					return
				}
				if !yield(result, nil) {
					return
				}
			}
		}
	}
}

func writeJQ(w io.Writer, result any, opts Options) error {
	f, err := opts.filter()
	if err != nil {
		return err
	}
	doc := watchedBuffer{note: opts.note}
	if err := Write(&doc, result, Options{Format: JSON, List: opts.List, Chosen: opts.Chosen}); err != nil {
		return err
	}
	input := func(yield func(any, error) bool) { yield(decode(doc.data), nil) }
	return writeResults(w, f.run(input), opts.Terminal && opts.Format != JSONL)
}

// watchedBuffer holds the input of --jq, and points to --jq-each as soon as that is large.
type watchedBuffer struct {
	data []byte
	note func(string)
}

func (b *watchedBuffer) Write(p []byte) (int, error) {
	if len(b.data) < largeJQInput && len(b.data)+len(p) >= largeJQInput {
		b.note("--jq holds this whole result in memory; --jq-each filters one row at a time, as in --jq-each .id")
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

// writeEach prints the results of --jq-each: as --jq does, or as the rows of a format that was asked for.
func writeEach(w io.Writer, result any, opts Options, asRows bool) error {
	f, err := opts.filter()
	if err != nil {
		return err
	}
	results := f.run(eachRow(result, opts.List))
	if !asRows {
		return writeResults(w, results, false)
	}
	opts.Columns, opts.Spare = nil, nil
	return list{open: true, items: func(yield func(jsontext.Value, error) bool) {
		for result, err := range results {
			var doc []byte
			if err == nil {
				doc, err = gojq.Marshal(result)
			}
			if !yield(doc, err) {
				return
			}
		}
	}}.write(w, opts)
}

// eachRow yields the rows that JSON Lines would print.
func eachRow(result any, name string) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		if rows, ok := result.(*Rows); ok {
			rows.decoded()(yield)
			return
		}
		rows, record, err := rowsOf(result, name)
		if err != nil || record != nil {
			yield(decode(record), err)
			return
		}
		for item, err := range rows.items {
			if !yield(decode(item), err) {
				return
			}
		}
	}
}

func (r *Rows) decoded() iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		var columns []string
		object := map[string]any{} // jq changes no input, and each result is printed before the next row
		for row, err := range r.All {
			if err == nil && columns == nil {
				columns = r.Columns()
			}
			for i, name := range columns {
				object[name] = decode(cellAt(row, i))
			}
			if !yield(object, err) {
				return
			}
		}
	}
}

// decode returns valid JSON as jq's plain values, with exact numbers.
func decode(doc jsontext.Value) any {
	switch doc.Kind() {
	case '{':
		object := map[string]any{}
		for name, value := range parts(doc) {
			object[string(name)] = decode(value)
		}
		return object
	case '[':
		items := []any{}
		for _, item := range parts(doc) {
			items = append(items, decode(item))
		}
		return items
	case '"':
		return string(plainText(bytes.TrimSpace(doc)))
	case '0':
		return json.Number(bytes.TrimSpace(doc))
	case 't', 'f':
		return doc.Kind() == 't'
	default:
		return nil
	}
}

// writeResults prints a text as it is and anything else as JSON, each on its own line.
func writeResults(w io.Writer, results iter.Seq2[any, error], indent bool) error {
	out := batch{w: w}
	for result, err := range results {
		if err == nil {
			err = errors.Join(out.appendResult(result, indent), out.endRow())
		}
		if err != nil {
			out.Abort()
			return err
		}
	}
	return out.Close()
}

func (b *batch) appendResult(result any, indent bool) error {
	if text, ok := result.(string); ok {
		b.buf = append(append(b.buf, text...), '\n')
		return nil
	}
	doc, err := gojq.Marshal(result)
	if err != nil {
		return err
	}
	buf := bytes.NewBuffer(b.buf)
	err = writeJSON(buf, doc, indent)
	b.buf = buf.Bytes()
	return err
}
