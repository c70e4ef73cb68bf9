package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/har"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/op"
)

// agentSandbox is where agents' files go unless told otherwise.
const agentSandbox = "~/fluig-mcp-saida"

// newRunner sets a.runner from [settingFlags]. With no defaultSandbox, the
// sandbox is the working directory and paths are relative to that; with one,
// they are relative to the sandbox. The caller runs done at the end.
func (a *app) newRunner(cmd *urfave.Command, defaultSandbox string) (done func(), err error) {
	if cmd.IsSet("env-file") {
		if err := a.loadEnvFile(cmd); err != nil {
			return nil, err
		}
	}
	readOnly, err := fluig.ParseSwitch("FLUIG_READONLY", a.getenv("FLUIG_READONLY"))
	if err != nil {
		return nil, err
	}
	if cmd.IsSet("sandbox") && strings.TrimSpace(cmd.String("sandbox")) == "" {
		return nil, usageError("--sandbox has an empty value").WithHint("is a shell variable unset? Give a folder, or leave it out")
	}
	files, err := a.newSandbox(cmd.String("sandbox"), defaultSandbox)
	if err != nil {
		return nil, err
	}
	a.runner = &op.Runner{Getenv: a.getenv, Environ: a.Environ, Files: files, ReadOnly: readOnly || cmd.Bool("read-only"), Demo: true,
		Warn: func(text string) { a.notef("warning: %s", text) }, ClientOptions: a.ClientOptions}
	if !cmd.IsSet("audit-log") {
		return func() {}, nil
	}
	log, err := os.OpenFile(a.abs(cmd.String("audit-log")), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, usageError("cannot open the audit log: %w", err)
	}
	a.runner.Audit = log
	return func() { _ = log.Close() }, nil
}

func (a *app) newSandbox(flag, defaultSandbox string) (*sandbox.Dir, error) {
	root := cmp.Or(flag, strings.TrimSpace(a.getenv("FLUIG_SAIDA_DIR")), defaultSandbox, a.Dir)
	if defaultSandbox == "" {
		return sandbox.New(root, a.Dir)
	}
	if flag != "" && flag[0] != '~' {
		root = a.abs(flag)
	}
	return sandbox.New(root, "")
}

func (a *app) abs(path string) string { return sandbox.Join(a.Dir, path) }

// call prepares a.runner and req from [callFlags], and then has run make the call.
func (a *app) call(ctx context.Context, cmd *urfave.Command, req *op.Request, defaultSandbox string, run func(context.Context) error) error {
	done, err := a.newRunner(cmd, defaultSandbox)
	if err != nil {
		return err
	}
	defer done()
	if cmd.IsSet("timeout") {
		if cmd.Duration("timeout") <= 0 {
			return usageError("--timeout must be positive, such as 90s")
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cmd.Duration("timeout"))
		defer cancel()
	}
	req.Caller = a.userName()
	req.Encoding = cmd.String("encoding")
	req.Note = func(text string) { a.notef("%s", text) }
	if req.Channel == op.CLI {
		req.Stdin = sync.OnceValues(a.readStdin)
	}
	if req.Args["env"] == op.Demo {
		a.notef("demo: this is the built-in stand-in with fictional data, not a real Fluig server")
	}
	for _, flag := range []string{"env-file", "audit-log"} {
		if cmd.IsSet(flag) {
			req.Inputs = append(req.Inputs, a.abs(cmd.String(flag)))
		}
	}
	if !cmd.IsSet("har") {
		return run(ctx)
	}
	req.Outputs = append(req.Outputs, cmd.String("har"))
	return a.recording(cmd.String("har"), func() error { return run(ctx) })
}

func (a *app) userName() string {
	return cmp.Or(a.getenv("USER"), a.getenv("USERNAME"), a.getenv("LOGNAME"), "unknown")
}

func (a *app) readStdin() ([]byte, error) { return sandbox.ReadAll("standard input", a.Stdin) }

// recording saves the traffic of run, also when it fails.
func (a *app) recording(path string, run func() error) error {
	if err := a.runner.Files.CheckWrite(path); err != nil {
		return err
	}
	var traffic har.Recorder
	a.runner.ClientOptions = append(slices.Clone(a.runner.ClientOptions), fluig.WithMiddleware(traffic.Wrap))
	err := run()
	if _, statErr := a.runner.Files.Stat(path); statErr == nil && err != nil && len(traffic.Exchanges()) == 0 {
		return err // the call was refused, perhaps because this file is its input
	}
	if failed := a.runner.Files.WritePrivate(path, func(w io.Writer) error { return traffic.Write(w, a.runner.Redact) }); failed != nil {
		a.notef("warning: the traffic was not saved: %v", failed) // the exit status stays the call's own
	}
	return err
}
