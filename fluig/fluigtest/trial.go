package fluigtest

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// Constraint narrows a dataset run.
type Constraint struct {
	Field, Initial, Final string
	Type                  string // MUST (the default), SHOULD or MUST_NOT
	Like                  bool
}

// ScriptError is a script that did not compile, threw, or ran for too long.
type ScriptError struct {
	Script  string // dataset or event
	Line    int    // from 1; 0 when unknown
	Message string // for a throw, the value thrown
}

func (e *ScriptError) Error() string { return (*company.ScriptError)(e).Error() }

// Trial is what a script did in [Server.TryDataset].
type Trial struct {
	Columns []string
	Rows    [][]any  // cells are string, json.Number, bool or nil
	Log     []string // such as "INFO started"
}

// TryDataset runs a dataset script as the administrator, without saving it. What
// the script writes to a database or to RM is discarded. A failure of the script
// is a [*ScriptError], and comes with the log up to that point.
func (s *Server) TryDataset(source string, fields []string, constraints []Constraint, order ...string) (Trial, error) {
	scratch := company.New(s.company.Config)
	var data []byte
	var copyErr error
	err := s.transact(func() { data, copyErr = json.Marshal(s.company.State) })
	if err := cmp.Or(err, copyErr, json.Unmarshal(data, &scratch.State)); err != nil {
		return Trial{}, err
	}
	result, log, err := scratch.TryDataset(source, tabular.Query{User: store.AdminCode, Fields: fields, Order: order,
		Constraints: kit.Map(constraints, func(k Constraint) tabular.Constraint { return tabular.Constraint(k) })})
	if failed, ok := errors.AsType[*company.ScriptError](err); ok {
		return Trial{Log: log}, (*ScriptError)(failed)
	}
	if result == nil {
		return Trial{Log: log}, cmp.Or(err, error(&ScriptError{Script: "script", Message: "createDataset returned no dataset"}))
	}
	return Trial{result.Columns, result.Rows, log}, nil
}
