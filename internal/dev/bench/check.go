package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

func init() { register("check", checkBench) }

// checkBench times a check of 1,000 scripts with 50 diagrams, and of ten times that.
func checkBench(h *harness) error {
	one, err := h.measureCheck(50, 5)
	if err != nil {
		return err
	}
	ten, err := h.measureCheck(500, 3)
	if err != nil {
		return err
	}
	h.report(figure{name: "check, 1,000 scripts and 50 diagrams", measured: brief(one.wall), baseline: "CPU " + brief(one.cpu), target: "under 1 s", met: one.wall < time.Second})
	h.report(figure{
		name: "  ten times that", measured: versus(ten.wall, one.wall), baseline: "CPU " + brief(ten.cpu),
		target: "at most 12x", met: ten.wall <= 12*one.wall,
	})
	h.report(figure{name: "  peak memory", measured: ten.peak.String(), baseline: "a tenth " + one.peak.String()})
	return nil
}

func (h *harness) measureCheck(processes, rounds int) (usage, error) {
	dir := filepath.Join(h.dir, "checked")
	defer func() { _ = os.RemoveAll(dir) }()
	files, err := checkedProject(processes)
	if err != nil {
		return usage{}, err
	}
	if err := writeTree(dir, files); err != nil {
		return usage{}, err
	}
	results, err := compare(rounds, func() (usage, error) {
		var out bytes.Buffer
		cmd := h.fluig("", "check", dir)
		cmd.Stdout = &out
		u, err := measure(cmd)
		// Each process has one planted bug that takes its script, its diagram and its form to find.
		if want := fmt.Sprintf("0 errors, %d warnings", processes); err == nil && (!strings.Contains(out.String(), want) || strings.Count(out.String(), "(field-missing)") != processes) {
			err = fmt.Errorf("%s did not find the %d planted bugs:\n%.600s", cmd, processes, &out)
		}
		return u, err
	})
	if err != nil {
		return usage{}, err
	}
	return results[0], nil
}

// checkedProject gives each process a diagram, its XML, a form and 20 scripts, of about the median size in real projects.
func checkedProject(processes int) (map[string]string, error) {
	drawing, definition, err := checkedDiagram()
	if err != nil {
		return nil, err
	}
	var page strings.Builder
	for i := range 60 {
		fmt.Fprintf(&page, "<div class=\"form-group\"><label for=\"f%d\">Descrição</label><input class=\"form-control\" id=\"f%[1]d\" name=\"f%[1]d\"></div>\n", i)
	}
	script := func(head, read string, blocks int) string {
		var text strings.Builder
		for i := range blocks {
			fmt.Fprintf(&text, "\t// Confere o campo antes de seguir.\n\tvar v%d = %s(\"f%[1]d\");\n\tif (v%[1]d == \"\" && state == 2) {\n\t\tlog.info(\"Campo vazio: \" + v%[1]d);\n\t}\n", i, read)
		}
		return "function " + head + " {\n\tvar state = getValue(\"WKNumState\");\n" + text.String() + "}\n"
	}
	files, manifest := map[string]string{}, &strings.Builder{}
	for i := range processes {
		id, form := fmt.Sprint("process", i), fmt.Sprintf("forms/Form %d/", i)
		fmt.Fprintf(manifest, "[forms.'Form %d']\ndataset = 'ds_form_%[1]d'\n[processes.%s]\nform = 'ds_form_%[1]d'\n", i, id)
		files["workflow/diagrams/"+id+".process"] = strings.ReplaceAll(drawing, "PROCESS_ID", id)
		files["workflow/.resources/"+id+".ecm30.xml"] = strings.ReplaceAll(definition, "PROCESS_ID", id)
		files[form+"form.html"] = "<form>" + page.String() + "</form>"
		for _, event := range []string{"displayFields", "enableFields", "inputFields", "validateForm"} {
			files[form+"events/"+event+".js"] = script(event+"(form)", "form.getValue", 13)
		}
		for _, event := range []string{"beforeTaskSave", "afterTaskSave", "beforeStateEntry", "afterStateEntry", "afterTaskCreate", "afterProcessFinish"} {
			files["workflow/scripts/"+id+"."+event+".js"] = script(event+"()", "hAPI.getCardValue", 11)
		}
		files["workflow/scripts/"+id+".afterTaskSave.js"] += "hAPI.getCardValue(\"removed\");\n"
		for n := range 10 {
			files[fmt.Sprintf("datasets/ds_%d_%d.js", i, n)] = script("createDataset()", "DatasetFactory.getDataset", 17)
		}
	}
	files["fluig.toml"] = manifest.String()
	return files, nil
}

// checkedDiagram has 14 states, which is the mean in real projects.
func checkedDiagram() (drawing, definition string, _ error) {
	source := "id: PROCESS_ID\nname: Pedido\nsteps:\n  start: {start: Pedido, number: 1, next: task0}\n"
	for i := range 6 {
		source += fmt.Sprintf("  task%d: {task: Aprovar, number: %d, assign: {poolGroup: compras}, next: gateway%[1]d}\n", i, 2+2*i)
		source += fmt.Sprintf("  gateway%d:\n    gateway: Aprovado?\n    number: %d\n    when:\n", i, 3+2*i)
		source += fmt.Sprintf("      - {if: 'hAPI.getCardValue(\"f%d\") == \"sim\"', next: task%d}\n      - {next: task%[1]d}\n", i, i+1)
	}
	process, err := diagram.Read("bench.process.yaml", []byte(source+"  task6: {end: Fim, number: 14}\n"))
	if err != nil {
		return "", "", err
	}
	built, err := process.Definition()
	if err != nil {
		return "", "", err
	}
	_, format := diagram.FormatOf("bench.process")
	drawn, err := process.Encode(format)
	return string(drawn), string(built.Bytes()), err
}
