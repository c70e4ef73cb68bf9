package cli

import (
	"context"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/mcp/manager"
)

// managerVerb is a command of the MCP manager. These reach no Fluig server, so they are not in the catalog.
type managerVerb struct {
	name, arguments string
	summary, notes  string
	examples        string
	flags           []urfave.Flag
	output          op.Spec
	run             func(context.Context, *managerCall) (any, error)
}

// managerCommands are the verbs of `fluig mcp` besides serve. They are built only when args may name them.
func (a *app) managerCommands(args []string) (commands []*urfave.Command) {
	if !slices.Contains(args, "mcp") && !slices.Contains(args, "completion") {
		return nil
	}
	for _, verb := range append(changingVerbs(), readingVerbs()...) {
		commands = append(commands, &urfave.Command{
			Name: verb.name, Usage: verb.summary, UsageText: "fluig mcp " + verb.name + " " + verb.arguments,
			Description: withExamples(verb.notes, verb.examples),
			Flags: slices.Concat(verb.flags, outputFlags(verb.output.Formats...), []urfave.Flag{
				textFlag(settingFlagsCategory, "env-file", "Load variables from `FILE`"),
				textFlag(settingFlagsCategory, "sandbox", "Write --out only under `DIR`"),
			}),
			Action: func(ctx context.Context, cmd *urfave.Command) error { return a.runManagerVerb(ctx, cmd, verb) },
		})
	}
	return commands
}

// managerCall is one run of a verb.
type managerCall struct {
	*app
	*manager.Manager
	cmd      *urfave.Command
	name     string
	command  []string // the words after the name
	inherits []string // the process's variables, without those of --env-file
}

// runManagerVerb prints a result even when an error comes with it.
func (a *app) runManagerVerb(ctx context.Context, cmd *urfave.Command, verb managerVerb) error {
	c := &managerCall{app: a, cmd: cmd, command: cmd.Args().Slice(), inherits: a.Environ}
	if strings.Contains(verb.arguments, "NAME") && len(c.command) > 0 {
		c.name, c.command = c.command[0], c.command[1:]
	}
	if strings.HasPrefix(verb.arguments, "NAME") && c.name == "" {
		return usageError("name the server").WithHint("see `%s --help`", cmd.FullName())
	}
	if !strings.Contains(verb.arguments, "COMMAND") {
		if err := noMoreArguments(cmd, c.command); err != nil {
			return err
		}
	}
	var failure error
	err := a.show(cmd, verb.output, func() (result any, err error) {
		if out := outputFlag(cmd, "out"); out != "" && out != "-" {
			if err := a.runner.Files.CheckWrite(out); err != nil {
				return nil, err
			}
		}
		if c.Manager, err = a.newManager(cmd.String("project")); err != nil {
			return nil, err
		}
		if result, failure = verb.run(ctx, c); result == nil {
			return nil, failure
		}
		return result, nil
	})
	if err != nil {
		return err
	}
	return failure
}

func (a *app) newManager(project string) (*manager.Manager, error) {
	sys := manager.System{Getenv: a.getenv, Project: a.abs(project), Show: func(text string) { a.notef("%s", text) }}
	if isTerminal(a.Stdin) && isTerminal(a.Stderr) {
		sys.Ask = a.ask
	}
	return manager.New(sys)
}

func selectionFlags() []urfave.Flag {
	return []urfave.Flag{
		listFlag("", "client", "`CLIENT`, or several with commas: "+strings.Join(manager.Clients(), ", ")),
		textFlag("", "scope", "`SCOPE`: global, project, or local (Claude Code)"),
		textFlag("", "project", "`DIR` of the project scope (default: the working directory)"),
	}
}

func (c *managerCall) selection() manager.Selection {
	return manager.Selection{Clients: c.words("client"), Scope: strings.ToLower(c.cmd.String("scope"))}
}

func consentFlags() []urfave.Flag {
	return []urfave.Flag{
		switchFlag("", "yes", "Agree to running the command, and to nothing else"),
		listFlag("", "allow", "Agree to `KIND`: download, path, or host:NAME for each host"),
	}
}

func (c *managerCall) consent() manager.Consent {
	return manager.Consent{Run: c.cmd.Bool("yes"), Allow: c.words("allow")}
}

// words returns the values of a list flag, split at commas and in lower case.
func (c *managerCall) words(flag string) []string {
	all := strings.ToLower(strings.Join(c.cmd.StringSlice(flag), ","))
	return strings.FieldsFunc(all, func(r rune) bool { return r == ',' || r == ' ' })
}
