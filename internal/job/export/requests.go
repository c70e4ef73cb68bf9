package export

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

const requestKey = "processInstanceId"

type requestReader struct {
	formReader
	engine *bpm.Service
}

// Requests reads the requests that the filter and the statuses of list match, oldest first.
func Requests(ctx context.Context, client *fluig.Client, list bpm.RequestListOptions, opts Options) (*Export, error) {
	e := newExport(opts, "requests", requestKey, "processId", "processVersion", "status", "slaStatus", "requester", "requesterName",
		"startDate", "endDate", "deadlineDate", "durationSeconds", "stateSequence", "stateName", "assignee", "assigneeName",
		"stateSlaStatus", "stateStartDate", "stateDeadlineDate", "parentRequestId", "formId", "cardId")
	if opts.History {
		e.history = newTable("history", opts.MaxRows, requestKey, "movementSequence", "threadSequence", "stateSequence", "stateName",
			"active", "slaStatus", "assignee", "assigneeName", "startDate", "endDate", "deadlineDate", "durationSeconds")
	}
	return e.finish(requestReader{e.newFormReader(client), bpm.New(client)}.read(ctx, client, list))
}

func (r requestReader) read(ctx context.Context, client *fluig.Client, list bpm.RequestListOptions) (err error) {
	list.OldestFirst, list.WithFields = true, true
	requests := r.engine.Requests(ctx, list)
	if r.opts.From != nil {
		if requests, err = r.continued(ctx, client, list); err != nil {
			return err
		}
	}
	err = inBatches(requests, r.opts.Progress, func(batch []bpm.Request) error { return r.add(ctx, batch) })
	if err != nil || r.main.rows > 0 {
		return err
	}
	// An empty export still has its files and columns, for whatever loads them.
	for _, id := range list.ProcessIDs {
		version, err := r.engine.Version(ctx, id, 0)
		if err == nil {
			err = r.learn(ctx, version.FormID)
		}
		if err != nil && fluig.CodeOf(err) != fluig.ErrForbidden {
			return err
		}
	}
	return nil
}

func (r requestReader) add(ctx context.Context, batch []bpm.Request) error {
	records, ids := make([]record, len(batch)), make([]int, len(batch))
	for i, request := range batch {
		records[i].Card, ids[i] = form.Card{ID: request.CardID, FormID: request.FormID, Values: request.Fields}, request.ID
	}
	var histories map[int][]bpm.Activity
	group, ctx := parallel.WithContext(ctx)
	group.Go(func() error { return r.complete(ctx, records) })
	if r.opts.History {
		group.Go(func() (err error) {
			histories, err = r.engine.Histories(ctx, ids)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, request := range batch {
		if records[i].gone {
			r.noteGap("the cards of these requests could not be found, so their fields and child rows may be missing", request.ID)
		}
		if err := r.main.add(requestCells(request), records[i].Values); err != nil {
			return err
		}
		if err := r.addRows(request.ID, records[i].Card); err != nil {
			return err
		}
		if err := r.addHistory(request.ID, histories[request.ID]); err != nil {
			return err
		}
	}
	return nil
}

func requestCells(r bpm.Request) []jsontext.Value {
	var since, due fluig.Time
	for _, step := range r.Steps {
		since, due = earlier(since, step.Since), earlier(due, step.Deadline)
	}
	return []jsontext.Value{
		number(r.ID), optionalText(r.ProcessID), number(r.Version), optionalText(r.Status), optionalText(r.SLA),
		optionalText(r.Requester.Code), optionalText(r.Requester.Name),
		instant(r.Start), instant(r.End), instant(r.Deadline), seconds(r.Start, r.End),
		joined(r.Steps, func(s bpm.Step) string { return strconv.Itoa(s.State.Sequence) }),
		joined(r.Steps, func(s bpm.Step) string { return s.State.Name }),
		joined(r.Steps, func(s bpm.Step) string { return s.Assignee.Code }),
		joined(r.Steps, func(s bpm.Step) string { return s.Assignee.Name }),
		joined(r.Steps, func(s bpm.Step) string { return string(s.SLA) }),
		instant(since), instant(due), optionalNumber(r.ParentID), optionalNumber(r.FormID), optionalNumber(r.CardID),
	}
}

func earlier(a, b fluig.Time) fluig.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a.Time) {
		return b
	}
	return a
}

func (r requestReader) addHistory(id int, history []bpm.Activity) error {
	if r.opts.History && len(history) == 0 {
		r.noteGap("the server listed no history for these requests", id)
	}
	for _, a := range history {
		err := r.history.add([]jsontext.Value{
			number(id), number(a.Movement), number(a.Thread), number(a.State.Sequence), optionalText(a.State.Name), boolean(a.Active), optionalText(a.SLA),
			joined(a.Assignees, func(u bpm.User) string { return u.Code }),
			joined(a.Assignees, func(u bpm.User) string { return u.Name }),
			instant(a.Start), instant(a.End), instant(a.Deadline), seconds(a.Start, a.End),
		}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}
