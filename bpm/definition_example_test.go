package bpm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
)

func ExampleService_SetEvents() {
	service, stop := standInEngine()
	defer stop()
	ctx := context.Background()

	script := processxml.Event{ID: "beforeTaskSave", Code: `function beforeTaskSave() { throw "Closed for stocktaking"; }`}
	published, err := service.SetEvents(ctx, "compras", []processxml.Event{script}, bpm.SetEventsOptions{Release: true})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println("released", published.Version)

	undone, err := service.Withdraw(ctx, "compras", published.Version)
	fmt.Println("back on", undone.InUse, err)
	// Output:
	// released 3
	// back on 2 <nil>
}

func ExampleService_Export() {
	service, stop := standInEngine()
	defer stop()

	def, err := service.Export(context.Background(), "compras", 2)
	if err != nil {
		log.Print(err)
		return
	}
	for _, event := range def.Events {
		fmt.Println(event.ID)
	}
	// Output:
	// beforeTaskSave
	// servicetask12
}
