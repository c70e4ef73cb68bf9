package catalog

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
)

type datasetRef struct {
	ID string `json:"datasetId" arg:"dataset" help:"Dataset id"`
}

type datasetListInput struct {
	Filter string `json:"filtro,omitempty" flag:"search" help:"Part of the id or description, in any case"`
	Type   string `json:"type,omitempty" enum:"BUILTIN,GENERATED,CUSTOM" help:"Only this type"`
}

type datasetList struct {
	Total    int             `json:"total"`
	Matched  int             `json:"matched"`
	Datasets []listedDataset `json:"datasets"`
}

type listedDataset struct {
	ID          string       `json:"id"`
	Type        dataset.Type `json:"type"`
	Active      bool         `json:"active"`
	Description string       `json:"description"`
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_list", Command: "dataset list", Toolset: "dataset", Exposure: op.Core,
	Summary: "List datasets, to find the id of one",
	Example: "fluig dataset list --env demo\nfluig dataset list --env demo --search fornecedor",
	List:    "datasets", Columns: []string{"id", "type", "active", "description"},
}, listDatasets)

// listDatasets filters here, as the result also counts the datasets that did not match.
func listDatasets(ctx context.Context, c *op.Call, in datasetListInput) (datasetList, error) {
	all, err := fluig.Collect(dataset.New(c.Client).List(ctx, dataset.ListOptions{}))
	all = slices.DeleteFunc(all, func(d dataset.Info) bool { return d.Scratch() && !d.Active })
	list := datasetList{Total: len(all), Datasets: []listedDataset{}}
	for _, d := range all {
		if strings.Contains(strings.ToLower(d.ID+"\n"+d.Description), strings.ToLower(in.Filter)) && (in.Type == "" || in.Type == string(d.Type)) {
			list.Datasets = append(list.Datasets, listedDataset{d.ID, d.Type, d.Active, d.Description})
		}
	}
	list.Matched = len(list.Datasets)
	return list, err
}

type datasetGetInput struct {
	datasetRef
	op.TextOptions
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_get", Command: "dataset get", Toolset: "dataset", Exposure: op.Core,
	Summary: "Read the script of a custom dataset",
	Notes:   "It is the published script, not a pending draft. Scripts often hold credentials.",
	Example: "fluig dataset get ds_fornecedores --env demo",
}, getDataset)

func getDataset(ctx context.Context, c *op.Call, in datasetGetInput) (op.Text, error) {
	info, err := dataset.New(c.Client).Read(ctx, in.ID)
	if err != nil {
		return op.Text{}, err
	}
	if info.Draft {
		c.Notef("%s also has an unpublished draft; this is the published script", in.ID)
	}
	return c.Text(in.TextOptions, info.Source)
}

type datasetFields struct {
	datasetRef
	Fields []dataset.Field `json:"fields"`
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_structure", Command: "dataset structure", Toolset: "dataset",
	Summary: "Show the columns of a dataset and their types",
	Notes:   "The server may run a script that has no defineStructure.",
	Example: "fluig dataset structure ds_fornecedores --env demo",
	List:    "fields",
}, datasetStructure)

func datasetStructure(ctx context.Context, c *op.Call, in datasetRef) (datasetFields, error) {
	fields, err := dataset.New(c.Client).Structure(ctx, in.ID)
	return datasetFields{in, fields}, err
}

type datasetStatusInput struct {
	Search   string `json:"search,omitempty" help:"Part of the id or description"`
	Code     bool   `json:"code,omitempty" flag:"with-code" help:"Include each script"`
	PageSize int    `json:"pageSize,omitempty" flag:"limit" min:"1" help:"Most datasets to return; 30 for an agent and all in the shell if absent"`
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_admin", Command: "dataset status", Toolset: "dataset",
	Summary: "Show datasets' state: active, draft, synchronisation",
	Notes:   "Covers custom and generated datasets. One is refreshed on a schedule only if serverOffline is true and it has a job.",
	Example: "fluig dataset status --env demo --search ds_",
	List:    "items", Columns: []string{"datasetId", "type", "active", "draft", "serverOffline", "jobLastExecution", "jobNextExecution"},
	Spare: []string{"type"},
}, datasetStatus)

func datasetStatus(ctx context.Context, c *op.Call, in datasetStatusInput) (*paged[dataset.Info], error) {
	opts := dataset.ListOptions{Search: in.Search, Types: []dataset.Type{dataset.Custom, dataset.Generated}, Sources: in.Code, Dependencies: true}
	if in.PageSize == 0 && !c.Shell {
		in.PageSize = 30
	}
	return listOf(ctx, c, in.PageSize, func(ctx context.Context) iter.Seq2[dataset.Info, error] { return dataset.New(c.Client).List(ctx, opts) })
}

type datasetHistoryInput struct {
	datasetRef
	PageSize int    `json:"pageSize,omitempty" flag:"limit" min:"1" help:"Most versions to return; 3 for an agent and all in the shell if absent"`
	Order    string `json:"order,omitempty" default:"-version" help:"version, or -version for the newest first"`
	Version  int    `json:"version,omitempty" min:"1" help:"Only this version"`
	Shorten  bool   `json:"truncar,omitempty" flag:"-" default:"true" help:"Cut each script short"`
	Length   int    `json:"limiteFonte,omitempty" flag:"-" default:"1200" min:"1" help:"Characters kept of a script that is cut"`
}

type datasetRevision struct {
	dataset.Revision
	Characters int `json:"characters"` // of the whole script
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_history", Command: "dataset history", Toolset: "dataset",
	Summary: "List the versions of a dataset, with their scripts",
	Notes:   "Nothing erases the history: a secret once saved stays in it.",
	Example: "fluig dataset history ds_fornecedores --env demo",
	List:    "items", Columns: []string{"version", "status", "updateTime", "userName", "datasetDescription"},
}, datasetHistory)

func datasetHistory(ctx context.Context, c *op.Call, in datasetHistoryInput) (fluig.Page[datasetRevision], error) {
	if in.PageSize == 0 && !c.Shell {
		in.PageSize = 3
	}
	opts := dataset.HistoryOptions{Order: in.Order, Version: in.Version}
	if in.PageSize > 0 {
		opts.PageSize = min(in.PageSize, 99) + 1 // one more shows whether there are others
	}
	page, err := leadingItems(dataset.New(c.Client).History(ctx, in.ID, opts), in.PageSize)
	if err == nil && in.Version > 0 && len(page.Items) == 0 {
		err = fluig.Errorf(fluig.ErrNotFound, "dataset %q has no version %d", in.ID, in.Version)
	}
	history := fluig.Page[datasetRevision]{Items: []datasetRevision{}, HasNext: page.HasNext}
	for _, revision := range page.Items {
		item := datasetRevision{revision, op.Length(revision.Source)}
		if in.Shorten && !c.Shell {
			item.Source, _ = op.Cut(item.Source, in.Length)
		}
		history.Items = append(history.Items, item)
	}
	return history, err
}

type datasetDraftState struct {
	datasetRef
	Draft bool `json:"draft"`
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_draft_check", Command: "dataset draft", Toolset: "dataset",
	Summary: "Tell whether a dataset has an unpublished draft",
	Example: "fluig dataset draft ds_fornecedores --env demo",
}, datasetDraft)

func datasetDraft(ctx context.Context, c *op.Call, in datasetRef) (datasetDraftState, error) {
	draft, err := dataset.New(c.Client).HasDraft(ctx, in.ID)
	return datasetDraftState{in, draft}, err
}

// leadingItems returns the first limit items, or all if limit is 0.
func leadingItems[T any](all iter.Seq2[T, error], limit int) (fluig.Page[T], error) {
	page := fluig.Page[T]{Items: []T{}}
	for item, err := range all {
		if page.HasNext = limit > 0 && len(page.Items) == limit; page.HasNext || err != nil {
			return page, err
		}
		page.Items = append(page.Items, item)
	}
	return page, nil
}
