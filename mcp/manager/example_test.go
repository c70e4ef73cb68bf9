package manager_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/go-fluig/go-fluig/mcp/manager"
)

func ExampleManager_Add() {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	// A real program passes os.Getenv.
	variables := map[string]string{"HOME": home, "USERPROFILE": home, "FLUIG_STATE_DIR": home}
	m, err := manager.New(manager.System{Getenv: func(name string) string { return variables[name] }, Project: home})
	if err != nil {
		log.Fatal(err)
	}

	var opts manager.AddOptions
	opts.Clients = []string{"opencode", "codex"}
	opts.Allow = []string{"host:mcp.example.com"}
	result, err := m.Add(context.Background(), "docs", manager.Definition{
		URL:     "https://mcp.example.com/mcp",
		Headers: map[string]string{"Authorization": "Bearer ${DOCS_TOKEN}"},
	}, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range result.Changes {
		fmt.Println(change.Client, change.Action)
	}
	// Output:
	// opencode-v2 added
	// codex added
}
