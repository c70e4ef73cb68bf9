package bpm_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

type requestWrite func(context.Context, *bpm.Service) (bpm.Outcome, error)

func startingWith(opts bpm.SendOptions) requestWrite {
	return func(ctx context.Context, s *bpm.Service) (bpm.Outcome, error) { return s.Start(ctx, "compras", opts) }
}

func movingWith(id int, opts bpm.MoveOptions) requestWrite {
	return func(ctx context.Context, s *bpm.Service) (bpm.Outcome, error) { return s.Move(ctx, id, opts) }
}

func taking(id int) requestWrite {
	return func(ctx context.Context, s *bpm.Service) (bpm.Outcome, error) { return s.Take(ctx, id, bpm.Branch{}) }
}

func canceling(id int) requestWrite {
	return func(ctx context.Context, s *bpm.Service) (bpm.Outcome, error) { return s.Cancel(ctx, id, "Engano") }
}

// goodWrites succeed on a fresh stand-in. Their keys are their routes.
func goodWrites() map[string]requestWrite {
	fields := map[string]string{"valor": "10,00", "produto___1": "Caneta"}
	return map[string]requestWrite{
		"/start":          startingWith(bpm.SendOptions{Fields: fields}),
		"startProcess":    startingWith(bpm.SendOptions{Fields: fields, SOAP: true}),
		"/move":           movingWith(reqMine, sending(bpm.SendOptions{Fields: fields})),
		"saveAndSendTask": movingWith(reqMine, sending(bpm.SendOptions{Files: oneFile()})),
		"takeProcessTask": taking(reqInPool),
		"cancelInstance":  canceling(reqInPool),
	}
}

func TestServersRefusalsAreErrors(t *testing.T) {
	t.Parallel()
	negative := map[string]string{"valor": "-1"}
	for name, c := range map[string]struct {
		login string
		write requestWrite
		text  string
	}{
		"ERROR on a start":     {"demo", startingWith(bpm.SendOptions{Fields: negative, SOAP: true}), "não pode ser negativo"},
		"ERROR: on a move":     {"demo", movingWith(reqMine, sending(bpm.SendOptions{Fields: negative, SOAP: true})), "não pode ser negativo"},
		"throw on a start":     {"demo", startingWith(bpm.SendOptions{Fields: negative}), "não pode ser negativo"},
		"throw on a move":      {"demo", movingWith(reqMine, sending(bpm.SendOptions{Fields: negative})), "não pode ser negativo"},
		"person for a pool":    {"demo", startingWith(bpm.SendOptions{Assignees: []string{"00042"}}), "não pode receber"},
		"take, not a member":   {"demo", taking(reqEmptyPool), "não pode assumir"},
		"cancel, not theirs":   {"cecilia.davila", canceling(reqInPool), "Somente o solicitante"},
		"cancel, only admin":   {"demo", canceling(reqVacation), "Somente o solicitante"},
		"manager, but not one": {"ana.souza", movingWith(reqMine, bpm.MoveOptions{SendOptions: bpm.SendOptions{SOAP: true}, AsManager: true}), "não é gestor"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := openDesk(t)
			before := d.Server.Snapshot()
			_, err := c.write(t.Context(), d.as(c.login))
			testkit.WantError(t, err, fluig.ErrRefused, c.text)
			if d.wantWrites(1); d.Server.Snapshot() != before {
				t.Error("the refused write changed the server")
			}
		})
	}
}

func TestAnAnswerAloneIsNoProof(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	const onlyState = "<result><item><item>iTask</item><item>5</item></item></result>"
	for _, answer := range []swap{
		{route: "/start", body: `{"nextState":5}`},
		{route: "/move", body: `{"processInstanceId":108,"nextState":6}`},
		soapSays("startProcess", onlyState), soapSays("startProcess", "<result/>"), soapSays("saveAndSendTask", onlyState),
		soapSays("takeProcessTask", "<result>OK</result>"), soapSays("cancelInstance", "<result>OK</result>"), soapSays("cancelInstance", "<result/>"),
	} {
		_, err := goodWrites()[answer.route](t.Context(), d.swapped(answer))
		if strings.HasPrefix(answer.route, "/start") || answer.route == "startProcess" || strings.Contains(answer.body, "<result/>") {
			testkit.WantError(t, err, fluig.ErrUnknownOutcome) // it is not an answer that Fluig gives
		} else {
			testkit.WantError(t, err, fluig.ErrNotDone)
		}
	}
}

func TestSpoiledWritesAreSentOnceAndSettled(t *testing.T) {
	t.Parallel()
	for route, write := range goodWrites() {
		for kind, code := range map[fluigtest.FaultKind]fluig.Code{
			fluigtest.LostAnswer: "", fluigtest.CutBody: "", fluigtest.Malformed: "",
			fluigtest.LostRequest: fluig.ErrUnknownOutcome, fluigtest.ServerError: fluig.ErrServer,
		} {
			t.Run(route+"/"+string(kind), func(t *testing.T) {
				t.Parallel()
				d := openDesk(t)
				d.spoilWrite(kind)
				outcome, err := write(t.Context(), d.Service)
				if fluig.CodeOf(err) != code || outcome.Recovered != (code == "") || (outcome.ID == 0) == (code == "") {
					t.Errorf("got %+v, %v (%s)", outcome, err, string(fluig.CodeOf(err)))
				}
				d.wantWrites(1)
			})
		}
	}
}

func TestOutcomeUnknownWhenNothingCanBeReadBack(t *testing.T) {
	t.Parallel()
	for route, write := range goodWrites() {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			d := openDesk(t)
			_, err := write(t.Context(), d.swapped(swap{route: route, edit: func(string) string {
				d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always})
				return "garbled"
			}}))
			testkit.WantError(t, err, fluig.ErrUnknownOutcome)
			d.wantWrites(1)
		})
	}
}

func TestCrashAfterTheCommit(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	crashing := func(route string) (bpm.Outcome, error) {
		crash := func(string) string { return `{"code":"java.lang.NullPointerException"}` }
		return goodWrites()[route](t.Context(), d.swapped(swap{route: route, status: 500, edit: crash}))
	}
	started, err := crashing("/start")
	if err != nil || started.ID != 111 || !started.Recovered || len(started.Warnings) != 1 {
		t.Errorf("got %+v, %v", started, err)
	}
	moved, err := crashing("/move")
	if err != nil || len(moved.Warnings) != 1 || !strings.Contains(moved.Warnings[0], "NullPointerException") {
		t.Errorf("got %+v, %v", moved, err)
	}
}

func TestLostStartAmongOthers(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	start := goodWrites()["/start"]
	meanwhile := func(other requestWrite) *bpm.Service {
		return d.swapped(swap{route: "/start", edit: func(string) string {
			_, err := other(t.Context(), d.Service)
			testkit.NoError(t, err)
			return "garbled"
		}})
	}
	outcome, err := start(t.Context(), meanwhile(startingWith(bpm.SendOptions{Fields: map[string]string{"valor": "2,00"}})))
	if err != nil || outcome.ID != 111 {
		t.Errorf("got %+v, %v", outcome, err)
	}
	_, err = start(t.Context(), meanwhile(start))
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "113, 114")
}

func TestLostMoveIsNotProvedByACancellation(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/move"})
	_, err := d.swapped(swap{route: "/move", status: 200, edit: func(string) string {
		_, err := d.Cancel(t.Context(), reqMine, "Engano")
		testkit.NoError(t, err)
		return "garbled"
	}}).Move(t.Context(), reqMine, bpm.MoveOptions{})
	testkit.WantError(t, err, fluig.ErrUnknownOutcome)
}

func TestLostSaveIsUnknown(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	d.spoilWrite(fluigtest.LostAnswer)
	_, err := d.Move(t.Context(), reqMine, sending(bpm.SendOptions{SaveOnly: true, Files: oneFile()}))
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "saving request 108")
}

func TestStartedRequestThatCannotBeReadStillGivesItsNumber(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/requests/111", Times: fluigtest.Always})
	if outcome, err := d.Start(t.Context(), "compras", bpm.SendOptions{}); err != nil || outcome.ID != 111 || len(outcome.Warnings) != 1 {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestConvertChecksTheWholeMapping(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	_, err := d.Convert(ctx, []int{reqOnVersion1, reqCanceled, reqParallel}, 1, map[int]int{5: 99, 9: 9, 98: 5})
	testkit.WantError(t, err, fluig.ErrInvalid, "103 is not open", "107 is on version 2",
		"already on version 1", "no state 99", "no state 98")
	_, err = d.Convert(ctx, []int{reqOnVersion1}, 9, map[int]int{5: 5})
	testkit.WantError(t, err, fluig.ErrNotFound)
	_, err = d.Convert(ctx, []int{999}, 2, map[int]int{5: 5})
	testkit.WantError(t, err, fluig.ErrNotFound)
	_, err = d.Convert(ctx, nil, 2, nil)
	testkit.WantError(t, err, fluig.ErrInvalid)
	_, err = d.swapped(swap{route: "/2/states", edit: replacing("Aprovar compra", "Outra coisa")}).Convert(ctx, []int{reqOnVersion1}, 2, nil)
	testkit.WantError(t, err, fluig.ErrInvalid, "state 5 (Aprovar compra), which is not mapped")
	draft := d.swapped(swap{route: "/process-versions", edit: replacing(`"editing":false`, `"editing":true`)})
	_, err = draft.Convert(ctx, []int{reqOnVersion1}, 2, map[int]int{5: 5})
	testkit.WantError(t, err, fluig.ErrInvalid, "not released")
	d.wantWrites(0)
}

func TestConvertReadsEachRequestBack(t *testing.T) {
	t.Parallel()
	d, ctx, states := openDesk(t), t.Context(), map[int]int{5: 5}
	_, err := d.swapped(swap{route: "/convertProcess", body: `{"conversionLog":"Solicitação 102 não convertida"}`}).Convert(ctx, []int{reqOnVersion1}, 2, states)
	testkit.WantError(t, err, fluig.ErrRefused, "não convertida")

	d.spoilWrite(fluigtest.LostAnswer)
	if got, err := d.Convert(ctx, []int{reqOnVersion1}, 2, states); err != nil || len(got.Converted) != 1 {
		t.Errorf("after a lost answer: %+v, %v", got, err)
	}

	one := d.swapped(swap{route: "/requests/109", edit: replacing(`"processVersion":1`, `"processVersion":2`)})
	got, err := one.Convert(ctx, []int{reqMine, reqInPool}, 1, states)
	testkit.WantError(t, err, fluig.ErrPartial, "converted 108, but not 109")
	if !slices.Equal(got.NotConverted, []int{reqInPool}) {
		t.Errorf("got %+v", got)
	}
}
