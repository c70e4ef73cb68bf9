package dataset_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

const (
	searchRoute = "/dataset/api/v2/dataset-handle/search"
	postRoute   = "/api/public/ecm/dataset/datasets"
	listRoute   = "/dataset/api/v2/datasets"
	loadRoute   = "/ecm/api/rest/ecm/dataset/loadDataset"
	editRoute   = "/ecm/api/rest/ecm/dataset/editDataset"
)

// fixture is a stand-in whose routes can be replaced, and a service that talks to it.
type fixture struct {
	*dataset.Service
	t      *testing.T
	kit    *testkit.Kit
	server *fluigtest.Server
	client *fluig.Client
	routes *http.ServeMux
}

func newFixture(t *testing.T, opts ...fluigtest.Option) *fixture {
	t.Helper()
	kit := testkit.Start(t, opts...)
	f := &fixture{t: t, kit: kit, server: kit.Server, routes: http.NewServeMux()}
	f.routes.Handle("/", f.server)
	front := httptest.NewServer(f.routes)
	t.Cleanup(front.Close)

	config := kit.Config
	config.Host = front.URL
	f.client = kit.NewClient(config)
	f.Service = dataset.New(f.client)
	return f
}

// runs counts the dataset runs sent since the kit last forgot.
func (f *fixture) runs() int {
	return strings.Count(f.kit.Transcript(), searchRoute) + strings.Count(f.kit.Transcript(), postRoute)
}

// reply makes a route answer with each body in turn, and then with the last for good.
func (f *fixture) reply(route string, status int, bodies ...string) {
	f.routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, bodies[0])
		if len(bodies) > 1 {
			bodies = bodies[1:]
		}
	})
}

func wantWarning(t *testing.T, warnings []string, text string) {
	t.Helper()
	if text == "" && len(warnings) > 0 || !strings.Contains(strings.Join(warnings, "\n"), text) {
		t.Errorf("got warnings %q, want %q", warnings, text)
	}
}

// scriptReturning is a dataset with one column, "a", and one row.
func scriptReturning(value string) string {
	return "function createDataset() {\n\tvar d = DatasetBuilder.newDataset();\n\td.addColumn('a');\n\td.addRow(['" + value + "']);\n\treturn d;\n}\n"
}
