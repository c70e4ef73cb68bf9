package main

import (
	"bufio"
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

// datasetExport times a million rows to a CSV file against curl saving the same answer.
func datasetExport(h *harness) error {
	server := httptest.NewServer(exportServer())
	defer server.Close()
	rawFile, csvFile := filepath.Join(h.dir, "export.json"), filepath.Join(h.dir, "export.csv")
	defer func() { _, _ = os.Remove(rawFile), os.Remove(csvFile) }()

	results, err := compare(5,
		func() (usage, error) {
			return measureInto(rawFile, exec.Command("curl", "--disable", "-sSf", "--noproxy", "*", server.URL+searchPath))
		},
		func() (usage, error) {
			return measureInto(csvFile, h.fluig(server.URL, "dataset", "run", "ds_orders", "--env", "teste", "--format", "csv"))
		})
	if err != nil {
		return err
	}
	raw, err := os.Stat(rawFile)
	if err = errors.Join(err, checkExport(csvFile)); err != nil {
		return err
	}

	curl, ours := results[0], results[1]
	h.report(figure{
		name:     fmt.Sprintf("1,000,000 rows (%d MB of JSON) to CSV", raw.Size()/1e6),
		measured: versus(ours.wall, curl.wall), baseline: "curl " + brief(curl.wall),
		target: "at most 4x", met: ours.wall <= 4*curl.wall,
	})
	h.report(figure{name: "  CPU time", measured: versus(ours.cpu, curl.cpu), baseline: "curl " + brief(curl.cpu)})
	h.reportMemory("  peak memory", ours.peak, "curl "+curl.peak.String(), 64*mib)
	return nil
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
