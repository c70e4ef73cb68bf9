package dataset

import (
	"cmp"
	"context"
	_ "embed"
	"math"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/dataset/internal/sqlguard"
	"github.com/go-fluig/go-fluig/fluig"
)

//go:embed scripts/sql.js
var sqlScript string

// Limits of a statement.
const (
	defaultQueryRows = 200
	maxSQLRows       = 1_000_000
	sqlTimeout       = 5 * time.Minute
)

// SQL is one statement. Its text stays in the server's dataset history for
// good, and its Args do not, so pass values as Args.
type SQL struct {
	Text string
	Args []any // one for each ?: a string, number, bool or nil
	// Datasource is a JNDI name. Empty means Fluig's own database.
	Datasource string
	// MaxRows is how many rows a query returns (200 if zero), or how many a
	// change may touch before it is rolled back (1 if zero). At most a million.
	MaxRows int
}

// QuerySQL runs one SELECT through a scratch dataset (see [Service.RunScript]),
// so a read-only client refuses it. The database's own error is [fluig.ErrRefused].
func (s *Service) QuerySQL(ctx context.Context, sql SQL) (Table, error) {
	statement, err := checkQuery(sql.Text)
	if err != nil {
		return Table{}, err
	}
	sql.MaxRows = cmp.Or(sql.MaxRows, defaultQueryRows)
	result, err := s.runSQL(ctx, sql, statement, false)
	if err != nil {
		return Table{}, err
	}
	return result.table(sql.MaxRows)
}

// CheckQuery applies the check of [Service.QuerySQL] to SQL that travels some
// other way. Send the text that it returns, which has no line comments.
func CheckQuery(text string) (string, error) {
	statement, err := checkQuery(text)
	return statement.Text, err
}

func checkQuery(text string) (sqlguard.Statement, error) {
	statement, err := sqlguard.Query(text)
	if err != nil {
		return statement, fluig.Errorf(fluig.ErrInvalid, "the query was not sent: %w", err)
	}
	return statement, nil
}

// Executed reports a change that the database committed.
type Executed struct {
	Affected int      `json:"affected"`
	Warnings []string `json:"warnings,omitempty"`
}

// ExecSQL runs one INSERT, UPDATE or DELETE through a scratch dataset, once and
// in a transaction. The last two need a WHERE. Touching more than sql.MaxRows rows rolls it back, with
// [fluig.ErrRefused]. A lost answer is [fluig.ErrUnknownOutcome].
func (s *Service) ExecSQL(ctx context.Context, sql SQL) (Executed, error) {
	statement, err := sqlguard.Change(sql.Text)
	if err != nil {
		return Executed{}, fluig.Errorf(fluig.ErrInvalid, "the statement was not sent: %w", err)
	}
	if statement.Verb != "INSERT" && !statement.Where {
		return Executed{}, fluig.Errorf(fluig.ErrInvalid, "this %s has no WHERE, so it would touch every row", statement.Verb).
			WithHint("add one; WHERE 1=1 says that every row is meant")
	}
	sql.MaxRows = cmp.Or(sql.MaxRows, 1)
	switch result, err := s.runSQL(ctx, sql, statement, true); {
	case err != nil:
		return Executed{}, err
	case result.Stage == "commit":
		return Executed{Affected: result.Affected, Warnings: result.warnings}, nil
	case result.Affected < 0:
		return Executed{}, result.fail(fluig.ErrRefused, "rolled back: the database did not say how many rows the statement touches", "")
	default:
		return Executed{}, result.overLimit(sql.MaxRows)
	}
}

func (s *Service) runSQL(ctx context.Context, sql SQL, statement sqlguard.Statement, writes bool) (sqlResult, error) {
	var result sqlResult
	if sql.MaxRows < 0 || sql.MaxRows > maxSQLRows {
		return result, fluig.Errorf(fluig.ErrInvalid, "the row limit must be from 1 to %d", maxSQLRows)
	}
	if len(sql.Args) != statement.Parameters {
		return result, fluig.Errorf(fluig.ErrInvalid, "the statement has %d ? and was given %d value(s)", statement.Parameters, len(sql.Args))
	}
	args, err := bindable(sql.Args)
	if err != nil {
		return result, err
	}
	datasource := cmp.Or(sql.Datasource, s.client.Config().Datasource)
	action := "query"
	if writes {
		action = "execute"
	}
	result.warnings, err = s.RunScript(ctx, Script{
		Source: sqlScript, Input: args, Writes: writes,
		Constants: map[string]any{"sql": statement.Text, "datasource": datasource, "writes": writes, "maxRows": sql.MaxRows, "seconds": secondsLeft(ctx)},
		Change: fluig.Change{
			Action: action, Kind: fluig.KindSQL, ID: datasource,
			Details:  map[string]any{"sql": statement.Text, "parameters": args, "maxRows": sql.MaxRows},
			Warnings: []string{"the statement, without its parameters, stays in Fluig's dataset history"},
		},
	}, &result)
	if err != nil {
		return result, err
	}
	// Some drivers repeat the whole statement.
	message, _, _ := strings.Cut(result.Error, "; SQL statement:")
	result.Error, result.RollbackError = s.clean(message), s.clean(result.RollbackError)
	return result, result.failure(datasource, writes)
}

// secondsLeft makes the database give up when the caller does.
func secondsLeft(ctx context.Context) int {
	left := sqlTimeout
	if deadline, ok := ctx.Deadline(); ok {
		left = time.Until(deadline)
	}
	return max(1, int(math.Ceil(left.Seconds())))
}
