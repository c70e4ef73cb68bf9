package studio_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig/admin"
)

// settings adds to fluig.toml some keys at its top and some tables at its end.
func (w *world) settings(keys, tables string) {
	w.WriteFile(manifest, keys+"\n"+w.ReadFile(manifest)+tables+"\n")
}

const (
	erp       = "datasets/ds_erp.js"
	erpScript = "function createDataset() {\n  var url = '@@URL@@';\n  var password = \"@@TOKEN@@\"; // @@OTHER@@\n" +
		"  var d = DatasetBuilder.newDataset();\n  d.addColumn('v');\n  d.addRow([url + ' ' + password]);\n  return d;\n}\n"
)

func withValues(t *testing.T) *world {
	w := sample(t)
	w.settings("", "[vars]\nURL = 'https://test.example'\nTOKEN = 'none'\n[env.prod.vars]\nURL = 'https://erp.example'\nTOKEN = { from_env = 'ERP_TOKEN' }")
	w.WriteFile(erp, erpScript)
	w.edit(page, "Days", "Days @@URL@@")
	w.edit(stateScript, "approved", "approved @@TOKEN@@")
	w.Setenv("ERP_TOKEN", "first-s3cret")
	return w
}

func TestValuesPerServer(t *testing.T) {
	t.Parallel()
	w := withValues(t)
	holds(t, w.Want(0, "check").Stdout, " 0 errors")
	w.Setenv("ERP_TOKEN", "")
	w.wantRefusal(7, nil, erp+":3", "ERP_TOKEN, which is not set")
	const awkward = "a\"b'c\\d\n</script>ç😀"
	w.Setenv("ERP_TOKEN", awkward)
	w.deploy()
	w.Want(0, "deploy", "--env", "teste", "--yes")
	for env, want := range map[string]string{"prod": "https://erp.example " + awkward, "teste": "https://test.example none"} {
		var rows struct{ Values []struct{ V string } }
		w.JSON(&rows, "dataset", "run", "ds_erp", "--env", env)
		equal(t, rows.Values[0].V, want)
	}
	holds(t, w.source("ds_erp"), "@@OTHER@@")
	html, _ := w.form("ds_vacation").File("vacation.html")
	holds(t, string(html), "Days https://erp.example")
	w.wantSettled()
	w.wantNothingToPull()

	w.edit(manifest, "URL = 'https://test.example'", "")
	holds(t, w.Want(7, "deploy", "--env", "teste", "--yes").Stderr, "@@URL@@ has no value for teste")
}

func TestSecretsAreNeverShownOrPulled(t *testing.T) {
	t.Parallel()
	w := withValues(t)
	shown := w.Want(0, deployArgs("--format", "markdown", "--har", "traffic.har")...).Stdout
	w.commit()
	w.Setenv("ERP_TOKEN", "second-s3cret")
	w.edit(manifest, "erp.example", "new.example")
	w.commit()
	diff := w.Want(0, "diff", "--env", "prod").Stdout
	holds(t, diff, `-  var password = "(another value of TOKEN)"`, `+  var password = "@@TOKEN@@"`, "+  var url = 'https://new.example'")
	shown += diff + w.Want(0, "deploy", "--env", "prod", "--plan-out", "plan.json", "--format", "markdown").Stdout
	w.deploy() // the earlier values are the project's own

	w.prod.Server.AddDataset("ds_erp", strings.Replace(w.source("ds_erp"), "return d;", "log.info('second-s3cret'); return d;", 1))
	shown += w.Want(1, deployArgs()...).Stderr
	w.publishInProd(">Approve<", ">Decide<")
	w.pull()
	equal(t, w.ReadFile(erp), strings.Replace(erpScript, "return d;", "log.info('@@TOKEN@@'); return d;", 1))
	w.remove(diagram, ".git")
	w.wantSettled()
	equal(t, fs.WalkDir(os.DirFS(w.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			shown += w.ReadFile(name)
		}
		return err
	}), nil)
	equal(t, strings.Count(shown, "s3cret"), 0)

	w.prod.Server.AddDataset("ds_erp", strings.Replace(w.source("ds_erp"), "new.example", "fixed.example", 1))
	holds(t, w.Want(0, "pull", "--env", "prod").Stderr, erp+" lost a marker @@URL@@")
}

func TestAnAgentReadsOnlyVariablesMeantForIt(t *testing.T) {
	t.Parallel()
	w := withValues(t)
	diff := func() string {
		return w.Agent("--toolsets", "project").Call("fluig_project_diff", map[string]any{"env": "prod"}).Text
	}
	holds(t, diff(), "ERP_TOKEN, which is not set")
	w.Setenv("FLUIG_VAR_ERP_TOKEN", "for the agent")
	holds(t, diff(), "https://erp.example")
	w.edit(manifest, "'ERP_TOKEN'", "'FLUIG_PASS_PROD'")
	w.wantRefusal(7, nil, "may not read a variable that starts with FLUIG_")
}

func TestAMarkerInAConditionIsRefused(t *testing.T) {
	t.Parallel()
	w := pulled(t)
	w.settings("", "[vars]\nFIELD = 'valor'")
	w.edit("workflow/.resources/compras.ecm30.xml", "<condition>", "<condition>'@@FIELD@@' + ")
	w.wantRefusal(7, nil, "replaced only in scripts")
}

func TestAPromotionDoesNotCarryValues(t *testing.T) {
	t.Parallel()
	w := withValues(t)
	w.Want(0, "deploy", "datasets", "--env", "teste", "--yes")
	promote := []string{"--from", "teste", "ds_erp"}
	w.rename(manifest, "away.toml")
	w.wantRefusal(1, promote, "holds the value that TOKEN, URL has in teste") // this machine deployed it
	w.rename("away.toml", manifest)
	w.forget()
	w.wantRefusal(1, promote, "holds the value that TOKEN, URL has in teste") // the project says so
	w.wantSteps("create dataset ds_leave_types", "--from", "teste", "ds_leave_types")
	holds(t, fmt.Sprint(w.deploy(append(promote, "--force")...).Warnings), "takes to prod the value")
}

func TestCopiesPerServer(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile("datasets/PROD/x.js", "// prod\n"+emptyDataset)
	w.WriteFile("datasets/QA/x.js", "// qa\n"+emptyDataset)
	w.wantRefusal(7, nil, "is also defined by datasets/QA/x.js")
	w.wantSteps("create dataset x", "datasets/PROD")
	w.settings("", "[env.prod]\nignore = ['datasets/QA/**']\n[env.teste]\nignore = ['datasets/PROD/**']")
	w.Want(0, "check")
	holds(t, w.Want(0, deployArgs("--format", "text")...).Stdout, "1 unchanged, 1 file ignored")
	w.wantRefusal(4, []string{"datasets/QA", "forms"}, "datasets/QA selects nothing, because fluig.toml ignores it")
	w.remove("datasets/PROD")
	w.wantNothingToPull()
}

func TestEncodingsByPath(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile("datasets/old/x.js", "// Se\xe7\xe3o\n"+emptyDataset)
	w.settings("", "[encodings]\n'datasets/old' = 'windows-1252'")
	w.deploy()
	holds(t, w.source("x")+w.source("ds_leave_types"), "Seção", "Férias")
	w.prod.Server.AddDataset("x", "// ação\n")
	w.pull()
	equal(t, w.ReadFile("datasets/old/x.js"), "// a\xe7\xe3o\n")
}

func TestDeclaredGroupsAndRolesAreCreated(t *testing.T) {
	t.Parallel()
	w := sample(t)
	assign(w, "Pool Grupo", "Group", "leave")
	w.settings("", "[groups]\nleave = 'Leave desk'\n[roles]\nauditor = 'Auditor'\ngestor = 'Not changed'")
	holds(t, w.deploy("--dry-run", "forms", "mechanisms", "workflow").String(), "create group leave, create mechanism")
	w.wantSteps("create group leave, create role auditor, " + wholeSample)
	equal(t, must(admin.New(w.prod.Client).Groups().Get(t.Context(), "leave")).Description, "Leave desk")
	w.wantSettled()
}

func TestEveryObstacleAtOnce(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile("datasets/broken.js", "function (")
	w.WriteFile("forms/A/a.html", "<form></form>")
	w.WriteFile("forms/B/b.html", "<form></form>")
	assign(w, "Pool Grupo", "Group", "Nobody")
	w.wantRefusal(7, nil, "datasets/broken.js:1", "which form forms/A is", "which form forms/B is", "needs the group Nobody", "under [groups]")
}

func TestAnErrorInAnUnchangedFileDoesNotBlock(t *testing.T) {
	t.Parallel()
	w := sample(t)
	const script = "function createDataset() { return '→'; }\n"
	w.WriteFile("datasets/x.js", script)
	w.wantRefusal(7, nil, "datasets/x.js:1")
	w.prod.Server.AddDataset("x", script)
	holds(t, fmt.Sprint(w.wantSteps(wholeSample).Warnings), "leaves that file as it is")
}

func TestTranslationsAndOddScripts(t *testing.T) {
	t.Parallel()
	const portuguese = "workflow/literals/vacation_pt_BR.properties" // by the id, while the scripts are by the diagram
	w := sample(t)
	w.WriteFile(portuguese, "greeting=Bom dia, João\n")
	w.WriteFile("workflow/scripts/Vacation request.util-1.0.0.js", "function util() {}\n")
	w.WriteFile(validation, "// \u0083\n"+w.ReadFile(validation))
	w.edit(definition, "Pool Papel", "Todos os Usuários")
	w.wantSteps(wholeSample)
	export := must(bpm.New(w.prod.Client).Export(t.Context(), "vacation", 1))
	texts, _ := export.Event("POR_LITERALS")
	_, hasUtil := export.Event("util-1.0.0")
	equal(t, fmt.Sprint(texts.Code, hasUtil), "greeting=Bom dia, João\ntrue")
	w.wantSettled()
	w.wantNothingToPull()
	w.Want(0, "request", "start", "vacation", "--field", "employee=Ana", "--assignee", "00042", "--env", "prod", "--yes")
	w.WriteFile(portuguese, "greeting=Jo\xe3o\n")
	holds(t, fmt.Sprint(w.wantSteps("", "--prune").Warnings), "not deployed: "+portuguese)

	holds(t, w.pull("copy"), "created copy/workflow/literals/vacation_pt_BR.properties")
	w.remove("copy/workflow/literals") // now only the XML has it
	w.wantSettled("copy")
}

func TestNothingIsSkippedSilently(t *testing.T) {
	t.Parallel()
	w := sample(t)
	unused := []string{"datasets/x.txt", "forms/loose.html", formDir + "/events/notes.md", "workflow/diagrams/old/a.process",
		"workflow/literals/Gone_es.properties", "workflow/stray.js", "reports/sales/sales.rptdesign"}
	for _, name := range append(unused, "README.md", "workflow/.resources/a.ws.cache", "datasets/.gitkeep") {
		w.WriteFile(name, "x")
	}
	unused[len(unused)-1] = "reports"
	holds(t, w.Want(0, "check").Stdout, append(unused, "7 warnings")...)
	holds(t, fmt.Sprint(w.deploy("--dry-run").Warnings), unused...)
	for _, command := range [][]string{{"check"}, {"diff", "--env", "prod"}, {"pull", "--env", "teste"}, {"watch", "--env", "teste"}, deployArgs()} {
		holds(t, w.Want(4, append(command, "forms", "datasets/x.txt")...).Stderr, "datasets/x.txt")
	}
}

func TestReviewOfAPlan(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.Want(0, "pull", "--env", "teste")
	w.WriteFile("datasets/x.js", "function createDataset() {\n// DatasetFactory.getDataset('ds_comment');\nDatasetFactory.getDataset('colleague');\n"+
		"DatasetFactory.getDataset('ds_produtos');\nServiceManager.getService('NOPE');\nreturn DatasetFactory.getDataset('ds_typo');\n}")
	got := w.Want(0, deployArgs("--dry-run", "--format", "text")...)
	holds(t, got.Stdout, "(task), Pool ", "(gateway) -> ", " if ", "with its records in tables of its own")
	holds(t, got.Stderr, "datasets/x.js:6 names the dataset ds_typo", "datasets/x.js:5 names the service NOPE")
	equal(t, strings.Count(got.Stderr, "datasets/x.js:"), 2)
}

func TestTheStorageOfANewForm(t *testing.T) {
	t.Parallel()
	w := sample(t)
	var shared atomic.Bool
	w.before(func(rw http.ResponseWriter, r *http.Request, prod http.Handler) {
		body := must(io.ReadAll(r.Body))
		shared.CompareAndSwap(false, bytes.Contains(body, []byte("<persistenceType>0<")))
		r.Body = io.NopCloser(bytes.NewReader(body))
		prod.ServeHTTP(rw, r)
	})
	w.Want(0, "deploy", "forms", "--env", "prod", "--plan-out", "plan.json")
	w.edit(manifest, "main = ", "storage = 'shared'\nmain = ")
	w.wantRefusal(1, []string{"--plan", "plan.json"}, "out of date")
	holds(t, w.Want(0, deployArgs("forms", "--format", "text")...).Stdout, "in the shared table")
	equal(t, shared.Load(), true)
}

func TestAFormFileThatTheServerLost(t *testing.T) {
	t.Parallel()
	for file, answer := range map[string]string{
		"vacation.css":  "<s:Fault><faultcode>s:Server</faultcode><faultstring>java.nio.file.NoSuchFileException</faultstring></s:Fault>",
		"vacation.html": "<getCardIndexContentResponse><folder/></getCardIndexContentResponse>",
	} {
		w := deployed(t)
		w.before(func(rw http.ResponseWriter, r *http.Request, prod http.Handler) {
			body := must(io.ReadAll(r.Body))
			if bytes.Contains(body, []byte("<version>1000</version><nomeArquivo>"+file)) {
				rw.Header().Set("Content-Type", "text/xml")
				if strings.Contains(answer, "Fault") {
					rw.WriteHeader(http.StatusInternalServerError)
				}
				fmt.Fprint(rw, `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>`+answer+"</s:Body></s:Envelope>")
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
			prod.ServeHTTP(rw, r)
		})
		got := w.Want(6, "grep", "createDataset", "--env", "prod")
		holds(t, got.Stdout+got.Stderr, "ds_leave_types.js", "has lost the content of "+formDir+"/"+file)
		w.edit(leaveTypes, `"30"`, `"31"`)
		holds(t, w.Want(6, "diff", "--env", "prod").Stdout, `"31"`, file+" was lost by the server")
		holds(t, w.Want(6, "pull", "copy", "--env", "prod").Stdout, "copy/"+validation)
		equal(t, w.exists("copy/"+formDir+"/"+file), false)
		id := w.wantSteps("update dataset ds_leave_types, update form ds_vacation").UndoID
		w.wantSettled()
		holds(t, w.Want(0, "undo", id, "--env", "prod", "--yes").Stdout, file+" stays as it is")
		w.wantSettled("forms")
	}
}
