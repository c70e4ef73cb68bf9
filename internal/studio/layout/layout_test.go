package layout

import (
	"encoding/xml"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

func tree(names ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{}
	}
	return files
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

var folders = []string{DatasetsDir, EventsDir, MechanismsDir, FormsDir, DiagramsDir, ScriptsDir, ResourcesDir}

func TestLocate(t *testing.T) {
	files := tree("forms/Cliente [RH]/fluig.toml", "a/datasets/forms/x.js", "a/forms/F/events/e.js")
	for name, want := range map[string][2]string{
		".":                                {".", ""},
		"a":                                {"a", ""},
		"new/place":                        {"new/place", ""},
		"datasets/new.js":                  {".", "datasets/new.js"},
		"a/datasets/forms/x.js":            {"a", "datasets/forms/x.js"},
		"a/forms/F/events/e.js":            {"a", "forms/F/events/e.js"},
		"forms/Cliente [RH]":               {"forms/Cliente [RH]", ""},
		"forms/Cliente [RH]/fluig.toml":    {"forms/Cliente [RH]", ""},
		"forms/Cliente [RH]/datasets/x.js": {"forms/Cliente [RH]", "datasets/x.js"},
	} {
		root, selection, err := Locate(files, folders, []string{name})
		if got := [2]string{root, strings.Join(selection, ",")}; err != nil || got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, _, err := Locate(files, folders, []string{"a/datasets", "b/datasets"}); err == nil {
		t.Error("two projects were taken for one")
	}
	equal(t, RootsBelow(tree("x/y/datasets/a.js", "z/forms/F/events/e.js", ".git/events/a"), folders, "."), []string{"z", "x/y"})
}

func TestSelection(t *testing.T) {
	s := Selection{"datasets/rh", "forms/F/a.html"}
	equal(t, []bool{s.Includes("datasets/rh/a.js"), s.Includes("forms/F"), s.Includes("datasets/rh2/a.js"), Selection{}.Includes("x")},
		[]bool{true, true, false, true})
}

func TestScan(t *testing.T) {
	files := tree(
		"p/datasets/ds a.js", "p/datasets/rh/ds_b.JS", "p/datasets/notes.txt", "p/datasets/._ds.js", "p/datasets/.svn/c.js",
		"p/events/afterCreateUser.js", "p/mechanisms/m.js", "p/forms/README.md", "p/forms/Empty/.gitkeep",
		"p/forms/Fe\u0301rias/a.html", "p/forms/Fe\u0301rias/img/b.png", "p/forms/Fe\u0301rias/events/util.js",
		"p/forms/Fe\u0301rias/_metadata", "p/forms/Fe\u0301rias/.metadata (1)", "p/forms/Fe\u0301rias/servers.json",
		"p/workflow/diagrams/v1.2 Compra.process", "p/workflow/diagrams/v1.2 Compra.process.xml",
		"p/workflow/scripts/v1.2 Compra.servicetask4.js", "p/workflow/scripts/util.js",
		"p/workflow/.resources/v1.2 Compra.ecm30.xml", "p/workflow/.resources/v1.2 Compra.processimage.svg", "p/workflow/.resources/prod.ws.cache",
	)
	under := func(dirs ...string) []string {
		names, err := FilesUnder(files, "p", dirs...)
		equal(t, err, nil)
		return names
	}
	const form = "forms/Fe\u0301rias"
	equal(t, Scripts(under(DatasetsDir)), []File{{"ds a", "datasets/ds a.js"}, {"ds_b", "datasets/rh/ds_b.JS"}})
	equal(t, Forms(under(FormsDir)), []FormFolder{{Name: "Férias", Path: form, Metadata: form + "/_metadata",
		Files: []File{{"a.html", form + "/a.html"}, {"b.png", form + "/img/b.png"}}, Events: []File{{"util", form + "/events/util.js"}}}})
	processes, unplaced := Processes(under(DiagramsDir, ScriptsDir, ResourcesDir))
	equal(t, processes, []ProcessFiles{{Stem: "v1.2 Compra", Diagram: "workflow/diagrams/v1.2 Compra.process",
		Definition: "workflow/.resources/v1.2 Compra.ecm30.xml", Picture: "workflow/.resources/v1.2 Compra.processimage.svg",
		Scripts: []File{{"servicetask4", "workflow/scripts/v1.2 Compra.servicetask4.js"}}}})
	equal(t, unplaced, []string{"workflow/scripts/util.js"})
}

func TestParseMetadata(t *testing.T) {
	data, err := os.ReadFile("testdata/two-servers.metadata")
	if err != nil {
		t.Fatal(err)
	}
	got, err := ParseMetadata(data)
	equal(t, err, nil)
	equal(t, got, Metadata{Main: "férias.html", Publications: []Publication{
		{"Produção", 70123, "Solicitação de férias", "ds_ferias", "nome"},
		{"Homologação", 77, "Solicitação antiga", "ds_ferias", ""},
	}})
	for _, other := range []string{"text", "\xac\xed\x00\x05\x70"} {
		if _, err := ParseMetadata([]byte(other)); err == nil {
			t.Errorf("%q was accepted", other)
		}
	}
}

func FuzzParseMetadata(f *testing.F) {
	data, err := os.ReadFile("testdata/two-servers.metadata")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseMetadata(data)
		if len(m.Publications) > len(data) || err != nil && m.Publications != nil {
			t.Fatalf("got %d publications and %v from %d bytes", len(m.Publications), err, len(data))
		}
	})
}

const diagram = `<?xml version="1.0" encoding="ASCII" standalone="no"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:bpmn2="urn:bpmn2" xmlns:pi="urn:pi">
  <pi:Diagram><children><link businessObjects="task5"/></children></pi:Diagram>
  <bpmn2:BpmnPool id="pool1"/><bpmn2:BpmnAnnotation id="annotationtask2"/>
  <bpmn2:BpmnProcess id="F&#xe9;rias" cardIndex="77"/>
  <bpmn2:BpmnTask id="servicetask15" type="82" scriptFileName="f.servicetask15.js"/>
  <bpmn2:BpmnStartEvent id="startevent4" type="10"/>
  <bpmn2:SequenceFlow id="flow7" sourceRef="startevent4" targetRef="servicetask15"/>
  <bpmn2:SequenceFlow id="flow8" sourceRef="annotationtask2" targetRef="servicetask15"/>
</xmi:XMI>`

func TestParseDiagram(t *testing.T) {
	got, err := ParseDiagram([]byte("\ufeff" + diagram))
	equal(t, err, nil)
	equal(t, got, &Diagram{"Férias", "77", []int{4, 15}, []Link{{4, 15}}, []ScriptReference{{"f.servicetask15.js", 6}}})

	var syntax *xml.SyntaxError
	if _, err := ParseDiagram([]byte(strings.Replace(diagram, "</children>", "", 1))); !errors.As(err, &syntax) || syntax.Line != 3 {
		t.Errorf("got %v", err)
	}
	if _, err := ParseDiagram([]byte("<list/>")); err == nil {
		t.Error("a definition was taken for a diagram")
	}
	equal(t, []bool{CheckPicture([]byte("<svg><g/></svg>")) == nil, CheckPicture([]byte("<svg>")) == nil, CheckPicture(nil) == nil}, []bool{true, false, false})
}

func FuzzParseDiagram(f *testing.F) {
	f.Add([]byte(diagram))
	f.Fuzz(func(t *testing.T, data []byte) {
		if d, err := ParseDiagram(data); err == nil && d.ProcessID == "" {
			t.Fatal("a diagram without a process")
		}
	})
}

func TestManifestKeepsComments(t *testing.T) {
	m, err := ParseManifest("# Purchasing\r\nversion = 1\r\n\r\n# ask finance first\r\n[forms.'A b']\r\ndataset = 'ds_a' # never rename\r\n# gone\r\nmain = 'a.html'\r\n# end\r\n")
	if err != nil {
		t.Fatal(err)
	}
	settings := FormSettings{Title: "A #1", Dataset: "ds_a"}
	settings.Place("prod", FormPlace{ID: 7, Parent: 2})
	m.Forms["A b"] = settings
	text, err := m.Marshal()
	equal(t, err, nil)
	equal(t, string(text), `# Purchasing
version = 1

[forms]
# ask finance first
[forms.'A b']
title = 'A #1'
# never rename
dataset = 'ds_a'

[forms.'A b'.env]
[forms.'A b'.env.prod]
id = 7
parent = 2
# gone
# end
`)
}

func TestManifestErrors(t *testing.T) {
	for text, want := range map[string]ManifestError{
		"version = 2\nnew = 1":            {1, "update fluig"},
		"\n[forms.a]\ndatset = 'x'":       {3, `unknown setting "forms.a.datset"`},
		"\n[forms.a.env.prod]\nid = 'x'":  {3, "string"},
		"[forms.a]\ntitle = 'a\ndataset=": {2, "string"},
	} {
		var got *ManifestError
		if _, err := ParseManifest(text); !errors.As(err, &got) || got.Line != want.Line || !strings.Contains(got.Error(), want.Message) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestManifestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, _ := ParseManifest("# note\nversion = 1")
		folder, title := rapid.String().Draw(t, "folder"), rapid.String().Draw(t, "title")
		m.Forms[folder] = FormSettings{Title: title, Dataset: "d"}
		text, _ := m.Marshal()
		if again, err := ParseManifest(string(text)); err != nil || again.Forms[folder].Title != title {
			t.Fatalf("%v in\n%s", err, text)
		}
	})
}
