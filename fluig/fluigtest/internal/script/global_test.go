package script_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// demo returns the demo company on Monday, 4 May 2026, at 23:30 in Brazil.
func demo(hooks script.Hooks) *company.Company {
	now := func() time.Time { return time.Date(2026, time.May, 5, 2, 30, 0, 0, time.UTC) }
	c := company.New(company.Settings{Now: now, ScriptLimit: time.Minute, Hooks: hooks})
	c.Seed()
	return c
}

// evaluate runs a function body, which starts on line 2, and returns its result as text.
func evaluate(c *company.Company, body string) (string, *script.Error) {
	source := script.Source{File: "lib", Code: "function body() {\n" + body + "\n}\nfunction main() { return String(body()); }"}
	result, err := c.Scripts.NewRuntime(script.Scope{User: store.AdminCode}, source).Call("main")
	failure, _ := errors.AsType[*script.Error](err)
	return fmt.Sprint(result), failure
}

func expect(t *testing.T, c *company.Company, cases map[string]string) {
	t.Helper()
	for body, want := range cases {
		if got, err := evaluate(c, body); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", body, got, err, want)
		}
	}
}

const (
	where   = `function where(field, value) { return DatasetFactory.createConstraint(field, value, value, ConstraintType.MUST); } `
	invoke  = `var rest = fluigAPI.getAuthorizeClientService().invoke(JSON.stringify({serviceCode: "crm", endpoint: "/a", method: "post", params: {n: 1}, headers: {k: "v"}})); `
	connect = `var db = new javax.naming.InitialContext().lookup("java:/jdbc/Stock").getConnection(); `
	port    = `var service = ServiceManager.getService("Stock").getBean(), port = service.instantiate("x.StockService").getStock(); `
)

func TestGlobals(t *testing.T) {
	t.Parallel()
	expect(t, demo(script.Hooks{}), map[string]string{
		`return [getValue("WKUser") === "00001", getValue("WKCompany"), getValue("WKNumState"), getValue("other"), hAPI.getCardValue("x")];`:          "false,1,,,",
		`return [new Date().getDate(), new Date().getHours(), new java.text.SimpleDateFormat("dd HH:mm").format(new java.util.Date())];`:              "4,23,04 23:30",
		`var u = fluigAPI.getUserService().getCurrent(); return [u.getLogin(), u.fullName, u.getGroups().contains("Compras")];`:                       "demo,Administração Demo,true",
		`var m = new java.util.HashMap(); m.put("a", [1, getValue("WKUser")]); return JSONUtil.toJSON(m);`:                                            `{"a":[1,"00001"]}`,
		`var o = new org.json.JSONObject('{"a": [{"b": 2}]}'); return o.getJSONArray("a").getJSONObject(0).getInt("b") + o.put("c", "d").toString();`: `2{"a":[{"b":2}],"c":"d"}`,
		`return org.json.XML.toJSONObject("<a k='v'><b>1</b><b>x</b></a>");`:                                                                          `{"a":{"b":[1,"x"],"k":"v"}}`,
		`var w = new java.io.BufferedWriter(new java.io.FileWriter("/tmp/a")); w.write("x"); w.close();
		 return [new java.io.BufferedReader(new java.io.FileReader("/tmp/a")).readLine(), new java.io.File(".").exists()];`: "x,false",
		`var dto = docAPI.newDocumentDto(); dto.setParentDocumentId(27); dto.setDocumentDescription("Notas");` + where +
			`return DatasetFactory.getDataset("document", null, [where("documentPK.documentId", docAPI.createFolder(dto, null, null).getDocumentId())], null).getValue(0, "documentDescription");`: "Notas",
		`var filter = new java.util.HashMap(); filter.put("login", "ana.souza"); return getDatasetValues("colleague", filter).get(0).get("mail");`: "ana.souza@ipe.example",
		`var d = DatasetFactory.getDataset("ds_fornecedores", null, null, null);
		 return [d.rowsCount, d.getValue(0, "UF"), d.values[0][4], d.getValue(0, "none"), d.getColumnsName().length, d.getSubDataset("uf", "SP").rowsCount, d.length];`: "6,SP,150000.0,,5,2,",
		`switch (DatasetFactory.createConstraint("a", 1, null, ConstraintType.SHOULD).constraintType) { case ConstraintType.SHOULD: return "matched"; }`: "matched",
	})
}

func TestBuiltInDatasets(t *testing.T) {
	t.Parallel()
	cases := map[string]string{}
	for query, want := range map[string]string{
		`"workflowProcess", [where("workflowProcessPK.processInstanceId", 101), where("startDateProcess", "2026-03-02")], "startDateProcess"`:           "Mon Mar 02 09:00:00 BRT 2026",
		`"processAttachment", [where("processAttachmentPK.processInstanceId", 108), where("processAttachmentPK.attachmentSequence", 2)], "colleagueId"`: "00042",
		`"processTask", [where("processTaskPK.processInstanceId", 109), where("active", true)], "processTaskPK.colleagueId"`:                            "Pool:Group:Compras",
		`"processHistory", [where("processHistoryPK.processInstanceId", 109), where("active", true)], "stateSequence"`:                                  "5",
		`"processState", [where("processStatePK.processId", "compras"), where("processStatePK.sequence", 5)], "stateName"`:                              "Aprovar compra",
		`"processDefinition", [where("processDefinitionPK.processId", "compras")], "active"`:                                                            "true",
		`"ds_compras", [where("tablename", "itens"), where("metadata#id", 26), where("wdk_sequence_id", 2), where("userSecurityId", "x")], "produto"`:   "Caneta azul",
	} {
		cases[where+`var q = [`+query+`]; return DatasetFactory.getDataset(q[0], null, q[1], null).getValue(0, q[2]);`] = want
	}
	expect(t, demo(script.Hooks{}), cases)
}

func TestErrorsSayWhoseFaultTheyAre(t *testing.T) {
	t.Parallel()
	var seen []*script.Error
	c := demo(script.Hooks{
		Error:   func(e *script.Error) { seen = append(seen, e) },
		Dataset: func(script.DatasetCall) (*tabular.Result, error) { return nil, script.ErrNoStub },
		SOAP:    func(script.SOAPCall) (any, error) { return nil, script.ErrNoStub },
		SQL:     func(script.SQLCall) (script.SQLAnswer, error) { return script.SQLAnswer{}, script.ErrNoStub },
	})
	hidden := func(code string) string { return "try { " + code + " } catch (e) {} finally { return 1; }" }
	for _, test := range []struct {
		body string
		kind script.Kind
		says string
	}{
		{`throw "no";`, script.Thrown, "no"},
		{`throw new Error("no");`, script.Thrown, "Error: no"},
		{`hAPI.getValue("a");`, script.Crash, "getValue"},
		{`hAPI.getCardValue();`, script.Crash, "Can't find method hAPI.getCardValue()"},
		{`DatasetBuilder.newDataset().getValue(0, "a");`, script.Crash, "IndexOutOfBounds"},
		{`JSON.stringify({user: getValue("WKUser")});`, script.Crash, "toJSON"},
		{`var = 1;`, script.Syntax, ""},
		{hidden(`new java.util.zip.ZipFile("a");`), script.Unsupported, "java.util.zip.ZipFile"},
		{hidden(`java.time.LocalDate.now();`), script.Unsupported, "java.time.LocalDate.now"},
		{hidden(`fluigAPI.getSocialService();`), script.Unsupported, "fluigAPI.getSocialService"},
		{hidden(`return "" + fluigAPI.socialService;`), script.Unsupported, "fluigAPI.socialService"},
		{hidden(`new java.util.ArrayList().stream();`), script.Unsupported, "ArrayList.stream"},
		{hidden(`DatasetFactory.getDataset("colleague", ["shoeSize"], null, null);`), script.Unsupported, "shoeSize"},
		{`importPackage(java.util); new Stack();`, script.Unsupported, "Stack"},
		{hidden(`DatasetFactory.getDataset("ds_other", null, null, null);`), script.NoStub, "ds_other"},
		{hidden(invoke), script.NoStub, "POST crm /a"},
		{hidden(`new java.net.URL("https://shop.example/").openStream();`), script.NoStub, "GET https://shop.example/"},
		{hidden(port + `port.count();`), script.NoStub, "Stock.count"},
		{hidden(connect + `db.createStatement().execute("SELECT 1");`), script.NoStub, "jdbc/Stock"},
		{hidden(strings.Replace(connect, "Stock", "AppDS", 1) + `db.createStatement().execute("SELECT * FROM ML001021");`), script.NoStub, "jdbc/AppDS"},
		{hidden(`"ab".repeat(1e9);`), script.Limit, "memory"},
		{hidden(`new Array(2e9).join("a");`), script.Limit, "memory"},
	} {
		seen = nil
		_, err := evaluate(c, test.body)
		if err == nil || err.Kind != test.kind || !strings.Contains(err.Message, test.says) || err.Position != (script.Position{File: "lib", Line: 2, Event: "main"}) ||
			(err.Call != nil) != (test.kind == script.NoStub) || len(seen) != 1 {
			t.Errorf("%s\ngave %#v, and the hook saw %d", test.body, err, len(seen))
		}
	}
}

func TestAFatalErrorLeavesEveryCaller(t *testing.T) {
	t.Parallel()
	c := demo(script.Hooks{})
	c.Datasets.Custom["ds_inner"] = &store.CustomDataset{Source: "function createDataset() {\n\nnew java.awt.Frame(); }"}
	_, err := evaluate(c, `try { DatasetFactory.getDataset("ds_inner", null, null, null); } catch (e) {}`)
	if err == nil || err.Kind != script.Unsupported || err.Position != (script.Position{File: "ds_inner", Line: 3, Event: "createDataset"}) {
		t.Errorf("got %#v", err)
	}
}

// It is not parallel, as the limit looks at the memory of the whole process.
func TestMemoryIsBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills half a gigabyte")
	}
	_, err := evaluate(demo(script.Hooks{}), `var all = [], s = "x".repeat(1e6); while (true) all.push(s + all.length);`)
	if err == nil || err.Kind != script.Limit || !strings.Contains(err.Message, "memory") {
		t.Errorf("got %#v", err)
	}
}

func TestHooksAnswerAndRecord(t *testing.T) {
	t.Parallel()
	var calls []any
	c := demo(script.Hooks{
		Dataset: func(call script.DatasetCall) (*tabular.Result, error) {
			calls = append(calls, call)
			return &tabular.Result{Columns: []string{"days"}, Rows: [][]any{{"30"}}}, nil
		},
		REST: func(call script.RESTCall) (script.RESTAnswer, error) {
			calls = append(calls, call)
			return script.RESTAnswer{Status: 201, Body: "made"}, nil
		},
		SOAP: func(call script.SOAPCall) (any, error) {
			switch calls = append(calls, call); call.Operation {
			case "fail":
				return nil, errors.New("down")
			case "guess":
				return script.Anything{}, nil
			}
			return map[string]any{"item": []any{map[string]any{"CODE": "7"}}}, nil
		},
		SQL: func(call script.SQLCall) (script.SQLAnswer, error) {
			calls = append(calls, call)
			return script.SQLAnswer{Result: tabular.Result{Columns: []string{"N"}, Rows: [][]any{{4}}}}, nil
		},
		Mail: func(mail script.Mail) { calls = append(calls, mail) },
		Log:  func(line script.LogLine) { calls = append(calls, line) },
	})
	for _, test := range []struct {
		body, want string
		call       any
	}{
		{`return DatasetFactory.getDataset("ds_balance", ["days"], null, null).getValue(0, "days").length();`, "2",
			script.DatasetCall{ID: "ds_balance", Query: tabular.Query{User: store.AdminCode, Fields: []string{"days"}}}},
		{invoke + `return rest.getResult() + rest.getHttpStatusResult();`, "made201",
			script.RESTCall{Service: "crm", Method: "POST", Endpoint: "/a", Headers: map[string]string{"k": "v"}, Body: `{"n":1}`}},
		{`var h = new java.net.URL("https://shop.example/").openConnection(); new java.io.DataOutputStream(h.getOutputStream()).writeBytes("q");
		  return h.getResponseCode() + new java.io.BufferedReader(new java.io.InputStreamReader(h.getInputStream())).readLine();`, "201made",
			script.RESTCall{Method: "POST", Endpoint: "https://shop.example/", Headers: map[string]string{}, Body: "q"}},
		{port + `var order = service.instantiate("x.ObjectFactory").createOrder(); order.setCode("7"); order.getLines().add("a");
		  return port.getOrder(order, 2).getItem().get(0).getCODE();`, "7",
			script.SOAPCall{Service: "Stock", Operation: "getOrder", Args: []any{map[string]any{"code": "7", "lines": []any{"a"}}, 2.0}}},
		{port + `try { port.fail(); } catch (e) { return e.message; }`, "java.lang.Exception: down", script.SOAPCall{Service: "Stock", Operation: "fail", Args: []any{}}},
		{port + `var a = port.guess().getA(); return [a.getItem().size(), a.toArray().length, a.trim() == ""];`, "0,0,true", script.SOAPCall{Service: "Stock", Operation: "guess", Args: []any{}}},
		{connect + `var s = db.prepareStatement("SELECT ?"); s.setString(1, 5); var rows = s.executeQuery(); rows.next(); return rows.getInt("n") + 1;`, "5",
			script.SQLCall{Datasource: "jdbc/Stock", SQL: "SELECT ?", Args: []any{"5"}}},
		{`var p = new java.util.HashMap(); p.put("subject", "Hi"); notifier.notify("00001", "tpl", p, ["00042"], "text/html");`, "undefined",
			script.Mail{From: "00001", To: []string{"00042"}, Subject: "Hi", Template: "tpl", Params: map[string]string{"subject": "Hi"}}},
		{`var mail = javax.mail.internet, m = mail.MimeMessage(null), parts = new mail.MimeMultipart(), part = new mail.MimeBodyPart();
		  part.setText("Hi"); parts.addBodyPart(part); m.setContent(parts);
		  m.setRecipients(javax.mail.Message.RecipientType.TO, [new mail.InternetAddress("a@ipe.example")]); javax.mail.Transport.send(m);`, "undefined",
			script.Mail{To: []string{"a@ipe.example"}, Body: "Hi"}},
		{"\nlog.dir({a: 1});", "undefined", script.LogLine{Level: "DIR", Text: `{"a":1}`, Position: script.Position{File: "lib", Line: 3, Event: "main"}}},
	} {
		calls = nil
		if got, err := evaluate(c, test.body); err != nil || got != test.want || !reflect.DeepEqual(calls, []any{test.call}) {
			t.Errorf("%s\ngave %s, %v\nwith %#v", test.body, got, err, calls)
		}
	}
}
