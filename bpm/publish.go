package bpm

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// PublishOptions adjusts [Service.Import] and [Service.Deploy]. The zero value adds a draft to an
// existing process.
type PublishOptions struct {
	// ProcessID is the process that the caller means. If set, the definition must have that id.
	ProcessID string
	// Create makes a new process, and refuses if it exists.
	Create bool
	// Release releases the new version once it has been read back.
	Release bool
	// FormID is the form to bind on this server. If 0, a definition without a form keeps the
	// process's, and one that names a form which the process never used here is refused.
	FormID int
	// Diagram is the SVG, for a definition that has none inside, as Studio's do not.
	Diagram []byte
	// CheckReferences refuses a form or a subprocess that this server lacks. Fluig would accept
	// both, and fail only in somebody's request.
	CheckReferences bool
}

// Publication is what a publish left on the server. It comes with an error too, when a draft was left.
type Publication struct {
	ProcessID string   `json:"processId"`
	Version   int      `json:"version"`
	FormID    int      `json:"formId"`
	Imported  bool     `json:"imported"`
	Released  bool     `json:"released"`
	Warnings  []string `json:"warnings,omitempty"`
}

// publish is one new version that is being sent to the server.
type publish struct {
	Publication
	def    *processxml.Definition
	opts   PublishOptions
	before Versions
	base   *processxml.Definition // what it is compared with; nil for a new process
	// unanswered marks an import into a copy whose answer was lost. Any difference then means that
	// it may not have happened.
	unanswered bool
}

// preparePublish makes every check that needs no write.
func (s *Service) preparePublish(ctx context.Context, def *processxml.Definition, opts PublishOptions) (*publish, error) {
	if opts.ProcessID != "" && opts.ProcessID != def.ID {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the XML defines process %q, not %q", def.ID, opts.ProcessID).
			WithHint("check that it is the right file; to copy a process, change the id in its XML")
	}
	p := &publish{Publication: Publication{ProcessID: def.ID}, def: def, opts: opts}
	err := p.checkDiagram()
	if err != nil {
		return nil, err
	}
	switch p.before, err = s.versionsIfAny(ctx, def.ID); {
	case err != nil:
		return nil, err
	case len(p.before) > 0 && opts.Create:
		return nil, errProcessExists(def.ID)
	case len(p.before) == 0 && !opts.Create:
		return nil, errNoProcess(def.ID).WithHint("to create it, repeat with %s", hint.Arg("new").InGo("PublishOptions.Create"))
	}
	if err := p.bindForm(); err != nil {
		return nil, err
	}
	p.Warnings = append(p.Warnings, storageWarnings(def.Events)...)
	if !opts.Create {
		p.base, err = s.Export(ctx, def.ID, p.before.Latest().Number)
	}
	if err == nil && opts.CheckReferences {
		err = s.checkReferences(ctx, p)
	}
	return p, err
}

var chooseForm = hint.Format("form ids differ between servers: say which form to use with %s", hint.Arg("form").InGo("PublishOptions.FormID"))

// checkReferences looks up only what is new, so that something that was already missing does not block a fix.
func (s *Service) checkReferences(ctx context.Context, p *publish) error {
	orForce := hint.Format(", or repeat with %s", hint.Arg("force").InGo("PublishOptions.CheckReferences set to false"))
	if p.FormID != 0 && p.FormID != p.before.Latest().FormID {
		switch _, err := form.New(s.client).Get(ctx, p.FormID); fluig.CodeOf(err) {
		case fluig.ErrNotFound:
			return fluig.Errorf(fluig.ErrNotFound, "process %s cannot be linked to its form: %w", p.ProcessID, err).
				WithHint("%s%s", chooseForm, orForce)
		case fluig.ErrUnsupported, fluig.ErrForbidden:
			p.warn("form %d could not be looked up: %v", p.FormID, err)
		default:
			if err != nil {
				return err
			}
		}
	}
	for _, id := range p.def.Requirements().Subprocesses {
		if p.base != nil && slices.Contains(p.base.Requirements().Subprocesses, id) {
			continue
		}
		versions, err := s.versionsIfAny(ctx, id)
		if err != nil {
			return err
		}
		if versions.InUse().Number == 0 {
			return fluig.Errorf(fluig.ErrNotFound, "process %s calls the subprocess %s, which has no version in use here", p.ProcessID, id).
				WithHint("release that one first%s", orForce)
		}
	}
	return nil
}

func (p *publish) checkDiagram() error {
	if len(p.opts.Diagram) == 0 {
		if p.def.Diagram == "" {
			p.warn("there is no diagram, so the portal cannot draw the flow")
		}
		return nil
	}
	svg, drawn, err := readSVG(p.opts.Diagram)
	p.opts.Diagram, p.Warnings = svg, append(p.Warnings, diagramWarnings(p.def, drawn)...)
	return err
}

func (p *publish) bindForm() error {
	inXML, current := p.def.FormID, p.before.Latest().FormID
	known := slices.ContainsFunc(p.before, func(v Version) bool { return v.FormID == inXML })
	switch {
	case p.opts.FormID != 0:
		p.FormID = p.opts.FormID
	case inXML == 0:
		p.FormID = current
	case current != 0 && !known:
		return fluig.Errorf(fluig.ErrConflict, "the XML names form %d, but process %s uses form %d on this server", inXML, p.ProcessID, current).
			WithHint("%s", chooseForm)
	case !known:
		p.warn("form %d comes from the XML; form ids differ between servers, so check that it is the right one here", inXML)
		fallthrough
	default:
		p.FormID = inXML
	}
	if p.FormID == 0 {
		p.warn("the process has no form, so the portal cannot open its requests")
	}
	def, err := p.def.WithFormID(p.FormID)
	if err != nil {
		return invalid(err)
	}
	p.def = def
	return nil
}

func (p *publish) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func invalid(err error) error { return fluig.Errorf(fluig.ErrInvalid, "%w", err) }

func storageWarnings(events []processxml.Event) []string {
	var warnings []string
	for _, e := range events {
		if warning := servertext.StorageWarning(e.Code); warning != "" {
			warnings = append(warnings, e.ID+": "+warning)
		}
	}
	return warnings
}

// change describes the publish: the scripts as text to diff, and the rest in words.
func (p *publish) change() fluig.Change {
	c := fluig.Change{Action: "create", Kind: fluig.KindProcess, ID: p.ProcessID, Warnings: p.Warnings}
	c.Details = map[string]any{"release": p.opts.Release, "formId": p.FormID}
	if p.base == nil {
		c.Details["states"], c.Details["scripts"] = len(p.def.States), len(p.def.Events)
		return c
	}
	changes, diff := []string{}, processxml.Diff(p.base, p.def)
	if diff.Form != nil {
		changes = append(changes, diff.Form.String())
	}
	if len(diff.Layout) > 0 {
		c.Details["layoutChanges"] = len(diff.Layout)
	}
	for _, d := range diff.Logic {
		changes = append(changes, d.String())
		if d.Area == processxml.AreaScript {
			c.Before += "// " + d.Item + "\n" + d.Old
			c.After += "// " + d.Item + "\n" + d.New
		}
	}
	c.Action = "import"
	c.Details["comparedWith"], c.Details["inUse"], c.Details["changes"] = p.base.Version, p.before.InUse().Number, changes
	return c
}
