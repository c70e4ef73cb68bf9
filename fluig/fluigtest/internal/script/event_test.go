package script_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const purchaseForm = 21

// logging returns the demo company, and the lines that its scripts log.
func logging() (*company.Company, *[]string) {
	lines := new([]string)
	return demo(script.Hooks{Log: func(line script.LogLine) { *lines = append(*lines, line.Text) }}), lines
}

// save saves request 108, which demo holds in state 5, with body as its beforeTaskSave.
func save(c *company.Company, body string, move workflow.Move) (*workflow.Request, error) {
	version := c.BPM.Processes["compras"].InUse()
	version.SetScript("POR_LITERALS", "greeting = Ol\\u00e1")
	version.SetScript("beforeTaskSave", "function beforeTaskSave(user, next, users) { log.info((function () { "+body+" })()); }")
	request, err := c.BPM.Request(108)
	if err != nil {
		return nil, err
	}
	move.User, move.SaveOnly = store.AdminCode, true
	outcome, err := c.Engine().Send(request, request.InThread(0), move)
	return outcome.Request, err
}

func TestProcessScriptsSeeTheRequest(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`return ["WKDef", "WKVersDef", "WKNumProces", "WKNumState", "WKNextState", "WKCompletTask", "WKFormId", "WKUserComment", "WKManagerMode", "WKIsTransfer", "WKReplacement"].map(function (key) { return getValue(key); });`: "compras,2,108,5,5,false,21,note,false,false,",
		`return [typeof getValue("WKNumState"), !!getValue("WKCompletTask"), typeof user, next === 5, users.size()];`:                                                                                                              "object,true,string,true,0",
		`return [hAPI.getCardValue("VALOR"), hAPI.getCardValue("none"), hAPI.getCardValue("aprovado") === "", !!hAPI.getCardValue("aprovado")].join("|");`:                                                                         "1.234,56||false|true",
		`return [hAPI.getCardData(108).get("produto___2"), hAPI.getCardData(101).get("valor"), hAPI.getChildrenFromTable("itens").size()].join("|");`:                                                                              "Frete|350,00|4",
		`var row = new java.util.HashMap(); row.put("produto", "Cola"); hAPI.addCardChild("itens", row); hAPI.removeCardChild("itens", 1);
		 return [hAPI.getChildrenIndexes("itens").join("+"), hAPI.getCardValue("produto___2")];`: "1+2,Cola",
		`hAPI.attachDocument(29); var files = hAPI.listAttachments(); return [files.size(), files.get(0).getDocumentDescription(), files.get(0).getDocumentType()];`: "3,orçamento.txt,7",
		`var file = hAPI.listAttachments().get(0); file.setParentDocumentId(27); hAPI.publishWorkflowAttachment(file);
		 return docAPI.getDocumentVersion(file.getDocumentId(), 1000).getParentDocumentId();`: "27",
		`var due = hAPI.calculateDeadLineHours(new Date(2026, 4, 8), 16 * 3600, 2, "Default"); return [due[0].getDate(), due[1] / 3600];`:               "11,9",
		`return [hAPI.getActiveStates(), hAPI.getActualThread(1, 107, 10) > 0, hAPI.getAvailableStatesDetail(1, user, "compras", 108, 0)[0].sequence];`: "[5],true,6",
		`return hAPI.startProcess("Pedido de férias", 0, ["00001"], "", true, new java.util.HashMap(), false).get("iProcess");`:                         "111",
		`hAPI.setColleagueReplacement("00042"); return [getValue("WKReplacement"), hAPI.getAdvancedProperty("none"), hAPI.getParentInstance(108)];`:     "00042,,0",
		`return i18n.translate("greeting") + i18n.translate("other");`:                                                                                  "Oláother",
	} {
		c, lines := logging()
		if _, err := save(c, body, workflow.Move{Comment: "note"}); err != nil || !slices.Equal(*lines, []string{want}) {
			t.Errorf("%s\n got %q, %v\nwant %s", body, *lines, err, want)
		}
	}
}

func TestProcessScriptsChangeTheRequest(t *testing.T) {
	t.Parallel()
	const changes = `hAPI.setCardValue("APROVADO", 5); hAPI.setDueDate(108, 0, user, new Date(2026, 5, 1), 3600); hAPI.setTaskComments(user, 108, 0, "seen");`
	c, _ := logging()
	if _, err := save(c, changes+`throw "no";`, workflow.Move{}); err == nil {
		t.Fatal("the throw did not refuse")
	}
	if refused, _ := c.BPM.Request(108); c.GED.CardValues(refused.CardID)["aprovado"] != "" || refused.InThread(0).Current().Observation != "" {
		t.Error("a refused save left changes")
	}
	request, err := save(c, changes, workflow.Move{})
	if err != nil {
		t.Fatal(err)
	}
	task := request.InThread(0)
	if c.GED.CardValues(request.CardID)["aprovado"] != "5" || task.Deadline.Format(time.RFC3339) != "2026-06-01T01:00:00-03:00" || task.Current().Observation != "seen" {
		t.Errorf("got %v and %+v", c.GED.CardValues(request.CardID), task)
	}
}

func setFormEvents(c *company.Company, bodies map[string]string) {
	form := c.GED.Form(purchaseForm)
	version := form.Current()
	version.Events = nil
	for event, body := range bodies {
		version.Events = append(version.Events, store.FormEvent{ID: event, Code: "function " + event + "(form, customHTML) {\n" + body + "\n}"})
	}
	form.Form.Versions[form.Version] = version
}

func TestFormEventsOnAMove(t *testing.T) {
	t.Parallel()
	events := map[string]string{
		"beforeProcessing": `form.setValue("valor", "lost");`,
		"displayFields":    `log.info("display " + form.getFormMode()); form.setValue("solicitante", "shown");`,
		"inputFields":      `form.setValue("Aprovado", form.getValue("aprovado").toUpperCase());`,
		"validateForm":     `log.info([form.getFormMode(), form.getValue("valor"), form.getChildrenIndexes("itens").length, getValue("WKNumState")].join(" "));`,
		"afterSaveNew":     `log.info("new");`,
		"afterProcessing":  `form.setValue("valor", "lost");`,
	}
	for _, test := range []struct {
		portal    bool
		log       []string
		requester string
	}{
		{false, []string{"NONE  0 5", "SIM"}, "Ana Conceição Souza"},
		{true, []string{"display MOD", "NONE 1.234,56 2 5", "SIM"}, "shown"},
	} {
		c, lines := logging()
		setFormEvents(c, events)
		request, err := save(c, `return hAPI.getCardValue("aprovado");`, workflow.Move{Card: map[string]string{"aprovado": "sim"}, Merge: true, Portal: test.portal})
		if err != nil {
			t.Fatal(err)
		}
		if card := c.GED.CardValues(request.CardID); !slices.Equal(*lines, test.log) || card["valor"] != "1.234,56" || card["solicitante"] != test.requester {
			t.Errorf("portal = %v: got %q and %v", test.portal, *lines, card)
		}
	}
}

func TestARefusalByAFormNamesItsLine(t *testing.T) {
	t.Parallel()
	c, _ := logging()
	setFormEvents(c, map[string]string{"validateForm": `throw "Informe o valor.";`})
	_, err := c.Engine().Start("compras", workflow.Move{User: store.AdminCode})
	failure, ok := errors.AsType[*script.Error](err)
	if !ok || err.Error() != workflow.FormRefused+"Informe o valor." || failure.Position != (script.Position{File: "Solicitação de compra/validateForm", Line: 2, Event: "validateForm"}) {
		t.Errorf("got %v, %#v", err, failure)
	}
}

func TestRenderingAForm(t *testing.T) {
	t.Parallel()
	c, _ := logging()
	setFormEvents(c, map[string]string{
		"displayFields": `form.setVisibleById("panel", false); form.setHideDeleteButton("itens", true);
			customHTML.append([form.isVisibleById("panel"), form.isHideDeleteButton("itens"), form.isHideAddButton()]).append(form.getDocumentId());`,
		"enableFields": `form.setEnabled("valor", false, true);`,
	})
	view, err := c.ScriptForm(purchaseForm).Render(script.Scope{User: store.AdminCode}, &script.Card{ID: 26, Values: map[string]string{}}, "VIEW")
	if err != nil || view.HTML != "false,true,false26" || !maps.Equal(view.Disabled, map[string]bool{"valor": true}) {
		t.Errorf("got %+v, %v", view, err)
	}
}

// BenchmarkFiveMoves is a test of a process: a fresh company, and five moves that each run a form's and a process's scripts.
func BenchmarkFiveMoves(b *testing.B) {
	library := strings.Repeat("function helper(a, b) { return a == b; }\n", 200)
	for b.Loop() {
		c, _ := logging()
		c.BPM.Processes["compras"].InUse().SetScript("library", library)
		for range 5 {
			body := where + `return DatasetFactory.getDataset("colleague", null, [where("login", "demo")], null).getValue(0, "mail") + new Date().getDate();`
			if _, err := save(c, body, workflow.Move{Card: map[string]string{"valor": "1"}, Merge: true, Portal: true}); err != nil {
				b.Fatal(err)
			}
		}
	}
}
