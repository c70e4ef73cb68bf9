package batch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/reread"
)

// lookUp asks the server about the items of unknown outcome. No write may be in flight.
func (b *batch) lookUp(ctx context.Context) error {
	claimed := map[int]bool{}
	for _, e := range b.journal.entries {
		if b.creates() && (e.Status == Done || e.Status == Partial) {
			claimed[e.ID] = true
		}
	}
	unclaimed := func(ids []int) []int {
		return slices.DeleteFunc(slices.Clone(ids), func(id int) bool { return claimed[id] })
	}
	unsettled := map[*Item]finding{}
	for _, item := range b.items {
		if item.status() != Unknown {
			continue
		}
		found, err := b.find(ctx, item)
		if err != nil {
			return err
		}
		same := unclaimed(found.same)
		if len(same) != 1 {
			unsettled[item] = found
			continue
		}
		claimed[same[0]] = b.creates()
		e := entry{Status: Done, ID: same[0], Message: "its answer was lost, and it was found on the server"}
		if lack := found.incomplete[e.ID]; lack != "" {
			e.Status, e.Code, e.Message = Partial, fluig.ErrPartial, lack
		}
		if err := b.record(item, e); err != nil {
			return err
		}
	}
	// Only now is it known which ids belong to other items.
	for item, found := range unsettled {
		if err := b.settle(item, found.unclear, unclaimed(slices.Concat(found.same, found.other))); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) find(ctx context.Context, item *Item) (finding, error) {
	if item.entry.User != b.run.User {
		return finding{unclear: "another user sent it"}, nil
	}
	found, err := b.Kind.find(ctx, item, item.entry.Mark)
	if err != nil && !stopsAll(err) && ctx.Err() == nil {
		return finding{unclear: "looking it up failed: " + err.Error()}, nil
	}
	return found, err
}

// settle decides on an item that was not found. Absence proves nothing while the server may still be at work.
func (b *batch) settle(item *Item, unclear string, candidates []int) error {
	e := item.entry
	switch settled := e.Time.Add(reread.MaxWriteTime); {
	case unclear != "":
		item.waits = unclear
	case len(candidates) > 0:
		item.waits = "it may be " + listed(candidates)
	case e.Code == fluig.ErrServer: // Fluig itself reported a crash, so it is not working on it
		return b.record(item, entry{Status: Failed, Code: e.Code, Message: e.Message})
	case time.Now().After(settled):
		return b.record(item, entry{Status: Pending, Code: fluig.ErrNotDone, Message: "the server shows that it was not done"})
	default:
		item.waits = fmt.Sprintf("it is not on the server, which may still be working on it; run the batch again after %s", settled.Local().Add(time.Minute).Format("15:04"))
	}
	return nil
}
