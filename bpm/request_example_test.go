package bpm_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
)

// standInEngine returns a service on a fresh stand-in. A program would use its own server's settings.
func standInEngine() (service *bpm.Service, stop func()) {
	server := httptest.NewServer(fluigtest.New())
	dir, err := os.MkdirTemp("", "fluig")
	if err != nil {
		log.Fatal(err)
	}
	client, err := fluig.New(fluig.Config{Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: dir})
	if err != nil {
		log.Fatal(err)
	}
	return bpm.New(client), func() { server.Close(); _ = os.RemoveAll(dir) }
}

func ExampleService_Move() {
	service, stop := standInEngine()
	defer stop()

	outcome, err := service.Move(context.Background(), 109, bpm.MoveOptions{
		SendOptions: bpm.SendOptions{Fields: map[string]string{"aprovado": "nao"}, Comment: "Sem verba"},
		Take:        true,
	})
	fmt.Println(outcome.Status, err)
	// Output: FINALIZED <nil>
}

func ExampleService_Tasks() {
	service, stop := standInEngine()
	defer stop()

	inbox := bpm.TaskListOptions{Filter: bpm.Filter{Assignee: bpm.Me}, Status: []bpm.TaskStatus{bpm.TaskOpen}}
	for task, err := range service.Tasks(context.Background(), inbox) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(task.RequestID, task.State.Name)
	}
	// Output:
	// 110 Aprovar férias
	// 108 Aprovar compra
	// 107 Emitir pedido
}

func ExampleService_Why() {
	service, stop := standInEngine()
	defer stop()

	diagnosis, err := service.Why(context.Background(), 105, time.Now())
	fmt.Println(diagnosis.Cause, err)
	// Output: empty_pool <nil>
}

func ExampleService_Start() {
	service, stop := standInEngine()
	defer stop()

	fields := form.WithRows(map[string]string{"valor": "120,00", "centro_custo": "1.01"},
		form.ChildRow{"produto": "Caneta", "quantidade": "10"},
		form.ChildRow{"produto": "Papel", "quantidade": "2"},
	)
	outcome, err := service.Start(context.Background(), "compras", bpm.SendOptions{Fields: fields})
	if err != nil {
		log.Panic(err)
	}
	card, err := service.Card(context.Background(), outcome.ID)
	fmt.Println(outcome.ID, outcome.Steps[0].State.Name, card[form.Cell("produto", 2)], err)
	// Output: 111 Aprovar compra Papel <nil>
}

func ExampleService_Request() {
	service, stop := standInEngine()
	defer stop()

	request, err := service.Request(context.Background(), 108)
	fmt.Println(request.Status, request.Fields["valor"], err)

	_, err = service.Request(context.Background(), 9999)
	fmt.Println(errors.Is(err, fluig.ErrNotFound))
	// Output:
	// OPEN 1.234,56 <nil>
	// true
}

func ExampleService_Requests() {
	service, stop := standInEngine()
	defer stop()

	canceled := bpm.RequestListOptions{Filter: bpm.Filter{ProcessIDs: []string{"compras"}}, Status: []bpm.RequestStatus{bpm.RequestCanceled}}
	for request, err := range service.Requests(context.Background(), canceled) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(request.ID, request.Requester.Name)
	}
	// Output: 103 Cecília D'Ávila
}

func ExampleService_History() {
	service, stop := standInEngine()
	defer stop()

	steps, err := service.History(context.Background(), 108)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(steps[len(steps)-1].State.Name)
	// Output: Aprovar compra
}

func ExampleService_Cancel() {
	service, stop := standInEngine()
	defer stop()

	outcome, err := service.Cancel(context.Background(), 109, "Pedido em duplicidade")
	fmt.Println(outcome.Status, err)
	// Output: CANCELED <nil>
}
