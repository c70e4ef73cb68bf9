package studio

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-fluig/go-fluig/fluig"
)

// Apply writes the steps in order through client, reads each back, and stops at the first that fails.
// Rolling back is the caller's job, since its client is what stored the previous contents.
func Apply(ctx context.Context, p *Plan, client *fluig.Client) error {
	reader := NewServer(client.ReadOnly())
	// The check comes after the library has read what it replaces, and the library sees to it that this stays so.
	var unchecked *Step
	p.server = NewServer(client.OnChange(func(ctx context.Context, change fluig.Change) error {
		if step := unchecked; step != nil {
			unchecked = nil
			if err := reader.checkUnchanged(ctx, step); err != nil {
				return err
			}
		}
		return client.Propose(ctx, change)
	}))
	unsaved := p.rememberSending()
	for i, step := range p.Steps {
		progress(ctx, "deploying to "+p.Target, i, len(p.Steps))
		unchecked = step
		warnings, err := p.take(ctx, step)
		if err != nil {
			step.Failed = true
			return fmt.Errorf("step %d of %d, %s %s: %w", i+1, len(p.Steps), step.Action, step.Ref, err)
		}
		step.Done = true
		for _, warning := range warnings {
			p.warn("%s: %s", step.Ref, warning)
		}
	}
	p.Applied = true
	if err := errors.Join(unsaved, p.rememberDeployed()); err != nil {
		p.warn("could not note what was deployed, so a later pull or deploy may report a conflict: %v", err)
	}
	return nil
}

func (p *Plan) take(ctx context.Context, step *Step) (warnings []string, _ error) {
	if step.run != nil {
		return step.run(ctx)
	}
	return step.pair.source.kind().apply(ctx, p, step)
}

// checkUnchanged compares the target with what the plan was made from.
func (s *Server) checkUnchanged(ctx context.Context, step *Step) error {
	if step.pair.source == nil {
		return nil
	}
	unchanged, err := step.pair.source.kind().unchanged(ctx, s, step)
	if err == nil && !unchanged {
		return fluig.Errorf(fluig.ErrConflict, "someone changed it in %s during this deploy, so it was not sent", s.env).
			WithHint("deploy again to see that change")
	}
	return err
}

// serverRef is the name under which the target lists the artifact.
func (p *pair) serverRef() Ref {
	if p.target != nil {
		return p.target.Ref
	}
	return p.Ref
}

// rememberSending runs before the first write, since a deploy that is killed leaves some of this on the server.
func (p *Plan) rememberSending() error {
	if p.past == nil {
		return nil
	}
	known := p.past.baseline.memory
	for _, pair := range p.pairs {
		// An undo brings back what is replaced. Somebody else's work is then theirs again.
		if pair.target != nil && pair.origin != originForeign {
			for _, d := range pair.Details {
				if d.replacesPart() {
					known.notePart(pair.serverRef(), d.Area, d.name, d.before)
				} else if d.isDefinition() && pair.target.process != nil {
					known.noteDefinition(pair.serverRef(), pair.target.process.definition)
				}
			}
		}
		known.note(pair.serverRef(), pair.source)
	}
	return errors.Join(known.save(), p.noteFilled())
}

// rememberDeployed notes that the project and the target now agree, which a later pull needs to know.
func (p *Plan) rememberDeployed() error {
	if p.past == nil {
		return nil
	}
	known := p.past.baseline
	for _, pair := range p.pairs {
		if !pair.staysDraft { // a pull reads the version in use
			known.deployed(pair.source)
		}
		if p.writes(pair.Ref) != nil {
			known.memory.entry(pair.serverRef()).Paths = pair.source.paths
		}
	}
	return known.save()
}

// Vet calls check with each script and file that the plan would send.
func Vet(p *Plan, check func(name, text string) error) error {
	for _, step := range p.Steps {
		for _, d := range step.Details {
			if err := check(d.Item, string(d.after)); err != nil {
				return err
			}
		}
	}
	return nil
}
