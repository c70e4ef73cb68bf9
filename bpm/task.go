package bpm

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// TaskStatus says what became of a task.
type TaskStatus string

// The statuses of a task.
const (
	TaskOpen             TaskStatus = "NOT_COMPLETED"
	TaskPendingConsensus TaskStatus = "PENDING_CONSENSUS" // done, while others on a joint activity are not
	TaskCompleted        TaskStatus = "COMPLETED"
	TaskTransferred      TaskStatus = "TRANSFERRED"
	TaskCanceled         TaskStatus = "CANCELED"
)

// Task is a step of a request in the hands of one assignee.
type Task struct {
	RequestID   int        `json:"processInstanceId"`
	ProcessID   string     `json:"processId"`
	Description string     `json:"processDescription"`
	Version     int        `json:"processVersion"`
	Movement    int        `json:"movementSequence"`
	Transfer    int        `json:"transferSequence"`
	Thread      int        `json:"threadSequence"`
	Status      TaskStatus `json:"status"`
	SLA         SLA        `json:"slaStatus"`
	// State is where an open task is, but where a completed one was sent to.
	State     StateRef          `json:"state"`
	Assignee  User              `json:"assignee"`
	Requester User              `json:"requester"`
	Start     fluig.Time        `json:"startDate"`
	End       fluig.Time        `json:"endDate"`
	Deadline  fluig.Time        `json:"deadlineDate"`
	Fields    map[string]string `json:"fields,omitempty"`
}

// TaskListOptions narrows [Service.Tasks]. The zero value gives every task of every user,
// finished ones too. An inbox is Assignee [Me] with Status [TaskOpen].
type TaskListOptions struct {
	Filter
	Status     []TaskStatus
	WithFields bool // fill Task.Fields
	// Offset skips that many matches. Limit, unless zero, ends the list after that many.
	Offset, Limit int
}

// Tasks yields the matching tasks, newest request first. An error ends the sequence.
//
// Fluig API: GET /process-management/api/v2/tasks
func (s *Service) Tasks(ctx context.Context, opts TaskListOptions) iter.Seq2[Task, error] {
	return func(yield func(Task, error) bool) {
		if err := s.listTasks(ctx, opts, func(t Task) bool { return yield(t, nil) }); err != nil {
			yield(Task{}, err)
		}
	}
}

func (s *Service) listTasks(ctx context.Context, opts TaskListOptions, yield func(Task) bool) error {
	path, query, err := s.taskQuery(ctx, opts)
	if err != nil {
		return err
	}
	type answer struct {
		Task
		FormFields formFields
	}
	matches := 0
	for a, err := range fluig.Pages[answer](ctx, s.client, path, query) {
		if errors.Is(err, fluig.ErrServer) && len(opts.ProcessIDs) == 0 {
			return fluig.Errorf(fluig.ErrServer, "listing tasks: %w", err).WithHint("name a process: tasks left by a deleted one make this query fail")
		} else if err != nil {
			return err
		}
		if !opts.inSpans(a.Start, a.End, a.Deadline) {
			continue
		}
		a.Fields = a.FormFields.values()
		if matches++; matches > opts.Offset && (!yield(a.Task) || matches == opts.Offset+opts.Limit) {
			return nil
		}
	}
	if matches == 0 {
		return s.explainEmpty(ctx, opts.Filter)
	}
	return nil
}

func (s *Service) taskQuery(ctx context.Context, opts TaskListOptions) (path string, query url.Values, err error) {
	if query, err = s.filterQuery(ctx, opts.Filter); err != nil {
		return "", nil, err
	}
	size, err := pageSizeFor(opts.Offset, opts.Limit)
	if err != nil {
		return "", nil, err
	}
	query.Set("pageSize", size)
	query["order"] = []string{"-processInstanceId", "movementSequence", "transferSequence"}
	if opts.WithFields {
		query.Set("expand", "formFields")
	}
	// This route takes one processId, and splits it on commas.
	path = api + "/tasks"
	query.Del("processId")
	switch ids := opts.ProcessIDs; {
	case !strings.Contains(strings.Join(ids, ""), ","):
		addGiven(query, "processId", strings.Join(ids, ","))
	case len(ids) == 1:
		path = processPath(ids[0]) + "/requests/tasks"
	default:
		return "", nil, fluig.Errorf(fluig.ErrInvalid, "the tasks of a process with a comma in its id can only be listed on their own")
	}
	return path, query, addChoices(query, "status", opts.Status, TaskOpen, TaskPendingConsensus, TaskCompleted, TaskTransferred, TaskCanceled)
}

// TaskCount counts tasks by how they stand against their deadlines.
type TaskCount struct {
	OnTime      int `json:"onTime"`
	Approaching int `json:"approachingExpiration"`
	Expired     int `json:"expired"`
	Total       int `json:"total"`
	// Capped means that counting stopped at the limit, and there are more.
	Capped bool `json:"capped,omitempty"`
}

func (c *TaskCount) add(sla SLA) {
	c.Total++
	switch sla {
	case SLAExpired:
		c.Expired++
	case SLAWarning:
		c.Approaching++
	default:
		c.OnTime++
	}
}

// CountTasks counts by paging, because Fluig's own /tasks/count has hung servers.
// Without a Status it counts open tasks, and without a Limit it stops at 10,000.
func (s *Service) CountTasks(ctx context.Context, opts TaskListOptions) (count TaskCount, err error) {
	if len(opts.Status) == 0 {
		opts.Status = []TaskStatus{TaskOpen}
	}
	limit := cmp.Or(opts.Limit, 10_000)
	if limit > 0 {
		opts.Limit = limit + 1
	}
	for task, err := range s.Tasks(ctx, opts) {
		if err != nil {
			return TaskCount{}, err
		}
		if count.Capped = count.Total == limit; !count.Capped {
			count.add(task.SLA)
		}
	}
	return count, nil
}

// StateLoad counts the requests that are, or have been, in one state.
type StateLoad struct {
	State   StateRef `json:"state"`
	Active  int      `json:"active"`
	OnTime  int      `json:"onTime"`
	Warning int      `json:"warning"`
	Expired int      `json:"expired"`
	// Completed and Total are nil when only the open tasks could be counted.
	Completed *int `json:"completed"`
	Total     *int `json:"total"`
}

// CountByState counts the requests of one version by state; version 0 is the latest. Requests that run on
// other versions are left out. interactive hides service tasks, timers and gateways.
//
// Fluig API: GET /process-management/api/v2/processes/{id}/process-versions/{v}/states/activities/resume
func (s *Service) CountByState(ctx context.Context, processID string, version int, interactive bool) ([]StateLoad, error) {
	found, err := s.Version(ctx, processID, version)
	if err != nil {
		return nil, err
	}
	var answer fluig.Page[struct {
		State                 StateRef
		ResumeProcessActivity StateLoad
	}]
	query := url.Values{}
	if interactive {
		query.Set("interactives", "true")
	}
	req := fluig.Request{Effect: fluig.Read, Path: versionPath(processID, found.Number) + "/states/activities/resume", Query: query}
	switch err := s.client.JSON(ctx, req, &answer); {
	case errors.Is(err, fluig.ErrServer): // it always crashes for some processes
		return s.loadFromTasks(ctx, processID, found.Number, interactive)
	case err != nil:
		return nil, err
	case answer.Items == nil:
		return nil, s.client.BadAnswer(req, errors.New("no items member"))
	}
	loads := []StateLoad{}
	for _, item := range answer.Items {
		item.ResumeProcessActivity.State = item.State
		loads = append(loads, item.ResumeProcessActivity)
	}
	return loads, nil
}

func (s *Service) loadFromTasks(ctx context.Context, processID string, version int, interactive bool) ([]StateLoad, error) {
	counts := map[StateRef]TaskCount{}
	for task, err := range s.Tasks(ctx, TaskListOptions{Filter: Filter{ProcessIDs: []string{processID}, Versions: []int{version}}, Status: []TaskStatus{TaskOpen}}) {
		if err != nil {
			return nil, err
		}
		if count := counts[task.State]; !interactive || !task.Assignee.IsSystem() {
			count.add(task.SLA)
			counts[task.State] = count
		}
	}
	loads := []StateLoad{}
	for _, state := range slices.SortedFunc(maps.Keys(counts), func(a, b StateRef) int { return a.Sequence - b.Sequence }) {
		c := counts[state]
		loads = append(loads, StateLoad{State: state, Active: c.Total, OnTime: c.OnTime, Warning: c.Approaching, Expired: c.Expired})
	}
	return loads, nil
}
