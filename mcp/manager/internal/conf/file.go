package conf

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-fluig/go-fluig/internal/base/state"
)

// maxSize is the largest file that is read.
const maxSize = 64 << 20

// ErrChanged means that another program wrote the file after it was read.
var ErrChanged = errors.New("changed by another program in the meantime")

// File is a document as it was read, with edits that are not yet saved.
type File struct {
	Path    string // as it was named, maybe through a link
	Format  Format
	Before  []byte
	After   []byte
	Existed bool
	Gone    bool // Save deletes the file

	root   Table
	target string
	mode   fs.FileMode
}

// Open reads and parses a file. A missing file is an empty document.
func Open(path string, format Format) (*File, error) {
	f := &File{Path: path, Format: format, target: path, mode: 0o600}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		f.root = Table{}
		return f, nil
	}
	var err error
	if f.target, err = filepath.EvalSymlinks(path); err != nil {
		return nil, fmt.Errorf("%s cannot be followed to a file; repair or remove the link: %w", path, err)
	}
	if f.Before, f.mode, err = read(f.target); err != nil {
		return nil, err
	}
	if f.root, err = format.Decode(f.Before); err != nil {
		return nil, fmt.Errorf("%s does not parse and was left alone: %w", path, err)
	}
	f.After, f.Existed = f.Before, true
	return f, nil
}

func read(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil, 0, fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxSize>>20)
	}
	data, err := os.ReadFile(path)
	return data, info.Mode().Perm(), err
}

// Root returns the document with its edits. Callers must not modify it.
func (f *File) Root() Table { return f.root }

// Set makes path hold value, or removes it when value is nil.
func (f *File) Set(path []string, value any) error {
	if Equal(Get(f.root, path...), value) {
		return nil
	}
	data, err := f.Format.Set(f.After, path, value)
	if err != nil {
		return fmt.Errorf("%s was left alone: %w", f.Path, err)
	}
	return f.adopt(data)
}

// Prune removes the empty tables of path below its first keep keys. With a
// negative keep, a file that is left with nothing is deleted too.
func (f *File) Prune(path []string, keep int) error {
	if err := f.adopt(f.Format.Prune(f.After, path, keep)); err != nil {
		return err
	}
	_, notALink := os.Readlink(f.Path)
	f.Gone = keep < 0 && notALink != nil && len(bytes.Trim(f.After, jsonSpace+"{}")) == 0
	return nil
}

func (f *File) adopt(data []byte) error {
	root, err := f.Format.Decode(data)
	if err != nil {
		return fmt.Errorf("%s was left alone: %w", f.Path, err)
	}
	f.After, f.root, f.Gone = data, root, false
	return nil
}

// Changed reports whether Save has anything to do.
func (f *File) Changed() bool {
	if f.Gone {
		return f.Existed
	}
	return !bytes.Equal(f.Before, f.After)
}

// Save replaces the file in one step, unless it changed since Open.
func (f *File) Save() error {
	if f.mode&0o200 == 0 {
		return fmt.Errorf("%s is read-only; make it writable, or change it where it is generated", f.Path)
	}
	return f.swap(content{f.Before, f.Existed}, content{f.After, !f.Gone})
}

// Revert undoes Save, unless the file changed since.
func (f *File) Revert() error {
	return f.swap(content{f.After, !f.Gone}, content{f.Before, f.Existed})
}

type content struct {
	data   []byte
	exists bool
}

func (f *File) expect(want content) error {
	data, _, err := read(f.target)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return err
	}
	if missing == want.exists || want.exists && !bytes.Equal(data, want.data) {
		return fmt.Errorf("%s was %w", f.Path, ErrChanged)
	}
	return nil
}

func (f *File) swap(from, to content) error {
	commit := func() error { return os.Remove(f.target) }
	if to.exists {
		if err := os.MkdirAll(filepath.Dir(f.target), 0o755); err != nil {
			return err
		}
		staged, err := state.Stage(f.target, to.data, f.mode)
		if err != nil {
			return err
		}
		defer func() { _ = os.Remove(staged) }()
		commit = func() error { return os.Rename(staged, f.target) }
	}
	if err := f.expect(from); err != nil {
		return err
	}
	if err := commit(); err != nil {
		return err
	}
	return f.expect(to)
}
