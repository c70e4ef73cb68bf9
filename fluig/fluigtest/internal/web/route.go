package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
)

// Route is a REST endpoint.
type Route struct {
	Handle func(*Call)
	Write  bool
	Open   bool // needs no session
}

// Router holds the routes of every module.
type Router struct {
	mux      *http.ServeMux
	routes   map[string]Route
	services map[string]*soapService
}

// NewRouter returns a router with no routes.
func NewRouter() *Router {
	return &Router{mux: http.NewServeMux(), routes: map[string]Route{}, services: map[string]*soapService{}}
}

// Read registers a route that changes nothing. The pattern is that of
// [http.ServeMux], method included. The handler runs under the state lock, for
// an authenticated user.
func (s *Router) Read(pattern string, handle func(*Call)) {
	s.addRoute(pattern, Route{Handle: handle})
}

// Write registers a route that may change the state.
func (s *Router) Write(pattern string, handle func(*Call)) {
	s.addRoute(pattern, Route{Handle: handle, Write: true})
}

// Open registers a route that needs no session.
func (s *Router) Open(pattern string, handle func(*Call)) {
	s.addRoute(pattern, Route{Handle: handle, Open: true})
}

func (s *Router) addRoute(pattern string, rt Route) {
	s.routes[pattern] = rt
	// The mux only matches: it fills in the request's pattern and path values.
	s.mux.HandleFunc(pattern, func(http.ResponseWriter, *http.Request) {})
}

// StandInFailure replaces the answer with a 500 that blames the stand-in.
func (c *Call) StandInFailure(cause any) {
	c.Writer = httptest.NewRecorder()
	c.Fail(http.StatusInternalServerError, "StandInFailure", fmt.Sprint("the stand-in failed: ", cause))
}

// Resolve finds the route of a call without touching the state.
func (s *Router) Resolve(c *Call) Route {
	if service := s.services[c.Request.URL.Path]; service != nil && c.Request.Method == http.MethodPost {
		return service.resolve(c)
	}
	probe := httptest.NewRecorder()
	s.mux.ServeHTTP(probe, c.Request)
	if rt, ok := s.routes[c.Request.Pattern]; ok && probe.Code == http.StatusOK {
		return rt
	}
	return Route{Open: true, Handle: func(c *Call) {
		if probe.Code == http.StatusMethodNotAllowed {
			c.Fail(http.StatusMethodNotAllowed, "NotAllowedException", "RESTEASY003650: No resource method found for "+c.Request.Method)
			return
		}
		c.Fail(http.StatusNotFound, "NotFoundException", "RESTEASY003210: Could not find resource for full path: "+c.Request.URL.Path)
	}}
}

// Dispatch authenticates the call and runs its route.
func (c *Call) Dispatch(rt Route) {
	defer func() {
		if p := recover(); p != nil {
			c.StandInFailure(p)
		}
	}()
	if !rt.Open {
		if c.User = c.authenticate(); c.User == nil {
			c.unauthenticated()
			return
		}
	}
	rt.Handle(c)
}
