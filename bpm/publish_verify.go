package bpm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/reread"
)

// settleDraft checks that a write added a version, and records its number.
func (s *Service) settleDraft(ctx context.Context, p *publish, what string, sent error) error {
	after, err := s.settleVersions(ctx, what+" process "+p.ProcessID, p.ProcessID, sent, func(after Versions) bool {
		return after.Latest().Number > p.before.Latest().Number
	})
	if err == nil {
		p.Version = after.Latest().Number
	}
	return err
}

// verifyDraft reads the new version back. It fails if that would run differently from what was sent,
// as when the server ignored the import, or the newest version is somebody else's. An export can be
// out of date just after an import, so a difference must last for a moment before it counts.
func (s *Service) verifyDraft(ctx context.Context, p *publish) error {
	var err error
	reread.Until(ctx, func() bool {
		stored, readErr := s.Export(ctx, p.ProcessID, p.Version)
		if readErr != nil {
			err = fmt.Errorf("reading it back failed: %w", readErr)
			return true
		}
		err = p.compareStored(stored)
		return err == nil || errors.Is(err, errFalseDropped)
	})
	return err
}

// errFalseDropped means that the only loss is one that Fluig is known to cause when it creates a process.
var errFalseDropped = errors.New(`the server dropped the condition "false" from a gateway`)

func (p *publish) compareStored(stored *processxml.Definition) error {
	diff := processxml.Diff(stored, p.def)
	var lost, adjusted []string
	droppedFalse := 0
	for _, c := range diff.Logic {
		if c.Field == "condition" && c.Old == "" && c.New == "false" {
			droppedFalse++
		}
		if serverMayAdjust(c) && !p.unanswered {
			adjusted = append(adjusted, c.String())
		} else {
			lost = append(lost, c.String())
		}
	}
	if p.unanswered {
		lost = append(lost, p.lostLayout(stored, diff)...)
	}
	if diff.Form != nil {
		lost = append(lost, diff.Form.String())
	}
	if len(lost) > 0 && len(lost) == droppedFalse {
		return fmt.Errorf("%w: %s", errFalseDropped, firstFew(lost))
	}
	if len(lost) > 0 {
		return fmt.Errorf("it differs from what was sent (server -> sent): %s", firstFew(lost))
	}
	if len(adjusted) > 0 {
		p.warn("the server stored some settings differently (server -> sent): %s", firstFew(adjusted))
	}
	p.Imported = true
	return nil
}

// importAgain sends a new process once more, by the route that adds a version and loses nothing.
func (s *Service) importAgain(ctx context.Context, p *publish) error {
	first := p.Version
	p.opts.Create, p.before = false, Versions{{ProcessID: p.ProcessID, Number: first, Draft: true}}
	if err := s.settleDraft(ctx, p, "importing", s.send(ctx, p.importRequest())); err != nil {
		return fmt.Errorf("%w, and importing it again failed: %w", errFalseDropped, err)
	}
	p.warn("%v when it created the process, so it was imported again; version %d is an unused draft", errFalseDropped, first)
	return s.verifyDraft(ctx, p)
}

// lostLayout tells an unchanged copy of the base from an import that changed only the layout.
func (p *publish) lostLayout(stored *processxml.Definition, diff processxml.Difference) (lost []string) {
	for _, c := range diff.Layout {
		if c.Field != "processDiagram" {
			lost = append(lost, c.String())
		}
	}
	if svg := p.diagram(); len(svg) > 0 && !processxml.SameScript(stored.Diagram, string(svg)) {
		lost = append(lost, "diagram changed")
	}
	return lost
}

// diagram returns the picture that the new version should have, if any.
func (p *publish) diagram() []byte {
	if len(p.opts.Diagram) > 0 {
		return p.opts.Diagram
	}
	return []byte(p.def.Diagram)
}

// serverMayAdjust is true for settings that belong to the process and not to a version, and for
// fields that only one side has, which depends on the Fluig release.
func serverMayAdjust(c processxml.Change) bool {
	switch c.Area {
	case processxml.AreaProcess, processxml.AreaOther:
		return true
	case processxml.AreaState, processxml.AreaLink:
		return c.Action == processxml.Changed && (c.Old == "" || c.New == "")
	case processxml.AreaCondition:
		decides := slices.Contains([]string{"condition", "conditionType", "destinationSequenceId", "field", "operator", "value", "valueType"}, c.Field)
		return c.Action == processxml.Changed && (c.Old == "" || c.New == "") && !decides
	default:
	}
	return false
}

func firstFew(items []string) string {
	const most = 5
	if len(items) > most {
		return fmt.Sprintf("%s; and %d more", strings.Join(items[:most], "; "), len(items)-most)
	}
	return strings.Join(items, "; ")
}

// draftLeft reports a failure that came after the version was made.
func (p *publish) draftLeft(cause error) error {
	return fluig.Errorf(fluig.ErrPartial, "%s was left as a draft, and new requests do not use it: %w", versionName(p.ProcessID, p.Version), cause).
		WithHint("fix the cause and release version %d, or delete it", p.Version)
}

// released records the outcome of the last step.
func (p *publish) released(_ *Versions, err error) error {
	switch {
	case err == nil:
		p.Released = true
		return nil
	case fluig.CodeOf(err) == fluig.ErrUnknownOutcome:
		return fluig.Errorf(fluig.ErrUnknownOutcome, "%s was imported, but may still be a draft: %w", versionName(p.ProcessID, p.Version), err).
			WithHint("list the versions; do not import it again")
	}
	return p.draftLeft(fmt.Errorf("the release failed: %w", err))
}
