package fluigtest

import (
	"crypto/rand"
	"errors"
	"net/http"
)

const (
	loginPath    = "/portal/api/servlet/login.do"
	pingPath     = "/portal/p/api/servlet/ping"
	userInfoPath = "/authentication/api/v1/login/user-info"
	tokenPath    = "/webdesk/TokenService"
)

func (s *Server) installSession() {
	s.open("POST "+loginPath, (*call).login)
	s.read("POST "+pingPath, (*call).ping)
	s.read("GET "+userInfoPath, (*call).userInfo)
	s.read("GET /portal/api/rest/wcmservice/rest/user/findUserByLogin", (*call).findUserByLogin)
	s.read("GET /api/public/wcm/version", func(c *call) {
		c.ok(object{"value": "TOTVS Fluig Plataforma - " + c.release() + " (stand-in)"})
	})
	s.read("GET /ecm/api/rest/ecm/studioWorkflowRest/version", func(c *call) {
		if c.accepts("text/plain") {
			c.raw(http.StatusOK, "text/plain", []byte(c.release()))
		}
	})
	s.soap("TokenService", "http://ws.dm.webdesk.technology.datasul.com/",
		soapOp{name: "getToken", parts: "login password", handle: (*call).getToken},
		soapOp{name: "validateToken", parts: "token", handle: (*call).validateToken},
	)
}

func (s *Server) release() string {
	if s.cfg.voyager {
		return "Voyager 2.0.0-260707"
	}
	return "Crystal Mist 1.8.2-250114"
}

// login answers 200 either way: only the cookies tell success from refusal.
func (c *call) login() {
	http.SetCookie(c.w, &http.Cookie{Name: "JSESSIONID", Value: rand.Text(), Path: "/portal"})
	u := c.checkPassword(c.r.PostFormValue("j_username"), c.r.PostFormValue("j_password"))
	if u == nil {
		c.html(http.StatusOK, loginHTML)
		return
	}
	http.SetCookie(c.w, &http.Cookie{Name: sessionCookie, Value: c.newSession(u.Login), Path: "/", HttpOnly: true})
	http.SetCookie(c.w, &http.Cookie{Name: jwtCookie, Value: c.newJWT(u.Login), Path: "/", HttpOnly: true})
}

func (c *call) ping() {
	if c.cfg.voyager {
		c.raw(http.StatusOK, "text/plain", []byte("pong"))
		return
	}
	c.ok(object{"response": "pong"})
}

func (c *call) userInfo() {
	c.ok(object{"id": c.user.ID, "code": c.user.Code, "tenantId": companyID, "tenantDescription": companyName, "admin": c.isAdmin(c.user)})
}

func (c *call) findUserByLogin() {
	u := c.userByLogin(c.query.Get("login"))
	if u == nil {
		c.content(nil)
		return
	}
	status := "ACTIVE"
	if u.Blocked {
		status = "BLOCKED"
	}
	c.content(object{
		"id": u.ID, "login": u.Login, "userCode": u.Code, "email": u.Email, "password": "", "state": status,
		"firstName": u.FirstName, "lastName": u.LastName, "fullName": u.fullName(),
		"tenantId": companyID, "tenantCode": "01", "roles": teamsOf(c.state.Directory.Roles, u),
	})
}

// getToken reports a refusal as its result, not as a fault.
func (c *call) getToken(in *xmlNode) (markup, error) {
	u := c.checkPassword(in.str("login"), in.str("password"))
	if u == nil {
		return el("result", loginFailed), nil
	}
	return el("result", c.grant("token", rand.Text(), u.Login, tokenLife)), nil
}

func (c *call) validateToken(in *xmlNode) (markup, error) {
	u := c.holder("token", in.str("token"))
	if u == nil {
		return "", errors.New("Token inválido.")
	}
	return el("result", u.Login), nil
}
