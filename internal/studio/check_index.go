package studio

import (
	"cmp"
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// index holds the chosen artifacts and, as their context, the rest of the project.
// Of the rest it reads only the forms and processes that are tied to a chosen one.
func (p *Project) index(chosen []*artifact) *check.Index {
	var all []*check.Artifact
	taken, usedForms, hasForm := map[Ref]bool{}, map[string]bool{}, false
	for _, a := range chosen {
		indexed := p.indexed(a)
		all, taken[a.Ref], usedForms[indexed.Form], hasForm = append(all, indexed), true, true, hasForm || a.form != nil
	}
	for _, a := range p.artifacts {
		if taken[a.Ref] {
			continue
		}
		indexed := &check.Artifact{Kind: check.Kind(a.Kind), ID: a.ID}
		if a.form != nil && usedForms[a.ID] || a.process != nil && hasForm {
			indexed = p.indexed(p.load(a))
		}
		all, indexed.Context = append(all, indexed), true
	}
	return check.NewIndex(all)
}

func (p *Project) indexed(a *artifact) *check.Artifact {
	raw := func(name string) func() []byte {
		return func() []byte {
			data, _ := p.readFile(name, maxFileSize) // it was read before, and no rule needs more than a best effort
			return data
		}
	}
	indexed := indexArtifact(a, func(file part, _ bool) check.Source {
		if file.path == "" && a.process != nil {
			return check.Source{File: a.process.origin(), Embedded: true}
		}
		return check.Source{File: file.path, Raw: raw(file.path)}
	})
	indexed.Partial = a.isFaulty()
	if details := a.process; details != nil {
		indexed.Diagram = check.Source{File: cmp.Or(details.origin(), a.paths[0]), Raw: raw(details.origin())}
		if details.isBuilt {
			indexed.StateLines = details.drawing.process.Lines()
		}
		indexed.Partial = indexed.Partial || details.definition == nil && (details.files.Definition != "" || details.files.Diagram == "")
		indexed.Form = cmp.Or(details.form, p.manifest.Processes[a.ID].Form)
		if form := p.formByID(indexed.Form); form != nil {
			indexed.Form = form.ID
		}
	}
	return indexed
}

// indexedOnServer names each file as a pull would.
func indexedOnServer(a *artifact) *check.Artifact {
	indexed := indexArtifact(a, func(file part, script bool) check.Source { return check.Source{File: a.label(file, script)} })
	if indexed.Definition != nil {
		indexed.Diagram = check.Source{File: layout.ResourcesDir + "/" + a.ID + layout.DefinitionSuffix, Text: string(indexed.Definition.Bytes())}
	}
	return indexed
}

// indexArtifact gives the rules no secret, since they quote code in their messages.
func indexArtifact(a *artifact, locate func(file part, script bool) check.Source) *check.Artifact {
	sources := func(parts []part, script bool) (all []check.Source) {
		for _, file := range parts {
			if script && a.process != nil && processxml.IsTranslation(file.name) || isBinary(file.data) {
				continue
			}
			if file.template != nil {
				file.data = file.sample
			}
			source := locate(file, script)
			source.Name, source.Text = file.name, string(file.data)
			all = append(all, source)
		}
		return all
	}
	indexed := &check.Artifact{Kind: check.Kind(a.Kind), ID: a.ID, Scripts: sources(a.scripts, true), Files: sources(a.files, false)}
	if a.form != nil {
		indexed.Main = a.mainFile()
		if slices.ContainsFunc(a.files, func(file part) bool { return file.lost && isHTML(file.name) }) {
			indexed.Files = slices.DeleteFunc(indexed.Files, func(file check.Source) bool { return isHTML(file.Name) })
		}
	}
	if a.process != nil {
		indexed.Definition, indexed.Form = a.process.definition, a.process.form
	}
	return indexed
}
