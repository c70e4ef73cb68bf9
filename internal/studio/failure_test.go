package studio_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// These are ready to deploy: everything of the other server, the sample, and a change to all of the sample.

func pulled(t *testing.T) *world {
	w := start(t)
	w.Want(0, "pull", "--env", "teste")
	return w
}

func first(t *testing.T) *world { return sample(t) }

func later(t *testing.T) *world {
	w := deployed(t)
	w.edit(leaveTypes, `"30"`, `"31"`)
	w.edit("mechanisms/mec_hr.js", "00001", "00002")
	w.edit(page, "Days", "Working days")
	w.edit(stateScript, "approved", "granted")
	w.edit("events/afterActivateUser.js", "A new", "One new")
	return w
}

// atEachWrite runs test once for each write of a deploy, counting from 1.
func atEachWrite(t *testing.T, name string, prepare func(*testing.T) *world, test func(w *world, n int)) {
	w := prepare(t)
	before := len(w.prod.Server.Writes())
	w.deploy()
	writes := len(w.prod.Server.Writes()) - before
	if writes < 6 {
		t.Fatalf("the %s deploy has only %d writes", name, writes)
	}
	for n := 1; n <= writes; n++ {
		t.Run(fmt.Sprint(name, "/", n), func(t *testing.T) {
			t.Parallel()
			test(prepare(t), n)
		})
	}
}

func isWrite(r fluigtest.Request) bool { return r.Write }

// wantNamed wants a list of what differs to name all that does.
func (w *world) wantNamed(before map[string]string, listed []struct{ Kind, ID string }) {
	w.t.Helper()
	var named []string
	for _, d := range listed {
		name, _, _ := strings.Cut(strings.Replace(d.Kind, "process version", "process", 1)+" "+d.ID, "/")
		named = append(named, name)
	}
	for _, name := range differing(before, w.contents()) {
		if !slices.Contains(named, name) {
			w.t.Fatalf("%s differs, but the report names only %q", name, named)
		}
	}
}

func (w *world) failingDeploy(fault fluigtest.Fault) (r report) {
	w.t.Helper()
	before := w.contents()
	w.prod.Server.Inject(fault)
	got := w.Run(deployArgs()...)
	w.prod.Server.ClearFaults()
	if err := json.Unmarshal([]byte(got.Stdout), &r); err != nil {
		w.t.Fatalf("%v: %+v", err, got)
	}
	w.wantNamed(before, r.Rollback.Differs)
	if len(r.Rollback.Differs) > 0 {
		equal(w.t, got.Status, 6)
		holds(w.t, got.Stderr, r.Rollback.Differs[0].ID)
	} else {
		equal(w.t, got.Status, 1)
		holds(w.t, got.Stderr, "prod is as it was")
	}
	return r
}

func TestAFailureAtEachWriteRollsBack(t *testing.T) {
	t.Parallel()
	fail := func(w *world, n int) report {
		r := w.failingDeploy(fluigtest.Fault{Kind: fluigtest.ServerError, Match: isWrite, Skip: n - 1})
		w.deploy()
		w.wantSettled()
		return r
	}
	atEachWrite(t, "pulled", pulled, func(w *world, n int) { fail(w, n) })
	atEachWrite(t, "later", later, func(w *world, n int) { equal(w.t, len(fail(w, n).Rollback.Differs), 0) })
}

func TestWhenTheRollbackFailsToo(t *testing.T) {
	t.Parallel()
	atEachWrite(t, "later", later, func(w *world, n int) {
		w.failingDeploy(fluigtest.Fault{Kind: fluigtest.LostRequest, Match: isWrite, Skip: n - 1, Times: fluigtest.Always})
		w.deploy()
		w.wantSettled()
	})
}

func TestALostAnswerIsSettledByReading(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.prod.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Match: isWrite, Times: fluigtest.Always})
	w.wantSteps(wholeSample)
	equal(t, len(w.prod.Server.Writes()), 6)
	w.wantSettled()
}

func TestAnInterruptedDeployRollsBack(t *testing.T) {
	t.Parallel()
	w := later(t)
	before := w.contents()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	w.before(func(rw http.ResponseWriter, r *http.Request, prod http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/import/xml") {
			interrupt()
		}
		prod.ServeHTTP(rw, r)
	})
	got := w.RunWith(ctx, "", deployArgs()...)
	var r report
	equal(t, json.Unmarshal([]byte(got.Stdout), &r), nil)
	holds(t, got.Stderr, "It was rolled back")
	w.wantNamed(before, r.Rollback.Differs)
	equal(t, w.contents()["dataset ds_leave_types"], before["dataset ds_leave_types"])
}

// killedDeploy runs a deploy as a process, and kills it once its nth write has taken effect.
func (w *world) killedDeploy(n int) {
	w.t.Helper()
	cmd := exec.Command(os.Args[0], deployArgs()...)
	last, running := len(w.prod.Server.Writes())+n, make(chan *os.Process, 1)
	var killed atomic.Bool
	w.before(func(rw http.ResponseWriter, r *http.Request, prod http.Handler) {
		answer := httptest.NewRecorder()
		prod.ServeHTTP(answer, r)
		if len(w.prod.Server.Writes()) == last && killed.CompareAndSwap(false, true) {
			_ = (<-running).Kill()
			panic(http.ErrAbortHandler)
		}
		for name, values := range answer.Header() {
			rw.Header()[name] = values
		}
		rw.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(rw)
	})
	cmd.Dir, cmd.Env = w.Dir, append(slices.Clone(w.Environ), "RUN_AS_FLUIG=1", "SYSTEMROOT="+os.Getenv("SYSTEMROOT"))
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	running <- cmd.Process
	if err := cmd.Wait(); err == nil || !killed.Load() {
		w.t.Fatalf("the deploy was not killed: %v", err)
	}
}

func TestAKilledDeployCanBeRunAgain(t *testing.T) {
	t.Parallel()
	again := func(versions int) func(*world, int) {
		return func(w *world, n int) {
			w.killedDeploy(n)
			w.deploy()
			w.wantSettled()
			equal(w.t, [2]int{len(w.versions("vacation")), w.form("ds_vacation").Version}, [2]int{versions, versions * 1000})
		}
	}
	atEachWrite(t, "first", first, again(1))
	atEachWrite(t, "later", later, again(2))
}

func TestAKilledDeployCanBeUndone(t *testing.T) {
	t.Parallel()
	undo := func(w *world, n int) (status, left int) {
		before := w.contents()
		w.killedDeploy(n)
		var list struct{ Items []struct{ UndoID string } }
		w.JSON(&list, "undo", "--list", "--env", "prod")
		got := w.Run("undo", list.Items[0].UndoID, "--env", "prod", "--yes")
		var r struct{ Differs []struct{ Kind, ID string } }
		if err := json.Unmarshal([]byte(got.Stdout), &r); err != nil {
			w.t.Fatalf("%v: %+v", err, got)
		}
		w.wantNamed(before, r.Differs)
		return got.Status, len(r.Differs)
	}
	atEachWrite(t, "first", first, func(w *world, n int) {
		status, _ := undo(w, n)
		equal(w.t, status == 0, n < 6) // the last write is a first release, which Fluig cannot withdraw
	})
	atEachWrite(t, "later", later, func(w *world, n int) {
		status, left := undo(w, n)
		equal(w.t, [2]int{status, left}, [2]int{})
	})
}

func TestAFinishedDeployCanBeUndone(t *testing.T) {
	t.Parallel()
	w := later(t)
	before := w.contents()
	w.Want(0, "undo", w.deploy().UndoID, "--env", "prod", "--yes")
	equal(t, strings.Join(differing(before, w.contents()), ", "), "")
}

func TestTheReportOfAFailure(t *testing.T) {
	t.Parallel()
	for format, want := range map[string][]string{
		"text":     {"create form ds_vacation (in folder 5020), with its records in tables of its own: FAILED", "Put back:\n  mechanism mec_hr: removed", "Not as it was:\n  dataset ds_leave_types: deactivated"},
		"markdown": {"### The deploy to prod failed", "#### Not as it was\n\n- dataset ds\\_leave\\_types"},
	} {
		w := sample(t)
		w.prod.Server.FailWrite(3)
		holds(t, w.Want(6, deployArgs("--format", format)...).Stdout, want...)
	}
}

func TestAProcessThatStaysReleasedKeepsWhatItNeeds(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile("datasets/ds_unused.js", "function createDataset() { return DatasetBuilder.newDataset(); }\n")
	id := w.deploy().UndoID
	deployed := w.contents()
	for _, run := range []struct {
		flag   string
		status int
	}{{"--dry-run", 0}, {"--yes", 6}, {"--yes", 6}} {
		var r struct {
			Differs []struct{ Kind, ID, Outcome, Note string }
		}
		equal(t, json.Unmarshal([]byte(w.Want(run.status, "undo", id, "--env", "prod", run.flag).Stdout), &r), nil)
		holds(t, fmt.Sprint(r.Differs), "{mechanism mec_hr kept process version vacation/1 stays and needs it}", "{dataset ds_leave_types kept")
		equal(t, strings.Count(fmt.Sprint(r.Differs), "vacation/1 failed"), 1)
	}
	equal(t, strings.Join(differing(deployed, w.contents()), ", "), "dataset ds_unused, global event afterActivateUser")
}

func TestEveryRemainingProcessKeepsItsFormAndFolder(t *testing.T) {
	t.Parallel()
	w := pulled(t)
	w.WriteFile(manifest, strings.ReplaceAll(w.ReadFile(manifest), "folder = '/", "folder = '/New/"))
	made := w.deploy()
	var r struct {
		Differs []struct{ Kind, Outcome, ID string }
	}
	equal(t, json.Unmarshal([]byte(w.Want(6, "undo", made.UndoID, "--env", "prod", "--yes").Stdout), &r), nil)
	left := fmt.Sprint(r.Differs)
	equal(t, strings.Count(left, "{folder kept "), 2)
	for _, step := range made.Steps {
		if step.Kind == "process" && step.FormID != 0 {
			holds(t, left, fmt.Sprintf("{form kept %d}", step.FormID))
		}
	}
	for _, d := range r.Differs {
		equal(t, d.Outcome == "failed", d.Kind == "process version")
	}
}
