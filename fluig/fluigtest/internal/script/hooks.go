package script

import (
	"errors"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// Hooks let a test answer for other systems, and watch its scripts. Any may be nil.
// They run inside the script, under the server's lock, so they must not call the server.
//
// The first five return [ErrNoStub] to leave a call to the stand-in. If it cannot answer either, the script ends
// with an [Error] of kind [NoStub]. Any other error reaches the script as a Java exception.
type Hooks struct {
	Dataset func(DatasetCall) (*tabular.Result, error)
	REST    func(RESTCall) (RESTAnswer, error)
	// SOAP answers with data of the kind that JSON holds, or with [Anything]. A map gets a getter for each key.
	SOAP func(SOAPCall) (any, error)
	SQL  func(SQLCall) (SQLAnswer, error)
	// Process takes the place of a process that another one starts. It ends at once, with the fields that it returns.
	Process func(ProcessCall) (map[string]string, error)

	// Enter sees each event that the server calls, but not what that event calls.
	Enter func(Position)
	// Field sees each field that a script or a gateway's rule reads.
	Field func(name string)
	Mail  func(Mail)
	Log   func(LogLine)
	// Error sees every failure once, also one that the server or a calling script then swallows.
	Error func(*Error)
}

// ErrNoStub is how a hook declines a call.
var ErrNoStub = errors.New("no stub")

// DatasetCall is a run of a dataset.
type DatasetCall struct {
	ID     string
	Query  tabular.Query
	Exists bool // the stand-in has that dataset
}

// RESTCall is a call through getAuthorizeClientService, or with an empty Service through java.net.URL.
type RESTCall struct {
	Service, Method string
	Endpoint        string // path and query, or the whole URL
	Headers         map[string]string
	Body            string
}

// RESTAnswer is an HTTP answer. A Status of 0 is 200.
type RESTAnswer struct {
	Status int
	Body   string
}

// SOAPCall is a call to an operation of a registered service.
type SOAPCall struct {
	Service, Operation string
	Args               []any // data of the kind that JSON holds; a generated object is a map
	Exists             bool  // the stand-in has that service
}

// SQLCall is a statement sent through JDBC.
type SQLCall struct {
	Datasource string // such as jdbc/AppDS
	SQL        string
	Args       []any
}

// ProcessCall is the start of a subprocess, or a call of hAPI.startProcess.
type ProcessCall struct {
	ID     string
	Fields map[string]string
	Exists bool // the stand-in has that process
}

// SQLAnswer holds the rows of a query, or the count of a write.
type SQLAnswer struct {
	tabular.Result
	Affected int
}

// Mail is a message that a script sent. It has a Template and Params, or a Body.
type Mail struct {
	From                    string
	To                      []string
	Subject, Body, Template string
	Params                  map[string]string
}

// LogLine is a call of log or console.
type LogLine struct {
	Level, Text string // the level is in upper case
	Position
}

// missingStub ends a script whose call nobody answered.
type missingStub struct {
	what string
	call any
}

func (m missingStub) Error() string { return m.what + " needs a stub" }
func (missingStub) IsFatal() bool   { return true }

// ask calls a hook, if there is one.
func ask[C, A any](hook func(C) (A, error), call C) (answer A, answered bool, err error) {
	if hook == nil {
		return answer, false, nil
	}
	if answer, err = hook(call); errors.Is(err, ErrNoStub) {
		return answer, false, nil
	}
	return answer, true, err
}
