package undo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
)

// undoneLog tells batches which of their cards were undone. It holds no values, so it
// is kept when entries are removed. A batch's journal lasts that long too.
const undoneLog = "undone.log"

const undoneLogVersion = 1

// reversal says that the writes to a card between From and To were undone.
type reversal struct {
	Version int       `json:"version"`
	Host    string    `json:"host"`
	Company int       `json:"company"`
	Card    string    `json:"card"` // "form/card"
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
}

func (r reversal) covers(t time.Time) bool { return !t.Before(r.From) && !t.After(r.To) }

func (r *restoration) logUndone(s *step) error {
	if s.Kind != fluig.KindCard || !slices.Contains([]Outcome{Restored, Removed, Unchanged, Recreated}, s.Outcome) {
		return nil
	}
	line, err := json.Marshal(reversal{undoneLogVersion, r.entry.Host, s.item.Company, s.ID, r.entry.Time, time.Now().UTC()})
	if err != nil {
		return err
	}
	return appendLine(filepath.Join(filepath.Dir(r.entry.path), undoneLog), line, os.O_CREATE)
}

// Undone knows which writes to cards have been undone.
type Undone struct{ byCard map[string][]reversal }

// Covers reports whether the write to a card ("form/card") at that time was undone, and not redone since.
func (u Undone) Covers(card string, written time.Time) bool {
	return slices.ContainsFunc(u.byCard[card], func(r reversal) bool { return r.covers(written) })
}

// Undone reads what has been undone on one company of a host.
func (s Store) Undone(host string, company int) (Undone, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, undoneLog))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Undone{}, fluig.Errorf(fluig.ErrConfig, "cannot read what was undone: %w", err)
	}
	undone := Undone{map[string][]reversal{}}
	// The newest come first, because an undo can itself be undone.
	for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
		var r reversal
		known := json.Unmarshal(line, &r) == nil && r.Version == undoneLogVersion // a line that was cut short only leaves a row as done
		if known && strings.EqualFold(r.Host, host) && r.Company == company && !undone.Covers(r.Card, r.To) {
			undone.byCard[r.Card] = append(undone.byCard[r.Card], r)
		}
	}
	return undone, nil
}
