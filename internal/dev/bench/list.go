package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("list", listBench) }

const listRows = 100_000

// listBench prints 100,000 open requests, and their tasks, against a tenth of them.
func listBench(h *harness) error {
	var pages atomic.Int64
	server := httptest.NewServer(listServer(&pages))
	defer server.Close()
	for _, list := range [][2]string{{"request", "json"}, {"request", "csv"}, {"task", "json"}, {"task", "csv"}} {
		var (
			runs [2]usage
			out  rowCounter
		)
		for i, rows := range []int{listRows / 10, listRows} {
			pages.Store(0)
			out = rowCounter{pages: &pages}
			cmd := h.fluig(server.URL, list[0], "list", "--limit", strconv.Itoa(rows), "--format", list[1], "--env", "teste")
			cmd.Stdout = &out
			var err error
			if runs[i], err = measure(cmd); err != nil {
				return err
			}
			if out.rows != rows {
				return fmt.Errorf("%s printed %d rows", cmd, out.rows)
			}
		}
		h.report(figure{name: list[0] + " list, 100,000 rows as " + list[1], measured: versus(runs[1].wall, runs[0].wall), baseline: "a tenth " + brief(runs[0].wall)})
		h.reportMemory("  peak memory", runs[1].peak, "a tenth "+runs[0].peak.String(), 64*mib)
		h.report(figure{name: "  pages asked for at the first output", measured: fmt.Sprint(out.pagesAtFirst), baseline: fmt.Sprint("in all ", pages.Load()),
			target: "at most 3", met: out.pagesAtFirst <= 3})
	}
	return nil
}

// rowCounter counts rows by the one § that each has.
type rowCounter struct {
	pages        *atomic.Int64
	pagesAtFirst int64
	rows         int
}

func (c *rowCounter) Write(p []byte) (int, error) {
	c.pagesAtFirst = cmp.Or(c.pagesAtFirst, c.pages.Load())
	c.rows += bytes.Count(p, []byte("§")[1:]) // a write may end inside it
	return len(p), nil
}

// listServer makes its pages as they are asked for, so that it is not what gets measured.
func listServer(pages *atomic.Int64) http.Handler {
	const (
		person = `{"code":"00042","name":"Ana Maria de Souza","login":"ana.souza","mail":"ana.souza@example.com"}`
		common = `"processInstanceId":%d,"processId":"compras","processDescription":"§ Pedido de compra","processVersion":2,"slaStatus":"ON_TIME",` +
			`"startDate":"2026-03-09T09:00:00.000-0300","deadlineDate":"2026-03-12T18:00:00.000-0300","requester":` + person
		request = `{` + common + `,"status":"OPEN","formId":21,"formRecordId":%[1]d}`
		task    = `{` + common + `,"status":"NOT_COMPLETED","movementSequence":2,"transferSequence":1,"assignee":` + person +
			`,"state":{"sequence":5,"stateName":"Aprovar compra","bpmnType":"TASK_NORMAL"}}`
	)
	answer := func(w http.ResponseWriter, item string, ids []int, hasNext bool) {
		body := []byte(`{"items":[`)
		for _, id := range ids {
			body = append(fmt.Appendf(body, item, id), ',')
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(fmt.Appendf(bytes.TrimSuffix(body, []byte(",")), `],"hasNext":%t}`, hasNext))
	}
	page := func(w http.ResponseWriter, item string, query url.Values) {
		pages.Add(1)
		number := func(name string, otherwise int) int {
			n, _ := strconv.Atoi(query.Get(name))
			return cmp.Or(n, otherwise)
		}
		size, ids := number("pageSize", 100), []int{}
		id := number("finalProcessInstanceId", listRows) - (number("page", 1)-1)*size
		for ; id > 0 && len(ids) < size; id-- {
			ids = append(ids, id)
		}
		answer(w, item, ids, id > 0)
	}
	mux := http.NewServeMux()
	mux.Handle("/", fluigtest.New())
	mux.HandleFunc("/process-management/api/v2/requests", func(w http.ResponseWriter, r *http.Request) { page(w, request, r.URL.Query()) })
	mux.HandleFunc("/process-management/api/v2/tasks", func(w http.ResponseWriter, r *http.Request) {
		var ids []int
		for _, text := range r.URL.Query()["processInstanceId"] {
			id, _ := strconv.Atoi(text)
			ids = append(ids, id)
		}
		if ids == nil {
			page(w, task, r.URL.Query())
		} else {
			answer(w, task, ids, false)
		}
	})
	return mux
}
