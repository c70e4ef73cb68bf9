package bpm_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

type publisher func(*processxml.Definition, bpm.PublishOptions) (bpm.Publication, error)

// eachPublisher runs test by REST and by SOAP.
func eachPublisher(t *testing.T, test func(*testing.T, *designer, publisher)) {
	t.Parallel()
	for _, way := range []string{"import", "deploy"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			d := newDesigner(t)
			test(t, d, func(def *processxml.Definition, opts bpm.PublishOptions) (bpm.Publication, error) {
				if way == "import" {
					return d.Import(t.Context(), def, opts)
				}
				return d.Deploy(t.Context(), def, bpm.DeployOptions{PublishOptions: opts})
			})
		})
	}
}

func releasing() bpm.DeployOptions {
	return bpm.DeployOptions{PublishOptions: bpm.PublishOptions{Release: true}}
}

func TestPublish(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx := t.Context()
		d.pin("import")(d.Import(ctx, d.edited(), bpm.PublishOptions{Release: true}))
		d.pin("import_new")(d.Import(ctx, d.renamed(), bpm.PublishOptions{Create: true, Diagram: []byte(twoStateSVG)}))
		d.pin("deploy")(d.Deploy(ctx, d.definition(), releasing()))
		create := bpm.DeployOptions{PublishOptions: bpm.PublishOptions{Create: true, Release: true, Diagram: []byte(twoStateSVG)}}
		d.pin("deploy_new")(d.Deploy(ctx, d.definition(">compras<", ">obras<"), create))
		d.wantVersions(4, 4)
		for _, id := range []string{"viagens", "obras"} {
			if svg, err := d.Diagram(ctx, id, 1); err != nil || string(svg) != twoStateSVG {
				t.Errorf("the diagram of %s is %s (%v)", id, svg, err)
			}
		}
	})
}

func TestPublishChecks(t *testing.T) {
	eachPublisher(t, func(t *testing.T, d *designer, publish publisher) {
		def := d.definition()
		testkit.WantError(t, errorOf(publish(def, bpm.PublishOptions{ProcessID: vacationID})), fluig.ErrInvalid, `defines process "compras"`)
		testkit.WantError(t, errorOf(publish(def, bpm.PublishOptions{Create: true})), fluig.ErrConflict, "already exists")
		testkit.WantError(t, errorOf(publish(def, bpm.PublishOptions{FormID: -1})), fluig.ErrInvalid, "negative")
		testkit.WantError(t, errorOf(publish(def, bpm.PublishOptions{Diagram: []byte("PNG")})), fluig.ErrInvalid, "not a usable SVG")
		testkit.WantError(t, errorOf(publish(d.renamed(), bpm.PublishOptions{})), fluig.ErrNotFound, "viagens does not exist")
		d.wantWrites(0)
	})
}

func TestPublishBindsThisServersForm(t *testing.T) {
	eachPublisher(t, func(t *testing.T, d *designer, publish publisher) {
		form := d.definition().FormID
		field := fmt.Sprintf("<formId>%d</formId>", form)
		foreign := d.definition(field, "<formId>9999</formId>")
		testkit.WantError(t, errorOf(publish(foreign, bpm.PublishOptions{})), fluig.ErrConflict, "names form 9999")
		for def, named := range map[*processxml.Definition]int{foreign: form, d.definition(field, ""): 0} {
			testkit.NoError(t, errorOf(publish(def, bpm.PublishOptions{FormID: named, Release: true})))
			if v, err := d.Version(t.Context(), "compras", 0); err != nil || v.FormID != form {
				t.Errorf("the new version is %+v (%v), want form %d", v, err, form)
			}
		}
		bare, err := d.definition(field, "", ">compras<", ">obras<", "negativo.", "negativo → ✓").WithDiagram("")
		testkit.NoError(t, err)
		got, err := publish(bare, bpm.PublishOptions{Create: true})
		testkit.NoError(t, err)
		wantWarned(t, got.Warnings, "no form", "no diagram", "beforeTaskSave: ")
	})
}

func TestPublishChecksReferencesIfAsked(t *testing.T) {
	eachPublisher(t, func(t *testing.T, d *designer, publish publisher) {
		calling := func(id string) *processxml.Definition {
			return d.definition("<bpmnType>82</bpmnType>", "<bpmnType>100</bpmnType><subProcessId>"+id+"</subProcessId>")
		}
		checked := bpm.PublishOptions{CheckReferences: true, Release: true}
		testkit.WantError(t, errorOf(publish(d.definition(), bpm.PublishOptions{CheckReferences: true, FormID: 9999})), fluig.ErrNotFound, "no form 9999")
		testkit.WantError(t, errorOf(publish(calling("cotacao"), checked)), fluig.ErrNotFound, "subprocess cotacao")
		d.wantWrites(0)
		testkit.NoError(t, errorOf(publish(calling(vacationID), checked)))
		testkit.NoError(t, errorOf(publish(calling("cotacao"), bpm.PublishOptions{Release: true})))
		testkit.NoError(t, errorOf(publish(calling("cotacao"), checked))) // the gap is an old one now
		testkit.NoError(t, errorOf(publish(d.renamed(), bpm.PublishOptions{CheckReferences: true, Create: true})))
	})
}

func TestAFailedReleaseSaysThatADraftWasLeft(t *testing.T) {
	eachPublisher(t, func(t *testing.T, d *designer, publish publisher) {
		got, err := publish(d.unreleasable(), bpm.PublishOptions{Release: true})
		testkit.WantError(t, err, fluig.ErrPartial, "version 3 of process compras was left as a draft", "Reservar orçamento: o grupo Tesouraria não existe")
		if got.Version != 3 || !got.Imported || got.Released {
			t.Errorf("the result is %+v", got)
		}
		d.wantVersions(3, 2)
	})
}

func TestEveryStepOfAPublishSurvivesALostAnswer(t *testing.T) {
	eachPublisher(t, func(t *testing.T, d *designer, publish publisher) {
		d.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Times: fluigtest.Always, Match: func(r fluigtest.Request) bool { return r.Write }})
		got, err := publish(d.edited(), bpm.PublishOptions{Release: true, Diagram: []byte(twoStateSVG)})
		if testkit.NoError(t, err); !got.Released {
			t.Errorf("the result is %+v", got)
		}
		d.wantVersions(3, 3)
		d.wantWrites(3)
	})
}

func TestAnUnverifiedDraftIsNotReleased(t *testing.T) {
	eachPublisher(t, func(t *testing.T, d *designer, publish publisher) {
		d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/3/export/xml"})
		testkit.WantError(t, errorOf(publish(d.edited(), bpm.PublishOptions{Release: true})), fluig.ErrPartial, "left as a draft", "reading it back failed")
		d.wantVersions(3, 2)
	})
}

func TestReadingBackTellsAnAdjustmentFromALoss(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		oldNew []string
		lost   bool
	}{
		"category":   {[]string{">Suprimentos<", ">Geral<"}, false},
		"new field":  {[]string{"</stateName>", "</stateName><notifyDelay>true</notifyDelay>"}, false},
		"assignment": {[]string{"&gt;Financeiro&lt;", "&gt;Compras&lt;"}, true},
		"link":       {[]string{"<finalStateSequence>7<", "<finalStateSequence>8<"}, true},
		"form":       {[]string{"<formId>", "<formId>9"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesigner(t)
			s := d.forging(forgery{route: "/3/export/xml", body: string(d.definition(tt.oldNew...).Bytes())})
			got, err := s.Import(t.Context(), d.definition(), bpm.PublishOptions{Release: true})
			if tt.lost {
				testkit.WantError(t, err, fluig.ErrPartial, "differs from what was sent")
				d.wantVersions(3, 2)
				return
			}
			testkit.NoError(t, err)
			wantWarned(t, got.Warnings, "stored some settings differently")
			d.wantVersions(3, 3)
		})
	}
}

func TestAReleaseOfUnknownOutcomeIsNotCalledADraft(t *testing.T) {
	t.Parallel()
	d := newDesigner(t)
	s := d.forging(forgery{route: "/release", status: http.StatusGatewayTimeout})
	_, err := s.Import(t.Context(), d.edited(), bpm.PublishOptions{Release: true})
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "was imported, but may still be a draft")
}

func TestDeployNeedsProofOfEachStep(t *testing.T) {
	t.Parallel()
	const create, upload, release = "createWorkFlowProcessVersion", "importProcess", "releaseProcess"
	for _, tt := range []struct {
		operation, result string
		delivered         bool
		code              fluig.Code
		phrase            string
		latest, inUse     int
	}{
		{create, "{error=Processo bloqueado}", false, fluig.ErrRefused, "Processo bloqueado", 2, 2},
		{create, "", false, fluig.ErrRefused, "no reason", 2, 2},
		{create, "{ok=true}", false, fluig.ErrNotDone, "does not show", 2, 2},
		{create, "Versão criada", true, fluig.ErrUnknownOutcome, "latest 3, in use 2", 3, 2},
		{upload, "Erro ao importar: volume inexistente", false, fluig.ErrPartial, "only a copy of version 2", 3, 2},
		{upload, "Importação sem sucesso", false, fluig.ErrPartial, "sem sucesso", 3, 2},
		{upload, "NOK", false, fluig.ErrPartial, "NOK", 3, 2},
		{upload, "OK", false, fluig.ErrPartial, "script beforeTaskSave changed", 3, 2},
		{release, "{activityError=[a, b], flowError=[], subProcessError=[c], ok=false}", false, fluig.ErrPartial, "refused: a, b; c", 3, 2},
		{release, "Usuário sem permissão", false, fluig.ErrPartial, "Usuário sem permissão", 3, 2},
		{release, "{ok=true}", false, fluig.ErrPartial, "does not show", 3, 2},
		{release, "Liberado", true, fluig.ErrUnknownOutcome, "latest 3, in use 3", 3, 3},
	} {
		t.Run(tt.operation+" "+tt.result, func(t *testing.T) {
			t.Parallel()
			d, action := newDesigner(t), tt.operation
			if action == release {
				action = "relaseProcess"
			}
			s := d.forging(forgery{route: action, body: engineResult(tt.operation, tt.result), delivered: tt.delivered})
			testkit.WantError(t, errorOf(s.Deploy(t.Context(), d.edited(), releasing())), tt.code, tt.phrase)
			d.wantVersions(tt.latest, tt.inUse)
		})
	}
}

func TestDeployDoesNotReleaseTheCopyAfterALostImport(t *testing.T) {
	t.Parallel()
	for name, oldNew := range map[string][]string{
		"script": {"negativo", "positivo"}, "setting": {">Suprimentos<", ">Compras<"},
		"position": {"<positionX>45<", "<positionX>46<"}, "picture": {"&lt;/svg&gt;", "&lt;g/&gt;&lt;/svg&gt;"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesigner(t)
			d.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Route: "importProcess"})
			testkit.WantError(t, errorOf(d.Deploy(t.Context(), d.definition(oldNew...), releasing())), fluig.ErrPartial, "does not show yet")
			d.wantVersions(3, 2)
		})
	}
}

func TestDeployKeepsSomebodysDraft(t *testing.T) {
	t.Parallel()
	d, ctx, opts := newDesigner(t), t.Context(), releasing()
	d.addDraft(d.edited())
	draft, err := d.Export(ctx, "compras", 3)
	testkit.NoError(t, err)
	testkit.WantError(t, errorOf(d.Deploy(ctx, d.definition(), opts)), fluig.ErrConflict, "a deploy would overwrite")

	opts.ReplaceDraft = true
	if change := d.proposal(func(s *bpm.Service) error { return errorOf(s.Deploy(ctx, d.definition(), opts)) }); change.Before != string(draft.Bytes()) {
		t.Error("the proposal does not carry the draft that it replaces")
	}
	refusing := d.forging(forgery{route: "importProcess", body: engineResult("importProcess", "Erro")})
	testkit.WantError(t, errorOf(refusing.Deploy(ctx, d.definition(), opts)), fluig.ErrRefused, "Erro")
	testkit.NoError(t, errorOf(d.Deploy(ctx, d.definition(), opts)))
	d.wantVersions(3, 3)
}

func TestDeployWithoutOverwriteNamesTheSpareDraft(t *testing.T) {
	t.Parallel()
	d, opts := newDesigner(t), releasing()
	opts.NoOverwrite = true
	got, err := d.Deploy(t.Context(), d.edited(), opts)
	testkit.NoError(t, err)
	wantWarned(t, got.Warnings, "version 3 was left as a draft")
	d.wantVersions(4, 4)
}

func TestPublishOfANewerExportOnAnOlderServer(t *testing.T) {
	eachPublisher(t, func(t *testing.T, d *designer, publish publisher) {
		def := newDesigner(t, fluigtest.WithGeneration(fluigtest.V20)).renamed()
		testkit.WantError(t, errorOf(publish(def, bpm.PublishOptions{Create: true})), fluig.ErrRefused, "No such field")
		testkit.WantError(t, errorOf(d.Versions(t.Context(), "viagens")), fluig.ErrNotFound)
	})
}
