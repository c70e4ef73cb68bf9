package mcp_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

const (
	token      = "planted-token-0123456789abcdefghij"
	otherToken = "another-token-0123456789abcdefghij"
	listTools  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

func listen(w *shell.World, flags ...string) *shell.Listener {
	w.Setenv("MCP_AUTH_TOKEN", token)
	return w.Listen(append([]string{"mcp", "serve", "--http", "0"}, flags...)...)
}

func connect(w *shell.World, transport string, opts *sdk.ClientOptions, flags ...string) *shell.Agent {
	if transport == "http" {
		return listen(w, flags...).Agent(token, opts)
	}
	return w.AgentWith(opts, flags...)
}

func waitFor(t *testing.T, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("it never happened")
		}
	}
}

// post speaks as a client of the older protocol. header has names and values in turn.
func post(ctx context.Context, client *http.Client, url string, body io.Reader, header ...string) string {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, body)
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for i := 0; i < len(header); i += 2 {
		req.Header[header[i]] = strings.Split(header[i+1], "\n")
	}
	req.Host, req.Close = req.Header.Get("Host"), true
	resp, err := client.Do(req)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", resp.Header.Get("WWW-Authenticate"), resp.Header.Get("Mcp-Session-Id"), " ", string(text))
}

func TestWhoGetsIn(t *testing.T) {
	t.Parallel()
	l := listen(shell.Start(t), "--allow-host", "MCP.example", "--allow-origin", "https://app.example/")
	wantText(t, l.URL, "http://127.0.0.1:")
	base := strings.TrimSuffix(l.URL, "/mcp")
	for _, c := range []struct{ path, name, value, want string }{
		{"/mcp", "Authorization", "bearer " + token, "200  event"},
		{"/mcp", "Authorization", "", "401 Bearer"},
		{"/mcp", "Authorization", "Bearer", "401 Bearer"},
		{"/mcp", "Authorization", "Bearer " + token[1:], "401 Bearer"},
		{"/mcp", "Authorization", "Basic " + token, "401 Bearer"},
		{"/mcp", "Authorization", "Bearer " + token + "\nBearer x", "401 Bearer"},
		{"/mcp", "Host", "rebound.example", "403"},
		{"/mcp", "Host", "mcp.example:8443", "200"},
		{"/mcp", "Origin", "https://other.example", "403"},
		{"/mcp", "Origin", "null", "403"},
		{"/mcp", "Origin", "https://app.example", "200"},
		{"/mcp", "Origin", base, "200"},
		{"/other", "Accept", "*/*", "404"},
		{"/healthz", "Authorization", "", "200  ok"},
	} {
		if got := post(t.Context(), http.DefaultClient, base+c.path, strings.NewReader(listTools), c.name, c.value); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s with %s: %q gave %.100s", c.path, c.name, c.value, got)
		}
	}
	huge := listTools + strings.Repeat(" ", 16<<20)
	wantText(t, post(t.Context(), http.DefaultClient, l.URL, strings.NewReader(huge), "Expect", "100-continue"), "413")
	wantText(t, post(t.Context(), http.DefaultClient, l.URL, io.MultiReader(strings.NewReader(huge))), "413") // of unstated length
}

func TestItDoesNotStartUnprotected(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	wantText(t, w.Want(2, "mcp", "serve", "--http", "0").Stderr, "MCP_AUTH_TOKEN")
	w.Setenv("MCP_AUTH_TOKEN", token[:31])
	wantText(t, w.Want(2, "mcp", "serve", "--http", "0").Stderr, "32 characters")
	w.Setenv("MCP_AUTH_TOKEN", token)
	wantText(t, w.Want(2, "mcp", "serve", "--http", "0", "--tls-cert", "none.pem").Stderr, "--tls-key")
	wantText(t, w.Want(2, "mcp", "serve", "--token-file", "t.toml").Stderr, "needs --http")
	entry := "[tokens.ci]\ntoken = '" + otherToken + "'\n"
	for file, want := range map[string]string{
		entry + "readonly = true":                  "unknown key on line 3",
		entry + "read_only = 'yes'":                "line 3",
		entry + "envs = []":                        "empty list",
		entry + "envs = ['qa']":                    `"qa", which is not configured`,
		entry + "toolsets = ['datasets']":          "unknown toolset",
		entry + entry:                              "the token file",
		"version = 2\n" + entry:                    "version 2",
		"[tokens.ci]\ntoken = " + otherToken:       "line 2",
		"[tokens.ci]\ntoken = '" + token + "'":     "are the same",
		"[tokens.ci]\ntoken_env = 'UNSET'":         "32 characters",
		"[tokens.ci]\n":                            "either token or token_env",
		"[tokens.'../x']\ntoken = '" + token + "'": "name is not valid",
	} {
		w.WriteFile("t.toml", file)
		got := w.Want(2, "mcp", "serve", "--http", "0", "--token-file", "t.toml").Stderr
		if wantText(t, got, want); strings.Contains(got, "0123456789") {
			t.Errorf("a token is in %q", got)
		}
	}
}

func TestNamedTokens(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.Setenv("BI_TOKEN", otherToken)
	w.WriteFile("t.toml", "\uFEFF# Reports\r\n[tokens.bi]\r\ntoken_env = 'BI_TOKEN'\r\nenvs = ['teste']\r\ntoolsets = ['dataset', 'bpm']\r\nread_only = true\r\n")
	l := listen(w, "--token-file", "t.toml", "--toolsets", "dataset,session")
	bi := l.Agent(otherToken, nil)
	wantCode(t, bi.Call("fluig_dataset_list", args{"env": "prod"}), "NOT_ALLOWED")
	wantCode(t, bi.Call("fluig_dataset_save", save("teste")), "READ_ONLY")
	wantCode(t, bi.Call("fluig_dataset_list", args{"env": "teste", "destino": "../t.toml"}), "SANDBOX")
	for _, tool := range []string{"fluig_ping", "fluig_task_list"} {
		_, err := bi.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args{"env": "teste"}})
		wantText(t, err.Error(), "unknown tool")
	}
	_, err := bi.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "fluig://prod/datasets/ds_produtos"})
	wantText(t, err.Error(), "may not use")
	if sent := w.Server.Requests(); len(sent) > 0 {
		t.Errorf("refused calls sent %v", sent)
	}
	wantCode(t, bi.Call("fluig_dataset_list", args{"env": "teste", "destino": "list.csv"}), "")
	wantText(t, w.ReadFile("bi/list.csv"), "ds_produtos")
	wantCode(t, l.Agent(token, nil).Call("fluig_dataset_save", confirmed(save("prod"))), "")
	wantText(t, l.Stderr.String(), `"channel":"mcp-http","caller":"bi"`, `"caller":"MCP_AUTH_TOKEN"`)
}

func TestATokenReachesNothingOfAnotherEnvironment(t *testing.T) {
	t.Parallel()
	w := shell.Start(t) // its two environments share a host
	w.WriteFile("t.toml", "[tokens.dev]\ntoken = '"+otherToken+"'\nenvs = ['teste']\n")
	l := listen(w, "--token-file", "t.toml")
	dev := l.Agent(otherToken, nil)
	var theirs, ours struct{ UndoID string }
	w.JSON(&theirs, "event", "save", "afterCreateUser", "--code", "// prod", "--env", "prod", "--yes")
	w.JSON(&ours, "event", "save", "afterCreateUser", "--code", "// teste", "--env", "teste", "--yes")
	sent := len(w.Server.Requests())

	if list := dev.Call("fluig_undo", args{"env": "teste", "list": true}).Text; strings.Contains(list, theirs.UndoID) || !strings.Contains(list, ours.UndoID) {
		t.Errorf("it lists %s", list)
	}
	wantCode(t, dev.Call("fluig_undo", args{"list": true}), "INVALID_INPUT")
	for env, code := range map[string]string{"teste": "NOT_FOUND", "prod": "NOT_ALLOWED"} {
		wantCode(t, dev.Call("fluig_undo", args{"env": env, "undoId": theirs.UndoID, "destino": "stored"}), code)
		wantCode(t, dev.Call("fluig_undo", args{"env": env, "undoId": theirs.UndoID, "force": true, "confirm": true}), code)
	}
	wantCode(t, dev.Call("fluig_project_diff", args{"env": "teste", "from": "prod"}), "NOT_ALLOWED")
	wantCode(t, dev.Call("fluig_project_deploy", args{"env": "teste", "from": "prod", "confirm": true}), "NOT_ALLOWED")
	if again := w.Server.Requests()[sent:]; len(again) > 0 {
		t.Errorf("refused calls sent %v", again)
	}
	wantCode(t, dev.Call("fluig_undo", args{"env": "teste", "undoId": ours.UndoID, "confirm": true}), "")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	testkit.NoError(t, err)
	w := shell.Start(t)
	w.WriteFile("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	w.WriteFile("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	l := listen(w, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	wantText(t, l.URL+post(t.Context(), lender.Client(), l.URL, strings.NewReader(listTools)), "https://", "fluig_dataset_run")
}

const runColleague = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"fluig_dataset_run","arguments":{"env":"teste","name":"colleague"}}}`

func TestShutdownFinishesCalls(t *testing.T) {
	t.Parallel()
	w := shell.Start(t, fluigtest.WithLatency(50*time.Millisecond))
	l, answer := listen(w), make(chan string)
	go func() { answer <- post(t.Context(), http.DefaultClient, l.URL, strings.NewReader(runColleague)) }()
	waitFor(t, func() bool { return len(w.Server.Requests()) > 0 })
	if status := l.Stop(); status != 0 {
		t.Errorf("exit %d", status)
	}
	wantText(t, <-answer, "colleagueName")
}

func TestCallEndsWhenAnOlderClientLeaves(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	ctx, leave := context.WithCancel(t.Context())
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.Hang, Match: func(r fluigtest.Request) bool {
		if !r.Session {
			leave()
		}
		return !r.Session
	}})
	l := listen(w)
	post(ctx, http.DefaultClient, l.URL, strings.NewReader(runColleague))
	waitFor(t, func() bool { return strings.Contains(l.Stderr.String(), `"code":"CANCELED"`) })
}

func TestNoSecretReachesAnAgent(t *testing.T) {
	t.Parallel()
	for _, credential := range []string{"FLUIG_PASS", "FLUIG_JWT"} {
		for _, kind := range []fluigtest.FaultKind{fluigtest.Expired401, fluigtest.Expired500, fluigtest.ExpiredLoginPage, fluigtest.ExpiredSAML, fluigtest.Unavailable,
			fluigtest.RateLimited, fluigtest.BlockPage, fluigtest.HTMLPage, fluigtest.EchoError, fluigtest.CutBody, fluigtest.LostAnswer, fluigtest.Malformed} {
			w := shell.Start(t)
			secret := map[string]string{"FLUIG_PASS": "planted-password", "FLUIG_JWT": w.Server.JWT("demo")}[credential]
			w.Server.SetPassword(secret)
			w.Setenv("FLUIG_PASS", "")
			w.Setenv(credential, secret)
			l := listen(w)
			agent, shown := l.Agent(token, nil), ""
			for _, tool := range []string{"fluig_version", "fluig_deploy_list"} { // the first meets the fault at its login
				w.Server.Inject(fluigtest.Fault{Kind: kind, Match: func(fluigtest.Request) bool { return true }})
				shown += agent.Call(tool, args{"env": "teste"}).Text
			}
			if shown += l.Stderr.String(); strings.Contains(shown, secret) || strings.Contains(shown, token) || strings.Contains(shown, "eyJ") {
				t.Errorf("%s under %s: %s", credential, kind, shown)
			}
		}
	}
}
