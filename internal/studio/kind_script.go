package studio

import (
	"context"
	"path"
	"strconv"

	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// scriptKind is the common part of the kinds that are one script, in a file named after its id.
type scriptKind struct {
	defaults
	kind Kind
	dir  string
}

func (k scriptKind) name() Kind        { return k.kind }
func (k scriptKind) folders() []string { return []string{k.dir} }

func (k scriptKind) fileName(_ *artifact, id string, _ bool) string { return k.dir + "/" + id + ".js" }

func (k scriptKind) indexWith(p *Project, files []string, settings map[string]layout.ScriptSettings) {
	for _, file := range layout.Scripts(files) {
		p.artifacts = append(p.artifacts, &artifact{
			Ref:  Ref{k.kind, file.Name},
			name: settings[file.Name].Name, description: settings[file.Name].Description, inactive: settings[file.Name].Disabled,
			scripts: []part{{name: file.Name, path: file.Path}},
			paths:   []string{file.Path},
		})
	}
}

func (k scriptKind) settings(a *artifact) map[string]string {
	settings := k.defaults.settings(a)
	settings["disabled"] = strconv.FormatBool(a.inactive)
	return settings
}

func (k scriptKind) listed(id, code string) *artifact {
	return &artifact{Ref: Ref{k.kind, id}, scripts: []part{{name: id, data: []byte(code)}}}
}

func (scriptKind) plan(_ context.Context, p *Plan, step *Step) ([]*Step, error) {
	if !step.pair.needsWrite() {
		return nil, nil
	}
	if target := step.pair.target; target != nil && target.draft {
		p.obstruct("%s has a draft, which a save would discard; publish or discard it in the control panel", step.Ref)
	}
	return []*Step{step}, nil
}

// place cannot make an invalid file name valid, because that name is the id.
func (k scriptKind) place(u *puller, remote *artifact) *artifact {
	name := k.fileName(remote, remote.ID, true)
	for _, selected := range u.selection {
		if layout.Within(selected, k.dir) && path.Base(selected) == remote.ID+".js" {
			name = selected
		}
	}
	a := &artifact{Ref: remote.Ref, paths: []string{name}, scripts: []part{{name: remote.ID, path: name}}}
	if !usableName(remote.ID+".js") || !u.claim(name) {
		a.ID, a.paths = "", []string{k.dir + "/" + ged.SafeName(remote.ID+".js")}
	}
	return a
}

func (scriptKind) pull(u *puller, pl place) error {
	return u.consider(u.scriptOffer(pl.local.scripts[0].path, pl.remote.scripts[0].data))
}

func (u *puller) pullScriptSettings(pl place, all map[string]layout.ScriptSettings) {
	remote, settings := pl.remote, all[pl.remote.ID]
	if settings.Name != "" || remote.name != remote.ID {
		settings.Name = u.setting(remote.Ref, "name", settings.Name, remote.name)
	}
	if settings.Description != "" || remote.description != remote.ID { // the id is the default
		settings.Description = u.setting(remote.Ref, "description", settings.Description, remote.description)
	}
	// A disabled = true that was never deployed is a local change, and stays.
	if key := settingKey(remote.Ref, "disabled"); remote.inactive || u.force || u.baseline.files[key].Server == "true" {
		settings.Disabled = remote.inactive
		u.baseline.files[key] = agreed{strconv.FormatBool(remote.inactive), strconv.FormatBool(remote.inactive)}
	}
	if all[remote.ID] = settings; settings == (layout.ScriptSettings{}) {
		delete(all, remote.ID)
	}
}
