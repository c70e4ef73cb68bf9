package project_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/project"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// demo returns a client of the stand-in server. A real program calls fluig.FromEnv("prod").
func demo() (client *fluig.Client, stop func()) {
	server, state := httptest.NewServer(fluigtest.New()), must(os.MkdirTemp("", "state"))
	client = must(fluig.New(fluig.Config{Name: "demo", Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: state}))
	return client, func() { server.Close(); _ = os.RemoveAll(state) }
}

func ExampleProject_Check() {
	p := must(project.Open("../../examples/project", project.Options{}))
	fmt.Println(len(must(p.Check()).Errors()), "errors")
	// Output: 0 errors
}

func ExampleProject_Diff() {
	client, stop := demo()
	defer stop()
	p := must(project.Open("../../examples/project", project.Options{Paths: []string{"datasets", "forms"}}))
	for _, change := range must(p.Diff(context.Background(), client)).Changes {
		fmt.Println(change.Kind, change.ID, change.Status)
	}
	// Output:
	// dataset ds_leave_types added
	// form ds_vacation added
}

func ExampleProject_Deploy() {
	client, stop := demo()
	defer stop()
	p := must(project.Open("../../examples/project", project.Options{}))
	for _, step := range must(p.Deploy(context.Background(), client, project.DeployOptions{})).Steps {
		fmt.Println(step.Action, step.Kind, step.ID)
	}
	// Output:
	// create dataset ds_leave_types
	// create mechanism mec_hr
	// create form ds_vacation
	// create process vacation
	// create event afterActivateUser
	// release process vacation
}

func ExampleProject_Pull() {
	client, stop := demo()
	defer stop()
	dir := must(os.MkdirTemp("", "project"))
	defer func() { _ = os.RemoveAll(dir) }()
	p := must(project.Open(dir, project.Options{Paths: []string{"datasets/ds_produtos.js"}}))
	for _, file := range must(p.Pull(context.Background(), client, project.PullOptions{})).Files {
		fmt.Println(file.Status, file.Path)
	}
	// Output:
	// created datasets/ds_produtos.js
	// created fluig.toml
}
