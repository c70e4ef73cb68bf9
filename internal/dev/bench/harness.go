package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// harness is what benchmarks share: the binary and a temporary directory.
type harness struct {
	dir     string
	binary  string
	release string // the last release's binary; empty if there is none
	missed  int
}

func newHarness(binary, release string) (h *harness, err error) {
	h = &harness{}
	if h.binary, err = filepath.Abs(binary); err == nil && release != "" {
		h.release, err = filepath.Abs(release)
	}
	if err == nil {
		h.dir, err = os.MkdirTemp("", "fluig-bench-")
	}
	return h, err
}

func (h *harness) close() { _ = os.RemoveAll(h.dir) }

// fluig returns a command, run in the temporary directory, whose environment
// "teste" is the stand-in at url. The user's own settings are out of its reach.
func (h *harness) fluig(url string, args ...string) *exec.Cmd {
	cmd := exec.Command(h.binary, args...)
	cmd.Dir = h.dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "FLUIG_") }),
		"FLUIG_HOST="+url,
		"FLUIG_USER="+fluigtest.Login,
		"FLUIG_PASS="+fluigtest.Password,
		"FLUIG_STATE_DIR="+filepath.Join(h.dir, "state"),
		"FLUIG_SAIDA_DIR="+h.dir,
	)
	return cmd
}
