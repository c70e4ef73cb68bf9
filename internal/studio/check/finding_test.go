package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"
	"pgregory.net/rapid"
)

func checkText(text string, raw []byte) []Finding {
	source := Source{Name: "library", File: "a b/é.js", Text: text, Raw: func() []byte { return raw }}
	return Sorted(NewIndex([]*Artifact{{Kind: Process, ID: "p", Partial: true, Scripts: []Source{source}}}).Check(ES5))
}

func lines(findings []Finding) (all []int) {
	for _, f := range findings {
		all = append(all, f.Line)
	}
	return all
}

func TestACommentSilencesOneLine(t *testing.T) {
	got := checkText(`hAPI.a(); // fluig-ignore unknown-member: it is in 2.0
hAPI.b();
/* fluig-ignore unknown-key, unknown-member */
hAPI.c();
hAPI.d(); // fluig-ignore
hAPI.e(); // fluig-ignore unknown-key
hAPI.f(); // fluig-ignore unknown-membr
hAPI.g("fluig-ignore");`, nil)
	if want := []int{2, 6, 7, 8}; !slices.Equal(lines(got), want) {
		t.Errorf("got %v, want lines %v", got, want)
	}
}

func TestLevels(t *testing.T) {
	findings := append(checkText("hAPI.a();\ngetValue('x');\nf(() => 1);", nil), Finding{Severity: Error, Rule: "duplicate-id"})
	for want, levels := range map[string]Levels{
		"warning warning error error": {},
		"error warning error error":   {Strict: true},
		"warning error error":         {Strict: true, Rules: map[string]string{"unknown-member": "warning", "unknown-key": "error", "dialect": "off", "duplicate-id": "off"}},
	} {
		var got []string
		for _, f := range levels.Apply(findings) {
			got = append(got, string(f.Severity))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v: got %v, want %s", levels, got, want)
		}
	}
}

func TestBaselineSurvivesMovedLines(t *testing.T) {
	old := []string{"hAPI.a();", "hAPI.a();", "getValue('x');", "var senha = 'hunter2';", "f();"}
	data, err := MarshalBaseline(checkText(strings.Join(old, "\n"), nil))
	if err != nil || strings.Contains(string(data), "hunter2") {
		t.Fatal(string(data), err)
	}
	baseline, err := ParseBaseline(string(data))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		between := rapid.SampledFrom([]string{"\n", "\r\n\r\n", "\n\t\t"}).Draw(t, "between")
		text := strings.Join(rapid.Permutation(old).Draw(t, "order"), between)
		if got := baseline.New(checkText(text, nil)); len(got) > 0 {
			t.Fatalf("moved lines are new: %v", got)
		}
		if got := baseline.New(checkText(text+"\nhAPI.a();\nhAPI.b();", nil)); len(got) != 2 {
			t.Fatalf("got %v, want the two added lines", got)
		}
	})
	for _, text := range []string{"", `{"findings":[]}`, `{"version":2}`} {
		if _, err := ParseBaseline(text); err == nil {
			t.Errorf("%q is taken for a baseline", text)
		}
	}
}

func TestCorrections(t *testing.T) {
	const before = "for each (x in y) if ((hAPI.getcardvalue('é')) === 'a' || (hAPI.getCardValue('é')) !== \"a\") f('→ ✓', getValue('wkUser'));\r\n" +
		"hAPI.getCardValue('a') === 0; hAPI.getValue('a'); f('\\→', /→/); // →\r\n"
	want := strings.NewReplacer("getcardvalue", "getCardValue", "!==", "!=", "→ ✓", `\u2192 \u2713`, "wkUser", "WKUser").Replace(before)
	for _, mark := range []string{"", "\ufeff"} {
		got := Corrections(checkText(before, []byte(mark+before)))
		if len(got) != 1 || string(got[0].Content) != mark+want || got[0].Count != 4 {
			t.Errorf("got  %+v\nwant %+q", got, want)
		}
	}
	if got := Corrections(checkText(before, []byte("in another encoding"))); len(got) > 0 {
		t.Errorf("a file whose bytes are not its text became %q", got[0].Content)
	}
}

func TestTheWrongEncodingIsAnError(t *testing.T) {
	if got := checkText("a = 'SeÃ§Ã£o'", []byte("a = 'Seção'")); len(got) != 1 || !got[0].IsError() {
		t.Errorf("got %v", got)
	}
}

func TestSARIF(t *testing.T) {
	log := SARIF(checkText("\nhAPI.a('<\"');", nil))
	goldie.New(t).Assert(t, "sarif", []byte(log[strings.Index(log, `"results"`):]))
}

func TestStateLines(t *testing.T) {
	for name, text := range map[string]string{
		"xml":     "<list>\n<processLinkPK><sequence>3</sequence></processLinkPK>\n<processStatePK>\n<sequence>3</sequence>",
		"process": "<bpmn2:SequenceFlow id=\"flow3\"/>\n<bpmn2:BpmnTask id=\"task13\"/>\n<bpmn2:BpmnGateway name=\"a\" id=\"exclusivegateway3\"/>",
	} {
		p := newProject()
		p.process.Diagram.Text, p.process.Definition.Conditions = text, nil
		if got := fmt.Sprint(lines(p.check("gateway-no-conditions"))); got != "[3]" {
			t.Errorf("%s: got line %s", name, got)
		}
	}
}

// Whatever is cut out of real code, no rule may panic or point outside the script.
func TestDamagedScripts(t *testing.T) {
	var texts []string
	for _, cases := range scriptCases {
		for _, text := range cases[0] {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(texts).Draw(t, "script")
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		text = text[:from] + text[rapid.IntRange(from, min(from+12, len(text))).Draw(t, "to"):]
		for _, f := range checkText(text, []byte(text)) {
			if f.Line < 1 || f.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("%v is outside the script", f)
			}
		}
	})
}
