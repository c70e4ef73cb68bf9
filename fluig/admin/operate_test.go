package admin_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// answeringWith puts body in place of the answers to one route.
func answeringWith(k *testkit.Kit, route, body string) *admin.Service {
	return admin.New(k.Intercepted(func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if !strings.HasSuffix(req.URL.Path, route) {
			return next.RoundTrip(req)
		}
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: req}, nil
	}))
}

func TestSyncDataset(t *testing.T) {
	t.Parallel()
	const id = "ds_fornecedores"
	k, ctx, waiting := testkit.Start(t), t.Context(), admin.SyncOptions{Wait: time.Minute}
	s := admin.New(k.Client)
	_, err := s.SyncDataset(ctx, "ds_produtos", waiting)
	testkit.WantError(t, err, fluig.ErrRefused, "synchronisation is off")
	_, err = answeringWith(k, "/runJob", `{"content":"OK"}`).SyncDataset(ctx, id, admin.SyncOptions{Wait: time.Millisecond})
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "not seen to end")

	_, err = s.DeleteJob(ctx, "job-1")
	testkit.NoError(t, err)
	k.Forget()
	synced, err := s.SyncDataset(ctx, id, waiting)
	testkit.NoError(t, err)
	k.Golden(t, "dataset_sync_without_job", synced)

	k.Server.AddDataset(id, `function createDataset() { throw "the ERP is down"; }`)
	_, err = s.SyncDataset(ctx, id, waiting)
	testkit.WantError(t, err, fluig.ErrRefused, "the ERP is down")
}

func TestServiceThatFails(t *testing.T) {
	t.Parallel()
	const body = `{"content":{"httpStatusResult":0,"result":"java.net.ConnectException: https://me:s3gredo@x.example/?token=abc\n\tat a.B.c(B.java:1)"}}`
	got, err := answeringWith(testkit.Start(t), "/client/test", body).TestService(t.Context(), "Frete")
	if testkit.NoError(t, err); got.OK || got.Answer != "java.net.ConnectException: https://***@x.example/?token=***" {
		t.Errorf("got %+v", got)
	}
}

func TestLogShowsWhatScriptsLogged(t *testing.T) {
	t.Parallel()
	for _, generation := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		k := testkit.Start(t, fluigtest.WithGeneration(generation), fluigtest.WithEmptyCompany())
		k.Server.AddDataset("ds_talks", `function createDataset() { log.debug("lost"); log.warn("um\ndois \u2192 três"); return DatasetBuilder.newDataset(); }`)
		_, err := fluig.Collect(dataset.New(k.Client).Run(t.Context(), "ds_talks", dataset.Query{}).Rows())
		testkit.NoError(t, err)
		log, err := admin.New(k.Client).Log(t.Context(), admin.LogOptions{ScriptsOnly: true})
		if testkit.NoError(t, err); len(log.Entries) != 1 || log.Entries[0].Message != "um\ndois → três" || !log.Entries[0].Time.Equal(testkit.Now()) {
			t.Errorf("got %+v", log)
		}
		_, err = admin.New(k.Client.ReadOnly()).Log(t.Context(), admin.LogOptions{})
		testkit.WantError(t, err, fluig.ErrReadOnly)
	}
}
