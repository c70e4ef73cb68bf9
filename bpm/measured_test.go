package bpm_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// variant returns the sample process with each old text replaced once.
func (d desk) variant(oldNew ...string) *processxml.Definition {
	d.t.Helper()
	def, err := d.Export(d.t.Context(), "compras", 2)
	testkit.NoError(d.t, err)
	text := string(def.Bytes())
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(text, oldNew[i]) {
			d.t.Fatalf("the process has no %q", oldNew[i])
		}
		text = strings.Replace(text, oldNew[i], oldNew[i+1], 1)
	}
	def, err = processxml.Parse([]byte(text))
	testkit.NoError(d.t, err)
	return def
}

func (d desk) release(def *processxml.Definition) {
	d.t.Helper()
	_, err := d.Import(d.t.Context(), def, bpm.PublishOptions{Release: true})
	testkit.NoError(d.t, err)
}

// withErrorEvent goes from the start straight to service task 12, whose error event leads to task 5.
func (d desk) withErrorEvent(more ...string) *processxml.Definition {
	return d.variant(append([]string{
		"<finalStateSequence>5<", "<finalStateSequence>12<",
		"<ProcessState>", `<ProcessState><processStatePK><sequence>20</sequence></processStatePK><stateName>Erro</stateName>
			<bpmnType>43</bpmnType><parentSequence>12</parentSequence></ProcessState><ProcessState>`,
		"<ProcessLink>", `<ProcessLink><processLinkPK><linkSequence>200</linkSequence></processLinkPK>
			<initialStateSequence>20</initialStateSequence><finalStateSequence>5</finalStateSequence></ProcessLink><ProcessLink>`,
	}, more...)...)
}

func wantHint(t *testing.T, err error, phrase string) {
	t.Helper()
	if failed, ok := errors.AsType[*fluig.Error](err); !ok || !strings.Contains(failed.Hint, phrase) {
		t.Errorf("the hint of %#v lacks %q", err, phrase)
	}
}

func TestWhyFindsAFailedServiceTaskFromTheModel(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	d.release(d.withErrorEvent())
	failed, err := d.Start(ctx, "compras", bpm.SendOptions{Fields: map[string]string{"centro_custo": "9.99"}})
	testkit.NoError(t, err)
	got := diagnose(t, d.Service, failed.ID, bpm.CauseServiceError)
	if len(got.History) != 3 || !strings.Contains(got.Verdict, "9.99 bloqueado") || !strings.Contains(got.NextStep, "no way back") {
		t.Errorf("got %+v", got)
	}
	passed, err := d.Start(ctx, "compras", bpm.SendOptions{Fields: map[string]string{"centro_custo": "1.01"}})
	testkit.NoError(t, err)
	if got := diagnose(t, d.Service, passed.ID, bpm.CauseOverdue); got.ServiceError != nil {
		t.Errorf("a success is taken for %+v", got.ServiceError)
	}
}

func TestManagerFreesAStalledServiceTask(t *testing.T) {
	t.Parallel()
	var later atomic.Int64
	now := func() time.Time { return testkit.Now().Add(time.Duration(later.Load())) }
	d, ctx := openDesk(t, fluigtest.WithClock(now)), t.Context()
	def, err := d.withErrorEvent("<bpmnType>82</bpmnType>", "<bpmnType>82</bpmnType><executionType>1</executionType>").WithEvents(processxml.Event{
		ID: "beforeStateEntry", Code: `function beforeStateEntry(n) { if (n == 13 && hAPI.getCardValue("aprovado") != "sim") throw "Falta aprovar."; }`})
	testkit.NoError(t, err)
	d.release(def)
	started, err := d.Start(ctx, "compras", bpm.SendOptions{Fields: map[string]string{"valor": "1,00", "produto___1": "Cola"}})
	testkit.NoError(t, err)
	for _, c := range []struct {
		after time.Duration
		cause bpm.Cause
		next  string
	}{{time.Minute, bpm.CauseAutomatic, "Wait"}, {time.Hour, bpm.CauseStalled, "request skip"}} {
		later.Store(int64(c.after))
		if got, err := d.Why(ctx, started.ID, now()); err != nil || got.Cause != c.cause || !strings.Contains(got.NextStep, c.next) {
			t.Errorf("after %s: %s %s, %v", c.after, got.Verdict, got.NextStep, err)
		}
	}
	moved, err := d.Move(ctx, started.ID, bpm.MoveOptions{AsManager: true, SendOptions: bpm.SendOptions{Fields: map[string]string{"aprovado": "sim"}}})
	testkit.NoError(t, err)
	wantSteps(t, moved.Steps, "13:00001")

	before := d.card(reqFailedService)
	d.Forget()
	_, err = d.Move(ctx, reqFailedService, bpm.MoveOptions{AsManager: true})
	if sent := d.Transcript(); err != nil || !strings.Contains(sent, "<cardData></cardData>") || !maps.Equal(d.card(reqFailedService), before) {
		t.Errorf("a manager's move without fields gave %v, and sent %s", err, sent)
	}
}

func TestOnlyTheServerJudgesASubstitute(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	before, substitute := d.card(reqMine), d.as("cecilia.davila")
	_, err := substitute.Move(ctx, reqMine, bpm.MoveOptions{})
	testkit.WantError(t, err, fluig.ErrRefused, "não é substituto", "sent as user cecilia.davila")
	_, err = substitute.Cancel(ctx, reqMine, "Engano")
	testkit.WantError(t, err, fluig.ErrRefused, "sent as user cecilia.davila")

	_, err = admin.New(d.Client).SetReplacement(ctx, fluigtest.Login, "cecilia.davila", admin.ReplacementTerms{From: "2026-03-01", To: "2026-03-02"})
	testkit.NoError(t, err)
	moved, err := substitute.Move(ctx, reqMine, bpm.MoveOptions{})
	if err != nil || len(moved.Steps) != 2 || !maps.Equal(d.card(reqMine), before) {
		t.Errorf("got %+v, %v", moved, err)
	}
}

func TestBrokenAttachmentRuleIsNamed(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	rule := func(state int) string {
		return fmt.Sprintf(`<ProcessAttachmentRules><stateSequence>%d</stateSequence><operator>3</operator><amount>1</amount>
			<message>Anexe a nota</message></ProcessAttachmentRules><ConditionProcessAutomaticRules>`, state)
	}
	d.release(d.variant("<ConditionProcessAutomaticRules>", rule(5)))
	started, err := d.Start(ctx, "compras", bpm.SendOptions{})
	testkit.NoError(t, err)
	_, err = d.Move(ctx, started.ID, bpm.MoveOptions{AsManager: true, SendOptions: bpm.SendOptions{SubprocessTo: 1}})
	testkit.WantError(t, err, fluig.ErrRefused, `state 5 (Aprovar compra) requires at least 1 attachment(s) ("Anexe a nota")`)

	d.release(d.variant("<ConditionProcessAutomaticRules>", rule(4)))
	_, err = d.Start(ctx, "compras", bpm.SendOptions{})
	testkit.WantError(t, err, fluig.ErrRefused, "state 4 (Início) requires")
	wantHint(t, err, "SendOptions.Files")
	_, err = d.as("cecilia.davila").Start(ctx, "compras", bpm.SendOptions{}) // she may not read the rules
	wantHint(t, err, "required attachment")
	_, err = d.Start(ctx, "compras", bpm.SendOptions{Files: oneFile()})
	testkit.NoError(t, err)
}

func TestTypeErrorOnAStartListsTheFieldsNotSent(t *testing.T) {
	t.Parallel()
	service := openDesk(t).swapped(swap{route: "/start", status: 500, body: `{Erro ao salvar dados de formulário: TypeError: Cannot call method "trim" of null}`})
	_, err := service.Start(t.Context(), "compras", bpm.SendOptions{Fields: map[string]string{"valor": "1"}})
	testkit.WantError(t, err, fluig.ErrRefused, "TypeError")
	wantHint(t, err, "fornecedor")
}

func TestMoveSendsTheWholeCardWithoutControlColumns(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	const control = "<item><item>ANONYMIZATION_DATE</item></item><item><item>documentid</item><item>7</item></item><item><item>TableId___1</item><item>x</item></item>"
	var body string
	_, err := d.swapped(swap{route: "getInstanceCardData", edit: replacing("<CardData>", "<CardData>"+control)}, swap{route: "/move", before: func(r *http.Request) {
		content, _ := r.GetBody()
		sent, _ := io.ReadAll(content)
		body = strings.ToLower(string(sent))
	}}).Move(t.Context(), reqMine, bpm.MoveOptions{})
	if err != nil || !strings.Contains(body, `"valor":"1.234,56"`) || !strings.Contains(body, "produto___1") || regexp.MustCompile("anonym|documentid|tableid").MatchString(body) {
		t.Errorf("sent %s, and got %v", body, err)
	}
}

func TestBadCharactersNameTheirField(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	_, err := d.Move(ctx, reqInPool, bpm.MoveOptions{Take: true, SendOptions: bpm.SendOptions{Fields: map[string]string{"justificativa": "a\nb\x1a"}}})
	testkit.WantError(t, err, fluig.ErrInvalid, `field "justificativa" holds the control character U+001A at line 2, column 2`)
	d.wantWrites(0)

	damaged := d.swapped(swap{route: "getInstanceCardData", edit: replacing("1.234,56", "1.234&#x1a;")})
	_, err = damaged.Card(ctx, reqMine)
	testkit.WantError(t, err, fluig.ErrBadAnswer, `field "valor" holds`)
	if moved, err := damaged.Move(ctx, reqMine, bpm.MoveOptions{}); err != nil || !strings.Contains(fmt.Sprint(moved.Warnings), "carries no fields") {
		t.Errorf("a move that needs no card gave %+v, %v", moved, err)
	}
}

func TestNewProcessSurvivesTheDroppedFalse(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	for id, c := range map[string]struct {
		expression string
		version    int
	}{"regras": {"true", 1}, "nunca": {"false", 2}} {
		def := d.variant(">compras<", ">"+id+"<", "<condition>true<", "<condition>"+c.expression+"<")
		made, err := d.Import(t.Context(), def, bpm.PublishOptions{Create: true, Release: true})
		testkit.NoError(t, err)
		stored, err := d.Export(t.Context(), id, made.Version)
		if err != nil || !made.Released || made.Version != c.version || stored.Conditions[2].Expression != c.expression {
			t.Errorf("%s: %+v, %v", id, made, err)
		}
	}
}

func TestStaleExportIsReadAgain(t *testing.T) {
	t.Parallel()
	d, reads := openDesk(t), 0
	lagging := d.swapped(swap{route: "/3/export/xml", edit: func(export string) string {
		if reads++; reads == 1 {
			return strings.Replace(export, "deve ser positivo", "não pode ser negativo", 1)
		}
		return export
	}})
	made, err := lagging.Import(t.Context(), d.variant("não pode ser negativo", "deve ser positivo"), bpm.PublishOptions{Release: true})
	if err != nil || !made.Released || reads != 2 {
		t.Errorf("after %d reads: %+v, %v", reads, made, err)
	}
}

func TestConvertKeepsAStateThatDidNotChangeAndNeedsAnAdministrator(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	denied := d.swapped(swap{route: "/convertProcess", body: "<html><head></head></html>"}, swap{route: "/user-info", edit: replacing("true", "false")})
	_, err := denied.Convert(ctx, []int{reqOnVersion1}, 2, nil)
	testkit.WantError(t, err, fluig.ErrForbidden, "user "+fluigtest.Login)
	got, err := d.Convert(ctx, []int{reqMine, reqInPool}, 1, nil)
	if err != nil || len(got.Converted) != 2 || !strings.Contains(got.Answer, "109: Solicitação convertida") {
		t.Errorf("got %+v, %v", got, err)
	}
	d.wantWrites(2)
}

func TestMovesAndStartsGoThroughTheFormsEvents(t *testing.T) {
	t.Parallel()
	d, ctx := openDesk(t), t.Context()
	_, err := form.New(d.Client).Save(ctx, 21, form.Edit{Events: []form.Event{
		{ID: "inputFields", Code: `function inputFields(form) { form.setValue("aprovado", String(form.getValue("aprovado")).toLowerCase()); }`},
		{ID: "validateForm", Code: `function validateForm(form) { if (form.getValue("valor") == null) throw "<b>Informe:<br>- Valor</b>"; }`},
	}}, form.SaveOptions{})
	testkit.NoError(t, err)
	_, err = d.Start(ctx, "compras", bpm.SendOptions{Fields: map[string]string{"aprovado": "sim"}})
	testkit.WantError(t, err, fluig.ErrRefused, "Informe: - Valor")

	_, err = d.byOAuth().Move(ctx, reqInPool, bpm.MoveOptions{AsManager: true})
	testkit.NoError(t, err)
	moved, err := d.Move(ctx, reqMine, sending(bpm.SendOptions{Fields: map[string]string{"aprovado": "SIM"}, Unchecked: true}))
	if err != nil || !strings.Contains(fmt.Sprint(moved.Warnings), `aprovado was sent as "SIM", but holds "sim"`) {
		t.Errorf("got %+v, %v", moved, err)
	}
}
