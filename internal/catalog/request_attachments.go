package catalog

import (
	"context"
	"reflect"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/job/mirror"
	"github.com/go-fluig/go-fluig/internal/op"
)

type attachmentsInput struct {
	ID int `json:"processInstanceId" shell:"optional" arg:"request" min:"1" help:"Request number"`

	attachmentsCopy `tool:"-"`
}

type attachmentsCopy struct {
	Dir        string              `json:"dir,omitempty" flag:"out" path:"dir" help:"Folder that receives the files, in a subfolder for each request"`
	ProcessIDs []string            `json:"processId,omitempty" flag:"process" help:"Take the requests of this process"`
	Status     []bpm.RequestStatus `json:"status,omitempty" enum:"OPEN,CANCELED,FINALIZED" help:"Statuses; all if absent"`
	workflowDays
	mirrorOptions
}

func (in attachmentsInput) filter() requestFilter {
	return requestFilter{workflowFilter{ProcessIDs: in.ProcessIDs, workflowDays: in.workflowDays}, in.Status}
}

func (in attachmentsInput) Validate() error {
	switch {
	case in.ID != 0 && !reflect.ValueOf(in.filter()).IsZero():
		return fluig.Errorf(fluig.ErrInvalid, "give a request number or filters, not both")
	case in.ID == 0 && (len(in.ProcessIDs) == 0 || in.Dir == ""):
		return fluig.Errorf(fluig.ErrInvalid, "give a request number, or --process with --out DIR")
	}
	return nil
}

var _ = define(op.Spec{
	Tool: "fluig_process_attachments", Command: "request attachments", Toolset: "bpm",
	Summary: "List a request's attachments",
	Notes:   "The form itself is listed too, with mainForm true; it is not a file. In the shell, --out DIR saves the files, of one request or of a whole process.",
	Example: "fluig request attachments 108 --env demo\nfluig request attachments --process compras --out anexos --env demo",
	List:    "items", Columns: []string{"attachmentSequence", "documentName", "documentId", "mainForm", "user.name", "date"},
}, func(ctx context.Context, c *op.Call, in attachmentsInput) (any, error) {
	service := bpm.New(c.Client)
	if in.Dir == "" {
		return workflowItemsOf(service.Attachments(ctx, in.ID))
	}
	opts, _, err := in.filter().options()
	if err != nil {
		return nil, err
	}
	opts.OldestFirst = true // so that a request started meanwhile shifts no page
	requests := service.Requests(ctx, opts)
	if in.ID != 0 {
		requests = func(yield func(bpm.Request, error) bool) { yield(service.Request(ctx, in.ID)) }
	}
	return in.run(c, in.Dir, func(m mirror.Mirror) (*mirror.Report, error) { return m.PullAttachments(ctx, requests) })
})
