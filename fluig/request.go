package fluig

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/go-querystring/query"

	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// MaxAnswerSize is the most that is held in memory for one answer, in bytes.
// Rows and downloads stream, and have no limit.
const MaxAnswerSize = 256 << 20

const formType = "application/x-www-form-urlencoded"

// Effect declares what a request may do, which decides when it may be sent again.
type Effect int

const (
	// Read changes nothing. It is retried on dial errors, 429, 502, 503 and 504.
	Read Effect = iota + 1
	// Run is allowed on a read-only client, but it runs code or is expensive. It
	// is repeated only when it never started: a dial error, 429 or 503.
	Run
	// Write reaches the server at most once. Once it has left, every failure
	// but Fluig's own refusal is [ErrUnknownOutcome].
	Write
)

// Request is one call to the server. Effect and Path are required.
type Request struct {
	Effect Effect
	Method string      // GET if empty
	Path   string      // escaped, from the base URL; see [Path]
	Query  any         // url.Values, or a struct with `url` tags
	Accept string      // application/json if empty
	Header http.Header // further headers

	ContentType string // application/json if JSON is set and this is empty
	JSON        any    // body, encoded as JSON
	Body        []byte // body, as it is
	// Stream opens a body too large for memory, of length StreamSize (0 if
	// unknown). It is called again if the login expired. A Closer is closed.
	Stream     func() (io.Reader, error)
	StreamSize int64
	// PasswordBody builds a body that holds the password, as SOAP calls do.
	// The lockout rule applies to such a request. With Stream, it builds the start of the body.
	PasswordBody func(login, password string) []byte

	// FileName marks a download of that stored file, which may itself be a web page.
	FileName string
}

// Path formats a route, escaping each argument as one segment. Use %v.
func Path(format string, segments ...any) string {
	escaped := make([]any, len(segments))
	for i, segment := range segments {
		// An empty id would name another route; "." makes the request invalid instead.
		escaped[i] = cmp.Or(url.PathEscape(fmt.Sprint(segment)), ".")
	}
	return fmt.Sprintf(format, escaped...)
}

func (r Request) String() string {
	path, _, _ := strings.Cut(r.Path, "?")
	return cmp.Or(r.Method, http.MethodGet) + " " + path
}

// encoded turns Query and JSON into bytes, once for all attempts.
func (r Request) encoded() (Request, error) {
	path, _, _ := strings.Cut(r.Path, "?")
	if r.Effect < Read || r.Effect > Write || !strings.HasPrefix(path, "/") {
		return r, Errorf(ErrInvalid, "a request needs an Effect, and a Path that starts with /")
	}
	if segments := strings.Split(path, "/"); slices.Contains(segments, ".") || slices.Contains(segments, "..") {
		return r, Errorf(ErrInvalid, "an id is empty, \".\" or \"..\" in %s", r)
	}
	values, err := queryValues(r.Query)
	if err != nil {
		return r, err
	}
	if len(values) > 0 {
		separator := "?"
		if path != r.Path {
			separator = "&"
		}
		r.Path += separator + values.Encode()
	}
	if r.JSON != nil {
		var body bytes.Buffer
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r.JSON); err != nil {
			return r, Errorf(ErrInvalid, "cannot encode the request: %w", err)
		}
		r.Body, r.ContentType = bytes.TrimSpace(body.Bytes()), cmp.Or(r.ContentType, "application/json")
	}
	return r, nil
}

func queryValues(q any) (url.Values, error) {
	if values, ok := q.(url.Values); ok {
		return values, nil
	}
	values, err := query.Values(q)
	if err != nil {
		return nil, Errorf(ErrInvalid, "cannot encode the query: %w", err)
	}
	return values, nil
}

// Bytes sends req and returns the whole answer, up to [MaxAnswerSize].
func (c *Client) Bytes(ctx context.Context, req Request) ([]byte, error) {
	resp, err := c.Do(ctx, req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var body []byte
	if resp.ContentLength <= MaxAnswerSize {
		if body, err = io.ReadAll(io.LimitReader(resp.Body, MaxAnswerSize+1)); err != nil {
			return nil, err
		}
	}
	if max(resp.ContentLength, int64(len(body))) > MaxAnswerSize {
		return nil, c.inEnv(req.doubt(Errorf(ErrTooLarge, "the answer to %s is over %d MiB", req, MaxAnswerSize>>20).WithHint("ask for less at a time")))
	}
	return body, nil
}

// JSON sends req and decodes the answer into out, keeping numbers exact. With
// a nil out the answer may be empty. On the routes that report failure in a
// "message" member of a 200, that is an error.
func (c *Client) JSON(ctx context.Context, req Request, out any) error {
	body, err := c.Bytes(ctx, req)
	if err != nil {
		return err
	}
	if err := c.RefusalIn(req, body); err != nil {
		return err
	}
	if out == nil && (len(bytes.TrimSpace(body)) == 0 || json.Valid(body)) {
		return nil
	}
	// encoding/json would put U+FFFD in place of a bad byte, and that text could then be saved back.
	valid := json.Valid(body)
	if !valid || !utf8.Valid(body) {
		if err := servertext.UnreadableJSON(body); err != nil {
			return c.BadAnswer(req, err)
		}
	}
	if !valid || bytes.Equal(bytes.TrimSpace(body), []byte("null")) {
		return c.BadAnswer(req, fmt.Errorf("not JSON data: %q", servertext.Shorten(c.Redact(string(body[:min(len(body), 4096)])), 80)))
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(out); err != nil {
		return c.BadAnswer(req, err)
	}
	return nil
}

// RefusalIn returns the failure that the older routes report inside a 200, if
// body holds one. [Client.JSON] applies it by itself.
func (c *Client) RefusalIn(req Request, body []byte) error {
	return c.inEnv(c.refusalInside(req, body))
}

// BadAnswer reports that the answer to req cannot be understood: [ErrBadAnswer],
// or [ErrUnknownOutcome] for a write.
func (c *Client) BadAnswer(req Request, cause error) error {
	return c.inEnv(req.doubt(Errorf(ErrBadAnswer, "unexpected answer to %s: %w", req, cause)))
}
