package web

import (
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// authenticate returns the user behind a REST call, or nil.
func (c *Call) authenticate() *store.User {
	scheme, credentials, _ := strings.Cut(c.Request.Header.Get("Authorization"), " ")
	switch scheme {
	case "OAuth":
		return c.oauthUser(credentials)
	case "Bearer":
		return c.Holder(company.JWTCookie, credentials)
	}
	for _, cookie := range c.Request.Cookies() {
		if cookie.Name != company.SessionCookie && cookie.Name != company.JWTCookie {
			continue
		}
		if u := c.Holder(cookie.Name, cookie.Value); u != nil {
			return u
		}
	}
	return nil
}

// soapUser takes a password, a token in place of the login, or an empty password
// beside a live session. With a dead session, that empty password is a failed login.
func (c *Call) soapUser(username, password string) *store.User {
	if password == "" {
		if u := c.Holder("token", username); u != nil {
			return u
		}
		if u := c.authenticate(); u != nil || c.UserByLogin(username) == nil {
			return u
		}
	}
	return c.CheckPassword(username, password)
}

// unauthenticated answers in the way of each family of routes.
func (c *Call) unauthenticated() {
	switch path := c.Request.URL.Path; {
	case strings.HasPrefix(path, "/ecm/api/rest/"):
		c.LegacyFail(http.StatusInternalServerError, company.LoginFailed)
	case strings.HasPrefix(path, "/portal/"), strings.HasPrefix(path, "/webdesk/"):
		c.HTML(http.StatusOK, LoginHTML)
	default:
		c.Unauthorized()
	}
}

// Unauthorized answers 401.
func (c *Call) Unauthorized() {
	c.Fail(http.StatusUnauthorized, "FDNUnauthenticatedAccessDeniedException", "")
}

// HTML answers with a page.
func (c *Call) HTML(status int, page string) {
	c.Raw(status, "text/html; charset=UTF-8", []byte(page))
}

// LoginHTML is the login page.
const LoginHTML = `<!DOCTYPE html>
<html><head><title>Login - stand-in Fluig</title></head><body>
<form method="post" action="j_security_check"><input name="j_username"><input name="j_password" type="password"></form>
</body></html>`
