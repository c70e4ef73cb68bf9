package catalog

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/rm"
)

func rmRows(table rm.Table, warnings []string) *output.Rows {
	return heldRows(table.Columns, table.Rows, warnings, map[string]any{}, func(row rm.Row, column string) jsontext.Value {
		text, ok := row[column]
		if !ok {
			return nil
		}
		cell, _ := jsontext.AppendQuote(nil, text) // the decoders checked that it is UTF-8
		return cell
	})
}

type sentenceInput struct {
	Code    string            `json:"codSentenca" arg:"sentence" help:"Code of the sentence"`
	Fields  []string          `json:"fields" flag:"field" shell:"optional" help:"Columns to return; the bridge dataset needs them"`
	Company string            `json:"coligada,omitempty" flag:"company" default:"0" help:"Company that the sentence is stored under"`
	System  string            `json:"aplicacao,omitempty" flag:"system" default:"G" help:"Letter of its module"`
	Params  map[string]string `json:"params,omitempty" flag:"param" help:"Its parameters; no value may be empty or hold ;"`
}

var _ = define(op.Spec{
	Tool: "fluig_rm_query", Command: "rm query", Toolset: "rm",
	Summary: "Run an SQL sentence that is stored in RM",
	Notes:   "Writes nothing. Without an RM host it goes through the site's bridge dataset, where no rows may mean that RM failed: read the warnings.",
	Example: "fluig rm query PESSOAS.UF --param UF=SP --env demo\nfluig rm query FORNECEDORES --company 1 --system F --param CODCOLIGADA=1 --field CODCFO,NOME --env demo --format csv",
	List:    "values",
}, func(ctx context.Context, c *op.Call, in sentenceInput) (*output.Rows, error) {
	company, err := strconv.Atoi(strings.TrimSpace(in.Company))
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the company is %q; use its number, or 0 for a global sentence", in.Company)
	}
	sentence := rm.Sentence{Code: in.Code, Company: company, System: in.System, Params: in.Params, Fields: fieldList(in.Fields)}
	result, err := rm.New(c.Client).Query(ctx, sentence)
	return rmRows(result.Table, result.Warnings), err
})

var _ = define(op.Spec{
	Tool: "fluig_rm_db_query", Command: "rm sql", Toolset: "sql", Writes: op.ConfirmInProduction, Additive: true,
	Summary: "Run one SELECT on RM's database, through Fluig",
	Notes:   "It saves and removes a scratch dataset, and bypasses RM's permissions. The SQL stays in Fluig's history and the params do not.",
	Example: "fluig rm sql 'SELECT CODCFO, NOME FROM FCFO WHERE CODETD = ?' --param SP --env demo",
	List:    "values",
}, func(ctx context.Context, c *op.Call, in sqlQueryInput) (*output.Rows, error) {
	return in.run(ctx, c, rm.New(c.Client).QuerySQL)
})

type sqlExecInput struct {
	statementInput
	MaxRows int `json:"maxRows,omitempty" default:"1" min:"1" max:"1000000" help:"Roll back if it touches more rows than this"`
}

var _ = define(op.Spec{
	Tool: "fluig_rm_db_exec", Command: "rm exec", Toolset: "sql", Writes: op.ConfirmAlways,
	Summary: "Run one INSERT, UPDATE or DELETE on RM's database",
	Notes:   "It bypasses RM's business rules and has no undo: prefer saving a record. UPDATE and DELETE need a WHERE. Never repeat it after an unknown outcome.",
	Example: "fluig rm exec 'UPDATE PPESSOA SET EMAIL = ? WHERE CODIGO = ?' --param cecilia@ipe.example --param 3 --env demo --yes",
}, func(ctx context.Context, c *op.Call, in sqlExecInput) (dataset.Executed, error) {
	return rm.New(c.Client).ExecSQL(ctx, in.statement(in.MaxRows))
})

type registrationList struct {
	Total    int               `json:"total"`
	Values   []rm.Registration `json:"values"`
	Warnings []string          `json:"warnings,omitempty"`
}

var _ = define(op.Spec{
	Tool: "fluig_service_list", Command: "service list", Toolset: "rm", Writes: op.ConfirmInProduction, Additive: true, RarelyWrites: true,
	Summary: "List the services registered in Fluig, without credentials",
	Notes:   "It only reads, and needs no confirmation. Only a server without the list route needs a scratch dataset, which is a write.",
	Example: "fluig service list --env demo",
	List:    "values", Columns: []string{"name", "type", "url", "authentication"},
}, func(ctx context.Context, c *op.Call, _ noInput) (registrationList, error) {
	list, warnings, err := rm.New(c.Client).Registrations(ctx)
	return registrationList{len(list), list, warnings}, err
})

type dataServerInput struct {
	Name    string `json:"dataServerName" arg:"dataserver" help:"DataServer, such as RhuPessoaData"`
	Context string `json:"contexto,omitempty" flag:"context" help:"As in CODCOLIGADA=1;CODSISTEMA=G;CODUSUARIO=jdoe; a write needs it, a read defaults to company 1"`
}

func (in dataServerInput) server() rm.DataServer { return rm.DataServer(in) }

type rmSchemaInput struct {
	dataServerInput
	Table string `json:"table,omitempty" help:"Only this table's fields"`
}

type rmSchemaResult struct{ rm.Schema }

// Prose lists the fields by table, or gives RM's own XSD.
func (r rmSchemaResult) Prose(format string) string {
	if format == "xsd" {
		return r.XSD + "\n"
	}
	var text strings.Builder
	for i, f := range r.Fields {
		if i == 0 || r.Fields[i-1].Table != f.Table {
			fmt.Fprintf(&text, "%s/%s\n", r.Root, f.Table)
		}
		mark := ""
		if f.Key > 0 {
			mark = "key " + strconv.Itoa(f.Key)
		} else if f.Required {
			mark = "required"
		}
		fmt.Fprintf(&text, "  %-30s %-9s %-9s %s\n", f.Name, f.Type, mark, f.Caption)
	}
	return text.String()
}

var _ = define(op.Spec{
	Tool: "fluig_rm_dataserver_schema", Command: "rm schema", Toolset: "rm", Writes: op.ConfirmInProduction, Additive: true,
	Summary: "Show the tables, fields and keys of an RM DataServer",
	Notes:   "Read it before saving a record. Without an RM host it saves and removes a scratch dataset. Optional fields may still be required by RM's rules.",
	Example: "fluig rm schema FinCFODataBR --env demo\nfluig rm schema RhuPessoaData --env demo --format xsd",
	List:    "fields", Formats: []string{"xsd"},
}, func(ctx context.Context, c *op.Call, in rmSchemaInput) (rmSchemaResult, error) {
	schema, err := rm.New(c.Client).Schema(ctx, in.server())
	if err != nil || in.Table == "" {
		return rmSchemaResult{schema}, err
	}
	schema.Fields = slices.DeleteFunc(schema.Fields, func(f rm.Field) bool { return !strings.EqualFold(f.Table, in.Table) })
	if len(schema.Fields) == 0 {
		err = fluig.Errorf(fluig.ErrNotFound, "%s has no table %q", in.Name, in.Table).WithHint("leave the table out to see them all")
	}
	return rmSchemaResult{schema}, err
})
