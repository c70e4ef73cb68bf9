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
	dir    string
	binary string
	missed int
}

// newHarness has the binary read from disk. Linux may cache a file just written in 2 MiB
// pieces, each of which counts as resident once a byte of it is used.
func newHarness(binary string) (*harness, error) {
	dir, err := os.MkdirTemp("", "fluig-bench-")
	if err != nil {
		return nil, err
	}
	h := &harness{dir: dir, binary: filepath.Join(dir, filepath.Base(binary))}
	if err = copyProgram(h.binary, binary); err == nil {
		err = uncache(h.binary)
	}
	if err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

func copyProgram(to, from string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, program, 0o700)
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
