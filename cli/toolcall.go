package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/op"
)

func (a *app) callCommand() *urfave.Command {
	return &urfave.Command{
		Name: "call", Usage: "Run a tool as an agent would", UsageText: "fluig call TOOL --input JSON [flags]",
		Description: withExamples("The arguments, size limits, sandbox and reply are those of MCP.",
			`fluig call fluig_dataset_run --input '{"env":"demo","name":"colleague","limit":2}'`),
		Flags: slices.Concat([]urfave.Flag{
			textFlag("", "input", "The arguments as a `JSON` object, or - for standard input"),
			textFlag("", "env", "Environment, if the input names none"),
			switchFlag("", "yes", "Add confirm: true to the input"),
			textFlag(outputFlagsCategory, "jq", "Filter the reply with `EXPR`"),
		}, callFlags()),
		Action: a.callTool,
	}
}

func (a *app) callTool(ctx context.Context, cmd *urfave.Command) error {
	o, err := toolArgument(cmd)
	if err != nil {
		return err
	}
	if o.Exposure == op.ShellOnly {
		return usageError("%s is not offered to agents", o.Tool).WithHint("run `fluig %s`", o.Command)
	}
	opts := output.Options{Format: output.JSON, JQ: cmd.String("jq"), Terminal: isTerminal(a.Stdout)}
	if err := opts.Validate(); err != nil {
		return err
	}
	args, err := a.toolInput(cmd)
	if err != nil {
		return err
	}
	req := &op.Request{Op: o, Args: args, Channel: op.CLITool}
	return a.call(ctx, cmd, req, agentSandbox, func(ctx context.Context) error {
		input, _ := json.Marshal(args) // it came from JSON
		reply, err := a.runner.Answer(ctx, req, input)
		if err != nil {
			opts.JQ = ""
		}
		return cmp.Or(err, output.Write(a.Stdout, reply, opts))
	})
}

func (a *app) toolInput(cmd *urfave.Command) (op.Args, error) {
	input := cmd.String("input")
	if input == "-" {
		data, err := a.readStdin()
		if err == nil {
			input, err = textfile.Decode("standard input", data, cmd.String("encoding"))
		}
		if err != nil {
			return nil, err
		}
	}
	args, err := op.ParseArgs([]byte(input))
	if err != nil {
		return nil, err
	}
	if env := cmd.String("env"); env != "" {
		if args["env"] != nil && args["env"] != env {
			return nil, usageError("--env and the input name different environments")
		}
		args["env"] = env
	}
	if cmd.Bool("yes") {
		args["confirm"] = true
	}
	return args, nil
}
