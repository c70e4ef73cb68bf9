package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
)

type triageInput struct {
	ProcessIDs []string    `json:"processId,omitempty" flag:"process" help:"Only these processes"`
	Causes     []bpm.Cause `json:"cause,omitempty" enum:"service_error,stalled,inactive_assignee,empty_pool,no_step,overdue" help:"Only these causes"`
	Stuck      bool        `json:"stuck,omitempty" help:"Leave out what is only overdue"`
	ExitCode   bool        `json:"exitCode,omitempty" tool:"-" help:"Exit with 7 if anything is found"`
}

func (in triageInput) wants(cause bpm.Cause) bool {
	return (len(in.Causes) == 0 || slices.Contains(in.Causes, cause)) && (!in.Stuck || cause.IsStuck())
}

type triageRow struct {
	bpm.Trouble
	Text      string `json:"advice"`
	Next      string `json:"next"`
	Otherwise string `json:"otherwise"` // another way out, with its command
}

// triageItem adds the next step as a call, for agents and the console.
type triageItem struct {
	triageRow
	Tool      string  `json:"nextTool,omitempty"`
	Arguments op.Args `json:"nextArguments,omitempty"`

	others []action
}

type triageReport struct {
	Counts   map[bpm.Cause]int `json:"counts"`
	Open     int               `json:"openRequests"`
	Items    []triageItem      `json:"items"`
	Warnings []string          `json:"warnings,omitempty"`

	env string
}

var causeTitles = []struct {
	cause bpm.Cause
	title string
}{
	{bpm.CauseServiceError, "Failed service task"}, {bpm.CauseStalled, "Stalled service task or gateway"}, {bpm.CauseInactiveAssignee, "Inactive holder"},
	{bpm.CauseEmptyPool, "Empty pool"}, {bpm.CauseNoStep, "In no state"}, {bpm.CauseOverdue, "Overdue"},
}

var _ = define(op.Spec{
	Tool: "fluig_triage", Command: "triage", Toolset: "bpm",
	Summary: "List everything stuck or late, each with its next step",
	Notes: "It covers every process, by cause and oldest first, and only reads. In a next step, USER, DATE and STATE stand for what a person must choose. " +
		"What could not be read is in warnings.",
	Example: "fluig triage --format text --env demo\nfluig triage --process compras --cause overdue --exit-code --env demo\n" +
		"fluig triage --format prometheus --out fluig.prom --env demo",
	List: "items", Columns: []string{"cause", "processInstanceId", "processId", "stateName", "holder", "startDate", "next"},
	Formats: []string{"text", "prometheus"},
}, triage)

func triage(ctx context.Context, c *op.Call, in triageInput) (triageReport, error) {
	found, err := bpm.New(c.Client).Triage(ctx, bpm.TriageOptions{ProcessIDs: in.ProcessIDs})
	if err != nil {
		return triageReport{}, err
	}
	report := triageReport{Counts: map[bpm.Cause]int{}, Open: found.Open, Items: []triageItem{}, Warnings: found.Warnings, env: c.Env}
	for _, group := range causeTitles {
		if in.wants(group.cause) {
			report.Counts[group.cause] = 0
		}
	}
	for _, trouble := range found.Items {
		if !in.wants(trouble.Cause) {
			continue
		}
		actions := actionsFor(c, trouble.Advice)
		item := triageItem{triageRow: triageRow{trouble, actions[0].Text, actions[0].call, adviceText(actions[1:], "; ")}, others: actions[1:]}
		if !c.Shell {
			item.Tool, item.Arguments = actions[0].Tool, actions[0].Arguments
		}
		report.Counts[trouble.Cause]++
		report.Items = append(report.Items, item)
	}
	switch {
	case in.ExitCode && len(report.Items) > 0:
		return report, op.WithResult(fluig.Errorf(op.ErrFindings, "%s", report.summary()))
	case in.ExitCode && len(report.Warnings) > 0: // a monitor must not take a blind spot for good news
		return report, op.WithResult(fluig.Errorf(fluig.ErrPartial, "nothing was found, but not every cause could be checked"))
	}
	return report, nil
}

// Flat leaves out the calls, whose arguments would add columns that differ by cause.
func (r triageReport) Flat() any {
	rows := make([]triageRow, len(r.Items))
	for i, item := range r.Items {
		rows[i] = item.triageRow
	}
	return workflowItems[triageRow]{rows}
}

func (r triageReport) summary() string {
	stuck := 0
	for _, item := range r.Items {
		if item.Stuck {
			stuck++
		}
	}
	return fmt.Sprintf("%d stuck and %d overdue; open requests: %d", stuck, len(r.Items)-stuck, r.Open)
}

func (r triageReport) Prose(format string) string {
	if format == "prometheus" {
		return r.metrics()
	}
	const shown = 20 // of each cause
	var a alignedText
	a.row(r.summary())
	for _, group := range causeTitles {
		items := slices.DeleteFunc(slices.Clone(r.Items), func(item triageItem) bool { return item.Cause != group.cause })
		if len(items) > 0 {
			a.heading(fmt.Sprintf("%s (%d)", group.title, len(items)))
		}
		for _, item := range items[:min(len(items), shown)] {
			a.trouble(item)
		}
		if len(items) > shown {
			a.row("", "", fmt.Sprintf("and %d more; --format table lists them all", len(items)-shown))
		}
	}
	return a.String()
}

func (a *alignedText) trouble(item triageItem) {
	where := item.ProcessID
	if item.State != 0 {
		where += ", state " + bpm.StateRef{Sequence: item.State, Name: item.StateName}.String()
	}
	a.row("", fmt.Sprint(item.RequestID), where+", since "+workflowClock(item.Since))
	a.row("", "", strings.ToUpper(item.Problem[:1])+item.Problem[1:])
	for _, next := range append([]action{{Text: item.Text, call: item.Next}}, item.others...) {
		a.row("", "", next.Text+":")
		a.lines.WriteString("\t\t  " + strings.NewReplacer("\t", " ", "\n", " ").Replace(next.call) + "\n")
	}
}

// metrics is the text format of Prometheus. Each cause has a total even at zero, so that an alert on it can end.
func (r triageReport) metrics() string {
	var text strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	gauge := func(name, help string, values map[string]int64) {
		fmt.Fprintf(&text, "# HELP fluig_%s %s\n# TYPE fluig_%[1]s gauge\n", name, help)
		for _, labels := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&text, "fluig_%s{env=\"%s\"%s} %d\n", name, quote(r.env), labels, values[labels])
		}
	}
	totals, byProcess, oldest := map[string]int64{}, map[string]int64{}, map[string]int64{}
	for cause, count := range r.Counts {
		totals[`,cause="`+string(cause)+`"`] = int64(count)
	}
	for _, item := range slices.Backward(r.Items) {
		cause := `,cause="` + string(item.Cause) + `"`
		byProcess[cause+`,process="`+quote(item.ProcessID)+`"`]++
		if !item.Since.IsZero() {
			oldest[cause] = item.Since.Unix()
		}
	}
	gauge("open_requests", "Requests that are open.", map[string]int64{"": int64(r.Open)})
	gauge("triage_tasks", "Tasks that are stuck or late.", totals)
	gauge("triage_process_tasks", "Tasks that are stuck or late, by process.", byProcess)
	gauge("triage_oldest_timestamp_seconds", "When the oldest such task began.", oldest)
	gauge("triage_unread", "Checks that could not be made.", map[string]int64{"": int64(len(r.Warnings))})
	return text.String()
}
