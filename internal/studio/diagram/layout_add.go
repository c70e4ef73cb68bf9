package diagram

import (
	"cmp"
	"slices"
)

// placeNew finds room for the lanes and steps that were added to a drawing.
func (p *Process) placeNew() {
	for _, l := range filter(p.lanes, func(l *lane) bool { return !l.placed }) {
		p.appendLane(l)
	}
	if !slices.ContainsFunc(p.shapes(), func(s *Step) bool { return !s.placed }) {
		return
	}
	for _, v := range filter(p.flow(), func(v *vertex) bool { return !v.placed }) {
		p.placeNear(v.Step, p.wantedPlace(v))
	}
	for _, s := range filter(p.Steps, func(s *Step) bool { return !s.placed }) {
		s.attach(slices.Index(p.errorEvents(s.host), s))
	}
}

// bounds is the box around all that has a position.
func (p *Process) bounds() box {
	var boxes []box
	for _, s := range filter(p.shapes(), func(s *Step) bool { return s.placed }) {
		boxes = append(boxes, s.outline())
	}
	for _, l := range filter(p.lanes, func(l *lane) bool { return l.placed }) {
		boxes = append(boxes, l.box)
	}
	var all box
	for i, b := range boxes {
		if all = all.union(b); i == 0 {
			all = b
		}
	}
	return all
}

// appendLane puts a lane below everything, and extends the pool that ends there.
func (p *Process) appendLane(l *lane) {
	all := p.bounds()
	l.box = box{all.x, all.bottom(), max(all.w, 400), minLane + 2*lanePadding}
	if pool := first(p.lanes, func(o *lane) bool { return o.pool && o.placed && o.box.bottom() == all.bottom() }); pool != nil && !l.pool {
		l.box.x, l.box.w = pool.box.x+laneHeader, pool.box.w-laneHeader
		pool.box.h += l.box.h
	}
	l.placed = true
}

// wantedPlace is between the neighbours of a step, or next to the one that it has.
func (p *Process) wantedPlace(v *vertex) point {
	const stride = taskWidth + columnGap
	isPlaced := func(o *vertex) bool { return o.placed }
	before, after := first(v.in, isPlaced), cmp.Or(v.beside, first(v.out, isPlaced))
	at := point{p.bounds().x + 2*stride/3, p.bounds().y + taskHeight}
	if near := cmp.Or(before, after); near != nil && near.placed {
		at, v.lane = near.outline().center(), cmp.Or(v.lane, p.laneAround(near.Step))
	}
	switch {
	case before != nil && after != nil && after.placed:
		at.x = min(at.x+stride, (at.x+after.outline().center().x)/2)
	case before != nil:
		at.x += stride
	case after != nil:
		at.x -= stride
	}
	if v.lane != nil && !v.lane.box.contains(point{v.lane.box.x, at.y}) {
		at.y = v.lane.box.center().y
	}
	return point{roundUp(at.x), roundUp(at.y - grid/2)}
}

// placeNear takes the nearest place that touches no shape and, if possible, no link.
func (p *Process) placeNear(s *Step, wanted point) {
	const clearance, reach, onLink = 26, 500, 250
	var shapes, lines []box
	for _, o := range filter(p.shapes(), func(o *Step) bool { return o.placed && o.host == nil }) {
		shapes = append(shapes, p.footprint(o).grow(clearance))
	}
	for _, l := range filter(p.links, func(l *link) bool { return l.routed && l.from != nil }) {
		lines = append(lines, segments(l.path(), 6)...)
	}
	all := p.bounds()
	area := box{0, 0, maxCoordinate, maxCoordinate}
	if l := s.lane; l != nil {
		area = box{l.box.x + laneHeader + grid, l.box.y + 4, maxCoordinate, l.box.h - 8}
	}
	p.centerAt(s, point{})
	own := p.footprint(s)
	near := own.grow(reach)
	near.x, near.y = near.x+wanted.x, near.y+wanted.y
	isNear := func(b box) bool { return b.overlap(near) > 0 }
	shapes, lines = filter(shapes, isNear), filter(lines, isNear)

	best, least := point{roundUp(all.right() + columnGap - own.x), wanted.y}, -1
	for dy := -reach; dy <= reach; dy += grid {
		for dx := -reach; dx <= reach; dx += 2 * grid {
			b := box{wanted.x + dx + own.x, wanted.y + dy + own.y, own.w, own.h}
			cost := abs(dx) + abs(dy) + max(0, -dx)/2 + max(0, -dy)/8
			touches := func(o box) bool { return o.overlap(b) > 0 }
			if least >= 0 && cost >= least || area.overlap(b) < b.w*b.h || slices.ContainsFunc(shapes, touches) {
				continue
			}
			if slices.ContainsFunc(lines, touches) {
				cost += onLink
			}
			if least < 0 || cost < least {
				best, least = point{wanted.x + dx, wanted.y + dy}, cost
			}
		}
	}
	p.centerAt(s, best)
	placed := p.footprint(s)
	if s.lane != nil && placed.right()+lanePadding > s.lane.box.right() {
		for _, l := range p.lanes {
			l.box.w = max(l.box.w, placed.right()+lanePadding-l.box.x)
		}
	}
	// A link that would now pass through the step is routed again.
	for _, l := range filter(p.links, func(l *link) bool { return l.routed && l.from != nil }) {
		if slices.ContainsFunc(segments(l.path(), 1), func(b box) bool { return b.overlap(placed) > 0 }) {
			l.bends, l.routed = nil, false
		}
	}
}
