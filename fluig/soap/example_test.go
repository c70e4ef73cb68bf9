package soap_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// The client fills in the login, the password, the tenant and the user code.
func ExampleService_Do() {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	stateDir, _ := os.MkdirTemp("", "fluig")
	defer func() { _ = os.RemoveAll(stateDir) }()
	client, err := fluig.New(fluig.Config{Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: stateDir})
	if err != nil {
		log.Panic(err)
	}

	engine := soap.Service{Path: "/webdesk/ECMWorkflowEngineService", Namespace: "http://ws.workflow.ecm.technology.totvs.com/"}
	call := soap.Call{Effect: fluig.Read, Operation: "getAvailableProcess", Parts: soap.Auth(soap.Value("userId", soap.UserCode))}
	var answer struct {
		Processes []string `xml:"AvailableProcesses>item>processId"`
	}
	if err := engine.Do(context.Background(), client, call, &answer); err != nil {
		log.Panic(err)
	}
	fmt.Printf("%q\n", answer.Processes)
	// Output:
	// ["Pedido de férias" "compras"]
}
