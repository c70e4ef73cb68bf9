package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

func newHarness() (*harness, error) {
	dir, err := os.MkdirTemp("", "fluig-bench-")
	if err != nil {
		return nil, err
	}
	h := &harness{dir: dir, binary: filepath.Join(dir, "fluig")}
	if runtime.GOOS == "windows" {
		h.binary += ".exe"
	}
	build := exec.Command("go", "build", "-o", h.binary, "github.com/go-fluig/go-fluig/cli/fluig")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		h.close()
		return nil, fmt.Errorf("build fluig: %w\n%s", err, output)
	}
	return h, nil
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
