package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("request-export", requestExport) }

// requestExport counts the calls of an export with child rows and history, and then sees how its cost grows.
func requestExport(h *harness) error {
	_, calls, err := exportRequests(h, 1000)
	if err != nil {
		return err
	}
	_, cardByCard, err := exportRequests(h, 1000, "--each-card")
	if err != nil {
		return err
	}
	h.report(figure{name: "export of 1,000 requests, calls", measured: fmt.Sprint(calls), baseline: fmt.Sprint("--each-card ", cardByCard), target: "at most 80", met: calls <= 80})
	small, _, err := exportRequests(h, 10_000)
	if err != nil {
		return err
	}
	large, _, err := exportRequests(h, 100_000)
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
func exportRequests(h *harness, requests int, flags ...string) (_ usage, calls int, _ error) {
	const seeded, seededSteps = 9, 48 // each added request has two steps, and every request two child rows
	standIn := fluigtest.New()
	if err := standIn.AddRequests(requests - seeded); err != nil {
		return usage{}, 0, err
	}
	server := httptest.NewServer(standIn)
	defer server.Close()
	dir := filepath.Join(h.dir, "requests")
	defer func() { _ = os.RemoveAll(dir) }()

	args := []string{"request", "export", "--process", "compras", "--out", filepath.Join(dir, "c.csv"), "--env", "teste"}
	files := map[string]int{"c.csv": requests, "c.itens.csv": 2 * requests, "c.history.csv": seededSteps + 2*(requests-seeded)}
	cost, err := measure(h.fluig(server.URL, append(args, flags...)...))
	for name, rows := range files {
		if err == nil {
			err = checkLines(filepath.Join(dir, name), rows+1)
		}
	}
	return cost, len(standIn.Requests()), err
}
