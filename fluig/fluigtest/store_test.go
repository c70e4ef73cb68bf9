package fluigtest_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func open(t *testing.T, dir string, opts ...fluigtest.Option) *fluigtest.Server {
	t.Helper()
	s, err := fluigtest.Open(dir, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestServersOnOneFolderLoseNoWrite(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := asAdmin(t, open(t, dir))
	var group sync.WaitGroup
	var ids []string
	for i := range 6 {
		id, other := fmt.Sprint("ds_novo_", i), anonymous(t, open(t, dir)).with("Cookie", first.header.Get("Cookie"))
		ids = append(ids, id)
		group.Go(func() { other.want(createDataset, newDataset(id), http.StatusOK, "OK") })
	}
	group.Wait()
	first.want(listDatasets, "", http.StatusOK, ids...)

	if err := fluigtest.Reset(dir); err != nil {
		t.Fatal(err)
	}
	first.want(listDatasets, "", http.StatusUnauthorized)
	if got := asAdmin(t, open(t, dir)).want(listDatasets, "", http.StatusOK, "ds_produtos"); strings.Contains(got.body, "ds_novo") {
		t.Error("a reset kept a dataset")
	}
}

func TestStoredStateAnswersAsTheSeededOne(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	clock := fluigtest.WithClock(func() time.Time { return time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC) })
	open(t, dir, clock)
	seeded, loaded := asAdmin(t, fluigtest.New(clock)), asAdmin(t, open(t, dir, clock))
	for _, request := range []string{
		listDatasets + "&expand=datasetImpl", runDataset + "ds_compras", runDataset + "processTask",
		"GET /process-management/api/v2/requests?expand=formFields&expand=currentMovements", "GET /process-management/api/v2/tasks",
	} {
		want := seeded.want(request, "", http.StatusOK, "[{")
		loaded.want(request, "", http.StatusOK, want.body)
	}
}

func TestUnusableStateIsKeptAndExplained(t *testing.T) {
	t.Parallel()
	for says, spoil := range map[string]func(string) string{
		"has format 2": func(text string) string { return strings.Replace(text, `{"version":1,`, `{"version":2,`, 1) },
		"is damaged":   func(text string) string { return text[:len(text)/2] },
		"damaged":      func(string) string { return "" },
	} {
		dir := t.TempDir()
		open(t, dir)
		path := filepath.Join(dir, "state.jsonl")
		stored, _ := os.ReadFile(path)
		spoiled := spoil(string(stored))
		if err := os.WriteFile(path, []byte(spoiled), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := fluigtest.Open(dir)
		if now, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), "demo reset") || string(now) != spoiled {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
