package sandbox_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

// trapped returns a sandbox with links that lead out of it, and the folder outside.
func trapped(t *testing.T) (*sandbox.Dir, string) {
	if runtime.GOOS == "windows" {
		t.Skip("making links needs a privilege")
	}
	top := t.TempDir()
	root, outside := filepath.Join(top, "root"), filepath.Join(top, "root-outside")
	secret := filepath.Join(outside, "secret")
	testkit.NoError(t, errors.Join(os.MkdirAll(filepath.Join(root, ".git"), 0o700), os.Mkdir(outside, 0o700), os.WriteFile(secret, []byte("secret"), 0o600),
		os.Symlink(outside, filepath.Join(root, "door")), os.Symlink(secret, filepath.Join(root, "soft")), os.Link(secret, filepath.Join(root, "hard")),
		os.Symlink(filepath.Join(outside, "new"), filepath.Join(root, "dangling")), os.Symlink(".git", filepath.Join(root, "repo"))))
	dir, err := sandbox.New(root, "")
	testkit.NoError(t, err)
	return dir, outside
}

func wantUntouched(t *testing.T, dir *sandbox.Dir, outside string) {
	t.Helper()
	entries, _ := os.ReadDir(outside)
	beside, _ := os.ReadDir(filepath.Dir(outside))
	git, _ := os.ReadDir(dir.Abs(".git"))
	if secret, _ := os.ReadFile(filepath.Join(outside, "secret")); len(entries) != 1 || len(beside) != 2 || len(git) != 0 || string(secret) != "secret" {
		t.Fatalf("outside are now %v and %v, in .git %v, and the secret is %q", entries, beside, git, secret)
	}
}

func TestNothingLeaves(t *testing.T) {
	dir, outside := trapped(t)
	for _, path := range []string{"../x", "../root-outside/secret", filepath.Join(outside, "secret"), "door/secret", "door/a/b", "soft",
		".git/config", "a/.GIT/hooks/x", ".git./x", "repo/config"} {
		_, err := dir.ReadFile(path)
		testkit.WantError(t, err, sandbox.ErrOutside)
		testkit.WantError(t, dir.WriteFile(path, nil), sandbox.ErrOutside)
	}
	testkit.WantError(t, dir.WriteFile("dangling", nil), sandbox.ErrOutside)
	_, err := dir.ReadFile("hard")
	testkit.WantError(t, err, sandbox.ErrOutside, "hard link")
	testkit.NoError(t, dir.WriteFile("hard", []byte("replaced")))
	wantUntouched(t, dir, outside)
}

func FuzzPaths(f *testing.F) {
	for _, path := range []string{"a/b", "door/../../x", "dangling/x", "repo/../.git/x", "a\x00", "hard", "..config"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if filepath.IsAbs(path) || strings.Count(path, "..") > 1 {
			path = filepath.Join("a/b/c", filepath.Clean("/"+path)) // a fault must not reach past the test's own folder
		}
		dir, outside := trapped(t)
		if got, _ := dir.ReadFile(path); string(got) == "secret" {
			t.Fatalf("%q was read from outside", path)
		}
		if dir.WriteFile(path, []byte("mine")) == nil {
			if got, err := dir.ReadFile(path); string(got) != "mine" {
				t.Fatalf("%q was written, and reads back as %q, %v", path, got, err)
			}
		}
		wantUntouched(t, dir, outside)
	})
}

func TestFileAppearsOnlyWhenComplete(t *testing.T) {
	dir, err := sandbox.New("not yet", t.TempDir())
	testkit.NoError(t, err)
	const path = "not yet/a/..config"
	testkit.NoError(t, dir.WriteFile(path, []byte("old")))
	cut := errors.New("cut")
	err = dir.Write(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return cut
	})
	got, _ := dir.ReadFile(path)
	if entries, _ := dir.ReadDir("not yet/a"); !errors.Is(err, cut) || string(got) != "old" || len(entries) != 1 {
		t.Errorf("got %v, leaving %q among %v", err, got, entries)
	}
	for _, path := range []string{"", "not yet/a", "not yet/b/", "not yet"} {
		testkit.WantError(t, dir.WriteFile(path, nil), fluig.ErrInvalid)
	}
	if _, err := dir.Stat("not yet/none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestFilePastTheLimit(t *testing.T) {
	dir, _ := sandbox.New(t.TempDir(), "")
	testkit.NoError(t, errors.Join(dir.WriteFile("big", nil), os.Truncate(dir.Abs("big"), sandbox.MaxFileSize+1)))
	_, err := dir.ReadFile("big")
	testkit.WantError(t, err, fluig.ErrInvalid, "limit of 256 MiB")
}

func TestRoot(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if dir, err := sandbox.New(" ~/out ", ""); err != nil || dir.Root() != filepath.Join(home, "out") {
		t.Errorf("got %v, %v", dir, err)
	}
	_, err := sandbox.New("~other", "")
	testkit.WantError(t, err, fluig.ErrConfig, "not an absolute path")
}
