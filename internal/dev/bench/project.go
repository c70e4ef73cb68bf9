package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
)

func init() { register("project", projectBench) }

const projectLatency = 30 * time.Millisecond

// projectBench times a pull and a diff of 300 datasets, and then sees how both grow with the project.
func projectBench(h *harness) error {
	datasets, err := h.measureProject(300, 0, 5)
	if err != nil {
		return err
	}
	small, err := h.measureProject(300, 30, 1)
	if err != nil {
		return err
	}
	large, err := h.measureProject(3000, 300, 1)
	if err != nil {
		return err
	}
	for _, command := range []string{"pull", "diff"} {
		took, list := datasets.usage[command].wall, datasets.usage["curl"].wall
		h.report(figure{
			name: command + ", 300 datasets at 30 ms", measured: versus(took, list), baseline: "curl of list " + brief(list),
			target: "under 1 s", met: took < time.Second,
		})
		ten, one := large.usage[command], small.usage[command]
		h.report(figure{
			name: "  3,000 datasets and 300 forms", measured: versus(ten.wall, one.wall), baseline: "a tenth " + brief(one.wall),
			target: "at most 12x", met: ten.wall <= 12*one.wall,
		})
		h.reportMemory("  peak memory", ten.peak, "a tenth "+one.peak.String(), 10*one.peak)
	}
	peak := max(datasets.inFlight, small.inFlight, large.inFlight)
	h.report(figure{name: "pull and diff, requests in flight", measured: fmt.Sprint(peak), target: "at most 8", met: peak <= 8})
	return nil
}

type projectRun struct {
	usage    map[string]usage
	inFlight int
}

func (h *harness) measureProject(datasets, forms, rounds int) (projectRun, error) {
	standIn := fluigtest.New(fluigtest.WithEmptyCompany())
	var mu sync.Mutex
	inFlight, peak := 0, 0
	count := func(n int) {
		mu.Lock()
		defer mu.Unlock()
		inFlight += n
		peak = max(peak, inFlight)
	}
	// The delay is here, and not in the stand-in, so that filling it is quick.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count(1)
		defer count(-1)
		time.Sleep(projectLatency)
		standIn.ServeHTTP(w, r)
	}))
	defer server.Close()
	dir := filepath.Join(h.dir, "project")
	defer func() { _ = os.RemoveAll(dir) }()
	if err := h.fillServer(standIn, datasets, forms); err != nil {
		return projectRun{}, err
	}
	cookies := standIn.Cookies(fluigtest.Login)
	// printing makes sure that the fast answer is also the whole answer.
	printing := func(want string, cmd *exec.Cmd) (usage, error) {
		var out bytes.Buffer
		cmd.Stdout = &out
		u, err := measure(cmd)
		if err == nil && !strings.Contains(out.String(), want) {
			err = fmt.Errorf("%s did not print %q", cmd, want)
		}
		return u, err
	}
	results, err := compare(rounds,
		func() (usage, error) {
			return printing("createDataset", exec.Command("curl", "--disable", "-sSf", "--noproxy", "*", "--cookie", cookies,
				server.URL+"/dataset/api/v2/datasets?type=CUSTOM&expand=datasetImpl&pageSize=500"))
		},
		func() (usage, error) {
			_ = os.RemoveAll(dir)
			return printing(fmt.Sprintf("\n%d files pulled", datasets+4*forms+1), h.fluig(server.URL, "pull", dir, "--env", "teste", "--format", "text"))
		},
		func() (usage, error) {
			return printing(fmt.Sprintf("; %d the same", datasets+forms), h.fluig(server.URL, "diff", dir, "--env", "teste", "--exit-code"))
		})
	if err != nil {
		return projectRun{}, err
	}
	server.Close() // waits for the handlers
	return projectRun{map[string]usage{"curl": results[0], "pull": results[1], "diff": results[2]}, peak}, nil
}

// fillServer makes scripts and pages of about the median size in real projects.
func (h *harness) fillServer(standIn *fluigtest.Server, datasets, forms int) error {
	filler := strings.Repeat("\tdataset.addRow([\"código\", \"descrição do item\"]);\n", 45)
	for i := range datasets {
		standIn.AddDataset(fmt.Sprintf("ds_%04d", i), fmt.Sprintf("function createDataset() { // %d\n%s}\n", i, filler))
	}
	config := fluig.Config{Host: "http://stand-in.invalid", User: fluigtest.Login, Password: fluigtest.Password, StateDir: filepath.Join(h.dir, fmt.Sprint("seed", forms))}
	client, err := fluig.New(config, fluig.WithHTTPClient(&http.Client{Transport: standIn.Transport()}))
	if err != nil {
		return err
	}
	parent := standIn.AddFolder(ged.RootID, "Forms")
	for i := range forms {
		_, err := form.New(client).Create(context.Background(), form.Form{
			Info: form.Info{Title: fmt.Sprint("Form ", i), Dataset: fmt.Sprint("ds_form_", i), ParentID: parent},
			Files: []form.File{
				{Name: "form.html", Content: []byte("<form>" + strings.Repeat("<p>Descrição do item</p>\n", 260) + "</form>")},
				{Name: "form.js", Content: []byte(strings.Repeat(filler, 3))}, {Name: "form.css", Content: []byte("p { margin: 0 }")},
			},
			Events: []form.Event{{ID: "validateForm", Code: "function validateForm(form) {}"}},
		})
		if err != nil {
			return err
		}
	}
	return nil
}
