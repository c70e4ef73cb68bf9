package batch_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

func TestStartsTakeColumnsAndFlags(t *testing.T) {
	w := newWorld(t, "Pedidos\r\n VALOR ;Centro Custo;Produto___1;produto___2;_comment;_attach;nota\r\n1.234,56;001;Caneta;;Urgente;a.txt;x\r\n2,00;;;;;;\r\n")
	w.WriteFile("a.txt", "orçamento")
	r := w.run(start+" --field centro_custo=9.99 --ignore-column Nota", 0, 2, "done done")
	w.wantFields(r.Items[0].ID, map[string]string{"valor": "1.234,56", "centro_custo": "001", "produto___1": "Caneta"})
	w.wantFields(r.Items[1].ID, map[string]string{"valor": "2,00", "centro_custo": "9.99"})
	for command, want := range map[string]string{"history": "Urgente", "attachments": "a.txt"} {
		if got := w.Want(0, "request", command, itoa(r.Items[0].ID), "--env", "teste").Stdout; !strings.Contains(got, want) {
			t.Errorf("the %s lacks %s: %s", command, want, got)
		}
	}
}

func TestNothingIsSentFromABadInput(t *testing.T) {
	w := newWorld(t, "")
	for _, c := range []struct{ command, input, phrase string }{
		{start, "valor;valro\n1;2\n", `row 1: column "valro" is not a field of form 21`},
		{start, "{\"valor\":1}\n{\"valro\":1}\n", `row 2: column "valro"`},
		{start, "valor;produto\n1;2\n", "as in produto___1"},
		{start, "valor___1\n1\n", "in no child table"},
		{start, "valor;Valor\n1;2\n", "both the field valor"},
		{start, "valor;_to;_TO\n1;2;3\n", "both _to"},
		{start, "valor;_to\n1;\n2;cinco\n", `row 3: _to: "cinco"`},
		{start, "valor;_attach\n1;\n2;none.pdf\n", "row 3: "},
		{start, "valor\n", "no rows"},
		{start + " --field valro=1", "valor\n1\n", "--field valro is not a field"},
		{start + " --failed in.csv", "valor\n1\n", "would be overwritten"},
		{start + " --failed f.txt", "valor\n1\n", "end the name"},
		{start + " --batch a/b", "valor\n1\n", "up to 80"},
		{start + " --mark-done 9", "valor\n1\n", "row 9 cannot be marked"},
		{"request start compras --rate 1", "", "no --input"},
		{"request move --input in.csv", "valor\n1\n", "no column named processInstanceId"},
		{"request move --input in.csv", "request\n108\n1.000\n9999\n", "row 4: there is no request 9999"},
		{"request move --input in.csv", "request;valor\n108;1\n110;2\n", "the process has no form"},
		{"request move 108 --input in.csv", "", "give one of"},
		{"request move", "", "give one of"},
		{"request move --state 5 --from-state 6", "", "differ"},
		{"request cancel --reason x", "", "give one of"},
		{"request cancel --reason x --holder=", "", "has an empty value"},
		{"request cancel 109", "", "--reason is required"},
		{"request cancel --input in.csv", "request;reason\n108;x\n109;\n", "row 3: it has no reason"},
		{"request cancel --input in.csv", "request;status\n108;x\n", `column "status" is unknown`},
		{"card create 22", "", "give --field or --input"},
		{"card update 22 23 --input in.csv", "", "give either"},
		{"card update 22 --input in.csv", "card;nome\n23;\n", "row 2: it has no value"},
	} {
		w.WriteFile("in.csv", c.input)
		w.run(c.command, 2, 0, "", c.phrase)
	}
}

func TestConfirmationAndDryRun(t *testing.T) {
	w := newWorld(t, "valor\n1\n2\n3\n4\n")
	got := w.Want(5, append(strings.Fields(start), "--env", "teste")...)
	if !strings.Contains(got.Stderr, "of 4 rows on teste needs confirmation") || len(w.Server.Requests()) > 0 {
		t.Fatalf("it said %s, after %v", got.Stderr, w.Server.Requests())
	}
	if r := w.run(start+" --dry-run", 0, 0, "pending pending pending pending", `"valor": "1"`); len(r.Sample) != 3 {
		t.Errorf("the sample is %v", r.Sample)
	}
	if got := w.Want(0, append(strings.Fields(start), "--env", "teste", "--dry-run", "--format", "text")...); !strings.Contains(got.Stdout, "4 items to send, of 4") {
		t.Error(got.Stdout)
	}
	w.run(start+" --read-only", 5, 0, "")
	w.run(start, 0, 4, "done done done done")
}

func TestAFormThatCannotBeReadIsNoObstacle(t *testing.T) {
	w := newWorld(t, "valor\n1\n")
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "CardIndexService", Times: fluigtest.Always})
	w.run(start, 0, 1, "done", "were not checked")
}

func TestStandardInput(t *testing.T) {
	w := newWorld(t, "")
	pipe := func(input string) shell.Outcome {
		return w.RunWith(t.Context(), input, strings.Fields("request start compras --input - --env teste --yes --format text")...)
	}
	pipe(`{"valor":1}`)
	again, other, more := pipe(`{"valor":1}`), pipe(`{"valor":2}`), pipe("valor\n1\n3\n")
	if !strings.Contains(again.Stderr, "finished") || !strings.Contains(other.Stdout, "1 of 1 done") || more.Status != 2 || len(w.Server.Writes()) != 2 {
		t.Errorf("got %v, %v and %v", again, other, more)
	}
}

func TestMovesKeepBlankFieldsAndTheFileOrder(t *testing.T) {
	w := newWorld(t, "Solicitação;aprovado;valor;_from_state\n108;sim;;5\n108;;;10\n109;;;\n109;;;9\n")
	w.run("request move --input in.csv", 6, 1, "done failed failed pending", "comes after row 4")
	w.wantFields(108, map[string]string{"aprovado": "sim", "valor": "1.234,56"})
	w.run("request move --input in.csv --take", 0, 5, "done done done done")
}

func TestCards(t *testing.T) {
	w := newWorld(t, "codigo;nome\n005;Aço\n")
	id := itoa(w.run("card create 22 --input in.csv --field cidade=Recife", 0, 1, "done").Items[0].ID)
	wantCard := func(want string) {
		t.Helper()
		if got := w.Want(0, "card", "get", "22", id, "--env", "teste", "--jq", `.values | [.codigo, .nome, .cidade] | join("/")`).Stdout; !strings.Contains(got, want+"\n") {
			t.Errorf("the card is %s, want %s", got, want)
		}
	}
	w.WriteFile("in.csv", "cardId;nome;cidade\n"+id+";Ferro;\n9999;x;\n")
	w.run("card update 22 --input in.csv", 6, 1, "done failed", "undoId")
	wantCard("005/Ferro/Recife")
	w.run("card update 22 --input in.csv --clear-blank --batch 2", 6, 1, "done failed")
	wantCard("005/Ferro/")
}

func TestASelectionIsFrozen(t *testing.T) {
	w := newWorld(t, "")
	const cancel = "request cancel --process compras --where valor=7,77 --reason Teste"
	w.run(cancel, 0, 0, "", "no open request matches")
	one := func() { w.Want(0, "request", "start", "compras", "--field", "valor=7,77", "--env", "teste") }
	one()
	one()
	w.Server.Inject(fluigtest.Fault{Kind: fluigtest.Unavailable, Route: "cancelInstance"})
	w.editJournal(w.run(cancel+" --concurrency 1", 6, 2, "unknown done"), longAgo)
	one()
	w.run(cancel, 0, 1, "done done")
	w.run(cancel+" --batch later", 0, 1, "done")
}

func TestASelectionMovesOnlyFromItsState(t *testing.T) {
	w := newWorld(t, "")
	const move = "request move --request 108 --request 109 --request 107 --state 5 --field aprovado=sim"
	w.run(move, 6, 1, "done failed")
	w.Want(0, "request", "move", "109", "--take", "--field", "aprovado=sim", "--env", "teste")
	w.run(move+" --take", 6, 0, "done failed", "not at the step given")
}
