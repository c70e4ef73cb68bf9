package catalog

import (
	"context"
	"errors"
	"reflect"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/project"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

type deployChoices struct {
	scriptEngine
	KeepVersion bool   `json:"keepVersion,omitempty" help:"Overwrite a changed form's version instead of adding one"`
	FormFolder  string `json:"formFolder,omitempty" help:"Id or path of the document folder for new forms; a path is created if missing"`
	FormStorage string `json:"formStorage,omitempty" enum:"tables,shared" help:"Where new forms keep records: their own tables (default) or the shared one"`
}

func (o deployChoices) request(c *op.Call, paths []string, scriptsOnly bool) studio.Request {
	return studio.Request{Paths: paths, FluigVersion: o.FluigVersion, Encoding: c.Encoding(),
		DeployOptions: studio.DeployOptions{KeepVersion: o.KeepVersion, FormFolder: o.FormFolder, FormStorage: o.FormStorage, ScriptsOnly: scriptsOnly}}
}

type projectDeployInput struct {
	projectSource
	deployChoices
	NoRelease bool     `json:"noRelease,omitempty" help:"Leave new process versions as drafts"`
	Force     bool     `json:"force,omitempty" help:"Deploy despite a process's draft, an older definition or a promoted value"`
	Overwrite []string `json:"overwrite,omitempty" help:"Id of an artifact to replace although someone changed it on the server"`
	Prune     bool     `json:"prune,omitempty" help:"Remove what the project once deployed and no longer has"`
	PlanOut   string   `json:"planOut,omitempty" path:"write" help:"Save the plan to this file; deploy nothing"`
	Plan      string   `json:"plan,omitempty" path:"read" help:"Apply exactly this saved plan"`
}

func (in projectDeployInput) ReadsOnly() bool { return in.PlanOut != "" }

func (in projectDeployInput) Validate() error {
	if in.Plan != "" && !reflect.DeepEqual(in, projectDeployInput{Plan: in.Plan}) {
		return fluig.Errorf(fluig.ErrInvalid, "a saved plan holds its own paths and options").WithHint("give them when you save it")
	}
	return nil
}

var _ = define(op.Spec{
	Tool: "fluig_project_deploy", Command: "deploy", Toolset: "project",
	Summary: "Deploy what changed in a Studio project, or promote from a server",
	Notes: "It checks the project and the target first, writes datasets, mechanisms, forms, processes and events in that order, " +
		"and releases. It refuses to replace what someone changed on the server, and deletes only with prune. " +
		"A failure rolls back, and names what could not be undone.",
	Example: "fluig deploy --env demo --dry-run\nfluig deploy --env demo --plan-out plan.json\nfluig deploy --env demo --plan plan.json --yes",
	Writes:  op.ConfirmAlways, OwnDryRun: true, Formats: []string{"text", studio.Markdown},
}, deployProject)

func deployProject(ctx context.Context, c *op.Call, in projectDeployInput) (project.Deployment, error) {
	ctx, request := withProgress(ctx, c), in.request(c, in.Paths, in.ScriptsOnly)
	request.From, request.NoRelease, request.Force, request.Prune = in.From, in.NoRelease, in.Force, in.Prune
	request.Overwrite = in.Overwrite
	if in.PlanOut != "" {
		return savePlan(ctx, c, request, in.PlanOut)
	}
	if in.Plan == "" {
		return deployRequest(ctx, c, request, c.DryRun, nil)
	}
	text, err := c.ReadText(in.Plan)
	if err != nil {
		return project.Deployment{}, err
	}
	reviewed, err := studio.ParsePlan(in.Plan, text, studio.NewServer(c.Client))
	if err != nil {
		return project.Deployment{}, err
	}
	return deployRequest(ctx, c, reviewed.Request, c.DryRun, reviewed)
}

func savePlan(ctx context.Context, c *op.Call, request studio.Request, file string) (project.Deployment, error) {
	planned, err := deployRequest(ctx, c, request, true, nil)
	if err != nil {
		return planned, err
	}
	data, err := studio.SavePlan(planned.Plan, request)
	if err == nil && !c.DryRun {
		err = c.Files.WriteFile(file, data)
	}
	return planned, err
}

// deployRequest applies only the plan that was reviewed, if there is one.
func deployRequest(ctx context.Context, c *op.Call, r studio.Request, dryRun bool, reviewed *studio.SavedPlan) (done project.Deployment, err error) {
	opts := project.DeployOptions{
		DryRun: dryRun, KeepVersion: r.KeepVersion, NoRelease: r.NoRelease, Force: r.Force,
		FormFolder: r.FormFolder, FormStorage: r.FormStorage, Overwrite: r.Overwrite, Prune: r.Prune,
		Review: func(plan *project.Plan) error {
			if err := studio.Vet(plan, op.CheckWhole); err != nil || reviewed == nil {
				return err
			}
			return reviewed.Verify(plan)
		},
	}
	if r.From == "" {
		done, err = openProject(c, r).Deploy(ctx, c.Client, opts)
	} else {
		done, err = promote(ctx, c, r, opts)
	}
	if done.Rollback != nil {
		return done, op.WithResult(err)
	}
	if _, found := errors.AsType[*project.CheckError](err); found {
		err = fluig.Errorf(op.ErrFindings, "%w", err)
	}
	return done, err
}

// promote learns from the project in the working directory, if there is one, which values belong to one server.
func promote(ctx context.Context, c *op.Call, r studio.Request, opts project.DeployOptions) (project.Deployment, error) {
	from, err := sourceClient(c, r.From)
	if err != nil {
		return project.Deployment{}, err
	}
	promotion := project.PromoteOptions{DeployOptions: opts, ScriptsOnly: r.ScriptsOnly}
	if _, err := c.Files.Stat(layout.ManifestFile); err == nil {
		promotion.Project = openProject(c, studio.Request{Encoding: r.Encoding})
	}
	return project.Promote(ctx, from, c.Client, r.Paths, promotion)
}
