package fluigtest_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// browser speaks plain HTTP, so that these tests do not rest on the client that the stand-in checks.
type browser struct {
	t      *testing.T
	client *http.Client
	base   string
	header http.Header
}

type page struct {
	status int
	body   string
	header http.Header
	err    error
}

func anonymous(t *testing.T, s *fluigtest.Server) *browser {
	if s.URL != "" {
		return &browser{t, &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, s.URL, http.Header{}}
	}
	return &browser{t, &http.Client{Transport: s.Transport()}, "http://stand-in.invalid", http.Header{}}
}

func asAdmin(t *testing.T, s *fluigtest.Server) *browser {
	return anonymous(t, s).with("Cookie", s.Cookies(fluigtest.Login))
}

func (b *browser) with(name, value string) *browser {
	b.header.Set(name, value)
	return b
}

// send takes a request as "METHOD path".
func (b *browser) send(request, body string) page {
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(b.t.Context(), method, b.base+path, strings.NewReader(body))
	if err != nil {
		return page{err: err}
	}
	req.Header = b.header.Clone()
	req.Header.Set("Accept", "application/json")
	switch {
	case strings.HasPrefix(body, "{"):
		req.Header.Set("Content-Type", "application/json")
	case strings.HasPrefix(body, "<"):
		req.Header.Set("Content-Type", "text/xml; charset=utf-8")
	case body != "":
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	resp, err := b.client.Do(req)
	if err != nil {
		return page{err: err}
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return page{resp.StatusCode, string(data), resp.Header, err}
}

func (b *browser) want(request, body string, status int, phrases ...string) page {
	b.t.Helper()
	got := b.send(request, body)
	for _, phrase := range append(phrases, "") {
		if got.err != nil || got.status != status || !strings.Contains(got.body, phrase) {
			b.t.Errorf("%s gave %d %.400s, %v; want %d with %q", request, got.status, got.body, got.err, status, phrase)
			break
		}
	}
	return got
}

func envelope(operation string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + operation + `</s:Body></s:Envelope>`
}

const (
	listDatasets  = "GET /dataset/api/v2/datasets?pageSize=100"
	runDataset    = "GET /dataset/api/v2/dataset-handle/search?datasetId="
	createDataset = "POST /ecm/api/rest/ecm/dataset/createDataset"
)

func newDataset(id string) string {
	return `{"datasetPK":{"companyId":1,"datasetId":"` + id + `"},"datasetDescription":"x","datasetImpl":"function createDataset() {}","type":"CUSTOM"}`
}
