package processxml_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

// FuzzEdit sets a script in any definition that parses. The script must come back as it went in,
// and nothing else may change.
func FuzzEdit(f *testing.F) {
	const row = `<list><WorkflowProcessEvent><workflowProcessEventPK><eventId>a</eventId></workflowProcessEventPK>%</WorkflowProcessEvent></list></list>`
	f.Add(travelXML(f), "beforeTaskSave", "if (a < b) {\r\n  throw ']]>';\r\n}")
	f.Add(travelXML(f), "servicetask4", "// ç → 😀")
	f.Add("\uFEFF<?xml version='1.0'?>\n"+skeleton(15), "<&>", "</eventDescription>")
	for _, field := range []string{"", "<eventDescription />", "<eventDescription><![CDATA[x]]><!-- y --></eventDescription>", `<x:eventDescription xmlns:x="y"/>`} {
		f.Add(strings.TrimSuffix(skeleton(6), "</list>")+strings.Replace(row, "%", field, 1), "a", "z")
	}
	f.Fuzz(func(t *testing.T, source, id, code string) {
		base, err := processxml.Parse([]byte(source))
		event := processxml.Event{ID: id, Code: code}
		if err != nil || event.Validate() != nil {
			return
		}
		edited, err := base.WithEvents(event)
		if err != nil {
			if !strings.Contains(err.Error(), "no list for scripts") {
				t.Fatal(err)
			}
			return
		}
		if got, ok := edited.Event(id); !ok || got.Code != code {
			t.Fatalf("stored %q, want %q", got.Code, code)
		}
		diff := processxml.Diff(base, edited)
		if diff.Form != nil || len(diff.Layout) > 0 || len(diff.Logic) > 1 || len(diff.Logic) == 1 && diff.Logic[0].Item != id {
			t.Fatalf("more changed: %+v", diff)
		}
		if again, err := edited.WithEvents(event); err != nil || string(again.Bytes()) != string(edited.Bytes()) {
			t.Fatalf("repeating the edit changed the bytes (%v)", err)
		}
	})
}
