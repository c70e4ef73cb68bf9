package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/internal/op"
)

// The results below add the members that callers of fluig-mcp look for.

type versionReleased struct {
	OK bool `json:"ok"`
	bpm.VersionChange
	ProcessVersion int `json:"processVersion"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_version_release", Command: "process release", Toolset: "bpm", Exposure: op.Core, Writes: op.ConfirmAlways,
	Summary: "Release a draft, so that new requests start on it",
	Notes:   "The latest may be somebody else's draft, so name the version. Running requests stay on their own.",
	Example: "fluig process set-event compras onNotify --code 'function onNotify() {}' --env demo --yes\n" +
		"fluig process release compras --version 3 --env demo --yes",
}, func(ctx context.Context, c *op.Call, in oneProcessVersion) (versionReleased, error) {
	change, err := bpm.New(c.Client).Release(ctx, in.ProcessID, in.Version)
	return versionReleased{true, change, change.Version}, err
})

type versionWithdrawn struct {
	bpm.VersionChange
	Withdrawn bool `json:"withdrawn"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_version_withdraw", Command: "process withdraw", Toolset: "bpm", Writes: op.ConfirmAlways,
	Summary: "Undo a release: new requests use the version before",
	Notes:   "The version becomes a draft. Requests already on it are not moved off it. A first release cannot be withdrawn.",
	Example: "fluig process withdraw compras --version 2 --env demo --dry-run",
}, func(ctx context.Context, c *op.Call, in oneVersion) (versionWithdrawn, error) {
	change, err := bpm.New(c.Client).Withdraw(ctx, in.ProcessID, in.Version)
	return versionWithdrawn{change, change.Changed}, err
})

type deleteVersionInput struct {
	oneProcess
	Version      int  `json:"version,omitempty" min:"1" help:"Draft to delete; the latest is never assumed"`
	WholeProcess bool `json:"wholeProcess,omitempty" help:"Allow deleting the only version, and so the process"`
}

type versionDeleted struct {
	bpm.VersionChange
	Deleted bool `json:"deleted"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_version_delete", Command: "process delete-version", Toolset: "bpm", Writes: op.ConfirmAlways,
	Summary: "Delete a draft version of a process",
	Notes:   "A released version must be withdrawn first.",
	Example: "fluig process set-event compras onNotify --code 'function onNotify() {}' --env demo --yes\n" +
		"fluig process delete-version compras --version 3 --env demo --yes",
}, func(ctx context.Context, c *op.Call, in deleteVersionInput) (versionDeleted, error) {
	change, err := bpm.New(c.Client).DeleteVersion(ctx, in.ProcessID, in.Version, bpm.DeleteVersionOptions{WholeProcess: in.WholeProcess})
	return versionDeleted{change, change.Changed}, err
})
