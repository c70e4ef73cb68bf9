package bpm_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestDefinitionReads(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx := t.Context()
		d.pin("processes")(fluig.Collect(d.Processes(ctx, bpm.ProcessListOptions{Category: "RH", Active: new(true)})))
		d.pin("favorites")(d.SearchFavorites(ctx, "compra"))
		d.pin("exportable")(d.ExportableProcesses(ctx))
		d.pin("versions")(d.Versions(ctx, "compras"))
		d.pin("states")(d.States(ctx, "compras", 0, bpm.StateListOptions{}))
		d.pin("states_interactive")(d.States(ctx, vacationID, 1, bpm.StateListOptions{Interactive: true}))
		d.pin("export")(d.Export(ctx, vacationID, 0))
		d.pin("event")(d.Event(ctx, "compras", 2, "beforeTaskSave"))
		d.pin("image")(d.ProcessImage(ctx, vacationID))
		d.pin("widget")(d.WidgetInstalled(ctx))
		svg, err := d.Diagram(ctx, vacationID, 0)
		d.pin("diagram")(string(svg), err)
		if got := strings.Contains(string(d.definition().Bytes()), "<managedScript>"); got != (d.shape == "2.0") {
			t.Errorf("the export has the fields of 2.0: %t", got)
		}
	})
}

func TestSearchProcesses(t *testing.T) {
	t.Parallel()
	d := newDesigner(t)
	for text, want := range map[string][]string{
		"": {vacationID, "compras"}, "FERIAS": {vacationID}, "solicitacao": {"compras"}, "ompras": {"compras"}, "de": {vacationID, "compras"},
		"fe\u0301rias": {vacationID}, "%": nil, "_": nil, "comprasx": nil, "\u0301": nil, "\x00": nil,
	} {
		found, err := d.SearchProcesses(t.Context(), text)
		testkit.NoError(t, err)
		var ids []string
		for _, p := range found {
			ids = append(ids, p.ID)
		}
		if slices.Sort(ids); !slices.Equal(ids, want) {
			t.Errorf("%q finds %q, want %q", text, ids, want)
		}
	}
}

func TestMatchProcess(t *testing.T) {
	t.Parallel()
	d := newDesigner(t)
	testkit.NoError(t, errorOf(d.CreateProcess(t.Context(), bpm.NewProcess{ID: "compras_ti", Description: "TI"})))
	for text, want := range map[string]string{"compras": "compras", "_TI": "compras_ti", "férias": vacationID} {
		if got, err := d.MatchProcess(t.Context(), text); err != nil || got != want {
			t.Errorf("%q matches %q (%v), want %q", text, got, err, want)
		}
	}
	testkit.WantError(t, errorOf(d.MatchProcess(t.Context(), "compra")), fluig.ErrInvalid, "compras; compras_ti")
	testkit.WantError(t, errorOf(d.MatchProcess(t.Context(), "c%s")), fluig.ErrNotFound)
}

func definitionReads(t *testing.T, s *bpm.Service, id string, version int) map[string]error {
	ctx := t.Context()
	return map[string]error{
		"version": errorOf(s.Version(ctx, id, version)),
		"export":  errorOf(s.Export(ctx, id, version)),
		"diagram": errorOf(s.Diagram(ctx, id, version)),
		"states":  errorOf(s.States(ctx, id, version, bpm.StateListOptions{})),
		"event":   errorOf(s.Event(ctx, id, version, "beforeTaskSave")),
	}
}

func TestWhatIsMissingIsNotFound(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	for _, tt := range []struct {
		id      string
		version int
		want    fluig.Code
	}{{"nada", 0, fluig.ErrNotFound}, {"a/b?c", 1, fluig.ErrNotFound}, {"compras", 9, fluig.ErrNotFound}, {" ", 1, fluig.ErrInvalid}} {
		for read, err := range definitionReads(t, d.Service, tt.id, tt.version) {
			if fluig.CodeOf(err) != tt.want {
				t.Errorf("%s of %q, version %d: %v, want %s", read, tt.id, tt.version, err, tt.want)
			}
		}
	}
	testkit.WantError(t, errorOf(d.ProcessImage(ctx, "nada")), fluig.ErrNotFound, "does not exist")
	testkit.WantError(t, errorOf(d.Event(ctx, "compras", 1, "beforeTaskSave")), fluig.ErrNotFound, "version 1 of process compras has no event")
	testkit.NoError(t, errorOf(d.CreateProcess(ctx, bpm.NewProcess{ID: "vazio", Description: "Vazio"})))
	testkit.WantError(t, errorOf(d.Diagram(ctx, "vazio", 1)), fluig.ErrNotFound, "no diagram")
	testkit.WantError(t, errorOf(d.ProcessImage(ctx, "vazio")), fluig.ErrNotFound, "no image")
}

func TestAFailedDefinitionReadIsNeitherEmptyNorMissing(t *testing.T) {
	t.Parallel()
	for _, kind := range []fluigtest.FaultKind{fluigtest.ServerError, fluigtest.HTMLPage, fluigtest.BlockPage, fluigtest.Malformed} {
		d := newDesigner(t)
		d.Server.Inject(fluigtest.Fault{Kind: kind, Times: fluigtest.Always})
		reads := definitionReads(t, d.Service, "compras", 2)
		reads["search"] = errorOf(d.SearchProcesses(t.Context(), "x"))
		reads["favorites"] = errorOf(d.SearchFavorites(t.Context(), "x"))
		reads["exportable"] = errorOf(d.ExportableProcesses(t.Context()))
		if kind != fluigtest.Malformed { // that fault spares plain text
			reads["widget"] = errorOf(d.WidgetInstalled(t.Context()))
		}
		for read, err := range reads {
			if err == nil || fluig.CodeOf(err) == fluig.ErrNotFound {
				t.Errorf("%s under %s: %v", read, kind, err)
			}
		}
	}
}

func TestAnErrorBodyIsNotData(t *testing.T) {
	t.Parallel()
	s := newDesigner(t).forging(forgery{route: "/processes/", body: `{"code":"BPMException","message":"Falha"}`})
	for read, err := range definitionReads(t, s, "compras", 2) {
		if fluig.CodeOf(err) != fluig.ErrBadAnswer {
			t.Errorf("%s: %v", read, err)
		}
	}
}

func TestCreateProcess(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx := t.Context()
		d.pin("create")(d.CreateProcess(ctx, bpm.NewProcess{ID: "Reembolso & cia", Description: "Reembolso", Category: "RH", FormID: 7}))
		testkit.WantError(t, errorOf(d.CreateProcess(ctx, bpm.NewProcess{ID: "compras", Description: "x"})), fluig.ErrConflict, "already exists")
		for want, p := range map[string]bpm.NewProcess{
			"an id and a description": {ID: "x"},
			"longer than 50":          {ID: strings.Repeat("é", 51), Description: "x"},
			"longer than 250":         {ID: "x", Description: strings.Repeat("é", 251)},
			"negative":                {ID: "x", Description: "x", FormID: -1},
		} {
			testkit.WantError(t, errorOf(d.CreateProcess(ctx, p)), fluig.ErrInvalid, want)
		}
		// A 404 from a proxy does not prove that the id is free.
		behindProxy := d.forging(forgery{route: "/process-versions", status: http.StatusNotFound})
		testkit.WantError(t, errorOf(behindProxy.CreateProcess(ctx, bpm.NewProcess{ID: "x", Description: "x"})), fluig.ErrNotFound)
		d.wantWrites(1)
	})
}

func TestSetDiagram(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx, old := t.Context(), d.definition().Diagram
		change := d.proposal(func(s *bpm.Service) error { return errorOf(s.SetDiagram(ctx, "compras", 2, []byte(twoStateSVG))) })
		if change.Before != old || change.After != twoStateSVG {
			t.Errorf("the proposal does not carry both pictures: %+v", change)
		}
		d.Forget()
		d.pin("set_diagram")(d.SetDiagram(ctx, "compras", 0, []byte("\uFEFF"+twoStateSVG)))
		if again, err := d.SetDiagram(ctx, "compras", 2, []byte(twoStateSVG+"\r\n")); err != nil || again.Changed {
			t.Errorf("the same picture again: %+v, %v", again, err)
		}
		for want, svg := range map[string]string{
			"not <svg>": "<html/>", "root element": "", "not UTF-8": "<svg>\xe7</svg>", "syntax error": "<svg><g></svg>",
			"nested more than 256": "<svg>" + strings.Repeat("<g>", 1<<20), "larger than 32 MiB": strings.Repeat(" ", 33<<20),
		} {
			testkit.WantError(t, errorOf(d.SetDiagram(ctx, "compras", 2, []byte(svg))), fluig.ErrInvalid, want)
		}
		d.wantWrites(1)
	})
}
