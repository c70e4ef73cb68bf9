package diagram

import "slices"

// covers reports whether a point is inside the figure of a step.
func (s *Step) covers(p point) bool {
	b := s.outline()
	dx, dy := abs(p.x-b.center().x), abs(p.y-b.center().y)
	switch {
	case s.typ.round():
		return dx*dx+dy*dy <= b.w*b.w/4
	case s.typ.class == classGateway:
		return dx+dy <= gatewaySize/2
	}
	return dx <= b.w/2 && dy <= b.h/2
}

// band is how far from its centre lines a link can meet a step head-on.
func (s *Step) band() point {
	b := s.outline()
	if s.typ.round() || s.typ.class == classGateway {
		return point{b.w / 3, b.h / 3}
	}
	return point{b.w/2 - 4, b.h/2 - 4}
}

// meet returns where a line from a point touches the step. It keeps the line level or upright if it can.
func (s *Step) meet(from point) point {
	inside := s.outline().center()
	switch band := s.band(); {
	case s.covers(from):
		return inside
	case abs(from.x-inside.x) <= band.x:
		inside.x = from.x
	case abs(from.y-inside.y) <= band.y:
		inside.y = from.y
	}
	in, out := 0.0, 1.0
	for range 22 {
		if middle := (in + out) / 2; s.covers(along(inside, from, middle)) {
			in = middle
		} else {
			out = middle
		}
	}
	return along(inside, from, in)
}

// straighten moves the bend next to a gateway onto its centre line. Studio aims at the middle of the
// gateway and its label, which is lower.
func (s *Step) straighten(bend *point, beyond point) {
	c := s.outline().center()
	if s.typ.class == classGateway && bend.y > c.y && bend.y <= c.y+gatewaySize/2+grid && abs(bend.x-c.x) > gatewaySize/2 && abs(beyond.x-bend.x) <= taskWidth/2 {
		bend.y = c.y
	}
}

// path returns the points of a link, from the edge of its source to the edge of its target.
func (l *link) path() []point {
	a, b := l.from.outline().center(), l.to.outline().center()
	if bends := filter(l.bends, func(p point) bool { return !l.from.covers(p) && !l.to.covers(p) }); len(bends) > 0 {
		all := slices.Concat([]point{a}, bends, []point{b})
		last := len(all) - 1
		l.from.straighten(&all[1], all[2])
		l.to.straighten(&all[last-1], all[last-2])
		all[0], all[last] = l.from.meet(all[1]), l.to.meet(all[last-1])
		return slices.Compact(all)
	}
	// Two shapes that face each other get a level or upright line through the smaller one's centre.
	small, fromBand, toBand := a, l.from.band(), l.to.band()
	if toBand.x < fromBand.x {
		small = b
	}
	switch {
	case abs(a.y-b.y) <= max(fromBand.y, toBand.y) && abs(a.x-b.x) > abs(a.y-b.y):
		if small = a; toBand.y < fromBand.y {
			small = b
		}
		a.y, b.y = small.y, small.y
	case abs(a.x-b.x) <= max(fromBand.x, toBand.x):
		a.x, b.x = small.x, small.x
	}
	return []point{l.from.meet(b), l.to.meet(a)}
}

// segments covers a path with boxes. A slanted part gets several small ones.
func segments(path []point, margin int) []box {
	var boxes []box
	for i := 1; i < len(path); i++ {
		a, b := path[i-1], path[i]
		parts := min(min(abs(a.x-b.x), abs(a.y-b.y))/8+1, 64)
		for part := range parts {
			boxes = append(boxes, boxBetween(along(a, b, float64(part)/float64(parts)), along(a, b, float64(part+1)/float64(parts))).grow(margin))
		}
	}
	return boxes
}
