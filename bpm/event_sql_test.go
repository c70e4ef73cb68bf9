package bpm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// scriptRows returns every script in the database, old revisions included.
func (d *designer) scriptRows() (codes []string) {
	d.t.Helper()
	table, err := dataset.New(d.Client).QuerySQL(d.t.Context(), dataset.SQL{
		Text: "SELECT DSL_EVENT FROM event_proces ORDER BY COD_DEF_PROCES, NUM_VERS, COD_EVENT, SCRIPT_VERSION",
	})
	testkit.NoError(d.t, err)
	for _, row := range table.Rows {
		codes = append(codes, row.Text("DSL_EVENT"))
	}
	return codes
}

func TestOverwriteEventChangesOneRow(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx, event := t.Context(), taskScript(closedBooks + "// '; DELETE FROM event_proces; -- ?")[0]
		d.addDraft(d.edited())
		old, _ := d.definition().Event(event.ID)
		change := d.proposal(func(s *bpm.Service) error { return errorOf(s.OverwriteEvent(ctx, "compras", 2, event)) })
		want := d.scriptRows()
		want[slices.Index(want, old.Code)] = event.Code

		got, err := d.OverwriteEvent(ctx, "compras", 2, event)
		testkit.NoError(t, err)
		if got.Previous != old.Code || change.Before != old.Code {
			t.Errorf("the backup is %q, and the proposal's %q", got.Previous, change.Before)
		}
		if rows := d.scriptRows(); !slices.Equal(rows, want) {
			t.Errorf("the table has %q, want %q", rows, want)
		}
		d.wantScript(2, event.ID, event.Code)
		writes := len(d.Server.Writes())
		testkit.NoError(t, errorOf(d.OverwriteEvent(ctx, "compras", 2, event)))
		d.wantWrites(writes)
	})
}

func TestOverwriteEventNeedsAnExactTarget(t *testing.T) {
	t.Parallel()
	d, ctx, event := newDesigner(t), t.Context(), taskScript(closedBooks)[0]
	for _, id := range []string{"compra", "compra_", "%"} {
		testkit.WantError(t, errorOf(d.OverwriteEvent(ctx, id, 2, event)), fluig.ErrNotFound)
	}
	testkit.WantError(t, errorOf(d.OverwriteEvent(ctx, "compras", 1, event)), fluig.ErrNotFound, "has no event")
	testkit.WantError(t, errorOf(d.OverwriteEvent(ctx, "compras", 0, event)), fluig.ErrInvalid)
	testkit.WantError(t, errorOf(bpm.New(d.Client.ReadOnly()).OverwriteEvent(ctx, "compras", 2, event)), fluig.ErrReadOnly)
	d.wantWrites(0)
}

func TestOverwriteEventKeepsCodeThatWasNotBackedUp(t *testing.T) {
	t.Parallel()
	d := newDesigner(t)
	before := d.scriptRows()
	stale, err := d.edited().WithEvents(processxml.Event{ID: "onNotify", Code: "// gone"})
	testkit.NoError(t, err)
	s := d.forging(forgery{route: "/export/xml", body: string(stale.Bytes())})
	for id, phrase := range map[string]string{"beforeTaskSave": "disagree", "onNotify": "0 current rows"} {
		testkit.WantError(t, errorOf(s.OverwriteEvent(t.Context(), "compras", 2, processxml.Event{ID: id, Code: "// new"})), fluig.ErrConflict, phrase)
	}
	if !slices.Equal(d.scriptRows(), before) {
		t.Error("the table changed")
	}
}

func TestOverwriteEventSettlesALostAnswer(t *testing.T) {
	t.Parallel()
	d, event := newDesigner(t), taskScript(closedBooks)[0]
	run := func(r fluigtest.Request) bool { return strings.HasSuffix(r.Path, "/dataset/datasets") }
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Match: run, Skip: 1})
	testkit.WantError(t, errorOf(d.OverwriteEvent(t.Context(), "compras", 2, event)), fluig.ErrUnknownOutcome, "overwriting beforeTaskSave")
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Match: run, Skip: 1})
	testkit.NoError(t, errorOf(d.OverwriteEvent(t.Context(), "compras", 2, event)))
	d.wantScript(2, event.ID, event.Code)
}
