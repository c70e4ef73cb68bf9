package catalog

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/job/batch"
	"github.com/go-fluig/go-fluig/internal/op"
)

// heldBranch also picks one task of a joint activity.
type heldBranch struct {
	branchInput
	Holder string `json:"holder,omitempty" help:"Login or code of who has the task, if several people do"`
}

func (b heldBranch) branch() bpm.Branch {
	return bpm.Branch{Thread: b.Thread, From: b.From, Holder: b.Holder}
}

type transferInput struct {
	oneRequest
	To string `json:"to" help:"Login or code of who gets the task, or me"`
	heldBranch
	WithRequester bool `json:"withRequester,omitempty" help:"If the holder is the requester, make the receiver that too"`
}

var _ = define(op.Spec{
	Tool: "fluig_request_transfer", Command: "request transfer", Toolset: "bpm",
	Summary: "Hand a person's task to someone else, without moving it",
	Notes:   "The receiver must be someone that the state can be assigned to. A task in a pool cannot be transferred, nor sent back to one.",
	Example: "fluig request transfer 110 --to joao.araujo --env demo\nfluig request transfer 104 --to ana.souza --with-requester --env demo",
	Writes:  op.ConfirmInProduction, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in transferInput) (outcomeReport, error) {
	return reportOutcome(bpm.New(c.Client).Transfer(ctx, in.ID, in.To, bpm.TransferOptions{Branch: in.branch(), WithRequester: in.WithRequester}))
})

type retryInput struct {
	manyRequests
	branchInput
	Fields    map[string]string `json:"cardData,omitempty" flag:"field" help:"Form fields to correct first"`
	Comment   string            `json:"comments,omitempty" blank:"ok" flag:"comment" help:"Remark for the history"`
	AsManager bool              `json:"managerMode,omitempty" flag:"as-manager" help:"Act as manager of the process"`
	Wait      bool              `json:"wait,omitempty" help:"Wait until the service task has run"`
}

func (in retryInput) Validate() error { return in.check(blankCells{}) }

func (in retryInput) retry(ctx context.Context, c *op.Call, client *fluig.Client, id, movement int, fields map[string]string) (bpm.Outcome, error) {
	opts := bpm.RetryOptions{Branch: in.branch(), Fields: fields, Comment: in.Comment, AsManager: in.AsManager}
	if opts.Movement = movement; in.Wait {
		opts.Wait = patience(c)
	}
	return bpm.New(client).Retry(ctx, id, opts)
}

var _ = define(op.Spec{
	Tool: "fluig_request_retry", Command: "request retry", Toolset: "bpm",
	Summary: "Run a failed service task again, from its correction task",
	Notes: "The whole script runs again, so fix the cause first. A correction task in a pool is taken. " +
		"A service task that has no error event cannot be run again, only skipped.",
	Example: "fluig request retry --process compras --dry-run --env demo",
	Writes:  op.ConfirmInProduction, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in retryInput) (any, error) {
	if in.IsBatch() {
		return in.runBatch(ctx, c)
	}
	return reportOutcome(in.retry(ctx, c, c.Client, in.ID, 0, in.Fields))
})

func (in retryInput) runBatch(ctx context.Context, c *op.Call) (any, error) {
	job := batch.Job{
		Command: "request retry", Arguments: []any{in.branchInput, in.Comment, in.AsManager}, Kind: batch.Moves(c.Client, false),
		IDColumns: requestColumns(), Options: []string{"_movement"}, Fields: in.Fields,
		Check: func(item *batch.Item) error { return numberOption(item, "_movement", new(int)) },
		Send: func(ctx context.Context, client *fluig.Client, item *batch.Item) (int, []string, error) {
			var movement int
			_ = numberOption(item, "_movement", &movement) // it was checked
			return itemOutcome(in.retry(ctx, c, client, item.Target, movement, item.Fields))
		},
	}
	if in.given() {
		rows, err := in.failedRows(ctx, c)
		if err != nil {
			return nil, err
		}
		// The failures name the batch, not the filter, so that the same command also serves tomorrow's.
		job.Filter, job.Select = rows, func(context.Context) ([]map[string]string, error) { return rows, nil }
	}
	return runBatch(ctx, c, job, in.batchInput)
}

// failedRows pins each row to the task that is open now, so that no row can run a script twice.
func (in retryInput) failedRows(ctx context.Context, c *op.Call) (rows []map[string]string, _ error) {
	selected, err := in.rows(ctx, c, false)
	if err != nil || len(selected) == 0 {
		return nil, err
	}
	found, err := bpm.New(c.Client).Triage(ctx, bpm.TriageOptions{ProcessIDs: in.ProcessIDs})
	if err != nil {
		return nil, err
	}
	for _, warning := range found.Warnings {
		c.Notef("warning: %s", warning)
	}
	isSelected := map[string]bool{}
	for _, row := range selected {
		isSelected[row["processInstanceId"]] = true
	}
	for _, t := range found.Items {
		if id := strconv.Itoa(t.RequestID); t.CanRetry && isSelected[id] && slices.Contains([]int{0, t.State}, in.State) {
			rows = append(rows, map[string]string{"processInstanceId": id, "_movement": strconv.Itoa(t.Movement)})
		}
	}
	if len(rows) == 0 && len(found.Warnings) > 0 {
		return nil, fluig.Errorf(fluig.ErrUnsupported, "no failed service task was found, but fluig %s", found.Warnings[0])
	}
	return rows, nil
}

type skipInput struct {
	oneRequest
	branchInput
	To      int    `json:"choosedState,omitempty" flag:"to" min:"1" help:"Next state; needed if there are several"`
	Comment string `json:"comments,omitempty" blank:"ok" flag:"comment" help:"Remark for the history"`
}

var _ = define(op.Spec{
	Tool: "fluig_request_skip", Command: "request skip", Toolset: "bpm",
	Summary: "Go past a stuck service task without running its script",
	Notes:   "Whatever the script did not do, such as sending an order to the ERP, stays undone. Only a manager of the process may.",
	Example: "fluig request skip 106 --dry-run --env demo\nfluig request skip 106 --comment \"Pedido lançado à mão no ERP\" --yes --env demo",
	Writes:  op.ConfirmAlways, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in skipInput) (outcomeReport, error) {
	return reportOutcome(bpm.New(c.Client).Skip(ctx, in.ID, bpm.SkipOptions{Branch: in.branch(), To: in.To, Comment: in.Comment}))
})

type requestDeadlineInput struct {
	oneRequest
	Due string `json:"due" help:"As 2026-03-20T17:00, São Paulo time without an offset; a day alone ends at 23:59"`
	heldBranch
}

func (in requestDeadlineInput) due() (time.Time, error) {
	if len(in.Due) == len(time.DateOnly) {
		if due, err := parseWorkInstant(in.Due + "T23:59"); err == nil {
			return due, nil
		}
	}
	return parseWorkInstant(in.Due)
}

func (in requestDeadlineInput) Validate() error {
	_, err := in.due()
	return err
}

var _ = define(op.Spec{
	Tool: "fluig_request_deadline", Command: "request deadline", Toolset: "bpm",
	Summary: "Change when a request's open task is due",
	Notes:   "No API changes the deadline of the request as a whole.",
	Example: "fluig request deadline 105 --due 2030-03-20T17:00 --env demo",
	Writes:  op.ConfirmInProduction, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in requestDeadlineInput) (deadlineReport, error) {
	due, _ := in.due() // it was checked
	report, err := reportOutcome(bpm.New(c.Client).SetDeadline(ctx, in.ID, due, in.branch()))
	return deadlineReport{report, fluig.Time{Time: due}}, err
})

type deadlineReport struct {
	outcomeReport
	Due fluig.Time `json:"deadlineDate"`
}

func (d deadlineReport) Prose(format string) string {
	return d.outcomeReport.Prose(format) + "The task is due on " + workflowClock(d.Due) + ".\n"
}

type commentInput struct {
	oneRequest
	Text string `json:"text" file:"file" help:"Plain text"`
	branchInput
}

type commentReceipt struct {
	ID int `json:"processInstanceId"`
	bpm.Comment
}

var _ = define(op.Spec{
	Tool: "fluig_request_comment", Command: "request comment", Toolset: "bpm",
	Summary: "Add a comment to a request, without moving it",
	Notes:   "No API edits or removes a comment.",
	Example: "fluig request comment 105 --text \"Aguardando o parecer do escritório\" --env demo",
	Writes:  op.ConfirmInProduction, Additive: true,
}, func(ctx context.Context, c *op.Call, in commentInput) (commentReceipt, error) {
	comment, err := bpm.New(c.Client).AddComment(ctx, in.ID, in.Text, in.branch())
	return commentReceipt{in.ID, comment}, err
})

var _ = define(op.Spec{
	Tool: "fluig_request_comments", Command: "request comments", Toolset: "bpm",
	Summary: "List all that was written on a request, oldest first",
	Notes:   "kind is remark for a comment added to a step, and move for what was written on sending it.",
	Example: "fluig request comments 110 --env demo",
	List:    "items", Columns: []string{"date", "authorName", "stateName", "kind", "text"},
}, func(ctx context.Context, c *op.Call, in oneRequest) (workflowItems[bpm.Comment], error) {
	return workflowItemsOf(bpm.New(c.Client).Comments(ctx, in.ID))
})
