// Package script runs Fluig's server scripts. Each global has a file and a line in the table of globals.go.
// Scripts reach the rest of the server only through [Host], [Request] and [Hooks].
package script

import (
	"context"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// Host is the server, as any script sees it. Users are named by code.
type Host interface {
	Now() time.Time
	User(code string) (User, bool)

	DatasetIDs() []string
	// Dataset reports false for a dataset that is missing or inactive.
	Dataset(id string) (Dataset, bool)
	// Datasource returns nil for an unknown name, such as jdbc/AppDS.
	Datasource(name string) Datasource
	// Service returns nil when no SOAP service has that name.
	Service(name string) *Service

	Document(id int) (Document, bool)
	// SaveDocument publishes a document, or with an ID moves one to its Parent.
	SaveDocument(doc Document) (Document, error)
	DeleteDocument(id int)
	EditCard(id int, values map[string]string) error

	Log(level, text string)
	// LogFile returns server.log.
	LogFile() []byte
}

// User is an account.
type User struct {
	ID                                      int
	Code, Login, FirstName, LastName, Email string
	Active, Admin                           bool
	Groups, Roles                           []string
}

// Dataset has a Source, or is Native.
type Dataset struct {
	Source string
	Native *tabular.Native
}

// Datasource opens a database, which the caller closes.
type Datasource func(context.Context) (*tabular.Database, error)

// Service is a SOAP service whose classes the stand-in has.
type Service struct {
	Locator string // the class that gives its port
	// Call takes an empty login to mean the credentials of the service's record.
	Call func(operation, login, password string, args []string) (string, error)
}

// Document is a folder, a file or an attachment.
type Document struct {
	ID, Version, Parent   int
	Type, Name, Publisher string
	Created               time.Time
	Content               []byte
}

// Request is the move that a process script is part of. The engine implements it.
// A number names this request or any other.
type Request interface {
	Context() Context
	// Card returns the card that the move will save, or the stored one of another request. It is nil when there is none yet.
	Card(number int) *Card
	Property(name string) (string, bool)

	Attachments() []int
	Attach(documentID int)
	Comment(number, thread int, user, text string) error
	SetDueDate(number, thread int, due time.Time) error
	AddWorkTime(from time.Time, d time.Duration) time.Time

	ActiveStates() []int
	Thread(number, state int) int
	Destinations(number, thread int) []State
	Parent(number int) int
	Children(number int) []int

	// StartRequest opens another request, and returns its number and the state that it reached.
	StartRequest(start Start) (number, state int, err error)
	Decide(state int, users []string)
	Transfer(thread int, users []string, comment string) error
	AddAdHocTasks(tasks []AdHocTask)
	SetReplacement(user string)
}

// Context is what getValue tells of a move.
type Context struct {
	Process                        string
	Version, Number                int
	State, NextState, CurrentState int // CurrentState is that of the task being created
	Thread, Movement               int
	CardID, FormID                 int

	User, Replacement, Comment string

	Completing, AsManager, Transfer, Taking bool
}

// State is a state that a task may be sent to.
type State struct {
	Sequence          int
	Name, Description string
}

// Start is a call of hAPI.startProcess.
type Start struct {
	Process, Comment    string
	Target              int
	Assignees           []string
	Fields              map[string]string
	Complete, AsManager bool
}

// AdHocTask is an item of hAPI.createAdHocTasks.
type AdHocTask struct{ Subject, Name, Responsible, DueDate string }
