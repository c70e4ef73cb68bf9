package cli

import (
	"context"
	"slices"
	"strconv"
	"unicode/utf8"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/mcp/manager"
)

func readingVerbs() []managerVerb {
	const installed = "fluig mcp install --client opencode --demo --yes\n"
	servers := op.Spec{List: "servers", Formats: []string{"text"}, Columns: []string{"name", "client", "scope", "state", "origin", "target"}}
	all := func() urfave.Flag { return switchFlag("", "all", "Include the entries registered for other projects") }
	return []managerVerb{{
		name: "list", arguments: "[flags]", summary: "List the agents' servers, and what is wrong with them",
		notes:    "It flags names that collide, entries that shadow others, drift from the registry and literal secrets. It starts nothing.",
		examples: "fluig mcp list\nfluig mcp list --client claude-code --exit-code",
		flags:    append(selectionFlags(), all(), switchFlag("", "exit-code", "Exit with 7 if anything is flagged")),
		output:   servers, run: listServers,
	}, {
		name: "show", arguments: "NAME [flags]", summary: "Show a server as each client has it, with secrets masked",
		examples: installed + "fluig mcp show fluig",
		flags:    append(selectionFlags(), all()),
		output:   servers, run: listServers,
	}, {
		name: "test", arguments: "NAME [flags]", summary: "Start a server for a moment and list what it offers",
		notes:    "It calls no tool, and ends the server's whole process tree. It exits with 3 if the server wants a credential, and with 1 if it fails.",
		examples: installed + "fluig mcp test fluig --yes",
		flags: slices.Concat(selectionFlags(), consentFlags(), []urfave.Flag{
			&urfave.DurationFlag{Name: "timeout", Usage: "Give up after `TIME` (default 30s)", OnlyOnce: true, Local: true, HideDefault: true},
		}),
		output: op.Spec{List: "tests", Formats: []string{"text"}, Columns: []string{"name", "client", "scope", "state", "server", "detail"}},
		run:    testServer,
	}, {
		name: "logs", arguments: "NAME [flags]", summary: "Show what a server wrote to standard error in its last test, redacted",
		examples: installed + "fluig mcp test fluig --yes\nfluig mcp logs fluig",
		run: func(_ context.Context, c *managerCall) (any, error) {
			text, err := c.Logs(c.name)
			if err != nil {
				return nil, err
			}
			if text == "" {
				c.notef("it wrote nothing")
			}
			return op.Text{Text: text, Characters: utf8.RuneCountInString(text)}, nil
		},
	}, {
		name: "audit", arguments: "[NAME] [flags]", summary: "Show who changed or tested which server, and when",
		examples: "fluig mcp audit --limit 20",
		flags:    []urfave.Flag{textFlag("", "limit", "Show only the last `N` events")},
		output:   op.Spec{List: "events", Columns: []string{"at", "user", "command", "name", "client", "scope", "outcome", "reaches"}},
		run:      auditServers,
	}}
}

func listServers(_ context.Context, c *managerCall) (any, error) {
	listing, err := c.List(manager.ListOptions{Selection: c.selection(), Name: c.name, All: c.cmd.Bool("all")})
	if err != nil {
		return nil, err
	}
	if c.name != "" {
		return managerDetails(listing), nil
	}
	flagged := len(listing.Warnings)
	for _, entry := range listing.Servers {
		flagged += len(entry.Findings)
	}
	if flagged > 0 && c.cmd.Bool("exit-code") {
		err = fluig.Errorf(op.ErrFindings, "%d finding(s)", flagged)
	}
	return managerListing(listing), err
}

func testServer(ctx context.Context, c *managerCall) (any, error) {
	if c.cmd.IsSet("timeout") && c.cmd.Duration("timeout") <= 0 {
		return nil, usageError("--timeout must be positive, such as 90s")
	}
	report, err := c.Test(ctx, c.name, manager.TestOptions{Selection: c.selection(), Consent: c.consent(), Timeout: c.cmd.Duration("timeout")})
	if report.Trials == nil {
		return nil, err
	}
	return managerReport(report), err
}

func auditServers(_ context.Context, c *managerCall) (any, error) {
	trail, err := c.Audit(c.name)
	if err != nil {
		return nil, err
	}
	if c.cmd.IsSet("limit") {
		limit, err := strconv.Atoi(c.cmd.String("limit"))
		if err != nil || limit < 1 {
			return nil, usageError("--limit must be a positive whole number")
		}
		trail.Events = trail.Events[max(0, len(trail.Events)-limit):]
	}
	return trail, nil
}
