package tabular

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
)

// The types of a constraint.
const (
	ConstraintMust    = "MUST"
	ConstraintShould  = "SHOULD"
	ConstraintMustNot = "MUST_NOT"
)

// Query applies a query to a native dataset. A name that is no column gives nil.
func (d *Native) Query(q Query) *Result {
	result := d.Rows(q)
	result.Rows = slices.Clone(result.Rows)
	filters := slices.DeleteFunc(slices.Clone(q.Constraints), d.interprets)
	if !result.filter(filters) || !result.sort(q.Order) || !result.project(q.Fields) {
		return nil
	}
	offset, _ := q.Value("offset")
	limit, _ := q.Value("sqlLimit")
	result.Window(kit.AtoiOr(offset, 0), kit.AtoiOr(limit, 0))
	return &result
}

// column finds a column, also by the short name of a key such as colleaguePK.colleagueId.
func (r *Result) column(name string) int {
	if i := slices.Index(r.Columns, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(r.Columns, func(column string) bool {
		return strings.EqualFold(column, name) || strings.HasSuffix(column, "PK."+name)
	})
}

func (r *Result) filter(constraints []Constraint) bool {
	var all, some []func([]any) bool
	for _, k := range constraints {
		i, match := r.column(k.Field), k.matcher()
		switch {
		case i < 0:
			return false
		case k.Type == ConstraintShould:
			some = append(some, func(row []any) bool { return match(row[i]) })
		case k.Type == "SHOULD_NOT":
			some = append(some, func(row []any) bool { return !match(row[i]) })
		default: // an unknown type counts as MUST
			all = append(all, func(row []any) bool { return match(row[i]) != (k.Type == ConstraintMustNot) })
		}
	}
	r.Rows = slices.DeleteFunc(r.Rows, func(row []any) bool {
		holds := func(test func([]any) bool) bool { return test(row) }
		fails := func(test func([]any) bool) bool { return !test(row) }
		return slices.ContainsFunc(all, fails) || some != nil && !slices.ContainsFunc(some, holds)
	})
	return true
}

func (k Constraint) matcher() func(cell any) bool {
	if k.Like {
		pattern := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(k.Initial, "?")))
		like := regexp.MustCompile("(?is)^" + pattern + "$")
		return func(cell any) bool { return like.MatchString(CellText(cell)) }
	}
	return func(cell any) bool {
		return compareDatasetCell(cell, k.Initial) >= 0 && compareDatasetCell(cell, cmp.Or(k.Final, k.Initial)) <= 0
	}
}

// compareDatasetCell compares a numeric cell as a number, and any other as text.
func compareDatasetCell(cell any, text string) int {
	if date, ok := cell.(Date); ok {
		if _, err := time.Parse(time.DateOnly, text); err == nil {
			return cmp.Compare(date.Time().Format(time.DateOnly), text)
		}
	}
	switch cell.(type) {
	case int, int64, float64, Date:
		a, _ := strconv.ParseFloat(CellText(cell), 64)
		if b, err := strconv.ParseFloat(text, 64); err == nil {
			return cmp.Compare(a, b)
		}
	}
	return cmp.Compare(CellText(cell), text)
}

// CellText returns a cell as text. A null is empty.
func CellText(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(cell, 'f', -1, 64)
	}
	return fmt.Sprint(cell)
}

func (r *Result) sort(order []string) bool {
	for _, key := range slices.Backward(order) {
		name, direction, _ := strings.Cut(key, ";")
		i := r.column(name)
		if i < 0 {
			return false
		}
		slices.SortStableFunc(r.Rows, func(a, b []any) int {
			if strings.EqualFold(direction, "desc") {
				a, b = b, a
			}
			return compareDatasetCell(a[i], CellText(b[i]))
		})
	}
	return true
}

func (r *Result) project(fields []string) bool {
	if len(fields) == 0 {
		return true
	}
	rows := make([][]any, len(r.Rows))
	for _, field := range fields {
		i := r.column(field)
		if i < 0 {
			return false
		}
		for n, row := range r.Rows {
			rows[n] = append(rows[n], row[i])
		}
	}
	r.Columns, r.Rows = fields, rows
	return true
}

// Window keeps limit rows from offset on. A limit of 0 keeps them all.
func (r *Result) Window(offset, limit int) {
	r.Rows = r.Rows[min(max(offset, 0), len(r.Rows)):]
	if limit > 0 && limit < len(r.Rows) {
		r.Rows = r.Rows[:limit]
	}
}

// UnknownColumns lists the names in a query that are no column of the dataset.
func (d *Native) UnknownColumns(q Query) []string {
	names := slices.Clone(q.Fields)
	for _, k := range q.Constraints {
		if !d.interprets(k) {
			names = append(names, k.Field)
		}
	}
	for _, key := range q.Order {
		name, _, _ := strings.Cut(key, ";")
		names = append(names, name)
	}
	result := d.Rows(q)
	return slices.DeleteFunc(names, func(name string) bool { return result.column(name) >= 0 })
}

// interprets tells whether a constraint is an instruction, and not a filter on a column.
func (d *Native) interprets(k Constraint) bool {
	isIt := func(name string) bool { return strings.EqualFold(name, k.Field) }
	return slices.ContainsFunc(d.Special, isIt) || slices.ContainsFunc([]string{"sqlLimit", "offset", "userSecurityId", "checkSecurity"}, isIt)
}
