package script

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// jdbcResult is a result set, and its own metadata.
type jdbcResult struct {
	set     tabular.Result
	row     int // from 1
	wasNull bool
}

func (*jdbcResult) JavaClass() string { return "java.sql.ResultSet" }
func (r *jdbcResult) WasNull() bool   { return r.wasNull }
func (r *jdbcResult) GetRow() int     { return r.row }
func (r *jdbcResult) Next() bool      { r.row++; return r.row <= len(r.set.Rows) }

func (r *jdbcResult) Close() {}

func (r *jdbcResult) GetMetaData() *jdbcResult { return r }

func (r *jdbcResult) GetColumnCount() int { return len(r.set.Columns) }

func (r *jdbcResult) GetColumnName(i int) (string, error) { return r.GetColumnLabel(i) }

func (r *jdbcResult) GetColumnLabel(position int) (string, error) {
	i, err := r.index(position)
	if err != nil {
		return "", err
	}
	return r.set.Columns[i], nil
}

// GetColumnType returns a java.sql.Types value. SQLite types cells, not columns,
// so the first cell that is not NULL decides.
func (r *jdbcResult) GetColumnType(position int) (int, error) {
	const bigint, double, varbinary, varchar = -5, 8, -3, 12
	i, err := r.index(position)
	if err != nil {
		return 0, err
	}
	for _, row := range r.set.Rows {
		switch cellAt(row, i).(type) {
		case int, int64:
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
	var i int
	switch column := column.(type) {
	case int:
		i = column - 1
	case float64:
		i = int(column) - 1
	default:
		label := java.Text(column)
		i = slices.IndexFunc(r.set.Columns, func(name string) bool { return strings.EqualFold(name, label) })
	}
	if i < 0 || i >= len(r.set.Columns) {
		return 0, sqlException(fmt.Errorf("there is no column %v", column))
	}
	return i, nil
}

func (r *jdbcResult) GetObject(column any) (any, error) {
	i, err := r.index(column)
	if err != nil && r.set.Filler != nil {
		return r.set.Filler, nil
	} else if err != nil {
		return nil, err
	}
	if r.row < 1 || r.row > len(r.set.Rows) {
		return nil, sqlException(errors.New("the result set has no current row"))
	}
	cell := cellAt(r.set.Rows[r.row-1], i)
	r.wasNull = cell == nil
	if moment, ok := cell.(time.Time); ok {
		return moment.Format(time.DateTime), nil
	}
	return cell, nil
}

// GetDouble is 0 for NULL.
func (r *jdbcResult) GetDouble(column any) (float64, error) {
	cell, err := r.GetObject(column)
	if cell == nil {
		return 0, err
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(tabular.CellText(cell)), 64)
	return n, sqlException(err)
}

func (r *jdbcResult) GetInt(column any) (int, error) {
	n, err := r.GetDouble(column)
	return int(n), err
}

func (r *jdbcResult) GetLong(column any) (int, error)      { return r.GetInt(column) }
func (r *jdbcResult) GetFloat(column any) (float64, error) { return r.GetDouble(column) }

func (r *jdbcResult) GetBoolean(column any) (bool, error) {
	text, err := r.GetString(column)
	return text == "1" || text == "true", err
}

func (r *jdbcResult) GetTimestamp(column any) (any, error) { return r.GetDate(column) }

func (r *jdbcResult) GetDate(column any) (any, error) {
	text, err := r.GetString(column)
	if text == nil {
		return nil, err
	}
	padded := strings.Replace(java.Text(text), "T", " ", 1) + " 00:00:00"
	moment, err := time.ParseInLocation(time.DateTime, padded[:min(len(padded), len(time.DateTime))], java.Zone)
	return moment, sqlException(err)
}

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
