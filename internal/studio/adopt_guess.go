package studio

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

var (
	notAlphanumeric = lazy.Regexp(`[^a-z0-9]+`)
	cardField       = lazy.Regexp(`[gs]etCardValue\(\s*["'](\w+?)(?:___\d*)?["']`)
)

// slug keeps the words of a name, without accents, joined by _.
func slug(name string) string {
	return strings.Trim(notAlphanumeric().ReplaceAllString(spelling.Fold(name), "_"), "_")
}

// folderNumber is the id in a folder that Studio named "510 - Purchase order", or 0.
func folderNumber(dir string) int {
	number, _, _ := strings.Cut(dir, " - ")
	id, _ := strconv.Atoi(number) // any other name has none
	return id
}

// likelyMain is the form's page: the recorded one, the only one with a <form>, or the one named like its folder.
func (a *artifact) likelyMain() string {
	if main := a.mainFile(); main != "" {
		return main
	}
	pages := slices.DeleteFunc(slices.Clone(a.files), func(p part) bool {
		return !isHTML(p.name) || !bytes.Contains(bytes.ToLower(p.data), []byte("<form"))
	})
	if len(pages) > 1 {
		pages = slices.DeleteFunc(pages, func(p part) bool {
			return slug(strings.TrimSuffix(p.name, path.Ext(p.name))) != slug(folderTitle(a.form.dir))
		})
	}
	if len(pages) != 1 {
		return ""
	}
	return pages[0].name
}

// likelyForm finds among the loaded artifacts the form of a process, and says how. It is nil if that is not clear.
func (p *Project) likelyForm(a *artifact, all []*artifact) (_ *artifact, reason string) {
	details, definition := a.process, a.process.anyDefinition()
	named, id := cmp.Or(p.manifest.Processes[a.ID].Form, details.form, details.creationForm), definition.FormID
	if d := details.drawing; named == "" && d != nil && d.process != nil {
		named, id = cmp.Or(p.formIn(d), d.process.Form), cmp.Or(d.process.FormID(), id)
	}
	if named == "" && id == 0 {
		return nil, ""
	}
	fields := a.fieldsUsed()
	for _, test := range []struct {
		reason string
		holds  func(*artifact) bool
	}{
		{"its own files name it", func(f *artifact) bool { return f.ID == named || f.form.dir == named }},
		{"the folder has the form's number", func(f *artifact) bool { return id != 0 && folderNumber(f.form.dir) == id }},
		{"Studio published it under that number", func(f *artifact) bool { return id != 0 && f.form.hadID(id) && f.hasMostOf(fields) }},
		{"they have the same name", func(f *artifact) bool {
			return slices.Contains([]string{slug(a.ID), slug(details.files.Stem), slug(definition.Description), slug(named)}, slug(folderTitle(f.form.dir))) && f.hasMostOf(fields)
		}},
		{"only that form has the fields that it uses", func(f *artifact) bool { return len(fields) > 0 && f.hasMostOf(fields) }},
		{"they are the project's only form and process", func(*artifact) bool { return len(ofKind(Process, all)) == 1 && len(ofKind(Form, all)) == 1 }},
	} {
		if found := slices.DeleteFunc(ofKind(Form, all), func(f *artifact) bool { return !test.holds(f) }); len(found) == 1 {
			return found[0], test.reason
		}
		if p.manifest.Processes[a.ID].Form != "" {
			break
		}
	}
	return nil, ""
}

// fieldsUsed lists, in lower case, the fields that a process's scripts and diagram name.
func (a *artifact) fieldsUsed() (fields []string) {
	definition := a.process.anyDefinition()
	var code []string
	for _, script := range a.scripts {
		code = append(code, string(script.data))
	}
	for _, c := range definition.Conditions {
		code = append(code, c.Expression)
		for _, rule := range c.Rules {
			fields = append(fields, strings.ToLower(rule.Field))
		}
	}
	for _, match := range cardField().FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
		fields = append(fields, strings.ToLower(match[1]))
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// hasMostOf reports whether a form's page names at least four in five of the fields.
func (a *artifact) hasMostOf(fields []string) bool {
	page, _ := findPart(a.files, a.likelyMain())
	text, found := bytes.ToLower(page.data), 0
	for _, field := range fields {
		if bytes.Contains(text, []byte(`"`+field+`"`)) || bytes.Contains(text, []byte(`'`+field+`'`)) {
			found++
		}
	}
	return found*5 >= len(fields)*4
}
