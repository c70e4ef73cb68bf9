package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"
)

// section is a heading of the help, and its commands in the order of use.
type section struct{ title, commands string }

const (
	daily     = "Every day"
	inherited = "Kept for users of fluig-mcp"
)

// sections groups the commands under a noun, or with no noun those of the top level.
// An empty section takes the commands that no other names.
func sections(noun string) []section {
	switch noun {
	case "":
		return []section{
			{"Set up", "env doctor ping whoami session demo console completion"},
			{"Write, test and deploy a project", "init new check test diff deploy pull watch undo uses grep"},
			{"Work with requests", "task request triage log"},
			{"Work with data and documents", "dataset card ged db rm"},
			{"Change one thing on a server", "process form event mechanism widget"},
			{"Administer", "user group role replacement job service server"},
			{"Use with agents", "mcp tools call"},
		}
	case "request":
		return []section{
			{daily, "list get why history card start move take cancel comment comments export"},
			{"Repair", "transfer deadline retry skip convert error-log"},
			{},
			{inherited, "active-states next-states eligible eligible-at-start field thread move-rest"},
		}
	case "process":
		return []section{
			{daily, "list versions states stats events yaml diagram"},
			{"Change and release", "build publish set-event release withdraw delete-version export import create"},
			{},
			{inherited, "version event form image exportable deploy set-diagram patch-events patch-event-sql widget widget-events"},
		}
	case "dataset":
		return []section{{daily, "run list get save structure history restore"}, {}, {inherited, "state"}}
	case "card":
		return []section{{daily, "list get create update delete export"}, {}, {inherited, "rows save"}}
	}
	return nil
}

// withoutHelpWords turns a request for grouped help into the bare command, which prints it.
// The parser's own help can group only in alphabetical order.
func withoutHelpWords(args []string) []string {
	rest := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return slices.Contains([]string{"--help", "-h", "help", "h"}, word) })
	if len(rest) <= 1 && sections(strings.Join(rest, "")) != nil {
		return rest
	}
	return args
}

func groupedHelp(cmd *urfave.Command, noun string) string {
	groups, commands := sections(noun), cmd.VisibleCommands()
	if !slices.Contains(groups, section{}) {
		groups = append(groups, section{})
	}
	var named []string
	for _, s := range groups {
		named = append(named, strings.Fields(s.commands)...)
	}
	width, others := 0, ""
	for _, child := range commands {
		if width = max(width, len(child.Name)); !slices.Contains(named, child.Name) {
			others += " " + child.Name
		}
	}
	path := strings.TrimSpace("fluig " + noun)
	var text strings.Builder
	fmt.Fprintln(&text, strings.TrimSpace(path+" - "+cmd.Usage+"\n\n"+cmd.Description))
	for _, s := range groups {
		heading := "\n" + cmp.Or(s.title, "More") + ":\n"
		for name := range strings.FieldsSeq(cmp.Or(s.commands, others)) {
			if child := cmd.Command(name); child != nil {
				fmt.Fprintf(&text, "%s  %-*s  %s\n", heading, width, name, child.Usage)
				heading = ""
			}
		}
	}
	fmt.Fprintf(&text, "\n`%s COMMAND --help` shows a command's flags and examples.\n", path)
	return text.String()
}
