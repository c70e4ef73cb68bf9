package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/mcp/manager"
)

const referenceNote = "Write a secret as a reference, '${NAME}' in single quotes. Each client gets it in its own syntax, and a literal secret is refused."

func changingVerbs() []managerVerb {
	verbs := []managerVerb{{
		name: "install", arguments: "[NAME] [flags]", summary: "Register this program's server in the agents found",
		notes: "It passes on this shell's FLUIG_ variables: settings by value, credentials by reference. With --env-file the server reads that file instead. " +
			"A client that caps tools gets the core toolset.",
		examples: "fluig mcp install --client opencode --demo --dry-run\nfluig mcp install --client claude-code,codex --demo --read-only --yes",
		flags: append(consentFlags(), switchFlag("", "demo", "Offer the stand-in as the environment demo"),
			switchFlag("", "read-only", "Register a server that refuses every write; it stays so until --read-only=false"), toolsetsFlag()),
		run: installServer,
	}, {
		name: "add", arguments: "NAME --client CLIENT [flags] [-- COMMAND...]", summary: "Register any MCP server, by its command or its URL",
		notes: referenceNote + " With neither command nor URL, it copies what the name has in other clients. The scope is global unless given.",
		examples: "fluig mcp add sandbox --client cursor --scope project --yes -- fluig mcp serve --demo\n" +
			"fluig mcp add docs --client codex --url https://mcp.example.com/mcp --bearer DOCS_TOKEN --allow host:mcp.example.com",
		flags: slices.Concat(consentFlags(), definitionFlags(), []urfave.Flag{switchFlag("", "disabled", "Register it switched off")}),
		run: func(ctx context.Context, c *managerCall) (any, error) {
			def, err := c.definition()
			if err != nil {
				return nil, err
			}
			return changed(c.Add(ctx, c.name, def, manager.AddOptions{Options: c.options(), Disabled: c.cmd.Bool("disabled")}))
		},
	}, {
		name: "edit", arguments: "NAME [flags] [-- COMMAND...]", summary: "Change a registered server",
		notes:    "What is not given stays. With nothing given, it writes the registry's version to the clients again. " + referenceNote,
		examples: "fluig mcp install --client codex --demo --yes\nfluig mcp edit fluig --var FLUIG_READONLY=1 --yes",
		flags:    slices.Concat(consentFlags(), definitionFlags(), []urfave.Flag{listFlag("", "unset", "Take out the variable or header `NAME`")}),
		run: func(ctx context.Context, c *managerCall) (any, error) {
			def, err := c.definition()
			if err != nil {
				return nil, err
			}
			return changed(c.Edit(ctx, c.name, manager.Patch{Set: def, Unset: c.cmd.StringSlice("unset")}, c.options()))
		},
	}, {
		name: "enable", arguments: "NAME [flags]", summary: "Switch a server on",
		examples: "fluig mcp add later --client cursor --disabled -- fluig mcp serve --demo\nfluig mcp enable later --yes",
		flags:    consentFlags(),
		run: func(ctx context.Context, c *managerCall) (any, error) {
			return changed(c.Enable(ctx, c.name, c.options()))
		},
	}, {
		name: "disable", arguments: "NAME [flags]", summary: "Switch a server off",
		notes:    "Where the client has no switch, the entry is taken out and the registry keeps it.",
		examples: "fluig mcp install --client cursor --demo --yes\nfluig mcp disable fluig",
		flags:    []urfave.Flag{needlessYes()},
		run: func(ctx context.Context, c *managerCall) (any, error) {
			return changed(c.Disable(ctx, c.name, c.options()))
		},
	}, {
		name: "remove", arguments: "NAME [flags]", summary: "Take a server's definition out of the clients",
		notes:    "Its logs and the backups of the clients' files stay, unless you agree to that separately.",
		examples: "fluig mcp install --client cursor --demo --yes\nfluig mcp remove fluig --purge",
		flags:    []urfave.Flag{needlessYes(), switchFlag("", "purge", "Also delete its logs, test results and backups")},
		run: func(ctx context.Context, c *managerCall) (any, error) {
			return changed(c.Remove(ctx, c.name, manager.RemoveOptions{Options: c.options(), Purge: c.cmd.Bool("purge")}))
		},
	}, {
		name: "import", arguments: "[NAME] [flags]", summary: "Record servers that are already in the clients",
		notes:    "The clients' files are not touched. An entry with a literal secret is skipped.",
		examples: "fluig mcp import --dry-run",
		flags:    []urfave.Flag{needlessYes()},
		run: func(ctx context.Context, c *managerCall) (any, error) {
			return changed(c.Import(ctx, c.name, c.options()))
		},
	}}
	for i, verb := range verbs {
		verbs[i].output = op.Spec{List: "changes", Formats: []string{"text"}, Columns: []string{"name", "client", "scope", "action", "file", "next"}}
		verbs[i].flags = slices.Concat(selectionFlags(), verb.flags, []urfave.Flag{switchFlag("", "dry-run", "Show the differences and write nothing")})
		if verb.name != "import" {
			verbs[i].flags = append(verbs[i].flags, switchFlag("", "force", "Also replace an entry that someone else made or changed"))
		}
	}
	return verbs
}

// needlessYes lets a script pass --yes to every verb that changes something.
func needlessYes() urfave.Flag {
	flag := switchFlag("", "yes", "")
	flag.Hidden = true
	return flag
}

func (c *managerCall) options() manager.Options {
	return manager.Options{Selection: c.selection(), Consent: c.consent(), Force: c.cmd.Bool("force"), DryRun: c.cmd.Bool("dry-run")}
}

func changed(result manager.Result, err error) (any, error) {
	if result.Changes == nil {
		return nil, err
	}
	return managerChanges(result), err
}

func installServer(ctx context.Context, c *managerCall) (any, error) {
	opts := manager.InstallOptions{
		Options: c.options(), Name: c.name, Environ: c.inherits,
		Toolsets: toolsets(c.cmd), ReadOnly: c.cmd.Bool("read-only"), Demo: c.cmd.Bool("demo"),
		Writable: c.cmd.IsSet("read-only") && !c.cmd.Bool("read-only"),
	}
	if c.cmd.IsSet("env-file") {
		opts.EnvFile = c.abs(c.cmd.String("env-file"))
	}
	_, err := catalog.Select(opts.Toolsets)
	if err == nil {
		opts.Executable, err = os.Executable()
	}
	if err != nil {
		return nil, err
	}
	return changed(c.Install(ctx, opts))
}

func definitionFlags() []urfave.Flag {
	return []urfave.Flag{
		listFlag("", "var", "Pass the variable `NAME` on by reference, or set it as NAME=VALUE"),
		textFlag("", "dir", "Start the command in `DIR`"),
		textFlag("", "url", "Reach the server at `URL`, over Streamable HTTP"),
		listFlag("", "header", "Send `'NAME: VALUE'` to the URL"),
		textFlag("", "bearer", "Send the token in the variable `NAME` to the URL"),
	}
}

// definition reads [definitionFlags]. Its errors repeat no value, which may be a secret.
func (c *managerCall) definition() (manager.Definition, error) {
	def := manager.Definition{URL: c.cmd.String("url"), Env: map[string]string{}, Headers: map[string]string{}}
	if len(c.command) > 0 {
		def.Command, def.Args = c.command[0], c.command[1:]
		if def.Command == "" || def.Command == "false" || def.Command == "true" { // as in "--yes false"
			return def, noMoreArguments(c.cmd, c.command)
		}
	}
	// These are relative to where the user is, whatever --project says.
	if strings.HasPrefix(def.Command, ".") && strings.ContainsAny(def.Command, `/\`) {
		def.Command = c.abs(def.Command)
	}
	if def.Dir = c.cmd.String("dir"); def.Dir != "" && !strings.ContainsAny(def.Dir[:1], "~$") {
		def.Dir = c.abs(def.Dir)
	}
	for _, variable := range c.cmd.StringSlice("var") {
		name, value, hasValue := strings.Cut(variable, "=")
		if !hasValue {
			value = "${" + name + "}"
		}
		def.Env[name] = value
	}
	for _, header := range c.cmd.StringSlice("header") {
		at := strings.IndexAny(header, ":=")
		if at < 0 {
			return def, usageError("--header takes 'NAME: VALUE'")
		}
		def.Headers[strings.TrimSpace(header[:at])] = strings.TrimSpace(header[at+1:])
	}
	if name := c.cmd.String("bearer"); c.cmd.IsSet("bearer") {
		// A token given by mistake must not be stored as a name.
		if name == "" || name != strings.ToUpper(name) && c.getenv(name) == "" {
			return def, usageError("--bearer takes the name of a variable, such as MCP_AUTH_TOKEN, and not the token")
		}
		def.Headers["Authorization"] = "Bearer ${" + name + "}"
	}
	return def, nil
}
