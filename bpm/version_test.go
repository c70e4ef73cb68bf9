package bpm_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestVersionLifeCycle(t *testing.T) {
	designOnBoth(t, func(t *testing.T, d *designer) {
		ctx := t.Context()
		d.addDraft(d.edited())
		d.wantVersions(3, 2) // the draft is active too
		d.pin("release")(d.Release(ctx, "compras", 0))
		if again, err := d.Release(ctx, "compras", 3); err != nil || again.Changed || again.InUse != 3 {
			t.Errorf("releasing again: %+v, %v", again, err)
		}
		d.wantVersions(3, 3)
		d.pin("withdraw")(d.Withdraw(ctx, "compras", 0))
		testkit.WantError(t, errorOf(d.Withdraw(ctx, "compras", 0)), fluig.ErrConflict, "is a draft") // a repeat must not take version 2
		d.wantVersions(3, 2)
		d.pin("delete_version")(d.DeleteVersion(ctx, "compras", 3, bpm.DeleteVersionOptions{}))
		d.wantVersions(2, 2)
		d.wantWrites(4)
	})
}

func TestVersionChangesRefusedBeforeSending(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	testkit.WantError(t, errorOf(d.Release(ctx, "compras", 1)), fluig.ErrConflict, "not the one in use")
	testkit.WantError(t, errorOf(d.Release(ctx, "compras", 7)), fluig.ErrNotFound, "the latest is 2")
	testkit.WantError(t, errorOf(d.Release(ctx, "nada", 0)), fluig.ErrNotFound, "does not exist")
	testkit.WantError(t, errorOf(d.Withdraw(ctx, vacationID, 1)), fluig.ErrRefused, "none to go back to")
	testkit.WantError(t, errorOf(d.DeleteVersion(ctx, "compras", 0, bpm.DeleteVersionOptions{})), fluig.ErrInvalid, "name the version")
	testkit.WantError(t, errorOf(d.DeleteVersion(ctx, "compras", 2, bpm.DeleteVersionOptions{})), fluig.ErrRefused, "is released")
	d.wantWrites(0)
}

func TestVersionProposals(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	d.addDraft(d.edited())
	testkit.NoError(t, errorOf(d.Import(ctx, d.definition(), bpm.PublishOptions{Release: true})))
	old := d.proposal(func(s *bpm.Service) error { return errorOf(s.Release(ctx, "compras", 3)) })
	wantWarned(t, old.Warnings, "older than version 4")
	if back := d.proposal(func(s *bpm.Service) error { return errorOf(s.Withdraw(ctx, "compras", 0)) }); back.Details["returnsTo"] != 2 {
		t.Errorf("the withdrawal is %+v", back)
	}
	unused := d.proposal(func(s *bpm.Service) error { return errorOf(s.Withdraw(ctx, "compras", 2)) })
	wantWarned(t, unused.Warnings, "not the version in use")
	deletion := d.proposal(func(s *bpm.Service) error {
		return errorOf(s.DeleteVersion(ctx, "compras", 3, bpm.DeleteVersionOptions{}))
	})
	if !strings.Contains(deletion.Before, "deve ser positivo") {
		t.Error("the deletion does not carry the draft's XML")
	}
}

func TestTheOnlyVersionTakesTheProcessWithIt(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	testkit.NoError(t, errorOf(d.CreateProcess(ctx, bpm.NewProcess{ID: "vazio", Description: "Vazio"})))
	testkit.WantError(t, errorOf(d.Release(ctx, "vazio", 1)), fluig.ErrRefused, "atividade inicial")
	testkit.WantError(t, errorOf(d.DeleteVersion(ctx, "vazio", 1, bpm.DeleteVersionOptions{})), fluig.ErrConflict, "whole process")
	testkit.NoError(t, errorOf(d.DeleteVersion(ctx, "vazio", 1, bpm.DeleteVersionOptions{WholeProcess: true})))
	testkit.WantError(t, errorOf(d.Versions(ctx, "vazio")), fluig.ErrNotFound)
}

func TestWithdrawWithNoEarlierRelease(t *testing.T) {
	t.Parallel()
	d, ctx := newDesigner(t), t.Context()
	testkit.NoError(t, errorOf(d.Import(ctx, d.renamed(), bpm.PublishOptions{Create: true})))
	testkit.NoError(t, errorOf(d.Import(ctx, d.renamed(), bpm.PublishOptions{Release: true})))
	_, err := d.Withdraw(ctx, "viagens", 2)
	testkit.WantError(t, err, fluig.ErrServer, "EJBTransactionRolledback")
	if failed, _ := errors.AsType[*fluig.Error](err); !strings.Contains(failed.Hint, "earlier one was once released") {
		t.Errorf("the hint is %q", failed.Hint)
	}
}

// definitionWrite is one write on a server where "compras" has the draft 3.
type definitionWrite struct {
	route string
	run   func(context.Context, *designer, *bpm.Service) error
}

func definitionWrites() map[string]definitionWrite {
	return map[string]definitionWrite{
		"create": {"POST /process-management/api/v2/processes", func(ctx context.Context, _ *designer, s *bpm.Service) error {
			return errorOf(s.CreateProcess(ctx, bpm.NewProcess{ID: "novo", Description: "Novo"}))
		}},
		"release": {"/release", func(ctx context.Context, _ *designer, s *bpm.Service) error {
			return errorOf(s.Release(ctx, "compras", 3))
		}},
		"withdraw": {"/withdraw", func(ctx context.Context, _ *designer, s *bpm.Service) error {
			return errorOf(s.Withdraw(ctx, "compras", 2))
		}},
		"delete": {"DELETE ", func(ctx context.Context, _ *designer, s *bpm.Service) error {
			return errorOf(s.DeleteVersion(ctx, "compras", 3, bpm.DeleteVersionOptions{}))
		}},
		"diagram": {"PUT ", func(ctx context.Context, _ *designer, s *bpm.Service) error {
			return errorOf(s.SetDiagram(ctx, "compras", 3, []byte(twoStateSVG)))
		}},
		"import": {"/import/xml", func(ctx context.Context, d *designer, s *bpm.Service) error {
			return errorOf(s.Import(ctx, d.definition(), bpm.PublishOptions{}))
		}},
		"set events": {"/import/xml", func(ctx context.Context, _ *designer, s *bpm.Service) error {
			return errorOf(s.SetEvents(ctx, "compras", taskScript(closedBooks), bpm.SetEventsOptions{}))
		}},
		"patch events": {"PUT ", func(ctx context.Context, _ *designer, s *bpm.Service) error {
			return errorOf(s.PatchEvents(ctx, "compras", 2, taskScript(closedBooks)))
		}},
	}
}

func eachDefinitionWrite(t *testing.T, test func(*testing.T, *designer, definitionWrite)) {
	t.Parallel()
	for name, write := range definitionWrites() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesigner(t)
			d.addDraft(d.edited())
			test(t, d, write)
		})
	}
}

func TestALostAnswerIsSettledByReading(t *testing.T) {
	eachDefinitionWrite(t, func(t *testing.T, d *designer, write definitionWrite) {
		before := d.Server.Snapshot()
		d.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Route: write.route})
		testkit.WantError(t, write.run(t.Context(), d, d.Service), fluig.ErrUnknownOutcome)
		if d.Server.Snapshot() != before {
			t.Fatal("the lost request changed the server")
		}
		d.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Route: write.route})
		testkit.NoError(t, write.run(t.Context(), d, d.Service))
		if d.wantWrites(3); d.Server.Snapshot() == before {
			t.Fatal("success was reported, but nothing changed")
		}
	})
}

func TestALostAnswerThatCannotBeSettledIsUnknown(t *testing.T) {
	eachDefinitionWrite(t, func(t *testing.T, d *designer, write definitionWrite) {
		sent := false
		d.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Match: func(r fluigtest.Request) bool {
			sent = sent || r.Write
			return r.Write
		}})
		d.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always, Match: func(fluigtest.Request) bool { return sent }})
		testkit.WantError(t, write.run(t.Context(), d, d.Service), fluig.ErrUnknownOutcome)
		d.wantWrites(2)
	})
}

func TestA200ThatChangedNothingIsAnError(t *testing.T) {
	eachDefinitionWrite(t, func(t *testing.T, d *designer, write definitionWrite) {
		testkit.WantError(t, write.run(t.Context(), d, d.forging(forgery{route: write.route, body: "{}"})), fluig.ErrNotDone)
	})
}

func TestOKFalseInsideA200IsARefusal(t *testing.T) {
	eachDefinitionWrite(t, func(t *testing.T, d *designer, write definitionWrite) {
		body := "{flowError=[sem fim, nem início], ok=false}"
		if strings.HasSuffix(t.Name(), "patch_events") {
			body = `{"hasError":true,"errors":["sem fim, nem início"]}`
		}
		testkit.WantError(t, write.run(t.Context(), d, d.forging(forgery{route: write.route, body: body})), fluig.ErrRefused, "sem fim, nem início")
	})
}

func TestOnlyAnAdministratorChangesDefinitions(t *testing.T) {
	eachDefinitionWrite(t, func(t *testing.T, d *designer, write definitionWrite) {
		config, before := d.Config, d.Server.Snapshot()
		config.User = "ana.souza"
		testkit.WantError(t, write.run(t.Context(), d, bpm.New(d.NewClient(config))), fluig.ErrForbidden)
		testkit.WantError(t, write.run(t.Context(), d, bpm.New(d.Client.ReadOnly())), fluig.ErrReadOnly)
		if d.Server.Snapshot() != before {
			t.Fatal("the server changed")
		}
	})
}
