package fluigtest

import (
	"crypto/rand"
	"net/http"
	"strings"
)

const loginFailed = "javax.servlet.ServletException: UT010031: Login failed"

// sessions is what the server remembers of logins.
type sessions struct {
	Logins map[string]string // by cookie value
}

func (s *Server) installSession() {
	s.open("POST /portal/api/servlet/login.do", func(c *call) {
		u := c.checkPassword(c.r.PostFormValue("j_username"), c.r.PostFormValue("j_password"))
		if u == nil {
			c.loginPage()
			return
		}
		id := rand.Text()
		if c.sessions.Logins == nil {
			c.sessions.Logins = map[string]string{}
		}
		c.sessions.Logins[id] = u.Login
		http.SetCookie(c.w, &http.Cookie{Name: "JSESSIONIDSSO", Value: id, Path: "/"})
	})
}

func (c *call) checkPassword(login, password string) *user {
	if u := c.userByLogin(login); u != nil && !u.Blocked && password == Password {
		return u
	}
	return nil
}

func (c *call) authenticate() *user {
	cookie, err := c.r.Cookie("JSESSIONIDSSO")
	if err != nil {
		return nil
	}
	return c.userByLogin(c.sessions.Logins[cookie.Value])
}

func (c *call) soapUser(username, password string) *user {
	if password == "" {
		return c.authenticate()
	}
	return c.checkPassword(username, password)
}

func (c *call) unauthenticated() {
	switch path := c.r.URL.Path; {
	case strings.HasPrefix(path, "/ecm/api/rest/"):
		c.legacyFail(http.StatusInternalServerError, loginFailed)
	case strings.HasPrefix(path, "/portal/"):
		c.loginPage()
	default:
		c.fail(http.StatusUnauthorized, "FDNUnauthenticatedAccessDeniedException", "")
	}
}

func (c *call) loginPage() {
	c.raw(http.StatusOK, "text/html", []byte(`<html><head><title>Login</title></head></html>`))
}
