package cli

import (
	"context"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/keyring"
	"github.com/go-fluig/go-fluig/internal/base/variables"
	"github.com/go-fluig/go-fluig/internal/op"
)

// envCommands manage the saved environments. They are no operations, so that no agent can change where a password goes.
func (a *app) envCommands() []*urfave.Command {
	return []*urfave.Command{{
		Name: "add", Usage: "Save a server under a name, with its password in the system's keyring", UsageText: "fluig env add NAME --host URL --user LOGIN [flags]",
		Description: "It asks for the password, tries it once, and saves nothing if that fails. With no terminal it reads the password from standard input.\n" +
			"Run it again to change the password. For example: fluig env add teste --host https://fluig-teste.example.com/portal/p/1/home --user ana.souza",
		Flags: slices.Concat([]urfave.Flag{
			textFlag("", "host", "The server's `URL`; the address of any page of its portal will do"),
			textFlag("", "user", "Your `LOGIN`"),
			switchFlag("", "production", "Writes need confirmation. If not given it is asked, and with no terminal it is on; turn it off with --production=false"),
			textFlag("", "password-command", "Get the password from `COMMAND` each time, instead of the keyring"),
			switchFlag("", "oauth", "Ask for the four OAuth keys of an application user, instead of a password"),
			switchFlag("", "force", "Replace an environment of this name that has another host"),
		}, outputFlags()),
		Action: func(ctx context.Context, cmd *urfave.Command) error {
			return a.show(cmd, op.Spec{}, func() (any, error) { return a.addEnvironment(ctx, cmd) })
		},
	}, {
		Name: "list", Usage: "List the environments, saved or set by variables",
		Description: withExamples("It sends nothing, and does not open the keyring.", "fluig env list"),
		Flags:       append(outputFlags(), textFlag(settingFlagsCategory, "env-file", "Load variables from `FILE`")),
		Action: func(_ context.Context, cmd *urfave.Command) error {
			spec := op.Spec{List: "items", Columns: []string{"name", "host", "user", "production", "credential", "source"}}
			return a.show(cmd, spec, func() (any, error) { return a.listEnvironments(cmd) })
		},
	}, {
		Name: "remove", Usage: "Forget a saved environment and its password", UsageText: "fluig env remove NAME",
		Description: "Backups and other state about its server stay.",
		Action:      a.removeEnvironment, ShellComplete: func(context.Context, *urfave.Command) { a.offerEnvironments() },
	}}
}

type environment struct {
	Name       string `json:"name"`
	Host       string `json:"host"`
	User       string `json:"user"`
	Production bool   `json:"production"`
	Credential string `json:"credential"`
	Source     string `json:"source"` // saved or variables
}

type environmentList struct {
	Environments []environment `json:"items"`
	Warnings     []string      `json:"warnings,omitempty"`
}

func (a *app) listEnvironments(cmd *urfave.Command) (environmentList, error) {
	list := environmentList{Environments: []environment{}}
	all, err := variables.LoadSaved(a.getenv)
	if err != nil {
		return list, fluig.Errorf(fluig.ErrConfig, "%w", err)
	}
	for _, name := range variables.Environments(a.Environ) {
		saved, isSaved := all[name]
		source, getenv := "variables", a.getenv
		if isSaved && variables.NamesHost(name, a.getenv) {
			list.Warnings = append(list.Warnings, "variables name the host of "+name+", so what was saved under that name is not used")
		} else if isSaved {
			source = "saved"
		}
		inKeyring := source == "saved" && saved.Keyring == variables.KeyringOAuth
		if inKeyring { // any keys will do, and then the keyring stays closed
			getenv = func(variable string) string {
				if strings.HasPrefix(variable, "FLUIG_OAUTH_") {
					return "unread"
				}
				return a.getenv(variable)
			}
		}
		config, err := fluig.LoadConfig(name, getenv)
		if err != nil {
			list.Warnings = append(list.Warnings, err.Error())
		}
		if strings.ContainsAny(config.Host, "@?#") {
			config.Host = "" // it may hold a password
		}
		list.Environments = append(list.Environments, environment{name, config.Host, config.User, config.Production, config.Credential(), source})
	}
	if len(list.Environments) == 0 {
		a.notef("there is only --env demo so far; add a server with `fluig env add NAME --host URL --user LOGIN`")
	}
	return list, noMoreArguments(cmd, cmd.Args().Slice())
}

func environmentName(cmd *urfave.Command) (string, error) {
	if cmd.NArg() == 0 {
		return "", usageError("name the environment").WithHint("see `%s --help`", cmd.FullName())
	}
	return cmd.Args().First(), noMoreArguments(cmd, cmd.Args().Tail())
}

func keyringEntry(name string, saved variables.Saved) keyring.Entry {
	return keyring.Entry{Env: name, Host: saved.Host, User: saved.User}
}

func (a *app) removeEnvironment(ctx context.Context, cmd *urfave.Command) error {
	name, err := environmentName(cmd)
	if err != nil {
		return err
	}
	var removed variables.Saved
	err = variables.EditSaved(ctx, a.getenv, func(all map[string]variables.Saved) error {
		if removed = all[name]; removed.Host == "" {
			return fluig.Errorf(fluig.ErrNotFound, "no environment %q is saved", name).WithHint("`fluig env list` shows them; one from variables goes when you unset those")
		}
		delete(all, name)
		return nil
	})
	if err != nil {
		return asConfigError(err)
	}
	a.forgetCredential(ctx, name, removed)
	a.notef("removed %s (%s)", name, removed.Host)
	return nil
}

func (a *app) forgetCredential(ctx context.Context, name string, saved variables.Saved) {
	if saved.Keyring == "" {
		return
	}
	if err := keyringEntry(name, saved).Delete(ctx); err != nil {
		a.notef("warning: the credential for %s may still be in the keyring, under go-fluig: %v", saved.Host, err)
	}
}

func asConfigError(err error) error {
	if err == nil || fluig.CodeOf(err) != "" {
		return err
	}
	return fluig.Errorf(fluig.ErrConfig, "the saved environments: %w", err)
}
