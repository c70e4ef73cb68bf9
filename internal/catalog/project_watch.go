package catalog

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/project"
	"github.com/go-fluig/go-fluig/internal/op"
)

const watchInterval = 250 * time.Millisecond

type watchInput struct {
	projectPaths
	deployChoices
	ScriptsOnly bool `json:"scriptsOnly,omitempty" help:"Of processes take only the scripts, not the XML"`
}

type watchResult struct {
	Deployed int `json:"deployed"`
	Failed   int `json:"failed"`
}

var _ = define(op.Spec{
	Tool: "fluig_project_watch", Command: "watch", Toolset: "project", Exposure: op.ShellOnly,
	Summary: "Deploy each file as it is saved, never to production",
	Notes:   "Each save is a deploy of its own, checked first and with its own undo entry. It runs until Ctrl-C or --timeout.",
	Example: "fluig watch datasets --env demo --timeout 1s",
	Writes:  op.ConfirmInProduction, OwnDryRun: true,
}, watchProject)

func watchProject(ctx context.Context, c *op.Call, in watchInput) (result watchResult, _ error) {
	if c.Client.Config().Production {
		return result, fluig.Errorf(op.ErrNotAllowed, "%s is production, and watch would deploy every half-finished save", c.Env).WithHint("use fluig deploy")
	}
	p, err := in.request(c, in.Paths, in.ScriptsOnly).Open(c.Files, c.Env, projectVariables(c))
	if err != nil {
		return result, err
	}
	watcher, err := p.Watch()
	if err == nil {
		err = c.Client.Ping(ctx)
	}
	if err != nil {
		return result, err
	}
	c.Notef("watching; saves go to %s until Ctrl-C", c.Env)
	for ticks := time.Tick(watchInterval); ; {
		saved, err := watcher.Next(ctx, ticks)
		if ctx.Err() != nil {
			return result, nil //nolint:nilerr // that is how a watch ends
		}
		if err != nil {
			return result, err
		}
		done, err := deployRequest(ctx, c, in.request(c, saved, in.ScriptsOnly), c.DryRun, nil)
		if err != nil && ctx.Err() != nil || errors.Is(err, fluig.ErrAuth) || errors.Is(err, fluig.ErrLoginBlocked) {
			return result, err
		}
		result.note(ctx, c, done, err)
	}
}

func (r *watchResult) note(ctx context.Context, c *op.Call, done project.Deployment, err error) {
	now := time.Now().Format(time.TimeOnly)
	if err != nil {
		r.Failed++
		failure := op.FailureOf(err)
		c.Notef("%s not deployed: %s", now, strings.TrimSpace(failure.Message+"\n"+failure.Hint))
		return
	}
	c.Notef("%s %s", now, strings.TrimSpace(done.Prose("text")))
	for _, warning := range done.Warnings {
		c.Notef("warning: %s", warning)
	}
	if entry := c.Checkpoint(ctx); entry != "" {
		r.Deployed++
		c.Notef("to undo this: fluig undo %s --env %s", entry, c.Env)
	}
}
