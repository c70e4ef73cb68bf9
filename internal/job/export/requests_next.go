package export

import (
	"context"
	"iter"
	"slices"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
)

// recentRequests is how many of the newest numbers a cursor goes over again. A request gets its
// number before its start ends, so a slow one can appear below numbers that are already listed.
const recentRequests = 200

// continued yields the matches that are new since the cursor, or were open when it was made.
func (r requestReader) continued(ctx context.Context, client *fluig.Client, list bpm.RequestListOptions) (iter.Seq2[bpm.Request, error], error) {
	from := r.opts.From
	scope, err := newScope(ctx, client, "processes", requestSubject(list), requestFilter(list))
	if err != nil {
		return nil, err
	}
	if err := from.check(scope); err != nil {
		return nil, err
	}
	newest, err := r.mark(ctx, scope, list.ProcessIDs)
	if err != nil {
		return nil, err
	}
	if canStopMatching(list) {
		r.warnf("a request that stops matching this filter is left out of later runs, so the row that you hold for it grows stale")
	}
	var lists []bpm.RequestListOptions
	open := slices.DeleteFunc(slices.Clone(from.Open), func(id int) bool {
		return len(list.RequestIDs) > 0 && !slices.Contains(list.RequestIDs, id)
	})
	for ids := range slices.Chunk(open, idsPerQuery) {
		again := list
		again.RequestIDs = ids
		lists = append(lists, again)
	}
	list.After = from.After
	return func(yield func(bpm.Request, error) bool) {
		for _, list := range append(lists, list) {
			for request, err := range r.engine.Requests(ctx, list) {
				if err == nil && request.ID > newest { // it is the next run's
					return
				}
				if !slices.Contains(from.Closed, request.ID) && !yield(request, err) {
					return
				}
			}
		}
	}, nil
}

// mark makes the next cursor, and returns the newest number. It comes before any row is read, so
// a request that closes meanwhile counts as open. It ignores the filter, which an open request
// may come to match.
func (r requestReader) mark(ctx context.Context, scope Scope, processIDs []string) (newest int, err error) {
	whole := bpm.Filter{ProcessIDs: processIDs}
	recent, err := fluig.Collect(r.engine.Requests(ctx, bpm.RequestListOptions{Filter: whole, After: r.opts.From.After, Limit: recentRequests}))
	if err != nil {
		return 0, err
	}
	r.next = &Cursor{Version: cursorVersion, Scope: scope, After: r.opts.From.After}
	if len(recent) == recentRequests {
		r.next.After = recent[len(recent)-1].ID
	}
	newest = r.next.After
	for _, request := range slices.Backward(recent) {
		if newest = request.ID; request.ID > r.next.After && request.Status != bpm.RequestOpen {
			r.next.Closed = append(r.next.Closed, request.ID)
		}
	}
	if r.next.After == 0 {
		return newest, nil
	}
	for request, err := range r.engine.Requests(ctx, bpm.RequestListOptions{Filter: whole, Status: []bpm.RequestStatus{bpm.RequestOpen}, OldestFirst: true}) {
		if err != nil || request.ID > r.next.After {
			return newest, err
		}
		r.next.Open = append(r.next.Open, request.ID)
	}
	return newest, nil
}

func canStopMatching(list bpm.RequestListOptions) bool {
	return list.State != 0 || list.Assignee+list.AssigneeName != "" || len(list.SLA)+len(list.FieldValues) > 0 ||
		slices.Contains(list.Status, bpm.RequestOpen)
}

func requestSubject(list bpm.RequestListOptions) []string { return sorted(list.ProcessIDs) }

// requestFilter spells a filter the same whatever the order of its values. Cursors hold these names.
func requestFilter(list bpm.RequestListOptions) map[string]any {
	return map[string]any{
		"status": sorted(list.Status), "version": sorted(list.Versions), "request": sorted(list.RequestIDs), "sla": sorted(list.SLA),
		"state": list.State, "where": list.FieldValues, "assignee": list.Assignee, "requester": list.Requester, "manager": list.Manager,
		"assignee-name": list.AssigneeName, "requester-name": list.RequesterName,
		"started": spanText(list.Started), "ended": spanText(list.Ended), "due": spanText(list.Due),
	}
}
