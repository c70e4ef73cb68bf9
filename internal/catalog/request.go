package catalog

import (
	"context"
	"io"
	"iter"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
)

// oneRequest is the input of an operation on one request.
type oneRequest struct {
	ID int `json:"processInstanceId" arg:"request" min:"1" help:"Request number"`
}

type workflowItems[T any] struct {
	Items []T `json:"items"`
}

func workflowItemsOf[T any](items []T, err error) (workflowItems[T], error) {
	return workflowItems[T]{items}, err
}

type requestListInput struct {
	requestFilter
	workflowPaging
}

// requestRow spells the current steps out, as a cell of a table or a sheet cannot hold their list.
type requestRow struct {
	bpm.Request
	Step   string `json:"step"`
	Holder string `json:"holder"`
	// StepDeadline is the earliest of the current steps.
	StepDeadline fluig.Time `json:"stepDeadline"`
}

func requestRowOf(r bpm.Request) requestRow {
	var (
		states, holders []string
		deadline        fluig.Time
	)
	for _, step := range r.Steps {
		states, holders = append(states, step.State.String()), append(holders, step.Assignee.String())
		if deadline.IsZero() || !step.Deadline.IsZero() && step.Deadline.Before(deadline.Time) {
			deadline = step.Deadline
		}
	}
	return requestRow{r, strings.Join(states, "; "), strings.Join(holders, "; "), deadline}
}

var _ = define(op.Spec{
	Tool: "fluig_request_list", Command: "request list", Toolset: "bpm", Exposure: op.Core,
	Summary: "List requests, newest first, with where each one waits",
	Example: "fluig request list --process compras --status open --env demo\n" +
		"fluig request list --process compras --where centro_custo=1.01 --from 2026-03-01 --to 2026-03-31 --env demo\n" +
		"fluig request list --requester me --period last_month --env demo",
	List: "items", Columns: []string{"processInstanceId", "processId", "status", "requester.name", "startDate", "step", "holder", "stepDeadline"},
	Spare: []string{"startDate", "requester.name", "status"},
}, func(ctx context.Context, c *op.Call, in requestListInput) (page *workflowPage, err error) {
	opts, resolved, err := in.options()
	if err != nil {
		return nil, err
	}
	offset, size := in.window(c)
	opts.Offset, opts.Limit, opts.WithFields = offset, oneMore(size), in.withFields()
	requests := func(ctx context.Context) iter.Seq2[bpm.Request, error] { return bpm.New(c.Client).Requests(ctx, opts) }
	if c.Streams() {
		page, err = readWorkflowPage(ctx, c, in.workflowPaging, size, func(ctx context.Context) iter.Seq2[requestRow, error] {
			return converted(requests(ctx), func(r bpm.Request) (requestRow, error) { return requestRowOf(r), nil })
		})
	} else {
		page, err = readWorkflowPage(ctx, c, in.workflowPaging, size, requests)
	}
	if len(in.SLA) > 0 {
		page.Note = c.Spell(hint.Format("%s goes by the deadline of the whole request, which many processes do not set; for overdue tasks use %s",
			hint.Arg("sla"), hint.Command("triage")))
		c.Notef("%s", page.Note)
	}
	page.ResolvedPeriod = resolved
	return page, err
})

var _ = define(op.Spec{
	Tool: "fluig_request_get", Command: "request get", Toolset: "bpm", Exposure: op.Core,
	Summary: "Show a request: status, current steps and main fields",
	Notes:   "Child rows come only from fluig_process_card_get.",
	Example: "fluig request get 107 --env demo", Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in oneRequest) (requestReport, error) {
	r, err := bpm.New(c.Client).Request(ctx, in.ID)
	return requestReport{r}, err
})

var _ = define(op.Spec{
	Tool: "fluig_process_history", Command: "request history", Toolset: "bpm", Exposure: op.Core,
	Summary: "List every step of a request, with who held it and comments",
	Example: "fluig request history 101 --env demo", Formats: []string{"text"},
	List: "items", Columns: []string{"movementSequence", "state.sequence", "state.stateName", "startDate", "endDate", "comment"},
}, func(ctx context.Context, c *op.Call, in oneRequest) (historyReport, error) {
	history, err := bpm.New(c.Client).History(ctx, in.ID)
	return historyReport{history}, err
})

type requestDiagramInput struct {
	oneRequest
	Destino string `json:"destino,omitempty" flag:"-" path:"write" help:"SVG file to write instead of replying with it"`
}

type requestDiagram struct {
	bpm.Trail
	*op.Saved
	Text string `json:"svg,omitempty"`
}

func (d requestDiagram) Prose(string) string { return d.Text }

var _ = define(op.Spec{
	Tool: "fluig_request_diagram", Command: "request diagram", Toolset: "bpm", Exposure: op.Extra,
	Summary: "Draw a request's path on its process diagram, as SVG",
	Notes:   "Visited steps are green and current ones orange, on the version that the request runs on.",
	Example: "fluig request diagram 107 --out request-107.svg --env demo", Formats: []string{"svg"}, DefaultFormat: "svg",
}, func(ctx context.Context, c *op.Call, in requestDiagramInput) (requestDiagram, error) {
	trail, err := bpm.New(c.Client).Trail(ctx, in.ID)
	if err != nil || in.Destino == "" {
		return requestDiagram{Trail: trail, Text: string(trail.SVG)}, err
	}
	saved, err := c.Save(in.Destino, func(w io.Writer) error {
		_, err := w.Write(trail.SVG)
		return err
	})
	return requestDiagram{Trail: trail, Saved: &saved}, err
})

var _ = define(op.Spec{
	Tool: "fluig_process_card_get", Command: "request card", Toolset: "form",
	Summary: "Show every field of a request's form, child rows included",
	Notes:   "A cell of child row N is named field___N.",
	Example: "fluig request card 108 --env demo",
}, func(ctx context.Context, c *op.Call, in oneRequest) (map[string]string, error) {
	return bpm.New(c.Client).Card(ctx, in.ID)
})

type requestFieldInput struct {
	oneRequest
	Field string `json:"cardFieldName" arg:"field" help:"Field name"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_card_value", Command: "request field", Toolset: "form",
	Summary: "Show one field of a request's form",
	Notes:   "A field that the form lacks is an error, not an empty value.",
	Example: "fluig request field 108 valor --env demo", Formats: []string{"text"}, DefaultFormat: "text",
}, func(ctx context.Context, c *op.Call, in requestFieldInput) (requestField, error) {
	value, err := bpm.New(c.Client).CardValue(ctx, in.ID, in.Field)
	return requestField{in.Field, value}, err
})

type requestField struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

func (f requestField) Prose(string) string { return f.Value + "\n" }

type attachmentInput struct {
	oneRequest
	Sequence int    `json:"attachmentSequence" arg:"sequence" min:"1" help:"Its number in the list of attachments"`
	Destino  string `json:"destino" flag:"out" path:"write" help:"File to write"`
}

type savedAttachment struct {
	op.Saved
	Name               string `json:"documentName"`
	ContentType        string `json:"contentType"`
	ContentDisposition string `json:"contentDisposition"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_attachment_download", Command: "request download", Toolset: "bpm",
	Summary: "Save one attachment of a request to a file",
	Example: "fluig request download 108 2 --out quote.txt --env demo",
}, func(ctx context.Context, c *op.Call, in attachmentInput) (savedAttachment, error) {
	service := bpm.New(c.Client)
	attachment, err := service.Attachment(ctx, in.ID, in.Sequence)
	if err != nil {
		return savedAttachment{}, err
	}
	download, err := service.OpenAttachment(ctx, attachment)
	if err != nil {
		return savedAttachment{}, err
	}
	defer download.Close()
	saved, err := c.Save(in.Destino, func(w io.Writer) error {
		_, err := io.Copy(w, download)
		return err
	})
	return savedAttachment{saved, attachment.Name, download.ContentType, download.ContentDisposition}, err
})

type errorLogInput struct {
	oneRequest
	Details bool `json:"details,omitempty" help:"Add the call's parameters and stack trace, which can hold form data"`
}

type errorLogResult struct {
	dataset.Table
	Total int `json:"total"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_error_log", Command: "request error-log", Toolset: "bpm",
	Summary: "Read the engine's log of a request's last failure",
	Notes:   "It counts as a write, as it runs SQL through a scratch dataset. Ask why the request is stuck first: that only reads.",
	Example: "fluig request error-log 106 --env demo",
	Writes:  op.ConfirmInProduction, Additive: true, List: "values",
}, func(ctx context.Context, c *op.Call, in errorLogInput) (errorLogResult, error) {
	table, err := bpm.New(c.Client).ErrorLog(ctx, in.ID, bpm.ErrorLogOptions{Details: in.Details})
	return errorLogResult{table, len(table.Rows)}, err
})
