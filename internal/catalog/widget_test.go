package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

func maskUpload(_ *testing.T, w *shell.World, _ op.Args) {
	w.Mask(`(?s)PK\x03\x04.*\n--BOUNDARY--`, "[archive]\n--BOUNDARY--")
	w.Mask(`v=[A-Z2-7]{26}`, "v=NONCE")
}

var _ = cases(map[string]opCase{
	"fluig_project_deploy/widget": {Args: op.Args{"paths": []string{"wcm"}}, Setup: func(t *testing.T, w *shell.World, args op.Args) {
		maskUpload(t, w, args)
		w.Want(0, "pull", "wcm", "--env", "teste")
		w.WriteFile("wcm/widget/avisos/src/main/webapp/resources/css/avisos.css", ".aviso { color: red }\n")
	}},
	"fluig_project_deploy/layout": {Setup: maskUpload, Files: map[string]string{
		"fluig.toml": "version = 1\nwidgets = true\n",
		"wcm/layout/colunas/src/main/resources/application.info":   "application.type=layout\napplication.code=colunas\n",
		"wcm/layout/colunas/src/main/webapp/WEB-INF/jboss-web.xml": "<jboss-web><context-root>/colunas</context-root></jboss-web>",
	}},
})
