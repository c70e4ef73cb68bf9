package diagram

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// notSettings are the fields that a server keeps for itself, or that the model holds in its own way.
var notSettings = []string{
	"companyId", "processId", "version", "id", "rowId", "openInstances", "creationDate", "authorName", "processCategoryId", "destinationStates",
	"processDescription", "sequence", "stateName", "positionX", "positionY", "parentSequence", "linkSequence", "initialStateSequence", "finalStateSequence",
}

// plainTypes gives a type to the states of a process that was not drawn in Studio.
var plainTypes = map[processxml.Kind]int{
	processxml.KindStart: 10, processxml.KindTask: 80, processxml.KindService: codeScript, processxml.KindEvent: 30, processxml.KindGateway: codeExclusive,
	processxml.KindFork: codeFork, processxml.KindJoin: codeJoin, processxml.KindSubprocess: 100, processxml.KindEnd: 60,
}

// row is a row of the XML, with the fields of its key among its own.
type row struct {
	settings
	line int
}

type definitionReader struct {
	firstProblem
	p     *Process
	rows  map[string][]row
	steps map[int]*Step
}

// FromDefinition reads a definition into the model, with its scripts. What the model cannot hold is
// left out here, and makes [Process.Encode] refuse.
func FromDefinition(def *processxml.Definition) (*Process, error) {
	root, err := xmltree.Parse(def.Bytes())
	if err != nil {
		return nil, err
	}
	p := &Process{ID: def.ID, Name: def.Description, Scripts: def.Events, version: def.Version, lists: lists{}}
	if def.FormID != 0 {
		p.Form = strconv.Itoa(def.FormID)
	}
	r := &definitionReader{p: p, rows: map[string][]row{}, steps: map[int]*Step{}}
	r.collect(root)
	if len(def.States) > maxSteps || len(def.Links) > maxLinks {
		return nil, errTooLarge
	}
	head := r.rows["ProcessDefinition"][0]
	p.settings = head.with(processFields.in(""), true)
	maps.Copy(p.settings, r.rows[inVersion][0].with(processFields.in(inVersion), false))
	if p.settings["icon"] == "flaticon-process" { // Fluig 2.0 supplies it
		delete(p.settings, "icon")
	}
	r.states(def)
	r.lanesAndNotes()
	r.links()
	r.branches()
	r.items()
	r.sizes(def.Diagram)
	if r.err != nil {
		return nil, r.err
	}
	if err := p.checkSize(); err != nil {
		return nil, err
	}
	p.lost = p.differenceFrom(def, "a converted process")
	return p, nil
}

func (r *definitionReader) collect(list *element) {
	for _, e := range list.Children {
		if e.Name == "list" {
			r.collect(e)
			continue
		}
		s := make(settings, len(e.Children))
		for _, c := range e.Children {
			if !strings.HasSuffix(c.Name, "PK") {
				s[c.Name] = c.Text
				continue
			}
			for _, part := range c.Children {
				s[part.Name] = part.Text
			}
		}
		r.rows[e.Name] = append(r.rows[e.Name], row{s, e.Line})
	}
}

func isZero(value string) bool {
	return value == "" || value == "0" || value == "0.0" || value == "false"
}

// with takes the fields of a table from a row. An absent field means the same as a zero one.
func (w row) with(t table, keepUnknown bool) settings {
	s := make(settings, len(t))
	for _, f := range t {
		value, found := w.settings[f.xml]
		if f.zero() != "" {
			value = strings.TrimSuffix(strings.TrimSpace(value), ".0")
		}
		switch {
		case f.studio == absent && (value == "" || value == f.zero()):
		case found && value != "":
			s[f.xml] = value
		case f.xml == "frequency": // older releases of Studio have none
			s[f.xml] = f.studio
		case f.key == "" && !isZero(f.studio):
			s[f.xml] = ""
		default:
			s[f.xml] = f.zero()
		}
	}
	if keepUnknown {
		for _, name := range unknownNames(t, w.settings) {
			if !isZero(strings.TrimSpace(w.settings[name])) && !slices.Contains(notSettings, name) {
				s[name] = w.settings[name]
			}
		}
	}
	return s
}

func (r *definitionReader) int(w row, name string) int {
	value := strings.TrimSpace(w.settings[name])
	n, err := strconv.ParseInt(cmp.Or(value, "0"), 10, 32)
	if err != nil {
		r.fail(w.line, "<%s> is %.40q, where a number belongs", name, value)
	}
	return int(n)
}

func (r *definitionReader) coordinate(w row, name string) int {
	n := r.int(w, name)
	if abs(n) > maxCoordinate {
		r.fail(w.line, "<%s> is beyond %d", name, maxCoordinate)
	}
	return n
}

func (r *definitionReader) position(w row) (x, y int) {
	return r.coordinate(w, "positionX"), r.coordinate(w, "positionY")
}

func (r *definitionReader) states(def *processxml.Definition) {
	for _, w := range r.rows["ProcessState"] {
		s := &Step{Number: r.int(w, "sequence"), Name: w.settings["stateName"], Line: w.line, typ: typeByCode(r.int(w, "bpmnType")), lists: lists{}}
		if s.typ == nil {
			state, _ := def.State(s.Number)
			s.typ = typeByCode(cmp.Or(plainTypes[state.Kind], 80))
		}
		if r.steps[s.Number] != nil {
			r.fail(w.line, "two states have the number %d", s.Number)
		}
		s.settings = s.typ.fields()[len(stateFields):].usual(0)
		maps.Copy(s.settings, w.with(s.typ.fields()[:len(stateFields)], true))
		// Studio and a server fill these in differently, to no effect.
		if s.typ.class == classEnd {
			s.settings["stateType"] = "6"
		}
		if f, _ := s.typ.fields().field("selectColleague"); f.key == "" {
			if s.settings[f.xml] = f.studio; f.studio == absent {
				delete(s.settings, f.xml)
			}
		}
		s.placeAt(r.position(w))
		r.steps[s.Number], r.p.Steps = s, append(r.p.Steps, s)
	}
	for i, w := range r.rows["ProcessState"] {
		if s := r.p.Steps[i]; s.typ.code == codeError {
			if host := r.steps[r.int(w, "parentSequence")]; host != nil && host.typ.class == classTask {
				s.host = host
			}
		}
	}
}

func (r *definitionReader) sorted(name, by string) []row {
	rows := slices.Clone(r.rows[name])
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(r.int(a, by), r.int(b, by)) })
	return rows
}

func (r *definitionReader) lanesAndNotes() {
	for _, w := range r.sorted("SwimLane", "sequence") {
		x, y := r.position(w)
		r.p.lanes = append(r.p.lanes, &lane{
			name: w.settings["stateName"], color: w.settings["color"], number: r.int(w, "sequence"), parent: r.int(w, "parentSequence"),
			pool: r.int(w, "type") == 1, box: box{x, y, r.coordinate(w, "width"), r.coordinate(w, "height")}, placed: true,
		})
	}
	for _, w := range r.rows["ProcessComponGraf"] {
		note := &Step{Number: r.int(w, "componGrafSequence"), Name: w.settings["stateName"], typ: noteType}
		note.placeAt(r.position(w))
		r.p.notes = append(r.p.notes, note)
	}
}

func (r *definitionReader) links() {
	bends := map[int][]point{}
	for _, w := range r.sorted("ProcessLinkBend", "bendSequence") {
		x, y := r.position(w)
		bends[r.int(w, "linkSequence")] = append(bends[r.int(w, "linkSequence")], point{x, y})
	}
	add := func(w row, from *Step) {
		l := &link{number: r.int(w, "linkSequence"), from: from, to: r.steps[r.int(w, "finalStateSequence")], settings: w.with(linkFields, true), routed: true}
		switch l.bends = bends[l.number]; {
		case l.to == nil:
		case from != nil && from.typ.code == codeGoto && l.to.typ.code == codeLabel:
			from.jump = l.to
		default:
			r.p.links = append(r.p.links, l)
		}
	}
	for _, w := range r.rows["ProcessLink"] {
		add(w, r.steps[r.int(w, "initialStateSequence")])
	}
	for _, w := range r.rows["ProcessLinkAssoc"] {
		if note := first(r.p.notes, func(n *Step) bool { return n.Number == r.int(w, "initialStateSequence") }); note != nil {
			add(w, note)
		}
	}
}

func (r *definitionReader) branches() {
	rules := map[[2]int][]settings{}
	for _, w := range r.sorted("ConditionProcessAutomaticRules", "ruleOrder") {
		owner := [2]int{r.int(w, "sequence"), r.int(w, "expressionOrder")}
		rules[owner] = append(rules[owner], w.with(ruleFields, false))
	}
	for _, w := range r.sorted("ConditionProcessState", "expressionOrder") {
		if s := r.steps[r.int(w, "sequence")]; s != nil && s.typ.decides() {
			s.branches = append(s.branches, &branch{
				to: r.steps[r.int(w, "destinationSequenceId")], settings: w.with(branchFields, false), rules: rules[[2]int{s.Number, r.int(w, "expressionOrder")}],
			})
		}
	}
}

func (r *definitionReader) items() {
	for kind, order := range map[*listKind]string{descriptors: "slotId", properties: "stateSequence", attachmentAccess: "sequence"} {
		for _, w := range r.sorted(kind.row, order) {
			r.p.lists[kind] = append(r.p.lists[kind], w.with(kind.fields, false))
		}
	}
	for _, kind := range []*listKind{attachmentRules, appSettings, fieldMaps} {
		for _, w := range r.rows[kind.row] {
			if s := r.steps[r.int(w, "stateSequence")]; s != nil {
				s.lists[kind] = append(s.lists[kind], w.with(kind.fields, false))
			}
		}
	}
	for _, w := range r.rows[inService] {
		if s := r.steps[r.int(w, "sequence")]; s != nil {
			maps.Copy(s.settings, w.with(s.typ.fields().in(inService), false))
		}
	}
	for _, w := range r.rows[inTrigger] {
		if s := r.steps[r.int(w, "stateSequence")]; s != nil {
			maps.Copy(s.settings, w.with(s.typ.fields().in(inTrigger), false))
			mail, _ := xmltree.Parse([]byte(w.settings["value"])) // only a mail task has XML here
			for _, f := range s.typ.fields().in(inMail) {
				s.settings[f.xml] = mail.Value(f.xml)
			}
		}
	}
}

// sizes takes the size of each task from the picture, as the XML has only positions.
func (r *definitionReader) sizes(svg string) {
	root, _ := xmltree.Parse([]byte(svg)) // without a picture the usual sizes stay
	for _, g := range root.Items() {
		n, _ := strconv.Atoi(g.Attr("sequence"))
		s, rect := r.steps[n], g.Child("rect")
		if s == nil || s.typ.round() || s.typ.class == classGateway {
			continue
		}
		w, _ := strconv.ParseFloat(rect.Attr("width"), 64)
		h, _ := strconv.ParseFloat(rect.Attr("height"), 64)
		if math.Min(w, h) >= errorSize && math.Max(w, h) < 1000 {
			s.box.w, s.box.h = int(w), int(h)
		}
	}
}
