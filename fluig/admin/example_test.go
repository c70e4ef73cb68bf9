package admin_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func Example() {
	// A stand-in server. For a real one, call fluig.FromEnv("teste").
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	dir, _ := os.MkdirTemp("", "fluig-example-")
	defer func() { _ = os.RemoveAll(dir) }()
	client, err := fluig.New(fluig.Config{Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: dir})
	if err != nil {
		log.Panic(err)
	}

	ctx, groups := context.Background(), admin.New(client).Groups()
	if _, err := groups.AddMember(ctx, "Juridico", "ana.souza"); err != nil {
		log.Panic(err)
	}
	members, err := groups.Members(ctx, "Juridico")
	if err != nil {
		log.Panic(err)
	}
	for _, user := range members {
		fmt.Println(user.Login, user.Code)
	}
	// Output: ana.souza 00042
}

func ExampleCheckCron() {
	fmt.Println(admin.CheckCron("0 30 2 * * ?"))
	fmt.Println(admin.CheckCron("30 2 * * *"))
	// Output:
	// <nil>
	// "30 2 * * *" is not a Quartz cron expression: it has 5 fields, as in Unix cron, and Quartz starts with the seconds
}

func ExampleService_User() {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	client, err := fluig.New(fluig.Config{Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password}, fluig.WithMemoryState())
	if err != nil {
		log.Panic(err)
	}

	user, err := admin.New(client).User(context.Background(), "ana.souza")
	fmt.Println(user.Code, user.FullName, err)
	// Output: 00042 Ana Conceição Souza <nil>
}
