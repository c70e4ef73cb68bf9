package mirror

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

const ledgerFormat = 1

// record ties a local path to a document, as of when they last held the same.
type record struct {
	Format int    `json:"format"`
	Path   string `json:"path"`
	ID     int    `json:"id"`
	Name   string `json:"name"`           // on the server
	Mark   string `json:"mark,omitempty"` // changes when the server's copy does
	content
}

// ledger is a file of one record a line, so that a killed run keeps all but its
// last. Losing a record is safe: the file is then compared by content.
type ledger struct {
	unlock func()

	mu      sync.Mutex
	file    *os.File
	folders map[string]map[string]record // by folder, then by path
}

func openLedger(ctx context.Context, name string) (*ledger, error) {
	unlock, err := state.Lock(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("waiting for another copy of this folder to end: %w", err)
	}
	l := &ledger{unlock: unlock, folders: map[string]map[string]record{}}
	if err = l.load(name); err == nil {
		l.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return l, nil
}

// load also rewrites the file without its superseded and broken lines.
func (l *ledger) load(name string) error {
	data, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	latest, lines := map[string][]byte{}, 0
	for line := range bytes.Lines(data) {
		var rec record
		lines++
		switch err := json.Unmarshal(line, &rec); {
		case rec.Format > ledgerFormat:
			return fluig.Errorf(fluig.ErrConfig, "%s has format %d, from a newer release; this one reads format %d", name, rec.Format, ledgerFormat)
		case err == nil && bytes.HasSuffix(line, []byte("\n")):
			l.index(rec)
			latest[rec.Path] = line
		}
	}
	if len(latest) == lines {
		return nil
	}
	return state.WriteFile(name, bytes.Join(slices.Collect(maps.Values(latest)), nil))
}

func (l *ledger) index(rec record) {
	folder := path.Dir(rec.Path)
	if l.folders[folder] == nil {
		l.folders[folder] = map[string]record{}
	}
	l.folders[folder][rec.Path] = rec
}

// get returns the zero record unless the path was last tied to that document.
func (l *ledger) get(filePath string, id int) record {
	l.mu.Lock()
	defer l.mu.Unlock()
	if rec := l.folders[path.Dir(filePath)][filePath]; rec.ID == id {
		return rec
	}
	return record{}
}

// in returns the records of one folder, by path.
func (l *ledger) in(folder string) (records []record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, filePath := range slices.Sorted(maps.Keys(l.folders[folder])) {
		records = append(records, l.folders[folder][filePath])
	}
	return records
}

func (l *ledger) put(filePath string, doc remote, held content) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	rec := record{ledgerFormat, filePath, doc.id, doc.name, doc.mark, held}
	if l.folders[path.Dir(filePath)][filePath] == rec {
		return nil
	}
	l.index(rec)
	return json.NewEncoder(l.file).Encode(rec)
}

func (l *ledger) close() {
	_ = l.file.Close()
	l.unlock()
}
