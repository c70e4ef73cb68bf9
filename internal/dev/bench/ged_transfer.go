package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("ged-transfer", gedTransfer) }

const (
	transferSize  = 1 << 30
	documentsPath = "/content-management/api/v2/documents"
)

// gedTransfer moves a file of 1 GiB each way, against curl doing the same.
func gedTransfer(h *harness) error {
	var received atomic.Int64
	server := httptest.NewServer(transferServer(&received))
	defer server.Close()
	file := filepath.Join(h.dir, "large.bin")
	defer func() { _ = os.Remove(file) }()

	curl := func(args ...string) *exec.Cmd {
		return exec.Command("curl", append([]string{"--disable", "-sSf", "--noproxy", "*"}, args...)...)
	}
	download := func(cmd *exec.Cmd) (usage, error) {
		_ = os.Remove(file)
		u, err := measure(cmd)
		if info, statErr := os.Stat(file); err == nil && (statErr != nil || info.Size() != transferSize) {
			err = fmt.Errorf("%s did not save the whole file", cmd)
		}
		return u, err
	}
	upload := func(cmd *exec.Cmd) (usage, error) {
		u, err := measure(cmd)
		if got := received.Swap(0); err == nil && got != transferSize {
			err = fmt.Errorf("%s sent %d bytes", cmd, got)
		}
		return u, err
	}
	for _, way := range []struct {
		name       string
		run        func(*exec.Cmd) (usage, error)
		curl, ours *exec.Cmd
	}{
		{"download", download, curl("-o", file, server.URL+documentsPath+"/31/stream"),
			h.fluig(server.URL, "ged", "download", "31", "--out", file, "--env", "teste")},
		{"upload", upload, curl("-F", "file=@"+file, server.URL+documentsPath+"/upload/large.bin/27/publish"),
			h.fluig(server.URL, "ged", "upload", file, "27", "--env", "teste", "--yes")},
	} {
		baseline, err := way.run(way.curl)
		if err != nil {
			return err
		}
		ours, err := way.run(way.ours)
		if err != nil {
			return err
		}
		h.report(figure{name: "1 GiB " + way.name, measured: versus(ours.wall, baseline.wall), baseline: "curl " + brief(baseline.wall)})
		h.reportMemory("  peak memory", ours.peak, "curl "+baseline.peak.String(), 64*mib)
	}
	return nil
}

// transferServer streams the content that the stand-in would hold in memory. Every upload becomes its document 31.
func transferServer(received *atomic.Int64) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", fluigtest.New())
	mux.HandleFunc(documentsPath+"/maxUploadSize", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"maxUploadSize":%d}`, transferSize)
	})
	mux.HandleFunc(documentsPath+"/31/stream", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(transferSize))
		block := bytes.Repeat([]byte("\x00\xff\x89bench"), 1<<17)
		for range transferSize / len(block) {
			_, _ = w.Write(block)
		}
	})
	mux.HandleFunc(documentsPath+"/upload/", func(w http.ResponseWriter, r *http.Request) {
		if parts, err := r.MultipartReader(); err == nil {
			if part, err := parts.NextPart(); err == nil {
				size, _ := io.Copy(io.Discard, part)
				received.Store(size)
			}
		}
		fmt.Fprint(w, `{"documentId":31}`)
	})
	return mux
}
