package studio

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// indexProcesses turns groups of files into processes. Studio names files after the diagram, whose
// name is often not the process id, and a rename leaves files behind under the old name.
func (p *Project) indexProcesses(groups []layout.ProcessFiles) {
	named := map[string]string{} // stem to id, where fluig.toml says
	for id, settings := range p.manifest.Processes {
		named[cmp.Or(settings.Files, id)] = id
	}
	drawn := slices.ContainsFunc(groups, func(g layout.ProcessFiles) bool { return g.Diagram != "" })
	rank := func(g layout.ProcessFiles) int {
		return slices.Index([]bool{p.manifest.Processes[named[g.Stem]].Files != "", g.Diagram+g.Text != "", hasScript(g), true}, true)
	}
	slices.SortStableFunc(groups, func(a, b layout.ProcessFiles) int { return cmp.Compare(rank(a), rank(b)) })

	byID := map[string]*artifact{}
	for _, group := range groups {
		a := p.newProcess(group, named[group.Stem])
		switch owner := byID[a.ID]; {
		case owner != nil && (group.Diagram+group.Text == "" || p.manifest.Processes[a.ID].Files != ""):
			p.absorb(owner, group)
		case group.Diagram+group.Text == "" && !hasScript(group) && (group.Definition == "" || drawn && named[group.Stem] == ""):
			// Deploying it would bring back a process that was deleted or renamed.
			p.ignore(group.Definition, "it has no diagram or script, so Studio probably left it behind")
		default:
			byID[a.ID] = a
			p.artifacts = append(p.artifacts, a)
		}
	}
}

// withRenamedDiagrams adds those that fluig.toml names as a source. Others stay unused, as they may be old.
func (p *Project) withRenamedDiagrams(groups []layout.ProcessFiles, files []string) []layout.ProcessFiles {
	for _, name := range files {
		stem, isRenamed := layout.RenamedStem(name)
		for id, settings := range p.manifest.Processes {
			if !isRenamed || settings.Source != layout.SourceDiagram || cmp.Or(settings.Files, id) != stem {
				continue
			}
			if i := slices.IndexFunc(groups, func(g layout.ProcessFiles) bool { return g.Stem == stem }); i >= 0 {
				groups[i].Diagram = cmp.Or(groups[i].Diagram, name)
			} else {
				groups = append(groups, layout.ProcessFiles{Stem: stem, Diagram: name})
			}
		}
	}
	return groups
}

func hasScript(files layout.ProcessFiles) bool {
	return slices.ContainsFunc(files.Scripts, func(f layout.File) bool { return !processxml.IsTranslation(f.Name) })
}

func (p *Project) newProcess(files layout.ProcessFiles, id string) *artifact {
	a := &artifact{scripts: listedParts(files.Scripts), process: &processDetails{files: files}}
	a.paths = processPaths(files)
	if files.Diagram != "" {
		data, err := p.readFile(files.Diagram, maxFileSize)
		if err == nil {
			a.process.diagram, err = layout.ParseDiagram(data)
		}
		if err != nil {
			a.faults = append(a.faults, fault(files.Diagram, ruleXML, err))
		} else if p.manifest.Processes[id].Files == "" {
			id = a.process.diagram.ProcessID
		}
	}
	if files.Text != "" {
		if a.process.text = p.readDrawing(files.Text); a.process.text.err == nil && p.manifest.Processes[id].Files == "" && (files.Diagram == "" || id == "") {
			id = a.process.text.process.ID
		}
	}
	if id == "" && files.Definition != "" {
		if definition, err := p.readDefinition(files.Definition); err == nil { // else loadProcess reports it
			id = definition.ID
		}
	}
	a.Ref = Ref{Process, cmp.Or(id, files.Stem)}
	return a
}

func processPaths(files layout.ProcessFiles) []string {
	paths := []string{files.Diagram, files.Text, files.Definition, files.Picture}
	for _, script := range files.Scripts {
		paths = append(paths, script.Path)
	}
	return slices.DeleteFunc(paths, func(name string) bool { return name == "" })
}

// absorb gives a process the files that it lacks from another group with the same id.
func (p *Project) absorb(owner *artifact, group layout.ProcessFiles) {
	files := &owner.process.files
	reason := fmt.Sprintf("%s takes its files from those named %q", owner.Ref, files.Stem)
	if files.Definition == "" {
		files.Definition, files.Picture = group.Definition, cmp.Or(files.Picture, group.Picture)
	} else {
		p.ignore(group.Definition, reason)
	}
	hasOwn := hasScript(*files)
	for _, script := range group.Scripts {
		taken := slices.ContainsFunc(files.Scripts, func(f layout.File) bool { return f.Name == script.Name })
		if taken || hasOwn && !processxml.IsTranslation(script.Name) { // Studio may name translations by the id, and scripts by the diagram
			p.ignore(script.Path, reason)
		} else {
			files.Scripts = append(files.Scripts, script)
		}
	}
	owner.scripts = listedParts(files.Scripts)
	p.ignore(group.Diagram, reason)
	p.ignore(group.Text, reason)
	owner.paths = processPaths(*files)
}

func (p *Project) ignore(name, reason string) {
	if name != "" {
		p.strays = append(p.strays, warning(name, 1, ruleUnused, "not deployed: "+reason))
	}
}

func (p *Project) readDefinition(name string) (*processxml.Definition, error) {
	data, err := p.readFile(name, processxml.MaxSize)
	if err != nil {
		return nil, err
	}
	return processxml.Parse(data)
}

// loadProcess reads the definition and its picture. Script files win over the scripts in the XML.
func (p *Project) loadProcess(a *artifact) {
	details := *a.process
	a.process = &details
	details.isXMLNamed = p.sourceOf(a) == layout.SourceXML
	if p.loadDrawing(a) || p.opts.ScriptsOnly || details.files.Definition == "" {
		return
	}
	definition, err := p.readDefinition(details.files.Definition)
	if err != nil {
		a.faults = append(a.faults, fault(details.files.Definition, ruleXML, err))
		return
	}
	details.definition = definition
	details.hashes = map[string]string{details.files.Definition: contentHash(definition.Bytes())}
	details.form = cmp.Or(p.manifest.Processes[a.ID].Form, p.formNamedBy(&details))
	a.scripts = overlay(eventParts(definition.Events), a.scripts)
	if details.files.Picture == "" {
		return
	}
	picture, err := p.readFile(details.files.Picture, maxFileSize)
	if err == nil {
		err = layout.CheckPicture(picture)
	}
	if err == nil {
		definition, err = definition.WithDiagram(string(withoutBOM(picture)))
	}
	if err != nil {
		a.faults = append(a.faults, fault(details.files.Picture, ruleXML, err))
		return
	}
	details.definition = definition
	details.hashes[details.files.Picture] = contentHash(picture)
}

// formNamedBy finds the one form of the project that a process's own files point to.
func (p *Project) formNamedBy(details *processDetails) string {
	if details.isBuilt {
		return p.formIn(details.drawing)
	}
	id, dir := details.definition.FormID, ""
	if details.diagram != nil {
		if drawn, err := strconv.Atoi(details.diagram.Form); err == nil {
			id = cmp.Or(id, drawn)
		} else {
			dir = details.diagram.Form
		}
	}
	var found []string
	for _, a := range p.artifacts {
		if a.Kind == Form && (a.form.dir == dir || dir == "" && id != 0 && a.form.hadID(id)) {
			found = append(found, a.ID)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
