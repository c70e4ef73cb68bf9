package fluig_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// A program would call fluig.FromEnv("teste"); this one brings its own server.
func Example() {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	stateDir, _ := os.MkdirTemp("", "fluig")
	defer func() { _ = os.RemoveAll(stateDir) }()

	for _, password := range []string{"wrong", "wrong", "demo"} {
		client, err := fluig.New(fluig.Config{Host: server.URL, User: "demo", Password: password, StateDir: stateDir})
		if err != nil {
			log.Fatal(err)
		}
		switch id, err := client.Identity(context.Background()); {
		case errors.Is(err, fluig.ErrLoginBlocked):
			fmt.Println("not sent again")
		case err != nil:
			fmt.Println(err)
		default:
			fmt.Println("user code", id.Code)
		}
	}
	// Output:
	// the server refused the login of demo
	// not sent again
	// user code 00001
}

func ExampleFromEnv() {
	// It reads FLUIG_HOST and the like, or what `fluig env add teste` saved.
	client, err := fluig.FromEnv("teste")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(client.Ping(context.Background()))
}
