package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// ruleSource is for a diagram or YAML file from which a process should be built, and cannot be.
const ruleSource = "process-source"

// drawing is a process as its diagram or its YAML has it.
type drawing struct {
	file    string
	hash    string
	process *diagram.Process
	built   *processxml.Definition // with its picture, once the process is loaded
	err     error                  // why it cannot be built
}

func (p *Project) readDrawing(name string) *drawing {
	d := &drawing{file: name}
	data, err := p.readFile(name, diagram.MaxSize)
	if d.hash, d.err = contentHash(data), err; err == nil {
		d.process, d.err = diagram.Read(name, data)
	}
	return d
}

func (d *drawing) fault() Finding {
	if problem, ok := errors.AsType[*diagram.Problem](d.err); ok {
		return failure(d.file, max(problem.Line, 1), ruleSource, problem.Message)
	}
	return fault(d.file, ruleSource, d.err)
}

// sourceOf says where the definition of a process comes from. It is empty if nothing says so:
// the XML then counts, and the diagram serves only to create the process.
func (p *Project) sourceOf(a *artifact) string {
	if named := p.manifest.Processes[a.ID].Source; named != "" || a.process.files.Text == "" {
		return named
	}
	return layout.SourceYAML
}

func sourceSetting(id, source string) string {
	return fmt.Sprintf("source = %q under [processes.%q] in %s", source, id, layout.ManifestFile)
}

// loadDrawing builds a process from its diagram or YAML. It reports whether that is the process's source.
func (p *Project) loadDrawing(a *artifact) bool {
	details, source := a.process, p.sourceOf(a)
	files := details.files
	isSource := source == layout.SourceYAML || source == layout.SourceDiagram
	d := &drawing{}
	switch {
	case source == layout.SourceYAML && files.Text != "":
		*d = *details.text
	case source != layout.SourceYAML && files.Diagram != "":
		d = p.readDrawing(files.Diagram)
	case isSource && !p.opts.ScriptsOnly:
		a.faults = append(a.faults, failure(layout.ManifestFile, p.manifest.Line("processes", a.ID, "source"), ruleSource,
			fmt.Sprintf("the source of %s is %s, but there is no %s", a.Ref, source, details.sourcePath(source))))
		return true
	default:
		return false
	}
	if d.err == nil {
		d.built, d.err = d.process.Built()
	}
	if d.err == nil && d.process.ID != a.ID && isSource {
		d.err = fmt.Errorf("this defines the process %q, not %q", d.process.ID, a.ID)
	}
	details.drawing = d
	switch {
	case p.opts.ScriptsOnly:
		return true
	case !isSource:
		if d.err == nil && files.Definition == "" && source == "" {
			details.creationForm, details.canCreate = p.formOf(a, d), true
		}
		return false
	case d.err != nil:
		a.faults = append(a.faults, d.fault())
		return true
	case files.Text != "" && files.Diagram != "" && p.manifest.Processes[a.ID].Source == "":
		a.faults = append(a.faults, failure(files.Text, 1, ruleSource, fmt.Sprintf("%s also has a diagram; delete one of the two, or write %s (or %q)",
			a.Ref, sourceSetting(a.ID, layout.SourceYAML), layout.SourceDiagram)))
	}
	for _, w := range d.process.Warnings {
		a.faults = append(a.faults, warning(d.file, max(w.Line, 1), ruleSource, w.Message))
	}
	details.useDrawing(p.formOf(a, d))
	a.scripts = overlay(eventParts(d.built.Events), a.scripts)
	return true
}

func (d *processDetails) useDrawing(form string) {
	d.definition, d.form, d.isBuilt = d.drawing.built, form, true
	d.hashes = map[string]string{d.drawing.file: d.drawing.hash}
}

func (d *processDetails) sourcePath(source string) string {
	if source == layout.SourceYAML {
		return cmp.Or(d.files.Text, layout.DiagramsDir+"/"+d.files.Stem+layout.TextSuffix)
	}
	return cmp.Or(d.files.Diagram, layout.DiagramsDir+"/"+d.files.Stem+layout.DiagramSuffix)
}

// origin is the file that a project's definition comes from.
func (d *processDetails) origin() string {
	if d.isBuilt {
		return d.drawing.file
	}
	return cmp.Or(d.files.Definition, d.files.Diagram, d.files.Text)
}

func (p *Project) formOf(a *artifact, d *drawing) string {
	return cmp.Or(p.manifest.Processes[a.ID].Form, p.formIn(d))
}

// formIn finds the form that a drawing names. In YAML it may be the dataset name of a form outside the project.
func (p *Project) formIn(d *drawing) string {
	name, id := d.process.Form, d.process.FormID()
	found := slices.DeleteFunc(ofKind(Form, p.artifacts), func(f *artifact) bool {
		return name == "" || f.form.dir != name && f.ID != name && (id == 0 || !f.form.hadID(id))
	})
	switch _, format := diagram.FormatOf(d.file); {
	case len(found) == 1:
		return found[0].ID
	case id == 0 && format == diagram.YAML:
		return name
	}
	return ""
}

// adaptBuilt creates from its diagram a process that the target lacks, and fits a built one to the target's version.
func (p *pair) adaptBuilt() (err error) {
	source := p.source.process
	switch {
	case p.target == nil && source.canCreate:
		source.useDrawing(source.creationForm)
	case p.target != nil && source.isBuilt:
		source.definition, err = diagram.Succeeding(source.definition, p.target.process.definition)
	}
	return err
}

// differencesFrom words how a drawing differs from a definition, whose values come first. It is empty if they agree.
func (d *drawing) differencesFrom(definition *processxml.Definition) string {
	if d == nil || d.built == nil {
		return ""
	}
	details := slices.DeleteFunc(definitionDetails(definition, d.built), func(d Detail) bool { return !d.isDefinition() })
	lines := Change{Details: details}.listed("")
	const most = 5
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	for i, line := range lines {
		if runes := []rune(line); len(runes) > 200 {
			lines[i] = string(runes[:200]) + "..."
		}
	}
	return strings.Join(lines, "; ")
}

// staleFindings compares the XML that is deployed with what its diagram builds. Either may be the newer.
func (a *artifact) staleFindings() []Finding {
	details := a.process
	if details.isBuilt {
		return nil
	}
	shapes, rest := shapeDifferences(details.diagram, details.definition), details.drawing.differencesFrom(details.definition)
	if d := details.drawing; d != nil && d.built != nil && d.built.FormID != details.definition.FormID {
		rest = strings.TrimPrefix(fmt.Sprintf("%s; form %d -> %s", rest, details.definition.FormID, cmp.Or(d.process.Form, "none")), "; ")
	}
	head := "it differs from " + path.Base(details.files.Diagram)
	ways := fmt.Sprintf(". If the diagram is newer, write %s. If the XML is, run: fluig process build %q --out %q",
		sourceSetting(a.ID, layout.SourceDiagram), details.files.Definition, details.files.Diagram)
	switch {
	case shapes != "" && (details.drawing == nil || details.drawing.built == nil):
		return []Finding{failure(details.files.Definition, 1, ruleStale, head+": "+shapes+"; export the process from Studio again, or deploy with --scripts-only")}
	case shapes != "":
		return []Finding{failure(details.files.Definition, 1, ruleStale, head+": "+shapes+ways)}
	case rest != "" && !details.isXMLNamed:
		return []Finding{warning(details.files.Definition, 1, ruleStale, head+" (XML -> diagram): "+rest+ways)}
	}
	return nil
}

// undeployedDrawing warns of a diagram that a deploy leaves behind. It is empty if there is none.
func (p *pair) undeployedDrawing(env string) string {
	source := p.source.process
	if source == nil || source.isBuilt {
		return ""
	}
	if source.definition != nil {
		if stale := p.source.staleFindings(); len(stale) > 0 && stale[0].Severity == SeverityWarning {
			return fmt.Sprintf("%s is deployed from its XML, and %s", p.Ref, stale[0].Message)
		}
		return ""
	}
	if p.target == nil {
		return ""
	}
	current := p.target.process.definition
	if differences := source.drawing.differencesFrom(current); differences != "" {
		warning := fmt.Sprintf("only the scripts of %s are deployed, and its diagram differs from %s (server -> diagram): %s", p.Ref, env, differences)
		if source.canCreate {
			warning += ". To deploy the diagram, write " + sourceSetting(p.ID, layout.SourceDiagram)
		}
		return warning
	}
	if differences := shapeDifferences(source.diagram, current); differences != "" && (source.drawing == nil || source.drawing.built == nil) {
		return fmt.Sprintf("only the scripts of %s are deployed, and its diagram differs from the XML in %s: %s", p.Ref, env, differences)
	}
	return ""
}

// checkNumbers keeps YAML from giving a state number a new meaning. Studio takes care of that in a diagram.
func (p *Plan) checkNumbers(ctx context.Context, pair *pair) error {
	source, target := pair.source.process, pair.target.process
	if !source.isBuilt || source.drawing.file != source.files.Text || p.opts.Force {
		return nil
	}
	faults, err := source.drawing.process.NumberFaults(target.definition, func() (versions []*processxml.Definition, _ error) {
		earlier := slices.DeleteFunc(slices.Clone(target.released), func(n int) bool { return n >= target.version })
		for _, number := range earlier[:min(len(earlier), lookBack)] {
			version, err := p.server.processes.Export(ctx, pair.ID, number)
			if err != nil {
				return nil, err
			}
			versions = append(versions, version)
		}
		return versions, nil
	})
	for _, fault := range faults {
		p.obstruct("%s: %s, or pass --force", source.drawing.file, fault)
	}
	return err
}

// definitionIn reads or builds the definition in a version of one of a process's files.
func definitionIn(name string, data []byte) (*processxml.Definition, error) {
	if _, format := diagram.FormatOf(name); format == diagram.XML {
		return processxml.Parse(data)
	}
	process, err := diagram.Read(name, data)
	if err != nil {
		return nil, err
	}
	return process.Definition()
}
