package undo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Outcome is what became of one item.
type Outcome string

// With these, the item is as it was before the call.
const (
	Restored  Outcome = "restored"
	Removed   Outcome = "removed"   // the call had created it
	Unchanged Outcome = "unchanged" // it already was as before
	Planned   Outcome = "planned"   // in a dry run
)

// With these, it is as close to that as Fluig allows.
const (
	Deactivated Outcome = "deactivated" // it cannot be removed
	Recreated   Outcome = "recreated"   // under another id
	Kept        Outcome = "kept"        // the call created it, and a process version that stays needs it
)

// With these, it is not back.
const (
	Irreversible Outcome = "irreversible"
	ChangedSince Outcome = "changed since" // and so left alone
	Failed       Outcome = "failed"
	Unknown      Outcome = "unknown" // a write to it got no answer, and may still take effect
)

// Result is the outcome of one item.
type Result struct {
	Kind    string  `json:"kind"`
	ID      string  `json:"id"`
	Outcome Outcome `json:"outcome"`
	Note    string  `json:"note,omitempty"` // what still differs, and why
	Diff    string  `json:"diff,omitempty"` // in a dry run
}

func (r Result) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s: %s", r.Kind, r.ID, r.Outcome, r.Note), ": ")
}

// Report says what an undo or a rollback did, in the order that it did it.
type Report struct {
	Entry    string   `json:"entry,omitempty"` // id of what was undone; empty if nothing had changed
	Restored []Result `json:"restored"`
	Differs  []Result `json:"differs"` // what is not as it was, including the deactivated, recreated and kept
}

func newReport(id string, steps []*step) Report {
	r := Report{Entry: id, Restored: []Result{}, Differs: []Result{}}
	for _, s := range steps {
		switch s.Outcome {
		case Restored, Removed, Unchanged, Planned:
			r.Restored = append(r.Restored, s.Result)
		default:
			if !slices.Contains(r.Differs, s.Result) { // a version that was imported and released is two items
				r.Differs = append(r.Differs, s.Result)
			}
		}
	}
	return r
}

// Unknown reports that a write may still take effect, so nobody can say yet what the server holds.
func (r Report) Unknown() bool {
	return slices.ContainsFunc(r.Differs, func(result Result) bool { return result.Outcome == Unknown })
}

// Err is nil if every item is back, as far as Fluig allows.
func (r Report) Err() error {
	var left []Result
	irreversible := 0
	for _, result := range r.Differs {
		if result.Outcome != Deactivated && result.Outcome != Recreated && result.Outcome != Kept {
			left = append(left, result)
		}
		if result.Outcome == Irreversible {
			irreversible++
		}
	}
	save := hint.Format("what was stored can be written to files: %s %s", hint.Command("undo", r.Entry), hint.Arg("save FOLDER"))
	switch total := len(r.Restored) + len(r.Differs); {
	case len(left) == 0:
		return nil
	case r.Unknown():
		return fluig.Errorf(fluig.ErrUnknownOutcome, "%d of %d may not have been undone: %s", len(left), total, firstFew(left)).
			WithHint("run the same undo again: it looks at the server first, and goes on from there")
	case irreversible == total:
		return fluig.Errorf(fluig.ErrUnsupported, "this cannot be undone: %s", firstFew(left)).WithHint("%s", save)
	default:
		return fluig.Errorf(fluig.ErrPartial, "%d of %d could not be undone: %s", len(left), total, firstFew(left)).WithHint("%s", save)
	}
}

func firstFew(results []Result) string {
	const most = 5
	var texts []string
	for _, r := range results[:min(most, len(results))] {
		texts = append(texts, r.String())
	}
	if len(results) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(results)-most))
	}
	return strings.Join(texts, "; ")
}

// Prose gives a line for each item.
func (r Report) Prose(string) string {
	var text strings.Builder
	for _, results := range [][]Result{r.Restored, r.Differs} {
		for _, result := range results {
			text.WriteString(result.String() + "\n" + result.Diff)
		}
	}
	return text.String()
}
