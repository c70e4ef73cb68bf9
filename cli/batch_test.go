package cli_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

var (
	killRows   = flag.Int("kill.rows", 100, "rows of the batch that is killed")
	killBinary = flag.String("kill.binary", "fluig", "program that runs it")
)

// killer kills a process at a chosen request: before the server sees it, while it works, or before it answers.
type killer struct {
	server http.Handler
	served sync.RWMutex // read-locked by each request being served

	mu          sync.Mutex
	process     *os.Process
	left, point int
}

func (k *killer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	k.served.RLock()
	defer k.served.RUnlock()
	k.mu.Lock()
	k.left--
	now, point, process := k.left == 0, k.point, k.process
	k.mu.Unlock()
	switch {
	case !now:
		k.server.ServeHTTP(w, r)
	case point == 0:
		_ = process.Kill()
		panic(http.ErrAbortHandler)
	case point == 1:
		go func() { _ = process.Kill() }()
		k.server.ServeHTTP(w, r)
	default:
		k.server.ServeHTTP(httptest.NewRecorder(), r)
		_ = process.Kill()
		panic(http.ErrAbortHandler)
	}
}

type killedReport struct {
	Items []struct {
		Row, ID int
		Status  string
	}
}

func TestBatchSurvivesKills(t *testing.T) {
	t.Parallel()
	rows := *killRows
	if testing.Short() {
		rows = 20
	}
	kit, dir := testkit.Start(t), t.TempDir()
	k := &killer{server: kit.Server}
	front := httptest.NewServer(k)
	defer front.Close()

	input, values := "justificativa;valor\n", map[int]string{}
	for i := range rows {
		values[i+2] = fmt.Sprint("pedido ", i-i%10/9) // every tenth row repeats the one before
		input += values[i+2] + ";1,00\n"
	}
	testkit.NoError(t, os.WriteFile(filepath.Join(dir, "in.csv"), []byte(input), 0o600))

	// run returns no items if the process was killed, which happens at its nth request.
	run := func(nth, point int, flags ...string) (report killedReport) {
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), *killBinary, append(strings.Fields("request start compras --input in.csv --concurrency 4 --env teste --yes"), flags...)...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
		cmd.Env = []string{"FLUIG_HOST=" + front.URL, "FLUIG_USER=" + fluigtest.Login, "FLUIG_PASS=" + fluigtest.Password,
			"FLUIG_STATE_DIR=" + dir, "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
		k.mu.Lock()
		err := cmd.Start()
		k.process, k.left, k.point = cmd.Process, nth, point
		k.mu.Unlock()
		testkit.NoError(t, err)
		_ = cmd.Wait()
		k.served.Lock() // waits for what the dead process had sent
		defer k.served.Unlock()
		if json.Unmarshal(stdout.Bytes(), &report) != nil && stderr.Len() > 0 {
			t.Fatalf("the run failed: %s", &stderr)
		}
		return report
	}

	random, kills := rand.New(rand.NewPCG(6, 1000)), -1
	var report killedReport
	for ; report.Items == nil; kills++ {
		report = run(1+random.IntN(40+rows/4+2*max(kills, 0)), random.IntN(3))
	}
	wantAccounted := func() (unknown []string) {
		made := map[int]string{}
		requests, err := fluig.Collect(bpm.New(kit.Client).Requests(t.Context(), bpm.RequestListOptions{After: 110, WithFields: true}))
		testkit.NoError(t, err)
		for _, r := range requests {
			made[r.ID] = r.Fields["justificativa"]
		}
		for _, item := range report.Items {
			if item.Status == "unknown" {
				unknown = append(unknown, fmt.Sprint("--mark-unsent=", item.Row))
			} else if item.Status != "done" || made[item.ID] != values[item.Row] {
				t.Fatalf("row %d is %+v, and that request holds %q", item.Row, item, made[item.ID])
			}
			delete(made, item.ID)
		}
		if len(report.Items) != rows || len(made) > 0 {
			t.Fatalf("%d results for %d rows; these requests are no row's: %v", len(report.Items), rows, made)
		}
		return unknown
	}
	// A row that was killed on its way out is not on the server, and waits for the user or for ten minutes.
	unknown := wantAccounted()
	report = run(0, 0, unknown...)
	if left := wantAccounted(); len(left) > 0 || kills == 0 {
		t.Fatalf("after %d kills, these are left: %v", kills, left)
	}
	t.Logf("%d rows, %d kills, %d rows left unknown and then sent", rows, kills, len(unknown))
}
