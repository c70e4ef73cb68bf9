// Command query lists the active users of a Fluig server.
//
//	FLUIG_HOST=... FLUIG_USER=... FLUIG_PASS=... go run ./examples/query teste
//
// To try it with no server, start "fluig demo serve" and use the address that
// it prints, with the user demo and the password demo.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

type user struct {
	Code  string `dataset:"colleaguePK.colleagueId"`
	Name  string `dataset:"colleagueName"`
	Login string
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: query ENVIRONMENT")
	}
	client, err := fluig.FromEnv(os.Args[1])
	if err == nil {
		err = printActiveUsers(context.Background(), client.ReadOnly(), os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func printActiveUsers(ctx context.Context, client *fluig.Client, w io.Writer) error {
	result := dataset.New(client).Run(ctx, "colleague", dataset.Query{
		Fields:  []string{"colleaguePK.colleagueId", "colleagueName", "login"},
		Filters: []dataset.Filter{{Field: "active", Op: dataset.Equals, Value: "true"}},
		Order:   "login",
	})
	for u, err := range dataset.Scan[user](result) {
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%q logs in as %q and has the user code %q\n", u.Name, u.Login, u.Code)
	}
	return nil
}
