package company

import (
	"iter"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// Level is what a list is made of.
type Level int

// The levels of a list.
const (
	RequestLevel Level = iota
	ActivityLevel
	TaskLevel
)

// Row is a request, one of its activities, or one of that activity's tasks.
type Row struct {
	Request  *workflow.Request
	Activity *workflow.Activity
	Transfer int // the task's position, from 1
}

// Task returns the task of a row at [TaskLevel].
func (row Row) Task() *workflow.Task { return &row.Activity.Tasks[row.Transfer-1] }

// Period returns when the row started, ended and was due.
func (row Row) Period() workflow.Period {
	if row.Activity == nil {
		return row.Request.Period
	}
	period := row.Activity.Period
	if row.Transfer > 0 {
		period.End = row.Task().End
	}
	return period
}

// Steps returns the row's own activity, or for a request the ones that it is in.
func (row Row) Steps() []*workflow.Activity {
	if row.Activity != nil {
		return []*workflow.Activity{row.Activity}
	}
	return row.Request.Current()
}

// HeldBy tells whether a matching assignee holds the row.
func (row Row) HeldBy(match func(assignee string) bool) bool {
	if row.Transfer > 0 {
		return match(row.Task().Assignee)
	}
	return slices.ContainsFunc(row.Steps(), func(a *workflow.Activity) bool { return a.Current() != nil && match(a.Current().Assignee) })
}

// Rows yields rows in their natural order: by request, movement and transfer.
func Rows(requests []*workflow.Request, level Level) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, r := range requests {
			if !YieldRows(r, level, yield) {
				return
			}
		}
	}
}

// YieldRows yields the rows of one request. It returns false when yield did.
func YieldRows(r *workflow.Request, level Level, yield func(Row) bool) bool {
	if level == RequestLevel {
		return yield(Row{Request: r})
	}
	for _, a := range r.Activities {
		if level == ActivityLevel && !yield(Row{Request: r, Activity: a}) {
			return false
		}
		for i := range a.Tasks {
			if level == TaskLevel && !yield(Row{r, a, i + 1}) {
				return false
			}
		}
	}
	return true
}

// SecondOfDay counts the seconds since midnight.
func SecondOfDay(t time.Time) int { return t.Hour()*3600 + t.Minute()*60 + t.Second() }
