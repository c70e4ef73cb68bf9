package fluigtest

// sqlTable shows part of the state to SQL. Each connection gets a fresh copy.
type sqlTable struct {
	name    string
	columns string // as in SQLite's CREATE TABLE: "COD_EMPRESA INTEGER, NOME TEXT"
	rm      bool   // it belongs to RM's database, not to Fluig's
	rows    func() [][]any
	// update receives all the rows after a commit that changed any of them. Cells
	// are int64, float64, string, []byte or nil. Without it the table is read-only.
	update func(rows [][]any)
}

func (s *Server) addTable(t sqlTable) { s.tables = append(s.tables, t) }
