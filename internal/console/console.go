// Package console serves one page from which a person runs the catalog's operations.
package console

import (
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/internal/op"
)

//go:embed page
var page embed.FS

// Only the page's own files run. A server's SVG is shown as an image, in which nothing does.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Console is the page and its API.
type Console struct {
	runner       *op.Runner
	envs         []string
	caller, host string

	// The ticket is in the printed address, which browsers and terminals remember. It
	// buys the key once. The key is no cookie, as other ports of this host would get that.
	ticket, key string
	redeemed    atomic.Bool

	routes *http.ServeMux
}

// New returns the console of caller, to be served at host, as in 127.0.0.1:8080.
func New(runner *op.Runner, envs []string, caller, host string) *Console {
	c := &Console{runner: runner, envs: envs, caller: caller, host: host, ticket: rand.Text(), key: rand.Text(), routes: http.NewServeMux()}
	files, _ := fs.Sub(page, "page")
	c.routes.Handle("GET /", http.FileServerFS(files))
	c.routes.HandleFunc("POST /api/session", c.redeem)
	c.routes.HandleFunc("POST /api/catalog", c.keyed(c.catalog))
	c.routes.HandleFunc("POST /api/command", c.keyed(withCall(commandOf)))
	c.routes.HandleFunc("POST /api/run", c.keyed(withCall(c.run)))
	return c
}

// URL is the address to open, once. Its fragment reaches no log.
func (c *Console) URL() string { return "http://" + c.host + "/#token=" + c.ticket }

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
	if strings.Replace(r.Host, "localhost", "127.0.0.1", 1) != c.host || (origin != "" && origin != "http://"+r.Host) {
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
