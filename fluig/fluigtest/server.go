// Package fluigtest is a stand-in for a Fluig server and its RM host, for tests
// and demonstrations. It holds a small fictional company, keeps what is written
// to it, runs saved scripts, and reproduces the traps reported on real servers.
//
// Log in as demo, with the password demo. Every other user has that password too.
package fluigtest

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// The administrator of every stand-in.
const (
	Login    = "demo"
	Password = "demo"
	UserCode = "00001"
)

// companyID is the only tenant.
const companyID = 1

// Server is a stand-in server. It is safe for concurrent use.
type Server struct {
	// URL is the base URL, set by [Start].
	URL string

	cfg     config
	traffic traffic

	// What the domains registered. It does not change after New.
	mux      *http.ServeMux
	routes   map[string]route
	services map[string]*soapService
	natives  []func() []nativeDataset
	globals  []func(*script)
	tables   []sqlTable

	// mu is held while a handler runs, so handlers use the fields below freely.
	mu          sync.Mutex
	state       *state
	sessions    sessions
	password    string
	store       *store // nil when the state lives in memory only
	dirty       bool   // the state or the sessions may have changed
	sideEffects int    // writes made by scripts
	rowCache    rowCache
}

type config struct {
	voyager  bool // answer as Fluig 2.0
	empty    bool // seed the directory only
	latency  time.Duration
	idOffset int
	now      func() time.Time

	scriptLimit    time.Duration
	removeDatasets bool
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
func WithGeneration(g Generation) Option { return func(c *config) { c.voyager = g == V20 } }

// WithLatency delays every answer. Concurrent requests wait side by side.
func WithLatency(d time.Duration) Option { return func(c *config) { c.latency = d } }

// WithIDOffset shifts generated ids, so that two stand-ins give the same form
// different ids, as two real servers do.
func WithIDOffset(n int) Option { return func(c *config) { c.idOffset = n } }

// WithEmptyCompany keeps the users, groups and roles, and leaves out the custom
// datasets, forms and processes.
func WithEmptyCompany() Option { return func(c *config) { c.empty = true } }

// WithClock replaces the clock that dates versions, requests and documents.
func WithClock(now func() time.Time) Option { return func(c *config) { c.now = now } }

// WithScriptLimit sets how long a script may run. The default is 5 seconds.
func WithScriptLimit(d time.Duration) Option { return func(c *config) { c.scriptLimit = d } }

// WithDatasetRemoval makes a dataset delete remove it. By default a delete only
// deactivates: which of the two a real server does is not known.
func WithDatasetRemoval() Option { return func(c *config) { c.removeDatasets = true } }

// New returns a stand-in that keeps its state in memory and listens nowhere.
func New(opts ...Option) *Server {
	s := unseeded(opts)
	s.seed()
	return s
}

func unseeded(opts []Option) *Server {
	s := &Server{
		cfg:      config{now: time.Now, scriptLimit: 5 * time.Second},
		password: Password,
		mux:      http.NewServeMux(),
		routes:   map[string]route{},
		services: map[string]*soapService{},
	}
	for _, opt := range opts {
		opt(&s.cfg)
	}
	s.install()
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

// now is the server's time. Brazil has had no daylight saving time since 2019.
func (s *Server) now() time.Time {
	return s.cfg.now().In(time.FixedZone("BRT", -3*60*60))
}
