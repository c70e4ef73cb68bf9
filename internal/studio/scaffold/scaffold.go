// Package scaffold holds the files that a new project, and each new artifact, starts with.
package scaffold

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

//go:embed files
var templates embed.FS

// SampleTest is the test that a project gets if it has none.
const SampleTest = "tests/sample.test.js"

var pipelines = map[string][2]string{"github": {".github/workflows/fluig.yml", "ci/github-actions.yml"}, "gitlab": {".gitlab-ci.yml", "ci/gitlab-ci.yml"}}

// skeletons gives the template of each file of an artifact, by its path. NAME stands for the artifact's name.
var skeletons = map[string]map[string]string{
	"dataset":   {"datasets/NAME.js": "dataset.js", "tests/NAME.dataset.test.js": "tests/dataset.js"},
	"event":     {"events/NAME.js": "event.js"},
	"mechanism": {"mechanisms/NAME.js": "mechanism.js"},
	"form":      {"forms/NAME/NAME.html": "form.html", "forms/NAME/events/validateForm.js": "validateForm.js", "tests/NAME.form.test.js": "tests/form.js"},
	"process": {
		"forms/NAME/NAME.html": "form.html", "forms/NAME/events/validateForm.js": "validateForm.js",
		"workflow/scripts/NAME.beforeTaskSave.js": "beforeTaskSave.js", "tests/NAME.test.js": "tests/process.js",
	},
}

// A name is also a file name, part of a dataset name and, for an event, a function name.
var validName = lazy.Regexp(`^[A-Za-z]\w{0,39}$`)

func template(name string) []byte {
	data, err := templates.ReadFile("files/" + name)
	if err != nil {
		panic(err) // the files are embedded
	}
	return data
}

// Typings returns the files with which editors complete Fluig's API and that of tests.
func Typings() map[string][]byte {
	return map[string][]byte{"jsconfig.json": template("jsconfig.json"), "tests/fluig.d.ts": template("fluig.d.ts"), "tests/testing.d.ts": template("testing.d.ts")}
}

// Project returns the files of a new project. ci is "github", "gitlab" or empty.
func Project(ci string) map[string][]byte {
	files := Typings()
	files[SampleTest] = template("tests/sample.js")
	if pipeline, ok := pipelines[ci]; ok {
		files[pipeline[0]] = template(pipeline[1])
	}
	return files
}

// IsPipeline reports whether a path is that of a CI file.
func IsPipeline(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(pipelines)), func(pipeline [2]string) bool { return pipeline[0] == name })
}

// Skeleton is a small artifact that works.
type Skeleton struct {
	Files   map[string][]byte // by their paths in a project
	Dataset string            // of its form, if it has one
}

// New returns a skeleton of a dataset, form, process, event, mechanism or widget.
func New(kind, name string) (s Skeleton, err error) {
	if kind == "widget" {
		s.Files, err = widget(name)
		return s, err
	}
	if !validName().MatchString(name) {
		return s, fluig.Errorf(fluig.ErrInvalid, "%q cannot be the name of a new %s", name, kind).
			WithHint("start with a letter, and use up to 40 letters, digits and _, without accents")
	}
	if kind == "form" || kind == "process" {
		s.Dataset = "ds_" + strings.TrimPrefix(name, "ds_")
	}
	fill := strings.NewReplacer("NAME", name, "DATASET", s.Dataset)
	s.Files = map[string][]byte{}
	for path, source := range skeletons[kind] {
		s.Files[fill.Replace(path)] = []byte(fill.Replace(string(template(source))))
	}
	if kind == "process" {
		s.Files[layout.DiagramsDir+"/"+name+layout.TextSuffix], err = diagram.NewYAML(name, name, s.Dataset)
	}
	return s, err
}
