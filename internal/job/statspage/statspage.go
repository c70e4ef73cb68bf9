// Package statspage draws the statistics of a process as one HTML page that loads nothing else.
package statspage

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

// Report is the statistics with what a reader needs to place them.
type Report struct {
	bpm.Stats
	Scope string // which requests were counted
	SVG   []byte // from [Report.HeatMap]; may be nil
}

// Time writes seconds in the largest unit that suits them. A day is a working day, unless every hour counts.
func (r Report) Time(seconds *int) string {
	if seconds == nil {
		return "-"
	}
	switch s := float64(*seconds); {
	case s < 60:
		return fmt.Sprintf("%d s", *seconds)
	case s < 3600:
		return fmt.Sprintf("%.0f min", s/60)
	case *seconds < 2*r.DaySeconds:
		return fmt.Sprintf("%.1f h", s/3600)
	default:
		return fmt.Sprintf("%.1f d", s/float64(r.DaySeconds))
	}
}

// Percent writes a share.
func (Report) Percent(share *float64) string {
	switch {
	case share == nil:
		return "-"
	case *share > 0 && *share < 0.005:
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", *share*100)
}

// Clock says how time was counted.
func (r Report) Clock() string {
	if r.Calendar == "" {
		return "Times count every hour."
	}
	return fmt.Sprintf("Times are working time on the calendar %s; a day (d) is %.3g hours.", r.Calendar, float64(r.DaySeconds)/3600)
}

func spent(step bpm.StepStats) int { return step.Total + step.OpenTotal }

func (r Report) allSpent() (all, most int) {
	for _, step := range r.Steps {
		all, most = all+spent(step), max(most, spent(step))
	}
	return max(all, 1), max(most, 1)
}

// HeatMap colours each state by the time spent in it, and shows its share of all the time.
func (r Report) HeatMap(def *processxml.Definition) ([]byte, error) {
	process, err := diagram.FromDefinition(def)
	if err != nil {
		return nil, err
	}
	if process.IsCrowded() {
		process.Arrange()
	}
	all, most := r.allSpent()
	marks := diagram.Marks{States: map[int]diagram.Mark{}, Muted: true,
		Legend: []diagram.LegendItem{{Text: "Little time", Mark: diagram.Heat(0)}, {Text: "Most time", Mark: diagram.Heat(1)}}}
	for _, step := range r.Steps {
		mark := diagram.Heat(float64(spent(step)) / float64(most))
		mark.Badge = r.Percent(new(float64(spent(step)) / float64(all)))
		mark.Title = fmt.Sprintf("%s: %d done, median %s; %d open", step.Name, step.Count, r.Time(step.Median), step.Open)
		marks.States[step.State] = mark
	}
	return process.SVG(marks), nil
}

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })

type page struct {
	Report
	Title   string
	Picture template.HTML
	// LeastWidth keeps a large diagram readable: below it, the page scrolls sideways.
	LeastWidth int
	Rows       []stepRow
	Chart      chart
}

// stepRow has the widths of a step's bar, as percentages of the longest.
type stepRow struct {
	bpm.StepStats
	Share                          float64
	PoolBar, WorkBar, StillOpenBar float64
}

// HTML returns the page.
func (r Report) HTML() string {
	p := page{Report: r, Title: cmp.Or(r.Description, r.ProcessID), Chart: r.chart()}
	if start := bytes.Index(r.SVG, []byte("<svg")); start >= 0 {
		p.Picture = template.HTML(r.SVG[start:]) // package diagram drew it, and escaped every name
		_, size, _ := strings.Cut(string(p.Picture), ` width="`)
		_, _ = fmt.Sscanf(size, "%d", &p.LeastWidth) // without a width it only shrinks
		p.LeastWidth = p.LeastWidth * 2 / 3
	}
	all, most := r.allSpent()
	width := func(seconds int) float64 { return math.Round(1000*float64(seconds)/float64(most)) / 10 }
	for _, step := range r.Steps {
		p.Rows = append(p.Rows, stepRow{step, float64(spent(step)) / float64(all), width(step.PoolTotal), width(step.Total - step.PoolTotal), width(step.OpenTotal)})
	}
	var text strings.Builder
	if err := pageTemplate().Execute(&text, &p); err != nil {
		panic(err) // the template and its data are both ours
	}
	return text.String()
}

// The plot of the trend, in the units of its SVG. Times are above, and the counts of requests below.
const (
	plotLeft, plotWidth      = 64.0, 920.0
	timesBottom, timesHeight = 190.0, 170.0
	barsBottom, barsHeight   = 300.0, 70.0
	mostLabels               = 12
)

type chart struct {
	Median, P90  string // SVG paths
	Columns      []column
	Grid         []gridLine
	MostRequests int
}

type column struct {
	X, Left, Width          float64
	Top, Height, OpenHeight float64
	MedianY, P90Y           float64 // 0 where no request finished
	Label, Title            string
}

type gridLine struct {
	Y     float64
	Label string
}

func (r Report) chart() (c chart) {
	longest := 0
	for _, p := range r.Trend {
		if c.MostRequests = max(c.MostRequests, p.Requests); p.P90 != nil {
			longest = max(longest, *p.P90)
		}
	}
	top := r.grid(&c, longest)
	round := func(v float64) float64 { return math.Round(v*10) / 10 }
	height := func(count int) float64 { return round(barsHeight * float64(count) / float64(c.MostRequests)) }
	slot, every, pen := plotWidth/float64(len(r.Trend)), (len(r.Trend)+mostLabels-1)/mostLabels, "M"
	for i, p := range r.Trend {
		col := column{X: round(plotLeft + slot*(float64(i)+0.5)), Width: round(min(slot*0.7, 48)), Height: height(p.Requests), OpenHeight: height(p.Open),
			Title: fmt.Sprintf("%s: %d started, %d still open; median %s, 90th percentile %s", p.Period, p.Requests, p.Open, r.Time(p.Median), r.Time(p.P90))}
		if col.Left, col.Top = round(col.X-col.Width/2), round(barsBottom-col.Height); i%every == 0 {
			col.Label = p.Period
		}
		if p.Median == nil {
			pen = "M"
		} else {
			col.MedianY, col.P90Y = round(timesBottom-timesHeight*float64(*p.Median)/top), round(timesBottom-timesHeight*float64(*p.P90)/top)
			c.Median, c.P90 = c.Median+fmt.Sprint(pen, col.X, col.MedianY), c.P90+fmt.Sprint(pen, col.X, col.P90Y)
			pen = "L"
		}
		c.Columns = append(c.Columns, col)
	}
	return c
}

// grid adds lines at round values of one unit, and returns the seconds at the top.
func (r Report) grid(c *chart, longest int) float64 {
	const lines = 4
	unit, name := float64(r.DaySeconds), "d"
	if longest < 2*3600 {
		unit, name = 60, "min"
	} else if longest < 2*r.DaySeconds {
		unit, name = 3600, "h"
	}
	least := max(float64(longest)/unit/lines, 0.5)
	power, multiples := math.Pow(10, math.Floor(math.Log10(least))), []float64{1, 2, 2.5, 5, 10}
	step := power * multiples[slices.IndexFunc(multiples, func(m float64) bool { return m*power >= least })]
	for i := range lines + 1 {
		c.Grid = append(c.Grid, gridLine{timesBottom - timesHeight*float64(i)/lines, fmt.Sprintf("%g %s", step*float64(i), name)})
	}
	return step * lines * unit
}
