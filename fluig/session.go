package fluig

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

const sessionFormat = 1

// session is one login. Its exported fields are what the cache stores.
type session struct {
	ID         string    `json:"id"`
	Credential tag       `json:"credential"`
	Cookies    []cookie  `json:"cookies"`
	Identity   *Identity `json:"identity,omitempty"`

	mu sync.Mutex
}

func (s *session) cookies() []cookie {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.Cookies)
}

func (s *session) cookieHeader(path string) string {
	var pairs []string
	for _, c := range s.cookies() {
		if strings.HasPrefix(path, c.Path) {
			pairs = append(pairs, c.Name+"="+c.Value)
		}
	}
	return strings.Join(pairs, "; ")
}

// absorb applies an answer's cookies and reports whether a cookie of the login changed.
// Unlike net/http's jar it ignores Domain and Secure, which are often wrong
// behind a proxy; a session never leaves its origin anyway.
func (s *session) absorb(resp *http.Response) (rotated bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, set := range resp.Cookies() {
		c := cookie{Name: set.Name, Value: set.Value}
		if !c.opensSession() && set.Path != "/" {
			c.Path = set.Path
		}
		if slices.Contains(s.Cookies, c) {
			continue
		}
		s.Cookies = slices.DeleteFunc(s.Cookies, func(old cookie) bool { return old.Name == c.Name && old.Path == c.Path })
		if expired := set.MaxAge < 0 || (!set.Expires.IsZero() && set.Expires.Year() <= 1970); !expired && c.Value != "" {
			s.Cookies = append(s.Cookies, c)
			rotated = rotated || c.opensSession()
		}
	}
	return rotated
}

// sessionStore holds the account's session, in memory and on disk.
type sessionStore struct {
	path   string
	logins singleflight.Group

	mu      sync.Mutex
	current *session
	deadID  string
}

func (st *sessionStore) get() (current *session, deadID string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.current, st.deadID
}

func (st *sessionStore) set(s *session) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.current = s
}

// discard drops s only if it is still the current session.
func (st *sessionStore) discard(s *session) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.current == s {
		st.current, st.deadID = nil, s.ID
	}
}

// session returns the open session. Concurrent callers share one login, and its failure.
func (a *account) session(ctx context.Context) (*session, error) {
	if s, _ := a.sessions.get(); s != nil {
		return s, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, Errorf(CodeOf(err), "no login was tried: %w", err)
	}
	login := a.sessions.logins.DoChan("", func() (opened any, err error) {
		// The login outlives its first caller, so that a refusal is always recorded.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.config.CookieTimeout+time.Minute)
		defer cancel()
		if caught := parallel.Catch(func() { opened, err = a.openSession(ctx) }); caught != nil {
			return caught, nil
		}
		return opened, err
	})
	select {
	case result := <-login:
		caught, _ := result.Val.(*parallel.Panic)
		caught.Resume()
		s, _ := result.Val.(*session)
		return s, result.Err
	case <-ctx.Done():
		return nil, Errorf(CodeOf(ctx.Err()), "the login did not finish: %w", ctx.Err())
	}
}

func (a *account) openSession(ctx context.Context) (*session, error) {
	if s := a.knownSession(); s != nil {
		return s, nil
	}
	unlock, err := a.lockout.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if s := a.knownSession(); s != nil { // another process logged in meanwhile
		return s, nil
	}
	s := &session{ID: rand.Text(), Credential: a.lockout.tag(a.config.credentials()[0].value)}
	if err := a.login(ctx, s); err != nil {
		return nil, err
	}
	a.secrets.addCookies(s.cookies())
	a.sessions.set(s)
	a.saveSession(s)
	return s, nil
}

// knownSession returns the session in memory or on disk, unless it is known to have expired.
func (a *account) knownSession() *session {
	current, deadID := a.sessions.get()
	if current != nil {
		return current
	}
	// An unreadable cache only costs a login.
	s, err := state.Load[*session](a.sessions.path, sessionFormat)
	if err != nil || s == nil || s.ID == deadID || !s.Credential.matches(a.config.credentials()[0].value) {
		return nil
	}
	if a.config.JWT != "" {
		s.Cookies = []cookie{{Name: "jwt.token", Value: a.config.JWT}}
	}
	a.secrets.addCookies(s.Cookies)
	a.sessions.set(s)
	return s
}

func (a *account) saveSession(s *session) {
	if current, _ := a.sessions.get(); current != s {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := &session{ID: s.ID, Credential: s.Credential, Identity: s.Identity}
	if a.config.JWT == "" {
		stored.Cookies = s.Cookies
	}
	if err := state.Save(a.sessions.path, sessionFormat, stored); err != nil {
		a.log.Warn("the session was not cached", "error", err)
	}
}

// CookieNames lists the cookies of the cached session, without logging in.
func (c *Client) CookieNames() []string {
	names := []string{}
	if s := c.knownSession(); s != nil {
		for _, cookie := range s.cookies() {
			names = append(names, cookie.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ResetSession forgets the session, the stored refusals and holds (RM's too)
// and the output of the password command, and logs in once.
func (c *Client) ResetSession(ctx context.Context) error { return c.resetSession(ctx, false) }

// ResetSessionOnce is [Client.ResetSession] for a caller that may loop, such as an agent.
// It allows one retry of each refused or held password. After that, the password must
// change, or someone must call ResetSession.
func (c *Client) ResetSessionOnce(ctx context.Context) error { return c.resetSession(ctx, true) }

func (c *Client) resetSession(ctx context.Context, once bool) error {
	for _, a := range []*account{c.rm, c.account} {
		if a == nil {
			continue
		}
		if err := a.lockout.reset(ctx, once && a.config.usesPassword(), a.forgetSession); err != nil {
			return a.inEnv(err)
		}
	}
	if err := c.relayed.reset(ctx, once, func() error { return nil }); err != nil {
		return c.inEnv(err)
	}
	return c.Ping(ctx)
}

func (a *account) forgetSession() error {
	if s, _ := a.sessions.get(); s != nil {
		a.sessions.discard(s)
	}
	a.password.forget()
	a.dialer.remember("")
	if a.basic {
		return nil
	}
	return removeIfPresent(a.sessions.path)
}
