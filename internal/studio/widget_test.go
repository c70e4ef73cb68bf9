package studio_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/studio/scaffold"
)

const (
	counterDir    = "wcm/widget/contador"
	counterInfo   = counterDir + "/src/main/resources/application.info"
	counterScript = counterDir + "/src/main/webapp/resources/js/contador.js"
	counterStyle  = counterDir + "/src/main/webapp/resources/css/contador.css"
	withWidgets   = "version = 1\nwidgets = true\n"
)

func (w *world) addWidget(code string) {
	for name, content := range must(scaffold.New("widget", code)).Files {
		w.WriteFile(name, string(content))
	}
}

// counter starts in a project that holds one widget, and enables widgets.
func counter(t *testing.T) *world {
	t.Parallel()
	w := start(t)
	w.addWidget("contador")
	w.WriteFile(manifest, withWidgets)
	return w
}

func (w *world) installed() admin.WidgetFiles {
	return must(admin.New(w.prod.Client).ReadWidget(w.t.Context(), admin.Widget{Code: "contador"})).Files
}

// changeInstalled is somebody else's upload.
func (w *world) changeInstalled(name, content string) {
	files := w.installed()
	files[name] = []byte(content)
	must(admin.New(w.prod.Client).SaveWidget(w.t.Context(), files, admin.WidgetOptions{}))
}

func TestWidgetDeployDiffAndUndo(t *testing.T) {
	w := counter(t)
	w.WriteFile(counterDir+"/target/contador.war", "old")
	w.WriteFile(counterDir+"/src/main/resources/.env", "secret")
	w.WriteFile(counterDir+"/src/main/resources/parts/ação.ftl", "caf\xe9")
	holds(t, w.Want(0, "check", "--format", "json").Stdout, `"findings": []`)
	created := w.wantSteps("create widget contador")
	equal(t, len(w.installed()), 12)
	equal(t, string(w.installed()["WEB-INF/classes/parts/ação.ftl"]), "caf\xe9")
	w.edit(counterInfo, "\n", "\r\n")
	w.wantSettled()

	w.edit(counterScript, "+= 1", "+= 2")
	w.remove(counterStyle)
	holds(t, w.Want(0, "diff", "--env", "prod", "--format", "text").Stdout, "+    this.total += 2;", "contador.css removed")
	updated := w.wantSteps("update widget contador")
	equal(t, len(w.installed()), 11)
	w.wantSettled()

	w.Want(0, "undo", updated.UndoID, "--env", "prod", "--yes")
	holds(t, string(w.installed()["resources/js/contador.js"]), "+= 1")
	equal(t, len(w.installed()), 12)
	refused := w.Run("undo", created.UndoID, "--env", "prod", "--yes")
	equal(t, refused.Status != 0, true)
	holds(t, refused.Stdout+refused.Stderr, "no way to remove")
}

func TestWidgetsAreOptIn(t *testing.T) {
	w := counter(t)
	w.remove(manifest)
	holds(t, w.Want(4, deployArgs()...).Stderr, "widgets = true")
	w.WriteFile("datasets/ds_a.js", emptyDataset)
	w.WriteFile("wcm/widget/broken/src/main/java/A.java", "class A {}")
	warnings := w.wantSteps("create dataset ds_a").Warnings
	equal(t, len(warnings), 1)
	holds(t, warnings[0], "left out", counterDir, "widgets = true")
	holds(t, w.Want(0, "diff", "--env", "prod", "--exit-code", "--format", "json").Stdout, "left out")
	w.wantSteps("create widget contador", counterScript)

	w.prod.Server.ForgetRequests()
	holds(t, w.Want(0, deployArgs()...).Stdout, `"steps": []`)
	w.Want(0, "pull", "--env", "prod")
	w.Want(0, "grep", "x", "--env", "prod")
	w.Want(0, "diff", "--from", "teste", "--env", "prod")
	for _, r := range w.prod.Server.Requests() {
		if strings.Contains(r.Path, "page-management") {
			t.Errorf("asked for %s", r)
		}
	}
}

func TestLayoutWithoutAnAddOn(t *testing.T) {
	w := counter(t)
	w.edit(counterInfo, "type=widget", "type=layout")
	w.wantSteps("create widget contador")
	w.Setenv("FLUIG_STATE_DIR", t.TempDir()) // as on a new CI machine
	w.wantSettled()

	w.edit(counterScript, "+= 1", "+= 2")
	holds(t, w.Want(7, "diff", "--env", "prod", "--exit-code", "--format", "text").Stdout, "no add-on")
	updated := w.wantSteps("update widget contador")
	holds(t, updated.Steps[0].Note, "cannot be put back")
	w.wantSettled()
	refused := w.Run("undo", updated.UndoID, "--env", "prod", "--yes")
	holds(t, refused.Stdout+refused.Stderr, "deploy its sources again")
	holds(t, w.Want(0, "pull", "wcm", "--env", "prod").Stdout, "cannot be pulled")
	refused = w.Run("pull", counterDir, "--env", "prod")
	holds(t, refused.Stderr, "fluigcliHelper", string(fluig.ErrUnsupported))
}

func TestWidgetFaultsStopTheDeploy(t *testing.T) {
	for name, c := range map[string]struct {
		spoil  func(*world)
		status int
		want   string
	}{
		"java":    {func(w *world) { w.WriteFile(counterDir+"/src/main/java/A.java", "") }, 7, "needs a compiler"},
		"no info": {func(w *world) { w.remove(counterInfo) }, 7, "needs src/main/resources/application.info"},
		"theme":   {func(w *world) { w.edit(counterInfo, "type=widget", "type=theme") }, 7, "widget or layout"},
		"link": {func(w *world) {
			testkit.NoError(w.t, os.Symlink("../../../../../../../../fluig.toml", filepath.Join(w.Dir, counterScript+".txt")))
		}, 7, "a link could publish"},
		"page":     {func(w *world) { w.addWidget("home") }, 1, "a page has that code"},
		"internal": {func(w *world) { w.addWidget("layoutsimples") }, 1, "part of Fluig"},
		"same root": {func(w *world) {
			w.addWidget("outro")
			w.edit("wcm/widget/outro/src/main/webapp/WEB-INF/jboss-web.xml", "/outro", "/contador")
		}, 1, "same context root"},
		"failed check": {func(w *world) {
			w.prod.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/pages/", Times: fluigtest.Always})
		}, 1, "check for collisions failed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := counter(t)
			c.spoil(w)
			w.wantRefusal(c.status, nil, c.want)
		})
	}
}

func TestWidgetKeepsOtherPeoplesWork(t *testing.T) {
	w := counter(t)
	w.deploy()
	w.changeInstalled("resources/js/contador.js", "// urgent fix")
	w.changeInstalled("resources/js/extra.js", "// new")
	w.wantRefusal(1, nil, "urgent fix", "would lose files", "extra.js")
	w.Want(0, "pull", "wcm", "--env", "prod")
	equal(t, w.ReadFile(counterScript), "// urgent fix")
	w.wantSettled()

	w.changeInstalled("WEB-INF/lib/api.jar", "\x00")
	holds(t, w.Want(0, "pull", "wcm", "--env", "prod").Stdout, "compiled Java")
	w.wantRefusal(1, nil, "would lose files", "api.jar")
	w.wantSteps("update widget contador", "--overwrite", "widget:contador")
}

func TestWidgetPullPromotionAndUnpackedFolder(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.wantSteps("create widget avisos", "--from", "teste", "widget:avisos")
	w.Want(0, "pull", "wcm", "--env", "teste")
	equal(t, strings.Contains(w.ReadFile("wcm/widget/avisos/src/main/resources/application.info"), "tenant"), false)
	w.wantSettled("wcm")

	w.WriteFile("wcm/widget/pasta/WEB-INF/classes/application.info", "application.type=widget\napplication.code=contador\nview.file=view.ftl\napplication.tenant.code=outro")
	w.WriteFile("wcm/widget/pasta/WEB-INF/jboss-web.xml", "<context-root>/raiz</context-root>")
	w.WriteFile("wcm/widget/pasta/resources/a.js", "var url = '@@URL@@';")
	w.WriteFile(manifest, withWidgets+"[vars]\nURL = \"https://erp.example\"\n")
	holds(t, w.Want(0, "check", "--format", "text").Stdout, "application.info:3", "view.ftl, which the package lacks")
	w.wantSteps("create widget contador")
	equal(t, string(w.installed()["resources/a.js"]), "var url = 'https://erp.example';")
	w.wantSettled()
	holds(t, w.Want(0, "pull", "wcm", "--env", "prod").Stdout, `"files": []`)
}

func TestWidgetSkeletonRefusesABadCode(t *testing.T) {
	for _, code := range []string{"", "1a", "a-b", "ação", "../a"} {
		_, err := scaffold.New("widget", code)
		testkit.WantError(t, err, fluig.ErrInvalid)
	}
}
