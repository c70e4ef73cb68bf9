package bpm

import (
	"context"
	"iter"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

const (
	idsPerQuery     = 100 // keeps a URL under the 8 KiB that proxies allow
	parallelQueries = 4
)

// RequestListOptions narrows [Service.Requests]. The zero value gives every request, newest first.
type RequestListOptions struct {
	Filter
	Status []RequestStatus
	// After keeps the requests with a higher number, to continue from an earlier run.
	After       int
	OldestFirst bool
	WithFields  bool // fill Request.Fields
	// Offset skips that many matches. Limit, unless zero, ends the list after that many.
	Offset, Limit int
}

// Requests yields the matching requests with their current steps and assignees, holding one page
// at a time. Pages are cut by request number, so requests that start or close meanwhile make it
// neither skip nor repeat any other. An error ends the sequence.
//
// Fluig API: GET /process-management/api/v2/requests and /tasks
func (s *Service) Requests(ctx context.Context, opts RequestListOptions) iter.Seq2[Request, error] {
	return func(yield func(Request, error) bool) {
		if err := s.listRequests(ctx, opts, func(r Request) bool { return yield(r, nil) }); err != nil {
			yield(Request{}, err)
		}
	}
}

func (s *Service) listRequests(ctx context.Context, opts RequestListOptions, yield func(Request) bool) error {
	matches := 0
	full := func() bool { return opts.Limit > 0 && matches >= opts.Offset+opts.Limit }
	for page, err := range s.requestPages(ctx, opts) {
		if err != nil {
			return err
		}
		wanted := page[:0]
		for _, a := range page {
			if a.ID > opts.After && opts.inSpans(a.Start, a.End, a.Deadline) && !full() {
				if matches++; matches > opts.Offset {
					wanted = append(wanted, a)
				}
			}
		}
		requests, err := s.withSteps(ctx, wanted)
		if err != nil {
			return err
		}
		for _, r := range requests {
			if !yield(r) {
				return nil
			}
		}
		if full() {
			return nil
		}
	}
	if matches > 0 {
		return nil
	}
	if again, err := s.explainEmpty(ctx, &opts.Filter); !again {
		return err
	}
	return s.listRequests(ctx, opts, yield)
}

func (s *Service) requestQuery(ctx context.Context, opts RequestListOptions) (url.Values, error) {
	query, err := s.filterQuery(ctx, opts.Filter)
	if err != nil {
		return nil, err
	}
	size, err := pageSizeFor(opts.Offset, opts.Limit)
	if err != nil {
		return nil, err
	}
	query.Set("pageSize", size)
	query.Set("order", "-processInstanceId")
	if opts.OldestFirst {
		query.Set("order", "processInstanceId")
	}
	if opts.After > 0 {
		addNumbers(query, "initialProcessInstanceId", opts.After)
	}
	query.Add("expand", "requester")
	if opts.WithFields {
		query.Add("expand", "formFields")
	}
	return query, addChoices(query, "status", opts.Status, RequestOpen, RequestCanceled, RequestFinalized)
}

// requestPages starts each page at the last number seen, which works whether the server's bound
// is inclusive or not. If the server ignores the bound, it goes on by page number.
func (s *Service) requestPages(ctx context.Context, opts RequestListOptions) iter.Seq2[[]requestAnswer, error] {
	bound, direction := "finalProcessInstanceId", -1
	if opts.OldestFirst {
		bound, direction = "initialProcessInstanceId", 1
	}
	return func(yield func([]requestAnswer, error) bool) {
		query, err := s.requestQuery(ctx, opts)
		for number, last := 1, 0; err == nil; {
			var page fluig.Page[requestAnswer]
			if page, err = fluig.GetPage[requestAnswer](ctx, s.client, api+"/requests", query, number); err != nil {
				break
			}
			more := page.HasNext && len(page.Items) > 0
			fresh := slices.DeleteFunc(page.Items, func(a requestAnswer) bool { return last != 0 && (a.ID-last)*direction <= 0 })
			switch {
			case !slices.IsSortedFunc(fresh, func(a, b requestAnswer) int { return (a.ID - b.ID) * direction }),
				more && len(fresh) == 0 && number > 1:
				err = fluig.Errorf(fluig.ErrBadAnswer, "the server repeats a page of requests, or does not sort them by number")
				continue
			case len(fresh) == 0 || number > 1:
				number++
			default:
				query.Set(bound, strconv.Itoa(fresh[len(fresh)-1].ID))
			}
			if len(fresh) > 0 {
				last = fresh[len(fresh)-1].ID
			}
			if !yield(fresh, nil) || !more {
				return
			}
		}
		yield(nil, err)
	}
}

// withSteps reads the open tasks of many requests at once. Expanding activities in the list would
// bring every past step of each, and still no assignee.
func (s *Service) withSteps(ctx context.Context, answers []requestAnswer) ([]Request, error) {
	requests := make([]Request, len(answers))
	group, ctx := parallel.WithContext(ctx)
	group.SetLimit(parallelQueries)
	for start := 0; start < len(answers); start += idsPerQuery {
		chunk := answers[start:min(start+idsPerQuery, len(answers))]
		group.Go(func() error {
			tasks, err := s.openTasks(ctx, chunk)
			for i := 0; i < len(chunk) && err == nil; i++ {
				a := chunk[i]
				if a.Status == RequestOpen && len(tasks[a.ID]) == 0 { // it waits where there is no task
					query := url.Values{"active": {"true"}, "order": {"movementSequence"}}
					a.Activities, err = fluig.Collect(fluig.Pages[Activity](ctx, s.client, requestPath(a.ID)+"/activities", query))
				}
				requests[start+i] = a.request(tasks[a.ID])
			}
			return err
		})
	}
	return requests, group.Wait()
}

func (s *Service) openTasks(ctx context.Context, answers []requestAnswer) (map[int][]Task, error) {
	query := url.Values{"status": {string(TaskOpen)}, "order": {"processInstanceId", "movementSequence"}, "pageSize": {"1000"}}
	tasks := map[int][]Task{}
	for _, a := range answers {
		if a.Status == RequestOpen {
			addNumbers(query, "processInstanceId", a.ID)
		}
	}
	if !query.Has("processInstanceId") {
		return tasks, nil
	}
	for task, err := range fluig.Pages[Task](ctx, s.client, api+"/tasks", query) {
		if err != nil {
			return nil, err
		}
		tasks[task.RequestID] = append(tasks[task.RequestID], task)
	}
	return tasks, nil
}
