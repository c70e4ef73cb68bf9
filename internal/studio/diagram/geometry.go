package diagram

import "math"

type point struct{ x, y int }

type box struct{ x, y, w, h int }

// Studio's sizes.
const (
	eventSize   = 35
	errorSize   = 30
	gatewaySize = 60
	taskWidth   = 106
	taskHeight  = 56
	laneHeader  = 30
)

func (b box) right() int    { return b.x + b.w }
func (b box) bottom() int   { return b.y + b.h }
func (b box) center() point { return point{b.x + b.w/2, b.y + b.h/2} }
func (b box) grow(by int) box {
	return box{b.x - by, b.y - by, b.w + 2*by, b.h + 2*by}
}

func (b box) contains(p point) bool {
	return b.x <= p.x && p.x < b.right() && b.y <= p.y && p.y < b.bottom()
}

// overlap is the area that two boxes share.
func (b box) overlap(o box) int {
	return max(0, min(b.right(), o.right())-max(b.x, o.x)) * max(0, min(b.bottom(), o.bottom())-max(b.y, o.y))
}

func (b box) union(o box) box {
	x, y := min(b.x, o.x), min(b.y, o.y)
	return box{x, y, max(b.right(), o.right()) - x, max(b.bottom(), o.bottom()) - y}
}

func boxAround(center point, w, h int) box { return box{center.x - w/2, center.y - h/2, w, h} }

func boxBetween(a, b point) box {
	return box{min(a.x, b.x), min(a.y, b.y), abs(a.x - b.x), abs(a.y - b.y)}
}

func abs(n int) int { return max(n, -n) }

func distance(a, b point) float64 { return math.Hypot(float64(a.x-b.x), float64(a.y-b.y)) }

// along returns the point at a fraction of the way from a to b.
func along(a, b point, fraction float64) point {
	return point{a.x + int(math.Round(float64(b.x-a.x)*fraction)), a.y + int(math.Round(float64(b.y-a.y)*fraction))}
}

// outline is the box of the figure itself. In a diagram, a gateway's box also holds its label.
func (s *Step) outline() box {
	if s.typ.class == classGateway {
		return box{s.box.x, s.box.y, gatewaySize, gatewaySize}
	}
	return s.box
}

// usualSize is for the formats that store only a position. A task grows with its name, as in Studio.
func (s *Step) usualSize() (w, h int) {
	switch {
	case s.typ.code == codeError:
		return errorSize, errorSize
	case s.typ.round():
		return eventSize, eventSize
	case s.typ.class == classGateway:
		return gatewaySize, gatewaySize
	}
	lines := len(wrap(s.Name, taskWidth-2*textInset, fontSize))
	if s.typ == noteType {
		return taskWidth, max(3, lines+1) * lineHeight
	}
	if icons[s.typ.code] != "" {
		lines += 2 // for the icon above, and an error event below
	}
	return taskWidth, max(taskHeight, (lines+1)*lineHeight)
}

func (s *Step) placeAt(x, y int) {
	w, h := s.usualSize()
	s.box, s.placed = box{x, y, w, h}, true
}

// shiftIntoView moves a drawing that starts above or left of the page, as Studio does.
func (p *Process) shiftIntoView() {
	var boxes []*box
	for _, s := range p.shapes() {
		boxes = append(boxes, &s.box)
	}
	for _, l := range p.lanes {
		boxes = append(boxes, &l.box)
	}
	var dx, dy int
	for _, b := range boxes {
		dx, dy = max(dx, -b.x), max(dy, -b.y)
	}
	for _, b := range boxes {
		b.x, b.y = b.x+dx, b.y+dy
	}
	for _, l := range p.links {
		for i, bend := range l.bends {
			l.bends[i] = point{bend.x + dx, bend.y + dy}
		}
	}
}
