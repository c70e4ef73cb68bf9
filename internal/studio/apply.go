package studio

import (
	"context"
	"fmt"
)

// Apply writes the steps in order, each read back, and stops at the first that fails.
// Rolling back is the caller's job, since its client is what stored the previous contents.
func Apply(ctx context.Context, p *Plan) error {
	for i, step := range p.Steps {
		p.server.report("deploying to "+p.Target, i, len(p.Steps))
		warnings, err := step.pair.source.kind().apply(ctx, p, step)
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
	if err := p.remember(); err != nil {
		p.warn("a later pull may take these files for local changes: %v", err)
	}
	return nil
}

// remember notes that the project and the target now agree, which a later pull needs to know.
func (p *Plan) remember() error {
	project, onDisk := p.source.(*Project)
	if !onDisk {
		return nil
	}
	known, err := project.baseline(p.server)
	if err != nil {
		return err
	}
	for _, pair := range p.pairs {
		if !pair.staysDraft { // a pull reads the version in use
			known.deployed(pair.source)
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
