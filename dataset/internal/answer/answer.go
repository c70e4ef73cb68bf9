// Package answer decodes the result of a dataset run as it streams.
//
// It reads {"columns":[...],"values":[{...}]}, bare or inside "content", with
// members in any order. Every byte is checked, and a row costs no allocation.
package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// Sink receives an answer. An error from either method ends the decoding and is returned as it is.
type Sink interface {
	// Columns is called once, before any row, with no name repeated.
	Columns(names []string) error
	// Row gets a cell for each column, nil for null or absent. They are valid only during the call.
	Row(cells []jsontext.Value) error
}

// Summary is what an answer held besides its rows.
type Summary struct {
	Found   bool           // it held a table, perhaps of no rows
	Null    bool           // it said there is no table: null values or an empty content
	Message jsontext.Value // its "message", unless null
	Strays  []string       // members of rows that no column names
}

type decoder struct {
	window
	sink    Sink
	summary Summary
	rows    *rowScanner // nil until the columns are known
	early   *spool      // values that came before their columns
	keys    []string    // the members seen in those
}

// Decode reads r to its end. A stream that stops early gives [io.ErrUnexpectedEOF].
func Decode(r io.Reader, sink Sink) (Summary, error) {
	d := &decoder{window: window{r: r}, sink: sink}
	defer func() {
		if d.early != nil {
			d.early.close()
		}
	}()
	err := d.decode()
	if d.rows != nil {
		d.summary.Strays = d.rows.strays
	}
	return d.summary, err
}

func (d *decoder) decode() error {
	if !d.enter('{') {
		return d.refuseValue()
	}
	if err := d.members(true); err != nil {
		return err
	}
	if err := d.end(); err != nil {
		return err
	}
	switch {
	case d.early != nil:
		return d.replay()
	case d.summary.Null && d.rows != nil && len(d.rows.columns) > 0 && !d.summary.Found:
		return d.announce() // null values under real columns are no rows
	}
	return nil
}

// refuseValue reports a value of the wrong kind, or why there is none.
func (d *decoder) refuseValue() error {
	if _, err := d.peek(); errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	return d.malformed()
}

func (d *decoder) members(outermost bool) error {
	for first := true; ; first = false {
		more, err := d.more('}', first)
		if err != nil || !more {
			d.summary.Null = d.summary.Null || first && !outermost
			return err
		}
		name, err := d.name()
		if err != nil {
			return err
		}
		switch {
		case name == "content" && outermost && d.enter('{'):
			err = d.members(false)
		case name == "values" && d.enter('['):
			err = d.values()
		default:
			err = d.member(name)
		}
		if err != nil {
			return err
		}
	}
}

func (d *decoder) member(name string) error {
	value, err := d.value()
	switch {
	case err != nil:
		return err
	case value[0] == 'n':
		d.summary.Null = d.summary.Null || name == "values"
	case name == "message":
		d.summary.Message = jsontext.Value(value).Clone()
	case name == "values":
		return d.malformed()
	case name == "columns":
		var columns []string
		if d.rows != nil || json.Unmarshal(value, &columns) != nil {
			return fmt.Errorf("%w: its columns are not one list of names", ErrMalformed)
		}
		d.rows = newRowScanner(columns)
	}
	return nil
}

func (d *decoder) announce() error {
	d.summary.Found, d.summary.Null = true, false
	return d.sink.Columns(d.rows.columns)
}

// values reads the array of rows, whose bracket has been consumed.
func (d *decoder) values() error {
	if d.summary.Found || d.early != nil {
		return fmt.Errorf("%w: it has two lists of values", ErrMalformed)
	}
	if d.rows == nil || len(d.rows.columns) == 0 {
		return d.holdBack()
	}
	if err := d.announce(); err != nil {
		return err
	}
	return d.deliver(&d.window)
}

func (d *decoder) deliver(w *window) error {
	return w.eachRow(d.rows, func([]byte) error { return d.sink.Row(d.rows.cells) })
}

// holdBack keeps rows whose columns are not known yet.
func (d *decoder) holdBack() error {
	d.early = &spool{}
	probe := newRowScanner(nil)
	err := d.eachRow(probe, d.early.write)
	d.keys = probe.strays
	if err != nil {
		return err
	}
	return d.early.write([]byte{']'})
}

func (d *decoder) replay() error {
	if d.rows == nil && len(d.keys) == 0 {
		d.summary.Null = true
		return nil
	}
	if d.rows == nil || len(d.rows.columns) == 0 {
		d.rows = newRowScanner(d.keys)
	}
	if err := d.announce(); err != nil {
		return err
	}
	return d.deliver(&window{r: d.early.reader()})
}

// eachRow scans the rest of an array, passing on each row's text with its leading comma.
func (w *window) eachRow(rows *rowScanner, visit func(text []byte) error) error {
	first, more := true, true
	item := func(b []byte, i int) int {
		if i, more = scanSeparator(b, i, ']', first); !more {
			return i
		}
		return rows.scan(b, i)
	}
	for ; ; first = false {
		text, err := w.scan(item)
		if err != nil && rows.unreadable != "" {
			return fmt.Errorf("column %q has a value that cannot be read, such as a control character or a byte that is not UTF-8: %w", rows.unreadable, err)
		}
		if err != nil || !more {
			return err
		}
		if err := visit(text); err != nil {
			return err
		}
	}
}
