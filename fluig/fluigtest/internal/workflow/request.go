package workflow

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// Auto is the assignee of steps that no person performs.
const Auto = "System:Auto"

// Status is the state of a request, numbered as on SOAP.
type Status int

// The states of a request.
const (
	Open Status = iota
	Canceled
	Finalized
)

func (s Status) String() string { return [...]string{"OPEN", "CANCELED", "FINALIZED"}[s] }

// TaskStatus is the state of a task, numbered as on SOAP.
type TaskStatus int

// The states of a task.
const (
	TaskOpen TaskStatus = iota
	TaskPendingConsensus
	TaskCompleted
	TaskTransferred
	TaskCanceled
)

func (s TaskStatus) String() string {
	return [...]string{"NOT_COMPLETED", "PENDING_CONSENSUS", "COMPLETED", "TRANSFERRED", "CANCELED"}[s]
}

// Period is when something ran and when it was due. Unset times are zero.
type Period struct {
	Start    time.Time
	End      time.Time `json:",omitzero"`
	Warning  time.Time `json:",omitzero"`
	Deadline time.Time `json:",omitzero"`
}

// SLA is ON_TIME, WARNING or EXPIRED, judged at the end of the period or else now.
func (p Period) SLA(now time.Time) string {
	if !p.End.IsZero() {
		now = p.End
	}
	switch {
	case !p.Deadline.IsZero() && now.After(p.Deadline):
		return "EXPIRED"
	case !p.Warning.IsZero() && now.After(p.Warning):
		return "WARNING"
	}
	return "ON_TIME"
}

// Request is one run of a process.
type Request struct {
	Period
	Number      int
	ProcessID   string
	Version     int
	Status      Status
	Requester   string
	FormID      int
	CardID      int
	Activities  []*Activity        // by movement
	Attachments []Attachment       `json:",omitempty"`
	Failure     *Failure           `json:",omitempty"`
	Parent      int                `json:",omitempty"` // the request whose subprocess this is
	Notes       []Note             `json:",omitempty"`
	AdHocTasks  []script.AdHocTask `json:",omitempty"` // recorded, and never run
}

// Activity is one stay of a request in a state.
type Activity struct {
	Period
	Movement int
	Previous int // movement that led here
	Thread   int
	Version  int // differs from the request's before a conversion
	State    int
	Tasks    []Task
	Stuck    bool `json:",omitempty"` // a service task that ran but could not leave; the server never tries it again

	Attempts int       `json:",omitempty"` // failed ones, of a service task
	Tried    time.Time `json:",omitzero"`  // the last attempt, or the last try of a condition
	Failed   bool      `json:",omitempty"` // it left through its error event
	Child    int       `json:",omitempty"` // the request that a subprocess waits for
}

// Task is an activity in the hands of one assignee. The open ones come last; only a joint activity has several.
type Task struct {
	Assignee    string
	Status      TaskStatus
	Start       time.Time
	End         time.Time `json:",omitzero"`
	CompletedBy string    `json:",omitempty"`
	Target      int       `json:",omitempty"` // state that it was sent to
	Chosen      []string  `json:",omitempty"`
	Observation string    `json:",omitempty"`
	IsGuess     bool      `json:"-"` // the engine picked the assignee among several, as [Move.Guess] asks
}

// Note is a comment on a step, in HTML.
type Note struct {
	ID, State, Thread, Movement int
	User, Text                  string
	At                          time.Time
}

// Attachment ties a document to a request.
type Attachment struct {
	Sequence   int
	DocumentID int
	Movement   int
	User       string
	Date       time.Time
	MainForm   bool
}

// Failure is the last error of a service task.
type Failure struct {
	State   int
	Message string
	At      time.Time
}

// File is an attachment on its way in.
type File struct {
	Name    string
	Content []byte
}

// Active tells whether the request is still in this activity.
func (a *Activity) Active() bool { return a.End.IsZero() }

// Current returns the newest task, or nil in forks, joins and events, which have none.
func (a *Activity) Current() *Task {
	if len(a.Tasks) == 0 {
		return nil
	}
	return &a.Tasks[len(a.Tasks)-1]
}

func (a *Activity) close(status TaskStatus, by string, now time.Time) {
	a.End = now
	for i := range a.Tasks {
		switch task := &a.Tasks[i]; {
		case task == a.Current():
			task.Status, task.CompletedBy, task.End = status, by, now
		case task.Status == TaskOpen:
			task.Status, task.End = TaskCanceled, now
		case task.Status == TaskPendingConsensus:
			task.Status = status
		}
	}
}

// Holders lists who has an open task in the activity.
func (a *Activity) Holders() (codes []string) {
	for _, task := range a.Tasks {
		if task.Status == TaskOpen {
			codes = append(codes, task.Assignee)
		}
	}
	return codes
}

// IsWith tells whether a user or a pool has an open task in the activity.
func (a *Activity) IsWith(assignee string) bool { return slices.Contains(a.Holders(), assignee) }

// turnTo makes the open task of a user the current one.
func (a *Activity) turnTo(user string) {
	if i := slices.IndexFunc(a.Tasks, func(t Task) bool { return t.Status == TaskOpen && t.Assignee == user }); i >= 0 {
		a.Tasks[i], *a.Current() = *a.Current(), a.Tasks[i]
	}
}

// Current returns the activities that the request is in. Each has an open task.
func (r *Request) Current() []*Activity {
	var active []*Activity
	for _, a := range r.Activities {
		if a.Active() {
			active = append(active, a)
		}
	}
	return active
}

// InThread returns the current activity of a thread, or nil.
func (r *Request) InThread(thread int) *Activity {
	for _, a := range r.Current() {
		if a.Thread == thread {
			return a
		}
	}
	return nil
}

func (r *Request) uses(version int) bool {
	return slices.ContainsFunc(r.Activities, func(a *Activity) bool { return a.Version == version })
}

// Clone returns a copy that can change without touching the original.
func (r *Request) Clone() *Request {
	clone := *r
	clone.Attachments, clone.Notes = slices.Clone(r.Attachments), slices.Clone(r.Notes)
	clone.Activities = make([]*Activity, len(r.Activities))
	for i, a := range r.Activities {
		activity := *a
		activity.Tasks = slices.Clone(a.Tasks)
		clone.Activities[i] = &activity
	}
	return &clone
}

// Position returns the index of the first request whose number is at least the given one.
func (s *Store) Position(number int) (int, bool) {
	return slices.BinarySearchFunc(s.Requests, number, func(r *Request, n int) int { return cmp.Compare(r.Number, n) })
}

// Request finds a request by number.
func (s *Store) Request(number int) (*Request, error) {
	if i, ok := s.Position(number); ok {
		return s.Requests[i], nil
	}
	return nil, refuse(http.StatusNotFound, "BPMWorkflowProcessNotFoundException", "Solicitação %d não encontrada.", number)
}

// Put stores a new or changed request.
func (s *Store) Put(r *Request) {
	last, revision, deferred := s.LastNumber, s.Revision, s.Deferred
	s.journal.Note(func() { s.LastNumber, s.Revision, s.Deferred = last, revision, deferred })
	if i, ok := s.Position(r.Number); ok {
		before := s.Requests[i]
		s.Requests[i] = r
		s.journal.Note(func() { s.Requests[i] = before })
	} else {
		s.Requests = slices.Insert(s.Requests, i, r)
		s.journal.Note(func() { s.Requests = slices.Delete(s.Requests, i, i+1) })
	}
	s.LastNumber = max(s.LastNumber, r.Number)
	s.Revision++
}

// VersionOf returns a version that a request runs or ran on. Such versions cannot be deleted.
func (s *Store) VersionOf(r *Request, number int) *Version {
	version, _ := s.Processes[r.ProcessID].Version(number)
	return version
}

// StateOf returns the state in which an activity ran.
func (s *Store) StateOf(r *Request, a *Activity) *procxml.State {
	return s.VersionOf(r, a.Version).Model().State(a.State)
}

// LinksTaken returns the links of a model that the request has followed, from its start.
func (r *Request) LinksTaken(model *procxml.Model) (taken []procxml.Link) {
	for _, a := range r.Activities {
		if a.Previous == 0 {
			continue
		}
		previous := r.Activities[a.Previous-1]
		from := previous.State
		if event := model.ErrorEvent(from); previous.Failed && event != nil {
			from = event.Sequence
		}
		for _, link := range model.Links {
			if link.From == from && link.To == a.State {
				taken = append(taken, link)
			}
		}
	}
	return taken
}

// SplitPool takes apart an assignee such as Pool:Group:IT.
func SplitPool(assignee string) (kind, id string, ok bool) {
	rest, ok := strings.CutPrefix(assignee, "Pool:")
	if !ok {
		return "", "", false
	}
	return strings.Cut(rest, ":")
}
