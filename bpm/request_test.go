package bpm_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestRequestReads(t *testing.T) {
	onBothShapes(t, func(t *testing.T, d desk) {
		ctx := t.Context()
		pin := func(name string) func(any, error) {
			return func(result any, err error) {
				t.Helper()
				testkit.NoError(t, err)
				d.Golden(t, "request_"+name, result)
			}
		}
		friday := time.Date(2026, 3, 6, 16, 0, 0, 0, period.Zone())
		pin("get")(d.Request(ctx, reqParallel))
		pin("get_closed")(d.Request(ctx, reqCanceled))
		pin("history")(d.History(ctx, reqEmptyPool))
		pin("card")(d.Card(ctx, reqMine))
		pin("attachments")(d.Attachments(ctx, reqMine))
		pin("destinations")(d.Destinations(ctx, reqVacation, bpm.Branch{}))
		pin("destinations_closed")(d.Destinations(ctx, reqFinished, bpm.Branch{}))
		pin("thread")(d.Thread(ctx, reqParallel, 10))
		pin("eligible")(d.EligibleUsers(ctx, reqVacation, 2, 0))
		pin("eligible_at_start")(d.EligibleUsersAtStart(ctx, "compras", 5, 0))
		pin("candidates")(fluig.Collect(d.Candidates(ctx, reqVacation, bpm.CandidateOptions{To: 1, Pattern: "cec"})))
		pin("startable")(d.Startable(ctx))
		pin("dossier")(d.Dossier(ctx, reqMine, bpm.DossierOptions{}))
		pin("list")(fluig.Collect(d.Requests(ctx, bpm.RequestListOptions{Filter: bpm.Filter{Requester: "00233"}, WithFields: true})))
		pin("tasks")(fluig.Collect(d.Tasks(ctx, bpm.TaskListOptions{Filter: bpm.Filter{RequestIDs: []int{reqMine}}})))
		pin("load")(d.CountByState(ctx, "compras", 1, bpm.StateCountOptions{Interactive: true}))
		pin("load_from_tasks")(d.CountByState(ctx, "Pedido de férias", 0, bpm.StateCountOptions{Interactive: true}))
		pin("working_time")(d.WorkingTime(ctx, friday, friday.AddDate(0, 0, 3), bpm.Calendar{PeriodID: "Default", LocalID: 1}))
		pin("add_working_time")(d.AddWorkingTime(ctx, friday, 8*time.Hour, bpm.Calendar{}))
		pin("subtract_working_time")(d.SubtractWorkingTime(ctx, friday, 8*time.Hour, bpm.Calendar{}))
	})
}

// SOAP answers most of these with an empty list.
func TestUnknownRequestIsNeverEmpty(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	failure := func(_ any, err error) error { return err }
	for name, read := range map[string]func(context.Context, int) error{
		"request":      func(ctx context.Context, id int) error { return failure(d.Request(ctx, id)) },
		"history":      func(ctx context.Context, id int) error { return failure(d.History(ctx, id)) },
		"card":         func(ctx context.Context, id int) error { return failure(d.CardValue(ctx, id, "valor")) },
		"attachment":   func(ctx context.Context, id int) error { return failure(d.Attachment(ctx, id, 1)) },
		"destinations": func(ctx context.Context, id int) error { return failure(d.Destinations(ctx, id, bpm.Branch{})) },
		"thread":       func(ctx context.Context, id int) error { return failure(d.Thread(ctx, id, 5)) },
		"eligible":     func(ctx context.Context, id int) error { return failure(d.EligibleUsers(ctx, id, 5, 0)) },
		"why":          func(ctx context.Context, id int) error { return failure(d.Why(ctx, id, testkit.Now())) },
		"trail":        func(ctx context.Context, id int) error { return failure(d.Trail(ctx, id)) },
		"error log":    func(ctx context.Context, id int) error { return failure(d.ErrorLog(ctx, id, bpm.ErrorLogOptions{})) },
		"dossier":      func(ctx context.Context, id int) error { return failure(d.OpenDossier(ctx, id, bpm.DossierOptions{})) },
		"take":         func(ctx context.Context, id int) error { return failure(d.Take(ctx, id, bpm.Branch{})) },
		"move":         func(ctx context.Context, id int) error { return failure(d.Move(ctx, id, bpm.MoveOptions{})) },
		"cancel":       func(ctx context.Context, id int) error { return failure(d.Cancel(ctx, id, "why")) },
		"candidates": func(ctx context.Context, id int) error {
			return failure(fluig.Collect(d.Candidates(ctx, id, bpm.CandidateOptions{})))
		},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.WantError(t, read(t.Context(), 999), fluig.ErrNotFound)
			testkit.WantError(t, read(t.Context(), 0), fluig.ErrInvalid)
		})
	}
	d.wantWrites(0)
}

func TestRequestReadsThatCannotAnswer(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	_, err := d.CardValue(ctx, reqMine, "nope")
	testkit.WantError(t, err, fluig.ErrNotFound, `"nope"`)
	if value, err := d.CardValue(ctx, reqMine, "aprovado"); value != "" || err != nil {
		t.Errorf("an empty field gave %q, %v", value, err)
	}
	_, err = d.Thread(ctx, reqParallel, 5) // Fluig would say thread 0
	testkit.WantError(t, err, fluig.ErrNotFound, "not in state 5")
	_, err = d.Destinations(ctx, reqParallel, bpm.Branch{})
	testkit.WantError(t, err, fluig.ErrInvalid, "thread 1", "thread 2")
	_, err = fluig.Collect(d.Candidates(ctx, reqVacation, bpm.CandidateOptions{}))
	testkit.WantError(t, err, fluig.ErrRefused, "destino")
	_, err = d.swapped(swap{route: "/requests/108", body: `{}`}).Request(ctx, reqMine)
	testkit.WantError(t, err, fluig.ErrBadAnswer)
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/108/tasks"})
	_, err = d.Request(ctx, reqMine)
	testkit.WantError(t, err, fluig.ErrServer)
}

func TestStepsComeOnceFromCurrentMovements(t *testing.T) {
	t.Parallel()
	service := openDesk(t).swapped(swap{route: "/tasks", body: `{"items":[]}`}, swap{route: "/requests/7", body: `{"processInstanceId":7,"status":"OPEN",
		"activities":null,"currentMovements":[{"movementSequence":3,"active":false,"state":{"sequence":1}},
		{"movementSequence":4,"active":true,"state":{"sequence":14}},{"movementSequence":4,"active":true,"state":{"sequence":14}}]}`})
	r, err := service.Request(t.Context(), 7)
	testkit.NoError(t, err)
	wantSteps(t, r.Steps, "14:")
}

func TestAttachmentsRoundTrip(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	saved, err := d.Move(ctx, reqMine, sending(bpm.SendOptions{Files: oneFile(), SaveOnly: true}))
	testkit.NoError(t, err)
	wantSteps(t, saved.Steps, "5:00001")
	attachment, err := d.Attachment(ctx, reqMine, 4)
	testkit.NoError(t, err)
	download, err := d.OpenAttachment(ctx, attachment)
	testkit.NoError(t, err)
	defer download.Close()
	content, err := io.ReadAll(download)
	if want := oneFile()[0]; err != nil || attachment.Name != want.Name || string(content) != string(want.Content) || len(saved.Warnings) > 0 {
		t.Errorf("got %q holding %q, %v, %v", attachment.Name, content, saved.Warnings, err)
	}

	_, err = d.Attachment(ctx, reqMine, 9) // Fluig would speak of permissions
	testkit.WantError(t, err, fluig.ErrNotFound, "no attachment 9")
	form, err := d.Attachment(ctx, reqMine, 1)
	testkit.NoError(t, err)
	_, err = d.OpenAttachment(ctx, form)
	testkit.WantError(t, err, fluig.ErrInvalid, "its form")
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ExpiredLoginPage, Route: "/download", Times: fluigtest.Always})
	if _, err = d.OpenAttachment(ctx, attachment); err == nil {
		t.Error("a login page passed for the file")
	}
}

func TestDossierMasksFormsUnlessAsked(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	for _, reveal := range []bool{false, true} {
		text, err := d.Dossier(ctx, reqMine, bpm.DossierOptions{RevealForms: reveal})
		if err != nil || strings.Contains(text, "1.234,56") != reveal {
			t.Errorf("reveal %v: %s, %v", reveal, text, err)
		}
	}
	_, err := d.Dossier(ctx, reqMine, bpm.DossierOptions{OriginalFiles: true})
	testkit.WantError(t, err, fluig.ErrInvalid, "ZIP")
	download, err := d.OpenDossier(ctx, reqMine, bpm.DossierOptions{OriginalFiles: true})
	testkit.NoError(t, err)
	defer download.Close()
	if archive, err := io.ReadAll(download); err != nil || !strings.Contains(string(archive), "foto.png") {
		t.Errorf("the archive lacks the files: %v", err)
	}
}

func TestCalendarAnswers(t *testing.T) {
	t.Parallel()
	d, ctx, now := openDesk(t), t.Context(), testkit.Now()
	for _, body := range []string{`"2026-03-02T12:00:00.000-0300"`, "2026-03-02T15:00:00Z\n", "1772463600000"} {
		got, err := d.swapped(swap{route: "/end-date", body: body}).AddWorkingTime(ctx, now, time.Hour, bpm.Calendar{})
		if err != nil || !got.Equal(now) {
			t.Errorf("%s gave %v, %v", body, got, err)
		}
	}
	broken := d.swapped(swap{route: "/end-date", body: "null"}, swap{route: "/duration", body: "{}"})
	_, err := broken.AddWorkingTime(ctx, now, time.Hour, bpm.Calendar{})
	testkit.WantError(t, err, fluig.ErrBadAnswer)
	_, err = broken.WorkingTime(ctx, now, now, bpm.Calendar{})
	testkit.WantError(t, err, fluig.ErrBadAnswer)
	_, err = d.AddWorkingTime(ctx, now, 0, bpm.Calendar{})
	testkit.WantError(t, err, fluig.ErrInvalid)
	_, err = d.WorkingTime(ctx, now, now.Add(-time.Hour), bpm.Calendar{})
	testkit.WantError(t, err, fluig.ErrInvalid)
}

func TestErrorLogIsOneTenants(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	for _, details := range []bool{false, true} {
		table, err := d.ErrorLog(t.Context(), reqFailedService, bpm.ErrorLogOptions{Details: details})
		testkit.NoError(t, err)
		if len(table.Rows) != 1 || !strings.Contains(table.Rows[0].Text("ERROR_MESSAGE"), "9.99") || (table.Rows[0].Text("ERROR_LOG") != "") != details {
			t.Errorf("details %v: got %v", details, table)
		}
	}
	_, err := bpm.New(d.Client.ReadOnly()).ErrorLog(t.Context(), reqFailedService, bpm.ErrorLogOptions{})
	testkit.WantError(t, err, fluig.ErrReadOnly)
}
