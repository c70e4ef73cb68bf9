package bpm_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func listedRequests(t *testing.T, service *bpm.Service, opts bpm.RequestListOptions) (ids []int) {
	t.Helper()
	for r, err := range service.Requests(t.Context(), opts) {
		testkit.NoError(t, err)
		ids = append(ids, r.ID)
	}
	return ids
}

func TestRequestAndTaskFilters(t *testing.T) {
	onBothShapes(t, func(t *testing.T, d desk) {
		days, _, err := period.Query{From: "2026-03-05", To: "2026-03-06"}.Resolve(testkit.Now())
		testkit.NoError(t, err)
		for want, filter := range map[string]bpm.Filter{
			"[110 108 107]": {Assignee: bpm.Me},
			"[109 102]":     {Assignee: "Pool:Group:Compras", ProcessIDs: []string{"compras", "Pedido de férias"}},
			"[109]":         {Requester: bpm.Me},
			"[110]":         {ProcessIDs: []string{"Pedido de férias"}},
			"[102]":         {ProcessIDs: []string{"compras"}, Versions: []int{1}},
			"[106]":         {ProcessIDs: []string{"compras"}, FieldValues: map[string]string{"centro_custo": "9.99"}},
			"[105]":         {State: 7, Manager: bpm.Me},
			"[104]":         {AssigneeName: "andré"},
			"[110 107]":     {RequesterName: "Cecília", SLA: []bpm.SLA{"on_time"}},
			"[105 104]":     {Started: days}, // the server is asked for more, and would add 106
			"[]":            {Requester: "00107"},
		} {
			if got := listedRequests(t, d.Service, bpm.RequestListOptions{Filter: filter, Status: []bpm.RequestStatus{bpm.RequestOpen}}); fmt.Sprint(got) != want {
				t.Errorf("requests of %+v: got %v, want %s", filter, got, want)
			}
			var got []int
			for task, err := range d.Tasks(t.Context(), bpm.TaskListOptions{Filter: filter, Status: []bpm.TaskStatus{bpm.TaskOpen}}) {
				testkit.NoError(t, err)
				got = append(got, task.RequestID)
			}
			if fmt.Sprint(slices.Compact(got)) != want {
				t.Errorf("tasks of %+v: got %v, want %s", filter, got, want)
			}
		}
	})
}

func TestMistakenFiltersAreErrors(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	for _, c := range []struct {
		filter bpm.Filter
		code   fluig.Code
		text   string
	}{
		{bpm.Filter{Assignee: "215"}, fluig.ErrNotFound, "no user has the code or login"},
		{bpm.Filter{ProcessIDs: []string{"compra"}}, fluig.ErrNotFound, "compra"},
		{bpm.Filter{ProcessIDs: []string{""}}, fluig.ErrInvalid, "empty"},
		{bpm.Filter{FieldValues: map[string]string{"a": "b"}}, fluig.ErrInvalid, "needs a process"},
		{bpm.Filter{SLA: []bpm.SLA{"LATE"}}, fluig.ErrInvalid, "LATE"},
	} {
		_, err := fluig.Collect(d.Requests(t.Context(), bpm.RequestListOptions{Filter: c.filter}))
		testkit.WantError(t, err, c.code, c.text)
		_, err = d.CountTasks(t.Context(), bpm.TaskListOptions{Filter: c.filter})
		testkit.WantError(t, err, c.code, c.text)
	}
	_, err := fluig.Collect(d.Tasks(t.Context(), bpm.TaskListOptions{Filter: bpm.Filter{ProcessIDs: []string{"a,b", "c"}}}))
	testkit.WantError(t, err, fluig.ErrInvalid, "comma")
	_, err = fluig.Collect(d.Tasks(t.Context(), bpm.TaskListOptions{Offset: -1}))
	testkit.WantError(t, err, fluig.ErrInvalid, "negative")
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/tasks"})
	_, err = fluig.Collect(d.Tasks(t.Context(), bpm.TaskListOptions{}))
	testkit.WantError(t, err, fluig.ErrServer, "listing tasks")
}

func TestRequestsPageWithoutGapsOrRepeats(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	testkit.NoError(t, d.Server.AddRequests(1100))
	wantRun := func(ids []int, first, last int) {
		t.Helper()
		sorted := slices.Compact(slices.Sorted(slices.Values(ids)))
		if ids[0] != first || ids[len(ids)-1] != last || len(sorted) != len(ids) || len(ids) != max(first-last, last-first)+1 {
			t.Errorf("got %d requests from %d to %d, want those from %d to %d", len(ids), ids[0], ids[len(ids)-1], first, last)
		}
	}
	wantRun(listedRequests(t, d.Service, bpm.RequestListOptions{OldestFirst: true, After: 105}), 106, 1210)
	wantRun(listedRequests(t, d.Service, bpm.RequestListOptions{Offset: 995, Limit: 10}), 215, 206)

	ignoresBound := d.swapped(swap{route: "/requests", before: func(r *http.Request) {
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "finalProcessInstanceId", "ignored", 1)
	}})
	wantRun(listedRequests(t, ignoresBound, bpm.RequestListOptions{}), 1210, 101)

	growing := d.swapped(swap{route: "/requests", before: func(*http.Request) { testkit.NoError(t, d.Server.AddRequests(3)) }})
	wantRun(listedRequests(t, growing, bpm.RequestListOptions{}), 1213, 101)

	stuck := d.swapped(swap{route: "/requests", body: `{"items":[{"processInstanceId":9,"status":"FINALIZED"}],"hasNext":true}`})
	_, err := fluig.Collect(stuck.Requests(t.Context(), bpm.RequestListOptions{}))
	testkit.WantError(t, err, fluig.ErrBadAnswer, "repeats")
}

func TestListShowsAStepWithoutATask(t *testing.T) {
	t.Parallel()
	service := openDesk(t).swapped(swap{route: "/v2/tasks", body: `{"items":[]}`})
	list, err := fluig.Collect(service.Requests(t.Context(), bpm.RequestListOptions{Filter: bpm.Filter{RequestIDs: []int{reqFailedService}}}))
	testkit.NoError(t, err)
	wantSteps(t, list[0].Steps, "12:")
}

func TestCountTasksAvoidsTheCountRoute(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	late := swap{route: "/tasks", edit: func(answer string) string {
		return strings.Replace(strings.Replace(answer, "ON_TIME", "EXPIRED", 2), "ON_TIME", "WARNING", 1)
	}}
	for limit, want := range map[int]bpm.TaskCount{
		0: {OnTime: 6, Warning: 1, Expired: 2, Total: 9},
		9: {OnTime: 6, Warning: 1, Expired: 2, Total: 9},
		4: {OnTime: 1, Warning: 1, Expired: 2, Total: 4, Capped: true},
	} {
		if got, err := d.swapped(late).CountTasks(t.Context(), bpm.TaskListOptions{Limit: limit}); got != want || err != nil {
			t.Errorf("limit %d: got %+v, %v", limit, got, err)
		}
	}
	if sent := fmt.Sprint(d.Server.Requests()); strings.Contains(sent, "/count") {
		t.Errorf("sent %s", sent)
	}
}

func TestHistoriesAgreeWithHistory(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	service := bpm.New(k.Client)
	histories, err := service.Histories(t.Context(), []int{101, 107, 999})
	testkit.NoError(t, err)
	if calls := strings.Count(k.Transcript(), "\n"); len(histories) != 2 || calls != 1 {
		t.Fatalf("%d calls gave %d histories", calls, len(histories))
	}
	for id, got := range histories {
		want, err := service.History(t.Context(), id)
		testkit.NoError(t, err)
		for i := range want {
			want[i].Comment = ""
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("request %d:\n got %v\nwant %v", id, got, want)
		}
	}
}
