package catalog

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/op"
)

type taskFilter struct {
	workflowFilter
	Status []bpm.TaskStatus `json:"status,omitempty" enum:"NOT_COMPLETED,PENDING_CONSENSUS,COMPLETED,TRANSFERRED,CANCELED,ANY" help:"Statuses; NOT_COMPLETED if absent"`
}

func (f taskFilter) options() (bpm.TaskListOptions, *period.Resolved, error) {
	filter, resolved, err := f.resolve(time.Now())
	opts := bpm.TaskListOptions{Filter: filter, Status: f.Status}
	switch {
	case len(f.Status) == 0:
		opts.Status = []bpm.TaskStatus{bpm.TaskOpen}
	case slices.Contains(f.Status, "ANY"):
		opts.Status = []bpm.TaskStatus{bpm.TaskOpen, bpm.TaskPendingConsensus, bpm.TaskCompleted, bpm.TaskTransferred, bpm.TaskCanceled}
	}
	return opts, resolved, err
}

type taskListInput struct {
	taskFilter
	workflowPaging
}

var _ = define(op.Spec{
	Tool: "fluig_task_list", Command: "task list", Toolset: "bpm", Exposure: op.Core,
	Summary: "List open tasks, of everyone or of one assignee",
	Notes:   "The inbox is assignee me; a pool is Pool:Group:ID or Pool:Role:ID. A completed task's state is where it was sent to.",
	Example: "fluig task list --assignee me --env demo\nfluig task list --process compras --assignee Pool:Group:Compras --env demo",
	List:    "items",
	Columns: []string{"processInstanceId", "processId", "state.sequence", "state.stateName", "assignee.name", "status", "slaStatus", "startDate", "deadlineDate"},
	Spare:   []string{"status", "state.sequence", "startDate", "slaStatus"},
}, func(ctx context.Context, c *op.Call, in taskListInput) (*workflowPage, error) {
	opts, resolved, err := in.options()
	if err != nil {
		return nil, err
	}
	offset, size := in.window(c)
	opts.Offset, opts.Limit, opts.WithFields = offset, oneMore(size), in.withFields()
	page, err := readWorkflowPage(ctx, c, in.workflowPaging, size, func(ctx context.Context) iter.Seq2[bpm.Task, error] {
		return bpm.New(c.Client).Tasks(ctx, opts)
	})
	page.ResolvedPeriod = resolved
	return page, err
})

type taskCountInput struct {
	taskFilter
	Limit int `json:"limit,omitempty" default:"10000" min:"1" help:"Stop counting here, and say capped"`
}

type taskCountResult struct {
	bpm.TaskCount
	ResolvedPeriod *period.Resolved `json:"resolvedPeriod,omitempty"`
}

var _ = define(op.Spec{
	Tool: "fluig_task_count", Command: "task count", Toolset: "bpm",
	Summary: "Count open tasks: on time, near the deadline, expired",
	Notes:   "It counts tasks, not requests. It pages through the list, because Fluig's own count route has hung servers.",
	Example: "fluig task count --process compras --env demo",
}, func(ctx context.Context, c *op.Call, in taskCountInput) (taskCountResult, error) {
	opts, resolved, err := in.options()
	if err != nil {
		return taskCountResult{}, err
	}
	opts.Limit = in.Limit
	count, err := bpm.New(c.Client).CountTasks(ctx, opts)
	return taskCountResult{count, resolved}, err
})

type taskSummary struct {
	Items    []bpm.StateCount `json:"items"`
	Warnings []string         `json:"warnings,omitempty"`
}

type taskSummaryInput struct {
	ProcessID   string `json:"processId" arg:"process" help:"Process id"`
	Version     int    `json:"processVersion,omitempty" flag:"version" min:"1" help:"Version; the latest if absent"`
	Interactive bool   `json:"interactives,omitempty" flag:"-" default:"true" help:"Only states that a person acts on; false adds service tasks and timers"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_activities_resume", Command: "task summary", Toolset: "bpm",
	Summary: "Count one process version's requests by state and SLA",
	Notes:   "Requests that still run on other versions are left out.",
	Example: "fluig task summary compras --version 2 --env demo",
	List:    "items", Columns: []string{"state.sequence", "state.stateName", "active", "onTime", "warning", "expired", "completed"},
}, func(ctx context.Context, c *op.Call, in taskSummaryInput) (taskSummary, error) {
	// The command line shows every state, as service tasks are where requests get stuck.
	loads, err := bpm.New(c.Client).CountByState(ctx, in.ProcessID, in.Version, bpm.StateCountOptions{Interactive: in.Interactive && !c.Shell})
	summary := taskSummary{Items: loads}
	if len(loads) > 0 && loads[0].Total == nil {
		summary.Warnings = []string{"the server could not sum this process up, so only its open tasks were counted"}
	}
	return summary, err
})
