package studio_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

func TestDiff(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.Want(0, "pull", "--env", "teste")
	const xml = "workflow/.resources/compras.ecm30.xml"
	w.edit(xml, "<stateName>Aprovar compra<", "<stateName>Aprovar *já* @todos<")
	w.edit(xml, "Group&gt;Juridico", "Group&gt;Financeiro")
	w.edit(xml, "50000", "60000")
	w.edit(xml, "<finalStateSequence>14<", "<finalStateSequence>15<")
	w.edit(xml, "<positionX>45<", "<positionX>46<")
	w.edit("workflow/scripts/compras.servicetask12.js", "log.info(", "// ```\n  log.warn(")
	w.WriteFile("forms/Solicitação de compra/logo.png", "\x00other")
	w.remove("forms/Solicitação de compra/events")

	holds(t, w.Want(7, "diff", "--env", "teste", "--exit-code").Stdout,
		"form ds_compras: changed", "logo.png changed", `"Aprovar compra" -> "Aprovar *já* @todos"`, "Juridico", "60000", "1 change to the layout",
		"--- teste/workflow/scripts/compras.servicetask12.js", "\n-  log.info(", "\n+  log.warn(", "2 differences between local and teste; 10 the same")
	holds(t, w.Want(0, "diff", "--env", "teste", "--format", "markdown").Stdout, `Aprovar \*já\* @&#8203;todos`, "\n``````diff\n")
	var d struct {
		Changes []struct {
			Details []struct{ Area, Status string }
		}
	}
	w.JSON(&d, "diff", "--env", "teste", "--format", "json", "workflow")
	holds(t, fmt.Sprint(d), "{state changed}", "{assignment changed}", "{condition changed}", "{link ", "{layout changed}", "{script changed}")

	w.WriteFile("datasets/ds_produtos.js", "\xff")
	holds(t, w.Want(2, "diff", "--env", "teste", "--exit-code").Stderr, "ds_produtos.js:1")
}

func TestDiffOfTwoServers(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.Server.AddDataset("DS_LEAVE_TYPES", emptyDataset)
	holds(t, w.Want(7, "diff", "--from", "teste", "--env", "prod", "--exit-code").Stdout,
		"process compras: added", "process vacation: only in prod", "event afterCreateUser: added", "dataset DS_LEAVE_TYPES: not-compared")
}

func TestALongDiffFitsAPullRequestComment(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile(formDir+"/library.js", strings.Repeat("// line\n", 10_000))
	got := w.Want(0, deployArgs("--dry-run", "--format", "markdown")...).Stdout
	holds(t, got, "### Plan for prod: 6 steps", "is too long to show here", "+function resolve(")
	equal(t, len(got) < 65_536, true)
}

func TestGrep(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	grep := func(args ...string) string {
		return w.Want(0, append([]string{"grep", "--env", "prod", "--format", "text"}, args...)...).Stdout
	}
	w.prod.Server.AddDataset("ds_cr", "a\rb\r"+strings.Repeat("é", 300)+"DS_LEAVE_TYPES"+strings.Repeat("é", 300))
	holds(t, grep("ds_leave_\\w+"), "datasets/ds_leave_types.js:8: log.info(", page+":9: <label>Kind", "2 lines found")
	holds(t, grep("ds_leave_types", "--ignore-case", "--kind", "dataset", "--limit", "1"), "datasets/ds_cr.js:3: …é", "2 lines found in 2 sources; 1 shown")
	holds(t, grep("setCardValue(", "--literal"), "workflow/scripts/vacation.beforeStateEntry.js:4:")
	holds(t, w.Want(2, "grep", "setCardValue(", "--env", "prod").Stderr, "--literal")
	holds(t, w.Want(0, "grep", "50000", "--env", "teste").Stdout, "compras (gateway 6, branch 2)")
}

func TestAtMostEightRequestsInFlight(t *testing.T) {
	t.Parallel()
	w := start(t, fluigtest.WithLatency(2*time.Millisecond))
	for i := range 12 {
		f := form.Form{Info: form.Info{Title: fmt.Sprint("F", i), Dataset: fmt.Sprint("ds_", i), ParentID: 5020}}
		for _, name := range []string{"a.html", "b.js", "c.css"} {
			f.Files = append(f.Files, form.File{Name: name, Content: []byte("<form></form>")})
		}
		must(form.New(w.prod.Client).Create(t.Context(), f))
	}
	w.pull()
	w.wantSettled()
	if peak := w.prod.Server.PeakInFlight(); peak > 8 {
		t.Fatalf("%d requests were in flight", peak)
	}
}

func TestWatch(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	holds(t, w.Want(5, "watch", "--env", "prod", "--yes").Stderr, "prod is production")

	w.AddEnv("", w.prod.Server)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var stdout, stderr shell.Log
	sys, status := w.System(), make(chan int, 1)
	sys.Stdin, sys.Stdout, sys.Stderr = strings.NewReader(""), &stdout, &stderr
	go func() { status <- cli.Run(ctx, []string{"watch", "--env", "teste"}, sys) }()
	await := func(phrase string, times int) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); strings.Count(stderr.String(), phrase) < times; time.Sleep(10 * time.Millisecond) {
			if len(status) > 0 || time.Now().After(deadline) {
				t.Fatalf("no %q in:\n%s", phrase, &stderr)
			}
		}
	}
	await("watching", 1)
	w.edit(stateScript, "approved", "\"broken")
	await(stateScript+":4: error", 1)
	w.WriteFile("datasets/new/ds_saved.js", emptyDataset) // the broken script does not hold it up
	await("fluig undo", 1)
	w.edit(stateScript, "\"broken", "granted")
	await("fluig undo", 2)
	interrupt()
	equal(t, <-status, 0)
	holds(t, stdout.String(), `"deployed": 2`, `"failed": 1`)
	w.wantSettled()

	var list struct{ Items []struct{ UndoID string } }
	w.JSON(&list, "undo", "--list", "--env", "prod")
	equal(t, len(list.Items), 3)
}
