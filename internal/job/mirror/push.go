package mirror

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/ged"
)

// push is a run towards the server.
type push struct {
	*run
	documents *ged.Service
	replacing sync.Mutex // a replacement holds its content in memory
}

// pair is a local file or folder, and its document. That has id 0 if there is none yet.
type pair struct {
	entry
	isDir    bool
	parentID int // 0 under a folder that a dry run did not make
}

// Push copies the files under the local folder to a GED folder.
// The report may come with an error; it is nil if nothing was started.
func (m Mirror) Push(ctx context.Context, folderID int) (*Report, error) {
	return m.do(ctx, gedSource(folderID), func(ctx context.Context, r *run) error {
		p := &push{run: r, documents: ged.New(m.Client).ForManyFolders()}
		top := entry{".", folder(p.documents, folderID)}
		pairs, err := p.pairUp(ctx, top, false)
		if err != nil {
			return err
		}
		for folders := []entry{top}; len(folders) > 0 && ctx.Err() == nil; {
			folders, pairs = p.pushLevel(ctx, folders, pairs)
		}
		return nil
	})
}

// pushLevel sends the files among pairs, which are in parents. It returns the folders among them, and what those hold.
func (p *push) pushLevel(ctx context.Context, parents []entry, pairs []pair) (folders []entry, below []pair) {
	files := slices.DeleteFunc(slices.Clone(pairs), func(f pair) bool { return f.isDir })
	p.transfer(ctx, len(files), func(i int) (Item, error) { return p.pushFile(ctx, files[i]) })
	p.each(ctx, len(parents), func(i int) { p.learnMarks(ctx, parents[i]) })

	dirs := slices.DeleteFunc(pairs, func(f pair) bool { return !f.isDir })
	folders, contents := make([]entry, len(dirs)), make([][]pair, len(dirs))
	p.each(ctx, len(dirs), func(i int) {
		var err error
		if folders[i], err = p.ensureFolder(ctx, dirs[i]); err == nil {
			contents[i], err = p.pairUp(ctx, folders[i], dirs[i].id == 0)
		}
		if err != nil {
			p.settle(Item{Path: dirs[i].path + "/", DocumentID: dirs[i].id}, err)
		}
	})
	return folders, slices.Concat(contents...)
}

func (p *push) ensureFolder(ctx context.Context, dir pair) (entry, error) {
	if dir.id == 0 && !p.DryRun {
		doc, err := p.documents.Mkdir(ctx, dir.parentID, path.Base(dir.path))
		if err != nil {
			return entry{}, err
		}
		dir.remote = document(p.documents, doc)
		p.settle(Item{Path: dir.path + "/", Status: Created, DocumentID: doc.ID}, nil)
	} else if dir.id == 0 {
		p.settle(Item{Path: dir.path + "/", Status: Created}, nil)
	}
	return dir.entry, p.remember(dir.entry, content{})
}

func (p *push) remember(e entry, held content) error {
	if p.DryRun {
		return nil
	}
	return p.ledger.put(e.path, e.remote, held)
}

// pairUp matches what a local folder holds with the documents of its counterpart.
func (p *push) pairUp(ctx context.Context, dir entry, isNew bool) (pairs []pair, err error) {
	locals, err := p.Files.ReadDir(p.local(dir.path))
	var docs []remote
	if err == nil && !isNew {
		docs, err = dir.list(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, local := range locals {
		filePath := path.Join(dir.path, local.Name())
		if reason := whyNotSent(local); reason != "" {
			p.settle(Item{Path: filePath, Status: Skipped, Note: reason}, nil)
		} else {
			pairs = append(pairs, pair{entry{path: filePath}, local.IsDir(), dir.id})
		}
	}
	free := slices.DeleteFunc(p.place(dir.path, docs, false), func(e entry) bool { return !e.copied() })
	free = match(pairs, free, path.Base, func(e entry) string { return path.Base(e.path) })
	// What is left may differ only in letter case, or in a character that a pull would have replaced.
	foldedBase := func(filePath string) string { return folded(path.Base(filePath)) }
	free = match(pairs, free, foldedBase, func(e entry) string { return folded(e.localName()) })
	match(pairs, free, foldedBase, func(e entry) string { return folded(e.name) })
	return pairs, nil
}

// match gives each pair without a document the first of its kind that has its key, and returns the rest.
func match(pairs []pair, docs []entry, localKey func(path string) string, docKey func(entry) string) []entry {
	type key struct {
		name  string
		isDir bool
	}
	waiting, used := map[key][]entry{}, map[int]bool{}
	for _, doc := range docs {
		k := key{docKey(doc), doc.list != nil}
		waiting[k] = append(waiting[k], doc)
	}
	for i, local := range pairs {
		if k := (key{localKey(local.path), local.isDir}); local.id == 0 && len(waiting[k]) > 0 {
			pairs[i].remote, waiting[k] = waiting[k][0].remote, waiting[k][1:]
			used[pairs[i].id] = true
		}
	}
	return slices.DeleteFunc(docs, func(doc entry) bool { return used[doc.id] })
}

// whyNotSent keeps back what nobody means to publish, such as .env and Office's lock files.
func whyNotSent(local fs.DirEntry) string {
	switch name := strings.ToLower(local.Name()); {
	case strings.HasPrefix(name, "."), strings.HasPrefix(name, "~$"), name == "thumbs.db", name == "desktop.ini":
		return "hidden"
	case !local.IsDir() && !local.Type().IsRegular():
		return "a link or a device"
	}
	return ""
}

// learnMarks completes the records of files just sent, whose mark only a listing gives.
// Without it the next run compares their content, so a failure here loses nothing.
func (p *push) learnMarks(ctx context.Context, dir entry) {
	pending := map[int]record{}
	for _, rec := range p.ledger.in(dir.path) {
		if strings.HasPrefix(rec.Mark, sentMark) {
			pending[rec.ID] = rec
		}
	}
	if len(pending) == 0 || dir.list == nil {
		return
	}
	docs, _ := dir.list(ctx)
	for _, doc := range docs {
		if rec := pending[doc.id]; rec.Mark == markOfSent(doc.doc) {
			_ = p.remember(entry{rec.Path, doc}, rec.content)
		}
	}
}
