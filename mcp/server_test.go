package mcp_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

type args = map[string]any

const script = "function createDataset() { return DatasetBuilder.newDataset(); }"

func save(env string) args { return args{"env": env, "datasetId": "ds_novo", "code": script} }

func wantCode(t *testing.T, reply shell.Reply, code string, phrases ...string) {
	t.Helper()
	if reply.Code != code {
		t.Fatalf("got %s, want the code %q", reply.Text, code)
	}
	wantText(t, reply.Text, phrases...)
}

func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in %.2000s", phrase, text)
		}
	}
}

func TestListingNeedsNoServer(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	page, err := agent.ListTools(t.Context(), nil)
	testkit.NoError(t, err)
	schema, _ := json.Marshal(page.Tools[0].InputSchema)
	wantText(t, string(schema), `"enum":["prod","teste"]`)
	if size := len(agent.InitializeResult().Instructions); size == 0 || size > 2000 || page.NextCursor != "" || len(w.Server.Requests()) > 0 {
		t.Errorf("instructions of %d bytes, cursor %q, requests %v", size, page.NextCursor, w.Server.Requests())
	}
}

func TestDemoIsOfferedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	wantCode(t, w.Agent().Call("fluig_ping", args{"env": "demo"}), "INVALID_INPUT", "--demo")
	agent := w.Agent("--demo")
	wantCode(t, agent.Call("fluig_ping", args{"env": "demo"}), "", `"standIn":true`)
	wantText(t, agent.Stderr.String(), `"operation":"fluig_ping","env":"demo","channel":"mcp-stdio","caller":"test-agent"`)
}

func TestPipedCallsAreAnswered(t *testing.T) {
	t.Parallel()
	got := shell.Start(t).RunWith(t.Context(), `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"fluig_whoami","arguments":{"env":"teste"}}}
`, "mcp", "serve")
	wantText(t, got.Stdout, `"structuredContent":{"login":"demo","code":"00001"`)
}

func TestServerCrashHasNoStackTrace(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError})
	reply := w.Agent().Call("fluig_dataset_list", args{"env": "teste"})
	if wantCode(t, reply, "SERVER_ERROR", "NullPointerException"); strings.Contains(reply.Text, "Service.java") {
		t.Error(reply.Text)
	}
}

func TestLongTextIsCutAndCannotBeSaved(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	long := script + strings.Repeat("\n// ação", 9000)
	w.Server.AddDataset("ds_longo", long)
	agent := w.Agent()
	var cut struct{ Text string }
	agent.JSON(&cut, "fluig_dataset_get", args{"env": "teste", "datasetId": "ds_longo"})
	wantCode(t, agent.Call("fluig_dataset_save", args{"env": "teste", "datasetId": "ds_longo", "code": cut.Text}), "TRUNCATED_INPUT")
	wantCode(t, agent.Call("fluig_dataset_get", args{"env": "teste", "datasetId": "ds_longo", "destino": "../x.js"}), "SANDBOX")
	agent.JSON(nil, "fluig_dataset_get", args{"env": "teste", "datasetId": "ds_longo", "destino": "x.js"})
	resource, err := agent.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "fluig://teste/datasets/ds_longo"})
	testkit.NoError(t, err)
	if w.ReadFile("x.js") != long || resource.Contents[0].Text != long {
		t.Error("the file or the resource is not the whole script")
	}
}

func TestResources(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	read := func(uri string) (string, error) {
		result, err := agent.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "fluig://teste/" + uri})
		if err != nil {
			return "", err
		}
		return result.Contents[0].Text, nil
	}
	for uri, want := range map[string]string{"datasets": "ds_produtos", "forms": "documentId", "processes": "compras",
		"forms/21": "compras.html", "forms/21/scripts": "function validateForm", "forms/21/files/compras.html": "<form",
		"processes/compras": "<ProcessDefinition>", "processes/compras/scripts": "function"} {
		text, err := read(uri)
		testkit.NoError(t, err)
		wantText(t, text, want)
	}
	_, err := read("datasets/ds_nenhum")
	wantText(t, err.Error(), "not found")
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.BlockPage})
	_, err = read("datasets/ds_produtos")
	wantText(t, err.Error(), "web filter")

	templates, err := w.Agent("--toolsets", "dataset").ListResourceTemplates(t.Context(), nil)
	if err != nil || len(templates.ResourceTemplates) != 1 {
		t.Errorf("the dataset tools come with %v, %v", templates, err)
	}
}

func TestPrompts(t *testing.T) {
	t.Parallel()
	agent := shell.Start(t).Agent()
	prompt, err := agent.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "diagnose_request", Arguments: map[string]string{"env": "prod", "request": "{env}"}})
	testkit.NoError(t, err)
	wantText(t, prompt.Messages[0].Content.(*sdk.TextContent).Text, `request "{env}" in the environment "prod"`, "fluig_request_why")
	_, err = agent.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "change_script", Arguments: map[string]string{"env": "prod"}})
	wantText(t, err.Error(), "script is required")
}

func TestSlowCallSendsProgressAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			w := shell.Start(t)
			w.Server.Inject(fluigtest.Fault{Kind: fluigtest.Hang})
			ctx, cancel := context.WithCancel(t.Context())
			agent := connect(w, transport, &sdk.ClientOptions{ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { cancel() }})
			call := &sdk.CallToolParams{Name: "fluig_dataset_run", Arguments: args{"env": "teste", "name": "colleague"}}
			call.SetProgressToken("t")
			_, err := agent.CallTool(ctx, call)
			wantText(t, err.Error(), "canceled")
			waitFor(t, func() bool { return strings.Contains(agent.Stderr.String(), `"code":"CANCELED"`) })
		})
	}
}
