package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/op"
)

type whyInput struct {
	oneRequest
	More []int `json:"more,omitempty" arg:"more" min:"1" help:"Further requests"`
}

type whyReport struct {
	bpm.Diagnosis
	Actions []action `json:"actions,omitempty"`
}

// whyResult is one diagnosis, or several under items.
type whyResult struct {
	*whyReport
	Items []whyReport `json:"items,omitempty"`
}

func (r whyResult) Prose(format string) string {
	if r.whyReport != nil {
		return r.whyReport.Prose(format)
	}
	texts := make([]string, len(r.Items))
	for i, report := range r.Items {
		texts[i] = report.Prose(format)
	}
	return strings.Join(texts, "\n---\n\n")
}

// Flat gives a row for each of several requests.
func (r whyResult) Flat() any {
	type row struct {
		ID       int       `json:"processInstanceId"`
		Process  string    `json:"processId"`
		Cause    bpm.Cause `json:"cause"`
		Verdict  string    `json:"verdict"`
		NextStep string    `json:"nextStep"`
	}
	if r.whyReport != nil {
		return r.whyReport
	}
	rows := make([]row, len(r.Items))
	for i, d := range r.Items {
		rows[i] = row{d.ID, d.ProcessID, d.Cause, d.Verdict, d.NextStep}
	}
	return rows
}

var _ = define(op.Spec{
	Tool: "fluig_request_why", Command: "request why", Toolset: "bpm", Exposure: op.Core,
	Summary: "Say why a request is stuck, and what to do next",
	Notes:   "Start here for any question about a request. What could not be read is in unread.",
	Example: "fluig request why 104 --env demo\nfluig request why 105 106 --format text --env demo", Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in whyInput) (whyResult, error) {
	const most, atOnce = 100, 3
	ids := slices.Concat([]int{in.ID}, in.More)
	if len(ids) > most {
		return whyResult{}, fluig.Errorf(fluig.ErrInvalid, "%d requests are given, and the most is %d", len(ids), most).WithHint("for all of them, use %s", hint.Command("triage"))
	}
	reports, errs := make([]whyReport, len(ids)), make([]error, len(ids))
	parallel.Each(atOnce, len(ids), func(i int) {
		r := &reports[i]
		r.Diagnosis, errs[i] = bpm.New(c.Client).Why(ctx, ids[i], time.Now())
		r.Actions = actionsFor(c, r.Advice)
		r.NextStep = adviceText(r.Actions, "\n")
	})
	if len(ids) == 1 {
		return whyResult{whyReport: &reports[0]}, errs[0]
	}
	return whyResult{Items: reports}, cmp.Or(errs...)
})
