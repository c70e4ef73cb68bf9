package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/command"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/variables"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

// Channel names the frontend that a call came through.
type Channel string

// The channels. Only CLI and Console have the arguments and the unlimited results of the command line.
const (
	CLI     Channel = "cli"
	CLITool Channel = "cli-call"
	Stdio   Channel = "mcp-stdio"
	HTTP    Channel = "mcp-http"
	Console Channel = "console"
)

// Request is one call, as a frontend states it.
type Request struct {
	Op      *Op
	Args    Args
	Channel Channel
	Caller  string

	ReadOnly bool         // this caller may not write
	Envs     []string     // the environments that it may use; nil for all
	Files    *sandbox.Dir // its own sandbox, if not the runner's

	TextFiles map[string]string      // argument name to the file that holds its text
	Inputs    []string               // files that the frontend has read
	Outputs   []string               // files that the frontend will write
	Out       Out                    // one of them, for an operation with OwnOut
	Encoding  string                 // of text files
	Stdin     func() ([]byte, error) // the file "-"

	// Approve, if set, shows a write's dry run to a person, whose yes (nil) lets it
	// run. It stands in for a missing confirm. With AlwaysAsk it is the only
	// way to write in production, and is used nowhere else.
	Approve   func(ctx context.Context, env string, plan any) error
	AlwaysAsk bool

	Progress func(Progress)
	Note     func(string)
	// Deliver takes the result. Streamed rows are fetched as it reads them.
	Deliver func(result any) error
}

func (r *Request) byAgent() bool { return r.Channel != CLI && r.Channel != Console }

// Run takes a request through every guard and runs it. A call that a guard
// refuses runs no credential command and sends nothing.
func (r *Runner) Run(ctx context.Context, req *Request) (err error) {
	defer func(start time.Time) {
		if cause := recover(); cause != nil {
			err = fluig.Errorf(ErrInternal, "%s crashed: %s", req.Op.Tool, r.Redact(fmt.Sprint(parallel.Cause(cause)))).
				WithHint("this is a bug in go-fluig; if it was a write, look at the server before repeating it")
		}
		r.audit(req, start, err)
	}(time.Now())
	return r.run(command.Begin(ctx), req)
}

// pass is the state of one request on its way through the guards.
type pass struct {
	*Request
	call   Call
	fields []Field
	args   Args
	input  any
	client *fluig.Client
	writes bool
	ask    bool
}

func (r *Runner) run(ctx context.Context, req *Request) error {
	p := &pass{Request: req, call: Call{Shell: req.Channel == CLI || req.Channel == Console, Files: cmp.Or(req.Files, r.Files), runner: r, req: req, advice: &advice{}}}
	for _, guard := range []func() error{p.validate, p.environment, p.allowWrite, p.sandbox, p.wholeText, p.auditable} {
		if err := guard(); err != nil {
			return err
		}
	}
	if err := p.checkToken(ctx); err != nil {
		return err
	}
	p.call.Confirmed = p.ask || p.args["confirm"] == true
	if p.call.unapproved = p.ask && p.isBatch(); p.ask && !p.isBatch() {
		if err := p.approve(ctx); err != nil {
			return err
		}
	}
	result, err := p.execute(ctx)
	if _, complete := errors.AsType[withResult](err); err != nil && !complete {
		return err
	}
	undelivered := p.deliver(result)
	if undelivered != nil && err == nil && p.writes && !p.call.DryRun && !isStream(result) {
		return fluig.Errorf(fluig.ErrPartial, "the write was done, but its result could not be shown: %w", undelivered)
	}
	return cmp.Or(err, undelivered)
}

func (p *pass) validate() (err error) {
	p.fields = p.Op.ToolFields()
	label := func(f Field) string { return f.Name }
	if p.call.Shell {
		p.fields, label = p.Op.Fields(), Field.Label
	}
	args := maps.Clone(p.Args)
	if !p.call.Shell {
		args = tidy(p.fields, args, p.Op.Writes != "")
	}
	if err := p.refuseBlanks(args, label); err != nil {
		return err
	}
	for name, path := range p.TextFiles {
		if _, both := args[name]; both {
			f, _ := fieldNamed(p.fields, name)
			return invalid("give --%s or --%s, not both", f.File, f.Flag)
		}
		args[name] = path // stands in for the text until the sandbox has been asked
	}
	if p.args, err = normalize(p.fields, args, label); err != nil {
		return err
	}
	return p.decode(len(p.TextFiles) == 0)
}

func (p *pass) decode(validate bool) error {
	data, err := output.Marshal(p.args)
	if err == nil {
		p.input, err = p.Op.decode(data)
	}
	if err != nil {
		return invalid("%w", err)
	}
	reader, mayOnlyRead := p.input.(interface{ ReadsOnly() bool })
	isOffline := p.Op.Env == EnvToWrite && p.args["env"] == nil
	p.writes = p.Op.Writes != "" && !isOffline && (!mayOnlyRead || !reader.ReadsOnly())
	if validator, ok := p.input.(interface{ Validate() error }); ok && validate {
		return validator.Validate()
	}
	return nil
}

func (p *pass) environment() (err error) {
	if p.call.Env, _ = p.args["env"].(string); p.call.Env != "" && p.Op.Env != EnvNone {
		p.client, err = p.call.runner.connect(p.Request, p.call.Env)
	}
	return err
}

// allowWrite lets an operation that rarely writes go on as a read, when its write would be refused or need a person.
func (p *pass) allowWrite() error {
	err := p.readOnly()
	if err == nil {
		err = p.confirm()
	}
	if p.Op.RarelyWrites && (err != nil || p.ask) {
		p.writes, p.ask, p.call.DryRun = false, false, false
		return nil //nolint:nilerr // the refusal was of a write, and this is now a read
	}
	return err
}

func (p *pass) readOnly() error {
	p.call.DryRun = p.writes && p.args["dryRun"] == true
	if !p.writes || (p.call.DryRun && p.call.Shell) {
		return nil
	}
	if p.call.runner.ReadOnly || p.ReadOnly || (p.client != nil && p.client.Config().ReadOnly) {
		return fluig.Errorf(fluig.ErrReadOnly, "%s writes, and read-only mode is on", p.name()).
			WithHint("whoever runs fluig can allow writes by removing --read-only and FLUIG_READONLY, with any suffix")
	}
	if name := variables.MistypedReadOnly(p.call.runner.Environ); name != "" {
		return fluig.Errorf(fluig.ErrReadOnly, "%s writes, and the unknown variable %s seems to ask for read-only mode", p.name(), name).
			WithHint("whoever runs fluig must unset it, or rename it to FLUIG_READONLY or FLUIG_READONLY_<ENVIRONMENT>")
	}
	return nil
}

func (p *pass) confirm() error {
	if !p.writes || p.call.DryRun {
		return nil
	}
	production := p.client != nil && p.client.Config().Production
	switch missing := p.args["confirm"] != true && (production || p.Op.Writes != ConfirmInProduction || p.isBatch()); {
	case missing && p.Op.Writes == ConfirmOrPreview && !p.call.Shell:
		p.call.DryRun = true
	case production && p.AlwaysAsk && p.Approve == nil:
		return fluig.Errorf(ErrCannotAsk, "%s on %s needs a person's approval, and this client cannot ask for one", p.name(), p.call.Env).
			WithHint("use a client with MCP elicitation (over HTTP, protocol 2026-07-28), or have the user run `fluig %s`", p.Op.Command)
	case production && p.AlwaysAsk:
		p.ask = true
	case !missing:
	case p.Approve != nil && !p.AlwaysAsk:
		p.ask = true
	case p.call.Shell:
		return fluig.Errorf(ErrUnconfirmed, "%s on %s needs confirmation", p.subject(), p.call.Env).WithHint("see it with --dry-run, then add --yes")
	default:
		return fluig.Errorf(ErrUnconfirmed, "%s on %s needs confirmation", p.name(), p.call.Env).
			WithHint("show the user what dryRun: true returns; if they agree, call again with confirm: true")
	}
	return nil
}

func (p *pass) name() string {
	if p.call.Shell {
		return p.Op.Command
	}
	return p.Op.Tool
}
