package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/go-fluig/go-fluig/mcp/manager"
)

// The manager's results, as people read them.
type (
	managerChanges manager.Result
	managerListing manager.Listing
	managerDetails manager.Listing
	managerReport  manager.Report
)

// entryText is a heading for each entry, with labelled lines under it.
type entryText struct{ strings.Builder }

func (t *entryText) heading(place manager.Place, outcome string) {
	if place.Client != "" {
		place.Name += fmt.Sprintf(" in %s (%s)", place.Client, place.Scope)
	}
	fmt.Fprintf(t, "%s: %s\n", cmp.Or(place.Name, place.File), outcome)
}

func (t *entryText) line(label, value string) {
	if value != "" {
		fmt.Fprintf(t, "  %-10s %s\n", label, strings.ReplaceAll(value, "\n", `\n`))
	}
}

func (r managerChanges) Prose(string) string {
	var text entryText
	for _, change := range r.Changes {
		text.heading(change.Place, change.Action)
		text.line("file", change.File)
		text.line("note", change.Detail)
		text.line("backup", change.Backup)
		text.line("next", change.Next)
	}
	if len(r.Changes) == 0 {
		text.WriteString("No servers were found.\n")
	}
	if r.DryRun {
		text.WriteString(r.Diff + "Dry run: nothing was written.\n")
		text.line("needs", strings.Join(r.Needs, " "))
	}
	return text.String()
}

func (l managerListing) Prose(string) string {
	if len(l.Servers) == 0 {
		return "No servers. `fluig mcp install` registers this one.\n"
	}
	var text, findings entryText
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tCLIENT\tSCOPE\tSTATE\tORIGIN\tTARGET")
	for _, e := range l.Servers {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", e.Name, e.Client, e.Scope, e.State, cmp.Or(e.Origin, "-"), runewidth.Truncate(e.Target, 60, "..."))
		if len(e.Findings) > 0 {
			findings.WriteString("\n")
			findings.heading(e.Place, e.File)
		}
		for _, finding := range e.Findings {
			findings.line(finding.Kind, finding.Message)
		}
	}
	_ = table.Flush() // a Builder does not fail
	return text.String() + findings.String()
}

func (d managerDetails) Prose(string) string {
	var text entryText
	for _, e := range d.Servers {
		text.heading(e.Place, string(e.State))
		text.line("note", e.Detail)
		text.line("file", e.File)
		text.line("origin", cmp.Or(e.Origin, "not in the registry"))
		text.line(e.Transport, e.Target)
		text.line("directory", e.Definition.Dir)
		for _, name := range slices.Sorted(maps.Keys(e.Definition.Env)) {
			text.line("variable", name+"="+e.Definition.Env[name])
		}
		for _, name := range slices.Sorted(maps.Keys(e.Definition.Headers)) {
			text.line("header", name+": "+e.Definition.Headers[name])
		}
		if e.Registered != nil {
			text.line("registry", e.Registered.Target())
		}
		if !e.TestedAt.IsZero() {
			text.line("tested", e.TestedAt.Format(time.RFC3339))
		}
		for _, finding := range e.Findings {
			text.line(finding.Kind, finding.Message)
		}
	}
	return text.String()
}

func (r managerReport) Prose(string) string {
	var text entryText
	some := func(names []string) string {
		const shown = 5
		switch {
		case len(names) == 0:
			return ""
		case len(names) > shown:
			return fmt.Sprintf("%d: %s, ...", len(names), strings.Join(names[:shown], ", "))
		}
		return fmt.Sprintf("%d: %s", len(names), strings.Join(names, ", "))
	}
	for _, trial := range r.Trials {
		text.heading(trial.Place, string(trial.State))
		text.line("note", trial.Detail)
		text.line("server", trial.Server)
		text.line("protocol", trial.Protocol)
		text.line("tools", some(trial.Tools))
		text.line("prompts", some(trial.Prompts))
		text.line("resources", some(trial.Resources))
	}
	return text.String()
}
