package catalog_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/job/undo"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_undo":      {Setup: editToUndo},
	"fluig_undo/save": {Setup: editToUndo, Args: op.Args{"destino": "before"}, ReadsOnly: true},
	"fluig_undo/list": {Args: op.Args{"list": true}, ReadsOnly: true, Setup: func(t *testing.T, w *shell.World, _ op.Args) {
		editToUndo(t, w, op.Args{})
		w.Mask(`("time": ")[^"]+`, "${1}TIME")
	}},
})

func editToUndo(_ *testing.T, w *shell.World, args op.Args) {
	var saved struct{ UndoID string }
	w.WriteFile("ds_produtos.js", "function createDataset() { return DatasetBuilder.newDataset(); }\n")
	w.JSON(&saved, "dataset", "save", "ds_produtos", "--file", "ds_produtos.js", "--env", "teste", "--yes")
	w.Mask(saved.UndoID, "ID")
	args["undoId"] = saved.UndoID
}

func TestEveryWriteIsUndoneOrListedAsIrreversible(t *testing.T) {
	eachCase(t, writeCase, func(t *testing.T, name string) {
		x := start(t, name)
		before := x.undoEntries()
		x.Want(0, x.commandLine(x.confirmed())...)
		entries := slices.DeleteFunc(x.undoEntries(), func(e undo.Summary) bool { return slices.Contains(before, e) })
		if len(entries) == 0 && !leavesNothing[x.op.Tool] {
			t.Fatal("the write left no undo entry")
		}
		for _, entry := range entries {
			got := x.Run("undo", entry.ID, "--env", "teste", "--yes")
			var report undo.Report
			if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil || entry.Reversible != (got.Status == 0) && !cannotGoBack[name] {
				t.Fatalf("undo of %q: exit %d\n%s%s", entry.Changes, got.Status, got.Stdout, got.Stderr)
			}
			for _, left := range report.Differs {
				if left.Note == undo.NoKnownWay {
					t.Errorf("undo neither handles a %s nor lists it as irreversible", left.Kind)
				}
			}
		}
	})
}

// leavesNothing names the writes whose only change is a scratch dataset, which they remove.
var leavesNothing = map[string]bool{
	"fluig_db_query": true, "fluig_db_sweep": true, "fluig_rm_db_query": true, "fluig_rm_dataserver_schema": true, "fluig_service_list": true,
	"fluig_process_error_log": true, "fluig_log": true,
}

// cannotGoBack names the cases that Fluig gives no way back from, though their kind has one.
var cannotGoBack = map[string]bool{"fluig_project_deploy": true}

func (x *trial) undoEntries() []undo.Summary {
	list, err := undo.Open(x.Config.StateDir).List("", 1000)
	testkit.NoError(x.t, err)
	return list.Entries
}

func TestAnOverwrittenRMRecordIsStored(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	var saved struct{ UndoID string }
	w.JSON(&saved, "rm", "save", "RhuPessoaData", "--xml", "<R><PPessoa><CODIGO>2</CODIGO><NOME>Outro</NOME></PPessoa></R>",
		"--context", "CODCOLIGADA=1;CODSISTEMA=V;CODUSUARIO=demo", "--env", "teste", "--yes")
	files, err := undo.Open(w.Config.StateDir).Files("", saved.UndoID)
	testkit.NoError(t, err)
	if was := string(files[0].Content); !strings.Contains(was, "<CODIGO>2</CODIGO>") || strings.Contains(was, "Outro") {
		t.Fatal(was)
	}
}
