package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
)

// serviceWait is how long a move waits for the service tasks that follow it.
const serviceWait = 2 * time.Minute

// Remote runs tests on a server, as its one user. It takes a task from a pool, and moves another person's as manager.
type Remote struct {
	ctx      context.Context
	client   *fluig.Client
	requests *bpm.Service
	project  *world.Project
	opened   []int
	// Doubts holds the starts whose outcome is unknown, and the requests that could not be cancelled.
	Doubts []string
}

// NewRemote returns a server for tests of a project that was deployed there.
func NewRemote(ctx context.Context, client *fluig.Client, project *world.Project) *Remote {
	return &Remote{ctx: ctx, client: client, requests: bpm.New(client), project: project}
}

// Opened lists the requests that tests have opened since the last [Remote.CleanUp].
func (r *Remote) Opened() []int { return r.opened }

func (r *Remote) options(id string, from int, s world.Step) (opts bpm.SendOptions, _ error) {
	process, err := r.project.Process(id)
	if err != nil {
		return opts, err
	} else if s.As != "" {
		return opts, errNeedsStandIn
	}
	model := process.Version.Model()
	opts = bpm.SendOptions{Assignees: s.Assignee, Comment: s.Comment, SaveOnly: s.SaveOnly, Unchecked: true}
	for _, name := range s.Files {
		opts.Files = append(opts.Files, bpm.File{Name: name, Content: []byte(name)})
	}
	if opts.Fields, err = r.project.Cells(process.Version.FormID, s, nil); err != nil {
		return opts, err
	}
	for _, c := range r.project.Controls(process.Version.FormID) {
		if _, given := opts.Fields[c.Name]; !given && c.Table == "" && from == 0 && !s.API { // a browser sends every field
			opts.Fields[c.Name] = c.Default
		}
	}
	opts.To, err = s.Target(model, cmp.Or(from, model.Start().Sequence))
	return opts, err
}

// choosing sends again with the first candidate when the server asks for one. It has then done nothing.
func choosing(opts *bpm.SendOptions, send func() (bpm.Outcome, error)) (bpm.Outcome, error) {
	outcome, err := send()
	if choice, ok := errors.AsType[*bpm.ChoiceError](err); ok && len(choice.Candidates) > 0 {
		opts.Assignees = []string{choice.Candidates[0].Code}
		return send()
	}
	return outcome, err
}

// Start opens a request.
func (r *Remote) Start(id string, s world.Step) (int, error) {
	opts, err := r.options(id, 0, s)
	if err != nil {
		return 0, err
	}
	outcome, err := choosing(&opts, func() (bpm.Outcome, error) { return r.requests.Start(r.ctx, id, opts) })
	if outcome.ID != 0 {
		r.opened = append(r.opened, outcome.ID)
	} else if errors.Is(err, fluig.ErrUnknownOutcome) {
		r.Doubts = append(r.Doubts, "a start of "+id+" got no clear answer, so a request may be open")
	}
	return outcome.ID, r.settle(outcome.ID, err)
}

func (r *Remote) settle(number int, err error) error {
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.ctx, serviceWait)
	defer cancel()
	if _, err = r.requests.Wait(ctx, number, bpm.WaitOptions{}); errors.Is(err, fluig.ErrRefused) {
		return nil // the test sees where the request stopped
	}
	return err
}

// Move completes a task.
func (r *Remote) Move(number int, s world.Step) error {
	request, err := r.requests.Request(r.ctx, number)
	if err != nil {
		return err
	} else if len(request.Steps) == 0 {
		return fmt.Errorf("request %d is %s", number, statusOf(request))
	}
	process, err := r.project.Process(request.ProcessID)
	if err != nil {
		return err
	}
	from, err := s.From.Among(process.Version.Model(), kit.Map(request.Steps, func(step bpm.Step) int { return step.State.Sequence }), "from")
	if err != nil {
		return err
	}
	me, err := r.client.Identity(r.ctx)
	if err != nil {
		return err
	}
	holder := request.Steps[slices.IndexFunc(request.Steps, func(step bpm.Step) bool { return step.State.Sequence == from })].Assignee
	opts := bpm.MoveOptions{Branch: bpm.Branch{From: from}, Take: holder.IsPool() && !s.Manager, AsManager: s.Manager || !holder.IsPool() && holder.Code != me.Code}
	if opts.SendOptions, err = r.options(request.ProcessID, from, s); err != nil {
		return err
	}
	_, err = choosing(&opts.SendOptions, func() (bpm.Outcome, error) { return r.requests.Move(r.ctx, number, opts) })
	return r.settle(number, err)
}

// Cancel cancels a request.
func (r *Remote) Cancel(number int, s world.Step) error {
	if s.As != "" {
		return errNeedsStandIn
	}
	_, err := r.requests.Cancel(r.ctx, number, cmp.Or(s.Comment, "fluig test"))
	return err
}

func statusOf(request bpm.Request) string {
	return map[string]string{"OPEN": "open", "CANCELED": "cancelled", "FINALIZED": "finished"}[string(request.Status)]
}

// View reads a request.
func (r *Remote) View(number int) (world.View, error) {
	request, err := r.requests.Request(r.ctx, number)
	if err != nil {
		return world.View{}, err
	}
	v := world.View{Process: request.ProcessID, Status: statusOf(request)}
	for _, step := range request.Steps {
		v.States, v.Assignees, v.Deadline = append(v.States, step.State.Sequence), append(v.Assignees, step.Assignee.Code), cmp.Or(v.Deadline, step.Deadline.Time)
	}
	v.States = slices.Compact(v.States)
	history, err := r.requests.History(r.ctx, number)
	v.Path = kit.Map(history, func(a bpm.Activity) int { return a.State.Sequence })
	if err == nil && request.CardID != 0 {
		v.Fields, err = r.requests.Card(r.ctx, number)
	}
	return v, err
}

// Query runs a dataset.
func (r *Remote) Query(id string, where map[string]string, fields []string) (rows []map[string]any, _ error) {
	q := dataset.Query{Fields: fields}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		q.Constraints = append(q.Constraints, dataset.Constraint{Field: name, Initial: where[name], Final: where[name]})
	}
	rows = []map[string]any{}
	for row, err := range dataset.New(r.client).Run(r.ctx, id, q).Rows() {
		if err != nil {
			return nil, err
		}
		data, err := json.Marshal(row)
		rows = append(rows, nil)
		if err := cmp.Or(err, json.Unmarshal(data, &rows[len(rows)-1])); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// CleanUp cancels the requests that are still open, also after the run was interrupted.
func (r *Remote) CleanUp() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), serviceWait)
	defer cancel()
	for _, number := range r.opened {
		request, err := r.requests.Request(ctx, number)
		if err == nil && len(request.Steps) > 0 {
			_, err = r.requests.Cancel(ctx, number, "fluig test")
		}
		if err != nil {
			r.Doubts = append(r.Doubts, fmt.Sprintf("request %d may still be open: %v", number, err))
		}
	}
	r.opened = nil
}

// IsLost reports whether a request may have been left open. No further test should then open one.
func (r *Remote) IsLost() bool { return len(r.Doubts) > 0 }
