package company

import (
	_ "embed"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

//go:embed scripts/prelude.js
var preludeSource string

var prelude = sync.OnceValue(func() *goja.Program { return goja.MustCompile(preludeName, preludeSource, false) })

// maxDatasetDepth stops datasets that call each other without end.
const maxDatasetDepth = 16

// prepareScript defines the globals that every server script has.
func prepareScript(sc *script) {
	sc.set("__host", kit.Object{
		"getDataset": sc.getDataset,
		"lookup":     sc.lookupDatasource,
		"service":    sc.server.registeredService,
		"callRM":     sc.callRM,
	})
	if _, err := sc.vm.RunProgram(prelude()); err != nil {
		panic(err)
	}
}

// Queries and results cross between Go and the prelude as JSON.
type scriptQuery struct {
	Fields, Order []string
	Constraints   []tabular.Constraint
}

type scriptResult struct {
	Columns []string
	Rows    [][]any
}

// getDataset is DatasetFactory.getDataset. It returns null for a missing dataset.
func (sc *script) getDataset(id, query string) (string, error) {
	if sc.depth >= maxDatasetDepth {
		return "", errors.New("datasets call each other too deeply")
	}
	var in scriptQuery
	if err := json.Unmarshal([]byte(query), &in); err != nil {
		return "", err
	}
	result, err := sc.server.RunDataset(id, tabular.Query{User: sc.user.Code, Fields: in.Fields, Constraints: in.Constraints, Order: in.Order}, sc)
	if result == nil {
		return "null", err
	}
	out, err := json.Marshal(scriptResult{result.Columns, result.Rows})
	return string(out), err
}

// callWithJSON loads a source, calls a function of the prelude, and decodes its answer.
func (sc *script) callWithJSON(id, source, function string, in, out any) error {
	argument, err := json.Marshal(in)
	if err != nil {
		return err
	}
	if err := sc.load(id, source); err != nil {
		return err
	}
	answer, err := sc.call(function, string(argument))
	if failed, ok := errors.AsType[*ScriptError](err); ok && failed.Script == function {
		failed.Script = id
	}
	if err != nil {
		return err
	}
	dec := json.NewDecoder(strings.NewReader(answer.String()))
	dec.UseNumber()
	return dec.Decode(out)
}

func (sc *script) runDataset(id, source string, q tabular.Query) (*tabular.Result, error) {
	var out *scriptResult
	if err := sc.callWithJSON(id, source, "__createDataset", scriptQuery{q.Fields, q.Order, q.Constraints}, &out); err != nil || out == nil {
		return nil, err
	}
	return &tabular.Result{Columns: out.Columns, Rows: out.Rows}, nil
}

// DeclaredStructure returns nil when the script has no defineStructure.
func (sc *script) DeclaredStructure(id, source string) (fields []kit.Object, err error) {
	err = sc.callWithJSON(id, source, "__defineStructure", nil, &fields)
	return fields, err
}

// TryDataset runs a source that is not stored.
func (s *Company) TryDataset(source string, q tabular.Query) (*tabular.Result, []string, error) {
	sc := s.NewScript(s.UserByCode(q.User))
	result, err := sc.runDataset("script", source, q)
	return result, *sc.logs, err
}
