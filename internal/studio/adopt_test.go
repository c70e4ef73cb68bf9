package studio_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/studio/scaffold"
)

const adoptedPage = `<form><input name="approved"></form>`

// studioProject is one that only Studio has touched. Its diagram names form 77 of some server.
func studioProject(t *testing.T, diagram string) *shell.World {
	w := shell.Start(t)
	w.WriteFile("a.yaml", "id: travel\nname: Travel\nform: 77\nsteps:\n  a: {start: Ask, next: b}\n  b: {task: Approve, assign: {poolGroup: travel}, next: c}\n  c: {end: Done}\n")
	w.Want(0, "process", "build", "a.yaml", "--out", diagram)
	w.WriteFile("forms/77 - Viagem à China/main.html", adoptedPage)
	w.WriteFile("forms/77 - Viagem à China/help.html", "<p>Help</p>")
	return w
}

func TestInitMakesAStudioProjectDeployable(t *testing.T) {
	t.Parallel()
	for _, diagram := range []string{"workflow/diagrams/Travel.process", "workflow/diagrams/Travel.process.xml"} {
		w := studioProject(t, diagram)
		w.WriteFile("datasets/ds_old.js", "// Se\xe7\xe3o\nfunction createDataset() { if (getValue('WKUser') === 'x') { return null; } }\n")
		holds(t, w.Want(0, "init", "--dry-run").Stdout, "ds_old.js: it is not UTF-8")
		w.WriteFile(".settings/org.eclipse.core.resources.prefs", "encoding/<project>=Cp1252\r\n")
		holds(t, w.Want(0, "init").Stdout, "it finds 1 bug that the code already had")
		for _, setting := range []string{"dataset = 'ds_viagem_a_china'", "main = 'main.html'", "form = 'ds_viagem_a_china'", "source = 'diagram'", "travel = 'travel'"} {
			holds(t, w.ReadFile("fluig.toml"), setting)
		}
		holds(t, w.Want(0, "init").Stdout, "Nothing to write")
		w.Want(7, "check")
		holds(t, w.Want(0, "deploy", "--env", "teste", "--yes").Stderr, "fluig.inherited.json lists it")
		w.Want(0, "diff", "--env", "teste", "--exit-code")
		w.Want(0, "test")

		w.WriteFile("datasets/ds_new.js", "function createDataset() { if (getValue('WKUser') === 'x') { return null; } }\n")
		w.Want(7, "deploy", "--env", "teste", "--yes")
	}
}

func TestInitNeverGuessesAServersForm(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.Want(0, "pull", "copy", "--env", "teste")
	testkit.NoError(t, os.CopyFS(filepath.Join(w.Dir, "p/forms/Solicitação de compra"), os.DirFS(filepath.Join(w.Dir, "copy/forms/Solicitação de compra"))))
	w.WriteFile("p/forms/Fornecedores/other.html", adoptedPage)
	said := w.Want(0, "init", "p", "--env", "teste").Stdout
	holds(t, said, "it is form 21 in teste")
	holds(t, said, "in teste it may be form 22")

	// With no server, the proposed name is by chance that of somebody's form.
	w.WriteFile("q/forms/compras/page.html", adoptedPage)
	w.Want(0, "init", "q")
	holds(t, w.Run("deploy", "q", "--env", "teste", "--yes").Stderr, "was given the dataset ds_compras with no server to ask")
	equal(t, len(w.Server.Writes()), 0)
}

func TestANewProjectDeploysToTwoServers(t *testing.T) {
	t.Parallel()
	w, prod := shell.Start(t), fluigtest.Start(t, fluigtest.WithIDOffset(500))
	w.AddEnv("_PROD", prod)
	w.Want(0, "init", "--ci", "gitlab")
	for _, kind := range [][2]string{{"process", "purchase"}, {"form", "supplier"}, {"dataset", "ds_urls"}, {"event", "afterActivateUser"}, {"mechanism", "mec_a"}, {"widget", "hello"}} {
		w.Want(0, "new", kind[0], kind[1])
	}
	w.Want(0, "test")
	holds(t, w.Run("new", "form", "PURCHASE").Stderr, "already has form ds_PURCHASE")
	w.Want(2, "new", "dataset", "../x")
	w.WriteFile("fluig.toml", w.ReadFile("fluig.toml")+"[vars]\nURL = 'test.example'\n[env.prod.vars]\nURL = 'prod.example'\n")
	w.WriteFile("datasets/ds_urls.js", strings.Replace(w.ReadFile("datasets/ds_urls.js"), "First", "@@URL@@", 1))
	w.Want(0, "check", "--exit-code")
	for env, value := range map[string]string{"teste": "test.example", "prod": "prod.example"} {
		w.Want(0, "deploy", "--env", env, "--yes")
		holds(t, w.Want(0, "dataset", "run", "ds_urls", "--env", env).Stdout, value)
	}
	entry := strings.TrimSpace(w.Want(0, "undo", "--list", "--limit", "1", "--jq", ".items[0].undoId").Stdout)
	holds(t, w.Want(0, "undo", entry, "--save", "saved").Stdout, "purchase") // found as the pipelines' rollback finds it
}

func TestTheCIExamplesAreWhatInitWrites(t *testing.T) {
	for ci, names := range map[string][2]string{"github": {".github/workflows/fluig.yml", "github-actions.yml"}, "gitlab": {".gitlab-ci.yml", "gitlab-ci.yml"}} {
		example, err := os.ReadFile("../../examples/ci/" + names[1])
		testkit.NoError(t, err)
		equal(t, string(example), string(scaffold.Project(ci)[names[0]]))
	}
}
