package bpm_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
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
