package recorded_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/itchyny/gojq"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// replay is a library call, made once with a recording as the answer of a route and once on the stand-in alone.
type replay struct {
	files  []string // the answers, page by page
	route  string   // a pattern for the path, followed by the SOAP action if there is one
	status int      // 200 if zero
	// lands sends the request to the stand-in too, so that reading back finds the write.
	lands bool
	// others holds the file that answers each further route. No file means an empty page.
	others map[string]string
	// absent is a route that neither server has.
	absent string

	call func(context.Context, *fluig.Client, pick) (any, error)
	// jq is a query over the result, or over {code, message} of an error. $sent is the last JSON body that was sent.
	jq, want string

	// sometimes names the keys that real servers also send in another way than the recorded one.
	sometimes []string
}

// pick chooses between an id of the recorded server and one of the stand-in.
type pick bool

func choose[T any](isRecorded pick, recorded, standIn T) T {
	if isRecorded {
		return recorded
	}
	return standIn
}

func recordings(t *testing.T) string {
	dir := os.Getenv("FLUIG_RECORDINGS")
	if dir == "" {
		t.Skip("FLUIG_RECORDINGS is not set; run make wire")
	}
	return dir
}

func readRecording(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join(recordings(t), name))
	testkit.NoError(t, err)
	return data
}

func TestEveryRecordingIsAccountedFor(t *testing.T) {
	files, err := os.ReadDir(recordings(t))
	testkit.NoError(t, err)
	for _, file := range files {
		replayed := slices.ContainsFunc(replays, func(r replay) bool { return slices.Contains(r.files, file.Name()) })
		if _, listed := unused[file.Name()]; replayed == listed {
			t.Errorf("%s must be either in replays or in unused", file.Name())
		}
	}
}

// TestUnusedRoutes keeps a recording from staying in unused once the library calls its route.
func TestUnusedRoutes(t *testing.T) {
	for _, pattern := range []string{"*", "fluig/admin", "ged/form"} {
		sources, err := filepath.Glob("../../../" + pattern + "/*.go")
		testkit.NoError(t, err)
		for _, source := range slices.DeleteFunc(sources, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			code, err := os.ReadFile(source)
			testkit.NoError(t, err)
			for file, route := range unused {
				if regexp.MustCompile(route).Match(code) {
					t.Errorf("%s uses the route of %s, so replay it", source, file)
				}
			}
		}
	}
}

func TestReplay(t *testing.T) {
	recordings(t)
	for _, r := range replays {
		t.Run(r.files[0], func(t *testing.T) {
			t.Parallel()
			var pages [][]byte
			for _, name := range r.files {
				pages = append(pages, readRecording(t, name))
			}
			result := r.run(t, pages)
			if got := query(t, ".[1] as $sent | .[0] | "+r.jq, result); got != r.want {
				t.Errorf("got  %s\nwant %s\nfrom %.1500s", got, r.want, result)
			}
			r.compareWithStandIn(t, pages, result)
		})
	}
}

// run returns the result of the call and the last JSON body that it sent, as a JSON array.
func (r replay) run(t *testing.T, pages [][]byte) []byte {
	k, server := testkit.Start(t), &player{replay: r, t: t, pages: pages}
	result, err := r.call(t.Context(), server.client(k), true)
	if err != nil {
		result = map[string]string{"code": string(fluig.CodeOf(err)), "message": err.Error()}
	}
	if server.served < len(pages) {
		t.Fatalf("the call read %d of %d recordings, and gave %v", server.served, len(pages), result)
	}
	var sent json.RawMessage
	for _, e := range k.Traffic.Exchanges() {
		if json.Valid(e.Body) {
			sent = e.Body
		}
	}
	encoded, err := json.Marshal([]any{result, sent})
	testkit.NoError(t, err)
	return encoded
}

// compareWithStandIn lets the stand-in leave out a key only if the library gives the same result without it.
func (r replay) compareWithStandIn(t *testing.T, pages [][]byte, result []byte) {
	k := testkit.Start(t)
	_, callErr := r.call(t.Context(), (&player{replay: replay{absent: r.absent}, t: t}).client(k), false)
	recorded, standIn := shape{}, shape{}
	for _, e := range k.Traffic.Exchanges() {
		if matches(r.route, e.URL.Path, e.Header) {
			standIn.add(e.ResponseBody)
			if e.Status != max(r.status, http.StatusOK) {
				t.Errorf("the stand-in answers with status %d: %s", e.Status, e.ResponseBody)
			}
		}
	}
	if len(standIn) == 0 {
		t.Fatalf("the call did not reach %s on the stand-in: %v", r.route, callErr)
	}
	for _, page := range pages {
		recorded.add(page)
	}
	for _, difference := range standIn.contradictions(recorded, r.sometimes) {
		t.Errorf("the stand-in %s", difference)
	}
	for _, path := range standIn.lacks(recorded) {
		var trimmed [][]byte
		for _, page := range pages {
			trimmed = append(trimmed, without(page, path))
		}
		if query(t, ".[0]", r.run(t, trimmed)) != query(t, ".[0]", result) {
			t.Errorf("the stand-in lacks %s, which the library reads", path)
		}
	}
}

func matches(route, path string, header http.Header) bool {
	return route != "" && regexp.MustCompile(route+"$").MatchString(strings.TrimSpace(path+" "+strings.Trim(header.Get("SOAPAction"), `"`)))
}

// player answers the routes of a replay, and leaves the rest to the stand-in.
type player struct {
	replay
	t      *testing.T
	next   http.RoundTripper
	pages  [][]byte
	served int
}

func (p *player) client(k *testkit.Kit) *fluig.Client {
	client, err := fluig.New(k.Config, fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper {
		p.next = k.Traffic.Wrap(next)
		return p
	}))
	testkit.NoError(p.t, err)
	return client
}

func (p *player) RoundTrip(req *http.Request) (*http.Response, error) {
	if matches(p.absent, req.URL.Path, req.Header) {
		return answer(req, http.StatusNotFound, nil), nil
	}
	if matches(p.route, req.URL.Path, req.Header) {
		if p.lands {
			resp, err := p.next.RoundTrip(req)
			if err != nil {
				return nil, err
			}
			_ = resp.Body.Close()
		}
		p.served++
		return answer(req, max(p.status, http.StatusOK), p.pages[min(p.served, len(p.pages))-1]), nil
	}
	for route, file := range p.others {
		if matches(route, req.URL.Path, req.Header) && file == "" {
			return answer(req, http.StatusOK, []byte(`{"items":[],"hasNext":false}`)), nil
		} else if matches(route, req.URL.Path, req.Header) {
			return answer(req, http.StatusOK, readRecording(p.t, file)), nil
		}
	}
	return p.next.RoundTrip(req)
}

func answer(req *http.Request, status int, body []byte) *http.Response {
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	if bytes.HasPrefix(body, []byte("<")) {
		w.Header().Set("Content-Type", "text/xml;charset=UTF-8")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body)
	if req.Body != nil {
		_, _ = io.Copy(io.Discard, req.Body)
	}
	resp := w.Result()
	resp.Request = req
	return resp
}

func query(t *testing.T, expression string, document []byte) string {
	parsed, err := gojq.Parse(expression)
	testkit.NoError(t, err)
	var value any
	testkit.NoError(t, json.Unmarshal(document, &value))
	value, _ = parsed.Run(value).Next()
	if err, failed := value.(error); failed {
		return err.Error()
	}
	text, err := gojq.Marshal(value)
	testkit.NoError(t, err)
	return string(text)
}
