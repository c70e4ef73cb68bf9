package bpm_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func diagnose(t *testing.T, service *bpm.Service, id int, want bpm.Cause) bpm.Diagnosis {
	t.Helper()
	d, err := service.Why(t.Context(), id, time.Date(2026, 3, 20, 15, 0, 0, 0, time.UTC))
	if testkit.NoError(t, err); d.Cause != want {
		t.Fatalf("request %d: got %s (%s), want %s; unread %q", id, d.Cause, d.Verdict, want, d.Unread)
	}
	return d
}

func TestWhyNamesTheCause(t *testing.T) {
	onBothShapes(t, func(t *testing.T, d desk) {
		service := bpm.New(d.Client.ReadOnly())
		for id, cause := range map[int]bpm.Cause{
			reqInactiveAssignee: bpm.CauseInactiveAssignee, reqEmptyPool: bpm.CauseEmptyPool, reqFailedService: bpm.CauseServiceError, reqInPool: bpm.CauseInPool,
		} {
			d.Golden(t, "why_"+string(cause), diagnose(t, service, id, cause))
		}
		diagnose(t, service, reqFinished, bpm.CauseFinished)
		diagnose(t, service, reqCanceled, bpm.CauseCanceled)
		if next := diagnose(t, service, reqVacation, bpm.CauseWithUser).NextStep; !strings.HasSuffix(next, "move 110 --to STATE") {
			t.Errorf("with two ways forward: %s", next)
		}
		if next := diagnose(t, service, reqParallel, bpm.CauseInPool).NextStep; !strings.HasSuffix(next, "move 107 --thread 2 --take") {
			t.Errorf("in parallel branches: %s", next)
		}
		if scripts := diagnose(t, service, reqOnVersion1, bpm.CauseInPool).Scripts; len(scripts) > 0 {
			t.Errorf("version 1 got the scripts %v of version 2", scripts)
		}
	})
}

func TestWhySaysWhatItMayNotRead(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	got := diagnose(t, d.as("cecilia.davila"), reqEmptyPool, bpm.CauseEmptyPool)
	if len(got.Unread) != 1 || !strings.Contains(got.Unread[0], "scripts of version 2") || len(got.Steps[0].Next) != 1 {
		t.Errorf("without the definition: %+v", got)
	}
	diagnose(t, d.byOAuth(), reqFailedService, bpm.CauseServiceError)

	// A directory that cannot be read is not an empty one.
	d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always, Match: func(r fluigtest.Request) bool {
		return strings.Contains(strings.ToLower(r.Path), "dataset") || r.Operation == "getHistories"
	}})
	for _, id := range []int{reqEmptyPool, reqInactiveAssignee} {
		if got := diagnose(t, d.Service, id, bpm.CauseOverdue); len(got.Unread) != 2 || got.Steps[0].People != nil {
			t.Errorf("without the directory: %+v", got)
		}
	}
	if got := diagnose(t, d.Service, reqFailedService, bpm.CauseStalled); !strings.Contains(fmt.Sprint(got.Unread), "service task errors") {
		t.Errorf("without comments: %+v", got)
	}
}

func TestWhyOnOtherShapesOfTrouble(t *testing.T) {
	t.Parallel()
	d := openDesk(t)
	pool := func(code string) *bpm.Service {
		return d.swapped(swap{route: "/tasks", edit: replacing("Pool:Group:Compras", code)})
	}
	if people := diagnose(t, pool("Pool:Group:Diretoria"), reqInPool, bpm.CauseInPool).Steps[0].People; people.Active != 1 || people.Inactive != 1 {
		t.Errorf("got %+v", people)
	}
	if people := diagnose(t, pool("Pool:Role:comprador"), reqInPool, bpm.CauseInPool).Steps[0].People; people.List[0].Login != "ana.souza" {
		t.Errorf("got %+v", people)
	}
	if got := diagnose(t, pool("hidden"), reqInPool, bpm.CauseWithUser); len(got.Unread) != 1 {
		t.Errorf("an assignee that the directory does not list: %+v", got)
	}
	asTimer := replacing("TASK_SERVICE", "INTERMEDIATE_EVENT_TIMER")
	diagnose(t, d.swapped(swap{route: "/106", edit: asTimer}, swap{route: "/tasks", edit: asTimer}), reqFailedService, bpm.CauseAutomatic)
	diagnose(t, d.swapped(swap{route: "/101", edit: replacing("FINALIZED", "OPEN")}), reqFinished, bpm.CauseNoStep)
}

func TestWhyFollowsAnErrorEventToWhoHandlesIt(t *testing.T) {
	t.Parallel()
	service := openDesk(t).swapped(
		swap{route: "/requests/7", body: `{"processInstanceId":7,"processId":"compras","processVersion":2,"status":"OPEN","activities":[
			{"movementSequence":1,"state":{"sequence":12,"stateName":"ERP","bpmnType":"TASK_SERVICE"}},
			{"movementSequence":2,"state":{"sequence":20,"bpmnType":"INTERMEDIATE_EVENT_ERROR"}},
			{"movementSequence":3,"active":true,"state":{"sequence":13,"bpmnType":"TASK_NORMAL"}}]}`},
		swap{route: "/tasks", body: `{"items":[{"movementSequence":3,"status":"NOT_COMPLETED","assignee":{"code":"00042"},"state":{"sequence":13}}]}`},
		soapSays("getHistories", `<Histories><item><movementSequence>1</movementSequence><tasks><taskObservation>Timeout</taskObservation></tasks></item></Histories>`))
	if got := diagnose(t, service, 7, bpm.CauseServiceError); !strings.HasSuffix(got.Verdict, "service task 12 (ERP) failed: Timeout") {
		t.Errorf("got %s", got.Verdict)
	}
}

func TestTrailMarksVisitedAndCurrentStates(t *testing.T) {
	onBothShapes(t, func(t *testing.T, d desk) {
		trail, err := d.Trail(t.Context(), reqParallel)
		testkit.NoError(t, err)
		d.Golden(t, "request_trail", trail)
		var picture struct {
			Style string `xml:"style"`
		}
		testkit.NoError(t, xml.Unmarshal(trail.SVG, &picture))
		rules := strings.Split(strings.TrimSpace(picture.Style), "\n")
		if len(rules) != 3 || !strings.Contains(rules[1], `"5"`) || !strings.Contains(rules[2], `"10"`) || strings.Contains(picture.Style, `"7"`) {
			t.Errorf("got %s", picture.Style)
		}

		trail, err = d.swapped(swap{route: "/diagram", edit: replacing(`sequence="9"`, "")}).Trail(t.Context(), reqParallel)
		if err != nil || fmt.Sprint(trail.Warnings) != "[state 9 is not in the diagram]" {
			t.Errorf("got %v, %v", trail.Warnings, err)
		}
		_, err = d.swapped(swap{route: "/diagram", body: "<svg></svg>"}).Trail(t.Context(), reqParallel)
		testkit.WantError(t, err, fluig.ErrBadAnswer, "no states to mark")
	})
}
