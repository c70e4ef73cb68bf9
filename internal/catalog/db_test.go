package catalog_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var removingDatasets = []fluigtest.Option{fluigtest.WithDatasetRemoval()}

var _ = cases(map[string]opCase{
	"fluig_db_query": {Args: op.Args{
		"sql": "SELECT LOGIN, USER_STATE FROM FDN_USERTENANT WHERE TENANT_ID = ? ORDER BY LOGIN", "params": []string{"1"}, "limit": 2,
	}},
	"fluig_db_sweep": {Args: op.Args{"legacy": true}, Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.Server.AddDataset("ds_claude_rmexec", groupsDataset)
	}},
})

func TestQueriesAtOnceGetTheirOwnRows(t *testing.T) {
	t.Parallel()
	w := shell.Start(t, fluigtest.WithLatency(20*time.Millisecond))
	w.Want(0, "ping", "--env", "teste")
	const calls = 4
	var group sync.WaitGroup
	for i := range calls {
		group.Go(func() {
			got := w.Run("db", "query", fmt.Sprintf("SELECT %d AS own, ? AS bound", i), "--param", fmt.Sprint("v", i), "--env", "teste", "--format", "jsonl")
			if want := fmt.Sprintf(`{"own":%d,"bound":"v%[1]d"}`+"\n", i); got.Stdout != want {
				t.Errorf("got %+v, want %s", got, want)
			}
		})
	}
	group.Wait()
	if w.Server.PeakInFlight() < 2 {
		t.Error("the calls never overlapped")
	}
	left := 0
	for info, err := range dataset.New(w.Client).List(t.Context(), dataset.ListOptions{Search: "ds_mcp_"}) {
		testkit.NoError(t, err)
		left++
		if got := w.Run("dataset", "run", info.ID, "--env", "teste"); got.Status == 0 || info.Active {
			t.Errorf("%s can still run: %+v", info.ID, got)
		}
	}
	if left != calls { // this server only deactivates
		t.Errorf("%d scratch datasets for %d calls", left, calls)
	}
}
