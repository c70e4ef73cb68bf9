package diagram

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

const (
	inkColor    = "#1d2939"
	borderColor = "#98a2b3"
)

var classLooks = [...]Mark{
	classStart:      {Fill: "#dcf5dc", Stroke: "#2e7d32", Width: 1.5},
	classTask:       {Fill: "#eef4fd", Stroke: "#2f5597", Width: 1.3},
	classEvent:      {Fill: "#fff8d6", Stroke: "#987400", Width: 1.3},
	classSubprocess: {Fill: "#eef4fd", Stroke: "#2f5597", Width: 2.6},
	classGateway:    {Fill: "#fff8dc", Stroke: "#8a6d00", Width: 1.3},
	classEnd:        {Fill: "#fde3e1", Stroke: "#b3261e", Width: 3},
	classNote:       {Fill: "#fffde8", Stroke: "#8b8560", Width: 1},
}

type svgWriter struct {
	bytes.Buffer
	marks  Marks
	extent box
	badges []func()
}

func (w *svgWriter) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

// escape also drops what XML cannot carry, as a mark's text may come from anywhere.
func escape(text string) string {
	return xmltree.Escape(strings.Map(func(r rune) rune {
		if xmltree.Forbidden(r) {
			return -1
		}
		return r
	}, text))
}

func (m Mark) style(fill string) string {
	dashes := map[bool]string{true: ";stroke-dasharray:5 3"}[m.Dashed]
	return fmt.Sprintf(`style="fill:%s;stroke:%s;stroke-width:%g%s"`, escape(fill), escape(m.Stroke), m.Width, dashes)
}

// SVG draws the process. The portal marks a state through its <g sequence="N">, so each of those has
// one child, and the outline comes first with its fill in a style.
func (p *Process) SVG(marks Marks) []byte {
	w := &svgWriter{marks: marks, extent: p.bounds()}
	paths := map[*link][]point{}
	for _, l := range filter(p.links, func(l *link) bool { return l.from != nil }) {
		if path := l.path(); len(path) > 1 {
			paths[l] = path
		}
	}
	stepLabels, linkLabels := p.labels(paths)
	for _, pools := range []bool{true, false} {
		for _, l := range filter(p.lanes, func(l *lane) bool { return l.pool == pools }) {
			w.lane(l)
		}
	}
	// Marked links go last, as links can share a part of their way.
	for _, marked := range []bool{false, true} {
		for _, l := range p.links {
			if _, has := marks.Links[l.number]; paths[l] != nil && has == marked {
				w.link(l, paths[l], linkLabels[l])
			}
		}
	}
	for _, attached := range []bool{false, true} {
		for _, s := range filter(p.shapes(), func(s *Step) bool { return (s.host != nil) == attached }) {
			w.step(s, stepLabels[s])
		}
	}
	for _, draw := range w.badges {
		draw()
	}
	w.legend()
	width, height := w.extent.right()+pageMargin, w.extent.bottom()+pageMargin
	head := fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>`+"\n"+
		`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="Arial, Helvetica, sans-serif" text-anchor="middle" stroke-linejoin="round">`+
		"\n"+`<rect width="%[1]d" height="%[2]d" fill="#ffffff"/>`+"\n", width, height)
	return slices.Concat([]byte(head), w.Bytes(), []byte("</svg>\n"))
}

func rect(b box) string {
	return fmt.Sprintf(`x="%d" y="%d" width="%d" height="%d"`, b.x, b.y, b.w, b.h)
}

// text writes lines around a centre.
func (w *svgWriter) text(lines []string, center point, size, leading int, more string) {
	w.printf(`<text font-size="%d" fill="%s"%s>`, size, inkColor, more)
	for i, line := range lines {
		w.printf(`<tspan x="%d" y="%d">%s</tspan>`, center.x, center.y-(len(lines)-1)*leading/2+i*leading+size*36/100+1, escape(line))
	}
	w.printf("</text>")
}

// fit wraps text for a box, in smaller letters if it must.
func fit(text string, width, height int) (lines []string, size, leading int) {
	for size = fontSize; ; size-- {
		lines, leading = wrap(text, width, size), size+size/4
		whole := !slices.ContainsFunc(strings.Fields(text), func(word string) bool { return textWidth(word, size) > width })
		if len(lines)*leading <= height && (whole || size <= 9) || size == 8 {
			return lines, size, leading
		}
	}
}

func (w *svgWriter) lane(l *lane) {
	color := "#" + l.color
	if !hexColor().MatchString(l.color) {
		color = "#" + l.usualColor()
	}
	if w.marks.Muted && !l.pool {
		color = "#eaecf0"
	}
	header := box{l.box.x, l.box.y, min(laneHeader, l.box.w), l.box.h}
	w.printf(`<rect %s fill="%s" fill-opacity="0.18" stroke="%s"/>`+"\n", rect(l.box), color, borderColor)
	w.printf(`<rect %s fill="%s" fill-opacity="0.6" stroke="%s"/>`+"\n", rect(header), color, borderColor)
	lines, size, leading := fit(l.name, (l.box.h-8)*9/10, laneHeader-2)
	w.text(lines, point{-header.center().y, header.center().x}, size, leading, ` font-weight="bold" transform="rotate(270)"`)
	w.printf("\n")
}

func title(m Mark) string {
	if m.Title == "" {
		return ""
	}
	return "<title>" + escape(m.Title) + "</title>"
}

func (w *svgWriter) step(s *Step, outer label) {
	b, t := s.outline(), s.typ
	c, look := b.center(), w.marks.look(w.marks.States, s.Number, classLooks[t.class])
	group := func(format string, args ...any) {
		w.printf(`<g sequence="%d">%s</g>`+"\n", s.Number, fmt.Sprintf(format, args...))
	}
	switch {
	case t == noteType:
		look = w.marks.look(nil, 0, classLooks[classNote])
		w.printf(`<rect %s fill="%s"/><path d="M%d %dh-14v%dh14" %s/>`+"\n", rect(b), look.Fill, b.x+14, b.y, b.h, look.style("none"))
	case t.round():
		group(`<ellipse cx="%d" cy="%d" rx="%d" ry="%[3]d" %s>%s</ellipse>`, c.x, c.y, b.w/2, look.style(look.Fill), title(look))
	case t.class == classGateway:
		group(`<polygon points="%d,%d %d,%d %d,%d %d,%d" %s>%s</polygon>`, b.x, c.y, c.x, b.y, b.right(), c.y, c.x, b.bottom(), look.style(look.Fill), title(look))
	default:
		group(`<rect %s rx="7" %s>%s</rect>`, rect(b), look.style(look.Fill), title(look))
	}
	// Marks and icons stay outside the groups, so that the portal colours only the outline.
	ornament := func(at point, path, fill string, width float64) {
		w.printf(`<path transform="translate(%d %d)" d="%s" pointer-events="none" %s/>`+"\n", at.x, at.y, path, Mark{Stroke: look.Stroke, Width: width}.style(fill))
	}
	if r := b.w/2 - 3; t.class == classEvent {
		ornament(c, fmt.Sprintf("M-%d 0a%[1]d %[1]d 0 1 0 %[2]d 0a%[1]d %[1]d 0 1 0-%[2]d 0", r, 2*r), "none", 0.8)
	}
	if mark, ok := symbols[t.code]; ok {
		ornament(c, mark.path, map[bool]string{true: look.Stroke, false: "none"}[mark.filled], mark.width)
	}
	inner := b.grow(-3)
	if icon := icons[t.code]; icon != "" {
		ornament(point{b.x + 5, b.y + 4}, icon, "none", 1)
		if len(wrap(s.Name, b.w-2*textInset, fontSize))*(lineHeight-1) > b.h-36 {
			inner.y, inner.h = inner.y+13, inner.h-13
		}
	}
	if len(outer.lines) > 0 || !t.round() && t.class != classGateway {
		w.printf(`<g componentSequence="%d" pointer-events="none">`, s.Number)
		if len(outer.lines) > 0 {
			w.label(outer)
		} else {
			lines, size, leading := fit(s.Name, b.w-2*textInset, inner.h)
			w.text(lines, inner.center(), size, leading, "")
		}
		w.printf("</g>\n")
	}
	corner := point{b.right() - 6, b.y}
	if t.class == classGateway {
		corner = point{c.x + 22, c.y - 18}
	}
	w.badge(look, corner)
}

func (w *svgWriter) label(l label) {
	w.extent = w.extent.union(l.box)
	w.text(l.lines, l.box.center(), labelSize, labelLineHeight, "")
}

func (w *svgWriter) badge(m Mark, at point) {
	if m.Badge == "" {
		return
	}
	b := boxAround(at, max(16, textWidth(m.Badge, labelSize)+10), 16)
	w.extent = w.extent.union(b)
	w.badges = append(w.badges, func() {
		w.printf(`<rect %s rx="8" %s/>`, rect(b), Mark{Stroke: m.Stroke, Width: 1}.style("#ffffff"))
		w.text([]string{m.Badge}, point{at.x, at.y - 1}, labelSize, labelLineHeight, "")
		w.printf("\n")
	})
}

func (w *svgWriter) link(l *link, path []point, name label) {
	usual := Mark{Stroke: "#475467", Width: 1.2}
	if l.fromNote() {
		usual = Mark{Stroke: classLooks[classNote].Stroke, Width: 1, Dashed: true}
	} else if l.settings["automaticLink"] == "true" {
		usual.Stroke = "#1b8a2f"
	}
	look, last := w.marks.look(w.marks.Links, l.number, usual), len(path)-1
	w.printf(`<path data-link="%d" d="M%d %d`, l.number, path[0].x, path[0].y)
	for i, p := range path[1:last] {
		const radius = 6
		before, after := path[i], path[i+2]
		in, out := along(p, before, min(0.5, radius/distance(p, before))), along(p, after, min(0.5, radius/distance(p, after)))
		w.printf("L%d %dQ%d %d %d %d", in.x, in.y, p.x, p.y, out.x, out.y)
		w.extent = w.extent.union(box{p.x, p.y, 0, 0})
	}
	end := along(path[last], path[last-1], min(0.5, 4/distance(path[last], path[last-1])))
	w.printf(`L%d %d" %s>%s</path>`, end.x, end.y, look.style("none"), title(look))
	if !l.fromNote() {
		w.arrowhead(path[last-1], path[last], look.Stroke, look.Stroke)
	}
	if l.settings["returnPermited"] == "true" {
		w.arrowhead(path[1], path[0], look.Stroke, "#ffffff")
	}
	if len(name.lines) > 0 {
		w.label(name)
	}
	w.printf("\n")
	w.badge(look, along(path[last/2], path[last/2+1], 0.5))
}

func (w *svgWriter) arrowhead(from, tip point, stroke, fill string) {
	angle := math.Atan2(float64(tip.y-from.y), float64(tip.x-from.x)) * 180 / math.Pi
	w.printf(`<path transform="translate(%d %d) rotate(%.0f)" d="M-1 0l-8-3.5v7z" %s/>`, tip.x, tip.y, angle, Mark{Stroke: stroke, Width: 1}.style(fill))
}

func (w *svgWriter) legend() {
	x, y := max(w.extent.x, pageMargin), w.extent.bottom()+14
	for _, item := range w.marks.Legend {
		look := item.Mark.over(muted.over(Mark{Width: 1}))
		w.printf(`<rect %s rx="3" %s/>`, rect(box{x, y, 22, 14}), look.style(look.Fill))
		w.text([]string{item.Text}, point{x + 28, y + 7}, fontSize, lineHeight, ` text-anchor="start"`)
		w.printf("\n")
		x += 28 + textWidth(item.Text, fontSize) + 20
		w.extent = w.extent.union(box{x - 20, y + 14, 0, 0})
	}
}
