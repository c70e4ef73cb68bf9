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
	// The others turn grey, as Studio's own green start and yellow gateways would look marked.
	style := "<style>\n" + markRule([]string{"g[sequence]"}, "#f9fafb", "#98a2b3", 1.25) +
		markRule(stateSelectors(trail.Visited), "#dcf5e3", "#1b7f37", 1.75) + markRule(stateSelectors(trail.Current), "#ffe8c7", "#e65100", 3) + "</style>"
	trail.SVG = slices.Concat(svg[:end], []byte(style), svg[end:])
	return trail, nil
}

func stateSelectors(states []int) []string {
	selectors := make([]string, len(states))
	for i, n := range states {
		selectors[i] = fmt.Sprintf(`g[sequence="%d"]`, n)
	}
	return selectors
}

// markRule leaves the drawing as it is, and overrides the colours of each group's outline.
// What follows the outline is an icon, which keeps its own.
func markRule(groups []string, fill, stroke string, width float64) string {
	var selectors []string
	for _, group := range groups {
		for _, shape := range []string{"rect", "ellipse", "circle", "polygon"} {
			selectors = append(selectors, group+" "+shape+":first-of-type")
		}
	}
	if len(selectors) == 0 {
		return ""
	}
	return fmt.Sprintf("%s { fill: %s !important; stroke: %s !important; stroke-width: %g !important }\n", strings.Join(selectors, ", "), fill, stroke, width)
}
