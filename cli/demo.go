package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/op"
)

func (a *app) demoCommands() []*urfave.Command {
	return []*urfave.Command{{
		Name: "reset", Usage: "Return --env demo to its original data",
		Description: withExamples("", "fluig demo reset"),
		Action: func(_ context.Context, cmd *urfave.Command) error {
			dir, err := (&op.Runner{Getenv: a.getenv}).DemoDir()
			if err = errors.Join(err, noMoreArguments(cmd, cmd.Args().Slice())); err != nil {
				return err
			}
			if err := errors.Join(fluigtest.Reset(dir), os.RemoveAll(catalog.BatchDir(filepath.Dir(dir), op.Demo))); err != nil {
				return err
			}
			a.notef("demo: the stand-in is back to its original data")
			return nil
		},
	}, {
		Name: "serve", Usage: "Serve a fresh stand-in on a free loopback port",
		Description: withExamples("The first line of output is its URL. Log in as demo with the password demo. Its data lasts until it stops.",
			"fluig demo serve\nfluig demo serve --fluig-version 2.0 --empty"),
		Flags: []urfave.Flag{
			textFlag("", "port", "Listen on `PORT` instead of a free one"),
			textFlag("", "fluig-version", "Answer as Fluig `VERSION` 1.8 (default) or 2.0"),
			switchFlag("", "empty", "Start without custom datasets, forms and processes"),
			&urfave.IntFlag{Name: "id-offset", Usage: "Shift generated ids by `N`, as another server would", Config: urfave.IntegerConfig{Base: 10}},
		},
		Action: a.serveDemo,
	}}
}

func (a *app) serveDemo(ctx context.Context, cmd *urfave.Command) error {
	generation := fluigtest.Generation(cmp.Or(cmd.String("fluig-version"), string(fluigtest.V18)))
	if generation != fluigtest.V18 && generation != fluigtest.V20 {
		return usageError("--fluig-version is %q; use 1.8 or 2.0", generation)
	}
	opts := []fluigtest.Option{fluigtest.WithGeneration(generation), fluigtest.WithIDOffset(cmd.Int("id-offset"))}
	if cmd.Bool("empty") {
		opts = append(opts, fluigtest.WithEmptyCompany())
	}
	listener, err := listen(":" + cmp.Or(cmd.String("port"), "0"))
	if err != nil {
		return err
	}
	fmt.Fprintf(a.Stdout, "http://%s\n", listener.Addr())
	a.notef("demo: a stand-in with fictional data, not a real Fluig server; log in as demo / demo")
	return serveUntilDone(ctx, listener, fluigtest.New(opts...))
}
