package company

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// The types here are the part of JDBC that dataset scripts use. Their exported
// methods are what a script sees.

func (sc *script) lookupDatasource(name string) (*jdbcDatasource, error) {
	switch strings.TrimPrefix(strings.TrimPrefix(name, "java:"), "/") {
	case "jdbc/AppDS":
		return &jdbcDatasource{script: sc}, nil
	case "jdbc/Corpore":
		return &jdbcDatasource{script: sc, rm: true}, nil
	}
	return nil, errors.New("javax.naming.NameNotFoundException: " + name)
}

func sqlException(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("java.sql.SQLException: %w", err)
}

type jdbcDatasource struct {
	script *script
	rm     bool
}

func (d *jdbcDatasource) GetConnection() (*jdbcConnection, error) {
	ctx, cancel := context.WithDeadline(context.Background(), d.script.deadline)
	tables := d.script.server.tables
	if d.rm {
		tables = d.script.server.ERP().SQLTables()
	}
	db, err := tabular.OpenDatabase(ctx, tables, d.script.server.noteSideEffect)
	if err != nil {
		cancel()
		return nil, sqlException(err)
	}
	d.script.cleanups = append(d.script.cleanups, cancel, db.Close)
	return &jdbcConnection{ctx: ctx, db: db}, nil
}

type jdbcConnection struct {
	ctx    context.Context // ends with the script's time limit
	db     *tabular.Database
	manual bool // auto-commit is off, and a transaction is open
}

func (c *jdbcConnection) run(statement string) error {
	_, err := c.db.Exec(c.ctx, statement)
	return sqlException(err)
}

func (c *jdbcConnection) GetAutoCommit() bool { return !c.manual }

// SetAutoCommit commits when it turns auto-commit back on, as JDBC does.
func (c *jdbcConnection) SetAutoCommit(auto bool) error {
	if auto != c.manual {
		return nil
	}
	if c.manual = !auto; c.manual {
		return c.run("BEGIN")
	}
	if err := c.run("COMMIT"); err != nil {
		return err
	}
	return c.autoCommit()
}

func (c *jdbcConnection) autoCommit() error {
	if c.manual {
		return nil
	}
	return sqlException(c.db.Publish(c.ctx))
}

func (c *jdbcConnection) Commit() error {
	if err := c.run("COMMIT; BEGIN"); err != nil {
		return err
	}
	return sqlException(c.db.Publish(c.ctx))
}

func (c *jdbcConnection) Rollback() error { return c.run("ROLLBACK; BEGIN") }

// SetReadOnly is ignored, as it is by the SQL Server driver.
func (c *jdbcConnection) SetReadOnly(bool) {}

// Close commits an open transaction, as Oracle's driver does.
func (c *jdbcConnection) Close() error {
	defer c.db.Close()
	return c.SetAutoCommit(true)
}

func (c *jdbcConnection) GetMetaData() kit.Object {
	return kit.Object{"getDatabaseProductName": func() string { return "SQLite" }}
}

func (c *jdbcConnection) CreateStatement() *jdbcStatement { return &jdbcStatement{conn: c} }

func (c *jdbcConnection) PrepareStatement(text string) *jdbcStatement {
	return &jdbcStatement{conn: c, text: text}
}

type jdbcStatement struct {
	conn    *jdbcConnection
	text    string
	args    []any
	maxRows int
}

func (s *jdbcStatement) SetObject(position int, value any) error {
	const maxParameters = 2100 // as on SQL Server
	if position < 1 || position > maxParameters {
		return sqlException(fmt.Errorf("parameter %d is out of range", position))
	}
	for len(s.args) < position {
		s.args = append(s.args, nil)
	}
	s.args[position-1] = value
	return nil
}

func (s *jdbcStatement) SetString(position int, value string) error {
	return s.SetObject(position, value)
}

func (s *jdbcStatement) SetInt(position int, value int64) error { return s.SetObject(position, value) }

func (s *jdbcStatement) SetLong(position int, value int64) error { return s.SetObject(position, value) }

func (s *jdbcStatement) SetDouble(position int, value float64) error {
	return s.SetObject(position, value)
}

func (s *jdbcStatement) SetBoolean(position int, value bool) error {
	return s.SetObject(position, value)
}

func (s *jdbcStatement) SetNull(position, _ int) error { return s.SetObject(position, nil) }

func (s *jdbcStatement) SetMaxRows(n int) { s.maxRows = n }

// SetQueryTimeout is ignored: the script's own time limit applies.
func (s *jdbcStatement) SetQueryTimeout(int) {}

func (s *jdbcStatement) Close() {}

func (s *jdbcStatement) ExecuteQuery(text ...string) (*jdbcResult, error) {
	result, err := s.conn.db.Query(s.conn.ctx, append(text, s.text)[0], s.maxRows, s.args...)
	if err != nil {
		return nil, sqlException(err)
	}
	return &jdbcResult{set: result}, s.conn.autoCommit()
}

func (s *jdbcStatement) ExecuteUpdate(text ...string) (int64, error) {
	affected, err := s.conn.db.Exec(s.conn.ctx, append(text, s.text)[0], s.args...)
	if err != nil {
		return 0, sqlException(err)
	}
	return affected, s.conn.autoCommit()
}

// jdbcResult is a result set, and its own metadata.
type jdbcResult struct {
	set tabular.Result
	row int // from 1
}

func (r *jdbcResult) Next() bool { r.row++; return r.row <= len(r.set.Rows) }

func (r *jdbcResult) Close() {}

func (r *jdbcResult) GetMetaData() *jdbcResult { return r }

func (r *jdbcResult) GetColumnCount() int { return len(r.set.Columns) }

func (r *jdbcResult) GetColumnName(i int) (string, error) { return r.GetColumnLabel(i) }

func (r *jdbcResult) GetColumnLabel(position int) (string, error) {
	i, err := r.index(int64(position))
	if err != nil {
		return "", err
	}
	return r.set.Columns[i], nil
}

// GetColumnType returns a java.sql.Types value. SQLite types cells, not columns,
// so the first cell that is not NULL decides.
func (r *jdbcResult) GetColumnType(position int) (int, error) {
	const bigint, double, varbinary, varchar = -5, 8, -3, 12
	i, err := r.index(int64(position))
	if err != nil {
		return 0, err
	}
	for _, row := range r.set.Rows {
		switch row[i].(type) {
		case int64:
			return bigint, nil
		case float64:
			return double, nil
		case []byte:
			return varbinary, nil
		case string, time.Time:
			return varchar, nil
		}
	}
	return varchar, nil
}

// index takes a position from 1, or a label.
func (r *jdbcResult) index(column any) (int, error) {
	i := -1
	switch column := column.(type) {
	case int64:
		i = int(column) - 1
	case string:
		i = slices.IndexFunc(r.set.Columns, func(name string) bool { return strings.EqualFold(name, column) })
	}
	if i < 0 || i >= len(r.set.Columns) {
		return 0, sqlException(fmt.Errorf("there is no column %v", column))
	}
	return i, nil
}

func (r *jdbcResult) GetObject(column any) (any, error) {
	i, err := r.index(column)
	if err != nil {
		return nil, err
	}
	if r.row < 1 || r.row > len(r.set.Rows) {
		return nil, sqlException(errors.New("the result set has no current row"))
	}
	if moment, ok := r.set.Rows[r.row-1][i].(time.Time); ok {
		return moment.Format(time.DateTime), nil
	}
	return r.set.Rows[r.row-1][i], nil
}

func (r *jdbcResult) GetInt(column any) (any, error) { return r.GetObject(column) }

func (r *jdbcResult) GetLong(column any) (any, error) { return r.GetObject(column) }

func (r *jdbcResult) GetDouble(column any) (any, error) { return r.GetObject(column) }

func (r *jdbcResult) GetBytes(column any) (any, error) {
	cell, err := r.GetObject(column)
	if _, binary := cell.([]byte); binary || cell == nil {
		return cell, err
	}
	return []byte(tabular.CellText(cell)), nil
}

func (r *jdbcResult) GetString(column any) (any, error) {
	cell, err := r.GetObject(column)
	switch cell := cell.(type) {
	case nil:
		return nil, err
	case []byte:
		return hex.EncodeToString(cell), nil
	}
	return tabular.CellText(cell), nil
}
