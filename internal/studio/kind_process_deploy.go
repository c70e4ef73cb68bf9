package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
)

// lookBack is how many earlier versions a definition is compared with, to see whether it is stale.
const lookBack = 10

// plan imports a process and releases it. A draft that already holds the same is released as it is,
// which is how a deploy that was killed, or run with NoRelease, is finished.
func (processes) plan(ctx context.Context, p *Plan, step *Step) ([]*Step, error) {
	pair := step.pair
	if _, promoted := p.source.(*serverSource); promoted && len(pair.source.process.released) == 0 {
		p.obstruct("%s was never released in %s, so it is still a draft; release it there first", pair.Ref, p.Source)
	}
	if pair.target == nil && pair.source.process.definition == nil {
		if d := pair.source.process.drawing; d != nil && d.err != nil {
			p.obstruct("%s is not in %s, and cannot be created without its .ecm30.xml: %s: %v", pair.Ref, p.Target, d.file, d.err)
		} else {
			p.obstruct("%s is not in %s, and cannot be created without its .ecm30.xml, diagram or YAML", pair.Ref, p.Target)
		}
		return nil, nil
	}
	if warning := pair.undeployedDrawing(p.Target); warning != "" {
		p.warn("%s", warning)
	}
	if pair.target != nil && len(pair.target.process.released) > 0 && !pair.needsWrite() {
		return nil, nil
	}
	release := &Step{Ref: pair.Ref, Action: Release, pair: pair}
	steps := []*Step{step, release}
	if pair.target != nil {
		own, err := p.checkDrafts(ctx, pair)
		if err == nil {
			err = p.checkStale(ctx, pair)
		}
		if err == nil {
			err = p.checkNumbers(ctx, pair)
		}
		if err != nil {
			return nil, err
		}
		if release.Version = own; own != 0 {
			release.Note, release.Details, steps = "a draft that already has these changes", pair.Details, steps[1:]
		}
	}
	p.checkForm(step)
	if step.Action == Create {
		step.Outline = outline(pair.source.process.definition)
	}
	if p.opts.NoRelease {
		p.warn("%s stays a draft; new requests do not use it until it is released", pair.Ref)
		steps, pair.staysDraft = steps[:len(steps)-1], true
	}
	return steps, nil
}

// definition is what goes to the server: the source's definition, or else the target's, with the scripts of both.
func (p *pair) definition(formID int) (*processxml.Definition, error) {
	definition, scripts, picture := p.source.process.definition, p.source.scripts, ""
	if p.target != nil {
		current := p.target.process.definition
		definition, scripts = cmp.Or(definition, current), overlay(p.target.scripts, scripts)
		formID, picture = cmp.Or(formID, current.FormID), current.Diagram
	}
	var events []processxml.Event
	for _, script := range scripts {
		if old, _ := definition.Event(script.name); old.Code != string(script.data) {
			events = append(events, processxml.Event{ID: script.name, Code: string(script.data)})
		}
	}
	definition, err := definition.WithEvents(events...)
	if err == nil && definition.Diagram == "" && picture != "" {
		definition, err = definition.WithDiagram(picture)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Ref, err)
	}
	return definition.WithFormID(formID)
}

func (p *pair) formID() int {
	if p.form == nil {
		return 0
	}
	return p.form.form.id
}

// checkDrafts returns the number of the latest version, if that is a draft of exactly what is to be deployed.
func (p *Plan) checkDrafts(ctx context.Context, pair *pair) (own int, err error) {
	target := pair.target.process
	wanted, err := pair.definition(pair.formID())
	if err != nil {
		return 0, err
	}
	// A source with only scripts cannot tell whether the draft of a process that was never released is right.
	canJudge := pair.source.process.definition != nil || len(target.released) > 0
	formExists := pair.source.process.form == "" || pair.form != nil
	for i, number := range target.drafts {
		draft, err := p.server.processes.Export(ctx, pair.ID, number)
		switch {
		case err != nil:
			return 0, err
		case i == 0 && canJudge && formExists && sameButForPicture(draft, wanted):
			return number, nil
		case len(draft.States) == 0 && canJudge, len(target.released) > 0 && sameButForPicture(draft, target.definition):
			// Nobody has worked on it.
		case p.wasWithdrawn(ctx, pair.ID, number):
			p.warn("version %d of %s was withdrawn and has requests, so it stays as an older version", number, pair.Ref)
		case p.opts.Force:
			p.warn("version %d of %s is a draft with other changes; it is kept as an older version, and is not released", number, pair.Ref)
		default:
			p.obstruct("version %d of %s is a draft with other changes; release or delete it, or pass --force to deploy without those changes", number, pair.Ref)
		}
	}
	return 0, nil
}

// wasWithdrawn reports whether a draft has requests. It was then released once, and can be neither edited nor deleted.
func (p *Plan) wasWithdrawn(ctx context.Context, id string, number int) bool {
	for _, err := range p.server.processes.Requests(ctx, bpm.RequestListOptions{Filter: bpm.Filter{ProcessIDs: []string{id}, Versions: []int{number}}, Limit: 1}) {
		return err == nil // after a failed read it counts as somebody's draft, which stops the deploy
	}
	return false
}

func sameButForPicture(server, wanted *processxml.Definition) bool {
	d := processxml.Diff(server, wanted)
	d.Layout = slices.DeleteFunc(d.Layout, func(c processxml.Change) bool { return c.Field == "processDiagram" })
	return d.Empty()
}

// checkStale refuses a definition that equals an earlier version on the server, because deploying it would undo the later work.
func (p *Plan) checkStale(ctx context.Context, pair *pair) error {
	source, target := pair.source.process, pair.target.process
	if source.definition == nil {
		return nil
	}
	// When it is known whose work the target holds, the guard has decided.
	if p.opts.Force || p.past != nil && pair.origin != originUnknown || p.mayOverwrite(pair.source) || pair.sourceIs(target.definition) {
		return nil
	}
	earlier := slices.DeleteFunc(slices.Clone(target.released), func(n int) bool { return n >= target.version })
	for _, number := range earlier[:min(len(earlier), lookBack)] {
		old, err := p.server.processes.Export(ctx, pair.ID, number)
		if err != nil {
			return err
		}
		if pair.sourceIs(old) {
			p.obstruct("the XML of %s is stale: it is version %d, and %s is on version %d; pull it, pass --scripts-only, or pass --force to go back",
				pair.Ref, number, p.Target, target.version)
			break
		}
	}
	return nil
}

// sourceIs compares what only the source's XML holds: the definition, and the scripts that have no file.
func (p *pair) sourceIs(version *processxml.Definition) bool {
	differs := slices.ContainsFunc(definitionDetails(version, p.source.process.definition), func(d Detail) bool { return d.Item != "diagram" })
	return !differs && !slices.ContainsFunc(p.source.scripts, func(script part) bool {
		event, _ := version.Event(script.name)
		return script.path == "" && !processxml.SameScript(event.Code, string(script.data))
	})
}

// checkForm makes sure that a form id from another server never reaches this one.
func (p *Plan) checkForm(step *Step) {
	pair, source := step.pair, step.pair.source.process
	switch {
	case pair.form != nil:
		step.Note = fmt.Sprintf("with form %d", pair.formID())
	case p.newForm(source.form) != nil && p.source.formByID(source.form).form.isProposed() && pair.target != nil && pair.target.process.definition.FormID != 0:
		p.obstruct("%s would leave form %d, which holds its records, for a new form; to find that form, run fluig init --env %s",
			pair.Ref, pair.target.process.definition.FormID, p.Target)
	case source.form != "" && (p.newForm(source.form) != nil || p.skipped[Ref{Form, source.form}]):
		step.Note = "with the new form"
	case source.form != "":
		p.obstruct("%s needs the form %s, which %s lacks; deploy it too", pair.Ref, source.form, p.Target)
	case source.definition == nil:
		step.Note = "scripts only"
	case pair.target != nil && pair.target.process.definition.FormID != 0:
		step.Note = fmt.Sprintf("keeps form %d", pair.target.process.definition.FormID)
	case source.isBuilt && source.drawing.process.Form != "" && source.definition.FormID == 0:
		p.obstruct("%s names the form %q, which is no folder of this project; say which form that is in fluig.toml: form = \"DATASET\" under [processes.%q]",
			pair.Ref, source.drawing.process.Form, pair.ID)
	case source.definition.FormID != 0:
		p.obstruct("%s names form %d of some other server; say which form that is in fluig.toml: form = \"DATASET\" under [processes.%q]",
			pair.Ref, source.definition.FormID, pair.ID)
	}
}

// newForm returns the step that creates a form, if the plan has one.
func (p *Plan) newForm(id string) *Step {
	if f := p.source.formByID(id); f != nil {
		return p.writes(f.Ref)
	}
	return nil
}

func (processes) apply(ctx context.Context, p *Plan, step *Step) ([]string, error) {
	if step.Action != Release {
		return p.importProcess(ctx, step)
	}
	if imported := p.writes(step.Ref); imported != nil {
		step.Version = imported.Version
	}
	_, err := p.server.processes.Release(ctx, step.ID, step.Version)
	return nil, err
}

// unchanged lets a release ignore the draft that this deploy has added.
func (processes) unchanged(ctx context.Context, s *Server, step *Step) (bool, error) {
	target := step.pair.target
	if target == nil || step.Action == Release && len(target.process.released) == 0 {
		return true, nil // Fluig itself refuses to create a process twice
	}
	now := &artifact{Ref: target.Ref, process: &processDetails{form: target.process.form}}
	if err := s.readProcess(ctx, now); err != nil {
		return false, err
	}
	if step.Action == Release {
		now.draft, now.process.drafts = target.draft, target.process.drafts
	}
	return now.fingerprint() == target.fingerprint(), nil
}

// importProcess uses the route that adds a version. Studio's would overwrite a draft.
func (p *Plan) importProcess(ctx context.Context, step *Step) (warnings []string, _ error) {
	formID := step.pair.formID()
	if created := p.newForm(step.pair.source.process.form); formID == 0 && created != nil {
		formID = created.FormID
	}
	definition, err := step.pair.definition(formID)
	if err == nil {
		definition, err = definition.WithoutDatabaseIDs() // they may be those of another server's rows
	}
	if err != nil {
		return nil, err
	}
	made, err := p.server.processes.Import(ctx, definition, bpm.PublishOptions{ProcessID: step.ID, Create: step.Action == Create, FormID: definition.FormID})
	step.Version, step.FormID = made.Version, made.FormID
	if err != nil || definition.Diagram == "" {
		return made.Warnings, err
	}
	// This writes only if the import dropped the picture.
	_, err = p.server.processes.SetDiagram(ctx, step.ID, made.Version, []byte(definition.Diagram))
	return made.Warnings, err
}

// outline lists the states of a new process for a reviewer: who gets each, and where it leads.
func outline(definition *processxml.Definition) (lines []string) {
	for _, s := range definition.States {
		line := fmt.Sprintf("%d %s (%s)", s.Sequence, s.Name, s.Kind)
		if who := cmp.Or(s.Assignment.String(), s.Subprocess); who != "" {
			line += ", " + who
		}
		var next []string
		for _, link := range definition.Links {
			if link.From == s.Sequence {
				next = append(next, strconv.Itoa(link.To))
			}
		}
		if len(next) > 0 {
			line += " -> " + strings.Join(next, ", ")
		}
		lines = append(lines, line)
		for _, c := range definition.Conditions {
			if c.Gateway == s.Sequence {
				branch := fmt.Sprintf("  to %d if %s", c.To, strings.Join(strings.Fields(c.String()), " "))
				lines = append(lines, strings.TrimSuffix(branch+", "+c.Assignment.String(), ", "))
			}
		}
	}
	return lines
}
