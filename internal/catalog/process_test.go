package catalog_test

import (
	"archive/zip"
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	vacationProcessID = "Pedido de férias"
	closedBooksScript = "function beforeTaskSave(colleagueId, nextSequenceId, userList) {\n  throw \"Exercício encerrado\";\n}\n"
	vacationSVG       = `<svg><g sequence="1"/><g sequence="2"/><g sequence="3"/><g sequence="4"/></svg>`
)

var _ = cases(map[string]opCase{
	"fluig_process_search":           {Args: op.Args{"content": "ferias"}},
	"fluig_process_search/favorites": {Args: op.Args{"content": "compra", "favorite": true}},
	"fluig_process_available":        {},
	"fluig_deploy_list":              {},
	"fluig_process_versions":         {Args: op.Args{"processId": "compras"}, Setup: withPurchaseDraft},
	"fluig_process_version":          {Args: op.Args{"processId": "compras"}, Setup: withPurchaseDraft},
	"fluig_process_formid":           {Args: op.Args{"processId": "compras"}, Setup: withPurchaseDraft},
	"fluig_process_def_states":       {Args: op.Args{"processId": "compras", "processVersion": 2, "stateSequence": 7}},
	"fluig_process_export_xml":       {Args: op.Args{"processId": vacationProcessID, "version": 1}},
	"fluig_process_diagram_get":      {Args: op.Args{"processId": vacationProcessID, "processVersion": 1}},
	"fluig_process_image":            {Args: op.Args{"processId": vacationProcessID}},
	"fluig_process_events_xml":       {Args: op.Args{"processId": "compras"}},
	"fluig_process_event_get":        {Args: op.Args{"processCode": "ompra", "eventName": "beforeTaskSave", "version": 2}},
	"fluig_workflow_events_get":      {Args: op.Args{"processId": "compras", "version": 1}},
	"fluig_workflow_check":           {},
	"fluig_workflow_exporter":        {Args: op.Args{"processInstanceId": 108, "anonymizeForms": false}},
	"fluig_workflow_exporter/zip": {Args: op.Args{"processInstanceId": 108, "anonymizeForms": true, "destino": "108.zip"},
		Setup: func(_ *testing.T, w *shell.World, _ op.Args) { w.Mask(`("bytes": )\d+`, "${1}0") }},

	"fluig_process_create":           {Args: op.Args{"processId": "reembolso", "processDescription": "Reembolso", "categoryId": "RH"}},
	"fluig_process_import_xml":       {Args: op.Args{"processId": vacationProcessID, "xmlPath": "ferias.xml", "release": true}, Setup: withVacationXML},
	"fluig_deploy_process":           {Args: op.Args{"xmlPath": "ferias.xml", "svgPath": "ferias.svg"}, Files: map[string]string{"ferias.svg": vacationSVG}, Setup: withVacationXML},
	"fluig_process_diagram_set":      {Args: op.Args{"processId": vacationProcessID, "processVersion": 1, "svg": vacationSVG}},
	"fluig_process_version_release":  {Args: op.Args{"processId": "compras", "processVersion": 3}, Setup: withPurchaseDraft},
	"fluig_process_version_withdraw": {Args: op.Args{"processId": "compras"}},
	"fluig_process_version_delete":   {Args: op.Args{"processId": "compras", "version": 3}, Setup: withPurchaseDraft},
	"fluig_process_event_set_xml":    {Args: op.Args{"processId": vacationProcessID, "eventId": "beforeTaskSave", "code": closedBooksScript, "release": true}},
	"fluig_workflow_events_update": {
		Args:  op.Args{"processId": "compras", "version": 2, "events": []op.Args{{"name": "servicetask12", "contents": "function servicetask12() {}"}}, "files": []string{"v1.2 compras.beforeTaskSave.js"}},
		Files: map[string]string{"v1.2 compras.beforeTaskSave.js": closedBooksScript},
	},
	"fluig_process_event_set": {
		Args: op.Args{"processCode": "compras", "eventName": "beforeTaskSave", "version": 2, "code": closedBooksScript},
		Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
			w.Mask(`(var CONSTANTS = .*?);\\n\\n.*`, "$1 [...]")
		},
	},
})

func withPurchaseDraft(t *testing.T, w *shell.World, _ op.Args) {
	_, err := bpm.New(w.Client).SetEvents(t.Context(), "compras", []processxml.Event{{ID: "beforeTaskSave", Code: closedBooksScript}}, bpm.SetEventsOptions{})
	testkit.NoError(t, err)
}

func withVacationXML(t *testing.T, w *shell.World, _ op.Args) {
	def, err := bpm.New(w.Client).Export(t.Context(), vacationProcessID, 1)
	testkit.NoError(t, err)
	w.WriteFile("ferias.xml", strings.ReplaceAll(string(def.Bytes()), "Aprovar férias", "Avaliar férias"))
	w.Mask(`(<filecontent>)[^<]*`, "${1}BASE64")
	w.Mask(`(<fileSize>)\d{4,}`, "${1}SIZE")
}

func TestAnAgentReleasesAScriptAndWithdrawsIt(t *testing.T) {
	t.Parallel()
	agent := shell.Start(t).Agent("--demo")
	var script op.Text
	agent.JSON(&script, "fluig_process_event_get", op.Args{"env": "demo", "processCode": "compras", "eventName": "beforeTaskSave", "version": 2})
	code := strings.Replace(script.Text, "{\n", "{\n  if (getValue(\"WKNumState\") == 5) throw \"Aprovações suspensas\";\n", 1)
	agent.JSON(nil, "fluig_process_event_set_xml", op.Args{"env": "demo", "confirm": true, "processId": "compras", "eventId": "beforeTaskSave", "code": code})
	agent.JSON(nil, "fluig_process_version_release", op.Args{"env": "demo", "confirm": true, "processId": "compras", "processVersion": 3})

	startAndApprove := func() shell.Reply {
		var started struct{ ProcessInstanceID int }
		agent.JSON(&started, "fluig_process_start", op.Args{"env": "demo", "processId": "compras", "cardData": op.Args{"valor": "10,00"}})
		request := op.Args{"env": "demo", "processInstanceId": started.ProcessInstanceID}
		agent.JSON(nil, "fluig_process_take", request)
		request["cardData"] = op.Args{"aprovado": "sim"}
		return agent.Call("fluig_process_move", request)
	}
	if reply := startAndApprove(); reply.Code != "REFUSED" || !strings.Contains(reply.Text, "Aprovações suspensas") {
		t.Fatalf("after the release: %s", reply.Text)
	}
	agent.JSON(nil, "fluig_process_version_withdraw", op.Args{"env": "demo", "confirm": true, "processId": "compras"})
	if reply := startAndApprove(); reply.Code != "" || !strings.Contains(reply.Text, "Emitir pedido") {
		t.Fatalf("after the withdrawal: %s", reply.Text)
	}
}

func TestAnAgentGetsWholeScriptsOrNone(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	var got struct {
		Total   int
		Events  []processxml.Event
		Omitted []string
	}
	agent.JSON(&got, "fluig_process_events_xml", op.Args{"env": "teste", "processId": "compras", "maxChars": 300})
	if got.Total != 2 || len(got.Events) != 1 || !strings.HasSuffix(got.Events[0].Code, "}\n}\n") || len(got.Omitted) != 1 {
		t.Errorf("got %+v", got)
	}
	agent.JSON(nil, "fluig_process_events_xml", op.Args{"env": "teste", "processId": "compras", "maxChars": 300, "destino": "events.json"})
	if testkit.NoError(t, json.Unmarshal([]byte(w.ReadFile("events.json")), &got)); len(got.Events) != 2 {
		t.Errorf("the file has %+v", got)
	}
}

func TestAnAgentPublishesOnlyWholeXML(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	var cut op.Text
	agent.JSON(&cut, "fluig_process_export_xml", op.Args{"env": "teste", "processId": "compras"})
	publish := op.Args{"env": "teste", "confirm": true, "processId": "compras", "xml": cut.Text, "release": true}
	if reply := agent.Call("fluig_process_import_xml", publish); reply.Code != "TRUNCATED_INPUT" {
		t.Fatalf("importing cut XML: %s", reply.Text)
	}

	agent.JSON(nil, "fluig_process_export_xml", op.Args{"env": "teste", "processId": "compras", "destino": "compras.xml"})
	publish["xml"] = strings.ReplaceAll(w.ReadFile("compras.xml"), "Financeiro", "Tesouraria")
	var failure struct {
		Code   string
		Result bpm.Publication
	}
	reply := agent.Call("fluig_process_import_xml", publish)
	if testkit.NoError(t, json.Unmarshal([]byte(reply.Text), &failure)); failure.Code != "PARTLY_DONE" || failure.Result.Version != 3 || failure.Result.Released {
		t.Errorf("a failed release: %s", reply.Text)
	}
}

func TestAnAgentSavesADiagramAndADossier(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	var saved op.Saved
	agent.JSON(&saved, "fluig_process_diagram_get", op.Args{"env": "teste", "processId": "compras", "processVersion": 2, "destino": "compras.svg"})
	if svg := w.ReadFile("compras.svg"); int64(len(svg)) != saved.Bytes || svg != w.Want(0, "process", "diagram", "compras", "--env", "teste").Stdout {
		t.Errorf("saved %+v: %s", saved, svg)
	}
	agent.JSON(&saved, "fluig_workflow_exporter", op.Args{"env": "teste", "processInstanceId": 108, "anonymizeForms": true, "destino": "108.zip"})
	archive, err := zip.OpenReader(saved.File)
	testkit.NoError(t, err)
	testkit.NoError(t, archive.Close())
}

func TestProcessXMLAsUsersSaveIt(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	withVacationXML(t, w, nil)
	clean := w.ReadFile("ferias.xml")
	latin1, err := charmap.ISO8859_1.NewEncoder().String(`<?xml version="1.0" encoding="ISO-8859-1"?>` + clean)
	testkit.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	testkit.NoError(t, err)
	plan := func(status int, content string, flags ...string) shell.Outcome {
		w.WriteFile("ferias.xml", content)
		return w.Want(status, append([]string{"process", "import", "--file", "ferias.xml", "--env", "teste", "--dry-run"}, flags...)...)
	}
	want := plan(0, clean).Stdout
	for name, got := range map[string]shell.Outcome{
		"BOM and CRLF": plan(0, "\uFEFF"+strings.ReplaceAll(clean, "\n", "\r\n")),
		"UTF-16":       plan(0, utf16),
		"ISO-8859-1":   plan(0, latin1, "--encoding", "latin1"),
	} {
		if got.Stdout != want || !strings.Contains(want, "Avaliar férias") {
			t.Errorf("%s gives %s, want %s", name, got.Stdout, want)
		}
	}
	for phrase, content := range map[string]string{
		"--encoding": latin1, "Studio diagram": `<xmi:XMI xmlns:xmi="x"/>`, "nested more than 32": strings.Repeat("<list>", 1<<20), "no XML element": "",
	} {
		if got := plan(2, content); !strings.Contains(got.Stderr, phrase) {
			t.Errorf("got %s, want %q", got.Stderr, phrase)
		}
	}
}
