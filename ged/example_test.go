package ged_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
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

func ExampleService_Download() {
	client, stop := standIn()
	defer stop()
	ctx, documents := context.Background(), ged.New(client)

	id, err := documents.Resolve(ctx, "/Financeiro/Contratos/contrato-001.txt")
	if err == nil {
		_, err = documents.Download(ctx, id, os.Stdout, ged.TransferOptions{})
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output: Contrato de fornecimento 001.
}

func ExampleFS() {
	client, stop := standIn()
	defer stop()

	fmt.Println(fs.Glob(ged.FS(context.Background(), client, ged.RootID), "Financeiro/*.png"))
	// Output: [Financeiro/logo.png] <nil>
}

func ExampleService_Upload() {
	client, stop := standIn()
	defer stop()

	ctx, documents := context.Background(), ged.New(client)
	folder, err := documents.Mkdir(ctx, ged.RootID, "Atas")
	if err != nil {
		log.Panic(err)
	}
	content := strings.NewReader("Ata da reunião.")
	document, err := documents.Upload(ctx, folder.ID, "ata.txt", content, content.Size(), ged.TransferOptions{})
	fmt.Println(document.Name, err)
	// Output: ata.txt <nil>
}

func ExampleService_List() {
	client, stop := standIn()
	defer stop()

	ctx, documents := context.Background(), ged.New(client)
	folder, err := documents.Resolve(ctx, "/Financeiro")
	if err != nil {
		log.Panic(err)
	}
	for document, err := range documents.List(ctx, folder) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(document.Name)
	}
	// Output:
	// Contratos
	// Política de compras.txt
	// logo.png
}
