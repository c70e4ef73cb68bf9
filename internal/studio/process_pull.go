package studio

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// pullDrawing writes a process as YAML or as a diagram, if that is its source or is to become it.
// It reports whether it did; if not, the process is pulled as XML.
func (u *puller) pullDrawing(pl place, form, wanted string) (bool, error) {
	id, local := pl.remote.ID, pl.local.process
	source := u.sourceOf(pl.local)
	wanted = cmp.Or(wanted, source)
	settings := u.manifest.Processes[id]
	if wanted != layout.SourceYAML && wanted != layout.SourceDiagram {
		if source != "" && source != wanted {
			settings.Source = wanted
			u.manifest.Processes[id] = settings
		}
		return false, nil
	}
	name := local.sourcePath(wanted)
	o, err := u.drawingOffer(pl, name, form)
	switch {
	case err != nil && wanted == source:
		return false, fluig.Errorf(fluig.ErrInvalid, "%s in %s cannot be written to %s: %w", pl.remote.Ref, u.server.env, u.pathOf(name), err).
			WithHint("to pull it as XML, write %s", sourceSetting(id, layout.SourceXML))
	case err != nil:
		u.warn("%s is not pulled as YAML: %v", pl.remote.Ref, err)
		settings.Form = cmp.Or(settings.Form, form)
		u.manifest.Processes[id] = settings
		return u.pullDrawing(pl, form, source)
	}
	if wanted != source {
		if left := slices.DeleteFunc([]string{local.files.Diagram, local.files.Definition, local.files.Picture}, func(name string) bool { return name == "" }); len(left) > 0 {
			u.warn("%s is now built from %s; these files are no longer used, and may hold work that was never deployed: %s", pl.remote.Ref, u.pathOf(name), listSome(left))
		}
		settings.Source = wanted
	}
	u.manifest.Processes[id] = settings
	writes := len(u.writes)
	if err := u.consider(o); err != nil {
		return false, err
	}
	if len(u.writes) > writes && wanted == layout.SourceDiagram {
		u.warn("%s was written from the process in %s; Studio's fonts and label positions in it are lost", u.pathOf(name), u.server.env)
	}
	return true, nil
}

func (u *puller) drawingOffer(pl place, name, form string) (offer, error) {
	export, old := pl.remote.process.definition, u.readDrawing(name).process
	process, err := diagram.FromDefinition(export)
	if err != nil {
		return offer{}, err
	}
	stem, format := diagram.FormatOf(name)
	process.Stem, process.Scripts = stem, nil
	sameForm := func(local *diagram.Process) bool {
		return format != diagram.YAML || u.formOf(pl.local, &drawing{file: name, process: local}) == form
	}
	switch {
	case old != nil && sameForm(old):
		process.Form = old.Form
	case form != "" && format == diagram.YAML:
		process.Form = form
	}
	if old != nil && format == diagram.YAML {
		process.KeepKeys(old)
	}
	data, err := process.Encode(format)
	return offer{
		path: name, data: data,
		meaning: func(file []byte) ([]byte, bool) {
			if old == nil {
				return file, false
			}
			built, err := old.Definition()
			// A script that the server dropped would come back from the YAML.
			dropped := slices.ContainsFunc(old.Scripts, func(script processxml.Event) bool {
				event, _ := export.Event(script.ID)
				return event.Code == "" && script.Code != ""
			})
			return file, err == nil && !dropped && sameForm(old) && len(definitionDetails(export, built)) == 0
		},
		stored: func(file []byte) ([]byte, error) {
			if bytes.Contains(file, []byte("\r\n")) {
				return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")), nil
			}
			return data, nil
		},
	}, err
}
