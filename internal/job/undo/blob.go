package undo

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const (
	maxInline   = servertext.SmallFile // a larger file is not written into the entry's JSON
	shelfSuffix = ".files"
)

// blob is the content of a file in a state. A small one is in the JSON, as base64.
// A large one is named there by its SHA-256, and is on the entry's [shelf].
type blob struct {
	inline []byte
	Sum    string `json:"sha256"`
	Size   int64  `json:"bytes"`
}

type blobReference blob

func (b blob) MarshalJSON() ([]byte, error) {
	if b.Sum == "" {
		return json.Marshal(b.inline)
	}
	return json.Marshal(blobReference(b))
}

func (b *blob) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		err := json.Unmarshal(data, &b.inline)
		b.Size = int64(len(b.inline))
		return err
	}
	if err := json.Unmarshal(data, (*blobReference)(b)); err != nil {
		return err
	}
	if len(b.Sum) != 2*sha256.Size || strings.Trim(b.Sum, "0123456789abcdef") != "" { // it becomes a file name
		return fmt.Errorf("%q is not a SHA-256", b.Sum)
	}
	return nil
}

// IsZero leaves an empty content out of the JSON.
func (b blob) IsZero() bool { return b.Size == 0 }

// isLost marks a form's file that the server could not give.
func (b blob) isLost() bool { return b.Sum == "" && b.inline == nil }

func (b blob) equal(other blob) bool {
	return b.Sum == other.Sum && bytes.Equal(b.inline, other.inline)
}

// shelf holds the large files of one entry. Backups are in a folder beside the entry. Of what the
// server holds now, it keeps only the texts that a person could read in a diff, and those in memory.
// An entry of format 1 has no shelf, and all its content is inline.
type shelf struct {
	dir   string
	texts sync.Map // by sum
}

// put reads content to its end. Only a backup is written to disk.
func (s *shelf) put(content io.Reader, isBackup bool) (blob, error) {
	if s == nil {
		data, err := io.ReadAll(content)
		return blob{inline: data, Size: int64(len(data))}, err
	}
	head, err := io.ReadAll(io.LimitReader(content, servertext.MaxDiffSize+1))
	if err != nil || len(head) <= maxInline {
		return blob{inline: head, Size: int64(len(head))}, err
	}
	content = io.MultiReader(bytes.NewReader(head), content)
	if isBackup {
		return s.store(content)
	}
	b, err := copyBlob(io.Discard, content)
	if err == nil {
		s.keepText(b, head)
	}
	return b, err
}

// keepText reports whether the content is now held for a diff.
func (s *shelf) keepText(b blob, content []byte) bool {
	if b.Size > servertext.MaxDiffSize || !utf8.Valid(content) {
		return false
	}
	if _, err := os.Stat(filepath.Join(s.dir, b.Sum)); err == nil {
		return false
	}
	s.texts.LoadOrStore(b.Sum, content)
	return true
}

// holdAll is [shelf.put] for the files of a form, which are in memory. A nil content stays nil.
func (s *shelf) holdAll(files []form.File, isBackup bool) (held []formFile, err error) {
	room := int64(servertext.MaxDiffText)
	for _, file := range files {
		b := blob{inline: file.Content, Size: int64(len(file.Content))}
		switch {
		case s == nil || b.Size <= maxInline:
		case isBackup:
			b, err = s.store(bytes.NewReader(file.Content))
		default:
			if b, err = copyBlob(io.Discard, bytes.NewReader(file.Content)); room >= 0 && s.keepText(b, file.Content) {
				room -= b.Size
			}
		}
		if err != nil {
			return nil, err
		}
		held = append(held, formFile{file.Name, b})
	}
	return held, nil
}

func copyBlob(w io.Writer, content io.Reader) (blob, error) {
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(w, sum), content)
	return blob{Sum: hex.EncodeToString(sum.Sum(nil)), Size: size}, err
}

// store returns once the file would survive a loss of power.
func (s *shelf) store(content io.Reader) (blob, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return blob{}, err
	}
	file, err := os.CreateTemp(s.dir, ".tmp-*")
	if err != nil {
		return blob{}, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	b, err := copyBlob(file, content)
	if err != nil {
		_ = file.Close()
		return b, err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return b, err
	}
	path := filepath.Join(s.dir, b.Sum)
	if err := os.Rename(file.Name(), path); err != nil {
		if _, statErr := os.Stat(path); statErr != nil { // on Windows, another write may be storing the same content
			return b, err
		}
	}
	syncFolder(s.dir)
	return b, nil
}

// syncFolder does nothing on a system that cannot sync one.
func syncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}

// load returns the content of a blob from a backup.
func (s *shelf) load(b blob) ([]byte, error) {
	if b.Sum == "" {
		return b.inline, nil
	}
	if s == nil {
		return nil, errors.New("what was stored is damaged: it names a file that its format cannot have")
	}
	if text, held := s.texts.Load(b.Sum); held {
		return text.([]byte), nil
	}
	path := filepath.Join(s.dir, b.Sum)
	content, err := os.ReadFile(path)
	if sum := sha256.Sum256(content); err == nil && hex.EncodeToString(sum[:]) != b.Sum {
		err = fmt.Errorf("%s has other content", path)
	}
	if err != nil {
		return nil, fmt.Errorf("what was stored is damaged: %w", err)
	}
	return content, nil
}

// show returns the content for a comparison. One that is too large for a diff, or is binary and
// was not kept, is replaced by bytes that are not text and that differ when the contents do.
func (s *shelf) show(b blob) []byte {
	if b.Sum == "" {
		return b.inline
	}
	if b.Size <= servertext.MaxDiffSize {
		if content, err := s.load(b); err == nil && utf8.Valid(content) {
			return content
		}
	}
	return []byte("\xff" + b.Sum)
}
