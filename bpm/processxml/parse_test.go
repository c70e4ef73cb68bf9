package processxml_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

func travelXML(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/travel.xml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// travel parses the fixture after replacing each old text with the new one that follows it.
func travel(t testing.TB, oldNew ...string) *processxml.Definition {
	t.Helper()
	return parse(t, replace(t, travelXML(t), oldNew...))
}

func replace(t testing.TB, src string, oldNew ...string) string {
	t.Helper()
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(src, oldNew[i]) {
			t.Fatalf("the fixture has no %q", oldNew[i])
		}
		src = strings.ReplaceAll(src, oldNew[i], oldNew[i+1])
	}
	return src
}

func parse(t testing.TB, src string) *processxml.Definition {
	t.Helper()
	d, err := processxml.Parse([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// skeleton is a definition with nothing in its lists.
func skeleton(rootChildren int) string {
	return `<list><ProcessDefinition><processDefinitionPK><processId>p</processId></processDefinitionPK></ProcessDefinition>` +
		`<ProcessDefinitionVersion/>` + strings.Repeat("<list/>", rootChildren-2) + `</list>`
}

func TestParse(t *testing.T) {
	d := travel(t)
	g := goldie.New(t, goldie.WithFixtureDir("testdata/golden"))
	g.AssertJson(t, "model", d)
	g.AssertJson(t, "requirements", d.Requirements())

	approve, _ := d.State(2)
	fix, _ := d.State(6)
	for got, want := range map[string]string{
		d.Diagram:                   `<svg><g sequence="1"/></svg>`,
		approve.Assignment.String(): "Pool Papel: approver",
		fix.Assignment.String():     "(Grupo: IT) OR (Usuário: u7)",
		d.Conditions[0].String():    `hAPI.getCardValue("total") < 500`,
		d.Conditions[1].String():    `paid = "yes" and receipt is not empty`,
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !approve.Assignment.Pool() || fix.Assignment.Pool() {
		t.Error("only Approve is a pool task")
	}
}

func TestParseFilesAsSaved(t *testing.T) {
	src := travelXML(t)
	for name, saved := range map[string]string{
		"byte order mark": "\uFEFF" + src,
		"declaration":     `<?xml version="1.0" encoding="ISO-8859-1"?>` + "\n" + src,
		"CRLF":            strings.ReplaceAll(strings.ReplaceAll(src, "&#xd;", ""), "\n", "\r\n"),
		"fewer lists":     strings.ReplaceAll(src, "  <list/>\n", ""),
	} {
		d := parse(t, saved)
		if diff := processxml.Diff(travel(t), d); !diff.Empty() || !bytes.HasPrefix(d.Bytes(), []byte("<list>")) {
			t.Errorf("%s: differs by %+v and starts with %.20q", name, diff, d.Bytes())
		}
	}
}

func TestKindWithoutBPMNType(t *testing.T) {
	d := travel(t, "bpmnType>", "unknownField>")
	for sequence, want := range map[int]processxml.Kind{1: "start", 2: "task", 3: "gateway", 8: "end"} {
		if s, _ := d.State(sequence); s.Kind != want || s.BPMNType != "" {
			t.Errorf("state %d is %q %q, want %q", sequence, s.Kind, s.BPMNType, want)
		}
	}
}

func TestHighestVersionOfAnEventCounts(t *testing.T) {
	d := travel(t, "3</version>\n        <eventId>servicetask4", "2</version><eventId>beforeTaskSave")
	if len(d.Events) != 1 || !strings.HasPrefix(d.Events[0].Code, "function") {
		t.Errorf("events = %q", d.Events)
	}
}

func TestParseRefusals(t *testing.T) {
	for want, src := range map[string]string{
		"no XML element":              "",
		"text outside":                `{"code":"x"}`,
		"not UTF-8":                   "<list>\xe7</list>",
		"Studio diagram":              `<?xml version="1.0" encoding="ASCII"?><xmi:XMI xmlns:xmi="x"/>`,
		"root element is <html>":      "<html/>",
		"with a processId":            "<list/>",
		"no ProcessDefinitionVersion": replace(t, skeleton(20), "<ProcessDefinitionVersion/>", ""),
		"more than one root":          skeleton(20) + skeleton(20),
		"DOCTYPE":                     "<!DOCTYPE list>" + skeleton(20),
		"nested more than 32":         strings.Repeat("<list>", 1<<20),
		"500000 elements":             "<list>" + strings.Repeat("<a/>", 500_000),
		"larger than 32 MiB":          strings.Repeat(" ", processxml.MaxSize+1),
		"unexpected EOF":              travelXML(t)[:len("<list>\n  <ProcessDefinition>")],
		`"x" in <formId> on line 20`:  replace(t, travelXML(t), "<formId>120", "<formId>x"),
	} {
		if _, err := processxml.Parse([]byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
	_, err := processxml.Parse([]byte("<list>\n\n<a></b>"))
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); !ok || syntax.Line != 3 {
		t.Errorf("error = %v, want a syntax error on line 3", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(travelXML(f)), "a < b")
	f.Add([]byte(skeleton(15)), "]]>\r")
	f.Fuzz(func(t *testing.T, data []byte, code string) {
		d, err := processxml.Parse(data)
		if err != nil {
			return
		}
		d.Requirements()
		if diff := processxml.Diff(d, parse(t, string(d.Bytes()))); !diff.Empty() {
			t.Fatalf("differs from itself: %+v", diff)
		}
		if edited, err := d.WithEvents(processxml.Event{ID: "beforeTaskSave", Code: code}); err == nil {
			if e, _ := edited.Event("beforeTaskSave"); e.Code != code {
				t.Fatalf("stored %q, want %q", e.Code, code)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := []byte(travelXML(b))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := processxml.Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
