package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/output"
)

const sampleSize = 3

// Report is the result of a batch, or its plan.
type Report struct {
	OK       *bool          `json:"ok,omitempty"` // every item is done; a plan with items to send does not have it
	Batch    string         `json:"batch"`
	Total    int            `json:"total"`
	Counts   map[Status]int `json:"counts"`
	Earlier  int            `json:"doneEarlier"`
	Sent     int            `json:"sent"` // by this run
	Sample   []Sample       `json:"sample,omitempty"`
	Items    []Result       `json:"items"`
	Journal  string         `json:"journal"`
	Warnings []string       `json:"warnings,omitempty"`

	command string
	planned bool
	columns []string // of the input
}

// Result is where one item stands.
type Result struct {
	Row     int        `json:"row"`
	Status  Status     `json:"status"`
	ID      int        `json:"id,omitempty"` // of the request or card
	Earlier bool       `json:"earlier"`      // an earlier run gave this result
	Code    fluig.Code `json:"code,omitempty"`
	Message string     `json:"message,omitempty"`

	cells map[string]string
}

// Sample is the dry run of one item.
type Sample struct {
	Row    int     `json:"row"`
	Change Preview `json:"change,omitempty"` // nil if it would change nothing, or fail
	Error  string  `json:"error,omitempty"`
}

func (b *batch) preview(ctx context.Context, todo []*Item) (*Report, error) {
	report := b.report(len(todo))
	if report.planned = true; !report.finished() {
		report.OK = nil
	}
	for _, item := range todo[:min(len(todo), sampleSize)] {
		plan, err := b.host.Preview(b.host.Client, func(client *fluig.Client) error {
			_, _, err := b.Send(ctx, client, item)
			return err
		})
		sample := Sample{Row: item.Row, Change: plan}
		if stopsAll(err) || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		} else if err != nil {
			sample.Error = err.Error()
		}
		report.Sample = append(report.Sample, sample)
	}
	return report, nil
}

// report describes the items. todo is how many this run had to send.
func (b *batch) report(todo int) *Report {
	r := &Report{Batch: b.name, Total: len(b.items), Items: []Result{}, Journal: b.journal.path, command: b.run.Command,
		Counts: map[Status]int{Done: 0, Failed: 0, Partial: 0, Unknown: 0, Pending: 0}}
	r.Warnings = append(r.Warnings, b.warnings...)
	if b.opts.Input != "" {
		r.columns = slices.DeleteFunc(slices.Clone(b.table.Columns), func(column string) bool {
			_, childRow := form.SplitCell(column)
			return strings.EqualFold(column, errorColumn) || slices.Contains(b.table.Nested, column) || b.hasChildLines && childRow > 0
		})
	}
	var warned []int
	for _, item := range b.items {
		e := cmp.Or(item.entry, &entry{Status: Pending})
		result := Result{Row: item.Row, Status: e.Status, ID: cmp.Or(e.ID, item.Target), Earlier: item.earlier, Code: e.Code, Message: e.Message, cells: item.cells}
		if e.Status == Unknown {
			result.Code = fluig.ErrUnknownOutcome
		}
		if e.Status == Unknown || e.Status == Pending {
			result.Message = joined(result.Message, item.waits)
		}
		if result.Message = joined(append([]string{result.Message}, e.Warnings...)...); len(e.Warnings) > 0 && !item.earlier {
			warned = append(warned, item.Row)
		}
		if r.Counts[e.Status]++; e.Status == Done && item.earlier {
			r.Earlier++
		}
		r.Items = append(r.Items, result)
	}
	r.OK = new(r.finished())
	if len(warned) > 0 {
		r.Warnings = append(r.Warnings, "see the message of these rows, which were done with a warning: "+listed(warned))
	}
	switch {
	case r.Total == 0:
		r.Warnings = append(r.Warnings, "no open request matches the filters")
	case todo == 0 && r.finished():
		r.Warnings = append(r.Warnings, fmt.Sprintf("this batch is finished, so there was nothing to send; to start anew, add %s with a new name", hint.Arg("batch")))
	case r.Earlier > 0:
		r.Warnings = append(r.Warnings, fmt.Sprintf("skipped %s that an earlier run did; to start anew instead, add %s with a new name", plural(r.Earlier, "row"), hint.Arg("batch")))
	}
	return r
}

func joined(texts ...string) (text string) {
	for _, part := range texts {
		if part != "" {
			text = strings.TrimPrefix(text+"; "+part, "; ")
		}
	}
	return text
}

func (r *Report) finished() bool { return r.Counts[Done] == r.Total }

func (r *Report) summary() string {
	if r.Total > 0 && r.Earlier == r.Total {
		return fmt.Sprintf("nothing was sent: an earlier run did %d of %[1]d", r.Total)
	}
	text := fmt.Sprintf("%d of %d done", r.Counts[Done], r.Total)
	for _, status := range []Status{Failed, Partial, Unknown, Pending} {
		if r.Counts[status] > 0 {
			text += fmt.Sprintf(", %d %s", r.Counts[status], status)
		}
	}
	return text
}

// failure is nil if every item is done. stopped is why the run ended early, and unsaved why there is no file of failed rows.
func (r *Report) failure(stopped, unsaved error) error {
	if r.finished() && unsaved == nil {
		return nil
	}
	code, message, hints := fluig.ErrPartial, r.summary(), []any{}
	switch {
	case errors.Is(stopped, fluig.ErrAuth), errors.Is(stopped, fluig.ErrLoginBlocked):
		code, message, hints = fluig.ErrAuth, message+"; stopped: "+stopped.Error(), append(hints, hint.Of(stopped))
	case stopped != nil:
		message += "; stopped: " + stopped.Error()
	}
	if unsaved != nil {
		message += "; the failed rows were not saved: " + unsaved.Error()
	}
	if r.Counts[Pending] > 0 {
		hints = append(hints, "the same command goes on with the pending rows")
	}
	if r.Counts[Failed] > 0 {
		hints = append(hints, hint.Format("fix the failed rows and run it again, or add %s; %s saves them", hint.Arg("retry-failed"), hint.Arg("failed FILE")))
	}
	if r.Counts[Unknown] > 0 {
		hints = append(hints, "the same command looks for the unknown rows, and does not send one that may have run")
	}
	if r.Counts[Unknown]+r.Counts[Partial] > 0 {
		hints = append(hints, hint.Format("to decide an unknown or partial row yourself, look at the server and add %s or %s", hint.Arg("mark-done ROW"), hint.Arg("mark-unsent ROW")))
	}
	hints = slices.DeleteFunc(hints, func(text any) bool { return fmt.Sprint(text) == "" })
	failure := fluig.Errorf(code, "%s", message).WithHint(strings.TrimPrefix(strings.Repeat("; %s", len(hints)), "; "), hints...)
	if r.Counts[Unknown] > 0 {
		failure.Err = fluig.ErrUnknownOutcome // so that undo keeps the backups of those rows
	}
	return failure
}

// Flat gives one row for each item: its result, and then the columns of the input.
func (r *Report) Flat() any {
	if len(r.columns) == 0 {
		return r.Items
	}
	names := []string{"row", "status", "id", "earlier", "code", "message"}
	for _, column := range r.columns {
		for slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column) }) {
			column = "input." + column
		}
		names = append(names, column)
	}
	rows := make([]jsontext.Value, len(r.Items))
	for i, item := range r.Items {
		own := []jsontext.Value{jsontext.Value(strconv.Itoa(item.Row)), output.Text(string(item.Status)), nil,
			jsontext.Value(strconv.FormatBool(item.Earlier)), output.Text(string(item.Code)), output.Text(item.Message)}
		if item.ID != 0 {
			own[2] = jsontext.Value(strconv.Itoa(item.ID))
		}
		for at, cell := range append(own, cellsIn(r.columns, item.cells)...) {
			if cell == nil {
				cell = jsontext.Value("null")
			}
			rows[i] = fmt.Appendf(rows[i], ",%s:%s", output.Text(names[at]), cell)
		}
		rows[i] = fmt.Appendf(nil, "{%s}", rows[i][1:])
	}
	return rows
}

// Prose leaves out the items that were done before, and those that only wait for their turn.
func (r *Report) Prose(string) string {
	var text strings.Builder
	for _, item := range r.Items {
		if item.Status == Done && item.Earlier || item.Status == Pending && item.Message == "" {
			continue
		}
		id := ""
		if item.ID != 0 {
			id = fmt.Sprint(item.ID)
		}
		text.WriteString(strings.TrimSpace(fmt.Sprintf("row %-5d %-8s %-7s %s", item.Row, item.Status, id, item.Message)) + "\n")
	}
	if !r.planned {
		return text.String() + r.summary() + "\n"
	}
	for _, sample := range r.Sample {
		switch {
		case sample.Change != nil:
			fmt.Fprintf(&text, "Row %d: %s", sample.Row, sample.Change.Prose(""))
		case sample.Error != "":
			fmt.Fprintf(&text, "Row %d would fail: %s\n", sample.Row, sample.Error)
		default:
			fmt.Fprintf(&text, "Row %d would change nothing\n", sample.Row)
		}
	}
	return text.String() + fmt.Sprintf("%s: %s to send, of %d\n", r.command, plural(r.Counts[Pending], "item"), r.Total)
}
