package diagram

import (
	stdflag "flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

func TestMain(m *testing.M) {
	_ = stdflag.Set("rapid.seed", "1")
	_ = stdflag.Set("rapid.checks", "30")
	m.Run()
}

var (
	plainName = rapid.SampledFrom([]string{"Approve", "Aprovação da diretoria financeira", "Ok?", "Check the supplier's documents again", "Fim"})
	anyText   = rapid.OneOf(
		rapid.SampledFrom([]string{"", " a", "no", "null", "~", "007", "1e3", "a: b", "a #b", "- a", "[a]", "'", `"\`, "a\n b\n", "\ta\n\n\nb", "<&>]]>", "a\u00a0\u2028😀", "a\n---\nb", "%a", "a -> b", "a?"}),
		rapid.StringOfN(rapid.Rune().Filter(func(r rune) bool { return !xmltree.Forbidden(r) && r != '\r' }), 0, 12, -1),
	)
)

// randomFlow writes a process with branches, loops, error events and lanes.
func randomFlow(t *rapid.T, name *rapid.Generator[string]) string {
	n := rapid.IntRange(2, 12).Draw(t, "steps")
	step := func() string { return fmt.Sprint("s", rapid.IntRange(1, n).Draw(t, "target")) }
	text := "id: p\nsteps:\n  s0: {start: Start, number: 1, lane: A, next: s1}\n"
	for i := 1; i < n; i++ {
		label, lane, next := quote(name.Draw(t, "name")), rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "lane"), fmt.Sprint("s", i+1)
		text += fmt.Sprintf("  s%d: {number: %d, lane: %s, ", i, i+1, lane) + []string{
			fmt.Sprintf("task: %s, instruction: %[1]s, next: %s", label, next),
			fmt.Sprintf("service: %s, onError: %s, next: %s", label, step(), next),
			fmt.Sprintf("gateway: %s, when: [{if: %[1]s, next: %s, name: 'Yes'}, {next: %s}]", label, next, step()),
		}[rapid.IntRange(0, 2).Draw(t, "kind")] + "}\n"
	}
	return text + fmt.Sprintf("  s%d: {end: End, number: %d}\n", n, n+1)
}

func TestAnyProcessSurvivesEveryFormat(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		source := fromYAML(t, randomFlow(t, anyText))
		p := source
		for _, format := range []Format{Studio, XML, YAML} {
			p = must(Read("p"+string(format), must(p.Encode(format))(t)))(t)
		}
		wantSame(t, source, p)
		must(xmltree.Parse(p.SVG(Marks{})))(t)
	})
}

func TestAnyTextSurvivesYAML(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		root, list := &node{kind: mapNode}, &node{kind: listNode, block: rapid.Bool().Draw(t, "block")}
		texts := rapid.SliceOfN(anyText, 10, 10).Draw(t, "texts")
		for _, text := range texts {
			list.items = append(list.items, textNode(text))
		}
		root.add("a", list)
		back, _, err := parseYAML(string(root.document()))
		if err != nil || !slices.EqualFunc(back.get("a").items, texts, func(n *node, text string) bool { return n.text == text }) {
			t.Fatalf("%v in:\n%s", err, root.document())
		}
	})
}

func wantTidy(t fataler, p *Process, routed []*link) {
	t.Helper()
	for i, a := range p.Steps {
		for _, b := range p.Steps[:i] {
			if a.owner() != b.owner() && a.outline().overlap(b.outline()) > 0 {
				t.Fatalf("%s overlaps %s", a.Key, b.Key)
			}
		}
		if a.host == nil && a.lane != nil && a.lane.box.overlap(a.outline()) != a.outline().w*a.outline().h {
			t.Fatalf("%s is outside its lane", a.Key)
		}
	}
	for _, l := range routed {
		path := l.path()
		for i := 1; i < len(path); i++ {
			line := boxBetween(path[i-1], path[i])
			if line.w > 0 && line.h > 0 {
				t.Fatalf("%s -> %s is slanted: %v", l.from.Key, l.to.Key, path)
			}
			if s := first(p.Steps, func(s *Step) bool {
				return s != l.to && s != l.from && s != l.from.host && s.outline().overlap(line.grow(1)) > 0
			}); s != nil {
				t.Fatalf("%s -> %s passes through %s", l.from.Key, l.to.Key, s.Key)
			}
		}
	}
}

func TestLayoutIsTidy(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		p := fromYAML(t, randomFlow(t, plainName))
		wantTidy(t, p, p.links)
		paths := map[*link][]point{}
		for _, l := range p.links {
			paths[l] = l.path()
		}
		var taken []box
		for _, s := range p.Steps {
			if s.typ.class != classGateway { // a label may use the corners of its box
				taken = append(taken, s.outline())
			}
		}
		steps, links := p.labels(paths)
		for _, label := range slices.Concat(slices.Collect(maps.Values(steps)), slices.Collect(maps.Values(links))) {
			if covered(label.box, taken) > 0 {
				t.Fatalf("the label %q covers a shape or another label", label.lines)
			}
			taken = append(taken, label.box)
		}
	})
}

func TestAddingAStepMovesNoOther(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		source := randomFlow(t, plainName)
		before := fromYAML(t, source)
		source = strings.Replace(source, "next: s1}\n", "next: added}\n  added: {task: Added, lane: "+rapid.SampledFrom([]string{"A", "New"}).Draw(t, "lane")+", next: s1}\n", 1)
		after := must(ReadOver(source, must(FromDefinition(must(before.Built())(t)))(t)))(t)
		for _, s := range before.Steps {
			if now := after.Step(s.Number); now.box != s.box {
				t.Fatalf("%s moved from %v to %v", s.Key, s.box, now.box)
			}
		}
		wantTidy(t, after, after.links)
	})
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	t.Parallel()
	files := map[Format][]string{}
	for _, format := range []Format{Studio, XML, YAML} {
		files[format] = strings.SplitAfter(string(must(fromYAML(t, everything(t)).Encode(format))(t)), "\n")
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, format := range []Format{Studio, XML, YAML} {
			lines := slices.Clone(files[format])
			i, j := rapid.IntRange(0, len(lines)-1).Draw(t, "line"), rapid.IntRange(0, len(lines)-1).Draw(t, "other")
			lines[len(lines)-1-i] = rapid.SampledFrom([]string{"", lines[j], strings.ReplaceAll(lines[len(lines)-1-i], "1", "-9")}).Draw(t, "with")
			if p, err := Read("p"+string(format), []byte(strings.Join(lines, ""))); err == nil {
				must(xmltree.Parse(p.SVG(Marks{})))(t)
			}
		}
	})
}
