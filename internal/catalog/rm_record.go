package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/rm"
)

type rmViewInput struct {
	dataServerInput
	Filter string `json:"filter,omitempty" help:"SQL condition, such as CODETD='SP'; every row if absent"`
	Table  string `json:"table,omitempty" help:"Which table, if the view has several; the first if absent"`
}

var _ = define(op.Spec{
	Tool: "fluig_rm_read_view", Command: "rm view", Toolset: "rm", Exposure: op.Extra,
	Summary: "List the records of an RM DataServer",
	Notes:   "Needs an RM host. RM does not page, so filter large tables.",
	Example: `fluig rm view FinCFODataBR --filter "CODETD='SP'" --env demo`,
	List:    "values",
}, func(ctx context.Context, c *op.Call, in rmViewInput) (*output.Rows, error) {
	tables, err := rm.New(c.Client).ReadView(ctx, in.server(), in.Filter)
	if err != nil || len(tables) == 0 {
		return rmRows(rm.Table{}, nil), err
	}
	var names, warnings []string
	for _, t := range tables {
		names = append(names, t.Name)
	}
	i := slices.IndexFunc(names, func(name string) bool { return in.Table == "" || strings.EqualFold(name, in.Table) })
	if i < 0 {
		return nil, fluig.Errorf(fluig.ErrNotFound, "the view has no rows of %q, only of %s", in.Table, strings.Join(names, ", "))
	}
	if in.Table == "" && len(names) > 1 {
		warnings = []string{"this is table " + names[0] + "; the view also has " + strings.Join(names[1:], ", ")}
	}
	return rmRows(tables[i], warnings), nil
})

type rmKeyInput struct {
	dataServerInput
	Key string `json:"primaryKey" arg:"key" help:"Key values joined by ;, as in 1;000101"`
}

type rmRecordResult struct{ rm.Record }

// Prose returns RM's own XML, which is the form that a save takes.
func (r rmRecordResult) Prose(string) string { return r.XML + "\n" }

var _ = define(op.Spec{
	Tool: "fluig_rm_read_record", Command: "rm get", Toolset: "rm", Exposure: op.Extra,
	Summary: "Show one RM record with its child rows",
	Notes:   "Needs an RM host. Decimals are read with a point, and most hosts save them with a comma.",
	Example: "fluig rm get FinCFODataBR '1;000101' --env demo\nfluig rm get RhuPessoaData 1 --env demo --format xml",
	Formats: []string{"xml"},
}, func(ctx context.Context, c *op.Call, in rmKeyInput) (rmRecordResult, error) {
	record, err := rm.New(c.Client).ReadRecord(ctx, in.server(), in.Key)
	return rmRecordResult{record}, err
})

type rmSaveInput struct {
	dataServerInput
	XML            string `json:"xml" file:"file" help:"The record, as <Root><Table><FIELD>value</FIELD></Table></Root>"`
	DeleteChildren bool   `json:"deleteChildren,omitempty" help:"Allow an empty table element, which deletes those child rows"`
	DecimalPoint   bool   `json:"decimalPoint,omitempty" help:"This RM host reads 1.5 as one and a half; most need 1,5"`
}

var _ = define(op.Spec{
	Tool: "fluig_rm_save_record", Command: "rm save", Toolset: "rm", Writes: op.ConfirmOrPreview,
	Summary: "Insert or update an RM record, under RM's business rules",
	Notes:   "Needs the context. A key of -1 inserts, an empty field is cleared, and what is left out is kept. Never repeat it after an unknown outcome.",
	Example: "fluig rm save RhuPessoaData --xml '<RhuPessoa><PPessoa><CODIGO>-1</CODIGO><NOME>Rui Falcão</NOME></PPessoa></RhuPessoa>' " +
		"--context 'CODCOLIGADA=1;CODSISTEMA=V;CODUSUARIO=demo' --env demo --yes",
}, func(ctx context.Context, c *op.Call, in rmSaveInput) (rm.Saved, error) {
	return rm.New(c.Client).SaveRecord(ctx, in.server(), in.XML, rm.SaveOptions{DeleteChildren: in.DeleteChildren, DecimalPoint: in.DecimalPoint})
})

type rmDeleted struct {
	Key     string     `json:"key"`
	Deleted bool       `json:"deleted"`
	Backup  []rm.Table `json:"backup"`
}

var _ = define(op.Spec{
	Tool: "fluig_rm_delete_record", Command: "rm delete", Toolset: "rm", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Delete an RM record",
	Notes:   "Needs an RM host and the context. There is no undo; the result holds the record as it was.",
	Example: "fluig rm delete RhuPessoaData 2 --context 'CODCOLIGADA=1;CODSISTEMA=V;CODUSUARIO=demo' --env demo --yes",
}, func(ctx context.Context, c *op.Call, in rmKeyInput) (rmDeleted, error) {
	was, err := rm.New(c.Client).DeleteRecord(ctx, in.server(), in.Key)
	return rmDeleted{in.Key, true, was.Tables}, err
})

type rmProcessInput struct {
	Process string `json:"processServerName" arg:"process" help:"RM process server"`
	XML     string `json:"xml" file:"file" help:"Its parameters, as copied from a job in RM; sent untouched"`
}

type rmExecuted struct {
	Process  string `json:"process"`
	Executed bool   `json:"executed"`
}

var _ = define(op.Spec{
	Tool: "fluig_rm_execute_process", Command: "rm run", Toolset: "rm", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Run an RM process with XML parameters",
	Notes:   "Needs an RM host. The effect may land after the call returns. Never repeat it after an unknown outcome.",
	Example: "fluig rm run FinCFOInativacaoProc --xml '<Params><CodCfo>000103</CodCfo></Params>' --env demo --yes",
}, func(ctx context.Context, c *op.Call, in rmProcessInput) (rmExecuted, error) {
	return rmExecuted{in.Process, true}, rm.New(c.Client).Execute(ctx, in.Process, in.XML)
})
