package studio

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// stamp is enough of a file to see that it was saved.
type stamp struct {
	size     int64
	modified int64
}

// Watcher finds the files of a project that were saved. It polls, which works on every
// system and on network drives, and with editors that save by renaming.
type Watcher struct {
	project *Project
	seen    map[string]stamp
	pending map[string]bool

	withTests bool
}

// Watch notes the project's files as they are now.
func (p *Project) Watch() (*Watcher, error) {
	if err := p.checkSelection(); err != nil {
		return nil, err
	}
	w := &Watcher{project: p, pending: map[string]bool{}}
	var err error
	w.seen, err = w.stamps()
	return w, err
}

// Next waits for saves and returns their paths, once a tick has passed without another.
// Saving fluig.toml stands for saving everything watched. Deleted files are not reported.
func (w *Watcher) Next(ctx context.Context, ticks <-chan time.Time) ([]string, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticks:
		}
		now, err := w.stamps()
		if err != nil {
			return nil, err
		}
		quiet := true
		for name, current := range now {
			if w.seen[name] != current {
				w.pending[name], quiet = true, false
			}
		}
		maps.DeleteFunc(w.pending, func(name string, _ bool) bool { _, exists := now[name]; return !exists })
		if w.seen = now; quiet && len(w.pending) > 0 {
			if saved, err := w.take(); saved != nil || err != nil {
				return saved, err
			}
		}
	}
}

// take returns the saved files that belong to an artifact. It returns nil if there is none.
func (w *Watcher) take() ([]string, error) {
	defer clear(w.pending)
	if w.withTests || w.pending[layout.ManifestFile] {
		return append([]string{}, w.project.opts.Paths...), nil
	}
	now, err := Open(w.project.files, w.project.opts)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(w.pending)) {
		if slices.ContainsFunc(now.artifacts, func(a *artifact) bool { return a.holds(name) }) {
			names = append(names, path.Join(now.root, name))
		}
	}
	return names, nil
}

func (a *artifact) holds(name string) bool {
	return slices.Contains(a.paths, name) || slices.ContainsFunc(slices.Concat(a.scripts, a.files), func(p part) bool { return p.path == name })
}

func (w *Watcher) stamps() (map[string]stamp, error) {
	p := w.project
	folders := kindFolders()
	if w.withTests {
		folders = append(folders, TestsDir)
	}
	names, err := layout.FilesUnder(p.files, p.root, folders...)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !p.selection.Includes(name) })
	stamps := map[string]stamp{}
	for _, name := range append(names, layout.ManifestFile) {
		if info, err := p.files.Stat(path.Join(p.root, name)); err == nil { // it may be in the middle of a rename
			stamps[name] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return stamps, nil
}
