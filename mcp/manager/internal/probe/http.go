package probe

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// remote is a link to a URL. It adds the headers and notes why a request was turned away.
type remote struct {
	ctx    context.Context // bounds the SDK's own requests too, such as the one that ends the session
	def    server.Definition
	output *budget
	base   *http.Transport

	mu      sync.Mutex
	refusal error
}

func dial(ctx context.Context, def server.Definition, output *budget) *remote {
	return &remote{ctx: ctx, def: def, output: output, base: &http.Transport{Proxy: http.ProxyFromEnvironment}}
}

func (r *remote) transport() mcp.Transport {
	// A redirect would take the headers to a host that nobody agreed to.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &mcp.StreamableClientTransport{
		Endpoint:             r.def.URL,
		HTTPClient:           &http.Client{Transport: r, CheckRedirect: stay},
		MaxRetries:           -1,
		DisableStandaloneSSE: true,
	}
}

func (r *remote) RoundTrip(req *http.Request) (*http.Response, error) {
	r.mu.Lock()
	refusal := r.refusal
	r.mu.Unlock()
	if refusal != nil {
		return nil, refusal // a refused credential is sent once
	}
	req = req.Clone(r.ctx)
	for name, value := range r.def.Headers {
		req.Header.Set(name, value)
	}
	resp, err := r.base.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if refusal := r.explain(resp); refusal != nil {
		r.mu.Lock()
		r.refusal = refusal
		r.mu.Unlock()
	}
	resp.Body = meteredReader{resp.Body, r.output}
	return resp, nil
}

func (r *remote) explain(resp *http.Response) error {
	status := resp.StatusCode
	if target, err := resp.Location(); err == nil && status/100 == 3 {
		return fmt.Errorf("the server redirects to %s://%s%s; register that address if you trust it", target.Scheme, target.Host, target.Path)
	}
	if status != http.StatusUnauthorized && status != http.StatusForbidden {
		return nil
	}
	for name := range r.def.Headers {
		if server.IsSecretName(name) {
			return fmt.Errorf("%w: the server refused the %s header (HTTP %d); check the token", ErrAuth, name, status)
		}
	}
	if strings.Contains(strings.Join(resp.Header.Values("WWW-Authenticate"), ","), "resource_metadata") {
		return fmt.Errorf("%w: the server wants OAuth; sign in from the agent, which keeps that token", ErrAuth)
	}
	return fmt.Errorf("%w: the server answered HTTP %d; give it a token in a header, or sign in from the agent", ErrAuth, status)
}

func (r *remote) end(failure error) (string, error) {
	r.base.CloseIdleConnections()
	r.mu.Lock()
	defer r.mu.Unlock()
	if failure != nil && r.refusal != nil {
		return "", r.refusal
	}
	return "", failure
}
