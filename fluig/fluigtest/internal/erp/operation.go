// Package erp imitates RM: its sentences, DataServers and tables.
package erp

import (
	"errors"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

// Server is the RM of a company.
type Server struct {
	*store.State
	TimeLimit time.Duration // of a query
}

// SQLTables returns RM's database.
func (s Server) SQLTables() []tabular.SQLTable { return kit.Map(RMTables(), s.rmSQLTable) }

// Operation is an operation of RM's document/literal services.
type Operation struct {
	Contract, Name string
	Parts          []string
	Write          bool
	// Run returns the result, which may be an error text. An error is a fault.
	Run func(s Server, args []string) (string, error)
}

// Operations lists what RM's services offer.
func Operations() []Operation {
	const data = "IwsDataServer"
	parts := strings.Fields
	constant := func(result string) func(Server, []string) (string, error) {
		return func(Server, []string) (string, error) { return result, nil }
	}
	return []Operation{
		{"IwsBase", "AutenticaAcesso", nil, false, constant("1")},
		{"IRMSServer", "CheckServiceActivity", nil, false, constant("true")},
		{"IwsConsultaSQL", "RealizarConsultaSQL", parts("codSentenca codColigada codSistema parameters"), false, Server.rmRunSentence},
		{data, "IsValidDataServer", parts("DataServerName"), false, onDataServer(func(Server, rmDataServer, string) (string, error) { return "true", nil })},
		{data, "GetSchema", parts("DataServerName Contexto"), false, onDataServer(Server.rmSchema)},
		{data, "ReadView", parts("DataServerName Filtro Contexto"), false, onDataServer(Server.rmReadView)},
		{data, "ReadRecord", parts("DataServerName PrimaryKey Contexto"), false, onDataServer(Server.rmReadRecord)},
		{data, "SaveRecord", parts("DataServerName XML Contexto"), true, onDataServer(Server.rmSaveRecord)},
		{data, "DeleteRecordByKey", parts("DataServerName PrimaryKey Contexto"), true, onDataServer(Server.rmDeleteRecord)},
		{"IwsProcess", "ExecuteWithXmlParams", parts("ProcessServerName strXmlParams"), true, Server.rmExecute},
	}
}

// FindOperation finds an operation of a contract such as IwsDataServer.
func FindOperation(contract, name string) (Operation, bool) {
	for _, op := range Operations() {
		if op.Contract == contract && op.Name == name {
			return op, true
		}
	}
	return Operation{}, false
}

// rmRefusal is a business error as RM puts it inside a 200.
func rmRefusal(message string) (string, error) {
	return message + "\r\n=======================================\r\n" +
		"   at RM.Lib.Server.RMSDataServer.InternalSaveRecord(DataSet dataSet)\r\n" +
		"   at RM.Lib.Server.RMSDataServer.SaveRecord(RMSContext context, DataSet dataSet)", nil
}

// rmExecute knows one process, which deactivates the supplier in its CodCfo element.
func (s Server) rmExecute(args []string) (string, error) {
	if args[0] != "FinCFOInativacaoProc" {
		return "", errors.New("Classe não encontrada: " + args[0])
	}
	params, err := parseRMXML(args[1])
	if err != nil {
		return rmRefusal("Erro ao ler os parâmetros do processo.")
	}
	for _, supplier := range s.RM["FCFO"] {
		if supplier["CODCFO"] == params.Str("CodCfo") {
			supplier["ATIVO"] = "0"
			return "1", nil
		}
	}
	return rmRefusal("Cliente/Fornecedor não encontrado.")
}

// parseRMXML skips the declaration, whose encoding means nothing inside a string.
func parseRMXML(text string) (*xmlnode.Node, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "<?xml") {
		_, text, _ = strings.Cut(text, "?>")
	}
	return xmlnode.Parse([]byte(text))
}
