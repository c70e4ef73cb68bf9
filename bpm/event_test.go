package bpm_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func taskScript(code string) []processxml.Event {
	return []processxml.Event{{ID: "beforeTaskSave", Code: code}}
}

func TestSetEvents(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx, old := t.Context(), d.definition()
		service, _ := old.Event("servicetask12")
		events := append(taskScript(closedBooks), service, processxml.Event{ID: "helpers", Code: "function f() {}"})
		d.pin("set_events")(d.SetEvents(ctx, "compras", events, bpm.SetEventsOptions{Release: true}))
		d.wantScript(3, "beforeTaskSave", closedBooks)
		now, err := d.Export(ctx, "compras", 3)
		testkit.NoError(t, err)
		if diff := processxml.Diff(old, now); len(diff.Logic) != 2 || len(diff.Layout) > 0 || diff.Form != nil || now.Diagram != old.Diagram {
			t.Errorf("more than two scripts changed: %+v", diff)
		}
		d.Forget()
		d.pin("set_first_event")(d.SetEvents(ctx, vacationID, taskScript(closedBooks), bpm.SetEventsOptions{}))
	})
}

func TestSetEventsImportsNothingWhenNothingDiffers(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	testkit.NoError(t, errorOf(d.SetEvents(ctx, "compras", taskScript(closedBooks), bpm.SetEventsOptions{})))
	same := taskScript(strings.ReplaceAll(closedBooks, "\r\n", " \n"))
	got, err := d.SetEvents(ctx, "compras", same, bpm.SetEventsOptions{})
	if err != nil || got.Imported || got.Released || got.Version != 3 || got.Events[0].Action != bpm.EventUnchanged {
		t.Errorf("got %+v, %v", got, err)
	}
	d.wantWrites(1)
	if got, err = d.SetEvents(ctx, "compras", same, bpm.SetEventsOptions{Base: 3, Release: true}); err != nil || !got.Released {
		t.Errorf("got %+v, %v", got, err)
	}
	d.wantVersions(3, 3)
}

func TestAQuestionMarkIsReplacedOnlyByWhatCanBeStored(t *testing.T) {
	t.Parallel()
	d := newDesigner(t)
	for _, step := range []struct {
		code string
		want bpm.EventAction
	}{{"// ? ?", bpm.EventUpdated}, {"// → ?", bpm.EventUnchanged}, {"// → —", bpm.EventUpdated}, {"// → —", bpm.EventUnchanged}} {
		got, err := d.SetEvents(t.Context(), "compras", taskScript(step.code), bpm.SetEventsOptions{})
		if testkit.NoError(t, err); got.Events[0].Action != step.want {
			t.Errorf("%q is %s, want %s", step.code, got.Events[0].Action, step.want)
		}
	}
	d.wantScript(4, "beforeTaskSave", "// ? —")
}

func TestSetEventsSaysWhatItsBaseBrings(t *testing.T) {
	t.Parallel()
	d, ctx, events := newDesigner(t), t.Context(), taskScript(closedBooks)
	d.addDraft(d.unreleasable())
	testkit.WantError(t, errorOf(d.SetEvents(ctx, "compras", events, bpm.SetEventsOptions{Release: true})), fluig.ErrConflict, "would go live too")
	got, err := d.SetEvents(ctx, "compras", events, bpm.SetEventsOptions{Base: 3, Release: true})
	testkit.WantError(t, err, fluig.ErrPartial, "version 4 of process compras was left as a draft")
	wantWarned(t, got.Warnings, "the base is draft 3")
	got, err = d.SetEvents(ctx, "compras", events, bpm.SetEventsOptions{Base: 1, Release: true})
	testkit.NoError(t, err)
	wantWarned(t, got.Warnings, "rolled back")
	d.wantVersions(5, 5)
}

func TestConcurrentSetEventsLoseNoScript(t *testing.T) {
	t.Parallel()
	d, ids := newDesigner(t), []string{"onNotify", "afterTaskSave", "afterStateEntry"}
	var editors sync.WaitGroup
	for _, id := range ids {
		editors.Go(func() {
			if _, err := d.SetEvents(t.Context(), "compras", []processxml.Event{{ID: id, Code: "// " + id}}, bpm.SetEventsOptions{Release: true}); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	for _, id := range ids {
		d.wantScript(5, id, "// "+id)
	}
}

func TestBadScriptsAreRefusedBeforeSending(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	for want, events := range map[string][]processxml.Event{
		"no event":    nil,
		"letter case": {{ID: "beforetasksave", Code: "x"}},
		"U+0007":      taskScript("\a"),
		"given twice": append(taskScript("a"), taskScript("b")...),
	} {
		testkit.WantError(t, errorOf(d.SetEvents(ctx, "compras", events, bpm.SetEventsOptions{})), fluig.ErrInvalid, want)
		testkit.WantError(t, errorOf(d.PatchEvents(ctx, "compras", 2, events)), fluig.ErrInvalid, want)
	}
	testkit.WantError(t, errorOf(d.PatchEvents(ctx, "compras", 2, taskScript(" "))), fluig.ErrInvalid, "blank")
	testkit.WantError(t, errorOf(d.PatchEvents(ctx, "compras", 0, taskScript("x"))), fluig.ErrInvalid, "name the version")
	testkit.WantError(t, errorOf(d.PatchEvents(ctx, "compras", 3, taskScript("x"))), fluig.ErrNotFound)
	d.wantWrites(0)
}

func TestPatchEvents(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx := t.Context()
		old, _ := d.definition().Event("beforeTaskSave")
		change := d.proposal(func(s *bpm.Service) error { return errorOf(s.PatchEvents(ctx, "compras", 2, taskScript(closedBooks))) })
		if change.Before != old.Code {
			t.Errorf("the proposal does not carry the old script: %+v", change)
		}
		d.Forget()
		events := append(taskScript(closedBooks), processxml.Event{ID: "afterTaskSav", Code: "// typo"})
		d.pin("patch_events")(d.PatchEvents(ctx, "compras", 2, events))
		testkit.NoError(t, errorOf(d.PatchEvents(ctx, "compras", 2, events)))
		d.wantScript(2, "beforeTaskSave", closedBooks)
		d.wantVersions(2, 2)
		d.wantWrites(1)
	})
}

func TestPatchEventsNamesWhatAFailureStored(t *testing.T) {
	t.Parallel()
	d := newDesigner(t)
	s := d.forging(forgery{route: "PUT ", delivered: true, body: `{"hasError":true,"errors":["Erro ao gravar onNotify"]}`})
	_, err := s.PatchEvents(t.Context(), "compras", 2, taskScript(closedBooks))
	testkit.WantError(t, err, fluig.ErrPartial, "Erro ao gravar onNotify", "stored: beforeTaskSave")
}

func TestAForbiddenWidgetIsNotAMissingOne(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	absent := d.forging(forgery{route: "/fluiggersWidget/", status: http.StatusNotFound, body: "<html><body>404</body></html>"})
	if installed, err := absent.WidgetInstalled(ctx); installed || err != nil {
		t.Errorf("without the widget: %t, %v", installed, err)
	}
	testkit.WantError(t, errorOf(absent.PatchEvents(ctx, "compras", 2, taskScript("x"))), fluig.ErrUnsupported, "not installed")
	testkit.WantError(t, errorOf(d.forging(forgery{route: "/fluiggersWidget/", body: "po"}).WidgetInstalled(ctx)), fluig.ErrBadAnswer)
	d.Config.User = "ana.souza"
	testkit.WantError(t, errorOf(bpm.New(d.NewClient(d.Config)).WidgetInstalled(ctx)), fluig.ErrForbidden, "only tenant administrators")
}
