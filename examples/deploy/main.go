// Command deploy shows the plan for a Studio project, and deploys it if told to.
//
//	FLUIG_HOST=... FLUIG_USER=... FLUIG_PASS=... go run ./examples/deploy -yes examples/project teste
//
// To try it with no server, start "fluig demo serve" and use the address that
// it prints, with the user demo and the password demo.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/project"
)

func main() {
	log.SetFlags(0)
	yes := flag.Bool("yes", false, "deploy; without it, only show the plan")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: deploy [-yes] FOLDER ENVIRONMENT")
	}
	if err := deploy(flag.Arg(0), flag.Arg(1), *yes); err != nil {
		log.Fatal(err)
	}
}

func deploy(dir, env string, yes bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // Ctrl-C rolls back
	defer stop()
	client, err := fluig.FromEnv(env)
	if err != nil {
		return err
	}
	p, err := project.Open(dir, project.Options{})
	if err != nil {
		return err
	}
	done, err := p.Deploy(ctx, client, project.DeployOptions{DryRun: !yes})
	if done.Plan != nil {
		fmt.Print(done.Prose("text"))
		for _, warning := range done.Warnings {
			log.Print("warning: ", warning)
		}
	}
	return err
}
