package studio

import (
	"bytes"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/js/jscheck"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Check finds what a server would refuse or damage. It needs no server.
func (p *Project) Check() (Report, error) {
	artifacts, err := p.selected()
	if err != nil {
		return Report{}, err
	}
	return p.check(withoutSecrets(artifacts)), nil
}

func (p *Project) check(artifacts []*artifact) Report {
	found := make([][]Finding, len(artifacts))
	parallel.Each(runtime.GOMAXPROCS(0), len(artifacts), func(i int) { found[i] = p.checkArtifact(artifacts[i]) })
	return p.report(append(slices.Concat(found...), p.selectedStrays()...), len(artifacts))
}

func (p *Project) selectedStrays() []Finding {
	return slices.DeleteFunc(slices.Clone(p.strays), func(f Finding) bool {
		return f.File != layout.ManifestFile && !p.selection.Includes(f.File)
	})
}

func (p *Project) checkArtifact(a *artifact) []Finding {
	findings := slices.Clone(a.faults)
	for _, script := range a.scripts {
		if !slices.ContainsFunc(a.faults, func(f Finding) bool { return f.Rule == ruleUnreadable && f.File == script.path }) {
			findings = append(findings, p.checkScript(a, script)...)
		}
	}
	switch a.Kind {
	case Form:
		findings = append(findings, checkForm(a)...)
	case Process:
		findings = append(findings, p.checkProcess(a)...)
	}
	return findings
}

func (p *Project) checkScript(a *artifact, script part) []Finding {
	if a.Kind == Process && processxml.IsTranslation(script.name) {
		return nil
	}
	if isBlank(script) {
		if a.Kind == Form || a.Kind == Process {
			return nil
		}
		return []Finding{failure(script.path, 1, ruleEmpty, "the script is empty; write it or remove the file")}
	}
	var findings []Finding
	report := jscheck.Check(string(script.data), p.opts.Dialect)
	for _, problem := range report.Problems {
		f := failure(script.path, problem.Line, problem.Rule, problem.Message)
		if problem.Warning {
			f.Severity = SeverityWarning
		}
		if script.path == "" { // it is only in the XML
			f.File, f.Line = a.process.files.Definition, 1
			f.Message = fmt.Sprintf("script %s, line %d: %s", script.name, problem.Line, problem.Message)
		}
		findings = append(findings, f)
	}
	if wanted := entryPoints(a.Kind, script); report.Parsed && len(wanted) > 0 &&
		!slices.ContainsFunc(wanted, func(name string) bool { return slices.Contains(report.Functions, name) }) {
		findings = append(findings, warning(script.path, 1, ruleEntryPoint, "the server calls "+wanted[0]+", which this script does not declare"))
	}
	return findings
}

// entryPoints lists the functions of which a script needs one. Forms and processes also keep shared functions in scripts of any name.
func entryPoints(kind Kind, script part) []string {
	switch {
	case kind == Dataset:
		return []string{"createDataset", "onSync"}
	case kind == Mechanism:
		return []string{"resolve"}
	case kind == Event, kind == Process && script.path != "" && processxml.KnownEvent(script.name):
		return []string{script.name}
	}
	return nil
}

func checkForm(a *artifact) []Finding {
	var findings []Finding
	dir := a.paths[0]
	if !a.form.identified() {
		findings = append(findings, warning(dir, 1, ruleForm, "nothing says which form this is, so it cannot be deployed; "+identifyHint(a)))
	}
	main, found := findPart(a.files, a.mainFile())
	switch {
	case found && main.data != nil && !bytes.Contains(bytes.ToLower(main.data), []byte("<form")):
		findings = append(findings, failure(main.path, 1, ruleForm, "the main file of a form needs a <form> element"))
	case !found && a.form.main != "":
		findings = append(findings, failure(dir, 1, ruleMissing, fmt.Sprintf("%s names %s as the main file, which is not here", layout.ManifestFile, a.form.main)))
	}
	return findings
}

func identifyHint(a *artifact) string {
	return fmt.Sprintf("put its dataset name in %s: dataset = \"NAME\" under [forms.%q]", layout.ManifestFile, a.form.dir)
}

func (p *Project) checkProcess(a *artifact) []Finding {
	var findings []Finding
	details, files := a.process, a.process.files
	if details.diagram != nil {
		for _, reference := range details.diagram.Scripts {
			if !slices.ContainsFunc(files.Scripts, func(f layout.File) bool { return path.Base(f.Path) == reference.File }) {
				findings = append(findings, warning(files.Diagram, reference.Line, ruleMissing, "a task names "+reference.File+", which is not among the scripts of this process"))
			}
		}
	}
	if details.definition == nil {
		return findings
	}
	const fix = "; export the process from Studio again, or deploy with --scripts-only"
	if details.definition.ID != a.ID {
		return append(findings, failure(files.Definition, 1, ruleStale, fmt.Sprintf("this defines the process %q, not %q%s", details.definition.ID, a.ID, fix)))
	}
	if differences := shapeDifferences(details.diagram, details.definition); differences != "" {
		findings = append(findings, failure(files.Definition, 1, ruleStale, "it differs from "+path.Base(files.Diagram)+": "+differences+fix))
	}
	if named := p.formNamedBy(details); named != "" && named != details.form {
		findings = append(findings, warning(files.Definition, 1, ruleForm, fmt.Sprintf("this points to the form %s, but %s says %s, which wins", named, layout.ManifestFile, details.form)))
	}
	return findings
}

// shapeDifferences words the states and links that only one of a diagram and a definition has.
func shapeDifferences(diagram *layout.Diagram, definition *processxml.Definition) string {
	if diagram == nil {
		return ""
	}
	var drawn, defined []string
	for _, sequence := range diagram.States {
		drawn = append(drawn, fmt.Sprint("state ", sequence))
	}
	for _, state := range definition.States {
		defined = append(defined, fmt.Sprint("state ", state.Sequence))
	}
	// A few real files omit where a link starts, and the jump between two link events is not drawn.
	skipped := map[int]bool{}
	for _, link := range definition.Links {
		from, _ := definition.State(link.From)
		skipped[link.To] = skipped[link.To] || link.From == 0 || from.BPMNType == "INTERMEDIATE_EVENT_LINK"
	}
	for _, link := range diagram.Links {
		if !skipped[link.To] {
			drawn = append(drawn, fmt.Sprintf("link %d to %d", link.From, link.To))
		}
	}
	for _, link := range definition.Links {
		if !skipped[link.To] {
			defined = append(defined, fmt.Sprintf("link %d to %d", link.From, link.To))
		}
	}
	var words []string
	if only := without(drawn, defined); len(only) > 0 {
		words = append(words, "only the diagram has "+listSome(only))
	}
	if only := without(defined, drawn); len(only) > 0 {
		words = append(words, "only the XML has "+listSome(only))
	}
	return strings.Join(words, "; ")
}

func without(all, others []string) []string {
	drop := make(map[string]bool, len(others))
	for _, name := range others {
		drop[name] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return drop[name] })
}

// listSome keeps a message short however many names there are.
func listSome(names []string) string {
	const most = 10
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
