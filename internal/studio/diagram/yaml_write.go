package diagram

import (
	"cmp"
	"slices"
	"strings"
)

type yamlWriter struct{ *Process }

// KeepKeys takes the keys, the order and the comments of an earlier YAML source of the process,
// so that writing it again changes only what differs.
func (p *Process) KeepKeys(earlier *Process) {
	p.comments = earlier.comments
	p.sortByFlow()
	position, last := map[*Step]int{}, 0
	for _, s := range p.Steps {
		if i := slices.IndexFunc(earlier.Steps, func(o *Step) bool { return o.Number == s.Number }); i >= 0 {
			s.Key, s.comments, last = earlier.Steps[i].Key, earlier.Steps[i].comments, i
		}
		position[s] = last
	}
	slices.SortStableFunc(p.Steps, func(a, b *Step) int { return cmp.Compare(position[a], position[b]) })
	for _, n := range p.notes {
		if old := first(earlier.notes, func(o *Step) bool { return o.Number == n.Number }); old != nil {
			n.Key = old.Key
		}
	}
	unused := slices.Clone(earlier.lanes)
	for _, l := range p.lanes {
		if i := slices.IndexFunc(unused, func(o *lane) bool { return o.name == l.name }); i >= 0 {
			l.key = unused[i].key
			unused = slices.Delete(unused, i, i+1)
		}
	}
}

// giveKeys names what has no key yet, avoiding the reserved ones.
func (p *Process) giveKeys(reserved ...string) {
	if !slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Key != "" }) {
		p.sortByFlow()
	}
	taken, lanes := map[string]bool{}, map[string]bool{}
	for _, key := range append(keysOf(p.shapes()), reserved...) {
		taken[key] = true
	}
	for _, s := range p.shapes() {
		if s.Key == "" {
			s.Key = uniqueKey(map[bool]string{true: s.Name}[s.typ != noteType], s.typ.key, s.Number, taken)
		}
	}
	for _, l := range p.lanes {
		lanes[l.key] = true
	}
	for _, l := range p.lanes {
		if l.key == "" {
			l.key = uniqueKey(l.name, "lane", l.number, lanes)
		}
	}
}

func (p *Process) yamlTree() *node {
	p.giveKeys()
	w, root := &yamlWriter{p}, &node{kind: mapNode}
	root.add("id", textNode(p.ID))
	root.items[0].comments = p.comments
	root.add("name", textNode(p.Name))
	if p.FormID() != 0 {
		root.add("form", bareNode(p.FormID()))
	} else if p.Form != "" {
		root.add("form", textNode(p.Form))
	}
	w.setAll(root, processFields, p.settings, processFields.usual(0))
	for _, kind := range processLists {
		root.set(kind.key, w.items(kind.fields, p.lists[kind]))
	}
	root.set("lanes", w.laneNodes())
	steps, notes, scripts := &node{kind: mapNode, block: true}, &node{kind: mapNode, block: true}, &node{kind: mapNode, block: true}
	for _, s := range filter(p.Steps, func(s *Step) bool { return !w.isOnError(s) }) {
		steps.add(s.Key, w.step(s))
	}
	for _, n := range p.notes {
		notes.add(n.Key, w.note(n))
	}
	for _, script := range p.Scripts {
		scripts.add(script.ID, textNode(script.Code))
	}
	root.add("steps", steps)
	root.set("notes", notes)
	root.set("looseLinks", w.linkNodes(p.linksFrom(nil)))
	root.set("scripts", scripts)
	root.set("layout", w.layoutNode())
	return root
}

func (n *node) document() []byte {
	var b strings.Builder
	n.write(&b, "", "")
	return []byte(b.String())
}

// isOnError reports an error event that is exactly what onError makes.
func (w *yamlWriter) isOnError(s *Step) bool {
	if s.host == nil || s.Key != s.host.Key+errorSuffix || s.Number != numberFor(s.Key) || s.Name != s.host.Name || len(w.linksFrom(s)) == 0 {
		return false
	}
	differences := &node{kind: mapNode}
	w.setAll(differences, s.typ.fields(), s.settings, w.usual(s))
	return len(differences.items) == 0
}

func (w *yamlWriter) step(s *Step) *node {
	n := &node{kind: mapNode, comments: s.comments}
	n.add(s.typ.key, textNode(s.Name))
	if s.typ.variant != "" {
		n.add("type", textNode(s.typ.variant))
	}
	if s.Number != numberFor(s.Key) {
		n.add("number", bareNode(s.Number))
	}
	if s.host != nil {
		n.add("attachedTo", textNode(s.host.Key))
	} else if l := w.laneAround(s); l != nil {
		n.add("lane", textNode(l.key))
	}
	w.setAll(n, s.typ.fields(), s.settings, w.usual(s))
	for _, kind := range s.typ.lists() {
		n.set(kind.key, w.items(kind.fields, s.lists[kind]))
	}
	for _, event := range filter(w.errorEvents(s), w.isOnError) {
		n.set("onError", w.linkNodes(w.linksFrom(event)))
	}
	when, links := &node{kind: listNode, block: true}, w.linksFrom(s)
	for i, b := range s.branches {
		item := &node{kind: mapNode}
		w.setAll(item, branchFields, b.settings, usualBranch(i, len(b.rules) > 0))
		item.set("rules", w.items(ruleFields, b.rules))
		if b.to != nil {
			item.add("next", textNode(b.to.Key))
		}
		if at := slices.Index(links, w.linkBetween(s, b.to)); at >= 0 {
			w.setAll(item, linkFields, links[at].settings, linkFields.usual(0))
			links = slices.Delete(links, at, at+1)
		}
		when.items, n.block = append(when.items, item), true
	}
	n.set("when", when)
	if s.jump != nil {
		n.add("next", textNode(s.jump.Key))
	} else {
		n.set("next", w.linkNodes(links))
	}
	return n
}

// linkNodes writes a link that has no settings as the key of its target, and a list of one as that one.
func (w *yamlWriter) linkNodes(links []*link) *node {
	list := &node{kind: listNode}
	for _, l := range links {
		n := &node{kind: mapNode}
		n.add("to", textNode(l.to.Key))
		if !l.fromNote() {
			w.setAll(n, linkFields, l.settings, linkFields.usual(0))
		}
		if len(n.items) == 1 {
			n = n.items[0]
		}
		list.items = append(list.items, n)
	}
	if len(list.items) == 1 {
		return list.items[0]
	}
	return list
}

func (w *yamlWriter) note(note *Step) *node {
	n := &node{kind: mapNode}
	n.add("text", textNode(note.Name))
	if note.Number != numberFor(note.Key) {
		n.add("number", bareNode(note.Number))
	}
	n.set("about", w.linkNodes(w.linksFrom(note)))
	return n
}

// NewYAML writes a process to start from: a request, one approval, and two ends. The approval reads
// the form field "approved", which holds "yes" to approve. Without a form name the process has no form.
func NewYAML(id, name, form string) ([]byte, error) {
	head := "id: " + quote(id) + "\nname: " + quote(cmp.Or(name, id)) + "\n"
	if form != "" {
		head += "form: " + quote(form) + "\n"
	}
	source := head + `steps:
  request: {start: Request, number: 1, lane: Requester, next: review}
  # Assign this to the reviewers, as in {poolRole: managers} or {poolGroup: finance}.
  review: {task: Review, number: 2, lane: Reviewer, assign: {executor: request}, deadline: 16h, next: decide}
  decide:
    gateway: Approved?
    number: 3
    when:
      - {if: 'hAPI.getCardValue("approved") == "yes"', next: approved, name: 'Yes'}
      - {next: refused, name: 'No'}
  approved: {end: Approved, number: 4}
  refused: {end: Refused, number: 5}
`
	_, err := readYAML(id, source, nil)
	return []byte(source), err
}
