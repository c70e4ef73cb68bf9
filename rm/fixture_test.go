package rm_test

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/rm"
)

const asDemo = "CODCOLIGADA=1;CODSISTEMA=V;CODUSUARIO=demo"

var (
	people    = rm.DataServer{Name: "RhuPessoaData", Context: asDemo}
	suppliers = rm.DataServer{Name: "FinCFODataBR", Context: asDemo}
)

func wantJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}

func withRM(k *testkit.Kit, settings fluig.RMConfig) *rm.Service {
	config := k.Config
	config.RM = settings
	return rm.New(k.NewClient(config))
}

func directTo(k *testkit.Kit, host string) *rm.Service {
	return withRM(k, fluig.RMConfig{Host: host, User: fluigtest.Login, Password: fluigtest.Password})
}

func direct(t *testing.T) (*testkit.Kit, *rm.Service) {
	t.Helper()
	t.Parallel()
	k := testkit.Start(t)
	return k, directTo(k, k.Server.URL)
}

// bothWays runs test against RM itself, and through Fluig.
func bothWays(t *testing.T, test func(t *testing.T, k *testkit.Kit, s *rm.Service)) {
	t.Parallel()
	t.Run("direct", func(t *testing.T) {
		k, s := direct(t)
		test(t, k, s)
		if strings.Contains(k.Transcript(), "ataset") {
			t.Errorf("it used Fluig:\n%s", k.Transcript())
		}
	})
	t.Run("through Fluig", func(t *testing.T) {
		t.Parallel()
		k := testkit.Start(t)
		test(t, k, rm.New(k.Client))
	})
}

// answering returns an RM that gives these results to these operations, without running them.
func answering(t *testing.T, results map[string]string) *rm.Service {
	t.Helper()
	k := testkit.Start(t)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		operation := path.Base(strings.Trim(r.Header.Get("SOAPAction"), `"`))
		result, ok := results[operation]
		if !ok {
			k.Server.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><%[1]sResponse xmlns="http://www.totvs.com/">`+
			`<%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse></s:Body></s:Envelope>`, operation, html.EscapeString(result))
	}))
	t.Cleanup(host.Close)
	return directTo(k, host.URL)
}
