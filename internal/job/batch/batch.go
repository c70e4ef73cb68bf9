// Package batch sends many writes of one kind, each at most once. A journal
// records every item before and after it is sent, so the same command resumes.
package batch

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/table"
	"github.com/go-fluig/go-fluig/internal/op"
)

// Options are the arguments that every batch takes.
type Options struct {
	Input       string   `json:"input,omitempty" path:"read" help:"Do one for each row of this CSV, XLSX or JSON Lines file (- for standard input)"`
	Sheet       string   `json:"sheet,omitempty" help:"Sheet of the input, if several have data"`
	Locale      string   `json:"locale,omitempty" enum:"pt-BR,en-US" help:"How an XLSX input displays numbers and dates; pt-BR if absent"`
	Ignore      []string `json:"ignoreColumn,omitempty" help:"Column of the input to leave out"`
	Name        string   `json:"batch,omitempty" help:"Name of the batch: a new one starts anew, a used one resumes"`
	Concurrency int      `json:"concurrency,omitempty" min:"1" max:"16" help:"Items at a time; 2 if absent"`
	Rate        float64  `json:"rate,omitempty" min:"0.001" help:"Most items a second"`
	Failed      string   `json:"failed,omitempty" path:"write" help:"Write the rows that failed to this .csv, .xlsx or .jsonl file"`
	RetryFailed bool     `json:"retryFailed,omitempty" help:"Send again the rows that failed and have not changed"`
	AcceptEdits bool     `json:"acceptEdits,omitempty" help:"Send new rows although rows that were done are gone from the input"`
	MarkDone    []int    `json:"markDone,omitempty" min:"1" help:"Row of unknown outcome that you found done"`
	MarkUnsent  []int    `json:"markUnsent,omitempty" min:"1" help:"Row of unknown outcome that you found not done; it is sent"`
}

// Item is one write.
type Item struct {
	Row     int
	Target  int               // the request or card that it acts on
	Fields  map[string]string // form fields, in the form's spelling
	Options map[string]string // the cells of Job.Options that are not blank

	cells      map[string]string // as the file has them
	form       int
	key, loose string // see [Item.identify]
	entry      *entry // nil until the journal knows it
	earlier    bool   // an earlier run gave its result
	waits      string // why it is pending, if not for its turn
}

// Job is what differs between the kinds of batch.
type Job struct {
	Command string // such as "request start"
	Subject string // its process or form, if it has one
	// Arguments are the command's other arguments. A row that failed is tried again when they change.
	Arguments any

	IDColumns  []string          // names for the column of Item.Target; none if the job creates things
	Options    []string          // columns, each with a leading _, that stand for a flag
	Fields     map[string]string // for the rows that leave them blank
	ClearBlank bool              // a blank cell empties its field
	NoFields   bool
	// Check refuses a bad item, before anything is sent.
	Check func(*Item) error
	// Send makes the write, which must go through [fluig.Client.Propose], and returns what it made or changed.
	Send func(context.Context, *fluig.Client, *Item) (id int, warnings []string, err error)
	Kind Kind

	// Select, if set, gives the rows instead of a file. Filter is what it selects by.
	Select func(context.Context) ([]map[string]string, error)
	Filter any
}

// Kind knows how the server shows one kind of write.
type Kind interface {
	// form returns the form of every item, or formUnknown.
	form(ctx context.Context) (int, error)
	// locate notes the form of each item, and reports the items whose target does not exist.
	locate(ctx context.Context, items []*Item, missing func(*Item, error)) error
	// mark notes what find needs to know of the time before a write. newest is the highest id that this run has made.
	mark(ctx context.Context, item *Item, newest int) ([]int, error)
	find(ctx context.Context, item *Item, mark []int) (finding, error)
}

// finding is what the server shows of a write whose outcome is unknown. The zero value is nothing.
type finding struct {
	same, other []int          // what holds its values; what may be it all the same
	incomplete  map[int]string // what some of same lack
	unclear     string         // why looking cannot tell
}

const formUnknown = -1

func (j Job) creates() bool { return len(j.IDColumns) == 0 }

// batch is one run.
type batch struct {
	Job
	opts     Options
	call     *op.Call
	table    table.Table
	items    []*Item
	layouts  map[int]*layout
	journal  *journal
	name     string
	run      runRecord
	warnings []string
}

// Run plans the batch, asks for confirmation and sends what is left to send.
// If there is a report, the error says only why not every item is done.
func Run(ctx context.Context, c *op.Call, job Job, opts Options) (*Report, error) {
	b := &batch{Job: job, opts: opts, call: c, layouts: map[int]*layout{}}
	defer func() { b.journal.close() }()
	if err := b.plan(ctx); err != nil {
		return nil, err
	}
	todo := b.pending()
	if c.DryRun {
		return b.preview(ctx, todo)
	}
	if len(todo) > 0 {
		if err := c.Approve(ctx, func() (any, error) { return b.preview(ctx, todo) }); err != nil {
			return nil, err
		}
	}
	if err := b.journal.commit(); err != nil {
		return nil, err
	}
	stopped := b.sendAll(ctx, todo)
	if stopped == nil && len(todo) > 0 {
		stopped = b.lookUp(ctx)
	}
	unsaved := b.writeFailed(len(todo) > 0)
	report := b.report(len(todo))
	return report, op.WithResult(report.failure(stopped, unsaved))
}

// Count returns the rows of the input, without a request. It is 0 if that cannot be told.
func (o Options) Count(c *op.Call) int {
	if o.Input == "" {
		return 0
	}
	t, _ := o.read(c, nil) // the run itself reports a bad file
	return len(t.Rows)
}

func (o Options) read(c *op.Call, known func(string) bool) (table.Table, error) {
	data, err := c.ReadFile(o.Input)
	if err != nil {
		return table.Table{}, err
	}
	return table.Read(o.source(), data, table.Options{Encoding: c.Encoding(), Sheet: o.Sheet, English: o.Locale == "en-US", Known: known})
}

// source names where the rows come from.
func (o Options) source() string {
	switch o.Input {
	case "":
		return "the selection"
	case "-":
		return "standard input"
	}
	return o.Input
}

func invalid(format string, args ...any) *fluig.Error {
	return fluig.Errorf(fluig.ErrInvalid, format, args...)
}
