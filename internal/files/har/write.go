package har

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

var secretPlaces = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(<password>)[^<]+`),
		regexp.MustCompile(`(?i)("(?:password|confirmPassword|tokenAccess|tokenSecret)"\s*:\s*")(?:[^"\\]|\\.)+`),
		regexp.MustCompile(`(?i)(\b(?:j_password|password|token|access_token|jwt\.token)=)[^&\s"'<;]+`),
	}
})

// Mask hides the values in the places where Fluig's protocols carry secrets.
func Mask(text string) string {
	text = servertext.MaskRegistry(text)
	if lower := strings.ToLower(text); !strings.Contains(lower, "password") && !strings.Contains(lower, "token") {
		return text // the patterns are slow on a long body
	}
	for _, place := range secretPlaces() {
		text = place.ReplaceAllString(text, "${1}***")
	}
	return text
}

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type content struct {
	Size     int    `json:"size"`
	MimeType string `json:"mimeType"`
	Text     string `json:"text"`
}

type message struct {
	HTTPVersion string `json:"httpVersion"`
	Headers     []pair `json:"headers"`
	Cookies     []pair `json:"cookies"`
	HeadersSize int    `json:"headersSize"`
	BodySize    int    `json:"bodySize"`
}

type request struct {
	message
	Method      string   `json:"method"`
	URL         string   `json:"url"`
	QueryString []pair   `json:"queryString"`
	PostData    *content `json:"postData,omitempty"`
}

type response struct {
	message
	Status      int     `json:"status"`
	StatusText  string  `json:"statusText"`
	Content     content `json:"content"`
	RedirectURL string  `json:"redirectURL"`
}

type entry struct {
	Started  time.Time        `json:"startedDateTime"`
	Time     int64            `json:"time"`
	Request  request          `json:"request"`
	Response response         `json:"response"`
	Cache    struct{}         `json:"cache"`
	Timings  map[string]int64 `json:"timings"`
}

// Write prints the recording as HAR 1.2. redact masks the secrets known by value.
func (r *Recorder) Write(w io.Writer, redact func(string) string) error {
	clean := cleaner(func(text string) string { return redact(Mask(text)) })
	entries := []entry{}
	for _, e := range r.Exchanges() {
		sent := request{message: clean.message(e.Header), Method: e.Method, URL: clean(e.URL.String()), QueryString: []pair{}}
		if len(e.Body) > 0 {
			sent.PostData = new(clean.content(e.Header, e.Body))
		}
		received := response{message: clean.message(e.ResponseHeader), Status: e.Status, StatusText: http.StatusText(e.Status),
			Content: clean.content(e.ResponseHeader, e.ResponseBody)}
		millis := e.Duration.Milliseconds()
		entries = append(entries, entry{Started: e.Start, Time: millis, Request: sent, Response: received,
			Timings: map[string]int64{"send": 0, "wait": millis, "receive": 0}})
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(map[string]any{"log": map[string]any{
		"version": "1.2", "creator": map[string]string{"name": "go-fluig", "version": "1"}, "entries": entries}})
}

type cleaner func(string) string

func (clean cleaner) message(header http.Header) message {
	m := message{HTTPVersion: "HTTP/1.1", Headers: []pair{}, Cookies: []pair{}, HeadersSize: -1, BodySize: -1}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		value := clean(strings.Join(header[name], ", "))
		if strings.HasSuffix(name, "Authorization") || strings.HasSuffix(name, "Cookie") {
			value = "***"
		}
		m.Headers = append(m.Headers, pair{name, value})
	}
	return m
}

func (clean cleaner) content(header http.Header, body []byte) content {
	c := content{Size: len(body), MimeType: header.Get("Content-Type")}
	if utf8.Valid(body) || len(body) == maxBodySize {
		c.Text = clean(string(body))
	}
	return c
}
