package fluigtest

import (
	"errors"
	"fmt"
	"slices"
)

// registration is a service registered in Fluig's control panel.
type registration struct {
	name, description string
	endpoint          string // RM's service
	basic             bool   // the record holds RM's credentials
}

func registrations() []registration {
	return []registration{
		{"wsConsultaSQL", "Sentenças do RM", "wsConsultaSQL", true},
		{"wsDataServer", "DataServers do RM", "wsDataServer", true},
		{"RM_DataServer", "DataServers do RM, sem credenciais", "wsDataServer", false},
		{"wsProcess", "Processos do RM", "wsProcess", true},
	}
}

// serviceTable holds what a careless query leaks: passwords, and another tenant's row.
func serviceTable() sqlTable {
	const soap, rest, jdbc = 1, 3, 4
	return sqlTable{
		name: "SERV_DADOS",
		columns: `COD_EMPRESA INTEGER, NOM_SERV_DADOS TEXT, DES_SERV_DADOS TEXT, NOM_URL_SERV TEXT, IDI_TIP_SERV INTEGER,
			DRIVER TEXT, WS_ENGINE TEXT, SOAP_AUTHENTICATION_TYPE TEXT, COD_USUAR_AUTENTIC TEXT, COD_SENHA_AUTENTIC TEXT`,
		rows: func() [][]any {
			rows := [][]any{
				{companyID, "Estoque", "Banco do estoque", "jdbc:sqlserver://estoque.ipe.example;databaseName=estoque;user=fluig;password=s3gredo", jdbc, "com.microsoft.sqlserver.jdbc.SQLServerDriver", nil, nil, nil, nil},
				{companyID, "Frete", "Cotação de frete", "https://fluig:s3gredo@frete.ipe.example/api", rest, nil, nil, nil, nil, nil},
				{companyID + 1, "OutraEmpresa", "Serviço de outra empresa", "https://outra.example/ws", soap, nil, "CXF", "none", nil, nil},
			}
			for _, r := range registrations() {
				row := []any{companyID, r.name, r.description, "http://rm.ipe.example:8051/" + r.endpoint + "/MEX?wsdl", soap, nil, "CXF"}
				if r.basic {
					rows = append(rows, append(row, "basic", Login, "s3gredo"))
				} else {
					rows = append(rows, append(row, "none", nil, nil))
				}
			}
			return rows
		},
	}
}

func findRegistration(name string) (registration, error) {
	all := registrations()
	if i := slices.IndexFunc(all, func(r registration) bool { return r.name == name }); i >= 0 {
		return all[i], nil
	}
	return registration{}, fmt.Errorf("ServiceNotFoundException: Serviço %s não encontrado.", name)
}

// registeredService describes a service to the prelude's ServiceManager.
func (s *Server) registeredService(name string) (object, error) {
	r, err := findRegistration(name)
	if err != nil {
		return nil, err
	}
	var operations []string
	for _, op := range rmOperations() {
		if op.contract == "I"+r.endpoint {
			operations = append(operations, op.name)
		}
	}
	return object{"name": name, "endpoint": r.endpoint, "operations": operations}, nil
}

// callRM is a script's call to an operation of a registered service.
func (sc *script) callRM(service, operation, login, password string, args []string) (string, error) {
	r, err := findRegistration(service)
	if err != nil {
		return "", err
	}
	if login == "" && r.basic {
		login, password = Login, Password
	}
	if login != Login || password != Password {
		return "", errors.New("javax.xml.ws.WebServiceException: HTTP response '401: Unauthorized'")
	}
	op, ok := findRMOperation("I"+r.endpoint, operation)
	if !ok || len(args) != len(op.parts) {
		return "", fmt.Errorf("Can't find method %s with %d arguments.", operation, len(args))
	}
	if op.write {
		sc.server.noteSideEffect()
	}
	result, err := op.run(sc.server, args)
	if err != nil {
		return "", fmt.Errorf("javax.xml.ws.soap.SOAPFaultException: %w", err)
	}
	return result, nil
}
