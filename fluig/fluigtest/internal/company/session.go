package company

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// The refusal of a login, the cookies, and how long secrets last.
const (
	LoginFailed = "javax.servlet.ServletException: UT010031: Login failed"

	SessionCookie = "JSESSIONIDSSO"
	JWTCookie     = "jwt.token"

	sessionLife = 12 * time.Hour
	TokenLife   = 15 * time.Minute
)

// Grant makes a secret stand for a login, and returns the secret.
func (s *Company) Grant(kind, secret, login string, life time.Duration) string {
	now := time.Now()
	maps.DeleteFunc(s.Sessions, func(_ string, g store.Grant) bool { return now.After(g.Expires) })
	s.Sessions[kind+":"+secret] = store.Grant{Login: login, Expires: now.Add(life)}
	s.Dirty = true
	return secret
}

// Holder returns the user whom a live secret stands for, or nil.
func (s *Company) Holder(kind, secret string) *store.User {
	g, ok := s.Sessions[kind+":"+secret]
	if !ok || time.Now().After(g.Expires) {
		return nil
	}
	if u := s.UserByLogin(g.Login); u != nil && !u.Blocked {
		return u
	}
	return nil
}

// NewJWT returns a token with real claims. Its signature is only a random secret.
func (s *Company) NewJWT(login string) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	claims := fmt.Sprintf(`{"sub":%q,"tenant":%d,"exp":%d}`, login, store.CompanyID, time.Now().Add(sessionLife).Unix())
	return s.Grant(JWTCookie, encode(`{"alg":"RS256","typ":"JWT"}`)+"."+encode(claims)+"."+encode(rand.Text()), login, sessionLife)
}

// NewSession returns the value of a new session cookie.
func (s *Company) NewSession(login string) string {
	return s.Grant(SessionCookie, rand.Text(), login, sessionLife)
}

// ExpireSessions ends every session and token.
func (s *Company) ExpireSessions() {
	maps.DeleteFunc(s.Sessions, func(key string, _ store.Grant) bool { return !strings.HasPrefix(key, "nonce:") })
	s.Dirty = true
}

// CheckPassword is one attempt against the directory, and is counted.
func (s *Company) CheckPassword(login, password string) *store.User {
	u := s.UserByLogin(login)
	if !s.CountLogin(u != nil && !u.Blocked && password == s.Password) {
		return nil
	}
	return u
}
