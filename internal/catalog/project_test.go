package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_project_check/offline": {Offline: true, Project: true, Files: map[string]string{"datasets/ds_rm.js": "function createDataset() {\n  var password = 'hunter22';\n}\n"}},
	"fluig_project_check":         {Setup: inAnyOrder},
	"fluig_uses":                  {Args: op.Args{"name": "centro_custo"}, Setup: inAnyOrder},
	"fluig_project_pull":          {Setup: inAnyOrder},
	"fluig_project_diff":          {Project: true, Setup: inAnyOrder},
	"fluig_code_search":           {Args: op.Args{"pattern": "centro_custo"}, Setup: inAnyOrder},
	"fluig_project_deploy":        {Project: true, Setup: inAnyOrder},
	"fluig_project_deploy/update": {Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.AnyOrder = true
		w.Want(0, "pull", "--env", "teste")
		for _, name := range []string{"datasets/ds_produtos.js", "workflow/scripts/compras.servicetask12.js", "forms/Solicitação de compra/events/validateForm.js"} {
			w.WriteFile(name, "// reviewed\n"+w.ReadFile(name))
		}
	}},
	"fluig_project_deploy/plan": {Project: true, ReadsOnly: true, Args: op.Args{"planOut": "plan.json"}, Setup: inAnyOrder},
	"fluig_project_init":        {Files: map[string]string{"forms/Cadastro de fornecedores/a.html": "<form></form>"}, Setup: inAnyOrder},
	"fluig_project_new":         {Args: op.Args{"kind": "process", "name": "purchase"}},
	"fluig_project_test": {Offline: true, Project: true, ReadsOnly: true, Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.Mask(`("seconds": ?)[\d.e-]+`, "${1}0")
	}},
	"fluig_project_test/server": {Endless: "the tests of projecttest, as each of its many writes is a start, move or cancellation"},
	"fluig_project_watch":       {Endless: "TestWatch in internal/studio"},
})
