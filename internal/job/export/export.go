// Package export turns requests and cards into flat tables for spreadsheets and BI tools.
//
// A table's columns are known only after its last row, because forms change from
// version to version. So rows wait in temporary files, and are written at the end.
package export

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

const (
	batchSize   = 1000
	idsPerQuery = 100
	idsShown    = 10
)

// Options says what to read besides the main table.
type Options struct {
	Children    bool
	History     bool // of requests
	EachCard    bool // never read child rows through the form's dataset
	Concurrency int  // cards read at a time; 0 means 1
	MaxRows     int  // of one table, as [Target.MaxRows] gives; 0 means no limit
	// From is where the last run ended. With it, the export gets a cursor for the next.
	From     *Cursor
	Progress func(done int)
}

// Export holds the tables that were read. It must be closed.
type Export struct {
	opts     Options
	key      string // the column that joins the tables
	main     *table
	history  *table // nil unless asked for
	children map[string]*table
	next     *Cursor
	warnings []string
	gaps     map[string][]int // what is lacking, and from which requests or cards
}

func newExport(opts Options, name string, columns ...string) *Export {
	return &Export{
		opts: opts, key: columns[0], main: newTable(name, opts.MaxRows, columns...),
		children: map[string]*table{}, gaps: map[string][]int{},
	}
}

// Close removes the temporary files.
func (e *Export) Close() {
	for _, t := range e.tables() {
		t.spool.Close()
	}
}

func (e *Export) tables() []*table {
	tables := []*table{e.main}
	if e.history != nil {
		tables = append(tables, e.history)
	}
	for _, name := range slices.Sorted(maps.Keys(e.children)) {
		tables = append(tables, e.children[name])
	}
	return tables
}

func (e *Export) child(name string) *table {
	if e.children[name] == nil {
		e.children[name] = newTable(cmp.Or(name, "rows"), e.opts.MaxRows, e.key, "rowId")
	}
	return e.children[name]
}

func (e *Export) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(e.warnings, warning) {
		e.warnings = append(e.warnings, warning)
	}
}

func (e *Export) noteGap(what string, id int) { e.gaps[what] = append(e.gaps[what], id) }

func (e *Export) allWarnings() []string {
	warnings := slices.Clone(e.warnings)
	for _, what := range slices.Sorted(maps.Keys(e.gaps)) {
		ids := e.gaps[what]
		list := strings.ReplaceAll(strings.Trim(fmt.Sprint(ids[:min(len(ids), idsShown)]), "[]"), " ", ", ")
		if len(ids) > idsShown {
			list += fmt.Sprintf(" and %d more", len(ids)-idsShown)
		}
		warnings = append(warnings, what+": "+list)
	}
	return warnings
}

// finish returns e, unless reading it failed.
func (e *Export) finish(err error) (*Export, error) {
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// inBatches hands items to add, a batch at a time.
func inBatches[T any](items iter.Seq2[T, error], progress func(int), add func([]T) error) error {
	batch, done := make([]T, 0, batchSize), 0
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		err := add(batch)
		if done, batch = done+len(batch), batch[:0]; progress != nil {
			progress(done)
		}
		return err
	}
	for item, err := range items {
		if batch = append(batch, item); err == nil && len(batch) == batchSize {
			err = flush()
		}
		if err != nil {
			return err
		}
	}
	return flush()
}
