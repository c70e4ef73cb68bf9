package bpm

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// Trail is a process diagram with the path of one request marked on it.
type Trail struct {
	SVG      []byte   `json:"-"`
	Visited  []int    `json:"visited"` // states that it has left, in green
	Current  []int    `json:"current"` // states where it waits, in orange
	Warnings []string `json:"warnings,omitempty"`
}

// Trail draws the version that a request runs on, marking the visited and the current states.
func (s *Service) Trail(ctx context.Context, id int) (Trail, error) {
	snap, err := s.snapshot(ctx, id)
	if err != nil {
		return Trail{}, err
	}
	svg, err := s.Diagram(ctx, snap.ProcessID, snap.Version)
	if err != nil {
		return Trail{}, err
	}
	drawn, err := drawnStates(svg)
	end := bytes.LastIndex(svg, []byte("</svg"))
	if err != nil || end < 0 || len(drawn) == 0 {
		return Trail{}, fluig.Errorf(fluig.ErrBadAnswer, "the diagram of %s has no states to mark", versionName(snap.ProcessID, snap.Version)).
			WithHint("publish the diagram again from Fluig Studio")
	}
	trail := Trail{Visited: []int{}, Current: []int{}}
	for _, step := range snap.Steps {
		if !slices.Contains(trail.Current, step.State.Sequence) {
			trail.Current = append(trail.Current, step.State.Sequence)
		}
	}
	for _, a := range snap.history(nil) {
		if n := a.State.Sequence; !slices.Contains(trail.Current, n) && !slices.Contains(trail.Visited, n) {
			trail.Visited = append(trail.Visited, n)
		}
	}
	for _, n := range slices.Concat(trail.Visited, trail.Current) {
		if !drawn[n] {
			trail.Warnings = append(trail.Warnings, fmt.Sprintf("state %d is not in the diagram", n))
		}
	}
	style := "<style>\n" + markRule(trail.Visited, "#d3f0d8", "#1b7f37", 2) + markRule(trail.Current, "#ffe0b2", "#e65100", 4) + "</style>"
	trail.SVG = slices.Concat(svg[:end], []byte(style), svg[end:])
	return trail, nil
}

// markRule leaves the drawing as it is and overrides its colours. Paths are icons and arrows, so they keep theirs.
func markRule(states []int, fill, stroke string, width int) string {
	var selectors []string
	for _, n := range states {
		for _, shape := range []string{"rect", "ellipse", "circle", "polygon"} {
			selectors = append(selectors, fmt.Sprintf(`g[sequence="%d"] %s`, n, shape))
		}
	}
	if len(selectors) == 0 {
		return ""
	}
	return fmt.Sprintf("%s { fill: %s !important; stroke: %s !important; stroke-width: %d !important }\n", strings.Join(selectors, ", "), fill, stroke, width)
}
