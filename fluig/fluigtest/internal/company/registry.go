package company

import (
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// Service is an entry of the control panel's registry, with its secrets.
type Service struct {
	Name, Description, Type, URL           string
	Driver, Authentication, User, Password string
}

// TypeCode is the number that stands for the service's type.
func (s Service) TypeCode() int { return map[string]int{"SOAP": 1, "REST": 3, "JDBC": 4}[s.Type] }

// Services lists the company's registered services.
func Services() []Service {
	const secret = "s3gredo"
	services := []Service{
		{Name: "Estoque", Description: "Banco do estoque", Type: "JDBC", Driver: "com.microsoft.sqlserver.jdbc.SQLServerDriver",
			URL: "jdbc:sqlserver://estoque.ipe.example;databaseName=estoque;user=fluig;password=" + secret},
		{Name: "Frete", Description: "Cotação de frete", Type: "REST", URL: "https://fluig:" + secret + "@frete.ipe.example/api",
			Authentication: "basic", User: "fluig", Password: secret},
	}
	for _, r := range registrations() {
		service := Service{Name: r.name, Description: r.description, Type: "SOAP", URL: "http://rm.ipe.example:8051/" + r.endpoint + "/MEX?wsdl", Authentication: "none"}
		if r.basic {
			service.Authentication, service.User, service.Password = "basic", store.AdminLogin, secret
		}
		services = append(services, service)
	}
	return services
}

// serviceTable holds what a careless query leaks: passwords, and another tenant's row.
func serviceTable() tabular.SQLTable {
	return tabular.SQLTable{
		Name: "SERV_DADOS",
		Columns: `COD_EMPRESA INTEGER, NOM_SERV_DADOS TEXT, DES_SERV_DADOS TEXT, NOM_URL_SERV TEXT, IDI_TIP_SERV INTEGER,
			DRIVER TEXT, WS_ENGINE TEXT, SOAP_AUTHENTICATION_TYPE TEXT, COD_USUAR_AUTENTIC TEXT, COD_SENHA_AUTENTIC TEXT`,
		Rows: func() [][]any {
			rows := [][]any{{store.CompanyID + 1, "OutraEmpresa", "Serviço de outra empresa", "https://outra.example/ws", 1, nil, "1", "none", nil, nil}}
			for _, s := range Services() {
				var engine, authentication any
				if s.Type == "SOAP" {
					engine, authentication = "1", s.Authentication
				}
				rows = append(rows, []any{store.CompanyID, s.Name, s.Description, s.URL, s.TypeCode(), s.Driver, engine, authentication, s.User, s.Password})
			}
			return rows
		},
	}
}
