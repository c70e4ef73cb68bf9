package company

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/erp"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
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
func serviceTable() tabular.SQLTable {
	const soap, rest, jdbc = 1, 3, 4
	return tabular.SQLTable{
		Name: "SERV_DADOS",
		Columns: `COD_EMPRESA INTEGER, NOM_SERV_DADOS TEXT, DES_SERV_DADOS TEXT, NOM_URL_SERV TEXT, IDI_TIP_SERV INTEGER,
			DRIVER TEXT, WS_ENGINE TEXT, SOAP_AUTHENTICATION_TYPE TEXT, COD_USUAR_AUTENTIC TEXT, COD_SENHA_AUTENTIC TEXT`,
		Rows: func() [][]any {
			rows := [][]any{
				{store.CompanyID, "Estoque", "Banco do estoque", "jdbc:sqlserver://estoque.ipe.example;databaseName=estoque;user=fluig;password=s3gredo", jdbc, "com.microsoft.sqlserver.jdbc.SQLServerDriver", nil, nil, nil, nil},
				{store.CompanyID, "Frete", "Cotação de frete", "https://fluig:s3gredo@frete.ipe.example/api", rest, nil, nil, nil, nil, nil},
				{store.CompanyID + 1, "OutraEmpresa", "Serviço de outra empresa", "https://outra.example/ws", soap, nil, "CXF", "none", nil, nil},
			}
			for _, r := range registrations() {
				row := []any{store.CompanyID, r.name, r.description, "http://rm.ipe.example:8051/" + r.endpoint + "/MEX?wsdl", soap, nil, "CXF"}
				if r.basic {
					rows = append(rows, append(row, "basic", store.AdminLogin, "s3gredo"))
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
func (s *Company) registeredService(name string) (kit.Object, error) {
	r, err := findRegistration(name)
	if err != nil {
		return nil, err
	}
	var operations []string
	for _, op := range erp.Operations() {
		if op.Contract == "I"+r.endpoint {
			operations = append(operations, op.Name)
		}
	}
	return kit.Object{"name": name, "endpoint": r.endpoint, "operations": operations}, nil
}

// callRM is a script's call to an operation of a registered service.
func (sc *script) callRM(service, operation, login, password string, args []string) (string, error) {
	r, err := findRegistration(service)
	if err != nil {
		return "", err
	}
	if login == "" && r.basic {
		login, password = store.AdminLogin, store.AdminPassword
	}
	if login != store.AdminLogin || password != store.AdminPassword {
		return "", errors.New("javax.xml.ws.WebServiceException: HTTP response '401: Unauthorized'")
	}
	op, ok := erp.FindOperation("I"+r.endpoint, operation)
	if !ok || len(args) != len(op.Parts) {
		return "", fmt.Errorf("Can't find method %s with %d arguments.", operation, len(args))
	}
	if op.Write {
		sc.server.noteSideEffect()
	}
	result, err := op.Run(sc.server.ERP(), args)
	if err != nil {
		return "", fmt.Errorf("javax.xml.ws.soap.SOAPFaultException: %w", err)
	}
	return result, nil
}
