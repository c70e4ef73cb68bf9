package fluig

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/command"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

const (
	maxAttempts   = 4
	firstPause    = 150 * time.Millisecond
	maxRetryAfter = 30 * time.Second
	maxRedirects  = 5
)

// Do sends req and returns a successful answer, whose body the caller closes.
// It logs in as needed, recovers once from an expired login, and retries as
// req.Effect allows. Any other status than 2xx, and a web page, is an [*Error].
func (c *Client) Do(ctx context.Context, req Request) (*http.Response, error) {
	if req.Effect == Write && c.readOnly {
		return nil, c.inEnv(readOnlyError(req.String()))
	}
	if c.config.Company != 0 { // the session must belong to the configured tenant
		if _, err := c.identity(ctx); err != nil {
			return nil, c.inEnv(err)
		}
	}
	resp, err := c.send(ctx, req)
	return resp, c.inEnv(err)
}

func readOnlyError(what string) *Error {
	return Errorf(ErrReadOnly, "refused in read-only mode: %s", what).
		WithHint("to allow writes, unset FLUIG_READONLY and any variable with a name like it, and do not set %s", hint.Arg("read-only").InGo("Config.ReadOnly"))
}

func (a *account) send(ctx context.Context, req Request) (*http.Response, error) {
	req, err := req.encoded()
	if err != nil {
		return nil, err
	}
	if req.PasswordBody != nil && a.config.usesOAuth() {
		return nil, Errorf(ErrUnsupported, "this operation exists only in SOAP, which takes no OAuth keys").
			WithHint("use a password or a cookie command for it")
	}
	ctx = command.Begin(ctx)
	for renewed := false; ; renewed = true {
		var s *session
		if !a.basic {
			if s, err = a.session(ctx); err != nil {
				return nil, err
			}
		}
		resp, err := a.sendWithRetries(ctx, req, s)
		if !errors.Is(err, errExpired) {
			return resp, err
		}
		a.sessions.discard(s)
		if renewed || a.config.JWT != "" || a.config.usesOAuth() {
			return nil, a.sessionRejected(ctx, req, s)
		}
	}
}

// errExpired means that the authentication layer answered before the route ran.
var errExpired = errors.New("the login expired")

func (a *account) sendWithRetries(ctx context.Context, req Request, s *session) (*http.Response, error) {
	var previous error
	for attempt, redirects := 1, 0; ; {
		ans, err := a.attempt(ctx, req, s)
		if previous != nil && errors.Is(err, ErrLoginBlocked) { // the previous failure caused the block
			return nil, previous
		}
		var wait time.Duration
		if err == nil {
			if err = a.judge(ctx, req, s, ans); err == nil {
				return ans.Response, nil
			}
			_ = ans.Body.Close()
			if path := a.redirectToFollow(req, ans); path != "" && redirects < maxRedirects && !errors.Is(err, errExpired) {
				req.Path = path
				redirects++
				continue
			}
			wait = retryAfter(ans.Header)
		}
		if !retryable(req, err) || attempt == maxAttempts || !pause(ctx, attempt, wait) {
			return nil, err
		}
		attempt, previous = attempt+1, err
	}
}

// judge returns nil for an answer that the caller may read.
func (a *account) judge(ctx context.Context, req Request, s *session, ans *answer) error {
	if !a.basic && (ans.showsExpiry() || ans.isRedirect()) && !ans.isAttachment(req) {
		expired, err := a.confirmExpiry(ctx, req, s, ans)
		if unsure, ok := errors.AsType[*Error](err); ok && ans.isRedirect() { // the route may have run, and then redirected
			return req.doubt(unsure)
		} else if err != nil {
			return err
		}
		if expired {
			return errExpired
		}
	}
	if ans.succeeded() && (!ans.isHTML() || ans.isStoredPage(req)) {
		return nil
	}
	return a.failure(req, ans)
}

// confirmExpiry pings if the answer could mean something else, or if a new login would prompt a person.
func (a *account) confirmExpiry(ctx context.Context, req Request, s *session, ans *answer) (bool, error) {
	ambiguous := ans.StatusCode == http.StatusUnauthorized || ans.isRedirect() || ans.isStoredPage(req)
	switch {
	case a.config.usesOAuth():
		return !ans.isRedirect() && !ans.isStoredPage(req), nil
	case req.Path == pingRequest().Path, !ambiguous && a.config.CookieCommand == "":
		return true, nil
	}
	alive, err := a.alive(ctx, s)
	if StatusOf(err) == http.StatusNotFound { // a proxy may publish only the API routes
		return !ans.isRedirect(), nil
	}
	if err != nil {
		return false, Errorf(CodeOf(err), "cannot tell whether the login expired: %s", err.Error())
	}
	return !alive, nil
}

// redirectToFollow returns the path of a redirected read that stays under the base URL.
func (a *account) redirectToFollow(req Request, ans *answer) string {
	target, err := ans.Location()
	if err != nil || !ans.isRedirect() || req.Effect != Read || (req.Method != "" && req.Method != http.MethodGet) || origin(target) != origin(a.base) {
		return ""
	}
	path, underBase := strings.CutPrefix(target.RequestURI(), a.base.EscapedPath()+"/")
	if !underBase {
		return ""
	}
	return "/" + path
}

// redirectElsewhere returns the address outside the base URL that an answer points to, if it does.
func (a *account) redirectElsewhere(ans *answer) string {
	switch target, err := ans.Location(); {
	case err != nil:
	case origin(target) != origin(a.base):
		return origin(target)
	case !strings.HasPrefix(target.EscapedPath(), a.base.EscapedPath()+"/"):
		path, _, _ := strings.Cut(target.EscapedPath(), ";") // a session id may follow
		return origin(target) + path
	}
	return ""
}

func retryable(req Request, err error) bool {
	if neverLeft(err) {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return !untrusted && CodeOf(err) == ErrNetwork
	}
	switch StatusOf(err) {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return req.Effect != Write
	case http.StatusBadGateway, http.StatusGatewayTimeout:
		return req.Effect == Read
	}
	return false
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}

// pause waits before another attempt, and reports whether to make one.
func pause(ctx context.Context, attempt int, asked time.Duration) bool {
	if asked > maxRetryAfter {
		return false
	}
	backoff := firstPause << (attempt - 1)
	select {
	case <-time.After(max(asked, backoff+rand.N(backoff/2))):
		return true
	case <-ctx.Done():
		return false
	}
}
