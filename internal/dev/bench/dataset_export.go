package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() { register("dataset-export", datasetExport) }

const (
	exportRows  = 1_000_000
	exportBlock = 10_000 // distinct rows, which the server repeats
	searchPath  = "/dataset/api/v2/dataset-handle/search"
)

// datasetExport times a million rows to a file in each format, against curl saving the same answer.
func datasetExport(h *harness) error {
	server := httptest.NewServer(exportServer())
	defer server.Close()
	dir := filepath.Join(h.dir, "export")
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	file := func(name string) string { return filepath.Join(dir, name) }
	curl := func() (usage, error) {
		return measureInto(file("raw"), exec.Command("curl", "--disable", "-sSf", "--noproxy", "*", server.URL+searchPath))
	}
	export := func(name string, flags ...string) func() (usage, error) {
		return func() (usage, error) {
			return measureInto(file(name), h.fluig(server.URL, append([]string{"dataset", "run", "ds_orders", "--env", "teste"}, flags...)...))
		}
	}
	toCSV := export("csv", "--format", "csv")
	plain, err := compare(5, curl, toCSV, export("json", "--format", "json"))
	if err != nil {
		return err
	}
	sheets, err := compare(3, toCSV, export("xlsx", "--format", "xlsx"))
	if err != nil {
		return err
	}
	ids, idsErr := export("ids", "--jq-each", ".id")()
	picked, pickedErr := export("picked", "--jq-each", "{id, total}", "--format", "csv")()
	raw, err := os.Stat(file("raw"))
	if err := errors.Join(idsErr, pickedErr, err, checkExport(file("csv")), checkSheet(file("xlsx")),
		checkLines(file("json"), exportRows+2), checkLines(file("ids"), exportRows), checkLines(file("picked"), exportRows+1)); err != nil {
		return err
	}

	for i, format := range []string{fmt.Sprintf("1,000,000 rows (%d MB of JSON) to CSV", raw.Size()/1e6), "the same to JSON"} {
		curl, ours := plain[0], plain[i+1]
		h.report(figure{name: format, measured: versus(ours.wall, curl.wall), baseline: "curl " + brief(curl.wall), target: "at most 2x", met: ours.wall <= 2*curl.wall})
		h.report(figure{name: "  CPU time", measured: versus(ours.cpu, curl.cpu), baseline: "curl " + brief(curl.cpu)})
		h.reportMemory("  peak memory", ours.peak, "curl "+curl.peak.String(), 64*mib)
	}
	csv, xlsx := sheets[0], sheets[1]
	h.report(figure{name: "the same to XLSX", measured: versus(xlsx.wall, csv.wall), baseline: "CSV " + brief(csv.wall), target: "at most 8x", met: xlsx.wall <= 8*csv.wall})
	h.reportMemory("  peak memory", xlsx.peak, "CSV "+csv.peak.String(), 64*mib)
	for i, each := range []usage{ids, picked} {
		h.report(figure{name: []string{"the same through --jq-each .id", "the same through --jq-each {id, total} to CSV"}[i],
			measured: versus(each.wall, csv.wall), baseline: "CSV " + brief(csv.wall)})
		h.reportMemory("  peak memory", each.peak, "CSV "+csv.peak.String(), 64*mib)
	}
	return nil
}

// checkLines makes sure that a file has that many lines.
func checkLines(path string, want int) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return checkCount(path, file, "\n", want)
}

func checkSheet(path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	sheet, err := archive.Open("xl/worksheets/sheet1.xml")
	if err != nil {
		return err
	}
	defer sheet.Close()
	return checkCount(path, sheet, "</row>", exportRows+1)
}

func checkCount(name string, content io.Reader, mark string, want int) error {
	count, buffer := 0, make([]byte, 1<<20)
	for kept := 0; ; kept = copy(buffer, buffer[len(buffer)-len(mark)+1:]) {
		n, err := io.ReadFull(content, buffer[kept:])
		count += bytes.Count(buffer[:kept+n], []byte(mark))
		switch ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); {
		case ended && count != want:
			return fmt.Errorf("%s has %q %d times, not %d", name, mark, count, want)
		case ended:
			return nil
		case err != nil:
			return err
		}
	}
}

// measureInto runs cmd with its output going to a new file.
func measureInto(path string, cmd *exec.Cmd) (usage, error) {
	_ = os.Remove(path) // some file systems flush a truncated file when it is closed
	file, err := os.Create(path)
	if err != nil {
		return usage{}, err
	}
	defer file.Close()
	cmd.Stdout = file
	return measure(cmd)
}

// exportServer answers dataset runs from memory, so that it is not what gets measured.
func exportServer() http.Handler {
	var block []byte
	for i := range exportBlock {
		block = appendOrder(append(block, ','), i)
	}
	mux := http.NewServeMux()
	mux.Handle("/", fluigtest.New())
	mux.HandleFunc(searchPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"columns":["id","code","supplier","cnpj","city","uf","email","total","issued","active","status","note"],"values":[`)
		_, _ = w.Write(block[1:])
		for range exportRows/exportBlock - 1 {
			_, _ = w.Write(block)
		}
		fmt.Fprint(w, "]}")
	})
	return mux
}

// appendOrder writes a row with accents, escapes, commas and nulls, its members out of column order.
func appendOrder(dst []byte, i int) []byte {
	suppliers := []string{"Comércio de Peças São João Ltda", "Transportadora Horizonte Azul S.A.", "Almeida, Prado & Filhos Embalagens", "Metalurgica Vale do Rio Claro Ltda"}
	cities := []string{"São Paulo", "Belo Horizonte", "Curitiba", "Florianópolis", "Recife"}
	notes := []string{`"Entrega no turno da tarde"`, `null`, `"Pedido recorrente mensal"`, `"Conferir a nota fiscal"`, `"Tubo de 2\" com rosca\nurgente"`, `""`, `"Retirada pelo comprador"`}
	return fmt.Appendf(dst, `{"note":%s,"code":"%08d","city":"%s","active":%t,"cnpj":"%02d.345.678/0001-%02d","uf":"SP","total":%d.%02d,"supplier":"%s","id":%d,"issued":"2026-%02d-%02d 08:30:00","email":"compras%d@example.com","status":"APROVADO"}`,
		notes[i%len(notes)], i, cities[i%len(cities)], i%3 > 0, i%100, i%97, i*37, i%100, suppliers[i%len(suppliers)], 1_000_000+i, i%12+1, i%28+1, i)
}

// checkExport makes sure that the fast answer is also the whole answer.
func checkExport(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(bufio.NewReaderSize(file, 1<<20))
	reader.FieldsPerRecord, reader.ReuseRecord = 12, true
	for row := -1; ; row++ {
		record, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && row == exportRows:
			return nil
		case err != nil:
			return fmt.Errorf("the CSV, after %d of %d rows: %w", row, exportRows, err)
		case row >= 0 && record[0] != strconv.Itoa(1_000_000+row%exportBlock):
			return fmt.Errorf("row %d of the CSV is wrong: %q", row, record)
		}
	}
}
