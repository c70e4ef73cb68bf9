package cli

import (
	"cmp"
	"context"
	"fmt"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/console"
)

func (a *app) consoleCommand() *urfave.Command {
	return &urfave.Command{
		Name: "console", Usage: "Run operations from a page in your browser",
		Description: withExamples("It listens on loopback and prints an address that works once. The guards are those of the command line.", "fluig console"),
		Flags:       append([]urfave.Flag{textFlag("", "port", "Listen on `PORT` instead of a free one")}, settingFlags()...),
		Action:      a.serveConsole,
	}
}

func (a *app) serveConsole(ctx context.Context, cmd *urfave.Command) error {
	if err := noMoreArguments(cmd, cmd.Args().Slice()); err != nil {
		return err
	}
	done, err := a.newRunner(cmd, "")
	if err != nil {
		return err
	}
	defer done()
	listener, err := listen(":" + cmp.Or(cmd.String("port"), "0"))
	if err != nil {
		return err
	}
	page := console.New(a.runner, a.runner.Environments(), a.userName(), listener.Addr().String())
	fmt.Fprintln(a.Stdout, page.URL())
	a.notef("open that address in a browser; Ctrl-C stops the console")
	return serveUntilDone(ctx, listener, page)
}
