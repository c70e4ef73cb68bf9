package batch_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestChildRowsOnLinesOfTheirOwn(t *testing.T) {
	w := newWorld(t, "Pedido;valor;produto;quantidade\nA;10,00;Caneta;2\n;;Papel;5\nB;7,00;Frete;1\nA;10,00;Clipe;\n")
	w.run(start, 2, 0, "", "--group-by")
	r := w.run(start+" --group-by pedido", 0, 2, "done done")
	w.wantFields(r.Items[0].ID, map[string]string{"valor": "10,00", "produto___1": "Caneta", "quantidade___2": "5", "produto___3": "Clipe"})
	w.wantFields(r.Items[1].ID, map[string]string{"valor": "7,00", "produto___1": "Frete", "produto___2": ""})
	w.run(start+" --group-by pedido", 0, 0, "done done", `"sent": 0`)

	w.WriteFile("in.csv", "pedido;valor;produto\nA;1;x\nA;2;y\n")
	w.run(start+" --group-by pedido", 2, 0, "", `row 3: "valor" is "2", but "1" on an earlier line of pedido A`)

	w.WriteFile("main.csv", "pedido;valor\n1;3,00\n2;4,00\n")
	w.WriteFile("items.csv", "Pedido;produto\n2;Cabo\n3;Fio\n")
	const joined = "request start compras --input main.csv --child-rows items.csv"
	w.run(joined, 2, 0, "", `items.csv, row 3: the main table has no pedido "3"`)
	w.WriteFile("items.csv", "Pedido;produto\n2;Cabo\n2;Fio\n")
	w.wantFields(w.run(joined, 0, 2, "done done").Items[1].ID, map[string]string{"valor": "4,00", "produto___2": "Fio"})
}

func TestOurExportsAreInput(t *testing.T) {
	w := newWorld(t, "")
	w.Want(0, "card", "export", "21", "--filter", "valor eq '89,90'", "--out", "c.xlsx", "--env", "teste")
	w.run("card update 21 --input c.xlsx --dry-run", 0, 0, "pending")
	w.Want(0, "card", "export", "21", "--filter", "valor eq '89,90'", "--out", "c.csv", "--env", "teste")
	w.WriteFile("c.itens.csv", strings.Replace(w.ReadFile("c.itens.csv"), "Frete", "Carreto", 1))
	w.run("card update 21 --input c.csv --child-rows c.itens.csv", 0, 1, "done")
	w.wantFields(103, map[string]string{"valor": "89,90", "produto___2": "Carreto"})

	w.Want(0, "card", "export", "22", "--out", "f.csv", "--env", "teste")
	w.WriteFile("f.csv", strings.NewReplacer("23,1000", "23,500", "São Paulo", "Santos").Replace(w.ReadFile("f.csv")))
	w.run("card update 22 --input f.csv", 6, 0, "failed done done", "has changed since it was exported")
}

func TestOurListsAreInput(t *testing.T) {
	w := newWorld(t, "")
	for _, list := range []string{"task list --format json", "task list --format csv", "request list --format jsonl", "request list --format csv"} {
		rows := w.Want(0, append(strings.Fields(list), "--request", "108,109", "--env", "teste")...).Stdout
		for _, command := range []string{"request cancel --reason x", "request move --take"} {
			got := w.RunWith(t.Context(), rows, append(strings.Fields(command), "--input", "-", "--dry-run", "--env", "teste")...)
			if got.Status != 0 || !strings.Contains(got.Stdout, `"total": 2`) || strings.Contains(got.Stdout, `"ok"`) {
				t.Errorf("%s | %s: %v", list, command, got)
			}
		}
	}
	w.WriteFile("in.csv", "processInstanceId,processId,processVersion,status\n108,compras,2,OPEN\n108,compras,2,OPEN\n")
	w.run("request cancel --input in.csv --reason x", 0, 1, "done")
}

func TestLabelsMapsAndTheResultsColumns(t *testing.T) {
	w := newWorld(t, "CENTRO DE CUSTO:;Quanto;Obs;status\n1.01;5,00;Urgente;novo\n")
	w.run(start+" --map Preço=valor", 2, 0, "", `names "Preço", which is not a column`)
	command := append(strings.Fields(start+" --map quanto=valor --map Obs=_comment --ignore-column status --env teste --yes"), "--format", "csv")
	const want = "row,status,id,earlier,code,message,CENTRO DE CUSTO:,Quanto,Obs,input.status\n2,done,111,false,,,1.01,\"5,00\",Urgente,novo\n"
	if got := strings.ReplaceAll(w.Want(0, command...).Stdout, "\r", ""); got != want {
		t.Errorf("the result is\n%s", got)
	}
	w.wantFields(111, map[string]string{"centro_custo": "1.01", "valor": "5,00"})
	if command[len(command)-1] = "text"; !strings.Contains(w.Want(0, command...).Stdout, "nothing was sent") {
		t.Error("a rerun does not say that it sent nothing")
	}
}

func TestTotalsAndUnitsStopABatch(t *testing.T) {
	w := newWorld(t, "")
	for rows, phrase := range map[string]string{
		"a;10,00\nb;20,00\nTOTAL;30,00\n":            `row 4: "TOTAL; 30,00" looks like a total`,
		"a;1\nSub-total:;1\nb;2\nTotal geral;R$ 3\n": "2 problems",
		"a;1.000,50\nb;20\n;1.020,50\n":              "row 4: ",
		"(código);R$\na;1\n":                         "row 2: \"(código); R$\" looks like a line of units",
	} {
		w.WriteFile("in.csv", "centro_custo;valor\n"+rows)
		w.run(start, 2, 0, "", phrase, "--accept-row")
	}
	w.WriteFile("in.csv", "centro_custo;valor\nTotal Peças Ltda;1\nb;2\nTotal;3\n;7\n")
	w.run(start+" --accept-row 4", 0, 4, "done done done done")
}

func TestAFailedGroupIsSavedAsItsLines(t *testing.T) {
	w := newWorld(t, "pedido;valor;_to;produto\nA;1;99;Caneta\n;;;Papel\nB;2;;Frete\n")
	w.run(start+" --group-by pedido --failed f.csv", 6, 2, "failed done")
	w.WriteFile("f.csv", strings.Replace(w.ReadFile("f.csv"), ";99;", ";;", 1))
	r := w.run("request start compras --input f.csv --group-by pedido", 0, 1, "done")
	w.wantFields(r.Items[0].ID, map[string]string{"produto___1": "Caneta", "produto___2": "Papel"})
}

func TestChildRowsOnASecondSheet(t *testing.T) {
	w := newWorld(t, "")
	book := excelize.NewFile()
	sheet := func(name string, rows ...[]string) {
		_, err := book.NewSheet(name)
		for i, row := range rows {
			err = errors.Join(err, book.SetSheetRow(name, "A"+itoa(i+1), &row))
		}
		testkit.NoError(t, errors.Join(err, book.SaveAs(filepath.Join(w.Dir, "in.xlsx"))))
	}
	sheet("Sheet1", []string{"Pedido", "valor"}, []string{"7", "3,00"})
	sheet("Itens do pedido", []string{"Itens"}, []string{"Pedido", "Produto"}, []string{"7", "Cabo"}, []string{"7", "Fio"})
	r := w.run("request start compras --input in.xlsx", 0, 1, "done")
	w.wantFields(r.Items[0].ID, map[string]string{"valor": "3,00", "produto___1": "Cabo", "produto___2": "Fio"})
	sheet("Abril", []string{"Pedido", "valor"}, []string{"7", "4,00"})
	w.run("request start compras --input in.xlsx", 2, 0, "", "--sheet")
}
