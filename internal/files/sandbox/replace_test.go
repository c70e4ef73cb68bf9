package sandbox_test

import (
	"errors"
	"io"
	"os"
	"runtime"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

// wantContents checks every file of the sandbox, in the order of their names.
func wantContents(t *testing.T, dir *sandbox.Dir, want string) {
	t.Helper()
	entries, err := dir.ReadDir(".")
	testkit.NoError(t, err)
	got := ""
	for _, entry := range entries {
		content, _ := dir.ReadFile(entry.Name())
		got += entry.Name() + "=" + string(content) + " "
	}
	if got != want {
		t.Fatalf("the files are %q, want %q", got, want)
	}
}

func writeNew(_ int, w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestAllFilesAreReplacedOrNone(t *testing.T) {
	dir, _ := sandbox.New(t.TempDir(), "")
	testkit.NoError(t, dir.WriteFile("b", []byte("old")))
	err := dir.WriteAll([]string{"a", "b", "c"}, func(i int, w io.Writer) error {
		return errors.Join(os.MkdirAll(dir.Abs("a"), 0o700), writeNew(i, w)) // the last rename cannot work
	})
	testkit.WantError(t, err, fluig.ErrInvalid, "a is a folder")
	testkit.NoError(t, os.Remove(dir.Abs("a")))
	wantContents(t, dir, "b=old ")
	testkit.NoError(t, dir.WriteAll([]string{"a", "b", "c"}, writeNew))
	wantContents(t, dir, "a=new b=new c=new ")
}

func TestModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	dir, _ := sandbox.New(t.TempDir(), "")
	nothing := func(io.Writer) error { return nil }
	testkit.NoError(t, errors.Join(os.Mkdir(dir.Abs("plain"), 0o777), os.WriteFile(dir.Abs("plain/file"), nil, 0o666), os.WriteFile(dir.Abs("secret"), nil, 0o600),
		dir.Write("ours/file", nothing), dir.WritePrivate("private", nothing), dir.WritePrivate("replaced", nothing), dir.Write("replaced", nothing)))
	for ours, model := range map[string]string{"ours": "plain", "ours/file": "plain/file", "private": "secret", "replaced": "secret"} {
		got, _ := dir.Stat(ours)
		if want, _ := dir.Stat(model); got.Mode() != want.Mode() {
			t.Errorf("%s has the mode %v, want %v", ours, got.Mode(), want.Mode())
		}
	}
}
