// Package orders gives tests a process with an error event, which the demo's processes lack.
package orders

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

// Process is the id of the process.
const Process = "orders"

const definition = `id: orders
name: Orders
manager: {role: gestor}
steps:
  ask: {start: Ask, number: 1, next: send}
  send: {service: Send to the ERP, number: 2, attempts: 1, onError: repair, next: confirm}
  repair: {task: Repair, number: 3, assign: {poolGroup: Compras}, next: send}
  confirm: {task: Confirm, number: 4, assign: {poolGroup: Financeiro}, next: done}
  done: {end: Done, number: 5}
`

const script = `function servicetask2(attempt, message) {
  if (DatasetFactory.getDataset("ds_erp", null, null, null).rowsCount == 0) throw "the ERP is down";
}
`

// Install releases the process. Its service task fails until [SetERP] says otherwise.
func Install(t testing.TB, k *testkit.Kit) {
	t.Helper()
	Release(t, k, definition, processxml.Event{ID: "servicetask2", Code: script})
	SetERP(k, false)
}

// Release creates a process from its YAML.
func Release(t testing.TB, k *testkit.Kit, yaml string, scripts ...processxml.Event) {
	t.Helper()
	model, err := diagram.Read("test.process.yaml", []byte(yaml))
	testkit.NoError(t, err)
	model.Scripts = scripts
	xml, err := model.Encode(diagram.XML)
	testkit.NoError(t, err)
	def, err := processxml.Parse(xml)
	testkit.NoError(t, err)
	_, err = bpm.New(k.Client).Import(t.Context(), def, bpm.PublishOptions{Release: true, Create: true})
	testkit.NoError(t, err)
}

// SetERP decides whether the service task succeeds.
func SetERP(k *testkit.Kit, isUp bool) {
	source := `function createDataset() { var d = DatasetBuilder.newDataset(); d.addColumn("up"); ROW return d; }`
	k.Server.AddDataset("ds_erp", strings.Replace(source, "ROW", map[bool]string{true: `d.addRow(["yes"]);`}[isUp], 1))
}

// Start starts a request, which then waits for its service task.
func Start(t testing.TB, k *testkit.Kit) int {
	t.Helper()
	outcome, err := bpm.New(k.Client).Start(t.Context(), Process, bpm.SendOptions{})
	testkit.NoError(t, err)
	return outcome.ID
}
