package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("large-content", largeContent) }

// largeContent replaces all the content of a form, and of a document, and undoes that.
func largeContent(h *harness) error {
	for _, shape := range []struct {
		name        string
		files, size int
		isText      bool
	}{{"20 MB form, one binary file", 1, 20e6, false}, {"20 MB form, 40 scripts", 40, 500e3, true}} {
		if err := h.replaceForm(shape.name, shape.files, shape.size, shape.isText); err != nil {
			return err
		}
	}
	return h.replaceDocument(30e6)
}

func madeUpContent(seed byte, size int, isText bool) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	for i := 0; i < size && isText; i++ {
		content[i] = "abcdefghijklmnopqrstuvwxyz(){}=;        +-.,0123456789ABCDEFGHI\n"[content[i]%64]
	}
	return content
}

func (h *harness) replaceForm(name string, files, size int, isText bool) error {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	dir := filepath.Join(h.dir, "form")
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	save := func(seed int) (args []string, err error) {
		args = []string{"form", "save", "21"}
		for i := 0; i < files && err == nil; i++ {
			path := filepath.Join(dir, fmt.Sprintf("part%d.js", i))
			args, err = append(args, "--file", path), os.WriteFile(path, madeUpContent(byte(seed+i), size, isText), 0o600)
		}
		return args, err
	}
	first, err := save(0)
	if err == nil {
		_, _, err = h.write(server.URL, first...)
	}
	if err != nil {
		return err
	}
	second, err := save(100)
	if err != nil {
		return err
	}
	return h.replaceAndUndo(name, server.URL, files*size, second, []string{"form", "file", "21", "part0.js"}, madeUpContent(0, size, isText))
}

func (h *harness) replaceDocument(size int) error {
	standIn := fluigtest.New()
	old, folder := madeUpContent(0, size, false), standIn.AddFolder(1, "Grandes")
	id := standIn.AddFile(folder, "large.bin", old)
	server := httptest.NewServer(standIn)
	defer server.Close()
	dir := filepath.Join(h.dir, "document")
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "large.bin"), madeUpContent(1, size, false), 0o600); err != nil {
		return err
	}
	push := []string{"ged", "push", dir, strconv.Itoa(folder), "--force"}
	return h.replaceAndUndo("30 MB document", server.URL, size, push, []string{"ged", "download", strconv.Itoa(id)}, old)
}

// replaceAndUndo also makes sure that read gives the old content again.
func (h *harness) replaceAndUndo(name, url string, size int, replace, read []string, old []byte) error {
	replaced, undoID, err := h.write(url, replace...)
	if err != nil {
		return err
	}
	undone, _, err := h.write(url, "undo", undoID)
	if err != nil {
		return err
	}
	back := filepath.Join(h.dir, "back.bin")
	defer func() { _ = os.Remove(back) }()
	if _, err := measure(h.fluig(url, append(read, "--out", back, "--env", "teste")...)); err != nil {
		return err
	}
	if got, _ := os.ReadFile(back); !bytes.Equal(got, old) {
		return fmt.Errorf("%s: the undo did not bring the content back", name)
	}
	for i, u := range []usage{replaced, undone} {
		f := figure{name: []string{name + ": replaced", "  undone"}[i], measured: u.peak.String(), baseline: "in " + brief(u.wall)}
		if u.peak > 0 {
			f.measured = fmt.Sprintf("%d MB, %.1fx", u.peak/1e6, float64(u.peak)/float64(size))
			f.target, f.met = "at most 6x", u.peak <= 6*memory(size)
		}
		h.report(f)
	}
	return nil
}

// write runs a confirmed write, and returns its undo entry.
func (h *harness) write(url string, args ...string) (_ usage, undoID string, _ error) {
	var out bytes.Buffer
	cmd := h.fluig(url, append(args, "--env", "teste", "--yes", "--format", "json")...)
	cmd.Stdout = &out
	u, err := measure(cmd)
	var result struct{ UndoID string }
	if err == nil && (json.Unmarshal(out.Bytes(), &result) != nil || result.UndoID == "") {
		err = fmt.Errorf("%s changed nothing: %.300s", cmd, &out)
	}
	return u, result.UndoID, err
}
