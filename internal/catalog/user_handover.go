package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
)

type handoverInput struct {
	User          string   `json:"user" arg:"user" help:"Login or code of who leaves"`
	To            string   `json:"to" help:"Login or code of who gets the tasks"`
	ProcessIDs    []string `json:"processId,omitempty" flag:"process" blank:"refuse" help:"Only the tasks of these processes"`
	WithRequester bool     `json:"withRequester,omitempty" help:"Where the user is also the requester, make the receiver that too"`
}

type handoverReport struct {
	OK bool `json:"ok"`
	bpm.Handover
}

var _ = define(op.Spec{
	Tool: "fluig_user_handover", Command: "user handover", Toolset: "bpm",
	Summary: "Transfer all the open tasks of someone who leaves",
	Notes: "It names the tasks that stayed and why, and the processes that still name the user. Run it again to go on with what is left. " +
		"Documents, groups and roles stay as they are.",
	Example: "fluig user handover andre.simoes --to ana.souza --dry-run --env demo\n" +
		"fluig user handover andre.simoes --to ana.souza --with-requester --yes --env demo",
	Writes: op.ConfirmAlways, Formats: []string{"text"},
	List: "items", Columns: []string{"processInstanceId", "processId", "stateName", "status", "reason"},
}, func(ctx context.Context, c *op.Call, in handoverInput) (handoverReport, error) {
	h, err := bpm.New(c.Client).Handover(ctx, in.User, in.To, bpm.HandoverOptions{
		ProcessIDs: in.ProcessIDs, WithRequester: in.WithRequester,
		Progress: func(done, total int) {
			c.Progress(op.Progress{Label: "requests", Done: int64(done), Total: int64(total)})
		},
	})
	if len(h.Items) == 0 {
		return handoverReport{err == nil, h}, err
	}
	for i := range h.Items {
		if item := &h.Items[i]; item.Err != nil && c.Failure(item.Err).Hint != "" {
			item.Reason += "; " + c.Failure(item.Err).Hint
		}
	}
	return handoverReport{err == nil, h}, op.WithResult(err)
})

func (r handoverReport) Prose(string) string {
	var a alignedText
	if len(r.Items) == 0 {
		a.row(r.From.String() + " has no open task to hand over.")
	} else {
		a.row(fmt.Sprintf("From %s to %s", r.From, r.To))
	}
	for _, item := range r.Items {
		a.row("", fmt.Sprint(item.RequestID), item.ProcessID, item.StateName, strings.ReplaceAll(item.Status, "_", " "), item.Reason)
	}
	if len(r.NamedIn) > 0 {
		a.heading("These processes still name the user")
	}
	for _, mention := range r.NamedIn {
		a.row("", mention.String())
	}
	return a.String()
}

// adviseStranded warns of the tasks that nobody could act on without the user.
func adviseStranded(ctx context.Context, c *op.Call, user string) {
	const shown = 30
	c.Advise(func() (warnings []string) {
		tasks, err := bpm.New(c.Client).Stranded(ctx, user)
		if err != nil {
			return []string{"could not list the user's open tasks: " + err.Error()}
		}
		for _, t := range tasks[:min(len(tasks), shown)] {
			warning := fmt.Sprintf("this strands request %d of %s, in state %s", t.RequestID, t.ProcessID, t.State)
			if t.Assignee.IsPool() {
				warning += ": the user is the only active member of " + t.Assignee.Code
			}
			warnings = append(warnings, warning)
		}
		if len(tasks) > shown {
			warnings = append(warnings, fmt.Sprintf("it strands %d more tasks", len(tasks)-shown))
		}
		if len(tasks) > 0 {
			warnings = append(warnings, adviceText(actionsFor(c, []bpm.Advice{{Text: "hand over the user's own tasks", Command: []string{"user", "handover", user, "--to", "USER"}}}), ""))
		}
		return warnings
	})
}

// byLogin calls the directory, which knows users only by login, and tries again if some of names are user codes.
// call must fail before it writes when a user is missing.
func byLogin[T any](ctx context.Context, c *op.Call, call func() (T, error), names ...*string) (T, error) {
	result, err := call()
	if !errors.Is(err, fluig.ErrNotFound) {
		return result, err
	}
	changed := false
	for _, name := range names {
		if found, unknown := bpm.New(c.Client).FindUser(ctx, *name); unknown == nil && found.Login != *name {
			*name, changed = found.Login, true
		}
	}
	if !changed {
		return result, err
	}
	return call()
}
