package mcp_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

const newestMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"sh","version":"1"}}`

func TestAHiddenWriteIsRefusedWithAResultType(t *testing.T) {
	t.Parallel()
	got := shell.Start(t).RunWith(t.Context(), `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`+newestMeta+
		`,"name":"fluig_dataset_save","arguments":{"env":"teste","datasetId":"ds_x","code":"x"}}}`+"\n", "mcp", "serve", "--read-only")
	wantText(t, got.Stdout, `"resultType":"complete"`, "READ_ONLY")
}

func TestACancelledCallGetsNoAnswer(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.Hang})
	got := w.RunWith(t.Context(), `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`+newestMeta+`,"name":"fluig_ping","arguments":{"env":"teste"}}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}
{"jsonrpc":"2.0","id":2,"method":"prompts/list","params":{`+newestMeta+`}}
`, "mcp", "serve")
	if wantText(t, got.Stdout, `"id":2`); strings.Contains(got.Stdout, `"id":1`) {
		t.Error(got.Stdout)
	}
}

func TestToolsThatReplaceLocalFilesAreNotReadOnly(t *testing.T) {
	t.Parallel()
	page, err := shell.Start(t).Agent("--toolsets", "all", "--read-only").ListTools(t.Context(), nil)
	testkit.NoError(t, err)
	destructive := ""
	for _, tool := range page.Tools {
		if !tool.Annotations.ReadOnlyHint && *tool.Annotations.DestructiveHint {
			destructive += tool.Name + " "
		}
	}
	wantText(t, destructive, "fluig_ged_pull ", "fluig_project_pull ")
}

func TestABrowserGetsInFromAnAllowedOrigin(t *testing.T) {
	t.Parallel()
	l := listen(shell.Start(t), "--allow-origin", "https://app.example")
	for _, c := range []struct{ method, origin, want string }{
		{http.MethodOptions, "https://app.example", "204 No Content|https://app.example|authorization"},
		{http.MethodOptions, "https://other.example", "403 Forbidden||"},
		{http.MethodPost, "https://app.example", "401 Unauthorized|https://app.example|"},
	} {
		req, _ := http.NewRequestWithContext(t.Context(), c.method, l.URL, nil)
		req.Header, req.Close = http.Header{"Origin": {c.origin}, "Access-Control-Request-Headers": {"authorization"}}, true
		resp, err := http.DefaultClient.Do(req)
		testkit.NoError(t, err)
		testkit.NoError(t, resp.Body.Close())
		if got := resp.Status + "|" + resp.Header.Get("Access-Control-Allow-Origin") + "|" + resp.Header.Get("Access-Control-Allow-Headers"); got != c.want {
			t.Errorf("%s from %s gave %q, want %q", c.method, c.origin, got, c.want)
		}
	}
}
