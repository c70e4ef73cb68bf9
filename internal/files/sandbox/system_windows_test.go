package sandbox_test

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

func TestWindowsPaths(t *testing.T) {
	for path, want := range map[string]string{
		`a\b`: `C:\work\a\b`, `\raiz.csv`: `C:\raiz.csv`, `/raiz.csv`: `C:\raiz.csv`, `c:a`: `C:\work\a`, `D:a`: `D:\a`, `D:`: `D:\`,
		`\\srv\share`: `\\srv\share\`, `\\srv\share/proj`: `\\srv\share\proj`,
	} {
		if got := sandbox.Join(`C:\work`, path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	dir, _ := sandbox.New(t.TempDir(), "")
	testkit.WantError(t, dir.Check(`\raiz.csv`), sandbox.ErrOutside)
	for _, name := range []string{"con", `nul\a.csv`, "rel 12:30.csv", "a?.csv", `a.\b`} {
		testkit.WantError(t, dir.Check(name), fluig.ErrInvalid, "not a valid name on Windows")
	}
	if !dir.Same("NEW.csv", "new.CSV") {
		t.Error("letter case makes two files of one")
	}
}

// A device path has the shape of a share, and needs no server.
func TestTheTopOfAShareAsSandbox(t *testing.T) {
	for _, root := range []string{`\\.\C:`, `\\.\C:\`} {
		dir, err := sandbox.New(root, "")
		testkit.NoError(t, errors.Join(err, dir.Check("."), dir.Check(`\\.\C:`), dir.Check(`\\.\C:\`), dir.Check(`new\a.csv`)))
	}
}

func TestAFileThatExcelHolds(t *testing.T) {
	dir, _ := sandbox.New(t.TempDir(), "")
	testkit.NoError(t, errors.Join(dir.WriteFile("b.csv", []byte("old")), dir.WriteFile("b.history.csv", []byte("old"))))
	err := dir.WriteAll([]string{"b.csv", "b.history.csv"}, func(i int, w io.Writer) error {
		held, err := os.Open(dir.Abs("b.csv")) // as Excel, it does not share deleting
		t.Cleanup(func() { _ = held.Close() })
		return errors.Join(err, writeNew(i, w))
	})
	testkit.WantError(t, err, fluig.ErrInvalid, "b.csv is open in another program")
	wantContents(t, dir, "b.csv=old b.history.csv=old ")
	testkit.WantError(t, dir.CheckWrite("b.csv"), fluig.ErrInvalid, "is open")
}
