package sandbox

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-fluig/go-fluig/fluig"
)

// MaxFileSize is the largest file that is read into memory, in bytes.
const MaxFileSize = 256 << 20

// Open opens a regular file for reading. A missing one matches [fs.ErrNotExist].
func (d *Dir) Open(path string) (*os.File, error) {
	return within(d, path, func(root *os.Root, rel string) (*os.File, error) {
		// Opening a named pipe would block.
		if info, err := root.Stat(rel); err == nil && !info.Mode().IsRegular() {
			return nil, fluig.Errorf(fluig.ErrInvalid, "%s is not a regular file", path)
		}
		file, err := root.Open(rel)
		if err != nil {
			return nil, err
		}
		links, err := linkCount(file)
		if err == nil && links > 1 {
			err = fluig.Errorf(ErrOutside, "%s is a hard link, so it may be a file outside the sandbox", path).WithHint("use a copy of it")
		}
		if err != nil {
			_ = file.Close()
			return nil, err
		}
		return file, nil
	})
}

// ReadFile returns a file of at most [MaxFileSize] bytes.
func (d *Dir) ReadFile(path string) ([]byte, error) {
	file, err := d.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, fileError(path, err)
	}
	if info.Size() > MaxFileSize {
		return nil, tooLarge(path)
	}
	// With room for all of it, a large file is not copied as the buffer grows.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err = data.ReadFrom(io.LimitReader(file, MaxFileSize+1)); data.Len() > MaxFileSize {
		return nil, tooLarge(path)
	}
	return data.Bytes(), fileError(path, err)
}

// ReadAll returns at most [MaxFileSize] bytes of r, which errors call name.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return nil, tooLarge(name)
	}
	return data, fileError(name, err)
}

func tooLarge(name string) error {
	return fluig.Errorf(fluig.ErrInvalid, "%s is over the limit of %d MiB", name, MaxFileSize>>20).WithHint("split it")
}

// Stat describes a file or folder. A missing one matches [fs.ErrNotExist].
func (d *Dir) Stat(path string) (fs.FileInfo, error) {
	return within(d, path, (*os.Root).Stat)
}

// ReadDir lists a folder by name.
func (d *Dir) ReadDir(path string) ([]fs.DirEntry, error) {
	return within(d, path, func(root *os.Root, rel string) ([]fs.DirEntry, error) {
		return fs.ReadDir(root.FS(), filepath.ToSlash(rel))
	})
}
