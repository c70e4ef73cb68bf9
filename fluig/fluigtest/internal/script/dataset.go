package script

import (
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// dataset is what DatasetBuilder makes and DatasetFactory returns. Its cells are Java values.
type dataset struct {
	Columns []string
	Rows    [][]any
	filler  any // see [tabular.Result]
	values  any // the array of getValues, kept because scripts read it in loops
}

func newDataset(result tabular.Result) *dataset {
	d := &dataset{Columns: slices.Clone(result.Columns), filler: result.Filler}
	for _, row := range result.Rows {
		d.Rows = append(d.Rows, kit.Map(row, func(cell any) any {
			if date, ok := cell.(tabular.Date); ok {
				return java.NewDate(date.Time())
			}
			return java.FromData(cell)
		}))
	}
	return d
}

func newDatasetBuilder(*Runtime) any {
	return java.NewObject("DatasetBuilder", java.Members{"newDataset": func() *dataset { return &dataset{} }})
}

func (*dataset) JavaClass() string { return "Dataset" }
func (*dataset) Lacks() string     { return "" }

func (d *dataset) AddColumn(name string, _ ...any) {
	d.Columns, d.values = append(d.Columns, name), nil
}
func (d *dataset) AddRow(row []any)           { d.Rows, d.values = append(d.Rows, row), nil }
func (d *dataset) GetRowsCount() int          { return len(d.Rows) }
func (d *dataset) GetColumnsCount() int       { return len(d.Columns) }
func (d *dataset) GetColumnsName() []string   { return d.Columns }
func (d *dataset) GetColumnName(i int) string { return java.At(d.Columns, i) }
func (d *dataset) ToResultSet() *jdbcResult   { return &jdbcResult{set: d.result()} }

// These three matter to onSync, whose table the stand-in does not keep.
func (d *dataset) AddOrUpdateRow(row []any) { d.AddRow(row) }
func (d *dataset) UpdateRow(row []any)      { d.AddRow(row) }
func (*dataset) DeleteRow([]any)            {}

func (d *dataset) GetValues(vm *java.VM) any {
	if d.values == nil {
		rows := make([]any, len(d.Rows))
		for i, row := range d.Rows {
			rows[i] = java.Unwrap(vm.Wrap(row))
		}
		d.values = vm.Wrap(rows)
	}
	return d.values
}

func (d *dataset) index(column any) int {
	switch position := column.(type) {
	case int:
		return position
	case float64:
		return int(position)
	}
	name := java.Text(column)
	if i := slices.Index(d.Columns, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(d.Columns, func(other string) bool { return strings.EqualFold(other, name) })
}

func cellAt(row []any, i int) any {
	if i < 0 || i >= len(row) {
		return nil
	}
	return row[i]
}

// GetValue is null for an unknown column, and throws for a row that is not there.
func (d *dataset) GetValue(row int, column any) any {
	if cell := cellAt(java.At(d.Rows, row), d.index(column)); cell != nil {
		return cell
	}
	return d.filler
}

func (d *dataset) GetMap() java.Object {
	rows := make([]java.Object, len(d.Rows))
	for i, row := range d.Rows {
		cells := map[string]any{}
		for j, name := range d.Columns {
			cells[name] = cellAt(row, j)
		}
		rows[i] = java.NewMap(cells)
	}
	return java.NewList(rows)
}

func (d *dataset) GetSubDataset(column string, value any) *dataset {
	subset, i := newDataset(tabular.Result{Columns: d.Columns, Rows: d.Rows}), d.index(column)
	subset.Rows = slices.DeleteFunc(subset.Rows, func(row []any) bool { return java.Text(cellAt(row, i)) != java.Text(value) })
	return subset
}

// result has a cell for each column, and only strings, numbers, booleans and nil.
func (d *dataset) result() tabular.Result {
	out := tabular.Result{Columns: d.Columns, Rows: make([][]any, len(d.Rows)), Filler: d.filler}
	for i, row := range d.Rows {
		out.Rows[i] = make([]any, len(d.Columns))
		for j := range out.Rows[i] {
			out.Rows[i][j] = java.Scalar(cellAt(row, j))
		}
	}
	return out
}
