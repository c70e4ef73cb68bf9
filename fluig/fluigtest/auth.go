package fluigtest

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"
)

const (
	loginFailed = "javax.servlet.ServletException: UT010031: Login failed"

	sessionCookie = "JSESSIONIDSSO"
	jwtCookie     = "jwt.token"

	sessionLife = 12 * time.Hour
	tokenLife   = 15 * time.Minute
)

// sessions holds the secrets that the server has handed out or seen, each under
// "kind:value" so that one kind cannot pass for another.
type sessions map[string]grant

type grant struct {
	Login   string
	Expires time.Time
}

func (s *Server) grant(kind, secret, login string, life time.Duration) string {
	now := time.Now()
	maps.DeleteFunc(s.sessions, func(_ string, g grant) bool { return now.After(g.Expires) })
	s.sessions[kind+":"+secret] = grant{login, now.Add(life)}
	s.dirty = true
	return secret
}

// holder returns the user whom a live secret stands for, or nil.
func (s *Server) holder(kind, secret string) *user {
	g, ok := s.sessions[kind+":"+secret]
	if !ok || time.Now().After(g.Expires) {
		return nil
	}
	if u := s.userByLogin(g.Login); u != nil && !u.Blocked {
		return u
	}
	return nil
}

// newJWT returns a token with real claims. Its signature is only a random secret.
func (s *Server) newJWT(login string) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	claims := fmt.Sprintf(`{"sub":%q,"tenant":%d,"exp":%d}`, login, companyID, time.Now().Add(sessionLife).Unix())
	return s.grant(jwtCookie, encode(`{"alg":"RS256","typ":"JWT"}`)+"."+encode(claims)+"."+encode(rand.Text()), login, sessionLife)
}

func (s *Server) newSession(login string) string {
	return s.grant(sessionCookie, rand.Text(), login, sessionLife)
}

// JWT opens a session for a login, without a password, and returns its token.
func (s *Server) JWT(login string) (token string) {
	s.control(func() { token = s.newJWT(login) })
	return token
}

// Cookies opens a session for a login, without a password, and returns what a
// cookie command would print.
func (s *Server) Cookies(login string) (header string) {
	s.control(func() { header = sessionCookie + "=" + s.newSession(login) + "; " + jwtCookie + "=" + s.newJWT(login) })
	return header
}

// ExpireSessions ends every session, JWT and SOAP token.
func (s *Server) ExpireSessions() { s.control(s.expireSessions) }

func (s *Server) expireSessions() {
	maps.DeleteFunc(s.sessions, func(key string, _ grant) bool { return !strings.HasPrefix(key, "nonce:") })
	s.dirty = true
}

// SetPassword changes every user's password, in RM too. Open sessions go on.
func (s *Server) SetPassword(password string) { s.control(func() { s.password = password }) }

// checkPassword is one attempt against the directory, and is counted.
func (s *Server) checkPassword(login, password string) *user {
	u := s.userByLogin(login)
	if !s.traffic.countLogin(u != nil && !u.Blocked && password == s.password) {
		return nil
	}
	return u
}

// authenticate returns the user behind a REST call, or nil.
func (c *call) authenticate() *user {
	scheme, credentials, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	switch scheme {
	case "OAuth":
		return c.oauthUser(credentials)
	case "Bearer":
		return c.holder(jwtCookie, credentials)
	}
	for _, cookie := range c.r.Cookies() {
		if cookie.Name != sessionCookie && cookie.Name != jwtCookie {
			continue
		}
		if u := c.holder(cookie.Name, cookie.Value); u != nil {
			return u
		}
	}
	return nil
}

// soapUser takes a password, a token in place of the login, or an empty password
// beside a live session. With a dead session, that empty password is a failed login.
func (c *call) soapUser(username, password string) *user {
	if password == "" {
		if u := c.holder("token", username); u != nil {
			return u
		}
		if u := c.authenticate(); u != nil || c.userByLogin(username) == nil {
			return u
		}
	}
	return c.checkPassword(username, password)
}

// unauthenticated answers in the way of each family of routes.
func (c *call) unauthenticated() {
	switch path := c.r.URL.Path; {
	case strings.HasPrefix(path, "/ecm/api/rest/"):
		c.legacyFail(http.StatusInternalServerError, loginFailed)
	case strings.HasPrefix(path, "/portal/"), strings.HasPrefix(path, "/webdesk/"):
		c.html(http.StatusOK, loginHTML)
	default:
		c.unauthorized()
	}
}

func (c *call) unauthorized() {
	c.fail(http.StatusUnauthorized, "FDNUnauthenticatedAccessDeniedException", "")
}

func (c *call) html(status int, page string) {
	c.raw(status, "text/html; charset=UTF-8", []byte(page))
}

const loginHTML = `<!DOCTYPE html>
<html><head><title>Login - stand-in Fluig</title></head><body>
<form method="post" action="j_security_check"><input name="j_username"><input name="j_password" type="password"></form>
</body></html>`
