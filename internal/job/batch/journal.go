package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

const (
	journalVersion = 1
	journalSuffix  = ".jsonl"
)

// Status says where an item stands.
type Status string

// The statuses.
const (
	Pending Status = "pending" // not done; the same command sends it
	Done    Status = "done"
	Failed  Status = "failed"  // not done; sent again only if something changes
	Partial Status = "partial" // some of it was done
	Unknown Status = "unknown" // it may have been done
)

// mayExist reports whether sending the item again could repeat it.
func (s Status) mayExist() bool { return s == Done || s == Partial || s == Unknown }

// line is one line of a journal. The first has only Version.
type line struct {
	Version   int                 `json:"version,omitempty"`
	Run       *runRecord          `json:"run,omitempty"`
	Selection []map[string]string `json:"selection,omitempty"`
	Item      *entry              `json:"item,omitempty"`
}

type runRecord struct {
	Time      time.Time `json:"time"`
	Command   string    `json:"command"`
	Source    string    `json:"source"`
	Arguments string    `json:"arguments"` // a digest
	User      string    `json:"user"`
	Unsent    []int     `json:"markUnsent,omitempty"`
}

// entry is the state of an item. A later one with its number replaces it.
type entry struct {
	Number    int        `json:"n"`
	Row       int        `json:"row"`
	Key       string     `json:"key"`
	Loose     string     `json:"loose"`
	Status    Status     `json:"status"`
	Time      time.Time  `json:"time"`
	Arguments string     `json:"arguments"`
	User      string     `json:"user"`
	Mark      []int      `json:"mark,omitempty"`
	ID        int        `json:"id,omitempty"`
	Code      fluig.Code `json:"code,omitempty"`
	Message   string     `json:"message,omitempty"`
	Warnings  []string   `json:"warnings,omitempty"`
}

// journal holds what is added in memory until commit, so that a dry run or a refusal leaves nothing.
type journal struct {
	path      string
	lastRun   *runRecord
	selection []map[string]string
	entries   []*entry // by number, from 1
	whole     int64    // bytes of whole lines

	lock *flock.Flock
	mu   sync.Mutex
	held []byte
	file *os.File
	err  error // of a write, which may have left half a line; nothing is added after that
}

func stateError(err error) error {
	if err == nil {
		return nil
	}
	return fluig.Errorf(fluig.ErrConfig, "cannot keep the batch's journal: %w", err).
		WithHint("free some disk space, or make the state folder (FLUIG_STATE_DIR) writable")
}

// lockJournal reads a journal that no other run may use until it is closed.
func lockJournal(path string) (*journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, stateError(err)
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil {
		return nil, stateError(err)
	} else if !locked {
		return nil, fluig.Errorf(fluig.ErrConflict, "this batch is running in another process").WithHint("wait for that one to end")
	}
	j, err := readJournal(path)
	if err != nil {
		_ = lock.Unlock()
		return nil, err
	}
	j.lock = lock
	return j, nil
}

// readJournal drops a last line that has no end: a write is sent only after its whole line is on the disk.
func readJournal(path string) (*journal, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, stateError(err)
	}
	if err == nil && !bytes.Contains(data, []byte("\n")) { // commit never leaves it so
		return nil, damaged(path, 1)
	}
	j, number := &journal{path: path, whole: int64(bytes.LastIndexByte(data, '\n') + 1)}, 0
	for text := range bytes.Lines(data[:j.whole]) {
		var l line
		err := json.Unmarshal(text, &l)
		switch number++; {
		case l.Version > journalVersion:
			return nil, fluig.Errorf(fluig.ErrConfig, "%s has format %d, from a newer release; this one reads format %d", path, l.Version, journalVersion)
		case err != nil, (number == 1) != (l.Version == journalVersion), !j.apply(l):
			return nil, damaged(path, number)
		}
	}
	if number > 0 && j.lastRun == nil && j.selection == nil {
		return nil, damaged(path, number+1)
	}
	return j, nil
}

func damaged(path string, line int) error {
	return fluig.Errorf(fluig.ErrConfig, "%s is empty or damaged at line %d, so it is unknown which rows were sent", path, line).
		WithHint("look at the server, take the rows that are done out of the input, and start anew with %s", hint.Arg("batch NAME"))
}

func (j *journal) apply(l line) (valid bool) {
	switch e := l.Item; {
	case l.Run != nil:
		j.lastRun = l.Run
	case l.Selection != nil:
		j.selection = l.Selection
	case e == nil:
		return l.Version != 0
	case e.Number < 1 || e.Number > len(j.entries)+1 || (!e.Status.mayExist() && e.Status != Pending && e.Status != Failed):
		return false
	case e.Number > len(j.entries):
		j.entries = append(j.entries, e)
	default:
		j.entries[e.Number-1] = e
	}
	return true
}

// add appends a line. An item without a number gets the next.
func (j *journal) add(l line) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if l.Item != nil && l.Item.Number == 0 {
		l.Item.Number = len(j.entries) + 1
	}
	j.apply(l)
	text, err := json.Marshal(l)
	switch text = append(text, '\n'); {
	case err != nil:
		return err
	case j.file == nil:
		j.held = append(j.held, text...)
	case j.err == nil:
		_, j.err = j.file.Write(text)
	}
	return stateError(j.err)
}

// commit opens the file, and writes what was held.
func (j *journal) commit() error {
	if len(j.held) == 0 {
		return nil
	}
	if j.whole == 0 {
		header, _ := json.Marshal(line{Version: journalVersion})
		content := slices.Concat(header, []byte("\n"), j.held)
		if err := state.WriteFile(j.path, content); err != nil { // in one step, so that an empty journal is always damage
			return stateError(err)
		}
		j.whole, j.held = int64(len(content)), nil
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY, 0)
	if err != nil {
		return stateError(err)
	}
	j.file = file
	if err = file.Truncate(j.whole); err == nil {
		_, err = file.Seek(j.whole, 0)
	}
	if err == nil {
		_, err = file.Write(j.held)
	}
	if dir, err := os.Open(filepath.Dir(j.path)); err == nil { // puts the new name on the disk; Windows cannot do this, and does not need it
		_, _ = dir.Sync(), dir.Close()
	}
	return stateError(err)
}

func (j *journal) sync() error { return stateError(j.file.Sync()) }

func (j *journal) close() {
	if j == nil {
		return
	}
	if j.file != nil { // a result that is lost here is looked up by the next run
		_, _ = j.file.Sync(), j.file.Close()
	}
	if j.lock != nil {
		_ = j.lock.Unlock()
	}
}
