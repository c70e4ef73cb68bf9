package bpm

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
)

// TriageOptions narrows [Service.Triage]. The zero value looks at every process.
type TriageOptions struct {
	ProcessIDs []string
	Now        time.Time // when delays are measured; the present if zero
}

// Triage is everything that is stuck or late.
type Triage struct {
	// Items has one entry for each task, by cause and then oldest first.
	Items []Trouble `json:"items"`
	Open  int       `json:"openRequests"`
	// Warnings say what could not be read. Items may then lack the causes that depend on it.
	Warnings []string `json:"warnings,omitempty"`
}

// Trouble is a task that is stuck or late.
type Trouble struct {
	RequestID  int        `json:"processInstanceId"`
	ProcessID  string     `json:"processId"`
	Version    int        `json:"processVersion"`
	Cause      Cause      `json:"cause"`
	Stuck      bool       `json:"stuck"` // false if it is only late
	State      int        `json:"stateSequence"`
	StateName  string     `json:"stateName"`
	Thread     int        `json:"threadSequence"`
	Movement   int        `json:"movementSequence"`
	Holder     string     `json:"holder"`
	HolderName string     `json:"holderName"`
	Since      fluig.Time `json:"startDate"`
	Deadline   fluig.Time `json:"deadlineDate"`
	Problem    string     `json:"problem"`

	Advice   []Advice `json:"-"` // the usual way out first
	CanRetry bool     `json:"-"` // with [Service.Retry]
}

// Triage finds what is stuck or late, with the causes of [Service.Why]. It only reads, and reads lists
// instead of each request: about five calls for each thousand open requests, and one for each version that they run on.
//
// Fluig API: GET /process-management/api/v2/requests, /tasks and /activities; the built-in datasets of users and tasks
func (s *Service) Triage(ctx context.Context, opts TriageOptions) (Triage, error) {
	t := &triage{Service: s, processIDs: opts.ProcessIDs, now: cmp.Or(opts.Now, time.Now()), byID: map[int]*Request{}}
	for _, read := range []func(context.Context) error{t.readRequests, t.readTasks, t.readStepsWithoutTask} {
		if err := read(ctx); err != nil {
			return Triage{}, err
		}
	}
	t.requests = slices.DeleteFunc(t.requests, func(r *Request) bool { return r.Status != RequestOpen })
	var people *directory
	if len(t.requests) > 0 {
		var err error
		people, err = s.readDirectory(ctx)
		t.noteUnread("users, groups and roles, so inactive holders and empty pools are not shown", err)
	}
	t.readDefinitions(ctx)
	failures := t.readFailures(ctx)
	if ctx.Err() != nil {
		return Triage{}, fluig.Errorf(fluig.CodeOf(ctx.Err()), "stopped the triage: %w", ctx.Err())
	}
	result := Triage{Items: []Trouble{}, Open: len(t.requests), Warnings: t.warnings}
	for _, r := range t.requests {
		result.Items = append(result.Items, t.troubles(r, people, failures[r.ID])...)
	}
	slices.SortStableFunc(result.Items, func(a, b Trouble) int {
		return cmp.Or(a.Cause.rank()-b.Cause.rank(), a.Since.Compare(b.Since.Time))
	})
	return result, nil
}

// triage is one call of [Service.Triage].
type triage struct {
	*Service
	processIDs []string
	now        time.Time

	requests []*Request // by number
	byID     map[int]*Request
	defs     map[versionKey]*processxml.Definition
	warnings []string
}

func (t *triage) noteUnread(what string, err error) {
	if err != nil {
		t.warnings = append(t.warnings, "could not read "+what+": "+err.Error())
	}
}

func (t *triage) readRequests(ctx context.Context) error {
	opts := RequestListOptions{Filter: Filter{ProcessIDs: t.processIDs}, Status: []RequestStatus{RequestOpen}, OldestFirst: true, Limit: maxPageSize}
	for page, err := range t.requestPages(ctx, opts) {
		if err != nil {
			return err
		}
		for _, answer := range page {
			r := new(answer.Request)
			t.requests, t.byID[r.ID] = append(t.requests, r), r
		}
	}
	for _, id := range t.processIDs { // a mistyped id must not pass for a healthy process
		if !slices.ContainsFunc(t.requests, func(r *Request) bool { return r.ProcessID == id }) {
			if _, err := t.Versions(ctx, id); errors.Is(err, fluig.ErrNotFound) || isOutage(err) {
				return err
			}
		}
	}
	return nil
}

// readTasks asks by process if the whole list fails, as it can when a deleted process left tasks behind.
func (t *triage) readTasks(ctx context.Context) error {
	if len(t.requests) == 0 {
		return nil
	}
	processes := t.processIDs
	if len(processes) == 0 {
		if err := t.addTasks(ctx, nil); !errors.Is(err, fluig.ErrServer) {
			return err
		}
		for _, r := range t.requests {
			processes = append(processes, r.ProcessID)
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(processes))) {
		if err := t.addTasks(ctx, []string{id}); err != nil {
			return err
		}
	}
	return nil
}

func (t *triage) addTasks(ctx context.Context, processIDs []string) error {
	path, query, err := t.taskQuery(ctx, TaskListOptions{Filter: Filter{ProcessIDs: processIDs}, Status: []TaskStatus{TaskOpen}, Limit: maxPageSize})
	if err != nil {
		return err
	}
	for task, err := range fluig.Pages[Task](ctx, t.client, path, query) {
		if err != nil {
			return err
		}
		t.addStep(task.RequestID, Step{task.State, task.Movement, task.Thread, task.Assignee, task.Start, task.Deadline, task.SLA})
	}
	return nil
}

// addStep drops what a shifting page repeats, and requests that started after they were listed.
func (t *triage) addStep(id int, step Step) {
	r := t.byID[id]
	if r != nil && !slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Movement == step.Movement && s.Assignee.Code == step.Assignee.Code }) {
		r.Steps = append(r.Steps, step)
	}
}

func (t *triage) withoutSteps() (ids []int) {
	for _, r := range t.requests {
		if len(r.Steps) == 0 {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// readStepsWithoutTask finds those that wait for a timer or a signal. What is then left has closed
// since it was listed, was missed by a shifting page, or really is in no state.
func (t *triage) readStepsWithoutTask(ctx context.Context) error {
	for ids := range slices.Chunk(t.withoutSteps(), idsPerQuery) {
		query := url.Values{"active": {"true"}, "expand": {"tasks"}, "order": {"processInstanceId", "movementSequence"}, "pageSize": {"1000"}}
		addNumbers(query, "processInstanceId", ids...)
		for a, err := range fluig.Pages[listedActivity](ctx, t.client, api+"/activities", query) {
			if err != nil {
				return err
			}
			step := Step{a.State, a.Movement, a.Thread, User{}, a.Start, a.Deadline, a.SLA}
			if i := slices.IndexFunc(a.Tasks, func(task listedTask) bool { return task.Status == TaskOpen }); i >= 0 {
				step.Assignee = a.Tasks[i].Assignee
			}
			t.addStep(a.RequestID, step)
		}
	}
	for ids := range slices.Chunk(t.withoutSteps(), idsPerQuery) {
		for page, err := range t.requestPages(ctx, RequestListOptions{Filter: Filter{RequestIDs: ids}}) {
			if err != nil {
				return err
			}
			for _, now := range page {
				if r := t.byID[now.ID]; r != nil {
					r.Status = now.Status
				}
			}
		}
	}
	return nil
}

func (t *triage) troubles(r *Request, people *directory, failures serviceErrors) (found []Trouble) {
	def := t.defs[versionKey{r.ProcessID, r.Version}]
	if len(r.Steps) == 0 {
		return []Trouble{situation{StepDiagnosis{Step: Step{Since: r.Start}, Cause: CauseNoStep}, *r, nil, def}.trouble()}
	}
	for _, step := range r.Steps {
		s := situation{StepDiagnosis{Step: step, People: people.count(step.Assignee)}, *r, failures.holding(step.Movement), def}
		if s.judge(s.failure, t.now); !s.Cause.IsStuck() && s.Cause != CauseOverdue {
			continue
		}
		if def != nil {
			s.Next = waysFrom(def, step.State.Sequence)
		}
		found = append(found, s.trouble())
	}
	return found
}

func (s situation) trouble() Trouble {
	return Trouble{
		RequestID: s.request.ID, ProcessID: s.request.ProcessID, Version: s.request.Version, Cause: s.Cause, Stuck: s.Cause.IsStuck(),
		State: s.State.Sequence, StateName: s.State.Name, Thread: s.Thread, Movement: s.Movement, Holder: s.Assignee.Code, HolderName: s.Assignee.Name,
		Since: s.Since, Deadline: s.Deadline, Problem: s.problem(), Advice: s.advice(),
		CanRetry: s.failure != nil && s.failure.Movement != s.Movement && wayBack(s.Next, s.failure) != 0,
	}
}
