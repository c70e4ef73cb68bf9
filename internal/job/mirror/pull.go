package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/ged"
)

// foldersAtOnce is how many folders are listed before their files are fetched.
const foldersAtOnce = 64

func gedSource(folderID int) string { return fmt.Sprint("ged ", folderID) }

// Pull copies the files under a GED folder to the local one.
// The report may come with an error; it is nil if nothing was started.
func (m Mirror) Pull(ctx context.Context, folderID int) (*Report, error) {
	return m.do(ctx, gedSource(folderID), func(ctx context.Context, r *run) error {
		docs, err := folder(ged.New(m.Client), folderID).list(ctx)
		if err == nil {
			err = m.Files.MkdirAll(m.Dir)
		}
		if err == nil {
			m.Files.RemoveLeftovers(m.Dir)
			r.pullFolders(ctx, r.pullEntries(ctx, r.place(".", docs, true)))
		}
		return err
	})
}

// PullAttachments copies the files of requests, each to a folder named by its number.
func (m Mirror) PullAttachments(ctx context.Context, requests iter.Seq2[bpm.Request, error]) (*Report, error) {
	return m.do(ctx, "attachments", func(ctx context.Context, r *run) error {
		service, seen := bpm.New(m.Client), map[int]bool{}
		var folders []entry
		for found, err := range requests {
			if err != nil || ctx.Err() != nil {
				return err
			}
			if files := request(service, found.ID); !seen[found.ID] {
				folders, seen[found.ID] = append(folders, entry{files.name, files}), true
			}
			if len(folders) == foldersAtOnce {
				r.pullFolders(ctx, folders)
				folders = nil
			}
		}
		r.pullFolders(ctx, folders)
		return nil
	})
}

func (r *run) pullFolders(ctx context.Context, queue []entry) {
	visited := map[int]bool{}
	for len(queue) > 0 && ctx.Err() == nil {
		batch := queue[:min(len(queue), foldersAtOnce)]
		queue = queue[len(batch):]
		batch = slices.DeleteFunc(slices.Clone(batch), func(dir entry) (again bool) {
			again, visited[dir.id] = visited[dir.id], true
			return again
		})
		listings := make([][]entry, len(batch))
		r.each(ctx, len(batch), func(i int) {
			var err error
			if listings[i], err = r.enter(ctx, batch[i]); err != nil {
				r.settle(Item{Path: batch[i].path + "/", DocumentID: batch[i].doc.ID}, err)
			}
		})
		queue = append(queue, r.pullEntries(ctx, slices.Concat(listings...))...)
	}
}

func (r *run) enter(ctx context.Context, dir entry) ([]entry, error) {
	docs, err := dir.list(ctx)
	if err == nil && !dir.implied {
		if err = r.Files.MkdirAll(r.local(dir.path)); err == nil {
			err = r.ledger.put(dir.path, dir.remote, content{})
		}
	}
	if err != nil {
		return nil, err
	}
	r.Files.RemoveLeftovers(r.local(dir.path))
	return r.place(dir.path, docs, true), nil
}

// pullEntries fetches the files among entries, and returns the folders.
func (r *run) pullEntries(ctx context.Context, entries []entry) (folders []entry) {
	var files []entry
	for _, e := range entries {
		switch {
		case e.open != nil:
			files = append(files, e)
		case e.list != nil:
			folders = append(folders, e)
		default:
			r.settle(Item{Path: e.path, Status: Skipped, DocumentID: e.doc.ID, Note: "not a file: its kind is " + string(e.doc.Kind)}, nil)
		}
	}
	r.transfer(ctx, len(files), func(i int) (Item, error) { return r.pullFile(ctx, files[i]) })
	return folders
}

var errLeaveFile = errors.New("the local file stays")

func (r *run) pullFile(ctx context.Context, e entry) (Item, error) {
	item, last := Item{Path: e.path, DocumentID: e.doc.ID}, r.ledger.get(e.path, e.id)
	here, err := r.inspect(e.path, last.content)
	if err != nil {
		return item, err
	}
	theirs := last.Sum
	if e.mark == last.Mark && here.Sum != "" {
		item.Status, item.Note = r.judge(theirs, here.Sum, last.Sum)
	}
	if item.Status == "" || item.Status == Updated {
		err = r.Files.Write(r.local(e.path), func(w io.Writer) (err error) {
			if theirs, item.Bytes, err = fetch(ctx, e.remote, w); err != nil {
				return err
			}
			// Read in full and only now, since an edit can keep a file's size and time, or come during the download.
			if here, err = r.inspect(e.path, content{}); err != nil {
				return err
			}
			return r.makeWay(&item, theirs, here.Sum, last.Sum)
		})
	}
	switch {
	case err != nil && !errors.Is(err, errLeaveFile):
		return item, err
	case item.Status == Conflict:
		return item, nil
	case item.Status == Kept:
		return item, r.ledger.put(e.path, e.remote, last.content)
	case item.Status != Unchanged:
		info, err := r.Files.Stat(r.local(e.path))
		if err != nil {
			return item, err
		}
		here = content{theirs, item.Bytes, info.ModTime().UnixNano()}
	}
	return item, r.ledger.put(e.path, e.remote, here)
}

// makeWay returns nil if the download may take the local file's place.
func (r *run) makeWay(item *Item, theirs, ours, last string) (err error) {
	switch item.Status, item.Note = r.judge(theirs, ours, last); {
	case item.Status != Created && item.Status != Updated:
		item.Bytes = 0
		return errLeaveFile
	case item.Status == Created || ours == last:
		return nil
	}
	item.Backup, err = r.backUp(item.Path, func(w io.Writer) error {
		file, err := r.Files.Open(r.local(item.Path))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	})
	return err
}

// judge compares the sums of a file at the source, at the destination, and when they last agreed.
func (r *run) judge(source, destination, last string) (status Status, note string) {
	switch {
	case destination == "":
		return Created, ""
	case destination == source:
		return Unchanged, ""
	case destination == last || r.Overwrite:
		return Updated, ""
	case source == last:
		return Kept, "edited at the destination"
	case last == "":
		return Conflict, "both sides have it, with different content"
	}
	return Conflict, "edited on both sides"
}
