// Package undo stores what a write is about to replace, and puts it back.
//
// A [Journal] hangs on the client's change hook, so a write needs no code of
// its own. Each call leaves one entry: a file that is only ever appended to,
// and a folder beside it if it has large files.
package undo

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
)

const (
	formatVersion = 2 // 1 had no shelf
	extension     = ".jsonl"
)

// header is the first line of an entry.
type header struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Env     string    `json:"env"`
	Host    string    `json:"host"`
	User    string    `json:"user"`
	Command string    `json:"command"`
}

// item is one thing on the server that a call wrote to, once or several times.
type item struct {
	Kind string `json:"kind"` // a key of kinds, or contentKind
	Key  string `json:"key"`
	// New marks a creation whose id the server chooses. Until the id is known, Key is only a name.
	New          bool            `json:"new,omitempty"`
	Irreversible string          `json:"irreversible,omitempty"` // why
	Company      int             `json:"company,omitempty"`
	Before       json.RawMessage `json:"before,omitempty"` // nil when it did not exist
	Writes       []write         `json:"writes"`

	shelf     *shelf // of its entry
	backingUp bool   // what is being read is its backup
	number    int
	located   bool   // of a New item: Key is now its id
	foreign   bool   // what was found under its name seems to be someone else's
	untouched bool   // the write did not happen
	after     string // digest of what the call left; empty if the call could not read it
	left      *remainder
	progress  progress // of undoing it
	replica   *replica // set once an undo has tried to create it again
}

// progress is how far an undo has come with an item. It is empty before the first write.
type progress string

const (
	begun    progress = "begun"
	finished progress = "finished"
)

// write is what is kept of a proposed change.
type write struct {
	Action  string         `json:"action"`
	After   string         `json:"after,omitempty"`
	Details map[string]any `json:"details,omitempty"`
}

// remainder is the state in which an undo left an item that it could not restore exactly.
type remainder struct {
	Digest  string  `json:"digest"`
	Outcome Outcome `json:"outcome"`
	Note    string  `json:"note"`
}

// record is a later line of an entry. It adds an item, or one fact about it.
type record struct {
	Number    int        `json:"n"`
	Item      *item      `json:"item,omitempty"`
	Write     *write     `json:"write,omitempty"`
	ID        string     `json:"id,omitempty"`
	Untouched bool       `json:"untouched,omitempty"`
	After     string     `json:"after,omitempty"`
	Left      *remainder `json:"left,omitempty"`
	Progress  progress   `json:"undo,omitempty"`
	Replica   *replica   `json:"replica,omitempty"`
}

func (it *item) String() string { return it.Kind + " " + it.Key }

func (it *item) did(actions ...string) bool {
	return slices.ContainsFunc(it.Writes, func(w write) bool { return slices.Contains(actions, w.Action) })
}

// entry is what one call changed.
type entry struct {
	header
	id, path string
	items    []*item
	shelf    *shelf
}

func (e *entry) apply(r record) error {
	if r.Item != nil && r.Number == len(e.items) && len(r.Item.Writes) > 0 {
		r.Item.number, r.Item.shelf = r.Number, e.shelf
		e.items = append(e.items, r.Item)
		return nil
	}
	if r.Item != nil || r.Number < 0 || r.Number >= len(e.items) {
		return fmt.Errorf("item %d is out of place", r.Number)
	}
	switch it := e.items[r.Number]; {
	case r.Write != nil:
		it.Writes, it.after, it.untouched = append(it.Writes, *r.Write), "", false
	case r.ID != "":
		it.Key, it.located = r.ID, true
	case r.Untouched:
		it.untouched = true
	case r.Left != nil:
		it.left = r.Left
	case r.Progress != "":
		it.progress = r.Progress
	case r.Replica != nil:
		it.replica = r.Replica
	default:
		it.after = r.After
	}
	return nil
}

// add appends a record, which from then on survives the death of the process.
func (e *entry) add(r record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := appendLine(e.path, line, 0); err != nil {
		return err
	}
	return e.apply(r)
}

// appendLine writes the line break first, so that a line that was cut short does not damage the next.
func appendLine(path string, line []byte, flag int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flag, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

func shelfOf(entryPath string) *shelf {
	return &shelf{dir: strings.TrimSuffix(entryPath, extension) + shelfSuffix}
}

// removeEntry ignores failures. The shelf goes first, so that none is left without its entry.
func removeEntry(path string) {
	_, _ = os.RemoveAll(shelfOf(path).dir), os.Remove(path)
}

// sync makes the records so far survive a loss of power too.
func (e *entry) sync() error {
	file, err := os.OpenFile(e.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// load reads an entry. Its items are read only if wanted accepts its header.
func (s Store) load(id string, wanted func(header) bool) (*entry, error) {
	e := &entry{id: id, path: filepath.Join(s.dir, id+extension)}
	if !isID(id) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%q is not an undo id", id).WithHint("list the entries to see their ids")
	}
	file, err := os.Open(e.path)
	hidden := false
	if err == nil {
		defer file.Close()
		err = e.read(bufio.NewReader(file), func(h header) bool {
			hidden = s.envs != nil && !slices.Contains(s.envs, h.Env)
			return !hidden && wanted(h)
		})
	}
	if hidden || errors.Is(err, fs.ErrNotExist) {
		return nil, fluig.Errorf(fluig.ErrNotFound, "there is no undo entry %s", id).
			WithHint("list the entries; they are kept on the machine that made the change, for %d days", keepDays)
	}
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrConfig, "cannot read %s: %w", e.path, err)
	}
	return e, nil
}

func (e *entry) read(lines *bufio.Reader, wanted func(header) bool) error {
	line, _ := lines.ReadBytes('\n')
	switch err := json.Unmarshal(line, &e.header); {
	case e.Version > formatVersion:
		return fmt.Errorf("it has format %d, from a newer release; this one reads format %d", e.Version, formatVersion)
	case err != nil || e.Version < 1:
		return errors.New("it is damaged: its first line is not a header")
	case !wanted(e.header):
		return nil
	case e.Version > 1:
		e.shelf = shelfOf(e.path)
	}
	for last := false; !last; {
		line, err := lines.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return err
		}
		var r record
		damage := json.Unmarshal(line, &r)
		if damage == nil {
			damage = e.apply(r)
		} else if cutShort(line) { // its write was never sent
			damage = nil
		}
		if damage != nil {
			return fmt.Errorf("it is damaged: %w", damage)
		}
	}
	return nil
}

func cutShort(line []byte) bool {
	err := json.NewDecoder(strings.NewReader(strings.TrimRight(string(line), "\n\x00"))).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}
