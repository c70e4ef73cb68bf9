package bpm_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// The stand-in's sample requests.
const (
	reqFinished = 101 + iota
	reqOnVersion1
	reqCanceled
	reqInactiveAssignee
	reqEmptyPool
	reqFailedService
	reqParallel
	reqMine
	reqInPool
	reqVacation
)

// desk is a stand-in, and the engine as its administrator sees it.
type desk struct {
	*testkit.Kit
	*bpm.Service
	t *testing.T
}

func openDesk(t *testing.T, opts ...fluigtest.Option) desk {
	t.Helper()
	k := testkit.Start(t, opts...)
	k.AnyOrder = true
	return desk{k, bpm.New(k.Client), t}
}

// onBothShapes runs test on a 1.8 and a 2.0 server in turn. They share their golden files.
func onBothShapes(t *testing.T, test func(t *testing.T, d desk)) {
	t.Parallel()
	for _, generation := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		t.Run(string(generation), func(t *testing.T) { test(t, openDesk(t, fluigtest.WithGeneration(generation))) })
	}
}

func (d desk) as(login string) *bpm.Service {
	config := d.Config
	config.User, config.StateDir = login, d.t.TempDir()
	return bpm.New(d.NewClient(config))
}

func (d desk) byOAuth() *bpm.Service {
	config := d.Config
	config.Password, config.OAuth = "", fluig.OAuthKeys{
		ConsumerKey: fluigtest.OAuthConsumerKey, ConsumerSecret: fluigtest.OAuthConsumerSecret, Token: fluigtest.OAuthToken, TokenSecret: fluigtest.OAuthTokenSecret,
	}
	return bpm.New(d.NewClient(config))
}

// swap changes the answers to a path's end or a SOAP operation, for what the stand-in never says.
type swap struct {
	route  string
	status int    // with body: answer in the server's place
	body   string // or else:
	edit   func(answer string) string
	before func(*http.Request)
}

type swapper struct {
	next  http.RoundTripper
	swaps []swap
}

func (s swapper) RoundTrip(req *http.Request) (*http.Response, error) {
	for _, sw := range s.swaps {
		if !strings.HasSuffix(req.URL.Path, sw.route) && !strings.Contains(req.Header.Get("SOAPAction"), sw.route) {
			continue
		}
		if sw.body != "" {
			return &http.Response{StatusCode: cmp.Or(sw.status, 200), Header: http.Header{}, Request: req, ContentLength: -1, Body: io.NopCloser(strings.NewReader(sw.body))}, nil
		}
		if sw.before != nil {
			sw.before(req)
		}
		resp, err := s.next.RoundTrip(req)
		if err != nil || sw.edit == nil {
			return resp, err
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		edited := *resp
		edited.StatusCode, edited.ContentLength = cmp.Or(sw.status, resp.StatusCode), -1
		edited.Body = io.NopCloser(bytes.NewBufferString(sw.edit(string(body))))
		return &edited, err
	}
	return s.next.RoundTrip(req)
}

func (d desk) swapped(swaps ...swap) *bpm.Service {
	d.t.Helper()
	client, err := fluig.New(d.Config, fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper { return swapper{next, swaps} }))
	testkit.NoError(d.t, err)
	return bpm.New(client)
}

func replacing(oldNew ...string) func(string) string { return strings.NewReplacer(oldNew...).Replace }

func soapSays(operation, inner string) swap {
	const envelope = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><%[1]sResponse>%[2]s</%[1]sResponse></s:Body></s:Envelope>`
	return swap{route: operation, body: fmt.Sprintf(envelope, operation, inner)}
}

func (d desk) spoilWrite(kind fluigtest.FaultKind) {
	d.Server.Inject(fluigtest.Fault{Kind: kind, Match: func(r fluigtest.Request) bool { return r.Write }})
}

func (d desk) wantWrites(n int) {
	d.t.Helper()
	if writes := d.Server.Writes(); len(writes) != n {
		d.t.Fatalf("the writes were %v, want %d", writes, n)
	}
}

func (d desk) card(id int) map[string]string {
	d.t.Helper()
	card, err := d.Card(d.t.Context(), id)
	testkit.NoError(d.t, err)
	return card
}

// wantSteps compares steps written as "STATE:ASSIGNEE STATE:ASSIGNEE".
func wantSteps(t *testing.T, steps []bpm.Step, want string) {
	t.Helper()
	var got []string
	for _, step := range steps {
		got = append(got, fmt.Sprint(step.State.Sequence, ":", step.Assignee.Code))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the steps are %q, want %q", got, want)
	}
}

func sending(opts bpm.SendOptions) bpm.MoveOptions { return bpm.MoveOptions{SendOptions: opts} }

func oneFile() []bpm.File {
	return []bpm.File{{Name: "nota <ç>.bin", Content: []byte{0, 0xff, '\r', '\n'}}}
}
