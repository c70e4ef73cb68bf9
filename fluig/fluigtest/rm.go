package fluigtest

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const rmNamespace = "http://www.totvs.com/"

// rmOperation is an operation of RM's document/literal services.
type rmOperation struct {
	contract, name string
	parts          []string
	write          bool
	// run returns the result, which may be an error text. An error is a fault.
	run func(s *Server, args []string) (string, error)
}

func rmOperations() []rmOperation {
	const data = "IwsDataServer"
	parts := strings.Fields
	constant := func(result string) func(*Server, []string) (string, error) {
		return func(*Server, []string) (string, error) { return result, nil }
	}
	return []rmOperation{
		{"IwsBase", "AutenticaAcesso", nil, false, constant("1")},
		{"IRMSServer", "CheckServiceActivity", nil, false, constant("true")},
		{"IwsConsultaSQL", "RealizarConsultaSQL", parts("codSentenca codColigada codSistema parameters"), false, (*Server).rmRunSentence},
		{data, "IsValidDataServer", parts("DataServerName"), false, onDataServer(func(*Server, rmDataServer, string) (string, error) { return "true", nil })},
		{data, "GetSchema", parts("DataServerName Contexto"), false, onDataServer((*Server).rmSchema)},
		{data, "ReadView", parts("DataServerName Filtro Contexto"), false, onDataServer((*Server).rmReadView)},
		{data, "ReadRecord", parts("DataServerName PrimaryKey Contexto"), false, onDataServer((*Server).rmReadRecord)},
		{data, "SaveRecord", parts("DataServerName XML Contexto"), true, onDataServer((*Server).rmSaveRecord)},
		{data, "DeleteRecordByKey", parts("DataServerName PrimaryKey Contexto"), true, onDataServer((*Server).rmDeleteRecord)},
		{"IwsProcess", "ExecuteWithXmlParams", parts("ProcessServerName strXmlParams"), true, (*Server).rmExecute},
	}
}

func findRMOperation(contract, name string) (rmOperation, bool) {
	for _, op := range rmOperations() {
		if op.contract == contract && op.name == name {
			return op, true
		}
	}
	return rmOperation{}, false
}

func (s *Server) installRM() {
	for _, service := range []string{"wsConsultaSQL", "wsDataServer", "wsProcess"} {
		for _, contract := range []string{"I" + service, "IwsBase", "IRMSServer"} {
			s.services["/"+service+"/"+contract] = &soapService{resolve: func(c *call) route { return c.resolveRM(contract) }}
		}
	}
	for _, t := range rmTables() {
		s.addTable(s.rmSQLTable(t))
	}
}

func (c *call) resolveRM(contract string) route {
	in, err := c.soapBody()
	op, known := findRMOperation(contract, c.operation)
	return route{open: true, write: op.write, handle: func(c *call) {
		login, password, sent := c.r.BasicAuth()
		switch {
		case !sent || !c.traffic.countLogin(login == Login && password == c.password):
			c.w.Header().Set("WWW-Authenticate", `Basic realm="RM"`)
			c.status(http.StatusUnauthorized)
		case err != nil:
			c.fault("Client", err)
		case !known || in.XMLName.Space != rmNamespace:
			c.fault("Client", errors.New("The message cannot be processed at the receiver, due to a ContractFilter mismatch at the EndpointDispatcher."))
		case c.r.Header.Get("SOAPAction") != `"`+rmNamespace+contract+"/"+op.name+`"`:
			c.status(http.StatusAccepted) // nothing runs, and nothing says so
		default:
			c.runRM(op, in)
		}
	}}
}

// runRM reads arguments as WCF does: one that is unqualified or out of order is empty.
func (c *call) runRM(op rmOperation, in *xmlNode) {
	args, rest := make([]string, len(op.parts)), in.Children
	for i, name := range op.parts {
		if len(rest) > 0 && rest[0].XMLName.Local == name && rest[0].XMLName.Space == rmNamespace {
			args[i], rest = rest[0].Text, rest[1:]
		}
	}
	result, err := op.run(c.Server, args)
	if err != nil {
		c.fault("Server", err)
		return
	}
	c.envelope(http.StatusOK, el(fmt.Sprintf("%sResponse xmlns=%q", op.name, rmNamespace), el(op.name+"Result", result)))
}

// rmRefusal is a business error as RM puts it inside a 200.
func rmRefusal(message string) (string, error) {
	return message + "\r\n=======================================\r\n" +
		"   at RM.Lib.Server.RMSDataServer.InternalSaveRecord(DataSet dataSet)\r\n" +
		"   at RM.Lib.Server.RMSDataServer.SaveRecord(RMSContext context, DataSet dataSet)", nil
}

// rmExecute knows one process, which deactivates the supplier in its CodCfo element.
func (s *Server) rmExecute(args []string) (string, error) {
	if args[0] != "FinCFOInativacaoProc" {
		return "", errors.New("Classe não encontrada: " + args[0])
	}
	params, err := parseRMXML(args[1])
	if err != nil {
		return rmRefusal("Erro ao ler os parâmetros do processo.")
	}
	for _, supplier := range s.state.RM["FCFO"] {
		if supplier["CODCFO"] == params.str("CodCfo") {
			supplier["ATIVO"] = "0"
			return "1", nil
		}
	}
	return rmRefusal("Cliente/Fornecedor não encontrado.")
}

// parseRMXML skips the declaration, whose encoding means nothing inside a string.
func parseRMXML(text string) (*xmlNode, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "<?xml") {
		_, text, _ = strings.Cut(text, "?>")
	}
	return parseXMLNode([]byte(text))
}
