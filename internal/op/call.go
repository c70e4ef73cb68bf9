package op

import (
	"context"
	"fmt"
	"io"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

// Call is what a handler works with.
type Call struct {
	// Client is read-only for a read and in a dry run.
	Client *fluig.Client
	Env    string
	DryRun bool
	// Confirmed is set when the caller or a person said yes, even if the write did not need it.
	Confirmed bool
	// Shell is set on the command line, where results have no size limit.
	Shell bool
	// Files is the only way to local files.
	Files *sandbox.Dir

	runner  *Runner
	req     *Request
	advice  *advice
	journal *undo.Journal // nil unless the call writes
	// unapproved is set while a batch has yet to call Approve.
	unapproved bool
	toFile     bool // an agent named a file for the rows
}

// Streams reports whether every row of a list is printed, and may be fetched meanwhile: see [output.Streamer].
func (c *Call) Streams() bool { return c.Shell || c.toFile }

// Progress is how far a long call has come.
type Progress struct {
	Label       string
	Done, Total int64 // Total is 0 when unknown
	Bytes       bool  // they count bytes, not items
}

// Progress reports to whoever watches. It is safe for concurrent use, and cheap.
func (c *Call) Progress(p Progress) {
	if c.req.Progress != nil {
		c.req.Progress(p)
	}
}

// Notef tells a person at the command line something that is not the result.
// A warning belongs in the result's "warnings" member instead, which agents see
// too and the command line repeats on standard error.
func (c *Call) Notef(format string, args ...any) {
	if c.req.Note != nil {
		c.req.Note(fmt.Sprintf(format, args...))
	}
}

// ByAgent reports whether the call came as a tool call, with no person behind it.
func (c *Call) ByAgent() bool { return c.req.byAgent() }

// Failure describes err for the caller.
func (c *Call) Failure(err error) Failure { return c.req.Failure(err) }

// Spell writes text with the names that the caller has for arguments and commands.
func (c *Call) Spell(text hint.Text) string { return text.Spell(c.req.spell) }

// Emit prints a part of the result now, for a command that runs until it is interrupted.
func (c *Call) Emit(part any) error {
	if !c.Shell || len(c.req.Outputs) > 0 {
		return fluig.Errorf(fluig.ErrInvalid, "this prints as it goes, so it cannot write a file that appears only when complete").
			WithHint("leave out --out and --har, and redirect the output with >")
	}
	return c.req.Deliver(part)
}

// Getenv reads a variable, those of --env-file included.
func (c *Call) Getenv(name string) string { return c.runner.Getenv(name) }

// Environ lists the variables, as [os.Environ] does.
func (c *Call) Environ() []string { return c.runner.Environ }

// Encoding is the value of --encoding, for textfile.Decode.
func (c *Call) Encoding() string { return c.req.Encoding }

// Out is a file that a handler writes, and how to print into it.
type Out struct {
	File    string
	Options output.Options
}

// Out is what --out asks of an operation with OwnOut. Its File is empty without that flag.
func (c *Call) Out() Out { return c.req.Out }

// StateDir returns the folder for what must outlive the call.
func (c *Call) StateDir() (string, error) { return c.runner.StateDir() }

// StandIn returns the server behind the demo environment.
func (c *Call) StandIn() (*fluigtest.Server, error) { return c.runner.standIn() }

// Envs lists the environments that the caller is kept to. It is nil for one that may use all.
func (c *Call) Envs() []string { return c.req.Envs }

// Source returns a read-only client for a second environment, as in --from.
func (c *Call) Source(env string) (*fluig.Client, error) {
	client, err := c.runner.connect(c.req, env)
	if err != nil {
		return nil, err
	}
	return client.ReadOnly(), nil
}

// Read runs another operation, which must only read, as the same caller.
// It takes an agent's arguments, so that a list gives one page. deliver gets its result.
func (c *Call) Read(ctx context.Context, o *Op, args Args, deliver func(any) error) error {
	req := *c.req
	req.Op, req.Args, req.TextFiles, req.Outputs, req.ReadOnly, req.Deliver = o, args, nil, nil, true, deliver
	req.Files, req.Progress, req.Channel = c.Files, nil, CLITool
	return c.runner.run(ctx, &req)
}

// ReadFile returns a sandbox file; on the command line "-" is standard input.
func (c *Call) ReadFile(path string) ([]byte, error) {
	if path == "-" && c.req.Stdin != nil {
		return c.req.Stdin()
	}
	return c.Files.ReadFile(path)
}

// ReadText is [Call.ReadFile], decoded.
func (c *Call) ReadText(path string) (string, error) {
	data, err := c.ReadFile(path)
	if err != nil {
		return "", err
	}
	return textfile.Decode(path, data, c.req.Encoding)
}

// Saved is the result of writing a file.
type Saved struct {
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
}

// Save writes a sandbox file, which appears only if fill succeeds.
func (c *Call) Save(path string, fill func(io.Writer) error) (Saved, error) {
	if err := c.Files.Write(path, fill); err != nil {
		return Saved{}, err
	}
	info, err := c.Files.Stat(path)
	if err != nil {
		return Saved{}, err
	}
	return Saved{c.Files.Abs(path), info.Size()}, nil
}
