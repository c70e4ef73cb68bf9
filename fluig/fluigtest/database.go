package fluigtest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// maxSQLRows bounds a query that sets no limit of its own.
const maxSQLRows = 1_000_000

// database is a private SQLite copy of Fluig's tables, or of RM's.
type database struct {
	server *Server
	pool   *sql.DB
	conn   *sql.Conn
	tables []sqlTable
	stored map[string][][]any // the writable tables, as the state has them
}

func (s *Server) openDatabase(ctx context.Context, rm bool) (*database, error) {
	pool, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db := &database{server: s, pool: pool, stored: map[string][][]any{}}
	if db.conn, err = pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	// With nothing to attach, no statement can reach a local file.
	_, attachErr := sqlite.Limit(db.conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	_, lengthErr := sqlite.Limit(db.conn, sqlite3.SQLITE_LIMIT_LENGTH, 64<<20)
	err = errors.Join(attachErr, lengthErr)
	for _, t := range s.tables {
		if err == nil && t.rm == rm {
			err = db.fill(ctx, t)
		}
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) close() {
	_, _ = db.conn.Close(), db.pool.Close() // it lives in memory: there is nothing to lose
}

func (db *database) fill(ctx context.Context, t sqlTable) error {
	db.tables = append(db.tables, t)
	if _, err := db.exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", t.name, t.columns)); err != nil {
		return err
	}
	for _, row := range t.rows() {
		if _, err := db.exec(ctx, fmt.Sprintf("INSERT INTO %s VALUES (?%s)", t.name, strings.Repeat(",?", len(row)-1)), row...); err != nil {
			return err
		}
	}
	if t.update != nil {
		result, err := db.query(ctx, "SELECT * FROM "+t.name, 0)
		db.stored[t.name] = result.rows
		return err
	}
	for _, verb := range []string{"INSERT", "UPDATE", "DELETE"} {
		const trigger = "CREATE TRIGGER no_%[1]s_%[2]s BEFORE %[1]s ON %[2]s BEGIN SELECT RAISE(ABORT, '%[1]s permission denied on %[2]s'); END"
		if _, err := db.exec(ctx, fmt.Sprintf(trigger, verb, t.name)); err != nil {
			return err
		}
	}
	return nil
}

func (db *database) exec(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := db.conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// query reads at most maxRows rows, or all of them when that is 0.
func (db *database) query(ctx context.Context, statement string, maxRows int, args ...any) (resultSet, error) {
	var out resultSet
	rows, err := db.conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return out, err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports the same failure
	if out.columns, err = rows.Columns(); err != nil {
		return out, err
	}
	for (maxRows <= 0 || len(out.rows) < maxRows) && rows.Next() {
		if len(out.rows) > maxSQLRows {
			return out, fmt.Errorf("the stand-in returns at most %d rows", maxSQLRows)
		}
		row, cells := make([]any, len(out.columns)), make([]any, len(out.columns))
		for i := range row {
			cells[i] = &row[i]
		}
		if err := rows.Scan(cells...); err != nil {
			return out, err
		}
		out.rows = append(out.rows, row)
	}
	return out, rows.Err()
}

// publish hands changed tables back to the state.
func (db *database) publish(ctx context.Context) error {
	for _, t := range db.tables {
		if t.update == nil {
			continue
		}
		result, err := db.query(ctx, "SELECT * FROM "+t.name, 0)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(result.rows, db.stored[t.name]) {
			t.update(result.rows)
			db.stored[t.name] = result.rows
			db.server.noteSideEffect()
		}
	}
	return nil
}

// installTables adds the tables of Fluig's database that belong to no domain.
func (s *Server) installTables() {
	s.addTable(sqlTable{
		name:    "FDN_USERTENANT",
		columns: "USER_TENANT_ID INTEGER, TENANT_ID INTEGER, USER_CODE TEXT, LOGIN TEXT, EMAIL TEXT, USER_STATE INTEGER",
		rows: func() (rows [][]any) {
			for _, u := range s.state.Directory.Users {
				status := 1
				if u.Blocked {
					status = 2
				}
				rows = append(rows, []any{u.ID, companyID, u.Code, u.Login, u.Email, status})
			}
			return rows
		},
	})
	s.addTable(serviceTable())
}
