package bpm

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
)

// svgType is what the diagram routes use in place of image/svg+xml.
const svgType = "application/svg+xml"

// maxSVGDepth is far more than Studio's pictures need: they nest only a few groups.
const maxSVGDepth = 256

var errNotSVG = errors.New("its root element is not <svg>")

// DiagramChange is the result of [Service.SetDiagram].
type DiagramChange struct {
	ProcessID string   `json:"processId"`
	Version   int      `json:"version"`
	Changed   bool     `json:"changed"`
	Warnings  []string `json:"warnings,omitempty"`
}

// SetDiagram replaces a version's picture, and does not change how it runs. Version 0 is the latest.
//
// Fluig API: PUT /process-management/api/v2/processes/{processId}/process-versions/{version}/diagram
func (s *Service) SetDiagram(ctx context.Context, processID string, version int, svg []byte) (DiagramChange, error) {
	svg, drawn, err := readSVG(svg)
	if err != nil {
		return DiagramChange{}, err
	}
	unlock, err := s.lockProcess(ctx, processID)
	if err != nil {
		return DiagramChange{}, err
	}
	defer unlock()
	// The export holds the old picture, and tells "none" from a failed read.
	def, err := s.Export(ctx, processID, version)
	if err != nil {
		return DiagramChange{}, err
	}
	result := DiagramChange{ProcessID: processID, Version: def.Version, Warnings: diagramWarnings(def, drawn)}
	if processxml.SameScript(def.Diagram, string(svg)) {
		return result, nil
	}
	change := versionChange("update", fluig.KindProcessDiagram, processID, def.Version)
	change.Before, change.After, change.Warnings = def.Diagram, string(svg), result.Warnings
	if err := s.client.ProposeIfUnchanged(ctx, change, s.stillHolds(def)); err != nil {
		return DiagramChange{}, err
	}
	err = s.putDiagram(ctx, processID, def.Version, svg)
	result.Changed = err == nil
	return result, err
}

func (s *Service) putDiagram(ctx context.Context, processID string, version int, svg []byte) error {
	sent := s.send(ctx, fluig.Request{Method: http.MethodPut, Path: versionPath(processID, version) + "/diagram", ContentType: svgType, Body: svg})
	return fluig.Settle(ctx, "replacing the diagram of "+versionName(processID, version), sent, func(ctx context.Context) (bool, error) {
		stored, err := s.Export(ctx, processID, version)
		return err == nil && processxml.SameScript(stored.Diagram, string(svg)), err
	})
}

// readSVG checks a picture. It returns it without a byte order mark, and the states that it draws.
func readSVG(svg []byte) ([]byte, map[int]bool, error) {
	svg = bytes.TrimPrefix(svg, []byte("\uFEFF"))
	drawn, err := drawnStates(svg)
	if err != nil {
		return nil, nil, fluig.Errorf(fluig.ErrInvalid, "the diagram is not a usable SVG: %w", err).
			WithHint("Studio writes it to workflow/.resources/NAME.processimage.svg")
	}
	return svg, drawn, nil
}

func drawnStates(svg []byte) (map[int]bool, error) {
	if len(svg) > processxml.MaxSize {
		return nil, fmt.Errorf("it is larger than %d MiB", processxml.MaxSize>>20)
	}
	if !utf8.Valid(svg) {
		return nil, errors.New("it is not UTF-8")
	}
	dec := xml.NewDecoder(bytes.NewReader(svg))
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var drawn map[int]bool // nil until the root is seen
	for depth := 0; ; {
		token, err := dec.Token()
		start, isStart := token.(xml.StartElement)
		if _, isEnd := token.(xml.EndElement); isEnd {
			depth--
		} else if isStart {
			depth++
		}
		switch {
		case depth > maxSVGDepth:
			return nil, fmt.Errorf("its elements are nested more than %d deep", maxSVGDepth)
		case drawn == nil && (errors.Is(err, io.EOF) || isStart && start.Name.Local != "svg"):
			return nil, errNotSVG
		case errors.Is(err, io.EOF):
			return drawn, nil
		case err != nil:
			return nil, err
		case isStart && drawn == nil:
			drawn = map[int]bool{}
		}
		for _, attr := range start.Attr {
			if n, err := strconv.Atoi(attr.Value); err == nil && attr.Name.Local == "sequence" {
				drawn[n] = true
			}
		}
	}
}

func diagramWarnings(def *processxml.Definition, drawn map[int]bool) []string {
	var missing []int
	for _, state := range def.States {
		if !drawn[state.Sequence] {
			missing = append(missing, state.Sequence)
		}
	}
	var warnings []string
	if len(missing) > 0 {
		warnings = append(warnings, fmt.Sprintf(`the diagram has no <g sequence="N"> for states %v, so the portal cannot highlight them`, missing))
	}
	if extra := len(drawn) - (len(def.States) - len(missing)); extra > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the states in the diagram are not in the definition", extra))
	}
	return warnings
}

func versionName(processID string, version int) string {
	return fmt.Sprintf("version %d of process %s", version, processID)
}

func versionChange(action, kind, processID string, version int) fluig.Change {
	return fluig.Change{Action: action, Kind: kind, ID: processID, Details: map[string]any{"version": version}}
}
