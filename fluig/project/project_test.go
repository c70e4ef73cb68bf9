package project_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/project"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

const sample = "../../examples/project"

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestAnotherModuleDeploysInUnder30Lines(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	if lines := strings.Count(string(must(os.ReadFile("testdata/outside/deploy_test.go"))), "\n"); lines >= 30 {
		t.Errorf("it has %d lines", lines)
	}
	const module = "github.com/go-fluig/go-fluig"
	dir := t.TempDir()
	testkit.NoError(t, os.CopyFS(dir, os.DirFS("testdata/outside")))
	testkit.NoError(t, os.CopyFS(filepath.Join(dir, "project"), os.DirFS(sample)))
	goMod := strings.Replace(string(must(os.ReadFile("../../go.mod"))), "module "+module, "module outside", 1)
	testkit.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o600))
	testkit.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), must(os.ReadFile("../../go.sum")), 0o600))
	goCommand(t, dir, "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+must(filepath.Abs("../..")))
	if out := goCommand(t, dir, "test", "-v", "-vet=off", "."); !strings.Contains(out, "--- PASS: TestDeploy") {
		t.Fatal(out)
	}
}

func TestLinksNoFrontendOrSQL(t *testing.T) {
	deps := goCommand(t, ".", "list", "-deps", ".")
	for _, name := range []string{"urfave/cli", "modelcontextprotocol", "sqlite", "database/sql\n", "internal/op\n", "fluigtest"} {
		if strings.Contains(deps, name) {
			t.Errorf("it links %q", name)
		}
	}
}

func TestADeployIsBackedUpAndKeepsTheCallersHook(t *testing.T) {
	kit, p := testkit.Start(t), must(project.Open(sample, project.Options{Paths: []string{"mechanisms", "events"}}))
	stop := errors.New("not today")
	done, err := p.Deploy(t.Context(), kit.Client.OnChange(func(_ context.Context, change fluig.Change) error {
		if change.Kind == fluig.KindGlobalEvent {
			return stop
		}
		return nil
	}), project.DeployOptions{})
	if !errors.Is(err, stop) || !strings.Contains(done.Prose("text"), "mechanism mec_hr: removed") {
		t.Fatal(done.Prose("text"), err)
	}

	writes := len(kit.Server.Writes())
	_, err = p.Deploy(t.Context(), kit.Client, project.DeployOptions{Review: func(*project.Plan) error { return stop }})
	if !errors.Is(err, stop) || len(kit.Server.Writes()) != writes {
		t.Fatal(err)
	}

	done = must(p.Deploy(t.Context(), kit.Client, project.DeployOptions{}))
	if report := must(undo.Restore(t.Context(), kit.Client, done.UndoID, undo.Options{})); len(report.Restored) != 2 {
		t.Fatal(report)
	}
}

func TestFaultsOfTheProjectHaveACodeAndAReport(t *testing.T) {
	if _, err := project.Open("no such folder", project.Options{}); !errors.Is(err, fluig.ErrNotFound) {
		t.Fatal(err)
	}
	dir := t.TempDir()
	testkit.NoError(t, os.Mkdir(filepath.Join(dir, "datasets"), 0o700))
	testkit.NoError(t, os.WriteFile(filepath.Join(dir, "datasets", "ds.js"), []byte("function ("), 0o600))
	_, err := must(project.Open(dir, project.Options{})).Deploy(t.Context(), testkit.Start(t).Client, project.DeployOptions{})
	if faults, ok := errors.AsType[*project.CheckError](err); !ok || !errors.Is(err, fluig.ErrInvalid) || faults.Report.Errors()[0].File != "datasets/ds.js" {
		t.Fatal(err)
	}
}
