package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
	"github.com/go-fluig/go-fluig/internal/studio/scaffold"
)

// defaultFormFolder is the document folder in which a new project's forms are created.
const defaultFormFolder = "/Formulários"

const inheritedFile = "fluig.inherited.json"

// AdoptOptions adjusts [Project.Adopt].
type AdoptOptions struct {
	CI         string // "github" or "gitlab"
	FormFolder string
	DryRun     bool
}

// Choice is one thing that was decided about a project, or that a person must decide.
type Choice struct {
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

// Adoption is what was written to a project, and why.
type Adoption struct {
	Files     []string `json:"files"`
	Chosen    []Choice `json:"chosen"`
	Undecided []Choice `json:"undecided"`
	Next      string   `json:"next,omitempty"`
	DryRun    bool     `json:"dryRun,omitempty"`
}

// Prose lists the choices and the files.
func (a Adoption) Prose(format string) string {
	lines := func(choices []Choice) (lines []string) {
		for _, c := range choices {
			lines = append(lines, c.Subject+": "+c.Text)
		}
		return lines
	}
	text := ProseList(format, "Chosen", lines(a.Chosen)) + ProseList(format, map[bool]string{false: "Wrote", true: "Would write"}[a.DryRun], a.Files)
	if len(a.Files) == 0 {
		text += "Nothing to write.\n"
	}
	return strings.TrimLeft(text+ProseList(format, "For you to decide", lines(a.Undecided))+"\nNext: "+a.Next+"\n", "\n")
}

// adopter fills in what fluig.toml lacks. It never changes a setting that is there.
type adopter struct {
	*Project
	Adoption
	folder string
	all    []*artifact
}

func (p *Project) newAdopter(folder string, dryRun bool) (*adopter, error) {
	if slices.ContainsFunc(p.strays, Finding.isError) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%w", &CheckError{Report: p.report(p.strays, 0)})
	}
	result := Adoption{Files: []string{}, Chosen: []Choice{}, Undecided: []Choice{}, DryRun: dryRun}
	return &adopter{Project: p, Adoption: result, folder: path.Join("/", cmp.Or(folder, defaultFormFolder))}, nil
}

func (d *adopter) choose(subject, format string, args ...any) {
	d.Chosen = append(d.Chosen, Choice{subject, fmt.Sprintf(format, args...)})
}

func (d *adopter) ask(subject, format string, args ...any) {
	d.Undecided = append(d.Undecided, Choice{subject, fmt.Sprintf(format, args...)})
}

// Adopt makes a project deployable, or starts one in an empty folder. With a server, it looks there for the forms.
func (p *Project) Adopt(ctx context.Context, server *Server, opts AdoptOptions) (Adoption, error) {
	if len(p.selection) > 0 {
		return Adoption{}, fluig.Errorf(fluig.ErrInvalid, "%s is only a part of a project", p.pathOf(p.selection[0])).WithHint("give the project's own folder, %s", p.root)
	}
	if roots := layout.RootsBelow(p.files, kindFolders(), p.root); len(p.listed) == 0 && !p.hasManifest && len(roots) > 0 {
		return Adoption{}, fluig.Errorf(fluig.ErrInvalid, "%s is no project, but holds some", p.root).WithHint("pass the folder of one: %s", listSome(roots))
	}
	d, err := p.newAdopter(opts.FormFolder, opts.DryRun)
	if err != nil {
		return Adoption{}, err
	}
	d.startManifest()
	if err := d.adoptRenamedDiagrams(); err != nil {
		return Adoption{}, err
	}
	d.adoptEncodings()
	d.all = p.loadAll()
	if err := d.adoptForms(ctx, server); err != nil {
		return Adoption{}, err
	}
	for _, a := range ofKind(Process, d.all) {
		d.adoptProcess(a)
	}
	files := scaffold.Project(opts.CI)
	if tests, _ := layout.FilesUnder(p.files, p.root, TestsDir); len(tests) > 0 {
		delete(files, scaffold.SampleTest)
	}
	if err := d.noteInherited(ctx, files); err != nil {
		return Adoption{}, err
	}
	d.Next = "fluig check, then fluig test --explore"
	if len(p.listed) == 0 {
		d.Next = "fluig new process NAME"
	}
	return d.write(files)
}

func (d *adopter) startManifest() {
	if !d.hasManifest {
		d.manifest.Strict, d.manifest.Widgets = true, true
		d.choose(layout.ManifestFile, "checks are strict, and a deploy includes widgets and layouts")
	}
}

func (d *adopter) reindex() error {
	d.artifacts, d.strays, d.ignored, d.leftOut = nil, nil, nil, nil
	return d.indexFiles()
}

func (d *adopter) adoptRenamedDiagrams() error {
	for _, name := range slices.Sorted(maps.Keys(d.listed)) {
		stem, isRenamed := layout.RenamedStem(name)
		if !isRenamed || d.hasManifest || d.ignores(name) {
			continue
		}
		drawn := d.readDrawing(name)
		if drawn.err == nil {
			_, drawn.err = drawn.process.Built()
		}
		if drawn.err != nil || slices.ContainsFunc(ofKind(Process, d.artifacts), func(a *artifact) bool {
			return a.process.files.Diagram != "" && (a.ID == drawn.process.ID || a.process.files.Stem == stem)
		}) {
			continue
		}
		if _, taken := d.manifest.Processes[drawn.process.ID]; !taken {
			d.manifest.Processes[drawn.process.ID] = layout.ProcessSettings{Files: stem, Source: layout.SourceDiagram}
			d.choose(Ref{Process, drawn.process.ID}.String(), "it is built from %s, a diagram whose name got an extra ending", name)
		}
	}
	return d.reindex()
}

// noteInherited records the bugs that turning strict makes errors of. They were deployable a moment ago, and stay so.
func (d *adopter) noteInherited(ctx context.Context, files map[string][]byte) error {
	if err := d.reindex(); err != nil || d.hasManifest {
		return err
	}
	all := d.loadAll()
	strict := d.check(ctx, all, nil)
	if len(strict.Errors()) == 0 {
		return nil
	}
	d.manifest.Strict = false
	lenient := d.check(ctx, all, nil).all
	d.manifest.Strict = true
	raised := slices.DeleteFunc(slices.Clone(strict.all), func(f check.Finding) bool {
		return f.Severity != check.Error || slices.ContainsFunc(lenient, func(other check.Finding) bool { return other.String() == f.String() })
	})
	if others := len(strict.Errors()) - len(raised); others > 0 {
		d.ask("fluig check", "it has %s that a deploy cannot go past", count(others, "error"))
	}
	if len(raised) == 0 {
		return nil
	}
	data, err := check.MarshalBaseline(raised)
	files[inheritedFile], d.manifest.Inherited = data, inheritedFile
	d.ask("fluig check", "it finds %s that the code already had; a deploy only warns of those listed in %s. To hide them from check too, name that file as baseline in %s",
		count(len(raised), "bug"), inheritedFile, layout.ManifestFile)
	return err
}

// write saves fluig.toml and the files that the project lacks.
func (d *adopter) write(files map[string][]byte) (Adoption, error) {
	for name := range files {
		if _, err := d.files.Stat(d.pathOf(name)); !errors.Is(err, fs.ErrNotExist) {
			delete(files, name)
			if scaffold.IsPipeline(name) {
				d.ask(d.pathOf(name), "it exists, and was kept; move it away to get a new one")
			}
		}
	}
	manifest, err := d.manifest.Marshal()
	if err != nil {
		return Adoption{}, err
	}
	if string(manifest) != string(d.manifestAsRead) {
		files[layout.ManifestFile] = manifest
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if d.Files = append(d.Files, d.pathOf(name)); !d.DryRun {
			if err := d.files.WriteFile(d.pathOf(name), files[name]); err != nil {
				return Adoption{}, err
			}
		}
	}
	return d.Adoption, nil
}

// adoptEncodings records the encoding of each script that is not UTF-8, if the user or Eclipse's settings name one.
func (d *adopter) adoptEncodings() {
	declared := map[string]string{}
	settings, _ := d.readFile(".settings/org.eclipse.core.resources.prefs", maxScriptSize) // most projects have none
	for line := range strings.Lines(string(settings)) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && strings.HasPrefix(key, "encoding/") {
			declared[strings.TrimLeft(strings.ReplaceAll(key[len("encoding"):], `\ `, " "), "/")] = strings.Replace(value, "Cp1252", "windows-1252", 1)
		}
	}
	given := d.opts.Encoding
	d.opts.Encoding = ""
	for _, a := range d.artifacts {
		for _, script := range a.scripts {
			data, _ := d.readFile(script.path, maxScriptSize) // check reports a file that cannot be read
			if _, err := textfile.Decode(script.path, data, d.encodingOf(script.path)); err == nil {
				continue
			}
			name := cmp.Or(given, declared[script.path], declared["<project>"])
			if _, err := textfile.Decode(script.path, data, name); err != nil || d.manifest.EncodingOf(script.path) != "" {
				d.ask(d.pathOf(script.path), "it is not UTF-8; run this again with its encoding, such as --encoding windows-1252")
				continue
			}
			if d.manifest.Encodings == nil {
				d.manifest.Encodings = map[string]string{}
			}
			d.manifest.Encodings[script.path] = name
			d.choose(d.pathOf(script.path), "its encoding is %s", name)
		}
	}
}

func (d *adopter) adoptProcess(a *artifact) {
	details, subject := a.process, a.String()
	if details.anyDefinition() == nil {
		d.ask(subject, "no diagram or XML of it can be read, so only its scripts can be deployed; get the rest with fluig pull")
		return
	}
	settings := d.manifest.Processes[a.ID]
	if settings.Source == "" && details.files.Text == "" {
		settings.Source = d.chooseSource(a)
	}
	hasForm := details.anyDefinition().FormID != 0 || details.drawing != nil && details.drawing.process != nil && details.drawing.process.Form != ""
	switch form, reason := d.likelyForm(a, d.all); {
	case settings.Form != "" || details.files.Text != "":
	case form != nil:
		settings.Form = cmp.Or(d.manifest.Forms[form.form.dir].Dataset, form.form.dir)
		d.choose(subject, "its form is %s, as %s", form.paths[0], reason)
	case hasForm:
		d.ask(subject, "no folder is clearly its form; write form = \"DATASET\" under [processes.%q]", a.ID)
	}
	d.manifest.Processes[a.ID] = settings

	definition := details.anyDefinition()
	if settings.Source == layout.SourceDiagram && details.drawing != nil {
		definition = cmp.Or(details.drawing.built, definition)
	}
	for _, need := range needsOf(definition) {
		if teams := map[Kind]map[string]string{group: d.manifest.Groups, role: d.manifest.Roles}[need.Kind]; teams != nil && teams[need.ID] == "" {
			teams[need.ID] = need.ID
			d.choose(need.String(), "a deploy creates it if it is missing, as %s needs it", subject)
		}
	}
}

// chooseSource prefers the diagram, from which Studio makes the XML. After a pull, the XML may be the newer.
func (d *adopter) chooseSource(a *artifact) string {
	details := a.process
	switch {
	case details.drawing == nil || details.drawing.built == nil:
		d.choose(a.String(), "it is deployed from its XML")
		return layout.SourceXML
	case details.definition == nil || details.drawing.differencesFrom(details.definition) == "":
		d.choose(a.String(), "it is built from its diagram")
	case d.hasManifest:
		d.ask(a.String(), "its diagram and its XML differ, as fluig check shows; write %s, or %q", sourceSetting(a.ID, layout.SourceDiagram), layout.SourceXML)
		return ""
	default:
		d.choose(a.String(), "it is built from its diagram; the XML that Studio once made of it differs, and is not used")
	}
	return layout.SourceDiagram
}

// Add writes the skeleton of a new artifact. It replaces nothing.
func (p *Project) Add(kind, name string, dryRun bool) (Adoption, error) {
	d, err := p.newAdopter("", dryRun)
	if err != nil {
		return Adoption{}, err
	}
	skeleton, err := scaffold.New(kind, name)
	if err != nil {
		return Adoption{}, err
	}
	for _, ref := range []Ref{{Kind(kind), name}, {Form, skeleton.Dataset}, {Dataset, skeleton.Dataset}} {
		if i := slices.IndexFunc(p.artifacts, func(a *artifact) bool { return a.folded() == ref.folded() }); i >= 0 {
			return Adoption{}, fluig.Errorf(fluig.ErrConflict, "the project already has %s, in %s", ref, p.pathOf(p.artifacts[i].paths[0])).WithHint("choose another name")
		}
	}
	for file := range skeleton.Files {
		if _, err := p.files.Stat(p.pathOf(file)); err == nil {
			return Adoption{}, fluig.Errorf(fluig.ErrConflict, "%s exists", p.pathOf(file)).WithHint("choose another name")
		}
	}
	if len(p.listed) == 0 { // in a project that already deploys, only init turns new behaviour on
		d.startManifest()
	}
	if skeleton.Dataset != "" {
		p.manifest.Forms[name] = layout.FormSettings{Title: name, Dataset: skeleton.Dataset, Descriptor: "subject", Folder: d.folder, Unconfirmed: true}
	}
	maps.Copy(skeleton.Files, scaffold.Typings())
	d.Next = "fluig check, then fluig test"
	return d.write(skeleton.Files)
}
