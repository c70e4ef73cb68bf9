package diagram

import (
	"cmp"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

const (
	maxNumber   = 1<<29 - 1
	maxIDLength = 50
	// errorSuffix makes the key of the error event that onError stands for.
	errorSuffix = ".error"
)

var processKeys = []string{"id", "name", "form", "lanes", "steps", "notes", "looseLinks", "scripts", "layout", "xml"}

// numberFor gives a number to what has none written. It depends on the key alone, so that no other
// change to the file can alter it. Open requests depend on these numbers: never change this function.
func numberFor(key string) int {
	h := fnv.New32a()
	_, _ = h.Write([]byte(key))
	return 10_000 + int(h.Sum32()%90_000)
}

type yamlReader struct {
	firstProblem
	p     *Process
	byKey map[string]*Step
}

func readYAML(stem, source string, base *Process) (*Process, error) {
	root, comments, err := parseYAML(strings.ReplaceAll(source, "\r\n", "\n"))
	if err != nil {
		return nil, err
	}
	p := &Process{Stem: stem, version: 1}
	r := &yamlReader{p: p, byKey: map[string]*Step{}}
	top := r.entries(root, "a process", processKeys, processFields.keys(), listKeys(processLists))
	p.ID, p.Form = r.text(top["id"]), r.text(top["form"])
	if p.Name = p.ID; top["name"] != nil {
		p.Name = r.text(top["name"])
	}
	switch {
	case strings.TrimSpace(p.ID) == "":
		r.fail(1, "the process has no id")
	case utf8.RuneCountInString(p.ID) > maxIDLength:
		r.fail(top["id"].line, "the id is longer than %d characters", maxIDLength)
	case top["steps"] == nil:
		r.fail(1, "the process has no steps")
	case len(top["steps"].items)+len(top["notes"].children())+len(top["lanes"].children()) > maxSteps:
		return nil, errTooLarge
	}
	r.lanes(top["lanes"])
	r.declare(top["steps"], top["notes"])
	if r.err != nil {
		return nil, r.err
	}
	p.settings, p.lists = r.settings(top, processFields, processFields.usual(0)), r.lists(top, processLists)
	for _, n := range top["steps"].items {
		r.stepDetails(n, top["lanes"] != nil)
	}
	r.notes(top["notes"])
	for _, n := range r.list(top["looseLinks"]) {
		r.link(nil, n)
	}
	for _, n := range r.mapping(top["scripts"], "scripts") {
		p.Scripts = append(p.Scripts, processxml.Event{ID: n.key, Code: r.text(n)})
	}
	if err := cmp.Or(r.err, p.checkSize()); err != nil {
		return nil, err
	}
	if top["layout"] == nil && base != nil {
		top["layout"] = p.inheritedLayout(base)
	}
	r.layout(top["layout"], top["lanes"])
	r.keepComments(root, comments)
	return p, r.err
}

func kindKeys() []string {
	var keys []string
	for _, t := range stepTypes {
		if t.variant == "" {
			keys = append(keys, t.key)
		}
	}
	return keys
}

func variantsOf(key string) []string {
	var variants []string
	for _, t := range stepTypes {
		if t.key == key && t.variant != "" {
			variants = append(variants, t.variant)
		}
	}
	return variants
}

// ownKeys are the keys of a step that no table has.
func (t *stepType) ownKeys() []string {
	keys := []string{t.key, "number", "lane", "next", "xml"}
	for _, more := range []struct {
		key string
		has bool
	}{
		{"type", variantsOf(t.key) != nil}, {"when", t.decides()}, {"onError", t.class == classTask}, {"attachedTo", t.code == codeError},
	} {
		if more.has {
			keys = append(keys, more.key)
		}
	}
	return keys
}

// declare makes the steps and notes, so that everything else can refer to them.
func (r *yamlReader) declare(steps, notes *node) {
	kinds := kindKeys()
	for _, n := range r.mapping(steps, "steps") {
		named := filter(r.mapping(n, "step "+n.key), func(item *node) bool { return slices.Contains(kinds, item.key) })
		if len(named) != 1 {
			if len(named) == 0 && len(n.items) > 0 {
				r.fail(n.items[0].line, "step %s does not say what it is%s", n.key, suggest(n.items[0].key, kinds))
			}
			r.fail(n.line, "step %s needs exactly one of %s, with its name", n.key, strings.Join(kinds, ", "))
			return
		}
		kind, variant := named[0].key, ""
		if variants := variantsOf(kind); variants != nil && n.get("type") != nil {
			variant = variants[r.choice(n.get("type"), variants)]
		}
		s := r.add(&r.p.Steps, &Step{Key: n.key, Name: r.text(named[0]), Line: n.line, typ: typeByKey(kind, variant)}, n.get("number"))
		if catch := n.get("onError"); !catch.isEmpty() {
			event := r.add(&r.p.Steps, &Step{Key: n.key + errorSuffix, Name: s.Name, Line: catch.line, typ: typeByCode(codeError), host: s}, nil)
			event.settings = r.p.usual(event)
		}
	}
	for _, n := range r.mapping(notes, "notes") {
		r.add(&r.p.notes, &Step{Key: n.key, Name: r.text(cmp.Or(n.get("text"), n)), Line: n.line, typ: noteType}, n.get("number"))
	}
	for _, n := range steps.children() {
		if s := r.byKey[n.key]; s != nil && s.typ.code == codeError {
			if s.host = r.step(cmp.Or(n.get("attachedTo"), &node{line: n.line, key: "attachedTo"})); s.host != nil && s.host.typ.class != classTask {
				r.fail(n.line, "an error event can be attached only to a task or a service")
			}
		}
	}
}

func (r *yamlReader) add(list *[]*Step, s *Step, number *node) *Step {
	if s.Number = numberFor(s.Key); number != nil {
		s.Number = r.int(number, 1, maxNumber)
	}
	if other := first(*list, func(o *Step) bool { return o.Number == s.Number }); other != nil {
		r.fail(s.Line, "%s and %s both have the number %d: write another number in the newer one", other.Key, s.Key, s.Number)
	}
	if r.byKey[s.Key] != nil || s.Key == "" || strings.Contains(s.Key, arrow) {
		r.fail(s.Line, "the key %.60q is empty, is used twice or holds an arrow", s.Key)
	}
	r.byKey[s.Key], *list = s, append(*list, s)
	return s
}

func keysOf(steps []*Step) []string {
	keys := make([]string, len(steps))
	for i, s := range steps {
		keys[i] = s.Key
	}
	return keys
}

func (r *yamlReader) step(n *node) *Step {
	s := r.byKey[r.text(n)]
	switch {
	case s != nil && s.typ != noteType:
		return s
	case r.err != nil:
	case n.text == "":
		r.fail(n.line, "%s must name a step", cmp.Or(n.key, "this item"))
	default:
		r.fail(n.line, "there is no step %.60q%s", n.text, suggest(n.text, keysOf(r.p.Steps)))
	}
	return nil
}

// usual gives the values that YAML leaves out of a step.
func (p *Process) usual(s *Step) settings {
	usual := s.typ.fields().usual(0)
	maps.Copy(usual, p.derived(s))
	if s.typ.code == codeService {
		if usual["executionType"] = "2"; len(p.errorEvents(s)) > 0 {
			usual["executionType"] = "1"
		}
	}
	return usual
}

func usualBranch(position int, hasRules bool) settings {
	usual := branchFields.usual(position)
	if hasRules {
		usual["conditionType"] = "1"
	} else {
		usual["condition"] = "true"
	}
	return usual
}

func (r *yamlReader) stepDetails(n *node, lanesDeclared bool) {
	s := r.byKey[n.key]
	t := s.typ
	found := r.entries(n, t.key+" "+s.Key, t.ownKeys(), t.fields().keys(), listKeys(t.lists()))
	s.settings, s.lists = r.settings(found, t.fields(), r.p.usual(s)), r.lists(found, t.lists())
	if lane := found["lane"]; !lane.isEmpty() {
		s.lane = r.lane(lane, lanesDeclared)
	}
	for i, item := range r.list(found["when"]) {
		r.branch(s, i, item)
	}
	for _, item := range r.list(found["next"]) {
		if to := r.byKey[item.text]; t.code == codeGoto && to != nil && to.typ.code == codeLabel {
			s.jump = to
		} else if r.link(s, item); t.code == codeGoto {
			r.fail(item.line, "the next of a goto must be a label step")
		}
	}
	for _, item := range r.list(found["onError"]) {
		r.link(r.byKey[s.Key+errorSuffix], item)
	}
}

func (r *yamlReader) link(from *Step, n *node) {
	found := entries{"to": n}
	if n.kind != scalarNode {
		found = r.entries(n, "a link", []string{"to", "xml"}, linkFields.keys())
	}
	if to := r.step(cmp.Or(found["to"], &node{line: n.line, key: "to"})); to != nil {
		r.p.links = append(r.p.links, &link{from: from, to: to, settings: r.settings(found, linkFields, linkFields.usual(0))})
	}
}

// branch reads a condition. Its link takes its settings from the same mapping.
func (r *yamlReader) branch(s *Step, position int, n *node) {
	found := r.entries(n, "a branch", []string{"next", "rules", "xml"}, branchFields.keys(), linkFields.keys())
	own := maps.Clone(found)
	delete(own, "xml")
	b := &branch{rules: r.items(found["rules"], ruleFields, "rules")}
	b.settings = r.settings(own, branchFields, usualBranch(position, len(b.rules) > 0))
	if order := b.settings["expressionOrder"]; slices.ContainsFunc(s.branches, func(o *branch) bool { return o.settings["expressionOrder"] == order }) {
		r.fail(n.line, "two branches of %s have the order %s", s.Key, order)
	}
	s.branches = append(s.branches, b)
	if found["next"] == nil {
		r.p.warn(n.line, "this branch of %s leads nowhere: it has no next", s.Key)
		return
	}
	if b.to = r.step(found["next"]); b.to == nil {
		return
	}
	l := r.p.linkBetween(s, b.to)
	if l == nil {
		l = &link{from: s, to: b.to, settings: linkFields.usual(0)}
		r.p.links = append(r.p.links, l)
	}
	r.settings(found, linkFields, l.settings)
}

func (r *yamlReader) notes(notes *node) {
	for _, n := range filter(notes.children(), func(n *node) bool { return n.kind == mapNode }) {
		for _, item := range r.list(r.entries(n, "note "+n.key, []string{"text", "about", "number"})["about"]) {
			if to := r.step(item); to != nil {
				r.p.links = append(r.p.links, &link{from: r.byKey[n.key], to: to, settings: settings{}})
			}
		}
	}
}

// keepComments gives each step the comments in it and just above it. The process gets the others.
func (r *yamlReader) keepComments(root *node, comments []comment) {
	var starts []*node
	for _, n := range root.items {
		if starts = append(starts, n); n.key == "steps" {
			starts = append(starts, n.items...)
		}
	}
	startAt := make(map[int]*node, len(starts))
	for _, n := range starts {
		startAt[n.line] = n
	}
	owners := make([]*node, len(comments))
	for i, c := range slices.Backward(comments) {
		if owners[i] = cmp.Or(startAt[c.line], startAt[c.line+1]); owners[i] != nil {
			startAt[c.line] = owners[i]
		} else if after, _ := slices.BinarySearchFunc(starts, c.line, func(n *node, line int) int { return n.line - line }); after > 0 {
			owners[i] = starts[after-1]
		}
	}
	for i, c := range comments {
		if owner := owners[i]; owner != nil && !slices.Contains(root.items, owner) {
			r.byKey[owner.key].comments = append(r.byKey[owner.key].comments, c.text)
		} else {
			r.p.comments = append(r.p.comments, c.text)
		}
	}
}
