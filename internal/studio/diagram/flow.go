package diagram

import (
	"cmp"
	"slices"
)

// vertex is a shape that takes a cell of the layout. An error event shares the cell of its task.
type vertex struct {
	*Step
	in, out []*vertex // without the links that go back
	// beside is set on a note or a receiving link event, which stays near the step that it points to.
	beside      *vertex
	depth       int // length of the longest way on from here
	column, row int
	stacked     bool // it is in the column of its predecessor
	hasRow      bool
}

func (s *Step) owner() *Step { return cmp.Or(s.host, s) }

// flow orders the shapes so that only loops lead backwards, and gives each a column.
func (p *Process) flow() []*vertex {
	byStep, entered := map[*Step]*vertex{}, map[*Step]bool{}
	var all []*vertex
	for _, s := range filter(p.shapes(), func(s *Step) bool { return s.host == nil }) {
		byStep[s] = &vertex{Step: s}
		all = append(all, byStep[s])
	}
	targets := map[*Step][]*vertex{}
	for _, l := range filter(p.links, func(l *link) bool { return l.from != nil }) {
		targets[l.from.owner()] = append(targets[l.from.owner()], byStep[l.to.owner()])
		entered[l.to.owner()] = entered[l.to.owner()] || !l.fromNote()
	}
	for _, v := range all {
		if (v.typ == noteType || v.typ.code == codeLabel && !entered[v.Step]) && len(targets[v.Step]) > 0 {
			v.beside = targets[v.Step][0]
		}
	}
	const open, closed = 1, 2
	state := map[*vertex]int{}
	var order []*vertex
	var visit func(v *vertex)
	visit = func(v *vertex) {
		state[v] = open
		for _, next := range slices.Concat(targets[v.Step], targets[v.jump]) {
			if state[next] == 0 {
				visit(next)
			}
			if state[next] == closed && !slices.Contains(v.out, next) {
				v.out, next.in, v.depth = append(v.out, next), append(next.in, v), max(v.depth, next.depth+1)
			}
		}
		state[v], order = closed, append(order, v)
	}
	for _, isRoot := range []func(*vertex) bool{
		func(v *vertex) bool { return v.typ.class == classStart },
		func(v *vertex) bool { return !entered[v.Step] },
		func(*vertex) bool { return true },
	} {
		for _, v := range all {
			if state[v] == 0 && v.beside == nil && isRoot(v) {
				visit(v)
			}
		}
	}
	slices.Reverse(order)
	for _, v := range order {
		// The way that goes furthest is the main line. Of two that end here, it is the normal end.
		slices.SortStableFunc(v.out, func(a, b *vertex) int {
			return cmp.Or(cmp.Compare(b.depth, a.depth), cmp.Compare(a.sideways(), b.sideways()))
		})
		for _, before := range v.in {
			v.column = max(v.column, before.column+1)
		}
	}
	slices.SortStableFunc(order, func(a, b *vertex) int { return cmp.Compare(a.column, b.column) })
	return append(order, filter(all, func(v *vertex) bool { return v.beside != nil })...)
}

// sideways ranks how unlikely a step is to be the main line.
func (v *vertex) sideways() int {
	switch {
	case v.typ.class == classEnd && v.typ.variant == "":
		return 0
	case v.typ.class == classEnd:
		return 1
	}
	return 2
}

// sortByFlow puts the steps in the order in which a request meets them.
func (p *Process) sortByFlow() {
	var steps []*Step
	for _, v := range p.flow() {
		if v.typ != noteType {
			steps = append(append(steps, v.Step), p.errorEvents(v.Step)...)
		}
	}
	p.Steps = steps
}
