package catalog_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

func TestScriptsInAZIPFollowTheEncodingFlag(t *testing.T) {
	t.Parallel()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range map[string]string{"a.html": `<form><input name="a"></form>`, "events/validateForm.js": "function validateForm(form) {\n// a\xe7\xe3o\n}"} {
		entry, err := writer.Create(name)
		testkit.NoError(t, err)
		_, err = io.WriteString(entry, content)
		testkit.NoError(t, err)
	}
	testkit.NoError(t, writer.Close())
	w := shell.Start(t)
	w.WriteFile("a.zip", archive.String())
	create := []string{"form", "create", "a.zip", "/Formulários", "--title", "A", "--env", "teste", "--yes"}
	if got := w.Want(2, create...).Stderr; !strings.Contains(got, "events/validateForm.js, line 2") || !strings.Contains(got, "--encoding") {
		t.Errorf("without the flag: %s", got)
	}
	id := strings.TrimSpace(w.Want(0, append(create, "--encoding", "windows-1252", "--jq", ".documentId")...).Stdout)
	if got := w.Want(0, "form", "events", id, "--env", "teste").Stdout; !strings.Contains(got, "ação") {
		t.Errorf("the server has %s", got)
	}
}
