package fluigtest

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// Request describes a request that reached the server.
type Request struct {
	Method    string
	Path      string
	Operation string // of a SOAP call
	// Write is true for a route that may change the state and, once it has run,
	// for a dataset whose script changed a database or RM.
	Write bool
	// Session is true for what a client sends to get or check a session: the
	// login, ping, user-info and TokenService.
	Session bool
}

// String returns the method, the path and the SOAP operation, if any.
func (r Request) String() string {
	return strings.TrimSpace(r.Method + " " + r.Path + " " + r.Operation)
}

// traffic has its own lock, so that it can be read while a script runs.
type traffic struct {
	mu             sync.Mutex
	requests       []*Request
	faults         []*Fault
	inFlight, peak int
}

func (t *traffic) do(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

// begin records an arrival and returns the fault that it meets, if any.
func (t *traffic) begin(req *Request, keep bool) (fault Fault) {
	t.do(func() {
		if keep {
			t.requests = append(t.requests, req)
		}
		t.inFlight++
		t.peak = max(t.peak, t.inFlight)
		for _, f := range t.faults {
			if f.strikes(*req) {
				fault = *f
				return
			}
		}
	})
	return fault
}

func (t *traffic) end() { t.do(func() { t.inFlight-- }) }

// Requests returns what the server has received, in order of arrival. A server
// made by [Open] may run for days, and keeps no such list.
func (s *Server) Requests() (requests []Request) {
	s.traffic.do(func() {
		for _, req := range s.traffic.requests {
			requests = append(requests, *req)
		}
	})
	return requests
}

// ForgetRequests empties [Server.Requests].
func (s *Server) ForgetRequests() { s.traffic.do(func() { s.traffic.requests = nil }) }

// Writes returns those of [Server.Requests] that were writes.
func (s *Server) Writes() []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return !r.Write })
}

// Logins returns how many passwords were checked, by Fluig and RM together.
func (s *Server) Logins() int { return int(s.company.Logins.Load()) }

// RefusedLogins returns how many of [Server.Logins] were wrong.
func (s *Server) RefusedLogins() int { return int(s.company.RefusedLogins.Load()) }

// PeakInFlight returns the most requests that were being served at one time.
func (s *Server) PeakInFlight() (n int) {
	s.traffic.do(func() { n = s.traffic.peak })
	return n
}

// Snapshot returns a digest of the company's data, sessions aside. Two equal
// digests prove that nothing was changed in between.
func (s *Server) Snapshot() (sum string) {
	s.control(func() {
		data, err := json.Marshal(s.company.State)
		if err != nil {
			panic(err)
		}
		sum = store.DigestOf(data)
	})
	return sum
}
