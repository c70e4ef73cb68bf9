package diagram

import (
	"cmp"
	"container/heap"
	"slices"
)

// What a route pays, where one step of the grid costs costStep.
const (
	costStep     = 10
	costShared   = 8 // along a link with the same source or target
	costTurn     = 60
	costCrossing = 100
	costSamePort = 70 // to leave where another link does
	costBeside   = 5  // next to another link
	costBorder   = 25
	costOverlap  = 600

	shapeMargin = 13
	// Past these limits, links stay straight lines.
	maxCells  = 2_000_000
	maxVisits = 20_000_000
)

type direction int

const (
	east direction = iota
	south
	west
	north
)

var offsets = [...]point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}

func (d direction) opposite() direction { return (d + 2) % 4 }

// wire says who uses an edge of the grid. An end is nil once links that differ in it share the edge.
type wire struct {
	from, to *Step
	heading  direction
}

// router finds right-angled ways on a grid with A*. A state is a cell and the direction of arrival.
type router struct {
	origin        point
	width, height int
	blocked       []bool
	border        [2][]bool // along the edge of a lane: by row and by column
	wires         []*wire   // two for each cell: to the east and to the south
	cost, from    []int32   // by state; a cost of 0 is not reached
	touched       []int32
	visits        int
}

// port is where a link can leave a shape.
type port struct {
	cell    int // the first free one
	heading direction
	cost    int
}

func (p *Process) routeNew() {
	pending := filter(p.links, func(l *link) bool { return !l.routed && l.from != nil })
	if len(pending) == 0 {
		return
	}
	r := p.newRouter()
	if r == nil {
		return
	}
	for _, l := range filter(p.links, func(l *link) bool { return l.routed && l.from != nil }) {
		r.occupy(l, l.path())
	}
	// Short and straight links choose first, then the other forward ones, then the loops.
	rank := func(l *link) int {
		a, b := l.from.outline().center(), l.to.outline().center()
		n := abs(a.x-b.x) + abs(a.y-b.y)
		if a.x != b.x && a.y != b.y && l.from.host == nil {
			n += 300
		}
		if b.x < a.x && l.from.host == nil || l.fromNote() {
			n += 100_000
		}
		return n
	}
	slices.SortStableFunc(pending, func(a, b *link) int { return cmp.Compare(rank(a), rank(b)) })
	for _, l := range pending {
		r.route(l)
	}
}

func (p *Process) newRouter() *router {
	area := p.bounds()
	inLanes := len(p.lanes) > 0
	if !inLanes {
		area = area.grow(6 * grid)
	}
	r := &router{origin: point{roundUp(max(area.x, 0)), roundUp(max(area.y, 0))}}
	r.width, r.height = (area.right()-r.origin.x)/grid+1, (area.bottom()-r.origin.y)/grid+1
	cells := r.width * r.height
	if r.width < 1 || r.height < 1 || cells > maxCells {
		return nil
	}
	r.blocked, r.wires, r.cost, r.from = make([]bool, cells), make([]*wire, 2*cells), make([]int32, 4*cells), make([]int32, 4*cells)
	r.border = [2][]bool{make([]bool, r.height), make([]bool, r.width)}
	for _, s := range p.shapes() {
		r.block(s.outline().grow(shapeMargin))
		if room := p.labelRoom(s); room.w > 0 {
			r.block(room.grow(3))
		}
	}
	for _, l := range p.lanes {
		r.block(box{l.box.x, l.box.y, laneHeader + grid/2, l.box.h})
		for y := range r.height {
			at := r.origin.y + y*grid
			r.border[0][y] = r.border[0][y] || min(abs(at-l.box.y), abs(at-l.box.bottom())) < 8
		}
	}
	r.border[1][r.width-1] = inLanes
	return r
}

func (r *router) block(b box) {
	for y := max(0, roundUp(b.y-r.origin.y)/grid); y < r.height && r.origin.y+y*grid <= b.bottom(); y++ {
		for x := max(0, roundUp(b.x-r.origin.x)/grid); x < r.width && r.origin.x+x*grid <= b.right(); x++ {
			r.blocked[y*r.width+x] = true
		}
	}
}

// cellAt returns the nearest cell, or -1 outside the grid.
func (r *router) cellAt(p point) int {
	x, y := p.x-r.origin.x+grid/2, p.y-r.origin.y+grid/2
	if x < 0 || y < 0 || x/grid >= r.width || y/grid >= r.height {
		return -1
	}
	return y/grid*r.width + x/grid
}

func (r *router) pointOf(cell int) point {
	return point{r.origin.x + cell%r.width*grid, r.origin.y + cell/r.width*grid}
}

func (r *router) next(cell int, d direction) int {
	x, y := cell%r.width+offsets[d].x, cell/r.width+offsets[d].y
	if cell < 0 || x < 0 || y < 0 || x >= r.width || y >= r.height {
		return -1
	}
	return y*r.width + x
}

// edge returns the index of the wire that leaves a cell in a direction, or -1.
func (r *router) edge(cell int, d direction) int {
	switch other := r.next(cell, d); {
	case other < 0:
		return -1
	case d >= west:
		return 2*other + int(d-west)
	}
	return 2*cell + int(d)
}

func (r *router) wire(cell int, d direction) *wire {
	if i := r.edge(cell, d); i >= 0 {
		return r.wires[i]
	}
	return nil
}

func (w *wire) related(l *link) bool { return !l.fromNote() && (w.from == l.from || w.to == l.to) }

// stepCost is the price of leaving a cell in a direction.
func (r *router) stepCost(l *link, cell int, d direction) int {
	if w := r.wire(cell, d); w != nil {
		if w.heading == d && w.related(l) {
			return costShared
		}
		return costOverlap
	}
	cost, to := costStep, r.next(cell, d)
	if r.border[d%2][[2]int{cell / r.width, cell % r.width}[d%2]] {
		cost += costBorder
	}
	for _, side := range [2]direction{(d + 1) % 4, (d + 3) % 4} {
		if w := r.wire(to, side); w != nil && !w.related(l) {
			cost += costCrossing / 2
		}
		if r.wire(r.next(cell, side), d) != nil {
			cost += costBeside
		}
	}
	return cost
}

// ports lists the ways out of a shape. prices has one for each direction.
func (r *router) ports(s *Step, prices [4]int) []port {
	var ports []port
	b := s.outline()
	for d, offset := range offsets {
		shifts := []int{0}
		if !s.typ.round() && s.typ.class != classGateway {
			shifts = [2][]int{{0, -20, 20}, {0, -30, 30}}[d%2]
		}
		for _, shift := range shifts {
			cell := r.cellAt(point{b.center().x + shift*abs(offset.y), b.center().y + shift*abs(offset.x)})
			for cell >= 0 && b.grow(shapeMargin+1).contains(r.pointOf(cell)) {
				cell = r.next(cell, direction(d))
			}
			if cell >= 0 && r.blocked[cell] { // the margin ends on this cell
				cell = r.next(cell, direction(d))
			}
			if cell >= 0 && !r.blocked[cell] {
				ports = append(ports, port{cell, direction(d), prices[d] + min(abs(shift), 1)*[2]int{110, 45}[d%2]})
			}
		}
	}
	return ports
}

// portPrices makes a link leave to the right and enter from the left, and a loop use the top or the bottom.
func portPrices(l *link) (out, in [4]int) {
	a, b := l.from.outline().center(), l.to.outline().center()
	switch {
	case l.fromNote():
	case b.x > a.x && l.from.typ.class == classGateway:
		out, in = [4]int{0, 0, 200, 0}, [4]int{200, 60, 0, 60}
	case b.x > a.x && l.to.typ.class == classGateway:
		out, in = [4]int{0, 60, 200, 60}, [4]int{200, 20, 0, 20}
	case b.x > a.x:
		out, in = [4]int{0, 50, 200, 50}, [4]int{200, 40, 0, 40}
	default:
		out, in = [4]int{80, 0, 20, 0}, [4]int{60, 0, 60, 0}
	}
	return out, in
}

// queue holds states by their estimated cost, which is in the upper half of each number.
type queue []int64

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(any)          {}
func (q *queue) Pop() any          { return nil }

// push and pop move the numbers themselves, as heap.Push and heap.Pop would allocate for each.
func (q *queue) push(estimate, state int) {
	*q = append(*q, int64(estimate)<<32|int64(state))
	heap.Fix(q, len(*q)-1)
}

func (q *queue) pop() (estimate, state int) {
	top, last := (*q)[0], len(*q)-1
	(*q)[0] = (*q)[last]
	if *q = (*q)[:last]; last > 0 {
		heap.Fix(q, 0)
	}
	return int(top >> 32), int(top & (1<<32 - 1))
}

func (r *router) route(l *link) {
	for _, state := range r.touched {
		r.cost[state] = 0
	}
	r.touched = r.touched[:0]
	outPrices, inPrices := portPrices(l)
	starts, goals, target := r.ports(l.from, outPrices), r.ports(l.to, inPrices), l.to.outline().grow(shapeMargin+2*grid)
	if l.from == l.to {
		starts = filter(starts, func(p port) bool { return p.heading == east })
		goals = filter(goals, func(p port) bool { return p.heading%2 == 1 })
	}
	remaining := func(cell int) int {
		at := r.pointOf(cell)
		return (max(0, target.x-at.x, at.x-target.right()) + max(0, target.y-at.y, at.y-target.bottom())) * costStep / grid
	}
	var open queue
	reach := func(cell int, d direction, cost, from int) {
		state := 4*cell + int(d)
		if known := int(r.cost[state]); known == 0 || cost < known {
			r.cost[state], r.from[state], r.touched = int32(cost), int32(from), append(r.touched, int32(state))
			open.push(cost+remaining(cell), state)
		}
	}
	for _, p := range starts {
		inside := r.next(p.cell, p.heading.opposite())
		if r.wire(inside, p.heading) != nil {
			p.cost += costSamePort
		}
		reach(p.cell, p.heading, 1+p.cost+r.stepCost(l, inside, p.heading), -1)
	}
	best, least, entry := -1, 0, port{}
	for ; len(open) > 0 && len(goals) > 0 && r.visits < maxVisits; r.visits++ {
		estimate, state := open.pop()
		cell, heading, cost := state/4, direction(state%4), int(r.cost[state])
		if best >= 0 && estimate >= least {
			break
		}
		if estimate > cost+remaining(cell) {
			continue // it was reached more cheaply since
		}
		for _, d := range [3]direction{heading, (heading + 1) % 4, (heading + 3) % 4} {
			to := r.next(cell, d)
			if to < 0 {
				continue
			}
			total := cost + r.stepCost(l, cell, d)
			if d != heading {
				total += costTurn
			}
			if !r.blocked[to] {
				reach(to, d, total, state)
				continue
			}
			for _, goal := range goals {
				if goal.cell == cell && goal.heading == d.opposite() && (best < 0 || total+goal.cost < least) {
					best, least, entry = state, total+goal.cost, goal
				}
			}
		}
	}
	if best >= 0 {
		r.accept(l, best, entry)
	}
}

// accept walks back from the last state, and keeps the corners as the link's bends.
func (r *router) accept(l *link, last int, entry port) {
	heading, start := entry.heading.opposite(), last
	r.use(l, last/4, heading)
	for state := last; state >= 0; state = int(r.from[state]) {
		cell, arrival := state/4, direction(state%4)
		if arrival != heading {
			l.bends = append(l.bends, r.pointOf(cell))
		}
		r.use(l, r.next(cell, arrival.opposite()), arrival)
		heading, start = arrival, state
	}
	slices.Reverse(l.bends)
	if l.routed = true; len(l.bends) > 0 {
		return
	}
	// A straight link needs a point of its own, unless it would be drawn there anyway.
	middle, drawn := along(r.pointOf(start/4), r.pointOf(last/4), 0.5), l.path()
	if !boxBetween(drawn[0], drawn[1]).grow(grid/2).contains(middle) || drawn[0].x != drawn[1].x && drawn[0].y != drawn[1].y {
		l.bends = []point{middle}
	}
}

func (r *router) use(l *link, cell int, d direction) {
	i := r.edge(cell, d)
	switch {
	case i < 0:
	case r.wires[i] == nil && l.fromNote():
		r.wires[i] = &wire{heading: d}
	case r.wires[i] == nil:
		r.wires[i] = &wire{l.from, l.to, d}
	default:
		if r.wires[i].from != l.from {
			r.wires[i].from = nil
		}
		if r.wires[i].to != l.to {
			r.wires[i].to = nil
		}
	}
}

// occupy records the level and upright parts of a link that already has its way.
func (r *router) occupy(l *link, path []point) {
	for i := 1; i < len(path); i++ {
		cell, end := r.cellAt(path[i-1]), r.cellAt(path[i])
		if cell < 0 || end < 0 {
			continue
		}
		dx, dy := cmp.Compare(end%r.width, cell%r.width), cmp.Compare(end/r.width, cell/r.width)
		if d := direction(slices.Index(offsets[:], point{dx, dy})); d >= 0 {
			for ; cell != end; cell = r.next(cell, d) {
				r.use(l, cell, d)
			}
		}
	}
}
