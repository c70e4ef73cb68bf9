package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

type syncInput struct {
	ID     string `json:"datasetId" arg:"dataset" help:"Dataset whose synchronisation is on"`
	NoWait bool   `json:"noWait,omitempty" help:"Only ask for it"`
	waitLimit
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_sync", Command: "dataset sync", Toolset: "dataset", Exposure: op.Extra, Writes: op.ConfirmInProduction,
	Summary: "Refresh a synchronised dataset now, and wait for the end",
	Notes:   "It runs the dataset's job if it has one.",
	Example: "fluig dataset sync ds_fornecedores --env demo",
}, func(ctx context.Context, c *op.Call, in syncInput) (admin.Synced, error) {
	opts := admin.SyncOptions{Wait: in.limit(c)}
	if in.NoWait {
		opts.Wait = 0
	}
	return admin.New(c.Client).SyncDataset(ctx, in.ID, opts)
})
