// Package shell runs the fluig command inside a test, against a stand-in.
package shell

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// World is a user's machine whose environments teste and prod are both one stand-in.
type World struct {
	*testkit.Kit
	Dir     string        // working directory, and sandbox of every frontend
	Environ []string      // a later entry wins
	Proxy   testkit.Proxy // if set, the requests of later commands go through it

	t testing.TB
}

// Start returns a world for the length of the test.
func Start(t testing.TB, opts ...fluigtest.Option) *World {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.NoError(t, err)
	w := &World{Kit: testkit.Start(t, opts...), Dir: dir, t: t}
	w.Environ = []string{"HOME=" + t.TempDir(), "USER=tester", "FLUIG_STATE_DIR=" + w.Config.StateDir, "FLUIG_SAIDA_DIR=" + dir}
	w.AddEnv("", w.Server)
	w.AddEnv("_PROD", w.Server)
	w.Mask(regexp.QuoteMeta(strings.ReplaceAll(dir, `\`, `\\`)), "/sandbox")
	w.Mask(`("planToken": ?")[^"]+`, "${1}TOKEN")
	w.Mask(`("undoId": ?")[^"]+`, "${1}ID")
	return w
}

// AddEnv points the environment whose variables end in suffix at server.
func (w *World) AddEnv(suffix string, server *fluigtest.Server) {
	w.Setenv("FLUIG_HOST"+suffix, server.URL)
	w.Setenv("FLUIG_USER"+suffix, fluigtest.Login)
	w.Setenv("FLUIG_PASS"+suffix, fluigtest.Password)
}

// Setenv sets a variable for later commands.
func (w *World) Setenv(name, value string) { w.Environ = append(w.Environ, name+"="+value) }

// WriteFile puts a file under the working directory.
func (w *World) WriteFile(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.Dir, name)
	testkit.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	testkit.NoError(w.t, os.WriteFile(path, []byte(content), 0o644))
}

// ReadFile returns a file under the working directory.
func (w *World) ReadFile(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.Dir, name))
	testkit.NoError(w.t, err)
	return string(data)
}

// System is what a command sees. Its streams are left to the caller.
func (w *World) System() cli.System {
	options := []fluig.Option{fluig.WithMiddleware(w.Traffic.Wrap)}
	if w.Proxy != nil {
		options = append(options, w.Proxy.Option())
	}
	return cli.System{Environ: w.Environ, Dir: w.Dir, ClientOptions: options}
}

// Outcome is how a command ended.
type Outcome struct {
	Status         int
	Stdout, Stderr string
}

// Run runs the words after "fluig", with nothing on standard input.
func (w *World) Run(args ...string) Outcome { return w.RunWith(w.t.Context(), "", args...) }

// RunWith is [World.Run] with a context and standard input.
func (w *World) RunWith(ctx context.Context, stdin string, args ...string) Outcome {
	var stdout, stderr bytes.Buffer
	sys := w.System()
	sys.Stdin, sys.Stdout, sys.Stderr = strings.NewReader(stdin), &stdout, &stderr
	status := cli.Run(ctx, args, sys)
	return Outcome{status, stdout.String(), stderr.String()}
}

// Want runs a command, and stops the test unless it exits with status.
func (w *World) Want(status int, args ...string) Outcome {
	w.t.Helper()
	got := w.Run(args...)
	if got.Status != status {
		w.t.Fatalf("fluig %s: exit %d, want %d\n%s%s", strings.Join(args, " "), got.Status, status, got.Stdout, got.Stderr)
	}
	return got
}

// JSON runs a command that must succeed, and decodes what it prints.
func (w *World) JSON(out any, args ...string) {
	w.t.Helper()
	testkit.NoError(w.t, json.Unmarshal([]byte(w.Want(0, args...).Stdout), out))
}
