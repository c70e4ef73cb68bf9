package rm_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/rm"
)

func TestQuery(t *testing.T) {
	bothWays(t, func(t *testing.T, k *testkit.Kit, s *rm.Service) {
		got, err := s.Query(t.Context(), rm.Sentence{
			Code: "FORNECEDORES", Company: 1, System: "F", Params: map[string]string{"CODCOLIGADA": "1"}, Fields: []string{"nome", "LIMITECREDITO", "NOEM"},
		})
		testkit.NoError(t, err)
		wantJSON(t, got, `{"name":"FORNECEDORES","columns":["NOME","LIMITECREDITO","NOEM"],"values":[{"LIMITECREDITO":"150000","NOME":"Aços São Bento"},`+
			`{"NOME":"Fundição Três Corações"},{"LIMITECREDITO":"27300.75","NOME":"Elétrica Paraná \u0026 Cia"}],"warnings":["no row has a value under NOEM; check its spelling"]}`)

		for why, params := range map[string]map[string]string{"holds a ;": {"UF": "SP;X=1"}, "is empty": {"UF": ""}, "cannot be the name": {"A=B": "1"}} {
			_, err := s.Query(t.Context(), rm.Sentence{Code: "PESSOAS.UF", Params: params, Fields: []string{"NOME"}})
			testkit.WantError(t, err, fluig.ErrInvalid, why)
		}
		if writes := k.Server.Writes(); len(writes) > 0 {
			t.Errorf("wrote %v", writes)
		}
	})
}

func TestQueryDirectly(t *testing.T) {
	_, s := direct(t)
	got, err := s.Query(t.Context(), rm.Sentence{Code: "PESSOAS"})
	testkit.NoError(t, err)
	wantJSON(t, got.Columns, `["CODIGO","NOME","EMAIL","DATA NASCIMENTO"]`)
	got, err = s.Query(t.Context(), rm.Sentence{Code: "PESSOAS.UF", Params: map[string]string{"UF": "AC"}})
	testkit.NoError(t, err)
	wantJSON(t, got, `{"name":"PESSOAS.UF","columns":[],"values":[]}`)
	_, err = s.Query(t.Context(), rm.Sentence{Code: "NADA"})
	testkit.WantError(t, err, fluig.ErrRefused, "0|G|NADA")
}

func TestQueryThroughTheBridge(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	s, missing := rm.New(k.Client), rm.Sentence{Code: "NADA", Fields: []string{"NOME"}}
	got, err := s.Query(t.Context(), missing)
	if err != nil || len(got.Rows) != 0 || !strings.HasPrefix(strings.Join(got.Warnings, ""), "no rows, or RM failed") {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = withRM(k, fluig.RMConfig{BridgeDataset: "ds_outra"}).Query(t.Context(), missing)
	testkit.WantError(t, err, fluig.ErrConfig, "ds_outra")
	_, err = s.Query(t.Context(), rm.Sentence{Code: "PESSOAS"})
	testkit.WantError(t, err, fluig.ErrInvalid, "fields")
	missing.Params = map[string]string{"codSentenca": "OUTRA"}
	_, err = s.Query(t.Context(), missing)
	testkit.WantError(t, err, fluig.ErrInvalid, "reserves")
}

func TestSchema(t *testing.T) {
	bothWays(t, func(t *testing.T, _ *testkit.Kit, s *rm.Service) {
		schema, err := s.Schema(t.Context(), rm.DataServer{Name: "FinCFODataBR"})
		testkit.NoError(t, err)
		wantJSON(t, []any{schema.Root, len(schema.Fields), schema.Fields[1]},
			`["FinCFOBR",10,{"table":"FCFO","name":"CODCFO","caption":"Código","type":"string","key":2,"required":true}]`)
		_, err = s.Schema(t.Context(), rm.DataServer{Name: "Nada"})
		testkit.WantError(t, err, fluig.ErrNotFound, "Nada")
		_, err = s.Schema(t.Context(), rm.DataServer{Name: "FinCFODataBR", Context: "CODCOLIGADA=1,CODSISTEMA=G"})
		testkit.WantError(t, err, fluig.ErrInvalid, "KEY=value")
	})
}

func TestSchemaWithPrefixesAndRestrictions(t *testing.T) {
	t.Parallel()
	schema, err := answering(t, map[string]string{"GetSchema": `<D><xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:m="urn:m">
<xs:element name="D" m:IsDataSet="true"><xs:complexType><xs:choice><xs:element name="T"><xs:complexType><xs:sequence>
  <xs:element name="A" default="x" minOccurs="0"><xs:simpleType><xs:restriction base="xs:string"><xs:maxLength value="8"/></xs:restriction></xs:simpleType></xs:element>
  <xs:element name="U"><xs:complexType><xs:sequence><xs:element name="B" type="xs:short"/></xs:sequence></xs:complexType></xs:element>
</xs:sequence></xs:complexType></xs:element></xs:choice></xs:complexType>
<xs:unique m:PrimaryKey="true"><xs:selector xpath=".//mstns:U"/><xs:field xpath="mstns:B"/></xs:unique>
<xs:unique><xs:selector xpath=".//mstns:T"/><xs:field xpath="mstns:A"/></xs:unique></xs:element></xs:schema></D>`}).Schema(t.Context(), people)
	testkit.NoError(t, err)
	wantJSON(t, schema.Fields, `[{"table":"T","name":"A","type":"string","maxLength":8,"default":"x"},{"table":"U","name":"B","type":"short","key":1,"required":true}]`)
}

func TestServiceSettings(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	k.Server.AddDataset("ds_errada", `function createDataset() { var d = DatasetBuilder.newDataset(); d.addColumn("u"); d.addRow(["segredo-do-rm"]); return d; }`)
	for _, c := range []struct {
		service, login string
		code           fluig.Code
	}{
		{"RM_DataServer", "ds_rm_acesso:usuario:senha", ""},
		{"RM_DataServer", "", fluig.ErrAuth},
		{"RM_DataServer", "ds_errada:u:u", fluig.ErrAuth},
		{"RM_DataServer", "ds_rm_acesso:usuario:password", fluig.ErrConfig},
		{"RM_DataServer", "ds_nada:usuario:senha", fluig.ErrConfig},
		{"RM_DataServer", "ds_rm_acesso", fluig.ErrConfig},
		{"Nada", "", fluig.ErrConfig},
	} {
		if _, err := withRM(k, fluig.RMConfig{Service: c.service, LoginDataset: c.login}).Schema(t.Context(), people); fluig.CodeOf(err) != c.code {
			t.Errorf("%+v gave %v", c, err)
		}
	}
	for _, e := range k.Traffic.Exchanges() {
		if strings.Contains(string(e.Body), "segredo-do-rm") {
			t.Errorf("RM's password was sent to %s", e.URL)
		}
	}
}

func TestRefusedRMPasswordIsSentOnce(t *testing.T) {
	k, _ := direct(t)
	for _, code := range []fluig.Code{fluig.ErrAuth, fluig.ErrLoginBlocked} {
		_, err := withRM(k, fluig.RMConfig{Host: k.Server.URL, User: fluigtest.Login, Password: "wrong-password"}).Schema(t.Context(), people)
		testkit.WantError(t, err, code)
	}
	if n := k.Server.RefusedLogins(); n != 1 {
		t.Errorf("%d refused logins", n)
	}
	testkit.NoError(t, k.Client.Ping(t.Context()))
}

func TestReadView(t *testing.T) {
	k, s := direct(t)
	for filter, rows := range map[string]int{"": 3, "NOME = " + rm.Quote("Cecília D'Ávila") + " -- só ela": 1} {
		if tables, err := s.ReadView(t.Context(), people, filter); err != nil || len(tables[0].Rows) != rows {
			t.Errorf("%q gave %v, %v", filter, tables, err)
		}
	}
	for _, filter := range []string{"1=1; DELETE FROM PPESSOA", "1=1 DELETE FROM PPESSOA", "1=0) OR (1=1"} {
		_, err := s.ReadView(t.Context(), people, filter)
		testkit.WantError(t, err, fluig.ErrInvalid)
	}
	_, err := rm.New(k.Client).ReadView(t.Context(), people, "")
	testkit.WantError(t, err, fluig.ErrConfig, "no RM host")
}

func TestAnswersOfARead(t *testing.T) {
	t.Parallel()
	tables, err := answering(t, map[string]string{"ReadView": `<NewDataSet><xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element/></xs:schema>
		<A><X>1</X><Z/></A><B><K>k</K></B><A><X>2</X><Y> y </Y><Z>z</Z><B><K>nested</K></B></A></NewDataSet>`}).ReadView(t.Context(), people, "")
	testkit.NoError(t, err)
	wantJSON(t, tables, `[{"name":"A","columns":["X","Y","Z"],"values":[{"X":"1","Z":""},{"X":"2","Y":" y ","Z":"z"}]},`+
		`{"name":"B","columns":["K"],"values":[{"K":"k"},{"K":"nested"}]}]`)

	for result, code := range map[string]fluig.Code{
		"Excedeu numero de licenças\r\n=====\r\n at RM.Lib": fluig.ErrRefused,
		"Erro em <b>campo</b>":                              fluig.ErrRefused,
		"<NewDataSet><A>":                                   fluig.ErrBadAnswer,
		"<NewDataSet/>Erro":                                 fluig.ErrBadAnswer,
		"":                                                  fluig.ErrBadAnswer,
	} {
		_, err := answering(t, map[string]string{"ReadView": result}).ReadView(t.Context(), people, "")
		if fluig.CodeOf(err) != code || strings.Contains(err.Error(), "RM.Lib") {
			t.Errorf("%q gave %v", result, err)
		}
	}
}

func TestLoginRefusedThroughFluigIsSentOnce(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	try := func(login string) error {
		_, err := withRM(k, fluig.RMConfig{Service: "RM_DataServer", LoginDataset: login}).Schema(t.Context(), people)
		return err
	}
	for range 2 {
		testkit.WantError(t, try(""), fluig.ErrAuth, "RM_DataServer")
		sent := len(k.Server.Requests())
		testkit.WantError(t, try(""), fluig.ErrLoginBlocked, "RM_DataServer")
		if again := k.Server.Requests()[sent:]; len(again) > 0 {
			t.Fatalf("a blocked call sent %v", again)
		}
		testkit.NoError(t, try("ds_rm_acesso:usuario:senha"))
		testkit.NoError(t, k.Client.ResetSession(t.Context()))
	}
}

func TestARefusedFluigLoginDoesNotBlockRM(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	wrong := k.Config
	wrong.Password = "wrong-password"
	_, err := rm.New(k.NewClient(wrong)).Schema(t.Context(), people)
	testkit.WantError(t, err, fluig.ErrAuth)
	_, err = rm.New(k.Client).Schema(t.Context(), people)
	testkit.NoError(t, err)
}
