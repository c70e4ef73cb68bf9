package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/job/checkup"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = define(op.Spec{
	Tool: "fluig_smoke", Command: "smoke", Toolset: "session", Exposure: op.Extra,
	Summary: "Try every read on a server, to see which work there",
	Notes:   "It writes nothing and runs no custom dataset. Its JSON report has the shapes of the server's answers and no data, so it can go in a bug report.",
	Example: "fluig smoke --env demo\nfluig smoke --env demo --out smoke.json",
	List:    "reads", Columns: []string{"tool", "status", "note"},
}, func(ctx context.Context, c *op.Call, _ noInput) (checkup.Sweep, error) {
	sweep, err := checkup.Smoke(ctx, c.Client, checkup.SmokeOptions{
		Operations: readsOf(c),
		Progress:   func(done, total int) { c.Progress(op.Progress{Label: "reads", Done: int64(done), Total: int64(total)}) },
		Failed:     func(tool string, err error) { c.Notef("%s: %v", tool, err) },
	})
	if fluig.CodeOf(err) == checkup.ErrFailed {
		err = op.WithResult(err)
	}
	return sweep, err
})

// readsOf returns every operation that reads a server, to be run as the caller of c.
func readsOf(c *op.Call) (reads []checkup.Operation) {
	for _, o := range All() {
		if o.Writes != "" || o.Env == op.EnvNone {
			continue
		}
		read := checkup.Operation{Tool: o.Tool, Bulk: o.Exposure == op.ShellOnly, List: o.List, Columns: o.Columns}
		for _, f := range o.ToolFields() {
			if f.Required && f.Name != "env" {
				read.Required = append(read.Required, f.Name)
			}
		}
		read.Run = func(ctx context.Context, files *sandbox.Dir, args op.Args, deliver func(any) error) error {
			call := *c
			call.Files, args["env"] = files, c.Env
			return call.Read(ctx, o, args, deliver)
		}
		reads = append(reads, read)
	}
	return reads
}

// doctorInput names the environment itself, so that bad settings reach the report.
type doctorInput struct {
	Env string `json:"env" help:"Environment, such as teste or prod"`
}

var _ = define(op.Spec{
	Tool: "fluig_doctor", Command: "doctor", Toolset: "session", Exposure: op.Extra, Env: op.EnvNone,
	Summary: "Check settings, network, login and add-ons, with fixes",
	Notes:   "Start here when nothing works. It spends at most one login attempt.",
	Example: "fluig doctor --env demo",
	List:    "checks",
}, func(ctx context.Context, c *op.Call, in doctorInput) (checkup.Exam, error) {
	client, err := c.Source(in.Env)
	if err != nil && fluig.CodeOf(err) != fluig.ErrConfig {
		return checkup.Exam{}, err
	}
	exam, err := checkup.Doctor(ctx, client, err, c.Environ())
	return exam, op.WithResult(err)
})
