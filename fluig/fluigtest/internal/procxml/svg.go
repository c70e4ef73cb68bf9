package procxml

import (
	"cmp"
	"fmt"
	"strings"
)

func (n Node) isGateway() bool { return n.Kind >= ExclusiveGateway }

func (n Node) isTask() bool { return n.Kind >= Task && !n.isGateway() }

// reach is the distance from the centre to the sides.
func (n Node) reach() (x, y int) {
	switch {
	case n.isTask():
		return 70, 26
	case n.isGateway():
		return 22, 22
	}
	return 16, 16
}

// svg draws each state as a <g sequence> group, which is how the portal finds the current step.
func (s Sketch) svg() string {
	var body strings.Builder
	nodes := map[int]Node{}
	width, height := 0, 0
	for _, n := range s.Nodes {
		nodes[n.Sequence] = n
		width, height = max(width, n.X+60), max(height, n.Y+52)
	}
	for _, link := range s.Links {
		fmt.Fprintf(&body, `<polyline points="%s" fill="none" stroke="#667085" marker-end="url(#arrow)"/>`+"\n", route(nodes[link.From], nodes[link.To]))
	}
	for _, n := range s.Nodes {
		fmt.Fprintf(&body, `<g sequence="%d">%s</g>`+"\n", n.Sequence, n.shape())
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="system-ui, sans-serif" font-size="11.5" fill="#1d2939" text-anchor="middle">
<defs><marker id="arrow" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto"><path d="M0 0L8 4L0 8z" fill="#667085"/></marker></defs>
<rect width="%[1]d" height="%[2]d" fill="#fff"/>
%s</svg>`, width, height, body.String())
}

// route joins two nodes with at most one bend. It leaves a gateway upright and anything else sideways.
func route(from, to Node) string {
	dx, dy := cmp.Compare(to.X, from.X), cmp.Compare(to.Y, from.Y)
	fromX, fromY := from.reach()
	toX, toY := to.reach()
	switch {
	case dy == 0:
		return fmt.Sprintf("%d,%d %d,%d", from.X+dx*fromX, from.Y, to.X-dx*toX, to.Y)
	case dx == 0:
		return fmt.Sprintf("%d,%d %d,%d", from.X, from.Y+dy*fromY, to.X, to.Y-dy*toY)
	case from.isGateway():
		return fmt.Sprintf("%d,%d %d,%d %d,%d", from.X, from.Y+dy*fromY, from.X, to.Y, to.X-dx*toX, to.Y)
	}
	return fmt.Sprintf("%d,%d %d,%d %d,%d", from.X+dx*fromX, from.Y, to.X, from.Y, to.X, to.Y-dy*toY)
}

func (n Node) shape() string {
	x, y := n.reach()
	label := func(dx, dy int, text string) string {
		return fmt.Sprintf(`<text x="%d" y="%d">%s</text>`, n.X+dx, n.Y+dy, Escape(text))
	}
	if n.isTask() {
		return fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" rx="8" fill="#eef4ff" stroke="#3b5b92"/>`, n.X-x, n.Y-y, 2*x, 2*y) + label(0, 4, n.Name)
	}
	if n.isGateway() {
		diamond := fmt.Sprintf(`<polygon points="%d,%d %d,%d %d,%d %d,%d" fill="#fff8e1" stroke="#a67c00"/>`, n.X-x, n.Y, n.X, n.Y-y, n.X+x, n.Y, n.X, n.Y+y)
		const mark = `<path d="M%d %d%s" stroke="#475467" stroke-width="2.5" stroke-linecap="round"/>`
		if n.Kind == Fork || n.Kind == Join {
			return diamond + fmt.Sprintf(mark, n.X, n.Y, "m-8 0h16m-8 -8v16")
		}
		return diamond + fmt.Sprintf(mark, n.X, n.Y, "m-6 -6l12 12m0 -12l-12 12") + label(44, 30, n.Name)
	}
	colours := `fill="#e8f5e9" stroke="#2e7d32"`
	if n.Kind.IsEnd() {
		colours = `fill="#fdecea" stroke="#b3261e" stroke-width="3"`
	}
	return fmt.Sprintf(`<ellipse cx="%d" cy="%d" rx="%d" ry="%d" %s/>`, n.X, n.Y, x, y, colours) + label(0, 32, n.Name)
}
