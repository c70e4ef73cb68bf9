package diagram

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

const arrow = " -> "

var hexColor = lazy.Regexp(`^[0-9a-fA-F]{6}$`)

func (l *lane) usualColor() string { return map[bool]string{true: "FFFFFF", false: "E4EBF5"}[l.pool] }

// addLane numbers a lane after the others.
func (p *Process) addLane(l *lane) *lane {
	if l.number, l.color = 1, l.usualColor(); len(p.lanes) > 0 {
		l.number = p.lanes[len(p.lanes)-1].number + 1
	}
	p.lanes = append(p.lanes, l)
	return l
}

func (r *yamlReader) lanes(lanes *node) {
	for _, n := range r.mapping(lanes, "lanes") {
		found := entries{"name": n}
		if n.kind != scalarNode {
			found = r.entries(n, "lane "+n.key, []string{"name", "pool", "color", "number", "parent"})
		}
		l := r.p.addLane(&lane{key: n.key, name: r.text(cmp.Or(found["name"], textNode(n.key))), pool: r.flag(found["pool"])})
		if found["number"] != nil {
			l.number = r.int(found["number"], l.number, maxNumber)
		}
		if color := found["color"]; color != nil {
			if l.color = r.text(color); l.color != "" && !hexColor().MatchString(l.color) {
				r.fail(color.line, "color must be six hexadecimal digits, such as E4EBF5")
			}
		}
	}
}

// lane finds a step's lane. Without a list of lanes, naming one makes it.
func (r *yamlReader) lane(n *node, declared bool) *lane {
	key := r.text(n)
	var keys []string
	for _, l := range r.p.lanes {
		if keys = append(keys, l.key); l.key == key {
			return l
		}
	}
	if declared {
		r.fail(n.line, "there is no lane %.60q%s", key, suggest(key, keys))
		return nil
	}
	return r.p.addLane(&lane{key: key, name: key})
}

// linkNames names each link by its ends, as the layout does.
func (p *Process) linkNames() []string {
	names, seen := make([]string, len(p.links)), map[string]int{}
	for i, l := range p.links {
		name := "nowhere" + arrow + l.to.Key
		if l.from != nil {
			name = l.from.Key + arrow + l.to.Key
		}
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprintf(" (%d)", seen[name])
		}
		names[i] = name
	}
	return names
}

func (r *yamlReader) numbers(n *node, shape string, counts ...int) []int {
	values := make([]int, 4)
	for _, count := range counts {
		if n.kind == listNode && len(n.items) == count {
			for i, item := range n.items {
				values[i] = r.int(item, map[bool]int{true: -maxCoordinate, false: 0}[i < 2], maxCoordinate)
			}
			return values
		}
	}
	r.fail(n.line, "%s must be %s", cmp.Or(n.key, "a bend"), shape)
	return values
}

// layout reads the positions and works out the missing ones. The position of something that is gone is
// ignored, so that removing a step is one edit.
func (r *yamlReader) layout(layout, lanes *node) {
	p, found := r.p, r.entries(layout, "layout", []string{"lanes", "steps", "links"})
	for _, n := range r.mapping(found["lanes"], "layout.lanes") {
		if l := first(p.lanes, func(l *lane) bool { return l.key == n.key }); l != nil {
			v := r.numbers(n, "[x, y, width, height]", 4)
			l.box, l.placed = box{v[0], v[1], v[2], v[3]}, true
		}
	}
	for _, n := range r.mapping(found["steps"], "layout.steps") {
		s := r.byKey[n.key]
		if s == nil {
			p.warn(n.line, "the layout places %.60q, which is no step", n.key)
			continue
		}
		v := r.numbers(n, "[x, y] or [x, y, width, height]", 2, 4)
		if s.placeAt(v[0], v[1]); v[2] > 0 && v[3] > 0 {
			s.box.w, s.box.h = v[2], v[3]
		}
		if s.lane != nil && !s.lane.box.contains(s.outline().center()) {
			s.placed = false // it was moved to another lane
		}
	}
	r.linkLayout(found["links"])
	if r.err != nil {
		return
	}
	p.completeLayout()
	for i, n := range lanes.children() {
		if parent := n.get("parent"); parent != nil {
			first(p.lanes, func(l *lane) bool { return l.key == lanes.items[i].key }).parent = r.int(parent, 0, maxNumber)
		}
	}
}

func (r *yamlReader) linkLayout(links *node) {
	names, byName, taken := r.p.linkNames(), map[string]*link{}, map[int]bool{0: true}
	for i, name := range names {
		byName[name] = r.p.links[i]
	}
	for _, n := range r.mapping(links, "layout.links") {
		l, found := byName[n.key], r.entries(n, "the layout of a link", []string{"number", "via"})
		if l == nil {
			continue
		}
		for _, bend := range r.list(found["via"]) {
			v := r.numbers(bend, "[x, y]", 2)
			l.bends = append(l.bends, point{v[0], v[1]})
		}
		if l.routed = true; found["number"] != nil {
			if l.number = r.int(found["number"], 1, maxNumber); taken[l.number] {
				r.fail(n.line, "two links have the number %d", l.number)
			}
			taken[l.number] = true
		}
	}
	for i, l := range r.p.links {
		if l.number == 0 {
			for l.number = numberFor(names[i]); taken[l.number]; {
				l.number++
			}
			taken[l.number] = true
		}
	}
}

func numbersNode(values ...int) *node {
	n := &node{kind: listNode}
	for _, value := range values {
		n.items = append(n.items, bareNode(value))
	}
	return n
}

func (w *yamlWriter) laneNodes() *node {
	lanes, previous := &node{kind: mapNode, block: true}, 0
	for _, l := range w.lanes {
		n := &node{kind: mapNode}
		n.add("name", textNode(l.name))
		if l.pool {
			n.add("pool", bareNode("true"))
		}
		if l.color != l.usualColor() {
			n.add("color", textNode(l.color))
		}
		if l.number != previous+1 {
			n.add("number", bareNode(l.number))
		}
		if l.parent != w.poolAround(l) {
			n.add("parent", bareNode(l.parent))
		}
		if previous = l.number; len(n.items) == 1 {
			n = n.items[0]
		}
		lanes.add(l.key, n)
	}
	return lanes
}

func (w *yamlWriter) layoutNode() *node {
	lanes, steps, links := &node{kind: mapNode, block: true}, &node{kind: mapNode, block: true}, &node{kind: mapNode, block: true}
	for _, l := range w.lanes {
		lanes.add(l.key, numbersNode(l.box.x, l.box.y, l.box.w, l.box.h))
	}
	names := w.linkNames()
	addLinks := func(from *Step) {
		for i, l := range w.links {
			if l.from != from {
				continue
			}
			n, via := &node{kind: mapNode}, &node{kind: listNode}
			if l.number != numberFor(names[i]) {
				n.add("number", bareNode(l.number))
			}
			for _, bend := range l.bends {
				via.items = append(via.items, numbersNode(bend.x, bend.y))
			}
			n.set("via", via)
			links.add(names[i], n)
		}
	}
	for _, s := range w.shapes() {
		b := s.outline()
		if width, height := s.usualSize(); b.w == width && b.h == height {
			steps.add(s.Key, numbersNode(b.x, b.y))
		} else {
			steps.add(s.Key, numbersNode(b.x, b.y, b.w, b.h))
		}
		addLinks(s)
	}
	addLinks(nil)
	layout := &node{kind: mapNode, block: true}
	layout.set("lanes", lanes)
	layout.set("steps", steps)
	layout.set("links", links)
	return layout
}

// uniqueKey makes a key of a name, and adds a number if that key is taken.
func uniqueKey(name, fallback string, number int, taken map[string]bool) string {
	key := cmp.Or(slug(name), fallback)
	for taken[key] || key == "nowhere" {
		key += "_" + strconv.Itoa(number)
	}
	taken[key] = true
	return key
}
