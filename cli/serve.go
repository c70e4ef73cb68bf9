package cli

import (
	"context"
	"slices"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/mcp"
)

func (a *app) serveCommand() *urfave.Command {
	return &urfave.Command{
		Name: "serve", Usage: "Serve the tools to an agent over MCP",
		Description: withExamples("It speaks on standard input and output, or with --http at /mcp, and writes one audit line a call to standard error.",
			"fluig mcp serve --demo\nfluig mcp serve --demo --read-only --toolsets core"),
		Flags: slices.Concat([]urfave.Flag{
			switchFlag("", "demo", "Offer the stand-in as the environment demo"),
			toolsetsFlag(),
			switchFlag("", "ask-human", "Run a production write only after the person has seen its dry run and said yes"),
		}, httpFlags(), settingFlags()),
		Action: a.serve,
	}
}

func (a *app) serve(ctx context.Context, cmd *urfave.Command) error {
	if err := noMoreArguments(cmd, cmd.Args().Slice()); err != nil {
		return err
	}
	done, err := a.newRunner(cmd, agentSandbox)
	if err != nil {
		return err
	}
	defer done()
	a.runner.Demo = cmd.Bool("demo")
	if a.runner.Audit == nil {
		a.runner.Audit = a.Stderr
	}
	server := &mcp.Server{Runner: a.runner, Envs: a.runner.Environments(), AskHuman: cmd.Bool("ask-human")}
	if server.Tools, err = catalog.Select(toolsets(cmd)); err != nil {
		return err
	}
	if len(server.Envs) == 0 { // the tools are still listed, so that the agent can say what is missing
		a.notef("warning: no environment is configured; save one with `fluig env add`, set FLUIG_HOST, FLUIG_USER and a credential, or add --demo")
	}
	if cmd.IsSet("http") {
		return a.serveHTTP(ctx, cmd, server)
	}
	for _, flag := range httpFlags() {
		if name := flag.Names()[0]; cmd.IsSet(name) {
			return usageError("--%s needs --http", name)
		}
	}
	err = server.ServeStdio(ctx, a.Stdin, a.Stdout)
	if fluig.CodeOf(err) == fluig.ErrCanceled {
		return nil
	}
	return err
}
