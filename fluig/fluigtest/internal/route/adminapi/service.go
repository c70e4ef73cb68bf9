package adminapi

import (
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

// listServices returns the secrets in clear, as a real server does.
func listServices(c *web.Call) {
	services := slices.DeleteFunc(company.Services(), func(s company.Service) bool {
		return !kit.HasText(s.Name, c.Query.Get("pattern")) || (c.Query.Has("types") && !slices.Contains(c.Query["types"], s.Type))
	})
	services = services[min(max(c.QueryInt("offset", 0), 0), len(services)):]
	c.Content(kit.Map(services[:min(max(c.QueryInt("limit", 0), 0), len(services))], serviceView))
}

// testService answers 200 whatever happened. The stand-in calls nobody.
func testService(c *web.Call) {
	name := c.Query.Get("serviceCode")
	if slices.ContainsFunc(company.Services(), func(s company.Service) bool { return s.Name == name && s.Type == "REST" }) {
		c.Content(kit.Object{"httpStatusResult": 200, "result": `{"status":"ok"}`})
		return
	}
	c.Content(kit.Object{"httpStatusResult": 0, "result": "java.lang.NullPointerException\n\tat com.fluig.authorize.client.Test.call(Test.java)"})
}

func serviceView(s company.Service) kit.Object {
	details := kit.Object{
		"companyId": store.CompanyID, "dataServiceName": s.Name, "dataServiceDescription": s.Description, "dataServiceURL": s.URL,
		"dataServiceType": s.TypeCode(), "userName": s.User, "userPass": "", "wsEngine": nil, "wsPackage": nil, "driver": nil, "soapAuthenticationType": nil,
	}
	view := kit.Object{
		"name": s.Name, "description": s.Description, "type": s.TypeCode(), "internal": false, "dataService": details, "oAuthVO": nil,
		"url": nil, "username": nil, "password": nil, "soap": s.Type == "SOAP", "rest": s.Type == "REST", "jdbc": s.Type == "JDBC",
	}
	switch s.Type {
	case "SOAP":
		details["userPass"], details["wsEngine"], details["wsPackage"], details["soapAuthenticationType"] = s.Password, 1, "com.totvs", s.Authentication
	case "JDBC":
		details["driver"] = s.Driver
	case "REST":
		details["dataServiceURL"] = ""
		view["oAuthVO"] = kit.Object{
			"code": s.Name, "domain": s.URL, "authenticationType": s.Authentication, "username": s.User,
			"password": s.Password, "passwordConfirmation": s.Password, "custom": "X-Api-Key: " + s.Password, "clientSecret": s.Password, "refreshToken": s.Password,
		}
	}
	return view
}
