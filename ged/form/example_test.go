package form_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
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

func ExampleService_Save() {
	client, stop := standIn()
	defer stop()

	edit := form.Edit{Files: []form.File{{Name: "estilo.css", Content: []byte("label { display: block }")}}}
	saved, err := form.New(client).Save(context.Background(), 21, edit, form.SaveOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(saved.Version, saved.Changes)
	// Output: 2000 [file estilo.css added]
}

func ExampleService_UpdateCard() {
	client, stop := standIn()
	defer stop()

	card, err := form.New(client).UpdateCard(context.Background(), 21, 26, map[string]string{form.Cell("quantidade", 2): "60"})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range card.Rows {
		fmt.Println(row.Values["produto"], row.Values["quantidade"])
	}
	// Output:
	// Papel A4 10
	// Caneta azul 60
}

func ExampleService_Cards() {
	client, stop := standIn()
	defer stop()

	ctx, forms := context.Background(), form.New(client)
	suppliers, err := forms.Find(ctx, "ds_cadastro_fornecedores")
	if err != nil {
		log.Panic(err)
	}
	for card, err := range forms.Cards(ctx, suppliers.ID, form.CardListOptions{Filter: "codigo eq '001'"}) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(card.ID, card.Values["nome"])
	}
	// Output: 23 Papelaria Exemplo
}

func ExampleService_CreateCard() {
	client, stop := standIn()
	defer stop()

	cells := form.WithRows(map[string]string{"valor": "15,00"}, form.ChildRow{"produto": "Caneta"}, form.ChildRow{"produto": "Papel"})
	card, err := form.New(client).CreateCard(context.Background(), 21, cells)
	if err != nil {
		log.Panic(err)
	}
	for _, row := range card.Rows {
		fmt.Println(row.Number, row.Values["produto"])
	}
	// Output:
	// 1 Caneta
	// 2 Papel
}

func ExampleService_Read() {
	client, stop := standIn()
	defer stop()

	purchase, err := form.New(client).Read(context.Background(), 21)
	fmt.Println(purchase.Title, purchase.Main, err)
	// Output: Solicitação de compra compras.html <nil>
}
