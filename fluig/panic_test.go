package fluig_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// crashing panics when it is read or sent through.
type crashing struct{}

func (crashing) Read([]byte) (int, error)                        { panic("boom") }
func (crashing) RoundTrip(*http.Request) (*http.Response, error) { panic("boom") }

func wantPanic(t *testing.T, call func() error) {
	t.Helper()
	defer func() {
		if cause := parallel.Cause(recover()); cause != "boom" {
			t.Errorf("recovered %v, want boom", cause)
		}
	}()
	t.Errorf("the call returned %v", call())
}

func TestPanicInALoginReachesTheCaller(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	client, err := fluig.New(k.Config, fluig.WithHTTPClient(&http.Client{Transport: crashing{}}))
	testkit.NoError(t, err)
	wantPanic(t, func() error { return client.Ping(t.Context()) })
	testkit.NoError(t, k.Client.Ping(t.Context())) // the login's lock was released
}

func TestPanicInAnUploadReachesTheCaller(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	upload := fluig.Request{
		Effect: fluig.Write, Method: http.MethodPost, Path: "/content-management/api/v2/documents/upload/a.txt/1/publish",
		Stream: func() (io.Reader, error) { return crashing{}, nil }, StreamSize: 10,
	}
	wantPanic(t, func() error { return k.Client.JSON(t.Context(), upload, nil) })
}
