package main

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("request-export", requestExport) }

// requestExport compares exports at two sizes, with child rows and history, each run once.
func requestExport(h *harness) error {
	small, err := exportRequests(h, 10_000)
	if err != nil {
		return err
	}
	large, err := exportRequests(h, 100_000)
	if err != nil {
		return err
	}
	h.report(figure{
		name: "100,000 requests to CSV", measured: versus(large.wall, small.wall), baseline: "10,000: " + brief(small.wall),
		target: "at most 12x", met: large.wall <= 12*small.wall,
	})
	h.report(figure{
		name: "  CPU time", measured: versus(large.cpu, small.cpu), baseline: "10,000: " + brief(small.cpu),
		target: "at most 12x", met: large.cpu <= 12*small.cpu,
	})
	h.reportMemory("  peak memory", large.peak, "10,000: "+small.peak.String(), 100*mib)
	return nil
}

// exportRequests measures the command against a stand-in of that many purchases, served by this process.
func exportRequests(h *harness, requests int) (usage, error) {
	const seeded, seededSteps = 9, 48 // each added request has two steps, and every request two child rows
	standIn := fluigtest.New()
	if err := standIn.AddRequests(requests - seeded); err != nil {
		return usage{}, err
	}
	server := httptest.NewServer(standIn)
	defer server.Close()
	dir := filepath.Join(h.dir, "requests")
	defer func() { _ = os.RemoveAll(dir) }()

	args := []string{"request", "export", "--process", "compras", "--out", filepath.Join(dir, "c.csv"), "--env", "teste"}
	files := map[string]int{"c.csv": requests, "c.itens.csv": 2 * requests, "c.history.csv": seededSteps + 2*(requests-seeded)}
	cost, err := measure(h.fluig(server.URL, args...))
	if err != nil {
		return cost, err
	}
	for name, rows := range files {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return cost, err
		}
		if got := bytes.Count(data, []byte("\n")) - 1; got != rows {
			return cost, fmt.Errorf("%s has %d rows, not %d", name, got, rows)
		}
	}
	return cost, nil
}
