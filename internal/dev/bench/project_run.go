package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

func init() { register("test", testBench) }

// testBench runs 1,000 tests in ten files. Each starts a request and moves it five times, through form events, scripts and gateways.
func testBench(h *harness) error {
	diagram := "id: p\nname: P\nform: ds_p\nsteps:\n  start: {start: Start, next: task0}\n"
	for i := range 5 {
		diagram += fmt.Sprintf("  task%d: {task: Approve, assign: {poolGroup: buyers}, next: gateway%[1]d}\n  gateway%[1]d:\n    gateway: Approved?\n    when:\n", i)
		diagram += fmt.Sprintf("      - {if: 'hAPI.getCardValue(\"f%d\") == \"yes\"', next: task%d}\n      - {next: task%[1]d}\n", i, i+1)
	}
	var page strings.Builder
	for i := range 30 {
		fmt.Fprintf(&page, `<input name="f%d">`, i)
	}
	files := map[string]string{
		"fluig.toml":                           "[forms.p]\ndataset = 'ds_p'\n",
		"forms/p/p.html":                       "<form>" + page.String() + "</form>",
		"forms/p/events/displayFields.js":      `function displayFields(form) { form.setValue("f20", getValue("WKUser")); }`,
		"forms/p/events/validateForm.js":       `function validateForm(form) { if (form.getValue("f10") == "") throw "required"; }`,
		"workflow/diagrams/p.process.yaml":     diagram + "  task5: {end: Done}\n",
		"workflow/scripts/p.beforeTaskSave.js": `function beforeTaskSave() { hAPI.setCardValue("f21", DatasetFactory.getDataset("ds_x", null, null, null).getValue(0, "a")); }`,
	}
	for n := range 10 {
		files[fmt.Sprintf("tests/%d.test.js", n)] = `for (let n = 0; n < 100; n++) test("test " + n, function () {
			stub.dataset("ds_x", [{a: "b" + n}]);
			var request = start("p", {fields: {f10: n}});
			for (var i = 0; i < 5; i++) request.move({fields: {["f" + i]: "yes"}});
			expect([request.status(), request.field("f21")]).toEqual(["finished", "b" + n]);
		});`
	}
	dir := filepath.Join(h.dir, "tested")
	if err := writeTree(dir, files); err != nil {
		return err
	}
	results, err := compare(3, func() (usage, error) {
		var out bytes.Buffer
		cmd := h.fluig("", "test", dir)
		cmd.Stdout = &out
		u, err := measure(cmd)
		if err == nil && !strings.Contains(out.String(), "1000 passed") {
			err = fmt.Errorf("%s did not pass 1,000 tests", cmd)
		}
		return u, err
	})
	if err != nil {
		return err
	}
	u := results[0]
	h.report(figure{name: "test, 1,000 tests of five moves", measured: brief(u.wall), baseline: "CPU " + brief(u.cpu), target: "under 10 s", met: u.wall < 10*time.Second})
	return nil
}

func writeTree(dir string, files map[string]string) error {
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
