package ged

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
)

// FS returns a folder as a read-only file system of its files and subfolders.
//
// Names are those of [SafeName]. When several documents share one, ignoring
// letter case, the oldest keeps it and the others take their [DistinctName].
// Each folder is listed once, so a new FS is needed to see later changes. Files
// stream and cannot seek. Sys returns the [Document]. ctx bounds every request.
func FS(ctx context.Context, client *fluig.Client, folderID int) fs.FS {
	return &folderFS{ctx: ctx, service: New(client), top: folderID, listings: map[int][]fileInfo{}}
}

type folderFS struct {
	ctx     context.Context
	service *Service
	top     int

	mu       sync.Mutex
	listings map[int][]fileInfo // sorted by name
}

func (f *folderFS) Open(name string) (fs.File, error) {
	info, err := f.find(name)
	if err == nil && !info.IsDir() {
		return &file{fs: f, info: info}, nil
	}
	var entries []fileInfo
	if err == nil {
		entries, err = f.list(info.doc.ID)
	}
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return &directory{info: info, unread: entries}, nil
}

func pathError(op, name string, err error) error {
	switch fluig.CodeOf(err) {
	case fluig.ErrNotFound:
		err = fs.ErrNotExist
	case fluig.ErrForbidden:
		err = fs.ErrPermission
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

func (f *folderFS) find(name string) (fileInfo, error) {
	info := fileInfo{".", Document{ID: f.top, Kind: KindFolder}}
	if !fs.ValidPath(name) {
		return info, fs.ErrInvalid
	}
	if name == "." {
		return info, nil
	}
	for element := range strings.SplitSeq(name, "/") {
		if !info.IsDir() {
			return info, fs.ErrNotExist
		}
		entries, err := f.list(info.doc.ID)
		if err != nil {
			return info, err
		}
		i, found := slices.BinarySearchFunc(entries, element, func(e fileInfo, name string) int { return cmp.Compare(e.name, name) })
		if !found {
			return info, fs.ErrNotExist
		}
		info = entries[i]
	}
	return info, nil
}

func (f *folderFS) list(folderID int) ([]fileInfo, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if entries, listed := f.listings[folderID]; listed {
		return entries, nil
	}
	docs, err := fluig.Collect(f.service.List(f.ctx, folderID))
	if err != nil {
		return nil, err
	}
	f.listings[folderID] = nameEntries(docs)
	return f.listings[folderID], nil
}

func nameEntries(docs []Document) []fileInfo {
	slices.SortFunc(docs, func(a, b Document) int { return cmp.Compare(a.ID, b.ID) })
	var entries []fileInfo
	taken := map[string]bool{}
	for _, doc := range docs {
		if doc.Kind != KindFile && doc.Kind != KindFolder {
			continue
		}
		name := DistinctName(doc.Name, doc.ID, func(name string) bool { return taken[strings.ToLower(name)] })
		taken[strings.ToLower(name)] = true
		entries = append(entries, fileInfo{name, doc})
	}
	slices.SortFunc(entries, func(a, b fileInfo) int { return cmp.Compare(a.name, b.name) })
	return entries
}

type fileInfo struct {
	name string
	doc  Document
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.doc.Size }
func (i fileInfo) ModTime() time.Time { return i.doc.Modified.Time }
func (i fileInfo) IsDir() bool        { return i.doc.Kind == KindFolder }
func (i fileInfo) Sys() any           { return i.doc }

func (i fileInfo) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

// file starts its download on the first read, so that Stat costs no transfer.
type file struct {
	fs      *folderFS
	info    fileInfo
	content *Content
	closed  bool
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }

func (f *file) Read(p []byte) (int, error) {
	if f.closed {
		return 0, pathError("read", f.info.name, fs.ErrClosed)
	}
	if f.content == nil {
		content, err := f.fs.service.Open(f.fs.ctx, f.info.doc)
		if err != nil {
			return 0, pathError("read", f.info.name, err)
		}
		f.content = content
	}
	return f.content.Read(p)
}

func (f *file) Close() error {
	if f.closed = true; f.content == nil {
		return nil
	}
	return f.content.Close()
}

type directory struct {
	info   fileInfo
	unread []fileInfo
}

func (d *directory) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *directory) Close() error               { return nil }

func (d *directory) Read([]byte) (int, error) {
	return 0, pathError("read", d.info.name, errors.New("is a directory"))
}

func (d *directory) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.unread) {
		n = len(d.unread)
	}
	entries := make([]fs.DirEntry, n)
	for i, info := range d.unread[:n] {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	d.unread = d.unread[n:]
	return entries, nil
}
