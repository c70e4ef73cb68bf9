package catalog_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_form_list":        {Args: op.Args{"filtro": "DS_COMPRAS"}},
	"fluig_form_events":      {Args: op.Args{"documentId": 21}},
	"fluig_form_files":       {Args: op.Args{"documentId": 21}},
	"fluig_form_fields":      {Args: op.Args{"documentId": 21}},
	"fluig_form_labels":      {Args: op.Args{"documentId": 21}},
	"fluig_form_file":        {Args: op.Args{"documentId": 22, "version": 1000, "fileName": "fornecedores.html"}},
	"fluig_form_file/binary": {Args: op.Args{"documentId": 21, "fileName": "logo.png"}},
	"fluig_form_full":        {Args: op.Args{"documentId": 21, "version": 1000}, Setup: inAnyOrder},
	"fluig_form_save": {
		Args:  op.Args{"documentId": 21, "cardDescription": "Pedido", "filePaths": []string{"app.js"}, "eventPaths": []string{"displayFields.js"}},
		Files: map[string]string{"app.js": "// página", "displayFields.js": "function displayFields(form) {}"},
		Setup: inAnyOrder,
	},
	"fluig_form_create": {
		Args: op.Args{"formName": "Cópia", "parentId": "20", "zipPath": "form.zip"},
		Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
			w.Want(0, "form", "get", "21", "--zip", "form.zip", "--env", "teste")
			w.AnyOrder = true
			w.Mask(`(?s)PK\x03\x04.*--BOUNDARY--`, "ZIP\n--BOUNDARY--")
		},
	},
	"fluig_form_delete": {Args: op.Args{"documentId": 22, "withCards": true}, Setup: inAnyOrder},
})

func TestAgentSavesAFormWithoutLosingTheRest(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	save := func(args op.Args) (shell.Reply, form.Form) {
		args["env"], args["documentId"] = "teste", 21
		reply := agent.Call("fluig_form_save", args)
		stored, err := form.New(w.Client).Read(t.Context(), 21)
		testkit.NoError(t, err)
		return reply, stored
	}

	reply, stored := save(op.Args{
		"datasetName": "ds_compras", "cardDescription": "Solicitação de compra", "versionOption": 0,
		"files":  []op.Args{{"fileName": "a.js", "content": "// á"}, {"fileName": "b.bin", "content": "", "contentBase64": "/wA="}},
		"events": []op.Args{{"eventId": "displayFields", "code": "function displayFields() {}"}},
	})
	text, _ := stored.File("a.js")
	binary, _ := stored.File("b.bin")
	if reply.Code != "" || string(text) != "// á" || string(binary) != "\xff\x00" ||
		len(stored.Files) != 4 || len(stored.Events) != 2 || stored.Descriptor != "fornecedor" || stored.Version != 1000 {
		t.Fatalf("%s stored %+v", reply.Text, stored)
	}

	for want, args := range map[string]op.Args{
		"neither content":  {"files": []op.Args{{"fileName": "a.js"}}},
		"not base64":       {"files": []op.Args{{"fileName": "a.js", "contentBase64": "?"}}},
		"is required":      {"events": []op.Args{{"eventId": "validateForm"}}},
		"truncation":       {"files": []op.Args{{"fileName": "a.js", "content": "x " + op.Marker}}},
		"use one of 0, 2":  {"versionOption": "1"},
		"does not have it": {"removeFiles": []string{"z.js"}},
	} {
		if reply, stored := save(args); !strings.Contains(reply.Text, want) || stored.Version != 1000 {
			t.Errorf("got %s, want %q", reply.Text, want)
		}
	}

	if reply, stored = save(op.Args{"events": json.RawMessage("[]"), "descriptionField": "", "confirm": true}); len(stored.Events) != 0 || stored.Descriptor != "" || len(stored.Files) != 4 {
		t.Errorf("clearing gave %s, and stored %+v", reply.Text, stored)
	}
}
