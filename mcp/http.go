package mcp

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// HTTPOptions says who may call. It needs Token, TokenFile or both.
type HTTPOptions struct {
	Token     string              // gives all that the server offers
	TokenFile string              // text of a TOML file of named, limited tokens
	Getenv    func(string) string // reads the variables that the file names
	Hosts     []string            // names to answer under, besides loopback's
	Origins   []string            // origins to accept, besides the server's own
}

// bearer is a token and the tools behind it.
type bearer struct {
	digest [sha256.Size]byte
	tools  http.Handler
}

type gateway struct {
	hosts, origins []string
	bearers        []bearer
}

// HTTPHandler serves stateless Streamable HTTP at /mcp, and /healthz.
func (s *Server) HTTPHandler(opts HTTPOptions) (http.Handler, error) {
	grants, err := s.grants(opts)
	if err != nil {
		return nil, err
	}
	g := &gateway{hosts: []string{"localhost", "127.0.0.1", "::1"}}
	for _, host := range opts.Hosts {
		g.hosts = append(g.hosts, hostName(host))
	}
	for _, origin := range opts.Origins {
		g.origins = append(g.origins, strings.ToLower(strings.TrimSuffix(origin, "/")))
	}
	for digest, a := range grants {
		server := s.protocolServer(a)
		g.bearers = append(g.bearers, bearer{digest, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
			// The SDK's Host check would refuse a proxy on the same machine; ours has the list.
			&sdk.StreamableHTTPOptions{Stateless: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: maxMessageSize})})
	}
	return g, nil
}

func hostName(hostAndPort string) string {
	return strings.ToLower((&url.URL{Host: hostAndPort}).Hostname())
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Vary", "Origin")
	if origin := r.Header.Get("Origin"); origin != "" && slices.Contains(g.origins, strings.ToLower(origin)) {
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate")
	}
	switch tools := g.authorized(r); {
	case r.URL.Path == "/healthz": // probes come by IP address, and learn nothing
		fmt.Fprintln(w, "ok")
	case !slices.Contains(g.hosts, hostName(r.Host)):
		refuse(w, http.StatusForbidden, "forbidden", "this Host is not allowed; see --allow-host")
	case !g.allowsOrigin(r):
		refuse(w, http.StatusForbidden, "forbidden", "this Origin is not allowed; see --allow-origin")
	case r.URL.Path != "/mcp":
		refuse(w, http.StatusNotFound, "not_found", "MCP is served at /mcp")
	case r.Method == http.MethodOptions && r.Header.Get("Origin") != "": // a browser asks first, and sends no token
		w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		w.Header().Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
	case tools == nil:
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, http.StatusUnauthorized, "unauthorized", "send one Authorization header with a valid bearer token")
	case r.ContentLength > maxMessageSize:
		refuse(w, http.StatusRequestEntityTooLarge, "payload_too_large", fmt.Sprintf("a request may have %d MiB", maxMessageSize>>20))
	default:
		tools.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestKey{}, r.Context())))
	}
}

func (g *gateway) allowsOrigin(r *http.Request) bool {
	host := strings.ToLower(r.Host)
	return !slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool {
		origin = strings.ToLower(origin)
		return origin != "http://"+host && origin != "https://"+host && !slices.Contains(g.origins, origin)
	})
}

// authorized compares digests, and all of them, so that time tells neither a token's length nor its place.
func (g *gateway) authorized(r *http.Request) (tools http.Handler) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if len(r.Header.Values("Authorization")) != 1 || !strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	digest := sha256.Sum256([]byte(token))
	for _, b := range g.bearers {
		if subtle.ConstantTimeCompare(digest[:], b.digest[:]) == 1 {
			tools = b.tools
		}
	}
	return tools
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, "{\"error\":%q,\"message\":%q}\n", code, message)
}

type requestKey struct{}

// endWithRequest cancels a call whose HTTP client has left: without a session,
// no answer could reach it. The SDK does so only for the newest protocol.
func endWithRequest(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if request, ok := ctx.Value(requestKey{}).(context.Context); ok {
			var cancel context.CancelFunc
			ctx, cancel = context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(request, cancel)()
		}
		return next(ctx, method, req)
	}
}
