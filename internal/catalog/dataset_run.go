package catalog

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

type datasetRunInput struct {
	Name        string              `json:"name" arg:"dataset" shell:"optional" help:"Dataset id"`
	Fields      []string            `json:"fields,omitempty" flag:"field" help:"Columns to return; all if absent"`
	Filters     []datasetFilter     `json:"filters,omitempty" flag:"where" help:"Conditions on columns"`
	Match       string              `json:"match,omitempty" flag:"any" on:"any" enum:"all,any" default:"all" help:"With any, a row needs to pass only one filter; not-equal always excludes"`
	Constraints []datasetConstraint `json:"constraints,omitempty" flag:"constraint" help:"Raw constraints, such as a custom dataset's parameters"`
	Order       *datasetOrder       `json:"order,omitempty" help:"The one column to sort by"`
	MaxRows     int                 `json:"maxRows,omitempty" flag:"limit" tool:"-" min:"0" help:"Most rows to fetch; all if absent"`
	ServerLimit int                 `json:"serverLimit,omitempty" flag:"sql-limit" min:"1" max:"2147483647" help:"Cap on the server's query, sent as sqlLimit"`
	Limit       int                 `json:"limit,omitempty" flag:"-" help:"Rows kept in the reply after fetching; 0 keeps all"`
	PageSize    int                 `json:"pageSize,omitempty" min:"0" help:"Rows per request, for a server that cannot answer at once"`
	Post        bool                `json:"post,omitempty" help:"Keep values out of the URL and the server's access log"`
	File        string              `json:"file,omitempty" tool:"-" path:"read" help:"Try this local script on --env demo, without saving it"`
}

type datasetFilter struct {
	Field   string  `json:"field"`
	Op      string  `json:"op" enum:"eq,ne,contains,starts,ends,between"`
	Value   *string `json:"value,omitempty" blank:"keep" help:"Required; may be empty for eq and ne"`
	ValueTo string  `json:"valueTo,omitempty" help:"Upper end of between"`
}

func (f *datasetFilter) ParseFlag(text string) error {
	parsed, err := dataset.ParseFilter(text)
	*f = datasetFilter{parsed.Field, string(parsed.Op), &parsed.Value, parsed.To}
	return err
}

type datasetConstraint struct {
	Field   string `json:"field" alias:"fieldName"`
	Initial string `json:"initial,omitempty" alias:"initialValue"`
	Final   string `json:"final,omitempty" alias:"finalValue" help:"Same as initial if absent"`
	Type    string `json:"type,omitempty" alias:"contraintType,constraintType" enum:"MUST,SHOULD,MUST_NOT"`
	Like    bool   `json:"like,omitempty" alias:"likeSearch" help:"% and _ are wildcards"`
}

func (c *datasetConstraint) ParseFlag(text string) error {
	var found bool
	if c.Field, c.Initial, found = strings.Cut(text, "="); !found || strings.ContainsAny(c.Field, "!<>~^$*") {
		return fluig.Errorf(fluig.ErrInvalid, "--constraint %q is not NAME=VALUE", text).
			WithHint(`other kinds are JSON, as in {"field":"uf","initial":"S%%","type":"MUST_NOT","like":true}; or use %s`, hint.Arg("where"))
	}
	c.Field = strings.TrimSpace(c.Field)
	return nil
}

type datasetOrder struct {
	Field string `json:"field"`
	Desc  bool   `json:"desc,omitempty"`
}

func (o *datasetOrder) ParseFlag(text string) error {
	o.Field, o.Desc = strings.CutPrefix(strings.TrimSpace(text), "-")
	if i := strings.LastIndexAny(o.Field, ":; "); i > 0 {
		if direction := strings.ToLower(o.Field[i+1:]); direction == "asc" || direction == "desc" {
			o.Field, o.Desc = strings.TrimSpace(o.Field[:i]), direction == "desc"
		}
	}
	return nil
}

func (in datasetRunInput) Validate() error {
	if (in.Name == "") == (in.File == "") {
		return fluig.Errorf(fluig.ErrInvalid, "give either a DATASET to run or a script to try with --file").
			WithHint("%s shows the ids", hint.Command("dataset list"))
	}
	for _, f := range in.Filters {
		if f.Value == nil {
			return fluig.Errorf(fluig.ErrInvalid, "the filter on %q has no value", f.Field).WithHint(`use "" to compare with empty`)
		}
	}
	_, err := in.query().AllConstraints()
	return err
}

// fieldList lets one --field hold several names.
func fieldList(flags []string) (names []string) {
	for _, flag := range flags {
		for name := range strings.SplitSeq(flag, ",") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

func (in datasetRunInput) query() dataset.Query {
	q := dataset.Query{Any: in.Match == "any", Limit: in.MaxRows, PageSize: in.PageSize, Post: in.Post}
	q.Fields = fieldList(in.Fields)
	for _, f := range in.Filters {
		q.Filters = append(q.Filters, dataset.Filter{Field: f.Field, Op: dataset.Op(f.Op), Value: *f.Value, To: f.ValueTo})
	}
	for _, c := range in.Constraints {
		q.Constraints = append(q.Constraints, dataset.Constraint{
			Field: c.Field, Initial: c.Initial, Final: c.Final, Type: dataset.ConstraintType(c.Type), Like: c.Like,
		})
	}
	if in.ServerLimit > 0 {
		q.Constraints = append(q.Constraints, dataset.SQLLimit(in.ServerLimit))
	}
	if in.Order != nil {
		q.Order, q.Descending = in.Order.Field, in.Order.Desc
	}
	return q
}

var _ = define(op.Spec{
	Tool: "fluig_dataset_run", Command: "dataset run", Toolset: "dataset", Exposure: op.Core,
	Summary: "Run a dataset and return its rows",
	Notes: "With no limit every row is fetched. A custom dataset applies filters and order only if its script does: read the warnings. " +
		"One row of empty strings (phantom) means that nothing matched. " +
		"In the shell, --where takes uf=SP, uf!=SP, 'nome contains X', 'nome starts X', 'nome ends X' or 'data between A and B', " +
		"--constraint takes NAME=VALUE, and --order takes COLUMN or COLUMN:desc.",
	Example: `fluig dataset run colleague --env demo
fluig dataset run colleague --env demo --field login,colleagueName --where 'login starts a' --order login:desc --limit 10
fluig dataset run ds_fornecedores --env demo --where uf=SP --format csv --delimiter ';' --bom`,
	List: "values",
}, runDataset)

func runDataset(ctx context.Context, c *op.Call, in datasetRunInput) (*output.Rows, error) {
	if in.File != "" {
		return tryDataset(c, in)
	}
	result := dataset.New(c.Client).Run(ctx, in.Name, in.query())
	fetched := 0
	all := func(yield func([]jsontext.Value, error) bool) {
		for row, err := range result.Raw() {
			if fetched++; fetched%progressRows == 0 && !c.Shell { // the command line counts rows itself
				c.Progress(op.Progress{Label: "rows", Done: int64(fetched)})
			}
			if kept := in.Limit <= 0 || fetched <= in.Limit; (kept || err != nil) && !yield(row, err) {
				return
			}
		}
	}
	summary := func() map[string]any {
		members := map[string]any{"total": fetched}
		for _, limit := range []int{in.ServerLimit, in.MaxRows} {
			if limit > 0 && fetched >= limit {
				members["limitedByServer"] = limit
			}
		}
		if result.Phantom() {
			members["phantom"] = true
		}
		if warnings := result.Warnings(); len(warnings) > 0 {
			members["warnings"] = warnings
		}
		return members
	}
	return &output.Rows{Columns: result.Columns, All: all, Summary: summary}, nil
}

// progressRows is how many rows pass between two reports of progress.
const progressRows = 10_000
