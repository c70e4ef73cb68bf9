package diagram

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

type element = xmltree.Element

// studioReader reads a .process file.
type studioReader struct {
	firstProblem
	p      *Process
	boxes  map[string]box
	bends  map[string][]point
	shapes map[string]*Step
}

func readStudio(stem string, data []byte) (*Process, error) {
	root, err := xmltree.Parse(bytes.TrimPrefix(data, []byte("\uFEFF")), "styles", "anchors", "connectionDecorators", "graphicsAlgorithmChildren")
	if err != nil {
		return nil, fmt.Errorf("the diagram is malformed: %w", err)
	}
	head := root.Child("BpmnProcess")
	if root.Name != "XMI" || head.Attr("id") == "" {
		return nil, &Problem{root.Line, "not a Studio diagram: it has no BpmnProcess with an id"}
	}
	if len(root.Children) > maxSteps+maxLinks {
		return nil, errTooLarge
	}
	r := &studioReader{p: &Process{Stem: stem}, boxes: map[string]box{}, bends: map[string][]point{}, shapes: map[string]*Step{}}
	r.drawing(root.Child("Diagram"), point{})
	r.elements(root.Children)
	if r.err == nil {
		r.process(head)
		r.details(root.Children)
	}
	if r.err != nil {
		return nil, r.err
	}
	r.p.shiftIntoView()
	for _, l := range r.p.lanes {
		l.parent = r.p.poolAround(l)
	}
	return r.p, r.p.checkSize()
}

// refuse reports what no real pair of files shows how to convert.
func (r *studioReader) refuse(e *element, format string, args ...any) {
	r.fail(e.Line, "cannot convert %s: %s", cmp.Or(e.Attr("id"), e.Name), fmt.Sprintf(format, args...))
}

func (r *studioReader) int(e *element, name string) int {
	value := e.Attr(name)
	n, err := strconv.Atoi(cmp.Or(value, "0"))
	if err != nil || abs(n) > maxCoordinate {
		r.refuse(e, "%s is %.40q, where a number up to %d belongs", name, value, maxCoordinate)
	}
	return n
}

func (r *studioReader) drawing(parent *element, origin point) {
	for _, e := range parent.Items() {
		id := e.Child("link").Attr("businessObjects")
		switch figure := e.Child("graphicsAlgorithm"); {
		case id == "":
		case e.Name == "children":
			b := box{origin.x + r.int(figure, "x"), origin.y + r.int(figure, "y"), r.int(figure, "width"), r.int(figure, "height")}
			r.boxes[id] = b
			r.drawing(e, point{b.x, b.y})
		case e.Name == "connections":
			for _, bend := range filter(e.Children, func(c *element) bool { return c.Name == "bendpoints" }) {
				r.bends[id] = append(r.bends[id], point{r.int(bend, "x"), r.int(bend, "y")})
			}
		}
	}
}

// number is the number at the end of an element's id.
func (r *studioReader) number(e *element, taken map[int]bool) int {
	id := e.Attr("id")
	n, err := strconv.ParseInt(id[len(strings.TrimRight(id, "0123456789")):], 10, 30)
	switch {
	case err != nil:
		r.refuse(e, "its id does not end in a number")
	case taken[int(n)]:
		r.refuse(e, "another element of its kind has the number %d", n)
	}
	taken[int(n)] = true
	return int(n)
}

// elements makes the shapes, so that everything else can refer to them.
func (r *studioReader) elements(elements []*element) {
	states, notes, laneCount := map[int]bool{}, map[int]bool{}, 0
	for _, e := range elements {
		id := e.Attr("id")
		b, drawn := r.boxes[id]
		switch e.Name {
		case "Diagram", "BpmnProcess", "SequenceFlow":
			continue
		case "BpmnPool", "BpmnSwimLane":
			r.checkAttrs(e, nil, nil, "cores")
			// A lane without a shape is a leftover, but it still takes a number.
			if laneCount++; drawn {
				r.p.lanes = append(r.p.lanes, &lane{
					name: e.Attr("name"), color: cmp.Or(e.Attr("cores"), "9fc1c6"), number: laneCount, pool: e.Name == "BpmnPool", box: b, placed: true,
				})
			}
			continue
		}
		s := &Step{Name: e.Attr("name"), Line: e.Line, typ: r.stepType(e), box: b, placed: true}
		if !drawn {
			r.refuse(e, "it has no shape in the drawing")
		}
		if r.shapes[id] = s; s.typ == noteType {
			s.Number, r.p.notes = r.number(e, notes), append(r.p.notes, s)
		} else {
			s.Number, r.p.Steps = r.number(e, states), append(r.p.Steps, s)
		}
	}
}

func (r *studioReader) stepType(e *element) *stepType {
	switch t := typeByCode(r.int(e, "type")); {
	case e.Name == studioElements[classNote]:
		return noteType
	case !slices.Contains(studioElements[:], e.Name):
		r.refuse(e, "a %s is not supported", e.Name)
	case t == nil || studioElements[t.class] != e.Name:
		r.refuse(e, "a %s of type %s is not supported", e.Name, e.Attr("type"))
	case t.prefix == "":
		r.refuse(e, "%s (type %d) is not supported", t, t.code)
	default:
		return t
	}
	return noteType
}

func (t *stepType) String() string { return "the " + strings.TrimSpace(t.variant+" "+t.key) }

func (r *studioReader) process(e *element) {
	p := r.p
	p.ID, p.Name, p.Form, p.version = e.Attr("id"), e.Attr("name"), e.Attr("cardIndex"), r.int(e, "version")
	r.checkAttrs(e, processFields, processLists, "version", "cardIndex", "serverId", "author", "formSource")
	p.settings, p.lists = r.settings(e, e, processFields), r.lists(e, processLists)
}

func (r *studioReader) details(elements []*element) {
	numbers := map[int]bool{}
	for _, e := range filter(elements, func(e *element) bool { return e.Name == "SequenceFlow" }) {
		r.checkAttrs(e, linkFields, nil, "sourceRef", "targetRef")
		l := &link{
			number: r.number(e, numbers), to: r.shape(e, e.Attr("targetRef")),
			settings: r.settings(e, e, linkFields), bends: r.bends[e.Attr("id")], routed: true,
		}
		if source := e.Attr("sourceRef"); source != "" {
			l.from = r.shape(e, source)
		}
		if l.to != nil && l.to.typ == noteType {
			r.refuse(e, "it points to an annotation")
		}
		r.p.links = append(r.p.links, l)
	}
	for _, e := range elements {
		if s := r.shapes[e.Attr("id")]; s != nil && r.err == nil && e.Name == studioElements[s.typ.class] {
			r.step(e, s)
		}
	}
}

func (r *studioReader) shape(e *element, id string) *Step {
	s := r.shapes[id]
	if s == nil {
		r.refuse(e, "it refers to %q, which is not in the diagram", id)
	}
	return s
}

// stepAttrs are read by hand, or say nothing that the XML holds.
var stepAttrs = map[class][]string{
	classStart:      {"trigger"},
	classTask:       {"scriptFileName", "attachedEvents", "messageData", "executionAttempts", "executionSucessfulMessage", "serviceName", "frequency", "frequencyType"},
	classEvent:      {"trigger", "sequenceAttached", "parentTask", "linkId"},
	classSubprocess: {"selectColleague"},
	classGateway:    {"condition"},
}

func (r *studioReader) step(e *element, s *Step) {
	t := s.typ
	r.checkAttrs(e, t.fields(), t.lists(), append([]string{"type", "incoming", "outgoing"}, stepAttrs[t.class]...)...)
	if t == noteType {
		return
	}
	s.settings, s.lists = r.settings(e, e, t.fields()[:len(stateFields)]), r.lists(e, t.lists())
	switch {
	case t.class == classGateway:
		r.branches(e, s)
	case t.code == codeService:
		maps.Copy(s.settings, r.settings(e, e, serviceFields))
		if s.settings["frequency"] == "0" {
			s.settings["frequency"] = "1"
		}
		if file := e.Attr("scriptFileName"); file != "" && file != r.p.scriptFile(s) {
			r.p.warn(e.Line, "%s names the script %s, but the server runs %s", e.Attr("id"), file, r.p.scriptFile(s))
		}
	case t.code == codeMail:
		maps.Copy(s.settings, r.item(e, r.nested(e, "messageData"), mailFields))
		for _, f := range mailFields {
			r.checkPlain(e, "the mail's "+f.attr, s.settings[f.xml])
		}
	case t.timed():
		maps.Copy(s.settings, r.item(e, r.nested(e, "trigger"), triggerFields, "isCondition", "scriptCondition"))
	case t.code == codeError:
		if s.host = r.p.Step(r.int(e, "sequenceAttached")); s.host == nil {
			r.refuse(e, "the error event is attached to no task")
		}
	case t.code == codeGoto:
		s.jump = r.shapes[e.Attr("linkId")]
		if s.jump == nil || s.jump.typ.code != codeLabel {
			if s.jump = nil; len(r.p.linksTo(s)) > 0 {
				r.refuse(e, "the link event has no receiving event")
			}
		}
	}
	if t.class == classStart {
		s.settings["engineAllocationId"] = r.nested(e, "initializerConfiguration").Value("mechanismName")
	}
	if t.code == codeTimerStart { // Studio ignores what the diagram says of these
		s.settings["allowanceAuthorityTime"], s.settings["frequenceAuthorityTime"] = "1", "1"
		s.settings["selectColleague"] = "0"
	}
	maps.Copy(s.settings, r.p.derived(s))
}

const (
	conditionClass = implPackage + "ConditionImpl"
	ruleClass      = "com.totvs.tds.ecm.workflow.model.ConditionProcessAutomaticRules"
)

func (r *studioReader) branches(e *element, s *Step) {
	for _, item := range r.items(e, r.nested(e, "condition"), conditionClass) {
		b := &branch{settings: r.item(e, item, branchFields, "targetTask", "rules")}
		if mechanism, named := b.settings["engineAllocationId"]; named && mechanism == "" {
			delete(b.settings, "engineAllocationConfiguration")
		}
		if target := r.shapes[item.Value("targetTask")]; target != nil && r.p.linkBetween(s, target) != nil {
			b.to = target
		} else {
			r.p.warn(e.Line, "condition %s of %s leads nowhere: no arrow goes to %s", item.Value("order"), e.Attr("id"), cmp.Or(item.Value("targetTask"), "its target"))
		}
		for _, rule := range r.items(e, item.Child("rules"), ruleClass) {
			b.rules = append(b.rules, r.item(e, rule, ruleFields, "tenantId", "version", "sequence", "expressionOrder"))
		}
		s.branches = append(s.branches, b)
	}
}
