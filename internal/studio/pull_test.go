package studio_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
)

// pull returns what a pull from prod did to each file.
func (w *world) pull(args ...string) string {
	w.t.Helper()
	var r struct {
		Files []struct{ Path, Status string }
	}
	w.JSON(&r, append([]string{"pull", "--env", "prod"}, args...)...)
	var done []string
	for _, f := range r.Files {
		done = append(done, f.Status+" "+f.Path)
	}
	return strings.Join(done, ", ")
}

func TestPullTellsWhoChangedAFile(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.pull()
	holds(t, w.ReadFile(manifest), "# The dataset name identifies the form", "[forms.'Vacation request'.env.prod]")
	w.edit(leaveTypes, "\n", "\r\n")
	w.prod.Server.AddDataset("ds_leave_types", emptyDataset)
	w.edit(page, "Days", "Mine")
	equal(t, w.pull("--dry-run"), "updated "+leaveTypes+", kept "+page)
	equal(t, w.pull(), "updated "+leaveTypes+", kept "+page)
	equal(t, w.ReadFile(leaveTypes), strings.ReplaceAll(emptyDataset, "\n", "\r\n"))
	holds(t, w.ReadFile(page), "Mine")

	w.WriteFile(leaveTypes, "// mine")
	w.prod.Server.AddDataset("ds_leave_types", "// theirs")
	w.prod.Server.AddDataset("ds_new", emptyDataset)
	holds(t, w.Want(1, "pull", "--env", "prod").Stderr, "nothing was pulled", leaveTypes, "--force")
	equal(t, [2]bool{w.ReadFile(leaveTypes) == "// mine", w.exists("datasets/ds_new.js")}, [2]bool{true, false})

	var forced struct{ Backup string }
	w.JSON(&forced, "pull", "--env", "prod", "--force", "datasets")
	equal(t, w.ReadFile(leaveTypes), "// theirs")
	equal(t, string(must(os.ReadFile(filepath.Join(forced.Backup, leaveTypes)))), "// mine")
	holds(t, w.Want(0, "pull", "--env", "prod", "--format", "text").Stdout, "kept        "+page+" (changed here", "0 files pulled")
}

func TestPullWithoutHistoryOverwritesNothing(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.prod.Server.AddDataset("ds_leave_types", emptyDataset)
	holds(t, w.Want(1, "pull", "--env", "prod").Stderr, leaveTypes)
	holds(t, w.ReadFile(leaveTypes), "maxDays")
}

func TestPullFollowsFormsAndProcesses(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.pull()
	w.pull("other")
	w.edit("other/workflow/.resources/vacation.ecm30.xml", ">Approve<", ">Decide<")
	w.WriteFile("other/workflow/scripts/vacation.afterTaskSave.js", "function afterTaskSave() {}")
	w.deploy("other")
	must(form.New(w.prod.Client).Save(t.Context(), w.form("ds_vacation").ID, form.Edit{Title: "Leave", RemoveFiles: []string{"vacation.css"}}, form.SaveOptions{}))
	w.WriteFile(formDir+"/new.js", "// not deployed yet")

	holds(t, w.pull(), "deleted "+formDir+"/vacation.css", "updated "+definition, "created workflow/scripts/Vacation request.afterTaskSave.js")
	holds(t, w.ReadFile(manifest), "title = 'Leave'")
	w.wantSteps("update form ds_vacation", "--dry-run") // for new.js alone
	w.remove(formDir + "/new.js")
	w.wantSettled()
}

func TestPullOfSomePaths(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.AddEnv("_PROD", w.Server)
	equal(t, w.pull("datasets/rm/ds_rm_acesso.js"), "created datasets/rm/ds_rm_acesso.js, created fluig.toml")
	equal(t, w.pull("forms/Fornecedores"), "updated fluig.toml, created forms/Fornecedores/fornecedores.html")
	holds(t, w.pull("workflow/scripts/compras.servicetask12.js"), "created workflow/scripts/compras.servicetask12.js")
	holds(t, w.Want(4, "pull", "--env", "prod", "datasets/typo.js").Stderr, "has nothing that belongs in")
	w.pull()
	equal(t, w.exists("datasets/ds_rm_acesso.js"), false)
	w.Want(0, "diff", "--env", "prod", "--exit-code")
}

func TestPullLeavesOutDrafts(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.prod.Server.AddDataset("ds_a", emptyDataset)
	w.prod.Server.AddDatasetDraft("ds_a", "// half done")
	must(bpm.New(w.prod.Client).CreateProcess(t.Context(), bpm.NewProcess{ID: "idea", Description: "An idea"}))
	holds(t, w.Want(0, "pull", "--env", "prod").Stderr, "ds_a has a draft", "process idea is left out")
	equal(t, w.ReadFile("datasets/ds_a.js"), emptyDataset)
	holds(t, w.Want(1, "deploy", "--from", "prod", "--env", "teste", "idea", "--yes").Stderr, "never released")
}

func TestNamesFromAServerStayInTheirFolder(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.prod.Server.AddDataset("../outside", emptyDataset)
	w.prod.Server.AddDataset("ds_a", emptyDataset)
	for _, name := range []string{"ds_1", "ds_2"} {
		info := form.Info{Title: "../A: b", Dataset: name, ParentID: 5020}
		must(form.New(w.prod.Client).Create(t.Context(), form.Form{Info: info, Files: []form.File{{Name: "a.html", Content: []byte("<form></form>")}}}))
	}
	holds(t, w.Want(6, "pull", "--env", "prod").Stderr, `"../outside"`)
	equal(t, [2]bool{w.exists("outside.js"), w.exists("datasets/ds_a.js")}, [2]bool{false, true})
	equal(t, len(must(os.ReadDir(filepath.Join(w.Dir, "forms")))), 2)
	w.wantSettled()
}

// Each read of a pull and of a diff fails in turn.
func TestAFailedReadIsAnError(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	for _, command := range [][]string{{"pull", "copy", "--dry-run"}, {"diff", "--exit-code"}, {"grep", "x"}} {
		command = append(command, "--env", "prod")
		sent := len(w.prod.Server.Requests())
		clean := w.Want(0, command...).Stdout
		for _, read := range w.prod.Server.Requests()[sent:] {
			w.prod.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: read.String(), Times: fluigtest.Always})
			// A read that has another way to the same answer may succeed.
			if got := w.Run(command...); (got.Status != 1 || got.Stdout != "") && (got.Status != 0 || got.Stdout != clean) {
				t.Errorf("%s without %s: %+v", command[0], read, got)
			}
			w.prod.Server.ClearFaults()
		}
	}
	w.prod.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "export/xml"})
	w.Want(1, "pull", "copy", "--env", "prod")
	equal(t, w.exists("copy"), false)
}
