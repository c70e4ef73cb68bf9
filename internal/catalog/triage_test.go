package catalog_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/orders"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

// failedOrder leaves request 111 in its correction task.
func failedOrder(t *testing.T, w *shell.World, args op.Args) {
	orders.Install(t, w.Kit)
	args["processInstanceId"], w.AnyOrder = orders.Start(t, w.Kit), true
	w.Server.RunJobs()
	w.Want(0, "request", "take", "111", "--env", "teste")
	orders.SetERP(w.Kit, true)
}

var _ = cases(map[string]opCase{
	"fluig_triage":            {Setup: inAnyOrder},
	"fluig_triage/text":       asText(opCase{Setup: inAnyOrder}),
	"fluig_triage/csv":        {Setup: inAnyOrder, Flags: []string{"--format", "csv", "--cause", "empty_pool"}},
	"fluig_triage/prometheus": {Setup: inAnyOrder, Flags: []string{"--format", "prometheus"}},

	"fluig_request_why/several": {Setup: inAnyOrder, Args: op.Args{"processInstanceId": 101, "more": []int{110}}, Flags: []string{"--format", "csv"}},
	"fluig_request_list/sla":    {Args: op.Args{"slaStatus": []string{"EXPIRED"}}},
	"fluig_request_transfer":    onRequest(110, op.Args{"to": "joao.araujo"}),
	"fluig_request_retry":       {Setup: failedOrder},
	"fluig_request_skip":        onRequest(106, nil),
	"fluig_request_deadline":    onRequest(105, op.Args{"due": "2099-03-20"}),
	"fluig_request_comment":     onRequest(105, op.Args{"text": "Aguardando <o> parecer"}),
	"fluig_request_comments":    onRequest(110, nil),
	"fluig_request_wait":        onRequest(101, op.Args{"untilEnd": true}),
	"fluig_user_handover":       {Setup: inAnyOrder, Args: op.Args{"user": "andre.simoes", "to": "00042", "withRequester": true}},
})

var placeholders = strings.NewReplacer("USER", "ana.souza", "DATE", "2099-01-01")

func TestFollowingTriageFreesEverything(t *testing.T) {
	t.Parallel()
	for name, follow := range map[string]func(*testing.T, *shell.World) int{"shell": followInShell, "agent": followAsAgent} {
		t.Run(name, func(t *testing.T) {
			w := shell.Start(t)
			w.Want(7, "triage", "--exit-code", "--env", "teste")
			if stuck := follow(t, w); stuck != 3 {
				t.Fatalf("%d items at first", stuck)
			}
			w.Want(0, "triage", "--stuck", "--exit-code", "--env", "teste")
			follow(t, w) // what is still overdue
			w.Want(0, "triage", "--exit-code", "--env", "teste")
		})
	}
}

func followInShell(_ *testing.T, w *shell.World) int {
	var found struct{ Items []struct{ Next string } }
	w.JSON(&found, "triage", "--env", "teste")
	for _, item := range found.Items {
		w.Want(0, append(strings.Fields(placeholders.Replace(item.Next))[1:], "--yes")...)
	}
	return len(found.Items)
}

func followAsAgent(t *testing.T, w *shell.World) int {
	var found struct{ Items []struct{ Next string } }
	agent := w.Agent()
	agent.JSON(&found, "fluig_triage", op.Args{"env": "teste"})
	for _, item := range found.Items {
		tool, text, _ := strings.Cut(placeholders.Replace(item.Next), " ")
		args, err := op.ParseArgs([]byte(text))
		testkit.NoError(t, err)
		args["confirm"] = true
		agent.JSON(nil, tool, args)
	}
	return len(found.Items)
}

func TestTriageDoesNotTakeABlindSpotForGoodNews(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always, Match: func(r fluigtest.Request) bool { return strings.Contains(r.Path, "dataset") }})
	w.Want(exitUnsettled, "triage", "--cause", "empty_pool", "--exit-code", "--env", "teste")
	w.Want(exitNotFound, "triage", "--process", "compra", "--exit-code", "--env", "teste")
}

func TestRetryByFilterServesEachNewFailure(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	orders.Install(t, w.Kit)
	orders.Start(t, w.Kit)
	orders.Start(t, w.Kit)
	for round, want := range []string{"[111,112]", "[111,112]", "[]"} {
		orders.SetERP(w.Kit, round == 2)
		w.Server.RunJobs()
		wantPrinted(t, w, "request retry --process orders --yes", `[.items[] | select(.status == "done" and (.earlier | not)).id]`, want)

	}
}

func TestWaitingAfterAWrite(t *testing.T) {
	t.Parallel()
	var minutes atomic.Int64
	w := shell.Start(t, fluigtest.WithClock(func() time.Time { return time.Now().Add(time.Duration(minutes.Add(1)) * time.Minute) }))
	orders.Install(t, w.Kit)
	wantPrinted(t, w, "request start orders --wait", `[.currentSteps[].state.sequence, (.warnings[] | test("the ERP is down"))]`, "[3,true]")
	if got := w.Want(exitUnsettled, "request", "retry", "111", "--wait", "--env", "teste"); !strings.Contains(got.Stderr, "failed again") {
		t.Error(got.Stderr)
	}
	w.Want(0, "request", "move", "107", "--thread", "1", "--field", "centro_custo=9.99", "--env", "teste")
	if got := w.Want(exitUnsettled, "request", "move", "107", "--take", "--wait", "--env", "teste"); !strings.Contains(got.Stderr, "9.99 bloqueado") {
		t.Error(got.Stderr)
	}
}

func TestUsersGoByLoginOrCode(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	wantPrinted(t, w, "task list --assignee Andre.Simoes", "[.items[].processInstanceId]", "[104]")
	wantPrinted(t, w, "request list --requester marcia.goncalves", "[.items[].processInstanceId]", "[105]")
	wantPrinted(t, w, "user get 00215", ".login", "andre.simoes")
	wantPrinted(t, w, "group add Juridico 00042", ".changed", `["ana.souza"]`)
	wantPrinted(t, w, "replacement set 00107 00042 --from 2026-07-01 --to 2026-07-02", ".user", "joao.araujo")
	wantPrinted(t, w, "user deactivate 00042 --dry-run", `[.warnings[] | select(test("strands")) | scan("1[01]\\d")]`, `["105"]`)
	if got := w.Want(exitNotFound, "task", "list", "--assignee", "215", "--env", "teste"); !strings.Contains(got.Stderr, "did you mean 00215") {
		t.Error(got.Stderr)
	}
	start := []string{"request", "start", "Pedido de férias", "--env", "teste", "--jq", ".currentSteps[0].assignee.code", "--assignee"}
	w.Want(exitNotFound, append(start, "joao")...)
	if got := w.Want(0, append(start, "joao.araujo")...); got.Stdout != "00107\n" {
		t.Error(got.Stdout)
	}
}
