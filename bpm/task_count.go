package bpm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// TaskCount counts tasks by whether they are on time.
type TaskCount struct {
	OnTime  int `json:"onTime"`
	Warning int `json:"approachingExpiration"`
	Expired int `json:"expired"`
	Total   int `json:"total"`
	// Capped means that counting stopped at the limit, and there are more.
	Capped bool `json:"capped,omitempty"`
}

func (c *TaskCount) add(sla SLA) {
	c.Total++
	switch sla {
	case SLAExpired:
		c.Expired++
	case SLAWarning:
		c.Warning++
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

// StateCount counts the requests that are, or have been, in one state.
type StateCount struct {
	State   StateRef `json:"state"`
	Active  int      `json:"active"`
	OnTime  int      `json:"onTime"`
	Warning int      `json:"warning"`
	Expired int      `json:"expired"`
	// Completed and Total are nil when only the open tasks could be counted.
	Completed *int `json:"completed"`
	Total     *int `json:"total"`
}

// StateCountOptions narrows [Service.CountByState]. The zero value counts every state.
type StateCountOptions struct {
	Interactive bool // leave out service tasks, timers and gateways
}

// CountByState counts the requests of one version by state; version 0 is the latest. Requests that run on
// other versions are left out.
//
// Fluig API: GET /process-management/api/v2/processes/{id}/process-versions/{v}/states/activities/resume
func (s *Service) CountByState(ctx context.Context, processID string, version int, opts StateCountOptions) ([]StateCount, error) {
	found, err := s.Version(ctx, processID, version)
	if err != nil {
		return nil, err
	}
	var answer fluig.Page[struct {
		State                 StateRef
		ResumeProcessActivity StateCount
	}]
	query := url.Values{}
	if opts.Interactive {
		query.Set("interactives", "true")
	}
	req := fluig.Request{Effect: fluig.Read, Path: versionPath(processID, found.Number) + "/states/activities/resume", Query: query}
	switch err := s.client.JSON(ctx, req, &answer); {
	case errors.Is(err, fluig.ErrServer): // it always crashes for some processes
		return s.loadFromTasks(ctx, processID, found.Number, opts.Interactive)
	case err != nil:
		return nil, err
	case answer.Items == nil:
		return nil, s.client.BadAnswer(req, errors.New("no items member"))
	}
	loads := []StateCount{}
	for _, item := range answer.Items {
		item.ResumeProcessActivity.State = item.State
		loads = append(loads, item.ResumeProcessActivity)
	}
	return loads, nil
}

func (s *Service) loadFromTasks(ctx context.Context, processID string, version int, interactive bool) ([]StateCount, error) {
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
	loads := []StateCount{}
	for _, state := range slices.SortedFunc(maps.Keys(counts), func(a, b StateRef) int { return a.Sequence - b.Sequence }) {
		c := counts[state]
		loads = append(loads, StateCount{State: state, Active: c.Total, OnTime: c.OnTime, Warning: c.Warning, Expired: c.Expired})
	}
	return loads, nil
}
