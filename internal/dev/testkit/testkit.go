// Package testkit connects a test to a stand-in server, and pins what it sends and gets.
package testkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/sebdah/goldie/v2"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/base/reread"
	"github.com/go-fluig/go-fluig/internal/files/har"
)

// Kit is a stand-in with a fixed clock, and a client logged in as its administrator.
type Kit struct {
	Server  *fluigtest.Server
	Client  *fluig.Client
	Config  fluig.Config // to build other clients from
	Traffic *har.Recorder
	// AnyOrder sorts the transcript, for calls that send requests concurrently.
	AnyOrder bool

	t     testing.TB
	skip  int
	masks [][2]string
}

// Now is the time on every kit's server.
func Now() time.Time { return time.Date(2026, 3, 2, 15, 0, 0, 0, time.UTC) }

// Start starts a stand-in for the length of the test.
func Start(t testing.TB, opts ...fluigtest.Option) *Kit {
	t.Helper()
	k := &Kit{t: t, Traffic: &har.Recorder{}, Server: fluigtest.Start(t, append([]fluigtest.Option{fluigtest.WithClock(Now)}, opts...)...)}
	k.Config = fluig.Config{Name: "teste", Host: k.Server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: t.TempDir()}
	k.Client = k.NewClient(k.Config)
	k.Mask(regexp.QuoteMeta(k.Server.URL), "http://fluig.test")
	k.Mask(`ds_mcp_[0-9a-z]{6}_[0-9a-z]{10}`, "ds_mcp_SCRATCH")
	k.Mask(`(NONCE = \\"|"nonce","_initialValue":")[A-Z2-7]{26}(","_finalValue":"[A-Z2-7]{26})?`, "${1}NONCE")
	k.Mask(`// A temporary dataset, made for one call.*?","datasetPK"`, `[script]","datasetPK"`)
	return k
}

// NewClient returns a client whose traffic the kit records.
func (k *Kit) NewClient(config fluig.Config) *fluig.Client {
	k.t.Helper()
	client, err := fluig.New(config, fluig.WithMiddleware(k.Traffic.Wrap))
	if err != nil {
		k.t.Fatal(err)
	}
	return client
}

// Proxy stands between a client and the stand-in. It forwards a request by calling next.
type Proxy func(req *http.Request, next http.RoundTripper) (*http.Response, error)

// Option puts the proxy in front of a client's transport.
func (p Proxy) Option() fluig.Option {
	return fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper { return proxied{p, next} })
}

type proxied struct {
	proxy Proxy
	next  http.RoundTripper
}

func (p proxied) RoundTrip(req *http.Request) (*http.Response, error) { return p.proxy(req, p.next) }

// Intercepted returns a client whose requests go through proxy.
func (k *Kit) Intercepted(proxy Proxy) *fluig.Client {
	k.t.Helper()
	client, err := fluig.New(k.Config, proxy.Option())
	if err != nil {
		k.t.Fatal(err)
	}
	return client
}

// Mask replaces what changes from run to run, such as a nonce, in golden files.
func (k *Kit) Mask(pattern, replacement string) {
	k.masks = append(k.masks, [2]string{pattern, replacement})
}

// Forget leaves the requests sent so far, such as a test's set-up, out of the next transcript.
func (k *Kit) Forget() { k.skip = len(k.Traffic.Exchanges()) }

// Golden compares the requests since the last call, and result, with
// testdata/golden/NAME.golden. `go test -update` rewrites that file. Under
// `make wire` the traffic is also saved, to be checked against the specifications.
func (k *Kit) Golden(t *testing.T, name string, result any) {
	t.Helper()
	var text bytes.Buffer
	text.WriteString(k.Transcript() + "--- result\n")
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		t.Fatal(err)
	}
	goldie.New(t, goldie.WithFixtureDir("testdata/golden")).Assert(t, name, []byte(k.Masked(text.String())))
	k.Forget()
	k.saveTraffic(t)
}

// Transcript lists the requests since [Kit.Forget], without those of logging in.
func (k *Kit) Transcript() string {
	var requests []string
	for _, e := range k.Traffic.Exchanges()[k.skip:] {
		if !strings.HasSuffix(e.URL.Path, "/login.do") && !strings.HasSuffix(e.URL.Path, "/login/user-info") {
			requests = append(requests, k.Masked(describe(e)))
		}
	}
	if k.AnyOrder {
		slices.Sort(requests)
	}
	return strings.Join(requests, "")
}

func describe(e har.Exchange) string {
	const longBody = 3000
	text := fmt.Sprintf("%s %s\n", e.Method, e.URL.RequestURI())
	body := har.Mask(string(e.Body))
	mediaType, params, _ := mime.ParseMediaType(e.Header.Get("Content-Type"))
	if boundary := params["boundary"]; boundary != "" {
		body = strings.ReplaceAll(strings.ReplaceAll(body, boundary, "BOUNDARY"), "\r\n", "\n")
	}
	if len(body) > longBody {
		body = body[:longBody*2/3] + " [...] " + body[len(body)-longBody/3:]
	}
	if !utf8.ValidString(body) || strings.ContainsRune(body, 0) {
		body = strings.ToValidUTF8(strings.ReplaceAll(body, "\x00", "?"), "?")
	}
	if body == "" {
		return text
	}
	return text + "  " + strings.TrimSpace(mediaType+" "+e.Header.Get("SOAPAction")) + "\n  " + body + "\n"
}

// Masked applies the masks to text.
func (k *Kit) Masked(text string) string {
	for _, mask := range k.masks {
		text = regexp.MustCompile(mask[0]).ReplaceAllString(text, mask[1])
	}
	return text
}

func (k *Kit) saveTraffic(t *testing.T) {
	dir := os.Getenv("FLUIG_WIRE_DIR")
	if dir == "" {
		return
	}
	file, err := os.CreateTemp(dir, "*.har")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := k.Traffic.Write(file, k.Client.Redact); err != nil {
		t.Fatal(err)
	}
}

// The stand-in is never slow, so no test waits for a write whose answer was lost.
func init() { reread.Hurry() }
