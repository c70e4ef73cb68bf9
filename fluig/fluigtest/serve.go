package fluigtest

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/route/sessionapi"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

// ServeHTTP answers as Fluig does, and as RM does on RM's paths.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c := web.NewCall(s.company, r, body)
	rt := s.router().Resolve(c)
	req := &Request{
		Method: r.Method, Path: r.URL.Path, Operation: c.Operation, Write: rt.Write,
		Session: slices.Contains([]string{sessionapi.LoginPath, sessionapi.PingPath, sessionapi.UserInfoPath, sessionapi.TokenPath}, r.URL.Path),
	}
	fault := s.traffic.begin(req, s.disk == nil)
	defer s.traffic.end()
	select {
	case <-time.After(s.latency):
	case <-r.Context().Done():
		return
	}
	if !s.intercept(c, fault) {
		s.serve(c, rt, req)
	}
	send(c, w, fault.Kind)
}

// serve runs the route on the current state.
func (s *Server) serve(c *web.Call, rt web.Route, req *Request) {
	err := s.transact(func() {
		before := c.SideEffects
		c.Dispatch(rt)
		c.Dirty = c.Dirty || rt.Write
		if c.SideEffects != before {
			s.traffic.do(func() { req.Write = true })
		}
	})
	if err != nil {
		c.StandInFailure(err)
	}
}

// Open returns a stand-in that keeps its state, sessions included, in dir.
// Several processes may use one dir at once, and any of them may be killed.
func Open(dir string, opts ...Option) (*Server, error) {
	s := unseeded(opts)
	s.disk = &store.Disk{Dir: dir}
	if err := s.transact(func() {}); err != nil {
		return nil, err
	}
	return s, nil
}

// control is transact for test controls, which have no error to return.
func (s *Server) control(f func()) {
	if err := s.transact(func() { f(); s.company.Dirty = true }); err != nil {
		panic(err)
	}
}

// Reset discards the state in dir. Servers that have it open start afresh on
// their next request.
func Reset(dir string) error { return (&store.Disk{Dir: dir}).Remove() }

// transact runs f with the current state to itself, and stores what f changed.
func (s *Server) transact(f func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.company
	c.Dirty = false
	if s.disk == nil {
		f()
		return nil
	}
	return s.disk.Locked(func() error {
		switch content, err := s.disk.Load(); {
		case errors.Is(err, fs.ErrNotExist):
			c.Seed()
			c.Dirty = true
		case err != nil:
			return err
		case content != nil:
			c.State, c.Sessions = content.State, content.Sessions
			c.ServerLog = content.Log
		}
		f()
		if !c.Dirty {
			return nil
		}
		return s.disk.Save(store.Content{State: c.State, Sessions: c.Sessions, Log: c.ServerLog})
	})
}
