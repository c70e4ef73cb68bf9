package fluigtest

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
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
	Event   string // the function that the server called
	// Kind is "thrown", "crash" or "syntax" for a fault of the script. It is "unsupported" for something that the
	// stand-in lacks, "no-stub" for a call to another system, and "limit" for too much time or memory.
	Kind string
}

func (e *ScriptError) Error() string {
	return (&script.Error{Message: e.Message, Position: script.Position{File: e.Script, Line: e.Line}}).Error()
}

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
	var trial Trial
	scratch.Scripts.Hooks.Log = func(line script.LogLine) {
		const maxLines = 10000 // a loop that logs must not fill the memory
		if len(trial.Log) < maxLines {
			trial.Log = append(trial.Log, line.Level+" "+line.Text)
		}
	}
	result, err := scratch.Scripts.RunSource(script.Source{File: "script", Code: source}, tabular.Query{
		User: store.AdminCode, Fields: fields, Order: order,
		Constraints: kit.Map(constraints, func(k Constraint) tabular.Constraint { return tabular.Constraint(k) }),
	})
	if failed, ok := errors.AsType[*script.Error](err); ok {
		return trial, &ScriptError{Script: failed.File, Line: failed.Line, Message: failed.Message, Event: failed.Event, Kind: string(failed.Kind)}
	}
	if result == nil {
		return trial, &ScriptError{Script: "script", Message: "createDataset returned no dataset", Event: "createDataset", Kind: string(script.Crash)}
	}
	trial.Columns = result.Columns
	for _, row := range result.Rows {
		trial.Rows = append(trial.Rows, kit.Map(row, func(cell any) any {
			switch cell.(type) {
			case int, int64, float64:
				return json.Number(tabular.CellText(cell))
			}
			return cell
		}))
	}
	return trial, nil
}
