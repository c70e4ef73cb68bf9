package catalog

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
	"github.com/go-fluig/go-fluig/internal/studio/check"
)

type checkInput struct {
	Paths []string `json:"paths,omitempty" arg:"path" help:"A project's folder, or files and folders in it; the working directory if none. With env: ids, such as ds_x or process:x"`
	scriptEngine
	ScriptsOnly bool   `json:"scriptsOnly,omitempty" help:"Of processes check only the scripts, not the XML"`
	Strict      bool   `json:"strict,omitempty" help:"Make errors of the warnings that are almost surely bugs"`
	Explain     string `json:"explain,omitempty" help:"Describe this rule, and check nothing"`
	Baseline    string `json:"baseline,omitempty" path:"read" help:"Leave out the findings that this file accepts"`
	BaselineOut string `json:"baselineOut,omitempty" tool:"-" path:"write" help:"Accept all of today's findings, in this file"`
	Fix         bool   `json:"fix,omitempty" tool:"-" help:"Correct the files where the correction cannot be wrong"`
	ExitCode    bool   `json:"exitCode,omitempty" tool:"-" help:"Exit 7 on warnings too"`
}

// checkResult is a report, or the description of a rule.
type checkResult struct {
	studio.Report
	Rule *check.Rule `json:"rule,omitempty"`
}

func (r checkResult) Prose(format string) string {
	if r.Rule != nil {
		return r.Rule.Explain()
	}
	return r.Report.Prose(format)
}

var _ = define(op.Spec{
	Tool: "fluig_project_check", Command: "check", Toolset: "project", Exposure: op.Extra, Env: op.EnvOptional,
	Summary: "Find the bugs in a Studio project, or in a server's code",
	Notes: "It reads scripts, forms and diagrams together. Without env it needs no server. Errors exit 7 and stop a deploy; warnings do not. " +
		"Under GitHub Actions it also prints annotations.",
	Example: "fluig check\nfluig check datasets --strict --fluig-version 2.0 --format json\nfluig check --explain field-missing\nfluig check --env demo",
	List:    "findings", Columns: []string{"file", "line", "severity", "rule", "message"},
	Formats: []string{"text", studio.SARIF}, DefaultFormat: "text",
}, checkCode)

func checkCode(ctx context.Context, c *op.Call, in checkInput) (result checkResult, err error) {
	if in.Explain != "" {
		if result.Rule, err = check.RuleNamed(in.Explain); err != nil {
			return result, fluig.Errorf(fluig.ErrInvalid, "%w", err)
		}
		result.Findings = []studio.Finding{}
		return result, nil
	}
	run := checkProject
	if c.Client != nil {
		run = checkServer
	}
	report, err := run(ctx, c, in)
	if report != nil && in.BaselineOut != "" && err == nil {
		if err := studio.WriteBaseline(c.Files, in.BaselineOut, *report); err != nil {
			return result, err
		}
		fixed := report.Fixed
		in.Baseline, in.Fix = in.BaselineOut, false
		if report, err = run(ctx, c, in); report != nil {
			report.Fixed = fixed
		}
	}
	if report == nil {
		return result, err
	}
	subject := cmp.Or(c.Env, "the project")
	switch {
	case err != nil:
	case len(report.Errors()) > 0:
		err = fluig.Errorf(op.ErrFindings, "%s has errors", subject)
	case in.ExitCode && len(report.Findings) > 0:
		err = fluig.Errorf(op.ErrFindings, "%s has warnings", subject)
	}
	return checkResult{Report: *report}, op.WithResult(err)
}

func checkProject(_ context.Context, c *op.Call, in checkInput) (*studio.Report, error) {
	request := studio.Request{Paths: in.Paths, FluigVersion: in.FluigVersion, Encoding: c.Encoding(), Strict: in.Strict, Baseline: in.Baseline}
	request.ScriptsOnly = in.ScriptsOnly
	local := openProject(c, request)
	report, err := local.Check()
	// One correction can reveal another: getcardvalue becomes getCardValue, whose result is a Java string.
	for total, fixed := 0, 0; in.Fix && err == nil; {
		if fixed, err = studio.Fix(c.Files, report); fixed == 0 || err != nil {
			break
		}
		total += fixed
		report, err = local.Check()
		report.Fixed = total
	}
	if err != nil {
		return nil, err
	}
	report.Annotate(repositoryPaths(c))
	return &report, nil
}

// repositoryPaths names files as GitHub's annotations do. It is nil outside GitHub Actions.
func repositoryPaths(c *op.Call) func(file string) string {
	if c.Getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	return func(file string) string {
		if inRepository, err := filepath.Rel(c.Getenv("GITHUB_WORKSPACE"), c.Files.Abs(file)); err == nil {
			return filepath.ToSlash(inRepository)
		}
		return file
	}
}

func checkServer(ctx context.Context, c *op.Call, in checkInput) (_ *studio.Report, err error) {
	if in.Fix || in.ScriptsOnly {
		return nil, fluig.Errorf(fluig.ErrInvalid, "that option works on a project's files, not on a server").
			WithHint("leave out %s, or else %s and %s", hint.Arg("env"), hint.Arg("fix"), hint.Arg("scripts-only"))
	}
	opts := studio.CheckOptions{Names: in.Paths, FluigVersion: in.FluigVersion, Strict: in.Strict}
	if in.Baseline != "" {
		if opts.Baseline, err = studio.ReadBaseline(c.Files, in.Baseline); err != nil {
			return nil, err
		}
	}
	return studio.NewServer(c.Client).Check(withProgress(ctx, c), opts)
}

type usesInput struct {
	Name string `json:"name" arg:"name" help:"Id, code or field name, in any letter case"`
	projectPaths
	Kind     check.Kind `json:"kind,omitempty" enum:"dataset,field,form,group,role,user,service,mechanism,process" help:"What the name is, if it could be several things"`
	Limit    int        `json:"limit,omitempty" min:"1" help:"Most uses to list; 100 for an agent"`
	ExitCode bool       `json:"exitCode,omitempty" tool:"-" help:"Exit 7 if anything uses it"`
}

var _ = define(op.Spec{
	Tool: "fluig_uses", Command: "uses", Toolset: "project", Env: op.EnvOptional,
	Summary: "Tell what breaks if a dataset, field, group or the like changes",
	Notes: "It searches scripts, pages, zooms, assignments, conditions and subprocesses: on the server, with its jobs, or without env in a project. " +
		"A name that a script builds at run time is not found.",
	Example: "fluig uses centro_custo --env demo\nfluig uses ds_leave_types --kind dataset",
	List:    "uses", Columns: []string{"kind", "id", "file", "line", "how", "text"},
	Formats: []string{"text"}, DefaultFormat: "text",
}, findUses)

func findUses(ctx context.Context, c *op.Call, in usesInput) (uses *studio.Uses, err error) {
	switch name := strings.TrimSpace(in.Name); {
	case name == "":
		return nil, fluig.Errorf(fluig.ErrInvalid, "the name is empty")
	case c.Client != nil && len(in.Paths) > 0:
		return nil, fluig.Errorf(fluig.ErrInvalid, "give either a project's path or an environment")
	case c.Client != nil:
		uses, err = studio.NewServer(c.Client).Uses(withProgress(ctx, c), name, in.Kind)
	default:
		var local *studio.Project
		if local, err = (studio.Request{Paths: in.Paths, Encoding: c.Encoding()}).Open(c.Files, "", nil); err == nil {
			uses, err = local.Uses(name, in.Kind)
		}
	}
	if uses == nil {
		return nil, err
	}
	if in.Limit == 0 && !c.Shell {
		in.Limit = 100
	}
	if in.Limit > 0 {
		uses.Uses = uses.Uses[:min(in.Limit, len(uses.Uses))]
	}
	if err == nil && in.ExitCode && uses.Total > 0 {
		err = fluig.Errorf(op.ErrFindings, "%s is in use", in.Name)
	}
	return uses, op.WithResult(err)
}
