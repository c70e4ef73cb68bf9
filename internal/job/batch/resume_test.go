package batch_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func TestAFinishedBatchDoesNothing(t *testing.T) {
	w := newWorld(t, "valor\n1\n1\n")
	if r := w.run(start, 0, 2, "done done"); r.Items[0].ID == r.Items[1].ID {
		t.Fatal("identical rows are one request")
	}
	w.run(start, 0, 0, "done done", "to start anew, add --batch")
	w.run(start+" --field centro_custo=2", 2, 0, "", "with other arguments")
	w.run(start+" --batch Abril", 0, 2, "done done")
	w.run(start+" --batch abril", 0, 0, "done done")
}

func TestAnEditedFile(t *testing.T) {
	w := newWorld(t, "valor;centro_custo\n120,00;007\n-1;a\n5;b\n")
	w.run(start, 6, 3, "done failed done", "não pode ser negativo")
	w.run(start, 6, 0, "done failed done")
	w.run(start+" --retry-failed", 6, 1, "done failed done")

	w.WriteFile("in.csv", "\uFEFFCentro Custo,Valor,aprovado\r\nb,5,\r\nb,5,\r\na,1,\r\n7,120,\r\n")
	w.run(start, 0, 2, "done done done done", "as Excel does")

	w.WriteFile("in.csv", "valor;centro_custo\n5;B\n")
	w.run(start, 2, 0, "", "may be the same ones edited")
	w.run(start+" --accept-edits", 0, 1, "done")
}

func TestARenamedFile(t *testing.T) {
	w := newWorld(t, "valor\n1\n")
	first := w.run(start, 0, 1, "done")
	w.WriteFile("copy.csv", "valor\n1\n2\n")
	w.run("request start compras --input copy.csv", 2, 0, "", "sent from in.csv", "--batch "+first.Batch)
	w.run("request start compras --input copy.csv --batch "+first.Batch, 0, 1, "done done")
}

func TestFailedRowsRunAgainIntact(t *testing.T) {
	for _, name := range []string{"failed.csv", "failed.xlsx", "failed.jsonl"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, `{"valor":"1"}`+"\n"+`{"valor":"007","justificativa":"=1+1","fornecedor":"'@a; \"b\"","centro_custo":"1.01"}`)
			w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/start", Skip: 1})
			w.run(start+" --concurrency 1 --failed "+name, 6, 2, "done failed")
			r := w.run("request start compras --input "+name, 0, 1, "done")
			w.wantFields(r.Items[0].ID, map[string]string{"valor": "007", "justificativa": "=1+1", "fornecedor": `'@a; "b"`, "centro_custo": "1.01"})

			w.run(start+" --retry-failed", 2, 0, "", "sent from "+name)
			w.WriteFile(name, "being fixed")
			if w.run(start+" --failed "+name, 6, 0, "done failed"); w.ReadFile(name) != "being fixed" {
				t.Error("a run that sent nothing replaced the file")
			}
		})
	}
}

var kinds = map[string]struct{ command, input string }{
	"start":  {start, "valor\n1\n"},
	"move":   {"request move --input in.csv", "request;aprovado\n108;sim\n"},
	"cancel": {"request cancel --input in.csv", "request;reason\n109;x\n"},
	"create": {"card create 22 --input in.csv", "nome\nAço\n"},
	"update": {"card update 22 --input in.csv", "card;nome\n23;Aço\n"},
}

func TestAfterACrashAnItemIsLookedUp(t *testing.T) {
	for name, kind := range kinds {
		t.Run(name+" was done", func(t *testing.T) {
			w := newWorld(t, kind.input)
			first := w.run(kind.command, 0, 1, "done")
			w.editJournal(first, func(text string) string { return dropResults(text) + `{"item":{"n":1,"ro` })
			if again := w.run(kind.command, 0, 0, "done", "found on the server"); again.Items[0].ID != first.Items[0].ID {
				t.Errorf("found %d, want %d", again.Items[0].ID, first.Items[0].ID)
			}
			w.run(kind.command, 0, 0, "done")
		})
		t.Run(name+" was not", func(t *testing.T) {
			w := newWorld(t, kind.input)
			w.Server.Inject(fluigtest.Fault{Kind: fluigtest.Unavailable, Match: func(r fluigtest.Request) bool { return r.Write }})
			first := w.run(kind.command, 6, 1, "unknown")
			w.run(kind.command+" --retry-failed", 6, 0, "unknown", "may still be working on it")
			w.editJournal(first, longAgo)
			w.run(kind.command, 0, 1, "done")
		})
	}
}

func TestWhatLookingCannotSettleIsLeftToTheUser(t *testing.T) {
	w := newWorld(t, "valor\n1\n2\n")
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.Unavailable, Route: "/start", Times: 2})
	first := w.run(start, 6, 2, "unknown unknown")
	w.editJournal(first, func(text string) string { return longAgo(dropResults(text)) })
	w.Want(0, "request", "start", "compras", "--field", "valor=1,00", "--env", "teste") // as if a script had rewritten it
	w.run(start, 6, 0, "unknown unknown", "it may be 111")
	w.run(start+" --mark-done 2 --mark-unsent 3", 0, 1, "done done")
	w.run(start+" --mark-done 2 --mark-unsent 3", 0, 0, "done done")
}

func TestAnEarlierTwinIsNotTakenForALostItem(t *testing.T) {
	w := newWorld(t, "nome\nAço\nAço\n")
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Match: func(r fluigtest.Request) bool { return r.Write }, Skip: 1})
	w.run("card create 22 --input in.csv", 6, 2, "done unknown")
}

func TestLostAnswersAreSettledInTheSameRun(t *testing.T) {
	for _, command := range []string{start, "card create 21 --input in.csv"} {
		t.Run(command, func(t *testing.T) {
			w := newWorld(t, "valor\n1\n1\n2\n")
			w.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Match: func(r fluigtest.Request) bool { return r.Write }, Skip: 1, Times: 2})
			r := w.run(command+" --concurrency 1", 0, 3, "done done done")
			if r.Items[0].ID >= r.Items[1].ID || r.Items[1].ID >= r.Items[2].ID {
				t.Errorf("the ids are %v", r.Items)
			}
		})
	}
}

func TestACardWithoutAllItsRowsIsNotRepeated(t *testing.T) {
	w := newWorld(t, "valor;produto___1;produto___2\n1;a;b\n")
	w.Server.FailWrite(2)
	first := w.run("card create 21 --input in.csv", 6, 2, "partial")
	w.editJournal(first, dropResults)
	w.run("card create 21 --input in.csv --retry-failed", 6, 0, "partial", "only 0 of its 2 child rows")

	const again = "card create 21 --input in.csv --mark-unsent 2"
	w.Server.FailWrite(2)
	w.run(again, 6, 2, "partial")
	w.run(again, 6, 0, "partial", "sent again since it was marked")
	w.run("card create 21 --input in.csv", 6, 0, "partial")
	w.run(again, 0, 2, "done")
}

func TestADamagedJournalIsRefused(t *testing.T) {
	w := newWorld(t, "valor\n1\n")
	first := w.run(start, 0, 1, "done")
	w.editJournal(first, func(text string) string { return strings.Replace(text, `"item"`, `item`, 1) })
	w.run(start, 2, 0, "", "damaged at line 3")
	w.editJournal(first, func(string) string { return "{\"version\":2}\n" })
	w.run(start, 2, 0, "", "newer release")
	for _, emptied := range []string{"", "\x00\x00", "{\"version\":1}\n"} {
		w.editJournal(first, func(string) string { return emptied })
		w.run(start, 2, 0, "", "is empty or damaged")
	}
}

// onStart calls hook while the server holds the first start.
func (w world) onStart(hook func()) {
	var once sync.Once
	front := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/start") {
			once.Do(hook)
		}
		w.Server.ServeHTTP(rw, r)
	}))
	w.t.Cleanup(front.Close)
	w.Setenv("FLUIG_HOST", front.URL)
}

func TestAnInterruptLetsTheItemInFlightFinish(t *testing.T) {
	w := newWorld(t, "valor\n1\n2\n")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	words := strings.Fields(start + " --concurrency 1 --env teste --yes")
	w.onStart(func() {
		if second := w.Run(words...); !strings.Contains(second.Stderr, "running in another process") {
			t.Errorf("a second run gave %v", second)
		}
		interrupt()
	})
	got := w.RunWith(ctx, "", words...)
	_, afterNote, _ := strings.Cut(got.Stderr, "stopping once the items in flight are over")
	if got.Status != 6 || !strings.Contains(afterNote, "1 of 2 done, 1 pending") {
		t.Fatalf("got %v", got)
	}
	w.run(start, 0, 1, "done done")
}

func TestARefusedLoginStopsTheBatch(t *testing.T) {
	w := newWorld(t, "valor\n1\n2\n3\n")
	w.onStart(func() {
		w.Server.SetPassword("changed")
		w.Server.ExpireSessions()
	})
	if w.run(start+" --concurrency 1", 3, 1, "pending pending pending"); w.Server.RefusedLogins() != 1 {
		t.Errorf("%d logins were refused", w.Server.RefusedLogins())
	}
	w.Setenv("FLUIG_PASS", "changed")
	w.run(start, 0, 3, "done done done")
}

func TestAFailingServerStopsTheBatch(t *testing.T) {
	w := newWorld(t, "valor\n"+strings.Repeat("1\n", 12))
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.Unavailable, Route: "/start", Times: fluigtest.Always})
	w.run(start+" --rate 1000", 6, 10, strings.TrimSpace(strings.Repeat("unknown ", 10)+"pending pending"), "10 items in a row")
}

func TestOneFileUnderTwoNamesIsNotSentTwiceAtOnce(t *testing.T) {
	w := newWorld(t, "valor\n1\n2\n")
	if err := os.Symlink(".", filepath.Join(w.Dir, "link")); err != nil {
		t.Skip("this system makes no links: ", err)
	}
	w.WriteFile("later.csv", "valor\n2\n")
	w.WriteFile("other.csv", "valor\n3\n")
	w.onStart(func() {
		for _, file := range []string{"link/in.csv", "later.csv"} {
			if second := w.Run("request", "start", "compras", "--input", file, "--env", "teste", "--yes"); !strings.Contains(second.Stderr, "running in another process") {
				t.Errorf("%s gave %v", file, second)
			}
		}
	})
	w.run(start+" --concurrency 1", 0, 2, "done done")
	w.run("request start compras --input link/in.csv", 0, 0, "done done")
	w.run("request start compras --input other.csv", 0, 1, "done")
}

func TestUndoneRowsAreSentAgain(t *testing.T) {
	for _, name := range []string{"create", "update"} {
		t.Run(name, func(t *testing.T) {
			w, command := newWorld(t, kinds[name].input), kinds[name].command
			undo := func(id string) string {
				var undone report
				w.JSON(&undone, "undo", id, "--env", "teste", "--yes")
				return undone.UndoID
			}
			undo(w.run(command, 0, 1, "done").UndoID)
			second := w.run(command, 0, 1, "done", "an undo took back 1 row")
			w.run(command, 0, 0, "done")
			undo(undo(second.UndoID)) // which brings the row back
			w.run(command, 0, 0, "done")
		})
	}
}
