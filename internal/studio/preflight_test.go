package studio_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/op"
)

func assign(w *world, mechanism, element, code string) {
	w.edit(definition, "Pool Papel", mechanism)
	w.edit(definition, "Role&gt;gestor&lt;/Role", element+"&gt;"+code+"&lt;/"+element)
}

func TestRefusalsBeforeTheFirstWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		prepare func(*world)
		status  int
		want    string
	}{
		"syntax":       {func(w *world) { w.edit(stateScript, "== RECORD)", "== RECORD") }, 7, stateScript + ":3: error"},
		"cut text":     {func(w *world) { w.edit(page, "</body>", op.Marker) }, 5, "truncation notice"},
		"redrawn":      {func(w *world) { w.edit(diagram, "task3", "task9") }, 7, "only the diagram has state 9"},
		"group":        {func(w *world) { assign(w, "Pool Grupo", "Group", "Nobody") }, 1, "needs the group Nobody, which prod lacks"},
		"role":         {func(w *world) { assign(w, "Papel", "Role", "nobody") }, 1, "needs the role nobody"},
		"user":         {func(w *world) { assign(w, "Usuário", "User", "404") }, 1, "needs the user 404"},
		"mechanism":    {func(w *world) { w.remove("mechanisms") }, 1, "needs the mechanism mec_hr"},
		"form":         {func(w *world) { w.remove("forms") }, 1, "needs the form ds_vacation"},
		"foreign form": {func(w *world) { w.edit(manifest, "form = 'ds_vacation'", "") }, 1, "names form 120 of some other server"},
		"no XML":       {func(w *world) { w.remove(definition) }, 1, "cannot be created without its .ecm30.xml"},
		"folder name":  {func(w *world) { w.edit(manifest, "dataset = 'ds_vacation'", "") }, 2, "a folder's name may match the wrong one"},
		"two pages": {func(w *world) {
			w.edit(manifest, "main = 'vacation.html'", "")
			w.WriteFile(formDir+"/b.html", "<form></form>")
		}, 1, "name its page"},
		"built-in name": {func(w *world) { w.WriteFile("datasets/colleague.js", emptyDataset) }, 1, "has the BUILTIN dataset colleague"},
		"shared name":   {func(w *world) { w.WriteFile("datasets/ds_vacation.js", emptyDataset) }, 1, "would share one dataset name"},
		"letter case":   {func(w *world) { w.prod.Server.AddDataset("DS_Leave_Types", emptyDataset) }, 1, "DS_Leave_Types"},
		"dataset draft": {func(w *world) {
			w.prod.Server.AddDataset("ds_leave_types", emptyDataset)
			w.prod.Server.AddDatasetDraft("ds_leave_types", "// half done")
		}, 1, "has a draft, which a save would discard"},
		"failed lookup": {func(w *world) {
			w.prod.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/roles/", Times: fluigtest.Always})
		}, 1, "role gestor: "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := sample(t)
			c.prepare(w)
			w.wantRefusal(c.status, nil, c.want)
		})
	}
}

func TestAnOldGapDoesNotHoldUpAFix(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	must(admin.New(w.prod.Client).Roles().Delete(t.Context(), "gestor"))
	w.edit(stateScript, "approved", "granted")
	holds(t, strings.Join(w.deploy("--dry-run").Warnings, "\n"), "needs the role gestor, which prod lacks")
}

func TestARequirementThatCannotBeLookedUp(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.before(func(rw http.ResponseWriter, r *http.Request, prod http.Handler) {
		if strings.Contains(r.URL.Path, "/roles/") {
			rw.Header().Set("Content-Type", "application/json")
			rw.WriteHeader(http.StatusForbidden)
			fmt.Fprint(rw, `{"code":"ForbiddenException","message":"no"}`)
			return
		}
		prod.ServeHTTP(rw, r)
	})
	w.wantRefusal(1, nil, "may not look up")
	w.wantSteps(wholeSample, "--force")
}

func TestSomebodysDraft(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	processes := bpm.New(w.prod.Client)
	theirs := must(must(processes.Export(t.Context(), "vacation", 1)).WithEvents(processxml.Event{ID: "afterTaskSave", Code: "// half done"}))
	must(processes.Import(t.Context(), theirs, bpm.PublishOptions{}))
	w.wantSettled()

	w.edit(stateScript, "approved", "granted")
	w.wantRefusal(1, nil, "version 2 of process vacation is a draft with other changes")
	w.wantRefusal(1, []string{"--scripts-only"}, "version 2 of process vacation is a draft")
	w.wantSteps(newVersion, "--force", "--scripts-only")
	_, shipped := must(processes.Export(t.Context(), "vacation", 3)).Event("afterTaskSave")
	_, kept := must(processes.Export(t.Context(), "vacation", 2)).Event("afterTaskSave")
	equal(t, [2]bool{shipped, kept}, [2]bool{false, true})
}

func TestARecordedIDIsCheckedAgainstTheDatasetName(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.deploy("--from", "teste", "ds_compras")
	w.WriteFile(manifest, w.ReadFile(manifest)+fmt.Sprintf("[forms.'Vacation request'.env.prod]\nid = %d\n", w.form("ds_compras").ID))
	w.wantRefusal(1, nil, `with the dataset "ds_compras"`)
}

// Fluig's list of forms leaves out those that have approvers.
func TestAFormThatIsNotListed(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.omit("WithoutApprover", `(?s)<item>.*</item>`)
	w.wantSettled() // its process reveals it
	w.edit(page, "Days", "Working days")
	w.wantRefusal(1, []string{"forms"}, "lists no such form")
	w.Want(0, "pull", "--env", "prod", "copy")
	equal(t, w.exists("copy/"+page), true)
	holds(t, w.Want(0, "grep", "ds_leave_types'", "--env", "prod").Stdout, page)

	w.Want(0, "pull", "--env", "prod", "--force")
	w.edit(page, "Days", "Working days")
	w.wantSteps("update form ds_vacation", "forms") // by its recorded id
}

func TestAFormWithoutADatasetName(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.omit("CardIndex", `<datasetName>[^<]*</datasetName>`)
	w.pull("copy")
	holds(t, w.ReadFile("copy/"+manifest), "form = 'Vacation request'")
	w.wantSettled("copy")
	w.edit("copy/"+page, "Days", "Working days")
	w.edit("copy/"+strings.Replace(stateScript, "Vacation request", "vacation", 1), "approved", "granted")
	r := w.wantSteps("update form Vacation request, "+newVersion, "copy")
	equal(t, w.versions("vacation").InUse().FormID, r.Steps[0].FormID)

	// Its id and title say nothing about another server.
	holds(t, w.Want(1, "deploy", "copy", "--env", "teste", "--yes").Stderr, "cannot tell which form in teste")
	holds(t, w.Want(1, "deploy", "--from", "prod", "Vacation request", "--env", "teste", "--yes").Stderr, "cannot tell which form in teste")
	w.AddEnv("_COPY", w.prod.Server)
	w.Setenv("FLUIG_HOST_COPY", w.front)
	w.Want(0, "diff", "--from", "copy", "--env", "prod", "--exit-code") // a copy of the server has the same ones
}

// omit takes what matches pattern out of prod's answers to the SOAP operations whose names hold operation.
func (w *world) omit(operation, pattern string) {
	omitted := regexp.MustCompile(pattern)
	w.before(func(rw http.ResponseWriter, r *http.Request, prod http.Handler) {
		if !strings.Contains(r.Header.Get("SOAPAction"), operation) {
			prod.ServeHTTP(rw, r)
			return
		}
		answer := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		prod.ServeHTTP(answer, r)
		rw.Header().Set("Content-Type", "text/xml")
		rw.WriteHeader(answer.Code)
		_, _ = rw.Write(omitted.ReplaceAll(answer.Body.Bytes(), nil))
	})
}
