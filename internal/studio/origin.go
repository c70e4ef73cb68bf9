package studio

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/studio/history"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// origin says whether the project ever had some content that is on a server.
type origin int

const (
	originOurs origin = iota
	originUnknown
	originForeign
)

// past is what a project has held: what this working copy remembers, and the git history of HEAD.
type past struct {
	project  *Project
	baseline *baseline
	// These are read when they are first needed.
	history   *history.History
	manifests []*layout.Manifest // the present one, then the earlier ones
}

func (h *past) git(ctx context.Context) *history.History {
	if h.history == nil {
		h.history = history.Read(ctx, h.project.files.Abs(h.project.root))
		folders := layout.Selection(kindFolders())
		if h.history.Gap == "" && !slices.ContainsFunc(h.history.Versions, func(v history.Version) bool { return folders.Includes(v.Path) }) {
			h.history.Gap = "the project's files are not in git"
		}
	}
	return h.history
}

func (h *past) everyManifest(ctx context.Context) (_ []*layout.Manifest, err error) {
	if h.manifests == nil {
		h.manifests = []*layout.Manifest{h.project.manifest}
		_, err = h.git(ctx).Find(ctx, func(name string) bool { return name == layout.ManifestFile }, func(_ string, data []byte) bool {
			if manifest, err := layout.ParseManifest(string(withoutBOM(data))); err == nil {
				h.manifests = append(h.manifests, manifest)
			}
			return false
		})
	}
	return h.manifests, err
}

// verdict is the origin of content after a search of the history.
func (h *past) verdict(ctx context.Context, found, remembers bool) origin {
	switch {
	case found:
		return originOurs
	case remembers || h.git(ctx).Gap == "":
		return originForeign
	}
	return originUnknown
}

// namedAs chooses the paths with one of the base names, so that a file may have moved.
func namedAs(files ...string) func(string) bool {
	return func(name string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return strings.EqualFold(path.Base(name), norm.NFC.String(path.Base(file))) })
	}
}

// ofPart finds the origin of the script or file that a detail would replace or remove.
func (h *past) ofPart(ctx context.Context, pair *pair, d Detail) (origin, error) {
	agreed, inBaseline := h.baseline.files[d.Item]
	if h.baseline.memory.has(pair.target.Ref, d) || agreed.Server == contentHash(d.before) {
		return originOurs, nil
	}
	manifests, err := h.everyManifest(ctx)
	if err != nil {
		return 0, err
	}
	var earlier []*values
	for _, manifest := range manifests {
		earlier = append(earlier, newValues(manifest, h.project.opts.Env, h.project.opts.Getenv))
	}
	isSame := func(version []byte) bool {
		same := func(server []byte) bool { return storedHash(d.Area, server) == storedHash(d.Area, version) }
		return same(d.before) || slices.ContainsFunc(earlier, func(v *values) bool {
			return v.hasMarkers(version) && (same(v.withMarkers(unixText(d.before), version)) ||
				storedHash(d.Area, v.rendered(d.Item, version)) == storedHash(d.Area, d.before))
		})
	}
	inLFS := fmt.Appendf(nil, "\noid sha256:%x\n", sha256.Sum256(d.before))
	found, err := h.git(ctx).Find(ctx, namedAs(d.Item), func(name string, version []byte) bool {
		if d.Area == areaFile {
			return isSame(withoutServerLine(d.name, version)) || bytes.Contains(version, inLFS)
		}
		// The file may have been converted since, so each encoding that was ever set for it counts.
		encodings := []string{"", h.project.opts.Encoding}
		for _, manifest := range manifests {
			encodings = append(encodings, manifest.EncodingOf(name))
		}
		slices.Sort(encodings)
		return slices.ContainsFunc(slices.Compact(encodings), func(encoding string) bool {
			text, err := textfile.Decode(name, version, encoding)
			return err == nil && isSame([]byte(text))
		})
	})
	if !found && err == nil && pair.source.process != nil {
		found, err = h.findDefinition(ctx, pair.source, func(version *processxml.Definition) bool {
			event, exists := version.Event(d.name)
			return exists && isSame([]byte(event.Code))
		})
	}
	return h.verdict(ctx, found, inBaseline || h.baseline.memory.of(pair.target.Ref) != nil), err
}

// ofDefinition finds the origin of the states, links and other settings of a process on the target.
func (h *past) ofDefinition(ctx context.Context, pair *pair) (origin, error) {
	isSame := func(version *processxml.Definition) bool {
		return !slices.ContainsFunc(definitionDetails(pair.target.process.definition, version), Detail.isDefinition)
	}
	texts, err := h.baseline.memory.definitionsOf(pair.target.Ref)
	if err != nil {
		return 0, err
	}
	for _, text := range slices.Backward(texts) {
		if version, err := processxml.Parse([]byte(text)); err == nil && isSame(version) {
			return originOurs, nil
		}
	}
	found, err := h.findDefinition(ctx, pair.source, isSame)
	return h.verdict(ctx, found, len(texts) > 0), err
}

func (h *past) findDefinition(ctx context.Context, a *artifact, match func(*processxml.Definition) bool) (bool, error) {
	d := a.process
	return h.git(ctx).Find(ctx, namedAs(d.definitionPath(), d.sourcePath(layout.SourceDiagram), d.sourcePath(layout.SourceYAML)), func(name string, data []byte) bool {
		version, err := definitionIn(name, data)
		return err == nil && match(version)
	})
}
