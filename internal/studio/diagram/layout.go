package diagram

import (
	"cmp"
	"slices"
)

// Distances of the automatic layout. Centres lie on the grid, where links run.
const (
	grid        = 10
	pageMargin  = 20
	columnGap   = 50
	rowGap      = 44
	lanePadding = 28
	minLane     = 110
)

func roundUp(n int) int { return (n + grid - 1) / grid * grid }

// IsCrowded reports steps that cover each other, as when the positions were not meant for Studio's sizes.
func (p *Process) IsCrowded() bool {
	for i, a := range p.Steps {
		if slices.ContainsFunc(p.Steps[:i], func(b *Step) bool { return a.host == nil && b.host == nil && a.box.overlap(b.box) > 0 }) {
			return true
		}
	}
	return false
}

// Arrange forgets every position and lays the process out anew. Steps stay in their lanes.
func (p *Process) Arrange() {
	top := func(l *lane) int {
		return cmp.Or(first(p.lanes, func(o *lane) bool { return o.pool && o.number == l.parent }), l).box.y
	}
	for _, s := range p.shapes() {
		s.lane, s.placed = p.laneAround(s), false
	}
	// Lanes that are in no pool go first, as a pool takes the lanes that follow it.
	group := func(l *lane) int { return map[bool]int{true: 1}[l.pool || l.parent != 0] }
	p.lanes = slices.SortedStableFunc(slices.Values(p.lanes), func(a, b *lane) int {
		return cmp.Or(cmp.Compare(group(a), group(b)), cmp.Compare(top(a), top(b)), cmp.Compare(a.parent, b.parent), cmp.Compare(a.box.y, b.box.y))
	})
	for i, l := range p.lanes {
		l.number, l.placed = i+1, false
	}
	p.completeLayout()
}

// completeLayout places and routes whatever has no position. What has one stays where it is.
func (p *Process) completeLayout() {
	for _, s := range p.Steps {
		s.placed = s.placed && s.owner().placed
	}
	for _, l := range p.links {
		if l.from != nil && (!l.from.placed || !l.to.placed) {
			l.bends, l.routed = nil, false
		}
	}
	if slices.ContainsFunc(p.shapes(), func(s *Step) bool { return s.placed }) {
		p.placeNew()
	} else {
		p.placeAll()
	}
	p.routeNew()
	p.shiftIntoView()
	for _, l := range p.lanes {
		l.parent = p.poolAround(l)
	}
}

// bands returns what can hold steps: the lanes, and the pools that have no lanes.
func (p *Process) bands() []*lane {
	var bands []*lane
	for i, l := range p.lanes {
		if !l.pool || i+1 == len(p.lanes) || p.lanes[i+1].pool {
			bands = append(bands, l)
		}
	}
	return bands
}

// lanesByAssignment makes a lane for each party that gets a task.
func (p *Process) lanesByAssignment(order []*vertex) {
	for _, v := range order {
		a, _ := parseAssignment(v.settings["engineAllocationId"], v.settings["engineAllocationConfiguration"])
		name := cmp.Or(a.target, a.mechanism)
		if base := p.stepNamedBy(a); base != nil {
			v.lane = base.lane
			continue
		}
		if v.typ.class == classStart {
			name = "Requester"
		}
		if name != "" {
			if v.lane = first(p.lanes, func(l *lane) bool { return l.name == name }); v.lane == nil {
				v.lane = p.addLane(&lane{name: name})
			}
		}
	}
}

func (p *Process) chooseLanes(order []*vertex) {
	if len(p.lanes) == 0 {
		p.lanesByAssignment(order)
	}
	if !slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.pool }) {
		lanes := p.lanes
		p.lanes = nil
		p.addLane(&lane{name: p.Name, pool: true})
		for _, l := range lanes {
			l.number, p.lanes = l.number+1, append(p.lanes, l)
		}
	}
	bands := p.bands()
	for _, v := range order {
		switch {
		case v.beside != nil:
			v.lane = cmp.Or(v.beside.lane, bands[0])
		case slices.Contains(bands, v.lane):
		case len(v.in) > 0:
			v.lane = slices.MaxFunc(v.in, func(a, b *vertex) int { return cmp.Compare(a.column, b.column) }).lane
		default:
			v.lane = bands[0]
		}
	}
}

// chooseColumns makes the drawing narrower: a dead end, a hand-over to another lane
// and the repair of an error go straight down or up.
func (p *Process) chooseColumns(order []*vertex) {
	carries := map[*vertex]bool{}
	for _, v := range order {
		v.column = 0
		for _, before := range v.in {
			v.column = max(v.column, before.column+1)
		}
		if len(v.in) != 1 || carries[v.in[0]] || v.in[0].jump != nil {
			continue
		}
		before := v.in[0]
		deadEnd := len(v.out) == 0 && before.out[0] != v && (!before.stacked || before.lane == v.lane)
		handOver := len(before.out) == 1 && before.lane != v.lane && !before.stacked && !before.typ.round() && v.typ.class != classGateway && len(v.out) == 1
		repairs := before.out[0] != v && slices.ContainsFunc(p.errorEvents(before.Step), func(e *Step) bool { return p.linkBetween(e, v.Step) != nil })
		if deadEnd || handOver || repairs {
			v.column, v.stacked, carries[before] = before.column, true, true
		}
	}
	for _, v := range filter(order, func(v *vertex) bool { return v.beside != nil }) {
		v.column = v.beside.column
	}
}

type cell struct {
	lane        *lane
	row, column int
}

// rows hands out the rows of each lane.
type rows struct {
	shapes, wires map[cell]bool
	top, bottom   map[*lane]int
}

// take gives a run of steps the free row nearest to the wanted one. A link comes in from column
// from, and another leaves towards column to.
func (r *rows) take(run []*vertex, wanted, from, to int) {
	l, start, end := run[0].lane, run[0].column, run[len(run)-1].column
	best, least := 0, -1
	for row := r.top[l] - 1; row <= r.bottom[l]+1; row++ {
		cost := 4 * abs(row-wanted)
		if row < wanted {
			cost++
		}
		if row < r.top[l] || row > r.bottom[l] {
			cost += 6
		}
		for column := min(from, start); column <= max(to-1, end); column++ {
			switch at := (cell{l, row, column}); {
			case column >= start && column <= end && (r.shapes[at] || r.wires[at]):
				cost += 1_000_000
			case column == from && row == wanted:
			case r.shapes[at] && column < end:
				cost += 12
			case r.shapes[at]:
				cost += 3
			}
		}
		if least < 0 || cost < least {
			best, least = row, cost
		}
	}
	r.top[l], r.bottom[l] = min(r.top[l], best), max(r.bottom[l], best)
	for column := min(from+1, start); column <= end; column++ {
		r.wires[cell{l, best, column}] = true
	}
	for _, v := range run {
		v.row, v.hasRow, r.shapes[cell{l, best, v.column}] = best, true, true
	}
}

// follow lays the longest free way from v along one row of each lane, and then its side ways.
func (r *rows) follow(v, before *vertex) {
	chain := []*vertex{v}
	for next := v; next.jump == nil; {
		if next = first(next.out, func(o *vertex) bool { return !o.hasRow && (!o.stacked || o.lane != o.in[0].lane) }); next == nil {
			break
		}
		chain = append(chain, next)
	}
	for rest := chain; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].lane == rest[0].lane {
			n++
		}
		wanted, from, last := 0, rest[0].column, rest[n-1]
		if before != nil && before.jump == nil {
			if from = before.column; before.lane == last.lane {
				wanted = before.row
			}
		}
		to := last.column
		if n == len(rest) && len(last.out) > 0 && last.jump == nil {
			to = last.out[0].column
		}
		r.take(rest[:n], wanted, from, to)
		before, rest = last, rest[n:]
	}
	// Later side ways come first, so that earlier ones pass around them.
	for _, stackedOnly := range []bool{true, false} {
		for _, v := range slices.Backward(chain) {
			for _, next := range v.out {
				if !next.hasRow && (next.stacked || !stackedOnly) {
					r.follow(next, v)
				}
			}
		}
	}
}

func (p *Process) placeAll() {
	order := p.flow()
	p.chooseLanes(order)
	p.chooseColumns(order)
	r := &rows{shapes: map[cell]bool{}, wires: map[cell]bool{}, top: map[*lane]int{}, bottom: map[*lane]int{}}
	for _, wanted := range []func(*vertex) bool{
		func(v *vertex) bool { return v.typ.class == classStart },
		func(v *vertex) bool { return v.beside == nil },
	} {
		for _, v := range order {
			if !v.hasRow && wanted(v) {
				r.follow(v, nil)
			}
		}
	}
	for _, v := range filter(order, func(v *vertex) bool { return !v.hasRow }) {
		r.take([]*vertex{v}, v.beside.row, v.column, v.column)
	}
	p.giveCoordinates(order, r)
}

// extent is how far the shapes of a column or a row reach before and after its centre line.
type extent struct{ before, after, center int }

func (e *extent) cover(before, after int) {
	e.before, e.after = max(e.before, before), max(e.after, after)
}

func (p *Process) giveCoordinates(order []*vertex, r *rows) {
	columns, lines, gaps := make([]extent, len(order)+1), map[cell]*extent{}, make([]int, len(order)+1)
	for _, v := range order {
		p.centerAt(v.Step, point{})
		b, line := p.footprint(v.Step), cell{lane: v.lane, row: v.row}
		if v.stacked && v.typ.round() { // its label may go above
			b = b.union(box{b.x, -b.bottom(), b.w, 0})
		}
		lines[line] = cmp.Or(lines[line], &extent{})
		lines[line].cover(-b.y, b.bottom())
		// A label may reach a little into the gap.
		columns[v.column].cover(max(v.box.w/2, -b.x-20), max(v.box.w/2, b.right()-20))
		for _, l := range p.linksFrom(v.Step) {
			gaps[v.column] = max(gaps[v.column], newLabel(l.settings["name"]).box.w+26)
		}
	}
	left := pageMargin + 2*laneHeader
	x := left + lanePadding + grid
	for i := range columns {
		if c := &columns[i]; c.after > 0 {
			c.center = roundUp(x + c.before)
			x = c.center + c.after + max(columnGap, gaps[i])
		}
	}
	right, y, bands := roundUp(x), pageMargin+grid/2, p.bands()
	var pool *lane
	for _, l := range p.lanes {
		if l.pool {
			pool = l
		}
		l.box, l.placed = box{pageMargin, y, right - pageMargin, 0}, true
		if !l.pool {
			l.box.x, l.box.w = pageMargin+laneHeader, l.box.w-laneHeader
		}
		if slices.Contains(bands, l) {
			l.box.h = stackRows(lines, l, r.top[l], r.bottom[l])
			y += l.box.h
		}
		if pool != nil {
			pool.box.h = y - pool.box.y
		}
	}
	for _, v := range order {
		p.centerAt(v.Step, point{columns[v.column].center, lines[cell{lane: v.lane, row: v.row}].center})
	}
}

// stackRows sets the centre line of each row of a lane, and returns the lane's height.
func stackRows(lines map[cell]*extent, l *lane, top, bottom int) int {
	y := l.box.y + lanePadding
	var used []*extent
	for row := top; row <= bottom; row++ {
		if line := lines[cell{lane: l, row: row}]; line != nil {
			line.center = roundUp(y + line.before - grid/2)
			y, used = line.center+line.after+rowGap, append(used, line)
		}
	}
	needed := roundUp(y - rowGap + lanePadding - l.box.y)
	height := max(needed, minLane)
	for _, line := range used {
		line.center += (height - needed) / 2 / grid * grid
	}
	return height
}

// centerAt places a step, with its error events on its lower edge.
func (p *Process) centerAt(s *Step, center point) {
	w, h := s.usualSize()
	s.box, s.placed = boxAround(center, w, h), true
	for i, event := range p.errorEvents(s) {
		event.attach(i)
	}
}

func (s *Step) attach(position int) {
	host := s.host.box
	s.box, s.placed = boxAround(point{host.center().x + 30 - position*errorSize, host.bottom()}, errorSize, errorSize), true
}

// footprint is the room that a step needs with its label and its error events.
func (p *Process) footprint(s *Step) box {
	b := s.outline()
	if room := p.labelRoom(s); room.w > 0 {
		b = b.union(room)
	}
	for _, event := range p.errorEvents(s) {
		b = b.union(event.box)
	}
	return b
}
