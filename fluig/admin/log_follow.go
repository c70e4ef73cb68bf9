package admin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
)

// maxFailedLooks is how many times in a row the server may be out of reach.
const maxFailedLooks = 30

func (r *logReader) follow(ctx context.Context, interval time.Duration, show func(Log) error) error {
	outages := []fluig.Code{fluig.ErrNetwork, fluig.ErrTimeout, fluig.ErrUnavailable, fluig.ErrWebPage}
	for failed := 0; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		if err := r.catchUp(ctx, show); err == nil {
			failed = 0
		} else if failed++; failed > maxFailedLooks || !slices.Contains(outages, fluig.CodeOf(err)) {
			return err
		}
	}
}

// catchUp shows all that was written since the last look.
func (r *logReader) catchUp(ctx context.Context, show func(Log) error) error {
	for {
		part, err := r.read(ctx, currentLog, r.offset, logChunk)
		switch {
		case err != nil || !part.Found: // for a moment, a rotation leaves no file
			return err
		case part.Host != r.last.Host:
			warning := fmt.Sprintf("node %s answers now instead of %s, so its log is followed from here on", part.Host, r.last.Host)
			r.last, r.offset = part, part.Size
			return show(Log{Entries: []LogEntry{}, Host: part.Host, Folder: part.Folder, Warnings: []string{warning}})
		case !part.isSameFile(r.last):
			if err := r.finishRotated(ctx, part, show); err != nil {
				return err
			}
			r.last, r.offset = part, 0
			continue
		}
		r.last = part
		if more, err := r.showRange(part, show); !more || err != nil {
			return err
		}
	}
}

// finishRotated shows the rest of the file that was server.log at the last look.
func (r *logReader) finishRotated(ctx context.Context, current logRange, show func(Log) error) error {
	const mostTried = 3
	files := newestFirst(current.Files)[1:]
	for _, file := range files[:min(len(files), mostTried)] {
		for {
			part, err := r.read(ctx, file, r.offset, logChunk)
			if err != nil {
				return err
			}
			if !part.isSameFile(r.last) {
				break
			}
			if more, err := r.showRange(part, show); !more || err != nil {
				return err
			}
		}
	}
	return show(Log{Entries: []LogEntry{}, Host: current.Host, Folder: current.Folder,
		Warnings: []string{"the log was replaced and its earlier file was not found, so some entries may be missing"}})
}

// showRange advances the offset, and reports whether the file has more.
func (r *logReader) showRange(part logRange, show func(Log) error) (more bool, _ error) {
	more, data := part.From+int64(len(part.Data)) < part.Size, wholeLines(part.Data)
	if more && len(data) == 0 { // one line fills the range
		data = part.Data
	}
	entries, before, lastStart := parseEntries(data, part.zone())
	if more && lastStart > 0 { // the last entry may go on in the next range
		entries, data = entries[:len(entries)-1], data[:lastStart]
	}
	r.offset = part.From + int64(len(data))
	entries = r.wanted(append(looseLines(data[:before], part.zone()), entries...))
	// A server that logs each run of a dataset would otherwise report every look.
	entries = slices.DeleteFunc(entries, func(e LogEntry) bool { return strings.Contains(e.Message, r.client.Config().ScratchPrefix) })
	if len(entries) == 0 {
		return more, nil
	}
	return more, show(Log{Entries: entries, Host: part.Host, Folder: part.Folder})
}
