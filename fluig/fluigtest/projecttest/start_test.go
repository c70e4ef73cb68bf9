package projecttest_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestGoProgramsStubAndMoveTheClock(t *testing.T) {
	t.Parallel()
	server, ctx := projecttest.Start(t, engine), t.Context()
	server.AddUser(fluigtest.User{Code: "rui"})
	var calls int
	var sent []fluigtest.Mail
	server.OnMail(func(m fluigtest.Mail) { sent = append(sent, m) })
	server.StubREST("ERP", func(_, _, _ string) (int, string) {
		calls++
		return []int{http.StatusBadGateway, http.StatusOK}[calls-1], ""
	})
	server.StubSOAP("Stock", func(string, []any) (any, error) { return map[string]any{"status": "none"}, nil })
	server.StubSQL("prices", func(string, []any) ([]map[string]any, error) { return []map[string]any{{"price": "1"}}, nil })
	server.StubDataset("ds_payments", func(map[string]string) ([]map[string]any, error) { return []map[string]any{{"id": 1}}, nil })

	requests := bpm.New(server.ClientOf("rui"))
	_, err := requests.Start(ctx, "jobs", bpm.SendOptions{To: 5})
	testkit.WantError(t, err, fluig.ErrRefused, "Out of stock")
	for _, to := range []int{2, 7} {
		started, err := requests.Start(ctx, "jobs", bpm.SendOptions{To: to})
		testkit.NoError(t, err)
		testkit.NoError(t, server.Advance(time.Hour))
		if request, err := requests.Request(ctx, started.ID); err != nil || len(request.Steps) > 0 {
			t.Errorf("got %+v, %v", request, err)
		}
	}
	rows := 0
	for _, err := range dataset.New(server.Client).Run(ctx, "ds_price", dataset.Query{}).Rows() {
		testkit.NoError(t, err)
		rows++
	}
	if calls != 2 || len(sent) != 1 || rows != 1 {
		t.Errorf("%d calls, mail %v, %d rows", calls, sent, rows)
	}
}

func TestTestsRunOnAServerAndLeaveNothingOpen(t *testing.T) {
	t.Parallel()
	server := projecttest.Start(t, example)
	project := copyOf(t, example).write("tests/more.test.js", `
		test("left open", function () { expect(start("vacation", {fields: {employee: "Rui"}}).states()).toEqual([9]); });
		test("with a clock", function () { start("vacation", {fields: {employee: "Rui"}}); clock.advance("1h"); });`)
	before := len(server.Writes())
	if wantText(t, project.run(projecttest.Options{Client: server.Client, DryRun: true}), "it would run on test"); len(server.Writes()) != before {
		t.Error("the dry run wrote")
	}
	wantText(t, project.run(projecttest.Options{Client: server.Client}), "3 passed, 1 failed, 1 skipped", "1 Request -> 2 Approve")
	var statuses string
	for request, err := range bpm.New(server.Client).Requests(t.Context(), bpm.RequestListOptions{}) {
		testkit.NoError(t, err)
		statuses += string(request.Status)[:1]
	}
	if statuses != "FC" { // newest first: one finished, and the one left open was cancelled
		t.Errorf("the requests are %s", statuses)
	}

	server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Route: "/start"})
	report, err := projecttest.Run(t.Context(), project.Dir, projecttest.Options{Client: server.Client})
	if testkit.WantError(t, err, fluig.ErrPartial, "a request may be open"); report.Passed > 0 {
		t.Error("tests went on after an unknown outcome")
	}

	config := server.Client.Config()
	config.Production = true
	production, err := fluig.New(config)
	testkit.NoError(t, err)
	_, err = projecttest.Run(t.Context(), project.Dir, projecttest.Options{Client: production})
	testkit.WantError(t, err, fluig.ErrInvalid, "is production")
}
