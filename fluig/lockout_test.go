package fluig_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	scope "github.com/go-fluig/go-fluig/internal/base/command"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// gate is a Fluig and an RM whose answer to a password the test chooses.
type gate struct {
	t      *testing.T
	config fluig.Config
	sent   atomic.Int32
	reply  atomic.Pointer[http.HandlerFunc]
}

func acceptLogin(w http.ResponseWriter, _ *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: "JSESSIONIDSSO", Value: "session-cookie"})
	fmt.Fprint(w, "{}")
}

var refuseLogin = answer(http.StatusOK, `<html><form action="j_security_check"><input name="j_username"></form></html>`)

func newGate(t *testing.T, reply http.HandlerFunc) *gate {
	g := &gate{t: t}
	g.reply.Store(&reply)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/ping") {
			fmt.Fprint(w, "pong")
			return
		}
		g.sent.Add(1)
		(*g.reply.Load())(w, r)
	}))
	t.Cleanup(server.Close)
	g.config = fluig.Config{Host: server.URL, User: "ana", Password: "s3cret-word", StateDir: t.TempDir(),
		RM: fluig.RMConfig{Host: server.URL, User: "ana", Password: "rm-s3cret"}}
	return g
}

func (g *gate) answers(reply http.HandlerFunc) { g.reply.Store(&reply) }

// client is a new process, whose cached session has ended.
func (g *gate) client() *fluig.Client {
	testkit.NoError(g.t, os.RemoveAll(filepath.Join(g.config.StateDir, "sessions")))
	client, err := fluig.New(g.config)
	testkit.NoError(g.t, err)
	return client
}

// command runs five calls that need a login as one command, and returns the first error.
func (g *gate) command(toRM bool) (first error) {
	ctx, client := scope.Begin(g.t.Context()), g.client()
	for i := range 5 {
		var err error
		if toRM {
			err = client.RM().JSON(ctx, fluig.Request{Effect: fluig.Read, Path: "/ws"}, nil)
		} else {
			err = client.Ping(ctx)
		}
		if i == 0 {
			first = err
		}
	}
	return first
}

// age moves the stored attempts into the past.
func (g *gate) age(by time.Duration) {
	paths, _ := filepath.Glob(filepath.Join(g.config.StateDir, "lockout", "*.attempts"))
	for _, path := range paths {
		content, err := os.ReadFile(path)
		testkit.NoError(g.t, err)
		content = regexp.MustCompile(`"at":"[^"]+"`).ReplaceAll(content, fmt.Appendf(nil, `"at":%q`, time.Now().Add(-by).Format(time.RFC3339)))
		testkit.NoError(g.t, os.WriteFile(path, content, 0o600))
	}
}

func TestUnansweredLoginsAreHeld(t *testing.T) {
	t.Parallel()
	for _, toRM := range []bool{false, true} {
		g := newGate(t, answer(http.StatusGatewayTimeout, ""))
		for sent := range int32(2) {
			testkit.WantError(t, g.command(toRM), fluig.ErrUnavailable)
			equal(t, "passwords sent", g.sent.Load(), sent+1)
		}
		g.age(14 * time.Minute)
		testkit.WantError(t, g.command(toRM), fluig.ErrLoginBlocked, "no clear answer", "not sent again until")
		g.age(16 * time.Minute)
		testkit.WantError(t, g.command(toRM), fluig.ErrUnavailable)
		testkit.WantError(t, g.command(toRM), fluig.ErrLoginBlocked)
		equal(t, "passwords sent", g.sent.Load(), 3)

		g.answers(acceptLogin)
		testkit.NoError(t, g.client().ResetSession(t.Context()))
		testkit.NoError(t, g.command(toRM))

		// A password that has worked is sent once a command, however long the outage.
		g.answers(answer(http.StatusGatewayTimeout, ""))
		g.sent.Store(0)
		for range 3 {
			testkit.WantError(t, g.command(toRM), fluig.ErrUnavailable)
		}
		equal(t, "passwords sent during an outage", g.sent.Load(), 3)
	}
}

func TestALoginIsRecordedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	g := newGate(t, nil)
	stored := make(chan string, 1)
	g.answers(func(w http.ResponseWriter, r *http.Request) {
		paths, _ := filepath.Glob(filepath.Join(g.config.StateDir, "lockout", "*.attempts"))
		content, _ := os.ReadFile(strings.Join(paths, ""))
		stored <- string(content)
		acceptLogin(w, r)
	})
	testkit.NoError(t, g.command(false))
	equal(t, "the attempt was stored", strings.Contains(<-stored, `"unanswered":1`), true)

	folder := filepath.Join(g.config.StateDir, "lockout")
	testkit.NoError(t, os.Chmod(folder, 0o500))
	t.Cleanup(func() { _ = os.Chmod(folder, 0o700) })
	if os.WriteFile(filepath.Join(folder, "probe"), nil, 0o600) == nil {
		return // this user can write anywhere
	}
	testkit.WantError(t, g.command(false), fluig.ErrConfig, "cannot use the state folder")
	equal(t, "passwords sent", g.sent.Load(), 1)
}

func TestOnlyFluigRefusesALogin(t *testing.T) {
	t.Parallel()
	redirect := func(target string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, target, http.StatusFound) }
	}
	for name, c := range map[string]struct {
		reply http.HandlerFunc
		want  fluig.Code
	}{
		"the login page":    {refuseLogin, fluig.ErrAuth},
		"no page":           {answer(http.StatusOK, ""), fluig.ErrAuth},
		"401":               {answer(http.StatusUnauthorized, "{}"), fluig.ErrAuth},
		"UT010031":          {answer(http.StatusInternalServerError, "UT010031: Login failed"), fluig.ErrAuth},
		"back to the login": {redirect("/portal/login"), fluig.ErrAuth},

		"a guest network":  {answer(http.StatusOK, `<html><title>Login - Wi-Fi</title><form><input name="voucher"></form></html>`), fluig.ErrWebPage},
		"its redirect":     {redirect("http://guest.invalid/portal"), fluig.ErrBadAnswer},
		"a firewall":       {answer(http.StatusForbidden, "Forbidden"), fluig.ErrForbidden},
		"a firewall, HTML": {answer(http.StatusForbidden, "<html><title>Denied</title></html>"), fluig.ErrWebPage},
		"other text":       {answer(http.StatusOK, "Success"), fluig.ErrBadAnswer},
	} {
		g := newGate(t, c.reply)
		equal(t, name, fluig.CodeOf(g.command(false)), c.want)
		g.answers(acceptLogin)
		equal(t, "blocked after "+name, g.command(false) != nil, c.want == fluig.ErrAuth)
	}
}

func TestAnAgentGetsOneRetry(t *testing.T) {
	t.Parallel()
	g := newGate(t, refuseLogin)
	testkit.WantError(t, g.command(false), fluig.ErrAuth)
	testkit.WantError(t, g.client().ResetSessionOnce(t.Context()), fluig.ErrAuth)
	for range 5 {
		testkit.WantError(t, g.client().ResetSessionOnce(t.Context()), fluig.ErrLoginBlocked)
	}
	equal(t, "passwords sent", g.sent.Load(), 2)

	g.config.Password = "another-word"
	testkit.WantError(t, g.command(false), fluig.ErrAuth)
	testkit.WantError(t, g.command(false), fluig.ErrLoginBlocked) // the earlier resets are not for this refusal
	g.answers(acceptLogin)
	testkit.NoError(t, g.client().ResetSessionOnce(t.Context()))
	testkit.NoError(t, g.command(false))
}

func TestVersion1RefusalsStillHold(t *testing.T) {
	t.Parallel()
	g := newGate(t, refuseLogin)
	testkit.WantError(t, g.command(false), fluig.ErrAuth)
	paths, _ := filepath.Glob(filepath.Join(g.config.StateDir, "lockout", "*.attempts"))
	testkit.NoError(t, os.Remove(paths[0]))
	const record = `{"version":1,"data":[{"credential":{"salt":"ABCDEFGHIJKLMNOPQRSTUVWXYZ","sum":"50c7"},"at":"2026-03-02T15:00:00Z"}]}`
	testkit.NoError(t, os.WriteFile(strings.TrimSuffix(paths[0], ".attempts"), []byte(record), 0o600))
	testkit.WantError(t, g.command(false), fluig.ErrLoginBlocked, "2026-03-02 15:00:00")
}

func TestRelayedLoginsWithoutAnAnswerAreHeld(t *testing.T) {
	t.Parallel()
	g, sent := newGate(t, acceptLogin), 0
	for _, want := range []fluig.Code{fluig.ErrServer, fluig.ErrServer, fluig.ErrLoginBlocked} {
		testkit.WantError(t, g.client().GuardLogin(t.Context(), "RM", func() (bool, error) {
			sent++
			return false, fluig.Errorf(fluig.ErrServer, "Fluig got no answer from RM")
		}), want)
	}
	equal(t, "logins", sent, 2)
}
