package output

import (
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
)

// Rows is a table that is printed as it streams.
type Rows struct {
	// Columns is valid once All has yielded a row or has ended.
	Columns func() []string
	// All yields cells by position, each valid JSON or nil for null. A row and
	// its bytes are valid only until the next. An error ends the sequence.
	All iter.Seq2[[]jsontext.Value, error]
	// Summary, if set, is called after the last row for more members of the JSON
	// form. Its "total" replaces the count of rows.
	Summary func() map[string]any
}

// RowWriter prints one table a row at a time.
type RowWriter interface {
	// WriteRow takes cells as [Rows] yields them, and keeps none of them.
	WriteRow(row []jsontext.Value) error
	// Close completes the table. It does not close the destination.
	Close() error
	// Abort ends a table that failed, without making it look complete.
	Abort()
}

// NewRowWriter starts a table in any format. For several tables in one XLSX
// file, use [NewWorkbook].
func NewRowWriter(w io.Writer, columns []string, opts Options) (RowWriter, error) {
	if opts.JQ != "" || opts.JQEach != "" {
		return nil, fluig.Errorf(fluig.ErrInvalid, "--jq cannot filter this output: write JSON Lines and pipe them to jq")
	}
	w, opts, err := opts.prepare(w)
	if err != nil {
		return nil, err
	}
	return newRowWriter(w, columns, nil, opts)
}

func newRowWriter(w io.Writer, columns []string, summary func() map[string]any, opts Options) (RowWriter, error) {
	switch opts.Format {
	case Table:
		return newTableWriter(w, columns, opts), nil
	case CSV:
		if opts.Typed {
			return newTypedCSV(w, columns, opts), nil
		}
		return newCSVWriter(w, columns, opts), nil
	case JSONL:
		return newLinesWriter(w, columns), nil
	case XLSX:
		return newSheetWriter(w, columns, opts)
	default:
	}
	return newJSONWriter(w, columns, summary), nil
}

// choose returns the table with only the columns named, if any are.
func (r *Rows) choose(names []string) *Rows {
	if names == nil {
		return r
	}
	var places []int
	find := func() (err error) {
		if places == nil {
			places, err = findColumns(r.Columns(), names)
		}
		return err
	}
	columns := func() []string { return at(r.Columns(), places) }
	return &Rows{Columns: columns, Summary: r.Summary, All: func(yield func([]jsontext.Value, error) bool) {
		var cells []jsontext.Value
		for row, err := range r.All {
			if cells = cells[:0]; err == nil {
				err = find()
			}
			for _, place := range places {
				cells = append(cells, cellAt(row, place))
			}
			if !yield(cells, err) || err != nil {
				return
			}
		}
		if err := find(); err != nil && len(r.Columns()) > 0 { // an empty answer may name no column
			yield(nil, err)
		}
	}}
}

// objects yields each row as a JSON object.
func (r *Rows) objects() iter.Seq2[jsontext.Value, error] {
	return func(yield func(jsontext.Value, error) bool) {
		names := newMemberNames(r.Columns())
		var doc []byte
		for row, err := range r.All {
			if doc = names.appendObject(doc[:0], row); !yield(doc, err) {
				return
			}
		}
	}
}

// write prints nothing until the first row, or the end, has shown that the source works.
func (r *Rows) write(w io.Writer, opts Options) error {
	var (
		out   RowWriter
		width int
	)
	start := func() (err error) {
		columns := r.Columns()
		if _, err := findColumns(columns, opts.KeepText); err != nil && len(columns) > 0 {
			return err
		}
		width = len(columns)
		started, err := newRowWriter(w, columns, r.Summary, opts)
		if err == nil {
			out = started
		}
		return err
	}
	for row, err := range r.All {
		if err == nil && out == nil {
			err = start()
		}
		if err == nil && len(row) > width {
			err = fmt.Errorf("a row has %d cells for %d columns", len(row), width)
		}
		if err == nil {
			err = out.WriteRow(row)
		}
		if err != nil {
			if out != nil {
				out.Abort()
			}
			return err
		}
	}
	if out == nil {
		if err := start(); err != nil {
			return err
		}
	}
	return out.Close()
}

// batch gathers whole rows into few large writes.
type batch struct {
	w   io.Writer
	buf []byte
}

const batchSize = 256 << 10

func (b *batch) endRow() error {
	if len(b.buf) < batchSize {
		return nil
	}
	return b.flush()
}

func (b *batch) flush() error {
	if len(b.buf) == 0 {
		return nil
	}
	_, err := b.w.Write(b.buf)
	b.buf = b.buf[:0]
	return err
}

func (b *batch) Close() error { return b.flush() }

func (b *batch) Abort() { _ = b.flush() } // the caller has the error that matters
