package diagram

import (
	"cmp"
	"fmt"
)

// Mark changes how a state or a link is drawn. What it leaves empty stays as usual.
type Mark struct {
	Fill, Stroke string // CSS colours; a link has no fill
	Width        float64
	Dashed       bool
	Badge        string // a few characters shown on it, such as a count
	Title        string // what a browser shows under the pointer
}

// Marks says what to point out in a picture. The zero value draws the process as it is.
type Marks struct {
	States map[int]Mark // by state number
	Links  map[int]Mark // by link number
	// Muted turns grey whatever has no mark, as a green start or a red end would look marked.
	Muted  bool
	Legend []LegendItem // shown below the drawing
}

// LegendItem explains one mark.
type LegendItem struct {
	Text string
	Mark Mark
}

// Marks for the usual meanings.
var (
	Green  = Mark{Fill: "#d5f2dd", Stroke: "#1b7f37", Width: 2}
	Orange = Mark{Fill: "#ffe8c7", Stroke: "#d35400", Width: 2.5}
	Red    = Mark{Fill: "#fddcd9", Stroke: "#c0281c", Width: 2, Dashed: true}

	muted = Mark{Fill: "#f9fafb", Stroke: "#98a2b3"}
)

// Heat gives a colour from pale yellow, at 0, to red, at 1.
func Heat(share float64) Mark {
	if !(share > 0) {
		share = 0
	}
	mix := func(cold, hot float64) int { return int(cold + (hot-cold)*min(share, 1)) }
	return Mark{
		Fill:   fmt.Sprintf("#%02x%02x%02x", mix(255, 247), mix(248, 125), mix(214, 104)),
		Stroke: fmt.Sprintf("#%02x%02x%02x", mix(190, 160), mix(150, 25), mix(40, 20)),
	}
}

// over fills in what a mark leaves empty.
func (m Mark) over(base Mark) Mark {
	m.Fill, m.Stroke, m.Width, m.Dashed = cmp.Or(m.Fill, base.Fill), cmp.Or(m.Stroke, base.Stroke), cmp.Or(m.Width, base.Width), m.Dashed || base.Dashed
	return m
}

func (m Marks) look(marks map[int]Mark, number int, usual Mark) Mark {
	if m.Muted {
		usual = muted.over(usual)
	}
	return marks[number].over(usual)
}
