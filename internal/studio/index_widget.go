package studio

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/base/war"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

const (
	ruleWidget    = "widget"
	enableWidgets = "put widgets = true in " + layout.ManifestFile + ", or name the folder in the command"
)

// wantsWidgets keeps a pipeline that never deployed widgets from starting to.
func (p *Project) wantsWidgets() bool {
	return p.manifest.Widgets || slices.ContainsFunc(p.selection, func(name string) bool { return layout.Within(name, layout.PackagesDir) })
}

func (p *Project) leftOutNote() string {
	if len(p.leftOut) == 0 || len(p.selection) > 0 {
		return ""
	}
	return fmt.Sprintf("widgets and layouts were left out (%s); to include them, %s", listSome(p.leftOut), enableWidgets)
}

func (widgets) index(p *Project, files []string) {
	for _, folder := range layout.Widgets(files) {
		if p.wantsWidgets() {
			p.artifacts = append(p.artifacts, p.indexWidget(folder))
		} else {
			p.leftOut = append(p.leftOut, folder.Path)
			p.ignore(folder.Path, "to include widgets and layouts, "+enableWidgets)
		}
	}
}

// indexWidget reads the two files that identify a package. A folder without a code goes by its name.
func (p *Project) indexWidget(folder layout.WidgetFolder) *artifact {
	a := &artifact{
		Ref: Ref{Widget, path.Base(folder.Path)}, paths: []string{folder.Path},
		files: listedParts(folder.Files), widget: &widgetDetails{folder: folder},
	}
	if folder.Java != "" {
		a.faults = append(a.faults, failure(folder.Java, 1, ruleWidget,
			"a package with Java needs a compiler; build and publish it with Maven, and list its folder under ignore in "+layout.ManifestFile))
	}
	p.readRequired(a, war.InfoFile, func(data []byte) error {
		info := war.ParseInfo(data)
		a.ID, a.widget.Type = cmp.Or(info.Code(), a.ID), admin.WidgetType(info.Type())
		return info.Check()
	})
	p.readRequired(a, war.JBossFile, func(data []byte) (err error) {
		a.widget.ContextRoot, err = war.ContextRoot(data)
		return err
	})
	return a
}

func (p *Project) readRequired(a *artifact, name string, parse func([]byte) error) {
	file, found := findPart(a.files, name)
	if !found {
		a.faults = append(a.faults, failure(a.paths[0], 1, ruleMissing, "a widget or layout needs "+strings.TrimPrefix(a.widget.folder.PathOf(name), a.paths[0]+"/")))
	} else if data, err := p.readFile(file.path, maxScriptSize); err == nil { // load reports a file that cannot be read
		if err := parse(data); err != nil {
			a.faults = append(a.faults, failure(file.path, 1, ruleWidget, err.Error()))
		}
	}
}

func (widgets) load(p *Project, a *artifact) {
	size, folders := 0, map[string]bool{}
	for i, file := range a.files {
		a.files[i].data = withoutServerLine(file.name, file.data)
		size, folders[path.Dir(file.path)] = size+len(file.data), true
		if path.Ext(file.name) == ".properties" && !utf8.Valid(file.data) {
			a.faults = append(a.faults, warning(file.path, 1, ruleWidget, `the file is not UTF-8, so its accents may show wrongly; save it as UTF-8, or write them as \uXXXX`))
		}
	}
	if size > war.MaxSize {
		a.faults = append(a.faults, failure(a.paths[0], 1, ruleWidget, fmt.Sprintf("the package would hold more than %d MiB", war.MaxSize>>20)))
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		entries, _ := p.files.ReadDir(p.pathOf(dir)) // it was listed a moment ago
		for _, e := range entries {
			name := dir + "/" + e.Name()
			if e.Type()&fs.ModeSymlink != 0 && slices.ContainsFunc(a.files, func(file part) bool { return file.path == name }) {
				a.faults = append(a.faults, failure(name, 1, ruleWidget, "a link could publish a file from elsewhere; put a copy here instead"))
			}
		}
	}
	a.faults = append(a.faults, missingDeclaredFiles(a)...)
}

// missingDeclaredFiles finds the templates, scripts and styles that application.info names and the package lacks.
func missingDeclaredFiles(a *artifact) (findings []Finding) {
	file, _ := findPart(a.files, war.InfoFile)
	info := war.ParseInfo(file.data)
	for _, key := range slices.Sorted(maps.Keys(info)) {
		var name string
		switch value, _, _ := strings.Cut(info[key], "?"); {
		case value == "":
			continue
		case key == "view.file" || key == "edit.file" || key == "layout.file":
			name = war.ClassesDir + strings.TrimPrefix(value, "/")
		case strings.HasPrefix(key, "application.resource.") && strings.HasPrefix(value, "/resources/"):
			name = value[1:]
		default:
			continue
		}
		if _, found := findPart(a.files, name); !found {
			before, _, _ := strings.Cut(string(file.data), key)
			findings = append(findings, warning(file.path, 1+strings.Count(before, "\n"), ruleWidget, fmt.Sprintf("%s names %s, which the package lacks", key, info[key])))
		}
	}
	return findings
}
