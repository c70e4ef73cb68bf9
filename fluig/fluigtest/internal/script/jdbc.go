package script

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

func initialContextClass(r *Runtime) *java.Class {
	return &java.Class{New: func(...any) java.Object {
		return java.NewObject("javax.naming.InitialContext", java.Members{"lookup": r.lookup, "close": java.Ignore})
	}}
}

func sqlTypesClass(*Runtime) *java.Class {
	return &java.Class{Static: java.Members{
		"CHAR": 1, "NUMERIC": 2, "DECIMAL": 3, "INTEGER": 4, "FLOAT": 6, "DOUBLE": 8, "VARCHAR": 12, "BOOLEAN": 16, "DATE": 91, "TIMESTAMP": 93, "BIGINT": -5,
	}}
}

func (r *Runtime) lookup(name string) (java.Object, error) {
	plain := strings.TrimPrefix(strings.TrimPrefix(name, "java:"), "/")
	if strings.Contains(strings.ToLower(plain), "mail") && !strings.HasPrefix(plain, "jdbc") {
		return mailSession(), nil
	} else if strings.HasPrefix(plain, "global/") {
		return serverBean(name)
	}
	source := r.env.Host.Datasource(plain)
	if source == nil && r.env.Hooks.SQL == nil {
		return nil, errors.New("javax.naming.NameNotFoundException: " + name)
	}
	return java.NewObject("javax.sql.DataSource", java.Members{
		"getConnection": func(...any) *jdbcConnection { return &jdbcConnection{r: r, name: plain, source: source} },
	}), nil
}

func sqlException(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("java.sql.SQLException: %w", err)
}

// jdbcConnection opens its database at the first statement that no stub answers.
type jdbcConnection struct {
	r      *Runtime
	name   string
	source Datasource // nil when only stubs can answer
	manual bool       // auto-commit is off
	closed bool

	ctx context.Context // ends with the script's time limit
	db  *tabular.Database
}

func (*jdbcConnection) JavaClass() string { return "java.sql.Connection" }

func (c *jdbcConnection) open() error {
	if c.db != nil {
		return nil
	}
	ctx, cancel := context.WithDeadline(context.Background(), c.r.env.watch.deadline)
	c.r.cleanups = append(c.r.cleanups, cancel)
	db, err := c.source(ctx)
	if err != nil {
		return sqlException(err)
	}
	c.ctx, c.db = ctx, db
	if c.r.cleanups = append(c.r.cleanups, c.release); c.manual {
		return c.run("BEGIN")
	}
	return nil
}

func (c *jdbcConnection) release() {
	if c.db != nil {
		c.db.Close()
	}
	c.db = nil
}

// run and publish have nothing to do before the database is open.
func (c *jdbcConnection) run(statement string) error {
	if c.db == nil {
		return nil
	}
	_, err := c.db.Exec(c.ctx, statement)
	return sqlException(err)
}

func (c *jdbcConnection) publish() error {
	if c.db == nil {
		return nil
	}
	return sqlException(c.db.Publish(c.ctx))
}

// otherDatabase matches what SQLite says of a table or a dialect that it does not have.
var otherDatabase = lazy.Regexp(`no such (table|column|function)|syntax error|unrecognized token`)

func (c *jdbcConnection) execute(call SQLCall, isQuery bool, maxRows int) (SQLAnswer, error) {
	if c.closed {
		return SQLAnswer{}, sqlException(errors.New("the connection is closed"))
	}
	missing := missingStub{"the SQL sent to " + c.name, call}
	answer, answered, err := ask(c.r.env.Hooks.SQL, call)
	if answered {
		return answer, sqlException(err)
	} else if c.source == nil {
		return answer, missing
	} else if err := c.open(); err != nil {
		return answer, err
	}
	if isQuery {
		answer.Result, err = c.db.Query(c.ctx, call.SQL, maxRows, call.Args...)
	} else {
		var affected int64
		affected, err = c.db.Exec(c.ctx, call.SQL, call.Args...)
		answer.Affected = int(affected)
	}
	if err != nil && c.r.env.Hooks.SQL != nil && otherDatabase().MatchString(err.Error()) {
		return answer, missing
	} else if err != nil || c.manual {
		return answer, sqlException(err)
	}
	return answer, c.publish()
}

func (c *jdbcConnection) GetAutoCommit() bool { return !c.manual }
func (c *jdbcConnection) IsClosed() bool      { return c.closed }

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
	return c.publish()
}

func (c *jdbcConnection) Commit() error {
	if err := c.run("COMMIT; BEGIN"); err != nil {
		return err
	}
	return c.publish()
}

func (c *jdbcConnection) Rollback() error { return c.run("ROLLBACK; BEGIN") }

// SetReadOnly is ignored, as it is by the SQL Server driver.
func (*jdbcConnection) SetReadOnly(bool) {}

// Close commits an open transaction, as Oracle's driver does.
func (c *jdbcConnection) Close() error {
	defer c.release()
	c.closed = true
	return c.SetAutoCommit(true)
}

func (*jdbcConnection) GetMetaData() java.Object {
	return java.NewObject("java.sql.DatabaseMetaData", java.Members{"getDatabaseProductName": func() string { return "SQLite" }})
}

func (c *jdbcConnection) CreateStatement(...int) *jdbcStatement  { return &jdbcStatement{conn: c} }
func (c *jdbcConnection) PrepareCall(text string) *jdbcStatement { return c.PrepareStatement(text) }

func (c *jdbcConnection) PrepareStatement(text string, _ ...any) *jdbcStatement {
	return &jdbcStatement{conn: c, text: text}
}

// jdbcStatement is Statement, PreparedStatement and CallableStatement.
type jdbcStatement struct {
	conn    *jdbcConnection
	text    string
	args    []any
	maxRows int
	last    SQLAnswer
}

func (*jdbcStatement) JavaClass() string { return "java.sql.Statement" }

func (s *jdbcStatement) bind(position int, value any) error {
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

func (s *jdbcStatement) SetObject(at int, value any) error     { return s.bind(at, java.Scalar(value)) }
func (s *jdbcStatement) SetBigDecimal(at int, value any) error { return s.SetObject(at, value) }
func (s *jdbcStatement) SetString(at int, value goja.Value) error {
	return s.bind(at, textOrNull(value))
}
func (s *jdbcStatement) SetInt(at int, value int64) error      { return s.bind(at, value) }
func (s *jdbcStatement) SetLong(at int, value int64) error     { return s.bind(at, value) }
func (s *jdbcStatement) SetDouble(at int, value float64) error { return s.bind(at, value) }
func (s *jdbcStatement) SetFloat(at int, value float64) error  { return s.bind(at, value) }
func (s *jdbcStatement) SetBoolean(at int, value bool) error   { return s.bind(at, value) }
func (s *jdbcStatement) SetDate(at int, day time.Time) error {
	return s.bind(at, day.Format(time.DateOnly))
}
func (s *jdbcStatement) SetTimestamp(at int, t time.Time) error {
	return s.bind(at, t.Format(time.DateTime))
}
func (s *jdbcStatement) SetNull(at, _ int) error              { return s.bind(at, nil) }
func (s *jdbcStatement) RegisterOutParameter(at, _ int) error { return s.bind(at, nil) }
func (s *jdbcStatement) SetMaxRows(n int)                     { s.maxRows = n }
func (*jdbcStatement) SetFetchSize(int)                       {}

// SetQueryTimeout is ignored: the script's own time limit applies.
func (*jdbcStatement) SetQueryTimeout(int) {}
func (*jdbcStatement) Close()              {}

func (s *jdbcStatement) send(text []string, isQuery bool) (err error) {
	call := SQLCall{Datasource: s.conn.name, SQL: append(text, s.text)[0], Args: append([]any(nil), s.args...)}
	s.last, err = s.conn.execute(call, isQuery, s.maxRows)
	return err
}

func (s *jdbcStatement) ExecuteQuery(text ...string) (*jdbcResult, error) {
	err := s.send(text, true)
	return s.GetResultSet(), err
}

func (s *jdbcStatement) ExecuteUpdate(text ...string) (int, error) {
	err := s.send(text, false)
	return s.last.Affected, err
}

var queryStart = lazy.Regexp(`(?i)^\s*(select|with)\b`)

func (s *jdbcStatement) Execute(text ...string) (bool, error) {
	err := s.send(text, queryStart().MatchString(append(text, s.text)[0]))
	return len(s.last.Columns) > 0, err
}

func (s *jdbcStatement) GetResultSet() *jdbcResult { return &jdbcResult{set: s.last.Result} }
func (s *jdbcStatement) GetUpdateCount() int       { return s.last.Affected }

// GetObject reads an out parameter, which a stub gives as the column named after its position.
func (s *jdbcStatement) GetObject(position int) any {
	if len(s.last.Rows) == 0 {
		return nil
	}
	return newDataset(s.last.Result).GetValue(0, fmt.Sprint(position))
}

func (s *jdbcStatement) GetString(position int) string {
	return tabular.CellText(s.GetObject(position))
}
func (s *jdbcStatement) GetInt(position int) int { return kit.AtoiOr(s.GetString(position), 0) }
