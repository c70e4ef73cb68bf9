package state_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/base/state"
)

func TestVersionedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "deep", "file")
	if got, err := state.Load[string](path, 2); got != "" || err != nil {
		t.Fatalf("a missing file gave %q, %v", got, err)
	}
	if err := state.Save(path, 2, "ação"); err != nil {
		t.Fatal(err)
	}
	if got, err := state.Load[string](path, 2); got != "ação" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
	for version, want := range map[int]string{1: "from a newer release", 2: "is damaged", 3: "is damaged"} {
		if _, err := state.Load[int](path, version); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("as format %d: %v", version, err)
		}
	}
	if _, err := state.Load[string](path, 3); err == nil || !strings.Contains(err.Error(), "has format 2") {
		t.Errorf("an older format gave %v", err)
	}
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "folder", "inner"), 0o700); err != nil {
		t.Fatal(err)
	}
	err := state.WriteFile(filepath.Join(dir, "folder"), []byte("x"))
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) != 1 {
		t.Errorf("got %v, leaving %v", err, entries)
	}
}

func TestLockExcludes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "locks", "a")
	unlock, err := state.Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20e6)
	defer cancel()
	if _, err := state.Lock(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second lock gave %v", err)
	}
	unlock()
	if unlock, err = state.Lock(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	unlock()
}
