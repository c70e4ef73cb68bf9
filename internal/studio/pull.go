package studio

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// PullOptions adjusts [Project.Pull].
type PullOptions struct {
	Force  bool // overwrite local changes, after copying them aside
	DryRun bool
	// Processes is the form in which to write processes from now on: "yaml" or "xml". If empty, each keeps its own.
	Processes string
}

// FileStatus is what a pull does with a file.
type FileStatus string

// The statuses of a pulled file.
const (
	Created     FileStatus = "created"
	Updated     FileStatus = "updated"     // only the server's had changed
	Deleted     FileStatus = "deleted"     // the server dropped it from a form or process, and it had not changed here
	Kept        FileStatus = "kept"        // only the local one has changed
	Overwritten FileStatus = "overwritten" // a local change was lost to Force
	conflicting FileStatus = "conflict"
)

// PulledFile is a file that was not already as the server has it.
type PulledFile struct {
	Path   string     `json:"path"`
	Status FileStatus `json:"status"`
}

// Pulled is the result of [Project.Pull].
type Pulled struct {
	DryRun    bool         `json:"dryRun,omitempty"`
	Files     []PulledFile `json:"files"`
	Unchanged int          `json:"unchanged"`
	// Backup is the folder that holds the previous content of every file replaced or deleted.
	Backup   string   `json:"backup,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// puller decides everything first, so that a failed read or a conflict writes nothing.
type puller struct {
	*Project
	force     bool
	processes string
	server    *Server
	baseline  *baseline

	result    Pulled
	writes    []fileWrite
	conflicts []string
	unnamed   []string          // what has no usable file name
	lost      []string          // form files that the server cannot give
	claimed   map[string]bool   // paths, in lower case
	formIDs   map[string]string // the folder of each form that has no dataset name
}

type fileWrite struct {
	path           string
	data, previous []byte
	status         FileStatus
}

// Pull brings the server's artifacts to disk, each where the project already has it.
// With [fluig.ErrPartial] it also returns what was done.
func (p *Project) Pull(ctx context.Context, server *Server, opts PullOptions) (*Pulled, error) {
	if i := slices.IndexFunc(p.strays, Finding.isError); i >= 0 {
		return nil, &CheckError{Report: p.report(p.strays[i:i+1], 0)}
	}
	if !slices.Contains([]string{"", layout.SourceYAML, layout.SourceXML}, opts.Processes) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "processes can be pulled as yaml or xml, not as %q", opts.Processes)
	}
	known, err := p.baseline(server)
	if err != nil {
		return nil, err
	}
	server.client.Conceal(p.values.secrets()...)
	u := &puller{Project: p, force: opts.Force, processes: opts.Processes, server: server, baseline: known, formIDs: map[string]string{}}
	u.result = Pulled{DryRun: opts.DryRun, Files: []PulledFile{}}
	if err := u.decide(ctx); err != nil {
		return nil, err
	}
	if len(u.conflicts) > 0 {
		return nil, fluig.Errorf(fluig.ErrConflict, "nothing was pulled, because it would overwrite local changes to %s", listSome(u.conflicts)).
			WithHint("see them with %s; then deploy them, pull other paths, or pull with %s", hint.Command("diff").InGo("Project.Diff"), hint.Arg("force").InGo("PullOptions.Force"))
	}
	if !opts.DryRun {
		if err := u.write(); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(u.result.Files, func(a, b PulledFile) int { return cmp.Compare(a.Path, b.Path) })
	if len(u.unnamed) > 0 {
		return &u.result, fluig.Errorf(fluig.ErrPartial, "these were not pulled, because their names are not valid or unique file names: %s", listSome(u.unnamed))
	}
	return &u.result, lostError(u.lost)
}

func (u *puller) decide(ctx context.Context) error {
	selected := kindsWhere(func(k kind) bool { return u.selection.Includes(k.folders()...) && (!k.optIn() || u.wantsWidgets()) })
	listed, err := u.server.list(ctx, selected, u.artifacts, true)
	if err != nil {
		return err
	}
	known := len(listed.artifacts)
	places, err := u.read(ctx, listed)
	if err == nil && len(listed.artifacts) > known { // a process has revealed a form
		places, err = u.read(ctx, listed)
	}
	if err != nil {
		return err
	}
	for _, name := range u.selection {
		if len(u.unnamed) == 0 && !slices.ContainsFunc(places, func(pl place) bool { return pl.isSelected(layout.Selection{name}) }) {
			return fluig.Errorf(fluig.ErrNotFound, "%s has nothing that belongs in %s", u.server.env, u.pathOf(name))
		}
	}
	for _, place := range places {
		if err := u.pullArtifact(place); err != nil {
			return err
		}
	}
	return u.pullManifest()
}

// read places the selected artifacts and gets their contents.
func (u *puller) read(ctx context.Context, listed *inventory) ([]place, error) {
	u.claimed, u.unnamed = map[string]bool{}, nil
	places, err := u.places(listed)
	if err != nil {
		return nil, err
	}
	remote := make([]*artifact, len(places))
	for i, place := range places {
		remote[i] = place.remote
	}
	if err := u.server.fill(ctx, listed, remote); err != nil {
		return nil, err
	}
	return places, u.server.findFolders(ctx, remote)
}

// offer is a file as the server has it.
type offer struct {
	path string
	data []byte
	// meaning decodes the local file so that it can be compared with data, and reports whether they are equal.
	meaning func(local []byte) (content []byte, same bool)
	// stored turns data into the file's bytes, given the file it replaces. Nil leaves it as it is.
	stored func(local []byte) ([]byte, error)
}

func (u *puller) consider(o offer) error {
	if u.ignores(o.path) {
		return nil
	}
	local, err := u.readFile(o.path, maxFileSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	status, hash := Created, contentHash(o.data)
	if err == nil {
		if err := u.checkValues(o.path, local); err != nil {
			return err
		}
		content, same := o.meaning(local)
		now := agreed{contentHash(content), hash}
		if same {
			u.baseline.files[o.path] = now
			u.result.Unchanged++
			return nil
		}
		status = u.baseline.decide(o.path, now, u.force)
	}
	if !u.accept(o.path, status) {
		return nil
	}
	if o.stored != nil {
		if o.data, err = o.stored(local); err != nil {
			return err
		}
	}
	u.baseline.files[o.path] = agreed{hash, hash}
	u.writes = append(u.writes, fileWrite{o.path, o.data, local, status})
	return nil
}

// accept notes a decision and reports whether the server's side is taken.
func (u *puller) accept(name string, status FileStatus) bool {
	if name = path.Join(u.root, name); status == conflicting {
		u.conflicts = append(u.conflicts, name)
		return false
	}
	u.result.Files = append(u.result.Files, PulledFile{name, status})
	return status != Kept
}

func (u *puller) pullManifest() error {
	text, err := u.manifest.Marshal()
	if err != nil || bytes.Equal(text, u.manifestAsRead) && u.hasManifest {
		return err
	}
	write := fileWrite{path: layout.ManifestFile, data: text, status: Created}
	if u.hasManifest {
		write.status = Updated
		if write.previous, err = u.readFile(layout.ManifestFile, maxScriptSize); err != nil {
			return err
		}
	}
	u.accept(write.path, write.status)
	u.writes = append(u.writes, write)
	return nil
}

func (u *puller) write() error {
	backup := filepath.Join(u.baseline.dir, "replaced", time.Now().UTC().Format("20060102-150405.000"))
	group := parallel.NewGroup()
	group.SetLimit(maxInFlight)
	for _, w := range u.writes {
		if w.status != Created {
			u.result.Backup = backup
		}
		group.Go(func() error {
			if w.status != Created {
				if err := state.WriteFile(filepath.Join(backup, filepath.FromSlash(w.path)), w.previous); err != nil {
					return err
				}
			}
			if w.status == Deleted {
				return u.files.Remove(path.Join(u.root, w.path))
			}
			return u.files.WriteFile(path.Join(u.root, w.path), w.data)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return u.baseline.save()
}
