package admin_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func start(t *testing.T, opts ...fluigtest.Option) (*testkit.Kit, *admin.Service) {
	t.Helper()
	t.Parallel()
	k := testkit.Start(t, opts...)
	return k, admin.New(k.Client)
}

func errOf[T any](_ T, err error) error { return err }

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

// answering returns a service to which every route that holds part gives body, with a 200.
func answering(t *testing.T, k *testkit.Kit, part, body string) *admin.Service {
	t.Helper()
	client, err := fluig.New(k.Config, fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			if !strings.Contains(r.URL.Path, part) {
				return next.RoundTrip(r)
			}
			header := http.Header{"Content-Type": {"application/json"}}
			return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
		})
	}))
	testkit.NoError(t, err)
	return admin.New(client)
}

func wantNoWrites(t *testing.T, k *testkit.Kit) {
	t.Helper()
	if writes := k.Server.Writes(); len(writes) > 0 {
		t.Fatalf("sent %v", writes)
	}
}

type call func(context.Context, *admin.Service) (any, error)

var (
	noon = admin.NewJob{Description: "Ao meio-dia", Expression: "0 0 12 * * ?", Type: admin.JobDatasetSync, DatasetID: "ds_fornecedores"}
	bia  = admin.NewUser{Login: "bia.lima", Password: "first-password", Profile: admin.Profile{FirstName: "Bia", LastName: "Lima", Email: "bia@ipe.example"}}
	july = admin.ReplacementTerms{From: "2026-07-01", To: "2026-07-15"}
)

func reads() map[string]call {
	type ctx = context.Context
	return map[string]call{
		"jobs":       func(x ctx, s *admin.Service) (any, error) { return s.Jobs(x, admin.JobListOptions{}) },
		"events":     func(x ctx, s *admin.Service) (any, error) { return s.GlobalEvents(x) },
		"mechanisms": func(x ctx, s *admin.Service) (any, error) { return s.Mechanisms(x) },
		"replacements": func(x ctx, s *admin.Service) (any, error) {
			return fluig.Collect(s.Replacements(x, admin.ReplacementListOptions{Substitute: "ana.souza"}))
		},
		"replacement": func(x ctx, s *admin.Service) (any, error) { return s.Replacement(x, "marcia.goncalves", "ana.souza") },
		"monitors":    func(x ctx, s *admin.Service) (any, error) { return s.Monitors(x) },
		"status":      func(x ctx, s *admin.Service) (any, error) { return s.Status(x) },
		"users": func(x ctx, s *admin.Service) (any, error) {
			return fluig.Collect(s.Users(x, admin.UserListOptions{Pattern: "andre", Inactive: true}))
		},
		"user":    func(x ctx, s *admin.Service) (any, error) { return s.User(x, "ana.souza") },
		"groups":  func(x ctx, s *admin.Service) (any, error) { return fluig.Collect(s.Groups().List(x)) },
		"members": func(x ctx, s *admin.Service) (any, error) { return s.Groups().Members(x, "Diretoria") },
		"call": func(x ctx, s *admin.Service) (any, error) {
			return s.Call(x, admin.Call{Path: "/admin/api/v1/users?pattern=Márcia G"})
		},
	}
}

// writes are those that are proved by reading back.
func writes() map[string]call {
	type ctx = context.Context
	return map[string]call{
		"job_add":    func(x ctx, s *admin.Service) (any, error) { return s.CreateJob(x, noon) },
		"job_delete": func(x ctx, s *admin.Service) (any, error) { return s.DeleteJob(x, "job-1") },
		"event_create": func(x ctx, s *admin.Service) (any, error) {
			return s.SaveGlobalEvent(x, admin.GlobalEvent{ID: "afterLogin", Code: "// a → b & c=d"})
		},
		"event_update": func(x ctx, s *admin.Service) (any, error) {
			return s.SaveGlobalEvent(x, admin.GlobalEvent{ID: "afterCreateUser", Code: "// ação"})
		},
		"event_delete": func(x ctx, s *admin.Service) (any, error) { return s.DeleteGlobalEvent(x, "afterCreateUser") },
		"mechanism_create": func(x ctx, s *admin.Service) (any, error) {
			return s.SaveMechanism(x, admin.Mechanism{ID: "mec_novo", Code: "// new"})
		},
		"mechanism_update": func(x ctx, s *admin.Service) (any, error) {
			return s.SaveMechanism(x, admin.Mechanism{ID: "mec_gestor", Code: "// new"})
		},
		"mechanism_delete": func(x ctx, s *admin.Service) (any, error) { return s.DeleteMechanism(x, "mec_gestor") },
		"replacement_create": func(x ctx, s *admin.Service) (any, error) {
			return s.SetReplacement(x, "joao.araujo", "ana.souza", july)
		},
		"replacement_update": func(x ctx, s *admin.Service) (any, error) {
			return s.SetReplacement(x, "marcia.goncalves", "ana.souza", admin.ReplacementTerms{Documents: new(true)})
		},
		"replacement_delete": func(x ctx, s *admin.Service) (any, error) {
			return s.DeleteReplacement(x, "marcia.goncalves", "ana.souza")
		},
		"user_create": func(x ctx, s *admin.Service) (any, error) { return s.CreateUser(x, bia) },
		"user_update": func(x ctx, s *admin.Service) (any, error) {
			return s.UpdateUser(x, "ana.souza", admin.Profile{LastName: "Souza"})
		},
		"user_activate":   func(x ctx, s *admin.Service) (any, error) { return s.SetUserActive(x, "andre.simoes", true) },
		"user_deactivate": func(x ctx, s *admin.Service) (any, error) { return s.SetUserActive(x, "ana.souza", false) },
		"group_create":    func(x ctx, s *admin.Service) (any, error) { return s.Groups().Create(x, "P&D 1/2", "") },
		"role_describe":   func(x ctx, s *admin.Service) (any, error) { return s.Roles().SetDescription(x, "gestor", "Gestão") },
		"group_delete":    func(x ctx, s *admin.Service) (any, error) { return s.Groups().Delete(x, "Diretoria") },
		"member_add":      func(x ctx, s *admin.Service) (any, error) { return s.Groups().AddMember(x, "Juridico", "ANA.SOUZA") },
		"member_remove":   func(x ctx, s *admin.Service) (any, error) { return s.Roles().RemoveMember(x, "gestor", "joao.araujo") },
	}
}

func TestGolden(t *testing.T) {
	t.Parallel()
	run := map[string]call{"job_run": func(x context.Context, s *admin.Service) (any, error) { return s.RunJob(x, "job-1") }}
	for _, calls := range []map[string]call{reads(), writes(), run} {
		for name, call := range calls {
			t.Run(name, func(t *testing.T) {
				k, s := start(t)
				result, err := call(t.Context(), s)
				testkit.NoError(t, err)
				k.Golden(t, name, result)
			})
		}
	}
}

func TestAFailedReadIsNeverEmptyOrMissing(t *testing.T) {
	k, s := start(t)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always})
	for _, calls := range []map[string]call{reads(), writes()} {
		for name, call := range calls {
			if _, err := call(t.Context(), s); fluig.CodeOf(err) != fluig.ErrServer {
				t.Errorf("%s: %v (%s)", name, err, string(fluig.CodeOf(err)))
			}
		}
	}
	wantNoWrites(t, k)
}

func TestAWriteIsSentOnceAndReadBack(t *testing.T) {
	t.Parallel()
	for name, write := range writes() {
		t.Run(name, func(t *testing.T) {
			k, s := start(t)
			isWrite := func(r fluigtest.Request) bool { return r.Write }
			testkit.WantError(t, errOf(write(t.Context(), admin.New(k.Client.ReadOnly()))), fluig.ErrReadOnly)

			k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Match: isWrite})
			testkit.WantError(t, errOf(write(t.Context(), s)), fluig.ErrUnknownOutcome)

			k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Match: isWrite})
			testkit.NoError(t, errOf(write(t.Context(), s)))
			if sent := k.Server.Writes(); len(sent) != 2 {
				t.Fatalf("two calls sent %v", sent)
			}
		})
	}
}

func TestOnlyAnAdministratorGetsIn(t *testing.T) {
	k, _ := start(t)
	config := k.Config
	config.User = "ana.souza"
	s := admin.New(k.NewClient(config))
	for _, name := range []string{"jobs", "events", "mechanisms", "monitors", "status", "users", "user", "groups", "members"} {
		if _, err := reads()[name](t.Context(), s); fluig.CodeOf(err) != fluig.ErrForbidden {
			t.Errorf("%s: %v (%s)", name, err, string(fluig.CodeOf(err)))
		}
	}
	if n := k.Server.Logins(); n != 1 {
		t.Errorf("a 401 on a valid session led to %d logins", n)
	}
	testkit.NoError(t, errOf(s.SetReplacement(t.Context(), "ana.souza", "joao.araujo", july)))
	testkit.WantError(t, errOf(s.SetReplacement(t.Context(), "joao.araujo", "ana.souza", july)), fluig.ErrRefused, "sem permissão")
}

func refusePosts(body string) func(http.RoundTripper) http.RoundTripper {
	return func(next http.RoundTripper) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodPost || !strings.HasPrefix(r.URL.Path, "/admin") {
				return next.RoundTrip(r)
			}
			return &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
		})
	}
}
