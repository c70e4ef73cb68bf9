package mirror_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/job/mirror"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

func TestPushSendsOnlyWhatChanged(t *testing.T) {
	w := newWorld(t)
	w.add("theirs", "t")
	w.write(tree{"a.txt": "a", "x/y/b.bin": "\xff", "x/vazio": ""})
	all := outcomes{"a.txt": mirror.Created, "x/": mirror.Created, "x/y/": mirror.Created, "x/y/b.bin": mirror.Created, "x/vazio": mirror.Created}
	w.DryRun = true
	w.wantIdle(w.push, all)
	w.DryRun = false
	w.push(all)
	w.wantIdle(w.push, outcomes{})

	w.write(tree{"x/y/b.bin": "new"})
	testkit.NoError(t, os.Remove(w.path("a.txt")))
	w.push(outcomes{"x/y/b.bin": mirror.Updated})
	w.wantIdle(w.push, outcomes{})
	w.wantServer(tree{"theirs": "t", "a.txt": "a", "x/y/b.bin": "new", "x/vazio": ""})
	w.pull(outcomes{"theirs": mirror.Created, "a.txt": mirror.Created})
}

func TestPushNeverLosesAnEditOnTheServer(t *testing.T) {
	w := newWorld(t)
	id := w.add("a.txt", "one")
	w.pull(outcomes{"a.txt": mirror.Created})
	w.editOnServer(id, "theirs")
	w.push(outcomes{"a.txt": mirror.Kept})

	w.write(tree{"a.txt": "my edit"})
	w.push(outcomes{"a.txt": mirror.Conflict})
	w.DryRun = true
	if report := w.push(outcomes{"a.txt": mirror.Conflict}); len(report.Warnings) != 1 {
		t.Errorf("the dry run warns %q", report.Warnings)
	}
	w.wantServer(tree{"a.txt": "theirs"})

	w.DryRun, w.Overwrite = false, true
	journal := undo.NewJournal(w.Kit.Client, "ged push")
	w.Mirror.Client = w.Kit.Client.OnChange(journal.Record)
	w.push(outcomes{"a.txt": mirror.Updated})
	stored, err := undo.Open(w.Config.StateDir).Files("", journal.Close(t.Context(), nil).ID)
	testkit.NoError(t, err)
	copies, _ := os.ReadDir(filepath.Join(w.StateDir, "mirror", "overwritten"))
	if len(stored) != 1 || string(stored[0].Content) != "theirs" || len(copies) > 0 {
		t.Fatalf("undo holds %q, and the mirror %v", stored, copies)
	}
	w.wantServer(tree{"a.txt": "my edit"})
}

func TestPushSeesAnEditMadeWhileItRuns(t *testing.T) {
	w := newWorld(t)
	id := w.add("a.txt", "one")
	w.pull(outcomes{"a.txt": mirror.Created})
	w.write(tree{"a.txt": "my edit"})
	w.Check = func(string, io.Reader) error { w.editOnServer(id, "theirs"); return nil }
	w.push(outcomes{"a.txt": mirror.Failed})
	w.wantServer(tree{"a.txt": "theirs"})
}

func TestPushEditsTheRightNamesake(t *testing.T) {
	w := newWorld(t)
	w.add("nota.pdf", "1")
	second := fmt.Sprintf("nota (%d).pdf", w.add("nota.pdf", "2"))
	w.add("NF 1/2026", "3")
	w.pull(outcomes{"nota.pdf": mirror.Created, second: mirror.Created, "NF 1_2026": mirror.Created})
	w.write(tree{second: "second", "NF 1_2026": "third"})
	w.push(outcomes{second: mirror.Updated, "NF 1_2026": mirror.Updated})
	w.wantServer(tree{"nota.pdf": "1", second: "second", "NF 1_2026": "third"})
}

func TestPushWithoutItsLedgerDuplicatesNothing(t *testing.T) {
	w := newWorld(t)
	w.add("RELATÓRIO.txt", "r")
	w.write(tree{"Relato\u0301rio.txt": "r", "sub/a": "a"})
	w.push(outcomes{"sub/": mirror.Created, "sub/a": mirror.Created})
	testkit.NoError(t, os.Remove(w.ledger()))
	w.push(outcomes{})
	w.wantIdle(w.push, outcomes{})
}

func TestPushSendsEachFileOnce(t *testing.T) {
	for _, kind := range []fluigtest.FaultKind{fluigtest.LostAnswer, fluigtest.LostRequest} {
		t.Run(string(kind), func(t *testing.T) {
			w := newWorld(t)
			w.write(tree{"a": "a", "sub/b": "b"})
			w.Server.Inject(fluigtest.Fault{Kind: kind, Match: func(r fluigtest.Request) bool { return r.Write }, Times: 2})
			if kind == fluigtest.LostRequest {
				w.push(outcomes{"a": mirror.Failed, "sub/": mirror.Failed})
			}
			w.push(outcomes{"a": mirror.Created, "sub/": mirror.Created, "sub/b": mirror.Created})
			w.wantServer(tree{"a": "a", "sub/b": "b"})
		})
	}
}

func TestPushKeepsBack(t *testing.T) {
	w := newWorld(t)
	w.write(tree{".env": "x", ".git/config": "x", "~$a.docx": "x", "refused": "x"})
	want := outcomes{".env": mirror.Skipped, ".git": mirror.Skipped, "~$a.docx": mirror.Skipped, "refused": mirror.Failed}
	if runtime.GOOS != "windows" {
		testkit.NoError(t, os.Symlink(".env", w.path("link")))
		want["link"] = mirror.Skipped
	}
	w.Check = func(string, io.Reader) error { return fluig.Errorf(fluig.ErrInvalid, "no") }
	w.wantIdle(w.push, want)

	w.Check, w.folder = nil, ged.RootID
	w.wantIdle(w.push, want)
}
