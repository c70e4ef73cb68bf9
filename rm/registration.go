package rm

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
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
	Package        string `json:"package,omitempty"` // of a SOAP service's generated classes
}

// Registrations lists the tenant's services by name, to find the one that leads to RM. It returns no
// secret. On a server without the route, it reads the database through a scratch dataset, which is a
// write. The warnings are then those of [dataset.Table].
//
// Fluig API: GET /ecm/api/rest/ecm/ecmservices/findByType
func (s *Service) Registrations(ctx context.Context) (list []Registration, warnings []string, err error) {
	list, err = s.listRegistry(ctx, "")
	if fluig.StatusOf(err) == http.StatusNotFound {
		return s.queryRegistry(ctx)
	}
	return list, nil, err
}

// registryItem has only the members that are safe to show. The answer also holds passwords and tokens.
type registryItem struct {
	Name, Description string
	Type              fluig.Text
	DataService       struct {
		DataServiceURL, Driver, WSPackage, SOAPAuthenticationType string
		WSEngine                                                  fluig.Text
	}
	OAuthVO struct{ Domain, AuthenticationType string }
}

func (i registryItem) registration() Registration {
	details := i.DataService
	return Registration{
		Name: i.Name, Description: i.Description, Type: serviceType(string(i.Type)), URL: servertext.MaskURL(cmp.Or(i.OAuthVO.Domain, details.DataServiceURL)),
		Driver: details.Driver, Engine: string(details.WSEngine), Authentication: cmp.Or(i.OAuthVO.AuthenticationType, details.SOAPAuthenticationType),
		Package: details.WSPackage,
	}
}

func serviceType(code string) string {
	return cmp.Or(map[string]string{"1": "SOAP", "2": "Progress", "3": "REST", "4": "JDBC"}[code], code)
}

// listRegistry returns the services whose names hold pattern.
func (s *Service) listRegistry(ctx context.Context, pattern string) ([]Registration, error) {
	const pageSize = 100
	list := []Registration{}
	for offset := 0; ; offset += pageSize {
		req := fluig.Request{Effect: fluig.Read, Path: "/ecm/api/rest/ecm/ecmservices/findByType", Query: struct {
			Offset  int    `url:"offset"`
			Limit   int    `url:"limit"`
			Pattern string `url:"pattern,omitempty"`
		}{offset, pageSize, pattern}}
		var answer struct{ Content []registryItem }
		if err := s.client.JSON(ctx, req, &answer); err != nil {
			return nil, err
		}
		switch page := answer.Content; {
		case page == nil:
			return nil, s.client.BadAnswer(req, errors.New("it has no list of services"))
		case len(page) > 0 && offset > 0 && page[0].Name == list[offset-pageSize].Name:
			return nil, s.client.BadAnswer(req, errors.New("the server repeats a page"))
		}
		for _, item := range answer.Content {
			list = append(list, item.registration())
		}
		if len(answer.Content) != pageSize {
			slices.SortFunc(list, func(a, b Registration) int { return cmp.Compare(a.Name, b.Name) })
			return list, nil
		}
	}
}

// queryRegistry selects no column that holds credentials.
func (s *Service) queryRegistry(ctx context.Context) (list []Registration, warnings []string, err error) {
	const query = `SELECT NOM_SERV_DADOS, DES_SERV_DADOS, IDI_TIP_SERV, NOM_URL_SERV, DRIVER, WS_ENGINE, SOAP_AUTHENTICATION_TYPE
FROM SERV_DADOS WHERE COD_EMPRESA = ? ORDER BY NOM_SERV_DADOS`
	company, err := s.client.Company(ctx)
	if err != nil {
		return nil, nil, err
	}
	table, err := dataset.New(s.client).QuerySQL(ctx, dataset.SQL{Text: query, Args: []any{company}, MaxRows: 10_000})
	if fluig.CodeOf(err) == fluig.ErrReadOnly {
		return nil, nil, fluig.Errorf(fluig.ErrReadOnly, "this server has no route that lists services, and reading their table needs a scratch dataset, which is a write").
			WithHint("turn read-only mode off; in production, also add %s", hint.Arg("yes").InGo("a client that may write"))
	}
	if err != nil {
		return nil, nil, err
	}
	list = []Registration{}
	for _, row := range table.Rows {
		list = append(list, Registration{
			Name: row.Text("NOM_SERV_DADOS"), Description: row.Text("DES_SERV_DADOS"),
			Type: serviceType(row.Text("IDI_TIP_SERV")), URL: servertext.MaskURL(row.Text("NOM_URL_SERV")),
			Driver: row.Text("DRIVER"), Engine: row.Text("WS_ENGINE"), Authentication: row.Text("SOAP_AUTHENTICATION_TYPE"),
		})
	}
	return list, table.Warnings, nil
}

// packageOf returns the Java package of a service's generated classes, or "" if it cannot be read.
func (s *Service) packageOf(ctx context.Context, service string) string {
	list, _ := s.listRegistry(ctx, service)
	if i := slices.IndexFunc(list, func(r Registration) bool { return r.Name == service }); i >= 0 {
		return list[i].Package
	}
	return ""
}
