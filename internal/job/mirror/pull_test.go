package mirror_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/job/mirror"
)

func TestPullCopiesOnlyWhatChanged(t *testing.T) {
	w := newWorld(t)
	a := w.add("a.txt", "a")
	w.add("vazio", "")
	w.Server.AddFile(w.Server.AddFolder(w.folder, "sub"), "b.bin", []byte("\xff\x00"))
	w.pull(outcomes{"a.txt": mirror.Created, "vazio": mirror.Created, "sub/b.bin": mirror.Created})
	w.wantIdle(w.pull, outcomes{})

	w.editOnServer(a, "A")
	testkit.NoError(t, os.Remove(w.path("vazio")))
	w.write(tree{"mine.txt": "mine"})
	w.pull(outcomes{"a.txt": mirror.Updated, "vazio": mirror.Created})
	w.wantLocal(tree{"a.txt": "A", "vazio": "", "sub/b.bin": "\xff\x00", "mine.txt": "mine"})
	w.wantIdle(w.pull, outcomes{})
}

func TestPullKeepsNamesakesApartAndInside(t *testing.T) {
	w := newWorld(t)
	first := w.add("nota.pdf", "1")
	second := fmt.Sprintf("Nota (%d).pdf", w.add("Nota.pdf", "2"))
	w.add("../../fora", "3")
	w.Server.AddFile(w.Server.AddFolder(w.folder, ".git"), "CON", []byte("4"))
	w.pull(outcomes{"nota.pdf": mirror.Created, second: mirror.Created, ".._.._fora": mirror.Created, "_.git/_CON": mirror.Created})

	// The copy of a deleted document is its last, so nothing takes its name.
	w.deleteOnServer(first)
	third := fmt.Sprintf("nota (%d).pdf", w.add("nota.pdf", "5"))
	w.pull(outcomes{third: mirror.Created})
	w.wantLocal(tree{"nota.pdf": "1", second: "2", ".._.._fora": "3", "_.git/_CON": "4", third: "5"})
}

func TestPullNeverLosesALocalEdit(t *testing.T) {
	w := newWorld(t)
	id := w.add("a.txt", "one")
	w.pull(outcomes{"a.txt": mirror.Created})
	w.write(tree{"a.txt": "edited"})
	w.wantIdle(w.pull, outcomes{"a.txt": mirror.Kept})

	w.editOnServer(id, "two")
	w.pull(outcomes{"a.txt": mirror.Conflict})
	w.wantLocal(tree{"a.txt": "edited"})

	w.Overwrite = true
	w.wantBackup(w.pull(outcomes{"a.txt": mirror.Updated}).Items[0], "edited")
	w.wantLocal(tree{"a.txt": "two"})
}

func TestPullSeesAnEditThatKeptSizeAndTime(t *testing.T) {
	w := newWorld(t)
	id := w.add("a.txt", "one")
	w.pull(outcomes{"a.txt": mirror.Created})
	before, err := os.Stat(w.path("a.txt"))
	testkit.NoError(t, err)
	w.write(tree{"a.txt": "ONE"})
	testkit.NoError(t, os.Chtimes(w.path("a.txt"), before.ModTime(), before.ModTime()))
	w.editOnServer(id, "two")
	w.pull(outcomes{"a.txt": mirror.Conflict})
	w.wantLocal(tree{"a.txt": "ONE"})
}

func TestPullIntoFilesThatItDidNotWrite(t *testing.T) {
	w := newWorld(t)
	w.add("same", "s")
	w.add("other", "theirs")
	w.write(tree{"same": "s", "other": "mine"})
	w.pull(outcomes{"other": mirror.Conflict})
	w.wantLocal(tree{"same": "s", "other": "mine"})
}

func TestPullGoesOnPastFailuresAndResumes(t *testing.T) {
	w := newWorld(t)
	cut, lost := w.add("cut", "content that is cut"), w.add("lost", "x")
	w.add("fine", "f")
	sub := w.Server.AddFolder(w.folder, "sub")
	w.Server.AddFile(sub, "deep", []byte("d"))
	w.Server.LoseFile(lost)
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.CutBody, Route: fmt.Sprintf("/%d/stream", cut), Times: fluigtest.Always})
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: fmt.Sprintf("/folders/%d/", sub)})
	w.pull(outcomes{"cut": mirror.Failed, "lost": mirror.Failed, "sub/": mirror.Failed, "fine": mirror.Created})
	w.wantLocal(tree{"fine": "f"})

	w.Server.ClearFaults()
	w.pull(outcomes{"cut": mirror.Created, "lost": mirror.Failed, "sub/deep": mirror.Created})
}

func TestPullResumesAfterAnInterruptionAndATornLedger(t *testing.T) {
	w := newWorld(t)
	for i := range 6 {
		w.add(fmt.Sprint(i), "x")
	}
	ctx, cancel := context.WithCancel(t.Context())
	w.Concurrency, w.Progress = 1, func(done, _ int) {
		if done == 4 {
			cancel()
		}
	}
	_, err := w.Pull(ctx, w.folder)
	testkit.WantError(t, err, fluig.ErrPartial, "stopped early")
	ledger, err := os.ReadFile(w.ledger())
	testkit.NoError(t, err)
	testkit.NoError(t, os.WriteFile(w.ledger(), ledger[:len(ledger)-9], 0o600))

	w.transfers()
	if w.pull(outcomes{"4": mirror.Created, "5": mirror.Created}); w.transfers() != 3 {
		t.Error("want two files fetched, and one compared")
	}
	w.wantIdle(w.pull, outcomes{})

	testkit.NoError(t, os.WriteFile(w.ledger(), []byte(`{"format":2}`+"\n"), 0o600))
	_, err = w.Pull(t.Context(), w.folder)
	testkit.WantError(t, err, fluig.ErrConfig, "newer release")
}

func TestPullClearsWhatAKilledRunLeft(t *testing.T) {
	w := newWorld(t)
	w.Server.AddFolder(w.folder, "sub")
	w.write(tree{".fluig-IBLQOX2Q4I.tmp": "half", "sub/.fluig-TMKCDCZHUX.tmp": "half", "sub/mine.tmp": "mine"})
	w.pull(outcomes{})
	w.wantLocal(tree{"sub/mine.tmp": "mine"})
}

func TestPullGivesUpOnAServerThatIsOut(t *testing.T) {
	w := newWorld(t)
	for i := range 40 {
		w.add(fmt.Sprint(i), "x")
	}
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.BlockPage, Route: "/stream", Times: fluigtest.Always})
	_, err := w.Pull(t.Context(), w.folder)
	testkit.WantError(t, err, fluig.ErrPartial, "stopped early")
	if tried := w.transfers(); tried > 20 {
		t.Errorf("it tried %d files", tried)
	}
	w.wantLocal(tree{})
}

func TestPullNamesWhatIsNotAFile(t *testing.T) {
	w := newWorld(t)
	w.folder = 32
	w.pull(outcomes{"Boas-vindas": mirror.Skipped})
}

func TestBadEnds(t *testing.T) {
	w := newWorld(t)
	w.write(tree{"file": "x"})
	for _, c := range []struct {
		dir    string
		folder int
		want   fluig.Code
	}{{"../out", 27, sandbox.ErrOutside}, {"copy/file", 27, fluig.ErrInvalid}, {"copy", 9999, fluig.ErrNotFound}, {"copy", 31, fluig.ErrInvalid}} {
		w.Dir = c.dir
		for _, run := range []func(context.Context, int) (*mirror.Report, error){w.Pull, w.Push} {
			_, err := run(t.Context(), c.folder)
			testkit.WantError(t, err, c.want)
		}
	}
}

func TestPullAttachments(t *testing.T) {
	w := newWorld(t)
	service := bpm.New(w.Kit.Client)
	_, err := service.Move(t.Context(), 108, bpm.MoveOptions{SendOptions: bpm.SendOptions{Files: []bpm.File{{Name: "foto.png", Content: []byte("revised")}}}})
	testkit.NoError(t, err)
	pull := func(want outcomes) *mirror.Report {
		opts := bpm.RequestListOptions{Filter: bpm.Filter{ProcessIDs: []string{"compras"}}}
		report, err := w.PullAttachments(t.Context(), service.Requests(t.Context(), opts))
		return w.check(report, err, want)
	}
	pull(outcomes{"108/orçamento.txt": mirror.Created, "108/foto.png": mirror.Created, "108/foto (4).png": mirror.Created})
	if got, _ := os.ReadFile(w.path("108/foto (4).png")); string(got) != "revised" {
		t.Errorf("the second photo holds %q", got)
	}
	w.wantIdle(pull, outcomes{})
}
