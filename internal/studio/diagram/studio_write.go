package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// studioWriter writes a .process file.
type studioWriter struct {
	firstProblem
	*Process
	out strings.Builder
}

// attrs is a list of names and values, in turn.
type attrs []string

// String escapes as Studio does: the file is ASCII.
func (a attrs) String() string {
	var b strings.Builder
	for i := 0; i < len(a); i += 2 {
		b.WriteString(" " + a[i] + `="`)
		for _, r := range a[i+1] {
			switch {
			case r == '&', r == '<', r == '"':
				b.WriteString(xmltree.Escape(string(r)))
			case r < ' ', r > '~':
				fmt.Fprintf(&b, "&#x%x;", r)
			default:
				b.WriteRune(r)
			}
		}
		b.WriteByte('"')
	}
	return b.String()
}

// optional adds an attribute unless it is empty.
func (a attrs) optional(name, value string) attrs {
	if value == "" {
		return a
	}
	return append(a, name, value)
}

func (w *studioWriter) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

func (l *link) studioID() string { return "flow" + strconv.Itoa(l.number) }

func joinIDs[T interface{ studioID() string }](items []T) string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.studioID()
	}
	return strings.Join(ids, " ")
}

func (w *studioWriter) laneID(number int, pool bool) string {
	return map[bool]string{true: "bpmnpool", false: "bpmnswimlane"}[pool] + strconv.Itoa(w.highestNumber()+number)
}

func (p *Process) studio() ([]byte, error) {
	w := &studioWriter{Process: p}
	for _, s := range p.Steps {
		if s.typ.prefix == "" {
			w.fail(0, "cannot convert %s: how Studio stores %s (type %d) is not known", s, s.typ, s.typ.code)
		} else if s.typ.code == codeError && s.host == nil {
			w.fail(0, "cannot convert %s: the error event is attached to no task", s)
		}
	}
	if n := len(p.lanes); n > 0 && p.lanes[n-1].number > maxSteps {
		w.fail(0, "cannot convert lane %s: its number is above %d", p.lanes[n-1].name, maxSteps)
	}
	if w.err != nil {
		return nil, w.err
	}
	w.printf(`<?xml version="1.0" encoding="ASCII"?>`+"\n<xmi:XMI%s>\n", attrs{
		"xmi:version", "2.0", "xmlns:xmi", "http://www.omg.org/XMI", "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance",
		"xmlns:al", "http://eclipse.org/graphiti/mm/algorithms", "xmlns:bpmn2", "http://www.omg.org/spec/BPMN/20100524/MODEL-XMI",
		"xmlns:pi", "http://eclipse.org/graphiti/mm/pictograms",
	})
	w.drawing()
	w.model()
	w.printf("</xmi:XMI>\n")
	return []byte(w.out.String()), w.err
}

func (s *Step) String() string { return fmt.Sprintf("state %d (%s)", s.Number, s.Name) }

func (w *studioWriter) model() {
	element := func(name string, a attrs) { w.printf("  <bpmn2:%s%s/>\n", name, a) }
	head := attrs{"id", w.ID, "name", w.Name, "version", strconv.Itoa(w.version), "formSource", "server"}
	if w.Form != "" && w.FormID() == 0 {
		head[len(head)-1] = "local"
	}
	element("BpmnProcess", w.attrs(head.optional("cardIndex", w.Form), "the process", processFields, w.settings, w.lists, processLists))
	number := 1
	for _, l := range w.lanes {
		// Studio numbers lanes by counting them, so a gap needs a lane without a shape.
		for ; number < l.number; number++ {
			element("BpmnSwimLane", attrs{"id", w.laneID(number, false), "name", ""})
		}
		number++
		element(map[bool]string{true: "BpmnPool", false: "BpmnSwimLane"}[l.pool], attrs{"id", w.laneID(l.number, l.pool), "name", l.name, "cores", l.color})
	}
	for _, s := range w.shapes() {
		element(studioElements[s.typ.class], w.step(s))
	}
	for _, l := range w.links {
		a := attrs{"id", l.studioID(), "targetRef", l.to.studioID()}
		if l.from != nil {
			a = append(a, "sourceRef", l.from.studioID())
		}
		if l.settings["name"] == "" {
			a = append(a, "name", "")
		}
		element("SequenceFlow", w.attrs(a, "link "+strconv.Itoa(l.number), linkFields, l.settings, nil, nil))
	}
}

func (w *studioWriter) step(s *Step) attrs {
	t, owner := s.typ, s.String()
	a := attrs{"id", s.studioID(), "name", s.Name, "type", strconv.Itoa(t.code)}.
		optional("incoming", joinIDs(w.linksTo(s))).optional("outgoing", joinIDs(w.linksFrom(s))).optional("attachedEvents", joinIDs(w.errorEvents(s)))
	switch {
	case t.round():
		a = append(a, "signalId", "0")
	case t.class == classTask:
		a = append(a, "loopType", "0")
	case t.class == classSubprocess:
		a = append(a, "loopType", "0", "selectColleague", "1")
	}
	switch {
	case t.class == classGateway:
		a = append(a, "condition", w.branches(s))
	case t.code == codeService, t.code == codeScript:
		a = append(a, "scriptFileName", w.scriptFile(s))
	case t.code == codeMail:
		a = append(a, "messageData", wrapIn(docPackage+inMail, w.children(owner, mailFields, s.settings)))
	case t.timed():
		inner := w.children(owner, triggerFields, s.settings) + tag("isCondition", "false")
		if t.code == codeCondition {
			inner += tag("scriptCondition", w.scriptFile(s))
		}
		a = append(a, "trigger", wrapIn(docPackage+"BpmnTriggerData", inner))
	case s.host != nil:
		a = append(a, "sequenceAttached", strconv.Itoa(s.host.Number), "parentTask", s.host.studioID())
	case s.jump != nil:
		a = append(a, "linkId", s.jump.studioID())
	}
	return w.attrs(a, owner, slices.Concat(t.fields().in(""), t.fields().in(inService)), s.settings, s.lists, t.lists())
}

func wrapIn(name, inner string) string { return "<" + name + ">" + inner + "</" + name + ">" }

// attrs adds the settings that differ from what Studio assumes, and the lists.
func (w *studioWriter) attrs(a attrs, owner string, t table, s settings, all lists, kinds []*listKind) attrs {
	for _, f := range t {
		value, found := s[f.xml]
		switch {
		case f.attr == "" || !found:
		case f.unit == unitController:
			if class, inner := w.controller(owner, s[f.mechanismName()], value); class != "" {
				a = append(a, f.attr, wrapIn(class, inner))
			}
		case value == f.studio:
		case f.unit == unitDuration:
			seconds, _ := strconv.ParseFloat(value, 64)
			minutes := strconv.FormatFloat(seconds/60, 'f', -1, 64)
			a = append(a, f.attr, minutes+map[bool]string{false: ".0"}[strings.Contains(minutes, ".")])
		default:
			a = append(a, f.attr, value)
		}
	}
	for _, kind := range kinds {
		a = a.optional(kind.attr, w.list(owner, kind, all[kind]))
	}
	return a
}

func (f field) mechanismName() string { return strings.TrimSuffix(f.xml, "Configuration") + "Id" }

// children writes the fields of a nested object.
func (w *studioWriter) children(owner string, t table, s settings) string {
	inner := ""
	for _, f := range t {
		value, found := s[f.xml]
		switch {
		case f.attr == "" || !found:
		case f.unit == unitController:
			if class, content := w.controller(owner, s[f.mechanismName()], value); class != "" {
				inner += "<" + f.attr + ` class="` + class + `">` + content + "</" + f.attr + ">"
			}
		case f.xml == "runType":
			code, _ := strconv.Atoi(value)
			if code < 0 || code >= len(runTypes) {
				w.fail(0, "cannot convert %s: how Studio stores the timer unit %s is not known", owner, value)
				continue
			}
			inner += tag(f.attr, runTypes[code])
		default:
			inner += tag(f.attr, value)
		}
	}
	return inner
}

func (w *studioWriter) list(owner string, kind *listKind, items []settings) string {
	var apps []string
	byApp := map[string]string{}
	for i, item := range items {
		inner := w.children(owner, kind.fields, item)
		switch kind {
		case attachmentRules:
			inner = tag("id", strconv.Itoa(i+1)) + inner
		case attachmentAccess:
			inner = tag("companyId", "1") + tag("processId", w.ID) + tag("version", strconv.Itoa(w.version)) + inner
		}
		if byApp[item["appKey"]] == "" {
			apps = append(apps, item["appKey"])
		}
		byApp[item["appKey"]] += wrapIn(kind.item, inner)
	}
	switch {
	case len(items) == 0:
		return map[bool]string{true: "<list/>"}[kind == properties]
	case kind != appSettings:
		return wrapIn("list", byApp[""])
	}
	inner := ""
	for _, app := range apps {
		inner += wrapIn("entry", tag("string", app)+wrapIn("list", byApp[app]))
	}
	return wrapIn("map", inner)
}

func (w *studioWriter) branches(s *Step) string {
	list := ""
	for _, b := range s.branches {
		inner, rules := w.children(s.String(), branchFields, b.settings), ""
		if b.to != nil {
			inner += tag("targetTask", b.to.studioID())
		}
		for _, rule := range b.rules {
			rules += wrapIn(ruleClass, tag("tenantId", "0")+tag("version", "0")+tag("sequence", strconv.Itoa(s.Number))+
				tag("expressionOrder", b.settings["expressionOrder"])+w.children(s.String(), ruleFields, rule))
		}
		if rules != "" {
			inner += wrapIn("rules", rules)
		}
		list += wrapIn(conditionClass, inner)
	}
	return wrapIn("list", list)
}

// controller returns the class and the content of the object that stands for a configuration.
func (w *studioWriter) controller(owner, mechanism, configuration string) (class, inner string) {
	if configuration == "" && (mechanism == "" || mechanism == byCombined || assignerOf(mechanism) != nil) {
		return "", ""
	}
	// Studio can keep a configuration after its mechanism was cleared.
	for _, kind := range append(slices.Clip(assigners), &assigner{mechanism: byCombined}) {
		if _, fits := parseAssignment(kind.mechanism, configuration); fits {
			mechanism = cmp.Or(mechanism, kind.mechanism)
		}
	}
	a, _ := parseAssignment(mechanism, configuration) // Encode finds what this loses
	return w.controllerParts(owner, a)
}

func (w *studioWriter) controllerParts(owner string, a assignment) (class, inner string) {
	class = "Custom"
	switch kind := assignerOf(a.mechanism); {
	case a.mechanism == byCombined:
		for _, part := range a.parts {
			inner += wrapIn(w.controllerParts(owner, part))
		}
		class, inner = "Associated", tag("type", a.join)+`<controllers class="list">`+inner+"</controllers>"
	case a.mechanism == byExecutor:
		step := w.stepNamedBy(a)
		if step == nil {
			w.fail(0, "cannot convert %s: it is assigned to the executor of state %q, which does not exist", owner, a.target)
			return "", ""
		}
		class, inner = kind.class, tag(kind.child, step.studioID())+tag("returns", strconv.Itoa(slices.Index(executors, a.which)))
	case kind != nil:
		if class, inner = kind.class, tag(kind.child, a.target); a.mechanism == byGroupsOf {
			inner += tag("onlyWorkGroup", strconv.FormatBool(a.onlyWorkGroup)) + tag("includeCommunityGroups", strconv.FormatBool(a.communities))
		}
	}
	return controllerClass + class, inner + tag("mechanismName", a.mechanism)
}
