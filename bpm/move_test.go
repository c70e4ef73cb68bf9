package bpm_test

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestRequestWrites(t *testing.T) {
	onBothShapes(t, func(t *testing.T, d desk) {
		ctx := t.Context()
		pin := func(name string) func(any, error) {
			return func(result any, err error) {
				t.Helper()
				testkit.NoError(t, err)
				d.Golden(t, "request_"+name, result)
			}
		}
		fields := map[string]string{"valor": "10,00", "produto___1": "Caneta"}
		pin("start")(d.Start(ctx, "compras", bpm.SendOptions{Fields: fields, Comment: "Urgente"}))
		pin("start_soap")(d.Start(ctx, "Pedido de férias", bpm.SendOptions{To: 2, Assignees: []string{bpm.Me}, Files: oneFile()}))
		pin("take")(d.Take(ctx, 111, bpm.Branch{}))
		pin("move")(d.Move(ctx, 111, sending(bpm.SendOptions{Fields: map[string]string{"valor": "11,00"}})))
		pin("move_soap")(d.Move(ctx, 111, bpm.MoveOptions{SendOptions: bpm.SendOptions{Files: oneFile()}, Branch: bpm.Branch{Thread: 2}, Take: true}))
		pin("cancel")(d.Cancel(ctx, 111, "Engano"))
		pin("convert")(d.Convert(ctx, []int{reqOnVersion1}, 2, map[int]int{5: 7}))
	})
}

func TestMoveKeepsEveryOtherField(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aç€😀 \t\r\n<>&\"'\\]")), 0, 8, -1)
	name := rapid.SampledFrom([]string{"fornecedor", "justificativa", "centro_custo", "produto___1", "quantidade___1", "produto___2", "produto___7"})
	rapid.Check(t, func(r *rapid.T) {
		want := rapid.MapOf(name, text).Draw(r, "card")
		changes := rapid.MapOfN(name, text, 0, 2).Draw(r, "changes")
		started, err := d.Start(t.Context(), "compras", bpm.SendOptions{Fields: want})
		if err != nil {
			r.Fatal(err)
		}
		opts := bpm.MoveOptions{SendOptions: bpm.SendOptions{Fields: changes, SOAP: rapid.Bool().Draw(r, "soap")}, AsManager: true}
		moved, err := d.Move(t.Context(), started.ID, opts)
		maps.Copy(want, changes)
		if got := d.card(started.ID); err != nil || !maps.Equal(got, want) || len(moved.Warnings) > 0 {
			r.Fatalf("the card is %q, want %q; %v, %v", got, want, moved.Warnings, err)
		}
	})
}

func TestMoveStopsWithoutTheWholeCard(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	opts := sending(bpm.SendOptions{Fields: map[string]string{"aprovado": "sim"}})
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "getInstanceCardData"})
	for _, c := range []struct {
		service *bpm.Service
		code    fluig.Code
	}{
		{d.Service, fluig.ErrServer},
		{d.swapped(soapSays("getInstanceCardData", "<CardData/>")), fluig.ErrBadAnswer},
		{d.swapped(soapSays("getInstanceCardData", "<CardData><item><item>ERROR</item><item>Sem permissão</item></item></CardData>")), fluig.ErrRefused},
	} {
		_, err := c.service.Move(t.Context(), reqMine, opts)
		testkit.WantError(t, err, c.code)
	}
	d.wantWrites(0)

	before := d.card(reqMine)
	_, err := d.byOAuth().Move(t.Context(), reqMine, opts) // the card then comes by REST
	before["aprovado"] = "sim"
	if after := d.card(reqMine); err != nil || !maps.Equal(before, after) {
		t.Errorf("a move with OAuth keys left %v, %v", after, err)
	}
}

func TestMoveSendsBackAFieldThatOnlyRESTLists(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	partial := d.swapped(swap{route: "getInstanceCardData", edit: replacing("<item><item>valor</item><item>1.234,56</item></item>", "")})
	moved, err := partial.Move(t.Context(), reqMine, sending(bpm.SendOptions{Fields: map[string]string{"aprovado": "sim"}}))
	if got := d.card(reqMine)["valor"]; err != nil || got != "1.234,56" {
		t.Errorf("valor is %q, %v", got, err)
	}
	if !slices.Contains(moved.Warnings, `field valor was sent unchanged as "1.234,56", but is now empty`) {
		t.Errorf("a field missing from the read-back gave the warnings %q", moved.Warnings)
	}
}

func TestParallelMovesKeepEachOthersFields(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	var moves sync.WaitGroup
	for thread, field := range map[int]string{1: "fornecedor", 2: "produto___2"} {
		moves.Go(func() {
			opts := bpm.MoveOptions{SendOptions: bpm.SendOptions{Fields: map[string]string{field: "novo"}}, Branch: bpm.Branch{Thread: thread}, Take: true}
			if _, err := d.Move(t.Context(), reqParallel, opts); err != nil {
				t.Error(err)
			}
		})
	}
	moves.Wait()
	r, err := d.Request(t.Context(), reqParallel)
	testkit.NoError(t, err)
	wantSteps(t, r.Steps, "13:00233")
	if card := d.card(reqParallel); card["fornecedor"] != "novo" || card["produto___2"] != "novo" {
		t.Errorf("got %v", card)
	}
}

func TestMovesRefusedBeforeSending(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	files := func(names ...string) (opts bpm.MoveOptions) {
		for _, name := range names {
			opts.Files = append(opts.Files, bpm.File{Name: name})
		}
		return opts
	}
	for _, c := range []struct {
		id   int
		opts bpm.MoveOptions
		code fluig.Code
		text string
	}{
		{reqInPool, bpm.MoveOptions{}, fluig.ErrRefused, "Pool:Group:Compras"},
		{reqFailedService, bpm.MoveOptions{}, fluig.ErrRefused, "by itself"},
		{reqFinished, bpm.MoveOptions{}, fluig.ErrRefused, "finalized"},
		{reqParallel, bpm.MoveOptions{Take: true}, fluig.ErrInvalid, "several open tasks"},
		{reqParallel, bpm.MoveOptions{Branch: bpm.Branch{From: 5}}, fluig.ErrConflict, "not at the step"},
		{reqInPool, bpm.MoveOptions{SendOptions: bpm.SendOptions{To: 9}, Take: true}, fluig.ErrInvalid, "can go to: 6"},
		{reqVacation, sending(bpm.SendOptions{SOAP: true}), fluig.ErrInvalid, "3 (Aprovado)"},
		{reqVacation, sending(bpm.SendOptions{Fields: map[string]string{"a": ""}}), fluig.ErrInvalid, "no form"},
		{reqMine, sending(bpm.SendOptions{Fields: map[string]string{"valro": "1"}}), fluig.ErrInvalid, "did you mean valor"},
		{reqMine, sending(bpm.SendOptions{Fields: map[string]string{"": "1"}}), fluig.ErrInvalid, "no name"},
		{reqMine, sending(bpm.SendOptions{To: -1}), fluig.ErrInvalid, "state number"},
		{reqMine, sending(bpm.SendOptions{SubprocessTo: 2, SOAP: true}), fluig.ErrInvalid, "subprocess"},
		{reqMine, files(`a\b.txt`), fluig.ErrInvalid, "not a name"},
		{reqMine, files("a.txt", "A.TXT"), fluig.ErrInvalid, "two attachments"},
		{reqMine, sending(bpm.SendOptions{Files: []bpm.File{{Name: "a", Content: make([]byte, bpm.MaxUploadSize+1)}}}), fluig.ErrInvalid, "64 MiB"},
	} {
		_, err := d.Move(t.Context(), c.id, c.opts)
		testkit.WantError(t, err, c.code, c.text)
	}
	_, err := d.Take(t.Context(), reqMine, bpm.Branch{})
	testkit.WantError(t, err, fluig.ErrRefused, "only a task in a pool")
	_, err = d.Cancel(t.Context(), reqMine, " ")
	testkit.WantError(t, err, fluig.ErrInvalid, "reason")
	_, err = d.Cancel(t.Context(), reqCanceled, "again")
	testkit.WantError(t, err, fluig.ErrRefused, "canceled")
	_, err = d.Start(t.Context(), "nope", bpm.SendOptions{})
	testkit.WantError(t, err, fluig.ErrNotFound)
	d.wantWrites(0)
}

func TestChoiceOfAssignee(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	wantChoice := func(_ bpm.Outcome, err error) {
		t.Helper()
		testkit.WantError(t, err, fluig.ErrRefused, "João Araújo (00107)")
		if choice, ok := errors.AsType[*bpm.ChoiceError](err); !ok || len(choice.Candidates) != 2 || choice.State.Sequence != 2 {
			t.Fatalf("got %+v", choice)
		}
	}
	inside200 := func(route string) *bpm.Service {
		return d.swapped(swap{route: route, status: http.StatusOK, edit: replacing()})
	}
	wantChoice(d.Start(ctx, "Pedido de férias", bpm.SendOptions{}))
	wantChoice(inside200("/start").Start(ctx, "Pedido de férias", bpm.SendOptions{}))

	draft, err := d.Start(ctx, "Pedido de férias", bpm.SendOptions{SaveOnly: true})
	if err != nil || draft.ID != 111 {
		t.Fatalf("a refused start used a number: %+v, %v", draft, err)
	}
	wantChoice(d.Move(ctx, draft.ID, bpm.MoveOptions{}))
	wantChoice(inside200("/move").Move(ctx, draft.ID, bpm.MoveOptions{}))
	moved, err := d.Move(ctx, draft.ID, sending(bpm.SendOptions{Assignees: []string{"00107"}}))
	testkit.NoError(t, err)
	wantSteps(t, moved.Steps, "2:00107")
}

func TestRefusedMoveExplainsItself(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	_, err := d.Move(ctx, reqVacation, bpm.MoveOptions{})
	if failed, ok := errors.AsType[*fluig.Error](err); !ok || !strings.Contains(failed.Hint, "3 (Aprovado), 4 (Recusado)") {
		t.Errorf("got %#v", err)
	}
	_, err = d.Move(ctx, reqInactiveAssignee, bpm.MoveOptions{Branch: bpm.Branch{Holder: "00215"}}) // Fluig says 404
	testkit.WantError(t, err, fluig.ErrRefused, "no task of yours")

	_, err = d.Move(ctx, reqInPool, bpm.MoveOptions{SendOptions: bpm.SendOptions{Fields: map[string]string{"valor": "-1"}}, Take: true})
	testkit.WantError(t, err, fluig.ErrPartial, "now yours", "não pode ser negativo")
	if got := d.card(reqInPool)["valor"]; got != "980,00" {
		t.Errorf("valor is %q", got)
	}
}

func TestWriteWarnsOfWhatDidNotArrive(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	service := d.swapped(swap{route: "/requests/111", edit: replacing("10,00", "0")}, swap{route: "/attachments", edit: replacing("nota", "outra")})
	started, err := service.Start(t.Context(), "compras", bpm.SendOptions{Fields: map[string]string{"valor": "10,00"}, Files: oneFile()})
	want := []string{`field valor was sent as "10,00", but holds "0"`, "nota <ç>.bin does not show among the attachments"}
	if err != nil || !slices.Equal(started.Warnings, want) {
		t.Errorf("got %q, %v", started.Warnings, err)
	}
}

func TestJointActivityHasATaskForEachPerson(t *testing.T) {
	t.Parallel()
	const other = `"items":[{"movementSequence":2,"status":"NOT_COMPLETED","assignee":{"code":"00107"},"state":{"sequence":2}},`
	service := openDesk(t).swapped(swap{route: "/110/tasks", edit: replacing(`"items":[`, other)})
	if ways, err := service.Destinations(t.Context(), reqVacation, bpm.Branch{}); err != nil || len(ways) != 3 {
		t.Errorf("got %v, %v", ways, err)
	}
	opts := bpm.MoveOptions{SendOptions: bpm.SendOptions{To: 3}, AsManager: true}
	_, err := service.Move(t.Context(), reqVacation, opts)
	testkit.WantError(t, err, fluig.ErrInvalid, "joint activity", "00107")
	opts.AsManager = false // the caller's own task is then the only choice
	_, err = service.Move(t.Context(), reqVacation, opts)
	testkit.NoError(t, err)
}
