package cli

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/base/buildinfo"
	"github.com/go-fluig/go-fluig/internal/catalog"
)

// Tree returns every command with its flags.
func Tree() *urfave.Command { return (&app{}).root([]string{"completion"}) }

// root builds the command tree. Only the commands that args may name get their
// flags, which keeps start-up short.
func (a *app) root(args []string) *urfave.Command {
	root := &urfave.Command{
		Name:  "fluig",
		Usage: "work with TOTVS Fluig and RM",
		Description: "Every command that reaches a server names it with --env. Try the stand-in:\n\n" +
			"  fluig dataset run colleague --env demo\n  fluig request why 104 --env demo\n  fluig tools",
		Version: buildinfo.Version(), Reader: a.Stdin, Writer: a.Stdout, ErrWriter: a.Stderr,
		EnableShellCompletion:           true,
		ConfigureShellCompletionCommand: func(cmd *urfave.Command) { cmd.Hidden = false },
		ExitErrHandler:                  func(context.Context, *urfave.Command, error) {},
	}
	for _, o := range catalog.All() {
		path := strings.Fields(o.Command)
		cmd := descend(root, path...)
		cmd.Usage = o.Summary
		if slices.Contains(args, path[0]) && slices.Contains(args, path[len(path)-1]) || slices.Contains(args, "completion") {
			a.bindOperation(cmd, o)
		}
	}
	root.Commands = append(root.Commands, a.toolsCommand(), a.callCommand(), a.consoleCommand())
	descend(root, "env").Commands = a.envCommands()
	descend(root, "demo").Commands = a.demoCommands()
	descend(root, "mcp").Commands = append([]*urfave.Command{a.serveCommand()}, a.managerCommands(args)...)
	slices.SortFunc(root.Commands, func(a, b *urfave.Command) int { return cmp.Compare(a.Name, b.Name) })
	harden(root)
	root.HideHelpCommand = false
	return root
}

// descend returns the command at path, creating the groups on the way.
func descend(cmd *urfave.Command, path ...string) *urfave.Command {
	for _, name := range path {
		child := cmd.Command(name)
		if child == nil {
			child = &urfave.Command{Name: name, Usage: catalog.Nouns[name]}
			cmd.Commands = append(cmd.Commands, child)
		}
		cmd = child
	}
	return cmd
}

// harden turns off the parser's surprises in every command.
func harden(cmd *urfave.Command) {
	cmd.DisableSliceFlagSeparator = true // a comma is part of a value
	cmd.HideHelpCommand = true           // a dataset may be called "help"
	cmd.OnUsageError = func(_ context.Context, cmd *urfave.Command, err error, _ bool) error {
		return badFlag(cmd, err)
	}
	if cmd.Action == nil {
		cmd.Action = listCommands
	}
	if cmd.Usage == "" {
		cmd.Usage = verbs(cmd)
	}
	for _, child := range cmd.Commands {
		harden(child)
	}
}

// badFlag words the parser's complaint, which spells flags with one dash.
func badFlag(cmd *urfave.Command, err error) error {
	message := strings.NewReplacer("flag provided but not defined: -", "unknown flag --", "for flag -", "for --").Replace(err.Error())
	if len(cmd.Commands) == 0 {
		return usageError("%s", message).WithHint("see `%s --help`", cmd.FullName())
	}
	if name := cmd.Args().First(); name != "" && name[0] != '-' && cmd.Command(name) == nil {
		return unknownCommand(cmd, name)
	}
	return usageError("%s", message).WithHint("flags go after the whole command; see `%s --help`", cmd.FullName())
}

func unknownCommand(cmd *urfave.Command, name string) error {
	return usageError("unknown command %q", cmd.FullName()+" "+name).WithHint("there are: %s", verbs(cmd))
}

func verbs(cmd *urfave.Command) string {
	var names []string
	for _, child := range cmd.Commands {
		names = append(names, child.Name)
	}
	return strings.Join(names, ", ")
}

func listCommands(_ context.Context, cmd *urfave.Command) error {
	if name := cmd.Args().First(); name != "" {
		return unknownCommand(cmd, name)
	}
	if noun := strings.TrimSpace(strings.TrimPrefix(cmd.FullName(), "fluig")); sections(noun) != nil {
		_, err := io.WriteString(cmd.Root().Writer, groupedHelp(cmd, noun))
		return err
	}
	return urfave.ShowSubcommandHelp(cmd)
}

// withExamples is the long help of a command.
func withExamples(notes, examples string) string {
	return strings.TrimSpace(notes + "\n\nExamples:\n  " + strings.ReplaceAll(examples, "\n", "\n  "))
}
