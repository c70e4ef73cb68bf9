package rm

import (
	"cmp"
	"context"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Registration is a web service or database registered in Fluig's control panel.
type Registration struct {
	Name           string `json:"name"`
	Description    string `json:"description"`
	Type           string `json:"type"` // SOAP, Progress, REST or JDBC
	URL            string `json:"url"`  // with its credentials masked
	Driver         string `json:"driver,omitempty"`
	Engine         string `json:"engine,omitempty"`
	Authentication string `json:"authentication,omitempty"`
}

// Registrations lists the tenant's services, to find the one that leads to RM.
// Fluig has no route for that, so it takes a scratch dataset; the warnings are
// those of [dataset.Table]. No column with credentials is read.
func (s *Service) Registrations(ctx context.Context) (list []Registration, warnings []string, err error) {
	const query = `SELECT NOM_SERV_DADOS, DES_SERV_DADOS, IDI_TIP_SERV, NOM_URL_SERV, DRIVER, WS_ENGINE, SOAP_AUTHENTICATION_TYPE
FROM SERV_DADOS WHERE COD_EMPRESA = ? ORDER BY NOM_SERV_DADOS`
	company, err := s.client.Company(ctx)
	if err != nil {
		return nil, nil, err
	}
	table, err := dataset.New(s.client).QuerySQL(ctx, dataset.SQL{Text: query, Args: []any{company}, MaxRows: 10_000})
	if err != nil {
		return nil, nil, err
	}
	types := map[string]string{"1": "SOAP", "2": "Progress", "3": "REST", "4": "JDBC"}
	list = []Registration{}
	for _, row := range table.Rows {
		list = append(list, Registration{
			Name: row.Text("NOM_SERV_DADOS"), Description: row.Text("DES_SERV_DADOS"),
			Type: cmp.Or(types[row.Text("IDI_TIP_SERV")], row.Text("IDI_TIP_SERV")), URL: maskURL(row.Text("NOM_URL_SERV")),
			Driver: row.Text("DRIVER"), Engine: row.Text("WS_ENGINE"), Authentication: row.Text("SOAP_AUTHENTICATION_TYPE"),
		})
	}
	return list, table.Warnings, nil
}

var (
	secretProperty = lazy.Regexp(`(?i)((?:pass|pwd|senha|secret|token|key|auth|sig|credential)[\w.-]*\s*=\s*)(?:\{(?:[^}]|\}\})*\}|[^;]*)`)
	userInfo       = lazy.Regexp(`(?i)(:thin:|:oci8?:|//)[^@].*@`)
)

// maskURL errs towards hiding too much, as JDBC URLs follow no one grammar.
func maskURL(url string) string {
	return userInfo().ReplaceAllString(secretProperty().ReplaceAllString(url, "${1}***"), "${1}***@")
}
