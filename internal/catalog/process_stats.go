package catalog

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/job/statspage"
	"github.com/go-fluig/go-fluig/internal/op"
)

type statsInput struct {
	ProcessID string `json:"processId" arg:"process" help:"Process id"`
	Versions  []int  `json:"processVersion,omitempty" flag:"version" min:"1" help:"Only requests on these versions"`
	From      string `json:"from,omitempty" help:"First day on which they started, YYYY-MM-DD"`
	To        string `json:"to,omitempty" help:"Last day, inclusive"`
	Period    string `json:"period,omitempty" enum:"today,yesterday,this_week,last_week,this_month,last_month,this_year,last_year,last_n_days" help:"São Paulo days, instead of from and to"`
	Days      int    `json:"days,omitempty" help:"How many, for last_n_days"`
	By        string `json:"by,omitempty" enum:"day,week,month" help:"Periods of the trend; what suits the dates if absent"`
	ClockTime bool   `json:"clockTime,omitempty" help:"Count every hour, not only working hours"`
	Diagram   bool   `json:"diagram,omitempty" help:"Add the heat map to the result, as SVG"`
	Page      string `json:"htmlFile,omitempty" flag:"-" path:"write" help:"Also write a page with a heat map and a trend to this file"`
}

type statsResult struct {
	bpm.Stats
	ResolvedPeriod *period.Resolved `json:"resolvedPeriod,omitempty"`
	SVG            string           `json:"svg,omitempty"`
	*op.Saved

	report statspage.Report
}

var _ = define(op.Spec{
	Tool: "fluig_process_stats", Command: "process stats", Toolset: "bpm",
	Summary: "Show where a process's time goes, step by step",
	Notes: "For each step: median and 90th percentile, pool wait apart from work, share late, rework, and the age of what is open. " +
		"Then the commonest paths, a trend and the versions. Seconds are working time unless calendar is empty. It reads every step of every request, so give a period on a large process.",
	Example: "fluig process stats compras --format text --env demo\nfluig process stats compras --from 2026-03-01 --by week --out compras.html --env demo",
	List:    "items", Columns: []string{"stateSequence", "stateName", "count", "medianSeconds", "p90Seconds", "poolMedianSeconds", "lateShare", "reworkShare", "open"},
	Formats: []string{"text", "html"},
}, processStats)

func processStats(ctx context.Context, c *op.Call, in statsInput) (result statsResult, err error) {
	opts := bpm.StatsOptions{Versions: in.Versions, By: in.By, ClockTime: in.ClockTime, Now: time.Now(),
		Progress: func(done int) { c.Progress(op.Progress{Label: "requests", Done: int64(done)}) }}
	if opts.Started, result.ResolvedPeriod, err = (period.Query{Period: in.Period, Days: in.Days, From: in.From, To: in.To}).Resolve(opts.Now); err != nil {
		return result, err
	}
	service := bpm.New(c.Client)
	if result.Stats, err = service.Stats(ctx, in.ProcessID, opts); err != nil {
		return result, err
	}
	result.report = statspage.Report{Stats: result.Stats, Scope: statsScope(c.Env, in.ProcessID, opts)}
	if n := len(result.Versions); n > 0 && (c.Shell || in.Diagram || in.Page != "") {
		def, err := service.Export(ctx, in.ProcessID, result.Versions[n-1].Version)
		if err == nil {
			result.report.SVG, err = result.report.HeatMap(def)
		}
		if err != nil {
			result.Warnings = append(result.Warnings, "could not draw the diagram: "+err.Error())
			result.report.Warnings = result.Warnings
		}
	}
	if in.Diagram {
		result.SVG = string(result.report.SVG)
	}
	if in.Page != "" {
		saved, err := c.Save(in.Page, func(w io.Writer) error {
			_, err := io.WriteString(w, result.report.HTML())
			return err
		})
		result.Saved = &saved
		return result, err
	}
	return result, nil
}

func statsScope(env, processID string, opts bpm.StatsOptions) string {
	day := func(t time.Time) string { return t.In(period.Zone()).Format(time.DateOnly) }
	scope := fmt.Sprintf("Requests of %s on %s", processID, env)
	if span := opts.Started; !span.Start.IsZero() {
		scope += ", started on or after " + day(span.Start)
	}
	if span := opts.Started; !span.End.IsZero() {
		scope += ", started up to " + day(span.End.Add(-time.Second))
	}
	return scope + ", as of " + opts.Now.In(period.Zone()).Format("2006-01-02 15:04") + "."
}

func (r statsResult) Prose(format string) string {
	p := r.report
	if format == "html" {
		return p.HTML()
	}
	var a alignedText
	a.row(fmt.Sprintf("%s: %d requests, of which %d finished, %d open and %d canceled.", cmp.Or(r.Description, r.ProcessID), r.Requests, r.Finished, r.Open, r.Canceled))
	if r.Requests == 0 {
		return a.String()
	}
	if r.Median != nil {
		a.row(fmt.Sprintf("Half finish within %s, and 90%% within %s.", p.Time(r.Median), p.Time(r.P90)))
	}
	a.row(p.Clock())
	a.heading("Steps, where most time went first")
	a.row("", "State", "Ended", "Median", "90th", "In pool", "Work", "Late", "Rework", "Open", "Oldest")
	for _, s := range r.Steps {
		a.row("", bpm.StateRef{Sequence: s.State, Name: s.Name}.String(), fmt.Sprint(s.Count), p.Time(s.Median), p.Time(s.P90), p.Time(s.PoolMedian), p.Time(s.WorkMedian),
			p.Percent(s.LateShare), p.Percent(s.ReworkShare), fmt.Sprint(s.Open), p.Time(s.OldestOpen))
	}
	if len(r.Paths) > 0 {
		a.heading("Commonest paths")
	}
	for _, path := range r.Paths {
		a.row("", fmt.Sprint(path.Count), p.Percent(&path.Share), p.Time(path.Median), path.Path)
	}
	row := func(name string, s bpm.RequestStats) {
		a.row("", name, fmt.Sprint(s.Requests), fmt.Sprint(s.Finished), fmt.Sprint(s.Open), p.Time(s.Median), p.Time(s.P90))
	}
	a.heading("Requests")
	a.row("", "Started in", "Count", "Finished", "Open", "Median", "90th")
	for _, t := range r.Trend {
		row(t.Period, t.RequestStats)
	}
	for _, v := range r.Versions {
		row(fmt.Sprint("version ", v.Version), v.RequestStats)
	}
	return a.String()
}
