package studio

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/studio/javaser"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

func (p *Project) indexForms(folders []layout.FormFolder) {
	for _, folder := range folders {
		settings := p.manifest.Forms[folder.Name]
		a := &artifact{
			name: settings.Title, scripts: listedParts(folder.Events), files: listedParts(folder.Files), paths: []string{folder.Path},
			form: &formDetails{
				dir: folder.Name, dataset: settings.Dataset, descriptor: settings.Descriptor,
				main: settings.Main, folder: settings.Folder, storage: settings.Storage, places: settings.Env, unconfirmed: settings.Unconfirmed,
			},
		}
		if folder.Metadata != "" {
			p.readMetadata(a, folder.Metadata)
		}
		a.Ref = Ref{Form, cmp.Or(a.form.dataset, folder.Name)}
		p.artifacts = append(p.artifacts, a)
	}
}

// readMetadata takes only the form's identity from Studio's record. Its title and descriptor
// may be years old, so they serve a form that is created and never rename one that exists.
func (p *Project) readMetadata(a *artifact, name string) {
	var metadata layout.Metadata
	data, err := p.readFile(name, javaser.MaxSize)
	if err == nil {
		metadata, err = layout.ParseMetadata(data)
	}
	if err != nil {
		a.faults = append(a.faults, warning(name, 1, ruleForm, "Studio's record of this form is ignored: "+err.Error()))
		return
	}
	a.form.fromMetadata, a.form.publications = !a.form.identified(), metadata.Publications
	for _, publication := range metadata.Publications {
		a.form.dataset = cmp.Or(a.form.dataset, publication.Dataset)
	}
	if _, exists := findPart(a.files, metadata.Main); exists {
		a.form.main = cmp.Or(a.form.main, metadata.Main)
	}
}

// identified reports whether anything but its folder's name says which form this is.
func (f *formDetails) identified() bool {
	return f.dataset != "" || len(f.places) > 0 || len(f.publications) > 0
}

// hadID reports whether the form is recorded under this id on any server.
func (f *formDetails) hadID(id int) bool {
	for _, place := range f.places {
		if place.ID == id {
			return true
		}
	}
	return slices.ContainsFunc(f.publications, func(p layout.Publication) bool { return p.ID == id })
}

// folderTitle drops the number from a folder named "510 - Purchase order".
func folderTitle(dir string) string {
	number, title, _ := strings.Cut(dir, " - ")
	if _, err := strconv.Atoi(number); err == nil && title != "" {
		return title
	}
	return dir
}

func isHTML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".html" || extension == ".htm"
}

// mainFile is the form's main HTML file: the recorded one, or the only one. It is blank if neither exists.
func (a *artifact) mainFile() string {
	pages := slices.DeleteFunc(slices.Clone(a.files), func(p part) bool { return !isHTML(p.name) })
	if a.form.main == "" && len(pages) == 1 {
		return pages[0].name
	}
	return a.form.main
}

// firstSettings are those under which a form is created.
func (a *artifact) firstSettings() (title, descriptor string) {
	last := cmp.Or(a.form.publications...)
	return cmp.Or(a.name, last.Title, folderTitle(a.form.dir)), cmp.Or(a.form.descriptor, last.Descriptor)
}

// sharePage reports whether two forms have an HTML file of the same name.
func sharePage(a, b *artifact) bool {
	return slices.ContainsFunc(a.files, func(p part) bool {
		_, shared := findPart(b.files, p.name)
		return shared && isHTML(p.name)
	})
}
