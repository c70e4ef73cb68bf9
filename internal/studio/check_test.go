package studio_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	t.Parallel()
	write := func(name, content string) func(*world) { return func(w *world) { w.WriteFile(name, content) } }
	edit := func(name, old, replacement string) func(*world) {
		return func(w *world) { w.edit(name, old, replacement) }
	}
	for name, c := range map[string]struct {
		change func(*world)
		want   string
	}{
		"Rhino":            {edit(leaveTypes, "return dataset", "for each (var x in <a><b/></a>.*) java.lang.System.out.println(x.@id);\nreturn dataset"), ""},
		"syntax":           {edit(validation, "throw", "throw throw"), validation + ":3 error syntax"},
		"bare CR":          {write(validation, "a;\rb;\rc c;"), validation + ":3 error syntax"},
		"ES6":              {edit(stateScript, "var RECORD = 3", "var RECORD = () => 3"), stateScript + ":2 error dialect"},
		"character":        {edit(leaveTypes, "Férias", "✓"), leaveTypes + ":6 error character"},
		"password":         {edit(leaveTypes, "return", "var password = 'hunter22'; return"), leaveTypes + ":9 warning password-literal"},
		"duplicate":        {write("datasets/old/DS_leave_types.js", emptyDataset), leaveTypes + ":1 error duplicate-id; datasets/old/DS_leave_types.js:1 error duplicate-id"},
		"same base name":   {write(formDir+"/z/vacation.css", "b {}"), formDir + "/z/vacation.css:1 error duplicate-id"},
		"empty":            {write(leaveTypes, "\n"), leaveTypes + ":1 error empty-script"},
		"too large":        {write(leaveTypes, strings.Repeat(" ", 4<<20+1)), leaveTypes + ":1 error unreadable"},
		"entry point":      {edit(leaveTypes, "createDataset", "createDataSet"), leaveTypes + ":1 warning entry-point"},
		"malformed XML":    {edit(definition, "</volumeId>", ""), definition + ":12 error malformed-xml"},
		"broken diagram":   {edit(diagram, `name="End"`, `name="End`), diagram + ":8 error malformed-xml"},
		"broken picture":   {write(picture, "<html/>"), picture + ":1 error malformed-xml"},
		"other link":       {edit(diagram, `targetRef="task3"`, `targetRef="endevent4"`), definition + ":1 error stale-xml"},
		"other process":    {edit(definition, ">vacation<", ">travel<"), definition + ":1 error stale-xml"},
		"missing script":   {edit(diagram, `name="Record"`, `scriptFileName="x.servicetask3.js"`), diagram + ":7 warning missing-file"},
		"no form element":  {write(page, "<p>"), page + ":1 error form"},
		"missing page":     {edit(manifest, "vacation.html", "typo.html"), formDir + ":1 error missing-file"},
		"unknown form":     {write("forms/New/a.html", "<form>"), "forms/New:1 warning form"},
		"damaged metadata": {write(formDir+"/.metadata", "text"), formDir + "/.metadata:1 warning form"},
		"manifest":         {edit(manifest, "descriptor", "descripter"), manifest + ":15 error manifest; " + formDir + ":1 warning form; " + definition + ":1 warning form"},
		"unnamed script":   {write("workflow/scripts/util.js", ""), "workflow/scripts/util.js:1 warning file-name"},
		"left-over XML": {func(w *world) { w.WriteFile("workflow/.resources/old.ecm30.xml", w.ReadFile(definition)) },
			"workflow/.resources/old.ecm30.xml:1 warning unused-file"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := sample(t)
			c.change(w)
			got := w.Run("check", "--format", "json")
			var r struct {
				Findings []struct {
					File, Severity, Rule, Message string
					Line                          int
				}
			}
			equal(t, json.Unmarshal([]byte(got.Stdout), &r), nil)
			var found []string
			for _, f := range r.Findings {
				found = append(found, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, f.Rule))
			}
			equal(t, strings.Join(found, "; "), c.want)
			equal(t, got.Status, map[bool]int{true: 7}[strings.Contains(c.want, " error ")])
			equal(t, len(w.Server.Requests())+len(w.prod.Server.Requests()), 0)
		})
	}
}

func TestCheckForFluig2(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.edit(stateScript, "var RECORD = 3", "let RECORD = () => 3")
	w.Want(0, "check", "--fluig-version", "2.0")
	w.Want(0, "check", "datasets")
	w.Want(7, "check")
}

func TestAnnotations(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile("datasets/a,b.js", "\nx x")
	w.Setenv("GITHUB_ACTIONS", "true")
	w.Setenv("GITHUB_WORKSPACE", filepath.Dir(w.Dir))
	holds(t, w.Want(7, "check").Stdout, "\n::error file="+filepath.Base(w.Dir)+"/datasets/a%2Cb.js,line=2,title=syntax::")
}
