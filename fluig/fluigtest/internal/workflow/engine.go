// Package workflow is the stand-in's process engine: versions, requests, and the rules that move them.
// It knows nothing of HTTP, and its callers do the locking.
package workflow

import (
	"fmt"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

// Store is everything that the engine keeps. It survives a round trip through JSON.
type Store struct {
	Processes  map[string]*Process
	Requests   []*Request // by number
	LastNumber int
	Deferred   []int // requests that wait for a deferred service task
	HasOrphans bool  // a process was deleted, which can leave tasks behind
	Revision   int   // grows whenever a request changes
}

// Host is the rest of the server, as the engine sees it. Users are named by code.
type Host interface {
	Now() time.Time
	ActiveUsers() []string
	// Members lists the active users of a "Group" or a "Role", and tells whether it exists.
	Members(kind, id string) ([]string, bool)

	Card(id int) map[string]string
	// CreateCard returns 0 when there is no such form.
	CreateCard(formID int, values map[string]string, user string) int
	ReplaceCard(id int, values map[string]string)
	AddFile(file File, user string) (documentID int)

	// The methods below run JavaScript. The text of their errors is what was thrown.

	// Event loads the scripts and calls the function of one of them.
	Event(scope Scope, scripts []procxml.Script, name string, args []any) error
	// Holds evaluates a gateway's expression.
	Holds(scope Scope, expression string) (bool, error)
	// Resolve runs a custom mechanism and returns the users that it lists.
	Resolve(scope Scope, mechanism string) ([]string, error)
}

// Scope is what a script sees of the request.
type Scope struct {
	HAPI   map[string]any
	Values map[string]any // of getValue
}

// Engine runs the processes of a store.
type Engine struct {
	*Store
	Host    Host
	Company int
	Voyager bool // Fluig 2.0
}

// Refusal is the error for a call that the server turns down.
type Refusal struct {
	Status  int    // on REST
	Code    string // the Java exception; empty when a script threw
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refuse(status int, code, format string, args ...any) error {
	return &Refusal{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// ChoiceNeeded is the error for a move whose next task has several candidates.
type ChoiceNeeded struct {
	State      int
	StateName  string
	Candidates []string
}

func (c *ChoiceNeeded) Error() string {
	return "É necessário selecionar o responsável pela atividade " + c.StateName + "."
}
