package studio

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Process is a process, with its scripts.
const Process Kind = "process"

type processes struct{ defaults }

type processDetails struct {
	definition *processxml.Definition // nil in a project that holds only the scripts
	form       string                 // id of the form artifact, if known

	version  int   // on a server: the one in use, or the latest if none is
	released []int // on a server, newest first
	drafts   []int // those above version, newest first

	files   layout.ProcessFiles // in a project
	diagram *layout.Diagram
	hashes  map[string]string // of the definition and picture files, by path

	text    *drawing // the YAML file, as it was listed
	drawing *drawing // the YAML if that is the source, else the diagram
	isBuilt bool     // the definition is the drawing's
	// isXMLNamed is set when fluig.toml says that the XML is the source.
	isXMLNamed bool
	// canCreate is set when only a diagram defines the process, and nothing says to deploy it.
	canCreate    bool
	creationForm string
}

func (processes) name() Kind                   { return Process }
func (processes) uses() []Kind                 { return []Kind{Form} }
func (processes) load(p *Project, a *artifact) { p.loadProcess(a) }

func (processes) folders() []string {
	return []string{layout.DiagramsDir, layout.ScriptsDir, layout.ResourcesDir, layout.LiteralsDir}
}

func (processes) index(p *Project, files []string) {
	var stems []string
	for id, settings := range p.manifest.Processes {
		stems = append(stems, cmp.Or(settings.Files, id))
	}
	groups, unplaced := layout.Processes(files, stems...)
	p.indexProcesses(p.withRenamedDiagrams(groups, files))
	for _, name := range unplaced {
		p.strays = append(p.strays, warning(name, 1, ruleName, "not deployed: a process script is named PROCESS.EVENT.js"))
	}
}

func (processes) fileName(a *artifact, name string, _ bool) string {
	stem := cmp.Or(a.process.files.Stem, a.ID)
	return cmp.Or(layout.TranslationPath(stem, name), layout.ScriptsDir+"/"+stem+"."+name+".js")
}

func (processes) settings(a *artifact) map[string]string {
	return map[string]string{"form": a.process.form}
}

func (processes) fingerprint(a *artifact) string {
	p := a.process
	text := fmt.Sprintf(" %q %d %v", p.form, p.version, p.drafts)
	// A released version is known by its number, while its export may count the open requests.
	if p.definition != nil && len(p.released) == 0 {
		text += contentHash(p.definition.Bytes())
	}
	return text
}

func (processes) list(ctx context.Context, s *Server, _ []*artifact, _ bool) (found []*artifact, _ error) {
	for p, err := range s.processes.Processes(ctx, bpm.ProcessListOptions{}) {
		if err != nil {
			return nil, err
		}
		found = append(found, &artifact{Ref: Ref{Process, p.ID}, process: &processDetails{}})
	}
	return found, nil
}

// read also adds to the list the forms that the processes use.
func (processes) read(ctx context.Context, s *Server, listed *inventory, artifacts []*artifact) error {
	artifacts = slices.DeleteFunc(artifacts, func(a *artifact) bool { return a.process.definition != nil })
	if err := s.readEach(ctx, artifacts, s.readProcess); err != nil {
		return err
	}
	var used []int
	for _, a := range artifacts {
		used = append(used, a.process.definition.FormID)
	}
	err := s.addUnlisted(ctx, listed, used)
	for _, a := range artifacts {
		a.process.form = listed.formName(a.process.definition.FormID)
	}
	return err
}

// readProcess exports a version by number, because "latest" may be somebody's draft.
func (s *Server) readProcess(ctx context.Context, a *artifact) error {
	versions, err := s.processes.Versions(ctx, a.ID)
	if err != nil {
		return err
	}
	p := a.process
	for _, v := range slices.Backward(versions) {
		if !v.Draft {
			p.released = append(p.released, v.Number)
		} else if len(p.released) == 0 {
			p.drafts = append(p.drafts, v.Number)
		}
	}
	p.version, a.draft = cmp.Or(versions.InUse().Number, cmp.Or(p.released...), versions.Latest().Number), len(p.drafts) > 0
	if p.definition, err = s.processes.Export(ctx, a.ID, p.version); err != nil {
		return err
	}
	a.scripts = eventParts(p.definition.Events)
	return nil
}

func eventParts(events []processxml.Event) []part {
	parts := make([]part, len(events))
	for i, e := range events {
		parts[i] = part{name: e.ID, data: []byte(e.Code)}
	}
	return parts
}

// bind finds the process's form on the target.
func (processes) bind(p *pair, source Source, listed *inventory) (err error) {
	if err := p.adaptBuilt(); err != nil || p.source.process.form == "" {
		return err
	}
	id := p.source.process.form
	form := source.formByID(id)
	if form == nil {
		form = &artifact{Ref: Ref{Form, id}, form: &formDetails{dataset: id}}
	}
	if p.form, err = form.kind().counterpart(listed, form); err != nil {
		return err
	}
	if p.form != nil && p.target != nil && p.target.process.definition.FormID == p.form.form.id {
		p.target.process.form = id
	}
	return nil
}

func (processes) compare(c *Change, target, source *artifact) {
	if source.process.definition != nil {
		c.setting("form", target.process.form, source.process.form)
		c.Details = append(c.Details, definitionDetails(target.process.definition, source.process.definition)...)
	}
}

// definitionDetails leaves out scripts, which are compared as parts, and the form id, which means nothing across servers.
func definitionDetails(target, source *processxml.Definition) []Detail {
	var details []Detail
	difference := processxml.Diff(target, source)
	for _, c := range difference.Logic {
		if c.Area != processxml.AreaScript && c.Field != "bpmnVersion" { // no diagram holds that
			details = append(details, Detail{Area: string(c.Area), Item: c.Item, Status: Status(c.Action), Field: c.Field, Old: c.Old, New: c.New})
		}
	}
	for _, c := range difference.Layout {
		details = append(details, Detail{Area: areaLayout, Item: c.Item, Status: Status(c.Action), Field: c.Field, Old: c.Old, New: c.New})
	}
	if target.Diagram == "" && source.Diagram != "" {
		details = append(details, Detail{Area: areaLayout, Item: "diagram", Status: Added})
	}
	return details
}

func (processes) calls(a *artifact) []Ref {
	if a.process.definition == nil {
		return nil
	}
	return slices.DeleteFunc(needsOf(a.process.definition), func(need Ref) bool { return need.Kind != Process })
}

func (processes) place(u *puller, remote *artifact) *artifact {
	stem := strings.TrimLeft(ged.SafeName(remote.ID), ".")
	for stem == "" || !u.claim(layout.ResourcesDir+"/"+stem+layout.DefinitionSuffix) {
		stem += "_"
	}
	details := &processDetails{files: layout.ProcessFiles{Stem: stem}}
	return &artifact{Ref: remote.Ref, process: details, paths: []string{details.definitionPath(), details.picturePath(), details.sourcePath(layout.SourceYAML), layout.ScriptsDir + "/" + stem}}
}

func (d *processDetails) definitionPath() string {
	return cmp.Or(d.files.Definition, layout.ResourcesDir+"/"+d.files.Stem+layout.DefinitionSuffix)
}

func (d *processDetails) picturePath() string {
	return cmp.Or(d.files.Picture, layout.ResourcesDir+"/"+d.files.Stem+layout.PictureSuffix)
}

func (processes) pull(u *puller, pl place) error {
	local, remote := pl.local.process, pl.remote.process
	settings := u.manifest.Processes[pl.remote.ID]
	form := cmp.Or(u.formIDs[remote.form], remote.form)
	rebound := settings.Form != "" && settings.Form != form
	if settings.Form != "" || cmp.Or(u.processes, u.sourceOf(pl.local)) != layout.SourceYAML { // YAML names its form itself
		settings.Form = u.setting(pl.remote.Ref, "form", settings.Form, form)
	}
	if local.files.Stem != pl.remote.ID && local.diagram == nil {
		settings.Files = local.files.Stem
	}
	u.manifest.Processes[pl.remote.ID] = settings

	prefix := layout.ScriptsDir + "/" + local.files.Stem + "."
	if scripts := local.files.Scripts; len(scripts) > 0 && layout.Within(scripts[0].Path, layout.ScriptsDir) {
		prefix = scripts[0].Path[:len(scripts[0].Path)-len(scripts[0].Name+".js")]
	}
	pathOf := func(event string) string {
		return cmp.Or(layout.TranslationPath(local.files.Stem, event), prefix+event+".js")
	}
	if err := u.pullParts(pl, pl.local.scripts, pl.remote.scripts, pathOf, true); err != nil {
		return err
	}
	if done, err := u.pullDrawing(pl, form, u.processes); done || err != nil {
		return err
	}
	if differences := shapeDifferences(local.diagram, remote.definition); differences != "" {
		u.warn("%s differs from the process in %s (%s); fluig process build can redraw it from the XML", path.Join(u.root, local.files.Diagram), u.server.env, differences)
	}
	export, err := u.withMarkedScripts(pl)
	if err != nil {
		return err
	}
	return u.pullDefinition(local, export, rebound && settings.Form == form)
}

// withMarkedScripts keeps the server's values out of the copy of each script that the XML holds.
func (u *puller) withMarkedScripts(pl place) (*processxml.Definition, error) {
	export := pl.remote.process.definition
	if u.values.markers == nil {
		return export, nil
	}
	local := pl.local
	if !pl.isNew {
		local = u.load(local)
	}
	var marked []processxml.Event
	for _, event := range export.Events {
		script, _ := findPart(local.scripts, event.ID)
		if code := string(u.values.withMarkers([]byte(event.Code), script.template)); code != event.Code {
			marked = append(marked, processxml.Event{ID: event.ID, Code: code})
		}
	}
	return export.WithEvents(marked...)
}

// pullDefinition splits an export into the two files that Studio writes.
func (u *puller) pullDefinition(local *processDetails, export *processxml.Definition, rebound bool) error {
	definition := export
	if picture := []byte(export.Diagram); len(picture) > 0 {
		o := fileOffer(local.picturePath(), picture)
		o.meaning = func(file []byte) ([]byte, bool) {
			return file, processxml.SameScript(export.Diagram, string(withoutBOM(file)))
		}
		err := u.consider(o)
		if err == nil {
			definition, err = export.WithDiagram("")
		}
		if err != nil {
			return err
		}
	}
	return u.consider(offer{path: local.definitionPath(), data: definition.Bytes(), meaning: func(file []byte) ([]byte, bool) {
		parsed, err := processxml.Parse(file)
		if err != nil {
			return file, false
		}
		// A script that the server dropped would come back from the XML.
		dropped := slices.ContainsFunc(withoutBlank(eventParts(parsed.Events)), func(p part) bool {
			event, _ := export.Event(p.name)
			return event.Code == ""
		})
		return parsed.Bytes(), !rebound && !dropped && len(definitionDetails(definition, parsed)) == 0
	}})
}
