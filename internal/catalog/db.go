package catalog

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

type statementInput struct {
	SQL    string   `json:"sql" arg:"sql" file:"file" help:"One statement, with ? for each value"`
	Params []string `json:"params,omitempty" blank:"keep" flag:"param" help:"A value for each ?, in order; bound as text"`
}

func (in statementInput) statement(maxRows int) dataset.SQL {
	sql := dataset.SQL{Text: in.SQL, MaxRows: maxRows}
	for _, param := range in.Params {
		sql.Args = append(sql.Args, param)
	}
	return sql
}

type sqlQueryInput struct {
	statementInput
	Limit int `json:"limit,omitempty" min:"1" max:"1000000" help:"Most rows to fetch; 200 for agents and 10000 in the shell if absent"`
}

func (in sqlQueryInput) run(ctx context.Context, c *op.Call, query func(context.Context, dataset.SQL) (dataset.Table, error)) (*output.Rows, error) {
	if c.Shell {
		in.Limit = cmp.Or(in.Limit, 10_000)
	}
	table, err := query(ctx, in.statement(in.Limit))
	if err != nil {
		return nil, err
	}
	summary := map[string]any{}
	if table.Truncated {
		summary["truncated"] = true
	}
	return heldRows(table.Columns, table.Rows, table.Warnings, summary, func(row dataset.Row, column string) jsontext.Value {
		cell, _ := row.Value(column)
		return cell
	}), nil
}

// heldRows prints rows that are all in memory, with their columns in order.
func heldRows[R any](columns []string, rows []R, warnings []string, summary map[string]any, cell func(R, string) jsontext.Value) *output.Rows {
	if len(warnings) > 0 {
		summary["warnings"] = warnings
	}
	return &output.Rows{
		Columns: func() []string { return columns },
		Summary: func() map[string]any { return summary },
		All: func(yield func([]jsontext.Value, error) bool) {
			cells := make([]jsontext.Value, len(columns))
			for _, row := range rows {
				for i, column := range columns {
					cells[i] = cell(row, column)
				}
				if !yield(cells, nil) {
					return
				}
			}
		},
	}
}

var _ = define(op.Spec{
	Tool: "fluig_db_query", Command: "db query", Toolset: "sql", Writes: op.ConfirmInProduction, Additive: true,
	Summary: "Run one SELECT on Fluig's database",
	Notes: "It saves and removes a scratch dataset, so it counts as a write. The SQL stays in Fluig's history and the params do not. " +
		"Tables are shared between tenants: filter on the company column.",
	Example: `fluig db query 'SELECT LOGIN, EMAIL FROM FDN_USERTENANT WHERE TENANT_ID = ?' --param 1 --env demo
fluig db query 'SELECT * FROM FDN_USERTENANT' --env demo --out users.xlsx`,
	List: "values",
}, func(ctx context.Context, c *op.Call, in sqlQueryInput) (*output.Rows, error) {
	return in.run(ctx, c, dataset.New(c.Client).QuerySQL)
})

type sweepInput struct {
	Minutes int  `json:"minutes,omitempty" default:"15" min:"0" max:"525600" help:"Spare those younger than this, which a call may still be using"`
	Legacy  bool `json:"legacy,omitempty" help:"Also clear the six ds_claude_ datasets that fluig-mcp leaves"`
}

var _ = define(op.Spec{
	Tool: "fluig_db_sweep", Command: "db sweep", Toolset: "sql", Exposure: op.ShellOnly, Writes: op.ConfirmAlways,
	Summary: "Clear scratch datasets that interrupted calls left behind",
	Notes:   "Each is deleted; where the server only deactivates, it is also emptied, and stays listed.",
	Example: "fluig db sweep --env demo --dry-run\nfluig db sweep --legacy --env demo --yes",
}, func(ctx context.Context, c *op.Call, in sweepInput) (dataset.Swept, error) {
	return dataset.New(c.Client).Sweep(ctx, dataset.SweepOptions{OlderThan: time.Duration(in.Minutes) * time.Minute, Legacy: in.Legacy})
})
