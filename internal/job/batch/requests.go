package batch

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
)

// idsPerList keeps the address of a list short.
const idsPerList = 50

// newestMark is the mark of a creation: an id that is lower than the one it will get.
type newestMark struct {
	mu    sync.Mutex
	first *int
}

func (m *newestMark) get(newest int, read func() (int, error)) ([]int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.first == nil {
		first, err := read()
		if err != nil {
			return nil, err
		}
		m.first = &first
	}
	return []int{max(*m.first, newest)}, nil
}

type starts struct {
	service *bpm.Service
	process string
	formID  int
	newest  newestMark
}

// Starts is the kind that starts requests of a process.
func Starts(client *fluig.Client, process string) Kind {
	return &starts{service: bpm.New(client), process: process, formID: formUnknown}
}

func (k *starts) form(ctx context.Context) (int, error) {
	versions, err := k.service.Versions(ctx, k.process)
	switch {
	case err == nil && versions.InUse().Number != 0:
		k.formID = versions.InUse().FormID
	case errors.Is(err, fluig.ErrNotFound), err != nil && !notForThisUser(err):
		return 0, err
	}
	return k.formID, nil
}

func (k *starts) locate(_ context.Context, items []*Item, _ func(*Item, error)) error {
	for _, item := range items {
		item.form = k.formID
	}
	return nil
}

func (*starts) undoKey(int) string { return "" }

func (k *starts) mark(ctx context.Context, _ *Item, newest int) ([]int, error) {
	return k.newest.get(newest, func() (int, error) { return k.service.StartMark(ctx, k.process) })
}

func (k *starts) find(ctx context.Context, item *Item, mark []int) (finding, error) {
	found, err := k.service.FindStart(ctx, k.process, slices.Max(append(mark, 0)), item.Fields)
	return finding{same: found.Same, other: found.Other}, err
}

// onRequests is what moves and cancellations share.
type onRequests struct{ client *fluig.Client }

func (onRequests) form(context.Context) (int, error) { return formUnknown, nil }

func (onRequests) undoKey(int) string { return "" }

func (k onRequests) locate(ctx context.Context, items []*Item, missing func(*Item, error)) error {
	service, forms := bpm.New(k.client), map[int]int{}
	for chunk := range slices.Chunk(items, idsPerList) {
		var opts bpm.RequestListOptions
		for _, item := range chunk {
			opts.RequestIDs = append(opts.RequestIDs, item.Target)
		}
		for r, err := range service.Requests(ctx, opts) {
			if err != nil {
				return err
			}
			forms[r.ID] = r.FormID
		}
	}
	for _, item := range items {
		if id, isListed := forms[item.Target]; isListed {
			item.form = id
			continue
		}
		switch r, err := service.Request(ctx, item.Target); {
		case err == nil:
			item.form = r.FormID
		case errors.Is(err, fluig.ErrNotFound):
			missing(item, err)
		case !notForThisUser(err):
			return err
		}
	}
	return nil
}

type cancellations struct{ onRequests }

// Cancellations is the kind that cancels requests.
func Cancellations(client *fluig.Client) Kind { return cancellations{onRequests{client}} }

func (cancellations) mark(context.Context, *Item, int) ([]int, error) { return nil, nil }

func (k cancellations) find(ctx context.Context, item *Item, _ []int) (found finding, err error) {
	r, err := bpm.New(k.client).Request(ctx, item.Target)
	if r.Status == bpm.RequestCanceled {
		found.same = []int{r.ID}
	}
	return found, err
}

type moves struct {
	onRequests
	saveOnly bool
}

// Moves is the kind that completes tasks, or only saves them.
func Moves(client *fluig.Client, saveOnly bool) Kind { return moves{onRequests{client}, saveOnly} }

// movements returns the open movements of a request, and those in which the caller has completed a task.
func (k moves) movements(ctx context.Context, id int) (open, completed []int, err error) {
	me, err := k.client.Identity(ctx)
	if err != nil {
		return nil, nil, err
	}
	for task, err := range bpm.New(k.client).Tasks(ctx, bpm.TaskListOptions{Filter: bpm.Filter{RequestIDs: []int{id}}}) {
		switch {
		case err != nil:
			return nil, nil, err
		case task.Status == bpm.TaskOpen:
			open = append(open, task.Movement)
		case task.Assignee.Code == me.Code && (task.Status == bpm.TaskCompleted || task.Status == bpm.TaskPendingConsensus):
			completed = append(completed, task.Movement)
		}
	}
	return open, completed, nil
}

// mark lists the movement of each open task, except those in which the caller has already completed one.
func (k moves) mark(ctx context.Context, item *Item, _ int) ([]int, error) {
	open, completed, err := k.movements(ctx, item.Target)
	return slices.DeleteFunc(open, func(movement int) bool { return slices.Contains(completed, movement) }), err
}

func (k moves) find(ctx context.Context, item *Item, mark []int) (finding, error) {
	if k.saveOnly {
		return finding{unclear: "a save leaves no trace in the request's tasks"}, nil
	}
	open, completed, err := k.movements(ctx, item.Target)
	switch {
	case err != nil:
		return finding{}, err
	case slices.ContainsFunc(mark, func(movement int) bool { return slices.Contains(completed, movement) }):
		return finding{same: []int{item.Target}}, nil
	case len(mark) > 0 && slices.Equal(slices.Sorted(slices.Values(open)), slices.Sorted(slices.Values(mark))):
		return finding{}, nil
	}
	return finding{unclear: "the request has moved on, and its tasks do not show that you moved it"}, nil
}
