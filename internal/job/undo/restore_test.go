package undo_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

func TestALaterChangeStopsTheWholeUndo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		ours, theirs write
		view         view
	}{
		"dataset": {saveDataset("ds_produtos", "ours"), saveDataset("ds_produtos", "theirs"), seeDataset("ds_produtos")},
		"form":    {editForm("ours", false), editForm("theirs", true), seeForm(21)},
		"card":    {editCard("1,00"), editCard("2,00"), seeCard},
		"event":   {saveEvent("afterCreateUser", "ours"), saveEvent("afterCreateUser", "theirs"), seeEvents},
		"process": {publishScript("ours", true), publishScript("theirs", false), nil},
	} {
		for how, call := range map[string]func(*world, ...write) string{"ended": (*world).call, "killed": (*world).killed} {
			t.Run(name+" "+how, func(t *testing.T) {
				w := start(t)
				var before string
				if c.view != nil {
					before = w.see(c.view)
				}
				id := call(w, c.ours, saveMechanism("mec_gestor"))
				w.behind(c.theirs)
				w.wantRefusal(id, fluig.ErrConflict, name)
				if c.view == nil {
					return
				}
				theirs := w.see(c.view)
				_, redo, err := w.try(id, undo.Options{Force: true})
				testkit.NoError(t, err)
				w.wantView(c.view, before)
				w.undo(redo)
				w.wantView(c.view, theirs)
			})
		}
	}
}

func TestEntriesUndoNewestFirst(t *testing.T) {
	w := start(t)
	views := []view{seeDataset("ds_produtos"), seeForm(21), seeCard, seeProcess("compras")}
	var before, ids []string
	for _, v := range views {
		before = append(before, w.see(v))
	}
	for _, mark := range []string{"first", "second"} {
		ids = append(ids, w.call(saveDataset("ds_produtos", mark), editForm(mark, false), editCard(mark), publishScript(mark, true)))
	}
	w.undo(ids[1])
	w.undo(ids[0])
	for i, v := range views {
		w.wantView(v, before[i])
	}
}

func TestACallKilledBeforeItsWriteClaimsNothing(t *testing.T) {
	w := start(t)
	j := undo.NewJournal(w.Client, "test")
	dying := w.Client.OnChange(func(ctx context.Context, change fluig.Change) error {
		testkit.NoError(t, j.Record(ctx, change))
		return context.Canceled
	})
	for _, write := range []write{saveDataset("ds_produtos", "ours"), createForm, publishScript("ours", true)} {
		_ = write(t.Context(), dying)
	}
	id := w.entries()[0].ID
	if w.undo(id); len(w.Server.Writes()) > 0 {
		t.Fatalf("wrote %v", w.Server.Writes())
	}
	w.behind(func(x ctx, c client) error {
		return only(bpm.New(c).SetEvents(x, "compras", []processxml.Event{{ID: "onNotify", Code: "// theirs"}}, bpm.SetEventsOptions{}))
	})
	w.wantRefusal(id, fluig.ErrConflict, "compras/3")
}

func TestACallKilledBeforeItLearntAnID(t *testing.T) {
	w := start(t)
	before := w.see(seeForms)
	w.do(w.Client.OnChange(undo.NewJournal(w.Client, "test").Record), createForm, trips()["upload"].write)
	report, _, err := w.try(w.entries()[0].ID, undo.Options{})
	testkit.NoError(t, err)
	testkit.WantError(t, report.Err(), fluig.ErrPartial, "document nota.txt", "never got its id")
	w.wantView(seeForms, before)
}

func TestWhatCannotBeRemovedIsDeactivated(t *testing.T) {
	w := start(t)
	id := w.call(saveDataset("ds_novo", "ours"), publishScript("ours", true), func(x ctx, c client) error {
		return only(admin.New(c).CreateUser(x, admin.NewUser{Login: "bia", Password: "first-password", Profile: admin.Profile{FirstName: "B", LastName: "L", Email: "b@ipe.example"}}))
	})
	w.behind(func(x ctx, c client) error {
		return only(bpm.New(c).Start(x, "compras", bpm.SendOptions{Fields: map[string]string{"valor": "1"}}))
	})
	for range 2 {
		w.undo(id, undo.Deactivated, undo.Deactivated, undo.Deactivated)
	}
	user, _ := admin.New(w.Client).User(t.Context(), "bia")
	versions, _ := bpm.New(w.Client).Versions(t.Context(), "compras")
	if user.Active() || versions.InUse().Number != 2 || !versions.Get(3).Draft || !strings.HasSuffix(w.see(seeDataset("ds_novo")), "false]") {
		t.Fatal(user, versions, w.see(seeDataset("ds_novo")))
	}
}

func TestADeletedCardComesBackOnce(t *testing.T) {
	w := start(t)
	forms := form.New(w.Client)
	before := w.see(seeCard)
	id := w.call(func(x ctx, c client) error { return only(form.New(c).DeleteCard(x, 21, 26)) })
	others, _ := fluig.Collect(forms.Cards(t.Context(), 21, form.CardListOptions{}))
	w.undo(id, undo.Recreated)
	w.undo(id, undo.Recreated)
	cards, _ := fluig.Collect(forms.Cards(t.Context(), 21, form.CardListOptions{}))
	if len(cards) != len(others)+1 {
		t.Fatalf("%d cards became %d", len(others), len(cards))
	}
	newest := slices.MaxFunc(cards, func(a, b form.Card) int { return a.ID - b.ID })
	w.wantView(func(x ctx, _ client) (any, error) {
		card, err := forms.Card(x, 21, newest.ID)
		return card.Cells(), err
	}, before)
}

func TestWhatStaysDifferentIsNamedAndKept(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		write              write
		code               fluig.Code
		says, file, stored string
	}{
		"dataset draft": {saveDataset("ds_produtos", "ours"), fluig.ErrPartial, "not the unpublished draft", "draft.js", "unpublished"},
		"first release": {copyProcess(true), fluig.ErrPartial, "it stays released", "", ""},
		"added script": {func(x ctx, c client) error {
			return only(bpm.New(c).PatchEvents(x, "compras", 2, []processxml.Event{{ID: "onNotify", Code: "function onNotify() {}"}}))
		}, fluig.ErrPartial, "onNotify cannot be removed", "process.ecm30.xml", "beforeTaskSave"},
		"reason": {func(x ctx, c client) error {
			return only(admin.New(c).DeleteReplacement(x, "marcia.goncalves", "ana.souza"))
		},
			fluig.ErrPartial, `its reason, "Férias"`, "properties.json", "2026-01-12"},
		"job": {func(x ctx, c client) error { return only(admin.New(c).DeleteJob(x, "job-1")) },
			fluig.ErrUnsupported, "cron expression", "before.txt", "Sincronizar fornecedores"},
		"request": {func(x ctx, c client) error { return only(bpm.New(c).Cancel(x, 109, "engano")) }, fluig.ErrUnsupported, "cannot reopen", "", ""},
		"unknown kind": {func(x ctx, c client) error {
			return c.Propose(x, fluig.Change{Action: "update", Kind: "gadget", ID: "w", Before: "old"})
		},
			fluig.ErrUnsupported, undo.NoKnownWay, "before.txt", "old"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.Server.AddDatasetDraft("ds_produtos", script("unpublished"))
			id := w.call(c.write)
			report, _, err := w.try(id, undo.Options{})
			testkit.NoError(t, err)
			testkit.WantError(t, report.Err(), c.code, c.says)
			if c.file == "" {
				testkit.WantError(t, only(w.store.Files("", id)), fluig.ErrNotFound)
			} else if got := w.stored(id, c.file); !strings.Contains(got, c.stored) {
				t.Fatalf("%s holds %s", c.file, got)
			}
		})
	}
}

func TestUndoLeavesWhatOthersPutInACreation(t *testing.T) {
	w := start(t)
	var folder ged.Document
	id := w.call(func(x ctx, c client) (err error) { folder, err = ged.New(c).Mkdir(x, 27, "Notas"); return err })
	file := w.Server.AddFile(folder.ID, "theirs.txt", []byte("theirs"))
	w.undo(id, undo.Failed)
	if listed, err := ged.New(w.Client).Listed(t.Context(), file); !listed {
		t.Fatal("their file is gone", err)
	}
}

func TestScriptsComeBackWithoutTheWidget(t *testing.T) {
	w := start(t)
	before := w.see(seeProcess("compras"))
	id := w.call(func(x ctx, c client) error {
		return only(bpm.New(c).OverwriteEvent(x, "compras", 2, taskSave("ours")[0]))
	})
	client, err := fluig.New(w.Config, fluig.WithMiddleware(withoutWidget))
	testkit.NoError(t, err)
	w.Client = client
	w.undo(id)
	w.wantView(seeProcess("compras"), before)
}

func TestDryRunShowsTheWayBack(t *testing.T) {
	w := start(t)
	id := w.call(saveEvent("afterLogin", "new"), saveEvent("afterCreateUser", "ours"), editForm("ours", false), trips()["mechanism delete"].write)
	plan, _, err := w.try(id, undo.Options{DryRun: true})
	testkit.NoError(t, err)
	w.Mask(id, "ID")
	w.Forget()
	w.Golden(t, "plan", strings.Split(plan.Prose("text"), "\n"))
}

func TestAnUnreadableItemStopsTheUndo(t *testing.T) {
	w := start(t)
	id := w.call(saveEvent("afterCreateUser", "ours"), saveMechanism("mec_gestor"))
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "getEventList"})
	w.wantRefusal(id, fluig.ErrServer, "global event afterCreateUser could not be read")
}

func TestRollbackAfterAFailureAtEachWrite(t *testing.T) {
	deploy := []write{saveDataset("ds_produtos", "ours"), saveDataset("ds_novo", "ours"), saveEvent("afterLogin", "ours"), saveMechanism("mec_gestor"),
		createForm, editForm("ours", true), publishScript("ours", true)}
	views := []view{seeDataset("ds_produtos"), seeDataset("ds_novo"), seeEvents, seeMechanisms, seeForms, seeForm(21), seeProcess("compras")}
	whole := start(t)
	whole.behind(deploy...)
	for n := range whole.Server.Writes() {
		t.Run(whole.Server.Writes()[n].String(), func(t *testing.T) {
			w := start(t, fluigtest.WithDatasetRemoval())
			var before []string
			for _, v := range views {
				before = append(before, w.see(v))
			}
			w.Server.FailWrite(n + 1)
			j, client := w.journal()
			var err error
			for i := 0; err == nil; i++ {
				err = deploy[i](t.Context(), client)
			}
			interrupted, cancel := context.WithCancel(t.Context())
			cancel()
			if report := j.Rollback(interrupted, err); len(report.Differs) > 0 {
				t.Fatalf("after %v:\n%s", err, report.Prose(""))
			}
			for i, v := range views {
				w.wantView(v, before[i])
			}
		})
	}
}

func TestRollbackNamesWhatItLeft(t *testing.T) {
	w := start(t)
	j, client := w.journal()
	w.do(client, saveEvent("afterCreateUser", "ours"), saveMechanism("mec_gestor"), saveDataset("ds_produtos", "ours"))
	w.behind(saveDataset("ds_produtos", "theirs"))
	w.Server.FailWrite(1)
	report := j.Rollback(t.Context(), fluig.Errorf(fluig.ErrServer, "a later step failed"))
	testkit.WantError(t, report.Err(), fluig.ErrPartial, "2 of 3", "dataset ds_produtos: changed since", "mechanism mec_gestor: failed")
	if got := w.see(seeDataset("ds_produtos")); !strings.Contains(got, "theirs") || strings.Contains(w.see(seeEvents), "ours") {
		t.Fatal(got, w.see(seeEvents))
	}
}

func TestRollbackDoubtsAWriteThatMayStillLand(t *testing.T) {
	w := start(t)
	j, client := w.journal()
	testkit.NoError(t, client.Propose(t.Context(), fluig.Change{Action: "update", Kind: "dataset", ID: "ds_produtos", After: script("late")}))
	report := j.Rollback(t.Context(), fluig.Errorf(fluig.ErrUnknownOutcome, "timed out"))
	testkit.WantError(t, report.Err(), fluig.ErrUnknownOutcome, "may still be working")
	w.behind(saveDataset("ds_produtos", "late"))
	if w.undo(report.Entry); strings.Contains(w.see(seeDataset("ds_produtos")), "late") {
		t.Fatal("the late write stays")
	}
}

func TestRollbackKeepsAFormThatSomeoneSavedMeanwhile(t *testing.T) {
	for _, inPlace := range []bool{false, true} {
		t.Run(fmt.Sprint("in place ", inPlace), func(t *testing.T) {
			w := start(t)
			j, client := w.journal()
			w.do(client, editForm("ours", false))
			w.behind(editForm("theirs", inPlace))
			theirs := w.see(seeForm(21))
			report := j.Rollback(t.Context(), fluig.Errorf(fluig.ErrServer, "a later step failed"))
			testkit.WantError(t, report.Err(), fluig.ErrPartial, "form 21: changed since")
			w.wantView(seeForm(21), theirs)
		})
	}
}

func TestAWriteStoppedByAConflictLeavesNoEntry(t *testing.T) {
	w := start(t)
	j, client := w.journal()
	err := editCard("ours")(t.Context(), client.OnChange(func(ctx context.Context, change fluig.Change) error {
		testkit.NoError(t, j.Record(ctx, change))
		elsewhere := w.Config
		elsewhere.StateDir = t.TempDir()
		return editCard("theirs")(ctx, w.NewClient(elsewhere))
	}))
	testkit.WantError(t, err, fluig.ErrConflict)
	if entry := j.Close(t.Context(), err); entry.ID != "" {
		t.Fatalf("undoing %v would remove the other change", entry)
	}
}

func TestAnUndoGoesOnAfterAFailureAtEachWrite(t *testing.T) {
	deploy := []write{saveDataset("ds_produtos", "ours"), publishScript("ours", false), func(ctx context.Context, c *fluig.Client) error {
		return only(bpm.New(c).Release(ctx, "compras", 3))
	}}
	for n := range 3 {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			w := start(t)
			process, script := w.see(seeProcess("compras")), w.see(seeDataset("ds_produtos"))
			id := w.call(deploy...)
			// The write is applied, and from then on the server cannot be read.
			writes := 0
			w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always, Match: func(r fluigtest.Request) bool {
				down := writes > n
				if r.Write {
					writes++
				}
				return down
			}})
			if report, _, err := w.try(id, undo.Options{}); err != nil || report.Err() == nil {
				t.Fatal(report, err)
			}
			w.Server.ClearFaults()
			w.undo(id)
			w.wantView(seeProcess("compras"), process)
			w.wantView(seeDataset("ds_produtos"), script)
		})
	}
}

func TestACardIsNotRecreatedWhileAnEarlierAttemptMayLand(t *testing.T) {
	w := start(t)
	id := w.call(func(ctx context.Context, c *fluig.Client) error { return only(form.New(c).DeleteCard(ctx, 21, 26)) })
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Match: func(r fluigtest.Request) bool { return r.Write }})
	for _, says := range []string{"connection broke", "an earlier undo sent it"} {
		report, _, err := w.try(id, undo.Options{})
		testkit.NoError(t, err)
		testkit.WantError(t, report.Err(), fluig.ErrUnknownOutcome, says)
	}
	if report, _, err := w.try(id, undo.Options{Force: true}); err != nil || report.Differs[0].Outcome != undo.Recreated {
		t.Fatal(report, err)
	}
	if writes := w.Server.Writes(); len(writes) != 4 { // the delete, the lost attempt, the card and its rows
		t.Fatal(writes)
	}
}
