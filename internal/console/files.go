package console

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/op"
)

var folderName = lazy.Regexp(`^[A-Za-z0-9-]{1,64}$`)

// folder returns a private sandbox, which exists once a file is written to it.
// It stands between the browser and a call, so that no call touches the user's own files.
func (c *Console) folder(name string) (*sandbox.Dir, error) {
	if !folderName().MatchString(name) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%q cannot name a folder of uploads", name)
	}
	return sandbox.New(filepath.Join(c.scratch, name), "")
}

func (c *Console) upload(w http.ResponseWriter, r *http.Request) {
	dir, err := c.folder(r.URL.Query().Get("folder"))
	if err == nil {
		err = dir.Write(r.URL.Query().Get("name"), func(file io.Writer) error {
			_, err := io.Copy(file, r.Body)
			return err
		})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply(w, true)
}

// discard removes uploads that no call needs any more.
func (c *Console) discard(w http.ResponseWriter, _ *http.Request, m message) {
	dir, err := c.folder(m.Folder)
	reply(w, err == nil && os.RemoveAll(dir.Root()) == nil)
}

// downloads are the files that a call wrote.
type downloads struct {
	root  string
	paths []string
}

// inBrowserFolder runs req in the folder of its uploads, or in an empty one.
func (c *Console) inBrowserFolder(req *op.Request, uploads string, run func() error) (made downloads, err error) {
	if req.Files, err = c.folder(cmp.Or(uploads, rand.Text())); err != nil {
		return made, err
	}
	made.root = req.Files.Root()
	before := filesUnder(made.root)
	err = run()
	made.paths = slices.DeleteFunc(filesUnder(made.root), func(name string) bool { _, old := slices.BinarySearch(before, name); return old })
	return made, err
}

func filesUnder(root string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error { // most calls make no folder
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".fluig") {
			paths = append(paths, name)
		}
		return nil
	})
	slices.Sort(paths)
	return paths
}

// name is what the browser saves them as. Several files go in one ZIP.
func (d downloads) name() string {
	switch len(d.paths) {
	case 0:
		return ""
	case 1:
		return path.Base(d.paths[0])
	}
	first, _, _ := strings.Cut(d.paths[0], "/")
	return first + ".zip"
}

func (d downloads) remove() {
	if len(d.paths) > 0 {
		_ = os.RemoveAll(d.root) // Close tries again
	}
}

func (d downloads) write(w io.Writer) error {
	if len(d.paths) == 1 {
		return d.copy(w, d.paths[0])
	}
	archive := zip.NewWriter(w)
	for _, name := range d.paths {
		entry, err := archive.Create(name)
		if err == nil {
			err = d.copy(entry, name)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (d downloads) copy(w io.Writer, name string) error {
	file, err := os.DirFS(d.root).Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

// download sends a call's result in a format, or its files if the page names none.
func (c *Console) download(w http.ResponseWriter, r *http.Request, m message) {
	k := c.finished(r, m.ID)
	w.Header().Set("Content-Type", "application/octet-stream")
	switch {
	case k == nil:
	case m.Format == "" && k.files.name() != "":
		if k.files.write(w) != nil {
			panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
		}
	case k.result != nil && slices.Contains(k.result.formats(), m.Format):
		var file bytes.Buffer
		if err := k.result.export(&file, m.Format); err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		_, _ = file.WriteTo(w) // the browser sees a broken answer
	default:
		http.Error(w, "the console does not have this file; run the operation again", http.StatusNotFound)
	}
}
