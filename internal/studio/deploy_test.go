package studio_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
)

const (
	wholeSample = "create dataset ds_leave_types, create mechanism mec_hr, create form ds_vacation, create process vacation, " +
		"create event afterActivateUser, release process vacation"
	newVersion = "update process vacation, release process vacation"
)

func TestPullFromOneServerAndDeployToAnother(t *testing.T) {
	t.Parallel()
	for _, generation := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		w := start(t, fluigtest.WithGeneration(generation))
		w.Want(0, "pull", "--env", "teste")
		w.deploy()
		bound, there := w.versions("compras").InUse().FormID, must(bpm.New(w.Client).Versions(t.Context(), "compras")).InUse().FormID
		if bound != w.form("ds_compras").ID || bound == there {
			t.Fatalf("the process has form %d; in teste it has %d", bound, there)
		}

		var started struct{ ProcessInstanceID int }
		w.JSON(&started, "request", "start", "compras", "--field", "valor=10,00", "--field", "fornecedor=Ipê", "--env", "prod", "--yes")
		number := strconv.Itoa(started.ProcessInstanceID)
		w.Want(0, "request", "take", number, "--env", "prod", "--yes")
		w.Want(0, "request", "move", number, "--field", "aprovado=nao", "--env", "prod", "--yes")
		request := must(bpm.New(w.prod.Client).Request(t.Context(), started.ProcessInstanceID))
		equal(t, fmt.Sprint(request.Status, " ", request.FormID), fmt.Sprint("FINALIZED ", bound))

		w.wantSettled()
		w.Want(0, "diff", "--from", "teste", "--env", "prod", "--exit-code")
	}
}

func TestDeploysOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	w := sample(t)
	equal(t, w.deploy("--dry-run").String(), wholeSample)
	equal(t, len(w.prod.Server.Writes()), 0)
	w.wantSteps(wholeSample)
	equal(t, must(bpm.New(w.prod.Client).Export(t.Context(), "vacation", 1)).Diagram, w.ReadFile(picture))
	w.wantSettled()

	w.edit(leaveTypes, `"30"`, `"31"`)
	w.edit(stateScript, "approved", "granted")
	w.wantSteps("update dataset ds_leave_types", "datasets")
	w.wantSteps(newVersion)

	w.edit(manifest, "Kinds of leave", "Types of leave")
	w.edit(manifest, "Human resources", "People")
	w.edit(manifest, "descriptor = 'employee'", "descriptor = 'kind'")
	w.edit(manifest, "title = 'Vacation request'", "title = 'Leave'")
	w.edit("events/afterActivateUser.js", "A new", "One new")
	w.wantSteps("update dataset ds_leave_types, update mechanism mec_hr, update form ds_vacation, update event afterActivateUser")
	f := w.form("ds_vacation")
	equal(t, fmt.Sprint(f.Title, " ", f.Descriptor, " ", f.Version), "Leave kind 2000")
	w.wantSettled()

	w.edit(page, "Days", "Working days")
	w.wantSteps("update form ds_vacation", "--keep-version")
	equal(t, w.form("ds_vacation").Version, 2000)
	w.wantSettled()
}

func TestNeverDeletes(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.remove(leaveTypes, formDir+"/vacation.css", validation, stateScript)
	w.edit(page, "Days", "Working days")
	w.edit(definition, ">Approve<", ">Decide<")
	r := w.wantSteps("update form ds_vacation, " + newVersion)
	holds(t, strings.Join(r.Warnings, "\n"), "vacation.css is only in prod, and stays there")
	f := w.form("ds_vacation")
	equal(t, [2]int{len(f.Files), len(f.Events)}, [2]int{2, 1})
	equal(t, len(must(bpm.New(w.prod.Client).Export(t.Context(), "vacation", 2)).Events), 1)
	equal(t, must(dataset.New(w.prod.Client).Read(t.Context(), "ds_leave_types")).Active, true)
	w.wantSteps("")
}

func TestAnEmptiedScriptIsCleared(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.WriteFile(validation, "\r\n")
	w.WriteFile(stateScript, "")
	w.wantSteps("update form ds_vacation, " + newVersion)
	equal(t, len(w.form("ds_vacation").Events), 0)
	w.wantSettled()
}

func TestDisabledDatasets(t *testing.T) {
	t.Parallel()
	w := sample(t)
	datasets := dataset.New(w.prod.Client)
	w.edit(manifest, "[datasets.ds_leave_types]", "[datasets.ds_leave_types]\ndisabled = true")
	w.deploy("datasets")
	equal(t, must(datasets.Read(t.Context(), "ds_leave_types")).Active, false)
	w.wantSettled("datasets")
	w.edit(manifest, "disabled = true", "")
	w.wantSteps("update dataset ds_leave_types", "datasets")
	equal(t, must(datasets.Read(t.Context(), "ds_leave_types")).Active, true)

	w.edit(manifest, "[datasets.ds_leave_types]", "[datasets.ds_leave_types]\ndisabled = true")
	w.pull("datasets") // it keeps a setting that is not deployed yet
	w.wantSteps("update dataset ds_leave_types", "datasets")
	equal(t, must(datasets.Read(t.Context(), "ds_leave_types")).Active, false)
	w.wantSettled("datasets")
}

func TestScriptFilesWinOverTheXML(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.Want(0, "pull", "--env", "teste")
	w.edit("workflow/scripts/compras.servicetask12.js", "9.99", "8.88")
	w.deploy()
	event, _ := must(bpm.New(w.prod.Client).Export(t.Context(), "compras", 1)).Event("servicetask12")
	holds(t, event.Code, "8.88")
	w.wantSettled()
}

func TestScriptsGoOntoTheServersDefinition(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	wantLatest := func(state, script string) {
		t.Helper()
		latest := must(bpm.New(w.prod.Client).Export(t.Context(), "vacation", 0))
		equal(t, latest.States[1].Name, state)
		equal(t, latest.FormID, w.form("ds_vacation").ID)
		holds(t, latest.Events[0].Code, script)
	}
	old := w.ReadFile(definition)
	w.edit(definition, ">Approve<", ">Decide<")
	w.wantSteps(newVersion)

	w.WriteFile(definition, old)
	w.edit(stateScript, "approved", "second")
	w.forget()
	w.wantRefusal(1, nil, "the XML of process vacation is stale: it is version 1, and prod is on version 2")
	w.wantSteps(newVersion, "--scripts-only")
	wantLatest("Decide", "second")

	w.remove(definition)
	w.edit(stateScript, "second", "third")
	w.wantSteps(newVersion)
	wantLatest("Decide", "third")

	w.WriteFile(definition, old)
	w.wantSteps(newVersion, "--force")
	wantLatest("Approve", "third")
}

func TestNoRelease(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	w.edit(stateScript, "approved", "granted")
	w.wantSteps("update process vacation", "--no-release")
	equal(t, w.versions("vacation").InUse().Number, 1)
	w.wantSteps("", "--no-release")
	w.wantSteps("release process vacation")
	equal(t, len(w.versions("vacation")), 2)
	w.wantSettled()
}

func TestSubprocessesComeFirst(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.remove(diagram)
	w.WriteFile("workflow/.resources/z.ecm30.xml", strings.ReplaceAll(w.ReadFile(definition), ">vacation<", ">z<"))
	w.WriteFile(manifest, w.ReadFile(manifest)+"[processes.z]\nform = 'ds_vacation'\n")
	w.edit(definition, "<stateName>Record</stateName>", "<stateName>Record</stateName><subProcessId>z</subProcessId>")
	w.edit(definition, "Record</stateDescription>\n      <bpmnType>80</bpmnType>\n      <stateType>0", "Record</stateDescription><bpmnType>100</bpmnType><stateType>2")
	w.wantRefusal(1, []string{definition, "forms", "mechanisms"}, "needs the subprocess z")
	holds(t, w.deploy().String(), "create process z, create process vacation", "release process z, release process vacation")
}

func TestFolderOfANewForm(t *testing.T) {
	t.Parallel()
	w := sample(t)
	documents := ged.New(w.prod.Client)
	w.edit(manifest, "folder = '/Formulários'", "")
	w.wantRefusal(1, nil, "needs a document folder", "--form-folder")
	holds(t, w.Want(0, deployArgs("--form-folder", "New/Forms", "--dry-run")...).Stdout, "in the new folder /New/Forms")
	w.wantRefusal(1, []string{"--form-folder", "999999"}, "needs a document folder")
	file := w.prod.Server.AddFile(must(documents.Resolve(t.Context(), "/Formulários")), "a.txt", []byte("a"))
	w.wantRefusal(1, []string{"--form-folder", strconv.Itoa(file)}, "is not a folder")

	w.WriteFile("forms/510 - Other/other.htm", "<form></form>")
	w.edit(manifest, "main = 'vacation.html'", "folder = '/HR/Leave forms'\n[forms.'510 - Other']\ndataset = 'ds_other'\nfolder = 'hr/Leave forms/'")
	w.deploy()
	made := must(documents.Resolve(t.Context(), "/HR/Leave forms"))
	equal(t, [2]int{w.form("ds_vacation").ParentID, w.form("ds_other").ParentID}, [2]int{made, made})
	equal(t, w.form("ds_other").Title, "Other")
}

func TestPromotion(t *testing.T) {
	t.Parallel()
	w := start(t)
	from := func(names ...string) []string { return append([]string{"--from", "teste"}, names...) }
	w.wantRefusal(2, from(), "name what to promote")
	w.wantRefusal(4, from("nothing"), `named "nothing"`)
	w.wantRefusal(2, []string{"--from", "prod", "x"}, "both prod")
	w.wantRefusal(1, from("compras"), "needs the form ds_compras")
	w.Server.AddDataset("compras", emptyDataset)
	w.wantRefusal(2, from("compras"), "dataset:compras, process:compras")

	names := from("process:compras", "Solicitação de compra", "ds_produtos")
	w.wantSteps("create dataset ds_produtos, create form ds_compras, create process compras, release process compras", names...)
	equal(t, w.versions("compras").InUse().FormID, w.form("ds_compras").ID)
	w.wantSettled(names...)

	must(form.New(w.Client).Save(t.Context(), 21, form.Edit{Files: []form.File{{Name: "new.js", Content: []byte("//")}}}, form.SaveOptions{}))
	w.wantSteps("update form ds_compras", from("form:21")...)
	equal(t, len(w.Server.Writes()), 1)
}

func TestSavedPlan(t *testing.T) {
	t.Parallel()
	w := deployed(t)
	apply := []string{"--plan", "plan.json"}
	w.edit(page, "Days", "Working days")
	w.edit(leaveTypes, `"30"`, `"31"`)
	review := func() { w.Want(0, "deploy", "--env", "prod", "--plan-out", "plan.json", "--keep-version") }
	review()
	w.wantRefusal(2, append(apply, "datasets"), "holds its own paths")
	w.wantRefusal(2, []string{"--plan", manifest}, "is not a saved plan")
	holds(t, w.Want(1, "deploy", "--env", "teste", "--plan", "plan.json", "--yes").Stderr, "is a plan for prod")

	w.edit(leaveTypes, `"31"`, `"32"`)
	w.edit(stateScript, "approved", "granted")
	w.wantRefusal(1, apply, "dataset ds_leave_types changed in the source", "process vacation was not in the plan")
	review()
	w.prod.Server.AddDataset("ds_leave_types", emptyDataset)
	w.wantRefusal(1, apply, "dataset ds_leave_types was changed in prod")
	w.prod.Server.AddDataset("ds_leave_types", w.ReadFile(leaveTypes))
	w.wantRefusal(1, apply, "dataset ds_leave_types no longer needs its step")

	review()
	w.edit(stateScript, "\n", "\r\n") // as on a checkout on Windows
	w.Want(0, "request", "start", "vacation", "--field", "employee=Ana", "--env", "prod", "--yes")
	w.wantSteps("update form ds_vacation, "+newVersion, apply...)
	equal(t, w.form("ds_vacation").Version, 1000)
}
