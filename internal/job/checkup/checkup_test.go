package checkup_test

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/job/checkup"
	"github.com/go-fluig/go-fluig/internal/op"
)

func smoke(t *testing.T, w *shell.World, status int) (reads map[string]checkup.Read, printed shell.Outcome) {
	printed = w.Want(status, "smoke", "--env", "teste")
	var sweep checkup.Sweep
	testkit.NoError(t, json.Unmarshal([]byte(printed.Stdout), &sweep))
	reads = map[string]checkup.Read{}
	for _, read := range sweep.Reads {
		reads[read.Tool] = read
	}
	return reads, printed
}

func TestSmokeReachesEveryReadAndShowsNoData(t *testing.T) {
	t.Parallel()
	for _, generation := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		w := shell.Start(t, fluigtest.WithGeneration(generation))
		w.WriteFile("nota.json", `{"segredo":1}`)
		w.Want(0, "request", "start", "compras", "--field", "valor=1,00", "--attach", "nota.json", "--env", "teste")
		w.Forget()
		before := w.Server.Snapshot()
		reads, printed := smoke(t, w, 0)
		var skipped []string
		for _, o := range catalog.All() {
			if status := reads[o.Tool].Status; o.Writes == "" && o.Env != op.EnvNone && o.Exposure != op.ShellOnly && status != checkup.OK {
				skipped = append(skipped, o.Command)
			}
		}
		if want := []string{"check", "diff", "ged pull", "grep", "init", "process stats", "pull", "request wait", "rm get", "rm query", "rm view", "service test", "session reset", "smoke", "triage", "uses"}; !slices.Equal(skipped, want) {
			t.Errorf("on %s it skipped %q", generation, skipped)
		}
		for _, data := range []string{"compras", "Souza", "ds_", "fornecedor", "00001", "127.0.0.1", "@", "segredo"} {
			if strings.Contains(printed.Stdout, data) {
				t.Errorf("the report holds %q", data)
			}
		}
		files, _ := os.ReadDir(w.Dir)
		if w.Server.Snapshot() != before || len(files) != 1 || strings.Contains(w.Transcript(), "search?datasetId=ds_") {
			t.Errorf("it wrote, left %v, or ran a custom dataset:\n%s", files, w.Transcript())
		}
	}
}

func TestSmokeTellsFailuresFromShapes(t *testing.T) {
	t.Parallel()
	w := shell.Start(t, fluigtest.WithEmptyCompany())
	other := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		w.Server.ServeHTTP(answer, r)
		body := answer.Body.Bytes()
		switch r.URL.Path {
		case "/admin/api/v1/roles":
			body = bytes.ReplaceAll(body, []byte(`"code"`), []byte(`"roleId"`))
		case "/admin/api/v1/groups":
			body = []byte(`{"rows":[{"n":1},{"n":null,"ana@ipe.example":[true]}]}`)
		}
		maps.Copy(out.Header(), answer.Header())
		out.Header().Del("Content-Length")
		out.WriteHeader(answer.Code)
		_, _ = out.Write(body)
	}))
	defer other.Close()
	w.Setenv("FLUIG_HOST", other.URL)
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/monitors", Times: fluigtest.Always})
	reads, printed := smoke(t, w, 1)
	for tool, want := range map[string]checkup.Status{"fluig_role_list": checkup.UnexpectedShape, "fluig_group_list": checkup.UnexpectedShape,
		"fluig_server_monitors": checkup.Failed, "fluig_request_get": checkup.Skipped, "fluig_user_list": checkup.OK} {
		if reads[tool].Status != want {
			t.Errorf("got %+v, want %s", reads[tool], want)
		}
	}
	if shape := reads["fluig_group_list"].Answers[0].Shape; shape != "{rows:[{*:[boolean],n:null|number}]}" {
		t.Errorf("the shape is %s", shape)
	}
	if !strings.Contains(printed.Stderr, "NullPointer") || strings.Contains(printed.Stdout, "NullPointer") {
		t.Errorf("the server's message must go to standard error only: %s", printed.Stderr)
	}
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	secure := httptest.NewUnstartedServer(w.Server)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	w.WriteFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	for _, c := range []struct {
		settings string // they pile up
		status   int
		want     string
	}{
		{"", 0, "tls,warning,plain HTTP"},
		{"FLUIG_PASSWD=x FLUIG_COMPANY_TESTE=1 FLUIG_COOKIE_TIMEOUT_MS=9 FLUIG_READ_ONLY=1 FLUIG_USER_QA=ana", 0,
			"no effect: FLUIG_PASSWD (did you mean FLUIG_PASS?), FLUIG_READ_ONLY (did you mean FLUIG_READONLY?), FLUIG_USER_QA; FLUIG_READ_ONLY looks like"},
		{"FLUIG_HOST=fluig", 2, `settings,failed,"FLUIG_HOST must be a URL`},
		// Too long a label for a DNS name, so no query leaves this machine.
		{"FLUIG_HOST=http://" + strings.Repeat("f", 64), 1, "or give its address in FLUIG_IPS\"\ntls,skipped"},
		{"FLUIG_HOST=" + secure.URL, 1, "set FLUIG_CA_FILE\"\nlogin,skipped"},
		{"FLUIG_CA_FILE=" + w.Dir + "/ca.pem", 0, `tls,ok,"TLS 1.3`},
		{"FLUIG_PASS=wrong", 3, "login,failed,the server refused the login of demo"},
		{"FLUIG_PASS=demo FLUIG_USER=ana.souza", 0, "admin rights,warning"},
		{"FLUIG_USER=demo FLUIG_RM_BRIDGE_DATASET=ds_none", 0, "RM bridge,skipped"},
		{"FLUIG_RM_HOST=" + w.Server.URL + " FLUIG_RM_USER=demo FLUIG_RM_PASS=demo", 0, "RM host,ok"},
		{"FLUIG_RM_PASS=wrong", 3, "RM host,failed"},
	} {
		w.Environ = append(w.Environ, strings.Fields(c.settings)...)
		if got := strings.ReplaceAll(w.Want(c.status, "doctor", "--env", "teste", "--format", "csv").Stdout, "\r", ""); !strings.Contains(got, c.want) {
			t.Errorf("with %s:\n%s", c.settings, got)
		}
	}
	if refused := w.Server.RefusedLogins(); refused != 2 {
		t.Errorf("%d logins were refused", refused)
	}
}
