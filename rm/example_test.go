package rm_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/rm"
)

func ExampleService_Query() {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	stateDir, _ := os.MkdirTemp("", "fluig")
	defer func() { _ = os.RemoveAll(stateDir) }()

	// A real program calls fluig.FromEnv("prod").
	client, err := fluig.New(fluig.Config{
		Host: server.URL, User: "demo", Password: "demo", StateDir: stateDir,
		RM: fluig.RMConfig{Host: server.URL, User: "demo", Password: "demo"},
	})
	if err != nil {
		log.Panic(err)
	}
	result, err := rm.New(client).Query(context.Background(), rm.Sentence{Code: "PESSOAS.UF", Params: map[string]string{"UF": "SP"}})
	if err != nil {
		log.Panic(err)
	}
	for _, row := range result.Rows {
		fmt.Println(row["CODIGO"], row["NOME"])
	}
	// Output:
	// 1 Ana Conceição Souza
	// 3 Cecília D'Ávila
}

func ExampleService_ReadView() {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	client, err := fluig.New(fluig.Config{
		Host: server.URL, User: "demo", Password: "demo",
		RM: fluig.RMConfig{Host: server.URL, User: "demo", Password: "demo"},
	}, fluig.WithMemoryState())
	if err != nil {
		log.Panic(err)
	}

	tables, err := rm.New(client).ReadView(context.Background(), rm.DataServer{Name: "FinCFODataBR"}, "CODCFO='000101'")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(tables[0].Name, tables[0].Rows[0]["CODETD"])
	// Output: FCFO SP
}
