package fluigtest

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/dop251/goja"
)

//go:embed scripts/prelude.js
var preludeSource string

var prelude = sync.OnceValue(func() *goja.Program { return goja.MustCompile(preludeName, preludeSource, false) })

// maxDatasetDepth stops datasets that call each other without end.
const maxDatasetDepth = 16

// prepareScript defines the globals that every server script has.
func prepareScript(sc *script) {
	sc.set("__host", object{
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
	Constraints   []Constraint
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
	result, err := sc.server.runDataset(id, datasetQuery{sc.user, in.Fields, in.Constraints, in.Order}, sc)
	if result == nil {
		return "null", err
	}
	out, err := json.Marshal(scriptResult{result.columns, result.rows})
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

func (sc *script) runDataset(id, source string, q datasetQuery) (*resultSet, error) {
	var out *scriptResult
	if err := sc.callWithJSON(id, source, "__createDataset", scriptQuery{q.fields, q.order, q.constraints}, &out); err != nil || out == nil {
		return nil, err
	}
	return &resultSet{out.Columns, out.Rows}, nil
}

// declaredStructure returns nil when the script has no defineStructure.
func (sc *script) declaredStructure(id, source string) (fields []object, err error) {
	err = sc.callWithJSON(id, source, "__defineStructure", nil, &fields)
	return fields, err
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
	scratch := unseeded([]Option{func(c *config) { *c = s.cfg }})
	scratch.sessions = sessions{}
	var data []byte
	var copyErr error
	err := s.transact(func() { data, copyErr = json.Marshal(s.state) })
	if err := cmp.Or(err, copyErr, json.Unmarshal(data, &scratch.state)); err != nil {
		return Trial{}, err
	}
	const name = "script"
	sc := scratch.newScript(scratch.userByLogin(Login))
	result, err := sc.runDataset(name, source, datasetQuery{sc.user, fields, constraints, order})
	if result == nil {
		return Trial{Log: *sc.logs}, cmp.Or(err, error(&ScriptError{Script: name, Message: "createDataset returned no dataset"}))
	}
	return Trial{result.columns, result.rows, *sc.logs}, nil
}
