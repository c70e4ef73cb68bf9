// Package console serves one page from which a person runs the catalog's operations.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
)

//go:embed page
var page embed.FS

// Only the page's own files run. A server's SVG is shown as an image, in which nothing does.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Options say whose console it is, and where.
type Options struct {
	Runner *op.Runner
	Caller string
	Host   string // that it is served at, as in 127.0.0.1:8080
	Env    string // that the page opens on, if any
}

// Console is the page and its API.
type Console struct {
	Options

	// The ticket is in the printed address, which browsers and terminals remember. It
	// buys the key once. The key is no cookie, as other ports of this host would get that.
	ticket, key string
	redeemed    atomic.Bool

	lifetime context.Context
	end      context.CancelFunc
	scratch  string // holds uploads and downloads
	calls    calls
	routes   *http.ServeMux
}

// New returns a console whose reads end with ctx. The caller must close it.
func New(ctx context.Context, opts Options) (*Console, error) {
	scratch, err := os.MkdirTemp("", "fluig-console-")
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrConfig, "the console needs a temporary folder: %w", err)
	}
	c := &Console{Options: opts, ticket: rand.Text(), key: rand.Text(), scratch: scratch, routes: http.NewServeMux()}
	c.lifetime, c.end = context.WithCancel(ctx)
	files, _ := fs.Sub(page, "page")
	c.routes.Handle("GET /", http.FileServerFS(files))
	c.routes.HandleFunc("POST /api/session", c.redeem)
	for route, handle := range map[string]http.HandlerFunc{
		"catalog": c.catalog, "command": withMessage(c.command), "arguments": withMessage(c.arguments),
		"run": withMessage(c.run), "outcome": withMessage(c.outcome), "stop": withMessage(c.stop),
		"upload": c.upload, "discard": withMessage(c.discard), "download": withMessage(c.download),
	} {
		c.routes.HandleFunc("POST /api/"+route, c.keyed(handle))
	}
	return c, nil
}

// Close waits for the writes in flight, and removes uploads and downloads.
func (c *Console) Close() error {
	c.end()
	c.calls.running.Wait()
	return os.RemoveAll(c.scratch)
}

// URL is the address to open, once. Its fragment reaches no log.
func (c *Console) URL() string { return "http://" + c.Host + "/#token=" + c.ticket }

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	// Windows' registry often has wrong types for these, and browsers then refuse the file.
	if kind := map[string]string{".js": "text/javascript", ".css": "text/css"}[path.Ext(r.URL.Path)]; kind != "" {
		header.Set("Content-Type", kind+"; charset=utf-8")
	}
	origin := r.Header.Get("Origin")
	if strings.Replace(r.Host, "localhost", "127.0.0.1", 1) != c.Host || (origin != "" && origin != "http://"+r.Host) {
		http.Error(w, "the console answers only its own page", http.StatusForbidden)
		return
	}
	c.routes.ServeHTTP(w, r)
}

func bears(r *http.Request, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+secret)) == 1
}

func refuse(w http.ResponseWriter) {
	http.Error(w, "This address is wrong or was already used. Start fluig console again for a new one.", http.StatusUnauthorized)
}

func (c *Console) redeem(w http.ResponseWriter, r *http.Request) {
	if !bears(r, c.ticket) || c.redeemed.Swap(true) {
		refuse(w)
		return
	}
	reply(w, c.key)
}

func (c *Console) keyed(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !bears(r, c.key) {
			refuse(w)
			return
		}
		next(w, r)
	}
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
