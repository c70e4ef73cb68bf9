package fluigtest_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/dghubble/oauth1"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func TestOnlyCookiesTellALoginFromARefusal(t *testing.T) {
	t.Parallel()
	s := fluigtest.New()
	for form, accepted := range map[string]bool{
		"j_username=DEMO&j_password=demo": true, "j_username=demo&j_password=x": false, "j_username=andre.simoes&j_password=demo": false,
	} {
		got := anonymous(t, s).want("POST /portal/api/servlet/login.do", form, http.StatusOK)
		if strings.Contains(strings.Join(got.header.Values("Set-Cookie"), ""), "JSESSIONIDSSO") != accepted {
			t.Errorf("%s gave %v", form, got.header)
		}
	}
	if s.Logins() != 3 || s.RefusedLogins() != 2 {
		t.Errorf("counted %d logins, %d refused", s.Logins(), s.RefusedLogins())
	}
}

func TestEachFamilyOfRoutesShowsExpiryItsOwnWay(t *testing.T) {
	t.Parallel()
	s := fluigtest.New(fluigtest.WithGeneration(fluigtest.V20))
	b, bearer := asAdmin(t, s), anonymous(t, s).with("Authorization", "Bearer "+s.JWT("ana.souza"))
	b.want("GET /api/public/wcm/version", "", http.StatusOK, "2.0.0")
	b.want("GET /nada", "", http.StatusNotFound)
	b.want("PUT /api/public/wcm/version", "", http.StatusMethodNotAllowed)
	bearer.want("GET /authentication/api/v1/login/user-info", "", http.StatusOK, `"admin":false`)
	s.ExpireSessions()
	bearer.want(listDatasets, "", http.StatusUnauthorized)
	b.want("GET /ecm/api/rest/ecm/dataset/loadDataset?datasetId=x", "", http.StatusInternalServerError, "UT010031")
	b.want("POST /portal/p/api/servlet/ping", "", http.StatusOK, "j_security_check")
}

func TestOAuthSignatures(t *testing.T) {
	t.Parallel()
	s := fluigtest.Start(t)
	for secret, status := range map[string]int{fluigtest.OAuthTokenSecret: http.StatusOK, "wrong": http.StatusUnauthorized} {
		b := anonymous(t, s)
		var sent string
		next := b.client.Transport
		spy := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			sent = r.Header.Get("Authorization")
			return next.RoundTrip(r)
		})}
		b.client = oauth1.NewConfig(fluigtest.OAuthConsumerKey, fluigtest.OAuthConsumerSecret).
			Client(context.WithValue(t.Context(), oauth1.HTTPClient, spy), oauth1.NewToken(fluigtest.OAuthToken, secret))
		const request = listDatasets + "&search=a%20%C3%A7"
		b.want(request, "", status)
		anonymous(t, s).with("Authorization", sent).want(request, "", http.StatusUnauthorized) // a nonce works once
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestFaults(t *testing.T) {
	t.Parallel()
	for kind, c := range map[fluigtest.FaultKind]struct {
		status        int
		says          string
		broken, saved bool
	}{
		fluigtest.Expired401: {status: 401}, fluigtest.Expired500: {status: 500, says: "UT010031"},
		fluigtest.ExpiredLoginPage: {status: 200, says: "j_username"}, fluigtest.ExpiredSAML: {status: 200, says: "SAMLRequest"},
		fluigtest.Unavailable: {status: 503}, fluigtest.RateLimited: {status: 429}, fluigtest.BlockPage: {status: 403, says: "FortiGuard"},
		fluigtest.HTMLPage: {status: 200, says: "<html>"}, fluigtest.ServerError: {status: 500, says: "NullPointer"},
		fluigtest.LostRequest: {broken: true}, fluigtest.LostAnswer: {broken: true, saved: true},
		fluigtest.CutBody: {status: 200, broken: true, saved: true}, fluigtest.Malformed: {status: 200, says: "\x01", saved: true},
	} {
		for _, s := range []*fluigtest.Server{fluigtest.New(), fluigtest.Start(t)} {
			before := s.Snapshot()
			s.Inject(fluigtest.Fault{Kind: kind})
			got := asAdmin(t, s).send(createDataset, newDataset("ds_novo"))
			if got.status != c.status || !strings.Contains(got.body, c.says) || (got.err != nil) != c.broken || (s.Snapshot() != before) != c.saved {
				t.Errorf("%s at %q gave %+v", kind, s.URL, got)
			}
		}
	}
}

func TestFaultsStrikeWhereTheyAreAimed(t *testing.T) {
	t.Parallel()
	s := fluigtest.New()
	b := asAdmin(t, s)
	s.FailWrite(2)
	s.Inject(fluigtest.Fault{Kind: fluigtest.Unavailable, Route: "/v2/datasets", Skip: 1, Times: fluigtest.Always})
	b.want(listDatasets, "", http.StatusOK)
	b.want(createDataset, newDataset("a"), http.StatusOK)
	b.want(listDatasets, "", http.StatusServiceUnavailable)
	b.want(createDataset, newDataset("b"), http.StatusInternalServerError)
	b.want(createDataset, newDataset("c"), http.StatusOK)
	b.want(listDatasets, "", http.StatusServiceUnavailable)
	s.ClearFaults()
	b.want(listDatasets, "", http.StatusOK)

	s.Inject(fluigtest.Fault{Kind: fluigtest.Hang})
	b.client.Timeout = 20 * time.Millisecond
	if got := b.send(listDatasets, ""); !errors.Is(got.err, context.DeadlineExceeded) || len(s.Writes()) != 3 {
		t.Errorf("got %+v after %v", got, s.Writes())
	}
}
