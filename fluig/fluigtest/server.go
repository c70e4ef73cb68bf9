// Package fluigtest is a stand-in for a Fluig server and its RM host, for tests
// and demonstrations. It holds a small fictional company, keeps what is written
// to it, runs saved scripts, and reproduces the traps reported on real servers.
//
// Log in as demo, with the password demo. Every other user has that password too.
package fluigtest

import (
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/adminapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/bpmapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/datasetapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/gedapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/rmapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/sessionapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

// The administrator of every stand-in.
const (
	Login    = "demo"
	Password = "demo"
	UserCode = "00001"
)

// The OAuth 1.0a application of every stand-in. It acts as the administrator.
const (
	OAuthConsumerKey    = web.ConsumerKey
	OAuthConsumerSecret = web.ConsumerSecret
	OAuthToken          = web.AccessToken
	OAuthTokenSecret    = web.AccessSecret
)

// Server is a stand-in server. It is safe for concurrent use.
type Server struct {
	// URL is the base URL, set by [Start].
	URL string

	company *company.Company
	latency time.Duration
	router  func() *web.Router // built on the first request
	traffic traffic

	mu   sync.Mutex  // held while anything uses the company
	disk *store.Disk // nil when the state lives in memory only
}

type config struct {
	company.Settings
	latency time.Duration
}

// Option configures a [Server].
type Option func(*config)

// Generation is a family of Fluig releases whose answers have the same shape.
type Generation string

// The generations that a stand-in can imitate.
const (
	V18 Generation = "1.8"
	V20 Generation = "2.0"
)

// WithGeneration selects the answer shapes. The default is [V18].
func WithGeneration(g Generation) Option { return func(c *config) { c.Voyager = g == V20 } }

// WithLatency delays every answer. Concurrent requests wait side by side.
func WithLatency(d time.Duration) Option { return func(c *config) { c.latency = d } }

// WithIDOffset shifts generated ids, so that two stand-ins give the same form
// different ids, as two real servers do.
func WithIDOffset(n int) Option { return func(c *config) { c.IDOffset = n } }

// WithEmptyCompany keeps the users, groups and roles, and leaves out the custom
// datasets, forms and processes.
func WithEmptyCompany() Option { return func(c *config) { c.Empty = true } }

// WithClock replaces the clock that dates versions, requests and documents.
func WithClock(now func() time.Time) Option { return func(c *config) { c.Now = now } }

// WithScriptLimit sets how long a script may run. The default is 5 seconds.
func WithScriptLimit(d time.Duration) Option { return func(c *config) { c.ScriptLimit = d } }

// WithDatasetRemoval makes a dataset delete remove it. By default a delete only
// deactivates: which of the two a real server does is not known.
func WithDatasetRemoval() Option { return func(c *config) { c.RemoveDatasets = true } }

// New returns a stand-in that keeps its state in memory and listens nowhere.
func New(opts ...Option) *Server {
	s := unseeded(opts)
	s.company.Seed()
	return s
}

// Start returns a stand-in that listens on loopback until the test ends.
func Start(tb testing.TB, opts ...Option) *Server {
	tb.Helper()
	s := New(opts...)
	listener := httptest.NewServer(s)
	tb.Cleanup(func() {
		listener.CloseClientConnections() // releases requests that were told to hang
		listener.Close()
	})
	s.URL = listener.URL
	return s
}

func unseeded(opts []Option) *Server {
	cfg := config{Settings: company.Settings{Now: time.Now, ScriptLimit: 5 * time.Second}}
	for _, opt := range opts {
		opt(&cfg)
	}
	return &Server{company: company.New(cfg.Settings), latency: cfg.latency, router: sync.OnceValue(allRoutes)}
}

func allRoutes() *web.Router {
	r := web.NewRouter()
	sessionapi.Install(r)
	datasetapi.Install(r)
	bpmapi.Install(r)
	gedapi.Install(r)
	adminapi.Install(r)
	rmapi.Install(r)
	return r
}
