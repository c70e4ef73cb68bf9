package catalog

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio/check"
)

// tryDataset runs a local script on the stand-in and shows just what the script returned.
func tryDataset(c *op.Call, in datasetRunInput) (*output.Rows, error) {
	if c.Env != "demo" {
		return nil, fluig.Errorf(fluig.ErrInvalid, "--file needs --env demo: a real server runs only scripts that are saved").
			WithHint("to run it on %s, first use %s", c.Env, hint.Command("dataset save"))
	}
	trial, err := runTrial(c, in)
	for _, line := range trial.Log {
		c.Notef("%s", line)
	}
	if script, ok := errors.AsType[*fluigtest.ScriptError](err); ok {
		if script.Script == "script" { // rather than a saved dataset that it called
			script.Script = in.File
		}
		return nil, fluig.Errorf(fluig.ErrInvalid, "%w", script)
	}
	if err != nil {
		return nil, err
	}
	if in.MaxRows > 0 {
		trial.Rows = trial.Rows[:min(len(trial.Rows), in.MaxRows)]
	}
	return trialRows(trial), nil
}

func runTrial(c *op.Call, in datasetRunInput) (fluigtest.Trial, error) {
	source, err := c.ReadText(in.File)
	if err != nil {
		return fluigtest.Trial{}, err
	}
	// The stand-in's engine accepts more than Fluig's. It reports syntax errors itself.
	for _, f := range check.Script(check.Dataset, "trial", in.File, source, check.ES5) {
		if f.Rule != "syntax" {
			c.Notef("warning: %s:%d: %s", in.File, f.Line, f.Message)
		}
	}
	server, err := c.StandIn()
	if err != nil {
		return fluigtest.Trial{}, err
	}
	q := in.query()
	all, err := q.AllConstraints()
	if err != nil {
		return fluigtest.Trial{}, err
	}
	var constraints []fluigtest.Constraint
	for _, k := range all {
		constraints = append(constraints, fluigtest.Constraint{Field: k.Field, Initial: k.Initial, Final: k.Final, Type: string(k.Type), Like: k.Like})
	}
	var order []string
	if q.Descending {
		order = []string{q.Order + ";desc"}
	} else if q.Order != "" {
		order = []string{q.Order}
	}
	return server.TryDataset(source, q.Fields, constraints, order...)
}

func trialRows(trial fluigtest.Trial) *output.Rows {
	all := func(yield func([]jsontext.Value, error) bool) {
		for _, values := range trial.Rows {
			row := make([]jsontext.Value, len(values))
			for i, value := range values {
				if text, ok := value.(string); ok {
					row[i] = output.Text(text)
				} else if value != nil { // a number or a boolean
					row[i] = fmt.Append(nil, value)
				}
			}
			if !yield(row, nil) {
				return
			}
		}
	}
	return &output.Rows{Columns: func() []string { return trial.Columns }, All: all}
}
