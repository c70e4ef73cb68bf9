package projecttest_test

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

const (
	engine  = "testdata/engine"
	example = "../../../examples/project"
)

type copied struct {
	*sandbox.Dir
	t *testing.T
}

func copyOf(t *testing.T, project string) copied {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.NoError(t, err)
	testkit.NoError(t, os.CopyFS(dir, os.DirFS(project)))
	files, err := sandbox.New(dir, dir)
	testkit.NoError(t, err)
	return copied{files, t}
}

func (c copied) write(name, text string) copied {
	testkit.NoError(c.t, c.WriteFile(name, []byte(text)))
	return c
}

func (c copied) edit(name, old, now string) copied {
	data, err := c.ReadFile(name)
	if err != nil || !strings.Contains(string(data), old) {
		c.t.Fatalf("%s has no %q: %v", name, old, err)
	}
	return c.write(name, strings.Replace(string(data), old, now, 1))
}

func (c copied) run(opts projecttest.Options) *projecttest.Report {
	c.t.Helper()
	report, err := projecttest.Run(c.t.Context(), c.Dir, opts)
	testkit.NoError(c.t, err)
	return report
}

func wantText(t *testing.T, report *projecttest.Report, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if text := report.Prose("text"); !strings.Contains(text, phrase) {
			t.Errorf("the report lacks %q:\n%s", phrase, text)
		}
	}
}

func TestTheEngine(t *testing.T) {
	t.Parallel()
	if report := copyOf(t, engine).run(projecttest.Options{}); !report.OK() || report.Passed < 25 {
		t.Error(report.Prose("text"))
	}
}

func TestTheExampleTakesEveryLink(t *testing.T) {
	t.Parallel()
	project := copyOf(t, example)
	report := project.run(projecttest.Options{Coverage: true})
	picture, _ := project.ReadFile("coverage/vacation.svg")
	if p := report.Processes[0]; !report.OK() || p.LinksTaken != p.Links || p.Links == 0 || !strings.Contains(string(picture), "Not taken") {
		t.Error(report.Prose("text"))
	}
}

func TestPlantedBugsFailTheExample(t *testing.T) {
	t.Parallel()
	const entry = "workflow/scripts/Vacation request.beforeStateEntry.js"
	for _, bug := range [][4]string{
		{"forms/Vacation request/events/validateForm.js", `String(form.getValue("employee"))`, `form.getValue("employee")`, "got:      no throw"},
		{entry, "RECORD = 3", "RECORD = 2", `got:      "approved"`},
		{entry, "setCardValue", "setValue", entry + ":4, in beforeStateEntry"},
		{"mechanisms/mec_hr.js", "return users", "return", "Nenhum usuário pode receber"},
		{"datasets/hr/ds_leave_types.js", `"30"`, `"3"`, `"maxDays":"3"`},
	} {
		report := copyOf(t, example).edit(bug[0], bug[1], bug[2]).run(projecttest.Options{})
		if wantText(t, report, bug[3]); report.OK() {
			t.Errorf("%s passed", bug[2])
		}
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	t.Parallel()
	cases := map[string]string{
		`expect(start("events").states()).toEqual([9])`:                                   "expected: [9]\n     got:      [2]\n     request 1 of events (open): 1 Ask -> 2 Review\n     log: INFO beforeStateEntry",
		`expect(function () { start("jobs", {to: 2}); }).toThrow()`:                       `stub.rest("ERP", {status: 200, body: {}});`,
		`try { dataset("ds_price"); } catch (e) {}`:                                       `stub.sql("SELECT price FROM prices", [{column: "value"}]);`,
		`start("jobs", {to: 7}); clock.advance("1h")`:                                     `stub.dataset("ds_payments", `,
		`expect(function () { start("events", {fields: {itme: 1}}); }).toThrow()`:         `has no field "itme"; did you mean "item"?`,
		`start("events", {feilds: {}})`:                                                   `unknown field "feilds"`,
		`start("evnts")`:                                                                  `did you mean "events"?`,
		`start("jobs")`:                                                                   "choose one with {to: ...}: 2 Send, 5 Now",
		`expect(function () { request.move(); }).toThrow()`:                               "ReferenceError: request is not defined",
		`expect(function () { script("events").call("seen"); null.x; }).toThrow()`:        "TypeError",
		`expect(function () { script("ds_odd").call("createDataset"); }).toThrow()`:       "UNSUPPORTED tests/t.test.js",
		`stub.rest("ERP", function () { expect(1).toBe(2); }); start("jobs", {to: 2})`:    "in a stub, expected 2 and got 1",
		`return Promise.resolve()`:                                                        "cannot be async",
		`start("events"); clock.set("2020-01-01")`:                                        "cannot go back",
		`expect(start("people", {to: 11}).move({as: "bia"}).status()).toBe("<finished>")`: "is with ana, not with bia",
	}
	project := copyOf(t, engine).write("datasets/ds_odd.js", "function createDataset() { new java.util.zip.CRC32(); }")
	for body, want := range cases {
		report := project.write("tests/t.test.js", "\ufefftest('t', function () {\r\n"+body+"\r\n});").run(projecttest.Options{Paths: []string{"tests/t.test.js"}})
		wantText(t, report, want)
		var junit struct {
			Failures []string `xml:"testsuite>testcase>failure"`
		}
		if err := xml.Unmarshal([]byte(report.Prose("junit")), &junit); err != nil || report.Failed != 1 || len(junit.Failures) != 1 {
			t.Errorf("%s: %d failed, and JUnit has %v, %v", body, report.Failed, junit, err)
		}
	}
	for source, want := range map[string]string{"test('a', function () {": "SyntaxError", "var a;": "has no test", "start('events');": "inside test"} {
		wantText(t, project.write("tests/t.test.js", source).run(projecttest.Options{Paths: []string{"tests/t.test.js"}}), want, "1 failed")
	}
	_, err := projecttest.Run(t.Context(), project.Dir, projecttest.Options{Paths: []string{"tests/people.test.js"}, Match: "nothing"})
	testkit.WantError(t, err, fluig.ErrNotFound, "no test's name matches")
}

func TestExploredPathsPassAsTests(t *testing.T) {
	t.Parallel()
	project := copyOf(t, engine)
	report := project.run(projecttest.Options{Explore: true, Write: true, Match: "events|jobs|child"})
	for _, p := range report.Processes {
		if p.LinksTaken != p.Links {
			t.Errorf("%s: not taken: %v", p.ID, p.NotTaken)
		}
	}
	wantText(t, report, `no condition holds in the gateway 3 Approved?; with answer = ""`, "errors: 1")
	written := project.run(projecttest.Options{Paths: report.Files, Coverage: true})
	if wantText(t, written, "process jobs: 11 of 11 states"); !written.OK() {
		t.Error(written.Prose("text"))
	}
	if again := project.run(projecttest.Options{Explore: true, Write: true, Match: "child"}); len(again.Files) > 0 || len(again.Warnings) != 1 {
		t.Errorf("a second run gave %+v", again)
	}
}

func TestExploreTellsCrashesFromThrows(t *testing.T) {
	t.Parallel()
	report := copyOf(t, engine).
		write("workflow/diagrams/broken.process.yaml", "id: broken\nsteps: [").
		edit("workflow/diagrams/child.process.yaml", "{user: ana}", "{field: boss}").
		edit("workflow/scripts/events.beforeTaskSave.js", `	seen("beforeTaskSave");`, `var total = hAPI.getCardValue("total");
			if (total != "42") throw "Only 42.";
			if (hAPI.getCardValue("answer") == "no") tellRequester();`).
		run(projecttest.Options{Explore: true, Match: "events|broken|child"})
	wantText(t, report, "process broken: 0 of 0", "nobody can take 2 Check, which is assigned by Campo Formulário boss", "no condition holds in the gateway 3 Approved?",
		"error: workflow/scripts/events.beforeTaskSave.js:12: ReferenceError: tellRequester is not defined, in beforeTaskSave")
	if text := fmt.Sprint(report.Processes[2].Errors); strings.Contains(text, "Only 42") {
		t.Error(text)
	}
}
