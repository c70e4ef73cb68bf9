package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_request_export": {
		Args:  op.Args{"processId": []string{"compras"}, "processInstanceId": []int{101, 107}, "concurrency": 1},
		Flags: []string{"--out", "compras.csv", "--format", "csv"},
		Setup: func(_ *testing.T, w *shell.World, _ op.Args) { w.AnyOrder = true },
	},
	"fluig_request_export/printed": {Args: op.Args{"processId": []string{"compras"}, "processInstanceId": []int{101, 107}}},
	"fluig_card_export": {
		Args:  op.Args{"documentId": 21, "filter": "valor eq '350,00'", "concurrency": 1},
		Flags: []string{"--out", "fichas.jsonl", "--format", "jsonl"},
	},
})
