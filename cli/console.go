package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/console"
)

func (a *app) consoleCommand() *urfave.Command {
	return &urfave.Command{
		Name: "console", Usage: "Work from a page in your browser, starting at triage",
		Description: withExamples("It listens on loopback and prints an address that works once. The guards are those of the command line.", "fluig console --env demo"),
		Flags: append([]urfave.Flag{
			textFlag("", "env", "Open on the environment `NAME`; the page can change it"),
			textFlag("", "port", "Listen on `PORT` instead of a free one"),
		}, settingFlags()...),
		Action: a.serveConsole,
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
	if cmd.IsSet("env") {
		if _, err := a.runner.Config(cmd.String("env")); err != nil {
			return err
		}
	}
	listener, err := listen(":" + cmp.Or(cmd.String("port"), "0"))
	if err != nil {
		return err
	}
	page, err := console.New(ctx, console.Options{Runner: a.runner, Caller: a.userName(), Host: listener.Addr().String(), Env: cmd.String("env")})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	fmt.Fprintln(a.Stdout, page.URL())
	a.notef("open that address in a browser; Ctrl-C stops the console")
	return errors.Join(serveUntilDone(ctx, listener, page), page.Close())
}
