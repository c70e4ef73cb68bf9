package fluigtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"
)

// route is a REST endpoint.
type route struct {
	handle func(*call)
	write  bool
	open   bool // needs no session
}

// read registers a route that changes nothing. The pattern is that of
// [http.ServeMux], method included. The handler runs under the state lock, for
// an authenticated user.
func (s *Server) read(pattern string, handle func(*call)) {
	s.addRoute(pattern, route{handle: handle})
}

// write registers a route that may change the state.
func (s *Server) write(pattern string, handle func(*call)) {
	s.addRoute(pattern, route{handle: handle, write: true})
}

// open registers a route that needs no session.
func (s *Server) open(pattern string, handle func(*call)) {
	s.addRoute(pattern, route{handle: handle, open: true})
}

func (s *Server) addRoute(pattern string, rt route) {
	s.routes[pattern] = rt
	// The mux only matches: it fills in the request's pattern and path values.
	s.mux.HandleFunc(pattern, func(http.ResponseWriter, *http.Request) {})
}

// ServeHTTP answers as Fluig does, and as RM does on RM's paths.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c := s.newCall(r, body)
	rt := s.resolve(c)
	req := &Request{
		Method: r.Method, Path: r.URL.Path, Operation: c.operation, Write: rt.write,
		Session: slices.Contains([]string{loginPath, pingPath, userInfoPath, tokenPath}, r.URL.Path),
	}
	fault := s.traffic.begin(req, s.store == nil)
	defer s.traffic.end()
	select {
	case <-time.After(s.cfg.latency):
	case <-r.Context().Done():
		return
	}
	if !c.intercept(fault) {
		c.serve(rt, req)
	}
	c.send(w, fault.Kind)
}

// serve runs the route on the current state.
func (c *call) serve(rt route, req *Request) {
	err := c.transact(func() {
		before := c.sideEffects
		c.dispatch(rt)
		c.dirty = c.dirty || rt.write
		if c.sideEffects != before {
			c.traffic.do(func() { req.Write = true })
		}
	})
	if err != nil {
		c.standInFailure(err)
	}
}

// noteSideEffect records that a script wrote, which may happen on a read route.
func (s *Server) noteSideEffect() {
	s.sideEffects++
	s.dirty = true
}

func (c *call) standInFailure(cause any) {
	c.w = httptest.NewRecorder()
	c.fail(http.StatusInternalServerError, "StandInFailure", fmt.Sprint("the stand-in failed: ", cause))
}

// resolve finds the route of a call without touching the state.
func (s *Server) resolve(c *call) route {
	if service := s.services[c.r.URL.Path]; service != nil && c.r.Method == http.MethodPost {
		return service.resolve(c)
	}
	probe := httptest.NewRecorder()
	s.mux.ServeHTTP(probe, c.r)
	if rt, ok := s.routes[c.r.Pattern]; ok && probe.Code == http.StatusOK {
		return rt
	}
	return route{open: true, handle: func(c *call) {
		if probe.Code == http.StatusMethodNotAllowed {
			c.fail(http.StatusMethodNotAllowed, "NotAllowedException", "RESTEASY003650: No resource method found for "+c.r.Method)
			return
		}
		c.fail(http.StatusNotFound, "NotFoundException", "RESTEASY003210: Could not find resource for full path: "+c.r.URL.Path)
	}}
}

func (c *call) dispatch(rt route) {
	defer func() {
		if p := recover(); p != nil {
			c.standInFailure(p)
		}
	}()
	if !rt.open {
		if c.user = c.authenticate(); c.user == nil {
			c.unauthenticated()
			return
		}
	}
	rt.handle(c)
}
