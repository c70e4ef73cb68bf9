package studio

import (
	"context"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// planProject goes on past the project's own errors, so that one refusal lists all that is in the way.
func (p *Plan) planProject(ctx context.Context, project *Project) error {
	artifacts, err := project.selected()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(project.strays, Finding.isError) { // without fluig.toml, nothing else would be right
		return &CheckError{Report: project.report(project.strays, 0)}
	}
	failed := p.planAgainstTarget(ctx, project, artifacts)
	report := p.checkProject(ctx, project, artifacts)
	if len(report.Errors()) == 0 || fluig.CodeOf(failed) == fluig.ErrCanceled {
		return failed
	}
	if failed != nil {
		p.obstruct("%v", failed)
	}
	return p.withAdvice(fluig.Errorf(fluig.ErrInvalid, "%w", &CheckError{report, p.obstacles}))
}

func (p *Plan) planAgainstTarget(ctx context.Context, project *Project, artifacts []*artifact) error {
	known, err := project.baseline(p.server)
	if err != nil {
		return err
	}
	p.past = &past{project: project, baseline: known}
	gone, err := p.past.gone(ctx)
	if err != nil {
		return err
	}
	for _, stage := range []func() error{
		func() error { return p.checkOverwriteNames(slices.Concat(artifacts, gone)) },
		func() error { return p.planSteps(ctx, artifacts) },
		func() error { return p.planTeams(ctx, project) },
		func() error { return p.verify(ctx) },
		func() error { return p.planLeftovers(ctx, gone) },
	} {
		if err := stage(); err != nil {
			return err
		}
	}
	p.warnUnverified(ctx)
	for _, name := range project.ignored {
		if project.selection.Includes(name) {
			p.Ignored++
		}
	}
	return nil
}

// checkProject lets an error pass if the target already has that very file, since the deploy makes nothing worse.
func (p *Plan) checkProject(ctx context.Context, project *Project, artifacts []*artifact) Report {
	report, unchanged := project.check(ctx, artifacts, p.server), p.unchangedFiles(project)
	var unused []string
	warnings, inherited := 0, project.inherited()
	fresh := inherited.New(report.shown)
	for i, f := range report.Findings {
		switch {
		case f.isError() && !slices.ContainsFunc(fresh, func(other check.Finding) bool { return other.String() == report.shown[i].String() }):
			report.Findings[i].Severity = SeverityWarning
			p.warn("%s; it does not stop this deploy, as %s lists it", f, project.manifest.Inherited)
		case f.isError() && unchanged[f.File] && !f.forRules().Required():
			report.Findings[i].Severity = SeverityWarning
			p.warn("%s; it does not stop this deploy, which leaves that file as it is", f)
		case layout.Within(f.File, project.pathOf(layout.PackagesDir)) && len(project.leftOut) > 0: // see widgets.verify
		case f.Rule == ruleUnused:
			unused = append(unused, f.File)
		case !f.isError():
			warnings++
		}
	}
	if len(unused) > 0 {
		p.warn("not deployed: %s; fluig check says why", listSome(unused))
	}
	if warnings > 0 {
		p.warn("fluig check has %s", count(warnings, "warning"))
	}
	return report
}

// inherited is nil if the project names no such file, or it cannot be read. Every error then counts.
func (p *Project) inherited() *check.Baseline {
	if p.manifest.Inherited == "" {
		return nil
	}
	known, _ := ReadBaseline(p.files, p.pathOf(p.manifest.Inherited))
	return known
}

func (p *Plan) unchangedFiles(project *Project) map[string]bool {
	unchanged := map[string]bool{}
	if p.comparison == nil {
		return unchanged
	}
	for _, pair := range p.pairs {
		if pair.target == nil || p.skipped[pair.Ref] {
			continue
		}
		for _, file := range slices.Concat(pair.source.scripts, pair.source.files) {
			unchanged[project.pathOf(file.path)] = file.path != "" && !slices.ContainsFunc(pair.Details, func(d Detail) bool { return d.Item == file.path })
		}
		if process := pair.source.process; process != nil && len(pair.target.process.released) > 0 {
			unchanged[project.pathOf(process.origin())] = !slices.ContainsFunc(pair.Details, func(d Detail) bool {
				script, _ := findPart(pair.source.scripts, d.name)
				return d.Status != OnlyOnTarget && d.Area != areaSetting && script.path == "" // so it is in the definition
			})
		}
	}
	return unchanged
}
