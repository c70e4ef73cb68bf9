package admin_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestRefusalsSendNothing(t *testing.T) {
	k, s := start(t)
	x := t.Context()
	job := func(expression, dataset string) admin.NewJob {
		return admin.NewJob{Description: "d", Expression: expression, Type: admin.JobDatasetSync, DatasetID: dataset}
	}
	twin, nameless := bia, bia
	twin.Login, nameless.FirstName = "Ana.Souza", " "
	for code, refusals := range map[fluig.Code]map[string]error{
		fluig.ErrInvalid: {
			"Unix cron":          errOf(s.CreateJob(x, job("0 2 * * *", "ds_fornecedores"))),
			"dataset of a":       errOf(s.CreateJob(x, job(noon.Expression, ""))),
			"code of the global": errOf(s.SaveGlobalEvent(x, admin.GlobalEvent{ID: "afterCreateUser", Code: " \n"})),
			"ends with a space":  errOf(s.SaveMechanism(x, admin.Mechanism{ID: "mec_gestor ", Code: "//"})),
			"id of the global":   errOf(s.DeleteGlobalEvent(x, "")),
			"YYYY-MM-DD":         errOf(s.SetReplacement(x, "joao.araujo", "ana.souza", admin.ReplacementTerms{From: "01/07/2026", To: july.To})),
			"before it starts":   errOf(s.SetReplacement(x, "marcia.goncalves", "ana.souza", admin.ReplacementTerms{To: "2026-01-01"})),
			"own substitute":     errOf(s.SetReplacement(x, "ana.souza", "ANA.SOUZA", july)),
			"first name":         errOf(s.CreateUser(x, nameless)),
			"nothing to change":  errOf(s.UpdateUser(x, "ana.souza", admin.Profile{})),
			"description is":     errOf(s.Roles().SetDescription(x, "gestor", "")),
			"code of the group":  errOf(s.Groups().Delete(x, "")),
		},
		fluig.ErrNotFound: {
			"dataset ds_x":     errOf(s.CreateJob(x, job(noon.Expression, "ds_x"))),
			"job job-9":        errOf(s.DeleteJob(x, "job-9")),
			"job x":            errOf(s.RunJob(x, "x")),
			"global event x":   errOf(s.DeleteGlobalEvent(x, "x")),
			"mechanism x":      errOf(s.DeleteMechanism(x, "x")),
			"not a substitute": errOf(s.DeleteReplacement(x, "joao.araujo", "ana.souza")),
			"user 00042":       errOf(s.SetReplacement(x, "joao.araujo", "00042", july)),
			"group x":          errOf(s.Groups().AddMember(x, "x", "ana.souza")),
			"user x":           errOf(s.Groups().AddMember(x, "Compras", "x")),
			"role x":           errOf(s.Roles().Members(x, "x")),
		},
		fluig.ErrConflict: {
			"event afterCreateUser": errOf(s.SaveGlobalEvent(x, admin.GlobalEvent{ID: "aftercreateuser", Code: "//"})),
			"mechanism mec_gestor":  errOf(s.SaveMechanism(x, admin.Mechanism{ID: "MEC_Gestor", Code: "//"})),
			"user Ana.Souza":        errOf(s.CreateUser(x, twin)),
			"group Compras":         errOf(s.Groups().Create(x, "Compras", "")),
		},
		fluig.ErrRefused: {
			"synchronisation is off": errOf(s.CreateJob(x, job(noon.Expression, "ds_produtos"))),
			"deactivating your own":  errOf(s.SetUserActive(x, "DEMO", false)),
			"admin role from your":   errOf(s.Roles().RemoveMember(x, "admin", fluigtest.Login)),
			"belongs to Fluig":       errOf(s.Roles().Delete(x, "user")),
		},
	} {
		for says, err := range refusals {
			if fluig.CodeOf(err) != code || !strings.Contains(err.Error(), says) {
				t.Errorf("got %v, want %s with %q", err, string(code), says)
			}
		}
	}
	wantNoWrites(t, k)
}

func TestWhatIsAlreadySoSendsNothing(t *testing.T) {
	k, s := start(t)
	x := t.Context()
	event, _ := s.GlobalEvent(x, "afterCreateUser")
	mechanism, _ := s.Mechanism(x, "mec_gestor")
	for _, err := range []error{
		errOf(s.SaveGlobalEvent(x, event)),
		errOf(s.SaveMechanism(x, admin.Mechanism{ID: mechanism.ID, Code: mechanism.Code})),
		errOf(s.SetReplacement(x, "marcia.goncalves", "ana.souza", admin.ReplacementTerms{From: "2026-01-12"})),
		errOf(s.UpdateUser(x, "ana.souza", admin.Profile{FirstName: "Ana"})),
		errOf(s.SetUserActive(x, "andre.simoes", false)),
		errOf(s.Roles().SetDescription(x, "comprador", "Comprador")),
		errOf(s.Groups().AddMember(x, "Diretoria", "andre.simoes")),
		errOf(s.Groups().RemoveMember(x, "Juridico", "ana.souza")),
	} {
		testkit.NoError(t, err)
	}
	wantNoWrites(t, k)
}

var onLogin = admin.GlobalEvent{ID: "afterLogin", Code: "// ours"}

func TestADoubtfulEventListStopsTheSave(t *testing.T) {
	k, _ := start(t)
	for _, list := range []string{"null", "", "{}", `{"content":[]}`, `[{"eventDescription":"x"}]`, `[{"globalEventPK":{"eventId":"a"}}]`} {
		if _, err := answering(t, k, "getEventList", list).SaveGlobalEvent(t.Context(), onLogin); fluig.CodeOf(err) != fluig.ErrBadAnswer {
			t.Errorf("the list %q gave %v", list, err)
		}
	}
	wantNoWrites(t, k)
}

func TestAChangedEventListStopsTheSave(t *testing.T) {
	k, s := start(t)
	racing := admin.New(k.Client.OnChange(func(ctx context.Context, _ fluig.Change) error {
		return errOf(s.Call(ctx, admin.Call{Method: "DELETE", Path: "/ecm/api/rest/ecm/globalevent/deleteGlobalEvent?eventName=afterCreateUser"}))
	}))
	testkit.WantError(t, errOf(racing.SaveGlobalEvent(t.Context(), onLogin)), fluig.ErrConflict)
	if events, _ := s.GlobalEvents(t.Context()); len(events) != 1 {
		t.Fatal(events)
	}
}

func TestConcurrentEventSavesKeepEachOther(t *testing.T) {
	k, s := start(t, fluigtest.WithEmptyCompany())
	var group sync.WaitGroup
	for i := range 6 {
		other := admin.New(k.NewClient(k.Config))
		group.Go(func() {
			if _, err := other.SaveGlobalEvent(t.Context(), admin.GlobalEvent{ID: fmt.Sprint("event", i), Code: "//"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if events, _ := s.GlobalEvents(t.Context()); len(events) != 6 {
		t.Fatal(events)
	}
}

func TestAnAcceptedWriteThatDidNothingFails(t *testing.T) {
	k, s := start(t)
	testkit.WantError(t, errOf(answering(t, k, "saveEventList", `{"content":"OK"}`).SaveGlobalEvent(t.Context(), onLogin)), fluig.ErrNotDone)
	testkit.WantError(t, errOf(s.SaveGlobalEvent(t.Context(), admin.GlobalEvent{ID: "a", Code: "function ("})), fluig.ErrRefused, "compilar")
	testkit.WantError(t, errOf(answering(t, k, "runJob", `{"message":{"message":"Agendador parado"}}`).RunJob(t.Context(), "job-1")), fluig.ErrRefused, "parado")
}

func TestJobsAreReadPastOnePage(t *testing.T) {
	k, _ := start(t)
	var rows []string
	for i := range 100 {
		rows = append(rows, fmt.Sprintf(`{"jobId":%d}`, 9007199254740993+i))
	}
	s := answering(t, k, "getJobs", `{"invdata":[`+strings.Join(rows, ",")+`]}`) // every page is that one
	jobs, err := s.Jobs(t.Context(), admin.JobListOptions{})
	if err != nil || len(jobs) != 100 || jobs[0].ID() != "9007199254740993" {
		t.Fatal(len(jobs), err)
	}
	testkit.WantError(t, errOf(s.RunJob(t.Context(), jobs[0].ID())), fluig.ErrBadAnswer, "jobTypeInt")
	testkit.WantError(t, errOf(answering(t, k, "getJobs", `{}`).Jobs(t.Context(), admin.JobListOptions{})), fluig.ErrBadAnswer)

	s = admin.New(k.Client)
	for range 100 {
		testkit.NoError(t, errOf(s.Call(t.Context(), admin.Call{Method: "POST", Path: "/ecm/api/rest/ecm/jobscheduler/addJob/", Body: []byte(`{"jobType":"1"}`)})))
	}
	if jobs, err = s.Jobs(t.Context(), admin.JobListOptions{}); len(jobs) != 101 {
		t.Fatal(len(jobs), err)
	}
}

func TestAReplacementIsNeverWidened(t *testing.T) {
	k, _ := start(t)
	s := answering(t, k, "user-replacements", `{"items":[{"processIdList":["compras"]}],"hasNext":false}`)
	testkit.WantError(t, errOf(s.SetReplacement(t.Context(), "marcia.goncalves", "ana.souza", july)), fluig.ErrConflict, "only in compras")
	wantNoWrites(t, k)
}

func TestANewPasswordIsNeverQuoted(t *testing.T) {
	k, _ := start(t)
	client, err := fluig.New(k.Config, fluig.WithMiddleware(refusePosts(`{"code":"FDNWeakPassword","message":"Senha fraca: first-password"}`)))
	testkit.NoError(t, err)
	s := admin.New(client.OnChange(func(_ context.Context, change fluig.Change) error {
		if text := fmt.Sprintf("%#v", change); strings.Contains(text, bia.Password) {
			t.Error(text)
		}
		return nil
	}))
	testkit.WantError(t, errOf(s.CreateUser(t.Context(), bia)), fluig.ErrRefused, "Senha fraca: ***")
}
