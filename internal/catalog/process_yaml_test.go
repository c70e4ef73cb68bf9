package catalog_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

const loanYAML = `id: loan
steps:
  ask: {start: Ask, number: 1, next: lend}
  lend: {task: Lend, number: 2, assign: {executor: ask}, next: done}
  done: {end: Done, number: 3}
`

var _ = cases(map[string]opCase{
	"fluig_process_yaml":         {Args: op.Args{"processId": "compras"}},
	"fluig_process_build":        {Args: op.Args{"path": "loan.process.yaml"}, Files: map[string]string{"loan.process.yaml": loanYAML}},
	"fluig_process_publish_yaml": {Args: op.Args{"yaml": loanYAML, "release": false}},
	"fluig_process_publish_yaml/change": {Args: op.Args{"baseVersion": 1}, Setup: func(_ *testing.T, w *shell.World, args op.Args) {
		w.WriteFile("loan.yaml", loanYAML)
		w.Want(0, "process", "publish", "--file", "loan.yaml", "--env", "teste", "--yes")
		args["yaml"] = strings.Replace(loanYAML, "task: Lend", "task: Hand over", 1)
	}},
})
