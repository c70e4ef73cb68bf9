package undo_test

import (
	"context"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

type (
	ctx    = context.Context
	client = *fluig.Client
)

// trip is a write that an undo takes back exactly.
type trip struct {
	setup, write write
	view         view
	oneWay       bool // undoing the undo is not exact
	unprovable   bool // after a kill, nothing shows that the write was the call's own
}

func seeForm(id int) view {
	return func(x ctx, c client) (any, error) {
		f, err := form.New(c).Read(x, id)
		f.Version = 0
		return f, err
	}
}

func seeForms(x ctx, c client) (any, error) { return form.New(c).List(x) }

func seeCard(x ctx, c client) (any, error) {
	card, err := form.New(c).Card(x, 21, 26)
	return card.Cells(), err
}

func seeFiles(x ctx, c client) (any, error) {
	files := map[string]string{}
	for _, folder := range []int{27, 28, 32} {
		docs, err := fluig.Collect(ged.New(c).List(x, folder))
		if err != nil && fluig.CodeOf(err) != fluig.ErrNotFound {
			return nil, err
		}
		for _, doc := range docs {
			var content strings.Builder
			if doc.Kind == ged.KindFile {
				if _, err := ged.New(c).Download(x, doc.ID, &content, ged.TransferOptions{}); err != nil {
					return nil, err
				}
			}
			files[string(rune('A'+folder))+doc.Name] = content.String()
		}
	}
	return files, nil
}

func seeEvents(x ctx, c client) (any, error)     { return admin.New(c).GlobalEvents(x) }
func seeMechanisms(x ctx, c client) (any, error) { return admin.New(c).Mechanisms(x) }
func seeAna(x ctx, c client) (any, error)        { return admin.New(c).User(x, "ana.souza") }

func seeGroup(code string) view {
	return func(x ctx, c client) (any, error) {
		team, err := admin.New(c).Groups().Get(x, code)
		members, _ := admin.New(c).Groups().Members(x, code)
		return []any{team, members}, err
	}
}

func editForm(mark string, keep bool) write {
	return func(x ctx, c client) error {
		edit := form.Edit{Files: []form.File{{Name: mark + ".bin", Content: []byte{0xff, 0}}}, Events: []form.Event{{ID: "validateForm", Code: "// " + mark}},
			RemoveFiles: map[bool][]string{true: {"logo.png"}}[mark == "ours"]}
		return only(form.New(c).Save(x, 21, edit, form.SaveOptions{KeepVersion: keep}))
	}
}

func createForm(x ctx, c client) error {
	return only(form.New(c).Create(x, form.Form{Info: form.Info{Title: "Novo", Dataset: "ds_novo", ParentID: 20},
		Files: []form.File{{Name: "novo.html", Content: []byte(`<form><input name="a"></form>`)}}}))
}

func editCard(value string) write {
	return func(x ctx, c client) error {
		return only(form.New(c).UpdateCard(x, 21, 26, map[string]string{"valor": value, "aprovado": "sim", "produto___2": "", "fornecedor": ""}))
	}
}

func saveEvent(id, mark string) write {
	return func(x ctx, c client) error {
		return only(admin.New(c).SaveGlobalEvent(x, admin.GlobalEvent{ID: id, Code: "// " + mark}))
	}
}

func saveMechanism(id string) write {
	return func(x ctx, c client) error {
		return only(admin.New(c).SaveMechanism(x, admin.Mechanism{ID: id, Name: "Outro", Code: "// ours"}))
	}
}

func standIn(to string) write {
	return func(x ctx, c client) error {
		return only(admin.New(c).SetReplacement(x, "joao.araujo", "ana.souza", admin.ReplacementTerms{From: "2026-07-01", To: to}))
	}
}

func seeStandIn(x ctx, c client) (any, error) {
	return admin.New(c).Replacement(x, "joao.araujo", "ana.souza")
}

func copyProcess(release bool) write {
	return func(x ctx, c client) error {
		def, err := bpm.New(c).Export(x, "compras", 2)
		if err == nil {
			def, err = def.WithID("copia")
		}
		if err != nil {
			return err
		}
		return only(bpm.New(c).Import(x, def, bpm.PublishOptions{Create: true, Release: release, FormID: 21}))
	}
}

func trips() map[string]trip {
	products, purchase := seeDataset("ds_produtos"), seeProcess("compras")
	return map[string]trip{
		"dataset save":    {write: saveDataset("ds_produtos", "ours → ✓"), view: products},
		"dataset create":  {write: saveDataset("ds_novo", "ours"), view: seeDataset("ds_novo")},
		"dataset disable": {write: func(x ctx, c client) error { return only(dataset.New(c).SetActive(x, "ds_produtos", false)) }, view: products},
		"dataset delete":  {write: func(x ctx, c client) error { return only(dataset.New(c).Delete(x, "ds_produtos")) }, view: products},

		"form version":  {write: editForm("ours", false), view: seeForm(21)},
		"form in place": {write: editForm("ours", true), view: seeForm(21)},
		"form create":   {write: createForm, view: seeForms},
		"form delete": {view: seeForm(22), oneWay: true, write: func(x ctx, c client) error {
			return only(form.New(c).Delete(x, 22, form.DeleteOptions{WithCards: true}))
		}},

		"card update": {write: editCard("1,00"), view: seeCard},
		"row add": {write: func(x ctx, c client) error {
			return only(form.New(c).AddRow(x, 21, 26, map[string]string{"produto": "Cola"}))
		}, view: seeCard},
		"row delete": {write: func(x ctx, c client) error { return only(form.New(c).DeleteRow(x, 21, 26, 1)) }, view: seeCard},
		"card create": {oneWay: true,
			write: func(x ctx, c client) error {
				return only(form.New(c).CreateCard(x, 22, map[string]string{"nome": "Gráfica"}))
			},
			view: func(x ctx, c client) (any, error) {
				return fluig.Collect(form.New(c).Cards(x, 22, form.CardListOptions{}))
			}},

		"mkdir":         {write: func(x ctx, c client) error { return only(ged.New(c).Mkdir(x, 27, "Notas")) }, view: seeFiles},
		"rename":        {write: func(x ctx, c client) error { return only(ged.New(c).Rename(x, 30, "Regras.txt")) }, view: seeFiles},
		"move":          {write: func(x ctx, c client) error { return only(ged.New(c).Move(x, 30, 32)) }, view: seeFiles},
		"file delete":   {write: func(x ctx, c client) error { return only(ged.New(c).Delete(x, 31, ged.DeleteOptions{})) }, view: seeFiles},
		"folder delete": {write: func(x ctx, c client) error { return only(ged.New(c).Delete(x, 28, ged.DeleteOptions{Recursive: true})) }, view: seeFiles, oneWay: true},
		"upload": {view: seeFiles, write: func(x ctx, c client) error {
			return only(ged.New(c).Upload(x, 27, "nota.txt", strings.NewReader("nota"), 4, ged.TransferOptions{}))
		}},
		"file replace": {view: seeFiles, write: func(x ctx, c client) error {
			return only(ged.New(c).Replace(x, ged.Document{ID: 31, Kind: ged.KindFile, Version: 1000}, []byte("other")))
		}},

		"process import":  {write: publishScript("ours", false), view: purchase},
		"process publish": {write: publishScript("ours", true), view: purchase},
		"process create":  {write: copyProcess(false), view: seeProcess("copia")},
		"process release": {setup: publishScript("draft", false), view: purchase,
			write: func(x ctx, c client) error { return only(bpm.New(c).Release(x, "compras", 3)) }},
		"process withdraw": {view: purchase, write: func(x ctx, c client) error { return only(bpm.New(c).Withdraw(x, "compras", 2)) }},
		"version delete": {setup: publishScript("draft", false), view: purchase,
			write: func(x ctx, c client) error {
				return only(bpm.New(c).DeleteVersion(x, "compras", 3, bpm.DeleteVersionOptions{}))
			}},
		"draft overwrite": {setup: publishScript("draft", false), view: purchase, write: func(x ctx, c client) error {
			def, err := bpm.New(c).Export(x, "compras", 1)
			if err != nil {
				return err
			}
			return only(bpm.New(c).Deploy(x, def, bpm.DeployOptions{ReplaceDraft: true}))
		}},
		"scripts in place": {view: purchase, write: func(x ctx, c client) error { return only(bpm.New(c).PatchEvents(x, "compras", 2, taskSave("ours"))) }},
		"diagram": {view: purchase, write: func(x ctx, c client) error {
			return only(bpm.New(c).SetDiagram(x, "compras", 2, []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`)))
		}},

		"event save":       {write: saveEvent("afterCreateUser", "ours"), view: seeEvents},
		"event create":     {write: saveEvent("afterLogin", "ours"), view: seeEvents},
		"event delete":     {write: func(x ctx, c client) error { return only(admin.New(c).DeleteGlobalEvent(x, "afterCreateUser")) }, view: seeEvents},
		"mechanism save":   {write: saveMechanism("mec_gestor"), view: seeMechanisms},
		"mechanism create": {write: saveMechanism("mec_novo"), view: seeMechanisms},
		"mechanism delete": {write: func(x ctx, c client) error { return only(admin.New(c).DeleteMechanism(x, "mec_gestor")) }, view: seeMechanisms},
		"job add": {oneWay: true, view: func(x ctx, c client) (any, error) { return admin.New(c).Jobs(x, admin.JobListOptions{}) }, write: func(x ctx, c client) error {
			return only(admin.New(c).CreateJob(x, admin.NewJob{Description: "Meio-dia", Expression: "0 0 12 * * ?", Type: admin.JobDatasetSync, DatasetID: "ds_fornecedores"}))
		}},

		"user update": {view: seeAna, unprovable: true,
			write: func(x ctx, c client) error {
				return only(admin.New(c).UpdateUser(x, "ana.souza", admin.Profile{Email: "a@ipe.example"}))
			}},
		"user deactivate": {view: seeAna, unprovable: true, write: func(x ctx, c client) error { return only(admin.New(c).SetUserActive(x, "ana.souza", false)) }},
		"group create":    {view: seeGroup("a/b"), write: func(x ctx, c client) error { return only(admin.New(c).Groups().Create(x, "a/b", "")) }},
		"group update": {view: seeGroup("Compras"), unprovable: true,
			write: func(x ctx, c client) error { return only(admin.New(c).Groups().SetDescription(x, "Compras", "Outro")) }},
		"group delete": {view: seeGroup("Diretoria"), write: func(x ctx, c client) error { return only(admin.New(c).Groups().Delete(x, "Diretoria")) }},
		"member add":   {view: seeAna, write: func(x ctx, c client) error { return only(admin.New(c).Roles().AddMember(x, "gestor", "ana.souza")) }},
		"member remove": {view: seeAna, write: func(x ctx, c client) error {
			return only(admin.New(c).Groups().RemoveMember(x, "Compras", "ana.souza"))
		}},
		"replacement create": {write: standIn("2026-07-15"), view: seeStandIn, unprovable: true},
		"replacement update": {setup: standIn("2026-07-15"), write: standIn("2026-07-20"), view: seeStandIn, unprovable: true},
	}
}

func eachTrip(t *testing.T, test func(w *world, tr trip, before string)) {
	t.Parallel()
	for name, tr := range trips() {
		t.Run(name, func(t *testing.T) {
			w := start(t, fluigtest.WithDatasetRemoval())
			if tr.setup != nil {
				w.behind(tr.setup)
			}
			test(w, tr, w.see(tr.view))
		})
	}
}

func TestUndoAndRedo(t *testing.T) {
	eachTrip(t, func(w *world, tr trip, before string) {
		id := w.call(tr.write)
		after, snapshot := w.see(tr.view), w.Server.Snapshot()
		if after == before {
			w.t.Fatal("the view does not show the write")
		}
		plan, _, err := w.try(id, undo.Options{DryRun: true})
		if err != nil || plan.Restored[0].Outcome != undo.Planned || w.Server.Snapshot() != snapshot {
			w.t.Fatalf("the dry run gave %v, %v, or wrote", plan, err)
		}
		redo := w.undo(id)
		w.wantView(tr.view, before)
		if again := w.undo(id); again != "" {
			w.t.Fatal("a second undo wrote again")
		}
		if !tr.oneWay {
			w.undo(redo)
			w.wantView(tr.view, after)
		}
	})
}

func TestUndoAfterAKill(t *testing.T) {
	eachTrip(t, func(w *world, tr trip, before string) {
		id := w.killed(tr.write)
		if tr.unprovable {
			w.wantRefusal(id, fluig.ErrConflict, "differs from what that call sent")
		}
		report, _, err := w.try(id, undo.Options{Force: tr.unprovable})
		if err != nil || len(report.Differs) > 0 {
			w.t.Fatal(report, err)
		}
		w.wantView(tr.view, before)
	})
}

func TestARefusedWriteLeavesNoEntry(t *testing.T) {
	eachTrip(t, func(w *world, tr trip, before string) {
		j, client := w.journal()
		w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Match: func(r fluigtest.Request) bool { return r.Write }})
		err := tr.write(w.t.Context(), client)
		if entry := j.Close(w.t.Context(), err); err == nil || entry.ID != "" || len(w.entries()) > 0 {
			w.t.Fatalf("the write gave %v and left %v", err, entry)
		}
		w.wantView(tr.view, before)
	})
}
