package diagram

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

var (
	// changedState and changedLink find the number in the item of a [processxml.Change].
	changedState = lazy.Regexp(`^(?:state |gateway |servicetask|scripttask|intermediateconditional|ProcessStateService sequence=|\w+ (?:\S+ )*?stateSequence=)(\d+)`)
	changedLink  = lazy.Regexp(`^link (\d+)`)

	bpmnVersion = lazy.Regexp(`<bpmnVersion>\d*</bpmnVersion>`)
)

// ChangeMarks gives the marks that show, on a picture of each definition, what was removed, added and changed.
func ChangeMarks(before, after *processxml.Definition) (old, now Marks) {
	old = Marks{States: map[int]Mark{}, Links: map[int]Mark{}, Muted: true, Legend: []LegendItem{{"removed", Red}, {"changed", Orange}}}
	now = Marks{States: map[int]Mark{}, Links: map[int]Mark{}, Muted: true, Legend: []LegendItem{{"added", Green}, {"changed", Orange}}}
	mark := func(marks map[int]Mark, number int, inBoth bool, alone Mark, c processxml.Change) {
		if inBoth {
			alone = Orange
		}
		alone.Title = marks[number].Title + c.String() + "\n"
		marks[number] = alone
	}
	hasLink := func(def *processxml.Definition, n int) bool {
		return slices.ContainsFunc(def.Links, func(l processxml.Link) bool { return l.Sequence == n })
	}
	for _, c := range processxml.Diff(before, after).Logic {
		if match := changedState().FindStringSubmatch(c.Item); match != nil {
			n, _ := strconv.Atoi(match[1])
			_, was := before.State(n)
			_, is := after.State(n)
			mark(old.States, n, is, Red, c)
			mark(now.States, n, was, Green, c)
		} else if match := changedLink().FindStringSubmatch(c.Item); match != nil {
			n, _ := strconv.Atoi(match[1])
			mark(old.Links, n, hasLink(after, n), Red, c)
			mark(now.Links, n, hasLink(before, n), Green, c)
		}
	}
	return old, now
}

// Built returns the definition with its picture inside, as a server stores it.
func (p *Process) Built() (*processxml.Definition, error) {
	def, err := p.Definition()
	if err != nil {
		return nil, err
	}
	return def.WithDiagram(string(p.SVG(Marks{})))
}

// Succeeding adapts a built definition to the version that it follows. It keeps that version's
// bpmnVersion, which no diagram holds, and its picture if nothing else differs.
func Succeeding(built, current *processxml.Definition) (*processxml.Definition, error) {
	built, err := processxml.Parse(bpmnVersion().ReplaceAllLiteral(built.Bytes(), bpmnVersion().Find(current.Bytes())))
	if err != nil {
		return nil, err
	}
	d := processxml.Diff(current, built)
	redrawn := slices.ContainsFunc(slices.Concat(d.Logic, d.Layout), func(c processxml.Change) bool {
		return c.Area != processxml.AreaScript && c.Field != "processDiagram"
	})
	if redrawn || current.Diagram == "" {
		return built, nil
	}
	return built.WithDiagram(current.Diagram)
}

// NumberFaults says where the process would give a state number of the version in use a new meaning.
// earlier is called only if the process has new numbers, and returns the older versions.
func (p *Process) NumberFaults(current *processxml.Definition, earlier func() ([]*processxml.Definition, error)) ([]string, error) {
	built, err := p.Definition()
	if err != nil {
		return nil, err
	}
	var faults []string
	var added []processxml.State
	for _, s := range built.States {
		key := p.Step(s.Sequence).Key
		old, exists := current.State(s.Sequence)
		moved := slices.IndexFunc(current.States, func(o processxml.State) bool {
			return o.Name == s.Name && o.BPMNType == s.BPMNType && o.AttachedTo == s.AttachedTo && p.Step(o.Sequence) == nil
		})
		switch {
		case exists && old.Kind != s.Kind && old.Name != s.Name:
			faults = append(faults, fmt.Sprintf("step %s takes the number %d of the %s %q; give it a new number", key, s.Sequence, old.Kind, old.Name))
		case exists:
		case moved >= 0 && s.AttachedTo == 0:
			number := current.States[moved].Sequence
			faults = append(faults, fmt.Sprintf("step %s would change from number %d to %d; to keep it, write \"number: %[2]d\"", key, number, s.Sequence))
		default:
			added = append(added, s)
		}
	}
	if len(added) == 0 {
		return faults, nil
	}
	versions, err := earlier()
	for _, s := range added {
		for _, version := range versions {
			if old, existed := version.State(s.Sequence); existed && old.Name != s.Name {
				faults = append(faults, fmt.Sprintf("step %s reuses the number %d, which was %q in version %d; give it a new number",
					p.Step(s.Sequence).Key, s.Sequence, old.Name, version.Version))
				break
			}
		}
	}
	return faults, err
}

// Logic writes the process as YAML without its scripts and positions. [ReadOver] puts the positions back.
func (p *Process) Logic() (string, error) {
	p.Scripts = nil
	if _, err := p.Encode(YAML); err != nil {
		return "", err
	}
	root := p.yamlTree()
	root.items = slices.DeleteFunc(root.items, func(n *node) bool { return n.key == "layout" })
	return string(root.document()), nil
}

// ReadOver reads YAML. If it has no layout, its steps take the positions that they have in base.
func ReadOver(source string, base *Process) (*Process, error) {
	return readYAML("", source, base)
}

// inheritedLayout is the layout of base, under the keys that p uses.
func (p *Process) inheritedLayout(base *Process) *node {
	base.KeepKeys(p)
	base.giveKeys(keysOf(p.shapes())...)
	layout := (&yamlWriter{base}).layoutNode()
	if steps := layout.get("steps"); steps != nil {
		keys := keysOf(p.shapes())
		steps.items = filter(steps.items, func(n *node) bool { return slices.Contains(keys, n.key) })
	}
	return layout
}

// Lines gives the line of the source on which each state is declared.
func (p *Process) Lines() map[int]int {
	lines := make(map[int]int, len(p.Steps))
	for _, s := range p.Steps {
		lines[s.Number] = s.Line
	}
	return lines
}
