package fluig_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func version(t *testing.T, client *fluig.Client) error {
	_, err := client.ServerVersion(t.Context())
	return err
}

func atOnce(n int, work func()) {
	var all sync.WaitGroup
	for range n {
		all.Go(work)
	}
	all.Wait()
}

func TestIdentityAndVersion(t *testing.T) {
	t.Parallel()
	for _, generation := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		k := testkit.Start(t, fluigtest.WithGeneration(generation))
		testkit.NoError(t, k.Client.Ping(t.Context()))
		id, err := k.Client.Identity(t.Context())
		testkit.NoError(t, err)
		release, err := k.Client.ServerVersion(t.Context())
		testkit.NoError(t, err)
		k.Golden(t, "session_"+string(generation), []any{id, release, k.Client.CookieNames()})
	}
}

func TestOlderRoutesAreFallbacks(t *testing.T) {
	t.Parallel()
	s := script(t, func(w http.ResponseWriter, r *http.Request) {
		switch filepath.Base(r.URL.Path) + " " + r.URL.Query().Get("login") {
		case "findUserByLogin ana":
			fmt.Fprint(w, `{"content":{"userCode":42,"tenantId":"3","roles":["admin"]}}`)
		default:
			if !strings.Contains(r.URL.Path, "studio") {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(w, "1.7.1-210914")
		}
	})
	id, err := s.Identity(t.Context())
	testkit.NoError(t, err)
	equal(t, "identity", id, fluig.Identity{Login: "ana", Code: "42", Company: 3, Admin: true})
	release, err := s.ServerVersion(t.Context())
	testkit.NoError(t, err)
	equal(t, "version", release, "1.7.1")
}

func TestUserCodeIsNeverGuessed(t *testing.T) {
	t.Parallel()
	s := script(t, answer(http.StatusNotFound, ""))
	_, err := s.Identity(t.Context())
	testkit.WantError(t, err, fluig.ErrConfig, "user code of ana")
	company, err := s.Company(t.Context())
	testkit.NoError(t, err)
	equal(t, "company", company, 1)
}

func TestWrongTenantIsRefused(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	k.Config.Company = 2
	testkit.WantError(t, version(t, k.NewClient(k.Config)), fluig.ErrConfig, "belongs to company 1")
}

func TestOneLoginForEachExpiry(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	for i, kind := range []fluigtest.FaultKind{"", fluigtest.Expired401, fluigtest.Expired500, fluigtest.ExpiredLoginPage, fluigtest.ExpiredSAML} {
		k.Server.Inject(fluigtest.Fault{Kind: kind})
		atOnce(20, func() { equal(t, string(kind), version(t, k.Client), nil) })
		equal(t, "logins after "+string(kind), k.Server.Logins(), i+1)
	}
}

func TestExpiryIsRecoveredOnlyOnce(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.Expired500, Times: fluigtest.Always})
	testkit.WantError(t, version(t, k.Client), fluig.ErrAuth)
	equal(t, "logins", k.Server.Logins(), 2)
}

func TestSessionIsSharedThroughTheDisk(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	testkit.NoError(t, version(t, k.Client))
	before := len(k.Server.Requests())
	testkit.NoError(t, version(t, k.NewClient(k.Config)))
	equal(t, "requests of a warm call", len(k.Server.Requests())-before, 1)

	k.Config.Password = "another password" // must not ride on the first one's session
	testkit.WantError(t, version(t, k.NewClient(k.Config)), fluig.ErrAuth)
}

func TestRefusedPasswordIsSentOnce(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	k.Config.Password = "wrong-password"
	atOnce(8, func() {
		err := version(t, k.NewClient(k.Config))
		equal(t, "refused", errors.Is(err, fluig.ErrAuth) || errors.Is(err, fluig.ErrLoginBlocked), true)
	})
	shouted := k.Config
	shouted.User, shouted.Name = "DEMO", "prod"
	testkit.WantError(t, version(t, k.NewClient(shouted)), fluig.ErrLoginBlocked)
	equal(t, "logins", k.Server.Logins(), 1)
	testkit.WantError(t, k.NewClient(k.Config).ResetSession(t.Context()), fluig.ErrAuth)
	equal(t, "logins after a reset", k.Server.Logins(), 2)

	testkit.NoError(t, filepath.WalkDir(k.Config.StateDir, func(path string, entry fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		equal(t, "the password is in "+path, strings.Contains(string(content), "wrong-password"), false)
		if len(content) > 0 && !entry.IsDir() {
			return os.WriteFile(path, []byte("{damaged"), 0o600)
		}
		return nil
	}))
	testkit.WantError(t, version(t, k.NewClient(k.Config)), fluig.ErrLoginBlocked, "unreadable")
	equal(t, "logins with a damaged record", k.Server.Logins(), 2)
}

func TestOutageIsNoRefusal(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	for kind, code := range map[fluigtest.FaultKind]fluig.Code{fluigtest.Unavailable: fluig.ErrUnavailable, fluigtest.BlockPage: fluig.ErrBlocked} {
		k.Server.Inject(fluigtest.Fault{Kind: kind, Route: "login.do"})
		testkit.WantError(t, version(t, k.Client), code)
	}
	testkit.NoError(t, version(t, k.Client))
}

func TestPasswordCommand(t *testing.T) {
	t.Parallel()
	k, vault := testkit.Start(t), newCommand(t, "failed-secret")
	k.Config.Password, k.Config.PasswordCommand = "", vault.String()
	client := k.NewClient(k.Config)
	testkit.WantError(t, version(t, client), fluig.ErrAuth, "vault said no to ***")
	vault.prints("\n")
	testkit.WantError(t, version(t, client), fluig.ErrAuth, "is empty")
	equal(t, "logins without a password", k.Server.Logins(), 0)

	vault.prints("stale\n")
	testkit.WantError(t, version(t, client), fluig.ErrAuth)
	testkit.WantError(t, version(t, client), fluig.ErrLoginBlocked)
	vault.prints("\uFEFFdemo\r\nnotes\n")
	testkit.NoError(t, version(t, client))
	equal(t, "logins", k.Server.Logins(), 2)

	runs := vault.runs()
	testkit.NoError(t, version(t, k.NewClient(k.Config)))
	equal(t, "runs for a warm call", vault.runs(), runs)
}

func TestCookieCommand(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	browser := newCommand(t, "Opening the browser...\nCookie: "+k.Server.Cookies("demo")+"\r\n")
	k.Config.Password, k.Config.CookieCommand = "", browser.String()
	atOnce(5, func() { equal(t, "error", version(t, k.NewClient(k.Config)), nil) })
	equal(t, "runs", browser.runs(), 1)

	k.Server.ExpireSessions()
	browser.prints(k.Server.Cookies("demo"))
	testkit.NoError(t, version(t, k.NewClient(k.Config)))
	k.Server.ExpireSessions()
	testkit.WantError(t, version(t, k.NewClient(k.Config)), fluig.ErrAuth, "rejected the cookies")
	testkit.WantError(t, version(t, k.NewClient(k.Config)), fluig.ErrLoginBlocked)
	equal(t, "runs", browser.runs(), 3)

	browser.prints("theme=dark")
	testkit.WantError(t, k.NewClient(k.Config).ResetSession(t.Context()), fluig.ErrAuth, "neither JSESSIONIDSSO nor jwt.token")
	equal(t, "logins", k.Server.Logins(), 0)
}

func TestJWT(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	k.Config.User, k.Config.Password, k.Config.JWT = "", "", k.Server.JWT("demo")
	for range 2 {
		id, err := k.NewClient(k.Config).Identity(t.Context())
		testkit.NoError(t, err)
		equal(t, "login", id.Login, "demo")
	}
	k.Server.ExpireSessions()
	testkit.WantError(t, version(t, k.NewClient(k.Config)), fluig.ErrAuth, "did not accept the JWT")
	equal(t, "logins", k.Server.Logins(), 0)
}

func TestOAuthIsSignedAfreshOnEachAttempt(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	k.Config.User, k.Config.Password = "", ""
	k.Config.OAuth = fluig.OAuthKeys{ConsumerKey: fluigtest.OAuthConsumerKey, ConsumerSecret: fluigtest.OAuthConsumerSecret,
		Token: fluigtest.OAuthToken, TokenSecret: fluigtest.OAuthTokenSecret}
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.Unavailable})
	req := fluig.Request{Effect: fluig.Read, Path: "/api/public/wcm/version", Query: url.Values{"field": {"b ~*", "ação"}, "field2": {""}}}
	testkit.NoError(t, k.NewClient(k.Config).JSON(t.Context(), req, nil))
	sent := k.Traffic.Exchanges()
	equal(t, "the same signature", sent[0].Header.Get("Authorization") == sent[1].Header.Get("Authorization"), false)
	testkit.NoError(t, k.NewClient(k.Config).Ping(t.Context()))

	k.Config.OAuth.TokenSecret = "wrong"
	testkit.WantError(t, k.NewClient(k.Config).Ping(t.Context()), fluig.ErrAuth, "OAuth")
}
