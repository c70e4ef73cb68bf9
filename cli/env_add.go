package cli

import (
	"bufio"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"unicode/utf8"

	urfave "github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/command"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/variables"
	"github.com/go-fluig/go-fluig/internal/op"
)

// portalPage matches the part of a pasted address that is Fluig's own.
var portalPage = lazy.Regexp(`(?i)/(portal|webdesk|ecm|api|process-management)(/.*)?$`)

// baseURL takes the address of a server, or of any page of it.
func baseURL(address string) (string, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return "", usageError("--host must be an address such as https://fluig.example.com, with no user or password")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(portalPage().ReplaceAllString(u.EscapedPath(), ""), "/"), nil
}

// environmentToSave reads the flags. What they leave out stays as it was saved before.
func environmentToSave(cmd *urfave.Command, name string, old variables.Saved) (saved variables.Saved, err error) {
	saved = variables.Saved{Host: old.Host, User: old.User, Keyring: variables.KeyringPassword, PasswordCommand: strings.TrimSpace(cmd.String("password-command"))}
	if cmd.IsSet("host") || saved.Host == "" {
		if saved.Host, err = baseURL(cmd.String("host")); err != nil {
			return saved, err
		}
	}
	if cmd.IsSet("user") {
		saved.User = strings.TrimSpace(cmd.String("user"))
	}
	switch oauth := cmd.Bool("oauth"); {
	case name == op.Demo:
		return saved, usageError("demo is the name of the stand-in; choose another")
	case name == "prod" && cmd.IsSet("production") && !cmd.Bool("production"):
		return saved, usageError("an environment called prod is always production; choose another name")
	case old.Host != "" && old.Host != saved.Host && !cmd.Bool("force"):
		return saved, fluig.Errorf(fluig.ErrConflict, "%s is already saved, for %s", name, old.Host).WithHint("choose another name, or replace it with --force")
	case oauth && cmd.IsSet("password-command"):
		return saved, usageError("give --oauth or --password-command, not both")
	case oauth:
		saved.Keyring = variables.KeyringOAuth
	case saved.User == "":
		return saved, usageError("--user is required")
	case cmd.IsSet("password-command"):
		saved.Keyring = ""
	}
	return saved, nil
}

func (a *app) addEnvironment(ctx context.Context, cmd *urfave.Command) (any, error) {
	name, err := environmentName(cmd)
	if err != nil {
		return nil, err
	}
	if _, err := fluig.LoadConfig(name, func(string) string { return "" }); fluig.CodeOf(err) == fluig.ErrInvalid {
		return nil, err
	}
	all, err := variables.LoadSaved(a.getenv)
	if err != nil {
		return nil, asConfigError(err)
	}
	old := all[name]
	saved, err := environmentToSave(cmd, name, old)
	if err != nil {
		return nil, err
	}
	secrets, err := a.askCredential(ctx, name, saved)
	if err != nil {
		return nil, err
	}
	config := a.trialConfig(name, saved, secrets)
	client, err := fluig.New(config, a.ClientOptions...)
	if err == nil {
		err = client.Ping(command.Begin(ctx))
	}
	if err != nil {
		a.notef("%s was not saved", name)
		return nil, err
	}
	if saved.Production = a.isProduction(ctx, cmd, name); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	err = variables.EditSaved(ctx, a.getenv, func(all map[string]variables.Saved) error {
		if all[name] = saved; saved.Keyring == "" {
			return nil
		}
		return keyringEntry(name, saved).Set(ctx, strings.Join(secrets, "\n"))
	})
	if err != nil {
		return nil, asConfigError(err)
	}
	if saved.Keyring == "" || keyringEntry(name, old) != keyringEntry(name, saved) {
		a.forgetCredential(ctx, name, old)
	}
	if variables.NamesHost(name, a.getenv) {
		a.notef("warning: a variable names the host of %s, and wins over what was saved; unset it", name)
	}
	credential := config.Credential()
	if saved.Keyring == variables.KeyringPassword {
		credential = "saved password"
	}
	return environment{name, saved.Host, saved.User, saved.Production, credential, "saved"}, nil
}

// trialConfig takes from the variables only how to reach the server and where the state is.
func (a *app) trialConfig(name string, saved variables.Saved, secrets []string) fluig.Config {
	ambient, _ := fluig.LoadConfig(name, func(variable string) string { // it fails for want of a host
		if strings.HasPrefix(variable, "FLUIG_CA_FILE") || strings.HasPrefix(variable, "FLUIG_HEADERS") || variable == "FLUIG_STATE_DIR" {
			return a.getenv(variable)
		}
		return ""
	})
	config := fluig.Config{Name: name, Host: saved.Host, User: saved.User, PasswordCommand: saved.PasswordCommand, ReadOnly: true,
		CAFile: ambient.CAFile, Header: ambient.Header, StateDir: ambient.StateDir}
	switch saved.Keyring {
	case variables.KeyringPassword:
		config.Password = secrets[0]
	case variables.KeyringOAuth:
		config.OAuth = fluig.OAuthKeys{ConsumerKey: secrets[0], ConsumerSecret: secrets[1], Token: secrets[2], TokenSecret: secrets[3]}
	}
	return config
}

func (a *app) isProduction(ctx context.Context, cmd *urfave.Command, name string) bool {
	switch {
	case cmd.IsSet("production"):
		return cmd.Bool("production")
	case name == "prod" || !isTerminal(a.Stdin) || !isTerminal(a.Stderr):
		return true
	}
	fmt.Fprint(a.Stderr, "Is this production, where every write needs confirmation? [Y/n] ")
	answer := a.readAnswer(ctx)
	return answer != "n" && answer != "no" && answer != "nao" && answer != "não"
}

// askCredential first makes sure that there is a keyring, so that no login is spent for nothing.
func (a *app) askCredential(ctx context.Context, name string, saved variables.Saved) (secrets []string, err error) {
	if saved.Keyring == "" {
		return nil, nil
	}
	if err := keyringEntry(name, saved).Check(ctx); err != nil {
		return nil, fluig.Errorf(fluig.ErrConfig, "this machine has no keyring that answers, and a password is never kept in a file: %w", err).
			WithHint("add --password-command with a command that prints it, or use variables, as in CI")
	}
	prompts := []string{"Password of " + saved.User + " at " + saved.Host}
	if saved.Keyring == variables.KeyringOAuth {
		prompts = []string{"Consumer key", "Consumer secret", "Access token", "Token secret"}
	}
	piped := bufio.NewReader(a.Stdin)
	for _, prompt := range prompts {
		var secret string
		if isTerminal(a.Stdin) {
			if secret, err = a.readHidden(ctx, prompt); err != nil {
				return nil, err
			}
		} else {
			secret, _ = piped.ReadString('\n') // the last line needs no end
			secret = strings.TrimPrefix(strings.TrimRight(secret, "\r\n"), "\uFEFF")
		}
		if secret == "" || !utf8.ValidString(secret) {
			return nil, usageError("%s: it is empty or not UTF-8, so no login was tried", prompt).WithHint("type it at a terminal, or send it as a line on standard input")
		}
		secrets = append(secrets, secret)
	}
	return secrets, nil
}

// readHidden reads a line without showing it, and turns the echo on again even after Ctrl+C.
func (a *app) readHidden(ctx context.Context, prompt string) (string, error) {
	terminal := int(a.Stdin.(*os.File).Fd())
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	fmt.Fprint(a.Stderr, prompt, ": ")
	defer fmt.Fprintln(a.Stderr)
	typed := make(chan []byte, 1)
	go func() {
		line, _ := term.ReadPassword(terminal) // a failure gives an empty line, which is refused
		typed <- line
	}()
	select {
	case line := <-typed:
		return string(line), nil
	case <-ctx.Done():
		_ = term.Restore(terminal, before)
		return "", ctx.Err()
	}
}
