package manager

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/op"
)

// tried registers def and tests it. It checks the state that the test reports and that a listing then shows.
func (m *machine) tried(def Definition, timeout time.Duration, want State, detail string) Trial {
	m.t.Helper()
	_, err := m.add("x", def, agreed("cursor"))
	testkit.NoError(m.t, err)
	report, err := m.Test(m.t.Context(), "x", TestOptions{Consent: agreed().Consent, Timeout: timeout})
	trial := report.Trials[0]
	if trial.State != want || m.entry("x").State != want || (err == nil) != (want == Ready) {
		m.t.Fatalf("got %+v, listed as %s, with error %v; want %s", trial, m.entry("x").State, err, want)
	}
	wantText(m.t, trial.Detail, detail)
	wantText(m.t, fmt.Sprint(report, err)+m.shown.String()+m.dump("."), "!"+secret)
	return trial
}

func TestAWorkingServer(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.vars["PHRASE"], m.vars["UNRELATED"] = secret, "not for it"
	def := fake(t, "good")
	def.Env["PHRASE"] = "${PHRASE}"
	_, err := m.Logs("x")
	testkit.WantError(t, err, fluig.ErrNotFound)

	trial := m.tried(def, 0, Ready, "")
	wantEqual(t, fmt.Sprintln(trial.Server, trial.Tools, trial.Prompts, trial.Resources), "fake 1.0 [read write] [greet] [notes]\n")
	log, err := m.Logs("x")
	testkit.NoError(t, err)
	wantText(t, log, "given ***; leaked \"\"; password=***\n")

	m.did("updated")(m.Edit(t.Context(), "x", Patch{Unset: []string{"PHRASE"}}, agreed()))
	wantEqual(t, m.entry("x").State, Defined)
}

func TestNothingStartsUnlessAgreedAndEnabled(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.did("added")(m.add("x", fake(t, "good", m.path("started")), agreed("codex")))
	_, err := m.Test(t.Context(), "x", TestOptions{})
	testkit.WantError(t, err, op.ErrUnconfirmed)
	m.did("disabled")(m.Disable(t.Context(), "x", Options{}))
	report, err := m.Test(t.Context(), "x", TestOptions{Consent: Consent{Run: true}})
	testkit.WantError(t, err, fluig.ErrNotDone, "disabled")
	wantEqual(t, report.Trials[0].State, Disabled)
	wantEqual(t, exists(m.path("started")), false)
}

func TestServersThatFail(t *testing.T) {
	t.Run("missing executable", func(t *testing.T) {
		t.Parallel()
		newMachine(t).tried(tool(), 0, Failed, "no executable tool was found on the PATH")
	})
	t.Run("timeout", func(t *testing.T) {
		t.Parallel()
		newMachine(t).tried(fake(t, "silent"), 200*time.Millisecond, Failed, "no complete answer within 200ms")
	})
	t.Run("endless output", func(t *testing.T) {
		t.Parallel()
		newMachine(t).tried(fake(t, "flood"), 0, Failed, "more than the cap")
	})
	t.Run("another protocol", func(t *testing.T) {
		t.Parallel()
		newMachine(t).tried(fake(t, "future"), 0, Incompatible, "1999-01-01")
	})
	t.Run("crash", func(t *testing.T) {
		t.Parallel()
		m := newMachine(t)
		m.tried(fake(t, "crash"), 0, Failed, "exit status 3")
		log, _ := m.Logs("x")
		wantText(t, log, "[earlier output dropped]\nnoise\n", "cannot open the database")
	})
}

func TestAStubbornProcessTreeIsEnded(t *testing.T) {
	t.Parallel()
	var born atomic.Int32
	died := make(chan bool, 3)
	watcher := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		born.Add(1)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		died <- true
	}))
	defer watcher.Close()
	defer watcher.CloseClientConnections()

	newMachine(t).tried(fake(t, "stubborn", watcher.URL), 0, Ready, "")
	wantEqual(t, born.Load(), 3)
	for range 3 {
		select {
		case <-died:
		case <-time.After(20 * time.Second):
			t.Fatal("a process outlived the test")
		}
	}
}

func TestServersThatWantACredential(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	oauth := startGuarded(t, `Bearer resource_metadata="http://HOST/.well-known/oauth-protected-resource"`)
	m.tried(Definition{URL: oauth.URL}, 0, AuthRequired, "wants OAuth")

	server := startGuarded(t, "Bearer")
	m.tried(server.Definition, 0, AuthRequired, "TOKEN is not set")
	wantEqual(t, server.refused.Load(), 0)
	m.vars["TOKEN"] = "wrong-" + secret
	m.tried(server.Definition, 0, AuthRequired, "refused the Authorization header (HTTP 401)")
	wantEqual(t, server.refused.Load(), 1)
	m.vars["TOKEN"] = secret
	wantEqual(t, len(m.tried(server.Definition, 0, Ready, "").Tools), 2)

	// The token does not follow a redirect.
	served := server.served.Load()
	mover := httptest.NewServer(http.RedirectHandler(server.URL, http.StatusTemporaryRedirect))
	defer mover.Close()
	m.tried(Definition{URL: mover.URL, Headers: server.Headers}, 0, Failed, "redirects to")
	wantEqual(t, server.served.Load()+server.refused.Load(), served+1)
}

func TestConnectingLastsOnlyAsLongAsTheTest(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	ctx, interrupt := context.WithCancel(t.Context())
	during := make(chan State, 1)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if listing, err := m.List(ListOptions{}); err == nil && ctx.Err() == nil {
			during <- listing.Servers[0].State
		}
		interrupt()
	}))
	defer server.Close()
	def := Definition{URL: server.URL}
	m.did("added")(m.add("x", def, agreed("cursor")))
	_, err := m.Test(ctx, "x", TestOptions{Consent: agreed().Consent})
	testkit.WantError(t, err, fluig.ErrCanceled)
	wantEqual(t, <-during, Connecting)
	wantEqual(t, m.entry("x").State, Defined)

	// A test that was killed leaves its mark behind.
	testkit.NoError(t, m.store.saveTest("x", def, testResult{State: Connecting, Expires: now().Add(-time.Minute)}))
	wantEqual(t, m.entry("x").State, Defined)
}
