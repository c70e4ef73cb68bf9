package studio_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

const (
	loanYAML    = "workflow/diagrams/loan.process.yaml"
	loanDiagram = "workflow/diagrams/loan.process"
	loanXML     = "workflow/.resources/loan.ecm30.xml"
	loanCreated = "create process loan, release process loan"
	loanUpdated = "update process loan, release process loan"
	loanSource  = `id: loan
name: Book loan
steps:
  ask: {start: Ask, next: lend}
  # The desk hands it over.
  lend: {task: Lend, number: 5, assign: {executor: ask}, deadline: 8h, next: decide}
  decide:
    gateway: Back?
    when: [{if: '1 > 2', next: lend}, {next: done}]
  done: {end: Done}
`
)

func withLoan(t *testing.T) *world {
	t.Helper()
	w := start(t)
	w.WriteFile(loanYAML, loanSource)
	return w
}

// drawnLoan has the process only as Studio's diagram.
func drawnLoan(t *testing.T) *world {
	t.Helper()
	w := withLoan(t)
	w.Want(0, "process", "build", loanYAML, "--out", loanDiagram)
	testkit.NoError(t, os.Remove(filepath.Join(w.Dir, loanYAML)))
	return w
}

func (w *world) loanStates() map[string]int {
	w.t.Helper()
	def, err := bpm.New(w.prod.Client).Export(w.t.Context(), "loan", 0)
	testkit.NoError(w.t, err)
	numbers := map[string]int{}
	for _, s := range def.States {
		numbers[s.Name] = s.Sequence
	}
	return numbers
}

func TestProcessFromYAML(t *testing.T) {
	t.Parallel()
	w := withLoan(t)
	w.wantSteps(loanCreated)
	w.wantSettled()
	var started struct{ ProcessInstanceID int }
	w.JSON(&started, "request", "start", "loan", "--env", "prod", "--yes")
	id := fmt.Sprint(started.ProcessInstanceID)
	holds(t, w.Want(0, "request", "diagram", id, "--env", "prod").Stdout, `<g sequence="5">`, `g[sequence="5"] rect`)
	w.Want(0, "request", "move", id, "--env", "prod", "--yes")
	holds(t, w.Want(0, "request", "get", id, "--env", "prod").Stdout, "FINALIZED")

	before := w.loanStates()
	w.edit(loanYAML, "next: lend}\n", "next: look}\n  look: {task: Look <b>, number: 7, assign: {executor: ask}, next: lend}\n")
	w.edit(loanYAML, "8h", "4h")
	page := w.Want(0, "diff", "--env", "prod", "--format", "html").Stdout
	holds(t, page, "Before, in prod", "state 7 (Look &lt;b&gt;) added", "fill:#d5f2dd", "<title>state 5 (Lend): deadlineTime")
	equal(t, strings.Contains(page, "<b>"), false)
	w.wantSteps(loanUpdated)
	after := w.loanStates()
	for name, number := range before {
		equal(t, after[name], number)
	}

	w.edit(loanYAML, "  done:", "  finished:")
	w.edit(loanYAML, "next: done", "next: finished")
	w.wantRefusal(1, nil, fmt.Sprintf(`write "number: %d"`, before["Done"]))
	w.WriteFile(loanYAML, loanSource)
	w.edit(loanYAML, "8h", "2h")
	w.wantSteps(loanUpdated)
	w.edit(loanYAML, "next: lend}\n", "next: pay}\n  pay: {task: Pay, number: 7, assign: {executor: ask}, next: lend}\n")
	w.wantRefusal(1, nil, `reuses the number 7, which was "Look <b>"`)
	w.edit(loanYAML, "deadline", "dedline")
	holds(t, w.Want(7, "check").Stdout, loanYAML+":7: error: ", "did you mean deadline?")
}

func TestDiagramIsDeployedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	w := drawnLoan(t)
	w.wantRefusal(1, []string{"--scripts-only"}, "cannot be created")
	w.wantSteps(loanCreated)
	equal(t, len(w.wantSteps("").Warnings), 0)

	w.edit(loanDiagram, `prazoConclusao="480.0"`, `prazoConclusao="60.0"`)
	holds(t, strings.Join(w.wantSteps("").Warnings, "\n"), `state 5 (Lend) deadlineTime: "28800" -> "3600"`, `source = "diagram"`)
	w.WriteFile(manifest, "version = 1\n[processes.loan]\nsource = \"diagram\"\n")
	w.wantSteps(loanUpdated)
	w.wantSettled()
	w.edit(loanDiagram, `signalId="0"`, `signalId="3"`)
	w.wantRefusal(7, nil, "cannot convert startevent")
}

func TestDiagramAndXMLAreComparedInFull(t *testing.T) {
	t.Parallel()
	w := drawnLoan(t)
	w.Want(0, "process", "build", loanDiagram, "--out", loanXML)
	equal(t, strings.Contains(w.Want(0, "check").Stdout, "stale-xml"), false)
	w.edit(loanDiagram, `name="Lend"`, `name="Hand over"`)
	holds(t, w.Want(0, "check").Stdout, "warning", `"Lend" -> "Hand over"`, `source = "diagram"`, "fluig process build")
	holds(t, strings.Join(w.wantSteps(loanCreated).Warnings, "\n"), "Hand over")
	equal(t, w.loanStates()["Lend"], 5)
	w.edit(loanDiagram, `targetRef="task5"`, fmt.Sprintf(`targetRef="endevent%d"`, w.loanStates()["Done"]))
	holds(t, w.Want(7, "check").Stdout, "only the diagram has link")
}

func TestPullAsYAML(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.Want(0, "pull", "--processes", "yaml", "--env", "teste")
	holds(t, w.ReadFile("workflow/diagrams/compras.process.yaml"), "id: compras", "\nlayout:")
	w.Want(0, "diff", "--exit-code", "--env", "teste")
	holds(t, w.Want(0, "pull", "--env", "teste", "--format", "json", "--jq", ".files | length").Stdout, "0")
	_, err := os.Stat(filepath.Join(w.Dir, "workflow/.resources"))
	equal(t, os.IsNotExist(err), true)
}

func TestPullBringsAColleaguesChange(t *testing.T) {
	t.Parallel()
	for file, w := range map[string]*world{loanYAML: withLoan(t), loanDiagram: drawnLoan(t)} {
		if file == loanDiagram {
			w.WriteFile(manifest, "version = 1\n[processes.loan]\nsource = \"diagram\"\n")
		}
		w.wantSteps(loanCreated)
		written := w.ReadFile(file)
		w.Want(0, "pull", "workflow", "--env", "prod")
		equal(t, w.ReadFile(file), written)

		w.WriteFile("theirs.yaml", strings.Replace(loanSource, "task: Lend", "task: Hand over", 1))
		w.Want(0, "process", "publish", "--file", "theirs.yaml", "--base", "1", "--env", "prod", "--yes")
		holds(t, w.Want(1, "process", "publish", "--file", "theirs.yaml", "--base", "1", "--env", "prod", "--yes").Stderr, "is on version 2")
		w.Want(0, "pull", "workflow", "--env", "prod")
		holds(t, w.ReadFile(file), map[string]string{loanYAML: "  # The desk hands it over.\n  lend: {task: Hand over", loanDiagram: `name="Hand over"`}[file])
		w.wantSettled()
	}
}
