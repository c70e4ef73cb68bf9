package fluig

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// login fills s with cookies. The caller holds the lockout's lock.
func (a *account) login(ctx context.Context, s *session) error {
	switch {
	case a.config.usesPassword():
		err := a.loginWithPassword(ctx, s)
		if err == nil && a.config.DemoLicense {
			err = a.useDemoLicense(ctx, s)
		}
		a.forgetRefusedPassword(err)
		return err
	case a.config.CookieCommand != "":
		return a.loginWithCookieCommand(ctx, s)
	case a.config.JWT != "":
		s.Cookies = []cookie{{Name: "jwt.token", Value: a.config.JWT}}
	}
	return nil
}

func (a *account) loginWithPassword(ctx context.Context, s *session) error {
	password, err := a.currentPassword(ctx)
	if err != nil {
		return err
	}
	return a.lockout.try(ctx, password, true, func() (verdict, error) { return a.sendPassword(ctx, s, password) })
}

func (a *account) sendPassword(ctx context.Context, s *session, password string) (verdict, error) {
	form := url.Values{"j_username": {a.config.User}, "j_password": {password}}
	req := Request{Effect: Run, Method: http.MethodPost, Path: "/portal/api/servlet/login.do", Accept: "*/*",
		ContentType: formType, Body: []byte(form.Encode())}
	ans, err := a.exchange(ctx, req, s, "")
	for attempt := 1; neverLeft(err) && retryable(req, err) && attempt < maxAttempts && pause(ctx, attempt, 0); attempt++ {
		ans, err = a.exchange(ctx, req, s, "")
	}
	if err != nil {
		return verdictOf(err), err
	}
	defer ans.Body.Close()

	switch target := a.redirectElsewhere(ans); {
	case slices.ContainsFunc(s.cookies(), cookie.opensSession):
		return accepted, nil
	case ans.cameBeforeLogin():
		return notChecked, a.failure(req, ans)
	case target != "":
		elsewhere := Errorf(ErrBadAnswer, "the login was redirected to %s, which was not followed", target).
			WithHint("set the host to the server's final address; sign in to this network if it asks; with single sign-on, use a cookie command")
		elsewhere.Status = ans.StatusCode
		return unanswered, elsewhere
	case ans.refusesLogin():
		refusal := Errorf(ErrAuth, "the server refused the login of %s", a.config.User)
		refusal.Status = ans.StatusCode
		return refused, refusal
	case ans.isHTML(), ans.isRedirect(), ans.StatusCode >= http.StatusForbidden: // a 403 can come from a firewall
		return unanswered, a.failure(req, ans)
	}
	strange := Errorf(ErrBadAnswer, "the answer to the login (HTTP %d) is neither a session nor Fluig's refusal", ans.StatusCode).
		WithHint("check that the host is the server's base URL, and that no proxy or firewall is in the way")
	strange.Status = ans.StatusCode
	return unanswered, strange
}

// useDemoLicense does nothing unless the server rejects the session that it just opened.
//
// Fluig API: POST /portal/api/servlet/license.do?demo=true
func (a *account) useDemoLicense(ctx context.Context, s *session) error {
	if alive, err := a.alive(ctx, s); err != nil || alive {
		return nil //nolint:nilerr // the next request shows whether the session works
	}
	req := Request{Effect: Run, Method: http.MethodPost, Path: "/portal/api/servlet/license.do?demo=true", Accept: "*/*"}
	ans, err := a.exchange(ctx, req, s, "")
	if err != nil {
		return err
	}
	_ = ans.Body.Close()
	s.Cookies = nil // old cookies would make a refused login look accepted
	return a.loginWithPassword(ctx, s)
}

// sessionRejected explains why a request failed although its credential was just accepted or renewed.
func (a *account) sessionRejected(ctx context.Context, req Request, s *session) error {
	if a.config.usesPassword() && !a.config.DemoLicense {
		if alive, err := a.alive(ctx, s); err == nil && !alive {
			return Errorf(ErrAuth, "the server accepted the password of %s, but rejects the session that it opened", a.config.User).
				WithHint("a server with no licence does this; to switch it to its demonstration licence at login, set %s=1", a.config.variable("FLUIG_DEMO_LICENSE"))
		}
	}
	return Errorf(ErrAuth, "the server did not accept the %s for %s", a.config.Credential(), req).
		WithHint("check that it is current, and that the user may use this route")
}

// A guest network's page may also be titled Login, so only what is particular to Fluig counts.
var fluigLoginPage = lazy.Regexp(`(?i)\bj_(username|password|security_check)\b|UT010031|receiveSSORequest|fluigidentity\.com`)

// refusesLogin tells Fluig's own refusal from the answer of anything between us and Fluig.
func (a *answer) refusesLogin() bool {
	switch {
	case a.isRedirect():
		target, err := a.Location()
		return err == nil && strings.Contains(target.Path, "/portal")
	case a.succeeded() && len(a.start()) == 0, a.StatusCode == http.StatusUnauthorized && !a.isHTML():
		return true
	case a.succeeded() && !a.isHTML():
		return false // a proxy may repeat the request
	case a.StatusCode > http.StatusUnauthorized:
		return bytes.Contains(a.head, []byte("UT010031")) || (a.isHTML() && fluigLoginPage().Match(a.head))
	}
	return fluigLoginPage().Match(a.head)
}

// cameBeforeLogin reports an answer which shows that no password was checked.
func (a *answer) cameBeforeLogin() bool {
	return a.isBlockPage() || a.StatusCode == http.StatusNotFound || a.StatusCode == http.StatusMethodNotAllowed || a.StatusCode == http.StatusProxyAuthRequired
}

// loginWithCookieCommand stores any failure as a refusal, as each run may prompt a person.
func (a *account) loginWithCookieCommand(ctx context.Context, s *session) error {
	return a.lockout.try(ctx, a.config.CookieCommand, true, func() (verdict, error) {
		output, err := runCommand(ctx, "cookie command", a.config.CookieCommand, a.config.CookieTimeout)
		if err != nil {
			return refused, err
		}
		s.Cookies = parseCookies(output)
		a.secrets.addCookies(s.Cookies)
		if !slices.ContainsFunc(s.Cookies, cookie.opensSession) {
			return refused, Errorf(ErrAuth, "the cookie command printed neither JSESSIONIDSSO nor jwt.token")
		}
		// If the ping fails, the cookies are kept, and the next request shows whether they work.
		if alive, err := a.alive(ctx, s); err == nil && !alive {
			return refused, Errorf(ErrAuth, "the server rejected the cookies that the cookie command printed")
		}
		return notChecked, nil // SOAP has yet to accept these cookies with an empty password
	})
}

func pingRequest() Request {
	return Request{Effect: Read, Method: http.MethodPost, Path: "/portal/p/api/servlet/ping", Accept: "*/*"}
}

// alive asks whether the server still knows s. An error means that nobody can tell.
func (a *account) alive(ctx context.Context, s *session) (bool, error) {
	req := pingRequest()
	ans, err := a.exchange(ctx, req, s, "")
	if err != nil {
		return false, err
	}
	defer ans.Body.Close()
	switch {
	case ans.StatusCode == http.StatusOK && isPong(ans.head):
		return true, nil
	case ans.isRedirect(), ans.showsExpiry():
		return false, nil
	case ans.succeeded() && !ans.isHTML():
		return false, notPong()
	}
	return false, a.failure(req, ans)
}

func isPong(body []byte) bool {
	var object map[string]any
	if json.Unmarshal(body, &object) != nil {
		return strings.Trim(string(body), "\" \r\n") == "pong"
	}
	for _, member := range object {
		if member == "pong" {
			return true
		}
	}
	return false
}

func notPong() error { return Errorf(ErrBadAnswer, "the server did not answer the ping with pong") }

// Ping checks that the server accepts the credential, logging in if needed.
func (c *Client) Ping(ctx context.Context) error {
	req := pingRequest()
	if c.config.usesOAuth() { // the portal's routes are not known to accept OAuth
		req = Request{Effect: Read, Path: versionPath}
	}
	body, err := c.Bytes(ctx, req)
	if err == nil && !isPong(body) && (!c.config.usesOAuth() || !json.Valid(body)) {
		return c.inEnv(notPong())
	}
	return err
}
