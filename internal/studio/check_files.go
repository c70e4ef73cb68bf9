package studio

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// checkFiles finds what is wrong with the project's files as files: all that would stop a deploy and needs no server.
func (p *Project) checkFiles(artifacts []*artifact) (findings []check.Finding) {
	add := func(found ...Finding) { findings = append(findings, forRules(found)...) }
	add(p.selectedStrays()...)
	add(sharedNames(artifacts)...)
	for _, a := range artifacts {
		add(a.faults...)
		switch {
		case a.form != nil:
			add(checkForm(a)...)
			if !a.form.identified() {
				unknown := warning(a.paths[0], 1, ruleForm, "nothing says which form this is, so it cannot be deployed; "+identifyHint(a))
				findings = append(findings, unknown.forRules().ErrorIfStrict())
			}
		case a.process != nil:
			add(p.checkProcess(a)...)
		case len(a.scripts) == 1 && isBlank(a.scripts[0]) && !a.isFaulty():
			add(failure(a.scripts[0].path, 1, ruleEmpty, "the script is empty; write it or remove the file"))
		}
	}
	return findings
}

func (p *Project) selectedStrays() []Finding {
	return slices.DeleteFunc(slices.Clone(p.strays), func(f Finding) bool {
		return f.File != layout.ManifestFile && !p.selection.Includes(f.File)
	})
}

// sharedNames finds a form that has the name of a dataset, or the id that another form has on a server.
func sharedNames(artifacts []*artifact) (findings []Finding) {
	type place struct {
		env string
		id  int
	}
	datasets, places := map[string]*artifact{}, map[place]*artifact{}
	for _, a := range ofKind(Dataset, artifacts) {
		datasets[strings.ToLower(a.ID)] = a
	}
	for _, a := range ofKind(Form, artifacts) {
		if other := datasets[strings.ToLower(a.form.dataset)]; other != nil {
			findings = append(findings, warning(a.paths[0], 1, ruleDuplicate, fmt.Sprintf("its dataset has the name of %s, so a deploy cannot create both; rename one", other.paths[0])))
		}
		for env, recorded := range a.form.places {
			if other := places[place{env, recorded.ID}]; other != nil && recorded.ID != 0 {
				findings = append(findings, warning(a.paths[0], 1, ruleDuplicate, fmt.Sprintf("it is form %d in %s, and so is %s; correct one in %s", recorded.ID, env, other.paths[0], layout.ManifestFile)))
			}
			places[place{env, recorded.ID}] = a
		}
	}
	return findings
}

func checkForm(a *artifact) []Finding {
	dir := a.paths[0]
	switch main, found := findPart(a.files, a.mainFile()); {
	case found && main.data != nil && !bytes.Contains(bytes.ToLower(main.data), []byte("<form")):
		return []Finding{failure(main.path, 1, ruleForm, "the main file of a form needs a <form> element")}
	case !found && a.form.main != "":
		return []Finding{failure(dir, 1, ruleMissing, fmt.Sprintf("%s names %s as the main file, which is not here", layout.ManifestFile, a.form.main))}
	case !found && slices.ContainsFunc(a.files, func(p part) bool { return isHTML(p.name) }):
		return []Finding{warning(dir, 1, ruleForm, fmt.Sprintf(
			"it has several HTML files, so a server that lacks this form cannot get it; put main = \"FILE\" under [forms.%q] in %s", a.form.dir, layout.ManifestFile))}
	case !found:
		return []Finding{warning(dir, 1, ruleForm, "it has no HTML file, so a server that lacks this form cannot get it")}
	}
	return nil
}

func (p *Project) checkProcess(a *artifact) []Finding {
	var findings []Finding
	details, files := a.process, a.process.files
	if details.diagram != nil && p.sourceOf(a) != layout.SourceYAML {
		for _, reference := range details.diagram.Scripts {
			if !slices.ContainsFunc(files.Scripts, func(f layout.File) bool { return path.Base(f.Path) == reference.File }) {
				findings = append(findings, warning(files.Diagram, reference.Line, ruleMissing, "a task names "+reference.File+", which is not among the scripts of this process"))
			}
		}
	}
	if files.Definition+files.Diagram+files.Text == "" && details.definition == nil && !p.opts.ScriptsOnly {
		findings = append(findings, warning(a.paths[0], 1, ruleMissing, a.String()+" has no diagram or XML here, so its scripts can go only to a server that has it"))
	}
	if details.definition == nil {
		return findings
	}
	const fix = "; export the process from Studio again, or deploy with --scripts-only"
	if details.definition.ID != a.ID {
		return append(findings, failure(files.Definition, 1, ruleStale, fmt.Sprintf("this defines the process %q, not %q%s", details.definition.ID, a.ID, fix)))
	}
	findings = append(findings, a.staleFindings()...)
	if id := details.definition.FormID; id != 0 && details.form == "" {
		findings = append(findings, warning(details.origin(), 1, ruleForm, fmt.Sprintf(
			"nothing says which form is number %d, so a server that lacks this process cannot get it; put form = \"DATASET\" under [processes.%q] in %s", id, a.ID, layout.ManifestFile)))
	}
	if named := p.formNamedBy(details); named != "" && named != details.form {
		findings = append(findings, warning(details.origin(), 1, ruleForm, fmt.Sprintf("this points to the form %s, but %s says %s, which wins", named, layout.ManifestFile, details.form)))
	}
	return findings
}

func identifyHint(a *artifact) string {
	return fmt.Sprintf("run fluig init, or put its dataset name in %s: dataset = \"NAME\" under [forms.%q]", layout.ManifestFile, a.form.dir)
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
