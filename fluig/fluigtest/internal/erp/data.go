package erp

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

// RMTable describes one table of RM.
type RMTable struct {
	Name   string
	keys   int // how many of the first fields form the key
	fields []rmField
}

type rmField struct {
	name, caption string
	kind          string // int, decimal, dateTime or string
}

// RMTables describes the tables of RM.
func RMTables() []RMTable {
	supplierKey := []rmField{{"CODCOLIGADA", "Coligada", "int"}, {"CODCFO", "Código", "string"}}
	name := rmField{"NOME", "Nome", "string"}
	return []RMTable{
		{"PPessoa", 1, []rmField{{"CODIGO", "Identificador", "int"}, name, {"EMAIL", "E-mail", "string"}, {"DTNASCIMENTO", "Data de nascimento", "dateTime"}, {"ESTADO", "UF", "string"}}},
		{"FCFO", 2, append(supplierKey[:2:2], name, rmField{"CODETD", "UF", "string"}, rmField{"LIMITECREDITO", "Limite de crédito", "decimal"}, rmField{"ATIVO", "Ativo", "int"})},
		{"FCFOCONTATO", 3, append(supplierKey[:2:2], rmField{"IDCONTATO", "Contato", "int"}, name)},
	}
}

// Row makes a row from a cell for each field.
func (t RMTable) Row(cells ...any) store.RMRow {
	row := store.RMRow{}
	for i, cell := range cells {
		if cell != nil {
			row[t.fields[i].name] = tabular.CellText(cell)
		}
	}
	return row
}

// keyOf joins the first n key fields of a row.
func (t RMTable) keyOf(row store.RMRow, n int) string {
	var parts []string
	for _, f := range t.fields[:n] {
		parts = append(parts, row[f.name])
	}
	return strings.Join(parts, ";")
}

func (s Server) rmSQLTable(t RMTable) tabular.SQLTable {
	types := map[string]string{"int": "INTEGER", "decimal": "NUMERIC", "dateTime": "TEXT", "string": "TEXT"}
	var columns, names []string
	for _, f := range t.fields {
		columns, names = append(columns, f.name+" "+types[f.kind]), append(names, f.name)
	}
	return tabular.SQLTable{
		Name:    t.Name,
		Columns: strings.Join(columns, ", ") + ", UNIQUE (" + strings.Join(names[:t.keys], ", ") + ")",
		Rows: func() (rows [][]any) {
			for _, row := range s.RM[t.Name] {
				cells := make([]any, len(names))
				for i, name := range names {
					if value, ok := row[name]; ok {
						cells[i] = value
					}
				}
				rows = append(rows, cells)
			}
			return rows
		},
		Update: func(rows [][]any) {
			s.RM[t.Name] = nil
			for _, cells := range rows {
				s.RM[t.Name] = append(s.RM[t.Name], t.Row(cells...))
			}
		},
	}
}

// rmSelect runs SQL and writes the rows as a .NET DataSet does.
func (s Server) rmSelect(element, statement string, args ...any) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.TimeLimit)
	defer cancel()
	db, err := tabular.OpenDatabase(ctx, s.SQLTables(), nil)
	if err != nil {
		return "", err
	}
	defer db.Close()
	result, err := db.Query(ctx, statement, 0, args...)
	if err != nil || len(result.Rows) == 0 {
		return "<NewDataSet />", err
	}
	var rows []xmlnode.Markup
	for _, row := range result.Rows {
		var cells []xmlnode.Markup
		for i, cell := range row {
			if cell != nil {
				cells = append(cells, rmCell(strings.ReplaceAll(result.Columns[i], " ", "_x0020_"), tabular.CellText(cell)))
			}
		}
		rows = append(rows, "\r\n  ", xmlnode.El(element, cells))
	}
	return string(xmlnode.El("NewDataSet", rows, xmlnode.Markup("\r\n"))), nil
}

// rmCell escapes only what .NET escapes.
func rmCell(name, text string) xmlnode.Markup {
	return xmlnode.El(name, xmlnode.Markup(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)))
}

func (s Server) rmRunSentence(args []string) (string, error) {
	key := args[1] + "|" + args[2] + "|" + args[0]
	statement, ok := map[string]string{
		"0|G|PESSOAS":      `SELECT CODIGO, NOME, EMAIL, DTNASCIMENTO AS "DATA NASCIMENTO" FROM PPESSOA`,
		"0|G|PESSOAS.UF":   "SELECT CODIGO, NOME, EMAIL FROM PPESSOA WHERE ESTADO = :UF",
		"1|F|FORNECEDORES": "SELECT CODCFO, NOME, LIMITECREDITO FROM FCFO WHERE CODCOLIGADA = :CODCOLIGADA",
	}[key]
	if !ok {
		return "", fmt.Errorf("A consulta SQL utilizando a chave %s não existe ou não pôde ser executada por restrição de filtro por perfil/usuário.", key)
	}
	var params []any
	for pair := range strings.SplitSeq(args[3], ";") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			params = append(params, sql.Named(name, value))
		}
	}
	return s.rmSelect("Resultado", statement, params...)
}
