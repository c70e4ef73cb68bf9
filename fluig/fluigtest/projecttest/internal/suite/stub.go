package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// stubs hands the calls of scripts to the stubs of the test.
func (f *file) stubs() script.Hooks {
	return script.Hooks{
		Dataset: func(c script.DatasetCall) (*tabular.Result, error) {
			return ask[*tabular.Result](f, "dataset", kit.Object{"id": c.ID, "where": c.Query.Where(), "fields": c.Query.Fields})
		},
		REST: func(c script.RESTCall) (script.RESTAnswer, error) {
			return ask[script.RESTAnswer](f, "rest", kit.Object{"service": c.Service, "method": c.Method, "endpoint": c.Endpoint, "headers": c.Headers, "body": c.Body})
		},
		SOAP: func(c script.SOAPCall) (any, error) {
			return ask[any](f, "soap", kit.Object{"service": c.Service, "operation": c.Operation, "args": c.Args})
		},
		SQL: func(c script.SQLCall) (script.SQLAnswer, error) {
			return ask[script.SQLAnswer](f, "sql", kit.Object{"datasource": c.Datasource, "sql": c.SQL, "args": c.Args})
		},
		Process: func(c script.ProcessCall) (map[string]string, error) {
			return ask[map[string]string](f, "process", kit.Object{"id": c.ID, "fields": c.Fields})
		},
	}
}

// ask returns a stub's answer. What the stub throws reaches the script, unless it is a mistake of the test.
func ask[A any](f *file, kind string, call kit.Object) (answer A, _ error) {
	question, err := json.Marshal(call)
	if err != nil {
		return answer, err
	}
	result, err := f.call("answer", kind, string(question))
	if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		var failure Result
		failure.read(thrown.Value())
		if failure.Expected != "" {
			f.stop = fmt.Errorf("in a stub, expected %s and got %s", failure.Expected, failure.Got)
		} else if strings.HasPrefix(failure.Message, "TypeError") || strings.HasPrefix(failure.Message, "ReferenceError") {
			f.stop = fmt.Errorf("the %s stub failed: %s", kind, failure.Message)
		}
		return answer, errors.New(strings.TrimPrefix(failure.Message, "the test threw "))
	}
	switch {
	case err != nil:
		return answer, err
	case goja.IsUndefined(result):
		return answer, script.ErrNoStub
	}
	return answer, json.Unmarshal([]byte(result.String()), &answer)
}

// stubFor writes the stub that would answer a call.
func stubFor(call any) string {
	quote := func(text string) string {
		quoted, _ := json.Marshal(text) // text always encodes
		return string(quoted)
	}
	switch c := call.(type) {
	case script.DatasetCall:
		cells := kit.Map(c.Query.Fields, func(name string) string { return quote(name) + `: ""` })
		return fmt.Sprintf("stub.dataset(%s, [{%s}]);", quote(c.ID), cmp.Or(strings.Join(cells, ", "), `column: "value"`))
	case script.RESTCall:
		address, _, _ := strings.Cut(c.Endpoint, "?")
		return fmt.Sprintf("stub.rest(%s, {status: 200, body: {}});", quote(cmp.Or(c.Service, address)))
	case script.SOAPCall:
		return fmt.Sprintf(`stub.soap(%s, %s, "");`, quote(c.Service), quote(c.Operation))
	case script.SQLCall:
		words := strings.Fields(c.SQL)
		return fmt.Sprintf(`stub.sql(%s, [{column: "value"}]);`, quote(strings.Join(words[:min(len(words), 8)], " ")))
	case script.ProcessCall:
		return fmt.Sprintf("stub.process(%s);", quote(c.ID))
	}
	return "stub.anything();"
}
