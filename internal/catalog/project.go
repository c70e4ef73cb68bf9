package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/project"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
)

type projectPaths struct {
	Paths []string `json:"paths,omitempty" arg:"path" path:"dir" help:"A project's folder, or files and folders in it; the working directory if none"`
}

// projectSource names either files or, with From, artifacts of a server. Names are no paths, so
// the sandbox is asked when the project is opened, which comes before any request.
type projectSource struct {
	Paths       []string `json:"paths,omitempty" arg:"path" help:"A project's folder, or files and folders in it. With from: ids, such as ds_x or process:x"`
	From        string   `json:"from,omitempty" help:"Environment to read instead of a project"`
	ScriptsOnly bool     `json:"scriptsOnly,omitempty" help:"Of processes take only the scripts, not the XML"`
}

type scriptEngine struct {
	FluigVersion string `json:"fluigVersion,omitempty" enum:"1.6,1.7,1.8,2.0" help:"2.0 allows its subset of ES6; the default is the server's, or that in fluig.toml"`
}

// projectVariables keeps an agent, which can write fluig.toml, from reading the server's other variables through it.
func projectVariables(c *op.Call) func(string) string {
	if !c.ByAgent() {
		return c.Getenv
	}
	return func(name string) string { return c.Getenv("FLUIG_VAR_" + name) }
}

func openProject(c *op.Call, r studio.Request) *project.Project {
	return project.OpenFiles(c.Files, project.Options{
		Paths: r.Paths, Encoding: r.Encoding, FluigVersion: r.FluigVersion, ScriptsOnly: r.ScriptsOnly, Getenv: projectVariables(c),
		Strict: r.Strict, Baseline: r.Baseline,
	})
}

func sourceClient(c *op.Call, from string) (*fluig.Client, error) {
	if from == c.Env {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the source and the target are both %s", c.Env)
	}
	return c.Source(from)
}

func withProgress(ctx context.Context, c *op.Call) context.Context {
	return studio.WithProgress(ctx, func(label string, done, total int) {
		c.Progress(op.Progress{Label: label, Done: int64(done), Total: int64(total)})
	})
}

// evenIfPartial shows a result that came with an error.
func evenIfPartial[T any](result *T, err error) (*T, error) {
	if result != nil {
		return result, op.WithResult(err)
	}
	return nil, err
}

type pullInput struct {
	projectPaths
	Force     bool   `json:"force,omitempty" help:"Overwrite local changes, after copying them aside"`
	DryRun    bool   `json:"dryRun,omitempty" help:"Show what would change; change nothing"`
	Processes string `json:"processes,omitempty" enum:"yaml,xml" help:"Write processes in this form, now and in later pulls"`
}

var _ = define(op.Spec{
	Tool: "fluig_project_pull", Command: "pull", Toolset: "project", Exposure: op.Extra, WritesFiles: true,
	Summary: "Copy a server's code into a Studio project",
	Notes:   "It takes datasets, forms, processes, global events and mechanisms, and updates files where they already are. If a local change would be lost, or anything cannot be read, it writes nothing.",
	Example: "fluig pull copy --env demo\nfluig pull datasets/ds_fornecedores.js --env demo",
	List:    "files", Formats: []string{"text"},
}, pullProject)

func pullProject(ctx context.Context, c *op.Call, in pullInput) (*project.Pulled, error) {
	p := openProject(c, studio.Request{Paths: in.Paths, Encoding: c.Encoding()})
	return evenIfPartial(p.Pull(withProgress(ctx, c), c.Client, project.PullOptions{Force: in.Force, DryRun: in.DryRun, Processes: in.Processes}))
}

type diffInput struct {
	projectSource
	ExitCode bool `json:"exitCode,omitempty" tool:"-" help:"Exit 7 if anything differs"`
}

var _ = define(op.Spec{
	Tool: "fluig_project_diff", Command: "diff", Toolset: "project",
	Summary: "Compare a Studio project, or another server, with a server",
	Notes:   "Scripts get unified diffs; processes are compared by states, links, conditions and assignments, in the version in use.",
	Example: "fluig diff --env demo\nfluig diff datasets --env demo --format markdown\nfluig diff --env demo --format html --out changes.html",
	List:    "changes", Columns: []string{"kind", "id", "status"},
	Formats: []string{"text", studio.Markdown, studio.HTML}, DefaultFormat: "text",
}, diffProject)

func diffProject(ctx context.Context, c *op.Call, in diffInput) (*project.Difference, error) {
	difference, err := in.difference(withProgress(ctx, c), c)
	if err == nil && in.ExitCode && len(difference.Changes) > 0 {
		err = fluig.Errorf(op.ErrFindings, "%s differs from %s", difference.Source, c.Env)
	}
	return evenIfPartial(difference, err)
}

func (in projectSource) difference(ctx context.Context, c *op.Call) (*project.Difference, error) {
	if in.From == "" {
		return openProject(c, studio.Request{Paths: in.Paths, Encoding: c.Encoding(),
			DeployOptions: studio.DeployOptions{ScriptsOnly: in.ScriptsOnly}}).Diff(ctx, c.Client)
	}
	from, err := sourceClient(c, in.From)
	if err != nil {
		return nil, err
	}
	return studio.Diff(ctx, studio.NewServer(from).Source(in.Paths...), studio.NewServer(c.Client))
}

type codeSearchInput struct {
	Pattern    string        `json:"pattern" arg:"pattern" help:"Regular expression (RE2), matched line by line"`
	Literal    bool          `json:"literal,omitempty" help:"The pattern is plain text"`
	IgnoreCase bool          `json:"ignoreCase,omitempty" help:"Match any letter case"`
	Kinds      []studio.Kind `json:"kinds,omitempty" flag:"kind" enum:"dataset,form,process,event,mechanism" help:"Search only these"`
	Limit      int           `json:"limit,omitempty" min:"1" help:"Most lines to list; 100 for an agent"`
}

var _ = define(op.Spec{
	Tool: "fluig_code_search", Command: "grep", Toolset: "project", Exposure: op.Core,
	Summary: "Search every script and form file on a server",
	Notes:   "Use it to learn who uses a dataset, field or service before changing it. A name that a script builds at run time is not found.",
	Example: "fluig grep 'getDataset|getConnection' --env demo\nfluig grep getcardvalue --ignore-case --kind process --env demo",
	List:    "matches", Formats: []string{"text"},
}, searchCode)

func searchCode(ctx context.Context, c *op.Call, in codeSearchInput) (*studio.Matches, error) {
	if in.Limit == 0 && !c.Shell {
		in.Limit = 100
	}
	opts := studio.GrepOptions{Literal: in.Literal, IgnoreCase: in.IgnoreCase, Kinds: in.Kinds, Limit: in.Limit, Encoding: c.Encoding()}
	return evenIfPartial(studio.NewServer(c.Client).Grep(withProgress(ctx, c), in.Pattern, opts))
}
