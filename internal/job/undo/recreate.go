package undo

import (
	"errors"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/reread"
)

// replica is an attempt to create a deleted thing again, under a new id.
// The zero value means that the attempt was refused.
type replica struct {
	Sent  time.Time `json:"sent,omitzero"`
	After int       `json:"after,omitempty"` // the highest id before it was sent
	ID    int       `json:"id,omitempty"`    // 0 while the outcome is unknown
}

// creation says how to create one thing, and how to find it if the answer is lost.
type creation struct {
	// ids lists the things in the same form or process: all, or only those that look like this one.
	ids    func(onlyAlike bool) ([]int, error)
	create func() (int, error)
}

// createOnce returns the new id. It creates nothing if an earlier undo did, or may have.
func (r *restoration) createOnce(it *item, c creation) (id int, err error) {
	if it.replica != nil && !it.replica.Sent.IsZero() {
		if id, err = r.findReplica(it, c); id != 0 || err != nil {
			return id, err
		}
		if certain := it.replica.Sent.Add(reread.MaxWriteTime); time.Now().Before(certain) && !r.force {
			return 0, fluig.Errorf(fluig.ErrUnknownOutcome, "an earlier undo sent it, and the server may still be working on it; undo again after %s, or with %s to send it now",
				certain.Local().Add(time.Minute).Format("15:04"), hint.Arg("force").Shell())
		}
	}
	group, _ := it.pair()
	if r.newest[group] == 0 {
		ids, err := c.ids(false)
		if err != nil {
			return 0, err
		}
		r.noteID(group, slices.Max(append(ids, 0)))
	}
	attempt := replica{Sent: time.Now().UTC(), After: r.newest[group]}
	if err := r.note(it, record{Replica: &attempt}); err != nil {
		return 0, err
	}
	id, err = c.create()
	switch {
	case id != 0:
		return id, errors.Join(err, r.noteReplica(it, id))
	case !mayHaveWritten(err):
		return 0, errors.Join(err, r.note(it, record{Replica: &replica{}}))
	}
	if id, _ = r.findReplica(it, c); id != 0 { // if looking fails too, the next undo looks again
		return id, nil
	}
	return 0, err
}

// findReplica returns 0 if the server does not show it.
func (r *restoration) findReplica(it *item, c creation) (int, error) {
	if it.replica.ID != 0 {
		return it.replica.ID, nil
	}
	ids, err := c.ids(true)
	if err != nil {
		return 0, err
	}
	group, _ := it.pair()
	ids = slices.DeleteFunc(ids, func(id int) bool {
		return id <= it.replica.After || slices.ContainsFunc(r.entry.items, func(other *item) bool {
			otherGroup, _ := other.pair()
			return otherGroup == group && other.replica != nil && other.replica.ID == id
		})
	})
	if len(ids) == 0 {
		return 0, nil
	}
	return slices.Min(ids), r.noteReplica(it, slices.Min(ids))
}

func (r *restoration) noteReplica(it *item, id int) error {
	if group, _ := it.pair(); r.newest[group] != 0 {
		r.noteID(group, id)
	}
	return r.note(it, record{Replica: &replica{it.replica.Sent, it.replica.After, id}})
}

func (r *restoration) noteID(group string, id int) {
	if r.newest == nil {
		r.newest = map[string]int{}
	}
	r.newest[group] = max(r.newest[group], id)
}
