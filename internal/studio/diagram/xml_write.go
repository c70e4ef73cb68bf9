package diagram

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// Definition builds the XML that a server imports, as Studio would. It holds p.Scripts but no picture.
// A form that is given by name becomes form id 0.
func (p *Process) Definition() (*processxml.Definition, error) {
	for _, script := range p.Scripts {
		if err := script.Validate(); err != nil {
			return nil, err
		}
	}
	return processxml.Parse(p.xml())
}

// FormID is the form's id, or 0 if the form is given by name.
func (p *Process) FormID() int {
	id, _ := strconv.ParseUint(p.Form, 10, 31)
	if strconv.FormatUint(id, 10) != strings.TrimLeft(p.Form, "0") {
		return 0
	}
	return int(id)
}

// xmlWriter writes as XStream does.
type xmlWriter struct {
	bytes.Buffer
	depth int
}

func (w *xmlWriter) line(parts ...string) {
	for range w.depth {
		w.WriteString("  ")
	}
	for _, part := range parts {
		w.WriteString(part)
	}
	w.WriteByte('\n')
}

// element writes <name/> if the content writes nothing.
func (w *xmlWriter) element(name string, content func()) {
	w.line("<", name, ">")
	start := w.Len()
	w.depth++
	content()
	w.depth--
	if w.Len() == start {
		w.Truncate(start - len(">\n"))
		w.WriteString("/>\n")
		return
	}
	w.line("</", name, ">")
}

func (w *xmlWriter) text(name, value string) {
	w.line("<", name, ">", xmltree.Escape(value), "</", name, ">")
}

func (w *xmlWriter) int(name string, value int) { w.text(name, strconv.Itoa(value)) }

func (w *xmlWriter) fields(t table, s settings, except ...string) {
	for _, f := range t {
		if value, ok := s[f.xml]; ok && (value != "" || f.zero() == "") && !slices.Contains(except, f.xml) {
			w.text(f.xml, value)
		}
	}
}

// unknownFields writes what a newer server exported and no table knows.
func (w *xmlWriter) unknownFields(t table, s settings) {
	for _, name := range unknownNames(t, s) {
		w.text(name, s[name])
	}
}

func unknownNames(t table, s settings) []string {
	rest := maps.Clone(s)
	for _, f := range t {
		delete(rest, f.xml)
	}
	return slices.Sorted(maps.Keys(rest))
}

type definitionWriter struct {
	xmlWriter
	*Process
	states []*Step
}

func (p *Process) xml() []byte {
	w := &definitionWriter{Process: p, states: slices.Clone(p.Steps)}
	slices.SortStableFunc(w.states, func(a, b *Step) int { return cmp.Compare(a.typ.class, b.typ.class) })
	w.element("list", func() {
		w.head()
		// A server expects these lists in this order, empty or not.
		for _, rows := range []func(){
			w.stateRows, w.conditionRows, w.linkRows, w.accessRows, w.scriptRows, w.propertyValueRows, w.laneRows, w.noteRows, w.noteLinkRows,
			w.bendRows, w.triggerRows, w.propertyRows, w.descriptorRows, w.serviceRows, w.fieldMapRows,
			func() { w.stepItemRows(appSettings) }, func() { w.stepItemRows(attachmentRules) }, w.ruleRows,
		} {
			w.element("list", rows)
		}
	})
	return bytes.TrimSuffix(w.Bytes(), []byte("\n"))
}

func (w *definitionWriter) owner() {
	w.int("companyId", 1)
	w.text("processId", w.ID)
}

// key writes a primary key. Studio puts version 1 in most of them.
func (w *definitionWriter) key(name string, version int, rest func()) {
	w.element(name, func() {
		w.owner()
		w.int("version", version)
		rest()
	})
}

func (w *definitionWriter) position(x, y int) {
	w.int("positionX", x)
	w.int("positionY", y)
}

func (w *definitionWriter) head() {
	w.element("ProcessDefinition", func() {
		w.element("processDefinitionPK", w.owner)
		w.text("processDescription", w.Name)
		w.fields(processFields.in(""), w.settings)
		w.unknownFields(processFields, w.settings)
	})
	w.element(inVersion, func() {
		w.element("processDefinitionVersionPK", func() {
			w.int("companyId", 1)
			w.text("processId", w.Name) // as Studio does
			w.int("version", w.version)
		})
		w.int("formId", w.FormID())
		w.text("editionMode", "true")
		w.text("active", "true")
		w.text("blockedVersion", "false")
		w.int("openInstances", 0)
		w.line("<processStates/>")
		w.text("favorito", "false")
		w.fields(processFields.in(inVersion), w.settings)
	})
}

func (w *definitionWriter) stateRows() {
	for _, s := range w.states {
		w.element("ProcessState", func() {
			w.key("processStatePK", 1, func() { w.int("sequence", s.Number) })
			w.text("stateName", s.Name)
			w.fields(s.typ.fields()[:len(stateFields)], s.settings)
			w.position(s.box.x, s.box.y)
			w.int("openInstances", 0)
			w.line("<destinationStates/>")
			if s.typ.class == classEvent {
				w.int("parentSequence", numberOf(s.host))
			}
			w.unknownFields(s.typ.fields(), s.settings)
		})
	}
}

func numberOf(s *Step) int {
	if s == nil {
		return 0
	}
	return s.Number
}

func (w *definitionWriter) conditionRows() {
	for _, s := range w.states {
		for _, b := range s.branches {
			w.element("ConditionProcessState", func() {
				w.key("conditionProcessStatePK", w.version, func() {
					w.text("expressionOrder", b.settings["expressionOrder"])
					w.int("sequence", s.Number)
				})
				w.int("destinationSequenceId", numberOf(b.to))
				w.fields(branchFields, b.settings, "expressionOrder")
			})
		}
	}
}

func (w *definitionWriter) linkRows() {
	for _, l := range append(filter(w.links, func(l *link) bool { return !l.fromNote() }), w.jumpLinks()...) {
		w.element("ProcessLink", func() {
			w.key("processLinkPK", 1, func() { w.int("linkSequence", l.number) })
			if l.from != nil {
				w.int("initialStateSequence", l.from.Number)
			}
			w.int("finalStateSequence", l.to.Number)
			w.fields(linkFields, l.settings)
			w.unknownFields(linkFields, l.settings)
		})
	}
}

func (p *Process) highestNumber() int {
	highest := 0
	for _, s := range p.shapes() {
		highest = max(highest, s.Number)
	}
	for _, l := range p.links {
		highest = max(highest, l.number)
	}
	return highest
}

// jumpLinks are not drawn. Studio adds one from a link event to its target for each link that enters it.
func (p *Process) jumpLinks() []*link {
	var jumps []*link
	highest := p.highestNumber()
	for _, l := range p.links {
		if l.to.jump != nil {
			s := linkFields.usual(0)
			delete(s, "name")
			s["automaticLink"] = cmp.Or(l.settings["automaticLink"], "false")
			jumps = append(jumps, &link{number: highest + 1 + len(jumps), from: l.to, to: l.to.jump, settings: s})
		}
	}
	return jumps
}

func (w *definitionWriter) scriptRows() {
	for _, script := range w.Scripts {
		w.element("WorkflowProcessEvent", func() {
			w.key("workflowProcessEventPK", 1, func() { w.text("eventId", script.ID) })
			w.text("eventDescription", script.Code)
		})
	}
}

func (w *definitionWriter) laneRows() {
	for _, l := range w.lanes {
		w.element("SwimLane", func() {
			w.text("color", l.color)
			w.int("height", l.box.h)
			w.int("width", l.box.w)
			w.position(l.box.x, l.box.y)
			w.text("stateName", l.name)
			w.int("type", map[bool]int{true: 1, false: 2}[l.pool])
			w.int("parentSequence", l.parent)
			w.key("swimLanePK", 1, func() { w.int("sequence", l.number) })
		})
	}
}

func (w *definitionWriter) noteRows() {
	for _, n := range w.notes {
		w.element("ProcessComponGraf", func() {
			w.int("componType", 1)
			w.position(n.box.x, n.box.y)
			w.key("processComponGrafPK", 1, func() { w.int("componGrafSequence", n.Number) })
			w.text("stateName", n.Name)
		})
	}
}

func (w *definitionWriter) noteLinkRows() {
	for _, l := range filter(w.links, (*link).fromNote) {
		w.element("ProcessLinkAssoc", func() {
			w.key("processLinkAssocPK", 1, func() { w.int("linkSequence", l.number) })
			w.int("initialStateSequence", l.from.Number)
			w.int("finalStateSequence", l.to.Number)
		})
	}
}

func (w *definitionWriter) bendRows() {
	for _, l := range w.links {
		for i, bend := range l.bends {
			w.element("ProcessLinkBend", func() {
				w.key("processLinkBendPK", w.version, func() {
					w.int("linkSequence", l.number)
					w.int("bendSequence", i+1)
				})
				w.position(bend.x, bend.y)
			})
		}
	}
}
