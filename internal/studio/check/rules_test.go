package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

const orderPage = `<form name="f">
<input name="total"><select name="Status"></select><textarea name="note"/><input id="onlyId">
<!-- <input name="retired"> -->
<table tablename="items" id="grid"><tr><td><input name="price"></td></tr></table>
</form>`

// orderProcess is start 1, task 2, gateway 3 and end 4. The gateway can send a request back to 2.
func orderProcess() *processxml.Definition {
	return &processxml.Definition{
		ID: "order",
		States: []processxml.State{
			{Sequence: 1, Kind: processxml.KindStart, BPMNType: "START_EVENT_NORMAL"},
			{Sequence: 2, Kind: processxml.KindTask, BPMNType: "TASK_NORMAL"},
			{Sequence: 3, Kind: processxml.KindGateway, BPMNType: "GATEWAY_EXCLUSIVE"},
			{Sequence: 4, Kind: processxml.KindEnd, BPMNType: "END_EVENT_NORMAL"},
		},
		Links: []processxml.Link{{From: 1, To: 2}, {From: 2, To: 3}, {From: 3, To: 4}, {From: 3, To: 2}},
		Conditions: []processxml.Condition{
			{Gateway: 3, Order: 1, To: 4, Expression: `hAPI.getCardValue("total") > 100`}, {Gateway: 3, Order: 2, To: 2, Expression: "true"},
		},
	}
}

// project is a form, a process that uses it, and a dataset.
type project struct{ form, process, dataset *Artifact }

func newProject() project {
	return project{
		form:    &Artifact{Kind: Form, ID: "ds_order", Main: "order.html", Files: []Source{{Name: "order.html", File: "order.html", Text: orderPage}}},
		process: &Artifact{Kind: Process, ID: "order", Form: "ds_order", Definition: orderProcess(), Diagram: Source{File: "order.xml"}},
		dataset: &Artifact{Kind: Dataset, ID: "ds_Stock"},
	}
}

func (p project) check(rule string) []Finding {
	all := NewIndex([]*Artifact{p.form, p.process, p.dataset}).Check(ES5)
	return slices.DeleteFunc(Sorted(Levels{Strict: true}.Apply(all)), func(f Finding) bool { return f.Rule != rule })
}

// scriptCases holds, for each rule, scripts in which a line ends in "// error" or "// warning" if a strict check
// must report it so. Every other line is a look-alike. A key is KIND/NAME, and the scripts of a case share a project.
var scriptCases = map[string][]map[string]string{
	"syntax": {
		{"form/validateForm": "a;\nvar b = ; // error", "dataset/a": "for each (var x in <a><b/></a>.*) try { x.@id } catch (e if e.a) {}"},
	},
	"dialect": {{"dataset/a": `const a = 1; // warning
		for (let i = 0;;) {} // warning
		var [b] = c; // warning
		f(x => x); // error
		for (var d of e) {} // error
		class A {} // error
		for each (var d in e) o.const = "let x = () => 1";`}},
	"character": {{"dataset/a": "a = 'ação – “€”';\n// → // warning\nb = '😀→'; // error\nc = '\x01'; // error\nd = '\uFFFD'; // warning\ne = 'Ã\u0083'; // warning"}},
	"garbled-text": {
		{"dataset/a": "a = 'NÃO, “IRMÃ”, SÃO, Âmbito';\nb = b.replace('Ã§', 'ç');\n/* Ã© */ f(); // Ã©\nc = 'SeÃ§Ã£o'; // warning\nd = 'aÃ§Ã£o';"},
	},
	"truncated-text": {{"dataset/a": "a = 'cortado: …';\n[… cortado: 5 of 9 characters] // error"}},
	"password-literal": {{"dataset/a": `var senha = "hunter2"; // warning
		o = {"client_secret": "hunter2"}; // warning
		auth.setPassword("hunter2"); // warning
		o["pwd"] = "hunter2"; // warning
		var password = "", passwordField = "x", pass = read(), secret = "@@SECRET@@"; checkPassword("x"); f()[0] = "x";`}},
	"field-missing": {
		{"form/validateForm": `function validateForm(f) {
			f.getValue("totl"); // warning
			f.setValue("cost___" + i, 1); // warning
			f.getValue("onlyId"); // warning
			f.getValue("STATUS"); f.getValue("note"); f.getValue("price___" + i); f.getValue("price___2"); f.getValue("_total");
			f.getValue("documentid"); f.getValue("line" + i); f.getValue(name); f.setEnabled("button", false); other.getValue("x");
		}
		function unused(form) { form.getValue("gone"); }`,
			"process/beforeTaskSave": "function beforeTaskSave() { helper(); }",
			"process/library": `var FIELD = "retired";
			function helper() { hAPI.getCardValue("total");
				hAPI.setCardValue(FIELD, 1); // warning
			}`},
		{"form/validateForm": `function validateForm(form) { form.getValue("a"); form.getValue("b"); form.getValue("c"); form.getValue("d"); }`},
	},
	"table-missing": {{"form/validateForm": `function validateForm(form) {
		form.getChildrenIndexes("grid"); // warning
		form.getChildrenIndexes("items"); form.getChildrenIndexes(table);
	}`}},
	"state-missing": {{"process/beforeTaskSave": `var STATE = {GONE: 9, TASK: 2}, MOVED = {X: 9}; MOVED.X = 2;
		function beforeTaskSave(user, next) { var now = parseInt(getValue("WKNumState"));
			if (next == 7) {} // warning
			if (STATE.GONE != now) {} // warning
			switch (now) { case 2: case 0:
				case "8": } // warning
			if (now == STATE.TASK || now == MOVED.X || user == 7 || now > 7 || getValue("WKNumProces") == 7) {}
			var mixed = now; mixed = other(); if (mixed == 7) {}
		}`,
		"form/displayFields": `function displayFields() { if (getValue("WKNumState") == 2) {}
			if (getValue("WKNumState") == 5) {} // warning
		}`}},
	"undefined-function": {
		{"form/validateForm": `function validateForm(form) { shared(); parseInt("1"); getDatasetValues("a"); assigned(); inner();
			if (typeof optional == "function") optional();
			shard(); // error
			onlyInProcess(); // error
			function inner() {} function unusedInner() { missing(); }
		}
		function unused() { missing(); }`,
			"form/library": "function shared() {} assigned = function () {};", "process/library": "function onlyInProcess() {}"},
		{"dataset/a": "importPackage(java.util); function createDataset() { Imported(); }"},
		{"dataset/a": "/*$$ partials/built.js $$*/ function createDataset() { built(); }"},
		{"form/validateForm": "function validateForm() { inBroken(); }", "form/library": "function inBroken( {"},
	},
	"dataset-case": {{"form/validateForm": `DatasetFactory.getDataset("DS_STOCK"); // warning
		DatasetFactory.getDataset("ds_Stock"); DatasetFactory.getDataset("ds_elsewhere");`}},
	"unknown-member": {{"process/beforeTaskSave": `function beforeTaskSave() { hAPI.getCardValue("total");
		hAPI.getValue("total"); // error
		(function (hAPI, form) { hAPI.mine(); form.mine(); })();
	}`, "form/displayFields": `function displayFields(f) { f.setHideAddButton(true); var form = {}; form.mine();
		f.setEnable("total", true); // error
	}`}},
	"unknown-key": {{"process/beforeTaskSave": `function beforeTaskSave() { getValue("WKUser"); getValue("takeTask"); getValue(key); ds.getValue("x");
		getValue("WKNumProcess"); // warning
		getValue("total"); // warning
	}`, "dataset/a": `function getValue(key) {} getValue("mine");`}},
	"wrong-context": {{"process/beforeTaskSave": `function beforeTaskSave() { hAPI.getCardValue("total"); own({});
		form.getValue("total"); // error
	} function own(form) { form.getValue("a"); }`, "form/validateForm": `function validateForm(form) { form.getValue("total");
		hAPI.getCardValue("total"); // warning
	} function unused() { hAPI.getCardValue("total"); }`, "dataset/a": `if (typeof hAPI != "undefined") hAPI.getCardValue("a");`}},
	"event-name": {{
		"form/validateform": "a(); // warning", "form/displayField": "a(); // warning", "process/serviceTask5": "a(); // warning",
		"form/library": "a();", "form/inputFields": "a();", "form/inputFields2": "a();", "process/servicetask6": "a();",
	}},
	"event-no-function": {{
		"form/validateForm": "function validadeForm() {} // warning", "process/servicetask5": "function servicetask6() {} // warning",
		"form/displayFields": "// function displayFields() {}", "form/inputFields": "function a() {}", "form/library": "function inputFields() {}",
	}},
	"entry-point": {{"dataset/a": "function createDataSet() {} // warning"}, {"dataset/a": "function onSync() {}"}},
	"values-column": {{"dataset/a": `var ds = DatasetFactory.getDataset("a"), row = ds.values[0];
		ds.values[0].NAME; // error
		row["NAME"]; // error
		ds.values[0][1]; ds.values[0][i]; ds.values[0].length; ds.values.length; row.join(); JSON.parse(text).values[0].NAME;`}},
	"java-strict-equal": {{"process/beforeTaskSave": `function beforeTaskSave(user, next) { var status = hAPI.getCardValue("status");
		status === "a"; // error
		2 !== getValue("WKNumState"); // error
		status.trim() === ""; // error
		switch (status) { case "a": } // error
		status == "a"; status === null; status === undefined; String(status) === "a"; status + "" === "a"; next === 2; status.substr(1) === "a";
		switch (parseInt(getValue("WKNumState"))) { case 2: }
		var mixed = status; mixed = String(mixed); mixed === "a";
	}`}},
	"new-exception": {
		{"dataset/a": "throw new Exception('a'); // warning\nthrow new java.lang.Exception('a');"},
		{"dataset/a": "importPackage(java.lang); throw new Exception('a');"}, {"dataset/a": "function Exception() {} throw new Exception('a');"},
	},
	"complete-task": {{"form/validateForm": `function validateForm() { var done = getValue("WKCompletTask");
		if (done) {} // warning
		a = b && !getValue("WKCompletTask") ? 1 : 2; // warning
		if (done == "true" || done.equals("true")) {}
		if (done && done == "true") {}
		if (a) use(done);
	}`}},
	"const-repeated": {{"dataset/a": `function f() { if (a) { const x = 1; }
		else { const x = 2; } // error
		{ let y = 1; } { let y = 2; }
	} function g() { const x = 3; }`}},
	"const-in-loop": {{"dataset/a": `while (a) { const b = a; } // warning
		while (a) { let c = a; const d = 1; f(function () { const e = a; }); }`}},
	"sql-concat": {{"dataset/a": `function createDataset(fields, constraints) { var id = constraints[0].initialValue, sql = "select 1";
		sql += " where id = " + id;
		st.executeQuery(sql); // warning
		st.executeQuery(fields[0]); // error
		st.executeQuery("select " + parseInt(id)); c.prepareStatement("select ?").setString(1, id); client.execute(id);
	}`}},
	"jdbc-close": {{"dataset/a": `function createDataset() { never(); late(); safe(); swallowed(); given(); returned(); }
		function never() { var c = ds.getConnection(); c.createStatement(); } // error
		function late() { try { var c = ds.getConnection(); c.close(); } catch (e) {} } // warning
		function safe() { var c = null; try { c = ds.getConnection(); } finally { if (c != null) c.close(); } }
		function swallowed() { try { var c = ds.getConnection(); } catch (e) { log.error(e); } c.close(); }
		function given() { var c = ds.getConnection(); release(c); }
		function returned() { var c = ds.getConnection(); return c; }`}},
	"invalid-id": {{"process/" + strings.Repeat("a", 51): "a(); // error", "process/" + strings.Repeat("é", 50): "a();"}},
}

func TestScriptRules(t *testing.T) {
	for rule, cases := range scriptCases {
		for _, scripts := range cases {
			p, want := newProject(), []string{}
			for key, text := range scripts {
				kind, name, _ := strings.Cut(key, "/")
				a := map[string]*Artifact{"form": p.form, "process": p.process, "dataset": p.dataset}[kind]
				a.Scripts = append(a.Scripts, Source{Name: name, File: key, Text: text})
				for i, line := range strings.Split(text, "\n") {
					if level := line[strings.LastIndex(line, " ")+1:]; level == "error" || level == "warning" {
						want = append(want, fmt.Sprintf("%s:%d %s", key, i+1, level))
					}
				}
			}
			got := []string{}
			for _, f := range p.check(rule) {
				got = append(got, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Severity))
			}
			slices.Sort(got)
			if slices.Sort(want); !slices.Equal(got, want) {
				t.Errorf("%s:\ngot  %v\nwant %v", rule, got, want)
			}
		}
	}
}

type projectCase struct {
	change func(p project, d *processxml.Definition)
	want   string // the severity and the start of the message, or "" for a look-alike
}

func addState(d *processxml.Definition, s processxml.State, links ...processxml.Link) {
	s.Sequence = 5
	d.States, d.Links = append(d.States, s), append(d.Links, links...)
}

var (
	task       = processxml.State{Kind: processxml.KindTask, BPMNType: "TASK_NORMAL"}
	errorEvent = processxml.State{Kind: processxml.KindEvent, BPMNType: "INTERMEDIATE_EVENT_ERROR", AttachedTo: 2}
	deferred   = processxml.State{Sequence: 2, Kind: processxml.KindService, BPMNType: "TASK_SERVICE", Deferred: true}
)

type definition = processxml.Definition

var projectCases = map[string][]projectCase{
	"no-start": {{func(_ project, d *definition) { d.States = d.States[1:] }, "error process order has no start"}},
	"no-end": {
		{func(_ project, d *definition) { d.States = d.States[:3] }, "error process order has no end"},
		{func(_ project, d *definition) { d.States[3].Kind, d.States[3].BPMNType = processxml.KindTask, "" }, ""},
	},
	"dead-end": {
		{func(_ project, d *definition) { addState(d, task, processxml.Link{From: 2, To: 5}) }, "error state 5: no link leaves"},
		{func(_ project, d *definition) { addState(d, task, processxml.Link{From: 2, To: 5, CanReturn: true}) }, ""},
		{func(_ project, d *definition) { addState(d, task) }, ""},
	},
	"unreachable": {
		{func(_ project, d *definition) { addState(d, task, processxml.Link{From: 5, To: 4}) }, "warning state 5: no path"},
		{func(_ project, d *definition) { addState(d, task, processxml.Link{From: 5, To: 2, CanReturn: true}) }, ""},
		{func(_ project, d *definition) { addState(d, errorEvent, processxml.Link{From: 5, To: 4}) }, ""},
		{func(_ project, d *definition) { d.States = d.States[1:] }, ""},
	},
	"gateway-no-conditions": {
		{func(_ project, d *definition) { d.Conditions = nil }, "error state 3: the gateway has no"},
		{func(_ project, d *definition) { d.Conditions, d.States[2].BPMNType = nil, "GATEWAY_PARALLEL" }, ""},
	},
	"condition-syntax": {
		{func(_ project, d *definition) { d.Conditions[0].Expression = "parseFloat((x) > 100" }, `error state 3, condition 1: "parseFloat`},
		{func(_ project, d *definition) { d.Conditions[0].Expression, d.Conditions[1].Expression = "true", "(" }, "warning state 3, condition 2"},
		{func(_ project, d *definition) { d.Conditions[0].Expression = "a == 1; // b" }, ""},
	},
	"broken-link": {
		{func(_ project, d *definition) { d.Conditions[0].To = 99 }, "error state 3, condition 1: it leads to state 99"},
		{func(_ project, d *definition) { d.Conditions[0].To = 0 }, "error state 3, condition 1: its target"},
		{func(_ project, d *definition) { d.Conditions[0].To, d.Conditions[0].Expression = 0, "" }, "warning state 3, condition 1"},
		{func(_ project, d *definition) {
			d.Links = append(d.Links, processxml.Link{Sequence: 7, From: 2, To: 99})
		}, "error state 2: link 7"},
		{func(_ project, d *definition) { d.Links = append(d.Links, processxml.Link{To: 4}) }, ""},
	},
	"no-error-event": {
		{func(_ project, d *definition) { d.States[1] = deferred }, "error state 2: a deferred"},
		{func(_ project, d *definition) { d.States[1] = deferred; addState(d, errorEvent) }, ""},
	},
	"empty-assignment": {
		{func(_ project, d *definition) { d.States[1].Assignment.Mechanism = "Pool Grupo" }, "error state 2: it is assigned"},
		{func(_ project, d *definition) { d.States[1].Assignment.Mechanism = "mec_custom" }, ""},
	},
	"invalid-id": {{func(p project, _ *definition) { p.process.ID = strings.Repeat("a", 51) }, "error the process id has 51"}},
	"undefined-function": {
		{func(_ project, d *definition) { d.Conditions[0].Expression = "isLarge()" }, "error state 3, condition 1: no script"},
		{func(p project, d *definition) {
			d.Conditions[0].Expression, p.process.Scripts = "isLarge()", []Source{{Name: "library", Text: "function isLarge() {}"}}
		}, ""},
	},
	"condition-field-missing": {
		{func(_ project, d *definition) { d.Conditions[0].Expression = `hAPI.getCardValue("totl") > 1` },
			`warning state 3, condition 1: form ds_order has no field "totl", so the condition gets no value; did you mean total?`},
		{func(_ project, d *definition) { d.Conditions[0].Rules = []processxml.Rule{{Field: "gone"}} }, "warning state 3, condition 1"},
		{func(_ project, d *definition) { d.States[1].Assignment.FormField = "owner" }, "warning state 2"},
		{func(_ project, d *definition) {
			d.Conditions[0].Rules = []processxml.Rule{{Field: "a"}, {Field: "b"}, {Field: "c"}, {Field: "d"}}
		}, "warning form ds_order lacks most fields"},
		{func(_ project, d *definition) { d.Conditions[0].Expression = `hAPI.getCardValue("TOTAL") > 1` }, ""},
		{func(p project, d *definition) {
			d.States[1].Assignment.FormField, p.process.Form = "owner", "elsewhere"
		}, ""},
		{func(p project, d *definition) {
			d.States[1].Assignment.FormField, p.form.Files[0].Text = "owner", orderPage+`<input v-model="owner">`
		}, ""},
	},
	"duplicate-field": {
		{func(p project, _ *definition) { p.form.Files[0].Text += `<input name="price">` }, `warning the field "price" is also on line 4`},
		{func(p project, _ *definition) {
			p.form.Files[0].Text += strings.Repeat(`<input type="radio" name="r"><button name="b"></button><!-- <input name="total"> -->`, 2)
			p.form.Files = append(p.form.Files, Source{Name: "copy.html", Text: orderPage})
		}, ""},
	},
}

func TestProjectRules(t *testing.T) {
	if got := NewIndex([]*Artifact{newProject().form, newProject().process}).Check(ES5); len(got) > 0 {
		t.Fatalf("the sound project has %v", got)
	}
	for rule, cases := range projectCases {
		for i, c := range cases {
			p := newProject()
			c.change(p, p.process.Definition)
			got := p.check(rule)
			if c.want == "" && len(got) > 0 || c.want != "" && (len(got) != 1 || !strings.HasPrefix(string(got[0].Severity)+" "+got[0].Message, c.want)) {
				t.Errorf("%s, case %d: got %v, want %q", rule, i, got, c.want)
			}
		}
	}
}

func TestEveryRuleIsDeclaredAndTested(t *testing.T) {
	for _, r := range rules {
		if r.Finds == "" || r.Why == "" || r.Fix == "" || r.Strict && r.Level != Warning || findRule(r.Name) != r {
			t.Errorf("%s is not declared in full, or twice", r.Name)
		}
		if r.run != nil && scriptCases[r.Name] == nil && projectCases[r.Name] == nil {
			t.Errorf("%s has no test case", r.Name)
		}
	}
}

func TestFluig2(t *testing.T) {
	for source, want := range map[string]Severity{
		"let a = 1": "", "const a = 1": "", "f(x => x)": "", "a = `x${ {a: `y`}.a }`": "", "for (var a of b) {}": "", "var {a} = b": "",
		"function f(...a) {}": "", "a = {b}": "", "function* f() {}": "",
		"class A {}": Error, "async function f() {}": Error, "f(async () => 1)": Error, "function f(a = 1) {}": Error,
		"f(...a)": Error, "a = [...b]": Error, "a = {[b]: 1}": Error,
		"a = {b() {}}": Warning, "a?.b": Warning, "a?.(b)": Warning, "a ?? b": Warning, "a ** 2": Warning, "a ||= 2": Warning,
		"try {} catch {}": Warning, "a = 0b1": Warning, "f(a,)": Warning,
	} {
		var got Severity
		for _, f := range Script(Form, "library", "a.js", source, DialectOf("2.0.0")) {
			got = f.Severity
		}
		if old := Script(Form, "library", "a.js", source, DialectOf("1.8.2")); got != want || len(old) == 0 {
			t.Errorf("%s: got %q on 2.0, want %q; on 1.8 got %v", source, got, want, old)
		}
	}
}
