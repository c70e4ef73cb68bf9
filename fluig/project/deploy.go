package project

import (
	"context"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/job/undo"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// DeployOptions adjusts a deploy. The zero value is the careful one.
type DeployOptions struct {
	DryRun      bool // return the plan, and write nothing
	KeepVersion bool // overwrite a form's version instead of adding one
	NoRelease   bool // leave new process versions as drafts
	// Force deploys a process although it has a draft, which is kept as an older version. It also lets a definition
	// go back to an earlier one, and a promotion carry one server's values. It does not imply Overwrite.
	Force bool
	// FormFolder is the id or path of the document folder for new forms. A path is created if it is missing.
	FormFolder string
	// FormStorage is "tables" or "shared": where a new form keeps its records, if fluig.toml does not say.
	FormStorage string
	// Overwrite names the artifacts whose content on the server may be replaced although the project never had it.
	Overwrite []string
	// Prune removes what the project once deployed and no longer has.
	Prune bool
	// Review, if set, gets the plan before the first write, also in a dry run. An error stops the deploy.
	Review func(*Plan) error
}

// Deployment is a plan, and what became of it.
type Deployment struct {
	*Plan
	// Rollback is set after a failure. It lists what was Restored, and what still Differs.
	Rollback *undo.Report `json:"rollback,omitempty"`
	// UndoID is the entry that the command fluig undo takes. It is blank if nothing was written.
	UndoID string `json:"undoId,omitempty"`
}

// Prose describes the deploy for a person. format is "text" or "markdown".
func (d Deployment) Prose(format string) string {
	if d.Plan == nil {
		return ""
	}
	text := d.Plan.Prose(format)
	if d.Rollback != nil {
		text += studio.ProseList(format, "Put back", resultLines(d.Rollback.Restored))
		text += studio.ProseList(format, "Not as it was", resultLines(d.Rollback.Differs))
	}
	return text
}

func resultLines(results []undo.Result) (lines []string) {
	for _, result := range results {
		lines = append(lines, result.String())
	}
	return lines
}

// Deploy writes to a server what differs in the project. It first checks both, and reports every obstacle in one error.
// It backs up what it replaces, reads each write back, and rolls back if one fails or ctx ends.
//
// After a failed write, the result has a Rollback. The error is then [fluig.ErrPartial] if something could not be put
// back, and [fluig.ErrUnknownOutcome] if a write may still take effect. After any other error the result is empty.
func (p *Project) Deploy(ctx context.Context, client *fluig.Client, opts DeployOptions) (Deployment, error) {
	local, err := p.read(studio.NewServer(client).Env())
	if err != nil {
		return Deployment{}, err
	}
	return deploy(ctx, local, client, opts, p.opts.ScriptsOnly)
}

// PromoteOptions adjusts [Promote].
type PromoteOptions struct {
	DeployOptions
	ScriptsOnly bool // as in [Options]
	// Project, if set, says which values belong to one server, so that they are not carried to the other.
	Project *Project
}

// Promote is [Project.Deploy] from another server. A name is an id, or a form's dataset name, title or number.
// A prefix such as "process:" settles a name that several kinds share.
func Promote(ctx context.Context, from, to *fluig.Client, names []string, opts PromoteOptions) (Deployment, error) {
	source := studio.NewServer(from.ReadOnly())
	var local *studio.Project
	if opts.Project != nil {
		var err error
		if local, err = opts.Project.read(source.Env()); err != nil {
			return Deployment{}, err
		}
	}
	return deploy(ctx, source.Promotion(local, names), to, opts.DeployOptions, opts.ScriptsOnly)
}

// deploy plans and applies under one lock, so that no other deploy from this machine comes in between.
func deploy(ctx context.Context, source studio.Source, client *fluig.Client, opts DeployOptions, scriptsOnly bool) (Deployment, error) {
	unlock, err := client.Lock(ctx, "project deploy")
	if err != nil {
		return Deployment{}, err
	}
	defer unlock()
	plan, err := studio.NewPlan(ctx, source, studio.NewServer(client), studio.DeployOptions{
		KeepVersion: opts.KeepVersion, NoRelease: opts.NoRelease, ScriptsOnly: scriptsOnly, Force: opts.Force,
		FormFolder: opts.FormFolder, FormStorage: opts.FormStorage, Overwrite: opts.Overwrite, Prune: opts.Prune,
	})
	if err == nil && opts.Review != nil {
		err = opts.Review(plan)
	}
	switch {
	case err != nil:
		return Deployment{}, withCode(err)
	case opts.DryRun:
		return Deployment{Plan: plan}, nil
	}
	if journal := undo.FromContext(ctx); journal != nil { // the client already records into it
		return apply(ctx, plan, client, journal)
	}
	journal := undo.NewJournal(client, "deploy")
	done, err := apply(ctx, plan, recording(client, journal), journal)
	done.UndoID = journal.Close(ctx, err).ID
	return done, err
}

// recording returns a client that runs the hooks of client, and then backs up what it is about to change.
func recording(client *fluig.Client, journal *undo.Journal) *fluig.Client {
	return journal.Attach(client).OnCreate(func(change fluig.Change, id string, err error) {
		journal.Created(change, id, err)
		client.Created(change, id, err)
	}).OnChange(func(ctx context.Context, change fluig.Change) error {
		if err := client.Propose(ctx, change); err != nil {
			return err
		}
		return journal.Record(ctx, change)
	})
}

func apply(ctx context.Context, plan *Plan, client *fluig.Client, journal *undo.Journal) (Deployment, error) {
	err := studio.Apply(ctx, plan, client)
	if err == nil {
		return Deployment{Plan: plan}, nil
	}
	report := journal.Rollback(ctx, err)
	return Deployment{Plan: plan, Rollback: &report}, failure(plan.Target, err, report)
}

// failure describes the server after the rollback. The code and the hint of cause describe it before.
func failure(env string, cause error, report undo.Report) error {
	const again = "fix the cause and deploy again"
	undoIt := hint.Command("undo", report.Entry, "--env", env)
	left := strings.Join(resultLines(report.Differs), "\n  ")
	switch code := fluig.CodeOf(cause); {
	case report.Unknown(), len(report.Differs) > 0 && code == fluig.ErrUnknownOutcome:
		return fluig.Errorf(fluig.ErrUnknownOutcome, "the deploy stopped at %s\nA write may still take effect, so it is not known what %s holds. These may differ from before:\n  %s", cause.Error(), env, left).
			WithHint("wait a moment and look with %s; then deploy again, or go back with %s", hint.Command("diff").InGo("Project.Diff"), undoIt)
	case len(report.Differs) > 0:
		partial := fluig.Errorf(fluig.ErrPartial, "the deploy failed at %w\nIt was rolled back, except:\n  %s", cause, left)
		if report.Err() != nil {
			return partial.WithHint(again+", or repeat the rollback with %s", undoIt)
		}
		return partial.WithHint(again)
	case code == fluig.ErrPartial || code == fluig.ErrUnknownOutcome:
		return fluig.Errorf(fluig.ErrNotDone, "the deploy failed at %s\nIt was rolled back, and %s is as it was", cause.Error(), env).WithHint(again)
	default:
		failed := fluig.Errorf(code, "the deploy failed at %w\nIt was rolled back, and %s is as it was", cause, env)
		if advice := hint.Of(cause); advice.Error() != "" {
			return failed.WithHint("%s", advice)
		}
		return failed.WithHint(again)
	}
}
