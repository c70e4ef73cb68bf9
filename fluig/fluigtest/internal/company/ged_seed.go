package company

import (
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

const purchaseFormPage = `<html>
<head><meta charset="utf-8"><title>Solicitação de compra</title></head>
<body>
<img src="logo.png" alt="">
<form name="form">
  <label>Solicitante <input name="solicitante"></label>
  <label>Fornecedor <input name="fornecedor"></label>
  <label>Valor <input name="valor"></label>
  <label>Centro de custo <input name="centro_custo"></label>
  <label>Justificativa <textarea name="justificativa"></textarea></label>
  <label>Aprovado <select name="aprovado"><option></option><option>sim</option><option>nao</option></select></label>
  <table tablename="itens">
    <thead><tr><th>Produto</th><th>Quantidade</th></tr></thead>
    <tbody><tr><td><input name="produto"></td><td><input name="quantidade"></td></tr></tbody>
  </table>
</form>
</body>
</html>
`

const purchaseFormValidation = `function validateForm(form) {
  if (form.getValue("valor") == "") {
    throw "Informe o valor.";
  }
}
`

const supplierFormPage = `<html>
<head><meta charset="utf-8"><title>Fornecedores</title></head>
<body>
<form name="form">
  <label>Código <input name="codigo"></label>
  <label>Nome <input name="nome"></label>
  <label>Cidade <input name="cidade"></label>
</form>
</body>
</html>
`

// onePixelPNG is not valid UTF-8, so a client that treats files as text damages it.
const onePixelPNG = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89" +
	"\x00\x00\x00\nIDATx\x9cc\x00\x01\x00\x00\x05\x00\x01\r\n-\xb4\x00\x00\x00\x00IEND\xaeB`\x82"

// seedDocuments adds the sample documents; an empty company gets only the first. Without an id offset they are:
//
//	20 /Formulários   21 purchase form (ds_compras)   22 supplier form (ds_cadastro_fornecedores)
//	23-25 supplier cards   26 purchase card with two child rows
//	27 /Financeiro   28 Contratos/   29 Contratos/contrato-001.txt   30 Política de compras.txt   31 logo.png
//	32 /RH   33 Boas-vindas (an article)
func (s *Company) seedDocuments() {
	g, publisher, now := store.NewGED(s.Config.IDOffset), store.AdminCode, s.Now()
	s.GED = g
	add := func(parent int, kind, name string, content []byte) int {
		return g.Add(store.Document{Parent: parent, Type: kind, Name: name, Content: content, Publisher: publisher}, now).ID
	}
	forms := add(store.RootFolderID, store.DocFolder, "Formulários", nil)
	if s.Config.Empty {
		return
	}
	seedForms(g, forms, publisher, now)

	finance := add(store.RootFolderID, store.DocFolder, "Financeiro", nil)
	contracts := add(finance, store.DocFolder, "Contratos", nil)
	add(contracts, store.DocFile, "contrato-001.txt", []byte("Contrato de fornecimento 001.\n"))
	add(finance, store.DocFile, "Política de compras.txt", []byte("Compras acima de R$ 5.000,00 passam pela diretoria.\n"))
	add(finance, store.DocFile, "logo.png", []byte(onePixelPNG))
	add(add(store.RootFolderID, store.DocFolder, "RH", nil), store.DocArticle, "Boas-vindas", nil)
}

func seedForms(g *store.GED, folder int, publisher string, now time.Time) {
	content, _ := store.NewFormVersion("compras.html",
		[]store.FormFile{{Name: "compras.html", Content: []byte(purchaseFormPage)}, {Name: "logo.png", Content: []byte(onePixelPNG)}},
		[]store.FormEvent{{ID: "validateForm", Code: purchaseFormValidation}})
	purchases := g.AddForm(store.Document{Parent: folder, Name: "Solicitação de compra", Publisher: publisher}, "ds_compras", "fornecedor", content, now)

	content, _ = store.NewFormVersion("fornecedores.html", []store.FormFile{{Name: "fornecedores.html", Content: []byte(supplierFormPage)}}, nil)
	suppliers := g.AddForm(store.Document{Parent: folder, Name: "Fornecedores", Publisher: publisher}, "ds_cadastro_fornecedores", "nome", content, now)

	for _, values := range []map[string]string{
		{"codigo": "001", "nome": "Papelaria Exemplo", "cidade": "São Paulo"},
		{"codigo": "002", "nome": "Móveis Modelo", "cidade": "Joinville"},
		{"codigo": "003", "nome": "Informática Fictícia", "cidade": "Recife"},
	} {
		g.CreateCard(suppliers.ID, values, publisher, now)
	}
	g.CreateCard(purchases.ID, map[string]string{
		"solicitante": "Usuário Demo", "fornecedor": "Papelaria Exemplo", "valor": "350,00", "centro_custo": "1.01",
		"justificativa": "Reposição de estoque", "aprovado": "sim",
		"produto___1": "Papel A4", "quantidade___1": "10", "produto___2": "Caneta azul", "quantidade___2": "50",
	}, publisher, now)
}
