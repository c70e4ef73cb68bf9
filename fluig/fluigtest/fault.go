package fluigtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

// FaultKind is a way for a request to go wrong.
type FaultKind string

// These faults end every session, and answer with one of the signs of that.
const (
	Expired401       FaultKind = "expired-401"
	Expired500       FaultKind = "expired-500" // with UT010031
	ExpiredLoginPage FaultKind = "expired-login-page"
	ExpiredSAML      FaultKind = "expired-saml"
)

// These faults stop a request before it has any effect.
const (
	Unavailable FaultKind = "unavailable"  // 503
	RateLimited FaultKind = "rate-limited" // 429 with Retry-After
	BlockPage   FaultKind = "block-page"   // a web filter's 403
	HTMLPage    FaultKind = "html-page"    // some other page, with 200
	ServerError FaultKind = "server-error" // 500 with a Java stack trace
	EchoError   FaultKind = "echo-error"   // 500 that repeats the request, credentials included
	Hang        FaultKind = "hang"         // no answer until the client gives up
	LostRequest FaultKind = "lost-request" // the connection drops
)

// These faults spoil the answer of a request that did take effect.
const (
	LostAnswer FaultKind = "lost-answer" // the connection drops
	CutBody    FaultKind = "cut-body"    // the connection drops halfway
	Malformed  FaultKind = "malformed"   // complete, but neither JSON nor XML
)

// Always makes a [Fault] strike without end.
const Always = -1

// Fault says which requests go wrong, and how. With neither Route nor Match it
// takes any request but those marked [Request.Session].
type Fault struct {
	Kind       FaultKind
	Route      string             // text that [Request.String] must contain
	Match      func(Request) bool // must not call the server
	Skip       int                // matching requests to let through first
	Times      int                // how many to strike: 0 means 1; see [Always]
	RetryAfter int                // seconds, for [RateLimited]
}

// Inject arms a fault. Where several match, the oldest strikes.
func (s *Server) Inject(f Fault) {
	if f.Times == 0 {
		f.Times = 1
	}
	s.traffic.do(func() { s.traffic.faults = append(s.traffic.faults, &f) })
}

// FailWrite makes the nth write from now, counting from 1, fail with [ServerError].
func (s *Server) FailWrite(n int) {
	s.Inject(Fault{Kind: ServerError, Skip: n - 1, Match: func(r Request) bool { return r.Write }})
}

// ClearFaults disarms every fault.
func (s *Server) ClearFaults() { s.traffic.do(func() { s.traffic.faults = nil }) }

func (f *Fault) strikes(req Request) bool {
	switch {
	case f.Times == 0,
		f.Route == "" && f.Match == nil && req.Session,
		!strings.Contains(req.String(), f.Route),
		f.Match != nil && !f.Match(req):
		return false
	case f.Skip > 0:
		f.Skip--
		return false
	case f.Times > 0:
		f.Times--
	}
	return true
}

// intercept answers in place of the route, and reports whether it did.
func (s *Server) intercept(c *web.Call, f Fault) bool {
	switch f.Kind {
	case Expired401:
		s.ExpireSessions()
		c.Unauthorized()
	case Expired500:
		s.ExpireSessions()
		c.LegacyFail(http.StatusInternalServerError, company.LoginFailed)
	case ExpiredLoginPage:
		s.ExpireSessions()
		c.HTML(http.StatusOK, web.LoginHTML)
	case ExpiredSAML:
		s.ExpireSessions()
		c.HTML(http.StatusOK, samlHTML)
	case Unavailable:
		c.HTML(http.StatusServiceUnavailable, "<html><body><h1>503 Service Unavailable</h1></body></html>")
	case RateLimited:
		c.Writer.Header().Set("Retry-After", strconv.Itoa(f.RetryAfter))
		c.Raw(http.StatusTooManyRequests, "text/plain", []byte("Too Many Requests"))
	case BlockPage:
		c.HTML(http.StatusForbidden, "<html><head><title>Web Filter Violation</title></head><body><h1>Web Page Blocked</h1>FortiGuard</body></html>")
	case HTMLPage:
		c.HTML(http.StatusOK, "<!DOCTYPE html><html><head><title>Manutenção</title></head><body>Voltamos em instantes.</body></html>")
	case ServerError:
		c.Raw(http.StatusInternalServerError, "text/plain", []byte(javaTrace))
	case EchoError:
		c.Raw(http.StatusInternalServerError, "text/plain", fmt.Appendf(nil, "java.io.IOException: %s %s %s",
			c.Request.Header.Get("Authorization"), c.Body, c.Request.Header.Get("Cookie")))
	case Hang:
		<-c.Request.Context().Done()
		panic(http.ErrAbortHandler)
	case LostRequest:
		panic(http.ErrAbortHandler)
	default:
		return false
	}
	return true
}

// send delivers the buffered answer, spoiled as kind says.
func send(c *web.Call, w http.ResponseWriter, kind FaultKind) {
	status, body := c.Writer.Code, c.Writer.Body.Bytes()
	half := body[:len(body)/2]
	if kind == LostAnswer || kind == CutBody && len(body) == 0 {
		panic(http.ErrAbortHandler)
	}
	// A file's bytes have no form to break.
	if kind == Malformed && status < http.StatusBadRequest && (json.Valid(body) || bytes.HasPrefix(body, []byte("<")) && c.Writer.Header().Get("Content-Disposition") == "") {
		body = append(half, "\x01<]}"...)
	}
	maps.Copy(w.Header(), c.Writer.Header())
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	if kind == CutBody {
		_, _ = w.Write(half)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(body) // a client that left needs no answer
}

const samlHTML = `<html><body onload="document.forms[0].submit()">
<form method="post" action="https://identity.example/cloudpass/SPInitPost/receiveSSORequest/demo">
<input type="hidden" name="SAMLRequest" value="PHNhbWxwOkF1dGhuUmVxdWVzdC8+"/></form></body></html>`

const javaTrace = `java.lang.NullPointerException
	at com.totvs.technology.ecm.Service.invoke(Service.java:214)
	at org.jboss.resteasy.core.MethodInjectorImpl.invoke(MethodInjectorImpl.java:140)
	at java.lang.Thread.run(Thread.java:829)
`
