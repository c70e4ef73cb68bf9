package fluigtest

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

// rmState holds the rows of each table. A NULL is an absent field.
type rmState map[string][]rmRow

type rmRow map[string]string

type rmTable struct {
	name   string
	keys   int // how many of the first fields form the key
	fields []rmField
}

type rmField struct {
	name, caption string
	kind          string // int, decimal, dateTime or string
}

func rmTables() []rmTable {
	supplierKey := []rmField{{"CODCOLIGADA", "Coligada", "int"}, {"CODCFO", "Código", "string"}}
	name := rmField{"NOME", "Nome", "string"}
	return []rmTable{
		{"PPessoa", 1, []rmField{{"CODIGO", "Identificador", "int"}, name, {"EMAIL", "E-mail", "string"}, {"DTNASCIMENTO", "Data de nascimento", "dateTime"}, {"ESTADO", "UF", "string"}}},
		{"FCFO", 2, append(supplierKey[:2:2], name, rmField{"CODETD", "UF", "string"}, rmField{"LIMITECREDITO", "Limite de crédito", "decimal"}, rmField{"ATIVO", "Ativo", "int"})},
		{"FCFOCONTATO", 3, append(supplierKey[:2:2], rmField{"IDCONTATO", "Contato", "int"}, name)},
	}
}

func (t rmTable) row(cells ...any) rmRow {
	row := rmRow{}
	for i, cell := range cells {
		if cell != nil {
			row[t.fields[i].name] = datasetCellText(cell)
		}
	}
	return row
}

// keyOf joins the first n key fields of a row.
func (t rmTable) keyOf(row rmRow, n int) string {
	var parts []string
	for _, f := range t.fields[:n] {
		parts = append(parts, row[f.name])
	}
	return strings.Join(parts, ";")
}

func (s *Server) seedRM() {
	tables := rmTables()
	people, suppliers, contacts := tables[0], tables[1], tables[2]
	s.state.RM = rmState{
		people.name: {
			people.row(1, "Ana Conceição Souza", "ana.souza@ipe.example", "1988-03-14T00:00:00", "SP"),
			people.row(2, "João Araújo", "joao.araujo@ipe.example", "1975-11-02T00:00:00", "MG"),
			people.row(3, "Cecília D'Ávila", nil, "1996-07-30T00:00:00", "SP"),
		},
		suppliers.name: {
			suppliers.row(1, "000101", "Aços São Bento", "SP", 150000, 1),
			suppliers.row(1, "000103", "Fundição Três Corações", "MG", nil, 1),
			suppliers.row(1, "000105", "Elétrica Paraná & Cia", "PR", 27300.75, 1),
		},
		contacts.name: {
			contacts.row(1, "000101", 1, "Inês Brandão"),
			contacts.row(1, "000101", 2, "Otávio Leão"),
		},
	}
}

func (s *Server) rmSQLTable(t rmTable) sqlTable {
	types := map[string]string{"int": "INTEGER", "decimal": "NUMERIC", "dateTime": "TEXT", "string": "TEXT"}
	var columns, names []string
	for _, f := range t.fields {
		columns, names = append(columns, f.name+" "+types[f.kind]), append(names, f.name)
	}
	return sqlTable{
		name: t.name, rm: true,
		columns: strings.Join(columns, ", ") + ", UNIQUE (" + strings.Join(names[:t.keys], ", ") + ")",
		rows: func() (rows [][]any) {
			for _, row := range s.state.RM[t.name] {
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
		update: func(rows [][]any) {
			s.state.RM[t.name] = nil
			for _, cells := range rows {
				s.state.RM[t.name] = append(s.state.RM[t.name], t.row(cells...))
			}
		},
	}
}

// rmSelect runs SQL and writes the rows as a .NET DataSet does.
func (s *Server) rmSelect(element, statement string, args ...any) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), s.cfg.scriptLimit)
	defer cancel()
	db, err := s.openDatabase(ctx, true)
	if err != nil {
		return "", err
	}
	defer db.close()
	result, err := db.query(ctx, statement, 0, args...)
	if err != nil || len(result.rows) == 0 {
		return "<NewDataSet />", err
	}
	var rows []markup
	for _, row := range result.rows {
		var cells []markup
		for i, cell := range row {
			if cell != nil {
				cells = append(cells, rmCell(strings.ReplaceAll(result.columns[i], " ", "_x0020_"), datasetCellText(cell)))
			}
		}
		rows = append(rows, "\r\n  ", el(element, cells))
	}
	return string(el("NewDataSet", rows, markup("\r\n"))), nil
}

// rmCell escapes only what .NET escapes.
func rmCell(name, text string) markup {
	return el(name, markup(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)))
}

func (s *Server) rmRunSentence(args []string) (string, error) {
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
