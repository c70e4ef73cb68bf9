package catalog

import (
	"cmp"
	"context"
	"io"
	"math"
	"path/filepath"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/job/undo"
	"github.com/go-fluig/go-fluig/internal/op"
)

type undoInput struct {
	ID     string `json:"undoId,omitempty" arg:"id" help:"Entry to undo: the undoId of a write's result"`
	List   bool   `json:"list,omitempty" help:"List the entries, newest first; changes nothing"`
	Limit  int    `json:"limit,omitempty" min:"1" help:"Entries to list; 20 for an agent and all in the shell if absent"`
	Folder string `json:"destino,omitempty" flag:"save" path:"dir" help:"Write the entry's stored content to this folder; changes nothing"`
	Force  bool   `json:"force,omitempty" help:"Overwrite what has changed since"`

	Env string // the pipeline's argument
}

func (in undoInput) ReadsOnly() bool { return in.List || in.Folder != "" }

func (in undoInput) Validate() error {
	switch {
	case in.List == (in.ID != ""):
		return fluig.Errorf(fluig.ErrInvalid, "name one entry, or ask for the list").WithHint("give either the id or %s", hint.Arg("list"))
	case in.List && in.Folder != "":
		return fluig.Errorf(fluig.ErrInvalid, "only one entry can be saved, not the list").WithHint("give its id with %s", hint.Arg("save"))
	case in.Limit != 0 && !in.List:
		return fluig.Errorf(fluig.ErrInvalid, "a limit applies only to the list; an entry is undone whole").WithHint("leave out %s", hint.Arg("limit"))
	case in.Env == "" && !in.ReadsOnly():
		return fluig.Errorf(fluig.ErrInvalid, "name the environment to undo on").WithHint("give %s", hint.Arg("env"))
	}
	return nil
}

var _ = define(op.Spec{
	Tool: "fluig_undo", Command: "undo", Toolset: "project", Exposure: op.Core, Env: op.EnvOptional, Writes: op.ConfirmAlways, OwnDryRun: true,
	Summary: "Put back what an earlier write replaced, or list those writes",
	Notes: "Every write first stores what it replaces, on this machine. Refuses if the server has changed since. " +
		"Requests, SQL, RM and raw REST calls cannot be undone.",
	Example: "fluig undo --list --env demo",
	List:    "items", Columns: []string{"undoId", "time", "env", "command", "changes", "reversible"},
}, func(ctx context.Context, c *op.Call, in undoInput) (any, error) {
	if in.ReadsOnly() {
		return readUndo(c, in)
	}
	report, err := undo.Restore(ctx, c.Client, in.ID, undo.Options{DryRun: c.DryRun, Force: in.Force, Envs: c.Envs()})
	if err != nil || c.DryRun {
		return report, err
	}
	return report, op.WithResult(report.Err())
})

type undoFiles struct {
	Files []op.Saved `json:"files"`
}

func readUndo(c *op.Call, in undoInput) (any, error) {
	var host string
	if c.Client != nil {
		host = c.Client.Config().Host
	} else if !c.Shell { // an agent may be kept to some environments
		return nil, fluig.Errorf(fluig.ErrInvalid, "env is required")
	}
	dir, err := c.StateDir()
	if err != nil {
		return nil, err
	}
	store := undo.Open(dir).Of(c.Envs())
	if in.List && c.Shell {
		return store.List(host, cmp.Or(in.Limit, math.MaxInt))
	}
	if in.List {
		return store.List(host, cmp.Or(in.Limit, 20))
	}
	files, err := store.Files(host, in.ID)
	if err != nil {
		return nil, err
	}
	var result undoFiles
	for _, file := range files {
		saved, err := c.Save(filepath.Join(in.Folder, in.ID, file.Path), func(w io.Writer) error {
			_, err := w.Write(file.Content)
			return err
		})
		if err != nil {
			return nil, err
		}
		result.Files = append(result.Files, saved)
	}
	return result, nil
}
