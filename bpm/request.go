package bpm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// RequestStatus says whether a request still runs.
type RequestStatus string

// The statuses of a request.
const (
	RequestOpen      RequestStatus = "OPEN"
	RequestCanceled  RequestStatus = "CANCELED"
	RequestFinalized RequestStatus = "FINALIZED"
)

// SLA says whether something is on time.
type SLA string

// The values of an SLA.
const (
	SLAOnTime  SLA = "ON_TIME"
	SLAWarning SLA = "WARNING"
	SLAExpired SLA = "EXPIRED"
)

// StateRef names a state of the version that a request runs on.
type StateRef struct {
	Sequence int    `json:"sequence"`
	Name     string `json:"stateName"`
	BPMNType string `json:"bpmnType,omitempty"`
}

// String gives the number and the name, as in "5 (Approve)".
func (s StateRef) String() string {
	if s.Name == "" {
		return fmt.Sprint(s.Sequence)
	}
	return fmt.Sprintf("%d (%s)", s.Sequence, s.Name)
}

// Request is one run of a process.
type Request struct {
	ID          int           `json:"processInstanceId"`
	ProcessID   string        `json:"processId"`
	Description string        `json:"processDescription"`
	Version     int           `json:"processVersion"`
	Status      RequestStatus `json:"status"`
	SLA         SLA           `json:"slaStatus"`
	Requester   User          `json:"requester"`
	Start       fluig.Time    `json:"startDate"`
	End         fluig.Time    `json:"endDate"`
	Deadline    fluig.Time    `json:"deadlineDate"`
	FormID      int           `json:"formId"`
	CardID      int           `json:"formRecordId"`
	ParentID    int           `json:"parentRequestId,omitempty"`
	// Steps are where it waits: several in parallel branches, none once it is closed.
	Steps []Step `json:"currentSteps"`
	// Fields are the form's, as REST gives them. Only [Service.Card] is known to include child rows.
	Fields map[string]string `json:"fields,omitempty"`
}

// Step is a place where a request waits, and who holds it there.
// A joint activity has one Step for each person who has not acted yet.
type Step struct {
	State    StateRef   `json:"state"`
	Movement int        `json:"movementSequence"` // counts the steps of the request; not a state number
	Thread   int        `json:"threadSequence"`   // 0 outside parallel branches
	Assignee User       `json:"assignee"`         // zero when the step has no task
	Since    fluig.Time `json:"startDate"`
	Deadline fluig.Time `json:"deadlineDate"`
	SLA      SLA        `json:"slaStatus"`
}

func (s Step) String() string {
	text := "state " + s.State.String()
	if s.Thread != 0 {
		text += fmt.Sprintf(" in thread %d", s.Thread)
	}
	if s.Assignee.Code != "" {
		text += " with " + s.Assignee.String()
	}
	return text
}

type requestAnswer struct {
	Request
	Activities, CurrentMovements []Activity
	FormFields                   formFields
	PeriodID                     string
}

type formFields []struct {
	Field string
	Value fluig.Text
}

func (f formFields) values() map[string]string {
	if len(f) == 0 {
		return nil
	}
	values := make(map[string]string, len(f))
	for _, field := range f {
		if field.Value != "" || !servertext.IsAnonymizationColumn(field.Field) {
			values[field.Field] = string(field.Value)
		}
	}
	return values
}

// request joins the answer with tasks of the same request, of any status.
func (a requestAnswer) request(tasks []Task) Request {
	r := a.Request
	r.Fields, r.Steps = a.FormFields.values(), []Step{}
	if r.Status != RequestOpen {
		return r
	}
	for _, t := range tasks {
		if t.Status == TaskOpen {
			r.Steps = append(r.Steps, Step{t.State, t.Movement, t.Thread, t.Assignee, t.Start, t.Deadline, t.SLA})
		}
	}
	// Fluig 2.0 can list a movement twice, and lists finished ones too.
	for _, m := range slices.Concat(a.Activities, a.CurrentMovements) {
		if m.Active && !slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Movement == m.Movement }) {
			r.Steps = append(r.Steps, Step{m.State, m.Movement, m.Thread, User{}, m.Start, m.Deadline, m.SLA})
		}
	}
	slices.SortStableFunc(r.Steps, func(a, b Step) int { return cmp.Compare(a.Movement, b.Movement) })
	return r
}

// Request returns one request with its current steps and form fields.
//
// Fluig API: GET /process-management/api/v2/requests/{id} and .../tasks
func (s *Service) Request(ctx context.Context, id int) (Request, error) {
	snap, err := s.snapshot(ctx, id)
	return snap.Request, err
}

// snapshot is a request with everything that has happened to it.
type snapshot struct {
	Request
	activities []Activity
	tasks      []Task
}

func (s *Service) snapshot(ctx context.Context, id int) (snapshot, error) {
	if err := checkRequestID(id); err != nil {
		return snapshot{}, err
	}
	var tasks []Task
	group := parallel.NewGroup()
	group.Go(func() (err error) {
		query := url.Values{"order": {"movementSequence"}, "pageSize": {"1000"}}
		tasks, err = fluig.Collect(fluig.Pages[Task](ctx, s.client, requestPath(id)+"/tasks", query))
		return err
	})
	answer, err := s.readRequest(ctx, id, "requester", "activities", "formFields")
	if err := cmp.Or(err, group.Wait()); err != nil {
		return snapshot{}, err
	}
	return snapshot{answer.request(tasks), answer.Activities, tasks}, nil
}

// openSnapshot refuses a request that is closed. verb says what was to be done to it.
func (s *Service) openSnapshot(ctx context.Context, id int, verb string) (snapshot, error) {
	snap, err := s.snapshot(ctx, id)
	if err == nil && snap.Status != RequestOpen {
		err = fluig.Errorf(fluig.ErrRefused, "cannot %s request %d: it is %s", verb, id, strings.ToLower(string(snap.Status)))
	}
	return snap, err
}

func (s *Service) readRequest(ctx context.Context, id int, expand ...string) (answer requestAnswer, err error) {
	if err := checkRequestID(id); err != nil {
		return answer, err
	}
	req := fluig.Request{Effect: fluig.Read, Path: requestPath(id), Query: url.Values{"expand": expand}}
	switch err := s.client.JSON(ctx, req, &answer); {
	case errors.Is(err, fluig.ErrNotFound):
		return answer, fluig.Errorf(fluig.ErrNotFound, "there is no request %d (%w)", id, err)
	case err != nil:
		return answer, err
	case answer.ID != id || answer.Status == "":
		return answer, s.client.BadAnswer(req, errors.New("it does not describe that request"))
	}
	return answer, nil
}

func requestPath(id int) string { return fluig.Path(api+"/requests/%v", id) }

func checkRequestID(id int) error {
	if id < 1 {
		return fluig.Errorf(fluig.ErrInvalid, "%d is not a request number", id)
	}
	return nil
}

// joinText lists items for a message.
func joinText[T any](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, separator)
}
