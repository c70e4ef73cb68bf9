package tabular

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

// Database is a private SQLite copy of Fluig's tables, or of RM's.
type Database struct {
	changed func()
	pool    *sql.DB
	conn    *sql.Conn
	tables  []SQLTable
	stored  map[string][][]any // the writable tables, as the state has them
}

// OpenDatabase copies the tables. It calls changed whenever a write reaches the state.
func OpenDatabase(ctx context.Context, tables []SQLTable, changed func()) (*Database, error) {
	pool, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db := &Database{changed: changed, pool: pool, stored: map[string][][]any{}}
	if db.conn, err = pool.Conn(ctx); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	// With nothing to attach, no statement can reach a local file.
	_, attachErr := sqlite.Limit(db.conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	_, lengthErr := sqlite.Limit(db.conn, sqlite3.SQLITE_LIMIT_LENGTH, 64<<20)
	err = errors.Join(attachErr, lengthErr)
	for _, t := range tables {
		if err == nil {
			err = db.fill(ctx, t)
		}
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close discards the copy.
func (db *Database) Close() {
	_, _ = db.conn.Close(), db.pool.Close() // it lives in memory: there is nothing to lose
}

func (db *Database) fill(ctx context.Context, t SQLTable) error {
	db.tables = append(db.tables, t)
	if _, err := db.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", t.Name, t.Columns)); err != nil {
		return err
	}
	for _, row := range t.Rows() {
		if _, err := db.Exec(ctx, fmt.Sprintf("INSERT INTO %s VALUES (?%s)", t.Name, strings.Repeat(",?", len(row)-1)), row...); err != nil {
			return err
		}
	}
	if t.Update != nil {
		result, err := db.Query(ctx, "SELECT * FROM "+t.Name, 0)
		db.stored[t.Name] = result.Rows
		return err
	}
	for _, verb := range []string{"INSERT", "UPDATE", "DELETE"} {
		const trigger = "CREATE TRIGGER no_%[1]s_%[2]s BEFORE %[1]s ON %[2]s BEGIN SELECT RAISE(ABORT, '%[1]s permission denied on %[2]s'); END"
		if _, err := db.Exec(ctx, fmt.Sprintf(trigger, verb, t.Name)); err != nil {
			return err
		}
	}
	return nil
}

// Exec runs a statement and returns how many rows it changed.
func (db *Database) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := db.conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Query reads at most maxRows rows, or all of them when that is 0.
func (db *Database) Query(ctx context.Context, statement string, maxRows int, args ...any) (Result, error) {
	var out Result
	rows, err := db.conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return out, err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports the same failure
	if out.Columns, err = rows.Columns(); err != nil {
		return out, err
	}
	for (maxRows <= 0 || len(out.Rows) < maxRows) && rows.Next() {
		if len(out.Rows) > maxSQLRows {
			return out, fmt.Errorf("the stand-in returns at most %d rows", maxSQLRows)
		}
		row, cells := make([]any, len(out.Columns)), make([]any, len(out.Columns))
		for i := range row {
			cells[i] = &row[i]
		}
		if err := rows.Scan(cells...); err != nil {
			return out, err
		}
		out.Rows = append(out.Rows, row)
	}
	return out, rows.Err()
}

// Publish hands changed tables back to the state.
func (db *Database) Publish(ctx context.Context) error {
	for _, t := range db.tables {
		if t.Update == nil {
			continue
		}
		result, err := db.Query(ctx, "SELECT * FROM "+t.Name, 0)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(result.Rows, db.stored[t.Name]) {
			t.Update(result.Rows)
			db.stored[t.Name] = result.Rows
			db.changed()
		}
	}
	return nil
}

// SQLTable shows part of the state to SQL. Each connection gets a fresh copy.
type SQLTable struct {
	Name    string
	Columns string // as in SQLite's CREATE TABLE: "COD_EMPRESA INTEGER, NOME TEXT"
	Rows    func() [][]any
	// Update receives all the rows after a commit that changed any of them. Cells
	// are int64, float64, string, []byte or nil. Without it the table is read-only.
	Update func(rows [][]any)
}
