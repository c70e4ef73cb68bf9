package fluig_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// The test binary doubles as a credential command: it notes its run beside a
// file, and prints that file.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "print" {
		runs, _ := os.OpenFile(os.Args[2]+".runs", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprint(runs, "x")
		text, _ := os.ReadFile(os.Args[2])
		fmt.Printf("%s", text)
		if strings.HasPrefix(string(text), "fail") {
			fmt.Fprintf(os.Stderr, "vault said no to %s", text)
			os.Exit(1)
		}
		os.Exit(0)
	}
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

type command struct {
	t    *testing.T
	file string
}

func newCommand(t *testing.T, output string) command {
	c := command{t, filepath.Join(t.TempDir(), "a secret.txt")}
	c.prints(output)
	return c
}

func (c command) String() string { return fmt.Sprintf(`"%s" print '%s'`, os.Args[0], c.file) }

func (c command) prints(output string) {
	testkit.NoError(c.t, os.WriteFile(c.file, []byte(output), 0o600))
}

func (c command) runs() int {
	marks, _ := os.ReadFile(c.file + ".runs")
	return len(marks)
}

// scripted is a server that lets anyone in and answers the rest with handler.
type scripted struct {
	*fluig.Client
	url  string
	hits atomic.Int32
}

func script(t *testing.T, handler http.HandlerFunc, opts ...fluig.Option) *scripted {
	s := &scripted{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/login.do"):
			http.SetCookie(w, &http.Cookie{Name: "JSESSIONIDSSO", Value: "session-cookie"})
		case strings.HasSuffix(r.URL.Path, "/ping"):
			fmt.Fprint(w, "pong")
		default:
			s.hits.Add(1)
			handler(w, r)
		}
	}))
	t.Cleanup(server.Close)
	var err error
	s.url = server.URL
	s.Client, err = fluig.New(fluig.Config{Host: server.URL, User: "ana", Password: "s3cret&<word>", StateDir: t.TempDir()}, opts...)
	testkit.NoError(t, err)
	return s
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
