// Package mirror copies trees of files between a server and a local folder.
//
// A ledger remembers what each file held when both sides last agreed. That is
// how a run skips what is unchanged, resumes, and tells which side was edited.
// Nothing is ever deleted, and an edit is overwritten only after it is stored.
package mirror

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

// maxOutages is how many files in a row may fail to reach the server before a run gives up.
const maxOutages = 10

// Mirror is a local folder and the server that it is kept alike with.
type Mirror struct {
	Client      *fluig.Client
	Files       *sandbox.Dir
	Dir         string
	StateDir    string
	Concurrency int
	// Overwrite lets this run's source win over an edit on the other side, which is stored first.
	Overwrite bool
	// DryRun makes a push report what it would do.
	DryRun bool
	// Check, if set, may refuse a file that a push is about to send.
	Check func(name string, content io.Reader) error
	// Progress, if set, is told how many of the files found so far are settled.
	Progress func(done, total int)
}

// Status is what became of one file or folder.
type Status string

// The statuses. Conflict and Failed make a run partial.
const (
	Created   Status = "created"
	Updated   Status = "updated"
	Unchanged Status = "unchanged"
	Kept      Status = "kept"     // only the destination was edited
	Conflict  Status = "conflict" // the sides differ, and neither is known to be the older
	Skipped   Status = "skipped"  // not something that a mirror copies
	Failed    Status = "failed"
)

// Item is the outcome of one file or folder.
type Item struct {
	Path       string `json:"path"` // below the local folder, with "/"; a folder's ends in one
	Status     Status `json:"status"`
	DocumentID int    `json:"documentId,omitempty"`
	Bytes      int64  `json:"bytes,omitempty"`
	Note       string `json:"note,omitempty"`
	Backup     string `json:"backup,omitempty"` // file that holds what a pull overwrote
}

// Report is the outcome of a run. Items leaves out what is unchanged.
type Report struct {
	Dir      string         `json:"dir"`
	Counts   map[Status]int `json:"counts"`
	Items    []Item         `json:"items"`
	Warnings []string       `json:"warnings,omitempty"`
}

// run is one pull or push.
type run struct {
	Mirror
	ledger *ledger
	stop   context.CancelCauseFunc

	mu                   sync.Mutex
	report               Report
	done, total, outages int
	anyUnknown           bool // a write may still take effect
}

// do runs work under the ledger of source. The report is nil if work failed before it touched any file.
func (m Mirror) do(ctx context.Context, source string, work func(context.Context, *run) error) (*Report, error) {
	if err := m.Files.Check(m.Dir); err != nil {
		return nil, err
	}
	if info, err := m.Files.Stat(m.Dir); err == nil && !info.IsDir() {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is a file", m.Dir).WithHint("name a folder")
	}
	config := m.Client.Config()
	book, err := openLedger(ctx, state.About(m.Files.Abs(m.Dir), func(dir string) string {
		key := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %q", config.Host, config.Company, source, dir))
		return filepath.Join(m.StateDir, "mirror", fmt.Sprintf("%x.jsonl", key[:12]))
	}))
	if err != nil {
		return nil, err
	}
	defer book.close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &run{Mirror: m, ledger: book, stop: stop, report: Report{Dir: m.Files.Abs(m.Dir), Counts: map[Status]int{}, Items: []Item{}}}
	if err = work(ctx, r); ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil && len(r.report.Counts) == 0 {
		return nil, err
	}
	return r.finish(err)
}

func (r *run) finish(err error) (*Report, error) {
	report, counts := &r.report, r.report.Counts
	slices.SortStableFunc(report.Items, func(a, b Item) int { return cmp.Compare(a.Path, b.Path) })
	if counts[Kept] > 0 {
		report.Warnings = append(report.Warnings, fmt.Sprintf("files edited at the destination were left as they are: %d", counts[Kept]))
	}
	switch code := fluig.CodeOf(err); {
	case code == fluig.ErrAuth || code == fluig.ErrLoginBlocked:
	case err != nil:
		err = fluig.Errorf(fluig.ErrPartial, "the copy stopped early: %s", err.Error()).WithHint("run the same command to go on")
	case r.DryRun && counts[Conflict]+counts[Failed] > 0: // the plan itself is whole
		report.Warnings = append(report.Warnings, fmt.Sprintf("not everything would be copied: %d in conflict, %d failing", counts[Conflict], counts[Failed]))
	case counts[Conflict] > 0:
		err = fluig.Errorf(fluig.ErrPartial, "not everything was copied: %d in conflict, %d failed", counts[Conflict], counts[Failed]).
			WithHint("compare each conflict; %s replaces the destination's copy, after storing it", hint.Arg("force"))
	case counts[Failed] > 0:
		err = fluig.Errorf(fluig.ErrPartial, "not everything was copied: %d failed", counts[Failed]).WithHint("run the same command to try those again")
	}
	if partial, ok := errors.AsType[*fluig.Error](err); ok && partial.Code == fluig.ErrPartial && r.anyUnknown {
		partial.Err = fluig.ErrUnknownOutcome // so that undo keeps the backups of those files
	}
	return report, err
}

// settle records an outcome, and stops the run at a failure that every later file would share.
func (r *run) settle(item Item, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch fluig.CodeOf(err) {
	case fluig.ErrCanceled:
		return
	case fluig.ErrAuth, fluig.ErrLoginBlocked, fluig.ErrReadOnly:
		r.stop(err)
	case fluig.ErrNetwork, fluig.ErrUnavailable, fluig.ErrTimeout, fluig.ErrBlocked, fluig.ErrWebPage, fluig.ErrUnknownOutcome:
		if r.outages++; r.outages == maxOutages {
			r.stop(err)
		}
	default:
		r.outages = 0
	}
	if err != nil {
		r.anyUnknown = r.anyUnknown || errors.Is(err, fluig.ErrUnknownOutcome)
		item.Status, item.Note, item.Bytes = Failed, err.Error(), 0
	}
	if r.report.Counts[item.Status]++; item.Status != Unchanged {
		r.report.Items = append(r.report.Items, item)
	}
}

// each calls do for 0 to n-1, a few at a time, until the run is stopped.
func (r *run) each(ctx context.Context, n int, do func(i int)) {
	parallel.Each(max(r.Concurrency, 1), n, func(i int) {
		if ctx.Err() == nil {
			do(i)
		}
	})
}

// transfer settles n files.
func (r *run) transfer(ctx context.Context, n int, copyFile func(i int) (Item, error)) {
	r.advance(0, n)
	r.each(ctx, n, func(i int) {
		r.settle(copyFile(i))
		r.advance(1, 0)
	})
}

func (r *run) advance(done, found int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done, r.total = r.done+done, r.total+found; r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

func (r *run) local(path string) string { return filepath.Join(r.Dir, filepath.FromSlash(path)) }
