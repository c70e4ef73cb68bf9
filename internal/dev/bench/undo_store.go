package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("undo-store", undoStore) }

// undoStore times a small write with 32,000 undo entries stored, taking turns with one that has 700.
func undoStore(h *harness) error {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	var writes []func() (usage, error)
	round := 0
	for _, entries := range []int{700, 32_000} {
		own := &harness{dir: filepath.Join(h.dir, fmt.Sprint("entries", entries)), binary: h.binary}
		defer own.close()
		dir := filepath.Join(own.dir, "state", "undo")
		err := os.MkdirAll(dir, 0o700)
		for i := 0; i < entries && err == nil; i++ { // all are too recent to be removed
			id := time.Now().UTC().Add(-time.Duration(i+1)*time.Minute).Format("20060102-150405") + "-000aaaaa"
			err = os.WriteFile(filepath.Join(dir, id+".jsonl"), nil, 0o600)
		}
		if err != nil {
			return err
		}
		writes = append(writes, func() (usage, error) {
			round++
			u, _, err := own.write(server.URL, "group", "update", "Compras", "--description", fmt.Sprint("Compras ", round))
			return u, err
		})
	}
	daily, err := writes[1]()
	if err != nil {
		return err
	}
	results, err := compare(31, writes...)
	if err != nil {
		return err
	}
	few, many := results[0].wall, results[1].wall
	h.report(figure{name: "a write with 32,000 undo entries", measured: versus(many, few), baseline: "with 700 " + brief(few), target: "at most 1.2x", met: 5*many <= 6*few})
	h.report(figure{name: "  the first of a day, with its login", measured: brief(daily.wall)})
	return nil
}
