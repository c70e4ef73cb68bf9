package bpm_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/orders"
)

func wantTriage(t *testing.T, service *bpm.Service, want string) bpm.Triage {
	t.Helper()
	found, err := service.Triage(t.Context(), bpm.TriageOptions{Now: time.Date(2026, 3, 20, 15, 0, 0, 0, time.UTC)})
	testkit.NoError(t, err)
	var got []string
	for _, item := range found.Items {
		got = append(got, fmt.Sprint(item.RequestID, ":", item.Cause, ":", item.Advice[0].Command[1]))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("got %q, want %s; warnings %q", got, want, found.Warnings)
	}
	return found
}

const demoTroubles = "106:service_error:skip 104:inactive_assignee:transfer 105:empty_pool:add"

func TestTriage(t *testing.T) {
	onBothShapes(t, func(t *testing.T, d desk) {
		d.Golden(t, "triage", wantTriage(t, bpm.New(d.Client.ReadOnly()), demoTroubles))
		orders.Install(t, d.Kit)
		orders.Start(t, d.Kit)
		d.Server.RunJobs()
		orders.Start(t, d.Kit)
		found := wantTriage(t, d.Service, "111:service_error:retry 106:service_error:skip 112:stalled:skip 104:inactive_assignee:transfer 105:empty_pool:add")
		if first := found.Items[0]; !first.CanRetry || !strings.Contains(first.Problem, "the ERP is down") || found.Items[1].CanRetry {
			t.Errorf("got %+v", found.Items[:2])
		}
	})
}

func TestTriageOnUnusualServers(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	if found := wantTriage(t, d.as("cecilia.davila"), demoTroubles); len(found.Warnings) != 1 {
		t.Errorf("without the diagrams: %q", found.Warnings)
	}
	// Tasks that a shifting page hides are found through the activities.
	wantTriage(t, d.swapped(swap{route: "/tasks", body: `{"items":[]}`}), demoTroubles)
	onlyOne := swap{route: "/requests", body: `{"items":[{"processInstanceId":101,"processId":"compras","processVersion":1,"status":"OPEN"}]}`}
	wantTriage(t, d.swapped(onlyOne), "101:no_step:error-log")

	crashesUnlessNarrowed := d.Intercepted(func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.HasSuffix(req.URL.Path, "/tasks") && !req.URL.Query().Has("processId") {
			return swapper{next, []swap{{route: "/tasks", status: 500, body: `{"code":"java.lang.NullPointerException"}`}}}.RoundTrip(req)
		}
		return next.RoundTrip(req)
	})
	wantTriage(t, bpm.New(crashesUnlessNarrowed), demoTroubles)
}

func TestTransfer(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	for _, c := range []struct {
		id   int
		to   string
		code fluig.Code
		text string
	}{
		{reqVacation, "nobody", fluig.ErrNotFound, "no user"}, {reqVacation, "andre.simoes", fluig.ErrRefused, "inactive"},
		{reqVacation, bpm.Me, fluig.ErrRefused, "already with"}, {reqVacation, "Pool:Group:Compras", fluig.ErrInvalid, "pool"},
		{reqInPool, "ana.souza", fluig.ErrRefused, "only a person's task"}, {reqFinished, "ana.souza", fluig.ErrRefused, "finalized"},
	} {
		_, err := d.Transfer(ctx, c.id, c.to, bpm.TransferOptions{})
		testkit.WantError(t, err, c.code, c.text)
	}
	d.wantWrites(0)

	_, err := d.Transfer(ctx, reqVacation, "ana.souza", bpm.TransferOptions{}) // Fluig answers OK
	testkit.WantError(t, err, fluig.ErrRefused, "the task stayed", "gestor", "[WARN]")
	_, err = d.Transfer(ctx, reqInactiveAssignee, "ana.souza", bpm.TransferOptions{})
	if testkit.WantError(t, err, fluig.ErrRefused); !strings.Contains(hint.Of(err).Shell(), "--with-requester") {
		t.Errorf("the hint is %q", hint.Of(err))
	}

	d.Forget()
	outcome, err := d.Transfer(ctx, reqMine, "ana.souza", bpm.TransferOptions{Branch: bpm.Branch{Holder: "demo"}, WithRequester: true})
	testkit.NoError(t, err)
	wantSteps(t, outcome.Steps, "5:00042")
	d.Golden(t, "request_transfer", outcome)
}

func TestHandoverNamesWhatStayedAndGoesOn(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	statuses := func(h bpm.Handover) (text string) {
		for _, item := range h.Items {
			text += fmt.Sprint(item.RequestID, ":", item.Status, " ")
		}
		return text
	}
	d.spoilWrite(fluigtest.LostRequest)
	h, err := d.Handover(t.Context(), "demo", "ana.souza", bpm.HandoverOptions{})
	if testkit.WantError(t, err, fluig.ErrPartial); statuses(h) != "107:unknown 108:not_sent 110:not_sent " {
		t.Fatal(statuses(h))
	}
	h, err = d.Handover(t.Context(), "demo", "ana.souza", bpm.HandoverOptions{})
	if testkit.WantError(t, err, fluig.ErrPartial, "1 of 3"); statuses(h) != "107:stayed 108:transferred 110:stayed " {
		t.Fatal(statuses(h))
	}
	if got := fmt.Sprint(h.NamedIn); !strings.HasSuffix(got, "compras: state 9 (Emitir pedido)]") || len(h.NamedIn) != 1 {
		t.Errorf("named in %s", got)
	}
	h, err = d.Handover(t.Context(), "demo", "joao.araujo", bpm.HandoverOptions{ProcessIDs: []string{"Pedido de férias"}})
	if testkit.NoError(t, err); statuses(h) != "110:transferred " {
		t.Fatal(statuses(h))
	}
}

func TestRetryAndSkip(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	orders.Install(t, d.Kit)
	id := orders.Start(t, d.Kit)
	d.Server.RunJobs()
	for id, text := range map[int]string{reqFailedService: "no API runs", reqInPool: "did not get there by the failure"} {
		_, err := d.Retry(ctx, id, bpm.RetryOptions{})
		testkit.WantError(t, err, fluig.ErrRefused, text)
	}
	_, err := d.Skip(ctx, id, bpm.SkipOptions{})
	testkit.WantError(t, err, fluig.ErrRefused, "no service task")

	orders.SetERP(d.Kit, true)
	d.Forget()
	outcome, err := d.Retry(ctx, id, bpm.RetryOptions{Comment: "The ERP is back"})
	testkit.NoError(t, err)
	d.Golden(t, "request_retry", outcome)
	d.Server.RunJobs()
	outcome, err = d.Wait(ctx, id, bpm.WaitOptions{})
	if testkit.NoError(t, err); len(outcome.Warnings) > 0 {
		t.Errorf("the earlier failure is still reported: %q", outcome.Warnings)
	}
	wantSteps(t, outcome.Steps, "4:Pool:Group:Financeiro")

	outcome, err = d.Skip(ctx, reqFailedService, bpm.SkipOptions{})
	testkit.NoError(t, err)
	wantSteps(t, outcome.Steps, "13:00042")
}

func TestAQueuedServiceTaskIsWaitedForAndNotSkipped(t *testing.T) {
	t.Parallel()
	d := openDesk(t, fluigtest.WithClock(time.Now))
	orders.Install(t, d.Kit)
	id := orders.Start(t, d.Kit)
	_, err := d.Skip(t.Context(), id, bpm.SkipOptions{})
	testkit.WantError(t, err, fluig.ErrRefused, "may still run it")

	reads := 0
	slow := d.swapped(swap{route: "/tasks", before: func(*http.Request) {
		if reads++; reads == 3 {
			d.Server.RunJobs()
		}
	}})
	outcome, err := slow.Wait(t.Context(), id, bpm.WaitOptions{Interval: time.Millisecond})
	testkit.NoError(t, err)
	if wantSteps(t, outcome.Steps, "3:Pool:Group:Compras"); !strings.Contains(fmt.Sprint(outcome.Warnings), "the ERP is down") {
		t.Errorf("the warnings are %q", outcome.Warnings)
	}
}

func TestWaitEnds(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	for _, c := range []struct {
		id   int
		opts bpm.WaitOptions
		code fluig.Code
	}{
		{reqInPool, bpm.WaitOptions{}, ""}, {reqParallel, bpm.WaitOptions{States: []int{10}}, ""}, {reqFinished, bpm.WaitOptions{States: []int{14}}, ""},
		{reqInactiveAssignee, bpm.WaitOptions{States: []int{12}}, ""}, // passed since the last move
		{reqFinished, bpm.WaitOptions{States: []int{5}}, fluig.ErrRefused}, {reqCanceled, bpm.WaitOptions{End: true}, fluig.ErrRefused},
		{reqFailedService, bpm.WaitOptions{}, fluig.ErrRefused}, {reqInPool, bpm.WaitOptions{States: []int{99}}, fluig.ErrInvalid},
	} {
		if _, err := d.Wait(t.Context(), c.id, c.opts); fluig.CodeOf(err) != c.code {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reads := 0
	_, err := d.swapped(swap{route: "/tasks", before: func(*http.Request) {
		if reads++; reads == 3 {
			stop()
		}
	}}).Wait(ctx, reqInPool, bpm.WaitOptions{End: true, Interval: time.Millisecond})
	testkit.WantError(t, err, fluig.ErrCanceled, "still in state 5")
}

func TestCommentsKeepTheirText(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	const text = "a <b>&amp;</b> \"ç\" → 😀\nsecond line"
	added, err := d.AddComment(t.Context(), reqParallel, text, bpm.Branch{Thread: 2})
	testkit.NoError(t, err)
	d.Golden(t, "request_comment", added)
	d.spoilWrite(fluigtest.LostRequest) // the earlier one with the same text proves nothing
	_, err = d.AddComment(t.Context(), reqParallel, text, bpm.Branch{Thread: 2})
	testkit.WantError(t, err, fluig.ErrUnknownOutcome)
	_, err = d.as("joao.araujo").AddComment(t.Context(), reqParallel, "Visto", bpm.Branch{})
	testkit.NoError(t, err)

	d.Forget()
	all, err := d.Comments(t.Context(), reqParallel)
	if testkit.NoError(t, err); len(all) != 2 || all[1].Text != text || all[0].AuthorName != "João Araújo" || !all[1].Date.Equal(testkit.Now()) {
		t.Errorf("got %+v", all)
	}
	d.Golden(t, "request_comments", all)
}

func TestSetDeadline(t *testing.T) {
	t.Parallel()
	d, due := openDesk(t), time.Date(2099, 1, 1, 1, 30, 0, 0, time.UTC) // the day before, on the server's clock
	outcome, err := d.SetDeadline(t.Context(), reqEmptyPool, due, bpm.Branch{})
	if testkit.NoError(t, err); !outcome.Steps[0].Deadline.Equal(due) {
		t.Errorf("got %+v", outcome)
	}
	d.Golden(t, "request_deadline", outcome)
	_, err = d.SetDeadline(t.Context(), reqEmptyPool, due, bpm.Branch{})
	testkit.NoError(t, err)
	d.wantWrites(1)

	_, err = d.as("cecilia.davila").SetDeadline(t.Context(), reqMine, due, bpm.Branch{})
	testkit.WantError(t, err, fluig.ErrRefused, "sem permissão")
	_, err = d.SetDeadline(t.Context(), reqFailedService, due, bpm.Branch{})
	testkit.WantError(t, err, fluig.ErrRefused, "by itself")
}
