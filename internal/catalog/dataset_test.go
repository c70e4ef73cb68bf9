package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/testkit/shell"
)

const groupsDataset = `function createDataset(f, c, o) { return DatasetFactory.getDataset("group", f, c, o); }`

func withSuppliersDraft(_ *testing.T, w *shell.World, _ op.Args) {
	w.Kit.Server.AddDatasetDraft("ds_fornecedores", groupsDataset)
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
	"fluig_dataset_delete":            {Args: op.Args{"datasetId": "ds_produtos"}, Server: []fluigtest.Option{fluigtest.WithDatasetRemoval()}},
	"fluig_dataset_delete/deactivate": {Args: op.Args{"datasetId": "ds_produtos"}},
})
