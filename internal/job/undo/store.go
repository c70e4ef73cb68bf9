package undo

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

// An entry is removed when it is both older than keepDays and not among the newest keepCount.
const (
	keepDays  = 30
	keepCount = 100
)

const (
	idTime     = "20060102-150405"
	prunedMark = "pruned" // an empty file, dated when old entries were last removed
)

// Store holds the entries of every server that this user has written to.
type Store struct {
	dir  string
	envs []string // nil for all
}

// Open returns the store in a state folder. It touches no file.
func Open(stateDir string) Store { return Store{dir: filepath.Join(stateDir, "undo")} }

// Of hides the entries made on other environments, even those of the same host,
// which may have another tenant or user. Nil hides none.
func (s Store) Of(envs []string) Store { return Store{s.dir, envs} }

// newID sorts by time.
func newID(now time.Time) string {
	return fmt.Sprintf("%s-%03d%s", now.Format(idTime), now.Nanosecond()/1e6, strings.ToLower(rand.Text()[:5]))
}

func isID(id string) bool {
	return len(id) == len(idTime)+9 && strings.Trim(id, "-0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// ids returns the newest first.
func (s Store) ids() ([]string, error) {
	files, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fluig.Errorf(fluig.ErrConfig, "cannot list the undo entries: %w", err)
	}
	var ids []string
	for _, file := range slices.Backward(files) {
		if id, ok := strings.CutSuffix(file.Name(), extension); ok && isID(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (s Store) create(config fluig.Config, command string) (*entry, error) {
	now := time.Now().UTC()
	s.prune(now)
	e := &entry{header: header{formatVersion, now, config.Name, config.Host, config.User, command}, id: newID(now)}
	e.path = filepath.Join(s.dir, e.id+extension)
	e.shelf = shelfOf(e.path)
	line, err := json.Marshal(e.header)
	if err != nil {
		return nil, err
	}
	return e, state.WriteFile(e.path, line)
}

// prune ignores failures, because a later call tries again. It lists every entry, so with many it runs once a day.
func (s Store) prune(now time.Time) {
	mark := filepath.Join(s.dir, prunedMark)
	if info, err := os.Stat(mark); err == nil && now.Sub(info.ModTime()).Abs() < 24*time.Hour {
		return
	}
	ids, _ := s.ids()
	if len(ids) > 2*keepCount {
		_ = state.WriteFile(mark, nil)
	}
	oldest := now.AddDate(0, 0, -keepDays).Format(idTime)
	for _, id := range ids[min(keepCount, len(ids)):] {
		if id < oldest {
			removeEntry(filepath.Join(s.dir, id+extension))
		}
	}
}

// Summary describes an entry.
type Summary struct {
	ID         string    `json:"undoId"`
	Time       time.Time `json:"time"`
	Env        string    `json:"env"`
	Host       string    `json:"host"`
	User       string    `json:"user"`
	Command    string    `json:"command"`
	Items      int       `json:"total"`
	Changes    string    `json:"changes"`    // the first few
	Reversible bool      `json:"reversible"` // no item is of a kind that cannot be put back
}

// Listing is the result of [Store.List].
type Listing struct {
	Entries  []Summary `json:"items"`
	HasNext  bool      `json:"hasNext"`
	Warnings []string  `json:"warnings,omitempty"`
}

// List describes the newest entries of a host, or of all if it is empty.
func (s Store) List(host string, limit int) (Listing, error) {
	ids, err := s.ids()
	list := Listing{Entries: []Summary{}}
	onHost := func(h header) bool { return host == "" || strings.EqualFold(h.Host, host) }
	for _, id := range ids {
		switch e, err := s.load(id, onHost); {
		case errors.Is(err, fluig.ErrNotFound): // hidden, or another process removed it
		case err != nil:
			list.Warnings = append(list.Warnings, err.Error())
		case len(e.touched()) == 0:
		case len(list.Entries) == limit:
			list.HasNext = true
			return list, nil
		default:
			list.Entries = append(list.Entries, e.summary())
		}
	}
	return list, err
}

func (e *entry) touched() []*item {
	return slices.DeleteFunc(slices.Clone(e.items), func(it *item) bool { return it.untouched })
}

func (e *entry) summary() Summary {
	const named = 3
	items := e.touched()
	var changes []string
	for _, it := range items[:min(named, len(items))] {
		changes = append(changes, it.Writes[0].Action+" "+it.String())
	}
	if len(items) > named {
		changes = append(changes, fmt.Sprintf("and %d more", len(items)-named))
	}
	reversible := !slices.ContainsFunc(items, func(it *item) bool { return it.Irreversible != "" })
	return Summary{e.id, e.Time.Truncate(time.Second), e.Env, e.Host, e.User, e.Command, len(items), strings.Join(changes, ", "), reversible}
}

// loadFor refuses an entry of another host. An empty host accepts every entry.
func (s Store) loadFor(host, id string) (*entry, error) {
	e, err := s.load(id, func(header) bool { return true })
	if err == nil && host != "" && !strings.EqualFold(e.Host, host) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "entry %s belongs to %s, not to %s", id, e.Host, host).WithHint("it was made on the environment %s", e.Env)
	}
	return e, err
}

// File is stored content under a relative path, with forward slashes.
type File struct {
	Path    string
	Content []byte
}

// Files returns what an entry stored, with a folder for each item. An empty host accepts every entry.
func (s Store) Files(host, id string) ([]File, error) {
	e, err := s.loadFor(host, id)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, it := range e.touched() {
		if it.Before == nil {
			continue
		}
		stored, err := handlerOf(it).files(it.Before, it.shelf.load)
		if err != nil {
			return nil, fluig.Errorf(fluig.ErrConfig, "entry %s is damaged at %s: %w", id, it, err)
		}
		folder := ged.SafeName(fmt.Sprintf("%d %.60s", it.number+1, it.String()))
		for _, file := range stored {
			files = append(files, File{folder + "/" + file.Path, file.Content})
		}
	}
	if len(files) == 0 {
		return nil, fluig.Errorf(fluig.ErrNotFound, "entry %s stored no content: its call replaced nothing that could be read", id)
	}
	return files, nil
}

// Prose gives a line for each entry.
func (l Listing) Prose(string) string {
	var text strings.Builder
	for _, e := range l.Entries {
		fmt.Fprintf(&text, "%s  %s  %s: %s", e.ID, e.Env, e.Command, e.Changes)
		if !e.Reversible {
			text.WriteString("  (not reversible)")
		}
		text.WriteByte('\n')
	}
	if l.HasNext {
		text.WriteString("there are older ones; raise the limit\n")
	}
	return cmp.Or(text.String(), "no entries\n")
}
