package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
	"github.com/go-fluig/go-fluig/internal/studio/check"
)

// datasetReceipt adds the "ok" that callers of fluig-mcp look for.
type datasetReceipt struct {
	OK bool `json:"ok"`
	dataset.Receipt
}

func datasetDone(receipt dataset.Receipt, err error) (datasetReceipt, error) {
	return datasetReceipt{err == nil, receipt}, err
}

type datasetSaveInput struct {
	datasetRef
	Code         string `json:"code" file:"file" help:"The whole script"`
	Description  string `json:"description,omitempty" blank:"ok" help:"Kept if absent; a new dataset gets its id"`
	DiscardDraft bool   `json:"discardDraft,omitempty" help:"Go on even though that loses an unpublished draft"`
	syntaxGuard
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_save", Command: "dataset save", Toolset: "dataset", Exposure: op.Core, Writes: op.ConfirmInProduction,
	Summary: "Create a custom dataset, or replace its script",
	Notes: "Send the whole script. Other settings are kept, and the result is read back. A pending draft stops the save. " +
		"Fluig 1.8 runs ES5: no let, const or arrow functions.",
	Example: `fluig dataset save ds_grupos --env demo --code 'function createDataset(f, c, o) { return DatasetFactory.getDataset("group", f, c, o); }'`,
}, saveDataset)

func saveDataset(ctx context.Context, c *op.Call, in datasetSaveInput) (datasetReceipt, error) {
	if err := in.checkScript(in.ID, in.Code); err != nil {
		return datasetReceipt{}, err
	}
	c.Advise(func() []string { return studio.NewServer(c.Client).AdviseDataset(ctx, in.ID, in.Code) })
	receipt, err := dataset.New(c.Client).Save(ctx, in.ID, in.Code, dataset.SaveOptions{Description: in.Description, DiscardDraft: in.DiscardDraft})
	return datasetDone(receipt, withLineAtFault(err, in.Code))
}

// withLineAtFault adds what Fluig leaves out when a script does not compile.
func withLineAtFault(err error, source string) error {
	if !errors.Is(err, fluig.ErrRefused) || !strings.Contains(err.Error(), "compil") {
		return err
	}
	findings := check.Script(check.Dataset, "", "", source, check.ES5)
	slices.SortStableFunc(findings, func(a, b check.Finding) int { return cmp.Compare(a.Severity, b.Severity) }) // errors first
	for _, rule := range []string{"syntax", "const-repeated", "dialect"} {
		if i := slices.IndexFunc(findings, func(f check.Finding) bool { return f.Rule == rule }); i >= 0 {
			return fluig.Errorf(fluig.ErrRefused, "%w", err).WithHint("see line %d: %s", findings[i].Line, findings[i].Message)
		}
	}
	return err
}

type datasetRestoreInput struct {
	datasetRef
	Version      int  `json:"version" min:"1" help:"Version, as listed by its history"`
	DiscardDraft bool `json:"discardDraft,omitempty" help:"Go on even though that loses an unpublished draft"`
}

type restoredDataset struct {
	datasetReceipt
	RestoredVersion int `json:"restoredVersion"`
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_restore", Command: "dataset restore", Toolset: "dataset", Writes: op.ConfirmAlways,
	Summary: "Bring back an earlier version of a dataset",
	Notes:   "The old script is published as a new version. A pending draft stops the restore.",
	Example: "fluig dataset restore ds_fornecedores --version 1 --env demo --dry-run",
}, restoreDataset)

func restoreDataset(ctx context.Context, c *op.Call, in datasetRestoreInput) (restoredDataset, error) {
	receipt, err := datasetDone(dataset.New(c.Client).Restore(ctx, in.ID, in.Version, dataset.RestoreOptions{DiscardDraft: in.DiscardDraft}))
	return restoredDataset{receipt, in.Version}, err
}

type datasetEnableInput struct {
	datasetRef
	Active *bool `json:"ativo" flag:"active" shell:"optional" help:"false disables it"`
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_enable", Command: "dataset enable", Toolset: "dataset", Writes: op.ConfirmInProduction,
	Summary: "Enable a dataset, or disable it",
	Notes:   "A disabled dataset does not run, but keeps its script and history.",
	Example: "fluig dataset enable ds_produtos --env demo",
}, enableDataset)

func enableDataset(ctx context.Context, c *op.Call, in datasetEnableInput) (datasetReceipt, error) {
	return datasetDone(dataset.New(c.Client).SetActive(ctx, in.ID, in.Active == nil || *in.Active))
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_disable", Command: "dataset disable", Toolset: "dataset", Exposure: op.ShellOnly, Writes: op.ConfirmInProduction,
	Summary: "Disable a dataset, keeping its script and history",
	Example: "fluig dataset disable ds_produtos --env demo --dry-run",
}, disableDataset)

func disableDataset(ctx context.Context, c *op.Call, in datasetRef) (datasetReceipt, error) {
	return datasetDone(dataset.New(c.Client).SetActive(ctx, in.ID, false))
}

type datasetStateInput struct {
	datasetRef
	Action string `json:"acao" arg:"action" enum:"ativar,desativar,converter" words:"enable,disable,convert" help:"Enable, disable or convert"`
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_state_set", Command: "dataset state", Toolset: "dataset", Writes: op.ConfirmAlways,
	Summary: "Enable, disable or convert a dataset to custom",
	Notes:   "Only a generated dataset can be converted, and nothing converts it back.",
	Example: "fluig dataset state ds_produtos disable --env demo --dry-run",
}, setDatasetState)

func setDatasetState(ctx context.Context, c *op.Call, in datasetStateInput) (datasetReceipt, error) {
	if in.Action == "converter" {
		return datasetDone(dataset.New(c.Client).Convert(ctx, in.ID))
	}
	return datasetDone(dataset.New(c.Client).SetActive(ctx, in.ID, in.Action == "ativar"))
}

type deletedDataset struct {
	dataset.Receipt
	Deleted bool `json:"deleted"` // false when the server only deactivated it
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_delete", Command: "dataset delete", Toolset: "dataset", Writes: op.ConfirmAlways,
	Summary: "Delete a custom dataset",
	Notes:   "It warns of what uses it. Some servers only deactivate it; the outcome says which. Its scripts stay in the server's history.",
	Example: "fluig dataset delete ds_produtos --env demo --dry-run",
}, deleteDataset)

func deleteDataset(ctx context.Context, c *op.Call, in datasetRef) (deletedDataset, error) {
	c.Advise(func() []string {
		return studio.NewServer(c.Client).AdviseDelete(withProgress(ctx, c), in.ID, check.Dataset)
	})
	receipt, err := dataset.New(c.Client).Delete(ctx, in.ID)
	return deletedDataset{receipt, receipt.Outcome == dataset.Removed}, err
}
