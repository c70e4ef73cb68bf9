package catalog_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

func cardSaveCase(action string, more op.Args) opCase {
	more["documentId"], more["acao"] = "21", action
	return opCase{Args: more}
}

var _ = cases(map[string]opCase{
	"fluig_card_list":         {Args: op.Args{"documentId": "22", "pageSize": 2, "fields": []string{"cardId", "Nome"}}},
	"fluig_card_list/filter":  {Args: op.Args{"documentId": "22", "filter": "cidade eq 'Recife'"}},
	"fluig_card_get":          {Args: op.Args{"documentId": "21", "cardId": "26"}},
	"fluig_card_children_get": {Args: op.Args{"documentId": "21", "cardId": 26}},
	"fluig_card_html_url":     {Args: op.Args{"documentId": 21, "documentVersionId": 1000, "editable": false}},
	"fluig_card_create":       {Args: op.Args{"documentId": "22", "values": op.Args{"codigo": "004", "nome": "Gráfica"}}},
	"fluig_card_update":       {Args: op.Args{"documentId": "21", "cardId": "26", "values": op.Args{"valor": "1,00"}}},
	"fluig_card_delete":       {Args: op.Args{"documentId": "22", "cardId": "25"}},

	"fluig_card_save":            cardSaveCase("criar", op.Args{"dados": op.Args{"valor": 12345678901234567, "aprovado": true}}),
	"fluig_card_save/update":     cardSaveCase("atualizar", op.Args{"cardId": "26", "dados": op.Args{"values": []op.Args{{"fieldId": "valor", "value": "2"}}}}),
	"fluig_card_save/delete":     cardSaveCase("apagar", op.Args{"cardId": "26"}),
	"fluig_card_save/add_row":    cardSaveCase("criarLinha", op.Args{"cardId": "26", "dados": op.Args{"produto": "Grampos"}}),
	"fluig_card_save/edit_row":   cardSaveCase("editarLinha", op.Args{"cardId": "26", "rowId": "2", "dados": op.Args{"quantidade": 7}}),
	"fluig_card_save/delete_row": cardSaveCase("apagarLinha", op.Args{"cardId": "26", "rowId": "1"}),
})

func TestCardSaveRefusesWhatItWouldMisread(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	for want, args := range map[string]op.Args{
		"does not take a row":  {"acao": "apagar", "cardId": "26", "rowId": "1"},
		"does not take a card": {"acao": "criar", "cardId": "26", "dados": op.Args{"valor": "1"}},
		"needs a row number":   {"acao": "apagarLinha", "cardId": "26"},
		"needs fields":         {"acao": "criar", "dados": op.Args{}},
		"dados.itens must be":  {"acao": "criar", "dados": op.Args{"itens": []string{"a"}}},
		"dados.valor must be":  {"acao": "criar", "dados": op.Args{"values": []op.Args{{"fieldId": "valor"}}}},
		"a fieldId of its own": {"acao": "criar", "dados": op.Args{"values": []op.Args{{"value": "1"}}}},
	} {
		args["env"], args["documentId"], args["confirm"] = "teste", "21", true
		if reply := agent.Call("fluig_card_save", args); reply.Code != "INVALID_INPUT" || !strings.Contains(reply.Text, want) {
			t.Errorf("got %s, want %q", reply.Text, want)
		}
	}
	if sent := w.Server.Requests(); len(sent) > 0 {
		t.Errorf("refused calls sent %v", sent)
	}
}
