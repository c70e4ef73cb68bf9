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
		u.warn("%s has a draft in %s; what is published was pulled", remote.Ref, u.server.env)
	}
	return remote.kind().pull(u, pl)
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
