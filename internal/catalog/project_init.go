package catalog

import (
	"cmp"
	"context"

	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
)

type projectFolder struct {
	Path   string `json:"path,omitempty" arg:"path" path:"dir" help:"The project's folder; the working directory if none"`
	DryRun bool   `json:"dryRun,omitempty" help:"Only show what would change"`
}

func (in projectFolder) open(c *op.Call) (*studio.Project, error) {
	return studio.Open(c.Files, studio.Options{Paths: []string{cmp.Or(in.Path, ".")}, Encoding: c.Encoding()})
}

type initInput struct {
	projectFolder
	CI         string `json:"ci,omitempty" enum:"github,gitlab" help:"Also write a pipeline that tests, plans and deploys"`
	FormFolder string `json:"formFolder,omitempty" default:"/Formulários" help:"Path of the document folder for new forms"`
}

var _ = define(op.Spec{
	Tool: "fluig_project_init", Command: "init", Toolset: "project", Exposure: op.Extra, Env: op.EnvOptional, WritesFiles: true,
	Summary: "Make a Studio project deployable, or start a new one",
	Notes: "It fills in what fluig.toml lacks, adds typings and a sample test, and lists what it could not decide. It replaces nothing. " +
		"If a server already has the project's forms, give its env, which is only read.",
	Example: "fluig init\nfluig init --env demo --ci github --dry-run",
	Formats: []string{"text"}, DefaultFormat: "text",
}, func(ctx context.Context, c *op.Call, in initInput) (studio.Adoption, error) {
	p, err := in.open(c)
	if err != nil {
		return studio.Adoption{}, err
	}
	var server *studio.Server
	if c.Client != nil {
		server = studio.NewServer(c.Client)
	}
	return p.Adopt(ctx, server, studio.AdoptOptions{CI: in.CI, FormFolder: in.FormFolder, DryRun: in.DryRun})
})

type newInput struct {
	Kind string `json:"kind" arg:"kind" enum:"dataset,form,process,event,mechanism,widget" help:"What to add; a process comes with its form"`
	Name string `json:"name" arg:"name" help:"Its id: letters, digits and _"`
	projectFolder
}

var _ = define(op.Spec{
	Tool: "fluig_project_new", Command: "new", Toolset: "project", Exposure: op.Extra, Env: op.EnvNone, WritesFiles: true,
	Summary: "Add a small working dataset, form, process or the like",
	Notes:   "It writes files in a project, with a test where one makes sense, and replaces none. Nothing goes to a server.",
	Example: "fluig new process purchase\nfluig new dataset ds_suppliers",
	Formats: []string{"text"}, DefaultFormat: "text",
}, func(_ context.Context, c *op.Call, in newInput) (studio.Adoption, error) {
	p, err := in.open(c)
	if err != nil {
		return studio.Adoption{}, err
	}
	return p.Add(in.Kind, in.Name, in.DryRun)
})
