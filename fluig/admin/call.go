package admin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// MaxCallAnswerSize is the largest answer that [Service.Call] returns, in bytes.
const MaxCallAnswerSize = 32 << 20

// Call is a request to any REST route of the server.
type Call struct {
	Method string // GET if empty; or POST, PUT, PATCH or DELETE, which are writes
	Path   string // from the base URL, with its query
	Accept string // application/json if empty
	Body   []byte // sent as it is, labelled as JSON
	Form   bool   // label the body as a URL-encoded form instead
}

// Answer is the successful result of a [Call], with secrets masked.
type Answer struct {
	Status      int
	ContentType string
	Body        string
}

// Call sends one request with the client's session. The path cannot leave the
// server, and the routes that take a password or hand out keys are refused. A
// status other than 2xx, or a refusal inside a 200, is an error. No redirect is
// followed, and nothing is sent again once the server may have acted on it.
func (s *Service) Call(ctx context.Context, call Call) (Answer, error) {
	req, err := s.callRequest(call)
	if err != nil {
		return Answer{}, err
	}
	if req.Effect == fluig.Write {
		change := fluig.Change{Action: "send", Kind: req.Method, ID: s.mask(req.Path), After: s.mask(string(call.Body))}
		if err := s.client.Propose(ctx, change); err != nil {
			return Answer{}, err
		}
	}
	resp, err := s.client.Do(ctx, req)
	if err != nil {
		return Answer{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxCallAnswerSize+1))
	if err != nil {
		return Answer{}, err
	}
	if len(body) > MaxCallAnswerSize {
		return Answer{}, fluig.Errorf(fluig.ErrTooLarge, "the server accepted %s, but its answer is over %d MiB", req, MaxCallAnswerSize>>20).
			WithHint("ask for a smaller page")
	}
	if err := s.client.RefusalIn(req, body); err != nil {
		return Answer{}, err
	}
	if strings.Contains(resp.Header.Get("Content-Type"), "json") && bytes.IndexAny(body, "{[") == 0 && !json.Valid(body) {
		return Answer{}, s.client.BadAnswer(req, errors.New("malformed JSON"))
	}
	return Answer{resp.StatusCode, resp.Header.Get("Content-Type"), s.mask(string(body))}, nil
}

func (s *Service) callRequest(call Call) (fluig.Request, error) {
	req := fluig.Request{Effect: fluig.Write, Method: cmp.Or(strings.ToUpper(call.Method), http.MethodGet), Accept: call.Accept, Body: call.Body}
	var err error
	if req.Path, err = checkPath(call.Path); err != nil {
		return req, err
	}
	if req.Method != http.MethodGet {
		if !slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, req.Method) {
			return req, fluig.Errorf(fluig.ErrInvalid, "the method must be GET, POST, PUT, PATCH or DELETE, not %q", call.Method)
		}
		if req.ContentType = "application/json"; call.Form {
			req.ContentType = formType
		}
		return req, nil
	}
	req.Effect = fluig.Run // a GET can run any dataset
	if len(call.Body) > 0 {
		return req, fluig.Errorf(fluig.ErrInvalid, "a GET takes no body")
	}
	if prefix := s.client.Config().ScratchPrefix; strings.Contains(strings.ToLower(unescapeFully(call.Path)), strings.ToLower(prefix)) {
		return req, fluig.Errorf(fluig.ErrReadOnly, "datasets named %s... hold SQL that may write, so a GET cannot run them", prefix)
	}
	return req, nil
}

const secretNames = `[\w.-]*(?:password|passwd|senha|tokenAccess|accessToken|tokenSecret|consumerSecret|clientSecret|refreshToken|userPass|passwordConfirmation)`

// secretValues matches the value of a secret field in JSON, in JSON quoted inside JSON, in XML, and in a form or query.
var secretValues = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)("` + secretNames + `"\s*:\s*")(?:[^"\\]|\\.)+`),
		regexp.MustCompile(`(?i)(\\"` + secretNames + `\\"\s*:\s*\\")(?:[^"\\]|\\[^"\\]|\\\\(?:\\.|[^"\\]))+`),
		regexp.MustCompile(`(?i)(<` + secretNames + `>)[^<]+`),
		regexp.MustCompile(`(?i)((?:^|[?&])` + secretNames + `=)[^&\s"\\]+`),
	}
})

func (s *Service) mask(text string) string {
	text = servertext.MaskRegistry(text)
	for _, pattern := range secretValues() {
		text = pattern.ReplaceAllString(text, "${1}***")
	}
	return s.client.Redact(text)
}
