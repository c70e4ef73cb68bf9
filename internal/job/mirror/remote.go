package mirror

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
)

// remote is something on the server: a file, a folder, or neither.
type remote struct {
	id   int // unique in its folder
	name string
	mark string // changes when its content does
	doc  ged.Document

	open func(context.Context) (io.ReadCloser, error) // of a file
	list func(context.Context) ([]remote, error)      // of a folder
	// implied marks a folder that is named by its id, and is made only for its files.
	implied bool
}

func (d remote) copied() bool { return d.open != nil || d.list != nil }

// document marks a file by size and date too, as Fluig can update one and keep its version.
func document(documents *ged.Service, doc ged.Document) remote {
	found := remote{id: doc.ID, name: doc.Name, doc: doc}
	switch doc.Kind {
	case ged.KindFile:
		found.mark = fmt.Sprint(doc.Version, doc.Size, doc.Modified.UnixMilli())
		found.open = func(ctx context.Context) (io.ReadCloser, error) { return documents.Open(ctx, doc) }
	case ged.KindFolder:
		found.list = func(ctx context.Context) ([]remote, error) {
			docs, err := fluig.Collect(documents.List(ctx, doc.ID))
			children := make([]remote, len(docs))
			for i, child := range docs {
				children[i] = document(documents, child)
			}
			return children, err
		}
	default:
	}
	return found
}

func folder(documents *ged.Service, id int) remote {
	return document(documents, ged.Document{ID: id, Kind: ged.KindFolder})
}

// request is a folder of the latest version of each attached file.
func request(service *bpm.Service, id int) remote {
	return remote{id: id, name: strconv.Itoa(id), implied: true, list: func(ctx context.Context) ([]remote, error) {
		attachments, err := service.Attachments(ctx, id)
		latest := map[int]remote{}
		for _, a := range attachments {
			if a.RequestID = id; a.MainForm || a.Version < latest[a.Sequence].doc.Version {
				continue
			}
			latest[a.Sequence] = remote{
				id: a.Sequence, name: cmp.Or(a.Name, a.Description), mark: fmt.Sprint(a.DocumentID, a.Version),
				doc:  ged.Document{ID: a.DocumentID, Version: a.Version},
				open: func(ctx context.Context) (io.ReadCloser, error) { return service.OpenAttachment(ctx, a) },
			}
		}
		return slices.Collect(maps.Values(latest)), err
	}}
}

// localName is the name for a new local copy. A document's own name often lacks the extension.
func (d remote) localName() string {
	if d.doc.Kind == ged.KindFile {
		return d.doc.LocalName()
	}
	return d.name
}

// entry is a remote with its place below the local folder.
type entry struct {
	path string
	remote
}

// folded is the same for names that some file system takes for one.
func folded(name string) string { return strings.ToLower(ged.SafeName(name)) }

// place gives each of a folder's documents a path of its own: the one that it had
// before, or else a free one. With reserve, the paths of documents that have
// since gone or been renamed are not free, as the local files are their last copies.
func (r *run) place(dir string, docs []remote, reserve bool) []entry {
	slices.SortFunc(docs, func(a, b remote) int { return cmp.Compare(a.id, b.id) })
	byID := map[int]remote{}
	for _, doc := range docs {
		byID[doc.id] = doc
	}
	before, taken := map[int]string{}, map[string]bool{}
	for _, rec := range r.ledger.in(dir) {
		doc, listed := byID[rec.ID]
		current := listed && folded(doc.name) == folded(rec.Name) && r.fits(rec.Path, doc)
		if current {
			before[rec.ID] = rec.Path
		}
		if current || reserve {
			taken[folded(path.Base(rec.Path))] = true
		}
	}
	entries := make([]entry, len(docs))
	for i, doc := range docs {
		if entries[i] = (entry{before[doc.id], doc}); entries[i].path == "" {
			isTaken := func(name string) bool { return taken[strings.ToLower(name)] }
			name := ged.DistinctName(doc.name, doc.id, isTaken)
			if !r.fits(path.Join(dir, name), doc) {
				name = ged.DistinctName(doc.localName(), doc.id, isTaken)
			}
			entries[i].path, taken[strings.ToLower(name)] = path.Join(dir, name), doc.copied()
		}
	}
	return entries
}

// fits reports whether a local path can hold doc. It must have the extension of the stored file,
// unless a copy is already there under the document's bare name, as older releases saved it.
func (r *run) fits(filePath string, doc remote) bool {
	wanted, extension := doc.localName(), path.Ext(filePath)
	if folded(wanted) == folded(doc.name) || strings.EqualFold(extension, path.Ext(wanted)) {
		return true
	}
	if !strings.EqualFold(extension, path.Ext(ged.SafeName(doc.name))) { // the document now holds another type of file
		return false
	}
	info, err := r.Files.Stat(r.local(filePath))
	return err == nil && !info.IsDir()
}
