package catalog_test

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestHintsNameGoOptionsToGoPrograms(t *testing.T) {
	t.Parallel()
	_, err := bpm.New(testkit.Start(t).Client).Move(t.Context(), 109, bpm.MoveOptions{})
	if failure, _ := errors.AsType[*fluig.Error](err); failure == nil || failure.Hint != "add MoveOptions.Take to take the task and move it" {
		t.Errorf("got %#v", failure)
	}
}

func TestHintsNameWhatExists(t *testing.T) {
	t.Parallel()
	known := map[string]bool{"Arg read-only": true, "Arg out": true, "Arg encoding": true, "Arg sandbox": true, "Arg env-file": true}
	for _, o := range catalog.All() {
		known["Command "+o.Command] = true
		for _, f := range o.Fields() {
			known["Arg "+f.Flag], known["Arg "+f.File], known["Arg "+f.Arg] = true, true, true
		}
	}
	root, named := os.DirFS("../.."), regexp.MustCompile(`hint\.(?:(Arg)\("([a-z-]+)|(Command)\("([a-z -]+))`)
	testkit.NoError(t, fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		for _, m := range named.FindAllStringSubmatch(string(source), -1) {
			if name := m[1] + m[3] + " " + m[2] + m[4]; !known[name] {
				t.Errorf("%s: no operation has the %s", path, name)
			}
		}
		return err
	}))
}
