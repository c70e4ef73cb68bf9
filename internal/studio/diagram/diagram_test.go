package diagram

import (
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/sebdah/goldie/v2"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

const vacation = `id: vacation
name: Vacation request
steps:
  ask:     {start: Request, next: approve}
  approve: {task: Approve, assign: {poolRole: managers}, deadline: 16h, next: decide}
  decide:
    gateway: Approved?
    when:
      - {if: 'hAPI.getCardValue("approved") == "yes"', next: record}
      - {next: refused}
  record:  {service: Record in payroll, attempts: 3, onError: approve, next: done}
  done:    {end: Granted}
  refused: {end: Refused}
`

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) func(fataler) T {
	return func(t fataler) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func fromYAML(t fataler, source string) *Process {
	t.Helper()
	return must(Read("p.process.yaml", []byte(source)))(t)
}

func everything(t *testing.T) string {
	return string(must(os.ReadFile("testdata/everything.process.yaml"))(t))
}

func replaced(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("the text has no %q", old)
	}
	return strings.Replace(text, old, replacement, 1)
}

func wantSame(t fataler, a, b *Process) {
	t.Helper()
	if d := processxml.Diff(must(a.Definition())(t), must(b.Definition())(t)); !d.Empty() {
		t.Fatalf("they differ: %v", d)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

func TestEveryFormat(t *testing.T) {
	t.Parallel()
	for _, format := range []Format{XML, Studio, YAML, SVG} {
		data := must(fromYAML(t, everything(t)).Encode(format))(t)
		goldie.New(t, goldie.WithFixtureDir("testdata/golden")).Assert(t, "everything"+string(format), data)
		if format != SVG {
			source, back := fromYAML(t, everything(t)), must(Read("p"+string(format), data))(t)
			if format == Studio {
				back.Scripts = source.Scripts
			}
			wantSame(t, source, back)
		}
	}
}

// The numbers are pinned, because open requests depend on them.
func TestNumbersStay(t *testing.T) {
	t.Parallel()
	longer := replaced(t, replaced(t, vacation, "next: approve}", "next: check}"), "  ask: ", "  check: {task: Check, next: approve}\n  ask: ")
	for _, source := range []string{vacation, longer} {
		for key, want := range map[string]int{"ask": 40450, "approve": 66186, "record.error": 78560} {
			if s := first(fromYAML(t, source).Steps, func(s *Step) bool { return s.Key == key }); s.Number != want {
				t.Errorf("%s has the number %d, want %d", key, s.Number, want)
			}
		}
	}
}

func TestYAMLAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	for _, source := range []string{"\uFEFF" + vacation, strings.ReplaceAll(vacation, "\n", "\r\n"), "---\n\n" + vacation + "\n\n", replaced(t, vacation, "16h", "960M")} {
		wantSame(t, fromYAML(t, vacation), fromYAML(t, source))
	}
}

func TestYAMLErrors(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"deadline:", "deadlin:", `line 5: task approve has no key "deadlin"; did you mean deadline?`},
		{"deadline: 16h", "notify: {manger: {late: true}}", `no key "notify.manger"; did you mean manager?`},
		{"poolRole", "poolrol", "did you mean poolRole?"},
		{"{poolRole: managers}", "managers", "line 5: assign needs exactly one of"},
		{"task: Approve", "taks: Approve", "line 5: step approve does not say what it is; did you mean task?"},
		{"next: record", "next: recrod", `line 9: there is no step "recrod"; did you mean record?`},
		{"16h", "2d", "line 5: deadline must be a time"},
		{"16h", "16", "line 5: deadline must be a time"},
		{"attempts: 3", "attempts: many", "line 11: attempts must be a number"},
		{"end: Granted", "end: Granted, number: " + strconv.Itoa(numberFor("ask")), "line 12: ask and done both have the number"},
		{"refused: {", "done: {", "line 13: not valid YAML"},
		{"Granted", `"a\u0001"`, "line 12: the text has the character U+0001"},
		{"Granted", "&a Granted", "line 12: anchors"},
		{"Granted", strings.Repeat("[", 5000), "nested more than"},
		{"Granted", strings.Repeat("x", maxYAMLSize), "larger than 4 MiB"},
		{"id: vacation", "", "has no id"},
		{"name:", "---\nname:", "exactly one YAML document"},
		{"end: Granted", "end: Granted, xml: {'a><b': 1}", "cannot be set under xml"},
		{"name:", "layout: {steps: {ask: [1, 99999999]}}\nname:", "must be a whole number"},
	} {
		_, err := Read("p.process.yaml", []byte(replaced(t, vacation, c[0], c[1])))
		wantError(t, err, c[2])
	}
}

func TestDiagramRefusals(t *testing.T) {
	t.Parallel()
	drawn := string(must(fromYAML(t, everything(t)).Encode(Studio))(t))
	for _, c := range [][3]string{
		{`type="100"`, `type="101"`, "cannot convert subprocess19: the adhoc subprocess"},
		{`type="32"`, `type="33"`, "intermediatetimer12: a BpmnIntermediateEvent of type 33"},
		{`signalId="0"`, `signalId="2"`, `startevent4: signalId="2"`},
		{`id="orders"`, `id="orders" activeProcess="false"`, `orders: activeProcess="false"`},
		{`id="task17"`, `id="task17" extendedFields="&lt;list>&lt;a/>&lt;/list>"`, "task17: extended fields"},
		{"</xmi:XMI>", `<bpmn2:BpmnGroup id="group1"/></xmi:XMI>`, "group1: a BpmnGroup"},
		{"groupId>buying", "groupId>a'b", "usertask5: its assignment has the character '"},
		{"idNode>startevent4", "idNode>task99", `it refers to "task99"`},
		{`businessObjects="task17"`, `businessObjects="other"`, "task17: it has no shape"},
		{` linkId="intermediatelinkreceive8"`, "", "intermediatelink7: the link event has no receiving event"},
		{"runType>DAY", "runType>WEEK", `runType="WEEK"`},
	} {
		_, err := Read("p.process", []byte(replaced(t, drawn, c[0], c[1])))
		wantError(t, err, c[2])
	}
}

func TestNothingIsLostSilently(t *testing.T) {
	t.Parallel()
	xml := string(must(fromYAML(t, everything(t)).Encode(XML))(t))
	newer := must(Read("p.xml", []byte(replaced(t, xml, "<joint>", "<priority>2</priority><joint>"))))(t)
	if text := must(newer.Encode(YAML))(t); !strings.Contains(string(text), "xml: {priority: '2'}") {
		t.Errorf("the new field is not in:\n%s", text)
	}
	_, err := newer.Encode(Studio)
	wantError(t, err, "state 4 (Ask <now>): a .process file cannot hold priority")
	_, err = must(Read("p.xml", []byte(replaced(t, xml, "<componType>1", "<componType>2"))))(t).Encode(YAML)
	wantError(t, err, "cannot hold componType")
}

// Studio does not open a diagram in which a path to a shape, an anchor or a connection is broken.
func TestDiagramPathsResolve(t *testing.T) {
	t.Parallel()
	data := must(fromYAML(t, everything(t)).Encode(Studio))(t)
	root := must(xmltree.Parse(data))(t)
	paths := regexp.MustCompile(`/0/@[^" ]+`).FindAllString(string(data), -1)
	for _, path := range paths {
		at := root.Children[0]
		for part := range strings.SplitSeq(strings.TrimPrefix(path, "/0/@"), "/@") {
			name, index, _ := strings.Cut(part, ".")
			i, _ := strconv.Atoi(index)
			found := filter(at.Children, func(e *element) bool { return e.Name == name })
			if i >= len(found) {
				t.Fatalf("%s does not resolve", path)
			}
			at = found[i]
		}
	}
	text := string(data)
	if links := strings.Count(text, "<link "); len(paths) == 0 || links != strings.Count(text, "/@link") {
		t.Errorf("pictogramLinks does not list all %d links", links)
	}
	if strings.Count(text, `Text"`) != strings.Count(text, " font=") || strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		t.Error("a text has no font, or the file is not ASCII")
	}
}

func TestPictureHasThePortalsGroups(t *testing.T) {
	t.Parallel()
	p := fromYAML(t, everything(t))
	svg := p.SVG(Marks{States: map[int]Mark{5: {Fill: "#123456", Badge: "<7>", Title: "a & b"}}, Muted: true})
	groups := map[string]*element{}
	for _, g := range must(xmltree.Parse(svg))(t).Children {
		if n := g.Attr("sequence"); n != "" && len(g.Children) == 1 && strings.HasPrefix(g.Children[0].Attr("style"), "fill:#") {
			groups[n] = g.Children[0]
		}
	}
	if len(groups) != len(p.Steps) || !strings.Contains(groups["5"].Attr("style"), "#123456") || groups["5"].Value("title") != "a & b" {
		t.Errorf("got %d groups for %d steps, or state 5 is not marked", len(groups), len(p.Steps))
	}
}

func TestRewritingKeepsKeysAndComments(t *testing.T) {
	t.Parallel()
	source := fromYAML(t, everything(t))
	pulled := must(FromDefinition(must(source.Definition())(t)))(t)
	pulled.KeepKeys(source)
	pulled.Stem = source.Stem
	if got, want := must(pulled.Encode(YAML))(t), must(source.Encode(YAML))(t); !strings.Contains(string(got), "  # Two of the three must agree.\n  approve:") ||
		strings.Join(keysOf(pulled.Steps), " ") != strings.Join(keysOf(source.Steps), " ") {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestSchema(t *testing.T) {
	t.Parallel()
	goldie.New(t, goldie.WithFixtureDir("../../../docs"), goldie.WithNameSuffix(".json")).Assert(t, "process.schema", Schema())
	var parsed jsonschema.Schema
	must(0, json.Unmarshal(Schema(), &parsed))(t)
	resolved := must(parsed.Resolve(nil))(t)
	validate := func(source string) error {
		var value any
		must(0, json.Unmarshal(must(yaml.YAMLToJSON([]byte(source)))(t), &value))(t)
		return resolved.Validate(value)
	}
	for _, source := range []string{vacation, everything(t), string(must(fromYAML(t, everything(t)).Encode(YAML))(t)), string(must(NewYAML("a: b", "", "ds_a"))(t))} {
		must(0, validate(source))(t)
	}
	if validate(replaced(t, vacation, "deadline", "deadlin")) == nil {
		t.Error("the schema accepts an unknown key")
	}
}

func TestPictureInTheManual(t *testing.T) {
	t.Parallel()
	page := string(must(os.ReadFile("../../../docs/process-files.md"))(t))
	_, source, _ := strings.Cut(page, "```yaml\n")
	source, _, _ = strings.Cut(source, "```")
	goldie.New(t, goldie.WithFixtureDir("../../../docs"), goldie.WithNameSuffix(".svg")).Assert(t, "process", fromYAML(t, source).SVG(Marks{}))
}
