package sandbox

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// Write creates or replaces a file with what fill writes, and creates its folders.
// The file appears only if fill succeeds. A new one follows the umask, and an old one keeps its mode.
func (d *Dir) Write(path string, fill func(io.Writer) error) error {
	return d.WriteAll([]string{path}, func(_ int, w io.Writer) error { return fill(w) })
}

// WritePrivate is [Dir.Write] for a file that, if it is new, only its owner may read.
func (d *Dir) WritePrivate(path string, fill func(io.Writer) error) error {
	return d.writeAll([]string{path}, 0o600, func(_ int, w io.Writer) error { return fill(w) })
}

// WriteAll is [Dir.Write] for files that belong together: all are replaced, or none is.
// They are filled in order, and the first one appears last.
func (d *Dir) WriteAll(paths []string, fill func(i int, w io.Writer) error) error {
	return d.writeAll(paths, 0o666, fill)
}

// replacement is one file on its way in. All its names but path start from the root.
type replacement struct {
	path, target string
	staged       string // the new content
	aside        string // the old content, once it has been moved there
	done         bool
}

func (d *Dir) writeAll(paths []string, mode fs.FileMode, fill func(int, io.Writer) error) error {
	files := make([]*replacement, len(paths))
	for i, path := range paths {
		if err := d.CheckWrite(path); err != nil {
			return err
		}
		if err := d.MkdirAll(filepath.Dir(d.Abs(path))); err != nil {
			return err
		}
		target, err := d.local(path)
		if err != nil {
			return err
		}
		files[i] = &replacement{path: path, target: target, staged: beside(target, ".tmp")}
	}
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return fileError(d.root, err)
	}
	defer root.Close()
	defer func() { // also after a panic
		for _, f := range files {
			if !f.done {
				_ = root.Remove(f.staged)
			}
		}
	}()
	for i, f := range files {
		if err := f.stage(root, mode, func(w io.Writer) error { return fill(i, w) }); err != nil {
			return fileError(f.path, err)
		}
	}
	return d.commit(root, files)
}

func beside(name, extension string) string {
	return filepath.Join(filepath.Dir(name), ".fluig-"+rand.Text()[:10]+extension)
}

func (f *replacement) stage(root *os.Root, mode fs.FileMode, fill func(io.Writer) error) error {
	old, statErr := root.Stat(f.target)
	if statErr == nil {
		mode = 0o600
	}
	file, err := root.OpenFile(f.staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer file.Close() // a second Close does no harm
	if statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err := fill(file); err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// commit keeps each old file until the last new one is in. Renaming also defeats hard links.
func (d *Dir) commit(root *os.Root, files []*replacement) error {
	for i, f := range slices.Backward(files) {
		err := d.CheckWrite(f.path) // filling may have taken long
		if err == nil {
			err = fileError(f.path, f.swap(root, i > 0))
		}
		if err != nil {
			return restore(root, files, err)
		}
	}
	for _, f := range files {
		if f.aside != "" {
			_ = root.Remove(f.aside)
		}
	}
	return nil
}

func (f *replacement) swap(root *os.Root, keepOld bool) error {
	if keepOld {
		aside := beside(f.target, ".old")
		if err := root.Rename(f.target, aside); err == nil {
			f.aside = aside
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	err := root.Rename(f.staged, f.target)
	f.done = err == nil
	return err
}

// restore puts the old files back, and returns cause unless that fails too.
func restore(root *os.Root, files []*replacement, cause error) error {
	var failures error
	for _, f := range files {
		if f.aside != "" {
			failures = errors.Join(failures, root.Rename(f.aside, f.target))
		} else if f.done {
			failures = errors.Join(failures, root.Remove(f.target))
		}
	}
	if failures != nil {
		return fluig.Errorf(fluig.ErrPartial, "%v; and not every old file could be put back: %w", cause, failures) //nolint:errorlint // the code must be this one
	}
	return cause
}
