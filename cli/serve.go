package cli

import (
	"context"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp"
)

func (a *app) serveCommand() *urfave.Command {
	return &urfave.Command{
		Name: "serve", Usage: "Serve the tools to an agent over MCP",
		Description: withExamples("It speaks on standard input and output, and writes one audit line a call to standard error.",
			"fluig mcp serve --demo\nfluig mcp serve --demo --read-only --toolsets core"),
		Flags:  append([]urfave.Flag{switchFlag("", "demo", "Offer the stand-in as the environment demo"), toolsetsFlag()}, settingFlags()...),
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
	envs := a.runner.Environments(a.Environ)
	if len(envs) == 0 { // the tools are still listed, so that the agent can say what is missing
		a.notef("warning: no environment is configured; set FLUIG_HOST, FLUIG_USER and a credential, or add --demo")
	}
	err = mcp.New(mcp.Options{Runner: a.runner, Toolsets: toolsets(cmd), Envs: envs}).ServeStdio(ctx, a.Stdin, a.Stdout)
	if fluig.CodeOf(err) == fluig.ErrCanceled {
		return nil
	}
	return err
}
