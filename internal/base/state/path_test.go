package state_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/base/state"
)

func TestOnePathInTwoSpellingsHasOneState(t *testing.T) {
	if !state.IgnoresCase {
		t.Skip("these are two paths here")
	}
	project, kept := filepath.Join(t.TempDir(), "Project"), t.TempDir()
	if err := os.Mkdir(project, 0o700); err != nil {
		t.Fatal(err)
	}
	nameOf := func(spelling string) string {
		if spelling == state.Spelling(project) {
			return filepath.Join(kept, "on-disk")
		}
		return filepath.Join(kept, "typed")
	}
	typed := strings.ToLower(project)
	if got := state.About(typed, nameOf); filepath.Base(got) != "on-disk" {
		t.Errorf("%s is spelled %s", typed, state.Spelling(typed))
	}
	if err := os.Mkdir(nameOf(typed), 0o700); err != nil {
		t.Fatal(err)
	}
	if got := state.About(typed, nameOf); filepath.Base(got) != "typed" {
		t.Errorf("the state of an older release was left for %s", got)
	}
}
