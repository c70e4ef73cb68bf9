package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/files/output"
)

func init() { register("batch-limits", batchLimits) }

// batchLimits gives a batch one row of 60 MiB in each format, and times the refusal.
func batchLimits(h *harness) error {
	const size = 60 << 20
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	workbook, err := oneRowWorkbook(strings.Repeat("<c><v>1</v></c>", size/15))
	if err != nil {
		return err
	}
	for _, input := range []struct{ name, content, says string }{
		{"csv", strings.Repeat("a;", size/2), "longer than 2 MiB"},
		{"jsonl", "{" + strings.Repeat(`"a":1,`, size/6) + `"b":1}`, "longer than 2 MiB"},
		{"xlsx", workbook, "more than 2000 columns"},
	} {
		path := filepath.Join(h.dir, "input."+input.name)
		if err := os.WriteFile(path, []byte(input.content), 0o600); err != nil {
			return err
		}
		u, err := measure(h.fluig(server.URL, "card", "create", "22", "--input", path, "--env", "teste", "--yes"))
		if _ = os.Remove(path); err == nil || !strings.Contains(err.Error(), input.says) {
			return errors.Join(fmt.Errorf("%s was not refused as %s", path, input.says), err)
		}
		h.report(figure{name: "refusal of one row of 60 MiB, " + input.name, measured: brief(u.wall), baseline: "peak " + u.peak.String(), target: "under 1 s", met: u.wall < time.Second})
	}
	return nil
}

// oneRowWorkbook puts cells into the header row of a workbook.
func oneRowWorkbook(cells string) (string, error) {
	var small, large bytes.Buffer
	if err := output.Write(&small, map[string]int{"a": 1}, output.Options{Format: output.XLSX}); err != nil {
		return "", err
	}
	parts, err := zip.NewReader(bytes.NewReader(small.Bytes()), int64(small.Len()))
	if err != nil {
		return "", err
	}
	archive := zip.NewWriter(&large)
	for _, part := range parts.File {
		from, openErr := part.Open()
		to, err := archive.Create(part.Name)
		if err := errors.Join(openErr, err); err != nil {
			return "", err
		}
		text, _ := io.ReadAll(from) // both are in memory
		_, _ = io.WriteString(to, strings.Replace(string(text), "</row>", cells+"</row>", 1))
	}
	err = archive.Close()
	return large.String(), err
}
