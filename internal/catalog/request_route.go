package catalog

import (
	"context"
	"iter"
	"slices"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/internal/op"
)

// branchInput picks one of a request's current steps.
type branchInput struct {
	Thread int `json:"threadSequence,omitempty" flag:"thread" min:"0" help:"Parallel branch, if there are several"`
	From   int `json:"fromState,omitempty" min:"1" help:"State it must be in; also picks a branch"`
}

func (b branchInput) branch() bpm.Branch { return bpm.Branch{Thread: b.Thread, From: b.From} }

type nextInput struct {
	oneRequest
	branchInput
	ProcessID string `json:"processId,omitempty" flag:"-" help:"Not needed: the request's own is used"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_states_detail", Command: "request next", Toolset: "bpm", Exposure: op.Core,
	Summary: "List the states that a request can be moved to",
	Notes:   "Before a gateway the destination is the gateway, which then decides.",
	Example: "fluig request next 110 --env demo\nfluig request next 107 --thread 2 --env demo",
	List:    "items", Columns: []string{"sequence", "stateName"},
}, func(ctx context.Context, c *op.Call, in nextInput) (workflowItems[bpm.StateRef], error) {
	return workflowItemsOf(bpm.New(c.Client).Destinations(ctx, in.ID, in.branch()))
})

type stateNumbers struct {
	States []int `json:"states"`
}

func stateNumbersOf[T any](items []T, number func(T) int) stateNumbers {
	numbers := []int{}
	for _, item := range items {
		if !slices.Contains(numbers, number(item)) {
			numbers = append(numbers, number(item))
		}
	}
	return stateNumbers{numbers}
}

var _ = define(op.Spec{
	Tool: "fluig_process_states", Command: "request next-states", Toolset: "bpm",
	Summary: "Give only the numbers of the states a request can move to",
	Example: "fluig request next-states 110 --env demo",
}, func(ctx context.Context, c *op.Call, in nextInput) (stateNumbers, error) {
	states, err := bpm.New(c.Client).Destinations(ctx, in.ID, in.branch())
	return stateNumbersOf(states, func(s bpm.StateRef) int { return s.Sequence }), err
})

var _ = define(op.Spec{
	Tool: "fluig_process_active_states", Command: "request active-states", Toolset: "bpm",
	Summary: "Give only the numbers of the states a request is in",
	Example: "fluig request active-states 107 --env demo",
}, func(ctx context.Context, c *op.Call, in oneRequest) (stateNumbers, error) {
	r, err := bpm.New(c.Client).Request(ctx, in.ID)
	return stateNumbersOf(r.Steps, func(s bpm.Step) int { return s.State.Sequence }), err
})

type threadInput struct {
	oneRequest
	State int `json:"stateSequence" arg:"state" min:"1" help:"State that it is in"`
}

type threadResult struct {
	Thread int `json:"threadSequence"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_actual_thread", Command: "request thread", Toolset: "bpm",
	Summary: "Give the parallel branch in which a request is at a state",
	Example: "fluig request thread 107 10 --env demo",
}, func(ctx context.Context, c *op.Call, in threadInput) (threadResult, error) {
	thread, err := bpm.New(c.Client).Thread(ctx, in.ID, in.State)
	return threadResult{thread}, err
})

type eligibleState struct {
	State  int `json:"state" arg:"state" min:"1" help:"State number"`
	Thread int `json:"threadSequence,omitempty" flag:"thread" min:"0" help:"Parallel branch"`
}

type eligibleInput struct {
	oneRequest
	eligibleState
}

type eligibleResult struct {
	Users []string `json:"users"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_available_users", Command: "request eligible", Toolset: "bpm",
	Summary: "List the codes that may hold a request's task in a state",
	Example: "fluig request eligible 110 2 --env demo",
}, func(ctx context.Context, c *op.Call, in eligibleInput) (eligibleResult, error) {
	users, err := bpm.New(c.Client).EligibleUsers(ctx, in.ID, in.State, in.Thread)
	return eligibleResult{users}, err
})

type eligibleAtStartInput struct {
	ProcessID string `json:"processId" arg:"process" help:"Process id"`
	eligibleState
}

var _ = define(op.Spec{
	Tool: "fluig_process_available_users_start", Command: "request eligible-at-start", Toolset: "bpm",
	Summary: "List the codes that may hold a new request's task in a state",
	Example: "fluig request eligible-at-start compras 5 --env demo",
}, func(ctx context.Context, c *op.Call, in eligibleAtStartInput) (eligibleResult, error) {
	users, err := bpm.New(c.Client).EligibleUsersAtStart(ctx, in.ProcessID, in.State, in.Thread)
	return eligibleResult{users}, err
})

type candidatesInput struct {
	oneRequest
	branchInput
	To       int    `json:"targetState,omitempty" flag:"to" min:"0" help:"Next state; needed if there are several"`
	Pattern  string `json:"pattern,omitempty" flag:"search" help:"Part of a name or code"`
	PageSize int    `json:"pageSize,omitempty" flag:"-" default:"50" min:"1" max:"1000" help:"Rows a page"`
	Page     int    `json:"page,omitempty" flag:"-" min:"1" max:"1000000" help:"Page, from 1"`
	// Destino is the pipeline's own argument, which it declares itself.
	Destino string
}

var _ = define(op.Spec{
	Tool: "fluig_process_possible_assignees", Command: "request candidates", Toolset: "bpm",
	Summary: "List who may get a request's next task, by name",
	Notes:   "For a pool activity the candidate is the pool: move without an assignee.",
	Example: "fluig request candidates 110 --to 1 --env demo",
	List:    "items", Columns: []string{"code", "name", "login", "mail"},
}, func(ctx context.Context, c *op.Call, in candidatesInput) (*workflowPage, error) {
	skip, size := workflowPaging{PageSize: in.PageSize, Page: in.Page, Destino: in.Destino}.window(c)
	page, err := readWorkflowPage(ctx, c, workflowPaging{}, skip+size, func(ctx context.Context) iter.Seq2[bpm.User, error] {
		return bpm.New(c.Client).Candidates(ctx, in.ID, bpm.CandidateOptions{Branch: in.branch(), To: in.To, Pattern: in.Pattern})
	})
	page.Items = page.Items[min(skip, len(page.Items)):]
	return page, err
})
