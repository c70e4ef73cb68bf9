package layout_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

const teamSettings = `fluig_version = "2.0"
widgets = true
ignore = ["datasets/old/**"]
[encodings]
"datasets" = "windows-1252"
"datasets/new/*.js" = "utf-8"
[rules]
password-literal = "error"
[vars]
URL = "https://test.example"
PORT = 8080
[env.prod]
ignore = ['datasets\QA']
[env.prod.vars]
URL = "https://erp.example"
# Set in the pipeline.
TOKEN = { from_env = "ERP_TOKEN" }
[groups]
buyers = "Buyers"
`

func TestTeamSettingsSurviveARewrite(t *testing.T) {
	text := teamSettings
	for range 2 {
		m, err := layout.ParseManifest(text)
		if err != nil {
			t.Fatal(err)
		}
		show := func(env, name string) string { return fmt.Sprint(m.Var(env, name)) }
		got := fmt.Sprintln(m.FluigVersion, m.Widgets, m.Rules, m.Groups, m.VarNames(), m.Ignored("teste"), m.Ignored("PROD"),
			show("teste", "URL"), show("prod", "URL"), show("prod", "PORT"), show("prod", "TOKEN"), show("teste", "TOKEN"),
			m.EncodingOf("datasets/a.js"), m.EncodingOf("datasets/new/a.js"), m.EncodingOf("events/a.js") == "")
		const want = `2.0 true map[password-literal:error] map[buyers:Buyers] [PORT TOKEN URL] [datasets/old/**] [datasets/old/** datasets\QA] ` +
			"{https://test.example } true {https://erp.example } true {8080 } true { ERP_TOKEN} true { } false windows-1252 utf-8 true\n"
		if got != want {
			t.Fatalf("got  %swant %s", got, want)
		}
		data, err := m.Marshal()
		if text = string(data); err != nil || !strings.Contains(text, "# Set in the pipeline.") {
			t.Fatalf("%v:\n%s", err, text)
		}
	}
}

func TestPatterns(t *testing.T) {
	const name = "datasets/QA [old]/Seção.js"
	for pattern, want := range map[string]bool{
		"datasets/**": true, "datasets/qa [old]": true, `datasets\QA*\`: true, "./datasets/*/*.js": true, "/datasets": true,
		"*.js": true, "QA [old]": true, "**/sec\u0327a\u0303o.js": true, "datasets/**/QA [old]/**": true,
		"datasets/*.js": false, "datasets/QA": false, "/QA [old]": false, "data": false, name + "/x": false,
	} {
		if got := (layout.Patterns{pattern}).Match(name); got != want {
			t.Errorf("%q: got %v", pattern, got)
		}
	}
}

func TestBadSettingsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nfluig_version = '3'":                    `2: fluig_version is "3", and must be one of: 1.6, 1.7, 1.8, 2.0`,
		"ignore = ['']":                            `1: ignore has ""`,
		"[env.prod]\nignore = ['!datasets/a.js']":  `2: env.prod.ignore has "!datasets/a.js"`,
		"[vars]\nA = 'a'\nB = { fromenv = 'B' }":   "3: vars.B must be a text",
		"[vars]\nA = 1.10":                         "2: vars.A must be a text",
		"[vars]\nA-B = 'a'":                        "2: vars.A-B needs a name",
		"[encodings]\ndatasets = 'ansi'":           `2: encodings.datasets is "ansi"`,
		"[forms.a]\ntitle = 'a'\nstorage = 'list'": "3: forms.a.storage",
		"[processes]\np = { source = 'bpmn' }":     "2: processes.p.source",
	} {
		_, err := layout.ParseManifest(text)
		if fault, ok := errors.AsType[*layout.ManifestError](err); !ok || !strings.HasPrefix(fmt.Sprint(fault.Line, ": ", fault), want) {
			t.Errorf("%q: got %#v", text, err)
		}
	}
}
