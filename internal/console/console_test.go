package console_test

import (
	"encoding/json"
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
	for _, route := range []string{"session", "catalog", "command", "arguments", "run", "outcome", "stop", "upload", "discard", "download"} {
		late.want("401 Unauthorized", "api/"+route, "")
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
	const disable = `{"id":"%s","tool":"fluig_dataset_delete","args":{"env":"prod","datasetId":"ds_produtos"%s}}`
	in.want("400", "api/run", fmt.Sprintf(disable, "unconfirmed", ""))
	in.want("400", "api/run", fmt.Sprintf(disable, "unreviewed", `,"confirm":true`))
	in.want("CONFLICT", "api/run", fmt.Sprintf(disable, "other plan", `,"confirm":true,"planToken":"0"`))
	in.want(`"text":"Would `, "api/run", fmt.Sprintf(disable, "dry run", `,"dryRun":true`))
	in.want("400", "api/run", `{"id":"a","tool":"fluig_nope","args":{}}`)
	in.want("has no argument destino", "api/run", `{"id":"b","tool":"fluig_dataset_run","args":{"env":"teste","name":"group","destino":"a.csv"}}`)
	in.want("has no argument planOut", "api/run", `{"id":"c","tool":"fluig_project_deploy","args":{"env":"teste","dryRun":true,"planOut":"a.json"}}`)
	_, reader := open(t, w, "--read-only")
	if offered := reader.want(`"command":"undo"`, "api/catalog", ""); strings.Contains(offered, `"command":"dataset delete"`) {
		t.Error("a read-only console offers a write")
	}
	reader.want("READ_ONLY", "api/run", fmt.Sprintf(disable, "read-only", `,"confirm":true,"planToken":"0"`))
	if audit := w.ReadFile("audit.log"); len(w.Server.Writes()) > 0 || strings.Count(audit, `"channel":"console","caller":"tester"`) != 2 {
		t.Errorf("wrote %v, and audited %s", w.Server.Writes(), audit)
	}
}

func TestACallRunsOnce(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	_, in := open(t, w)
	const start = `{"id":"%s","tool":"fluig_process_start","args":{"env":"teste","processId":"compras","cardData":{"valor":"1,00"},%s}}`
	var plan struct{ Result struct{ PlanToken string } }
	testkit.NoError(t, json.Unmarshal([]byte(in.want("200", "api/run", fmt.Sprintf(start, "plan", `"dryRun":true`))), &plan))
	confirmed := fmt.Sprintf(`"confirm":true,"planToken":%q`, plan.Result.PlanToken)

	in.want("200", "api/stop", `{"id":"overtaken"}`)
	in.want("NOT_KEPT", "api/run", fmt.Sprintf(start, "overtaken", confirmed))
	first := in.want(`"status":"OPEN"`, "api/run", fmt.Sprintf(start, "sent twice", confirmed))
	in.want(first, "api/run", fmt.Sprintf(start, "sent twice", confirmed))
	in.want(first, "api/outcome", `{"id":"sent twice"}`)
	if writes := w.Server.Writes(); len(writes) != 1 {
		t.Errorf("wrote %v", writes)
	}
}

func TestRowsComeInPages(t *testing.T) {
	t.Parallel()
	_, in := open(t, shell.Start(t))
	in.want(`"offset":0,"size":100,"matched":750,"total":750`, "api/run", `{"id":"a","tool":"fluig_dataset_run","args":{"env":"teste","name":"ds_produtos"}}`)
	in.want(`"rows":[{"codigo":"P0701"`, "api/outcome", `{"id":"a","offset":700}`)
	in.want(`"rows":[],"offset":750`, "api/outcome", `{"id":"a","offset":9000}`)
	in.want(`"matched":150,"total":750`, "api/outcome", `{"id":"a","find":"VALVULA"}`)
	in.want(`"matched":0`, "api/outcome", `{"id":"a","find":"codigo"}`) // a column's name is no value
	in.want("P0750", "api/download", `{"id":"a","format":"csv"}`)
	in.want("404", "api/download", `{"id":"a","format":"svg"}`)
	in.want(`"rows":[{"cardId":23,"cidade":"São Paulo"`, "api/run", `{"id":"b","tool":"fluig_card_list","args":{"env":"teste","documentId":22}}`)
}

func TestFilesStayInTheirOwnFolder(t *testing.T) {
	t.Parallel()
	_, in := open(t, shell.Start(t))
	in.want("400", "api/upload?folder=a&name=../b.txt", "text")
	in.want("400", "api/upload?folder=..&name=b.txt", "text")
	in.want("SANDBOX", "api/run", `{"id":"a","tool":"fluig_ged_download","args":{"env":"teste","documentId":"29","destino":"../b.txt"}}`)
	in.want(`"file":"contrato-001.txt","result":{"file":"contrato-001.txt"`, "api/run", `{"id":"b","tool":"fluig_ged_download","args":{"env":"teste","documentId":"29"}}`)
	in.want(`"file":"copy.zip"`, "api/run", `{"id":"c","tool":"fluig_ged_pull","args":{"env":"teste","parentId":"27","dir":"copy"}}`)
	in.want("copy/Contratos/contrato-001.txt", "api/download", `{"id":"c"}`)
}

func TestCommandKeepsTextAsText(t *testing.T) {
	t.Parallel()
	_, in := open(t, shell.Start(t))
	in.want(`"fluig dataset run --env demo --field ação --field 'a b'\\''$(c)' -- '-x'"`, "api/command",
		`{"tool":"fluig_dataset_run","args":{"env":"demo","name":"-x","fields":["ação","a b'$(c)"]}}`)
	in.want(`"fluig process publish --file FILE --env demo"`, "api/command", `{"tool":"fluig_process_publish_yaml","args":{"env":"demo","yaml":"id: a"}}`)
}
