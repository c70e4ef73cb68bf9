package undo_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

func saveLargeFiles(mark string) write {
	return func(ctx context.Context, c *fluig.Client) error {
		return only(form.New(c).Save(ctx, 21, form.Edit{Files: []form.File{
			{Name: "app.js", Content: []byte(strings.Repeat("same();\n", 4000) + mark + "\n")},
			{Name: "vendor.js", Content: []byte(strings.Repeat("x", 1<<20) + mark)},
			{Name: "font.bin", Content: []byte(strings.Repeat("\xff", 20_000) + mark)},
		}}, form.SaveOptions{}))
	}
}

func TestLargeFilesOfAFormAreOnTheShelf(t *testing.T) {
	w := start(t)
	see := func(ctx context.Context, c *fluig.Client) (any, error) {
		f, err := form.New(c).Read(ctx, 21)
		return f.Files, err
	}
	w.behind(saveLargeFiles("old"))
	before := w.see(see)
	id := w.call(saveLargeFiles("new"))
	if size := len(w.read(id)); size > 60_000 || !strings.HasSuffix(w.stored(id, "vendor.js"), "xold") {
		t.Fatalf("the entry has %d bytes, or lacks the file", size)
	}
	report, _, err := w.try(id, undo.Options{DryRun: true})
	if text := report.Prose(""); err != nil || !strings.Contains(text, "-new\n+old") || !strings.Contains(text, "binary file files/vendor.js differs") {
		t.Fatal(text, err)
	}
	w.undo(id)
	w.wantView(see, before)

	id = w.killed(saveLargeFiles("ours"))
	w.behind(func(ctx context.Context, c *fluig.Client) error {
		theirs := form.File{Name: "vendor.js", Content: bytes.Repeat([]byte("y"), 1<<20+4)}
		return only(form.New(c).Save(ctx, 21, form.Edit{Files: []form.File{theirs}}, form.SaveOptions{KeepVersion: true}))
	})
	w.wantRefusal(id, fluig.ErrConflict)
}

func TestDamagedShelfIsNeverSent(t *testing.T) {
	w := start(t)
	old := bytes.Repeat([]byte("old\xff"), 10_000)
	number := w.Server.AddFile(27, "large.bin", old)
	id := w.call(func(ctx context.Context, c *fluig.Client) error {
		doc, err := ged.New(c).Describe(ctx, number)
		if err != nil {
			return err
		}
		return only(ged.New(c).Replace(ctx, doc, []byte("new")))
	})
	files, _ := filepath.Glob(strings.TrimSuffix(w.path(id), "jsonl") + "files/*")
	if len(files) != 1 {
		t.Fatal(files)
	}
	testkit.NoError(t, os.WriteFile(files[0], old[1:], 0o600))
	sent := len(w.Server.Writes())
	if w.undo(id, undo.Failed); len(w.Server.Writes()) > sent {
		t.Fatal("a damaged backup was sent")
	}
	testkit.NoError(t, os.WriteFile(files[0], old, 0o600))
	w.undo(id)
	var got bytes.Buffer
	if _, err := ged.New(w.Client).Download(t.Context(), number, &got, ged.TransferOptions{}); err != nil || !bytes.Equal(got.Bytes(), old) {
		t.Fatalf("%d bytes came back, %v", got.Len(), err)
	}
}

func TestManyEntriesArePrunedOnceADay(t *testing.T) {
	w := start(t)
	dir := filepath.Dir(w.path(w.call(saveDataset("ds_produtos", "first"))))
	remainsAfterAWrite := func(mark string) bool {
		for i := range 250 {
			testkit.NoError(t, os.WriteFile(w.path(fmt.Sprintf("20200101-000000-%03daaaaa", i)), nil, 0o600))
		}
		shelf := filepath.Join(dir, "20200101-000000-000aaaaa.files")
		testkit.NoError(t, os.MkdirAll(shelf, 0o700))
		w.call(saveDataset("ds_produtos", mark))
		_, err := os.Stat(shelf)
		return err == nil
	}
	if remainsAfterAWrite("a") || !remainsAfterAWrite("b") {
		t.Fatal("the first write must prune, and the second must not")
	}
	testkit.NoError(t, os.Chtimes(filepath.Join(dir, "pruned"), time.Time{}, time.Now().Add(-25*time.Hour)))
	if remainsAfterAWrite("c") {
		t.Fatal("a day later it must prune again")
	}
}
