package fluigtest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	constraintMust    = "MUST"
	constraintShould  = "SHOULD"
	constraintMustNot = "MUST_NOT"
)

// query applies a query to a native dataset. A name that is no column gives nil.
func (d *nativeDataset) query(q datasetQuery) *resultSet {
	result := d.rows(q)
	result.rows = slices.Clone(result.rows)
	filters := slices.DeleteFunc(slices.Clone(q.constraints), func(k Constraint) bool {
		return k.Field == "sqlLimit" || k.Field == "offset" ||
			slices.ContainsFunc(d.special, func(name string) bool { return strings.EqualFold(name, k.Field) })
	})
	if !result.filter(filters) || !result.sort(q.order) || !result.project(q.fields) {
		return nil
	}
	offset, _ := q.value("offset")
	limit, _ := q.value("sqlLimit")
	result.window(atoiOr(offset, 0), atoiOr(limit, 0))
	return &result
}

// column finds a column, also by the short name of a key such as colleaguePK.colleagueId.
func (r *resultSet) column(name string) int {
	if i := slices.Index(r.columns, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(r.columns, func(column string) bool {
		return strings.EqualFold(column, name) || strings.HasSuffix(column, "PK."+name)
	})
}

func (r *resultSet) filter(constraints []Constraint) bool {
	var all, some []func([]any) bool
	for _, k := range constraints {
		i, match := r.column(k.Field), k.matcher()
		switch {
		case i < 0:
			return false
		case k.Type == constraintShould:
			some = append(some, func(row []any) bool { return match(row[i]) })
		default: // an unknown type counts as MUST
			all = append(all, func(row []any) bool { return match(row[i]) != (k.Type == constraintMustNot) })
		}
	}
	r.rows = slices.DeleteFunc(r.rows, func(row []any) bool {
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
		return func(cell any) bool { return like.MatchString(datasetCellText(cell)) }
	}
	return func(cell any) bool {
		return compareDatasetCell(cell, k.Initial) >= 0 && compareDatasetCell(cell, cmp.Or(k.Final, k.Initial)) <= 0
	}
}

// compareDatasetCell compares a numeric cell as a number, and any other as text.
func compareDatasetCell(cell any, text string) int {
	switch cell.(type) {
	case int, int64, float64:
		a, _ := strconv.ParseFloat(datasetCellText(cell), 64)
		if b, err := strconv.ParseFloat(text, 64); err == nil {
			return cmp.Compare(a, b)
		}
	}
	return cmp.Compare(datasetCellText(cell), text)
}

func datasetCellText(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(cell, 'f', -1, 64)
	}
	return fmt.Sprint(cell)
}

func (r *resultSet) sort(order []string) bool {
	for _, key := range slices.Backward(order) {
		name, direction, _ := strings.Cut(key, ";")
		i := r.column(name)
		if i < 0 {
			return false
		}
		slices.SortStableFunc(r.rows, func(a, b []any) int {
			if strings.EqualFold(direction, "desc") {
				a, b = b, a
			}
			return compareDatasetCell(a[i], datasetCellText(b[i]))
		})
	}
	return true
}

func (r *resultSet) project(fields []string) bool {
	if len(fields) == 0 {
		return true
	}
	rows := make([][]any, len(r.rows))
	for _, field := range fields {
		i := r.column(field)
		if i < 0 {
			return false
		}
		for n, row := range r.rows {
			rows[n] = append(rows[n], row[i])
		}
	}
	r.columns, r.rows = fields, rows
	return true
}
