package studio_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const buggyDataset = "function createDataset() {\n  return missing();\n}\n"

func TestLevelsInTheManifest(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile("datasets/ds_bug.js", buggyDataset)
	plain := w.ReadFile(manifest)
	for settings, status := range map[[2]string]int{
		{"", ""}:                             0,
		{"strict = true\n", ""}:              7,
		{"", "undefined-function = 'error'"}: 7,
		{"strict = true\n", "undefined-function = 'off'"}: 0,
	} {
		w.WriteFile(manifest, settings[0]+plain+"\n[rules]\n"+settings[1])
		w.Want(status, "check")
		w.Want(status, "deploy", "--env", "prod", "--dry-run")
	}
	w.WriteFile(manifest, plain+"\n[rules]\nundefined-functon = 'off'\nsyntax = 'loud'")
	holds(t, w.Want(7, "check").Stdout, "did you mean undefined-function?", `not "loud"`)

	w.WriteFile(manifest, "strict = true\nbaseline = 'known.json'\n"+plain)
	holds(t, w.Want(7, "check").Stdout, "fluig.toml:2: error: the baseline known.json does not exist")
	w.Want(0, "check", "--baseline-out", "known.json")
	w.Want(0, "deploy", "--env", "prod", "--dry-run")
}

func TestABrokenDiagramBlocksOnlyWhenItChanges(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.remove(diagram)
	w.edit(definition, "<initialStateSequence>3</initialStateSequence>", "<initialStateSequence>2</initialStateSequence>")
	holds(t, w.Want(7, "deploy", "--env", "prod", "--yes").Stderr, "state 3 (Record): no link leaves it")

	plain := w.ReadFile(manifest)
	w.WriteFile(manifest, plain+"\n[rules]\ndead-end = 'off'")
	w.Want(0, "deploy", "--env", "prod", "--yes")
	w.WriteFile(manifest, plain)
	w.edit(stateScript, "var RECORD", "var  RECORD")
	holds(t, w.Want(0, "deploy", "--env", "prod", "--dry-run").Stderr, "dead-end", "does not stop this deploy")
	w.edit(definition, "<stateName>Record", "<stateName>Recorded")
	w.Want(7, "deploy", "--env", "prod", "--dry-run")
}

func TestTheDialectIsTheTargets(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.WriteFile("datasets/ds_new.js", "function createDataset() { return [1].map(x => x); }")
	w.WriteFile(manifest, "fluig_version = '2.0'\n"+w.ReadFile(manifest))
	w.Want(0, "check")
	holds(t, w.Want(7, "deploy", "--env", "prod", "--dry-run").Stderr, "an arrow function needs Fluig 2.0")

	w.edit(manifest, "'2.0'", "'1.8'")
	w.Want(7, "check")
	newer := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/wcm/version") {
			w.prod.Server.ServeHTTP(rw, r)
			return
		}
		_, _ = rw.Write([]byte(`{"value":"TOTVS Fluig Plataforma - Voyager 2.0.0-260707"}`))
	}))
	defer newer.Close()
	w.Setenv("FLUIG_HOST_PROD", newer.URL)
	w.Want(0, "deploy", "--env", "prod", "--dry-run")
}

func TestTheWrongEncodingStopsADeploy(t *testing.T) {
	t.Parallel()
	holds(t, sample(t).Want(7, "deploy", "--env", "prod", "--yes", "--encoding", "windows-1252").Stderr, leaveTypes, "garbled-text")
}
