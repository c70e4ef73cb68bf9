package mcp_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

// TestManyClientsOnTwoEnvironments is not parallel, as it weighs the heap.
func TestManyClientsOnTwoEnvironments(t *testing.T) {
	const clients, rounds = 50, 10
	calls := 20 // for each client and round
	if testing.Short() {
		calls = 2
	}
	w := shell.Start(t)
	servers := map[string]*fluigtest.Server{"teste": w.Server, "prod": fluigtest.Start(t)}
	w.AddEnv("_PROD", servers["prod"])
	for env, server := range servers {
		server.AddDataset("ds_onde", fmt.Sprintf(`function createDataset() { var d = DatasetBuilder.newDataset(); d.addColumn("env"); d.addRow(["only-in-%s"]); return d; }`, env))
	}
	l := listen(w, "--audit-log", "audit.log")
	var agents []*shell.Agent
	for range clients {
		agents = append(agents, l.Agent(token, nil))
	}

	var heap []uint64
	for round := range rounds {
		var all sync.WaitGroup
		for client, agent := range agents {
			all.Go(func() {
				for i := range calls {
					env := []string{"teste", "prod"}[(client+i)%2]
					if client == round && i < 2 { // while the others are at work
						servers[env].ExpireSessions()
					}
					tool, call, want := mixedCall((client+i/2)%4, env, servers[env].URL)
					if reply := agent.Call(tool, call); !strings.Contains(reply.Text, want) {
						t.Errorf("%s on %s gave %s", tool, env, reply.Text)
					}
				}
			})
		}
		all.Wait()
		for _, server := range servers {
			server.ForgetRequests()
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		heap = append(heap, stats.HeapAlloc>>10)
	}
	t.Logf("%d calls; KiB of heap after each round: %v", clients*rounds*calls, heap)
	for env, server := range servers {
		// The first expiry may come before the first login.
		if logins := server.Logins(); logins != rounds+1 && logins != rounds {
			t.Errorf("%s had %d logins for %d expiries", env, logins, rounds)
		}
	}
	// A leak of 300 bytes a call would show.
	if growth := int(heap[rounds-1]) - int(heap[2]); growth > 2<<10 {
		t.Errorf("the heap grew by %d KiB", growth)
	}
	if lines := strings.Count(w.ReadFile("audit.log"), "\n"); lines != clients*rounds*calls {
		t.Errorf("%d audit lines", lines)
	}
}

func mixedCall(kind int, env, host string) (tool string, call args, want string) {
	switch kind {
	case 0:
		return "fluig_dataset_run", args{"env": env, "name": "ds_onde"}, "only-in-" + env
	case 1:
		return "fluig_dataset_get", args{"env": env, "datasetId": "ds_onde"}, "only-in-" + env
	case 2:
		return "fluig_dataset_save", args{"env": env, "datasetId": "ds_onde", "code": script, "dryRun": true}, "only-in-" + env
	}
	return "fluig_ping", args{"env": env}, host
}
