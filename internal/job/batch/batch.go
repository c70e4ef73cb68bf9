// Package batch sends many writes of one kind, each at most once. A journal
// records every item before and after it is sent, so the same command resumes.
package batch

import (
	"context"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/files/table"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

// Options are the choices that every batch takes.
type Options struct {
	Input       string            // a file with a row for each item; "-" is standard input
	Sheet       string            // of a workbook
	Locale      string            // "en-US", or else a workbook is displayed as in Brazil
	Ignore      []string          // columns to leave out
	Map         map[string]string // what a column is, where its header does not say
	GroupBy     string            // the column whose value joins lines into one item, each line being a child row
	ChildRows   []string          // files of child rows
	AcceptRows  []int             // rows that are items, though they look like totals or units
	Name        string            // a new name starts anew, and a used one resumes
	Concurrency int
	Rate        float64 // most items a second; 0 is no limit
	Failed      string  // a file for the rows that failed
	RetryFailed bool
	AcceptEdits bool  // send new rows although rows that were done are gone from the input
	MarkDone    []int // rows of unknown outcome that the user found done
	MarkUnsent  []int // those that the user found not done
}

// Host is what a batch needs from the program that runs it.
type Host struct {
	Client   *fluig.Client // read-only in a dry run
	DryRun   bool
	Journals string // the folder for them

	Files    *sandbox.Dir
	ReadFile func(path string) ([]byte, error)
	Encoding string
	FormatOf func(path string) output.Format
	// CheckText may refuse a cell.
	CheckText func(name, text string) error

	// Preview runs write up to its first change, and returns that, or nil if there is none.
	Preview func(client *fluig.Client, write func(*fluig.Client) error) (Preview, error)
	// Approve fails unless the user agrees to the plan.
	Approve  func(ctx context.Context, plan func() (any, error)) error
	Progress func(done, total int)
	Note     func(text string)
}

// Preview is a change that was not sent. It also encodes as JSON.
type Preview interface{ Prose(format string) string }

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
	waits      string // why it is still pending or unknown
}

// Job is what differs between the kinds of batch.
type Job struct {
	Command string // such as "request start"
	Subject string // its process or form, if it has one
	// Arguments are the command's other arguments. A row that failed is tried again when they change.
	Arguments any

	IDColumns  []string          // names for the column of Item.Target; none if the job creates things
	Options    []string          // columns, with a leading _ if they could be fields, that override an argument for their row
	Fields     map[string]string // for the rows that leave them blank
	ClearBlank bool              // a blank cell empties its field
	NoFields   bool
	// Unchecked skips the check of names and values against the form. Send need never repeat that check.
	Unchecked bool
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
	// mark reads what find must know about the server before a write. newest is the highest id that this run has made.
	mark(ctx context.Context, item *Item, newest int) ([]int, error)
	find(ctx context.Context, item *Item, mark []int) (finding, error)
	// undoKey is the name that undo has for what a write made or changed, or "" if it cannot be undone.
	undoKey(id int) string
}

// finding is what the server shows of a write whose outcome is unknown. The zero value is nothing.
type finding struct {
	same, other []int          // those with its values; others, which a script may have rewritten
	incomplete  map[int]string // what some of same lack
	unclear     string         // why the server cannot tell
}

const formUnknown = -1

func (j Job) creates() bool { return len(j.IDColumns) == 0 }

// batch is one run.
type batch struct {
	Job
	opts     Options
	host     Host
	undone   undo.Undone
	release  func() // ends the claim on the rows
	table    table.Table
	items    []*Item
	layouts  map[int]*layout
	journal  *journal
	name     string
	run      runRecord
	warnings []string

	hasChildLines bool     // lines of child rows were merged into the table
	linkColumns   []string // those that only tied such lines to their item
	// lines are those of the file behind each grouped row, by its number.
	lines       map[int][]table.Row
	lineColumns []string
}

// Run plans the batch, asks for confirmation and sends what is left to send.
// If there is a report, the error says only why not every item is done.
func Run(ctx context.Context, host Host, job Job, opts Options) (*Report, error) {
	b := &batch{Job: job, opts: opts, host: host, release: func() {}, layouts: map[int]*layout{}}
	defer func() { b.journal.close(); b.release() }()
	if err := b.plan(ctx); err != nil {
		return nil, err
	}
	todo := b.pending()
	if host.DryRun {
		return b.preview(ctx, todo)
	}
	if len(todo) > 0 {
		if err := host.Approve(ctx, func() (any, error) { return b.preview(ctx, todo) }); err != nil {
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
	report.Sent = len(slices.DeleteFunc(todo, func(item *Item) bool { return item.status() == Pending }))
	return report, report.failure(stopped, unsaved)
}

// Count returns the number of rows in the input, or 0 if it has none or cannot be read. It sends no request.
func (o Options) Count(host Host) int {
	if o.Input == "" || o.GroupBy != "" {
		return 0
	}
	t, _ := o.read(host, nil) // the run itself reports a bad file
	return len(t.Rows)
}

func (o Options) read(host Host, known func(string) bool) (table.Table, error) {
	data, err := host.ReadFile(o.Input)
	if err != nil {
		return table.Table{}, err
	}
	return table.Read(o.source(), data, table.Options{Encoding: host.Encoding, Sheet: o.Sheet, English: o.Locale == "en-US", Known: known,
		FirstSheet: true, KeepNested: true})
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
