package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	outputFlagsCategory  = "Output"
	settingFlagsCategory = "Settings"
)

// textFlag takes one value. Numbers are text too, as the parser reads 010 as 8.
func textFlag(category, name, usage string) *urfave.StringFlag {
	return &urfave.StringFlag{Category: category, Name: name, Usage: usage, OnlyOnce: true, Local: true}
}

func switchFlag(category, name, usage string) *urfave.BoolFlag {
	return &urfave.BoolFlag{Category: category, Name: name, Usage: usage, OnlyOnce: true, Local: true, HideDefault: true}
}

func listFlag(category, name, usage string) *urfave.StringSliceFlag {
	return &urfave.StringSliceFlag{Category: category, Name: name, Usage: usage, Local: true}
}

// settingFlags are read by [app.newRunner].
func settingFlags() []urfave.Flag {
	const c = settingFlagsCategory
	return []urfave.Flag{
		textFlag(c, "env-file", "Load variables from `FILE`"),
		switchFlag(c, "read-only", "Refuse every write"),
		textFlag(c, "sandbox", "Read and write local files only under `DIR`"),
		textFlag(c, "audit-log", "Append a JSON line for each call to `FILE`"),
		textFlag(c, "encoding", "Encoding of the text files read, by a `NAME` such as windows-1252"),
	}
}

// callFlags are read by [app.call].
func callFlags() []urfave.Flag {
	const c = settingFlagsCategory
	return append(settingFlags(),
		&urfave.DurationFlag{Category: c, Name: "timeout", Usage: "Give up after `TIME`, such as 90s", OnlyOnce: true, Local: true, HideDefault: true},
		textFlag(c, "har", "Record the traffic, without secrets, in `FILE`"),
	)
}

// outputFlags are read by [app.newPrinter].
func outputFlags(moreFormats ...string) []urfave.Flag {
	const c = outputFlagsCategory
	formats := []string{"table", "json", "jsonl", "csv", "xlsx", "text"}
	for _, format := range moreFormats {
		if format != "text" {
			formats = append(formats, format)
		}
	}
	return []urfave.Flag{
		textFlag(c, "format", "`FORMAT`: "+strings.Join(formats, ", ")),
		textFlag(c, "jq", "Filter the JSON result with `EXPR`"),
		textFlag(c, "jq-each", "Filter each row with `EXPR`, as it arrives and in any format"),
		textFlag(c, "columns", "Print only these `NAMES`, with commas"),
		textFlag(c, "out", "Write to `FILE`, which appears only when complete"),
		textFlag(c, "delimiter", "CSV separator `CHAR`; Brazilian Excel wants ;"),
		switchFlag(c, "bom", "Start CSV with the mark by which Excel knows UTF-8"),
		switchFlag(c, "typed", "In CSV and XLSX, turn texts that are dates or numbers into such"),
		switchFlag(c, "decimal-comma", "Typed CSV with 1234,56 and ; as Brazilian Excel reads it"),
		textFlag(c, "keep-text", "`NAMES` of columns that --typed leaves as text, with commas"),
	}
}

func fieldFlags(f op.Field) (flags []urfave.Flag) {
	if f.File != "" {
		flags = append(flags, textFlag("", f.File, f.Help+", from `FILE` (- for standard input)"))
	}
	if f.Flag == "" {
		return flags
	}
	if f.On != "" {
		return append(flags, switchFlag("", f.Flag, f.Help))
	}
	switch usage := fieldUsage(f); f.Kind {
	case op.Bool:
		return append(flags, switchFlag("", f.Flag, usage))
	case op.List, op.TextMap, op.AnyObject:
		return append(flags, listFlag("", f.Flag, usage))
	default:
		return append(flags, textFlag("", f.Flag, usage))
	}
}

func fieldUsage(f op.Field) string {
	usage := f.Help
	if f.Kind == op.TextMap {
		usage += ", as `NAME=VALUE`"
	}
	if f.Item != nil {
		f.Enum = f.Item.Enum
	}
	if f.Words != nil {
		f.Enum = f.Words
	}
	if len(f.Enum) > 0 {
		usage += " (" + strings.Join(f.Enum, ", ") + ")"
	}
	if f.Default != "" {
		usage += " (default " + f.Default + ")"
	}
	if f.Required && f.Arg == "" && f.File == "" {
		usage += " (required)"
	}
	return usage
}

// addFlags appends the flags whose names cmd does not use yet.
func addFlags(cmd *urfave.Command, flags ...urfave.Flag) {
	for _, flag := range flags {
		if !slices.ContainsFunc(cmd.Flags, func(own urfave.Flag) bool { return own.Names()[0] == flag.Names()[0] }) {
			cmd.Flags = append(cmd.Flags, flag)
		}
	}
}

// outputFlag returns the value of an output flag, unless the operation took that name for an argument.
func outputFlag(cmd *urfave.Command, name string) string {
	for _, flag := range cmd.Flags {
		if text, ok := flag.(*urfave.StringFlag); ok && text.Name == name && text.Category == outputFlagsCategory {
			return cmd.String(name)
		}
	}
	return ""
}
