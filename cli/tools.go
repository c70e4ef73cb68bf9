package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/op"
)

type toolInfo struct {
	Name        string          `json:"name"`
	Command     string          `json:"command"`
	Toolset     string          `json:"toolset,omitempty"`
	Write       bool            `json:"write"`
	Confirm     op.Confirm      `json:"confirm"`
	Summary     string          `json:"summary"`
	Notes       string          `json:"notes,omitempty"`
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
}

func infoOf(o *op.Op) toolInfo {
	info := toolInfo{Name: o.Tool, Command: o.Command, Write: o.Writes != "", Confirm: cmp.Or(o.Writes, "none"), Summary: o.Summary}
	if o.Exposure != op.ShellOnly {
		info.Toolset = o.Toolset
	}
	return info
}

type toolList []toolInfo

func (list toolList) Prose(string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, tool := range list {
		mark := " "
		if tool.Write {
			mark = "!"
		}
		fmt.Fprintf(table, "%s %s\t%s\t%s\n", mark, tool.Name, tool.Command, tool.Summary)
	}
	_ = table.Flush() // a Builder does not fail
	return text.String()
}

func (a *app) toolsCommand() *urfave.Command {
	spec := op.Spec{Formats: []string{"text"}, DefaultFormat: "text"}
	return &urfave.Command{
		Name: "tools", Usage: "List every operation (! marks a write), or show one's schema", UsageText: "fluig tools [TOOL] [flags]",
		Description: withExamples("It needs no credentials.", "fluig tools\nfluig tools --toolsets core\nfluig tools fluig_dataset_run"),
		Flags:       slices.Concat([]urfave.Flag{toolsetsFlag()}, outputFlags(spec.Formats...), settingFlags()),
		Action: func(_ context.Context, cmd *urfave.Command) error {
			return a.show(cmd, spec, func() (any, error) {
				if cmd.NArg() == 0 {
					return a.listTools(cmd)
				}
				o, err := toolArgument(cmd)
				if err != nil {
					return nil, err
				}
				info := infoOf(o)
				info.Notes, info.InputSchema = o.Notes, o.Schema(nil)
				return info, nil
			})
		},
	}
}

// show prints what produce returns, for a command outside the catalog that has [outputFlags].
func (a *app) show(cmd *urfave.Command, spec op.Spec, produce func() (any, error)) error {
	done, err := a.newRunner(cmd, "")
	if err != nil {
		return err
	}
	defer done()
	printer, err := a.newPrinter(cmd, spec)
	if err != nil {
		return err
	}
	result, err := produce()
	if err != nil {
		return err
	}
	return printer.print(result)
}

func (a *app) listTools(cmd *urfave.Command) (list toolList, err error) {
	ops := catalog.All()
	if cmd.IsSet("toolsets") {
		ops, err = catalog.Select(toolsets(cmd))
	}
	for _, o := range ops {
		if !o.OnlyWrites() || !a.runner.ReadOnly {
			list = append(list, infoOf(o))
		}
	}
	return list, err
}

func toolsetsFlag() urfave.Flag {
	return listFlag("", "toolsets", "`GROUPS` of tools, with commas: "+strings.Join(catalog.Toolsets(), ", ")+"; -NAME leaves one out")
}

func toolsets(cmd *urfave.Command) []string {
	return strings.FieldsFunc(strings.Join(cmd.StringSlice("toolsets"), ","), func(r rune) bool { return r == ',' })
}

func toolArgument(cmd *urfave.Command) (*op.Op, error) {
	if cmd.NArg() != 1 {
		return nil, usageError("name one tool").WithHint("`fluig tools` lists them")
	}
	o := catalog.Tool(cmd.Args().First())
	if o == nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "there is no tool %q", cmd.Args().First()).WithHint("`fluig tools` lists them")
	}
	return o, nil
}
