package fluigtest

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// User is an account to add. Its login is its code, and its password is [Password].
type User struct {
	Code          string
	Groups, Roles []string // created if they are missing
}

// AddUser creates a user, unless the code is taken, and adds it to the groups and roles.
func (s *Server) AddUser(u User) {
	s.control(func() {
		s.company.EnsureUser(u.Code)
		for _, id := range u.Groups {
			s.company.Join("Group", id, u.Code)
		}
		for _, id := range u.Roles {
			s.company.Join("Role", id, u.Code)
		}
	})
}

// Advance moves the server's clock forward, and runs the service tasks, retries, timers and deadlines on the way.
// The error says why any request is now stuck.
func (s *Server) Advance(d time.Duration) (err error) {
	s.control(func() { err = errors.Join(s.company.Advance(max(d, 0))...) })
	return err
}

// stubFirst puts an answer before the earlier ones. It runs inside a script, so it must not call the server.
func stubFirst[C, A any](s *Server, hook *func(C) (A, error), accepts func(C) bool, answer func(C) (A, error)) {
	s.control(func() {
		earlier := *hook
		*hook = func(call C) (none A, _ error) {
			if accepts(call) {
				return answer(call)
			} else if earlier != nil {
				return earlier(call)
			}
			return none, script.ErrNoStub
		}
	})
}

func tableOf(rows []map[string]any) (result tabular.Result) {
	for _, row := range rows {
		result.Columns = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(result.Columns, maps.Keys(row)))))
	}
	for _, row := range rows {
		result.Rows = append(result.Rows, kit.Map(result.Columns, func(name string) any { return row[name] }))
	}
	return result
}

// StubDataset answers for a dataset. answer gets the first value of each constraint, by field.
//
// The function of any stub runs inside the calling script, so it must not call the server. Its error is thrown there.
func (s *Server) StubDataset(id string, answer func(where map[string]string) (rows []map[string]any, _ error)) {
	stubFirst(s, &s.company.Scripts.Hooks.Dataset, func(c script.DatasetCall) bool { return c.ID == id }, func(c script.DatasetCall) (*tabular.Result, error) {
		rows, err := answer(c.Query.Where())
		return new(tableOf(rows)), err
	})
}

// StubREST answers for a registered REST service.
func (s *Server) StubREST(service string, answer func(method, endpoint, body string) (status int, result string)) {
	stubFirst(s, &s.company.Scripts.Hooks.REST, func(c script.RESTCall) bool { return c.Service == service }, func(c script.RESTCall) (a script.RESTAnswer, _ error) {
		a.Status, a.Body = answer(c.Method, c.Endpoint, c.Body)
		return a, nil
	})
}

// StubSOAP answers for a registered SOAP service. Values are of the kinds that JSON holds; a map stands for a generated object.
func (s *Server) StubSOAP(service string, answer func(operation string, args []any) (any, error)) {
	stubFirst(s, &s.company.Scripts.Hooks.SOAP, func(c script.SOAPCall) bool { return c.Service == service }, func(c script.SOAPCall) (any, error) {
		return answer(c.Operation, c.Args)
	})
}

// StubSQL answers for the statements that hold a text, in any letter case. For a write, each row counts as one that changed.
func (s *Server) StubSQL(part string, answer func(sql string, args []any) (rows []map[string]any, _ error)) {
	stubFirst(s, &s.company.Scripts.Hooks.SQL, func(c script.SQLCall) bool { return kit.HasText(c.SQL, part) }, func(c script.SQLCall) (script.SQLAnswer, error) {
		rows, err := answer(c.SQL, c.Args)
		return script.SQLAnswer{Result: tableOf(rows), Affected: len(rows)}, err
	})
}

// Mail is a message that a script sent. It has a Template and Params, or a Body.
type Mail struct {
	From                    string
	To                      []string
	Subject, Body, Template string
	Params                  map[string]string
}

// OnMail shows each message that a script sends. Like a stub, see must not call the server.
func (s *Server) OnMail(see func(Mail)) {
	s.control(func() { s.company.Scripts.Hooks.Mail = func(m script.Mail) { see(Mail(m)) } })
}
