package catalog_test

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/orders"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

// Only request 101 started that day, and it is finished, so nothing depends on the present.
func statsOfOneDay(flags ...string) opCase {
	return opCase{Args: op.Args{"processId": "compras", "to": "2026-03-02"}, Flags: flags, Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.Mask(`endDate=[^&]+`, "endDate=TODAY")
	}}
}

var _ = cases(map[string]opCase{
	"fluig_process_stats":      statsOfOneDay(),
	"fluig_process_stats/text": statsOfOneDay("--format", "text"),
	"fluig_log":                {Args: op.Args{"since": "2026-03-03", "level": "error"}},
	"fluig_log/grep":           {Args: op.Args{"scriptsOnly": true, "grep": "pedido 104"}, Flags: []string{"--limit", "1"}},
	"fluig_dataset_sync":       {Args: op.Args{"datasetId": "ds_fornecedores"}},
	"fluig_service_test":       {Args: op.Args{"serviceCode": "Frete"}},
})

func TestStatsPageStandsAloneAndKeepsNamesAsText(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	orders.Release(t, w.Kit, `id: odd
name: <script>a</script>
steps:
  ask: {start: Ask, next: check}
  check: {task: '<img src=x> & "b"', assign: {poolGroup: Compras}, next: done}
  done: {end: Done}
`)
	w.Want(0, "process", "stats", "odd", "--out", "empty.html", "--env", "teste")
	w.Want(0, "request", "start", "odd", "--env", "teste")
	w.Want(0, "process", "stats", "odd", "--out", "shell.html", "--env", "teste")
	w.Agent().JSON(nil, "fluig_process_stats", op.Args{"env": "teste", "processId": "odd", "htmlFile": "agent.html"})
	for _, name := range []string{"shell.html", "agent.html"} {
		page := w.ReadFile(name)
		if loads := regexp.MustCompile(`<(script|img|link)|href=|url\([^#]`).FindString(page); loads != "" || strings.Count(page, "<svg") != 2 || !strings.Contains(page, "&lt;img") {
			t.Errorf("%s holds %q:\n%s", name, loads, page)
		}
	}
}

func TestLogFollowPrintsAsItGoesAndCleansUp(t *testing.T) {
	t.Parallel()
	w := shell.Start(t, removingDatasets...)
	w.Want(exitUsage, "log", "--follow", "--out", "log.txt", "--env", "teste")
	before := w.Want(0, "dataset", "list", "--env", "teste").Stdout
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	looks := 0
	w.Proxy = func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if strings.HasSuffix(req.URL.Path, "/ecm/dataset/datasets") {
			if looks++; looks == 2 {
				stop()
			}
		}
		return next.RoundTrip(req)
	}
	if got := w.RunWith(ctx, "", "log", "--follow", "--scripts-only", "--format", "jsonl", "--env", "teste"); got.Status != 0 || strings.Count(got.Stdout, "enviado ao ERP") != 2 {
		t.Errorf("got %+v", got)
	}
	if after := w.Want(0, "dataset", "list", "--env", "teste").Stdout; after != before {
		t.Errorf("the datasets are now %s", after)
	}
	w.Want(exitNotFound, "service", "test", "frete", "--env", "teste")
}
