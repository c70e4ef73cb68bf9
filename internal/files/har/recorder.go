// Package har records HTTP traffic, and writes it as a HAR file without secrets.
package har

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// Bodies are cut here, so that recording a large transfer stays cheap.
const maxBodySize = 1 << 20

// Recorder keeps every exchange that passes through its transports.
type Recorder struct {
	mu        sync.Mutex
	exchanges []*Exchange
}

// Exchange is one request and its answer, secrets included.
type Exchange struct {
	Start                  time.Time
	Duration               time.Duration
	Method                 string
	URL                    *url.URL
	Status                 int // 0 when there was no answer
	Header, ResponseHeader http.Header
	Body, ResponseBody     []byte
}

// Wrap returns next with recording.
func (r *Recorder) Wrap(next http.RoundTripper) http.RoundTripper { return transport{r, next} }

// Exchanges returns what was recorded so far, in the order it was sent.
func (r *Recorder) Exchanges() []Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	copies := make([]Exchange, len(r.exchanges))
	for i, e := range r.exchanges {
		copies[i] = *e
		copies[i].Body, copies[i].ResponseBody = bytes.Clone(e.Body), bytes.Clone(e.ResponseBody)
	}
	return copies
}

type transport struct {
	*Recorder
	next http.RoundTripper
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	e := &Exchange{Start: time.Now(), Method: req.Method, URL: req.URL, Header: req.Header.Clone()}
	t.mu.Lock()
	t.exchanges = append(t.exchanges, e)
	t.mu.Unlock()
	if req.Body != nil && req.Body != http.NoBody {
		req = req.Clone(req.Context())
		req.Body = &tap{req.Body, &t.mu, &e.Body}
	}
	resp, err := t.next.RoundTrip(req)
	t.mu.Lock()
	defer t.mu.Unlock()
	e.Duration = time.Since(e.Start)
	if err == nil {
		e.Status, e.ResponseHeader = resp.StatusCode, resp.Header.Clone()
		resp.Body = &tap{resp.Body, &t.mu, &e.ResponseBody}
	}
	return resp, err
}

// tap copies a body as it is read, so that streams stay streams.
type tap struct {
	io.ReadCloser
	mu   *sync.Mutex
	copy *[]byte
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	t.mu.Lock()
	defer t.mu.Unlock()
	*t.copy = append(*t.copy, p[:min(n, maxBodySize-len(*t.copy))]...)
	return n, err
}
