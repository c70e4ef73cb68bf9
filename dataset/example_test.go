package dataset_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// standIn connects to a stand-in server. For a real one, call fluig.FromEnv("teste").
func standIn() (client *fluig.Client, stop func()) {
	server := httptest.NewServer(fluigtest.New())
	dir, err := os.MkdirTemp("", "fluig-example-")
	if err != nil {
		log.Fatal(err)
	}
	client, err = fluig.New(fluig.Config{Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: dir})
	if err != nil {
		log.Fatal(err)
	}
	return client, func() { server.Close(); _ = os.RemoveAll(dir) }
}

func ExampleService_Run() {
	client, stop := standIn()
	defer stop()

	result := dataset.New(client).Run(context.Background(), "colleague", dataset.Query{
		Fields:  []string{"login", "colleagueName"},
		Filters: []dataset.Filter{{Field: "login", Op: dataset.Starts, Value: "an"}},
		Order:   "login",
	})
	for row, err := range result.Rows() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Text("login"), "is", row.Text("colleagueName"))
	}
	// Output:
	// ana.souza is Ana Conceição Souza
	// andre.simoes is André Simões
}

func ExampleScan() {
	client, stop := standIn()
	defer stop()

	type supplier struct {
		Code   string  `dataset:"codigo"`
		Name   string  `dataset:"nome"`
		Credit float64 `dataset:"limite"`
	}
	result := dataset.New(client).Run(context.Background(), "ds_fornecedores", dataset.Query{
		Filters: []dataset.Filter{{Field: "uf", Op: dataset.Equals, Value: "SP"}},
	})
	for s, err := range dataset.Scan[supplier](result) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %s %.2f\n", s.Code, s.Name, s.Credit)
	}
	// Output:
	// 000101 Aços São Bento 150000.00
	// 000102 Papelaria Irmãos Brandão 8500.50
}

func ExampleService_Save() {
	client, stop := standIn()
	defer stop()

	const script = `function createDataset(fields, constraints, sortFields) {
		return DatasetFactory.getDataset("group", fields, constraints, sortFields);
	}`
	for range 2 {
		receipt, err := dataset.New(client).Save(context.Background(), "ds_grupos", script, dataset.SaveOptions{Description: "Grupos"})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(receipt.Outcome)
	}
	// Output:
	// created
	// unchanged
}

func ExampleParseFilter() {
	filter, err := dataset.ParseFilter("due between 2026-01-01 and 2026-01-31")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", filter)
	// Output: {Field:due Op:between Value:2026-01-01 To:2026-01-31}
}

func ExampleService_QuerySQL() {
	client, stop := standIn()
	defer stop()

	table, err := dataset.New(client).QuerySQL(context.Background(), dataset.SQL{
		Text: "SELECT EMAIL FROM FDN_USERTENANT WHERE LOGIN = ?", Args: []any{"ana.souza"},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(table.Rows[0].Text("EMAIL"))
	// Output: ana.souza@ipe.example
}

func ExampleService_Read() {
	client, stop := standIn()
	defer stop()

	products, err := dataset.New(client).Read(context.Background(), "ds_produtos")
	fmt.Println(strings.Contains(products.Source, "function createDataset"), err)
	// Output: true <nil>
}
