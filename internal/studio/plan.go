package studio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// DeployOptions adjusts a deploy. The zero value is the careful one.
type DeployOptions struct {
	KeepVersion bool `json:"keepVersion,omitempty"` // overwrite a form's version instead of adding one
	NoRelease   bool `json:"noRelease,omitempty"`   // leave new process versions as drafts
	// ScriptsOnly puts the scripts of processes onto the target's own definitions.
	ScriptsOnly bool `json:"scriptsOnly,omitempty"`
	// Force goes past a process's draft, which stays behind as an older version, and lets a definition go back to an earlier one.
	Force bool `json:"force,omitempty"`
	// FormFolder is the id or path of the document folder for new forms, instead of the one recorded.
	FormFolder string `json:"formFolder,omitempty"`
}

// Action is what a step does.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Release Action = "release"
)

// Step is one artifact's write.
type Step struct {
	Ref
	Action  Action   `json:"action"`
	Note    string   `json:"note,omitempty"`
	Details []Detail `json:"details,omitempty"`
	// Version is that of the form or process, once the step is done.
	Version int  `json:"version,omitempty"`
	FormID  int  `json:"formId,omitempty"`
	Done    bool `json:"done,omitempty"`
	Failed  bool `json:"failed,omitempty"`

	pair   *pair
	folder *folder // of a new form
}

// Plan is what a deploy would write, in order.
type Plan struct {
	Source    string   `json:"source"`
	Target    string   `json:"target"`
	Steps     []*Step  `json:"steps"`
	Unchanged int      `json:"unchanged"`
	Applied   bool     `json:"applied"`
	Warnings  []string `json:"warnings,omitempty"`

	opts   DeployOptions
	source Source
	server *Server
	*comparison
	obstacles []string
	folders   map[string]*folder // by reference, in lower case
}

// NewPlan checks the source, compares it with the target and verifies there what the processes
// need. It writes nothing. Every obstacle that it finds is in the one error.
func NewPlan(ctx context.Context, source Source, target *Server, opts DeployOptions) (*Plan, error) {
	p := &Plan{Source: source.label(), Target: target.env, Steps: []*Step{}, opts: opts, source: source, server: target, folders: map[string]*folder{}}
	artifacts, err := p.readSource(ctx)
	if err != nil {
		return nil, err
	}
	if p.comparison, err = target.compare(ctx, source, artifacts); err != nil {
		return nil, err
	}
	var releases []*Step
	for _, pair := range inDependencyOrder(p.pairs) {
		steps, err := p.stepsFor(ctx, pair)
		if err != nil {
			return nil, err
		}
		if len(steps) == 0 {
			p.Unchanged++
		}
		for _, step := range steps {
			// Fluig cannot withdraw a first release, so releases wait until all else has worked.
			if step.Action == Release {
				releases = append(releases, step)
			} else {
				p.Steps = append(p.Steps, step)
			}
		}
	}
	p.Steps = append(p.Steps, releases...)
	for _, k := range kinds {
		if err := k.verify(ctx, p); err != nil {
			return nil, err
		}
	}
	if len(p.obstacles) > 0 {
		return nil, fluig.Errorf(fluig.ErrConflict, "nothing was deployed to %s:\n  %s", target.env, strings.Join(p.obstacles, "\n  "))
	}
	return p, nil
}

func (p *Plan) readSource(ctx context.Context) ([]*artifact, error) {
	project, onDisk := p.source.(*Project)
	if !onDisk {
		if isWholeServer(p.source) {
			return nil, fluig.Errorf(fluig.ErrInvalid, "name what to promote from %s", p.Source).WithHint("%s with %s lists what differs", hint.Command("diff"), hint.Arg("from "+p.Source))
		}
		artifacts, err := p.source.read(ctx)
		for _, a := range artifacts {
			if a.process != nil && p.opts.ScriptsOnly {
				a.process.definition, a.process.form = nil, ""
			}
		}
		return artifacts, err
	}
	artifacts, err := project.selected()
	if err != nil {
		return nil, err
	}
	report := project.check(artifacts)
	if len(report.Errors()) > 0 {
		return nil, &CheckError{report}
	}
	if n := len(report.Findings); n > 0 {
		p.warn("fluig check has %s", count(n, "warning"))
	}
	return artifacts, nil
}

func (p *Plan) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, text) {
		p.Warnings = append(p.Warnings, text)
	}
}

func (p *Plan) obstruct(format string, args ...any) {
	p.obstacles = append(p.obstacles, fmt.Sprintf(format, args...))
}

// inDependencyOrder moves each subprocess ahead of the processes that call it.
func inDependencyOrder(pairs []*pair) (ordered []*pair) {
	visited := map[*pair]bool{}
	var visit func(p *pair)
	visit = func(p *pair) {
		if visited[p] {
			return
		}
		visited[p] = true
		for _, called := range p.source.kind().calls(p.source) {
			if i := slices.IndexFunc(pairs, func(other *pair) bool { return other.Ref == called }); i >= 0 {
				visit(pairs[i])
			}
		}
		ordered = append(ordered, p)
	}
	for _, p := range pairs {
		visit(p)
	}
	return ordered
}

func (p *Plan) stepsFor(ctx context.Context, pair *pair) ([]*Step, error) {
	step := &Step{Ref: pair.Ref, Action: Update, Details: pair.Details, pair: pair}
	if pair.target == nil {
		step.Action = Create
	}
	for _, d := range pair.Details {
		if d.Status == OnlyOnTarget {
			p.warn("%s is only in %s, and stays there", d.Item, p.Target)
		}
	}
	return pair.source.kind().plan(ctx, p, step)
}

// writes returns the step that creates or updates an artifact, if there is one.
func (p *Plan) writes(ref Ref) *Step {
	for _, step := range p.Steps {
		if step.Ref == ref && step.Action != Release {
			return step
		}
	}
	return nil
}
