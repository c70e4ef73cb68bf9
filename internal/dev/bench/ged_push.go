package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("ged-push", gedPush) }

// gedPush counts the bytes that a push of many sibling folders reads from the server.
func gedPush(h *harness) error {
	var first float64
	for _, folders := range []int{50, 200, 600} {
		read, err := h.pushFolders(folders)
		if err != nil {
			return err
		}
		each := float64(read) / float64(folders)
		f := figure{name: fmt.Sprintf("push of %d sibling folders, bytes read", folders), measured: fmt.Sprintf("%.2f MB, %.1f kB each", float64(read)/1e6, each/1e3)}
		if first == 0 {
			first = each
		} else {
			f.baseline, f.target, f.met = fmt.Sprintf("of 50: %.1f kB each", first/1e3), "at most 1.25x each", each <= 1.25*first
		}
		h.report(f)
	}
	return nil
}

type countingWriter struct {
	http.ResponseWriter
	total *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.total.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func (h *harness) pushFolders(folders int) (read int64, _ error) {
	standIn := fluigtest.New()
	parent := standIn.AddFolder(1, "Clientes")
	var total atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { standIn.ServeHTTP(countingWriter{w, &total}, r) }))
	defer server.Close()
	dir := filepath.Join(h.dir, fmt.Sprint("clients", folders))
	defer func() { _ = os.RemoveAll(dir) }()
	for i := range folders {
		if err := os.MkdirAll(filepath.Join(dir, fmt.Sprintf("cliente-%04d", i)), 0o700); err != nil {
			return 0, err
		}
	}
	if _, _, err := h.write(server.URL, "ged", "push", dir, strconv.Itoa(parent)); err != nil {
		return 0, err
	}
	if made := len(standIn.Writes()); made != folders {
		return 0, fmt.Errorf("the push made %d writes for %d folders", made, folders)
	}
	return total.Load(), nil
}
