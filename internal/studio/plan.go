package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// DeployOptions adjusts a deploy. The zero value is the careful one.
type DeployOptions struct {
	KeepVersion bool `json:"keepVersion,omitempty"` // overwrite a form's version instead of adding one
	NoRelease   bool `json:"noRelease,omitempty"`   // leave new process versions as drafts
	// ScriptsOnly puts the scripts of processes onto the target's own definitions.
	ScriptsOnly bool `json:"scriptsOnly,omitempty"`
	// Force deploys a process although it has a draft, which is kept as an older version. It also lets a definition go back to an earlier one.
	Force bool `json:"force,omitempty"`
	// FormFolder is the id or path of the document folder for new forms, instead of the one recorded.
	FormFolder string `json:"formFolder,omitempty"`
	// FormStorage is the storage of the new forms for which fluig.toml names none.
	FormStorage string `json:"formStorage,omitempty"`
	// Overwrite names the artifacts whose content on the target may be replaced although the project never had it.
	Overwrite []string `json:"overwrite,omitempty"`
	Prune     bool     `json:"prune,omitempty"` // remove what the project once deployed and no longer has
}

// Action is what a step does.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Release Action = "release"
	Delete  Action = "delete"
)

// Step is one artifact's write.
type Step struct {
	Ref
	Action  Action   `json:"action"`
	Note    string   `json:"note,omitempty"`
	Details []Detail `json:"details,omitempty"`
	Outline []string `json:"outline,omitempty"` // the states of a new process
	Storage string   `json:"storage,omitempty"` // of a new form; it can never be changed
	// Version is that of the form or process, once the step is done.
	Version int  `json:"version,omitempty"`
	FormID  int  `json:"formId,omitempty"`
	Done    bool `json:"done,omitempty"`
	Failed  bool `json:"failed,omitempty"`

	pair   *pair
	folder *folder // of a new form
	// run, if set, takes the step instead of the artifact's kind.
	run func(context.Context) (warnings []string, _ error)
}

// Plan is what a deploy would write, in order.
type Plan struct {
	Source    string   `json:"source"`
	Target    string   `json:"target"`
	Steps     []*Step  `json:"steps"`
	Unchanged int      `json:"unchanged"`
	Applied   bool     `json:"applied"`
	Warnings  []string `json:"warnings,omitempty"`
	Ignored   int      `json:"ignored,omitempty"` // files that fluig.toml leaves out

	Leftovers []Leftover `json:"leftovers,omitempty"`

	opts   DeployOptions
	source Source
	server *Server
	*comparison
	past       *past // nil in a promotion
	obstacles  []string
	code       fluig.Code         // of the refusal, if not a conflict
	advice     []hint.Text        // how to get past the obstacles
	skipped    map[Ref]bool       // not planned, because of an obstacle of their own
	unverified []string           // replaced with no way to tell whose content they hold
	folders    map[string]*folder // by reference, in lower case
}

// NewPlan checks the source, compares it with the target and verifies there what the processes
// need. It writes nothing. Every obstacle that it finds is in the one error.
func NewPlan(ctx context.Context, source Source, target *Server, opts DeployOptions) (*Plan, error) {
	if !slices.Contains([]string{"", layout.StorageTables, layout.StorageShared}, opts.FormStorage) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the storage of new forms is %q, and must be tables or shared", opts.FormStorage)
	}
	p := &Plan{
		Source: source.label(), Target: target.env, Steps: []*Step{}, opts: opts, source: source, server: target,
		folders: map[string]*folder{}, skipped: map[Ref]bool{},
	}
	var err error
	if project, onDisk := source.(*Project); onDisk {
		err = p.planProject(ctx, project)
	} else {
		err = p.planPromotion(ctx, source.(*serverSource))
	}
	if err == nil && len(p.obstacles) > 0 {
		err = p.withAdvice(fluig.Errorf(cmp.Or(p.code, fluig.ErrConflict), "nothing was deployed to %s:\n  %s", p.Target, strings.Join(p.obstacles, "\n  ")))
	}
	if err != nil {
		return nil, err
	}
	p.warnUnknownNames(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) withAdvice(err *fluig.Error) error {
	if len(p.advice) == 0 {
		return err
	}
	advice := p.advice[0]
	for _, more := range p.advice[1:] {
		advice = hint.Format("%s\n%s", advice, more)
	}
	return err.WithHint("%s", advice)
}

func (p *Plan) planPromotion(ctx context.Context, from *serverSource) error {
	switch {
	case isWholeServer(from):
		return fluig.Errorf(fluig.ErrInvalid, "name what to promote from %s", p.Source).WithHint("%s with %s lists what differs", hint.Command("diff"), hint.Arg("from "+p.Source))
	case p.opts.Prune || len(p.opts.Overwrite) > 0:
		return fluig.Errorf(fluig.ErrInvalid, "a promotion replaces what it names and removes nothing").
			WithHint("leave out %s and %s", hint.Arg("prune").InGo("Prune"), hint.Arg("overwrite").InGo("Overwrite"))
	}
	artifacts, err := from.read(ctx)
	if err != nil {
		return err
	}
	for _, name := range lostFiles(p.Source, artifacts) {
		p.obstruct("the server has lost the content of %s; send that file again first", name)
	}
	for _, a := range artifacts {
		if a.process != nil && p.opts.ScriptsOnly {
			a.process.definition, a.process.form = nil, ""
		}
	}
	if err = p.planSteps(ctx, artifacts); err == nil {
		err = p.verify(ctx)
	}
	if err != nil {
		return err
	}
	return p.checkPromotedValues(from)
}

// planSteps compares the artifacts with the target, and plans the writes of those that differ.
func (p *Plan) planSteps(ctx context.Context, artifacts []*artifact) (err error) {
	if p.comparison, err = p.server.compare(ctx, p.source, artifacts); err != nil {
		return err
	}
	var releases []*Step
	for _, pair := range inDependencyOrder(p.pairs) {
		if pair.unmatched != nil {
			p.code = cmp.Or(p.code, fluig.CodeOf(pair.unmatched))
			p.obstruct("%s", strings.TrimSuffix(pair.unmatched.Error()+"; "+hint.Of(pair.unmatched).Shell(), "; "))
		}
		if pair.unmatched != nil || pair.source.isFaulty() {
			p.skipped[pair.Ref] = true
			continue
		}
		steps, err := p.stepsFor(ctx, pair)
		if err != nil {
			return err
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
	return nil
}

func (p *Plan) verify(ctx context.Context) error {
	for _, k := range kinds {
		if err := k.verify(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, text) {
		p.Warnings = append(p.Warnings, text)
	}
}

func (p *Plan) obstruct(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.obstacles, text) {
		p.obstacles = append(p.obstacles, text)
	}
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
	if err := p.pruneParts(ctx, pair); err != nil {
		return nil, err
	}
	if err := p.guard(ctx, pair); err != nil {
		return nil, err
	}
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
