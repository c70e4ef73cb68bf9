// Package war packs and unpacks the archive of a Fluig widget or layout. It copies bytes, and needs no Java.
package war

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Paths inside a package.
const (
	ClassesDir = "WEB-INF/classes/"
	InfoFile   = ClassesDir + "application.info"
	JBossFile  = "WEB-INF/jboss-web.xml"
	// DigestFile is added by [Pack]. A server gives no hash or date of a package, but it serves this file.
	DigestFile = "resources/fluig-package.txt"
)

// MaxSize is the most that the files of a package may hold together, in bytes.
const MaxSize = 128 << 20

var errTooLarge = fmt.Errorf("the package holds more than %d MiB", MaxSize>>20)

// Files is the content of a package, by path.
type Files = map[string][]byte

var tenantLine = lazy.Regexp(`(?m)^[ \t]*application\.tenant\.code[ \t]*[=:].*\n?`)

// Own returns a file without what a server adds to it at installation.
func Own(name string, data []byte) []byte {
	if name != InfoFile {
		return data
	}
	return tenantLine().ReplaceAll(data, nil)
}

// Comparable returns what counts when two versions of a file are compared. Git changes
// line ends, and a server may end the last line of application.info before it adds its own.
func Comparable(name string, data []byte) []byte {
	if bytes.IndexByte(data, 0) >= 0 {
		return data
	}
	data = bytes.ReplaceAll(Own(name, data), []byte("\r\n"), []byte("\n"))
	if name == InfoFile {
		return bytes.TrimRight(data, "\n")
	}
	return data
}

// Digest is equal for packages whose files are the same, as [Comparable] sees them.
func Digest(files Files) string {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if name != DigestFile {
			fmt.Fprintf(h, "%q %x\n", name, sha256.Sum256(Comparable(name, files[name])))
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

// IsCompiled reports whether a file is built from Java sources.
func IsCompiled(name string) bool { return path.Ext(name) == ".class" || path.Ext(name) == ".jar" }

func checkName(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\\x00") {
		return fmt.Errorf("%q cannot be a path inside a package", name)
	}
	return nil
}

// Pack returns the archive, with [DigestFile] added. The same files give the same bytes.
func Pack(files Files) ([]byte, error) {
	all, size := Files{}, 0
	for name, data := range files {
		if err := checkName(name); err != nil {
			return nil, err
		}
		if size += len(data); size > MaxSize {
			return nil, errTooLarge
		}
		all[name] = Own(name, data)
	}
	all[DigestFile] = []byte(Digest(files) + "\n")
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		entry, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = entry.Write(all[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

// Unpack returns the files of an archive, without what [Pack] and a server add.
func Unpack(archive []byte) (Files, error) {
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	files, room := Files{}, uint64(MaxSize)
	for _, entry := range r.File {
		if entry.FileInfo().IsDir() || entry.Name == DigestFile {
			continue
		}
		if err := checkName(entry.Name); err != nil {
			return nil, err
		}
		if entry.UncompressedSize64 > room { // archive/zip fails on an entry that is longer than it says
			return nil, errTooLarge
		}
		room -= entry.UncompressedSize64
		data, err := readEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
		files[entry.Name] = Own(entry.Name, data)
	}
	return files, nil
}

func readEntry(entry *zip.File) ([]byte, error) {
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}
