package catalog_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

const groupsDataset = `function createDataset(f, c, o) { return DatasetFactory.getDataset("group", f, c, o); }`

func withSuppliersDraft(_ *testing.T, w *shell.World, _ op.Args) {
	w.Server.AddDatasetDraft("ds_fornecedores", groupsDataset)
}

var _ = cases(map[string]opCase{
	"fluig_dataset_run": {Args: op.Args{
		"name": "colleague", "fields": []string{"login", "colleagueName"},
		"filters": []op.Args{{"field": "login", "op": "contains", "value": "a"}},
		"order":   op.Args{"field": "login", "desc": true}, "serverLimit": 3,
	}},
	"fluig_dataset_run/phantom": {Args: op.Args{
		"name": "ds_fornecedores", "constraints": []op.Args{{"fieldName": "uf", "initialValue": "AC", "contraintType": "must"}},
	}},
	"fluig_dataset_list":              {Args: op.Args{"filtro": "CATÁLOGO"}},
	"fluig_dataset_get":               {Args: op.Args{"datasetId": "ds_produtos"}},
	"fluig_dataset_structure":         {Args: op.Args{"datasetId": "ds_fornecedores"}},
	"fluig_dataset_admin":             {Args: op.Args{"search": "ds_", "pageSize": 2}},
	"fluig_dataset_history":           {Args: op.Args{"datasetId": "ds_fornecedores", "pageSize": 1}},
	"fluig_dataset_draft_check":       {Args: op.Args{"datasetId": "ds_fornecedores"}, Setup: withSuppliersDraft},
	"fluig_dataset_save":              {Args: op.Args{"datasetId": "ds_grupos", "code": groupsDataset, "description": "Grupos de aprovação"}},
	"fluig_dataset_save/update":       {Args: op.Args{"datasetId": "ds_produtos", "code": groupsDataset}},
	"fluig_dataset_restore":           {Args: op.Args{"datasetId": "ds_fornecedores", "version": 1}},
	"fluig_dataset_enable":            {Args: op.Args{"datasetId": "ds_produtos", "ativo": false}},
	"fluig_dataset_disable":           {Args: op.Args{"datasetId": "ds_produtos"}},
	"fluig_dataset_state_set":         {Args: op.Args{"datasetId": "ds_produtos", "acao": "desativar"}},
	"fluig_dataset_delete":            {Args: op.Args{"datasetId": "ds_produtos"}, Server: []fluigtest.Option{fluigtest.WithDatasetRemoval()}, Setup: inAnyOrder},
	"fluig_dataset_delete/deactivate": {Args: op.Args{"datasetId": "ds_produtos"}, Setup: inAnyOrder},
})

func TestDatasetSaveStopsAtADraft(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	withSuppliersDraft(t, w, nil)
	save := []string{"dataset", "save", "ds_fornecedores", "--env", "teste", "--code", groupsDataset + "// new"}
	if got := w.Want(1, save...); !strings.Contains(got.Stderr, "--discard-draft") || len(w.Server.Writes()) > 0 {
		t.Errorf("said %q and wrote %v", got.Stderr, w.Server.Writes())
	}
	if got := w.Want(0, "dataset", "get", "ds_fornecedores", "--env", "teste"); !strings.Contains(got.Stderr, "draft") || !strings.Contains(got.Stdout, "defineStructure") {
		t.Errorf("get gave %+v, want the published script and a note", got)
	}
	if got := w.Want(0, append(save, "--discard-draft")...); !strings.Contains(got.Stderr, "discards") {
		t.Errorf("said %q", got.Stderr)
	}
}

func TestDatasetSaveReadsFilesAsUsersSaveThem(t *testing.T) {
	t.Parallel()
	const script = "// ação – €\r\n" + groupsDataset
	encode := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(script)
		testkit.NoError(t, err)
		return text
	}
	w := shell.Start(t)
	w.WriteFile("bom.js", encode(unicode.UTF8BOM))
	w.WriteFile("utf16.js", encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)))
	w.WriteFile("ansi.js", encode(charmap.Windows1252))

	got := w.Want(2, "dataset", "save", "ansi", "--file", "ansi.js", "--env", "teste")
	if !strings.Contains(got.Stderr, "ansi.js") || !strings.Contains(got.Stderr, "--encoding") || len(w.Server.Writes()) > 0 {
		t.Errorf("said %q and wrote %v", got.Stderr, w.Server.Writes())
	}
	for name, flags := range map[string][]string{"bom": nil, "utf16": nil, "ansi": {"--encoding", "windows-1252"}} {
		w.Want(0, append([]string{"dataset", "save", name, "--file", name + ".js", "--env", "teste"}, flags...)...)
		if got := w.Want(0, "dataset", "get", name, "--env", "teste").Stdout; got != script {
			t.Errorf("%s was saved as %q", name, got)
		}
	}
}

func TestDatasetRunForAgents(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	for _, tt := range []struct {
		args      op.Args
		rows      int // -1 for as many as fit
		truncated bool
	}{
		{op.Args{"limit": 2}, 2, false},
		{op.Args{}, -1, true},
		{op.Args{"destino": "all.csv"}, 0, false},
	} {
		var got struct {
			Total     int
			Truncated bool
			Values    []struct{}
		}
		tt.args["env"], tt.args["name"] = "teste", "ds_produtos"
		agent.JSON(&got, "fluig_dataset_run", tt.args)
		if got.Total != 750 || got.Truncated != tt.truncated || tt.rows >= 0 && len(got.Values) != tt.rows {
			t.Errorf("%v: total %d, %d rows, truncated %v", tt.args, got.Total, len(got.Values), got.Truncated)
		}
	}
	if lines := strings.Count(w.ReadFile("all.csv"), "\n"); lines != 751 {
		t.Errorf("the file has %d lines", lines)
	}
	for _, args := range []op.Args{
		{"env": "teste"},
		{"env": "teste", "file": "all.csv"},
		{"env": "teste", "name": "colleague", "filters": []op.Args{{"field": "login", "op": "eq"}}},
	} {
		if reply := agent.Call("fluig_dataset_run", args); reply.Code != "INVALID_INPUT" {
			t.Errorf("%v gave %s", args, reply.Text)
		}
	}
	if reply := agent.Call("fluig_dataset_enable", op.Args{"env": "teste", "datasetId": "ds_produtos"}); !strings.Contains(reply.Text, "ativo is required") {
		t.Errorf("enable without ativo gave %s", reply.Text)
	}
}

func TestShortenedHistoryCannotBeSaved(t *testing.T) {
	t.Parallel()
	agent := shell.Start(t).Agent()
	var history struct {
		Items []struct{ DatasetImpl string }
	}
	agent.JSON(&history, "fluig_dataset_history", op.Args{"env": "teste", "datasetId": "ds_fornecedores"})
	reply := agent.Call("fluig_dataset_save", op.Args{"env": "teste", "datasetId": "ds_fornecedores", "code": history.Items[0].DatasetImpl})
	if reply.Code != "TRUNCATED_INPUT" {
		t.Errorf("got %s", reply.Text)
	}
}

func TestDatasetSaveThatCannotBeReadBack(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	var written atomic.Bool
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Times: fluigtest.Always, Match: func(r fluigtest.Request) bool {
		if r.Write {
			written.Store(true)
		}
		return r.Write
	}})
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always, Match: func(fluigtest.Request) bool { return written.Load() }})
	got := w.Want(6, "dataset", "save", "ds_grupos", "--env", "teste", "--code", groupsDataset)
	if writes := w.Server.Writes(); !strings.Contains(got.Stderr, "OUTCOME_UNKNOWN") || len(writes) != 1 {
		t.Errorf("said %q and wrote %v", got.Stderr, writes)
	}
}
