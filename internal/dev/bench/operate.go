package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() {
	register("triage", triage)
	register("process-stats", processStats)
}

// onCopies runs a command on a stand-in with copies of its sample requests, and counts the calls, logging in included.
func onCopies(h *harness, copies map[int]int, result any, args ...string) (cost usage, calls int64, err error) {
	standIn := fluigtest.New()
	for number, count := range copies {
		if err := standIn.CopyRequest(number, count); err != nil {
			return cost, 0, err
		}
	}
	var served atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served.Add(1)
		standIn.ServeHTTP(w, r)
	}))
	defer server.Close()
	var printed bytes.Buffer
	cmd := h.fluig(server.URL, append(args, "--env", "teste")...)
	cmd.Stdout = &printed
	if cost, err = measure(cmd); err == nil {
		err = json.Unmarshal(printed.Bytes(), result)
	}
	return cost, served.Load(), err
}

// triage has a fifth of the requests with each of three causes, a fifth in parallel branches, and a fifth in a pool.
func triage(h *harness) error {
	const open, limit = 5000, 100
	var found struct {
		OpenRequests int
		Items        []struct{}
		Warnings     []string
	}
	cost, calls, err := onCopies(h, map[int]int{104: 999, 105: 999, 106: 999, 107: 999, 109: 996}, &found, "triage")
	if err != nil {
		return err
	}
	if found.OpenRequests != open || len(found.Items) != 3000 || len(found.Warnings) > 0 {
		return fmt.Errorf("it found %d of %d open requests stuck, with the warnings %q", len(found.Items), found.OpenRequests, found.Warnings)
	}
	h.report(figure{name: "triage of 5,000 open, 3,000 stuck", measured: fmt.Sprint(calls, " calls"), target: fmt.Sprint("at most ", limit), met: calls <= limit})
	h.report(figure{name: "  CPU time", measured: brief(cost.cpu)})
	return nil
}

// processStats has nine finished requests of ten steps for each open one.
func processStats(h *harness) error {
	const requests = 100_000
	var stats struct{ Requests, Finished int }
	cost, calls, err := onCopies(h, map[int]int{101: 89_999, 107: 9_992}, &stats, "process", "stats", "compras")
	if err != nil {
		return err
	}
	if stats.Requests != requests || stats.Finished != 90_000 {
		return fmt.Errorf("it counted %+v", stats)
	}
	h.reportMemory("stats of 100,000 requests, peak memory", cost.peak, "", 100*mib)
	h.report(figure{name: "  CPU time", measured: brief(cost.cpu), baseline: fmt.Sprint(calls, " calls")})
	return nil
}
