package diagram

import "slices"

const (
	labelWidth      = 100
	labelSize       = 10
	labelLineHeight = 12
)

// label is text outside a shape.
type label struct {
	lines []string
	box   box
}

func newLabel(text string) label {
	l := label{lines: wrap(text, labelWidth, labelSize)}
	for _, line := range l.lines {
		l.box.w = max(l.box.w, textWidth(line, labelSize))
	}
	l.box.h = len(l.lines) * labelLineHeight
	return l
}

func (s *Step) hasOuterLabel() bool {
	return s.typ.class == classGateway || s.typ.round() && s.typ.code != codeError
}

// labelPlaces lists where the label of an event or a gateway can go, the best first.
func (s *Step) labelPlaces(w, h int) []box {
	b := s.outline()
	c := b.center()
	above, below := box{c.x - w/2, b.y - h - 4, w, h}, box{c.x - w/2, b.bottom() + 4, w, h}
	sides := []box{{b.right() + 6, c.y - h/2, w, h}, {b.x - w - 6, c.y - h/2, w, h}}
	dx, dy := 12, b.h/2-8
	if s.typ.round() {
		dx, dy = 8, b.h/2+2
	}
	corners := []box{{c.x - dx - w, c.y - dy - h, w, h}, {c.x + dx, c.y - dy - h, w, h}, {c.x - dx - w, c.y + dy, w, h}, {c.x + dx, c.y + dy, w, h}}
	if s.typ.round() {
		return slices.Concat([]box{below, above}, sides, corners)
	}
	return slices.Concat([]box{above, corners[0], below}, corners[1:], sides)
}

// labelRoom is the place that the layout keeps free for a label. That of a gateway leaves its four tips free.
func (p *Process) labelRoom(s *Step) box {
	size := newLabel(s.Name).box
	if !s.hasOuterLabel() || size.w == 0 {
		return box{}
	}
	own := s.outline().center()
	isBelow := func(o *Step) bool {
		return o != nil && o.placed && abs(o.outline().center().x-own.x) < taskWidth/2 && o.outline().center().y > own.y
	}
	linkedBelow := slices.ContainsFunc(p.links, func(l *link) bool { return l.to == s && isBelow(l.from) || l.from == s && isBelow(l.to) })
	if places := s.labelPlaces(size.w, size.h); s.typ.class == classGateway || linkedBelow {
		return places[1]
	}
	return s.labelPlaces(size.w, size.h)[0]
}

// labeler puts each label where it covers the least.
type labeler struct {
	solid   []box // shapes, and the labels so far
	lines   map[*link][]box
	borders []box
}

func (p *Process) newLabeler(paths map[*link][]point) *labeler {
	lb := &labeler{lines: map[*link][]box{}}
	for _, s := range p.shapes() {
		b := s.outline()
		if s.typ.class == classGateway { // a cross, which leaves the corners free
			lb.solid = append(lb.solid, boxAround(b.center(), b.w, b.h/3), boxAround(b.center(), b.w/3, b.h), b.grow(-10))
		} else {
			lb.solid = append(lb.solid, b.grow(1))
		}
	}
	for l, path := range paths {
		lb.lines[l] = append(segments(path, 2), boxAround(path[len(path)-1], 12, 12))
	}
	for _, l := range p.lanes {
		lb.solid = append(lb.solid, box{l.box.x, l.box.y, laneHeader, l.box.h})
		lb.borders = append(lb.borders, box{l.box.x, l.box.y - 1, l.box.w, 2}, box{l.box.x, l.box.bottom() - 1, l.box.w, 2})
	}
	return lb
}

func covered(b box, others []box) int {
	total := 0
	for _, o := range others {
		if area := b.overlap(o); area > 0 {
			total += 100 + area
		}
	}
	return total
}

// choose takes the place with the least cost. extra has a cost for each place, or is nil.
func (lb *labeler) choose(places []box, extra []int) box {
	best, least := places[0], -1
	for i, b := range places {
		cost := i
		if extra != nil {
			cost = extra[i]
		}
		if least >= 0 && cost >= least {
			continue
		}
		if b.x < 0 || b.y < 0 {
			cost += 5000
		}
		cost += 4*covered(b, lb.solid) + covered(b, lb.borders)/4
		for _, line := range lb.lines {
			cost += 2 * covered(b, line)
		}
		if least < 0 || cost < least {
			best, least = b, cost
		}
	}
	lb.solid = append(lb.solid, best.grow(2))
	return best
}

func (lb *labeler) forStep(s *Step) label {
	l := newLabel(s.Name)
	l.box = lb.choose(s.labelPlaces(l.box.w, l.box.h), nil)
	return l
}

// forLink prefers a place near the start of a link, on a part that no other link shares.
func (lb *labeler) forLink(own *link, path []point) label {
	const stride, mostPlaces = 8, 400
	l := newLabel(own.settings["name"])
	w, h := l.box.w, l.box.h
	places, extra, travelled := []box{boxAround(path[0], w, h)}, []int{10_000}, 0
	for i := 1; i < len(path) && len(places) < mostPlaces; i++ {
		a, b := path[i-1], path[i]
		length, level := int(distance(a, b)), abs(a.x-b.x) >= abs(a.y-b.y)
		half := map[bool]int{true: w / 2, false: h / 2}[level]
		for at := min(half+6, length/2); at <= max(length-half, length/2) && len(places) < mostPlaces; at += stride + at/8 {
			p := along(a, b, float64(at)/float64(max(length, 1)))
			cost := min((travelled+at)/12, 60)
			// Beside a shared part or another link, it is not clear whose label it is.
			near := boxAround(p, w+12, 4)
			if !level {
				near, cost = boxAround(p, 4, h+36), cost+20
			}
			for other, line := range lb.lines {
				if other != own && covered(near, line) > 0 {
					cost += 150
					break
				}
			}
			if level {
				rise := abs(a.y-b.y)*w/2/max(abs(a.x-b.x), 1) + 3
				places = append(places, box{p.x - w/2, p.y - h - rise, w, h}, box{p.x - w/2, p.y + rise, w, h})
			} else {
				run := abs(a.x-b.x)*h/2/max(abs(a.y-b.y), 1) + 5
				places = append(places, box{p.x + run, p.y - h/2, w, h}, box{p.x - w - run, p.y - h/2, w, h})
			}
			extra = append(extra, cost, cost+6)
		}
		travelled += length
	}
	l.box = lb.choose(places, extra)
	return l
}

// labels places the labels of all steps and links.
func (p *Process) labels(paths map[*link][]point) (map[*Step]label, map[*link]label) {
	lb, steps, links := p.newLabeler(paths), map[*Step]label{}, map[*link]label{}
	for _, s := range p.Steps {
		if s.hasOuterLabel() && len(newLabel(s.Name).lines) > 0 {
			steps[s] = lb.forStep(s)
		}
	}
	for _, l := range p.links {
		if paths[l] != nil && len(newLabel(l.settings["name"]).lines) > 0 {
			links[l] = lb.forLink(l, paths[l])
		}
	}
	return steps, links
}
