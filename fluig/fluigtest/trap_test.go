package fluigtest_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func TestDatasetTraps(t *testing.T) {
	t.Parallel()
	s := fluigtest.New()
	s.AddDataset("ds_muitos", `function createDataset() { var d = DatasetBuilder.newDataset(); d.addColumn("n");
		for (var i = 0; i < 301; i++) d.addRow([i]); d.addRow(["→"]); return d; }`)
	b := asAdmin(t, s)
	if got := b.want(runDataset+"ds_muitos", "", http.StatusOK); strings.Count(got.body, `"n":`) != 300 {
		t.Error("a search without a limit was not cut at 300 rows")
	}
	b.want(runDataset+"ds_muitos&limit=0", "", http.StatusOK, `{"n":300},{"n":"?"}`)
	b.want(runDataset+"ds_nada", "", http.StatusOK, `"values":null`)
	b.want(runDataset+"colleague&field=nada", "", http.StatusOK, `"values":null`)
	b.want(runDataset+"colleague&constraintsField=login", "", http.StatusInternalServerError)
	b.want(runDataset+"ds_fornecedores&constraintsField=uf&constraintsInitialValue=AC&constraintsFinalValue=AC&constraintsType=MUST", "", http.StatusOK, `"uf":""`)
	b.want("POST /api/public/ecm/dataset/datasets", `{"name":"ds_muitos","constraints":[{"_field":"q","_initialValue":"select 1 from t"}]}`, http.StatusOK, `"content":{}`)
	b.want("GET /ecm/api/rest/ecm/dataset/loadDataset?datasetId=ds_nada", "", http.StatusInternalServerError)
	b.want(createDataset, newDataset("ds_muitos"), http.StatusOK, "Já existe")
}

func TestDatasetsOverSOAP(t *testing.T) {
	t.Parallel()
	b := anonymous(t, fluigtest.New())
	call := func(operation, parts string, status int, phrases ...string) {
		t.Helper()
		b.with("SOAPAction", `"`+operation+`"`).want("POST /webdesk/ECMDatasetService", envelope(`<w:`+operation+` xmlns:w="http://ws.dataservice.ecm.technology.totvs.com/">`+
			`<companyId>1</companyId><username>demo</username><password>demo</password>`+parts+`</w:`+operation+`>`), status, phrases...)
	}
	const name, everything = "<name>ds_novo</name>", "<fields/><constraints/><order/>"
	call("addDataset", name+"<description>a</description><impl>"+returning("return 1;")+"</impl>", http.StatusOK, "OK")
	call("updateDataset", name+"<description>b</description><impl>"+returning("return 2;")+"</impl>", http.StatusOK, "OK")
	call("loadDataset", name, http.StatusOK, "<datasetDescription>b<")
	call("getAvailableDatasets", "", http.StatusOK, "ds_novo")
	call("getDataset", name+everything, http.StatusOK, "<columns>v</columns>", ">2</value>")
	call("deleteDataset", name, http.StatusOK)
	call("findAllFormulariesDatasets", "", http.StatusOK, "ds_novo") // it was only deactivated
	call("deleteDataset", "<name>colleague</name>", http.StatusInternalServerError, "faultstring")
}

func TestRMTraps(t *testing.T) {
	t.Parallel()
	const route = "POST /wsDataServer/IwsDataServer"
	view := func(parts string) string {
		return envelope(`<ReadView xmlns="http://www.totvs.com/">` + parts + `</ReadView>`)
	}
	const name, filter = "<DataServerName>RhuPessoaData</DataServerName>", "<Filtro>CODIGO=2</Filtro>"
	b := anonymous(t, fluigtest.New()).with("SOAPAction", `"http://www.totvs.com/IwsDataServer/ReadView"`)
	b.want(route, view(name+filter), http.StatusUnauthorized)
	b.with("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("demo:demo")))
	b.want(route, view(name+filter), http.StatusOK, "&lt;NOME&gt;João")
	b.want(route, view(filter+name), http.StatusInternalServerError, "Classe não encontrada")
	b.want(route, view(name), http.StatusInternalServerError, "Filtro invalido")
	b.with("SOAPAction", "ReadView").want(route, view(name+filter), http.StatusAccepted)
}

func TestValidateFormRefusesACardWrite(t *testing.T) {
	t.Parallel()
	const cards, refusal = "/ecm-forms/api/v2/cardindex/21/cards", "{Erro ao salvar dados de formulário: \n\nInforme o valor.}"
	s := fluigtest.New()
	b, before := asAdmin(t, s), s.Snapshot()
	b.want("POST "+cards, `{"values":[{"fieldId":"valor","value":""}]}`, http.StatusInternalServerError, refusal)
	b.want("PUT "+cards+"/26", `{"values":[{"fieldId":"valor","value":""}]}`, http.StatusInternalServerError, refusal)
	if s.Snapshot() != before {
		t.Error("a refused write changed something")
	}
	b.want("PUT "+cards+"/26", `{"values":[{"fieldId":"aprovado","value":"nao"}]}`, http.StatusOK, "350,00")
}
