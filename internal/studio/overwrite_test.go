package studio_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
)

const hotfix = "// hotfix\n" + emptyDataset

func (w *world) git(args ...string) {
	w.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		w.t.Skip("git is not installed")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = w.Dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("git %q: %v: %s", args, err, out)
	}
}

// commit saves every file in git. The next command runs as in CI.
func (w *world) commit() {
	w.t.Helper()
	w.git("init", "-q")
	w.git("add", "-A")
	w.git("commit", "-qm", "change")
	w.forget()
}

func (w *world) source(id string) string {
	return must(dataset.New(w.prod.Client).Read(w.t.Context(), id)).Source
}

func (w *world) saveInProd(file form.File) {
	must(form.New(w.prod.Client).Save(w.t.Context(), w.form("ds_vacation").ID, form.Edit{Files: []form.File{file}}, form.SaveOptions{}))
}

func (w *world) publishInProd(old, replacement string) {
	processes := bpm.New(w.prod.Client)
	export := must(processes.Export(w.t.Context(), "vacation", 0))
	changed := must(processxml.Parse([]byte(strings.ReplaceAll(string(export.Bytes()), old, replacement))))
	must(processes.Release(w.t.Context(), "vacation", must(processes.Import(w.t.Context(), changed, bpm.PublishOptions{})).Version))
}

func TestOtherPeoplesWorkIsNotOverwritten(t *testing.T) {
	t.Parallel()
	for name, know := range map[string]func(*world){"by memory": func(*world) {}, "by git": (*world).commit} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := deployed(t)
			know(w)
			w.prod.Server.AddDataset("ds_leave_types", hotfix)
			w.saveInProd(form.File{Name: "vacation.css", Content: []byte("/* theirs */")})
			w.publishInProd(">Approve<", ">Decide<")
			must(admin.New(w.prod.Client).SaveMechanism(t.Context(), admin.Mechanism{ID: "mec_hr", Code: "function resolve() {}"}))
			w.edit(page, "Days", "Working days")
			w.wantRefusal(1, []string{"--force"}, "dataset ds_leave_types was changed in prod", "-// hotfix", "-/* theirs */", `"Decide" -> "Approve"`,
				"mechanism mec_hr was changed", "fluig pull", "--overwrite dataset:ds_leave_types")
			w.wantRefusal(1, []string{"--overwrite", "ds_leave_types"}, "form ds_vacation was changed")
			w.wantRefusal(2, []string{"--overwrite", "ds_typo"}, "nothing in this deploy has that name")

			// After an undo, the fix is somebody else's again.
			w.Want(0, "undo", w.deploy("datasets", "--overwrite", "ds_leave_types").UndoID, "--env", "prod", "--yes")
			w.wantRefusal(1, []string{"datasets"}, "-// hotfix")

			w.pull("datasets", "mechanisms", "--force")
			w.edit(leaveTypes, "hotfix", "reviewed")
			w.wantSteps("update dataset ds_leave_types, update form ds_vacation, "+newVersion, "--overwrite", "Vacation request", "--overwrite", "process:vacation")
		})
	}
}

func TestARevertDeploysWithNoFlag(t *testing.T) {
	t.Parallel()
	const all = "update dataset ds_leave_types, update form ds_vacation, " + newVersion
	w := deployed(t)
	w.remove(diagram)
	w.commit()
	w.edit(leaveTypes, `"30"`, `"31"`)
	w.edit(page, "Days", "Working days")
	w.edit(definition, ">Approve<", ">Decide<")
	w.edit(stateScript, "approved", "granted")
	w.rename(leaveTypes, "datasets/moved/ds_leave_types.js")
	w.commit()
	w.wantSteps(all)
	w.git("revert", "--no-edit", "HEAD")
	w.forget()
	equal(t, fmt.Sprint(w.wantSteps(all).Warnings), "[]")

	// A checkout that is behind does not have the later work in its history.
	w.git("checkout", "-q", "HEAD~1")
	w.deploy()
	w.git("checkout", "-q", "HEAD~1")
	w.forget()
	w.wantRefusal(1, nil, "process vacation was changed in prod")
}

func TestWithoutMemoryOrFullHistoryADeployWarns(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.prod.Server.AddDataset("ds_leave_types", hotfix)
	w.forget()
	holds(t, fmt.Sprint(w.deploy("--dry-run").Warnings), "cannot tell whether someone changed dataset ds_leave_types in prod")
	w.commit()
	w.git("commit", "-qm", "more", "--allow-empty")
	w.git("clone", "-q", "--depth=1", "--no-local", ".", "shallow")
	holds(t, fmt.Sprint(w.wantSteps("update dataset ds_leave_types", "shallow").Warnings), "the git clone is shallow")
}

func TestADeployAfterAnUndoWithARequest(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.edit(stateScript, "approved", "second")
	id := w.deploy().UndoID
	w.Want(0, "request", "start", "vacation", "--field", "employee=Ana", "--env", "prod", "--yes")
	w.Want(0, "undo", id, "--env", "prod", "--yes")
	w.edit(stateScript, "second", "third")
	w.wantSteps(newVersion)
	equal(t, w.versions("vacation").InUse().Number, 3)
}

// afterWrite runs meddle once, before the first request that follows the nth write from now.
func (w *world) afterWrite(n int, meddle func()) {
	var once sync.Once
	n += len(w.prod.Server.Writes())
	w.before(func(rw http.ResponseWriter, r *http.Request, prod http.Handler) {
		if len(w.prod.Server.Writes()) >= n {
			once.Do(meddle)
		}
		prod.ServeHTTP(rw, r)
	})
}

func TestAChangeAfterThePlanIsKept(t *testing.T) {
	t.Parallel()
	for name, meddle := range map[string]func(*world){
		"mechanism mec_hr": func(w *world) {
			must(admin.New(w.prod.Client).SaveMechanism(t.Context(), admin.Mechanism{ID: "mec_hr", Code: "function resolve() { /* theirs */ }"}))
		},
		"form ds_vacation": func(w *world) { w.saveInProd(form.File{Name: "vacation.html", Content: []byte("<form>theirs</form>")}) },
		"process vacation": func(w *world) { w.publishInProd(">Approve<", ">theirs<") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := later(t)
			var want map[string]string
			original := w.source("ds_leave_types")
			w.afterWrite(1, func() { meddle(w); want = w.contents() })
			w.Want(0, "deploy", "--env", "prod", "--plan-out", "plan.json")
			holds(t, w.Want(1, deployArgs("--plan", "plan.json")...).Stderr, name+": someone changed it in prod during this deploy")
			equal(t, fmt.Sprint(differing(want, w.contents()), w.source("ds_leave_types")), fmt.Sprint([]string{"dataset ds_leave_types"}, original))
		})
	}
}

func TestARollbackKeepsAFormThatSomeoneSaved(t *testing.T) {
	t.Parallel()
	w := later(t)
	w.afterWrite(4, func() { // the process has been imported
		w.saveInProd(form.File{Name: "vacation.css", Content: []byte("/* theirs */")})
		w.prod.Server.FailWrite(1)
	})
	holds(t, w.Want(6, deployArgs()...).Stderr, "changed since")
	css, _ := w.form("ds_vacation").File("vacation.css")
	equal(t, string(css), "/* theirs */")
}

func TestAnUnknownOutcomeIsNeverCalledRolledBack(t *testing.T) {
	t.Parallel()
	w := later(t)
	w.prod.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Match: isWrite, Skip: 1})
	got := w.Want(6, deployArgs("--format", "text")...)
	holds(t, got.Stderr, "OUTCOME_UNKNOWN", "may still take effect", "mechanism mec_hr", "fluig undo")
	equal(t, strings.Contains(strings.ToLower(got.Stdout+got.Stderr), "rolled back"), false)
}

func TestPrune(t *testing.T) {
	t.Parallel()
	for name, know := range map[string]func(*world){"by memory": func(*world) {}, "by git": (*world).commit} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := sample(t)
			for _, id := range []string{"ds_old", "ds_fixed", "ds_parked"} {
				w.WriteFile("datasets/"+id+".js", emptyDataset)
			}
			w.deploy()
			know(w)
			w.prod.Server.AddDataset("ds_theirs", emptyDataset)
			w.prod.Server.AddDataset("ds_fixed", hotfix)
			w.saveInProd(form.File{Name: "theirs.js", Content: []byte("//")})
			w.rename("datasets/ds_parked.js", "datasets/old/ds_parked.js")
			w.settings(`ignore = ["datasets/old"]`, "")
			w.remove("datasets/ds_old.js", "datasets/ds_fixed.js", "mechanisms", "events", formDir+"/vacation.css", validation)
			before := w.contents()
			holds(t, w.Want(0, deployArgs("--format", "text")...).Stdout, "Gone from the project, and still in prod:\n"+
				"  dataset ds_fixed: someone changed it there, so a prune leaves it\n  dataset ds_old: a prune would remove it\n"+
				"  mechanism mec_hr: process vacation still names it, so a prune leaves it\n  event afterActivateUser: a prune would remove it\nNothing to deploy")

			r := w.wantSteps("update form ds_vacation, delete dataset ds_old, delete event afterActivateUser", "--prune")
			f := w.form("ds_vacation")
			equal(t, fmt.Sprint(f.Files[0].Name, " ", len(f.Files), len(f.Events), len(differing(before, w.contents()))), "theirs.js 2 0 3")
			w.wantSteps("", "--prune")
			w.Want(0, "undo", r.UndoID, "--env", "prod", "--yes")
			equal(t, fmt.Sprint(differing(before, w.contents())), "[]")

			w.remove("forms", "workflow")
			holds(t, w.Want(0, deployArgs("--format", "text")...).Stdout, "form ds_vacation: a deploy never removes a form", "process vacation: a deploy never")
		})
	}
}
