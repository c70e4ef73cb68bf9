package rm_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/rm"
)

const newPerson = "<RhuPessoa><PPessoa><CODIGO>-1</CODIGO><NOME>Rui &amp; Cia</NOME></PPessoa></RhuPessoa>"

func supplier(fields, children string) string {
	return "<FinCFOBR><FCFO><CODCOLIGADA>1</CODCOLIGADA><CODCFO>000101</CODCFO>" + fields + "</FCFO>" + children + "</FinCFOBR>"
}

func TestSaveRecord(t *testing.T) {
	bothWays(t, func(t *testing.T, _ *testkit.Kit, s *rm.Service) {
		saved, err := s.SaveRecord(t.Context(), people, newPerson, rm.SaveOptions{})
		testkit.NoError(t, err)
		wantJSON(t, saved, `{"key":"4"}`)

		saved, err = s.SaveRecord(t.Context(), suppliers, supplier("<LIMITECREDITO>10,50</LIMITECREDITO><CODETD/><NOEM>x</NOEM>", ""), rm.SaveOptions{})
		testkit.NoError(t, err)
		wantJSON(t, saved, `{"key":"1;000101","warnings":["FCFO.CODETD is empty, which clears it","FCFO.NOEM was sent as \"x\" and is stored as \"\""]}`)

		_, err = s.SaveRecord(t.Context(), people, "<R><PPessoa><CODIGO>-1</CODIGO></PPessoa></R>", rm.SaveOptions{})
		testkit.WantError(t, err, fluig.ErrRefused, "Nome deve ser informado")
		_, err = s.SaveRecord(t.Context(), suppliers, "<R><FCFO><NOME>x</NOME></FCFO></R>", rm.SaveOptions{})
		if fluig.CodeOf(err) != fluig.ErrRefused || err.Error() != "RM: Column 'CODCFO' does not allow nulls." {
			t.Errorf("got %v", err)
		}
	})
}

func TestSaveRecordRefusesToLoseData(t *testing.T) {
	k, s := direct(t)
	before := k.Server.Snapshot()
	for _, c := range []struct {
		xml, says string
		code      fluig.Code
	}{
		{supplier("", "<FCFOCONTATO/>"), "would delete all", fluig.ErrConflict},
		{supplier("<LIMITECREDITO>10.50</LIMITECREDITO>", ""), "drop the point", fluig.ErrInvalid},
		{supplier("", "<FCFO><NOME>x</NOME></FCFO>"), "this has 2", fluig.ErrInvalid},
		{newPerson, "this has 0", fluig.ErrInvalid},
		{"<FCFO><NOME>x</NOME></FCFO>", "no fields", fluig.ErrInvalid},
		{supplier("<NOME>A & B</NOME>", ""), "well-formed", fluig.ErrInvalid},
	} {
		_, err := s.SaveRecord(t.Context(), suppliers, c.xml, rm.SaveOptions{})
		testkit.WantError(t, err, c.code, c.says)
	}
	_, err := s.SaveRecord(t.Context(), rm.DataServer{Name: people.Name}, newPerson, rm.SaveOptions{})
	testkit.WantError(t, err, fluig.ErrInvalid, "needs a context")
	if k.Server.Snapshot() != before {
		t.Fatal("a refused save changed RM")
	}

	_, err = s.SaveRecord(t.Context(), suppliers, supplier("<LIMITECREDITO>10.50</LIMITECREDITO>", ""), rm.SaveOptions{DecimalPoint: true})
	testkit.WantError(t, err, fluig.ErrPartial, `stored as "1050"`)
	saved, err := s.SaveRecord(t.Context(), suppliers, supplier("", "<FCFOCONTATO/>"), rm.SaveOptions{DeleteChildren: true})
	testkit.NoError(t, err)
	wantJSON(t, saved.Warnings, `["every row of FCFOCONTATO in this record is deleted"]`)
	if record, err := s.ReadRecord(t.Context(), suppliers, saved.Key); err != nil || len(record.Tables) != 1 {
		t.Errorf("got %+v, %v", record, err)
	}
}

func TestSaveRecordWithALostAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		fault  fluigtest.FaultKind
		server rm.DataServer
		xml    string
		code   fluig.Code
	}{
		"update that happened":  {fluigtest.LostAnswer, suppliers, supplier("<NOME>Novo</NOME>", ""), ""},
		"update that may not":   {fluigtest.LostRequest, suppliers, supplier("<NOME>Novo</NOME>", ""), fluig.ErrUnknownOutcome},
		"insert that did not":   {fluigtest.ServerError, people, strings.Replace(newPerson, "-1", "9", 1), fluig.ErrServer},
		"insert with a new key": {fluigtest.LostAnswer, people, newPerson, fluig.ErrUnknownOutcome},
	} {
		t.Run(name, func(t *testing.T) {
			k, s := direct(t)
			k.Server.Inject(fluigtest.Fault{Kind: c.fault, Route: "SaveRecord"})
			if _, err := s.SaveRecord(t.Context(), c.server, c.xml, rm.SaveOptions{}); fluig.CodeOf(err) != c.code || len(k.Server.Writes()) != 1 {
				t.Errorf("got %v after %v", err, k.Server.Writes())
			}
		})
	}
}

func TestResultsThatAreNoSuccess(t *testing.T) {
	t.Parallel()
	for result, code := range map[string]fluig.Code{
		"": fluig.ErrUnknownOutcome, "Erro": fluig.ErrUnknownOutcome, "99": fluig.ErrUnknownOutcome,
		"1 registro inválido": fluig.ErrRefused, "NullReferenceException": fluig.ErrRefused,
	} {
		if _, err := answering(t, map[string]string{"SaveRecord": result}).SaveRecord(t.Context(), people, newPerson, rm.SaveOptions{}); fluig.CodeOf(err) != code {
			t.Errorf("a save answered with %q gave %v", result, err)
		}
	}
	for result, code := range map[string]fluig.Code{
		"": fluig.ErrNotDone, "Exclusão de registro(s) realizado com sucesso": fluig.ErrNotDone, "Sem permissão": fluig.ErrRefused,
	} {
		if _, err := answering(t, map[string]string{"DeleteRecordByKey": result}).DeleteRecord(t.Context(), people, "1"); fluig.CodeOf(err) != code {
			t.Errorf("a delete that did nothing, answered with %q, gave %v", result, err)
		}
	}
	err := answering(t, map[string]string{"ExecuteWithXmlParams": "0"}).Execute(t.Context(), "Proc", "<P/>")
	testkit.WantError(t, err, fluig.ErrUnknownOutcome)
}

func TestDeleteRecord(t *testing.T) {
	k, s := direct(t)
	_, err := s.DeleteRecord(t.Context(), suppliers, "1;000101")
	testkit.WantError(t, err, fluig.ErrRefused, "não pode ser excluído")
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Route: "DeleteRecordByKey"})
	if was, err := s.DeleteRecord(t.Context(), people, "2"); err != nil || was.Tables[0].Rows[0]["NOME"] != "João Araújo" {
		t.Errorf("got %+v, %v", was, err)
	}
	_, err = s.DeleteRecord(t.Context(), people, "2")
	testkit.WantError(t, err, fluig.ErrNotFound)
}

func TestExecute(t *testing.T) {
	_, s := direct(t)
	const process = "FinCFOInativacaoProc"
	testkit.NoError(t, s.Execute(t.Context(), process, `<?xml version="1.0" encoding="utf-16"?><P><CodCfo>000103</CodCfo></P>`))
	if record, err := s.ReadRecord(t.Context(), suppliers, "1;000103"); err != nil || record.Tables[0].Rows[0]["ATIVO"] != "0" {
		t.Errorf("got %+v, %v", record, err)
	}
	testkit.WantError(t, s.Execute(t.Context(), process, "<P><CodCfo>9</CodCfo></P>"), fluig.ErrRefused, "não encontrado")
	testkit.WantError(t, s.Execute(t.Context(), process, "<P>"), fluig.ErrInvalid)
}

func TestFailuresAroundASaveAreTold(t *testing.T) {
	k, s := direct(t)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "ReadRecord"})
	if saved, err := s.SaveRecord(t.Context(), people, newPerson, rm.SaveOptions{}); err != nil || !strings.Contains(strings.Join(saved.Warnings, ""), "not checked") {
		t.Errorf("got %+v, %v", saved, err)
	}
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "editDataset"})
	_, err := rm.New(k.Client).SaveRecord(t.Context(), people, "<R><PPessoa><CODIGO>-1</CODIGO></PPessoa></R>", rm.SaveOptions{})
	testkit.WantError(t, err, fluig.ErrRefused, "Nome deve ser informado", "may be left on the server")
}
