package manager

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// Options are the settings of every call that changes something.
type Options struct {
	Selection
	Consent
	Force  bool // also replace or remove an entry that was made or changed by someone else
	DryRun bool // write nothing, and return the differences
}

// Result is what a call changed, or would change.
type Result struct {
	DryRun   bool     `json:"dryRun,omitempty"`
	Changes  []Change `json:"changes"`
	Diff     string   `json:"diff,omitempty"`  // of a dry run, with secrets masked
	Needs    []string `json:"needs,omitempty"` // of a dry run: the consent that is still missing
	Warnings []string `json:"warnings,omitempty"`
}

// Change is what happened to one entry.
type Change struct {
	Place
	// Action is added, updated, enabled, disabled, removed, imported, purged or
	// unchanged; or, for one that was skipped, incompatible or failed.
	Action string `json:"action"`
	Detail string `json:"detail,omitempty"`
	Next   string `json:"next,omitempty"` // what makes the client notice
	Backup string `json:"backup,omitempty"`

	reaches string
}

const unchanged = "unchanged"

// plan collects edits in memory. They are saved together or not at all.
type plan struct {
	*view
	opts      Options
	result    Result
	activated []activation
	skipped   []error
}

// change runs build, gets consent for what it activates, and saves.
func (m *Manager) change(ctx context.Context, verb, name string, opts Options, build func(*plan) error) (Result, error) {
	if err := errors.Join(opts.Selection.validate(), opts.Consent.validate()); err != nil {
		return Result{}, err
	}
	if !opts.DryRun {
		unlock, err := state.Lock(ctx, m.store.path("registry"))
		if err != nil {
			return Result{}, localError(err)
		}
		defer unlock()
	}
	v, err := m.read(opts.Selection)
	if err != nil {
		return Result{}, err
	}
	p := &plan{view: v, opts: opts, result: Result{DryRun: opts.DryRun, Changes: []Change{}}}
	if err := build(p); err != nil {
		return Result{}, localError(err)
	}
	needs, err := v.review(p.activated, p.warn)
	if opts.DryRun {
		if err != nil {
			return Result{}, err
		}
		p.result.Diff, p.result.Needs = p.diff(), flagsOf(opts.missing(needs))
		return p.result, p.incomplete()
	}
	if err == nil {
		err = m.obtain(ctx, opts.Consent, needs)
	}
	if err == nil {
		err = p.save(name)
	}
	if failed := m.audit(p.events(verb, flagsOf(needs), err)...); failed != nil {
		p.warn("%v", failed)
	}
	if err != nil {
		return Result{}, localError(err)
	}
	return p.result, p.incomplete()
}

// localError classes a failure to read, edit or write a file.
func localError(err error) error {
	if fluig.CodeOf(err) != "" {
		return err
	}
	return fluig.Errorf(fluig.ErrConfig, "%w", err)
}

func (p *plan) warn(format string, args ...any) {
	p.result.Warnings = appendNew(p.result.Warnings, fmt.Sprintf(format, args...))
}

// skip reports an entry that was left out of a call over everything found.
func (p *plan) skip(place Place, cause error) {
	action := string(Failed)
	if errors.Is(cause, fluig.ErrUnsupported) {
		action = string(Incompatible)
	}
	detail := cause.Error()
	if e, ok := errors.AsType[*fluig.Error](cause); ok && e.Hint != "" {
		detail += "; " + e.Hint
	}
	p.result.Changes = append(p.result.Changes, Change{Place: place, Action: action, Detail: detail})
	p.skipped = append(p.skipped, localError(cause))
}

func (p *plan) incomplete() error {
	switch len(p.skipped) {
	case 0:
		return nil
	case len(p.result.Changes):
		return p.skipped[0]
	}
	return fluig.Errorf(fluig.ErrPartial, "%d of %d entries were skipped", len(p.skipped), len(p.result.Changes))
}

// changedFiles ends with the registry, which so never claims an entry that was not written.
func (p *plan) changedFiles() (files []*conf.File) {
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		files = append(files, p.files[path])
	}
	return filter(append(files, p.registry.file), (*conf.File).Changed)
}

func (p *plan) diff() (text string) {
	for _, file := range p.changedFiles() {
		after := string(file.After)
		if file.Gone {
			after = ""
		}
		before, _ := file.Format.Decode(file.Before) // it parsed when it was opened
		text += server.Redact(udiff.Unified(file.Path, file.Path, string(file.Before), after), server.Find("", before))
	}
	return text
}

func (p *plan) save(name string) error {
	files := p.changedFiles()
	for _, file := range files {
		if !file.Existed || file == p.registry.file {
			continue
		}
		backup, err := p.store.backUp(name, file)
		if err != nil {
			return fmt.Errorf("nothing was changed, because %s could not be backed up: %w", file.Path, err)
		}
		for i, change := range p.result.Changes {
			if change.File == file.Path && change.Next != "" {
				p.result.Changes[i].Backup = backup
			}
		}
	}
	for i, file := range files {
		if err := file.Save(); err != nil {
			return revert(files[:i], err)
		}
	}
	return nil
}

func revert(saved []*conf.File, cause error) error {
	var stuck []error
	for _, file := range saved {
		stuck = append(stuck, file.Revert())
	}
	if err := errors.Join(stuck...); err != nil {
		return fluig.Errorf(fluig.ErrPartial, "%v; the files already written could not all be put back: %v", cause, err).
			WithHint("`fluig mcp list` shows where things stand")
	}
	if errors.Is(cause, conf.ErrChanged) {
		return fluig.Errorf(fluig.ErrConflict, "%w, so the change was dropped", cause).WithHint("run the command again, with that program closed if it recurs")
	}
	return cause
}

func (p *plan) events(verb string, consent []string, failure error) (events []Event) {
	for _, change := range p.result.Changes {
		if change.Action == unchanged {
			continue
		}
		event := Event{Command: verb, Place: change.Place, Reaches: change.reaches, Outcome: change.Action, Consent: consent, Forced: p.opts.Force}
		if failure != nil {
			event.Outcome, event.Consent = string(fluig.CodeOf(localError(failure))), nil
		}
		events = append(events, event)
	}
	return events
}

// checkpoint returns a function that undoes the edits made after it.
func (p *plan) checkpoint() (restore func()) {
	result, activated, records := p.result, p.activated, maps.Clone(p.registry.Servers)
	files := map[*conf.File]conf.File{p.registry.file: *p.registry.file}
	for _, file := range p.files {
		files[file] = *file
	}
	return func() {
		p.result, p.activated, p.registry.Servers = result, activated, records
		maps.DeleteFunc(p.files, func(_ string, file *conf.File) bool { _, known := files[file]; return !known })
		for file, was := range files {
			*file = was
		}
	}
}
