package form

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// MaxArchiveSize is the most that a form's ZIP may unpack to, in bytes.
const MaxArchiveSize = 100 << 20

// WriteZIP writes the form's files, and its scripts under events/, as [Service.Import] takes them.
func (f Form) WriteZIP(w io.Writer) error {
	// A name with a folder would unpack outside the place that the user chose.
	if err := cmp.Or(checkNames("file", keysOf(f.Files)), checkNames("event", keysOf(f.Events))); err != nil {
		return err
	}
	files := slices.Clone(f.Files)
	for _, event := range f.Events {
		files = append(files, File{"events/" + event.ID + ".js", []byte(event.Code)})
	}
	archive := zip.NewWriter(w)
	for _, file := range files {
		entry, err := archive.Create(file.Name)
		if err == nil {
			_, err = entry.Write(file.Content)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// ReadZIP returns the files and events that [Service.Import] would take from an archive.
func ReadZIP(archive []byte) (f Form, err error) {
	f.Files, f.Events, err = unpack(archive)
	return f, err
}

func unpack(archive []byte) (files []File, events []Event, err error) {
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, nil, fluig.Errorf(fluig.ErrInvalid, "the form's archive is not a valid ZIP: %w", err)
	}
	room := uint64(MaxArchiveSize)
	for _, entry := range reader.File {
		if entry.UncompressedSize64 > room {
			return nil, nil, fluig.Errorf(fluig.ErrInvalid, "the form's archive unpacks to more than %d MiB", MaxArchiveSize>>20)
		}
		room -= entry.UncompressedSize64
	}
	for _, entry := range reader.File {
		// Windows PowerShell writes backslashes.
		folder, name := path.Split(strings.ReplaceAll(entry.Name, `\`, "/"))
		if isToolFile(name) {
			continue
		}
		switch content, err := readEntry(entry); {
		case err != nil:
			return nil, nil, fluig.Errorf(fluig.ErrInvalid, "cannot read %s in the form's archive: %w", entry.Name, err)
		case strings.EqualFold(path.Base(folder), "events"):
			events = append(events, Event{strings.TrimSuffix(name, ".js"), strings.TrimPrefix(string(content), "\uFEFF")})
		default:
			files = append(files, File{name, content})
		}
	}
	return files, events, nil
}

// isToolFile reports the files that macOS, Windows and Studio add to a folder.
func isToolFile(name string) bool {
	return strings.HasPrefix(name, "._") || slices.Contains([]string{"", ".DS_Store", "Thumbs.db", "desktop.ini", ".metadata"}, name)
}

func readEntry(entry *zip.File) ([]byte, error) {
	content, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}
