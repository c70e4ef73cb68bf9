package mirror

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/go-fluig/go-fluig/ged"
)

// content identifies what a local file holds. Its zero value is no file.
type content struct {
	Sum      string `json:"sha256,omitempty"`
	Size     int64  `json:"size,omitempty"`
	Modified int64  `json:"modified,omitempty"` // nanoseconds
}

// inspect reads a local file, unless its size and time are those of known.
func (r *run) inspect(filePath string, known content) (content, error) {
	file, err := r.Files.Open(r.local(filePath))
	if errors.Is(err, fs.ErrNotExist) {
		return content{}, nil
	}
	if err != nil {
		return content{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return content{}, err
	}
	found := content{known.Sum, info.Size(), info.ModTime().UnixNano()}
	if found != known || known.Sum == "" {
		found.Sum, _, err = copySum(io.Discard, file)
	}
	return found, err
}

func copySum(w io.Writer, r io.Reader) (sum string, size int64, err error) {
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(w, hash), r)
	return hex.EncodeToString(hash.Sum(nil)), size, err
}

func fetch(ctx context.Context, doc remote, w io.Writer) (sum string, size int64, err error) {
	body, err := doc.open(ctx)
	if err != nil {
		return "", 0, err
	}
	defer body.Close()
	return copySum(w, body)
}

// backUp stores what fill writes in the state folder, and returns that file's name.
func (r *run) backUp(filePath string, fill func(io.Writer) error) (string, error) {
	dir := filepath.Join(r.StateDir, "mirror", "overwritten")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, time.Now().Format("20060102-150405")+"-*-"+ged.SafeName(path.Base(filePath)))
	if err != nil {
		return "", err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
