package cli

import (
	"context"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/op"
)

// bindOperation makes cmd the command of o.
func (a *app) bindOperation(cmd *urfave.Command, o *op.Op) {
	var arguments, synopsis []string
	for _, f := range o.Fields() {
		addFlags(cmd, fieldFlags(f)...)
		if f.Arg != "" {
			synopsis = append(synopsis, argumentSynopsis(f))
			arguments = append(arguments, f.Label()+": "+fieldUsage(f))
		}
	}
	addFlags(cmd, append(outputFlags(o.Formats...), callFlags()...)...)
	cmd.UsageText = strings.Join(append([]string{"fluig", o.Command}, append(synopsis, "[flags]")...), " ")
	cmd.Description = withExamples(strings.TrimSpace(withCommandNames(o.Notes)+"\n\n"+strings.Join(arguments, "\n")), o.Example)
	cmd.Action = func(ctx context.Context, cmd *urfave.Command) error { return a.runOperation(ctx, cmd, o) }
}

var toolName = lazy.Regexp(`fluig_[a-z_]+`)

// withCommandNames names by its command each tool that the notes mention.
func withCommandNames(notes string) string {
	if !strings.Contains(notes, "fluig_") {
		return notes
	}
	return toolName().ReplaceAllStringFunc(notes, func(name string) string {
		if o := catalog.Tool(name); o != nil {
			return "`fluig " + o.Command + "`"
		}
		return name
	})
}

func argumentSynopsis(f op.Field) string {
	synopsis := f.Label()
	if f.Kind == op.List {
		synopsis += "..."
	}
	if !f.Required {
		synopsis = "[" + synopsis + "]"
	}
	return synopsis
}

func (a *app) runOperation(ctx context.Context, cmd *urfave.Command, o *op.Op) error {
	req := &op.Request{Op: o, Channel: op.CLI, Args: op.Args{}, TextFiles: map[string]string{}}
	if err := readArguments(cmd, req); err != nil {
		return err
	}
	return a.call(ctx, cmd, req, "", func(ctx context.Context) error {
		printer, err := a.newPrinter(cmd, o.Spec)
		if err != nil {
			return err
		}
		req.Outputs = append(req.Outputs, printer.outputs()...)
		if o.OwnOut && printer.file != "" {
			req.Out = printer.handOver()
		}
		bar := a.newProgressBar()
		printer.bar = bar
		defer bar.clear()
		req.Progress = bar.update
		req.Deliver = func(result any) error {
			bar.clear()
			return printer.print(bar.counting(result))
		}
		if isTerminal(a.Stdin) && isTerminal(a.Stderr) {
			req.Approve = func(ctx context.Context, env string, plan any) error {
				bar.clear()
				return a.approve(ctx, env, plan)
			}
		}
		return a.runner.Run(ctx, req)
	})
}

// readArguments turns the command line into the arguments that an agent would send.
func readArguments(cmd *urfave.Command, req *op.Request) error {
	positional := cmd.Args().Slice()
	for _, f := range req.Op.Fields() {
		var words []string
		switch {
		case f.Flag != "" && cmd.IsSet(f.Flag):
			words = flagWords(cmd, f)
		case f.Arg != "" && f.Kind == op.List:
			words, positional = positional, nil
		case f.Arg != "" && len(positional) > 0:
			words, positional = positional[:1], positional[1:]
		}
		if f.File != "" && cmd.IsSet(f.File) {
			req.TextFiles[f.Name] = cmd.String(f.File)
		}
		if len(words) == 0 {
			continue
		}
		value, err := f.FromWords(words)
		if err != nil {
			return err
		}
		req.Args[f.Name] = value
	}
	return noMoreArguments(cmd, positional)
}

func flagWords(cmd *urfave.Command, f op.Field) []string {
	switch value := cmd.Value(f.Flag).(type) {
	case bool:
		return []string{strconv.FormatBool(value)}
	case []string:
		return value
	}
	return []string{cmd.String(f.Flag)}
}

// noMoreArguments also catches "--yes false", which parses as yes and an argument.
func noMoreArguments(cmd *urfave.Command, rest []string) error {
	if len(rest) == 0 {
		return nil
	}
	return usageError("unexpected argument %q", rest[0]).WithHint("a switch takes no value (or use --name=false); see `%s --help`", cmd.FullName())
}
