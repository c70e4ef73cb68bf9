package rm_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/rm"
)

// withRegistry returns a client whose server answers the services route with handler.
func withRegistry(t *testing.T, k *testkit.Kit, handler http.HandlerFunc, other http.Handler) *fluig.Client {
	routes := http.NewServeMux()
	routes.Handle("/", other)
	routes.Handle("/ecm/api/rest/ecm/ecmservices/findByType", handler)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	config := k.Config
	config.Host = server.URL
	return k.NewClient(config)
}

func TestServicesComeFromTheirRouteOrElseFromTheDatabase(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	byRoute, _, err := rm.New(k.Client.ReadOnly()).Registrations(t.Context())
	testkit.NoError(t, err)

	older := withRegistry(t, k, http.NotFound, k.Server)
	_, _, err = rm.New(older.ReadOnly()).Registrations(t.Context())
	testkit.WantError(t, err, fluig.ErrReadOnly, "no route that lists services")
	bySQL, _, err := rm.New(older).Registrations(t.Context())
	testkit.NoError(t, err)
	if len(byRoute) != 6 || len(bySQL) != 6 || byRoute[1].URL != bySQL[1].URL || strings.Contains(fmt.Sprint(byRoute, bySQL), "s3gredo") {
		t.Errorf("the route gave %v, and the database %v", byRoute, bySQL)
	}
}

func TestServiceRegisteredWithAnotherJavaPackage(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	// The stand-in's classes are in com.totvs, so the two names trade places on the way in.
	trade := strings.NewReplacer(`\"com.totvs\"`, `\"br.ipe.ws\"`, `\"br.ipe.ws\"`, `\"com.totvs\"`)
	var traded atomic.Int64
	client := withRegistry(t, k, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"content":[{"name":"wsDataServer","type":1,"dataService":{"wsPackage":"br.ipe.ws"}}],"message":null}`)
	}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		traded.Add(int64(strings.Count(string(body), "br.ipe.ws")))
		r.Body = io.NopCloser(strings.NewReader(trade.Replace(string(body))))
		k.Server.ServeHTTP(w, r)
	}))
	_, err := rm.New(client).Schema(t.Context(), rm.DataServer{Name: "RhuPessoaData"})
	if testkit.NoError(t, err); traded.Load() == 0 {
		t.Error("the registered package was not used")
	}
}
