package fluigtest

import "strings"

// Dataset types.
const (
	datasetBuiltin   = "BUILTIN"
	datasetGenerated = "GENERATED"
	datasetCustom    = "CUSTOM"
)

// resultSet is what a dataset returns. Cells are strings, numbers, booleans or nil.
type resultSet struct {
	columns []string
	rows    [][]any
}

// Constraint narrows a dataset run.
type Constraint struct {
	Field, Initial, Final string
	Type                  string // MUST (the default), SHOULD or MUST_NOT
	Like                  bool
}

// datasetQuery is one run of a dataset.
type datasetQuery struct {
	user        *user
	fields      []string
	constraints []Constraint
	order       []string // "name" or "name;desc"
}

// value returns the initial value of the first constraint on a field.
func (q datasetQuery) value(field string) (string, bool) {
	for _, c := range q.constraints {
		if strings.EqualFold(c.Field, field) {
			return c.Initial, true
		}
	}
	return "", false
}

// nativeDataset is a dataset computed in Go: a built-in one, or that of a form.
// The server applies fields, constraints, sqlLimit and order to its rows.
type nativeDataset struct {
	id          string
	description string
	formID      int      // set for a form's dataset, which is GENERATED
	special     []string // constraints that rows interprets itself, such as tablename
	phantom     bool     // no match gives one row of empty strings
	rows        func(q datasetQuery) resultSet
}

// addNative registers a dataset that always exists.
func (s *Server) addNative(d nativeDataset) {
	s.addNatives(func() []nativeDataset { return []nativeDataset{d} })
}

// addNatives registers datasets that come and go with the state.
func (s *Server) addNatives(list func() []nativeDataset) { s.natives = append(s.natives, list) }
