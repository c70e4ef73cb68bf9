package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_ged_list":           {Args: op.Args{"parentId": "27", "order": "-documentId", "pageSize": 2}},
	"fluig_ged_list/root":      {},
	"fluig_ged_list/recursive": {Args: op.Args{"parentId": 27, "recursive": true}},
	"fluig_ged_path":           {Args: op.Args{"documentId": "29"}},
	"fluig_ged_path/root":      {Args: op.Args{"documentId": "29", "rootId": "27"}},
	"fluig_ged_get":            {Args: op.Args{"documentId": "/financeiro/logo.png"}},
	"fluig_ged_download":       {Args: op.Args{"documentId": "31", "destino": "imagens/marca.png"}},
	"fluig_ged_download/named": {Args: op.Args{"documentId": "31"}, Files: map[string]string{"logo.png": "mine"}},
	"fluig_ged_upload": {
		Args:  op.Args{"caminhoLocal": "nota.txt", "parentId": "27", "nomeArquivo": "Nota nº 1.txt"},
		Files: map[string]string{"nota.txt": "Nota fiscal"},
	},
	"fluig_ged_pull": {Args: op.Args{"parentId": "27", "dir": "copia", "concurrency": 1}},
	"fluig_ged_push": {
		Args:  op.Args{"dir": "envio", "parentId": "28", "concurrency": 1},
		Files: map[string]string{"envio/a.txt": "a", "envio/2026/b.txt": "b", "envio/.env": "SECRET=1"},
		Setup: inAnyOrder, // the undo journal reads the new documents back together
	},
	"fluig_process_attachments/out": {Flags: []string{"--process", "compras", "--status", "open", "--out", "anexos"}, Setup: inAnyOrder},

	"fluig_ged_mkdir":  {Args: op.Args{"parentId": "/Financeiro/Notas"}},
	"fluig_ged_rename": {Args: op.Args{"documentId": "31", "name": "marca.png"}},
	"fluig_ged_move":   {Args: op.Args{"documentId": "31", "parentId": "/RH"}},
	"fluig_ged_delete": {Args: op.Args{"documentId": "28", "recursive": true}},
	"fluig_ged_restore": {Args: op.Args{"documentId": "31"}, Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.Want(0, "ged", "delete", "31", "--env", "teste", "--yes")
	}},
})
