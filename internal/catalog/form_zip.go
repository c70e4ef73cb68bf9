package catalog

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/op"
)

// readFormArchive returns a ZIP whose event scripts are UTF-8. They are decoded as any other text
// file of the user's is. The other files stay as bytes.
func readFormArchive(c *op.Call, name string) ([]byte, error) {
	archive, err := c.ReadFile(name)
	if err != nil {
		return nil, err
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is not a valid ZIP: %w", name, err)
	}
	var out bytes.Buffer
	writer, room := zip.NewWriter(&out), uint64(form.MaxArchiveSize)
	for _, entry := range reader.File {
		if entry.UncompressedSize64 > room {
			return archive, nil // the import refuses it, and names the limit
		}
		room -= entry.UncompressedSize64
		folder, file := path.Split(strings.ReplaceAll(entry.Name, `\`, "/"))
		if strings.EqualFold(path.Base(folder), "events") && strings.HasSuffix(file, ".js") && !strings.HasPrefix(file, "._") {
			err = copyAsUTF8(c, writer, entry)
		} else {
			err = writer.Copy(entry)
		}
		if err != nil && fluig.CodeOf(err) == "" {
			err = fluig.Errorf(fluig.ErrInvalid, "cannot read %s in %s: %w", entry.Name, name, err)
		}
		if err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return out.Bytes(), err
}

func copyAsUTF8(c *op.Call, to *zip.Writer, entry *zip.File) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	data, readErr := io.ReadAll(content)
	text, err := textfile.Decode(entry.Name, data, c.Encoding())
	if err = cmp.Or(readErr, err); err != nil {
		return err
	}
	w, err := to.Create(entry.Name)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}
