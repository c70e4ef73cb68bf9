package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-fluig/go-fluig/fluig"
)

// CheckWrite refuses a path that [Dir.Write] would refuse.
func (d *Dir) CheckWrite(path string) error {
	if err := d.Check(path); err != nil {
		return err
	}
	info, err := os.Lstat(d.Abs(path))
	switch {
	case os.IsPathSeparator(path[len(path)-1]), d.Abs(path) == d.root, err == nil && info.IsDir():
		return fluig.Errorf(fluig.ErrInvalid, "%s is a folder", path).WithHint("add a file name")
	case err == nil && !info.Mode().IsRegular():
		return fluig.Errorf(ErrOutside, "%s is a link or a device, not a regular file", path).WithHint("choose another name")
	case err == nil && isHeld(d.Abs(path)):
		return fluig.Errorf(fluig.ErrInvalid, "%s is open in another program, so it cannot be replaced", path).WithHint("close it there, in Excel for example, and run this again")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return fileError(path, err)
}

// WriteFile is [Dir.Write] for content in memory.
func (d *Dir) WriteFile(path string, content []byte) error {
	return d.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// MkdirAll creates a folder and its parents.
func (d *Dir) MkdirAll(path string) error {
	if err := d.Check(path); err != nil {
		return err
	}
	if err := os.MkdirAll(d.root, 0o777); err != nil {
		return fileError(d.root, err)
	}
	_, err := within(d, path, func(root *os.Root, rel string) (struct{}, error) { return struct{}{}, root.MkdirAll(rel, 0o777) })
	return err
}

// Remove deletes a regular file.
func (d *Dir) Remove(path string) error {
	if err := d.CheckWrite(path); err != nil {
		return err
	}
	_, err := within(d, path, func(root *os.Root, rel string) (struct{}, error) { return struct{}{}, root.Remove(rel) })
	return err
}

// RemoveLeftovers removes from a folder the partial files of writes whose process was killed.
// A write into it that is still under way then fails, and changes nothing.
func (d *Dir) RemoveLeftovers(dir string) {
	_, _ = within(d, dir, func(root *os.Root, rel string) (none struct{}, err error) {
		entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(rel))
		for _, entry := range entries {
			if partial, _ := filepath.Match(".fluig-??????????.tmp", entry.Name()); partial {
				_ = root.Remove(filepath.Join(rel, entry.Name()))
			}
		}
		return none, err
	})
}
