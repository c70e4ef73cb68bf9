package studio

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

func (u *puller) warn(format string, args ...any) {
	u.result.Warnings = append(u.result.Warnings, fmt.Sprintf(format, args...))
}

func (u *puller) pullArtifact(pl place) error {
	remote := pl.remote
	switch {
	case pl.isNew && remote.Kind == Process && len(remote.process.released) == 0: // a later deploy would release it
		u.warn("%s is left out: it was never released", remote.Ref)
		return nil
	case remote.draft:
		u.warn("%s has a draft in %s; what is published was pulled", remote.Ref, u.server.env)
	}
	switch remote.Kind {
	case Form:
		return u.pullForm(pl)
	case Process:
		return u.pullProcess(pl)
	case Dataset:
		u.pullScriptSettings(pl, u.manifest.Datasets)
	case Mechanism:
		u.pullScriptSettings(pl, u.manifest.Mechanisms)
	}
	return u.consider(u.scriptOffer(pl.local.scripts[0].path, remote.scripts[0].data))
}

func (u *puller) scriptOffer(name string, code []byte) offer {
	return offer{
		path: name, data: code,
		meaning: func(local []byte) ([]byte, bool) {
			text, err := textfile.Decode(name, local, u.opts.Encoding)
			if err != nil {
				return local, false
			}
			return []byte(text), processxml.SameScript(string(code), text)
		},
		stored: func(local []byte) ([]byte, error) {
			if bytes.Contains(local, []byte("\r\n")) {
				code = bytes.ReplaceAll(unixText(code), []byte("\n"), []byte("\r\n"))
			}
			return encodeText(name, code, u.opts.Encoding)
		},
	}
}

// encodeText writes a script as the project's others are read.
func encodeText(name string, code []byte, encodingName string) ([]byte, error) {
	encoding, err := htmlindex.Get(cmp.Or(encodingName, "utf-8"))
	if err == nil {
		code, err = encoding.NewEncoder().Bytes(code)
	}
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s cannot be written as %s: %w", name, encodingName, err).WithHint("save the project's scripts as UTF-8")
	}
	return code, nil
}

func fileOffer(name string, data []byte) offer {
	return offer{path: name, data: data, meaning: func(local []byte) ([]byte, bool) { return local, sameFile(local, data) }}
}

// setting returns the value that fluig.toml should hold, under the rule that files follow.
func (u *puller) setting(ref Ref, name, local, remote string) string {
	key := settingKey(ref, name)
	if local != "" && processxml.SameScript(remote, local) {
		remote = local
	}
	if local != "" && local != remote && !u.accept(key, u.baseline.decide(key, agreed{local, remote}, u.force)) {
		return local
	}
	if remote != "" {
		u.baseline.files[key] = agreed{remote, remote}
	}
	return remote
}

func (u *puller) pullScriptSettings(pl place, all map[string]layout.ScriptSettings) {
	remote, settings := pl.remote, all[pl.remote.ID]
	if settings.Name != "" || remote.name != remote.ID {
		settings.Name = u.setting(remote.Ref, "name", settings.Name, remote.name)
	}
	if settings.Description != "" || remote.description != remote.ID { // the id is the default
		settings.Description = u.setting(remote.Ref, "description", settings.Description, remote.description)
	}
	settings.Disabled = remote.inactive
	if all[remote.ID] = settings; settings == (layout.ScriptSettings{}) {
		delete(all, remote.ID)
	}
}

// pullParts offers each of the server's parts where the project has it, or else at prefix+name+suffix.
func (u *puller) pullParts(pl place, local, remote []part, prefix, suffix string, offerAt func(string, []byte) offer) error {
	for _, p := range remote {
		existing, found := findPart(local, p.name)
		name := cmp.Or(existing.path, prefix+p.name+suffix)
		if !found && (!usableName(p.name+suffix) || !u.claim(name)) {
			u.unnamed = append(u.unnamed, fmt.Sprintf("%q of %s", p.name, pl.remote.Ref))
			continue
		}
		if !found && suffix != "" && isBlank(p) {
			continue
		}
		if err := u.consider(offerAt(name, p.data)); err != nil {
			return err
		}
	}
	for _, p := range local {
		if _, onServer := findPart(remote, p.name); !onServer {
			u.dropIfUntouched(offerAt(p.path, nil))
		}
	}
	return nil
}

// dropIfUntouched deletes a file that the server once had too. Any other is new work, and stays.
func (u *puller) dropIfUntouched(o offer) {
	local, err := u.readFile(o.path, maxFileSize)
	if content, _ := o.meaning(local); err == nil && u.baseline.files[o.path].Local == contentHash(content) {
		u.accept(o.path, Deleted)
		u.writes = append(u.writes, fileWrite{path: o.path, previous: local, status: Deleted})
		delete(u.baseline.files, o.path)
	}
}

func (u *puller) pullForm(pl place) error {
	local, remote := pl.local, pl.remote
	if (pl.isNew || local.form.fromMetadata) && len(local.files) > 0 && !sharePage(local, remote) {
		return fluig.Errorf(fluig.ErrConflict, "%s seems to be %s in %s, but has none of its pages", path.Join(u.root, local.paths[0]), remote.Ref, u.server.env).
			WithHint("rename the folder, or %s", identifyHint(local))
	}
	settings := u.manifest.Forms[local.form.dir]
	settings.Dataset, settings.Folder = remote.form.dataset, cmp.Or(settings.Folder, remote.form.folder)
	settings.Title = u.setting(remote.Ref, "title", settings.Title, remote.name)
	settings.Descriptor = u.setting(remote.Ref, "descriptor", settings.Descriptor, remote.form.descriptor)
	if usableName(remote.form.main) {
		settings.Main = u.setting(remote.Ref, "main", settings.Main, remote.form.main)
	}
	settings.Env = maps.Clone(settings.Env)
	settings.Place(u.server.env, layout.FormPlace{ID: remote.form.id, Parent: remote.form.parent})
	u.manifest.Forms[local.form.dir] = settings
	if remote.form.dataset == "" {
		u.formIDs[remote.ID] = local.form.dir
	}
	if err := u.pullParts(pl, local.files, remote.files, local.paths[0]+"/", "", fileOffer); err != nil {
		return err
	}
	return u.pullParts(pl, local.scripts, remote.scripts, local.paths[0]+"/events/", ".js", u.scriptOffer)
}

func (u *puller) pullProcess(pl place) error {
	local, remote := pl.local.process, pl.remote.process
	settings := u.manifest.Processes[pl.remote.ID]
	form := cmp.Or(u.formIDs[remote.form], remote.form)
	rebound := settings.Form != "" && settings.Form != form
	settings.Form = u.setting(pl.remote.Ref, "form", settings.Form, form)
	if local.files.Stem != pl.remote.ID && local.diagram == nil {
		settings.Files = local.files.Stem
	}
	u.manifest.Processes[pl.remote.ID] = settings

	prefix := layout.ScriptsDir + "/" + local.files.Stem + "."
	if scripts := local.files.Scripts; len(scripts) > 0 {
		prefix = scripts[0].Path[:len(scripts[0].Path)-len(scripts[0].Name+".js")]
	}
	if err := u.pullParts(pl, pl.local.scripts, pl.remote.scripts, prefix, ".js", u.scriptOffer); err != nil {
		return err
	}
	if differences := shapeDifferences(local.diagram, remote.definition); differences != "" {
		u.warn("%s differs from the process in %s (%s); only Studio can redraw it", path.Join(u.root, local.files.Diagram), u.server.env, differences)
	}
	return u.pullDefinition(local, remote.definition, rebound && settings.Form == form)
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
