// Package sessionapi serves the login and the version.
package sessionapi

import (
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

// The routes by which a client gets or checks a session.
const (
	LoginPath    = "/portal/api/servlet/login.do"
	PingPath     = "/portal/p/api/servlet/ping"
	UserInfoPath = "/authentication/api/v1/login/user-info"
	TokenPath    = "/webdesk/TokenService"
)

// Install adds the routes of this package.
func Install(s *web.Router) {
	s.Open("POST "+LoginPath, login)
	s.Read("POST "+PingPath, ping)
	s.Read("GET "+UserInfoPath, userInfo)
	s.Read("GET /portal/api/rest/wcmservice/rest/user/findUserByLogin", findUserByLogin)
	s.Read("GET /api/public/wcm/version", func(c *web.Call) {
		c.OK(kit.Object{"value": "TOTVS Fluig Plataforma - " + release(c) + " (stand-in)"})
	})
	s.Read("GET /ecm/api/rest/ecm/studioWorkflowRest/version", func(c *web.Call) {
		if c.Accepts("text/plain") {
			c.Raw(http.StatusOK, "text/plain", []byte(release(c)))
		}
	})
	s.SOAP("TokenService", "http://ws.dm.webdesk.technology.datasul.com/",
		web.SOAPOp{Name: "getToken", Parts: "login password", Handle: getToken},
		web.SOAPOp{Name: "validateToken", Parts: "token", Handle: validateToken},
	)
}

func release(c *web.Call) string {
	if c.Config.Voyager {
		return "Voyager 2.0.0-260707"
	}
	return "Crystal Mist 1.8.2-250114"
}

// login answers 200 either way: only the cookies tell success from refusal.
func login(c *web.Call) {
	http.SetCookie(c.Writer, &http.Cookie{Name: "JSESSIONID", Value: rand.Text(), Path: "/portal"})
	u := c.CheckPassword(c.Request.PostFormValue("j_username"), c.Request.PostFormValue("j_password"))
	if u == nil {
		c.HTML(http.StatusOK, web.LoginHTML)
		return
	}
	http.SetCookie(c.Writer, &http.Cookie{Name: company.SessionCookie, Value: c.NewSession(u.Login), Path: "/", HttpOnly: true})
	http.SetCookie(c.Writer, &http.Cookie{Name: company.JWTCookie, Value: c.NewJWT(u.Login), Path: "/", HttpOnly: true})
}

func ping(c *web.Call) {
	if c.Config.Voyager {
		c.Raw(http.StatusOK, "text/plain", []byte("pong"))
		return
	}
	c.OK(kit.Object{"response": "pong"})
}

func userInfo(c *web.Call) {
	c.OK(kit.Object{"id": c.User.ID, "code": c.User.Code, "tenantId": store.CompanyID, "tenantDescription": store.CompanyName, "admin": c.IsAdmin(c.User)})
}

func findUserByLogin(c *web.Call) {
	u := c.UserByLogin(c.Query.Get("login"))
	if u == nil {
		c.Content(nil)
		return
	}
	status := "ACTIVE"
	if u.Blocked {
		status = "BLOCKED"
	}
	c.Content(kit.Object{
		"id": u.ID, "login": u.Login, "userCode": u.Code, "email": u.Email, "password": "", "state": status,
		"firstName": u.FirstName, "lastName": u.LastName, "fullName": u.FullName(),
		"tenantId": store.CompanyID, "tenantCode": "01", "roles": store.TeamsOf(c.Directory.Roles, u),
	})
}

// getToken reports a refusal as its result, not as a fault.
func getToken(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	u := c.CheckPassword(in.Str("login"), in.Str("password"))
	if u == nil {
		return xmlnode.El("result", company.LoginFailed), nil
	}
	return xmlnode.El("result", c.Grant("token", rand.Text(), u.Login, company.TokenLife)), nil
}

func validateToken(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	u := c.Holder("token", in.Str("token"))
	if u == nil {
		return "", errors.New("Token inválido.")
	}
	return xmlnode.El("result", u.Login), nil
}
