package studio

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Check finds what a server would refuse or damage, and the bugs that show in the text. It needs no server.
func (p *Project) Check() (Report, error) {
	artifacts, err := p.selected()
	if err == nil && p.opts.Baseline != "" {
		_, err = ReadBaseline(p.files, p.opts.Baseline)
	}
	if err != nil {
		return Report{}, err
	}
	return p.check(context.Background(), artifacts, nil), nil
}

// check takes the dialect from target, if that is not nil.
func (p *Project) check(ctx context.Context, artifacts []*artifact, target *Server) Report {
	found := slices.Concat(p.checkFiles(artifacts), runRules(ctx, p.index(artifacts), p.opts.FluigVersion, target, p.manifest.FluigVersion))
	for name, level := range p.manifest.Rules {
		if err := check.ValidateLevel(name, level); err != nil {
			found = append(found, failure(layout.ManifestFile, p.manifest.Line("rules", name), ruleManifest, err.Error()).forRules())
		}
	}
	var accepted *check.Baseline
	if p.opts.Baseline != "" || p.manifest.Baseline != "" {
		var err error
		if accepted, err = ReadBaseline(p.files, cmp.Or(p.opts.Baseline, p.pathOf(p.manifest.Baseline))); err != nil {
			problem := fault(layout.ManifestFile, ruleManifest, err)
			problem.Line = p.manifest.Line("baseline")
			found = append(found, problem.forRules())
		}
	}
	levels := check.Levels{Strict: p.opts.Strict || p.manifest.Strict, Rules: p.manifest.Rules}
	return newReport(p.root, levels.Apply(found), accepted, len(artifacts))
}

// runRules asks a server for its version only when the scripts are not all ES5.
func runRules(ctx context.Context, index *check.Index, version string, server *Server, otherwise string) []check.Finding {
	if version != "" || server == nil {
		return index.Check(check.DialectOf(cmp.Or(version, otherwise)))
	}
	found := index.Check(check.ES5)
	if !slices.ContainsFunc(found, check.Finding.DependsOnDialect) {
		return found
	}
	version, err := server.client.ServerVersion(ctx)
	if err != nil {
		version = otherwise
	}
	if check.DialectOf(version) == check.ES5 {
		return found
	}
	return index.Check(check.DialectOf(version))
}

// newReport sorts findings and names their files from where the command was run.
func newReport(root string, found []check.Finding, accepted *check.Baseline, checked int) Report {
	all := check.Sorted(found)
	shown := accepted.New(all)
	r := Report{Findings: make([]Finding, len(shown)), Accepted: len(all) - len(shown), checked: checked, root: root, all: all, shown: shown}
	for i, f := range shown {
		r.Findings[i] = Finding{path.Join(root, f.File), f.Line, Severity(f.Severity), f.Rule, f.Message}
	}
	return r
}

// ReadBaseline reads a file of accepted findings.
func ReadBaseline(files Files, name string) (*check.Baseline, error) {
	data, err := files.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fluig.Errorf(fluig.ErrNotFound, "the baseline %s does not exist", name).WithHint("write it with %s and %s", hint.Command("check"), hint.Arg("baseline-out "+name))
	}
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(name, data, "")
	if err != nil {
		return nil, err
	}
	baseline, err := check.ParseBaseline(text)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s: %w", name, err)
	}
	return baseline, nil
}

// WriteBaseline accepts every finding of a report, including those that another baseline hides.
func WriteBaseline(files Files, name string, r Report) error {
	data, err := check.MarshalBaseline(r.all)
	if err != nil {
		return err
	}
	return files.WriteFile(name, data)
}

// Fix writes the corrections of a report's findings to the project's files, and counts them.
func Fix(files Files, r Report) (fixed int, _ error) {
	for _, c := range check.Corrections(r.shown) {
		if err := files.WriteFile(path.Join(r.root, c.File), c.Content); err != nil {
			return fixed, err
		}
		fixed += c.Count
	}
	return fixed, nil
}
