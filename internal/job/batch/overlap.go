package batch

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

// A running batch lists the rows that it will send in a file with this suffix, and holds that file's lock.
const claimSuffix = ".rows"

// refuseOverlap catches rows that another batch has sent or is sending: a file that was copied, renamed
// or saved in another format, a reworded filter, or a failed row that was done from another file.
// A user who names the batch is assumed to know.
func (b *batch) refuseOverlap(ctx context.Context) error {
	rows := map[string]int{} // by loose key
	for _, item := range slices.Backward(b.pending()) {
		rows[item.loose] = item.Row
	}
	if len(rows) == 0 {
		return nil
	}
	dir := filepath.Dir(b.journal.path)
	if !b.host.DryRun {
		unlock, err := state.Lock(ctx, filepath.Join(dir, "claims"))
		if err != nil {
			return stateError(err)
		}
		defer unlock()
		// The running ones come first: one that ends meanwhile has its rows in its journal by then.
		if err := b.refuseRunning(dir, rows); err != nil {
			return err
		}
		if err := b.claim(rows); err != nil {
			return stateError(err)
		}
	}
	return b.refuseSent(dir, rows)
}

// others returns the names of the other batches that have a file with that suffix.
func (b *batch) others(dir, suffix string) (names []string) {
	if b.opts.Name != "" {
		return nil
	}
	files, _ := os.ReadDir(dir) // there is none before the first batch
	for _, file := range files {
		if name, found := strings.CutSuffix(strings.TrimPrefix(file.Name(), "batch-"), suffix); found && name != b.name {
			names = append(names, name)
		}
	}
	return names
}

func claimLock(path string) *flock.Flock { return flock.New(path+".lock", flock.SetPermissions(0o600)) }

func (b *batch) claim(rows map[string]int) error {
	path := b.journal.path + claimSuffix
	keys, err := json.Marshal(slices.Collect(maps.Keys(rows)))
	if err != nil {
		return err
	}
	lock := claimLock(path)
	if err := lock.Lock(); err != nil {
		return err
	}
	b.release = func() { _ = lock.Unlock() }
	return os.WriteFile(path, keys, 0o600)
}

func (b *batch) refuseRunning(dir string, rows map[string]int) error {
	for _, name := range b.others(dir, journalSuffix+claimSuffix) {
		path := journalPath(dir, name) + claimSuffix
		lock := claimLock(path)
		if free, err := lock.TryLock(); err != nil {
			return stateError(err)
		} else if free { // that run is over
			_, _ = os.Remove(path), lock.Unlock()
			continue
		}
		var keys []string
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &keys)
		}
		if err != nil {
			return stateError(err)
		}
		if shared := rowsAmong(rows, keys); len(shared) > 0 {
			return fluig.Errorf(fluig.ErrConflict, "%s has rows (%s) that a batch running in another process is sending", b.opts.source(), listed(shared)).
				WithHint("wait for that one to end")
		}
	}
	return nil
}

func (b *batch) refuseSent(dir string, rows map[string]int) error {
	for _, name := range b.others(dir, journalSuffix) {
		other, err := readJournal(journalPath(dir, name))
		if err != nil {
			b.warnf("another batch could not be compared with this one: %v", err)
			continue
		}
		b.forgetUndone(other)
		var sent []string
		for _, e := range other.entries {
			if e.Status.mayExist() {
				sent = append(sent, e.Loose)
			}
		}
		shared := rowsAmong(rows, sent)
		if len(shared) == 0 || other.lastRun == nil {
			continue
		}
		refusal := invalid("%s has rows (%s) that were sent from %s on %s", b.opts.source(), listed(shared), other.lastRun.Source, other.lastRun.Time.Local().Format(time.DateOnly))
		if len(b.journal.entries) > 0 {
			return refusal.WithHint("take them out; or, to send them again, add %s", hint.Arg("batch "+b.name))
		}
		return refusal.WithHint("to go on with that batch and skip them, add %s; to send them again, add %s with a new name", hint.Arg("batch "+name), hint.Arg("batch"))
	}
	return nil
}

func rowsAmong(rows map[string]int, keys []string) (shared []int) {
	for _, key := range keys {
		if row, found := rows[key]; found {
			shared = append(shared, row)
		}
	}
	return shared
}
