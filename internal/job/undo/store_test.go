package undo_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func withoutWidget(next http.RoundTripper) http.RoundTripper {
	return transport(func(r *http.Request) (*http.Response, error) {
		if strings.HasPrefix(r.URL.Path, "/fluiggersWidget") {
			return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody, Request: r}, nil
		}
		return next.RoundTrip(r)
	})
}

func (w *world) read(id string) string {
	content, err := os.ReadFile(w.path(id))
	testkit.NoError(w.t, err)
	return string(content)
}

func (w *world) rewrite(id, content string) {
	testkit.NoError(w.t, os.WriteFile(w.path(id), []byte(content), 0o600))
}

func TestNoBackupNoWrite(t *testing.T) {
	w := start(t)
	j, client := w.journal()
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "getEventList", Skip: 1})
	testkit.WantError(t, saveEvent("afterCreateUser", "ours")(t.Context(), client), fluig.ErrServer, "could not be backed up")

	huge := w.Server.AddFile(27, "huge.bin", make([]byte, ged.MaxReplaceSize+1))
	err := only(ged.New(client).Replace(t.Context(), ged.Document{ID: huge, Kind: ged.KindFile, Version: 1000}, []byte("small")))
	testkit.WantError(t, err, fluig.ErrTooLarge, "could not be backed up")

	j.Close(t.Context(), err)
	testkit.NoError(t, os.Remove(filepath.Join(w.Config.StateDir, "undo"))) // it is empty again
	testkit.NoError(t, os.WriteFile(filepath.Join(w.Config.StateDir, "undo"), nil, 0o600))
	testkit.WantError(t, saveEvent("afterCreateUser", "ours")(t.Context(), client), fluig.ErrConfig, "could not be backed up")
	if writes := w.Server.Writes(); len(writes) > 0 {
		t.Fatalf("sent %v", writes)
	}
}

func TestAFileThatTheServerLostCanStillBeDeleted(t *testing.T) {
	w := start(t)
	w.Server.LoseFile(31)
	id := w.call(trips()["file delete"].write)
	if got := w.stored(id, "properties.json"); !strings.Contains(got, "storage volume") {
		t.Fatal(got)
	}
	w.undo(id)
}

func TestADeletedFileIsKeptByteForByte(t *testing.T) {
	w := start(t)
	const content = "\x89PNG\xff\x00\r\n"
	file := w.Server.AddFile(27, "../a:b.png", []byte(content))
	id := w.call(func(x ctx, c client) error { return only(ged.New(c).Delete(x, file, ged.DeleteOptions{})) })
	if got := w.stored(id, "/"+ged.SafeName("../a:b.png")); got != content {
		t.Fatalf("%q", got)
	}
	if info, _ := os.Stat(w.path(id)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatal(info.Mode())
	}
}

func TestAnEntryBelongsToItsServer(t *testing.T) {
	w := start(t)
	id := w.call(saveDataset("ds_produtos", "ours"))
	other := w.Config
	other.Host = fluigtest.Start(t).URL
	testkit.WantError(t, only(undo.Restore(t.Context(), w.NewClient(other), id, undo.Options{Force: true})), fluig.ErrInvalid, "belongs to "+w.Server.URL)
	if list, _ := w.store.List(other.Host, 10); len(list.Entries) > 0 {
		t.Fatal(list)
	}
	w.rewrite(id, strings.Replace(w.read(id), `"company":1`, `"company":2`, 1))
	w.wantRefusal(id, fluig.ErrInvalid, "company 2")
}

func TestAnEntryCutAnywhereStaysReadable(t *testing.T) {
	w := start(t)
	before := w.see(seeEvents)
	id := w.killed(saveEvent("afterCreateUser", "ours"), saveEvent("afterLogin", "ação"))
	whole := w.read(id)
	for cut := strings.LastIndex(whole, "\n"); cut < len(whole); cut++ {
		w.rewrite(id, whole[:cut])
		if entries := w.entries(); len(entries) != 1 || entries[0].Items != 1 {
			t.Fatalf("cut at %d: %v", cut, entries)
		}
	}
	w.rewrite(id, whole+"\n"+`{"n":2,"item":{"kind":"da`)
	w.undo(id)
	w.wantView(seeEvents, before)
}

func TestUnusableEntries(t *testing.T) {
	w := start(t)
	id := w.call(saveDataset("ds_produtos", "ours"))
	whole := w.read(id)
	for says, content := range map[string]string{
		"newer release": strings.Replace(whole, `"version":2`, `"version":3`, 1),
		"not a header":  "",
		"damaged":       strings.Replace(whole, `"item":`, `"item"?`, 1),
		"out of place":  whole + "\n" + `{"n":7,"after":"x"}`,
	} {
		w.rewrite(id, content)
		w.wantRefusal(id, fluig.ErrConfig, says)
		if list, err := w.store.List("", 10); err != nil || len(list.Warnings) != 1 {
			t.Fatal(list, err)
		}
	}
	w.wantRefusal("../sessions/abcdefghijkl", fluig.ErrInvalid, "not an undo id")
	w.wantRefusal("20260101-000000-000aaaaa", fluig.ErrNotFound)
}

func TestConcurrentWritesShareOneEntry(t *testing.T) {
	w := start(t, fluigtest.WithDatasetRemoval())
	j, client := w.journal()
	before := w.see(seeDataset("ds_produtos"))
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			for _, write := range []write{saveDataset(fmt.Sprint("ds_", i), "ours"), saveDataset("ds_produtos", "ours"), trips()["card create"].write} {
				if err := write(t.Context(), client); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	entry := j.Close(t.Context(), nil)
	if entry.Items != 25 || !strings.HasSuffix(entry.Changes, "and 22 more") {
		t.Fatal(entry)
	}
	w.undo(entry.ID)
	w.wantView(seeDataset("ds_produtos"), before)
	w.wantView(seeDataset("ds_11"), "missing")
}

func TestClosingBeginsANewEntry(t *testing.T) {
	w := start(t)
	j, client := w.journal()
	var ids []string
	for _, mark := range []string{"first", "second"} {
		w.do(client, saveDataset("ds_produtos", mark))
		ids = append(ids, j.Close(t.Context(), nil).ID)
	}
	list, _ := w.store.List(w.Server.URL, 1)
	if want := ids[1] + "  teste  test: update dataset ds_produtos\nthere are older ones; raise the limit\n"; list.Prose("") != want {
		t.Fatal(list.Prose(""))
	}
	if got := w.stored(ids[1], "script.js"); got != script("first") {
		t.Fatal(got)
	}
}

func TestRetention(t *testing.T) {
	w := start(t)
	content := w.read(w.call(saveDataset("ds_produtos", "ours")))
	add := func(days, count int) (oldest string) {
		for i := range count {
			oldest = time.Now().UTC().AddDate(0, 0, -days).Add(-time.Duration(i)*time.Second).Format("20060102-150405") + "-000aaaaa"
			w.rewrite(oldest, content)
		}
		return oldest
	}
	ancient := add(400, 1)
	w.call(saveDataset("ds_produtos", "again"))
	w.read(ancient) // among the newest 100
	recent, old := add(29, 120), add(31, 1)
	w.call(saveDataset("ds_produtos", "once more"))
	w.read(recent)
	w.wantRefusal(old, fluig.ErrNotFound)
	w.wantRefusal(ancient, fluig.ErrNotFound)
}
