package admin

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

//go:embed scripts/log.js
var logScript string

const (
	currentLog = "server.log"
	logChunk   = 512 << 10
	// maxEntrySize bounds what is held while the start of an entry is looked for.
	maxEntrySize = 4 << 20
	// A search goes back so far at most, or much further if it has a time to stop at.
	maxLogSearch, maxLogSearchSince = 32 << 20, 512 << 20
)

// Log is a part of the server's log, oldest first.
type Log struct {
	Entries []LogEntry `json:"items"`
	// Host is the node that answered. Each node of a cluster has a log of its own.
	Host   string `json:"host"`
	Folder string `json:"folder"`
	// Truncated means that older entries may match too.
	Truncated bool     `json:"truncated,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Log reads the end of server.log, and goes on into the rotated files as far as opts needs. No API gives the
// log, so this saves, runs and removes a scratch dataset, which a read-only client refuses.
// A server that does not let scripts read it is [fluig.ErrUnsupported]. The log holds business data.
func (s *Service) Log(ctx context.Context, opts LogOptions) (log Log, err error) {
	warnings, err := s.withLog(ctx, opts, func(r *logReader) (err error) {
		log, err = r.readBack(ctx)
		return err
	})
	log.Warnings = append(log.Warnings, warnings...)
	return log, err
}

// FollowLog gives show what [Service.Log] returns, and then each new part, looking every interval (2 seconds if zero).
// It follows a rotation, and outlasts a short outage. It returns nil when ctx ends, with the warnings of the clean-up.
func (s *Service) FollowLog(ctx context.Context, opts LogOptions, interval time.Duration, show func(Log) error) (warnings []string, err error) {
	return s.withLog(ctx, opts, func(r *logReader) error {
		log, err := r.readBack(ctx)
		if err == nil {
			err = show(log)
		}
		if err == nil {
			err = r.follow(ctx, cmp.Or(interval, 2*time.Second), show)
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // that is how it ends
		}
		return err
	})
}

func (s *Service) withLog(ctx context.Context, opts LogOptions, read func(*logReader) error) ([]string, error) {
	if opts.Limit < 0 || (opts.Level != "" && levelRank(opts.Level) < 0) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the limit cannot be negative, and the level is one of TRACE, DEBUG, INFO, WARN, ERROR and FATAL")
	}
	script := dataset.Script{Source: logScript, Change: fluig.Change{Action: "read", Kind: fluig.KindServerLog, ID: "of the node that answers",
		Warnings: []string{"a scratch dataset is saved for this, and removed afterwards"}}}
	return dataset.New(s.client).WithScript(ctx, script, func(run func(context.Context, any, any) error) error {
		return read(&logReader{LogOptions: opts, client: s.client, run: run})
	})
}

// logRange is the script's answer.
type logRange struct {
	Folder, Host string
	ZoneMinutes  int
	Files        []string
	Found        bool
	Size, From   int64
	Head, Data   []byte
}

func (p logRange) zone() *time.Location { return time.FixedZone("", p.ZoneMinutes*60) }

// isSameFile compares the first bytes, which start with a time. One reading may have seen fewer of them.
func (p logRange) isSameFile(earlier logRange) bool {
	return p.Found && p.Size >= earlier.Size && bytes.HasPrefix(p.Head, earlier.Head)
}

type logReader struct {
	LogOptions
	client *fluig.Client
	run    func(ctx context.Context, input, out any) error

	last   logRange // the latest reading of server.log
	offset int64    // in it, of the first entry that was not shown
}

// read gets a range of a file; a negative start is its end.
func (r *logReader) read(ctx context.Context, file string, from, length int64) (part logRange, err error) {
	err = r.run(ctx, map[string]any{"file": file, "from": from, "length": length}, &part)
	if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.Code == fluig.ErrRefused {
		return part, fluig.Errorf(fluig.ErrUnsupported, "this server does not let a dataset read its log: %s", failed.Message).
			WithHint(`an administrator can download it in the control panel, under "Controle de log"`)
	}
	return part, err
}

func (r *logReader) wanted(entries []LogEntry) []LogEntry {
	for i := range entries {
		entries[i].Message = r.client.Redact(entries[i].Message)
	}
	return slices.DeleteFunc(entries, func(e LogEntry) bool { return !r.keeps(e) })
}

// wholeLines leaves out a last line that is still being written.
func wholeLines(data []byte) []byte { return data[:bytes.LastIndexByte(data, '\n')+1] }

// newestFirst orders the rotated files: server.log.2026-07-17 by date, and server.log.1 before server.log.2.
func newestFirst(files []string) []string {
	split := func(name string) (date string, number int) {
		for part := range strings.SplitSeq(strings.TrimPrefix(name, currentLog), ".") {
			if n, err := strconv.Atoi(part); err == nil {
				number = n
			} else if part != "" {
				date = part
			}
		}
		return cmp.Or(date, "~"), number
	}
	return slices.SortedFunc(slices.Values(files), func(a, b string) int {
		dateA, numberA := split(a)
		dateB, numberB := split(b)
		return cmp.Or(strings.Compare(dateB, dateA), numberA-numberB)
	})
}

// backSearch is one reading from the end of the log towards its start.
type backSearch struct {
	*logReader
	found       []LogEntry // newest first
	limit       int
	budget      int64
	passedSince bool
}

func (b *backSearch) isOver() bool { return b.passedSince || len(b.found) > b.limit || b.budget <= 0 }

func (r *logReader) readBack(ctx context.Context) (Log, error) {
	part, err := r.read(ctx, currentLog, -1, logChunk)
	if err != nil {
		return Log{}, err
	}
	if !part.Found {
		return Log{}, fluig.Errorf(fluig.ErrUnsupported, "there is no %s in %s; this server keeps its log elsewhere", currentLog, part.Folder)
	}
	part.Data = wholeLines(part.Data)
	r.last, r.offset = part, part.From+int64(len(part.Data))
	b := backSearch{logReader: r, limit: cmp.Or(r.Limit, 100), budget: maxLogSearch}
	if !r.Since.IsZero() {
		b.limit, b.budget = cmp.Or(r.Limit, 10_000), maxLogSearchSince
	}
	for i, file := range newestFirst(part.Files) {
		if b.isOver() {
			break
		}
		if i > 0 {
			if part, err = r.read(ctx, file, -1, logChunk); err != nil {
				return Log{}, err
			}
		}
		if err := b.searchFile(ctx, file, part); err != nil {
			return Log{}, err
		}
	}
	log := Log{Entries: append([]LogEntry{}, b.found[:min(len(b.found), b.limit)]...), Host: r.last.Host, Folder: r.last.Folder, Truncated: len(b.found) > b.limit}
	slices.Reverse(log.Entries)
	switch {
	case log.Truncated && !r.Since.IsZero():
		log.Warnings = []string{fmt.Sprintf("more than %d entries match, and these are the newest", b.limit)}
	case !log.Truncated && !b.passedSince && b.budget <= 0:
		log.Truncated, log.Warnings = true, []string{"the search stopped before the start of the log; one with a time to start from goes up to 512 MiB back, and any other 32"}
	}
	return log, nil
}

// searchFile goes back from part, which is the end of the file.
func (b *backSearch) searchFile(ctx context.Context, file string, part logRange) (err error) {
	first := part
	var rest []byte // lines whose entry starts further back
	for {
		if part.Host != b.last.Host || (part.Found && !part.isSameFile(first)) {
			return fluig.Errorf(fluig.ErrConflict, "the log was rotated while it was read, or another node of the cluster answered").
				WithHint("run %s again", hint.Command("log").InGo("Service.Log"))
		}
		data, cut := append(part.Data, rest...), 0
		if part.From > 0 { // the first line is not whole
			if cut = bytes.IndexByte(data, '\n') + 1; cut == 0 {
				cut = len(data)
			}
		}
		entries, before, _ := parseEntries(data[cut:], part.zone())
		if rest = data[:cut+before]; part.From == 0 || len(rest) > maxEntrySize {
			entries, rest = append(looseLines(rest, part.zone()), entries...), nil
		}
		b.passedSince = slices.ContainsFunc(entries, func(e LogEntry) bool { return !e.Time.IsZero() && e.Time.Before(b.Since) })
		entries = b.wanted(entries)
		slices.Reverse(entries)
		b.found, b.budget = append(b.found, entries...), b.budget-int64(len(part.Data))
		if part.From == 0 || b.isOver() {
			return nil
		}
		from := max(part.From-logChunk, 0)
		if part, err = b.read(ctx, file, from, part.From-from); err != nil {
			return err
		}
	}
}
