package fluig

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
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
	if err := a.lockout.check(password); err != nil {
		return err
	}
	form := url.Values{"j_username": {a.config.User}, "j_password": {password}}
	req := Request{Effect: Run, Method: http.MethodPost, Path: "/portal/api/servlet/login.do", Accept: "*/*",
		ContentType: formType, Body: []byte(form.Encode())}
	ans, err := a.exchange(ctx, req, s, "")
	for attempt := 1; neverLeft(err) && retryable(req, err) && attempt < maxAttempts && pause(ctx, attempt, 0); attempt++ {
		ans, err = a.exchange(ctx, req, s, "")
	}
	if err != nil {
		return err
	}
	defer ans.Body.Close()

	switch status := ans.StatusCode; {
	case slices.ContainsFunc(s.cookies(), cookie.opensSession):
		a.lockout.prove()
		return nil
	case ans.isBlockPage(), status >= http.StatusForbidden && !ans.showsExpiry(): // a 403 can come from a firewall
		return a.failure(req, ans)
	}
	refused := Errorf(ErrAuth, "the server refused the login of %s", a.config.User)
	if target := a.redirectElsewhere(ans); target != "" {
		refused.Message += " and redirected to " + target + "; check the host, or use a cookie command if the server has single sign-on"
	}
	refused.Status = ans.StatusCode
	return a.lockout.record(password, refused)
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

// loginWithCookieCommand latches any failure, as each run may prompt a person.
func (a *account) loginWithCookieCommand(ctx context.Context, s *session) error {
	command := a.config.CookieCommand
	if err := a.lockout.check(command); err != nil {
		return err
	}
	output, err := runCommand(ctx, "cookie command", command, a.config.CookieTimeout)
	if failed, ok := errors.AsType[*Error](err); ok {
		return a.lockout.record(command, failed)
	}
	s.Cookies = parseCookies(output)
	a.secrets.addCookies(s.Cookies)
	if !slices.ContainsFunc(s.Cookies, cookie.opensSession) {
		return a.lockout.record(command, Errorf(ErrAuth, "the cookie command printed neither JSESSIONIDSSO nor jwt.token"))
	}
	// If the ping settles nothing, the cookies are kept and the next request tells.
	if alive, err := a.alive(ctx, s); err == nil && !alive {
		return a.lockout.record(command, Errorf(ErrAuth, "the server rejected the cookies that the cookie command printed"))
	}
	return nil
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
