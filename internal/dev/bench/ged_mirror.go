package main

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("ged-mirror", gedMirror) }

const (
	mirrorFiles   = 500
	mirrorFolders = 5
)

func mirrorFile(i int) (folder, name string, content []byte) {
	return fmt.Sprint("lote-", i%mirrorFolders), fmt.Sprintf("nota-%03d.xml", i), bytes.Repeat(fmt.Appendf(nil, "<nota %03d>", i), 2000)
}

// gedMirror pulls 500 files from a server 30 ms away, against doing so one at a time.
func gedMirror(h *harness) error {
	standIn := fluigtest.New(fluigtest.WithLatency(30 * time.Millisecond))
	top, folders := standIn.AddFolder(1, "Notas"), map[string]int{}
	for i := range mirrorFiles {
		folder, name, content := mirrorFile(i)
		if folders[folder] == 0 {
			folders[folder] = standIn.AddFolder(top, folder)
		}
		standIn.AddFile(folders[folder], name, content)
	}
	server := httptest.NewServer(standIn)
	defer server.Close()

	var runs [3]usage
	var downloads int
	for i, args := range [][]string{{"serial", "--concurrency", "1"}, {"mirror"}, {"mirror"}} {
		before := len(standIn.Requests())
		var err error
		if runs[i], err = measure(h.fluig(server.URL, append([]string{"ged", "pull", "--env", "teste", strconv.Itoa(top)}, args...)...)); err != nil {
			return err
		}
		if err := checkMirror(filepath.Join(h.dir, args[0])); err != nil {
			return err
		}
		downloads = 0
		for _, r := range standIn.Requests()[before:] {
			if strings.HasSuffix(r.Path, "/stream") {
				downloads++
			}
		}
	}
	serial, first, second := runs[0].wall, runs[1].wall, runs[2].wall
	h.report(figure{
		name: "pull of 500 files at 30 ms", measured: fmt.Sprintf("%s, %.1fx faster", brief(first), float64(serial)/float64(first)),
		baseline: "one at a time " + brief(serial), target: "at least 5x", met: 5*first <= serial,
	})
	h.report(figure{
		name: "  second run", measured: fmt.Sprintf("%s, %d files", brief(second), downloads),
		baseline: "first run " + brief(first), target: "no download", met: downloads == 0,
	})
	return nil
}

func checkMirror(dir string) error {
	for i := range mirrorFiles {
		folder, name, want := mirrorFile(i)
		if got, _ := os.ReadFile(filepath.Join(dir, folder, name)); !bytes.Equal(got, want) {
			return fmt.Errorf("%s is missing or wrong in %s", name, dir)
		}
	}
	return nil
}
