package console_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

type browser struct {
	t         *testing.T
	base, key string
}

func (b browser) want(want, path, body string, header ...string) string {
	b.t.Helper()
	method := http.MethodGet
	if strings.HasPrefix(path, "api/") {
		method = http.MethodPost
	}
	req, _ := http.NewRequest(method, b.base+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+b.key)
	if len(header) > 0 {
		req.Header.Set(header[0], header[1])
	}
	req.Host, req.Close = req.Header.Get("Host"), true
	resp, err := http.DefaultClient.Do(req)
	testkit.NoError(b.t, err)
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	if got := fmt.Sprintf("%s %v %s", resp.Status, resp.Header, text); !strings.Contains(got, want) {
		b.t.Errorf("%s %s gave %.1500s, want %s", path, body, got, want)
	}
	return string(text)
}

// open returns a browser with the ticket, and one that has redeemed it.
func open(t *testing.T, w *shell.World, flags ...string) (late, in browser) {
	base, ticket, _ := strings.Cut(w.Listen(append([]string{"console"}, flags...)...).URL, "#token=")
	late = browser{t, base, ticket}
	browser{t, base, "guess"}.want("401", "api/session", "")
	return late, browser{t, base, strings.Trim(late.want("200", "api/session", ""), "\"\n")}
}

func TestOnlyItsOwnPageGetsIn(t *testing.T) {
	t.Parallel()
	late, in := open(t, shell.Start(t))
	for _, path := range []string{"api/session", "api/catalog", "api/run", "api/command"} {
		late.want("401 Unauthorized", path, "")
	}
	in.want("403 Forbidden", "api/catalog", "", "Host", "rebound.example")
	in.want("403 Forbidden", "api/catalog", "", "Origin", "http://127.0.0.1:1")
	late.want("default-src 'none'; script-src 'self'", "", "")
	late.want("text/javascript", "app.js", "")
}

func TestCallsPassThroughTheGuards(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.Setenv("FLUIG_HOST_QA", "qa.example")
	_, in := open(t, w, "--audit-log", "audit.log")
	in.want(`"name":"prod","host":"`+w.Server.URL+`","production":true`, "api/catalog", "")
	in.want(`"problem":"FLUIG_HOST_QA must be a URL`, "api/catalog", "")
	in.want(`"total":750`, "api/run", `{"tool":"fluig_dataset_run","args":{"env":"teste","name":"ds_produtos"}}`)
	in.want(`},"text":"// Catálogo`, "api/run", `{"tool":"fluig_dataset_get","args":{"env":"teste","datasetId":"ds_produtos"}}`)
	const disable = `{"tool":"fluig_dataset_delete","args":{"env":"prod","datasetId":"ds_produtos"%s}}`
	in.want("CONFIRMATION_REQUIRED", "api/run", fmt.Sprintf(disable, ""))
	in.want(`"text":"Would `, "api/run", fmt.Sprintf(disable, `,"dryRun":true`))
	in.want("400", "api/run", `{"tool":"fluig_nope","args":{}}`)
	in.want(`"hint":"add \"take\" to take`, "api/run", `{"tool":"fluig_process_move","args":{"env":"teste","processInstanceId":109}}`)
	_, reader := open(t, w, "--read-only")
	reader.want("READ_ONLY", "api/run", fmt.Sprintf(disable, `,"confirm":true`))
	if audit := w.ReadFile("audit.log"); len(w.Server.Writes()) > 0 || strings.Count(audit, `"channel":"console","caller":"tester"`) != 5 {
		t.Errorf("wrote %v, and audited %s", w.Server.Writes(), audit)
	}
}

func TestCommandKeepsTextAsText(t *testing.T) {
	t.Parallel()
	_, in := open(t, shell.Start(t))
	in.want(`"fluig dataset run --env demo --field ação --field 'a b'\\''$(c)' -- '-x'"`, "api/command",
		`{"tool":"fluig_dataset_run","args":{"env":"demo","name":"-x","fields":["ação","a b'$(c)"]}}`)
}
