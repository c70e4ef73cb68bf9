package catalog

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/job/undo"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
)

type deployChoices struct {
	scriptEngine
	KeepVersion bool   `json:"keepVersion,omitempty" help:"Overwrite a changed form's version instead of adding one"`
	FormFolder  string `json:"formFolder,omitempty" help:"Id or path of the document folder for new forms"`
}

func (o deployChoices) request(c *op.Call, paths []string, scriptsOnly bool) studio.Request {
	return studio.Request{Paths: paths, FluigVersion: o.FluigVersion, Encoding: c.Encoding(),
		DeployOptions: studio.DeployOptions{KeepVersion: o.KeepVersion, FormFolder: o.FormFolder, ScriptsOnly: scriptsOnly}}
}

type projectDeployInput struct {
	projectSource
	deployChoices
	NoRelease bool   `json:"noRelease,omitempty" help:"Leave new process versions as drafts"`
	Force     bool   `json:"force,omitempty" help:"Go past a process's draft, or back to an earlier definition"`
	PlanOut   string `json:"planOut,omitempty" path:"write" help:"Save the plan to this file; deploy nothing"`
	Plan      string `json:"plan,omitempty" path:"read" help:"Apply exactly this saved plan"`
}

func (in projectDeployInput) ReadsOnly() bool { return in.PlanOut != "" }

func (in projectDeployInput) Validate() error {
	if in.Plan != "" && !reflect.DeepEqual(in, projectDeployInput{Plan: in.Plan}) {
		return fluig.Errorf(fluig.ErrInvalid, "a saved plan holds its own paths and options").WithHint("give them when you save it")
	}
	return nil
}

// deployment is a plan, and what became of it.
type deployment struct {
	*studio.Plan
	Rollback *undo.Report `json:"rollback,omitempty"`
}

func (d deployment) Prose(format string) string {
	text := d.Plan.Prose(format)
	if d.Rollback != nil {
		text += studio.ProseList(format, "Rolled back", resultLines(d.Rollback.Restored))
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

var _ = define(op.Spec{
	Tool: "fluig_project_deploy", Command: "deploy", Toolset: "project",
	Summary: "Deploy what changed in a Studio project, or promote from a server",
	Notes: "It checks the project and the target first, writes datasets, mechanisms, forms, processes and events in that order, " +
		"and releases. It deletes nothing. A failure rolls back, and names what could not be undone.",
	Example: "fluig deploy --env demo --dry-run\nfluig deploy --env demo --plan-out plan.json\nfluig deploy --env demo --plan plan.json --yes",
	Writes:  op.ConfirmAlways, OwnDryRun: true, Formats: []string{"text", studio.Markdown},
}, deployProject)

func deployProject(ctx context.Context, c *op.Call, in projectDeployInput) (deployment, error) {
	server, request := projectServer(c, c.Client), in.request(c, in.Paths, in.ScriptsOnly)
	request.From, request.NoRelease, request.Force = in.From, in.NoRelease, in.Force
	if in.PlanOut != "" {
		return savePlan(ctx, c, server, request, in.PlanOut)
	}
	if in.Plan == "" {
		return deployRequest(ctx, c, server, request, nil)
	}
	text, err := c.ReadText(in.Plan)
	if err != nil {
		return deployment{}, err
	}
	reviewed, err := studio.ParsePlan(in.Plan, text, server)
	if err != nil {
		return deployment{}, err
	}
	return deployRequest(ctx, c, server, reviewed.Request, reviewed)
}

func planDeploy(ctx context.Context, c *op.Call, server *studio.Server, request studio.Request) (*studio.Plan, error) {
	source, err := openSource(c, request)
	if err != nil {
		return nil, err
	}
	plan, err := studio.NewPlan(ctx, source, server, request.DeployOptions)
	if err != nil {
		return nil, withFindings(op.ErrFindings, err)
	}
	return plan, studio.Vet(plan, op.CheckWhole)
}

func savePlan(ctx context.Context, c *op.Call, server *studio.Server, request studio.Request, file string) (deployment, error) {
	plan, err := planDeploy(ctx, c, server, request)
	if err != nil {
		return deployment{}, err
	}
	data, err := studio.SavePlan(plan, request)
	if err == nil && !c.DryRun {
		err = c.Files.WriteFile(file, data)
	}
	return deployment{Plan: plan}, err
}

// deployRequest plans and applies under one lock, so that no other deploy from this machine comes in between.
func deployRequest(ctx context.Context, c *op.Call, server *studio.Server, request studio.Request, reviewed *studio.SavedPlan) (deployment, error) {
	unlock, err := c.Client.Lock(ctx, "project deploy")
	if err != nil {
		return deployment{}, err
	}
	defer unlock()
	plan, err := planDeploy(ctx, c, server, request)
	if err == nil && reviewed != nil {
		err = reviewed.Verify(plan)
	}
	if err != nil || c.DryRun {
		return deployment{Plan: plan}, err
	}
	if err = studio.Apply(ctx, plan); err == nil {
		return deployment{Plan: plan}, nil
	}
	report := c.Rollback(ctx, err)
	return deployment{plan, &report}, op.WithResult(rolledBack(c.Env, err, report))
}

// rolledBack replaces the code and hint of cause, which describe the server before the rollback.
func rolledBack(env string, cause error, report undo.Report) error {
	if len(report.Differs) > 0 {
		hint := "fix the cause and deploy again"
		if report.Err() != nil {
			hint += fmt.Sprintf(", or repeat the rollback with fluig undo %s --env %s", report.Entry, env)
		}
		return fluig.Errorf(fluig.ErrPartial, "the deploy failed at %w\nIt was rolled back, except:\n  %s",
			cause, strings.Join(resultLines(report.Differs), "\n  ")).WithHint("%s", hint)
	}
	failure := op.FailureOf(cause)
	if failure.Code == fluig.ErrPartial || failure.Code == fluig.ErrUnknownOutcome {
		failure.Code, failure.Hint = fluig.ErrNotDone, ""
	}
	return fluig.Errorf(failure.Code, "the deploy failed at %w\nIt was rolled back, and %s is as it was", cause, env).
		WithHint("%s", cmp.Or(failure.Hint, "fix the cause and deploy again"))
}
