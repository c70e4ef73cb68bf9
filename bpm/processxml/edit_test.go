package processxml_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

type definition = processxml.Definition

func withEvent(id, code string) func(*definition) (*definition, error) {
	return func(d *definition) (*definition, error) { return d.WithEvents(processxml.Event{ID: id, Code: code}) }
}

func TestEditsChangeNothingElse(t *testing.T) {
	for name, tt := range map[string]struct {
		edit   func(*definition) (*definition, error)
		oldNew []string
	}{
		"empty event": {
			withEvent("servicetask4", "a<'b'\r\n"),
			[]string{"<eventDescription/>", "<eventDescription>a&lt;&apos;b&apos;&#xd;\n</eventDescription>"},
		},
		"same code": {withEvent("servicetask4", ""), nil},
		"form":      {func(d *definition) (*definition, error) { return d.WithFormID(7) }, []string{"<formId>120", "<formId>7"}},
		"no form":   {func(d *definition) (*definition, error) { return d.WithFormID(0) }, []string{"\n    <formId>120</formId>", ""}},
		"id":        {func(d *definition) (*definition, error) { return d.WithID("R&D") }, []string{">travel<", ">R&amp;D<"}},
		"diagram": {
			func(d *definition) (*definition, error) { return d.WithDiagram("<svg></svg>") },
			[]string{"&lt;g sequence=&quot;1&quot;/&gt;", ""},
		},
		"database ids": {
			(*definition).WithoutDatabaseIDs,
			[]string{"\n      <id>77</id>", "", "\n      <id>90</id>", "", "\n      <id>91</id>", ""},
		},
	} {
		got, err := tt.edit(travel(t))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if string(got.Bytes()) != replace(t, travelXML(t), tt.oldNew...) {
			t.Errorf("%s: got\n%s", name, got.Bytes())
		}
	}
}

func TestFirstEventAndFormGoWhereTheServerLooks(t *testing.T) {
	for children := 15; children <= 20; children++ {
		d, err := withEvent("onNotify", "x")(parse(t, skeleton(children)))
		if err == nil {
			d, err = d.WithFormID(9)
		}
		if err != nil {
			t.Fatal(err)
		}
		var root struct {
			Children []struct {
				FormID int    `xml:"formId"`
				Event  string `xml:"WorkflowProcessEvent>workflowProcessEventPK>eventId"`
			} `xml:",any"`
		}
		if err := xml.Unmarshal(d.Bytes(), &root); err != nil {
			t.Fatal(err)
		}
		if len(root.Children) != children || root.Children[6].Event != "onNotify" || root.Children[1].FormID != 9 {
			t.Errorf("%d children: got %s", children, d.Bytes())
		}
	}
}

func TestEditRefusals(t *testing.T) {
	for want, edit := range map[string]func(*definition) (*definition, error){
		"U+001B on line 2": withEvent("a", "x\r\x1b"),
		"not valid UTF-8":  withEvent("a", "\xe7"),
		"id is empty":      withEvent(" ", "x"),
		"longer than 50":   func(d *definition) (*definition, error) { return d.WithID(strings.Repeat("é", 51)) },
		"negative":         func(d *definition) (*definition, error) { return d.WithFormID(-1) },
		"seventh child":    func(*definition) (*definition, error) { return withEvent("a", "x")(parse(t, skeleton(6))) },
		"given twice": func(d *definition) (*definition, error) {
			return d.WithEvents(processxml.Event{ID: "a"}, processxml.Event{ID: "a"})
		},
	} {
		if _, err := edit(travel(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestAnyScriptSurvivesAnEdit(t *testing.T) {
	base := travel(t)
	pieces := rapid.SampledFrom([]string{"a", " ", "\r", "\n", "\t", "&amp;", "<", "]]>", `"`, "ç", "→", "😀", "</eventDescription>", "%s"})
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.SampledFrom([]string{"beforeTaskSave", "servicetask4", "onNotify", "<&>"}).Draw(t, "id")
		code := strings.Join(rapid.SliceOf(pieces).Draw(t, "code"), "")
		edited, err := withEvent(id, code)(base)
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := edited.Event(id); !ok || got.Code != code {
			t.Fatalf("stored %q, want %q", got.Code, code)
		}
		diff := processxml.Diff(base, edited)
		if len(diff.Layout) > 0 || len(diff.Logic) > 1 || len(diff.Logic) == 1 && diff.Logic[0].Item != id {
			t.Fatalf("more changed: %+v", diff)
		}
		if old, existed := base.Event(id); existed && old.Code != "" {
			restored, err := withEvent(id, old.Code)(edited)
			if err != nil || string(restored.Bytes()) != string(base.Bytes()) {
				t.Fatalf("undoing the edit gave other bytes (%v)", err)
			}
		}
	})
}
