package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

func withRMHost(_ *testing.T, w *shell.World, _ op.Args) {
	for _, suffix := range []string{"", "_PROD"} {
		w.Setenv("FLUIG_RM_HOST"+suffix, w.Server.URL)
		w.Setenv("FLUIG_RM_USER"+suffix, fluigtest.Login)
		w.Setenv("FLUIG_RM_PASS"+suffix, fluigtest.Password)
	}
}

const rmContext = "CODCOLIGADA=1;CODSISTEMA=V;CODUSUARIO=demo"

var (
	rmSentence = op.Args{
		"codSentenca": "FORNECEDORES", "fields": []string{"NOME", "LIMITECREDITO"}, "coligada": "1", "aplicacao": "F", "params": op.Args{"CODCOLIGADA": 1},
	}
	rmNewPerson = op.Args{
		"dataServerName": "RhuPessoaData", "contexto": rmContext,
		"xml": "<RhuPessoa><PPessoa><CODIGO>-1</CODIGO><NOME>Rui Falcão</NOME></PPessoa></RhuPessoa>",
	}
)

var _ = cases(map[string]opCase{
	"fluig_rm_query":        {Args: rmSentence},
	"fluig_rm_query/direct": {Args: rmSentence, Setup: withRMHost},
	"fluig_rm_db_query":     {Args: op.Args{"sql": "SELECT NOME, LIMITECREDITO FROM FCFO"}, Server: removingDatasets},
	"fluig_rm_db_exec": {Server: removingDatasets, Args: op.Args{
		"sql": "UPDATE PPESSOA SET ESTADO = ? WHERE ESTADO = ?", "params": []string{"RJ", "SP"}, "maxRows": 2,
	}},
	"fluig_service_list":                {ReadsOnly: true},
	"fluig_rm_dataserver_schema":        {Args: op.Args{"dataServerName": "RhuPessoaData"}, Server: removingDatasets},
	"fluig_rm_dataserver_schema/direct": {Args: op.Args{"dataServerName": "FinCFODataBR", "table": "fcfocontato"}, Setup: withRMHost, ReadsOnly: true},
	"fluig_rm_save_record":              {Args: rmNewPerson, Server: removingDatasets},
	"fluig_rm_save_record/direct":       {Args: rmNewPerson, Setup: withRMHost},
	"fluig_rm_read_view":                {Args: op.Args{"dataServerName": "RhuPessoaData", "filter": "ESTADO='SP'"}, Setup: withRMHost},
	"fluig_rm_read_record":              {Args: op.Args{"dataServerName": "FinCFODataBR", "primaryKey": "1;000101"}, Setup: withRMHost},
	"fluig_rm_delete_record":            {Args: op.Args{"dataServerName": "RhuPessoaData", "primaryKey": "2", "contexto": rmContext}, Setup: withRMHost},
	"fluig_rm_execute_process": {Setup: withRMHost, Args: op.Args{
		"processServerName": "FinCFOInativacaoProc", "xml": `<?xml version="1.0" encoding="utf-16"?><Params><CodCfo>000103</CodCfo></Params>`,
	}},
})
