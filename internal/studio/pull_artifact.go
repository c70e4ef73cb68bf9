package studio

import (
	"bytes"
	"cmp"
	"fmt"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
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
		u.warn("%s has a draft in %s; the pull took the published version", remote.Ref, u.server.env)
	}
	u.baseline.memory.note(remote.Ref, remote)
	u.lost = append(u.lost, lostFiles(u.server.env, []*artifact{remote})...)
	return remote.kind().pull(u, pl)
}

func (u *puller) scriptOffer(name string, code []byte) offer {
	return offer{
		path: name, data: code,
		meaning: func(local []byte) ([]byte, bool) {
			text, err := textfile.Decode(name, local, u.encodingOf(name))
			if err != nil {
				return local, false
			}
			filled := u.values.rendered(name, []byte(text))
			return filled, processxml.SameScript(string(code), string(filled))
		},
		stored: func(local []byte) ([]byte, error) {
			template, _ := textfile.Decode(name, local, u.encodingOf(name)) // a file that cannot be read has no markers
			code := u.keepMarkers(name, code, []byte(template))
			if bytes.Contains(local, []byte("\r\n")) {
				code = bytes.ReplaceAll(unixText(code), []byte("\n"), []byte("\r\n"))
			}
			return encodeText(name, code, u.encodingOf(name))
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

func (u *puller) formFileOffer(name string, data []byte) offer {
	return offer{
		path: name, data: data,
		meaning: func(local []byte) ([]byte, bool) {
			filled := u.values.rendered(name, local)
			return filled, sameFile(filled, data)
		},
		stored: func(local []byte) ([]byte, error) { return u.keepMarkers(name, data, local), nil },
	}
}

// checkValues refuses a file whose markers cannot be replaced, because it could not be compared.
func (u *puller) checkValues(name string, local []byte) error {
	for _, declared := range u.values.namesIn(local) {
		if _, err := u.values.value(declared); err != nil {
			return fluig.Errorf(fluig.ErrInvalid, "%s: %w", u.pathOf(name), err)
		}
	}
	return nil
}

// keepMarkers returns the server's text with the markers of the file that it replaces.
func (u *puller) keepMarkers(name string, data, template []byte) []byte {
	marked := u.values.withMarkers(data, template)
	for _, declared := range u.values.namesIn(template) {
		if bytes.Count(marked, []byte(marker(declared))) < bytes.Count(template, []byte(marker(declared))) {
			u.warn("%s lost a marker %s, because %s no longer has its value there; look at the file before you deploy it to another server",
				u.pathOf(name), marker(declared), u.server.env)
		}
	}
	return marked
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

// pullParts offers each of the server's parts where the project has it, or else at pathOf its name.
func (u *puller) pullParts(pl place, local, remote []part, pathOf func(name string) string, scripts bool) error {
	offerAt, suffix := u.formFileOffer, ""
	if scripts {
		offerAt, suffix = u.scriptOffer, ".js"
	}
	for _, p := range remote {
		existing, found := findPart(local, p.name)
		name := cmp.Or(existing.path, pathOf(p.name))
		if !found && (!usableName(p.name+suffix) || !u.claim(name)) {
			u.unnamed = append(u.unnamed, fmt.Sprintf("%q of %s", p.name, pl.remote.Ref))
			continue
		}
		if p.lost || !found && scripts && isBlank(p) {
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

// dropIfUntouched deletes a file that the server removed and that has no local change. Any other file is new work, and stays.
func (u *puller) dropIfUntouched(o offer) {
	local, err := u.readFile(o.path, maxFileSize)
	if content, _ := o.meaning(local); err == nil && u.baseline.files[o.path].Local == contentHash(content) {
		u.accept(o.path, Deleted)
		u.writes = append(u.writes, fileWrite{path: o.path, previous: local, status: Deleted})
		delete(u.baseline.files, o.path)
	}
}
