// Package workflow is the stand-in's process engine: versions, requests, and the rules that move them.
// It knows nothing of HTTP, and its callers do the locking.
package workflow

import (
	"fmt"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// Store is everything that the engine keeps. It survives a round trip through JSON.
type Store struct {
	Processes  map[string]*Process
	Requests   []*Request // by number
	LastNumber int
	LastNote   int   `json:",omitempty"`
	Deferred   []int // requests that wait for one of the server's jobs
	HasOrphans bool  // a process was deleted, which can leave tasks behind
	Revision   int   // grows whenever a request changes

	journal kit.Journal
}

// Host is the rest of the server, as the engine sees it. Users are named by code.
type Host interface {
	Now() time.Time
	// Begin opens a transaction over cards and documents.
	Begin() (end func(keep bool))
	Hooks() script.Hooks

	ActiveUsers() []string
	IsActive(user string) bool
	GroupsOf(user string) []string
	// Members lists the active users of a "Group" or a "Role", and tells whether it exists.
	Members(kind, id string) ([]string, bool)

	Card(id int) map[string]string
	// CreateCard returns 0 when there is no such form.
	CreateCard(formID int, values map[string]string, user string) int
	ReplaceCard(id int, values map[string]string, newVersion bool)
	FileName(documentID int) string
	AddFile(file File, user string) (documentID int)

	// Form returns nil when there is no such form.
	Form(id int) *script.Form
	// CardVersion returns 0 when there is no such card.
	CardVersion(id int) int
	// Scripts returns the scope that the scripts of one transaction share.
	Scripts(request script.Request, sources []script.Source) Scripts
	// Resolve runs a custom mechanism and returns the users that it lists.
	Resolve(request script.Request, mechanism, requester string) ([]string, error)
}

// Scripts is a [script.Runtime]. Its errors are a [*script.Error].
type Scripts interface {
	Call(event string, args ...any) (any, error)
	Holds(condition script.Source) (bool, error)
}

// Engine runs the processes of a store.
type Engine struct {
	*Store
	Host    Host
	Company int
	Voyager bool // Fluig 2.0
	Prompt  bool // a deferred service task does not wait for its first attempt

	depth int // of requests that start other requests
}

// Refusal is the error for a call that the server turns down.
type Refusal struct {
	Status  int    // on REST
	Code    string // the Java exception; without one, REST answers the message in braces
	Message string
	Cause   error // the script's error, if a script refused
	State   int   // the gateway or task that could not be passed, if no script is the cause
}

// The codes of the refusals that are faults of a diagram.
const (
	NoBranch   = "BPMNoConditionSatisfiedException"
	NoAssignee = "BPMNoAssigneeException"
)

func (r *Refusal) Error() string { return r.Message }
func (r *Refusal) Unwrap() error { return r.Cause }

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
