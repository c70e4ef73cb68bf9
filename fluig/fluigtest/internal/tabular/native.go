// Package tabular holds rows and columns: the results of datasets, their filters, and SQL over copies of them.
package tabular

import (
	"slices"
	"strings"
	"time"
)

// Dataset types.
const (
	DatasetBuiltin   = "BUILTIN"
	DatasetGenerated = "GENERATED"
	DatasetCustom    = "CUSTOM"
)

// Result is what a dataset returns. Cells are strings, numbers, booleans, a [Date] or nil.
type Result struct {
	Columns []string
	Rows    [][]any
	// Filler is what a script reads in a column that is not there. Only an invented result has one.
	Filler any
}

// Constraint narrows a dataset run.
type Constraint struct {
	Field, Initial, Final string
	Type                  string // MUST (the default), SHOULD or MUST_NOT
	Like                  bool
}

// Query is one run of a dataset.
type Query struct {
	User        string // code
	Fields      []string
	Constraints []Constraint
	Order       []string // "name" or "name;desc"
}

// Value returns the initial value of the first constraint on a field.
func (q Query) Value(field string) (string, bool) {
	for _, c := range q.Constraints {
		if strings.EqualFold(c.Field, field) {
			return c.Initial, true
		}
	}
	return "", false
}

// Allows returns a test of a cell against the MUST constraints on its field. With it, a large dataset need not build every row.
func (q Query) Allows(field string) func(cell any) bool {
	var tests []func(any) bool
	for _, c := range q.Constraints {
		if c.Field == field && (c.Type == "" || c.Type == ConstraintMust) {
			tests = append(tests, c.matcher())
		}
	}
	return func(cell any) bool {
		return !slices.ContainsFunc(tests, func(test func(any) bool) bool { return !test(cell) })
	}
}

// Where returns the initial value of the constraints, by field.
func (q Query) Where() map[string]string {
	where := map[string]string{}
	for _, c := range slices.Backward(q.Constraints) {
		where[c.Field] = c.Initial
	}
	return where
}

// Native is a dataset computed in Go: a built-in one, or that of a form.
// The server applies fields, constraints, sqlLimit and order to its rows.
type Native struct {
	ID          string
	Description string
	FormID      int      // set for a form's dataset, which is GENERATED
	Special     []string // constraints that rows interprets itself, such as tablename
	Phantom     bool     // no match gives one row of empty strings
	Rows        func(q Query) Result
}

// Date is a cell of a built-in dataset. Clients get it as milliseconds since 1970, and scripts as a Java date.
type Date int64

// DateOf is nil for the zero time.
func DateOf(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return Date(t.UnixMilli())
}

// Time is in the server's zone.
func (d Date) Time() time.Time { return time.UnixMilli(int64(d)).In(time.FixedZone("BRT", -3*60*60)) }
