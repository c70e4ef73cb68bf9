package fluig

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// unsent wraps a transport error that came before any connection was open.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

func neverLeft(err error) bool {
	_, ok := errors.AsType[unsent](err)
	return ok
}

// exchange sends req once and reads the start of the answer.
func (a *account) exchange(ctx context.Context, req Request, s *session, password string) (*answer, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	var dialing, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { dialing.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	if err := ctx.Err(); err != nil {
		cancel(nil)
		return nil, a.transportError(ctx, req, unsent{err})
	}
	hr, err := a.build(ctx, req, s, password)
	if err != nil {
		cancel(nil)
		return nil, err
	}

	start := time.Now()
	resp, err := a.http.Do(hr) //nolint:bodyclose // whoever gets the answer closes it
	if err != nil {
		defer cancel(nil)
		if body, streamed := hr.Body.(*sentBody); streamed {
			body.caught.Load().Resume()
		}
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // its text has the query, which may hold users' data
		}
		a.log.DebugContext(ctx, "request failed", "request", req.String(), "error", a.secrets.mask(err.Error()))
		if dialing.Load() && !connected.Load() {
			return nil, a.transportError(ctx, req, unsent{err})
		}
		return nil, req.doubt(a.transportError(ctx, req, err))
	}
	a.log.DebugContext(ctx, "request", "request", req.String(), "status", resp.StatusCode, "duration", time.Since(start))
	if s != nil && !a.config.usesOAuth() && s.absorb(resp) {
		a.secrets.addCookies(s.cookies())
		a.saveSession(s)
	}
	resp.Body = &watchedBody{body: resp.Body, cancel: cancel, fail: func(err error) error {
		return a.inEnv(req.doubt(a.transportError(ctx, req, err)))
	}}
	return readHead(resp, req)
}

func (a *account) build(ctx context.Context, req Request, s *session, password string) (*http.Request, error) {
	if req.PasswordBody != nil {
		req.Body = req.PasswordBody(a.config.User, password)
	}
	hr, err := http.NewRequestWithContext(ctx, req.Method, a.config.Host+req.Path, bytes.NewReader(req.Body))
	if err != nil || origin(hr.URL) != origin(a.base) {
		return nil, Errorf(ErrInvalid, "%q is not a valid path on the server", req.String())
	}
	if req.Effect != Read && len(req.Body) == 0 && hr.Method == http.MethodGet {
		// net/http resends a GET on its own when a connection drops, unless it has a body that it cannot rewind.
		hr.Body, hr.GetBody = io.NopCloser(strings.NewReader("")), nil
	}
	if req.Stream != nil {
		stream, err := req.Stream()
		if err != nil {
			return nil, err
		}
		closer, ok := stream.(io.ReadCloser)
		if !ok {
			closer = io.NopCloser(stream)
		}
		size := req.StreamSize
		if req.PasswordBody != nil {
			closer = readCloser{io.MultiReader(bytes.NewReader(req.Body), stream), closer}
		}
		if req.PasswordBody != nil && size > 0 {
			size += int64(len(req.Body))
		}
		hr.Body, hr.GetBody, hr.ContentLength = &sentBody{ReadCloser: closer}, nil, size
	}
	hr.Header.Set("User-Agent", "go-fluig")
	for name, values := range a.config.Header {
		hr.Header[http.CanonicalHeaderKey(name)] = values
	}
	maps.Copy(hr.Header, req.Header)
	hr.Header.Set("Accept", cmp.Or(req.Accept, "application/json"))
	if req.ContentType != "" {
		hr.Header.Set("Content-Type", req.ContentType)
	}
	a.authenticate(hr, req, s, password)
	return hr, nil
}

func (a *account) authenticate(hr *http.Request, req Request, s *session, password string) {
	switch {
	case a.basic:
		hr.SetBasicAuth(a.config.User, password)
		a.secrets.add(base64.StdEncoding.EncodeToString([]byte(a.config.User + ":" + password)))
		return
	case a.config.usesOAuth():
		var form url.Values
		if req.ContentType == formType {
			form, _ = url.ParseQuery(string(req.Body))
		}
		now := strconv.FormatInt(time.Now().Unix(), 10)
		hr.Header.Set("Authorization", a.config.OAuth.authorization(hr.Method, hr.URL, form, now, rand.Text()))
		return // a session cookie could win over the signature, and it expires
	case a.config.JWT != "":
		hr.Header.Set("Authorization", "Bearer "+a.config.JWT)
	}
	if cookies := s.cookieHeader(hr.URL.Path); cookies != "" {
		hr.Header.Set("Cookie", cookies)
	}
}

func (a *account) transportError(ctx context.Context, req Request, err error) *Error {
	netErr, _ := errors.AsType[net.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	e := &Error{Code: ErrNetwork, Err: err}
	switch {
	case errors.Is(context.Cause(ctx), context.Canceled):
		e.Code, e.Message = ErrCanceled, req.String()+" was cancelled"
	case neverLeft(err) && ctx.Err() == nil:
		e.Message = "cannot reach " + a.base.Host + ": " + err.Error()
		e.Hint = "check the host, the VPN and the proxy variables"
		if untrusted {
			e.Hint = "if the server uses a company certificate, set FLUIG_CA_FILE"
		}
	case ctx.Err() != nil, netErr != nil && netErr.Timeout():
		e.Code, e.Message = ErrTimeout, "no complete answer to "+req.String()+" in time"
	default:
		e.Message = "the connection broke during " + req.String() + ": " + a.secrets.mask(err.Error())
	}
	return e
}
