package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig"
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
	return checkup.Smoke(ctx, c, All())
})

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
	return checkup.Doctor(ctx, client, err)
})
