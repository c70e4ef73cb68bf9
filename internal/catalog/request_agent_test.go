package catalog_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

func TestAgentRunsARequestOnDemo(t *testing.T) {
	t.Parallel()
	agent := shell.Start(t).Agent("--demo")
	card := map[string]string{"valor": "120,00", "aprovado": "", "justificativa": "a\r\nb <&>", "produto___1": "Caneta", "produto___2": "Lápis"}
	var started, moved, canceled bpm.Outcome
	agent.JSON(&started, "fluig_process_start", op.Args{"env": "demo", "processId": "compras", "choosedState": 5, "cardData": card})
	move := op.Args{"env": "demo", "processInstanceId": started.ID, "choosedState": 6, "cardData": op.Args{"aprovado": "sim"}}
	if reply := agent.Call("fluig_process_move", move); reply.Code != "REFUSED" || !strings.Contains(reply.Text, "take: true") {
		t.Fatalf("moving a pool's task: %s", reply.Text)
	}
	agent.JSON(nil, "fluig_process_take", op.Args{"env": "demo", "processInstanceId": started.ID})
	agent.JSON(&moved, "fluig_process_move", move)
	if started.ID != 111 || len(moved.Steps) != 2 || len(moved.Warnings) > 0 {
		t.Errorf("started %+v, moved %+v", started, moved)
	}

	var after map[string]any
	agent.JSON(&after, "fluig_process_card_get", op.Args{"env": "demo", "processInstanceId": started.ID})
	card["aprovado"] = "sim"
	for name, want := range card {
		if after[name] != want {
			t.Errorf("%s is %q, want %q", name, after[name], want)
		}
	}
	agent.JSON(&canceled, "fluig_process_cancel", op.Args{"env": "demo", "processInstanceId": 109, "cancelText": "Duplicada", "confirm": true})
	if canceled.Status != bpm.RequestCanceled {
		t.Errorf("got %+v", canceled)
	}

	for id, want := range map[int]bpm.Cause{104: bpm.CauseInactiveAssignee, 105: bpm.CauseEmptyPool, 106: bpm.CauseServiceError} {
		var d bpm.Diagnosis
		if agent.JSON(&d, "fluig_request_why", op.Args{"env": "demo", "processInstanceId": id}); d.Cause != want || len(d.Unread) > 0 {
			t.Errorf("request %d: %+v, want %s", id, d, want)
		}
	}
}

func TestAgentPagesThroughRequests(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	testkit.NoError(t, w.Server.AddRequests(120))
	agent := w.Agent()
	var ids []int
	for number, more := 1, true; more; number++ {
		var page struct {
			Items   []map[string]int
			HasNext bool
		}
		agent.JSON(&page, "fluig_request_list", op.Args{"env": "teste", "page": number, "pageSize": 65, "fields": []string{"processInstanceId"}})
		for _, item := range page.Items {
			ids = append(ids, slices.Collect(maps.Values(item))...)
		}
		if more = page.HasNext; more != (number == 1) {
			t.Fatalf("page %d has hasNext %v", number, more)
		}
	}
	if len(slices.Compact(ids)) != 130 || ids[0] != 230 || ids[129] != 101 {
		t.Errorf("got %v", ids)
	}

	agent.JSON(nil, "fluig_request_list", op.Args{"env": "teste", "destino": "all.csv", "expand": []string{"formFields"}})
	if file := w.ReadFile("all.csv"); strings.Count(file, "\n") != 131 || !strings.Contains(file, "fields.valor") {
		t.Errorf("the file is not every row with its fields: %.400s", file)
	}
}

func TestRequestPeriodIsResolved(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	for _, command := range []string{"request list", "task list", "task count"} {
		var got struct{ ResolvedPeriod period.Resolved }
		w.JSON(&got, append(strings.Fields(command), "--period", "last_n_days", "--days", "3", "--env", "teste")...)
		last, err := time.Parse(time.DateOnly, got.ResolvedPeriod.To)
		if r := got.ResolvedPeriod; err != nil || r.To != r.ReferenceDate || r.From != last.AddDate(0, 0, -2).Format(time.DateOnly) {
			t.Errorf("%s: got %+v", command, r)
		}
	}
}

func TestAgentRequestArguments(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	huge, err := os.Create(filepath.Join(w.Dir, "huge.bin"))
	testkit.NoError(t, err)
	testkit.NoError(t, huge.Truncate(bpm.MaxUploadSize+1))
	testkit.NoError(t, huge.Close())
	agent := w.Agent("--toolsets", "bpm")
	for _, c := range []struct{ tool, args, code, text string }{
		{"request_list", `{"fields":["nope"]}`, "INVALID_INPUT", "processInstanceId"},
		{"request_list", `{"date":"due"}`, "INVALID_INPUT", "needs a period"},
		{"request_list", `{"date":"ended","to":"2026-03-02","fields":["status"]}`, "", `[{"status":"FINALIZED"}]`},
		{"task_list", `{"date":"due","from":"2026-03-10","to":"2026-03-10","fields":["processInstanceId"]}`, "", `[{"processInstanceId":105}]`},
		{"task_count", `{"period":"today","from":"2026-03-01"}`, "INVALID_INPUT", "period"},
		{"deadline_calc", `{"modo":"fim","startDate":"2026-03-02T09:00","endDate":"2026-03-03T09:00"}`, "INVALID_INPUT", "give two"},
		{"deadline_calc", `{"startDate":"02/03/2026","duration":60}`, "INVALID_INPUT", "not an instant"},
		{"process_activities_resume", `{"processId":"compras","processVersion":2,"interactives":false}`, "", "Integrar com o ERP"},
		{"process_possible_assignees", `{"processInstanceId":110,"targetState":1,"page":2}`, "", `"items":[]`},
		{"process_start", `{"processId":"Pedido de férias","choosedState":2}`, "REFUSED", "João Araújo (00107)"},
		{"process_start", `{"processId":"compras","attachments":["huge.bin"]}`, "INVALID_INPUT", "64 MiB"},
		{"process_start", `{"processId":"compras","choosedState":5,"completeTask":false}`, "", `"stateName":"Início"`},
		{"process_convert_instances", `{"processInstanceId":[102],"newVersion":2,"actualStates":[5,7],"newStates":[5]}`, "INVALID_INPUT", "in pairs"},
		{"process_convert_instances", `{"processInstanceId":[102],"newVersion":2,"actualStates":[5,5],"newStates":[5,7]}`, "INVALID_INPUT", "twice"},
		{"process_convert_instances", `{"processInstanceId":[102],"newVersion":2,"actualStates":[5],"newStates":[99]}`, "INVALID_INPUT", "no state 99"},
		{"request_diagram", `{"processInstanceId":107,"destino":"107.svg"}`, "", `"current":[9,10]`},
	} {
		args := op.Args{"env": "teste"}
		testkit.NoError(t, json.Unmarshal([]byte(c.args), &args))
		if reply := agent.Call("fluig_"+c.tool, args); reply.Code != c.code || !strings.Contains(reply.Text, c.text) {
			t.Errorf("%s %s: %s", c.tool, c.args, reply.Text)
		}
	}
	if svg := w.ReadFile("107.svg"); !strings.HasSuffix(svg, "</style></svg>") {
		t.Errorf("the diagram is %s", svg)
	}
}
