package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/job/export"
	"github.com/go-fluig/go-fluig/internal/op"
)

type exportOptions struct {
	Cursor      string `json:"cursor,omitempty" path:"write" help:"File that remembers where the last run ended; made if missing"`
	NoChildren  bool   `json:"noChildren,omitempty" help:"Leave out child tables"`
	EachCard    bool   `json:"eachCard,omitempty" help:"Read child rows with a call for each card, not in bulk through the form's dataset"`
	Concurrency int    `json:"concurrency,omitempty" default:"4" min:"1" max:"16" help:"Cards read at a time"`
}

// run writes every table to --out, or without it prints the main one.
func (o exportOptions) run(ctx context.Context, c *op.Call, label string, read func(export.Options) (*export.Export, error)) (any, error) {
	out := c.Out()
	target := export.Target{Files: c.Files, Path: out.File, Output: out.Options, Cursor: o.Cursor}
	opts := export.Options{Concurrency: o.Concurrency, EachCard: o.EachCard}
	if out.File == "" {
		if o.Cursor != "" {
			return nil, fluig.Errorf(fluig.ErrInvalid, "a cursor advances only once the files are complete").WithHint("add --out FILE")
		}
		c.Notef("only the main table is printed; --out FILE writes the others too")
		return export.MainRows(func() (*export.Export, error) { return read(opts) }), nil
	}
	from, err := target.Start()
	if err != nil {
		return nil, err
	}
	opts.From, opts.Children, opts.History, opts.MaxRows = from, !o.NoChildren, true, target.MaxRows()
	opts.Progress = func(done int) { c.Progress(op.Progress{Label: label, Done: int64(done)}) }
	tables, err := read(opts)
	if err != nil {
		return nil, err
	}
	defer tables.Close()
	return tables.Save(ctx, target)
}

type requestExportInput struct {
	requestFilter
	NoHistory bool `json:"noHistory,omitempty" help:"Leave out the history table"`
	exportOptions
}

func (in requestExportInput) Validate() error {
	switch {
	case len(in.ProcessIDs) == 0:
		return fluig.Errorf(fluig.ErrInvalid, "an export needs a process").WithHint("add --process ID")
	case in.Cursor != "" && in.Period != "":
		return fluig.Errorf(fluig.ErrInvalid, "a cursor needs the same days on every run, and the period %s moves", in.Period).WithHint("use --from YYYY-MM-DD")
	}
	return nil
}

var _ = define(op.Spec{
	Tool: "fluig_request_export", Command: "request export", Toolset: "bpm", Exposure: op.ShellOnly, OwnOut: true,
	Summary: "Export a process's requests as flat tables",
	Notes: "A row for each request, with its form fields, current step and times. With --out, child tables and history go to " +
		"files beside it, or to sheets of an .xlsx file. With --cursor, a run writes the new requests and, again, those that " +
		"were open at the last one: give each run its own file, and load it by replacing rows of the same processInstanceId.",
	Example: "fluig request export --process compras --out compras.xlsx --env demo\n" +
		"fluig request export --process compras --from 2026-03-01 --cursor compras.cursor --out compras-1.csv --env demo",
	List: "tables", Columns: []string{"table", "rows", "file"},
}, func(ctx context.Context, c *op.Call, in requestExportInput) (any, error) {
	list, _, err := in.options()
	if err != nil {
		return nil, err
	}
	return in.run(ctx, c, "requests", func(opts export.Options) (*export.Export, error) {
		opts.History = opts.History && !in.NoHistory
		return export.Requests(ctx, c.Client, list, opts)
	})
})

type cardExportInput struct {
	cardFormRef
	Filter string `json:"filter,omitempty" help:"Such as: cidade eq 'Recife' and nome eq '%Ltda%'"`
	exportOptions
}

var _ = define(op.Spec{
	Tool: "fluig_card_export", Command: "card export", Toolset: "form", Exposure: op.ShellOnly, OwnOut: true,
	Summary: "Export a form's cards as flat tables",
	Notes: "A row for each active card. With --out, child tables go to files beside it, or to sheets of an .xlsx file. " +
		"With --cursor, a run reads every card and writes those that are new or changed.",
	Example: "fluig card export 21 --out fichas.csv --env demo\nfluig card export 22 --filter \"cidade eq 'Recife'\" --format csv --env demo",
	List:    "tables", Columns: []string{"table", "rows", "file"},
}, func(ctx context.Context, c *op.Call, in cardExportInput) (any, error) {
	return in.run(ctx, c, "cards", func(opts export.Options) (*export.Export, error) {
		return export.Cards(ctx, c.Client, int(in.FormID), in.Filter, opts)
	})
})
