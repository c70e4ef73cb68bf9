package bpm

import (
	"context"
	"errors"
	"iter"
	"net/url"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// TaskStatus says what happened to a task.
type TaskStatus string

// The statuses of a task.
const (
	TaskOpen             TaskStatus = "NOT_COMPLETED"
	TaskPendingConsensus TaskStatus = "PENDING_CONSENSUS" // done, but others in its joint activity are not
	TaskCompleted        TaskStatus = "COMPLETED"
	TaskTransferred      TaskStatus = "TRANSFERRED"
	TaskCanceled         TaskStatus = "CANCELED"
)

// Task is a step of a request, given to one assignee.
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
	// State is where an open task is. For a completed task, it is the state that the request went to.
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
			return fluig.Errorf(fluig.ErrServer, "listing tasks: %w", err).WithHint("name a process: this query fails when a deleted process left tasks behind")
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
	if matches > 0 {
		return nil
	}
	if again, err := s.explainEmpty(ctx, &opts.Filter); !again {
		return err
	}
	return s.listTasks(ctx, opts, yield)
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
		return "", nil, fluig.Errorf(fluig.ErrInvalid, "the tasks of a process with a comma in its id must be listed without other processes")
	}
	return path, query, addChoices(query, "status", opts.Status, TaskOpen, TaskPendingConsensus, TaskCompleted, TaskTransferred, TaskCanceled)
}
