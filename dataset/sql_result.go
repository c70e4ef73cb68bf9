package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
)

// Table is the answer to a query. NULL is null, a number keeps its digits,
// binary is text such as 0x00ff, and the rest is the driver's text.
type Table struct {
	Columns   []string `json:"columns"` // a repeated label gets a suffix, as in ID_2
	Rows      []Row    `json:"values"`
	Truncated bool     `json:"truncated,omitempty"` // there are more rows than the limit
	Warnings  []string `json:"warnings,omitempty"`
}

// sqlResult is what scripts/sql.js returns.
type sqlResult struct {
	Stage, Error, RollbackError string

	Affected int
	Labels   []string
	Types    []int // of java.sql.Types
	Rows     [][]jsontext.Value

	warnings []string
}

func (r sqlResult) fail(code fluig.Code, message, hint string) error {
	return &fluig.Error{Code: code, Message: strings.Join(append([]string{message}, r.warnings...), "; also, "), Hint: hint}
}

func (r sqlResult) failure(datasource string, writes bool) error {
	const lookFirst = "query the rows before sending it again"
	switch {
	case r.Stage == "commit" && r.Error != "":
		return r.fail(fluig.ErrUnknownOutcome, "the commit failed, and may have happened: "+r.Error, lookFirst)
	case writes && r.Stage != "commit" && r.RollbackError != "":
		return r.fail(fluig.ErrUnknownOutcome, "the statement had to be rolled back, and that failed: "+r.RollbackError, lookFirst)
	case r.Error == "":
		return nil
	case r.Stage == "connect":
		return r.fail(fluig.ErrConfig, fmt.Sprintf("Fluig cannot open datasource %s: %s", datasource, r.Error),
			"set FLUIG_DATASOURCE, or FLUIG_RM_DATASOURCE for RM, to a JNDI name from the server's configuration")
	case r.Stage == "begin":
		return r.fail(fluig.ErrUnsupported, fmt.Sprintf("nothing was run, as datasource %s allows no transaction: %s", datasource, r.Error),
			"use a datasource that the container does not manage (jta=false)")
	}
	return r.fail(fluig.ErrRefused, "the database refused the statement: "+r.Error, "")
}

func (r sqlResult) overLimit(limit int) error {
	return r.fail(fluig.ErrRefused, fmt.Sprintf("rolled back: the statement touches %d rows, and the limit is %d", r.Affected, limit),
		"narrow the WHERE, or raise the row limit")
}

func (r sqlResult) table(limit int) (Table, error) {
	t := Table{Columns: uniqueLabels(r.Labels), Rows: []Row{}, Truncated: len(r.Rows) > limit, Warnings: r.warnings}
	if t.Truncated {
		t.Warnings = append(t.Warnings, fmt.Sprintf("there are more rows than the limit of %d", limit))
	}
	for _, cells := range r.Rows[:min(len(r.Rows), limit)] {
		if len(cells) != len(t.Columns) || len(cells) != len(r.Types) {
			return Table{}, fluig.Errorf(fluig.ErrBadAnswer, "a row has %d cells for %d columns", len(cells), len(t.Columns))
		}
		for i, cell := range cells {
			cells[i] = typedCell(cell, r.Types[i])
		}
		t.Rows = append(t.Rows, Row{columns: t.Columns, cells: cells})
	}
	return t, nil
}

func typedCell(cell jsontext.Value, jdbcType int) jsontext.Value {
	const tinyint, bigint, numeric, double = -6, -5, 2, 8
	if cell.Kind() != '"' {
		return nil
	}
	if jdbcType != tinyint && jdbcType != bigint && (jdbcType < numeric || jdbcType > double) {
		return cell
	}
	text := cellText(cell)
	if strings.HasPrefix(strings.TrimPrefix(text, "-"), ".") { // Oracle and SQL Server write .5
		text = strings.Replace(text, ".", "0.", 1)
	}
	if number := jsontext.Value(text); number.Kind() == '0' && number.IsValid() {
		return number
	}
	return cell
}

// uniqueLabels lets every column be a JSON key. A label that was unique stays as it is.
func uniqueLabels(labels []string) []string {
	names := make([]string, 0, len(labels))
	for i, label := range labels {
		base := cmp.Or(label, "column_"+strconv.Itoa(i+1))
		name := base
		for n := 2; slices.Contains(names, name) || name != label && slices.Contains(labels, name); n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	return names
}

// bindable turns a number that JavaScript would round into text, which the database converts.
func bindable(args []any) ([]any, error) {
	const exactDigits = 15
	values := make([]any, len(args))
	for i, arg := range args {
		encoded, err := json.Marshal(arg)
		kind := jsontext.Value(encoded).Kind()
		text, _ := arg.(string)
		if _, binary := arg.([]byte); err != nil || binary || kind == '{' || kind == '[' || !utf8.ValidString(text) {
			return nil, fluig.Errorf(fluig.ErrInvalid, "parameter %d must be UTF-8 text, a number, a boolean or null", i+1)
		}
		values[i] = arg
		if kind == '0' {
			size, _ := strconv.ParseFloat(string(encoded), 64) // too large gives infinity
			if len(strings.Trim(strings.Replace(string(encoded), ".", "", 1), "-0")) > exactDigits || math.Abs(size) >= 1<<53 {
				values[i] = string(encoded)
			}
		}
	}
	return values, nil
}
